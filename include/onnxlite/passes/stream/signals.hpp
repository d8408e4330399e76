// The values of a stream, and the nodes that give them their past.
#pragma once

#include "onnxlite/ops/api/rewriter.hpp"
#include "onnxlite/ops/shape/before_start.hpp"
#include "onnxlite/passes/stream/facts.hpp"

namespace onnxlite::detail {

inline constexpr int64_t to_the_end = std::numeric_limits<int64_t>::max();

/// What stands for a value of the whole signal. Frame `start + i` of the stream is frame `padding + i` of that value.
/// The frames before `start` are not the value's, and its first `padding` frames are all `fill`. Those are left
/// unwritten for as long as possible: the history of the next window holds them, at no cost and with no delay.
struct Signal {
    ValueId value = none;
    int axis = none;
    int64_t frames_per_step = 0;
    int64_t start = 0;
    int64_t padding = 0;
    ValueId fill = none;  ///< `none` for zeros.
};

/// An output of the graph that is the next run's input.
struct StreamTie {
    ValueId input = none;
    ValueId output = none;
};

ONNXLITE_LAZY
class SignalEditor {
public:
    constexpr explicit SignalEditor(Graph& graph) : graph_(graph) {}

    ONNXLITE_COLD constexpr ValueId add_input(std::string_view name, DataType type, const Dims& dims) {
        const ValueId id = graph_.add_value(name);
        graph_.values[id].info.type = type;
        graph_.values[id].info.set_shape(dims);
        return id;
    }

    /// The signal after `length` earlier frames, less its last `unused`. Padding that those reach is written.
    ONNXLITE_COLD constexpr ValueId window(Rewriter& rewriter, const Signal& signal, int64_t length, int64_t unused) {
        is_padded = is_padded || signal.padding > 0;
        ValueId value = signal.value;
        // History starts as zeros, so it is enough that nothing else enters it early.
        if (signal.padding > 0 && signal.fill == none && signal.start > 0) {
            value = fill_before(rewriter, signal, value, signal.start);
        }
        if (length > 0) {
            Dims dims = rewriter.info(value).dims;
            dims[signal.axis] = length;
            const ValueId state = add_input({}, rewriter.info(value).type, dims);
            value = rewriter.add("Concat", {state, value}, {{"axis", signal.axis}});
            ties.push_back({state, slice(rewriter, value, signal.axis, -length, to_the_end)});
        }
        if (signal.padding > 0 && signal.fill != none) {
            value = fill_before(rewriter, signal, value, signal.start + length);
        }
        return unused > 0 ? slice(rewriter, value, signal.axis, 0, -unused) : value;
    }

    /// With its padding written, and starting no earlier than `least_start`.
    ONNXLITE_COLD constexpr Signal settled(Rewriter& rewriter, const Signal& signal, int64_t least_start = 0) {
        const int64_t first = signal.start - signal.padding;
        const int64_t wait = std::max<int64_t>(least_start - first, 0);
        return {window(rewriter, signal, wait, wait), signal.axis, signal.frames_per_step, first + wait};
    }

    /// Settled, and starting at a multiple of that many frames.
    constexpr Signal aligned(Rewriter& rewriter, const Signal& signal, int64_t frames) {
        return settled(rewriter, signal, round_up(std::max<int64_t>(signal.start - signal.padding, 0), frames));
    }

    /// With frames in front, or without its first ones if `count` is negative.
    ONNXLITE_COLD constexpr Signal padded(Rewriter& rewriter, Signal signal, int64_t count, ValueId fill = none) {
        if (count > 0) {
            signal = signal.padding > 0 && signal.fill != fill ? settled(rewriter, signal) : signal;
            signal.fill = fill;
        }
        signal.start += std::max<int64_t>(-count - signal.padding, 0);
        signal.padding = std::max<int64_t>(signal.padding + count, 0);
        return signal;
    }

    /// `value` has the signal's axis and rate.
    ONNXLITE_COLD constexpr ValueId fill_before(Rewriter& rewriter, const Signal& signal, ValueId value,
                                                int64_t start) {
        return add_fill(rewriter, signal, value, {start, signal.frames_per_step});
    }

    /// The signal with its `fill` in the frames that a run leaves out.
    constexpr ValueId fill_unfilled(Rewriter& rewriter, const Signal& signal) {
        return add_fill(rewriter, signal, signal.value, {.covers_unfilled = true});
    }

    Vector<StreamTie> ties;
    Vector<int64_t> restarts;  ///< The steps at which recurrent layers get their first frames.
    ValueId position = none;
    bool is_padded = false;  ///< Something depends on where the signal starts.

private:
    ONNXLITE_COLD constexpr ValueId add_fill(Rewriter& rewriter, const Signal& signal, ValueId value,
                                             const BeforeStart::Spec& spec) {
        if (position == none) {
            position = add_input(stream_position_name, DataType::Int64, {1});
        }
        return rewriter.add<BeforeStart>({value, position, signal.fill}, spec, {{"axis", signal.axis}});
    }

    static constexpr ValueId slice(Rewriter& rewriter, ValueId value, int axis, int64_t first, int64_t end) {
        return rewriter.add("Slice", {value, rewriter.ints({first}), rewriter.ints({end}), rewriter.ints({axis})});
    }

    Graph& graph_;
};

}  // namespace onnxlite::detail
