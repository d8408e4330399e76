// The writers and the readers of caches, on the device. The CPU's operators check the operands and count the rows.
// Lengths and positions only reach the parameters of a dispatch, so one recording serves many tokens.
#pragma once

#include "onnxlite/backends/cpu/cache/cached_group_attention.hpp"
#include "onnxlite/backends/vulkan/attention/attend.hpp"
#include "onnxlite/backends/vulkan/attention/rotations.hpp"
#include "onnxlite/backends/vulkan/cache/cache_writer.hpp"

namespace onnxlite::detail::gpu {

/// A cache of one sequence serves every batch.
inline HeadRows attended_rows(const PagedCache& cache, const AttentionPlan& plan) {
    HeadRows rows = rows_of(cache).for_shaders();
    rows.strides.batch = cache.batch() == 1 ? 0 : rows.strides.batch;
    rows.strides.repeat = plan.k.repeat;
    return rows;
}

inline void reserve_on_cache(const StepPlanner& step, AttentionPlan& plan, int64_t cache_heads,
                             DeviceAttention& attention) {
    plan.k.repeat = plan.v.repeat = std::max<int64_t>(plan.heads / std::max<int64_t>(cache_heads, 1), 1);
    attention.reserve(step, plan, true);
}

class ExtendCacheStep {
public:
    bool plan(const StepPlanner& step) { return step.ask_host(ExtendCache::plan, params_); }

    bool run(const StepRunner& step) {
        PagedCache& cache = cache_of(step.context(), params_.spec.cache);
        if (!writer_.start(step, cache) || !ExtendCache::open(params_, step.context())) {
            return false;
        }
        const Shape shape{cache.batch(), cache.heads(), params_.shape[2], cache.depth()};
        return writer_.write(step, cache, {shape, {step.span_of(input()), params_.strides}});
    }

private:
    ExtendCache::Params params_;
    CacheWriter writer_;
};

class CachedAttentionStep {
public:
    bool plan(const StepPlanner& step) {
        step.ask_host(CachedAttention::plan, params_);
        reserve_on_cache(step, params_.spec.plan, params_.spec.cache_heads, attention_);
        return true;
    }

    bool run(const StepRunner& step) {
        PagedCache& keys = cache_of(step.context(), params_.spec.keys);
        PagedCache& values = cache_of(step.context(), params_.spec.values);
        AttentionPlan plan;
        if (!CachedAttention::plan_run(params_, step.context(), plan) || !bring_to_device(step, keys) ||
            !bring_to_device(step, values)) {
            return false;
        }
        return attention_.queue(
            step, plan,
            {.q = {step.span_of(input(CachedAttention::Q)), plan.q},
             .k = attended_rows(keys, plan),
             .v = attended_rows(values, plan),
             .masks = {step.span_of(input(CachedAttention::Masks)), step.span_of(input(CachedAttention::Masks + 1))}});
    }

private:
    CachedAttention::Params params_;
    DeviceAttention attention_;
};

/// The keys, the values and the queries are moved by a dispatch each. No barrier stands between those.
class CachedGroupStep {
public:
    using Op = CachedGroupAttention;

    bool plan(const StepPlanner& step) {
        step.ask_host(Op::plan, params_);
        if (step.has_input(Op::Cos)) {
            queries_ = step.scratch(params_.plan.batch * params_.plan.q.batch * 4);
        }
        reserve_on_cache(step, params_.plan, params_.cache_heads, attention_);
        return true;
    }

    bool run(const StepRunner& step) {
        const RunContext& context = step.context();
        PagedCache& keys = cache_of(context, params_.caches[0]);
        PagedCache& values = cache_of(context, params_.caches[1]);
        AttentionPlan plan;
        if (!key_writer_.start(step, keys) || !value_writer_.start(step, values) ||
            !Op::plan_run(params_, context, plan)) {
            return false;
        }
        const RowAngles angles = context.has_input(Op::Cos) ? angles_of(step) : RowAngles();
        const HeadRows queries{step.span_of(queries_), plan.q};
        const RowMove rotation{
            {plan.batch, plan.heads, plan.queries, plan.depth}, given(step, Op::Query), queries, angles};
        const auto fresh = [&](int64_t depth) { return Shape{plan.batch, params_.cache_heads, params_.fresh, depth}; };
        return (!context.has_input(Op::Cos) || rotation.queue(step, rotation_)) &&
               key_writer_.write(step, keys,
                                 {.shape = fresh(plan.depth), .from = given(step, Op::Key), .angles = angles}) &&
               value_writer_.write(step, values, {fresh(plan.value_depth), given(step, Op::Value)}) &&
               attention_.queue(step, plan,
                                {.q = queries,
                                 .k = attended_rows(keys, plan),
                                 .v = attended_rows(values, plan),
                                 .masks = {step.span_of(input(Op::Bias))},
                                 .sinks = step.span_of(input(Op::Sink)),
                                 .key_spans = key_spans(step)});
    }

private:
    HeadRows given(const StepRunner& step, int which) const {
        const Op::Operand& operand = params_.operands[which];
        return {step.span_of(input(operand.input)), operand.strides, operand.offset};
    }

    /// The positions have been checked.
    RowAngles angles_of(const StepRunner& step) const {
        std::vector<uint32_t> rows;
        for (int64_t batch = 0; batch < params_.plan.batch; ++batch) {
            for (int64_t query = 0; query < params_.plan.queries; ++query) {
                add_position(step.context(), Op::position_of(params_, step.context(), batch, query), params_.table_rows,
                             rows);
            }
        }
        return {.cos = {step.span_of(input(Op::Cos))},
                .sin = {step.span_of(input(Op::Sin))},
                .positions = {step.batch().add_table(rows), {params_.plan.queries, 0, 1}},
                .pairs = params_.rotation.pairs,
                .is_interleaved = params_.rotation.is_interleaved};
    }

    std::vector<KeySpan> key_spans(const StepRunner& step) const {
        std::vector<KeySpan> spans;
        for (int64_t batch = 0; batch < params_.plan.batch; ++batch) {
            spans.push_back({static_cast<int32_t>(Op::start_of(step.context(), batch, params_.plan.queries)),
                             step.context().input<int32_t>(Op::LastPositions)[batch] + 1});
        }
        return spans;
    }

    Op::Params params_;
    Binding queries_ = input(Op::Query);  // Once they are rotated.
    LateDispatch rotation_;
    CacheWriter key_writer_;
    CacheWriter value_writer_;
    DeviceAttention attention_;
};

inline constexpr DeviceOperator cache_operators[] = {
    step_operator<CachedAttentionStep>("onnxlite.CachedAttention", nullptr,
                                       1U << CachedAttention::KeyStart | 1U << CachedAttention::ValueStart),
    step_operator<CachedGroupStep>(
        "onnxlite.CachedGroupAttention", nullptr,
        1U << CachedGroupShapes::LastPositions | 1U << CachedGroupShapes::Total | 1U << CachedGroupShapes::Positions,
        1U << 1),
    step_operator<ExtendCacheStep>("onnxlite.ExtendCache", nullptr, 0, 1U << 0),
};

}  // namespace onnxlite::detail::gpu
