// Spares a Loop from copying its carried values on every turn.
#pragma once

#include "onnxlite/ops/control/carried_updates.hpp"

namespace onnxlite::detail {

/// tf2onnx passes every weight through the loop. A value that the body gives back as it came is read from outside
/// instead, where a constant is known to be one, and is packed once.
ONNXLITE_COLD constexpr bool drop_unchanged_carried(Rewriter& rewriter) {
    if (!rewriter.node().is("Loop") || rewriter.attributes().has(CarriedUpdates::attribute)) {
        return false;
    }
    Node loop = rewriter.node();
    Block& body = rewriter.edit_subgraph(loop.subgraphs[0]);
    const int carried = loop.input_count() - 2;
    const auto is_unchanged = [&](int i) {
        return i < carried && body.outputs[i + 1] == body.inputs[i + 2] && loop.inputs[i + 2] != none;
    };
    // A loop that nothing reads any more would not run, and one that never ends would seem to end.
    bool stays_needed = false;
    for (int i = 0; i < loop.output_count(); ++i) {
        stays_needed =
            stays_needed || (loop.outputs[i] != none && rewriter.readers(loop.outputs[i]) > 0 && !is_unchanged(i));
    }
    for (int i = carried; stays_needed && i-- > 0;) {
        if (is_unchanged(i)) {
            rewriter.replace(body.inputs[i + 2], loop.inputs[i + 2]);
            rewriter.replace(loop.outputs[i], loop.inputs[i + 2]);
            const auto at = static_cast<size_t>(i);
            body.inputs.erase(at + 2);
            body.outputs.erase(at + 1);
            loop.inputs.erase(at + 2);
            loop.outputs.erase(at);
        }
    }
    if (loop.input_count() == rewriter.input_count()) {
        return false;
    }
    const Vector<ValueId> results = rewriter.add_like(loop, loop.inputs, loop.attributes);
    for (int i = 0; i < loop.output_count(); ++i) {
        rewriter.replace(loop.outputs[i], results[i]);
    }
    return true;
}

/// How `last`, whose first input is a carried value, changes that. The ranks hold on every turn.
ONNXLITE_COLD constexpr CarriedUpdate update_by(const Rewriter& rewriter, const Node& last, int carried) {
    using Kind = CarriedUpdate::Kind;
    const int rank = rewriter.info(last.input(0)).rank();
    const TensorInfo& operand = rewriter.info(last.input(1));
    if (last.is("SequenceInsert") && last.input(2) == none) {
        return {carried, rewriter.info(last.input(0)).item == operand.type ? Kind::Insert : Kind::Replace};
    }
    if (last.is("Concat") && last.input_count() == 2 && rank > 0 && operand.rank() == rank) {
        const int64_t axis = last.attributes.integer("axis", 1);
        return {carried, Kind::Concat, static_cast<int>(axis < 0 ? axis + rank : axis)};
    }
    const bool scatters = last.is("ScatterND") && last.attributes.text("reduction", "none") == "none" &&
                          operand.type == DataType::Int64 && operand.rank() > 0;
    return {carried, scatters ? Kind::Scatter : Kind::Replace};
}

/// A body that appends to a carried value, or overwrites a part of it, leaves that to the loop: see CarriedUpdates.
ONNXLITE_COLD constexpr bool update_carried_in_place(Rewriter& rewriter) {
    const Node& loop = rewriter.node();
    if (!loop.is("Loop") || loop.attributes.has(CarriedUpdates::attribute)) {
        return false;
    }
    Block& body = rewriter.edit_subgraph(loop.subgraphs[0]);
    Vector<int64_t> numbers;
    for (int i = 0; i + 2 < loop.input_count() && numbers.size() < size_t{3} * CarriedUpdates::capacity; ++i) {
        const Node* last = rewriter.producer_in(loop.subgraphs[0], body.outputs[i + 1]);
        if (last == nullptr || last->input(0) != body.inputs[i + 2] || rewriter.readers(body.outputs[i + 1]) != 1) {
            continue;
        }
        CarriedUpdate update = update_by(rewriter, *last, i);
        if (update.kind == CarriedUpdate::Kind::Scatter) {
            update.argument = static_cast<int>(body.outputs.size());
            body.outputs.push_back(rewriter.hold(last->input(1)));
        }
        if (update.kind != CarriedUpdate::Kind::Replace) {
            body.outputs[i + 1] = rewriter.hold(last->input(update.kind == CarriedUpdate::Kind::Scatter ? 2 : 1));
            for (const int number : {i, static_cast<int>(update.kind), update.argument}) {
                numbers.push_back(number);
            }
        }
    }
    if (numbers.empty()) {
        return false;
    }
    Attributes attributes = loop.attributes;
    attributes.set({CarriedUpdates::attribute, numbers});
    const Vector<ValueId> results = rewriter.add_like(loop, loop.inputs, std::move(attributes));
    for (int i = 0; i < loop.output_count(); ++i) {
        rewriter.replace(loop.outputs[i], results[i]);
    }
    return true;
}

}  // namespace onnxlite::detail
