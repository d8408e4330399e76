// Products of doubles and of 64-bit integers, in register tiles on a strip of B that is packed as they go.
#pragma once

#include "onnxlite/backends/cpu/isa/wide.hpp"
#include "onnxlite/backends/cpu/product/product_split.hpp"
#include "onnxlite/ops/linear/product.hpp"

namespace onnxlite::detail {

/// A packed strip then fills 32 KB, which a first-level cache holds.
inline constexpr int64_t wide_pass_depth = 256;

/// So many columns of this depth fill the same memory.
inline constexpr int most_wide_dots = 4;
inline constexpr int64_t wide_dot_depth = 1024;

/// In floats, for one worker.
constexpr int64_t wide_product_scratch(int64_t depth) {
    return 2 * std::min(depth, wide_pass_depth) * max_lanes;
}

/// A rectangle of the product. `T` is double, or uint64_t for either kind of integer.
template <class T>
using WideKernel = void (*)(const ProductPlan& plan, const ProductOperands<T>& operands, const ProductPart& part,
                            std::byte* packed);

template <class T>
void run_wide_product(WideKernel<T> kernel, const ProductPlan& plan, const ProductOperands<T>& operands, float* scratch,
                      const Workers& available) {
    constexpr int64_t rows_per_packing = 48 * tile_rows;  // Their part of A stays in the second-level cache.
    const Workers workers = workers_for(available, round_up(plan.m, tile_rows) * plan.n, 2 * plan.k);
    const ProductSplit split(plan.m, plan.n, workers.count, rows_per_packing);
    workers.for_each(split.count(), [&](int64_t index, int worker) {
        kernel(plan, operands, split[index], reinterpret_cast<std::byte*>(scratch + worker * plan.scratch));
    });
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/product/wide_product.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
