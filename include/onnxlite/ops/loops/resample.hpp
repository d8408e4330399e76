// Resamples the middle axis of `[outer, from, inner]` to `[outer, to, inner]` with a filter of adjacent taps.
#pragma once

#include <algorithm>

#include "onnxlite/ops/loops/byte_coding.hpp"
#include "onnxlite/platform/isa.hpp"

namespace onnxlite::detail {

template <class T>
struct ResampleArgs {
    const T* input = nullptr;
    T* output = nullptr;
    int64_t from = 0;
    int64_t to = 0;
    int64_t inner = 0;
    int64_t taps = 0;
    const int64_t* first = nullptr;  ///< For each of `to`, its first tap, or -1 for `outside`.
    const T* weights = nullptr;      ///< `taps` for each of `to`.
    T outside = 0;
};

/// Calls `blend(in, weights, out)` for the lines, each `inner` long, from `begin` up to `end` of `outer * to`.
template <class T, class Blend>
ONNXLITE_ALWAYS_INLINE void for_resampled_lines(const ResampleArgs<T> args, int64_t begin, int64_t end,
                                                const Blend& blend) {
    for (int64_t outer = begin / args.to; outer * args.to < end; ++outer) {
        const T* in = args.input + outer * args.from * args.inner;
        T* out = args.output + outer * args.to * args.inner;
        const int64_t stop = std::min(args.to, end - outer * args.to);
        for (int64_t i = std::max<int64_t>(begin - outer * args.to, 0); i < stop; ++i) {
            if (args.first[i] < 0) [[unlikely]] {
                std::fill_n(out + i * args.inner, args.inner, args.outside);
            } else {
                blend(in + args.first[i] * args.inner, args.weights + i * args.taps, out + i * args.inner);
            }
        }
    }
}

template <class T>
void resample_plainly(const ResampleArgs<T>& args, int64_t begin, int64_t end) {
    const int64_t inner = args.inner;
    const int64_t taps = args.taps;
    if (inner == 1 && taps == 2) {
        for_resampled_lines(args, begin, end, [](const T* in, const T* weights, T* out) {
            *out = in[0] * weights[0] + in[1] * weights[1];
        });
        return;
    }
    for_resampled_lines(args, begin, end, [=](const T* in, const T* weights, T* out) {
        for (int64_t i = 0; i < inner; ++i) {
            T sum = 0;
            for (int64_t tap = 0; tap < taps; ++tap) {
                sum += in[tap * inner + i] * weights[tap];
            }
            out[i] = sum;
        }
    });
}

/// Bytes are resampled as floats.
struct ResampleLoops : ByteLoops {
    template <class T>
    static void resample(const ResampleArgs<T>& args, int64_t begin, int64_t end, Isa /*isa*/) {
        resample_plainly(args, begin, end);
    }
};

}  // namespace onnxlite::detail
