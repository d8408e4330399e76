// LinearAttention: a matrix of state for each head, which every token decays, writes to and reads from.
#pragma once

#include <algorithm>
#include <cmath>

#include "onnxlite/ops/shared/choice.hpp"
#include "onnxlite/platform/target.hpp"

namespace onnxlite::detail {

/// One token's work on one head. The state has a row for each key dimension, and its columns are independent.
struct LinearAttentionStep {
    float* state;
    const float* queries;
    const float* key;
    const float* value;
    const float* kept;  ///< The share of each row that the decay leaves.
    const float* beta;  ///< Null without the delta rule.
    float* outputs;
    int64_t rows;
    int64_t columns;
    int64_t query_heads;
    float scale;

    void run() const {
        int64_t column = 0;
        for (; column + 16 <= columns; column += 16) {
            run_columns<16>(column);
        }
        for (; column < columns; ++column) {
            run_columns<1>(column);
        }
    }

private:
    /// Fixed-length loops over local arrays, which compilers put in vectors.
    template <size_t Width>
    void run_columns(int64_t column) const {
        float written[Width];
        std::memcpy(written, value + column, sizeof(written));
        float sums[Width];
        if (beta != nullptr) {
            read(column, key, kept, sums);
            for (size_t i = 0; i < Width; ++i) {
                written[i] = *beta * (written[i] - sums[i]);
            }
        }
        for (int64_t row = 0; row < rows; ++row) {
            float* cells = state + row * columns + column;
            const float share = kept[row];
            const float strength = key[row];
            for (size_t i = 0; i < Width; ++i) {
                cells[i] = cells[i] * share + strength * written[i];
            }
        }
        for (int64_t head = 0; head < query_heads; ++head) {
            read(column, queries + head * rows, nullptr, sums);
            for (size_t i = 0; i < Width; ++i) {
                outputs[head * columns + column + static_cast<int64_t>(i)] = scale * sums[i];
            }
        }
    }

