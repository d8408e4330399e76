// Convolutions of channels-last images and volumes.
#pragma once

#include "onnxlite/backends/cpu/conv/channels_last_conv.hpp"
#include "onnxlite/backends/vulkan/layers/depthwise.hpp"
#include "onnxlite/backends/vulkan/layers/product.hpp"

namespace onnxlite::detail::gpu {

/// A ChannelsLastConv with weights from ArrangeWeights, or with Conv's own if a run computes those.
struct Convolution {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "Convolution",
        .inputs = "X:T B:T? residual:T? weights:tensor",
        .outputs = "Y:T",
        .types = {DataType::Float},
        .family = OpFamily::Layer,
    };

    static constexpr int weights_input = ChannelsLastConv::weights_input;

    enum class Method : uint8_t { Product, Depthwise };

    struct Spec {
        FilterShape filter = {};
        Dims kernel = {};
        Epilogue epilogue = {};
        Method method = Method::Product;
        WeightLayout layout = {};

        /// X is `[batch, channels, height, width]`.
        bool is_channels_first = false;
    };

    static WindowReader reader(const NodeContext& context) {
        const Spec& spec = context.spec<Spec>();
        const TensorInfo& x = context.input();
        return {context, spec.is_channels_first ? spatial_dims(x) : channels_last_spatial_dims(x), spec.kernel};
    }

    static bool infer(InferContext& context) {
        const TensorInfo& x = context.input();
        const Spec& spec = context.spec<Spec>();
        const Dim channels = spec.is_channels_first ? x.dims[1] : x.dims.back();
        if (const int64_t expected = spec.filter.groups * spec.filter.inputs; differ(channels, expected)) {
            return context.fail("the input has ", channels, " channels, but the weights expect ", expected);
        }
        TensorInfo& y = context.output();
        y.set_shape(Dims{x.dims[0]});
        const bool fits = reader(context).infer(y.dims);
        y.dims.push_back(spec.filter.groups * spec.filter.outputs);
        return fits;
    }

    static bool plan_step(const StepPlanner& step) {
        const Spec& spec = step.spec<Spec>();
        const Slide slide = reader(step).window().slide(step.input().dims[0].value());
        Layer layer;
        const bool is_arranged = step.input(weights_input).type == DataType::UInt32;
        const Binding weights = input(weights_input);
        set_weights(layer, spec.layout, is_arranged ? weights : arrange_on_device(step, spec.layout, weights));
        layer.set_finish(step, spec.epilogue, ConvFinish::bias_input, ConvFinish::residual_input);
        const char* label =
            spec.method == Method::Depthwise ? as_depthwise(step, layer, slide) : as_product(step, layer, slide);
        step.describe_work(label, step.output().count() * spec.filter.depth());
        return true;
    }

private:
    static const char* as_depthwise(const StepPlanner& step, Layer& layer, const Slide& slide) {
        const FilterShape& filter = step.spec<Spec>().filter;
        layer.set_window(slide);
        layer.set_image(slide.out_pixels(), 1, filter.groups * filter.outputs);
        layer.x_row = u32(filter.groups);
        layer.multiplier = u32(filter.outputs);
        layer.reads_vectors = filter.outputs == 1 && filter.groups % 4 == 0;
        return dispatch_depthwise(step, layer, slide);
    }

    /// A product counts floats along x, so that a run can go on through the pixels of a line. To it, an image that is
    /// channels-first is a volume of one channel.
    static const char* as_product(const StepPlanner& step, Layer& layer, Slide slide) {
        const Spec& spec = step.spec<Spec>();
        const FilterShape& filter = spec.filter;
        if (spec.is_channels_first) {
            slide.z = {.in = filter.inputs, .kernel = filter.inputs};
        }
        const int64_t pixel = filter.groups * spec.layout.channels;
        layer.has_window = !slide.is_pointwise();
        layer.set_image(slide.out_pixels(), filter.groups, filter.outputs, filter.inputs, layer.quads);
        layer.x_row = u32(pixel);
        layer.reads_vectors = spec.layout.channels % 4 == 0;

        SlideAxis& x = slide.x;
        x = {x.in * pixel,       x.out,        x.kernel * spec.layout.channels / spec.layout.run, x.stride * pixel,
             x.dilation * pixel, x.pad * pixel};
        layer.set_window(slide);
        layer.taps[3] = divide_up<uint32_t>(layer.run, 4);
        return dispatch_product(step, layer);
    }
};

