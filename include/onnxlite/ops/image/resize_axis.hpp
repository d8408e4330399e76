// Resize along one axis: where each output element lies in the input, and which elements it is made from.
#pragma once

#include <algorithm>
#include <cmath>

#include "onnxlite/ops/image/resize_geometry.hpp"
#include "onnxlite/ops/shared/any_number.hpp"

namespace onnxlite::detail {

/// Keys' cubic convolution kernel.
inline double cubic_weight(double distance, double a) {
    const double x = std::abs(distance);
    if (x <= 1) {
        return ((a + 2) * x - (a + 3)) * x * x + 1;
    }
    return x < 2 ? a * (((x - 5) * x + 8) * x - 4) : 0;
}

struct ResizeAxis {
    int axis = 0;
    int roi_start = 0;  ///< Positions in the input `roi`.
    int roi_end = 0;
    int64_t from = 1;
    int64_t to = 1;
    ResizeScale scale = {};
    int64_t table = 0;  ///< In scratch: for each output element, the first one that it reads, or -1 outside a crop.

    /// Antialiasing widens the filter by the inverse of this.
    constexpr double sharpness(const ResizeModes& modes) const {
        return modes.antialias && scale.value() < 1 ? scale.value() : 1;
    }

    /// How many elements the filter covers on each side.
    constexpr int64_t reach(const ResizeModes& modes) const {
        const double radius = (modes.interpolation == Interpolation::Cubic ? 2 : 1) / sharpness(modes);
        const auto whole = static_cast<int64_t>(radius);
        return static_cast<double>(whole) < radius ? whole + 1 : whole;
    }

    /// Taps beyond the ends are merged into the end's, so the taps of an output are adjacent.
    constexpr int64_t taps(const ResizeModes& modes) const { return std::min(2 * reach(modes), from); }
};

class ResizeSampler {
    using Coordinates = ResizeModes::Coordinates;
    using Rounding = ResizeModes::Rounding;

public:
    ResizeSampler(const ResizeModes& modes, const ResizeAxis& axis, const RunContext& context)
        : modes_(modes), axis_(axis), last_(static_cast<double>(axis.from - 1)) {
        if (modes.coordinates == Coordinates::Crop) {
            start_ = load_any_number(context.input_layout(1).type, context.input(1), axis.roi_start);
            end_ = load_any_number(context.input_layout(1).type, context.input(1), axis.roi_end);
        }
    }

    /// `start` and `end` are those of a crop.
    ResizeSampler(const ResizeModes& modes, const ResizeAxis& axis, double start, double end)
        : modes_(modes), axis_(axis), last_(static_cast<double>(axis.from - 1)), start_(start), end_(end) {}

    int64_t nearest(int64_t index) const {
        const double x = source(index);
        return is_outside(x) ? -1 : static_cast<int64_t>(std::clamp(rounded(x), 0.0, last_));
    }

    /// Writes `taps` weights, and returns the element that the first one belongs to.
    template <class T>
    int64_t weigh(int64_t index, T* weights) const {
        const double x = source(index);
        if (is_outside(x)) {
            return -1;
        }
        const int64_t taps = axis_.taps(modes_);
        const int64_t reach = axis_.reach(modes_);
        const int64_t begin = static_cast<int64_t>(std::floor(x)) + 1 - reach;
        const int64_t first = std::clamp<int64_t>(begin, 0, axis_.from - taps);
        std::fill_n(weights, taps, T{0});
        double total = 0;
        for (int64_t at = begin; at < begin + 2 * reach; ++at) {
            const int64_t inside = std::clamp<int64_t>(at, 0, axis_.from - 1);
            const double weight = inside != at && modes_.exclude_outside ? 0 : filter(static_cast<double>(at) - x);
            weights[inside - first] += static_cast<T>(weight);
            total += weight;
        }
        for (int64_t tap = 0; tap < taps && total != 0; ++tap) {
            weights[tap] /= static_cast<T>(total);
        }
        return first;
    }

private:
    bool is_outside(double x) const { return modes_.coordinates == Coordinates::Crop && !(x >= 0 && x <= last_); }

    double filter(double distance) const {
        const double x = distance * axis_.sharpness(modes_);
        const bool is_cubic = modes_.interpolation == Interpolation::Cubic;
        return is_cubic ? cubic_weight(x, static_cast<double>(modes_.cubic_a)) : std::max(1 - std::abs(x), 0.0);
    }

    /// A float scale stands for a number that it is only near, such as a third, so a quotient that picks an element
    /// is worth no more than a float either.
    double unscaled(double x) const {
        const double quotient = x * axis_.scale.denominator / axis_.scale.numerator;
        const bool is_rough = modes_.has_scales && modes_.interpolation == Interpolation::Nearest && quotient < 0x1p20;
        return is_rough ? static_cast<double>(static_cast<float>(quotient)) : quotient;
    }

    double source(int64_t index) const {
        const auto x = static_cast<double>(index);
        const auto length = static_cast<double>(axis_.to);
        const double exact_length = std::max((last_ + 1) * axis_.scale.numerator / axis_.scale.denominator, 1.0);
        switch (modes_.coordinates) {
            case Coordinates::Symmetric:
                return (last_ + 1) / 2 * (1 - length / exact_length) + unscaled(x + 0.5) - 0.5;
            case Coordinates::Pytorch:
                return axis_.to > 1 ? unscaled(x + 0.5) - 0.5 : 0;
            case Coordinates::Corners:
                return axis_.to > 1 ? x * last_ / (length - 1) : 0;
            case Coordinates::Asymmetric:
                return unscaled(x);
            case Coordinates::Crop: {
                const double span = (end_ - start_) * last_;
                return start_ * last_ + (axis_.to > 1 ? x * span / (length - 1) : span / 2);
            }
            case Coordinates::HalfPixelForNearest:
                return unscaled(x + 0.5);
            default:
                return unscaled(x + 0.5) - 0.5;
        }
    }

    double rounded(double x) const {
        switch (modes_.rounding) {
            case Rounding::HalfDown:
                return std::ceil(x - 0.5);
            case Rounding::HalfUp:
                return std::floor(x + 0.5);
            case Rounding::Down:
                return std::floor(x);
            case Rounding::Up:
                return std::ceil(x);
            default:
                return axis_.scale.value() < 1 ? std::ceil(x) : std::floor(x);
        }
    }

    const ResizeModes& modes_;
    const ResizeAxis& axis_;
    double last_;
    double start_ = 0;
    double end_ = 1;
};

struct ResizeParams {
    ResizeModes modes;
    InlineVector<ResizeAxis, max_rank> axes;  ///< Only those that change.
    int64_t weights = 0;                      ///< Offsets in scratch, for interpolation.
    int64_t stages[2] = {};
};

}  // namespace onnxlite::detail
