// The geometry of a window that slides over channels-last images or volumes. One dimension is an image of height 1.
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

/// Where a line of pixels lies.
struct LinePlace {
    int64_t image = 0;
    int64_t z = 0;
    int64_t y = 0;
};

struct Slide {
    int64_t batch = 1;
    SlideAxis y = {};
    SlideAxis x = {};
    SlideAxis z = {};  ///< The outermost axis of a volume, along which its planes lie.

    constexpr int64_t taps() const { return z.kernel * y.kernel * x.kernel; }
    constexpr int64_t out_lines() const { return batch * z.out * y.out; }
    constexpr int64_t in_pixels() const { return batch * z.in * y.in * x.in; }
    constexpr int64_t out_pixels() const { return out_lines() * x.out; }
    constexpr bool is_pointwise() const { return z.is_identity() && y.is_identity() && x.is_identity(); }

    constexpr int64_t tap_at(int64_t tap_z, int64_t tap_y, int64_t tap_x) const {
        return (tap_z * y.kernel + tap_y) * x.kernel + tap_x;
    }

    /// `line` counts through the outputs of all images.
    constexpr LinePlace place_of(int64_t line) const {
        const int64_t plane = line / y.out;
        return z.out == 1 ? LinePlace{plane, 0, line % y.out} : LinePlace{plane / z.out, plane % z.out, line % y.out};
    }

    constexpr LinePlace next_line(const LinePlace& place) const {
        if (place.y + 1 < y.out) {
            return {place.image, place.z, place.y + 1};
        }
        return place.z + 1 < z.out ? LinePlace{place.image, place.z + 1} : LinePlace{place.image + 1};
    }

    /// The input line under a row of the window. It is only a line of that image if the row is no padding.
    constexpr int64_t source_line(const LinePlace& place, int64_t tap_z, int64_t tap_y) const {
        return (place.image * z.in + z.source(place.z, tap_z)) * y.in + y.source(place.y, tap_y);
    }
};

}  // namespace onnxlite::detail
