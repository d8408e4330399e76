// Attention in tiles, which never holds all the scores of a query.
#pragma once

#include "onnxlite/backends/cpu/attention/attention.hpp"
#include "onnxlite/backends/cpu/vector_loops.hpp"
#include "onnxlite/ops/attention/plain_attention.hpp"

namespace onnxlite::detail {

template <>
struct VectorLoops<AttentionLoops> {
    ONNXLITE_COLD static constexpr int64_t reserve(const PlanContext& context, const AttentionPlan& plan) {
        const Dim scores = Dim(plan.batch) * plan.heads * plan.queries * plan.keys;
        const AttentionScratch scratch(plan);
        context.describe_work(scratch.packs ? "tiled" : "streamed", scores * (plan.depth + plan.value_depth));
        return context.add_scratch<float>(Dim(scratch.size) * context.threads());
    }

    template <class = void>
    static void attend(const AttentionPlan& plan, const AttentionOperands<float>& operands, int64_t scratch,
                       const RunContext& context) {
        const AttentionKernels kernels = dispatch(context.isa(), [&](auto tag) { return attention_kernels(tag); });
        run_attention(kernels, plan, operands, context.scratch<float>(scratch), context.workers());
    }
};

}  // namespace onnxlite::detail
