// DeviceAttention: the dispatches that every operator of attention ends with.
#pragma once

#include "onnxlite/backends/vulkan/attention/move_rows.hpp"
#include "onnxlite/backends/vulkan/attention/tiling.hpp"
#include "onnxlite/backends/vulkan/spirv/attention_merge.hpp"

namespace onnxlite::detail::gpu {

/// For one sequence of a batch, in place of those of an AttentionPlan.
struct KeySpan {
    int32_t first_position = 0;
    int32_t visible_keys = 0;
};

/// The strides of these take the place of the plan's. No operand has an offset.
struct AttentionSpans {
    HeadRows q;
    HeadRows k;
    HeadRows v;
    Span masks[most_attention_masks] = {};
    Span sinks = {};
    std::vector<KeySpan> key_spans = {};  ///< For each sequence, unless the plan says it for all.
};

/// As shaders/attention_results.glsl has them.
struct AttentionParameters {
    std::array<uint32_t, 4> q, k, v, y, first_mask, second_mask;
    uint32_t heads, queries, depth, value_depth;
    uint32_t group, key_repeat, value_repeat;
    uint32_t row_tiles, slices, splits, count;
    uint32_t left_window, right_window;
    float scale, softcap, first_fill, second_fill;
    uint32_t zeroes_masked_rows, zeroes_undefined_rows;
};

class DeviceAttention {
public:
    /// Of the keys' and values' strides, it needs only `repeat`. If the keys `may_grow`, it ignores their number.
    void reserve(const StepPlanner& step, const AttentionPlan& plan, bool may_grow) {
        tiling_ = AttentionTiling(step.facts(), plan);
        room_ = may_grow ? tiling_.most_splits : tiling_.splits(keys_in_reach(plan));
        if (room_ > 1) {
            parts_ = step.scratch(plan.batch * plan.heads * plan.queries * room_ * (plan.value_depth + 2) * 4);
        }
        const Dim scores = Dim(plan.batch) * plan.heads * plan.queries * (may_grow ? plan.queries : plan.keys);
        step.describe_work(may_grow ? "cached" : "tiled", scores * (plan.depth + plan.value_depth));
    }

    /// Writes the first output.
    bool queue(const StepRunner& step, const AttentionPlan& plan, const AttentionSpans& in) {
        const Span y = step.span_of(output());
        if (y.bytes == 0) {
            return true;
        }
        const int64_t splits = tiling_.splits(keys_in_reach(plan));
        if (splits > room_) {
            return fail(step.error(), ErrorCode::LimitExceeded, "the device cannot attend to ", plan.keys, " keys");
        }
        const Span parts = splits > 1 ? step.span_of(parts_) : y;
        AttentionParameters parameters = parameters_of(plan, in, splits);
        Kernel kernel =
            tiling_.kernel({form_of(in.q, plan.depth), form_of(in.k, plan.depth), form_of(in.v, plan.value_depth),
                            static_cast<uint32_t>(plan.masks[0].kind), static_cast<uint32_t>(plan.masks[1].kind),
                            plan.softcap > 0, in.sinks.bytes > 0, u32(divide_up<int64_t>(plan.depth, 4))});
        if (!attend_.queue(step, std::move(kernel), tiling_.groups * splits, parameters,
                           {{in.q.span},
                            {in.k.span},
                            {in.v.span},
                            {in.masks[0]},
                            {in.masks[1]},
                            {in.sinks},
                            {key_spans_of(step, plan, in)},
                            {parts, true}})) {
            return false;
        }
        constexpr uint32_t threads = 64;
        parameters.count = u32(plan.batch * plan.heads * plan.queries * plan.value_depth);
        return splits == 1 || merge_.queue(step, {&spirv::attention_merge, {threads, 1, 1}, {u32(splits)}},
                                           divide_up(parameters.count, threads), parameters, {{parts}, {y, true}});
    }

private:
    enum RowForm : uint8_t { Scalars, Vectors, Halves };

    /// Of the rows of one workgroup, as long as it has no more than 64 queries.
    static int64_t keys_in_reach(const AttentionPlan& plan) {
        return std::min(plan.keys, plan.left_window + plan.right_window + std::min<int64_t>(plan.queries, 64));
    }

    static Span key_spans_of(const StepRunner& step, const AttentionPlan& plan, const AttentionSpans& in) {
        if (!in.key_spans.empty()) {
            return step.batch().add_table(in.key_spans);
        }
        const KeySpan common{static_cast<int32_t>(plan.first_position),
                             static_cast<int32_t>(std::min(plan.keys, plan.visible_keys))};
        return step.batch().add_table(std::vector(static_cast<size_t>(plan.batch), common));
    }

    static uint32_t form_of(const HeadRows& rows, int64_t depth) {
        const HeadStrides& strides = rows.strides;
        const bool is_aligned = strides.column == 1 && (strides.batch | strides.head | strides.row | depth) % 4 == 0;
        if (rows.is_half) {
            return Halves;
        }
        return rows.is_padded || is_aligned ? Vectors : Scalars;
    }

    AttentionParameters parameters_of(const AttentionPlan& plan, const AttentionSpans& in, int64_t splits) const {
        const auto list = [](const HeadStrides& strides) {
            return std::array{u32(strides.batch), u32(strides.head), u32(strides.row), u32(strides.column)};
        };
        // No position reaches 2^30, so no sum with a window overflows.
        constexpr int64_t widest = (1 << 30) - 1;
        return {.q = list(in.q.strides),
                .k = list(in.k.strides),
                .v = list(in.v.strides),
                .y = list(plan.out),
                .first_mask = list(plan.masks[0].strides),
                .second_mask = list(plan.masks[1].strides),
                .heads = u32(plan.heads),
                .queries = u32(plan.queries),
                .depth = u32(plan.depth),
                .value_depth = u32(plan.value_depth),
                .group = u32(tiling_.group),
                .key_repeat = u32(in.k.strides.repeat),
                .value_repeat = u32(in.v.strides.repeat),
                .row_tiles = u32(tiling_.row_tiles),
                .slices = u32(tiling_.slices),
                .splits = u32(splits),
                .count = u32(tiling_.groups * splits),
                .left_window = u32(std::min(plan.left_window, widest)),
                .right_window = u32(std::min(plan.right_window, widest)),
                .scale = static_cast<float>(plan.scale),
                .softcap = plan.softcap,
                .first_fill = plan.masks[0].fill,
                .second_fill = plan.masks[1].fill,
                // A sum over no keys at all is zero.
                .zeroes_masked_rows = plan.zeroed_rows != ZeroedRows::None || plan.keys == 0,
                .zeroes_undefined_rows = plan.zeroed_rows == ZeroedRows::AllUndefined};
    }

    AttentionTiling tiling_;
    int64_t room_ = 1;  // For so many splits.
    Binding parts_;
    LateDispatch attend_;
    LateDispatch merge_;
};

}  // namespace onnxlite::detail::gpu