    template <size_t Width>
    ONNXLITE_ALWAYS_INLINE void read(int64_t column, const float* weights, const float* shares,
                                     float (&sums)[Width]) const {
        std::memset(sums, 0, sizeof(sums));
        for (int64_t row = 0; row < rows; ++row) {
            const float weight = shares != nullptr ? weights[row] * shares[row] : weights[row];
            const float* cells = state + row * columns + column;
            ONNXLITE_UNROLL_BY(16)
            for (size_t i = 0; i < Width; ++i) {
                sums[i] += weight * cells[i];
            }
        }
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Cast;

struct LinearAttention {
    static constexpr TypeSet allowed = DataType::Float | DataType::Float16 | DataType::BFloat16;

    static constexpr Schema schema{
        .name = "LinearAttention",
        .since = 27,
        .inputs = "query:T key:T value:T past_state:U? decay:T? beta:T?",
        .outputs = "output:T present_state:U states:U?",
        .attributes =
            "chunk_size:int kv_num_heads:int! q_num_heads:int! scale:float update_rule:string v_num_heads:int@29-",
        .types = {allowed, allowed},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<Cast>;

    struct Params {
        int64_t group = 1;    ///< Query heads for each head of state.
        int64_t repeats = 1;  ///< Heads of state for each head of keys.
        float scale = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const int64_t heads = context.attributes().integer("kv_num_heads");
        const int64_t query_heads = context.attributes().integer("q_num_heads");
        if (heads <= 0 || query_heads <= 0 || query_heads % heads != 0) {
            return context.invalid("q_num_heads ", query_heads, " is not a positive multiple of kv_num_heads ", heads);
        }
        const int64_t value_heads = context.attributes().integer("v_num_heads");
        if (value_heads != 0 && (value_heads < 0 || value_heads % heads != 0 || query_heads != heads)) {
            return context.invalid("v_num_heads ", value_heads, " must be a positive multiple of kv_num_heads ", heads,
                                   ", and q_num_heads ", query_heads, " equal to that");
        }
        context.output(1).type = context.input(context.has_input(3) ? 3 : 0).type;
        context.output(2).type = context.input(context.has_input(3) ? 3 : 0).type;
        return check_rule(context) && (!are_ranked(context) || infer_shapes(context, heads, query_heads));
    }

    ONNXLITE_COLD static constexpr bool infer_shapes(InferContext& context, int64_t key_heads, int64_t query_heads) {
        const int64_t heads = state_heads(context);
        const Dims& query = context.input().dims;
        if (query.size() != 3 || context.input(2).rank() != 3) {
            return context.fail("query and value must be [batch, tokens, heads * size]");
        }
        const Dim rows = query[2] / query_heads;
        const Dim columns = context.input(2).dims[2] / heads;
        const auto tokens_of = [&](Dim width) { return Dims{query[0], query[1], width}; };
        const Dims state{query[0], heads, rows, columns};
        context.output(0).set_shape(tokens_of(columns * (query_heads / key_heads) * heads));
        context.output(1).set_shape(state);
        context.output(2).set_shape(Dims{query[0], query[1], heads, rows, columns});
        return check(context, 0, tokens_of(rows * query_heads)) && check(context, 1, tokens_of(rows * key_heads)) &&
               check(context, 2, tokens_of(columns * heads)) && check(context, 3, state) &&
               (fits(context, 4, tokens_of(heads)) || check(context, 4, tokens_of(rows * heads))) &&
               (fits(context, 5, tokens_of(1)) || check(context, 5, tokens_of(heads)));
    }

    /// The state may have a type of its own, so this widens the node itself.
    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        if (rewriter.input().type == DataType::Float && rewriter.info(rewriter.out(1)).type == DataType::Float) {
            return false;
        }
        Vector<ValueId> inputs;
        for (int i = 0; i < rewriter.input_count(); ++i) {
            inputs.push_back(rewriter.cast(rewriter.in(i), DataType::Float));
        }
        const Vector<ValueId> results = rewriter.add_like(rewriter.node(), inputs, rewriter.attributes());
        for (int i = 0; i < rewriter.output_count(); ++i) {
            rewriter.replace(rewriter.out(i), rewriter.narrow(results[i], rewriter.info(rewriter.out(i)).type));
        }
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Attributes& given = context.attributes();
        const int64_t key_heads = given.integer("kv_num_heads");
        params = {given.integer("q_num_heads") / key_heads, state_heads(context) / key_heads, given.real("scale")};
        context.add_scratch<float>(context.output(1).dims[2] * context.threads());
        context.describe_work("recurrent", context.output(1).count() * context.input().dims[1] * (params.group + 2));
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const Layout& state = context.output_layout(1);
        if (context.has_input(3)) {
            copy_bytes(context.output(1), context.input(3), context.output_view(1).size_bytes());
        } else if (state.count > 0) {
            std::memset(context.output(1), 0, context.output_view(1).size_bytes());
        }
        const int64_t cost = context.input_layout().shape[1] * state.shape.count(2) * (params.group + 2);
        context.workers().for_ranges(state.shape.count(0, 2), cost, [&](int64_t begin, int64_t end, int worker) {
            for (int64_t index = begin; index < end; ++index) {
                run_head(params, context, index, context.scratch<float>() + worker * state.shape[2]);
            }
        });
    }

private:
    static constexpr int64_t state_heads(const NodeContext& context) {
        const int64_t given = context.attributes().integer("v_num_heads");
        return given != 0 ? given : context.attributes().integer("kv_num_heads");
    }

    static constexpr bool are_ranked(const NodeContext& context) {
        for (int i = 0; i < context.input_count(); ++i) {
            if (context.has_input(i) && !context.input(i).ranked) {
                return false;
            }
        }
        return true;
    }

    static constexpr bool check_rule(const NodeContext& context) {
        int rule = 3;
        if (!read_choice(context, "update_rule", {"linear", "gated", "delta", "gated_delta"}, rule)) {
            return false;
        }
        return (context.has_input(4) == (rule % 2 == 1) && context.has_input(5) == (rule >= 2)) ||
               context.invalid("the gated rules, and no others, take decay; the delta rules, and no others, take beta");
    }

    ONNXLITE_COLD static constexpr bool fits(const NodeContext& context, int index, const Dims& expected) {
        const Dims& given = context.input(index).dims;
        bool is_same = given.size() == expected.size();
        for (int axis = 0; is_same && axis < given.size(); ++axis) {
            is_same = !differ(given[axis], expected[axis]);
        }
        return is_same || !context.has_input(index);
    }

    ONNXLITE_NOINLINE static constexpr bool check(const NodeContext& context, int index, const Dims& expected) {
        return fits(context, index, expected) || context.fail("its ", formal_name(schema.inputs, index), " is ",
                                                              context.input(index).dims, "; expected ", expected);
    }

    /// `index` counts the heads of all batches.
    static void run_head(const Params& params, const RunContext& context, int64_t index, float* kept) {
        const Shape& shape = context.output_layout(1).shape;
        const int64_t heads = shape[1];
        const int64_t rows = shape[2];
        const int64_t columns = shape[3];
        const int64_t tokens = context.input_layout().shape[1];
        const float scale = params.scale != 0 || rows == 0 ? params.scale : 1 / std::sqrt(static_cast<float>(rows));
        float* state = context.output<float>(1) + index * rows * columns;
        for (int64_t token = index / heads * tokens; token < (index / heads + 1) * tokens; ++token) {
            const int64_t at = token * heads + index % heads;
            fill_kept(context, at, kept);
            const bool has_one_beta = context.has_input(5) && context.input_layout(5).shape[2] == 1;
            LinearAttentionStep{
                .state = state,
                .queries = context.input<float>(0) + at / params.repeats * params.group * rows,
                .key = context.input<float>(1) + at / params.repeats * rows,
                .value = context.input<float>(2) + at * columns,
                .kept = kept,
                .beta = context.has_input(5) ? context.input<float>(5) + (has_one_beta ? token : at) : nullptr,
                .outputs = context.output<float>(0) + at * params.group * columns,
                .rows = rows,
                .columns = columns,
                .query_heads = params.group,
                .scale = scale,
            }
                .run();
            if (context.has_output(2)) {
                std::copy_n(state, rows * columns, context.output<float>(2) + at * rows * columns);
            }
        }
    }

    static void fill_kept(const RunContext& context, int64_t at, float* kept) {
        const Shape& shape = context.output_layout(1).shape;
        const auto* decay = context.input<float>(4);
        const bool is_per_row = context.has_input(4) && context.input_layout(4).shape[2] != shape[1];
        const float common = context.has_input(4) && !is_per_row ? std::exp(decay[at]) : 1;
        for (int64_t row = 0; row < shape[2]; ++row) {
            kept[row] = is_per_row ? std::exp(decay[at * shape[2] + row]) : common;
        }
    }
};

}  // namespace onnxlite::detail::builtin
