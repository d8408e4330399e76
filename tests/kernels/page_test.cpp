// Rows that are stored in a paged cache, and products with its blocks, against plain sums.
#include "onnxlite/backends/cpu/cache/page_kernels.hpp"

#include "onnxlite/core/data_type.hpp"
#include "support/catch.hpp"
#include "support/kernels.hpp"

namespace onnxlite::testing {
namespace {

/// The error of `rows` rows by a block that has `count` positions. Keys give a column for each, and values a depth.
double page_product_error(Isa isa, const detail::PagedCache::Format& format, int64_t rows, int64_t count,
                          int64_t size) {
    const detail::PageKernels kernels = detail::dispatch(isa, [&](auto tag) { return page_kernels(tag); });
    detail::PagedCache cache(format);
    Error error;
    REQUIRE((cache.restart(1, 1, size, error) && cache.open(0, 0, count, error)));
    const std::vector<float> given = uniform_floats(count * size, 1);
    for (int64_t position = 0; position < count; ++position) {
        kernels.store(cache, cache.row(0, 0, position), given.data() + position * size);
    }
    const bool is_keys = format.is_transposed;
    const int64_t depth = is_keys ? size : count;
    const int64_t columns = is_keys ? count : size;
    const int64_t stride = detail::round_up(columns, detail::max_lanes);
    const std::vector<float> a = uniform_floats(rows * depth, 2);
    std::vector<float> out(static_cast<size_t>(rows * stride), 1);
    kernels.multiply[format.is_half]({rows, depth, columns, a.data(), depth, cache.block(0, 0, 0),
                                      is_keys ? cache.column_step() : size, out.data(), stride, !is_keys,
                                      cache.block(0, 0, 0)});
    std::vector<float> actual;
    std::vector<double> expected;
    for (int64_t i = 0; i < rows * columns; ++i) {
        double sum = is_keys ? 0 : 1;
        for (int64_t k = 0; k < depth; ++k) {
            const double element = given.data()[is_keys ? i % columns * size + k : k * size + i % columns];
            sum += a.data()[i / columns * depth + k] * (format.is_half ? double{Float16(element)} : element);
        }
        actual.push_back(out.data()[i / columns * stride + i % columns]);
        expected.push_back(sum);
    }
    return worst_error(actual, expected);
}

}  // namespace

TEST_CASE("products on the pages of a cache are right for any rows and columns", "[neon]") {
    const int64_t cases[][3] = {{1, 1, 1},   {2, 64, 80}, {3, 17, 64}, {4, 49, 7},
                                {5, 33, 33}, {8, 64, 16}, {13, 5, 130}};
    for (const Isa isa : supported_isas()) {
        for (const auto& [rows, count, size] : cases) {
            for (int form = 0; form < 4; ++form) {
                CAPTURE(name_of(isa), rows, form);
                CHECK(page_product_error(isa, {form % 2 == 0, form >= 2, 1 << 20}, rows, count, size) < 1e-5);
            }
        }
    }
}

}  // namespace onnxlite::testing
