// onnxlite.CachedAttention: an Attention or a FusedAttention whose keys and values are paged caches.
#pragma once

#include "onnxlite/backends/cpu/cache/extend_cache.hpp"
#include "onnxlite/backends/cpu/cache/paged_attention.hpp"
#include "onnxlite/ops/attention/attention_shapes.hpp"

namespace onnxlite::detail {

ONNXLITE_COLD constexpr bool check_mask_rows(const NodeContext& context, int index, const Dims& q) {
    const Dims& mask = context.input(index).dims;
    return has_rows_for(mask, q) || context.fail("a mask of shape ", mask, " does not fit queries of shape ", q);
}

/// The caches have their sizes only during a run, so that is when they are checked.
struct CachedAttention {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "CachedAttention",
        .inputs = "Q:float key_start:int64? value_start:int64? first_mask:tensor? second_mask:tensor?",
        .outputs = "Y:float",
        .random = true,
        .family = OpFamily::Layer,
    };

    enum Input : uint8_t { Q, KeyStart, ValueStart, Masks };

    struct Spec {
        int keys = 0;  ///< The numbers of the caches.
        int values = 0;
        int64_t cache_heads = 1;
        Shape q_perm;  ///< As in FusedAttention.
        Shape y_perm;
        AttentionPlan plan;              ///< Only `value_depth`, the options and the kinds of the masks.
        bool follows_past = false;       ///< The first query stands at `key_start`, and not at 0.
        bool mask_may_be_short = false;  ///< It then hides the other keys.
        bool mask_may_be_long[most_attention_masks] = {};
    };

    struct Params {
        Spec spec;
        int64_t mask_columns[most_attention_masks] = {1, 1};
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Spec& spec = context.spec<Spec>();
        Dims y = FusedAttention::permuted(context.input().dims, spec.q_perm);
        if (!check_mask_rows(context, Masks, y) || !check_mask_rows(context, Masks + 1, y)) {
            return false;
        }
        y.back() = spec.plan.value_depth;
        context.output().set_shape(FusedAttention::permuted(y, spec.y_perm));
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Spec& spec = params.spec = context.spec<Spec>();
        AttentionPlan& plan = params.spec.plan;
        const Shape q = FusedAttention::permuted(context.input_shape(), spec.q_perm);
        plan.batch = q[0];
        plan.heads = q[1];
        plan.queries = q[2];
        plan.depth = q[3];
        plan.q = head_strides(FusedAttention::permuted(context.input_shape().strides(), spec.q_perm));
        plan.out = FusedAttention::result_strides(context.output_shape(), spec.y_perm);
        for (int i = 0; i < most_attention_masks && context.has_input(Masks + i); ++i) {
            const Shape mask = context.input_shape(Masks + i);
            plan.masks[i].strides = head_strides(broadcast_strides(mask, 4));
            params.mask_columns[i] = mask.empty() ? 1 : mask.back();
            plan.visible_keys = spec.mask_may_be_short && !mask.empty() ? mask.back() : unlimited_window;
        }
        const Dim scores = Dim(q.count(0, 3)) * std::max(plan.queries, params.mask_columns[0]);
        context.describe_work("paged", scores * (plan.depth + plan.value_depth));
        PagedScratch(plan).reserve(context);
        return true;
    }

    /// Checks the caches, and completes the plan with their length.
    static bool plan_run(const Params& params, const RunContext& context, AttentionPlan& plan) {
        const PagedCache& keys = cache_of(context, params.spec.keys);
        plan = params.spec.plan;
        plan.keys = keys.length();
        plan.first_position = params.spec.follows_past ? *context.input<int64_t>(KeyStart) : 0;
        return check(params, context, keys, cache_of(context, params.spec.values));
    }

    template <class... Lazy>
    static bool run(const Params& params, const RunContext& context) {
        const PagedOperands operands{.q = context.input<float>(),
                                     .keys = &cache_of(context, params.spec.keys),
                                     .values = &cache_of(context, params.spec.values),
                                     .masks = {context.input(Masks), context.input(Masks + 1)},
                                     .out = context.output<float>()};
        AttentionPlan plan;
        if (!plan_run(params, context, plan)) {
            return false;
        }
        const PageKernels kernels = page_kernels_for<Lazy...>(context);
        PagedAttention<Lazy...>(kernels, plan, operands, context.scratch<float>()).run(context.workers());
        return true;
    }

private:
    static bool check(const Params& params, const RunContext& context, const PagedCache& keys,
                      const PagedCache& values) {
        const AttentionPlan& plan = params.spec.plan;
        if ((keys.batch() != plan.batch && keys.batch() != 1) || keys.heads() != params.spec.cache_heads ||
            keys.heads() == 0 || plan.heads % keys.heads() != 0 || keys.depth() != plan.depth ||
            values.batch() != keys.batch() || values.heads() != keys.heads() || values.length() != keys.length() ||
            values.depth() != plan.value_depth) {
            return refuse_shapes(context, "queries of shape ", Shape{plan.batch, plan.heads, plan.queries, plan.depth},
                                 ", keys of shape ", keys.shape(), " and values of shape ", values.shape(),
                                 " do not fit together");
        }
        for (int i = 0; i < most_attention_masks; ++i) {
            const int64_t columns = params.mask_columns[i];
            const bool may_differ =
                columns < keys.length() ? params.spec.mask_may_be_short : params.spec.mask_may_be_long[i];
            if (columns != 1 && columns != keys.length() && !may_differ) {
                return refuse_shapes(context, "a mask has ", columns, " columns, but there are ", keys.length(),
                                     " keys");
            }
        }
        return true;
    }
};

}  // namespace onnxlite::detail
