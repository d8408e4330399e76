// onnxlite.RotateHalves: the rotary embedding that PyTorch spells out in seven nodes, and the rule that finds it.
#pragma once

#include "onnxlite/backends/cpu/attention/rotation.hpp"
#include "onnxlite/ops/attention/fused_attention.hpp"
#include "onnxlite/passes/attention_operands.hpp"

namespace onnxlite::detail {

/// Y = X cos + Concat(-second half of X, first half of X) sin, along the last of four axes. The others broadcast.
/// Unlike those of RotaryEmbedding, the tables have a column for each element.
struct RotateHalves {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "RotateHalves",
        .inputs = "X:float cos:float sin:float",
        .outputs = "Y:float",
        .family = OpFamily::Arithmetic,
    };

    struct Spec {
        Shape perm;  ///< Applies to X first, and leaves the last axis.
    };

    struct Params {
        Shape shape;
        HeadStrides strides[3];
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        Dims y = FusedAttention::permuted(context.input().dims, context.spec<Spec>().perm);
        if (!broadcast_into(context, y, context.input(1).dims) || !broadcast_into(context, y, context.input(2).dims)) {
            return false;
        }
        context.output().set_shape(y);
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params.shape = context.output_shape();
        for (int i = 0; i < 3; ++i) {
            const Shape strides = broadcast_strides(context.input_shape(i), 4);
            params.strides[i] =
                head_strides(i == 0 ? FusedAttention::permuted(strides, context.spec<Spec>().perm) : strides);
        }
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const auto rotate = dispatch(context.isa(), [&](auto tag) { return rotation_kernel(tag); });
        const int64_t heads = params.shape[1];
        const int64_t rows = params.shape[2];
        const int64_t depth = params.shape[3];
        context.workers().for_ranges(params.shape[0] * heads, 4 * rows * depth, [&](int64_t first, int64_t last, int) {
            for (int64_t index = first; index < last; ++index) {
                const auto head_of = [&](int i) {
                    return context.input<float>(i) + params.strides[i].offset(index / heads, index % heads);
                };
                const float* x = head_of(0);
                const float* cos = head_of(1);
                const float* sin = head_of(2);
                for (int64_t row = 0; row < rows; ++row) {
                    const Rotation rotation{.cos = cos + row * params.strides[1].row,
                                            .sin = sin + row * params.strides[2].row,
                                            .pairs = depth / 2,
                                            .second_angles = depth / 2};
                    rotate(rotation, x + row * params.strides[0].row,
                           context.output<float>() + (index * rows + row) * depth, depth);
                }
            }
        });
    }
};

/// The value of which this is the first or the second half along the last of four axes, or `none`.
ONNXLITE_COLD constexpr ValueId whole_of_half(const Rewriter& rewriter, ValueId id, bool is_second) {
    const Node* slice = rewriter.sole_producer(id, "Slice");
    if (slice == nullptr || rewriter.info(id).rank() != 4) {
        return none;
    }
    const IntList starts = rewriter.int_list_of(*slice, 1, "starts");
    const IntList axes = rewriter.int_list_of(*slice, 3, "axes");
    const IntList steps = rewriter.int_list_of(*slice, 4, "");
    const Dim half = rewriter.info(id).dims[3];
    const bool is_half = starts.size() == 1 && axes.size() == 1 && (axes[0] == 3 || axes[0] == -1) &&
                         (!steps.is_present() || (steps.size() == 1 && steps[0] == 1)) && half.is_known() &&
                         half != 0 && half * 2 == rewriter.info(slice->input(0)).dims[3];
    return is_half && starts[0] == (is_second ? half : Dim(0)) ? slice->input(0) : none;
}

/// The x of Concat(-second half of x, first half of x), or `none`.
ONNXLITE_COLD constexpr ValueId before_swapped_halves(const Rewriter& rewriter, ValueId id) {
    const Node* concat = rewriter.sole_producer(id, "Concat");
    const int64_t axis = concat != nullptr && concat->input_count() == 2 ? concat->attributes.integer("axis") : 0;
    const Node* negated = axis == 3 || axis == -1 ? rewriter.sole_producer(concat->input(0), "Neg") : nullptr;
    const ValueId x = negated != nullptr ? whole_of_half(rewriter, negated->input(0), true) : none;
    return x != none && whole_of_half(rewriter, concat->input(1), false) == x ? x : none;
}

ONNXLITE_COLD constexpr bool recognize_rotated_halves(Rewriter& rewriter) {
    if (!rewriter.node().is("Add") || rewriter.input().type != DataType::Float || rewriter.version() < 7 ||
        rewriter.info(rewriter.out()).rank() != 4 || !rewriter.has("onnxlite.RotateHalves")) {
        return false;
    }
    // Each of the three nodes may have its operands either way round.
    for (int order = 0; order < 8; ++order) {
        const Node* straight = rewriter.sole_producer(rewriter.in(order & 1), "Mul");
        const Node* swapped = rewriter.sole_producer(rewriter.in(1 - (order & 1)), "Mul");
        if (straight == nullptr || swapped == nullptr) {
            return false;
        }
        const ValueId x = straight->input((order >> 1) & 1);
        const ValueId cos = straight->input(1 - ((order >> 1) & 1));
        const ValueId sin = swapped->input(1 - (order >> 2));
        const auto is_table = [&](ValueId id) {
            return rewriter.info(id).rank() > 0 && rewriter.info(id).dims.back() == rewriter.info(x).dims[3];
        };
        if (before_swapped_halves(rewriter, swapped->input(order >> 2)) == x && is_table(cos) && is_table(sin)) {
            AttentionOperand source(rewriter, x);
            source.look_back(rewriter, nullptr, true);
            return rewriter.replace(rewriter.out(),
                                    rewriter.add<RotateHalves>({source.value, cos, sin}, {source.perm}));
        }
    }
    return false;
}

}  // namespace onnxlite::detail
