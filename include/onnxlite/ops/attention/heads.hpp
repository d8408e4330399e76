// What Attention and its fused form share: operands as [batch, head, row, column], and the call of the kernel.
#pragma once

#include "onnxlite/backends/cpu/attention/attention.hpp"
#include "onnxlite/ops/shared/broadcast.hpp"

namespace onnxlite::detail {

/// From the strides along at most four axes, which line up at the back.
constexpr HeadStrides head_strides(const Shape& strides) {
    const auto from_back = [&](int back) { return back <= strides.rank() ? strides[strides.rank() - back] : 0; };
    return {from_back(4), from_back(3), from_back(2), from_back(1)};
}

/// Reserves the kernel's scratch memory, and returns its offset.
ONNXLITE_COLD constexpr int64_t reserve_attention(const PlanContext& context, const AttentionPlan& plan) {
    const Dim scores = Dim(plan.batch) * plan.heads * plan.queries * plan.keys;
    const AttentionScratch scratch(plan);
    context.describe_work(scratch.packs ? "tiled" : "streamed", scores * (plan.depth + plan.value_depth));
    return context.add_scratch<float>(Dim(scratch.size) * context.threads());
}

template <class = void>
void attend(const AttentionPlan& plan, const AttentionOperands<float>& operands, int64_t scratch,
            const RunContext& context) {
    const AttentionKernels kernels = dispatch(context.isa(), [&](auto tag) { return attention_kernels(tag); });
    run_attention(kernels, plan, operands, context.scratch<float>(scratch), context.workers());
}

}  // namespace onnxlite::detail
