// Resize, and Upsample, its predecessor.
//
// Interpolation takes one pass for each axis that changes. Floats and bytes are computed in float, and other types in
// double; integers are then rounded to the nearest. As in the reference implementation, `roi` does not affect the
// output's size.
#pragma once

#include "onnxlite/ops/image/resize_nearest.hpp"
#include "onnxlite/ops/loops/resample.hpp"
#include "onnxlite/ops/shared/element_ranges.hpp"

namespace onnxlite::detail::builtin {

struct Resize {
    static constexpr Schema schema{
        .name = "Resize",
        .since = 10,
        .inputs = "X:T roi:U? scales:float? sizes:int64?",
        .outputs = "Y:T",
        .attributes =
            "antialias:int@18- axes:ints@18- coordinate_transformation_mode:string@11- cubic_coeff_a:float@11- "
            "exclude_outside:int@11- extrapolation_value:float@11- keep_aspect_ratio_policy:string@18- mode:string "
            "nearest_mode:string@11-",
        .types = {types::tensors, types::floats},
        .unaligned = 0b1110,
        .family = OpFamily::Pooling,
    };

    struct Nearest {};
    struct InFloat {};
    struct OfBytes {};
    struct InDouble {};
    using Kernels = TypeList<Nearest, InFloat, OfBytes, InDouble>;
    using Loops = ResampleLoops;
    using Params = ResizeParams;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        ResizeGeometry geometry(context);
        if (!geometry.read()) {
            return false;
        }
        context.output().set_shape(geometry.output);
        return geometry.modes.interpolation == Interpolation::Nearest ||
               types::numbers.contains(context.input().type) ||
               context.invalid("cannot interpolate elements of type ", context.input().type);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        ResizeGeometry geometry(context);
        geometry.read();
        params.modes = geometry.modes;
        for (int i = 0; i < geometry.axes.size(); ++i) {
            const auto axis = static_cast<int>(geometry.axes[i]);
            ResizeAxis entry{axis,
                             i,
                             i + geometry.axes.size(),
                             context.input().dims[axis].value(),
                             geometry.output[axis].value(),
                             geometry.scales[axis]};
            if (changes(params.modes, entry)) {
                entry.table = context.add_scratch<int64_t>(entry.to);
                insert_in_order(params, entry);
            }
        }
        if (params.axes.empty()) {
            context.set_view(0, 0, 0);
        }
        if (params.axes.empty() || params.modes.interpolation == Interpolation::Nearest) {
            context.use_kernel<Resize, Nearest>();
        } else {
            plan_passes(context, params);
        }
        return true;
    }

    template <class Kernel, class Loop>
    static void run(const Params& params, const RunContext& context) {
        if constexpr (std::is_same_v<Kernel, InFloat>) {
            run_passes<Loop>(params, context, context.input<float>(), context.output<float>());
        } else if constexpr (std::is_same_v<Kernel, OfBytes>) {
            run_on_bytes<Loop>(params, context);
        } else if constexpr (std::is_same_v<Kernel, InDouble>) {
            run_in_double(params, context);
        } else if (params.axes.empty()) {
            copy_bytes(context.output(), context.input(), context.input_view().size_bytes());
        } else {
            NearestResizer(params, context).run();
        }
    }

private:
    static constexpr bool changes(const ResizeModes& modes, const ResizeAxis& axis) {
        return axis.from != axis.to || axis.scale.value() != 1 || modes.coordinates == ResizeModes::Coordinates::Crop ||
               (modes.coordinates == ResizeModes::Coordinates::HalfPixelForNearest &&
                (modes.interpolation != Interpolation::Nearest || modes.rounding == ResizeModes::Rounding::Up ||
                 modes.rounding == ResizeModes::Rounding::HalfUp));
    }

    /// Passes that shrink come first, and the last axis, which vectors cannot run along, has the smallest tensor.
    static constexpr int turn_of(const ResizeModes& modes, const ResizeAxis& axis) {
        const bool grows = modes.interpolation != Interpolation::Nearest && axis.to >= axis.from;
        return grows ? 2 * max_rank - axis.axis : axis.axis;
    }

    static constexpr void insert_in_order(Params& params, const ResizeAxis& entry) {
        params.axes.push_back(entry);
        for (int i = params.axes.size() - 1; i > 0; --i) {
            if (turn_of(params.modes, params.axes[i]) < turn_of(params.modes, params.axes[i - 1])) {
                std::swap(params.axes[i], params.axes[i - 1]);
            }
        }
    }

