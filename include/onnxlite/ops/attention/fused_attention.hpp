// onnxlite.FusedAttention: what the rules make of an attention that is spelled out.
#pragma once

#include "onnxlite/ops/attention/heads.hpp"

namespace onnxlite::detail {

/// Y = MatMul(Softmax(masks(scale MatMul(Q, K'))), V), with all the broadcasting of those operators.
///
/// Q, K and V have one rank, from 2 to 4. Each is first transposed by its `_perm` to [..., row, column], and the heads
/// of K and V are then repeated. Y is transposed by `y_perm`. The rule sees to it that columns stay last in Q and Y,
/// and that rows or columns are last in K and V.
struct FusedAttention {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "FusedAttention",
        .inputs = "Q:float K:float V:float first_mask:tensor? second_mask:tensor?",
        .outputs = "Y:float",
        .attributes =
            "q_perm:ints k_perm:ints v_perm:ints y_perm:ints k_repeat:int v_repeat:int scale:float "
            "mask_kinds:ints mask_fills:floats zeroes_nan:int",
        .family = OpFamily::Layer,
    };

    using Params = AttentionPlan;

    template <class Sizes>
    static constexpr Sizes permuted(const Sizes& sizes, std::span<const int64_t> perm) {
        Sizes result;
        for (const int64_t axis : perm) {
            result.push_back(sizes[axis]);
        }
        return result;
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        Dims scores;
        Dims y;
        if (!infer_shapes(context, scores, y)) {
            return false;
        }
        context.output().set_shape(permuted(y, context.attributes().ints("y_perm")));
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& plan) {
        Dims scores;
        Dims y;
        infer_shapes(context, scores, y);
        const int rank = y.size();
        plan.batch = rank > 3 ? y[0].value() : 1;
        plan.heads = rank > 2 ? y[rank - 3].value() : 1;
        plan.queries = y[rank - 2].value();
        plan.keys = scores.back().value();
        plan.depth = context.input(0).dims.back().value();
        plan.value_depth = y.back().value();
        plan.q = strides_of(context, 0);
        plan.k = strides_of(context, 1);
        plan.v = strides_of(context, 2);
        const Attributes& attributes = context.attributes();
        Shape out = context.output_shape().strides();
        const Shape stored = out;
        for (int axis = 0; axis < rank; ++axis) {
            out[attributes.ints("y_perm")[static_cast<size_t>(axis)]] = stored[axis];
        }
        plan.out = head_strides(out);
        plan.scale = static_cast<double>(attributes.real("scale"));
        plan.zeroed_rows = attributes.flag("zeroes_nan") ? ZeroedRows::AllUndefined : ZeroedRows::None;
        for (size_t i = 0; i < attributes.ints("mask_kinds").size(); ++i) {
            const Shape strides = broadcast_strides(context.input_shape(3 + static_cast<int>(i)), rank);
            plan.masks[i] = {static_cast<MaskKind>(attributes.ints("mask_kinds")[i]), attributes.reals("mask_fills")[i],
                             head_strides(strides)};
        }
        reserve_attention(context, plan);
        return true;
    }

    template <class = void>
    static void run(const Params& plan, const RunContext& context) {
        const AttentionOperands<float> operands{context.input<float>(0),
                                                context.input<float>(1),
                                                context.input<float>(2),
                                                {context.input(3), context.input(4)},
                                                nullptr,
                                                context.output<float>()};
        attend(plan, operands, 0, context);
    }

private:
    static constexpr std::string_view perm_names[] = {"q_perm", "k_perm", "v_perm"};
    static constexpr std::string_view repeat_names[] = {"q_repeat", "k_repeat", "v_repeat"};

    static constexpr Dims dims_of(const NodeContext& context, int index) {
        Dims dims = permuted(context.input(index).dims, context.attributes().ints(perm_names[index]));
        if (dims.size() > 2) {
            dims[dims.size() - 3] = dims[dims.size() - 3] * context.attributes().integer(repeat_names[index], 1);
        }
        return dims;
    }

    ONNXLITE_COLD static constexpr HeadStrides strides_of(const PlanContext& context, int index) {
        const Shape shape = context.input_shape(index);
        const std::span<const int64_t> perm = context.attributes().ints(perm_names[index]);
        HeadStrides strides = head_strides(permuted(broadcast_strides(shape, shape.rank()), perm));
        strides.repeat = context.attributes().integer(repeat_names[index], 1);
        return strides;
    }

    ONNXLITE_COLD static constexpr bool infer_shapes(const NodeContext& context, Dims& scores, Dims& y) {
        scores = dims_of(context, 0);
        Dims k = dims_of(context, 1);
        Dims v = dims_of(context, 2);
        const int rows = scores.size() - 2;
        if (differ(scores.back(), k.back()) || differ(k[rows], v[rows])) {
            return context.fail("queries of shape ", scores, ", keys of shape ", k, " and values of shape ", v,
                                " do not fit together");
        }
        const Dim keys = k[rows];
        scores.back() = 1;
        k.back() = keys;
        k[rows] = 1;
        if (!broadcast_into(context, scores, k) || !broadcast_into(context, scores, context.input(3).dims) ||
            !broadcast_into(context, scores, context.input(4).dims)) {
            return false;
        }
        y = scores;
        y.back() = 1;
        v[rows] = 1;
        return differ(scores.back(), keys) ? context.fail("a mask has more columns than the ", keys, " keys")
                                           : broadcast_into(context, y, v);
    }
};

}  // namespace onnxlite::detail
