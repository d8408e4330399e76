// Shortens chains of nodes that only move data: reshapes, transposes, slices and concatenations.
#pragma once

#include "onnxlite/toolkit/simplify/no_ops.hpp"

namespace onnxlite::detail {

/// Empty if it is not known.
ONNXLITE_LAZY Shape permutation_of(Round& round, const edit::Node& transpose) {
    const TensorInfo& source = round.input(transpose).info;
    const edit::Attribute* given = transpose.attribute("perm");
    Shape order;
    for (int axis = source.rank(); axis-- > 0;) {
        order.push_back(axis);
    }
    order = given != nullptr && !given->ints.empty() ? Shape(given->ints) : order;
    const auto is_axis = [&](int64_t axis) { return axis >= 0 && axis < order.rank(); };
    return !order.overflowed() && std::all_of(order.begin(), order.end(), is_axis) ? order : Shape();
}

/// Empty unless both are known.
ONNXLITE_LAZY Shape combined_permutation(Round& round, const edit::Node& first, const edit::Node& second) {
    const Shape inner = permutation_of(round, first);
    Shape order = permutation_of(round, second);
    for (int64_t& axis : order) {
        axis = axis < inner.rank() ? inner[axis] : 0;
    }
    return inner.rank() == order.rank() ? order : Shape();
}

ONNXLITE_LAZY bool is_identity_order(const Shape& order) {
    return !order.empty() && std::is_sorted(order.begin(), order.end());
}

/// Of its node's first input. The bounds of a Clip are scalars.
ONNXLITE_LAZY bool is_function_of_each_element(const ValueFacts& result) {
    return result.schema->elementwise && (result.producer->inputs.size() == 1 || result.producer->is("Clip"));
}

ONNXLITE_LAZY bool simplify_transpose(Round& round, edit::Node& node) {
    if (!node.is("Transpose")) {
        return false;
    }
    ValueFacts& source = round.input(node);
    if (is_identity_order(permutation_of(round, node))) {
        return round.forward(node, source);
    }
    if (source.comes_from("Transpose")) {
        const Shape order = combined_permutation(round, *source.producer, node);
        return !order.empty() && round.rewrite(node, "Transpose", {round.input(*source.producer).name},
                                               {{"perm", std::vector<int64_t>(order.begin(), order.end())}});
    }
    if (source.schema == nullptr || source.readers != 1 || !is_function_of_each_element(source)) {
        return false;
    }
    // Two that cancel, with a function of each element between them.
    const edit::Node& between = *source.producer;
    const ValueFacts& transposed = round.input(between);
    if (!transposed.comes_from("Transpose") ||
        !is_identity_order(combined_permutation(round, *transposed.producer, node))) {
        return false;
    }
    std::vector<std::string> inputs = between.inputs;
    inputs[0] = round.input(*transposed.producer).name;
    return round.rewrite(node, between.op_type, std::move(inputs), between.attributes);
}

/// The node keeps the order of the elements. A Transpose does if it moves only dimensions of size 1.
ONNXLITE_LAZY bool only_reshapes(Round& round, const edit::Node& node) {
    if (!node.is("Transpose")) {
        const Schema* schema = round.output(node).schema;
        return schema != nullptr && schema->reshapes;
    }
    const TensorInfo& source = round.input(node).info;
    const Shape order = permutation_of(round, node);
    int64_t last = -1;
    for (const int64_t axis : order) {
        if (axis >= source.rank() || (source.dims[axis] != 1 && axis < std::exchange(last, axis))) {
            return false;
        }
    }
    return !order.empty();
}

/// The constant with which Reshape turns `source` into `result`, if there is one. A -1 beside a 0 is ambiguous for an
/// empty tensor, so it is only used where the model has taken that risk itself.
ONNXLITE_LAZY std::optional<Shape> constant_target(const TensorInfo& source, const TensorInfo& result, bool may_mix) {
    Shape target;
    int copied = 0;
    int derived = 0;
    for (int axis = 0; axis < result.rank(); ++axis) {
        const Dim dim = result.dims[axis];
        const bool is_copied = !dim.is_known() && axis < source.rank() && source.dims[axis] == dim;
        target.push_back(dim.is_known() ? dim.value() : (is_copied ? 0 : -1));
        copied += is_copied ? 1 : 0;
        derived += dim == 0 ? 2 : (target.back() == -1 ? 1 : 0);
    }
    return result.ranked && (derived == 0 || (derived == 1 && (copied == 0 || may_mix))) ? std::optional(target)
                                                                                         : std::nullopt;
}

ONNXLITE_LAZY bool reshape_from(Round& round, edit::Node& node, const ValueFacts& source) {
    const ValueFacts& result = round.output(node);
    const Vector<Dim>& given = round.input(node, 1).info.values;
    const bool may_mix = node.is("Reshape") && std::find(given.begin(), given.end(), Dim(-1)) != given.end();
    const std::optional<Shape> target = constant_target(source.info, result.info, may_mix);
    return target &&
           round.rewrite(node, "Reshape", {source.name, round.add_constant(result, "shape", int64_list(*target))});
}

/// Two reshapes in a row are one, and a shape that is computed can often be spelled as a constant.
ONNXLITE_LAZY bool simplify_reshape(Round& round, edit::Node& node) {
    if (round.opset() < 5 || !only_reshapes(round, node)) {
        return false;
    }
    const ValueFacts& source = round.input(node);
    if (source.schema != nullptr && (source.readers == 1 || node.is("Reshape")) &&
        only_reshapes(round, *source.producer) && reshape_from(round, node, round.input(*source.producer))) {
        return true;
    }
    return node.is("Reshape") && round.input(node, 1).constant == nullptr && reshape_from(round, node, source);
}

/// Nothing if the axis cannot be told.
ONNXLITE_LAZY std::optional<int64_t> concat_axis(Round& round, const edit::Node& node) {
    const TensorInfo& result = round.output(node).info;
    const int64_t axis = node.integer("axis", 1);
    const int64_t resolved = axis < 0 ? axis + result.rank() : axis;
    return resolved >= 0 && resolved < result.rank() ? std::optional(resolved) : std::nullopt;
}

/// Leaves out the empty parts, and takes the parts of an inner Concat directly.
ONNXLITE_LAZY bool simplify_concat(Round& round, edit::Node& node) {
    const std::optional<int64_t> axis = node.is("Concat") ? concat_axis(round, node) : std::nullopt;
    if (!axis) {
        return false;
    }
    // Without a bound, a long chain of them would be copied again for each link.
    constexpr size_t most_parts = 64;
    std::vector<std::string> parts;
    for (const std::string& name : node.inputs) {
        const ValueFacts& part = round.value(name);
        if (part.comes_from("Concat") && part.readers == 1 && concat_axis(round, *part.producer) == axis &&
            part.producer->inputs.size() < most_parts) {
            parts.insert(parts.end(), part.producer->inputs.begin(), part.producer->inputs.end());
        } else if (*axis >= part.info.rank() || part.info.dims[*axis] != 0) {
            parts.push_back(name);
        }
    }
    return !parts.empty() && parts != node.inputs && round.rewrite(node, "Concat", std::move(parts), node.attributes);
}

/// The starts, ends, axes and steps of a Slice.
struct SliceLists {
    Shape lists[4];

