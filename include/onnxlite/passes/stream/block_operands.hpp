// The attributes and operands that a node has for a block of frames, in place of those for the whole signal.
#pragma once

#include "onnxlite/passes/stream/along_time.hpp"
#include "onnxlite/passes/stream/signals.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY ONNXLITE_COLD constexpr void set_explicit_pads(Attributes& attributes, const Window& layer) {
    Vector<int64_t> pads;
    for (const Shape* side : {&layer.pads_begin, &layer.pads_end}) {
        for (const int64_t pad : *side) {
            pads.push_back(pad);
        }
    }
    if (attributes.text("auto_pad", "NOTSET") != "NOTSET") {
        attributes.set({"auto_pad", std::string_view("NOTSET")});
        attributes.set({"ceil_mode", 0});
    }
    attributes.set({"pads", pads});
}

/// For a convolution or a pool whose history takes the place of its padding along time.
ONNXLITE_LAZY ONNXLITE_COLD constexpr void unpad_time(Attributes& attributes, Window layer, const Move& move) {
    layer.pads_begin[move.axis - 2] = 0;
    layer.pads_end[move.axis - 2] = 0;
    set_explicit_pads(attributes, layer);
}

/// For a transposed convolution that reads `history` earlier frames, and must give only what the new ones begin.
ONNXLITE_LAZY ONNXLITE_COLD constexpr void crop_overlap(Attributes& attributes, Window layer, const Move& move,
                                                        int64_t history) {
    Shape extra;
    for (int axis = 0; axis < layer.input.rank(); ++axis) {
        const SlideAxis along = layer.axis(axis);
        const bool is_time = axis == move.axis - 2;
        const int64_t covered = along.source(along.out - 1, along.kernel - 1) + 1;
        const int64_t surplus = is_time ? move.extent - move.up : covered - along.in;
        layer.pads_begin[axis] = is_time ? history * move.up : along.pad;
        layer.pads_end[axis] = std::max<int64_t>(surplus, 0);
        extra.push_back(std::max<int64_t>(-surplus, 0));
    }
    set_explicit_pads(attributes, layer);
    attributes.set({"output_padding", extra});
    attributes.set({"output_shape", Shape()});
}

/// What is left of a Slice without its crop along time: its other axes, and its step from the signal's start on.
ONNXLITE_LAZY ONNXLITE_COLD constexpr ValueId add_block_slice(Rewriter& rewriter, const NodeContext& whole,
                                                              const Signal& signal) {
    builtin::Slice::Parts parts;
    builtin::Slice::read_parts(whole, parts);
    Shape starts;
    Shape ends;
    Shape axes;
    Shape steps;
    for (int axis = 0; axis < parts.size(); ++axis) {
        const int64_t step = parts[axis].step.value();
        const int64_t end = parts[axis].start.value() + parts[axis].size.value() * step;
        const bool is_time = axis == signal.axis;
        if (step != 1 || (!is_time && parts[axis].size != whole.input().dims[axis])) {
            starts.push_back(is_time ? signal.start % step : parts[axis].start.value());
            ends.push_back(is_time ? to_the_end : (end < 0 ? -to_the_end : end));
            axes.push_back(axis);
            steps.push_back(step);
        }
    }
    if (axes.empty()) {
        return signal.value;
    }
    return rewriter.add(
        "Slice", {signal.value, rewriter.ints(starts), rewriter.ints(ends), rewriter.ints(axes), rewriter.ints(steps)});
}

/// The pads of a Pad without those along time. Empty if no others are left.
ONNXLITE_LAZY ONNXLITE_COLD constexpr Vector<int64_t> pads_beside_time(const NodeContext& whole, int time) {
    Dims sides[2];
    builtin::Pad::read_pads(whole, sides[0], sides[1]);
    Vector<int64_t> pads;
    for (const Dims& side : sides) {
        for (int axis = 0; axis < side.size(); ++axis) {
            pads.push_back(axis == time ? 0 : side[axis].value());
        }
    }
    if (std::all_of(pads.begin(), pads.end(), [](int64_t pad) { return pad == 0; })) {
        pads.clear();
    }
    return pads;
}

}  // namespace onnxlite::detail
