// Moves the Transposes that restore the layout after a channels-last operator past the nodes that work in any layout.
#pragma once

#include "onnxlite/backends/cpu/conv/fold_factors.hpp"
#include "onnxlite/backends/cpu/layout/to_channels_last.hpp"

namespace onnxlite::detail {

/// Before opset 7, `axis` ties the second input to one of the first input's axes.
constexpr bool works_in_any_layout(const Node& node) {
    return node.op->schema->elementwise && !node.attributes.has("axis");
}

/// An operand that broadcasts against images of this rank, in channels-last order.
ONNXLITE_COLD constexpr ValueId operand_to_channels_last(Rewriter& rewriter, ValueId id, int rank) {
    // A single element fits any layout, but one that is restored would draw this rule again and again.
    if (id == none || (rewriter.info(id).count() == 1 && channels_last_twin(rewriter, id) == none)) {
        return id;
    }
    if (rewriter.info(id).rank() == rank && !rewriter.is_constant(id)) {
        return to_channels_last(rewriter, id);
    }
    Shape shape;
    shape.resize(rank - rewriter.info(id).rank(), 1);
    shape.append(rewriter.info(id).shape());
    if (shape.count(2) == 1) {  // Nothing moves.
        std::swap(shape[1], shape.back());
        return rewriter.add("Reshape", {id, rewriter.ints(shape)});
    }
    return to_channels_last(rewriter, rewriter.add("Reshape", {id, rewriter.ints(shape)}));
}

/// Whether some input is restored, and the others can follow it. A tensor of one pixel costs nothing to restore, so it
/// draws no large one after it.
ONNXLITE_COLD constexpr bool inputs_can_sink(const Rewriter& rewriter, int rank) {
    bool has_restored = false;
    bool has_large_restored = false;
    bool has_large_other = false;
    for (const ValueId id : rewriter.node().inputs) {
        const TensorInfo& info = rewriter.info(id);
        const bool is_restored = channels_last_twin(rewriter, id) != none && info.rank() == rank;
        const bool is_large = id != none && !rewriter.is_constant(id) && info.count(2) != 1;
        if (id != none && (info.count() == 0 || (info.rank() != rank && !info.is_concrete()))) {
            return false;
        }
        has_restored = has_restored || is_restored;
        has_large_restored = has_large_restored || (is_restored && is_large);
        has_large_other = has_large_other || (!is_restored && is_large);
    }
    return has_restored && (has_large_restored || !has_large_other) && rewriter.has("Reshape");
}

/// Runs the node on channels-last inputs, and restores each of its outputs.
constexpr bool replace_like(Rewriter& rewriter, Vector<ValueId> inputs, Attributes attributes) {
    const Vector<ValueId> results = rewriter.add_like(rewriter.node(), std::move(inputs), std::move(attributes));
    for (int i = 0; i < rewriter.output_count(); ++i) {
        if (results[i] != none) {
            replace_by_channels_last(rewriter, results[i], i);
        }
    }
    return true;
}

constexpr bool sink_past_broadcast(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const int rank = rewriter.info(rewriter.out()).rank();
    const bool is_concat = node.is("Concat");
    if (rank < 3 || !(is_concat || works_in_any_layout(node)) || !inputs_can_sink(rewriter, rank)) {
        return false;
    }
    // Lowering would move a Transpose of narrowed floats back above their Cast, and the two would take turns for ever.
    if (small_float_format(rewriter.info(rewriter.out()).type) != nullptr) {
        return false;
    }
    Vector<ValueId> inputs = node.inputs;
    for (ValueId& id : inputs) {
        id = operand_to_channels_last(rewriter, id, rank);
    }
    Attributes attributes = node.attributes;
    if (is_concat) {
        attributes.set({"axis", channels_last_axis(attributes.integer("axis", 1), rank)});
    }
    return replace_like(rewriter, std::move(inputs), std::move(attributes));
}

/// The axes that a list names, or the first `count` if it is absent, in channels-last order.
ONNXLITE_COLD constexpr Shape channels_last_axes(const IntList& axes, int64_t count, int rank) {
    Shape moved;
    for (int64_t i = 0; i < (axes.size() > 0 ? axes.size() : count); ++i) {
        moved.push_back(channels_last_axis(axes.size() > 0 ? axes[i].value() : i, rank));
    }
    return moved;
}

/// Slice and Pad, which name their axes in the fourth input.
ONNXLITE_COLD constexpr bool sink_past_slice_or_pad(Rewriter& rewriter, Vector<ValueId> inputs, int rank) {
    const bool is_slice = rewriter.node().is("Slice");
    const IntList axes = rewriter.int_list(3, is_slice ? "axes" : "");
    const int64_t count = is_slice ? rewriter.int_list(1, "starts").size() : rank;
    if (!axes.is_known() || count < 0 || (axes.is_present() && axes.size() == 0)) {
        return false;
    }
    inputs.resize(std::max<size_t>(inputs.size(), 4), none);
    inputs[3] = rewriter.ints(channels_last_axes(axes, count, rank));
    return replace_like(rewriter, std::move(inputs), rewriter.attributes());
}

/// For an operator that takes its axes as the second input or, in older opsets, as an attribute.
ONNXLITE_COLD constexpr bool replace_with_axes(Rewriter& rewriter, Vector<ValueId> inputs, const Shape& axes) {
    Attributes attributes = rewriter.attributes();
    if (rewriter.has_input(1)) {
        inputs[1] = rewriter.ints(axes);
    } else {
        attributes.set({"axes", axes});
    }
    return replace_like(rewriter, std::move(inputs), std::move(attributes));
}

/// A mean or maximum over the spatial axes is a global pool.
ONNXLITE_COLD constexpr bool sink_past_reduction(Rewriter& rewriter, Vector<ValueId> inputs, int rank) {
    const Node& node = rewriter.node();
    const IntList given = rewriter.int_list(1, "axes");
    if (!given.is_known() || given.size() <= 0) {
        return false;
    }
    const Shape axes = channels_last_axes(given, 0, rank);
    uint32_t reduced = 0;
    for (const int64_t axis : axes) {
        reduced |= 1U << axis;
    }
    const bool keeps_axes = node.attributes.flag("keepdims", true);
    const bool is_mean = node.is("ReduceMean");
    if (reduced == (1U << (rank - 1)) - 2 && (is_mean || node.is("ReduceMax")) &&
        has_fast_pool(rewriter, fast_global_pool) && rewriter.has("Reshape")) {
        const ValueId pooled = add_global_pool(rewriter, is_mean ? Pooling::Average : Pooling::Max);
        const Dim channels = rewriter.input().dims[1];
        if (keeps_axes) {
            return replace_by_channels_last(rewriter, pooled);
        }
        if (channels.is_known() && channels != 0) {
            return rewriter.replace(rewriter.out(),
                                    rewriter.add("Reshape", {pooled, rewriter.ints({0, channels.value()})}));
        }
    }
    return keeps_axes && replace_with_axes(rewriter, std::move(inputs), axes);
}

/// What could not be folded into a convolution becomes a factor and a term for each channel.
ONNXLITE_COLD constexpr bool sink_past_normalization(Rewriter& rewriter, ValueId image) {
    const std::optional<ChannelFactors> factors = normalization_factors(rewriter);
    if (!factors || rewriter.input(1).rank() != 1 || rewriter.input(3).rank() != 1 ||
        !rewriter.has("onnxlite.ScaleChannels") || !rewriter.has("Mul") || !rewriter.has("Add")) {
        return false;
    }
    const ValueId scale = factors->apply_to_scale(rewriter);
    const ValueId shift = factors->apply_to_bias(rewriter, none, rewriter.input(1).dims[0].value());
    return replace_by_channels_last(rewriter, rewriter.add("Add", {rewriter.add("Mul", {image, scale}), shift}));
}

/// Asking for a shape must not keep a Transpose alive.
ONNXLITE_COLD constexpr bool read_shape_from_twin(Rewriter& rewriter, ValueId image, int rank) {
    const auto bound = [&](std::string_view name, int64_t fallback) {
        const int64_t axis = rewriter.attributes().integer(name, fallback);
        return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
    };
    Shape axes;
    for (int64_t axis = bound("start", 0); axis < bound("end", rank); ++axis) {
        axes.push_back(channels_last_axis(axis, rank));
    }
    return rewriter.has("Gather") &&
           rewriter.replace(rewriter.out(),
                            rewriter.add("Gather", {rewriter.add("Shape", {image}), rewriter.ints(axes)}));
}

ONNXLITE_COLD constexpr bool merge_with_restoring(Rewriter& rewriter, ValueId image, int rank) {
    const std::span<const int64_t> given = rewriter.attributes().ints("perm");
    Shape perm;
    for (int axis = 0; axis < rank; ++axis) {
        perm.push_back(channels_last_axis(given.empty() ? rank - 1 - axis : given[static_cast<size_t>(axis)], rank));
    }
    const bool cancels = std::is_sorted(perm.begin(), perm.end());
    return rewriter.replace(rewriter.out(), cancels ? image : rewriter.add("Transpose", {image}, {{"perm", perm}}));
}

/// Exporters give a signal a height of 1 to convolve it, and take that away again.
constexpr bool sink_past_unit_axis(Rewriter& rewriter, Vector<ValueId> inputs) {
    const TensorInfo& result = rewriter.info(rewriter.out());
    const IntList given = rewriter.int_list(1, "axes");
    if (!is_float_image(result) || !given.is_known() || given.size() != 1) {
        return false;
    }
    const int rank = std::max(result.rank(), rewriter.input().rank());
    const Shape axes = channels_last_axes(given, 0, rank);
    return axes[0] != 0 && axes[0] != rank - 1 && replace_with_axes(rewriter, std::move(inputs), axes);
}

/// The nodes whose first input alone is an image.
constexpr bool sink_past_single_input(Rewriter& rewriter) {
    const ValueId image = channels_last_twin(rewriter, rewriter.in());
    if (image == none) {
        return false;
    }
    const Node& node = rewriter.node();
    const int rank = rewriter.input().rank();
    Vector<ValueId> inputs = node.inputs;
    inputs[0] = image;
    if (node.is("Slice") || node.is("Pad")) {
        return sink_past_slice_or_pad(rewriter, std::move(inputs), rank);
    }
    if (node.op->schema->reduces) {
        return sink_past_reduction(rewriter, std::move(inputs), rank);
    }
    if (node.is("Squeeze") || node.is("Unsqueeze")) {
        return sink_past_unit_axis(rewriter, std::move(inputs));
    }
    if (node.is("BatchNormalization")) {
        return sink_past_normalization(rewriter, image);
    }
    if (node.is("Shape") || node.is("Transpose")) {
        return node.is("Shape") ? read_shape_from_twin(rewriter, image, rank)
                                : merge_with_restoring(rewriter, image, rank);
    }
    Attributes attributes = node.attributes;
    if (node.is("Resize")) {
        attributes.set({"axes", channels_last_axes(rewriter.int_list(rewriter.input_count(), "axes"), rank, rank)});
    } else if (node.is("Split") || node.is("onnxlite.BeforeStart") ||
               ((node.is("Softmax") || node.is("LogSoftmax")) && node.version >= 13)) {
        attributes.set({"axis", channels_last_axis(attributes.integer("axis", node.is("Split") ? 0 : -1), rank)});
    } else {
        return false;
    }
    return replace_like(rewriter, std::move(inputs), std::move(attributes));
}

}  // namespace onnxlite::detail
