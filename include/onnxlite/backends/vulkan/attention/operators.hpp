// Attention and FusedAttention on the device. The host's own plans give their sizes and strides.
#pragma once

#include "onnxlite/backends/vulkan/attention/attend.hpp"
#include "onnxlite/backends/vulkan/attention/rotations.hpp"
#include "onnxlite/backends/vulkan/storage.hpp"
#include "onnxlite/ops/attention/attention.hpp"

namespace onnxlite::detail::gpu {

/// For the host's plans, which would reserve memory for their loops.
struct NoLoops {
    static constexpr int64_t reserve(const PlanContext& /*context*/, const AttentionPlan& /*plan*/) { return 0; }
};

class FusedAttentionStep {
public:
    bool plan(const StepPlanner& step) {
        step.ask_host(FusedAttention::plan<NoLoops>, plan_);
        attention_.reserve(step, plan_, false);
        return true;
    }

    bool run(const StepRunner& step) {
        return attention_.queue(step, plan_,
                                {.q = {step.span_of(input(0)), plan_.q},
                                 .k = {step.span_of(input(1)), plan_.k},
                                 .v = {step.span_of(input(2)), plan_.v},
                                 .masks = {step.span_of(input(3)), step.span_of(input(4))}});
    }

private:
    AttentionPlan plan_;
    DeviceAttention attention_;
};

class AttentionStep {
public:
    using In = AttentionShapes;

    static const char* objection(const Rewriter& node) {
        return node.has_output(3) ? "its scores are an output, and the device keeps none" : needs_floats(node);
    }

    bool plan(const StepPlanner& step) {
        step.ask_host(ops::Attention::plan<NoLoops>, params_);
        for (int i = 0; i < 2; ++i) {
            if (step.has_output(1 + i)) {
                joined_[i] = output(1 + i);
            } else if (params_.past > 0) {
                joined_[i] = step.scratch(params_.plan.batch * strides_of(i).batch * 4);
            }
        }
        attention_.reserve(step, params_.plan, false);
        return true;
    }

    bool run(const StepRunner& step) {
        const AttentionPlan& plan = params_.plan;
        AttentionSpans in{.q = {step.span_of(input(In::Q)), plan.q},
                          .k = {step.span_of(joined_[0].value_or(input(In::K))), plan.k},
                          .v = {step.span_of(joined_[1].value_or(input(In::V))), plan.v},
                          .masks = {step.span_of(input(In::Mask))}};
        return read_lengths(step, in.key_spans) && join(step, 0) && join(step, 1) && attention_.queue(step, plan, in);
    }

private:
    const HeadStrides& strides_of(int index) const { return index == 0 ? params_.plan.k : params_.plan.v; }

    bool read_lengths(const StepRunner& step, std::vector<KeySpan>& spans) const {
        const RunContext& context = step.context();
        const AttentionPlan& plan = params_.plan;
        if (!ops::Attention::check_lengths(plan, context)) {
            return false;
        }
        for (int64_t i = 0; context.has_input(In::Lengths) && i < plan.batch; ++i) {
            const int64_t length = context.input<int64_t>(In::Lengths)[i];
            spans.push_back({static_cast<int32_t>(length - plan.queries),
                             static_cast<int32_t>(std::min(length, plan.visible_keys))});
        }
        return true;
    }

    /// The keys (0) or the values (1) follow their past.
    bool join(const StepRunner& step, int index) {
        if (!joined_[index]) {
            return true;
        }
        const int64_t heads = params_.cache_heads;
        const int64_t past = params_.past;
        const int64_t depth = params_.caches[index].depth;
        const Span joined = step.span_of(*joined_[index]);
        const RowMove old{{params_.plan.batch, heads, past, depth},
                          {step.span_of(input(In::PastKey + index)), {heads * past * depth, past * depth, depth}},
                          {joined, strides_of(index)}};
        const RowMove fresh{{params_.plan.batch, heads, params_.plan.keys - past, depth},
                            {step.span_of(input(In::K + index)), params_.caches[index].fresh},
                            {joined, strides_of(index), past * depth}};
        return old.queue(step, move_) && fresh.queue(step, move_);
    }

    ops::Attention::Params params_;
    std::optional<Binding> joined_[2];
    LateDispatch move_;
    DeviceAttention attention_;
};

inline constexpr DeviceOperator attention_operators[] = {
    step_operator<AttentionStep>("Attention", AttentionStep::objection, 1U << AttentionShapes::Lengths),
    step_operator<FusedAttentionStep>("onnxlite.FusedAttention"),
    step_operator<RotaryEmbeddingStep>("RotaryEmbedding", needs_floats, 1U << RotaryEmbeddingStep::Positions),
    step_operator<RotateHalvesStep>("onnxlite.RotateHalves"),
};

}  // namespace onnxlite::detail::gpu