    /// Pass `i` writes to stage `i % 2`. In float the last one writes the output, and otherwise the input is
    /// converted into stage 1.
    ONNXLITE_COLD static constexpr void plan_passes(PlanContext& context, Params& params) {
        const bool is_float = context.input().type == DataType::Float;
        int64_t count = context.input().count().value();
        int64_t largest[2] = {0, is_float ? 0 : count};
        Dim weights = 0;
        for (int i = 0; i < params.axes.size(); ++i) {
            const ResizeAxis& axis = params.axes[i];
            count = count / axis.from * axis.to;
            const bool is_staged = !is_float || i + 1 < params.axes.size();
            largest[i % 2] = std::max(largest[i % 2], is_staged ? count : 0);
            weights = weights + Dim(axis.to) * axis.taps(params.modes);
        }
        const bool has_bytes = types::bytes.contains(context.input().type);
        const int64_t size = is_float || has_bytes ? 4 : 8;
        params.weights = context.add_scratch(weights * size);
        params.stages[0] = context.add_scratch(largest[0] * size);
        params.stages[1] = context.add_scratch(largest[1] * size);
        if (is_float) {
            context.use_kernel<Resize, InFloat>();
        } else if (has_bytes) {
            context.use_kernel<Resize, OfBytes>();
        } else {
            context.use_kernel<Resize, InDouble>();
        }
        context.describe_work("interpolate");
    }

    /// Returns where the result is, which is a stage if `output` is null.
    template <class Loop, class T>
    static const T* run_passes(const Params& params, const RunContext& context, const T* input, T* output) {
        Shape shape = context.input_layout().shape;
        T* weights = context.scratch<T>(params.weights);
        for (int pass = 0; pass < params.axes.size(); ++pass) {
            const ResizeAxis& axis = params.axes[pass];
            const ResizeSampler sampler(params.modes, axis, context);
            const int64_t taps = axis.taps(params.modes);
            int64_t* first = context.scratch<int64_t>(axis.table);
            for (int64_t i = 0; i < axis.to; ++i) {
                first[i] = sampler.weigh(i, weights + i * taps);
            }
            const bool is_final = output != nullptr && pass + 1 == params.axes.size();
            T* result = is_final ? output : context.scratch<T>(params.stages[pass % 2]);
            const int64_t inner = shape.count(axis.axis + 1);
            const auto outside = static_cast<T>(params.modes.extrapolation);
            const ResampleArgs<T> args{input, result, axis.from, axis.to, inner, taps, first, weights, outside};
            shape[axis.axis] = axis.to;
            context.workers().for_ranges(
                shape.count(0, axis.axis + 1), 2 * inner * taps,
                [&](int64_t begin, int64_t end, int /*worker*/) { Loop::resample(args, begin, end, context.isa()); });
            input = result;
        }
        return input;
    }

    template <class Loop>
    static void run_on_bytes(const Params& params, const RunContext& context) {
        const auto flip = static_cast<uint8_t>(is_signed_integer(context.input_layout().type) ? 128 : 0);
        const ByteCoding coding{1, flip, flip};
        auto* input = context.scratch<float>(params.stages[1]);
        for_element_ranges(context, context.input_layout().count, 2, [&](int64_t begin, int64_t end, int) {
            Loop::dequantize(context.isa(), context.input<uint8_t>() + begin, input + begin, end - begin, coding);
        });
        const float* result = run_passes<Loop, float>(params, context, input, nullptr);
        for_element_ranges(context, context.output_layout().count, 2, [&](int64_t begin, int64_t end, int) {
            Loop::quantize(context.isa(), result + begin, context.output<uint8_t>() + begin, end - begin, coding);
        });
    }

    template <class = void>
    static void run_in_double(const Params& params, const RunContext& context) {
        const DataType type = context.input_layout().type;
        double* input = context.scratch<double>(params.stages[1]);
        for (int64_t i = 0; i < context.input_layout().count; ++i) {
            input[i] = load_any_number(type, context.input(), i);
        }
        const double* result = run_passes<ResampleLoops, double>(params, context, input, nullptr);
        for (int64_t i = 0; i < context.output_layout().count; ++i) {
            store_any_number(type, context.output(), i, result[i]);
        }
    }
};

struct Upsample {
    static constexpr Schema schema{
        .name = "Upsample",
        .inputs = "X:T scales:float?",
        .outputs = "Y:T",
        .attributes = "height_scale:float@-6 mode:string scales:floats@7-8 width_scale:float@-6",
        .types = {types::tensors},
        .family = OpFamily::Pooling,
    };

    using Companions = OpSet<Resize>;

    static constexpr bool expand(Rewriter& rewriter) {
        const Attributes& attributes = rewriter.attributes();
        ValueId scales = rewriter.in(1);
        if (rewriter.version() < 7) {
            const float factors[] = {1, 1, attributes.real("height_scale"), attributes.real("width_scale")};
            scales = rewriter.reals(factors);
        } else if (scales == none) {
            scales = rewriter.reals(attributes.reals("scales"));
        }
        const std::string_view mode = attributes.text("mode", "nearest");
        const ValueId y = rewriter.add("Resize", {rewriter.in(), none, scales},
                                       {{"mode", mode == "bilinear" ? std::string_view("linear") : mode},
                                        {"coordinate_transformation_mode", std::string_view("asymmetric")},
                                        {"nearest_mode", std::string_view("floor")}});
        return rewriter.replace(rewriter.out(), y);
    }
};

}  // namespace onnxlite::detail::builtin
