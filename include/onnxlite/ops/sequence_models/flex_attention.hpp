// FlexAttention of ai.onnx.preview. It is spelt out, with the nodes of its subgraphs in their places.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

struct ShapeOf;

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Cast;
struct Concat;
struct Div;
struct MatMul;
struct Mul;
struct Reshape;
struct Softmax;
struct Sqrt;
struct Transpose;
struct Unsqueeze;

struct FlexAttention {
    static constexpr Schema schema{
        .domain = "ai.onnx.preview",
        .name = "FlexAttention",
        .inputs = "Q:T K:T V:T",
        .outputs = "Y:T",
        .attributes = "prob_mod:graph scale:float score_mod:graph softmax_precision:int",
        .types = {types::floats},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<Cast, Concat, Div, MatMul, Mul, Reshape, ShapeOf, Softmax, Sqrt, Transpose, Unsqueeze>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dims& q = context.input(0).dims;
        const Dims& k = context.input(1).dims;
        const Dims& v = context.input(2).dims;
        if (q.size() != 4 || k.size() != 4 || v.size() != 4 || differ(q[0], k[0]) || differ(q[3], k[3]) ||
            differ(q[1] % k[1], 0) || differ(k[0], v[0]) || differ(k[1], v[1]) || differ(k[2], v[2])) {
            return context.fail("Q ", q, ", K ", k, " and V ", v,
                                " do not fit together as [batch, heads, tokens, size]");
        }
        context.output().set_shape({q[0], q[1], q[2], v[3]});
        return true;
    }

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const DataType type = rewriter.input().type;
        const DataType wide = type == DataType::Double ? type : DataType::Float;
        const int64_t number = rewriter.attributes().integer("softmax_precision", static_cast<int>(wide));
        const DataType precision = type_from_number(number);
        if (!types::floats.contains(precision)) {
            return rewriter.invalid("softmax_precision cannot be ", number);
        }
        const ValueId keys = rewriter.add("Transpose", {rewriter.cast(rewriter.in(1), wide)}, {{"perm", {0, 1, 3, 2}}});
        const ValueId products = multiply(rewriter, rewriter.cast(rewriter.in(0), wide), keys);
        ValueId weights = rewriter.cast(scaled(rewriter, products, wide), precision);
        if (!modify(rewriter, "score_mod", weights)) {
            return false;
        }
        weights = rewriter.add("Softmax", {weights}, {{"axis", -1}});
        if (!modify(rewriter, "prob_mod", weights)) {
            return false;
        }
        const ValueId result = multiply(rewriter, weights, rewriter.cast(rewriter.in(2), precision));
        return rewriter.replace(rewriter.out(), rewriter.cast(result, type));
    }

private:
    struct Subgraphs : NodeContext {
        constexpr explicit Subgraphs(const NodeContext& context) : NodeContext(context) {}

        constexpr const Block& block(const char* name) const {
            return cursor_.infos->graph().blocks[attributes().find(name)->graph];
        }
    };

    ONNXLITE_COLD static constexpr ValueId sizes(Rewriter& rewriter, ValueId tensor, int start, int end) {
        return rewriter.add("Shape", {tensor}, {{"start", start}, {"end", end}});
    }

    ONNXLITE_COLD static constexpr ValueId reshape(Rewriter& rewriter, ValueId tensor, const Vector<ValueId>& parts) {
        return rewriter.add("Reshape", {tensor, rewriter.add("Concat", parts, {{"axis", 0}})}, {{"allowzero", 1}});
    }

    ONNXLITE_COLD static constexpr ValueId scaled(Rewriter& rewriter, ValueId products, DataType type) {
        if (const Attribute* scale = rewriter.attributes().find("scale")) {
            return rewriter.add("Mul", {products, rewriter.number(type, static_cast<double>(scale->f))});
        }
        const ValueId head_size = rewriter.cast(sizes(rewriter, rewriter.in(), 3, 4), type);
        return rewriter.add("Div", {products, rewriter.add("Sqrt", {head_size})});
    }

    /// A product in which each head of `b` serves a group of the heads of `a`.
    ONNXLITE_COLD static constexpr ValueId multiply(Rewriter& rewriter, ValueId a, ValueId b) {
        if (rewriter.input(0).rank() == 4 && rewriter.input(1).rank() == 4 &&
            rewriter.input(0).dims[1] == rewriter.input(1).dims[1]) {
            return rewriter.add("MatMul", {a, b});
        }
        const ValueId group = rewriter.add("Div", {sizes(rewriter, a, 1, 2), sizes(rewriter, b, 1, 2)});
        const ValueId grouped = reshape(rewriter, a, {sizes(rewriter, b, 0, 2), group, sizes(rewriter, a, 2, 4)});
        const ValueId product = rewriter.add("MatMul", {grouped, rewriter.add("Unsqueeze", {b, rewriter.ints({2})})});
        return reshape(rewriter, product, {sizes(rewriter, a, 0, 3), sizes(rewriter, b, 3, 4)});
    }

    /// Passes `value` through the subgraph, if the node has it.
    ONNXLITE_COLD static constexpr bool modify(Rewriter& rewriter, const char* name, ValueId& value) {
        if (!rewriter.attributes().has(name)) {
            return true;
        }
        const Subgraphs subgraphs(rewriter);
        const Block& block = subgraphs.block(name);
        if (block.inputs.size() != 1 || block.outputs.size() != 1) {
            return rewriter.invalid(name, " must have one input and one output");
        }
        const TensorInfo& before = rewriter.info(value);
        rewriter.replace(block.inputs[0], value);
        value = rewriter.inline_subgraph(name)[0];
        const TensorInfo& after = rewriter.info(value);
        bool is_alike = after.type == before.type && (!after.ranked || after.rank() == 4);
        for (int axis = 0; axis < after.rank() && axis < before.rank(); ++axis) {
            is_alike = is_alike && !differ(after.dims[axis], before.dims[axis]);
        }
        // Without a type, a node inside has been refused already.
        return is_alike || after.type == DataType::Undefined ||
               rewriter.invalid(name, " turns ", &before, " into ", &after);
    }
};

}  // namespace onnxlite::detail::builtin
