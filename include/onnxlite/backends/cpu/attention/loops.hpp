// Attention in tiles, which never holds all the scores of a query.
#pragma once

#include "onnxlite/backends/cpu/attention/attention.hpp"
#include "onnxlite/backends/cpu/vector_loops.hpp"
#include "onnxlite/ops/attention/plain_attention.hpp"

namespace onnxlite::detail {

/// An attribute of the attentions that may multiply in 16 bits.
inline constexpr std::string_view half_attention_mark = "onnxlite.half";

template <>
struct VectorLoops<AttentionLoops> {
    ONNXLITE_COLD static constexpr int64_t reserve(const PlanContext& context, AttentionPlan& plan) {
        plan.is_half = context.attributes().has(half_attention_mark) && suits_half(plan);
        const Dim scores = Dim(plan.batch) * plan.heads * plan.queries * plan.keys;
        const AttentionScratch scratch(plan);
        const char* in_float = scratch.packs ? "tiled" : "streamed";
        context.describe_work(plan.is_half ? "half" : in_float, scores * (plan.depth + plan.value_depth));
        return context.add_scratch<float>(Dim(scratch.size) * context.threads());
    }

    template <class = void>
    static void attend(const AttentionPlan& plan, const AttentionOperands<float>& operands, int64_t scratch,
                       const RunContext& context) {
        AttentionKernels kernels = dispatch(context.isa(), [&](auto tag) { return attention_kernels(tag); });
        kernels.half = plan.is_half ? half_kernels(context.isa()) : HalfKernels{};
        run_attention(kernels, plan, operands, context.scratch<float>(scratch), context.workers());
    }
};

}  // namespace onnxlite::detail
