// The geometry of a window that slides over channels-last images. One dimension is an image of height 1.
#pragma once

#include <algorithm>

#include "onnxlite/core/shape.hpp"

namespace onnxlite::detail {

/// The taps `[first, last)` of a window.
struct TapRange {
    int64_t first = 0;
    int64_t last = 0;

    constexpr int64_t count() const { return last - first; }
};

struct SlideAxis {
    int64_t in = 1;
    int64_t out = 1;
    int64_t kernel = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t pad = 0;        ///< Before the input. Whatever a window reaches beyond the input is padding too.
    int64_t pad_after = 0;  ///< Read only by an average that counts padding.

    /// The input position under tap `tap` of output `at`. It may lie outside the input.
    constexpr int64_t source(int64_t at, int64_t tap = 0) const { return at * stride + tap * dilation - pad; }

    constexpr bool contains(int64_t position) const { return position >= 0 && position < in; }

    /// The taps of output `at` that fall in `[low, high)`.
    constexpr TapRange taps_within(int64_t at, int64_t low, int64_t high) const {
        const int64_t start = source(at);
        const int64_t first = start >= low ? 0 : std::min(divide_up(low - start, dilation), kernel);
        const int64_t last = source(at, kernel - 1) < high ? kernel : divide_up(high - start, dilation);
        return {first, std::max(first, last)};
    }

    constexpr TapRange taps_inside(int64_t at) const { return taps_within(at, 0, in); }

    constexpr bool is_identity() const { return kernel == 1 && stride == 1 && pad == 0 && in == out; }
};

struct Slide {
    int64_t batch = 1;
    SlideAxis y = {};
    SlideAxis x = {};

    constexpr int64_t taps() const { return y.kernel * x.kernel; }
    constexpr int64_t in_pixels() const { return batch * y.in * x.in; }
    constexpr int64_t out_pixels() const { return batch * y.out * x.out; }
    constexpr bool is_pointwise() const { return y.is_identity() && x.is_identity(); }
};

}  // namespace onnxlite::detail
