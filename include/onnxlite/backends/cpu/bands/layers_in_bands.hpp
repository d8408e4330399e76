// Several channels-last convolutions and maximum pools in a row, of which only the last writes a whole image.
#pragma once

#include "onnxlite/backends/cpu/bands/run_bands.hpp"

namespace onnxlite::detail {

/// After X, each layer has three operands, which may be left out: those of a ChannelsLastConv.
struct LayersInBands {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "LayersInBands",
        .inputs = "X:T operands:T*",
        .outputs = "Y:T",
        .types = {DataType::Float},
        .family = OpFamily::Layer,
    };

    static constexpr int operands_per_layer = ChannelsLastConv::weights_input;

    struct Layer {
        bool is_pool = false;
        ChannelsLastConv::Spec conv = {};  ///< A pool has only the `kernel`. Only the first may read a part.
        Attributes window = {};
        int64_t channels = 0;  ///< Of its output.
    };

    using Spec = Vector<Layer>;

    struct Params {
        BandPlan bands;
        int64_t first_channel = 0;
        bool is_channels_first = false;
    };

    ONNXLITE_COLD static constexpr Dims first_sizes(const NodeContext& context) {
        const TensorInfo& x = context.input();
        return context.spec<Spec>()[0].conv.is_channels_first ? spatial_dims(x) : channels_last_spatial_dims(x);
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dim batch = context.input().dims[0];
        Dims sizes = first_sizes(context);
        for (const Layer& layer : context.spec<Spec>()) {
            Dims next;
            if (!WindowReader(context, layer.window, sizes, layer.conv.kernel).infer(next)) {
                return false;
            }
            sizes = next;
            TensorInfo& y = context.output();
            y.set_shape(Dims{batch, sizes[0], sizes[1], layer.channels});
            // The images in between are no tensors, so nothing else checks them.
            if (y.is_concrete() && !(y.count().is_known() && y.count().value() <= max_elements)) {
                return context.fail("the channels-last image ", y.dims, " has too many elements");
            }
        }
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const ChannelsLastConv::Spec& first = context.spec<Spec>()[0].conv;
        params.first_channel = first.parts.empty() ? 0 : first.parts[0].first;
        params.is_channels_first = first.is_channels_first;
        Dims sizes = first_sizes(context);
        Dim multiply_adds = 0;
        for (const Layer& layer : context.spec<Spec>()) {
            const Window window = WindowReader(context, layer.window, sizes, layer.conv.kernel).window();
            const Slide slide = window.slide(context.input_shape()[0]);
            const ConvFinish finish{layer.conv.epilogue, layer.conv.residual_channel};
            params.bands.layers.push_back({method_of(layer, slide), slide, layer.conv.filter, finish, layer.channels});
            sizes = Dims{slide.y.out, slide.x.out};
            multiply_adds = multiply_adds + Dim(slide.out_pixels()) * layer.channels * layer.conv.filter.depth();
        }
        params.bands.lay_out(context.threads());
        context.add_scratch<float>(Dim(params.bands.floats) * (params.bands.rows > 0 ? context.threads() : 1));
        context.describe_work(params.bands.rows > 0 ? "in bands" : "one by one", multiply_adds);
        return true;
    }

    template <class Lazy = void>
    static void run(const Params& params, const RunContext& context) {
        BandArgs args{.in = context.input<float>() + params.first_channel,
                      .in_stride = context.input_layout().shape.back(),
                      .is_channels_first = params.is_channels_first,
                      .scratch = context.scratch<float>(),
                      .isa = context.isa(),
                      .workers = context.workers()};
        const EpilogueKernel apply_steps = epilogue_kernel_for<Lazy>(context.isa());
        for (int i = 0; i < params.bands.layers.size(); ++i) {
            const BandLayer& layer = params.bands.layers[i];
            args.weights[i] = context.input<float>(i * operands_per_layer + ChannelsLastConv::weights_input);
            args.outs[i] = layer.finish.output(context, apply_steps, i * operands_per_layer);
            args.outs[i].stride = layer.channels;
        }
        if constexpr (ONNXLITE_HAS_OS) {  // Elsewhere no rule makes this operator, and flash is scarce.
            BandRunner<Lazy>(params.bands, args).run();
        }
    }

private:
    static constexpr BandMethod method_of(const Layer& layer, const Slide& slide) {
        if (layer.is_pool || layer.conv.filter.is_depthwise()) {
            return layer.is_pool ? BandMethod::MaxPool : BandMethod::Depthwise;
        }
        if (layer.conv.is_half) {
            return BandMethod::Half;
        }
        return layer.conv.is_channels_first || suits_bands(slide, layer.conv.filter) ? BandMethod::FewChannels
                                                                                     : BandMethod::Direct;
    }
};

}  // namespace onnxlite::detail