    /// Appends those of a node, if they are known and its axes are not among these.
    ONNXLITE_LAZY bool add(Round& round, const edit::Node& node) {
        const int rank = round.input(node).info.rank();
        const size_t count = round.input(node, 1).info.values.size();
        for (size_t list = 0; list < 4; ++list) {
            const TensorInfo& given = round.input(node, list + 1).info;
            const bool is_given = !node.input(list + 1).empty();
            if (count == 0 || (is_given && (!given.is_known() || given.values.size() != count))) {
                return false;
            }
            for (size_t i = 0; i < count; ++i) {
                const int64_t item = is_given ? given.values[i].value() : (list == 2 ? static_cast<int64_t>(i) : 1);
                lists[list].push_back(list == 2 && item < 0 ? item + rank : item);
            }
        }
        const Shape& axes = lists[2];
        const auto is_sound = [&](int64_t axis) { return axis >= 0 && std::ranges::count(axes, axis) == 1; };
        return !axes.overflowed() && std::ranges::all_of(axes, is_sound);
    }
};

ONNXLITE_LAZY bool join_slices(Round& round, edit::Node& node) {
    const ValueFacts& source = round.input(node);
    SliceLists joined;
    if (!node.is("Slice") || !source.comes_from("Slice") || source.readers != 1 || !source.info.ranked ||
        !joined.add(round, *source.producer) || !joined.add(round, node)) {
        return false;
    }
    std::vector<std::string> inputs{round.input(*source.producer).name};
    for (const char* role : {"starts", "ends", "axes", "steps"}) {
        inputs.push_back(round.add_constant(round.output(node), role, int64_list(joined.lists[inputs.size() - 1])));
    }
    return round.rewrite(node, "Slice", std::move(inputs));
}

}  // namespace onnxlite::detail
