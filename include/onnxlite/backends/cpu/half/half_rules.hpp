// Under Precision::Half, moves to 16 bits each layer that gains by it. They run once all fusing is done.
#pragma once

#include "onnxlite/backends/cpu/attention/loops.hpp"
#include "onnxlite/backends/cpu/conv/channels_last_conv.hpp"
#include "onnxlite/backends/cpu/half/pack_half.hpp"
#include "onnxlite/backends/cpu/product/linear.hpp"

namespace onnxlite::detail {

constexpr HalfGain half_gain_for(const Rewriter& rewriter) {
    return rewriter.options().precision == Precision::Half ? half_gain(rewriter.options().isa) : HalfGain::None;
}

/// The time of a large product in 16 bits, as a share of that in float. Each row comes in so many segments.
constexpr double half_cost(int64_t depth, int64_t columns, int64_t segments) {
    // For one row, in multiply-adds of a vector.
    const int64_t in_float = std::max<int64_t>(depth * divide_up(columns, panel_columns), 1);
    const int64_t rounding = depth / (ONNXLITE_HAS_NEON ? 3 : 8) + 6 * segments;  // Float16 must be scaled too.
    return 0.5 + static_cast<double>(rounding) / static_cast<double>(in_float);
}

/// A number of rows that is not known is taken to be large.
constexpr bool repays_half(HalfGain gain, Dim rows, int64_t depth, int64_t columns, int64_t segments = 1) {
    if (rows.is_known() && rows.value() <= most_streamed_rows) {
        constexpr int64_t least_weights = 1 << 15;  // Fewer are not what a run waits for.
        return depth * columns >= least_weights && columns >= 64 && (gain == HalfGain::Arithmetic || rows == 1);
    }
    return gain == HalfGain::Arithmetic && columns > 1 && half_cost(depth, columns, segments) < 0.83;
}

ONNXLITE_COLD constexpr bool use_half_in_linear(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const HalfGain gain = node.is("onnxlite.Linear") ? half_gain_for(rewriter) : HalfGain::None;
    if (gain == HalfGain::None || node.spec_as<Linear::Spec>().half_depth > 0 ||
        !rewriter.is_constant(rewriter.in(1))) {
        return false;
    }
    auto spec = node.spec_as<Linear::Spec>();
    const Node* packer = rewriter.producer(rewriter.in(1), "onnxlite.PackWeights");
    const Dims b = Linear::dims_of_b(rewriter);
    const Dim rows = rewriter.input().count(0, rewriter.input().rank() - 1);
    if (b.size() != 2 || (spec.packed_columns > 0 && packer == nullptr) ||
        !repays_half(gain, rows, b[0].value(), b[1].value())) {
        return false;
    }
    const bool is_transposed =
        packer != nullptr ? packer->spec_as<PackWeights::Spec>().is_transposed : spec.is_transposed;
    spec = {.epilogue = spec.epilogue, .packed_columns = b[1].value(), .half_depth = b[0].value()};
    Vector<ValueId> inputs = node.inputs;
    inputs[1] = rewriter.add<PackHalf>({packer != nullptr ? packer->input(0) : inputs[1]},
                                       {spec.half_depth, spec.packed_columns, is_transposed});
    return rewriter.replace_like(node, std::move(inputs), spec);
}

/// Winograd's methods lose too much in 16 bits, and in float they often beat the direct method in 16.
ONNXLITE_COLD constexpr bool prefers_winograd(const Rewriter& rewriter) {
    constexpr int64_t usual_size = 64;
    constexpr int64_t largest_size = 1 << 16;
    const auto& spec = rewriter.spec<ChannelsLastConv::Spec>();
    Dims sizes = channels_last_spatial_dims(rewriter.input());
    for (Dim& size : sizes) {
        size = size.is_known() ? std::min(size.value(), largest_size) : usual_size;
    }
    const Window window = WindowReader(rewriter, sizes, spec.kernel).window();
    if (std::any_of(window.output.begin(), window.output.end(),
                    [](int64_t n) { return n < 1 || n > 2 * largest_size; })) {
        return false;
    }
    const Dim batch = rewriter.input().dims[0];
    const Slide slide = window.slide(batch.is_known() ? std::clamp<int64_t>(batch.value(), 1, usual_size) : 1);
    const ConvMethod in_float = quickest_method(slide, spec.filter);
    const double cost = half_cost(spec.filter.depth(), spec.filter.outputs, spec.filter.segments());
    // Against floats each method is left a margin, which it does not need against a cost that is as well known.
    return (in_float == ConvMethod::Winograd && suits_winograd(slide, spec.filter, cost / 0.75)) ||
           (in_float == ConvMethod::LineWinograd && suits_line_winograd(slide, spec.filter, cost / 0.7));
}

ONNXLITE_COLD constexpr bool use_half_in_conv(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const HalfGain gain = node.is("onnxlite.ChannelsLastConv") ? half_gain_for(rewriter) : HalfGain::None;
    if (gain == HalfGain::None) {
        return false;
    }
    auto spec = node.spec_as<ChannelsLastConv::Spec>();
    const FilterShape& filter = spec.filter;
    const ValueId packed = rewriter.in(ChannelsLastConv::weights_input);
    const Node* packer = rewriter.producer(packed, "onnxlite.PackFilter");
    const TensorInfo& y = rewriter.info(rewriter.out());
    const int64_t segments =
        spec.parts.size() > 1 ? filter.inputs / ChannelsLastConv::piece_depth(spec) : filter.segments();
    // Filters of one raw signal often make a spectrum, whose quiet parts would drown in the rounding of the loud.
    const bool reads_raw_signal = filter.groups * filter.inputs == 1;
    if (reads_raw_signal || packer == nullptr || !rewriter.is_constant(packed) || filter.is_lanewise ||
        filter.is_narrow() || !repays_half(gain, y.count(0, y.rank() - 1), filter.depth(), filter.outputs, segments) ||
        (!spec.is_channels_first && prefers_winograd(rewriter))) {
        return false;
    }
    Vector<ValueId> inputs = node.inputs;
    if (spec.is_channels_first) {
        constexpr double repays_transposing = 0.65;
        if (half_cost(filter.depth(), filter.outputs, segments) > repays_transposing) {
            return false;
        }
        inputs[0] = rewriter.add("Transpose", {inputs[0]}, {{"perm", {0, 2, 3, 1}}});
        spec.is_channels_first = false;
    }
    spec.is_half = true;
    inputs[ChannelsLastConv::weights_input] = rewriter.add<PackHalf>(
        {packer->input(0)}, {filter.depth(), filter.outputs, true, filter.taps(), filter.groups});
    return rewriter.replace_like(node, std::move(inputs), spec);
}

/// Keys and values are packed in each run, so the plan can still choose floats for small shapes.
ONNXLITE_COLD constexpr bool use_half_in_attention(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (!(node.is("onnxlite.FusedAttention") || node.is("Attention")) ||
        half_gain_for(rewriter) != HalfGain::Arithmetic || node.attributes.has(half_attention_mark)) {
        return false;
    }
    Attributes attributes = node.attributes;
    attributes.set({half_attention_mark, 1});
    const Vector<ValueId> results = rewriter.add_like(node, node.inputs, std::move(attributes));
    for (int i = 0; i < node.output_count(); ++i) {
        rewriter.replace(rewriter.out(i), results[i]);
    }
    return true;
}

}  // namespace onnxlite::detail
