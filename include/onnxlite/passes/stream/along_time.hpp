// Reads what the operators that can reach along time do there: windows, crops, pads and recurrent layers.
#pragma once

#include "onnxlite/ops/recurrent/layer.hpp"
#include "onnxlite/ops/shape/pad.hpp"
#include "onnxlite/ops/shape/slice.hpp"
#include "onnxlite/ops/shared/window.hpp"
#include "onnxlite/passes/stream/frame_by_frame.hpp"
#include "onnxlite/passes/stream/hand_written.hpp"

namespace onnxlite::detail {

constexpr bool is_recurrent_layer(const Node& node) {
    return node.is("LSTM") || node.is("GRU") || node.is("RNN");
}

constexpr bool is_sliding_pool(const Node& node) {
    return node.is("MaxPool") || node.is("AveragePool") || node.is("LpPool");
}

/// Of a convolution, a transposed one or a pool whose sizes are known.
ONNXLITE_LAZY ONNXLITE_COLD constexpr Window window_of_layer(const NodeContext& context) {
    const Node& node = node_of(context);
    const Dims kernel = is_sliding_pool(node) ? kernel_dims(context) : spatial_dims(context.input(1));
    if (node.is("ConvTranspose")) {
        return TransposedWindowReader(context, spatial_dims(context.input()), kernel).window();
    }
    return WindowReader(context, spatial_dims(context.input()), kernel).window();
}

ONNXLITE_LAZY
class AlongTime {
    using Kind = Move::Kind;
    using Frames = FrameByFrame<>;

public:
    constexpr AlongTime(const TracedNode<>& traced, HandWrittenState<>& state)
        : traced_(traced), node_(traced.node), state_(state), time_(traced.time()) {}

    /// For a node of which some input runs along time.
    ONNXLITE_COLD constexpr Move move() const {
        if (node_.is("Concat")) {
            return concat();
        }
        if (!traced_.flows(0)) {
            return Frames(traced_).move();
        }
        if (node_.is("Slice") || node_.is("Pad") || is_recurrent_layer(node_)) {
            return node_.is("Slice") ? slice() : (node_.is("Pad") ? pad() : recurrent());
        }
        const bool slides =
            node_.is("Conv") || node_.is("onnxlite.IntegerConv") || node_.is("ConvTranspose") || is_sliding_pool(node_);
        if (!slides && !node_.is("STFT") && !node_.is("Resize")) {
            return Frames(traced_).move();
        }
        if (!traced_.are_steady_from(1)) {
            return Move::refused(Frames::moving_operand);
        }
        return slides ? window() : (node_.is("STFT") ? spectra() : resize());
    }

private:
    ONNXLITE_COLD constexpr Move window() const {
        if (time_ == 1 || node_.output_count() > 1) {
            return Move::refused(time_ == 1 ? "it takes the time axis for its channels"
                                            : "its indices count from the start of the signal");
        }
        if (time_ == 0) {
            return Move::per_frame(0);
        }
        const SlideAxis along = window_of_layer(traced_).axis(time_ - 2);
        const int64_t extent = (along.kernel - 1) * along.dilation + 1;
        if (along.pad != window_of_layer(traced_.longer).pads_begin[time_ - 2]) {
            return Move::refused("its padding depends on the length of the signal");
        }
        if (node_.is("AveragePool") && along.pad > 0 && !node_.attributes.flag("count_include_pad")) {
            return Move::refused("it divides its first frames by other numbers; set count_include_pad");
        }
        return node_.is("ConvTranspose") ? Move{Kind::Overlap, time_, 0, along.pad, extent, 1, along.stride}
                                         : Move{Kind::Window, time_, 0, along.pad, extent, along.stride};
    }

    ONNXLITE_COLD constexpr Move spectra() const {
        const Dim step = whole_value(traced_.input(1));
        const Dim length = traced_.has_input(2) ? traced_.input(2).count() : whole_value(traced_.input(3));
        if (time_ != 1 || !step.is_known() || !length.is_known()) {
            return time_ == 0 ? Move::per_frame(0) : Move::refused(Frames::across_time);
        }
        return {Kind::Window, 1, 0, 0, length.value(), step.value()};
    }

    ONNXLITE_COLD constexpr Move resize() const {
        const TensorInfo& scales = traced_.input(2);
        const std::string_view coordinates = node_.attributes.text("coordinate_transformation_mode", "half_pixel");
        const std::string_view rounding = node_.attributes.text("nearest_mode", "round_prefer_floor");
        const bool has_scales = scales.is_known() && scales.count() == traced_.input().rank() &&
                                !node_.attributes.has("axes") && !coordinates.starts_with("tf_");
        const double scale = has_scales ? scales.number(time_) : 0;
        const Dim factor = has_scales ? whole_value(scales, time_) : Dim(0);
        const bool repeats =
            node_.attributes.text("mode", "nearest") == "nearest" &&
            (coordinates == "asymmetric" ? rounding == "floor"
                                         : coordinates != "align_corners" && rounding.starts_with("round"));
        if (factor.value() < 1 || scale != static_cast<double>(factor.value()) || (factor != 1 && !repeats)) {
            return Move::refused("along time it can only repeat each frame, by a whole number in its scales");
        }
        return {.kind = Kind::PerFrame, .axis = time_, .up = factor.value()};
    }

