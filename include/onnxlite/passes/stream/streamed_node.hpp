// Writes one node of the whole signal's graph again, for a few frames at a time.
#pragma once

#include "onnxlite/passes/stream/block_operands.hpp"
#include "onnxlite/passes/stream/trace.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class StreamedNode {
    using Kind = Move::Kind;
    using Ids = Vector<ValueId>;

public:
    /// `signals` has one for each value of the old graph, and gets those of the node's outputs.
    constexpr StreamedNode(Lowering& lowering, const Node& node, const Move& move, TimeTrace<>& trace,
                           SignalEditor<>& editor, Vector<Signal>& signals)
        : rewriter_(lowering, node),
          traced_(trace.view_of(node)),
          state_(trace.state),
          node_(node),
          move_(move),
          editor_(editor),
          signals_(signals),
          source_(signal_of(move.input)),
          attributes_(node_.attributes) {
        for (int index = 0; index < node_.input_count(); ++index) {
            inputs_.push_back(signal_of(index).value);
        }
    }

    ONNXLITE_COLD constexpr void write() {
        switch (move_.kind) {
            case Kind::PerFrame:
                return per_frame();
            case Kind::Reshape:
                return reshape();
            case Kind::Slice:
                return slice();
            case Kind::Pad:
                return pad();
            case Kind::Window:
                return window();
            case Kind::Overlap:
                return overlap();
            case Kind::Recurrent:
                return recurrent();
            default:
                return finish(add_like());
        }
    }

