// What DFT and STFT share: many transforms of one length, on strided lines of real or complex numbers.
#pragma once

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/signal/fourier.hpp"

namespace onnxlite::detail {

/// The number in an input that has to be a scalar. `number` stays as it is if the input is left out.
constexpr bool read_integer_input(const NodeContext& context, int index, const char* name, Dim& number) {
    if (!context.has_input(index)) {
        return true;
    }
    const TensorInfo& info = context.input(index);
    if (differ(info.count(), 1)) {
        return context.fail(name, " is not one number, but has the shape ", info.dims);
    }
    number = info.has_values ? info.values[0] : Dim::unknown();
    return true;
}

constexpr bool check_signal_length(const NodeContext& context, const char* name, Dim length, int64_t least = 1) {
    return !length.is_known() || (length.value() >= least && length.value() <= max_elements) ||
           context.fail(name, " cannot be ", length);
}

constexpr bool check_signal_parts(const NodeContext& context, Dim parts) {
    return !differ(parts, 1) || parts == 2 ||
           context.fail("the last axis of its input has the size ", parts, "; expected 1 (real) or 2 (complex)");
}

struct Spectra {
    FourierSize size;
    int64_t parts = 1;   ///< Of an input element: 1 if it is real, and 2 if it is complex.
    int64_t tables = 0;  ///< Offsets in scratch.
    int64_t work = 0;

    constexpr void plan(const PlanContext& context, int64_t length, int64_t input_parts, size_t real_bytes) {
        size = FourierSize::of(length);
        parts = input_parts;
        const Dim phasor_bytes = 2 * real_bytes;
        tables = context.add_scratch(phasor_bytes * size.table_size());
        work = context.add_scratch(phasor_bytes * size.work_size() * context.threads());
        context.describe_work(size.convolves() ? "chirp" : "mixed radix");
    }

    template <class T>
    Phasor<T> element(const T* data, int64_t index) const {
        return {data[index * parts], parts == 2 ? data[2 * index + 1] : 0};
    }

    /// A real signal's spectrum is real at zero and at half the sample rate. A stray imaginary part there would flip
    /// the phase between pi and -pi.
    template <class T>
    Phasor<T> bin(const Phasor<T>* spectrum, int64_t index) const {
        const bool is_real_bin = parts == 1 && (index == 0 || 2 * index == size.length);
        return {spectrum[index].re, is_real_bin ? 0 : spectrum[index].im};
    }

    /// For each line, `load(line, signal)` writes `size.length` phasors, and `store(line, spectrum)` takes as many.
    template <class T, class Load, class Store>
    void run(const RunContext& context, int64_t lines, const Load& load, const Store& store) const {
        const FourierTransform<T> transform(size, context.scratch<Phasor<T>>(tables), context.scratch<Phasor<T>>(work));
        context.workers().for_ranges(lines, 100 * size.padded, [&](int64_t begin, int64_t end, int worker) {
            Phasor<T>* own = context.scratch<Phasor<T>>(work) + worker * size.work_size();
            for (int64_t line = begin; line < end; ++line) {
                load(line, own);
                store(line, transform(own));
            }
        });
    }
};

}  // namespace onnxlite::detail