    /// Where a crop ends makes no difference, since a stream has no end.
    ONNXLITE_COLD constexpr Move slice() const {
        builtin::Slice::Parts parts;
        builtin::Slice::Parts later;
        builtin::Slice::read_parts(traced_, parts);
        builtin::Slice::read_parts(traced_.longer, later);
        const builtin::Slice::Part part = parts[time_];
        const Node* history = state_.history_of(node_.input(0));
        if (history != nullptr && state_.only_returns(node_) && part.step == 1 &&
            part.start + part.size == traced_.input().dims[time_] &&
            traced_.info(history->input(0)).dims == traced_.output().dims) {
            state_.note_returned(*history);
            return {Kind::Dropped};
        }
        for (int axis = 0; axis < parts.size(); ++axis) {
            if (parts[axis].start != later[axis].start || parts[axis].step != later[axis].step) {
                return Move::refused("where it starts depends on the length of the signal");
            }
        }
        if (part.step.value() < 0) {
            return Move::refused("it reverses time");
        }
        return {Kind::Slice, time_, 0, part.start.value(), 1, part.step.value()};
    }

    ONNXLITE_COLD constexpr Move pad() const {
        Dims before;
        Dims later;
        Dims after;
        builtin::Pad::read_pads(traced_, before, after);
        builtin::Pad::read_pads(traced_.longer, later, after);
        if (!(before == later) || !traced_.are_steady_from(2)) {
            return Move::refused("its padding depends on the signal");
        }
        if (before[time_].value() > 0 && node_.attributes.text("mode", "constant") != "constant") {
            return Move::refused("it pads the start with later frames; only a constant can be streamed");
        }
        return {Kind::Pad, time_, 0, before[time_].value()};
    }

    /// Along time it pads. Zeros may stand in front, or history that the model returns.
    ONNXLITE_COLD constexpr Move concat() const {
        int input = 0;
        while (!traced_.flows(input)) {
            ++input;
        }
        const int time = traced_.time(input);
        if (accepted_axis(node_.attributes, traced_.output().rank(), 1) != time) {
            return Frames(traced_).broadcasting(time, input);
        }
        if (input > 1 || !traced_.are_steady_from(input + 1) || (input == 1 && !traced_.is_steady(node_.input(0)))) {
            return Move::refused("it joins signals end to end");
        }
        if (input == 1 && state_.history_of(node_.output()) == &node_) {
            state_.take_over(node_.input(0));
        } else if (input == 1 && !traced_.is_zeros(node_.input(0))) {
            return Move::refused("it puts something in front of the signal that is not known to be zeros");
        }
        return {Kind::Pad, time, input, input == 1 ? traced_.input().dims[time].value() : 0};
    }

    ONNXLITE_COLD constexpr Move recurrent() const {
        namespace operand = recurrent_operand;
        const bool is_batch_first = node_.attributes.flag("layout");
        const int sequence_axis = is_batch_first ? 1 : 0;
        if (time_ == 2 || !has_full_lengths(sequence_axis)) {
            return Move::refused(time_ == 2 ? Frames::across_time : "its sequences have lengths of their own");
        }
        if (time_ == sequence_axis && node_.attributes.text("direction", "forward") != "forward") {
            return Move::refused("it runs backwards in time");
        }
        for (int index = operand::w; index < node_.input_count(); ++index) {
            const ValueId id = node_.input(index);
            const bool is_state = index == operand::initial_h || index == operand::initial_c;
            if (index == operand::lengths || (is_state && traced_.is_zeros(id))) {
                continue;
            }
            if (!traced_.is_steady(id) || (is_state && time_ != sequence_axis)) {
                return Move::refused(Frames::moving_operand);
            }
            const ValueId last = is_state ? node_.output(index - operand::initial_h + operand::final_h) : none;
            if (last != none && traced_.graph().values[last].uses > 0 && state_.input_behind(id) != none) {
                state_.take_over(id);
            }
        }
        return {Kind::Recurrent, time_ == sequence_axis || is_batch_first ? time_ : 2};
    }

    constexpr bool has_full_lengths(int sequence_axis) const {
        const TensorInfo& lengths = traced_.input(recurrent_operand::lengths);
        const auto is_full = [&](Dim length) { return length == traced_.input().dims[sequence_axis]; };
        return !traced_.has_input(recurrent_operand::lengths) ||
               (lengths.is_known() && std::all_of(lengths.values.begin(), lengths.values.end(), is_full));
    }

    const TracedNode<>& traced_;
    const Node& node_;
    HandWrittenState<>& state_;
    int time_;
};

}  // namespace onnxlite::detail
