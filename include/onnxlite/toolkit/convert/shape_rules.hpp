// Rules for the operators that move elements or reduce along axes.
#pragma once

#include "onnxlite/toolkit/convert/early_rules.hpp"

namespace onnxlite::detail::opset_rules {

ONNXLITE_LAZY bool has_negative(const Int64s& numbers) {
    return std::ranges::any_of(numbers, [](int64_t number) { return number < 0; });
}

ONNXLITE_LAZY Int64s counted_from_front(NodeRewriter& r, Int64s axes, int64_t rank) {
    if (rank < 0 && has_negative(axes)) {
        refuse_before(r, "a negative axis of a value whose rank is not known", 11);
    }
    for (int64_t& axis : axes) {
        axis += axis < 0 ? rank : 0;
    }
    return axes;
}

/// The size of one axis of a value, as a scalar.
ONNXLITE_LAZY std::string size_at_run_time(NodeRewriter& r, const std::string& value, int64_t axis) {
    return r.add("Gather", {r.add("Shape", {value}), r.number(static_cast<double>(axis), DataType::Int64)});
}

/// Picks from an input followed by `fillers`. The result is a constant if the input is one.
template <class Number>
std::string pick_elements(NodeRewriter& r, size_t index, const std::vector<Number>& fillers, const Int64s& picks) {
    std::optional<std::vector<Number>> all = r.elements<Number>(index);
    if (!all) {
        const std::string more = r.cast(r.store(tensor_of(fillers, {fillers.size()})), r.type(index));
        return r.add("Gather", {r.add("Concat", {r.in(index), more}, {{"axis", 0}}), r.ints(picks)});
    }
    all->insert(all->end(), fillers.begin(), fillers.end());
    std::vector<Number> picked;
    for (const int64_t pick : picks) {
        picked.push_back((*all)[std::min(static_cast<size_t>(pick), all->size() - 1)]);
    }
    return r.store(tensor_of(picked, {picked.size()}));
}

/// For each axis of the first input, where its entry stands in a list for `axes` that starts at `first`; `filler` for
/// an axis that is not among them.
ONNXLITE_LAZY Int64s places_of_axes(NodeRewriter& r, const Int64s& axes, int64_t first, int64_t filler) {
    if (r.rank() < 0) {
        refuse_before(r, "naming the axes of a value whose rank is not known", 18);
    }
    Int64s places = counting(0, r.rank());
    for (int64_t& place : places) {
        const auto found = std::ranges::find(axes, place, [&](int64_t axis) { return r.from_front(axis); });
        place = found != axes.end() ? first + (found - axes.begin()) : filler;
    }
    return places;
}

ONNXLITE_LAZY Int64s joined(Int64s first, const Int64s& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

ONNXLITE_LAZY void negative_axes_down_11(NodeRewriter& r) {
    const edit::Attribute* axes = r.node.attribute("axes");
    const int64_t added = r.node.is("Unsqueeze") && axes != nullptr ? std::ssize(axes->ints)
                          : r.node.is("OneHot")                     ? 1
                                                                    : 0;
    const int64_t rank = r.rank() < 0 ? -1 : r.rank() + added;
    if (axes != nullptr && has_negative(axes->ints)) {
        r.node.set({"axes", counted_from_front(r, axes->ints, rank)});
    }
    const bool is_default = r.node.integer("axis") == -1 && (r.node.is("OneHot") || r.node.is("TopK"));
    if (r.node.integer("axis") < 0 && !is_default) {
        r.node.set({"axis", counted_from_front(r, {r.node.integer("axis")}, rank)[0]});
    }
}

ONNXLITE_LAZY bool may_be_negative(const NodeRewriter& r, size_t index) {
    const std::optional<Int64s> known = r.elements(index);
    return known ? has_negative(*known) : !types::unsigned_integers.contains(r.type(index));
}

/// Adds the size of the node's axis to the negative ones of its indices. Early opsets compare only floats.
ONNXLITE_LAZY void count_indices_from_front(NodeRewriter& r) {
    const int64_t axis = r.node.integer("axis");
    const DataType type = r.type(1) == DataType::Undefined ? DataType::Int64 : r.type(1);
    const std::string indices = r.cast(r.in(1), type);
    const std::string size = r.size(0, axis) >= 0 ? r.number(static_cast<double>(r.size(0, axis)), type)
                                                  : r.cast(size_at_run_time(r, r.in(), axis), type);
    const std::string is_negative = r.add("Less", {r.cast(indices, DataType::Float), r.number(0, DataType::Float)});
    r.set_input(1, r.add("Add", {indices, r.add("Mul", {r.cast(is_negative, type), size})}));
}

ONNXLITE_LAZY void gather_down_11(NodeRewriter& r) {
    std::optional<Int64s> indices = r.elements(1);
    if (!indices) {
        return count_indices_from_front(r);
    }
    if (!has_negative(*indices)) {
        return;
    }
    const int64_t axis = r.node.integer("axis");
    const int64_t size = r.size(0, axis);
    const Shape shape = r.constant(1)->shape();
    Int64s from_end;
    for (int64_t& index : *indices) {
        from_end.push_back(index < 0 ? 1 : 0);
        index += index < 0 && size >= 0 ? size : 0;
    }
    r.set_input(1, r.store(tensor_of(*indices, shape)));
    if (size < 0) {
        const std::string shift =
            r.add("Mul", {r.store(tensor_of(from_end, shape)), size_at_run_time(r, r.in(), axis)});
        r.set_input(1, r.add("Add", {r.in(1), shift}));
    }
}

/// Puts `depth`, which is out of range, in the place of a negative index, or with `counts_from_end` adds it.
ONNXLITE_LAZY void replace_negative_hot_indices(NodeRewriter& r, bool counts_from_end) {
    if (!may_be_negative(r, 0)) {
        return;
    }
    const std::string index = r.cast(r.in(), DataType::Int64);
    const std::string is_negative = r.add("Less", {index, r.number(0, DataType::Int64)});
    const std::string depth = r.add("Reshape", {r.cast(r.in(1), DataType::Int64), r.ints({})});
    const std::string moved =
        r.add("Where", {is_negative, counts_from_end ? r.add("Add", {index, depth}) : depth, index});
    // ONNX Runtime has kernels only for some mixes of types, so the type stays if it can hold any depth.
    const bool is_wide = r.type() != DataType::Undefined && element_size(r.type()) >= 4;
    r.set_input(0, is_wide ? r.cast(moved, r.type()) : moved);
}

ONNXLITE_LAZY void one_hot_up_11(NodeRewriter& r) {
    replace_negative_hot_indices(r, false);
}

ONNXLITE_LAZY void one_hot_down_11(NodeRewriter& r) {
    replace_negative_hot_indices(r, true);
}

ONNXLITE_LAZY void slice_down_11(NodeRewriter& r) {
    const std::optional<Int64s> axes = r.elements(3);
    if (axes && has_negative(*axes)) {
        r.set_input(3, r.cast(r.ints(counted_from_front(r, *axes, r.rank())), r.type(1)));
    }
}

/// The positions that a Slice takes along an axis of that size.
ONNXLITE_LAZY Int64s sliced_positions(int64_t size, int64_t start, int64_t end, int64_t step) {
    const int64_t last = step > 0 ? size : size - 1;
    const int64_t stride = std::clamp(step, -size - 1, size + 1);
    const int64_t first = std::min(std::max<int64_t>(start < 0 ? start + size : start, 0), last);
    const int64_t stop = std::min(std::max<int64_t>(end < 0 ? end + size : end, step > 0 ? 0 : -1), last);
    Int64s positions;
    for (int64_t at = first; step > 0 ? at < stop : at > stop; at += stride) {
        positions.push_back(at);
    }
    return positions;
}

/// Steps other than 1 become a Gather along each axis.
ONNXLITE_LAZY void slice_down_10(NodeRewriter& r) {
    constexpr int64_t longest_list = 1 << 20;
    const std::optional<Int64s> steps = r.elements(4);
    if (!r.has_input(4) || (steps && std::ranges::count(*steps, 1) == std::ssize(*steps))) {
        return r.set_input(4, "");
    }
    const Int64s starts = r.elements(1).value_or(Int64s());
    const Int64s ends = r.elements(2).value_or(Int64s());
    const Int64s axes = r.has_input(3) ? r.elements(3).value_or(Int64s()) : counting(0, std::ssize(starts));
    const auto is_listable = [&](int64_t axis) { return r.size(0, axis) >= 0 && r.size(0, axis) <= longest_list; };
    if (!steps || starts.size() != steps->size() || ends.size() != steps->size() || axes.size() != steps->size() ||
        std::ranges::count(*steps, 0) > 0 || !std::ranges::all_of(axes, is_listable)) {
        return refuse_before(r, "a step other than 1, with bounds or sizes that are not known,", 10);
    }
    std::string value = r.in();
    for (size_t i = 0; i < axes.size(); ++i) {
        const Int64s positions = sliced_positions(r.size(0, axes[i]), starts[i], ends[i], (*steps)[i]);
        value = r.add("Gather", {value, r.ints(positions)}, {{"axis", axes[i]}});
    }
    r.replace_by(value);
}

ONNXLITE_LAZY void scatter_up_11(NodeRewriter& r) {
    r.replace("ScatterElements", {r.in(0), r.in(1), r.in(2)}, {{"axis", r.node.integer("axis")}});
}

ONNXLITE_LAZY void scatter_down_11(NodeRewriter& r) {
    if (may_be_negative(r, 1)) {
        count_indices_from_front(r);
    }
    r.node.op_type = "Scatter";
}

/// Reorders the channels, so that the only mode there was takes the right ones.
ONNXLITE_LAZY void depth_to_space_down_11(NodeRewriter& r) {
    const int64_t channels = r.size(0, 1);
    const int64_t block = r.node.integer("blocksize");
    if (r.node.text("mode") != "CRD" || block <= 0 || block > channels || channels < block * block ||
        channels > 1 << 20) {
        return;
    }
    const int64_t depth = channels / (block * block);
    Int64s order = counting(0, channels);
    for (int64_t& channel : order) {
        channel = channel % depth * block * block + channel / depth;
    }
    r.set_input(0, r.add("Gather", {r.in(), r.ints(order)}, {{"axis", 1}}));
    r.node.unset("mode");
}

ONNXLITE_LAZY void top_k_down_11(NodeRewriter& r) {
    r.node.unset("sorted");
    if (r.node.integer("largest", 1) == 0 && is_real(r.type())) {
        r.set_input(0, r.add("Neg", {r.in()}));
        r.add_after(0, "Neg", {});
        r.node.unset("largest");
    }
}

/// Whether a 0 in the shape of a Reshape can stand only where the input has one too.
ONNXLITE_LAZY bool zeros_copy_zeros(const NodeRewriter& r) {
    if (const std::optional<Int64s> shape = r.elements(1); shape && std::ranges::count(*shape, 0) == 0) {
        return true;
    }
    const TensorInfo& from = r.info(r.in());
    const TensorInfo& to = r.info(r.node.output());
    bool agree = to.ranked;
    for (int axis = 0; agree && axis < to.rank(); ++axis) {
        const Dim size = to.dims[axis];
        const bool is_same = (size == 0 || size.is_symbol()) && axis < from.rank() && from.dims[axis] == size;
        agree = is_same || differ(size, 0);
    }
    return agree || known_count(from) > 0;
}

/// Without `allowzero`, a 0 copies the input's size. So an empty input is first given a 0 wherever the shape has one.
ONNXLITE_LAZY void reshape_down_14(NodeRewriter& r) {
    if (r.node.integer("allowzero") != 0 && !zeros_copy_zeros(r)) {
        if (r.size(1, 0) < 1 || r.size(1, 0) > max_rank) {
            return refuse_before(r, "allowzero with a shape whose length is not known", 14);
        }
        Int64s column(static_cast<size_t>(r.size(1, 0)), 1);
        column[0] = -1;
        const std::string ones_or_zeros = r.cast(r.cast(r.in(1), DataType::Bool), DataType::Int64);
        r.set_input(0, r.add("Expand", {r.add("Reshape", {r.in(), r.ints(column)}), ones_or_zeros}));
    }
    r.node.unset("allowzero");
}

ONNXLITE_LAZY void shape_down_15(NodeRewriter& r) {
    if (r.node.integer("start") != 0 || r.node.attribute("end") != nullptr) {
        const std::string start = r.ints({r.node.integer("start")});
        const std::string end = r.ints({r.node.integer("end", INT64_MAX)});
        r.replace("Slice", {r.add("Shape", {r.in()}), start, end});
    }
}

/// Without axes, `noop_with_empty_axes` leaves only what the operator does to each element.
ONNXLITE_LAZY void reduction_down(NodeRewriter& r) {
    const bool has_no_axes = !r.has_input(1) || r.elements(1) == Int64s();
    if (r.node.integer("noop_with_empty_axes") == 0 || !has_no_axes) {
        r.node.unset("noop_with_empty_axes");
    } else if (r.node.is("ReduceSumSquare")) {
        r.replace("Mul", {r.in(), r.in()});
    } else if (r.node.is("ReduceL1") || r.node.is("ReduceL2")) {
        r.replace("Abs", {r.in()});
    } else {
        r.replace(r.node.is("ReduceLogSum") ? "Log" : "Identity", {r.in()});
    }
}

ONNXLITE_LAZY void split_up_18(NodeRewriter& r) {
    if (!r.has_input(1)) {
        r.node.set({"num_outputs", r.node.outputs.size()});
    }
}

/// Since opset 18 the last part may be smaller. Before 13 the sizes cannot be computed, and a run refuses a size that
/// does not divide.
ONNXLITE_LAZY void split_down_18(NodeRewriter& r) {
    const int64_t count = std::ssize(r.node.outputs);
    const int64_t axis = r.from_front(r.node.integer("axis"));
    const int64_t size = r.size(0, axis);
    r.node.unset("num_outputs");
    if (r.has_input(1) || count <= 1 || (size >= 0 ? size % count == 0 : r.target < 13)) {
        return;
    }
    Int64s is_last(r.node.outputs.size(), 0);
    is_last.back() = 1;
    if (size >= 0) {
        Int64s sizes(is_last.size(), size / count + 1);
        sizes.back() = size - (count - 1) * sizes.back();
        return r.set_input(1, r.ints(sizes));
    }
    const std::string whole = size_at_run_time(r, r.in(), axis);
    const std::string part = r.add("Div", {r.add("Add", {whole, r.ints({count - 1})}), r.ints({count})});
    const std::string excess = r.add("Sub", {r.add("Mul", {part, r.ints({count})}), whole});
    r.set_input(1, r.add("Sub", {part, r.add("Mul", {r.ints(is_last), excess})}));
}

ONNXLITE_LAZY void pad_down_18(NodeRewriter& r) {
    if (const std::optional<Int64s> axes = r.elements(3)) {
        const int64_t count = std::ssize(*axes);
        const Int64s picks = joined(places_of_axes(r, *axes, 0, 2 * count), places_of_axes(r, *axes, count, 2 * count));
        r.set_input(1, pick_elements<int64_t>(r, 1, {0}, picks));
        r.set_input(3, "");
    }
}

/// Since opset 18 these also take a value that is not optional.
ONNXLITE_LAZY void optional_down_18(NodeRewriter& r) {
    if (r.has_input(0) && (r.type() == DataType::Optional || r.type() == DataType::Undefined)) {
        return;
    }
    if (r.node.is("OptionalGetElement")) {
        return r.replace("Identity", {r.in()});
    }
    r.replace_by_constant(filled_tensor(DataType::Bool, {}, r.has_input(0) ? 1 : 0));
}

ONNXLITE_LAZY void dft_up_20(NodeRewriter& r) {
    set_default(r, {"axis", 1});
}

ONNXLITE_LAZY void dft_down_20(NodeRewriter& r) {
    r.node.set({"axis", r.from_front(-2)});
}

}  // namespace onnxlite::detail::opset_rules
