// onnxlite.FusedAttention: what the rules make of an attention that is spelled out.
#pragma once

#include "onnxlite/ops/attention/heads.hpp"
#include "onnxlite/ops/attention/plain_attention.hpp"

namespace onnxlite::detail {

/// Y = MatMul(Softmax(masks(softcap(scale MatMul(Q, K')))), V), with all the broadcasting of those operators.
///
/// Q, K and V have one rank, from 2 to 4. Each is first transposed to [..., row, column], and the heads
/// of K and V are then repeated. Y is transposed too. The rule sees to it that columns stay last in Q and Y,
/// and that rows or columns are last in K and V.
struct FusedAttention {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "FusedAttention",
        .inputs = "Q:float K:float V:float first_mask:tensor? second_mask:tensor?",
        .outputs = "Y:float",
        .family = OpFamily::Layer,
    };

    struct Operand {
        Shape perm;
        int64_t repeat = 1;
    };

    struct Mask {
        MaskKind kind = MaskKind::None;
        float fill = 0;
    };

    struct Spec {
        Operand operands[3];  ///< Q, K and V.
        Shape y_perm;
        float scale = 1;
        float softcap = 0;
        InlineVector<Mask, most_attention_masks> masks;
        bool zeroes_nan = false;
    };

    using Loops = AttentionLoops;
    using Params = AttentionPlan;

    template <class Sizes>
    static constexpr Sizes permuted(const Sizes& sizes, const Shape& perm) {
        Sizes result;
        for (const int64_t axis : perm) {
            result.push_back(sizes[axis]);
        }
        return result;
    }

    ONNXLITE_COLD static constexpr HeadStrides result_strides(const Shape& y, const Shape& y_perm) {
        const Shape stored = y.strides();
        Shape strides = stored;
        for (int axis = 0; axis < y.rank(); ++axis) {
            strides[y_perm[axis]] = stored[axis];
        }
        return head_strides(strides);
    }

    /// What does not depend on shapes.
    ONNXLITE_COLD static constexpr void read_options(const Spec& spec, AttentionPlan& plan) {
        plan.scale = static_cast<double>(spec.scale);
        plan.softcap = spec.softcap;
        plan.zeroed_rows = spec.zeroes_nan ? ZeroedRows::AllUndefined : ZeroedRows::None;
        for (int i = 0; i < spec.masks.size(); ++i) {
            plan.masks[i] = {spec.masks[i].kind, spec.masks[i].fill};
        }
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        Dims scores;
        Dims y;
        if (!infer_shapes(context, scores, y)) {
            return false;
        }
        context.output().set_shape(permuted(y, context.spec<Spec>().y_perm));
        return true;
    }

    template <class Loop>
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
        const Spec& spec = context.spec<Spec>();
        plan.out = result_strides(context.output_shape(), spec.y_perm);
        read_options(spec, plan);
        for (int i = 0; i < spec.masks.size(); ++i) {
            plan.masks[i].strides = head_strides(broadcast_strides(context.input_shape(3 + i), rank));
        }
        Loop::reserve(context, plan);
        return true;
    }

    template <class, class Loop>
    static void run(const Params& plan, const RunContext& context) {
        const AttentionOperands<float> operands{context.input<float>(0),
                                                context.input<float>(1),
                                                context.input<float>(2),
                                                {context.input(3), context.input(4)},
                                                nullptr,
                                                context.output<float>()};
        Loop::attend(plan, operands, 0, context);
    }

private:
    static constexpr Dims dims_of(const NodeContext& context, int index) {
        const Operand& operand = context.spec<Spec>().operands[index];
        Dims dims = permuted(context.input(index).dims, operand.perm);
        if (dims.size() > 2) {
            dims[dims.size() - 3] = dims[dims.size() - 3] * operand.repeat;
        }
        return dims;
    }

    ONNXLITE_COLD static constexpr HeadStrides strides_of(const PlanContext& context, int index) {
        const Shape shape = context.input_shape(index);
        const Operand& operand = context.spec<Spec>().operands[index];
        HeadStrides strides = head_strides(permuted(broadcast_strides(shape, shape.rank()), operand.perm));
        strides.repeat = operand.repeat;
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
