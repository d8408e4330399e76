// Applies an epilogue with vectors. Products and convolutions do that while their results are in the cache, and
// apply_epilogue does it to any array.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/backends/cpu/isa/vector_math.hpp"
#include "onnxlite/ops/loops/epilogue.hpp"

namespace onnxlite::detail {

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

/// Most epilogues are no more than a Relu or a Clip. Theirs is a far smaller kernel, which is all that a StaticExecutor
/// then compiles.
constexpr bool only_clamps(const Epilogue& epilogue) {
    return epilogue.count == (epilogue.has_at(0, EpilogueOp::Clamp) ? 1 : 0);
}

/// Rows with no gaps between them become one, which has at most one partial vector.
constexpr void join_dense_rows(EpilogueBlock& block) {
    const bool residual_is_dense = block.residual == nullptr || block.residual_stride == block.columns;
    if (block.in_stride == block.columns && block.out_stride == block.columns && residual_is_dense) {
        block.columns *= block.rows;
        block.rows = 1;
    }
}

/// The entry of an operator's `Kernels` for an epilogue that `only_clamps`.
template <class Kernel>
struct Clamping {};

/// Takes an entry of `Kernels` apart.
template <class Entry>
struct KernelParts {
    using Kernel = Entry;
    static constexpr bool only_clamps = false;
};

template <class Inner>
struct KernelParts<Clamping<Inner>> {
    using Kernel = Inner;
    static constexpr bool only_clamps = true;
};

template <class Entry>
EpilogueKernel epilogue_kernel_for(Isa isa) {
    return dispatch(isa, [&](auto tag) { return epilogue_kernel<(KernelParts<Entry>::only_clamps)>(tag); });
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/elementwise/epilogue.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
