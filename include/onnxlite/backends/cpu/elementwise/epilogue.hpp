// Applies an epilogue with vectors. Products and convolutions do that while their results are in the cache, and
// apply_epilogue does it to any array.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/backends/cpu/isa/vector_math.hpp"
#include "onnxlite/ops/loops/epilogue.hpp"

namespace onnxlite::detail {

/// Rows of floats; strides count floats. `out` may be `in`. It may be `residual` only if no step but the first reads
/// the residual.
struct EpilogueBlock {
    const float* in = nullptr;
    float* out = nullptr;
    const float* residual = nullptr;
    int64_t columns = 0;
    int64_t rows = 1;
    int64_t in_stride = 0;
    int64_t out_stride = 0;
    int64_t residual_stride = 0;
};

/// The leading steps that a producer applies while its results are still in registers.
struct EpilogueHead {
    bool adds_residual = false;
    bool clamps = false;
    float low = -float_infinity;
    float high = float_infinity;
    int count = 0;  ///< The index of the first step that is left.
};

constexpr EpilogueHead head_of(const Epilogue& epilogue, bool can_add_residual) {
    EpilogueHead head;
    if (can_add_residual && epilogue.has_at(0, EpilogueOp::AddResidual)) {
        head.adds_residual = true;
        ++head.count;
    }
    if (epilogue.has_at(head.count, EpilogueOp::Clamp)) {
        head.clamps = true;
        head.low = epilogue.at(head.count).a;
        head.high = epilogue.at(head.count).b;
        ++head.count;
    }
    return head;
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/elementwise/epilogue.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
