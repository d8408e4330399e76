// STFT. It also takes a real signal without the last axis, as PyTorch exports it.
#pragma once

#include "onnxlite/ops/signal/spectra.hpp"

namespace onnxlite::detail::builtin {

struct STFT {
    static constexpr Schema schema{
        .name = "STFT",
        .since = 17,
        .inputs = "signal:T frame_step:index window:T? frame_length:index?",
        .outputs = "output:T",
        .attributes = "onesided:int",
        .types = {types::floats},
        .family = OpFamily::Layer,
    };

    using Kernels = TypeList<float, double>;

    /// A window leaves the far bins of a steady signal tiny, and float rounds some to exactly zero. Models that take
    /// the phase as atan(im / re) then give NaN. So frames are computed in double, except on a microcontroller.
    static constexpr bool is_wide = ONNXLITE_HAS_OS;

    struct Params {
        Spectra spectra;
        int64_t step = 1;
    };

    ONNXLITE_COLD static constexpr bool read(const NodeContext& context, Dim& step, Dim& length) {
        const TensorInfo& signal = context.input();
        const TensorInfo& window = context.input(2);
        if (signal.rank() != 2 && signal.rank() != 3) {
            return context.fail("the signal has the shape ", signal.dims, "; expected [batch, length, 1 or 2]");
        }
        length = context.has_input(2) ? window.count() : signal.dims[1];
        if (!check_signal_parts(context, signal.count(2)) || !read_integer_input(context, 1, "frame_step", step) ||
            !read_integer_input(context, 3, "frame_length", length)) {
            return false;
        }
        if (context.has_input(2) && (window.rank() != 1 || differ(window.count(), length))) {
            return context.fail("the window ", window.dims, " does not match the frame length ", length);
        }
        if (length.is_known() && signal.dims[1].is_known() && length.value() > signal.dims[1].value()) {
            return context.fail("the frame length ", length, " exceeds the signal's length ", signal.dims[1]);
        }
        return check_signal_length(context, "frame_step", step) && check_signal_length(context, "frame_length", length);
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        Dim step = 1;
        Dim length = 1;
        if (!read(context, step, length)) {
            return false;
        }
        const Dims& signal = context.input().dims;
        const Dim bins = context.attributes().flag("onesided", true) ? length / 2 + 1 : length;
        context.output().set_shape({signal[0], (signal[1] - length) / step + 1, bins, 2});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        Dim step = 1;
        Dim length = 1;
        read(context, step, length);
        params.step = step.value();
        params.spectra.plan(context, length.value(), context.input().count(2).value(),
                            is_wide ? sizeof(double) : element_size(context.input().type));
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        using Real = std::conditional_t<is_wide, double, T>;
        const Shape& shape = context.output_layout().shape;
        const T* window = context.input<T>(2);
        const auto load = [&](int64_t frame, Phasor<Real>* signal) {
            const int64_t start = frame / shape[1] * context.input_layout().shape[1] + frame % shape[1] * params.step;
            for (int64_t i = 0; i < params.spectra.size.length; ++i) {
                const Phasor<T> x = params.spectra.element(context.input<T>(), start + i);
                const auto weight = static_cast<Real>(window != nullptr ? window[i] : 1);
                signal[i] = {static_cast<Real>(x.re) * weight, static_cast<Real>(x.im) * weight};
            }
        };
        const auto store = [&](int64_t frame, const Phasor<Real>* spectrum) {
            T* out = context.output<T>() + frame * shape[2] * 2;
            for (int64_t i = 0; i < shape[2]; ++i) {
                out[2 * i] = static_cast<T>(spectrum[i].re);
                out[2 * i + 1] = static_cast<T>(params.spectra.bin(spectrum, i).im);
            }
        };
        params.spectra.run<Real>(context, shape[0] * shape[1], load, store);
    }
};

}  // namespace onnxlite::detail::builtin
