// Finds state that a model spells as `window = Concat(state, recent)` and `next = Slice(window, the last rows)`, and
// leaves it to the executor as a History. A run then copies what it reads and adds, and not all that is kept.
#pragma once

#include "onnxlite/ops/shape/read_history.hpp"
#include "onnxlite/ops/shape/transpose.hpp"
#include "onnxlite/ops/shared/window.hpp"

namespace onnxlite::detail {

/// Whether a Slice takes the last `length` rows along `axis`, and all of every other axis.
ONNXLITE_COLD constexpr bool takes_last_rows(const Rewriter& rewriter, const Node& slice, int axis, Dim length) {
    const TensorInfo& window = rewriter.info(slice.input(0));
    const IntList starts = rewriter.int_list_of(slice, 1, "starts");
    const IntList ends = rewriter.int_list_of(slice, 2, "ends");
    const IntList axes = rewriter.int_list_of(slice, 3, "axes");
    const IntList steps = rewriter.int_list_of(slice, 4, {});
    bool is_cut = false;
    if (!starts.is_known() || !ends.is_known() || !axes.is_known() || !steps.is_known()) {
        return false;
    }
    for (int i = 0; i < starts.size(); ++i) {
        const int64_t along = axes.is_present() ? (axes[i].value() + window.rank()) % window.rank() : i;
        const Dim size = window.dims[along];
        const bool starts_well = along == axis ? starts[i] == 0 - length || starts[i] == size - length : starts[i] == 0;
        const int64_t end = size.is_known() ? size.value() : std::numeric_limits<int32_t>::max();
        if (!starts_well || ends[i].value() < end || (steps.is_present() && steps[i] != 1)) {
            return false;
        }
        is_cut = is_cut || along == axis;
    }
    return is_cut;
}

/// The tie whose input only this Concat reads, and whose output is the end of its result. Null if there is none.
ONNXLITE_COLD constexpr Tie* tie_of_window(Rewriter& rewriter, int axis) {
    Graph& graph = rewriter.graph();
    const Block& main = graph.blocks[Graph::main];
    for (Tie& tie : graph.ties) {
        if (main.inputs[tie.input] != rewriter.in(0)) {
            continue;
        }
        const Node* slice = rewriter.sole_producer(main.outputs[tie.output], "Slice");
        size_t sharing = 0;
        for (const Tie& other : graph.ties) {
            sharing += other.output == tie.output || other.input == tie.input ? 1 : 0;
        }
        const bool matches = slice != nullptr && sharing == 1 && graph.resolve(slice->input(0)) == rewriter.out() &&
                             takes_last_rows(rewriter, *slice, axis, rewriter.input(0).dims[axis]);
        return matches && rewriter.readers(rewriter.in(0)) == 1 ? &tie : nullptr;
    }
    return nullptr;
}

ONNXLITE_COLD constexpr bool is_convolved(Rewriter& rewriter) {
    const Graph& graph = rewriter.graph();
    // Nodes are numbered in the order of the file, so the readers nearly always follow soon.
    const NodeId first = graph.values[rewriter.out()].producer;
    int unseen = rewriter.readers(rewriter.out());
    for (NodeId step = 1; step < graph.nodes.size() && unseen > 0; ++step) {
        const Node& node = graph.nodes[(first + step) % graph.nodes.size()];
        if (!node.is_dead && graph.resolve(node.input(0)) == rewriter.out()) {
            --unseen;
            if (node.is("Conv")) {
                return true;
            }
        }
    }
    return false;
}

ONNXLITE_COLD constexpr History choose_history(Rewriter& rewriter, int axis) {
    constexpr int64_t shortest_ring = 16;  // Fewer rows are as quick to shift.
    const TensorInfo& state = rewriter.input(0);
    const Shape shape = state.shape();
    const auto size = [](int64_t count) { return static_cast<size_t>(count); };
    History history{.is_timed = !rewriter.input(1).dims[axis].is_known(),
                    .outer = size(shape.count(0, axis)),
                    .length = size(shape[axis]),
                    .row_bytes = size(shape.count(axis + 1)) * element_size(state.type)};
    const bool may_ring = rewriter.options().keeps_rings && rewriter.has("onnxlite.ReadHistory");
    if (may_ring && state.type == DataType::Float && shape.rank() == 3 && shape[0] == 1 && axis == 2 &&
        rewriter.has("Transpose") && rewriter.has("Reshape") && is_convolved(rewriter)) {
        return {History::Kind::Ring, true, history.is_timed, 1, history.length, history.outer * sizeof(float)};
    }
    if (may_ring && history.outer == 1 && shape[axis] >= shortest_ring) {
        history.kind = History::Kind::Ring;
    } else if (rewriter.options().shifts_state) {
        history.kind = History::Kind::Shifted;
    }
    return history;
}

constexpr ValueId swap_time_and_channels(Rewriter& rewriter, ValueId id) {
    return rewriter.add("Transpose", {id}, {{"perm", {0, 2, 1}}});
}

ONNXLITE_COLD constexpr bool leave_history_to_executor(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const TensorInfo& state = rewriter.input(0);
    if (!node.is("Concat") || node.input_count() != 2 || node.block != Graph::main || !state.is_concrete() ||
        state.count() == 0 || has_indirect_elements(state.type) || rewriter.input(1).rank() != state.rank()) {
        return false;
    }
    const auto axis = static_cast<int>((node.attributes.integer("axis", 1) + state.rank()) % state.rank());
    Tie* tie = rewriter.input(1).dims[axis] == 0 ? nullptr : tie_of_window(rewriter, axis);
    const History history = tie != nullptr ? choose_history(rewriter, axis) : History();
    if (history.kind == History::Kind::None) {
        return false;
    }
    tie->history = history;
    Graph& graph = rewriter.graph();
    const ValueId next = graph.resolve(graph.blocks[Graph::main].outputs[tie->output]);
    const bool is_transposed = tie->history.is_transposed;
    const ValueId recent = is_transposed ? swap_time_and_channels(rewriter, rewriter.in(1)) : rewriter.in(1);
    rewriter.replace(next, recent);
    if (tie->history.kind == History::Kind::Shifted) {
        return true;
    }
    // The input keeps ONNX's shape, and only its elements have another order.
    const Shape shape = state.shape();
    const ValueId past = is_transposed
                             ? rewriter.add("Reshape", {rewriter.in(0), rewriter.ints({1, shape[2], shape[1]})})
                             : rewriter.in(0);
    const ValueId window =
        rewriter.add<ReadHistory>({past, recent}, {is_transposed ? 1 : axis, 0, tie->history.is_timed});
    return rewriter.replace(rewriter.out(), is_transposed ? swap_time_and_channels(rewriter, window) : window);
}

/// A dilated convolution reads few rows of a long history. Those become an image with a line for each tap.
ONNXLITE_COLD constexpr bool read_only_taps(Rewriter& rewriter) {
    const Node& conv = rewriter.node();
    const Node* swap = conv.is("Conv") ? rewriter.producer(rewriter.in(), "Transpose") : nullptr;
    const Node* read = swap != nullptr ? rewriter.producer(swap->input(0), "onnxlite.ReadHistory") : nullptr;
    if (read == nullptr || rewriter.input().rank() != 3 || !rewriter.input(1).is_concrete() ||
        !(ops::Transpose::permutation(swap->attributes, 3) == Shape{0, 2, 1}) || !rewriter.has("Reshape") ||
        !rewriter.has("Squeeze")) {
        return false;
    }
    const Dim length = rewriter.info(read->input(0)).dims[1];
    const Dim recent = rewriter.info(read->input(1)).dims[1];
    const Shape weights = rewriter.input(1).shape();
    const SlideAxis along = WindowReader(rewriter, {length + 1}, {weights[2]}).window().axis(0);
    ReadHistory::Spec spec = read->spec_as<ReadHistory::Spec>();
    const bool reads_fewer = along.dilation > (recent.is_known() ? recent.value() : 1);
    if (spec.axis != 1 || spec.taps != 0 || !reads_fewer || along.stride != 1 || along.pad != 0 ||
        along.pad_after != 0 || length != (weights[2] - 1) * along.dilation) {
        return false;
    }
    spec.taps = weights[2];
    const ValueId taps = rewriter.add<ReadHistory>(read->inputs, spec);
    const ValueId image = rewriter.add("Transpose", {taps}, {{"perm", {0, 3, 1, 2}}});
    const ValueId column =
        rewriter.add("Reshape", {rewriter.in(1), rewriter.ints({weights[0], weights[1], weights[2], 1})});
    const ValueId line =
        rewriter.add("Conv", {image, column, rewriter.in(2)}, {{"group", conv.attributes.integer("group", 1)}});
    return rewriter.replace(rewriter.out(), rewriter.add("Squeeze", {line, rewriter.ints({2})}));
}

}  // namespace onnxlite::detail
