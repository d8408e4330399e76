// NEON's own loops against plain ones, for every tile and every rest of the depth. Which loads they use depends on the
// processor, so CI runs the tests with this tag on several.
#include "onnxlite/backends/cpu/half/half_conv.hpp"
#include "onnxlite/backends/cpu/integer/integer_panel.hpp"
#include "onnxlite/backends/cpu/product/gemm.hpp"
#include "support/catch.hpp"
#include "support/kernels.hpp"
#include "support/products.hpp"

#if ONNXLITE_HAS_NEON

namespace onnxlite::testing {
namespace {

using namespace detail;

#ifdef __linux__
static_assert(is_cortex_a55(0x412FD050) && !is_cortex_a55(0x414FD0B1) && !is_cortex_a55(0x512FD050));
#endif

/// Small whole numbers, whose sums are exact in any order.
std::vector<float> whole_floats(int64_t count, std::minstd_rand& engine) {
    std::vector<float> values(static_cast<size_t>(count));
    std::generate(values.begin(), values.end(), [&] { return static_cast<float>(engine() % 31) - 15; });
    return values;
}

template <class Byte>
std::vector<Byte> any_bytes(int64_t count, std::minstd_rand& engine) {
    std::vector<Byte> bytes(static_cast<size_t>(count));
    std::generate(bytes.begin(), bytes.end(), [&] { return static_cast<Byte>(engine() >> 8); });
    return bytes;
}

void check_panels(IntegerMethod method, int64_t rows, int64_t quads, std::minstd_rand& engine) {
    const auto panels = static_cast<int64_t>(1 + engine() % 4);
    const auto run = static_cast<int64_t>(1 + engine() % 9);  // Quads that lie side by side.
    std::vector<int64_t> offsets;
    for (int64_t quad = 0; quad < quads; ++quad) {
        offsets.push_back(4 * quad + quad / run * 3);
    }
    const int64_t pitch = offsets.back() + 4;
    const auto x = any_bytes<uint8_t>(rows * pitch, engine);
    const auto w = any_bytes<int8_t>(panels * quads * quad_bytes, engine);
    const auto start = any_bytes<uint32_t>(panels * panel_channels, engine);
    std::vector<const uint8_t*> inputs;
    std::vector<uint32_t> sums(static_cast<size_t>((rows + 1) * integer_sums_stride), 7);
    std::vector<uint32_t> expected = sums;
    for (int64_t row = 0; row < rows; ++row) {
        inputs.push_back(x.data() + row * pitch);
        for (int64_t column = 0; column < panels * panel_channels; ++column) {
            const int8_t* own = w.data() + column / panel_channels * quads * quad_bytes;
            uint32_t sum = start.data()[column];
            for (int64_t k = 0; k < 4 * quads; ++k) {
                const int64_t group = method == IntegerMethod::Matrix && k < quads / 2 * 8 ? 8 : 4;
                const int weight = own[(k / group * panel_channels + column % panel_channels) * group + k % group];
                sum += static_cast<uint32_t>((inputs.back()[offsets.data()[k / 4] + k % 4] - 128) * weight);
            }
            expected.data()[row * integer_sums_stride + column] = sum;
        }
    }
    multiply_panel(Isa::Neon, method,
                   PanelJob{.rows = inputs.data(),
                            .row_count = rows,
                            .offsets = offsets.data(),
                            .weights = w.data(),
                            .quads = quads,
                            .panels = panels,
                            .start = start.data(),
                            .sums = sums.data()});
    CHECK((sums == expected));
}

/// `a` is rows by depth, and `b` depth by columns.
std::vector<float> product_in_float16(const std::vector<float>& a, const std::vector<float>& b, int64_t depth) {
    const int64_t rows = std::ssize(a) / depth;
    const int64_t columns = std::ssize(b) / depth;
    std::vector<float> panel = nan_floats(depth * panel_columns);
    std::vector<float> packed = nan_floats(half_packed_size(depth, columns));
    std::vector<float> room = nan_floats(half_room(rows));
    std::vector<float> out = nan_floats(rows * columns);
    const HalfKernels kernels = half_kernels(Isa::Neon);
    pack_half(kernels, pack_kernel_of(isa_neon::Tag{}), {b.data(), depth, columns, columns}, panel.data(),
              packed.data());
    run_half_gemm(kernels, {rows, columns, depth, a.data(), depth, packed.data(), {out.data(), columns}}, room.data());
    return out;
}

}  // namespace

TEST_CASE("Products by lane add every depth once", "[neon]") {
    std::minstd_rand engine(1);
    for (int64_t rows = 1; rows <= 13; ++rows) {
        for (int64_t depth = 1; depth <= 14; ++depth) {
            const auto columns = static_cast<int64_t>(17 + engine() % 16);
            const std::vector<float> a = whole_floats(rows * depth, engine);
            const std::vector<float> b = whole_floats(depth * columns, engine);
            std::vector<float> expected(static_cast<size_t>(rows * columns));
            for (int64_t i = 0; i < rows * columns * depth; ++i) {
                expected.data()[i / depth] +=
                    at(a, i / depth / columns * depth + i % depth) * at(b, i % depth * columns + i / depth % columns);
            }
            std::vector<float> packed = nan_floats(packed_size(depth, columns));
            std::vector<float> out = nan_floats(rows * columns);
            pack_matrix(isa_neon::Tag{}, {b.data(), depth, columns, columns}, packed.data());
            gemm(isa_neon::Tag{},
                 GemmArgs{rows, columns, depth, a.data(), depth, packed.data(), {out.data(), columns}});
            CAPTURE(rows, columns, depth);
            CHECK((out == expected));
        }
    }
}

TEST_CASE("Integer tiles are exact with the best extension that the processor has", "[neon]") {
    std::minstd_rand engine(2);
    for (int64_t rows = 1; rows <= 14; ++rows) {
        for (const int64_t quads : {1, 2, 3, 4, 5, 6, 7, 8, 13, 127, 128, 129, 262}) {
            CAPTURE(rows, quads);
            check_panels(integer_method(Isa::Neon), rows, quads, engine);
        }
    }
}

TEST_CASE("Float16 products keep their precision far outside the range of float16, and at any depth", "[neon]") {
    constexpr int64_t rows = 13;
    constexpr int64_t columns = 19;
    for (const int64_t depth : {1, 9, 64, 65, 700, 3000}) {
        if (!cpu_features().neon_half) {
            CHECK(half_gain(Isa::Neon) == HalfGain::None);
            continue;
        }
        std::vector<float> a = uniform_floats(rows * depth, 3);
        std::vector<float> b = uniform_floats(depth * columns, 4);
        // The first row and column are as large as their scales let them be, throughout.
        for (int64_t i = 0; i < rows * depth; ++i) {
            a.data()[i] = std::ldexp(i < depth ? 0.99999F : at(a, i), static_cast<int>(i / depth) * 11 - 66);
        }
        for (int64_t i = 0; i < depth * columns; ++i) {
            b.data()[i] = std::ldexp(i % columns == 0 ? 0.99999F : at(b, i), static_cast<int>(i % columns) * 4 - 36);
        }
        const std::vector<float> out = product_in_float16(a, b, depth);
        double worst = 0;
        for (int64_t i = 0; i < rows * columns; ++i) {
            double sum = 0;
            double squares = 0;
            for (int64_t k = 0; k < depth; ++k) {
                const double product = at(a, i / columns * depth + k) * at(b, k * columns + i % columns);
                sum += product;
                squares += product * product;
            }
            const double error = std::abs(at(out, i) - sum) / std::sqrt(squares);
            worst = error < worst ? worst : std::isnan(error) ? HUGE_VAL : error;
        }
        CAPTURE(depth);
        CHECK(worst < 0x1p-7);  // What rounding both operands of a single product to bfloat16 may cost.
    }
}

TEST_CASE("Float16 products give infinity and zero where floats do", "[neon]") {
    if (cpu_features().neon_half) {
        const std::vector<float> a{float_infinity, -3e38F, 0, 0, 1, 2};
        const std::vector<float> expected{float_infinity, -float_infinity, 0, 0, 3, -2};
        CHECK((product_in_float16(a, {1, -4, 1, 1}, 2) == expected));
    }
}

}  // namespace onnxlite::testing

#endif
