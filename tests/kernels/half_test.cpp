// Products and convolutions in 16 bits against plain ones. The operands are numbers that every format holds exactly,
// so a single misplaced one shows.
#include <vector>

#include "onnxlite/backends/cpu/half/half_conv.hpp"
#include "onnxlite/platform/thread_pool.hpp"
#include "support/catch.hpp"
#include "support/convolutions.hpp"

namespace onnxlite::testing {
namespace {

std::vector<Isa> half_isas() {
    std::vector<Isa> isas = supported_isas();
    std::erase_if(isas, [](Isa isa) { return detail::half_gain(isa) == detail::HalfGain::None; });
    return isas;
}

/// Multiples of a quarter.
std::vector<float> coarse(std::vector<float> values) {
    for (float& value : values) {
        value = std::round(4 * value) / 4;
    }
    return values;
}

/// The `groups` matrices follow each other as columns of `source`.
std::vector<float> packed_in_half(auto tag, const detail::UnpackedMatrix& source, int64_t groups = 1) {
    const int64_t columns = source.columns / groups;
    const int64_t size = detail::half_packed_size(source.depth, columns);
    std::vector<float> packed = nan_floats(groups * size);
    std::vector<float> panel = nan_floats(source.depth * detail::panel_columns);
    for (int64_t group = 0; group < groups; ++group) {
        pack_half(detail::half_kernels(tag.isa), pack_kernel_of(tag),
                  source.part(0, source.depth, group * columns, columns), panel.data(), packed.data() + group * size);
    }
    return packed;
}

/// With several `pieces`, the rows are given as that many parts.
void check_half_gemm(int64_t rows, int64_t columns, int64_t depth, int64_t pieces, uint32_t seed,
                     const detail::Workers& two_threads) {
    CAPTURE(rows, columns, depth, pieces, seed);
    const bool transposed = seed % 2 == 1;
    const int64_t stride = depth + seed % 3;
    const std::vector<float> a = coarse(uniform_floats(strided_size(rows, depth, stride), seed));
    const std::vector<float> b = coarse(uniform_floats(depth * columns, seed + 1));
    ProductCheck check(rows, columns, seed, [&](int64_t row, int64_t column) {
        double sum = 0;
        for (int64_t k = 0; k < depth; ++k) {
            sum += at(a, row * stride + k) * at(b, transposed ? column * depth + k : k * columns + column);
        }
        return sum;
    });
    check.isas = half_isas();
    check.on_every_isa(two_threads, [&](auto tag, const detail::ProductOutput& out, const detail::Workers& workers) {
        const std::vector<float> packed =
            packed_in_half(tag, {b.data(), depth, columns, transposed ? depth : columns, transposed});
        std::vector<float> scratch = nan_floats(workers.count * detail::half_room(rows));
        detail::JoinedGemmArgs args{{rows, columns, depth, a.data(), stride, packed.data(), out, workers}, pieces};
        for (int64_t i = 0; i < pieces; ++i) {
            args.pieces[i] = a.data() + i * depth / pieces;
            args.strides[i] = stride;
        }
        if (pieces > 1) {
            run_half_joined_gemm(detail::half_kernels(tag.isa), args, scratch.data());
        } else {
            run_half_gemm(detail::half_kernels(tag.isa), args.gemm, scratch.data());
        }
    });
}

TEST_CASE("Products in 16 bits match a plain one, with the same bits on any number of threads") {
    if (half_isas().empty()) {
        return;
    }
    detail::ThreadPool pool(2);
    uint32_t seed = 0;
    for (int64_t rows = 1; rows <= 14; ++rows) {
        for (const int64_t columns : {3, 16, 24, 48, 59, 64, 91, 140}) {
            check_half_gemm(rows, columns, 1 + (rows * 7 + columns) % 67, 1, ++seed, pool.workers());
        }
    }
    const int64_t cases[][4] = {{0, 5, 3, 1},     {1, 1000, 300, 1}, {73, 130, 65, 1},
                                {145, 40, 64, 1}, {13, 70, 2101, 1}, {71, 17, 1024, 1},
                                {80, 70, 45, 5},  {9, 33, 1053, 3},  {7, 20, 2050, 2}};
    for (const auto& [rows, columns, depth, pieces] : cases) {
        check_half_gemm(rows, columns, depth, pieces, ++seed, pool.workers());
    }
}

TEST_CASE("Convolutions in 16 bits match a plain one", "[neon]") {
    detail::ThreadPool pool(2);
    for (uint32_t seed = 1; seed <= 60 && !half_isas().empty(); ++seed) {
        std::minstd_rand engine(seed * 7919);
        const detail::Slide slide{pick(engine, {1, 1, 2}), random_axis(engine, 6), random_axis(engine, 12)};
        const int64_t groups = pick(engine, {1, 1, 1, 2, 3});
        const int64_t outputs = pick(engine, {5, 16, 24, 70});
        const int64_t inputs = seed % 20 == 0 ? 171 : pick(engine, {1, 3, 7, 16, 33});
        CAPTURE(seed, groups, outputs, inputs);
        ConvProblem problem(slide, groups, outputs, inputs, seed);
        problem.in = coarse(problem.in);
        problem.weights = coarse(problem.weights);
        const detail::FilterShape& filter = problem.filter;
        ProductCheck check = problem.check();
        check.isas = half_isas();
        check.on_every_isa(pool.workers(), [&](auto tag, const detail::ProductOutput& out,
                                               const detail::Workers& workers) {
            const std::vector<float> packed = packed_in_half(
                tag, {problem.weights.data(), filter.depth(), groups * outputs, filter.depth(), true, filter.taps()},
                groups);
            std::vector<float> scratch = nan_floats(workers.count * half_conv_scratch(slide, filter));
            run_half_conv(detail::half_kernels(tag.isa), {slide, filter, problem.in.data(), problem.in_stride,
                                                          packed.data(), out, scratch.data(), workers});
        });
    }
}

TEST_CASE("Rounding to 16 bits goes to the nearest, and a NaN stays in its row") {
    constexpr int64_t rows = 50;
    constexpr int64_t size = 33;
    std::vector<float> a = uniform_floats(rows * size, 1);
    a[size + 7] = std::numeric_limits<float>::quiet_NaN();
    std::vector<float> expected = a;
    std::fill_n(expected.begin() + size, size, a[size + 7]);
    std::vector<float> identity(size * size);
    for (size_t i = 0; i < size; ++i) {
        identity[i * (size + 1)] = 1;
    }
    for (const Isa isa : half_isas()) {
        const std::vector<float> packed =
            detail::dispatch(isa, [&](auto tag) { return packed_in_half(tag, {identity.data(), size, size, size}); });
        std::vector<float> scratch = nan_floats(detail::half_room(rows));
        std::vector<float> out = nan_floats(rows * size);
        run_half_gemm(detail::half_kernels(isa), {rows, size, size, a.data(), size, packed.data(), {out.data(), size}},
                      scratch.data());
        CHECK(worst_error(out, expected, 1e-4) <= 0x1p-8);
        CHECK(worst_error(out, expected) > 0);
    }
}

}  // namespace
}  // namespace onnxlite::testing
