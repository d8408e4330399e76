// onnxlite.CachedGroupAttention: all of a GroupQueryAttention on paged caches, in one step.
#pragma once

#include "onnxlite/backends/cpu/cache/cached_group_shapes.hpp"
#include "onnxlite/ops/attention/attention.hpp"
#include "onnxlite/ops/attention/rotary_embedding.hpp"

namespace onnxlite::detail {

struct CachedGroupAttention : CachedGroupShapes {
    /// Where the heads of the queries, the keys or the values lie.
    struct Operand {
        int input = Query;
        int64_t offset = 0;
        HeadStrides strides;
    };

    struct Params {
        AttentionPlan plan;
        Operand operands[3];
        int caches[2] = {};
        int64_t cache_heads = 1;
        int64_t fresh = 0;  ///< The new rows of each sequence.
        int64_t bias_columns = unlimited_window;

        Rotation rotation;
        int64_t table_rows = 0;
        HeadStrides positions;  ///< A row for each sequence, and a column for each query.

        int64_t rotated_queries = 0;  ///< Offsets of scratch memory.
        int64_t rotation_scratch = 0;
    };

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        Dims q;
        Dims k;
        Dims v;
        read_heads(context, q, k, v);
        AttentionPlan& plan = params.plan;
        plan.batch = q[0].value();
        plan.heads = q[1].value();
        plan.queries = q[2].value();
        plan.depth = q[3].value();
        plan.value_depth = v[3].value();
        params.cache_heads = k[1].value();
        params.fresh = k[2].value();
        for (int i = 0; i < 3; ++i) {
            const int input = context.has_input(i) ? i : Query;
            const Shape shape = context.input_shape(input);
            const int64_t heads_before = input == i ? 0 : plan.heads + (i - 1) * params.cache_heads;
            params.operands[i] = {input,
                                  heads_before * plan.depth,
                                  {shape[1] * shape[2], i == Value ? plan.value_depth : plan.depth, shape[2]}};
        }
        plan.q = params.operands[Query].strides;
        plan.out = merged_heads(plan, plan.value_depth);
        plan_options(context, params);
        PagedScratch(plan).reserve(context);
        if (context.has_input(Cos)) {
            plan_rotation(context, params);
        }
        context.describe_work("paged", q[0] * q[1] * q[2] * q[2] * (plan.depth + plan.value_depth));
        return true;
    }

    /// Where the last `count` rows of a sequence start. A prompt that is padded at its end starts at 0.
    static int64_t start_of(const RunContext& context, int64_t batch, int64_t count) {
        return std::max<int64_t>(int64_t{context.input<int32_t>(LastPositions)[batch]} + 1 - count, 0);
    }

    /// A first prompt counts on from the first of the given positions.
    static int64_t position_of(const Params& params, const RunContext& context, int64_t batch, int64_t query) {
        const int64_t counted = start_of(context, batch, params.plan.queries) + query;
        const auto* given = context.input<int64_t>(Positions);
        if (given == nullptr) {
            return counted;
        }
        return params.plan.queries == *context.input<int32_t>(Total)
                   ? std::min(given[0], unlimited_window) + counted
                   : given[batch * params.positions.row + query * params.positions.column];
    }

    /// Checks the operands, opens the caches for the new rows, and completes the plan with their length.
    static bool plan_run(const Params& params, const RunContext& context, AttentionPlan& plan) {
        PagedCache& keys = cache_of(context, params.caches[0]);
        PagedCache& values = cache_of(context, params.caches[1]);
        if (!open_caches(params, context, keys, values) || !check_positions(params, context)) {
            return false;
        }
        *context.output<int64_t>(1) = keys.length();
        plan = params.plan;
        plan.keys = keys.length();
        frame_of(context).services->add_work(static_cast<double>(plan.batch * plan.heads * plan.queries) *
                                             static_cast<double>(plan.keys - plan.queries) *
                                             static_cast<double>(plan.depth + plan.value_depth));
        return true;
    }

