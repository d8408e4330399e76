// The matrix product against a plain one, at sizes on both sides of every tile and block edge.
#include "onnxlite/backends/cpu/product/gemm.hpp"

#include <vector>

#include "onnxlite/backends/cpu/product/row_product.hpp"
#include "onnxlite/platform/thread_pool.hpp"
#include "support/catch.hpp"
#include "support/kernels.hpp"
#include "support/products.hpp"

namespace onnxlite::testing {
namespace {

struct GemmCase {
    int64_t rows;
    int64_t columns;
    int64_t depth;
};

void check_gemm(const GemmCase& c, uint32_t seed, const detail::Workers& two_threads) {
    const bool transposed = seed % 2 == 1;
    const int64_t a_stride = c.depth + seed % 3;
    const int64_t b_stride = (transposed ? c.depth : c.columns) + seed % 4;
    const std::vector<float> a = uniform_floats(strided_size(c.rows, c.depth, a_stride), seed);
    const std::vector<float> b = uniform_floats(
        transposed ? strided_size(c.columns, c.depth, b_stride) : strided_size(c.depth, c.columns, b_stride), seed + 1);
    const Misaligned b_bytes(b);
    const detail::UnpackedMatrix source{b_bytes.data(), c.depth, c.columns, b_stride, transposed};

    const ProductCheck check(c.rows, c.columns, seed, [&](int64_t row, int64_t column) {
        double sum = 0;
        for (int64_t k = 0; k < c.depth; ++k) {
            sum += at(a, row * a_stride + k) * at(b, transposed ? column * b_stride + k : k * b_stride + column);
        }
        return sum;
    });
    std::vector<float> packed = nan_floats(detail::packed_size(c.depth, c.columns));
    check.on_every_isa(two_threads, [&](auto tag, const detail::ProductOutput& out, const detail::Workers& workers) {
        pack_matrix(tag, source, packed.data());
        gemm(tag, detail::GemmArgs{c.rows, c.columns, c.depth, a.data(), a_stride, packed.data(), out, workers});
    });
    check.on_every_isa(two_threads, [&](auto tag, const detail::ProductOutput& out, const detail::Workers& workers) {
        std::vector<float> scratch = nan_floats(detail::unpacked_gemm_scratch(c.depth, c.columns, workers.count));
        gemm(tag, detail::UnpackedGemmArgs{c.rows, a.data(), a_stride, source, out, scratch.data(), workers});
    });
}

TEST_CASE("Products match a plain one, with the same bits on any number of threads") {
    std::vector<GemmCase> cases = {{0, 5, 3},     {5, 0, 3},      {4, 20, 0},    {1, 1000, 300}, {73, 130, 65},
                                   {145, 40, 33}, {13, 70, 2100}, {7, 300, 400}, {610, 17, 19},  {49, 200, 64}};
    for (int64_t rows = 1; rows <= 14; ++rows) {
        for (const int64_t columns : {1, 3, 8, 9, 16, 24, 31, 48, 64, 91}) {
            cases.push_back({rows, columns, 1 + (rows * 7 + columns) % 21});
        }
    }
    detail::ThreadPool pool(2);
    uint32_t seed = 0;
    for (const GemmCase& c : cases) {
        seed += seed % 7 == 0 ? 2 : 1;
        CAPTURE(c.rows, c.columns, c.depth, seed);
        check_gemm(c, seed, pool.workers());
    }
}

TEST_CASE("A few rows times a large matrix that is not packed") {
    detail::ThreadPool pool(2);
    uint32_t seed = 0;
    for (const GemmCase c : {GemmCase{1, 128, 803}, {3, 219, 501}, {2, 4200, 13}, {4, 700, 77}}) {
        const std::vector<float> a = uniform_floats(c.rows * c.depth, ++seed);
        const std::vector<float> b = uniform_floats(c.depth * c.columns, ++seed);
        const Misaligned b_bytes(b);
        std::vector<double> expected(static_cast<size_t>(c.rows * c.columns));
        for (int64_t i = 0; i < c.rows * c.columns; ++i) {
            for (int64_t k = 0; k < c.depth; ++k) {
                expected[static_cast<size_t>(i)] +=
                    at(a, i / c.columns * c.depth + k) * at(b, k * c.columns + i % c.columns);
            }
        }
        for (const Isa isa : supported_isas()) {
            const auto run = [&](const detail::Workers& workers) {
                std::vector<float> out = nan_floats(c.rows * c.columns);
                std::vector<float> scratch = nan_floats(detail::row_product_scratch(c.rows, c.depth, c.columns, false));
                const detail::UnpackedMatrix source{b_bytes.data(), c.depth, c.columns, c.columns};
                run_row_product(detail::dispatch(isa, [](auto tag) { return row_kernel(tag, false); }),
                                {c.rows, a.data(), c.depth, source, out.data(), c.columns}, nullptr, scratch.data(),
                                workers);
                return out;
            };
            CAPTURE(name_of(isa), c.rows, c.columns, c.depth);
            const std::vector<float> alone = run({});
            CHECK(worst_error(alone, expected) < 5e-5);
            CHECK(same_bits(run(pool.workers()), alone));
        }
    }
}

static_assert(detail::packed_size(3, 17) == 96);
static_assert(detail::unpacked_gemm_scratch(3, 17, 2) == 192);

}  // namespace
}  // namespace onnxlite::testing
