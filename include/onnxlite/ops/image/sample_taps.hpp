// Samples an image between its pixels, for GridSample and DeformConv: a point becomes a list of weighted pixels,
// which then serves every channel.
#pragma once

#include <algorithm>
#include <cmath>

#include "onnxlite/ops/image/resize_axis.hpp"
#include "onnxlite/platform/target.hpp"

namespace onnxlite::detail {

enum class SamplePadding : uint8_t { Zeros, Border, Reflection };

template <class T>
struct SampleTap {
    int64_t offset;
    T weight;
};

struct SampleModes {
    Interpolation interpolation = Interpolation::Linear;
    SamplePadding padding = SamplePadding::Zeros;
    bool aligns_corners = false;

    constexpr int taps_per_axis() const { return 1 << static_cast<int>(interpolation); }
    constexpr int64_t most_taps(int axes) const { return int64_t{1} << (static_cast<int>(interpolation) * axes); }

    /// The pixel that stands for a position, or -1 for a zero.
    constexpr int64_t pixel(int64_t position, int64_t size) const {
        if (position >= 0 && position < size) {
            return position;
        }
        if (padding == SamplePadding::Zeros || size == 0) {
            return -1;
        }
        if (padding == SamplePadding::Border || size == 1) {
            return position < 0 ? 0 : size - 1;
        }
        // The mirrors stand on the centres of the outermost pixels, or else on their far edges.
        const int64_t period = 2 * (aligns_corners ? size - 1 : size);
        const int64_t phase = (position % period + period) % period;
        return phase < size ? phase : period - phase - (aligns_corners ? 0 : 1);
    }
};

/// Builds the taps of one point, an axis at a time from the outermost. Taps in zero padding are left out.
template <class T>
class SampleTaps {
public:
    /// `taps` has room for `most_taps`.
    SampleTaps(const SampleModes& modes, SampleTap<T>* taps, T weight = 1) : modes_(modes), taps_(taps) {
        taps[0] = {0, weight};
    }

    int64_t count() const { return count_; }

    ONNXLITE_ALWAYS_INLINE void add_axis(T coordinate, int64_t size) {
        const bool is_inside = coordinate >= 0 && coordinate < static_cast<T>(std::min<int64_t>(size, 1 << 24) - 1);
        if (modes_.interpolation != Interpolation::Linear || !is_inside) {
            return add_any_axis(coordinate, size);
        }
        const auto whole = static_cast<int64_t>(coordinate);
        const T fraction = coordinate - static_cast<T>(whole);
        for (int64_t i = count_; i-- > 0;) {
            const SampleTap<T> outer = taps_[i];
            taps_[2 * i] = {outer.offset * size + whole, outer.weight * (1 - fraction)};
            taps_[2 * i + 1] = {outer.offset * size + whole + 1, outer.weight * fraction};
        }
        count_ *= 2;
    }

private:
    /// NaN lies far before the image.
    ONNXLITE_NOINLINE void add_any_axis(T coordinate, int64_t size) {
        constexpr T farthest = 0x1p50F;
        const T x = coordinate > -farthest ? std::min(coordinate, farthest) : -farthest;
        const T whole = modes_.interpolation == Interpolation::Nearest ? std::nearbyint(x) : std::floor(x);
        const int lead = modes_.interpolation == Interpolation::Cubic ? 1 : 0;
        SampleTap<T> along[4];
        int used = 0;
        for (int i = -lead; i < modes_.taps_per_axis() - lead; ++i) {
            along[used] = {modes_.pixel(static_cast<int64_t>(whole) + i, size), weight(x - whole - static_cast<T>(i))};
            used += along[used].offset >= 0 ? 1 : 0;
        }
        for (int64_t i = count_; i-- > 0;) {
            const SampleTap<T> outer = taps_[i];
            for (int k = 0; k < used; ++k) {
                taps_[i * used + k] = {outer.offset * size + along[k].offset, outer.weight * along[k].weight};
            }
        }
        count_ *= used;
    }

    T weight(T distance) const {
        if (modes_.interpolation == Interpolation::Cubic) {
            return static_cast<T>(cubic_weight(static_cast<double>(distance), -0.75));
        }
        return modes_.interpolation == Interpolation::Linear ? 1 - std::abs(distance) : 1;
    }

    const SampleModes& modes_;
    SampleTap<T>* taps_;
    int64_t count_ = 1;
};

/// The taps of some points, each with room for `most`.
template <class T>
struct SampledPoints {
    const SampleTap<T>* taps;
    const int64_t* counts;
    int64_t most;
    int64_t count;
};

/// Samples planes that lie `plane_size` apart into rows that lie `row_stride` apart. Four share each load of a tap.
template <class T>
ONNXLITE_NOINLINE void sample_planes(const SampledPoints<T> points, const T* image, int64_t planes, int64_t plane_size,
                                     T* rows, int64_t row_stride) {
    constexpr int together = 4;
    for (int64_t first = 0; first < planes; first += together) {
        const T* in[together];
        T* out[together];
        for (int k = 0; k < together; ++k) {
            in[k] = image + std::min(first + k, planes - 1) * plane_size;
            out[k] = rows + std::min(first + k, planes - 1) * row_stride;
        }
        for (int64_t i = 0; i < points.count; ++i) {
            T sums[together] = {};
            const SampleTap<T>* tap = points.taps + i * points.most;
            for (const SampleTap<T>* end = tap + points.counts[i]; tap != end; ++tap) {
                ONNXLITE_UNROLL
                for (int k = 0; k < together; ++k) {
                    sums[k] += in[k][tap->offset] * tap->weight;
                }
            }
            ONNXLITE_UNROLL
            for (int k = 0; k < together; ++k) {
                out[k][i] = sums[k];
            }
        }
    }
}

}  // namespace onnxlite::detail
