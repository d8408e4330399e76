// Writes the ports and the nodes of a stream in place of those of the whole signal.
#pragma once

#include "onnxlite/graph/prune.hpp"
#include "onnxlite/passes/stream/streamed_node.hpp"

namespace onnxlite::detail {

/// Rewrites a graph whose trace has succeeded.
ONNXLITE_LAZY
class StreamWriter {
public:
    constexpr StreamWriter(Lowering& lowering, TimeTrace<>& trace, StreamFacts& facts)
        : editor(lowering.graph()), lowering_(lowering), graph_(lowering.graph()), trace_(trace), facts_(facts) {
        port_.block = Graph::main;
        port_.source.op_type = "Transpose";
        for (ValueId id = 0; id < graph_.values.size(); ++id) {
            signals_.push_back({id});
        }
    }

    /// The port has the steps of a run, then the frames of a step if there are several, then the frame.
    ONNXLITE_COLD constexpr ValueId add_input(ValueId old, int axis) {
        const Value& declared = graph_.values[old];
        const StreamPort port = port_of(declared.name, declared.info, axis, trace_.step);
        facts_.inputs.push_back(port);
        const int place = port.frame.count(0, axis) == 1 ? axis : 0;
        Dims dims;
        dims.append(port.frame);
        dims = with_axis_inserted(trace_.step > 1 ? with_axis_inserted(dims, place, trace_.step) : dims, place,
                                  Dim::frames());
        const ValueId input = editor.add_input(port.name, port.type, dims);
        Rewriter rewriter(lowering_, port_);
        ValueId value = input;
        if (trace_.step > 1) {
            value = rewriter.add("Reshape", {value, rewriter.ints(with_axis_inserted(port.frame, place, -1))});
        }
        signals_[old] = {move_axis(value, place, axis), axis, trace_.step};
        return input;
    }

    ONNXLITE_COLD constexpr bool write_nodes() {
        const Vector<NodeId>& nodes = graph_.blocks[Graph::main].nodes;
        for (size_t i = 0; i < nodes.size(); ++i) {
            collect_nodes();
            Node& node = graph_.nodes[nodes[i]];
            const Move& move = trace_.moves[i];
            node.is_dead = move.kind != Move::Kind::Steady || reads_new_values(node);
            if (!node.is_dead) {
                order_.push_back(nodes[i]);
            } else if (move.kind == Move::Kind::Known) {
                signals_[node.output()].value = graph_.add_literal(trace_.probes.shorter.read(node.output()));
            } else if (move.kind != Move::Kind::Dropped) {
                StreamedNode<>(lowering_, node, move, trace_, editor, signals_).write();
            }
            if (lowering_.has_failed() || !check_delays(node)) {
                return false;
            }
        }
        return true;
    }

    ONNXLITE_COLD constexpr ValueId add_output(std::string_view name, ValueId old) {
        Rewriter rewriter(lowering_, port_);
        const Signal signal = editor.settled(rewriter, signals_[old]);
        StreamPort port = port_of(name, trace_.probes.shorter.read(old), signal.axis, signal.frames_per_step);
        port.delay = signal.start;
        facts_.outputs.push_back(port);
        return port.frame.count(0, port.axis) == 1 ? signal.value : move_axis(signal.value, port.axis, 0);
    }

    /// Call once the block has its new inputs and outputs.
    ONNXLITE_COLD constexpr void finish() {
        collect_nodes();
        graph_.blocks[Graph::main].nodes = std::move(order_);
        // Subgraphs still name the steady values that were written again.
        for (ValueId id = 0; id < static_cast<ValueId>(signals_.size()); ++id) {
            if (trace_.flows[id].role == Flow::Role::Steady && signals_[id].value != id) {
                graph_.values[id].replaced_by = signals_[id].value;
            }
        }
        prune(graph_);
    }

    SignalEditor<> editor;

private:
    static constexpr StreamPort port_of(std::string_view name, const TensorInfo& info, int axis, int64_t frames) {
        return {name, info.type, with_axis_removed(info.shape(), axis), axis, frames};
    }

    ONNXLITE_COLD constexpr ValueId move_axis(ValueId value, int from, int to) {
        Rewriter rewriter(lowering_, port_);
        Shape others;
        for (int axis = 0; axis < rewriter.info(value).rank(); ++axis) {
            if (axis != from) {
                others.push_back(axis);
            }
        }
        return from == to ? value
                          : rewriter.add("Transpose", {value}, {{"perm", with_axis_inserted(others, to, from)}});
    }

    constexpr void collect_nodes() {
        const Vector<NodeId> added = lowering_.take_kept();
        for (const NodeId id : added) {
            order_.push_back(id);
        }
    }

    constexpr bool reads_new_values(const Node& node) const {
        for (const ValueId id : node.inputs) {
            if (id != none && signals_[id].value != id) {
                return true;
            }
        }
        return false;
    }

    constexpr bool check_delays(const Node& node) const {
        for (const ValueId id : node.outputs) {
            if (id != none && std::max({signals_[id].start, signals_[id].padding, signals_[id].frames_per_step}) >
                                  most_stream_frames) {
                return trace_.refuse(node, "its delay, its padding or its step exceeds 2^24 frames");
            }
        }
        return true;
    }

    Lowering& lowering_;
    Graph& graph_;
    TimeTrace<>& trace_;
    StreamFacts& facts_;
    Node port_;  // Stands in as the origin of the nodes at the ports.
    Vector<Signal> signals_;
    Vector<NodeId> order_;
};

}  // namespace onnxlite::detail
