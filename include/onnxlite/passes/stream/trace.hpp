// Follows time through a lowered graph without changing it, and refuses the first node that cannot stream.
#pragma once

#include "onnxlite/passes/stream/along_time.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class TimeTrace {
    using Kind = Move::Kind;
    using Role = Flow::Role;

public:
    constexpr TimeTrace(const Graph& graph, Error& error)
        : probes(graph), state(graph), flows(static_cast<size_t>(graph.values.size())), graph_(graph), error_(error) {}

    constexpr void start_at(ValueId input, int axis) {
        flows[input] = {Role::Frames, axis};
        probes.set_length(input, axis);
    }

    ONNXLITE_COLD constexpr bool follow() {
        const Vector<NodeId>& nodes = graph_.blocks[Graph::main].nodes;
        for (const NodeId id : nodes) {
            if (!follow(graph_.nodes[id])) {
                return false;
            }
        }
        for (size_t i = 0; i < nodes.size(); ++i) {
            const Node& node = graph_.nodes[nodes[i]];
            if (moves[i].kind == Kind::Pad && state.history_of(node.output()) == &node && moves[i].input == 1 &&
                !state.is_returned(node)) {
                return refuse(node, "it puts an input in front of the signal, and no output returns its last frames");
            }
        }
        return true;
    }

    constexpr TracedNode<> view_of(const Node& node) { return {node, probes, flows, error_}; }

    ONNXLITE_COLD constexpr bool refuse(const Node& node, const char* reason) const {
        return fail(error_, ErrorCode::Unsupported, "cannot stream ", &node, ": ", reason);
    }

    Probes<> probes;
    HandWrittenState<> state;
    Vector<Flow> flows;  ///< For each value.
    Vector<Move> moves;  ///< For each node of the main block, in order.
    int64_t step = 1;    ///< The fewest frames of input for which every value gets a whole number of frames.

private:
    ONNXLITE_COLD constexpr bool follow(const Node& node) {
        const Role role = highest_role(node.inputs);
        if (!node.subgraphs.empty() && (role != Role::Steady || highest_role(node.captures) != Role::Steady)) {
            return refuse(node, "time cannot be followed through a subgraph");
        }
        if (!probes.infer(node, error_)) {
            return fail(error_, error_.code(), "cannot stream a model that does not take a signal of ",
                        Probes<>::length, " frames: ", error_.message());
        }
        const Move move = move_of(node, role);
        moves.push_back(move);
        if (move.kind == Kind::Refused) {
            return refuse(node, move.obstacle);
        }
        if (move.kind == Kind::Steady || move.kind == Kind::Known) {
            return true;
        }
        if (move.kind == Kind::Dropped) {
            set_outputs(node, {role == Role::Length || reads_shape(node) ? Role::Length : Role::Final});
            return true;
        }
        return pass_on(node, move);
    }

    static constexpr bool reads_shape(const Node& node) { return node.is("Shape") || node.is("Size"); }

    constexpr Role highest_role(const Vector<ValueId>& ids) const {
        Role role = Role::Steady;
        for (const ValueId id : ids) {
            role = id != none && flows[id].role > role ? flows[id].role : role;
        }
        return role;
    }

    ONNXLITE_COLD constexpr Move move_of(const Node& node, Role role) {
        if (role == Role::Steady) {
            return {Kind::Steady};
        }
        if (node.output_count() == 1 && probes.agree_on(node.output())) {
            return {Kind::Known};
        }
        if (role == Role::Length || reads_shape(node) || (role == Role::Final && state.only_returns(node))) {
            return {Kind::Dropped};
        }
        for (const ValueId id : node.inputs) {
            if (id != none && flows[id].role == Role::Final) {
                return Move::refused("it reads a state that is only known once the signal has ended");
            }
        }
        for (const Vector<ValueId>* ids : {&node.inputs, &node.outputs}) {
            for (const ValueId id : *ids) {
                if (id != none && !(probes.shorter.read(id).is_concrete() && probes.longer.read(id).is_concrete())) {
                    return Move::refused("one of its shapes depends on data");
                }
                if (id != none && ids == &node.outputs && probes.shorter.read(id).count() == 0) {
                    return Move::refused("its output is empty");
                }
            }
        }
        const TracedNode<> traced = view_of(node);
        return AlongTime<>(traced, state).move();
    }

    constexpr void set_outputs(const Node& node, const Flow& flow) {
        for (const ValueId id : node.outputs) {
            if (id != none) {
                flows[id] = flow;
            }
        }
    }

    ONNXLITE_COLD constexpr bool pass_on(const Node& node, const Move& move) {
        const Flow source = flows[node.input(move.input)];
        for (const ValueId id : node.inputs) {
            if (id != none && flows[id].role == Role::Frames &&
                (flows[id].frames != source.frames || flows[id].per != source.per)) {
                return refuse(node, "its inputs run at different rates");
            }
        }
        if (std::max({move.before, -move.before, move.extent, move.down, move.up}) > most_stream_frames) {
            return refuse(node, too_long);
        }
        const int64_t common = std::gcd(source.frames * move.up, source.per * move.down);
        const Flow flow{Role::Frames, move.axis, source.frames * move.up / common, source.per * move.down / common};
        step = flow.per <= most_stream_frames ? std::lcm(step, flow.per) : flow.per;
        if (step > most_stream_frames || flow.frames > most_stream_frames) {
            return refuse(node, too_long);
        }
        set_outputs(node, flow);
        if (move.kind == Kind::Recurrent) {
            set_states(node, flow);
        }
        for (const ValueId id : node.outputs) {
            if (id != none && flows[id].role == Role::Frames && !grows_along_time_alone(id)) {
                return refuse(node, "the length of its output does not follow that of the signal");
            }
        }
        return true;
    }

    /// A layer that takes time for its batch has last states for each frame.
    constexpr void set_states(const Node& node, Flow flow) {
        flow.axis = flows[node.input(0)].axis;
        flow.role = flow.axis == (node.attributes.flag("layout") ? 1 : 0) ? Role::Final : Role::Frames;
        for (int index = recurrent_operand::final_h; index < node.output_count(); ++index) {
            if (node.outputs[index] != none) {
                flows[node.outputs[index]] = flow;
            }
        }
    }

    constexpr bool grows_along_time_alone(ValueId id) const {
        const Dims& shorter = probes.shorter.read(id).dims;
        const Dims& longer = probes.longer.read(id).dims;
        for (int axis = 0; probes.is_free && axis < shorter.size(); ++axis) {
            if (axis == flows[id].axis ? shorter[axis].value() >= longer[axis].value()
                                       : shorter[axis] != longer[axis]) {
                return false;
            }
        }
        return true;
    }

    static constexpr const char* too_long = "its window, its padding or the step that it needs exceeds 2^24 frames";

    const Graph& graph_;
    Error& error_;
};

}  // namespace onnxlite::detail
