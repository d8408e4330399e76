// The fast form of Conv and ConvTranspose, for float with up to three spatial axes.
#pragma once

#include <numeric>

#include "onnxlite/backends/cpu/conv/fast_conv.hpp"
#include "onnxlite/backends/cpu/conv/pack_filter.hpp"
#include "onnxlite/backends/cpu/conv/small_groups.hpp"
#include "onnxlite/backends/cpu/half/half_conv.hpp"
#include "onnxlite/backends/cpu/layout/channels_last.hpp"
#include "onnxlite/backends/cpu/product/joined_gemm.hpp"
#include "onnxlite/ops/shared/window.hpp"

namespace onnxlite::detail {

/// What ChannelsLastConv and OverlapAdd do after their sums. The residual has the output's pixels, and its channels
/// from `residual_channel` on.
struct ConvFinish {
    static constexpr int bias_input = 1;
    static constexpr int residual_input = 2;

    Epilogue epilogue = {};
    int64_t residual_channel = 0;

    /// Its operands come `skipped` later than those of a single layer.
    ProductOutput output(const RunContext& context, EpilogueKernel apply_steps, int skipped = 0) const {
        ProductOutput out{context.output<float>(), context.output_layout().shape.back(),
                          context.input<float>(skipped + bias_input)};
        out.epilogue = epilogue.count > 0 ? &epilogue : nullptr;
        out.apply_steps = apply_steps;
        if (context.has_input(skipped + residual_input)) {
            out.residual = context.input<float>(skipped + residual_input) + residual_channel;
            out.residual_stride = context.input_layout(skipped + residual_input).shape.back();
        }
        return out;
    }
};

/// Has the attributes of Conv's window.
struct ChannelsLastConv {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ChannelsLastConv",
        .inputs = "X:T B:T? residual:T? packed:T more:T*",
        .outputs = "Y:T",
        .types = {DataType::Float},
        .family = OpFamily::Layer,
    };

    /// Some channels of a channels-last value.
    struct Part {
        int64_t first = 0;
        int64_t count = 0;
    };

    struct Spec : ConvFinish {
        FilterShape filter = {};
        Dims kernel = {};

        /// If there are any, it reads those channels of X and `more` as if they had been split off and concatenated.
        /// Only a pointwise convolution has more than one.
        InlineVector<Part, most_segments_per_pass> parts = {};

        /// X is a model's input image as it came, which only a filter that `fits_bands` can read.
        bool is_channels_first = false;

        bool is_half = false;  ///< The weights come from PackHalf.
    };

    static constexpr int weights_input = 3;

    static constexpr int input_of_part(int part) { return part == 0 ? 0 : weights_input + part; }

    struct Direct {};
    struct Banded {};
    struct Winograd {};
    struct LineWinograd {};
    struct Depthwise {};
    struct SmallGroups {};
    struct SquareGroups {};
    struct Joined {};
    struct Half {};
    using Kernels =
        TypeList<Direct, Banded, Winograd, LineWinograd, Depthwise, SmallGroups, SquareGroups, Joined, Clamping<Direct>,
                 Clamping<Banded>, Clamping<Winograd>, Clamping<LineWinograd>, Clamping<Depthwise>,
                 Clamping<SmallGroups>, Clamping<SquareGroups>, Clamping<Joined>, Half>;

    /// Equally deep pieces of the parts.
    struct Piece {
        int input = 0;
        int64_t channel = 0;
    };

    struct Params {
        Slide slide;
        FilterShape filter;
        ConvFinish finish;
        bool is_channels_first = false;
        InlineVector<Piece, most_segments_per_pass> pieces;
        bool is_timed = false;  ///< A run of a stream needs only the first pixels.
    };

    /// The depth of the largest equal pieces that the parts can be cut into.
    static constexpr int64_t piece_depth(const Spec& spec) {
        int64_t depth = 0;
        for (const Part& part : spec.parts) {
            depth = std::gcd(depth, part.count);
        }
        return depth;
    }

    ONNXLITE_COLD static constexpr WindowReader reader(const NodeContext& context, const Spec& spec) {
        const TensorInfo& x = context.input();
        return {context, spec.is_channels_first ? spatial_dims(x) : channels_last_spatial_dims(x), spec.kernel};
    }

    static constexpr bool infer(InferContext& context) { return infer_from(context, context.spec<Spec>()); }

    ONNXLITE_COLD static constexpr bool infer_from(InferContext& context, const Spec& spec) {
        const TensorInfo& x = context.input();
        const FilterShape& filter = spec.filter;
        const Dim channels = spec.is_channels_first ? x.dims[1] : x.dims.back();
        if (spec.parts.empty() && differ(channels, filter.groups * filter.inputs)) {
            return context.fail("the input has ", channels, " channels, but the weights expect ",
                                filter.groups * filter.inputs);
        }
        for (int index = weights_input + 1; index < weights_input + spec.parts.size(); ++index) {
            for (int axis = 0; axis + 1 < x.rank(); ++axis) {
                if (differ(context.input(index).dims[axis], x.dims[axis])) {
                    return context.fail("cannot concatenate the channels-last images ", x.dims, " and ",
                                        context.input(index).dims);
                }
            }
        }
        TensorInfo& y = context.output();
        y.set_shape(Dims{x.dims[0]});
        if (!reader(context, spec).infer(y.dims)) {
            return false;
        }
        y.dims.push_back(filter.groups * filter.outputs);
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Spec& spec = context.spec<Spec>();
        params.slide = reader(context, spec).window().slide(context.input().dims[0].value());
        params.filter = spec.filter;
        params.finish = {spec.epilogue, spec.residual_channel};
        params.is_channels_first = spec.is_channels_first;
        params.is_timed = !spec.is_channels_first && spec.kernel.size() <= 2 &&
                          starts_with_time(context.with_time(node_of(context).output()));
        const int64_t depth = piece_depth(spec);
        for (int i = 0; i < spec.parts.size(); ++i) {
            for (int64_t channel = 0; channel < spec.parts[i].count; channel += depth) {
                params.pieces.push_back({input_of_part(i), spec.parts[i].first + channel});
            }
        }
        context.describe_work(choose_kernel(context, params), context.output().count() * params.filter.depth());
        return true;
    }

