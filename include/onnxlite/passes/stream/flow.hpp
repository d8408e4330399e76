// How each value of a graph depends on time, and the view of one node from which that is worked out.
#pragma once

#include "onnxlite/ops/api/infer_context.hpp"
#include "onnxlite/passes/stream/facts.hpp"

namespace onnxlite::detail {

struct Flow {
    enum class Role : uint8_t {
        Steady,  ///< The same for any signal: weights, and inputs without time.
        Length,  ///< Computed from the length of the signal.
        Final,   ///< The state that is left when the signal ends.
        Frames,  ///< Runs along time.
    };

    Role role = Role::Steady;
    int axis = none;
    int64_t frames = 1;  ///< It has this many frames
    int64_t per = 1;     ///< for this many of the input.
};

/// What a node does along time.
struct Move {
    enum class Kind : uint8_t {
        Refused,
        Steady,
        Known,
        Dropped,
        PerFrame,
        Reshape,
        Slice,
        Pad,
        Window,
        Overlap,
        Recurrent
    };

    Kind kind = Kind::Refused;
    int axis = none;                                        ///< Of time in its outputs.
    int input = 0;                                          ///< One that runs along time.
    int64_t before = 0;                                     ///< The frames that it pads in front, or crops there.
    int64_t extent = 1;                                     ///< Of its window.
    int64_t down = 1;                                       ///< For this many frames that it reads,
    int64_t up = 1;                                         ///< it gives this many.
    int first_broadcast = std::numeric_limits<int>::max();  ///< Its inputs from here on broadcast against the output.
    const char* obstacle = "";

    static constexpr Move refused(const char* reason) { return {.obstacle = reason}; }
    static constexpr Move per_frame(int axis, int input = 0) { return {Kind::PerFrame, axis, input}; }
};

/// The graph's shapes for a whole signal. Where its length is free they are inferred for two lengths, which turns the
/// shape arithmetic of exporters into numbers, and shows which of those depend on the length.
ONNXLITE_LAZY
class Probes {
public:
    /// Most strides divide it, and twice as much is still exact in a float.
    static constexpr int64_t length = int64_t{1024} * 9 * 25 * 7;

    constexpr explicit Probes(const Graph& graph)
        : shorter(InfoStore::beside(graph)), longer(InfoStore::beside(graph)) {}

    constexpr void set_length(ValueId input, int axis) {
        const TensorInfo& declared = shorter.graph().values[input].info;
        is_free = !declared.dims[axis].is_known();
        if (is_free) {
            (shorter.write(input) = declared).dims[axis] = length;
            (longer.write(input) = declared).dims[axis] = 2 * length;
        }
    }

    constexpr bool infer(const Node& node, Error& error) {
        for (const ValueId id : node.inputs) {
            if (id != none && shorter.has_changed(id)) {
                return infer_node(node, shorter, error) && infer_node(node, longer, error);
            }
        }
        return true;
    }

    /// Its elements are known, and do not depend on the length.
    constexpr bool agree_on(ValueId id) const {
        const TensorInfo& a = shorter.read(id);
        const TensorInfo& b = longer.read(id);
        return a.is_known() && b.is_known() && a.dims == b.dims &&
               std::equal(a.values.begin(), a.values.end(), b.values.begin());
    }

    InfoStore shorter;
    InfoStore longer;
    bool is_free = false;
};

/// A node with the shapes of the shorter signal.
ONNXLITE_LAZY
class TracedNode : public NodeContext {
public:
    constexpr TracedNode(const Node& traced, Probes<>& probes, const Vector<Flow>& flows, Error& error)
        : NodeContext({&traced, &probes.shorter, &error}),
          node(traced),
          longer({&traced, &probes.longer, &error}),
          probes_(probes),
          flows_(flows) {}

    constexpr const Graph& graph() const { return probes_.shorter.graph(); }
    constexpr const TensorInfo& info(ValueId id) const { return probes_.shorter.read(id); }
    constexpr const TensorInfo& output(int index = 0) const { return info(node.output(index)); }
    constexpr Flow flow_of(ValueId id) const { return id == none ? Flow() : flows_[id]; }
    constexpr bool flows(int index) const { return flow_of(node.input(index)).role == Flow::Role::Frames; }
    constexpr int time(int index = 0) const { return flow_of(node.input(index)).axis; }
    constexpr bool is_steady(ValueId id) const { return flow_of(id).role == Flow::Role::Steady; }

    /// The first axis of the output whose size follows the length, or `none` where the model fixes the length.
    constexpr int growing_axis() const {
        const Dims& other = probes_.longer.read(node.output()).dims;
        for (int axis = 0; axis < other.size(); ++axis) {
            if (output().dims[axis] != other[axis]) {
                return axis;
            }
        }
        return none;
    }

    constexpr bool are_steady_from(int first) const {
        for (int index = first; index < node.input_count(); ++index) {
            if (!is_steady(node.inputs[index])) {
                return false;
            }
        }
        return true;
    }

    /// The node that computes a value, or null.
    constexpr const Node* producer(ValueId id) const {
        const NodeId index = id == none ? none : graph().values[id].producer;
        return index != none ? &graph().nodes[index] : nullptr;
    }

    /// Provably so, whatever weights are loaded later. An input that is left out counts.
    ONNXLITE_COLD constexpr bool is_zeros(ValueId id) const {
        for (const Node* source = producer(id); source != nullptr && only_repeats(*source); source = producer(id)) {
            id = source->input(0);
        }
        if (id == none || info(id).is_known()) {
            return std::all_of(info(id).values.begin(), info(id).values.end(), [](Dim value) { return value == 0; });
        }
        if (graph().values[id].constant == none || graph().constant_of(id).is_replaceable) {
            return false;
        }
        const std::string_view bytes = graph().constant_of(id).in_place();
        return !bytes.empty() && bytes.find_first_not_of('\0') == std::string_view::npos;
    }

    /// An operand that has no time itself, but is or could be repeated along that axis: the steady value that it
    /// repeats, or `none`. A knob is joined to each frame in this way.
    ONNXLITE_COLD constexpr ValueId repeated_value(ValueId id, int axis) const {
        const Dims& dims = info(id).dims;
        if (is_steady(id) && (axis < 0 || dims[axis] == 1)) {
            return id;
        }
        const Node* source = producer(id);
        if (axis < 0 || source == nullptr || !(source->is("Expand") || source->is("Tile")) ||
            !is_steady(source->input(0))) {
            return none;
        }
        const Dims& given = info(source->input(0)).dims;
        for (int at = 0, to = dims.size() - given.size(); at < given.size(); ++at, ++to) {
            if (given[at] != 1 && (to == axis || given[at] != dims[to])) {
                return none;
            }
        }
        return source->input(0);
    }

    const Node& node;
    const NodeContext longer;

private:
    static constexpr bool only_repeats(const Node& source) {
        return source.kind != 0 && (source.op->schema->selects || source.is("Expand") || source.is("Tile"));
    }

    const Probes<>& probes_;
    const Vector<Flow>& flows_;
};

}  // namespace onnxlite::detail