    template <class... Lazy>
    static bool run(const Params& params, const RunContext& context) {
        AttentionPlan plan;
        if (!plan_run(params, context, plan)) {
            return false;
        }
        const PageKernels kernels = page_kernels_for<Lazy...>(context);
        context.workers().for_ranges(plan.batch * params.cache_heads, 32 * plan.queries * plan.depth,
                                     [&](int64_t first, int64_t last, int worker) {
                                         for (int64_t index = first; index < last; ++index) {
                                             take_in<Lazy...>(params, context, kernels, index, worker);
                                         }
                                     });
        const float* queries = context.input<float>();
        const PagedOperands operands{
            .q = context.has_input(Cos) ? context.scratch<float>(params.rotated_queries) : queries,
            .keys = &cache_of(context, params.caches[0]),
            .values = &cache_of(context, params.caches[1]),
            .masks = {context.input(Bias)},
            .last_positions = context.input<int32_t>(LastPositions),
            .sinks = context.input<float>(Sink),
            .out = context.output<float>()};
        if (context.output_layout().count > 0) {
            PagedAttention<Lazy...>(kernels, plan, operands, context.scratch<float>()).run(context.workers());
        }
        return true;
    }

private:
    static constexpr HeadStrides merged_heads(const AttentionPlan& plan, int64_t depth) {
        return {plan.queries * plan.heads * depth, depth, plan.heads * depth};
    }

    ONNXLITE_COLD static constexpr void plan_options(const PlanContext& context, Params& params) {
        const Attributes& attributes = context.attributes();
        AttentionPlan& plan = params.plan;
        const auto scale = static_cast<double>(attributes.real("scale"));
        const int64_t window = attributes.integer("local_window_size", -1);
        plan.scale = scale != 0 ? scale : ops::Attention::inverse_root(plan.depth);
        plan.softcap = attributes.real("softcap");
        plan.zeroed_rows = ZeroedRows::FullyMasked;
        plan.left_window = window > 0 ? std::min(window - 1, unlimited_window) : unlimited_window;
        plan.right_window = attributes.flag("causal", true) ? 0 : unlimited_window;
        params.caches[0] = static_cast<int>(attributes.integer("key_cache"));
        params.caches[1] = static_cast<int>(attributes.integer("value_cache"));
        if (context.has_input(Bias)) {
            const Shape bias = context.input_shape(Bias);
            plan.masks[0] = {MaskKind::Add, 0, head_strides(broadcast_strides(bias, 4))};
            params.bias_columns = bias.empty() ? 1 : bias.back();
        }
    }

    /// For a worker: a row of cosines, one of sines, their float16 form, and a key.
    static constexpr int64_t rotation_floats(const Params& params) {
        return 3 * round_up(params.rotation.pairs, max_lanes) + round_up(params.plan.depth, max_lanes);
    }

    ONNXLITE_COLD static constexpr void plan_rotation(const PlanContext& context, Params& params) {
        AttentionPlan& plan = params.plan;
        params.table_rows = context.input_shape(Cos)[0];
        params.rotation.pairs = context.input_shape(Cos)[1];
        params.rotation.is_interleaved = context.attributes().flag("rotary_interleaved");
        params.positions = head_strides(broadcast_strides(context.input_shape(Positions), 2));
        plan.q = merged_heads(plan, plan.depth);
        params.rotated_queries = context.add_scratch<float>(Dim(plan.batch) * plan.q.batch);
        params.rotation_scratch = context.add_scratch<float>(Dim(rotation_floats(params)) * context.threads());
    }

    /// The caches grow by no more than the new rows, so lengths that claim a past which is not there are refused.
    static bool open_caches(const Params& params, const RunContext& context, PagedCache& keys, PagedCache& values) {
        const AttentionPlan& plan = params.plan;
        const int64_t past = keys.length();
        if (values.length() != past) {
            return refuse_shapes(context, "a past_key of shape ", keys.shape(), " does not fit a past_value of shape ",
                                 values.shape());
        }
        if (!fit_cache(context, keys, {plan.batch, params.cache_heads, params.fresh, plan.depth}) ||
            !fit_cache(context, values, {plan.batch, params.cache_heads, params.fresh, plan.value_depth})) {
            return false;
        }
        const int64_t length = std::clamp<int64_t>(*context.input<int32_t>(Total), past, past + params.fresh);
        keys.resize(length);
        values.resize(length);
        for (int64_t batch = 0; batch < plan.batch; ++batch) {
            const int64_t used = int64_t{context.input<int32_t>(LastPositions)[batch]} + 1;
            if (used < 1 || std::max({used, params.fresh, plan.queries}) > length) {
                return context.fail("seqlens_k is ", used - 1, ", but a past of ", past, " positions, ", params.fresh,
                                    " new ones and total_sequence_length give a cache of ", length);
            }
            if (used > params.bias_columns) {
                return refuse_shapes(context, "attention_bias has ", params.bias_columns, " columns for ", used,
                                     " keys");
            }
            const int64_t start = start_of(context, batch, params.fresh);
            if (!keys.open(batch, start, params.fresh, error_of(context)) ||
                !values.open(batch, start, params.fresh, error_of(context))) {
                return false;
            }
        }
        return true;
    }

