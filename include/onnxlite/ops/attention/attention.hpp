// Attention. The softmax is computed in float, or in double for doubles, whatever `softmax_precision` says.
#pragma once

#include "onnxlite/ops/attention/attention_shapes.hpp"
#include "onnxlite/ops/attention/heads.hpp"
#include "onnxlite/ops/attention/plain_attention.hpp"
#include "onnxlite/ops/shared/common_float.hpp"

namespace onnxlite::detail {

/// The kernel for floats that keeps no scores.
struct WithoutScores {};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Attention {
    static constexpr Schema schema{
        .name = "Attention",
        .since = 23,
        .inputs = "Q:T K:T V:U attn_mask:V? past_key:T? past_value:U? nonpad_kv_seqlen:int64?",
        .outputs = "Y:T present_key:T? present_value:U? qk_matmul_output:T?",
        .attributes =
            "is_causal:int kv_num_heads:int left_window_size:int@25- q_num_heads:int qk_matmul_output_mode:int "
            "right_window_size:int@25- scale:float softcap:float softmax_precision:int",
        .types = {types::floats, types::floats, types::numbers | DataType::Bool},
        .family = OpFamily::Layer,
    };

    using Kernels = TypeList<float, double, WithoutScores>;
    using Loops = AttentionLoops;
    using In = AttentionShapes;

    /// The keys or the values, with their past.
    struct Cache {
        HeadStrides fresh;
        int64_t depth = 0;
        int64_t scratch = -1;  ///< Where they are joined if that is needed and they are no output.
    };

    struct Params {
        AttentionPlan plan;
        Cache caches[2];
        int64_t cache_heads = 1;
        int64_t past = 0;
        int64_t scratch = 0;
        ScoreStage stage = ScoreStage::Product;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Attributes& attributes = context.attributes();
        const int64_t mode = attributes.integer("qk_matmul_output_mode");
        if (mode < 0 || mode > 3) {
            return context.invalid("qk_matmul_output_mode must be from 0 to 3, but is ", mode);
        }
        if (attributes.integer("left_window_size") < -1 || attributes.integer("right_window_size") < -1) {
            return context.invalid("a window size must be -1 or more");
        }
        AttentionShapes in;
        if (!in.read(context)) {
            return false;
        }
        const bool is_merged = context.input().rank() == 3;
        context.output(0).set_shape(is_merged ? Dims{in.q[0], in.q[2], in.q[1] * in.v[3]}
                                              : Dims{in.q[0], in.q[1], in.q[2], in.v[3]});
        context.output(1).set_shape(Dims{in.k[0], in.k[1], in.keys(), in.k[3]});
        context.output(2).set_shape(Dims{in.v[0], in.v[1], in.keys(), in.v[3]});
        context.output(3).set_shape(in.scores());
        return true;
    }

    static constexpr bool expand(Rewriter& rewriter) {
        const uint32_t bool_mask = rewriter.input(In::Mask).type == DataType::Bool ? 1U << In::Mask : 0;
        return compute_in_common_float(rewriter, bool_mask | 1U << In::Lengths);
    }

    template <class Loop>
    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        AttentionShapes in;
        in.read(context);
        AttentionPlan& plan = params.plan;
        plan.batch = in.q[0].value();
        plan.heads = in.q[1].value();
        plan.queries = in.q[2].value();
        plan.keys = in.keys().value();
        plan.depth = in.q[3].value();
        plan.value_depth = in.v[3].value();
        const bool is_merged = context.input().rank() == 3;
        plan.q = strides_of(plan.heads, plan.queries, plan.depth, is_merged);
        plan.out = strides_of(plan.heads, plan.queries, plan.value_depth, is_merged);
        params.cache_heads = in.k[1].value();
        params.past = in.past.value();
        plan.k = plan_cache(context, params, 0);
        plan.v = plan_cache(context, params, 1);
        plan_options(context, params);
        if (context.input().type == DataType::Float && !context.has_output(3)) {
            context.use_kernel<Attention, WithoutScores>();
            params.scratch = Loop::reserve(context, plan);
        } else {
            params.scratch = context.add_scratch<double>(Dim(plan.keys) * context.threads());
        }
        return true;
    }

    template <class Kernel, class Loop>
    static bool run(const Params& params, const RunContext& context) {
        using T = std::conditional_t<std::is_same_v<Kernel, double>, double, float>;
        const AttentionPlan& plan = params.plan;
        if (!check_lengths(plan, context)) {
            return false;
        }
        const AttentionOperands<T> operands{
            context.input<T>(In::Q),   join<T>(params, context, 0),         join<T>(params, context, 1),
            {context.input(In::Mask)}, context.input<int64_t>(In::Lengths), context.output<T>()};
        if constexpr (!std::is_same_v<Kernel, WithoutScores>) {
            attend_plainly(plan, operands, params.scratch, context, context.output<T>(3), params.stage);
        } else if (context.has_output(0) && context.output_layout().count > 0) {
            Loop::attend(plan, operands, params.scratch, context);
        }
        return true;
    }