/// Shaders count positions in 32 bits.
inline const char* objection_to_window(const Rewriter& node, const Dims& kernel, int64_t pixel_floats) {
    int64_t reach = 1;
    for (const std::string_view name : {"dilations", "pads", "strides", "output_padding", "output_shape"}) {
        for (const int64_t item : node.attributes().ints(name)) {
            reach = std::max(reach, item);
        }
    }
    const bool fits = std::all_of(kernel.begin(), kernel.end(), [&](Dim size) {
        return static_cast<double>(reach * size.value()) * static_cast<double>(pixel_floats) < 1 << 29;
    });
    return fits ? nullptr : "its window reaches too far for the device";
}

inline const char* objection_to_conv(const Rewriter& node) {
    const auto& spec = node.spec<ChannelsLastConv::Spec>();
    return objection_to_window(node, spec.kernel, spec.filter.groups * spec.filter.inputs);
}

/// A first layer with few channels cannot read vectors either way, so it needs no Transpose. Returns the image or
/// `none`.
inline ValueId channels_first_image(const Rewriter& rewriter, const FilterShape& filter) {
    const Node* source = rewriter.producer(rewriter.in());
    const bool is_transposed = source != nullptr && host_kind(*source) == OpName("Transpose").kind &&
                               Shape(source->attributes.ints("perm")) == Shape{0, 2, 3, 1};
    return is_transposed && filter.groups == 1 && filter.inputs < 4 && filter.width > 1 ? source->input(0) : none;
}

inline WeightLayout filter_layout(const Rewriter& rewriter, const Convolution::Spec& spec) {
    const FilterShape& filter = spec.filter;
    if (spec.method == Convolution::Method::Depthwise) {
        return {1, filter.groups * filter.outputs, 1, filter.taps(), filter.taps()};
    }
    const std::span<const int64_t> dilations = rewriter.attributes().ints("dilations");
    const bool joins_taps = filter.groups == 1 && (dilations.empty() || dilations.back() == 1);
    const int64_t channels = spec.is_channels_first ? 1 : filter.inputs;
    return {.matrices = filter.groups,
            .columns = filter.outputs,
            .channels = channels,
            .taps = filter.depth() / channels,
            .run = channels * (joins_taps ? filter.width : 1),
            .is_half = rewriter.options().precision == Precision::Half &&
                       rewriter.is_constant(rewriter.in(Convolution::weights_input))};
}

inline bool arrange_conv(Rewriter& rewriter) {
    if (!is_on_device(&rewriter.node(), "onnxlite.ChannelsLastConv")) {
        return false;
    }
    const auto& given = rewriter.spec<ChannelsLastConv::Spec>();
    const FilterShape& filter = given.filter;
    Convolution::Spec spec{filter, given.kernel, given.epilogue};
    Vector<ValueId> inputs = rewriter.node().inputs;
    // Only a product can split a window so large that a driver would cut its loop short.
    if (filter.groups > 1 && filter.inputs == 1 && filter.taps() <= 4096) {
        spec.method = Convolution::Method::Depthwise;
    } else if (const ValueId image = channels_first_image(rewriter, filter); image != none) {
        spec.is_channels_first = true;
        inputs[0] = image;
    }
    spec.layout = filter_layout(rewriter, spec);
    ValueId& weights = inputs[Convolution::weights_input];
    weights = before_packing(rewriter, weights);
    weights = rewriter.is_constant(weights) ? rewriter.add<ArrangeWeights>({weights}, spec.layout) : weights;
    return rewriter.replace(rewriter.out(), rewriter.add<Convolution>(std::move(inputs), spec, rewriter.attributes()));
}

}  // namespace onnxlite::detail::gpu