    static bool check_positions(const Params& params, const RunContext& context) {
        for (int64_t batch = 0; context.has_input(Cos) && batch < params.plan.batch; ++batch) {
            for (int64_t query = 0; query < params.plan.queries; ++query) {
                int64_t position = position_of(params, context, batch, query);
                if (!ops::RotaryEmbedding::resolve_position(context, params.table_rows, position)) {
                    return false;
                }
            }
        }
        return true;
    }

    /// The tables lie at any address, and may be float16.
    static Rotation read_angles(const Params& params, const RunContext& context, const PageKernels& kernels,
                                int64_t position, float* scratch) {
        const int64_t row = position < 0 ? position + params.table_rows : position;
        const int64_t padded = round_up(params.rotation.pairs, max_lanes);
        for (int i = 0; i < 2; ++i) {
            const bool is_half = context.input_layout(Cos + i).type == DataType::Float16;
            const int64_t bytes = params.rotation.pairs * (is_half ? 2 : 4);
            auto* copy = reinterpret_cast<std::byte*>(scratch + (is_half ? 2 : i) * padded);
            copy_bytes(copy, context.input(Cos + i) + row * bytes, bytes);
            if (is_half) {
                kernels.widen(copy, scratch + i * padded, params.rotation.pairs);
            }
        }
        return {scratch, scratch + padded, params.rotation.pairs, params.rotation.is_interleaved};
    }

    /// Writes the new rows of one head of the caches, and rotates the queries of its group.
    template <class...>
    static void take_in(const Params& params, const RunContext& context, const PageKernels& kernels, int64_t index,
                        int worker) {
        const AttentionPlan& plan = params.plan;
        const int64_t batch = index / params.cache_heads;
        const int64_t head = index % params.cache_heads;
        const int64_t group = plan.heads / params.cache_heads;
        const int64_t start = start_of(context, batch, params.fresh);
        const auto given = [&](int which, int64_t of_head, int64_t row) {
            const Operand& operand = params.operands[which];
            return context.input<float>(operand.input) + operand.offset + batch * operand.strides.batch +
                   of_head * operand.strides.head + row * operand.strides.row;
        };
        const auto store = [&](int which, int64_t row, const float* elements) {
            const PagedCache& cache = cache_of(context, params.caches[which - Key]);
            kernels.store(cache, cache.row(batch, head, start + row), elements);
        };
        for (int64_t row = 0; row < params.fresh; ++row) {
            store(Value, row, given(Value, head, row));
            if (!context.has_input(Cos)) {
                store(Key, row, given(Key, head, row));
            }
        }
        for (int64_t row = 0; context.has_input(Cos) && row < plan.queries; ++row) {
            float* scratch = context.scratch<float>(params.rotation_scratch) + worker * rotation_floats(params);
            const int64_t position = position_of(params, context, batch, row);
            const Rotation rotation = read_angles(params, context, kernels, position, scratch);
            float* queries = context.scratch<float>(params.rotated_queries) + batch * plan.q.batch + row * plan.q.row;
            for (int64_t member = head * group; member < (head + 1) * group; ++member) {
                kernels.rotate(rotation, given(Query, member, row), queries + member * plan.depth, plan.depth);
            }
            if (row < params.fresh) {
                float* key = scratch + 3 * round_up(rotation.pairs, max_lanes);
                kernels.rotate(rotation, given(Key, head, row), key, plan.depth);
                store(Key, row, key);
            }
        }
    }
};

}  // namespace onnxlite::detail
