// Exporters spell split, unbind and stack with a sequence that is read at once. Going round it keeps shapes known,
// copies less, and lets such a model run in a StaticExecutor.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail::builtin {

struct Concat;
struct Gather;
struct Slice;
struct Unsqueeze;

}  // namespace onnxlite::detail::builtin

namespace onnxlite::detail {

/// Where a part of a SplitToSequence starts and ends. False if that is not known, or if the run is going to fail.
constexpr bool find_split_part(const TensorInfo& split, Dim size, int64_t position, int64_t& start, int64_t& end) {
    if (!split.is_known() || !size.is_known() || (split.rank() == 0 && split.values[0].value() <= 0)) {
        return false;
    }
    const int64_t total = size.value();
    const int64_t step = split.rank() == 0 ? split.values[0].value() : 0;
    const int64_t parts = step > 0 ? total / step + (total % step != 0 ? 1 : 0) : split.count().value();
    position += position < 0 ? parts : 0;
    if (position < 0 || position >= parts) {
        return false;
    }
    if (step > 0) {
        start = position * step;
        end = step < total - start ? start + step : total;
        return true;
    }
    int64_t sum = 0;
    for (int64_t part = 0; part < parts; ++part) {
        const int64_t length = split.values[part].value();
        if (length < 0 || length > total - sum) {
            return false;
        }
        start = part == position ? sum : start;
        sum += length;
        end = part == position ? sum : end;
    }
    return sum == total;
}

/// A part of a SplitToSequence, taken from its input; or `none`.
ONNXLITE_COLD constexpr ValueId split_part_directly(Rewriter& rewriter, const Node& split, int64_t position) {
    const TensorInfo& whole = rewriter.info(split.input(0));
    const int64_t axis = split.attributes.integer("axis");
    if (split.input(1) == none) {
        const Shape shape = split.attributes.flag("keepdims", true) ? Shape{1} : Shape{};
        const ValueId index = rewriter.literal(DataType::Int64, shape, {static_cast<uint64_t>(position)});
        return rewriter.has("Gather") ? rewriter.add("Gather", {split.input(0), index}, {{"axis", axis}}) : none;
    }
    const Dim size = whole.ranked ? whole.dims[axis < 0 ? axis + whole.rank() : axis] : Dim::unknown();
    int64_t start = 0;
    int64_t end = 0;
    if (!rewriter.has("Slice") || !find_split_part(rewriter.info(split.input(1)), size, position, start, end)) {
        return none;
    }
    return rewriter.add("Slice", {split.input(0), rewriter.ints({start}), rewriter.ints({end}), rewriter.ints({axis})});
}

/// For SequenceAt.
ONNXLITE_COLD constexpr bool read_item_directly(Rewriter& rewriter) {
    const TensorInfo& given = rewriter.input(1);
    if (!rewriter.options().optimize || !given.is_known() || given.values.size() != 1) {
        return false;
    }
    const int64_t position = given.values[0].value();
    ValueId item = none;
    if (const Node* split = rewriter.producer(rewriter.in(), "SplitToSequence")) {
        item = split_part_directly(rewriter, *split, position);
    } else if (const Node* list = rewriter.producer(rewriter.in(), "SequenceConstruct")) {
        const int64_t index = position < 0 ? position + list->input_count() : position;
        item = index >= 0 && index < list->input_count() ? list->inputs[index] : none;
    }
    return item != none && rewriter.replace(rewriter.out(), item);
}

/// For ConcatFromSequence.
ONNXLITE_COLD constexpr bool join_items_directly(Rewriter& rewriter) {
    const Node* list = rewriter.producer(rewriter.in(), "SequenceConstruct");
    if (list == nullptr || !rewriter.options().optimize || !rewriter.has("Concat") || !rewriter.has("Unsqueeze")) {
        return false;
    }
    const int64_t axis = rewriter.attributes().integer("axis");
    Vector<ValueId> items = list->inputs;
    for (ValueId& item : items) {
        if (rewriter.attributes().flag("new_axis")) {
            item = rewriter.add("Unsqueeze", {item, rewriter.ints({axis})});
        }
    }
    return rewriter.replace(rewriter.out(), rewriter.add("Concat", items, {{"axis", axis}}));
}

}  // namespace onnxlite::detail