private:
    constexpr Signal signal_of(int index) const {
        return node_.input(index) == none ? Signal() : signals_[node_.input(index)];
    }

    constexpr Ids add_like() { return rewriter_.add_like(node_, std::move(inputs_), std::move(attributes_)); }

    /// `source_` has become what the outputs are, but for their value, their axis and their rate.
    ONNXLITE_COLD constexpr void finish(const Ids& results) {
        source_.frames_per_step = source_.frames_per_step * move_.up / move_.down;
        for (size_t i = 0; i < results.size(); ++i) {
            if (const ValueId old = node_.output(static_cast<int>(i)); old != none) {
                source_.value = results[i];
                source_.axis = traced_.flow_of(old).axis;
                signals_[old] = source_;
            }
        }
    }

    constexpr ValueId fill_from(int index) const {
        return traced_.is_zeros(node_.input(index)) ? none : inputs_[index];
    }

    ONNXLITE_COLD constexpr void per_frame() {
        const bool keeps_padding = (node_.op->schema->selects && move_.input == 0) || node_.is("Split") ||
                                   (node_.is("Cast") && source_.fill == none);
        if (keeps_padding) {
            return finish(add_like());
        }
        int64_t start = 0;
        for (int index = 0; index < node_.input_count(); ++index) {
            start = traced_.flows(index) ? std::max(start, signal_of(index).start - signal_of(index).padding) : start;
        }
        source_ = editor_.settled(rewriter_, source_, start);
        for (int index = 0; index < node_.input_count(); ++index) {
            if (traced_.flows(index)) {
                inputs_[index] = node_.inputs[index] == node_.inputs[move_.input]
                                     ? source_.value
                                     : editor_.settled(rewriter_, signal_of(index), start).value;
            } else if (index >= move_.first_broadcast && traced_.has_input(index)) {
                inputs_[index] = repeated(node_.inputs[index]);
            }
        }
        source_.start *= move_.up;
        guard_checked_operand();
        finish(add_like());
    }

    /// A run that fills its plan partly must not fail on an index or a divisor in the frames that it leaves out.
    ONNXLITE_COLD constexpr void guard_checked_operand() {
        const bool divides = node_.is("Div") || node_.is("Mod");
        const DataType type = traced_.input(1).type;
        if (rewriter_.graph().fills_partly && (divides || node_.is("Gather")) && traced_.flows(1) && !is_real(type)) {
            const ValueId harmless = divides ? rewriter_.number(type, 1) : none;
            inputs_[1] =
                editor_.fill_unfilled(rewriter_, {.value = inputs_[1], .axis = traced_.time(1), .fill = harmless});
        }
    }

    /// An operand that was repeated for the whole signal. Only a Concat needs it once for each frame.
    ONNXLITE_COLD constexpr ValueId repeated(ValueId old) {
        Shape shape = traced_.info(old).shape();
        const int axis = move_.axis - (traced_.output().rank() - shape.rank());
        const ValueId once = traced_.repeated_value(old, axis);
        if (once == old && !node_.is("Concat")) {
            return signals_[old].value;
        }
        shape[axis] = 1;
        ValueId sizes = rewriter_.ints(shape);
        if (node_.is("Concat")) {
            const ValueId frames = rewriter_.add("Shape", {source_.value}, {{"start", axis}, {"end", axis + 1}});
            const std::span<const int64_t> all(std::as_const(shape).begin(), static_cast<size_t>(shape.rank()));
            const ValueId earlier = rewriter_.ints(all.first(static_cast<size_t>(axis)));
            const ValueId later = rewriter_.ints(all.subspan(static_cast<size_t>(axis) + 1));
            sizes = rewriter_.add("Concat", {earlier, frames, later}, {{"axis", 0}});
        }
        return rewriter_.add("Expand", {signals_[once].value, sizes});
    }

    ONNXLITE_COLD constexpr void reshape() {
        if (move_.up != move_.down) {
            source_ = editor_.aligned(rewriter_, source_, move_.down);
            source_.start = source_.start / move_.down * move_.up;
        }
        // The rules know what these two do to a layout.
        if ((node_.is("Squeeze") || node_.is("Unsqueeze")) && traced_.int_list(1, "axes").size() > 0) {
            return finish(add_like());
        }
        Shape shape = traced_.output().shape();
        shape[move_.axis] = node_.is("Expand") ? 1 : -1;
        const OpName name = node_.is("Expand") ? OpName("Expand") : OpName("Reshape");
        finish({rewriter_.add(name, {source_.value, rewriter_.ints(shape)})});
    }

    /// A crop along time is no work: it only moves the start.
    ONNXLITE_COLD constexpr void slice() {
        source_ = editor_.padded(rewriter_, source_, -move_.before);
        if (move_.down > 1) {
            source_ = editor_.settled(rewriter_, source_);
        }
        const ValueId result = add_block_slice(rewriter_, traced_, source_);
        source_.start /= move_.down;
        finish({result});
    }

    /// A Pad, or a Concat that does the same.
    ONNXLITE_COLD constexpr void pad() {
        ValueId fill = none;
        if (node_.is("Pad")) {
            fill = fill_from(2);
            if (const Vector<int64_t> pads = pads_beside_time(traced_, move_.axis); !pads.empty()) {
                source_ = editor_.settled(rewriter_, source_);
                source_.value = rewriter_.add("Pad", {source_.value, rewriter_.ints(pads), fill}, attributes_);
            }
        }
        source_ = editor_.padded(rewriter_, source_, move_.before, fill);
        finish({source_.value});
    }

    constexpr ValueId fill_of_window() {
        if (node_.is("MaxPool") && move_.before > 0) {
            const DataType type = traced_.input().type;
            const double lowest_byte = type == DataType::Int8 ? -128 : 0;
            return rewriter_.number(type, is_real(type) ? -std::numeric_limits<double>::infinity() : lowest_byte);
        }
        return node_.is("onnxlite.IntegerConv") ? fill_from(2) : none;
    }

    /// The history is the least that holds a window and the padding, and lets the windows fall where they would in
    /// the whole signal.
    ONNXLITE_COLD constexpr void window() {
        const Signal padded = editor_.padded(rewriter_, source_, move_.before, fill_of_window());
        const int64_t first = padded.start - padded.padding;
        const int64_t overlap = move_.extent - move_.down;
        const int64_t length = round_up(std::max({overlap, -first, int64_t{0}}) + first, move_.down) - first;
        const bool has_surplus = length >= move_.extent || attributes_.flag("ceil_mode");
        inputs_[0] = editor_.window(rewriter_, padded, length, has_surplus ? length - overlap : 0);
        if (!node_.is("STFT")) {
            unpad_time(attributes_, window_of_layer(traced_), move_);
        }
        source_ = {.frames_per_step = source_.frames_per_step, .start = (length + first) / move_.down};
        finish(add_like());
    }

    /// A transposed convolution reads the earlier frames that reach into this run's output, and crops the rest.
    ONNXLITE_COLD constexpr void overlap() {
        const int64_t length = (move_.extent - 1) / move_.up;
        source_ = editor_.settled(rewriter_, source_);
        inputs_[0] = editor_.window(rewriter_, editor_.padded(rewriter_, source_, length), length, 0);
        crop_overlap(attributes_, window_of_layer(traced_), move_, length);
        source_.start = source_.start * move_.up + move_.before;
        finish(add_like());
    }

    ONNXLITE_COLD constexpr void recurrent() {
        namespace operand = recurrent_operand;
        const bool is_batch_first = attributes_.flag("layout");
        const bool remembers = source_.axis == (is_batch_first ? 1 : 0);
        source_ = editor_.aligned(rewriter_, source_, remembers ? source_.frames_per_step : 1);
        inputs_.resize(std::max<size_t>(inputs_.size(), node_.is("LSTM") ? 7 : 6), none);
        inputs_[0] = source_.value;
        inputs_[int{operand::lengths}] = none;
        const int states = node_.is("LSTM") ? 2 : 1;
        const size_t first_tie = editor_.ties.size();
        for (int i = 0; i < states; ++i) {
            inputs_[operand::initial_h + i] =
                remembers ? add_recurrent_state(operand::initial_h + i, is_batch_first) : none;
        }
        const Ids results = rewriter_.add_with_outputs({node_.domain, node_.op_type}, std::move(inputs_),
                                                       std::move(attributes_), 1 + states);
        for (size_t i = first_tie; i < editor_.ties.size(); ++i) {
            editor_.ties[i].output = results[operand::final_h + i - first_tie];
        }
        finish(results);
    }

    /// Until the signal starts, each run begins from the layer's first state.
    ONNXLITE_COLD constexpr ValueId add_recurrent_state(int index, bool is_batch_first) {
        const Dim batch = traced_.input().dims[is_batch_first ? 0 : 1];
        const Dim hidden = traced_.input(recurrent_operand::r).dims[2];
        const ValueId state = editor_.add_input({}, traced_.input().type,
                                                is_batch_first ? Dims{batch, 1, hidden} : Dims{1, batch, hidden});
        editor_.ties.push_back({state});
        editor_.is_padded = true;
        const ValueId first = state_.is_state(state_.input_behind(node_.input(index))) ? none : fill_from(index);
        if (source_.start > 0) {
            editor_.restarts.push_back(source_.start / source_.frames_per_step);
        } else if (first == none) {
            return state;
        }
        const Signal along_directions{state, is_batch_first ? 1 : 0, source_.frames_per_step, 0, 0, first};
        return editor_.fill_before(rewriter_, along_directions, state, source_.start + 1);
    }

    Rewriter rewriter_;
    const TracedNode<> traced_;
    const HandWrittenState<>& state_;
    const Node& node_;
    const Move& move_;
    SignalEditor<>& editor_;
    Vector<Signal>& signals_;
    Signal source_;
    Ids inputs_;
    Attributes attributes_;
};

}  // namespace onnxlite::detail
