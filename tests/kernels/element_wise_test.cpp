// The binary, unary, reducing and float16 kernels of every instruction set, against plain loops.
#include "onnxlite/backends/cpu/elementwise/combine.hpp"
#include "onnxlite/backends/cpu/elementwise/half.hpp"
#include "onnxlite/backends/cpu/elementwise/unary.hpp"
#include "onnxlite/backends/cpu/reduce/reduce.hpp"
#include "onnxlite/core/data_type.hpp"
#include "support/catch.hpp"
#include "support/kernels.hpp"

namespace onnxlite::testing {
namespace {

using detail::BinaryOp;
using detail::FoldOp;
using detail::UnaryOp;

double larger_or_nan(double a, double b) {
    return std::isnan(a) || a > b ? a : b;
}

double smaller_or_nan(double a, double b) {
    return -larger_or_nan(-a, -b);
}

/// An input of a block. Bit 0 of `varies` stands for the columns, and bit 1 for the rows.
struct RepeatedRows {
    int64_t step;
    int64_t row_stride;
    std::vector<float> values;

    RepeatedRows(int64_t rows, int64_t columns, uint32_t varies, uint32_t seed)
        : step(varies & 1),
          row_stride((varies & 2) == 0 ? 0 : 1 + (columns - 1) * step),
          values(uniform_floats(1 + (rows - 1) * row_stride + (columns - 1) * step, seed)) {
        if (values.size() > 8) {
            values[seed] = NAN;
        }
    }