    template <class Entry>
    static void run(const Params& params, const RunContext& context) {
        convolve<typename KernelParts<Entry>::Kernel>(params, context, epilogue_kernel_for<Entry>(context.isa()));
    }

private:
    template <class Kernel>
    static constexpr const char* use(PlanContext& context, const char* label) {
        if (only_clamps(context.spec<Spec>().epilogue)) {
            context.use_kernel<ChannelsLastConv, Clamping<Kernel>>();
        } else {
            context.use_kernel<ChannelsLastConv, Kernel>();
        }
        return label;
    }

    /// Also reserves its scratch memory. Returns its name.
    ONNXLITE_COLD static constexpr const char* choose_kernel(PlanContext& context, const Params& params) {
        if (context.spec<Spec>().is_half) {
            context.add_scratch<float>(half_conv_scratch(params.slide, params.filter) * context.threads());
            context.use_kernel<ChannelsLastConv, Half>();
            return "half";
        }
        if (params.pieces.size() > 1) {
            return use<Joined>(context, "joined");
        }
        if (params.filter.takes_turns) {
            return use<SquareGroups>(context, "square groups");
        }
        if (params.filter.is_lanewise) {
            return params.filter.is_depthwise() ? use<Depthwise>(context, "depthwise")
                                                : use<SmallGroups>(context, "small groups");
        }
        // Winograd's methods would mix what lies after a run's last frame into the frames before it.
        const TensorInfo& timed = context.with_time(node_of(context).output());
        const ConvMethod quickest =
            timed.ranked && !timed.is_concrete() ? ConvMethod::Direct : quickest_method(params.slide, params.filter);
        const ConvMethod method = params.is_channels_first ? ConvMethod::Banded : quickest;
        context.add_scratch<float>(conv_scratch(method, params.slide, params.filter, context.threads()));
        if (method == ConvMethod::Banded) {
            return use<Banded>(context, "banded");
        }
        if (method == ConvMethod::Direct) {
            return use<Direct>(context, params.slide.is_pointwise() ? "pointwise" : "direct");
        }
        return method == ConvMethod::Winograd ? use<Winograd>(context, "winograd")
                                              : use<LineWinograd>(context, "line winograd");
    }

    /// Time is the first axis of the output that is longer than 1.
    ONNXLITE_NOINLINE static Slide filled_part(Slide slide, const RunContext& context) {
        SlideAxis& along = slide.y.out > 1 ? slide.y : slide.x;
        if (slide.batch > 1) {
            slide.batch = context.filled(slide.batch);
        } else {
            along.in = slide.is_pointwise() ? context.filled(along.in) : along.in;
            along.out = context.filled(along.out);
        }
        return slide;
    }

    template <class Kernel>
    static void convolve(const Params& params, const RunContext& context, EpilogueKernel apply_steps) {
        const ConvArgs args{params.is_timed ? filled_part(params.slide, context) : params.slide,
                            params.filter,
                            context.input<float>() + (params.pieces.empty() ? 0 : params.pieces[0].channel),
                            context.input_layout().shape.back(),
                            context.input<float>(weights_input),
                            params.finish.output(context, apply_steps),
                            context.scratch<float>(),
                            context.workers()};
        dispatch(context.isa(), [&](auto tag) {
            if constexpr (std::is_same_v<Kernel, Direct>) {
                conv(tag, args);
            } else if constexpr (std::is_same_v<Kernel, Banded>) {
                banded_conv(tag, args, params.is_channels_first);
            } else if constexpr (std::is_same_v<Kernel, Winograd>) {
                winograd_conv(tag, args);
            } else if constexpr (std::is_same_v<Kernel, LineWinograd>) {
                line_winograd_conv(tag, args);
            } else if constexpr (std::is_same_v<Kernel, Depthwise>) {
                depthwise(
                    tag,
                    {{args.slide, args.filter.groups, args.in, args.in_stride}, args.weights, args.out, args.workers});
            } else if constexpr (std::is_same_v<Kernel, SmallGroups>) {
                small_groups_conv(tag, args);
            } else if constexpr (std::is_same_v<Kernel, SquareGroups>) {
                square_groups_conv(tag, args);
            } else if constexpr (std::is_same_v<Kernel, Half>) {
                params.pieces.size() > 1
                    ? run_half_joined_gemm(half_kernels(tag.isa), joined_args(params, context, args), args.scratch)
                    : run_half_conv(half_kernels(tag.isa), args);
            } else {
                gemm(tag, joined_args(params, context, args));
            }
        });
    }

    static JoinedGemmArgs joined_args(const Params& params, const RunContext& context, const ConvArgs& args) {
        JoinedGemmArgs joined{{args.slide.out_pixels(), args.filter.outputs, args.filter.inputs, nullptr, 0,
                               args.weights, args.out, args.workers}};
        for (const Piece& piece : params.pieces) {
            joined.pieces[joined.count] = context.input<float>(piece.input) + piece.channel;
            joined.strides[joined.count++] = context.input_layout(piece.input).shape.back();
        }
        return joined;
    }
};

}  // namespace onnxlite::detail
