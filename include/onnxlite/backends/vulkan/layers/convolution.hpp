// Convolutions of channels-last images and volumes.
#pragma once

#include "onnxlite/backends/cpu/conv/channels_last_conv.hpp"
#include "onnxlite/backends/vulkan/layers/depthwise.hpp"
#include "onnxlite/backends/vulkan/layers/winograd.hpp"

namespace onnxlite::detail::gpu {

/// A ChannelsLastConv with weights from ArrangeWeights, or with Conv's own if a run computes those.
struct Convolution {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "Convolution",
        .inputs = "X:T B:T? residual:T? weights:tensor more:T*",
        .outputs = "Y:T",
        .types = {DataType::Float},
        .family = OpFamily::Layer,
    };

    static constexpr int weights_input = ChannelsLastConv::weights_input;

    enum class Method : uint8_t { Product, Depthwise, Winograd };

    /// Its parts, if there are any, consist of whole vectors.
    struct Spec : ChannelsLastConv::Spec {
        Method method = Method::Product;
        WeightLayout layout = {};

        /// `more` has a factor for each channel of X, for all images or for each.
        bool has_factors = false;
    };

    static bool infer(InferContext& context) { return ChannelsLastConv::infer_from(context, context.spec<Spec>()); }

    static bool plan_step(const StepPlanner& step) {
        const Spec& spec = step.spec<Spec>();
        const Slide slide = ChannelsLastConv::reader(step, spec).window().slide(step.input().dims[0].value());
        Layer layer;
        const bool is_arranged = step.input(weights_input).type == DataType::UInt32;
        const Binding weights = input(weights_input);
        set_weights(layer, spec.layout, is_arranged ? weights : arrange_on_device(step, spec.layout, weights));
        set_image_finish(step, layer, spec);
        layer.x_row = u32(spec.is_channels_first ? 1 : step.input_shape().back());
        layer.x_start = u32(spec.parts.empty() ? 0 : spec.parts[0].first);
        const char* label = spec.method == Method::Product     ? as_product(step, layer, slide)
                            : spec.method == Method::Depthwise ? as_depthwise(step, layer, slide)
                                                               : dispatch_winograd(step, layer, slide, spec.layout);
        step.describe_work(label, step.output().count() * spec.filter.depth());
        return true;
    }

    static void set_image_finish(const StepPlanner& step, Layer& layer, const ConvFinish& finish) {
        layer.set_finish(step, finish.epilogue, ConvFinish::bias_input, ConvFinish::residual_input);
        if (step.has_input(ConvFinish::residual_input)) {
            layer.residual_row = u32(step.input_shape(ConvFinish::residual_input).back());
            layer.residual_start = u32(finish.residual_channel);
        }
    }

private:
    static const char* as_depthwise(const StepPlanner& step, Layer& layer, const Slide& slide) {
        const FilterShape& filter = step.spec<Spec>().filter;
        layer.set_window(slide);
        layer.set_image(slide.out_pixels(), 1, filter.groups * filter.outputs);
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
        layer.has_window = !slide.is_pointwise();
        layer.set_image(slide.out_pixels(), filter.groups, filter.outputs, filter.inputs, layer.quads);
        layer.reads_vectors = spec.layout.channels % 4 == 0;
        set_further_inputs(step, layer);

        SlideAxis& x = slide.x;
        x.kernel /= spec.layout.run / spec.layout.channels;
        for (int64_t* length : {&x.in, &x.stride, &x.dilation, &x.pad}) {
            *length *= layer.x_row;
        }
        layer.set_window(slide);
        layer.taps[3] = divide_up<uint32_t>(layer.run, 4);
        return dispatch_product(step, layer);
    }

    static void set_further_inputs(const StepPlanner& step, Layer& layer) {
        const Spec& spec = step.spec<Spec>();
        uint32_t quad = 0;
        for (int i = 1; i < spec.parts.size(); ++i) {
            const int index = ChannelsLastConv::input_of_part(i);
            quad += u32(spec.parts[i - 1].count / 4);
            layer.parts[layer.more.size()] = {quad, u32(spec.parts[i].first / 4),
                                              u32(step.input_shape(index).back() / 4)};
            layer.more.push_back(input(index));
        }
        if (spec.has_factors) {
            const int64_t images = step.input_shape(weights_input + 1)[0];
            layer.rows_per_factor = layer.rows / u32(images);
            layer.more.push_back(input(weights_input + 1));
        }
    }
};

}  // namespace onnxlite::detail::gpu