    detail::BlockOperand operand() const { return {values.data(), row_stride, step}; }
    double at(int64_t row, int64_t column) const {
        return values[static_cast<size_t>(row * row_stride + column * step)];
    }
};

template <BinaryOp Op>
void check_combine(Isa isa, double (*reference)(double, double)) {
    constexpr int64_t rows = 131;
    for (const int64_t columns : {1, 3, 7, 16, 83}) {
        for (uint32_t pattern = 0; pattern < 16; ++pattern) {
            const RepeatedRows a(rows, columns, pattern & 3, 1);
            const RepeatedRows b(rows, columns, pattern >> 2, 2);
            std::vector<double> expected;
            for (int64_t i = 0; i < rows * columns; ++i) {
                expected.push_back(reference(a.at(i / columns, i % columns), b.at(i / columns, i % columns)));
            }
            std::vector<float> out = nan_floats(rows * columns);
            const detail::CombineBlock block{{a.operand(), b.operand(), {}}, out.data(), rows, columns};
            detail::dispatch(isa, [&](auto tag) { combine_floats<Op>(tag, block); });
            CAPTURE(static_cast<int>(Op), columns, pattern);
            CHECK(worst_error(out, expected) == 0);
        }
    }
}

template <UnaryOp Op>
void check_map(Isa isa, double (*reference)(double), double bound) {
    std::vector<float> in = uniform_floats(4001, 1);
    for (size_t i = 0; i < in.size(); ++i) {
        in[i] = std::ldexp(in[i], static_cast<int>(i % 18));
    }
    in.insert(in.end(), {0.5F, -2.5F, 1e30F, NAN, INFINITY, -INFINITY});
    std::vector<double> expected(in.size());
    std::ranges::transform(in, expected.begin(), reference);
    std::vector<float> out = nan_floats(std::ssize(in));
    detail::dispatch(isa, [&](auto tag) { map_floats<Op>(tag, in.data(), out.data(), std::ssize(in), -1, 6); });
    CAPTURE(static_cast<int>(Op));
    CHECK(worst_error(out, expected) <= bound);
}

template <FoldOp Op>
void check_fold(Isa isa, double (*take)(double total, double x)) {
    for (const auto& [results, length] : {std::pair{3, 16}, {83, 77}, {2, 9001}}) {
        for (const int64_t stride : {1, results}) {
            std::vector<float> in = uniform_floats(results * length, 1);
            in[5] = NAN;
            std::vector<double> expected(static_cast<size_t>(results), detail::empty_fold<double>(Op));
            for (size_t i = 0; i < in.size(); ++i) {
                double& total = expected[stride == 1 ? i / static_cast<size_t>(length) : i % expected.size()];
                total = take(total, in[i]);
            }
            std::vector<float> out(expected.size());
            const detail::FoldBlock block{in.data(), out.data(), results, length, stride};
            CAPTURE(static_cast<int>(Op), length, stride);
            CHECK(detail::dispatch(isa, [&](auto tag) { return fold_floats<Op>(tag, block); }));
            CHECK(worst_error(out, expected) <= 1e-5);
        }
    }
}

/// Every code, and the tie between it and the next.
template <class Half>
void check_halves(Isa isa) {
    std::vector<float> in;
    for (uint32_t code = 0; code <= 0xFFFF; ++code) {
        const float value = std::bit_cast<Half>(static_cast<uint16_t>(code));
        const float next = std::bit_cast<Half>(static_cast<uint16_t>(code + 1));
        in.insert(in.end(), {value, value / 2 + next / 2});
    }
    std::vector<float> expected(in.size());
    std::ranges::transform(in, expected.begin(), [](float x) { return static_cast<float>(Half(x)); });
    std::vector<std::byte> codes(2 * in.size());
    std::vector<float> out(in.size());
    detail::dispatch(isa, [&](auto tag) {
        constexpr bool is_brain = std::is_same_v<Half, BFloat16>;
        convert_half_runs<is_brain, true>(tag, reinterpret_cast<std::byte*>(in.data()), codes.data(), std::ssize(in));
        convert_half_runs<is_brain, false>(tag, codes.data(), reinterpret_cast<std::byte*>(out.data()), std::ssize(in));
    });
    CHECK(worst_error(out, expected, 1e-60) == 0);
}

TEST_CASE("Binary kernels take operands that repeat in either direction") {
    for (const Isa isa : supported_isas()) {
        CAPTURE(name_of(isa));
        check_combine<BinaryOp::Add>(isa, [](double a, double b) { return a + b; });
        check_combine<BinaryOp::Sub>(isa, [](double a, double b) { return a - b; });
        check_combine<BinaryOp::Mul>(isa, [](double a, double b) { return a * b; });
        check_combine<BinaryOp::Div>(isa, [](double a, double b) { return a / b; });
        check_combine<BinaryOp::Min>(isa, smaller_or_nan);
        check_combine<BinaryOp::Max>(isa, larger_or_nan);
        check_combine<BinaryOp::PRelu>(isa, [](double a, double b) { return a < 0 ? a * b : a; });
    }
}

TEST_CASE("Unary kernels keep their error bounds, NaN and infinity") {
    for (const Isa isa : supported_isas()) {
        CAPTURE(name_of(isa));
        check_map<UnaryOp::Clamp>(isa, [](double x) { return std::clamp(x, -1.0, 6.0); }, 0);
        check_map<UnaryOp::Floor>(isa, [](double x) { return std::floor(x); }, 0);
        check_map<UnaryOp::Ceil>(isa, [](double x) { return std::ceil(x); }, 0);
        check_map<UnaryOp::Round>(isa, [](double x) { return std::nearbyint(x); }, 0);
        check_map<UnaryOp::Softsign>(isa, [](double x) { return x / (1 + std::abs(x)); }, 1e-7);
        check_map<UnaryOp::Sin>(isa, [](double x) { return std::sin(x); }, 1e-7);
        check_map<UnaryOp::Cos>(isa, [](double x) { return std::cos(x); }, 1e-7);
    }
}

TEST_CASE("Folds run along rows and down columns, and keep NaN") {
    for (const Isa isa : supported_isas()) {
        CAPTURE(name_of(isa));
        check_fold<FoldOp::Sum>(isa, [](double total, double x) { return total + x; });
        check_fold<FoldOp::SumSquare>(isa, [](double total, double x) { return total + x * x; });
        check_fold<FoldOp::Max>(isa, larger_or_nan);
        check_fold<FoldOp::Min>(isa, smaller_or_nan);
    }
}

TEST_CASE("The 16-bit floats round to nearest even") {
    for (const Isa isa : supported_isas()) {
        CAPTURE(name_of(isa));
        check_halves<Float16>(isa);
        check_halves<BFloat16>(isa);
    }
}

}  // namespace
}  // namespace onnxlite::testing
