// Runs convolutions and pools channels-last, each between two Transposes. sink_layout.hpp then moves the second one
// down the graph until it meets the next one's first, and both vanish.
#pragma once

#include "onnxlite/backends/cpu/conv/channels_last_overlap.hpp"
#include "onnxlite/backends/cpu/pool/channels_last_pool.hpp"
#include "onnxlite/backends/cpu/pool/planar_pool.hpp"

namespace onnxlite::detail {

/// Marks the Transposes that restore the layout. Only those sink: the model's own are left where they are.
inline constexpr std::string_view restores_layout = "onnxlite.restores_layout";

constexpr Shape channels_first_perm(int rank) {
    Shape perm;
    for (int axis = 0; axis < rank; ++axis) {
        perm.push_back(channels_last_axis(axis, rank));
    }
    return perm;
}

/// The channels-last value that this one was restored from, or `none`.
constexpr ValueId channels_last_twin(const Rewriter& rewriter, ValueId id) {
    const Node* transpose = rewriter.producer(id, "Transpose");
    return transpose != nullptr && transpose->attributes.has(restores_layout) ? transpose->input(0) : none;
}

constexpr ValueId to_channels_last(Rewriter& rewriter, ValueId id) {
    const int rank = rewriter.info(id).rank();
    Shape perm{0};
    for (int axis = 2; axis < rank; ++axis) {
        perm.push_back(axis);
    }
    perm.push_back(1);
    // A Transpose that came before, as in a model that was channels-last to begin with, merges with this one.
    if (const Node* earlier = rewriter.producer(id, "Transpose")) {
        const std::span<const int64_t> first = earlier->attributes.ints("perm");
        id = earlier->input(0);
        for (int64_t& axis : perm) {
            axis = first.empty() ? rank - 1 - axis : first[static_cast<size_t>(axis)];
        }
    }
    return std::is_sorted(perm.begin(), perm.end()) ? id : rewriter.add("Transpose", {id}, {{"perm", perm}});
}

/// Replaces an output of the node by a channels-last value.
constexpr bool replace_by_channels_last(Rewriter& rewriter, ValueId fresh, int output = 0) {
    const Shape perm = channels_first_perm(rewriter.info(fresh).rank());
    return rewriter.replace(rewriter.out(output),
                            rewriter.add("Transpose", {fresh}, {{"perm", perm}, {restores_layout, 1}}));
}

constexpr bool is_float_image(const TensorInfo& info) {
    return info.type == DataType::Float && info.rank() >= 3 && info.rank() <= 5;
}

/// Weights that are not constant are packed in every run, which still costs less than the plain loop.
ONNXLITE_COLD constexpr bool has_fast_conv(const Rewriter& rewriter) {
    const TensorInfo& weights = rewriter.input(1);
    return is_float_image(rewriter.input()) && weights.is_concrete() && weights.count() != 0 &&
           (!rewriter.has_input(2) || rewriter.input(2).is_concrete()) && rewriter.has("onnxlite.ChannelsLastConv") &&
           rewriter.has("Transpose");
}

constexpr ValueId add_channels_last_conv(Rewriter& rewriter, ValueId weights, ValueId bias, Attributes attributes) {
    ChannelsLastConv::Spec spec;
    spec.filter = filter_shape_of(rewriter.info(weights).shape(), attributes, rewriter.input());
    spec.kernel = spatial_dims(rewriter.info(weights));
    const ValueId packed = rewriter.add<PackFilter>({weights}, spec.filter);
    const ValueId image = to_channels_last(rewriter, rewriter.in());
    return rewriter.add<ChannelsLastConv>({image, bias, none, packed}, spec, std::move(attributes));
}

ONNXLITE_COLD constexpr bool conv_to_channels_last(Rewriter& rewriter) {
    return rewriter.node().is("Conv") && has_fast_conv(rewriter) &&
           replace_by_channels_last(rewriter, add_channels_last_conv(rewriter, rewriter.in(1), rewriter.in(2),
                                                                     window_attributes(rewriter.node())));
}

/// What each pixel of a ConvTranspose's input contributes to every tap, from a pointwise convolution.
ONNXLITE_COLD constexpr ValueId add_contributions(Rewriter& rewriter, const Shape& shape, int64_t groups) {
    Shape pointwise{groups * shape.count(1), shape[0] / groups};
    pointwise.resize(shape.rank(), 1);
    ValueId weights =
        rewriter.add("Reshape", {rewriter.in(1), rewriter.ints({groups, pointwise[1], shape[1], shape.count(2)})});
    weights = rewriter.add("Transpose", {weights}, {{"perm", {0, 3, 2, 1}}});
    weights = rewriter.add("Reshape", {weights, rewriter.ints(pointwise)});
    return add_channels_last_conv(rewriter, weights, none, {{"group", groups}});
}

ONNXLITE_COLD constexpr bool conv_transpose_to_channels_last(Rewriter& rewriter) {
    if (!rewriter.node().is("ConvTranspose") || !has_fast_conv(rewriter) || !rewriter.has("Reshape") ||
        !rewriter.has("onnxlite.OverlapAdd")) {
        return false;
    }
    const Shape shape = rewriter.input(1).shape();
    const int64_t groups = rewriter.attributes().integer("group", 1);
    Vector<ValueId> inputs{none, rewriter.in(2), none, none};
    if (groups > 1 && shape[0] == groups && shape[1] == 1) {
        const ValueId weights = rewriter.add("Reshape", {rewriter.in(1), rewriter.ints({groups, shape.count(2)})});
        inputs[OverlapAdd::factors_input] = rewriter.add("Transpose", {weights}, {{"perm", {1, 0}}});
        inputs[0] = to_channels_last(rewriter, rewriter.in());
    } else {
        inputs[0] = add_contributions(rewriter, shape, groups);
    }
    Attributes attributes = window_attributes(rewriter.node());
    attributes.set({"kernel_shape", std::span(shape.begin() + 2, shape.end())});
    return replace_by_channels_last(rewriter, rewriter.add<OverlapAdd>(std::move(inputs), {}, std::move(attributes)));
}

inline constexpr OpName fast_sliding_pool = "onnxlite.ChannelsLastPool";
inline constexpr OpName fast_global_pool = "onnxlite.ChannelsLastGlobalPool";

constexpr bool has_fast_pool(const Rewriter& rewriter, OpName fast) {
    return is_float_image(rewriter.input()) && !rewriter.has_output(1) && rewriter.has(fast) &&
           rewriter.has("Transpose");
}

ONNXLITE_COLD constexpr ValueId add_global_pool(Rewriter& rewriter, Pooling kind) {
    return rewriter.add<ChannelsLastGlobalPool>({to_channels_last(rewriter, rewriter.in())}, kind);
}

/// Transposing costs more than pooling, so an image that is not channels-last stays as it is if its lines fill vectors.
/// One that has been transposed may be channels-last already.
ONNXLITE_COLD constexpr bool pools_in_planes(const Rewriter& rewriter) {
    const Dims& x = rewriter.input().dims;
    const bool has_short_lines = x.back().is_known() && x.back().value() < 32;
    return rewriter.has_output(1) || (!has_short_lines && rewriter.producer(rewriter.in(), "Transpose") == nullptr);
}

ONNXLITE_COLD constexpr bool replace_by_planar_pool(Rewriter& rewriter, Pooling kind) {
    const int outputs = rewriter.has_output(1) ? 2 : 1;
    if (!rewriter.has("onnxlite.PlanarPool") || (outputs == 2 && rewriter.attributes().flag("storage_order"))) {
        return false;
    }
    const Vector<ValueId> results =
        rewriter.add_with_outputs<PlanarPool>({rewriter.in()}, kind, window_attributes(rewriter.node()), outputs);
    for (int i = 0; i < outputs; ++i) {
        rewriter.replace(rewriter.out(i), results[i]);
    }
    return true;
}

ONNXLITE_COLD constexpr bool use_fast_pool(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (!(node.is("MaxPool") || node.is("AveragePool")) || !is_float_image(rewriter.input())) {
        return false;
    }
    // Only the plain loop heeds a timeout, which so large a window may need.
    const Dims window = kernel_dims(rewriter);
    double taps = 1;
    for (const Dim size : window) {
        taps *= static_cast<double>(size.value());
    }
    if (taps > 65536 && (window.size() == 3 || rewriter.has_output(1))) {
        return false;
    }
    const Pooling average = node.attributes.flag("count_include_pad") ? Pooling::AverageWithPadding : Pooling::Average;
    const Pooling kind = node.is("MaxPool") ? Pooling::Max : average;
    if (pools_in_planes(rewriter)) {
        return replace_by_planar_pool(rewriter, kind);
    }
    if (!has_fast_pool(rewriter, fast_sliding_pool)) {
        return false;
    }
    const ValueId image = to_channels_last(rewriter, rewriter.in());
    return replace_by_channels_last(rewriter, rewriter.add<ChannelsLastPool>({image}, kind, window_attributes(node)));
}

/// Only where the input has that layout already.
ONNXLITE_COLD constexpr bool global_pool_to_channels_last(Rewriter& rewriter) {
    const bool is_max = rewriter.node().is("GlobalMaxPool");
    if (!(is_max || rewriter.node().is("GlobalAveragePool")) || !has_fast_pool(rewriter, fast_global_pool) ||
        channels_last_twin(rewriter, rewriter.in()) == none) {
        return false;
    }
    const Pooling kind = is_max ? Pooling::Max : Pooling::Average;
    return replace_by_channels_last(rewriter, add_global_pool(rewriter, kind));
}

}  // namespace onnxlite::detail
