// The loops that write rows into a PagedCache, and that multiply by its blocks where they lie.
#pragma once

#include "onnxlite/backends/cpu/attention/attention_kernels.hpp"
#include "onnxlite/backends/cpu/attention/rotation.hpp"
#include "onnxlite/backends/cpu/elementwise/half.hpp"
#include "onnxlite/ops/api/paged_cache.hpp"

namespace onnxlite::detail {

/// out = a b, or out += a b. The rows of `out` have room for `columns` rounded up to `max_lanes`.
struct PageProduct {
    int64_t rows = 0;
    int64_t depth = 0;
    int64_t columns = 0;
    const float* a = nullptr;
    int64_t a_stride = 0;
    const std::byte* b = nullptr;
    int64_t b_stride = 0;  ///< In elements.
    float* out = nullptr;
    int64_t out_stride = 0;
    bool accumulates = false;

    /// The block that is read next, or null. Pages lie anywhere, so the processor cannot foresee it.
    const std::byte* ahead = nullptr;
};

struct PageKernels {
    void (*multiply[2])(const PageProduct& product);  ///< By floats, and by float16.
    void (*store)(const PagedCache& cache, std::byte* row, const float* elements);
    RotationKernel rotate;
    void (*widen)(const std::byte* halves, float* to, int64_t count);  ///< Whole vectors.
    decltype(AttentionKernels::weigh) weigh;
    void (*scale)(float* row, int64_t size, float factor);
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/cache/page_kernels.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
