// A ConvTranspose without strides is a Conv with mirrored weights, which computes only the outputs that are kept.
#pragma once

#include "onnxlite/ops/api/rewriter.hpp"

namespace onnxlite::detail {

/// The pads of the Conv: what the window reaches, less what the ConvTranspose crops. False if there is no such Conv.
ONNXLITE_COLD constexpr bool mirrored_pads(const Attributes& attributes, const Shape& weights, Vector<int64_t>& pads) {
    const auto item = [&](std::string_view name, int index, int64_t fallback) {
        return attributes.ints(name).empty() ? fallback : attributes.ints(name)[static_cast<size_t>(index)];
    };
    const int rank = weights.rank() - 2;
    for (int i = 0; i < 2 * rank; ++i) {
        const int axis = i % rank;
        pads.push_back(item("dilations", axis, 1) * (weights[axis + 2] - 1) - item("pads", i, 0));
        if (pads.back() < 0 || pads.back() > (1 << 20) || item("strides", axis, 1) != 1 ||
            item("output_padding", axis, 0) != 0) {
            return false;
        }
    }
    return attributes.ints("output_shape").empty() && attributes.text("auto_pad", "NOTSET") == "NOTSET";
}

/// From [inputs, outputs / groups, taps...] to [outputs, inputs / groups, taps in reverse...].
constexpr ValueId mirrored_weights(Rewriter& rewriter, int64_t groups) {
    Shape shape = rewriter.input(1).shape();
    const int64_t group_inputs = shape[0] / groups;
    ValueId weights =
        rewriter.add("Reshape", {rewriter.in(1), rewriter.ints({groups, group_inputs, shape[1], shape.count(2)})});
    const ValueId last = rewriter.ints({-1});
    weights = rewriter.add("Slice", {weights, last, rewriter.ints({-max_elements - 1}), last, last});
    weights = rewriter.add("Transpose", {weights}, {{"perm", {0, 2, 1, 3}}});
    shape[0] = groups * shape[1];
    shape[1] = group_inputs;
    return rewriter.add("Reshape", {weights, rewriter.ints(shape)});
}

ONNXLITE_COLD constexpr bool unstrided_conv_transpose_to_conv(Rewriter& rewriter) {
    if (!rewriter.node().is("ConvTranspose") || !rewriter.input().ranked || !rewriter.is_constant(rewriter.in(1)) ||
        rewriter.input(1).count() == 0 || !rewriter.info(rewriter.out()).ranked) {
        return false;
    }
    Vector<int64_t> pads;
    if (!mirrored_pads(rewriter.attributes(), rewriter.input(1).shape(), pads) || !rewriter.has("Conv") ||
        !rewriter.has("Slice") || !rewriter.has("Transpose") || !rewriter.has("Reshape")) {
        return false;
    }
    const int64_t groups = rewriter.attributes().integer("group", 1);
    Attributes attributes{{"group", groups}, {"pads", pads}, {"dilations", rewriter.attributes().ints("dilations")}};
    const ValueId weights = mirrored_weights(rewriter, groups);
    return rewriter.replace(rewriter.out(),
                            rewriter.add("Conv", {rewriter.in(), weights, rewriter.in(2)}, std::move(attributes)));
}

}  // namespace onnxlite::detail