    static bool check_lengths(const AttentionPlan& plan, const RunContext& context) {
        const auto* lengths = context.input<int64_t>(In::Lengths);
        for (int64_t i = 0; context.has_input(In::Lengths) && i < plan.batch; ++i) {
            if (lengths[i] < 0 || lengths[i] > plan.keys) {
                return context.fail("nonpad_kv_seqlen has the length ", lengths[i], ", but there are ", plan.keys,
                                    " keys");
            }
        }
        return true;
    }

    /// By Newton's method, since the compiler has no square root.
    static constexpr double inverse_root(int64_t number) {
        const auto square = static_cast<double>(std::max<int64_t>(number, 1));
        double root = square;
        while ((root + square / root) / 2 < root) {
            root = (root + square / root) / 2;
        }
        return 1 / root;
    }

    /// What depends on no size but `plan.depth`.
    ONNXLITE_COLD static constexpr void read_options(const NodeContext& context, AttentionPlan& plan) {
        const Attributes& attributes = context.attributes();
        const auto window = [&](std::string_view name) {
            const int64_t size = attributes.integer(name, -1);
            return size < 0 ? unlimited_window : std::min(size, unlimited_window);
        };
        plan.scale = attributes.has("scale") ? static_cast<double>(attributes.real("scale")) : inverse_root(plan.depth);
        plan.softcap = attributes.real("softcap");
        plan.zeroed_rows = ZeroedRows::FullyMasked;
        plan.left_window = window("left_window_size");
        plan.right_window = attributes.flag("is_causal") ? 0 : window("right_window_size");
        if (context.has_input(In::Mask)) {
            const bool is_bool = context.input(In::Mask).type == DataType::Bool;
            plan.masks[0] = {is_bool ? MaskKind::FillWhereFalse : MaskKind::Add, -float_infinity};
        }
    }

private:
    /// Of [batch, heads, length, depth], or if merged, of [batch, length, heads * depth].
    static constexpr HeadStrides strides_of(int64_t heads, int64_t length, int64_t depth, bool is_merged) {
        return {heads * length * depth, is_merged ? depth : length * depth, is_merged ? heads * depth : depth};
    }

    /// Returns the strides with which the kernel reads the keys (0) or the values (1).
    ONNXLITE_COLD static constexpr HeadStrides plan_cache(const PlanContext& context, Params& params, int index) {
        const AttentionPlan& plan = params.plan;
        Cache& cache = params.caches[index];
        cache.depth = index == 0 ? plan.depth : plan.value_depth;
        cache.fresh = strides_of(params.cache_heads, plan.keys - params.past, cache.depth, context.input().rank() == 3);
        const bool is_joined = params.past > 0 || context.has_output(1 + index);
        HeadStrides strides = is_joined ? strides_of(params.cache_heads, plan.keys, cache.depth, false) : cache.fresh;
        if (is_joined && !context.has_output(1 + index)) {
            cache.scratch = context.add_scratch(Dim(plan.batch) * strides.batch * element_size(context.input().type));
        }
        strides.repeat = std::max<int64_t>(plan.heads / params.cache_heads, 1);
        return strides;
    }

    ONNXLITE_COLD static constexpr void plan_options(const PlanContext& context, Params& params) {
        AttentionPlan& plan = params.plan;
        read_options(context, plan);
        plan.first_position = params.past;
        params.stage = static_cast<ScoreStage>(context.attributes().integer("qk_matmul_output_mode"));
        if (context.has_input(In::Mask)) {
            const Shape shape = context.input_shape(In::Mask);
            plan.masks[0].strides = head_strides(broadcast_strides(shape, 4));
            plan.visible_keys = shape.empty() ? plan.keys : shape.back();
        }
    }

    template <class T>
    static const T* join(const Params& params, const RunContext& context, int index) {
        const Cache& cache = params.caches[index];
        const T* fresh = context.input<T>(In::K + index);
        if (cache.scratch < 0 && !context.has_output(1 + index)) {
            return fresh;
        }
        T* joined = cache.scratch < 0 ? context.output<T>(1 + index) : context.scratch<T>(cache.scratch);
        T* to = joined;
        const int64_t past_size = params.past * cache.depth;
        for (int64_t head = 0; cache.depth * params.plan.keys > 0 && head < params.plan.batch * params.cache_heads;
             ++head) {
            to = std::copy_n(context.input<T>(In::PastKey + index) + head * past_size, past_size, to);
            const T* rows = fresh + cache.fresh.offset(head / params.cache_heads, head % params.cache_heads);
            for (int64_t row = 0; row < params.plan.keys - params.past; ++row) {
                to = std::copy_n(rows + row * cache.fresh.row, cache.depth, to);
            }
        }
        return joined;
    }
};

}  // namespace onnxlite::detail::builtin
