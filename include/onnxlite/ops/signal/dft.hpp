// DFT.
#pragma once

#include "onnxlite/ops/signal/spectra.hpp"

namespace onnxlite::detail::builtin {

struct DFT {
    static constexpr Schema schema{
        .name = "DFT",
        .since = 17,
        .inputs = "input:T dft_length:index? axis:int64?",
        .outputs = "output:T",
        .attributes = "axis:int@-19 inverse:int onesided:int",
        .types = {types::floats},
        .family = OpFamily::Layer,
    };

    using Kernels = TypeList<float, double>;

    struct Params {
        Spectra spectra;
        int axis = -1;  ///< -1 while it is not known.
        bool is_inverse = false;
        bool is_onesided = false;

        /// From half a spectrum to a real signal.
        constexpr bool gives_reals() const { return is_inverse && is_onesided; }
    };

    ONNXLITE_COLD static constexpr bool read(const NodeContext& context, Params& params, Dim& length) {
        const TensorInfo& input = context.input();
        params.is_inverse = context.attributes().flag("inverse");
        params.is_onesided = context.attributes().flag("onesided");
        Dim axis = context.attributes().integer("axis", context.version() < 20 ? 1 : -2);
        if (input.rank() < 2) {
            return context.fail("its input needs a signal axis and a last one for the parts, but is ", input.dims);
        }
        if (!check_signal_parts(context, input.dims.back()) || !read_integer_input(context, 2, "axis", axis)) {
            return false;
        }
        if (!axis.is_known()) {
            return true;
        }
        if (!context.resolve_axis(axis.value(), input.rank(), params.axis)) {
            return false;
        }
        if (params.axis == input.rank() - 1) {
            return context.fail("axis ", axis, " holds the real and imaginary parts");
        }
        length = params.gives_reals() ? (input.dims[params.axis] - 1) * 2 : input.dims[params.axis];
        return read_integer_input(context, 1, "dft_length", length) &&
               check_signal_length(context, "the length of the transform", length);
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        Params params;
        Dim length = Dim::unknown();
        if (!read(context, params, length)) {
            return false;
        }
        TensorInfo& output = context.output();
        if (params.axis < 0) {
            output.set_rank(context.input().rank());
        } else {
            output.set_shape_like(context.input());
            output.dims[params.axis] = params.is_onesided && !params.is_inverse ? length / 2 + 1 : length;
        }
        output.dims.back() = params.gives_reals() ? 1 : 2;
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        Dim length = 1;
        read(context, params, length);
        params.spectra.plan(context, length.value(), context.input().dims.back().value(),
                            element_size(context.input().type));
        return true;
    }

    /// The inverse is the conjugate of the transform of the conjugate.
    template <class T>
    static void run(const Params& params, const RunContext& context) {
        const Shape& shape = context.input_layout().shape;
        const int64_t inner = shape.count(params.axis + 1, shape.rank() - 1);
        const int64_t from = shape[params.axis];
        const int64_t to = context.output_layout().shape[params.axis];
        const int64_t length = params.spectra.size.length;
        const auto load = [&](int64_t line, Phasor<T>* signal) {
            const int64_t start = line / inner * from * inner + line % inner;
            for (int64_t i = 0; i < length; ++i) {
                const bool is_mirrored = params.gives_reals() && 2 * i > length;
                const int64_t at = is_mirrored ? length - i : i;
                const Phasor<T> x =
                    at < from ? params.spectra.element(context.input<T>(), start + at * inner) : Phasor<T>{};
                signal[i] = params.is_inverse != is_mirrored ? x.conjugate() : x;
            }
        };
        const auto store = [&](int64_t line, const Phasor<T>* spectrum) {
            const int64_t parts = params.gives_reals() ? 1 : 2;
            const T scale = params.is_inverse ? 1 / static_cast<T>(length) : 1;
            T* out = context.output<T>() + (line / inner * to * inner + line % inner) * parts;
            for (int64_t i = 0; i < to; ++i) {
                out[i * inner * parts] = spectrum[i].re * scale;
                if (parts == 2) {
                    out[i * inner * 2 + 1] = params.spectra.bin(spectrum, i).im * (params.is_inverse ? -scale : scale);
                }
            }
        };
        params.spectra.run<T>(context, shape.count(0, params.axis) * inner, load, store);
    }
};

}  // namespace onnxlite::detail::builtin
