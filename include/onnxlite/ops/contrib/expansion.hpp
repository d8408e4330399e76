// What the operators of this family share: their schemas' form, and steps of their expansions.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail::builtin {

struct Abs;
struct Add;
struct Cast;
struct Celu;
struct Clip;
struct Concat;
struct Conv;
struct ConvTranspose;
struct Elu;
struct Gather;
struct GatherND;
struct Gelu;
struct Gemm;
struct GridSample;
struct HardSigmoid;
struct HardSwish;
struct LeakyRelu;
struct MatMul;
struct MaxPool;
struct Mul;
struct Neg;
struct Pad;
struct Range;
struct ReduceSumSquare;
struct Relu;
struct Reshape;
struct Selu;
struct Sigmoid;
struct Slice;
struct Softplus;
struct Softsign;
struct Sqrt;
struct Sub;
struct Swish;
struct Tanh;
struct ThresholdedRelu;
struct Transpose;
struct Trilu;
struct Unique;
struct Unsqueeze;

}  // namespace onnxlite::detail::builtin

namespace onnxlite::detail {

struct ShapeOf;

/// For an operator whose one output has the type `T`.
constexpr Schema contrib_schema(std::string_view name, std::string_view inputs, std::string_view attributes,
                                OpFamily family, TypeSet allowed = types::floats) {
    return {.domain = microsoft_domain,
            .name = name,
            .inputs = inputs,
            .outputs = "Y:T",
            .attributes = attributes,
            .types = {allowed},
            .family = family};
}

/// Replaces the node by another operator with the same inputs and attributes.
ONNXLITE_COLD constexpr bool expand_as(Rewriter& r, OpName name) {
    return r.replace(r.out(), r.add(name, r.node().inputs, r.attributes()));
}

/// The node's attributes whose names do not start with `prefix`.
ONNXLITE_COLD constexpr Attributes attributes_apart_from(const Rewriter& r, std::string_view prefix) {
    Attributes kept;
    for (const Attribute& attribute : r.attributes()) {
        if (!attribute.name.starts_with(prefix)) {
            kept.push_back(attribute);
        }
    }
    return kept;
}

/// `value` has the type of the node's first input.
ONNXLITE_COLD constexpr ValueId multiplied_by(Rewriter& r, ValueId value, float factor) {
    return factor == 1 ? value : r.add("Mul", {value, r.number(r.input().type, static_cast<double>(factor))});
}

/// `value` plus one of the node's inputs, if that is there.
ONNXLITE_COLD constexpr ValueId plus_input(Rewriter& r, ValueId value, int index) {
    return r.has_input(index) ? r.add("Add", {value, r.in(index)}) : value;
}

/// The order of `rank` axes in which the one at `from` has moved to `to`.
ONNXLITE_COLD constexpr Vector<int64_t> order_with_axis_moved(int rank, int from, int to) {
    Vector<int64_t> order;
    for (int axis = 0; axis < rank; ++axis) {
        const int among_others = axis > to ? axis - 1 : axis;
        order.push_back(axis == to ? from : among_others + (among_others >= from ? 1 : 0));
    }
    return order;
}

ONNXLITE_COLD constexpr ValueId with_axis_moved(Rewriter& r, ValueId value, int rank, int from, int to) {
    return from == to ? value : r.add("Transpose", {value}, {{"perm", order_with_axis_moved(rank, from, to)}});
}

}  // namespace onnxlite::detail
