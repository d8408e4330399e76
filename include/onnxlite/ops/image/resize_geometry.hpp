// What a Resize node asks for: its modes, and how each axis of the output lies on the input.
#pragma once

#include "onnxlite/ops/shared/choice.hpp"

namespace onnxlite::detail {

enum class Interpolation : uint8_t { Nearest, Linear, Cubic };

struct ResizeModes {
    enum class Coordinates : uint8_t { HalfPixel, Symmetric, Pytorch, Corners, Asymmetric, Crop, HalfPixelForNearest };
    /// `ByDirection` is what opset 10 does: down when an axis grows, and up when it shrinks.
    enum class Rounding : uint8_t { HalfDown, HalfUp, Down, Up, ByDirection };
    enum class Aspect : uint8_t { Stretch, NotLarger, NotSmaller };

    Interpolation interpolation = Interpolation::Nearest;
    Coordinates coordinates = Coordinates::HalfPixel;
    Rounding rounding = Rounding::HalfDown;
    Aspect aspect = Aspect::Stretch;
    bool antialias = false;
    bool exclude_outside = false;
    bool has_scales = false;
    float cubic_a = 0;
    float extrapolation = 0;

    ONNXLITE_COLD constexpr bool read(const NodeContext& context) {
        const Attributes& attributes = context.attributes();
        if (context.version() < 11) {
            coordinates = Coordinates::Asymmetric;
            rounding = Rounding::ByDirection;
        }
        antialias = attributes.flag("antialias");
        exclude_outside = attributes.flag("exclude_outside");
        cubic_a = attributes.real("cubic_coeff_a", -0.75F);
        extrapolation = attributes.real("extrapolation_value");
        return read_choice(context, "mode", {"nearest", "linear", "cubic"}, interpolation) &&
               read_choice(context, "coordinate_transformation_mode",
                           {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric",
                            "tf_crop_and_resize", "tf_half_pixel_for_nn"},
                           coordinates) &&
               read_choice(context, "nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"},
                           rounding) &&
               read_choice(context, "keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"}, aspect);
    }
};

/// The scale is kept as a fraction, so that a coordinate exactly between two elements comes out exactly there.
struct ResizeScale {
    double numerator = 1;
    double denominator = 1;

    constexpr double value() const { return numerator / denominator; }
};

class ResizeGeometry {
public:
    ResizeModes modes;
    Dims output;
    ResizeScale scales[max_rank];
    Shape axes;  ///< Those that `roi`, `scales` and `sizes` describe.

    constexpr explicit ResizeGeometry(const NodeContext& context) : context_(context), input_(context.input().dims) {}

    /// Checks the node, and leaves unknown what is not known yet.
    ONNXLITE_COLD constexpr bool read() {
        output = input_;
        if (!modes.read(context_) || !read_axes() || !check_roi()) {
            return false;
        }
        if (context_.version() < 11 && (context_.has_input(2) || context_.has_input(3))) {
            return context_.invalid("it has the inputs of opset 11, and the model imports opset ", context_.version());
        }
        const TensorInfo& factors = context_.input(context_.version() < 11 ? 1 : 2);
        const TensorInfo& sizes = context_.input(3);
        modes.has_scales = is_given(factors);
        const bool is_decided = modes.has_scales != is_given(sizes);
        if (!is_decided && (!modes.has_scales || (factors.count().is_known() && sizes.count().is_known()))) {
            return context_.invalid("it needs either scales or sizes");
        }
        const TensorInfo& given = modes.has_scales ? factors : sizes;
        if (is_decided && (given.rank() != 1 || differ(given.count(), axes.size()))) {
            return context_.fail(modes.has_scales ? "scales" : "sizes", " has the shape ", given.dims, ", but ",
                                 axes.size(), " axes are resized");
        }
        if (!is_decided || !given.has_values) {
            forget_sizes();
            return true;
        }
        return modes.has_scales ? apply_scales(given) : apply_sizes(given);
    }

private:
    /// Opset 11 has no way to leave `roi` or `scales` out but to make them empty.
    static constexpr bool is_given(const TensorInfo& info) {
        return info.type != DataType::Undefined && !(info.count() == 0);
    }

    constexpr bool read_axes() {
        const std::span<const int64_t> listed = context_.attributes().ints("axes");
        uint32_t seen = 0;
        for (const int64_t given : listed) {
            int axis = 0;
            if (!context_.resolve_axis(given, input_.size(), axis)) {
                return false;
            }
            if ((seen >> axis & 1) != 0) {
                return context_.invalid("axes names axis ", axis, " twice");
            }
            seen |= 1U << axis;
            axes.push_back(axis);
        }
        for (int axis = 0; listed.empty() && axis < input_.size(); ++axis) {
            axes.push_back(axis);
        }
        return true;
    }

    constexpr bool check_roi() const {
        const bool crops = modes.coordinates == ResizeModes::Coordinates::Crop;
        return !crops || (context_.has_input(1) && !differ(context_.input(1).count(), 2 * axes.size())) ||
               context_.fail("tf_crop_and_resize needs a roi of ", 2 * axes.size(), " numbers");
    }

    constexpr void forget_sizes() {
        for (const int64_t axis : axes) {
            output[axis] = Dim::unknown();
        }
    }

    /// Rounded to float first, as exporters do: 10 times the float 0.7 is 7, not 6.
    static constexpr double scaled_length(int64_t length, double scale) {
        const double exact = static_cast<double>(length) * scale;
        return exact < 0x1p23 ? static_cast<double>(static_cast<float>(exact)) : exact;
    }

    constexpr bool set_length(int64_t axis, double length) {
        if (length > static_cast<double>(max_elements)) {
            return context_.report(Error(ErrorCode::LimitExceeded, "axis ", axis, " of its output is too large"));
        }
        output[axis] = static_cast<int64_t>(length);
        return true;
    }

    constexpr bool apply_scales(const TensorInfo& given) {
        for (int i = 0; i < axes.size(); ++i) {
            const int64_t axis = axes[i];
            const double scale = given.values[i].is_known() ? given.number(i) : 1;
            if (!(scale > 0 && scale < 0x1p48)) {
                return context_.fail("the scale of axis ", axis, " is not positive, or is too large");
            }
            scales[axis] = {scale, 1};
            if (!given.values[i].is_known() || (scale != 1 && !input_[axis].is_known())) {
                output[axis] = Dim::unknown();
            } else if (scale != 1 && !set_length(axis, scaled_length(input_[axis].value(), scale))) {
                return false;
            }
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool apply_sizes(const TensorInfo& given) {
        bool are_known = true;
        for (int i = 0; i < axes.size(); ++i) {
            const Dim from = input_[axes[i]];
            const Dim to = given.values[i];
            if (to.is_known() && (to.value() < 0 || (to.value() > 0 && from == 0))) {
                return context_.fail("cannot resize axis ", axes[i], " from ", from, " to ", to);
            }
            output[axes[i]] = to;
            are_known = are_known && from.is_known() && to.is_known();
            if (are_known && from.value() > 0) {
                scales[axes[i]] = {static_cast<double>(to.value()), static_cast<double>(from.value())};
            }
        }
        if (modes.aspect != ResizeModes::Aspect::Stretch && !are_known) {
            forget_sizes();
        }
        return modes.aspect == ResizeModes::Aspect::Stretch || !are_known || keep_aspect();
    }

    constexpr bool keep_aspect() {
        ResizeScale common = scales[axes[0]];
        for (const int64_t axis : axes) {
            const bool is_smaller = scales[axis].value() < common.value();
            common = is_smaller == (modes.aspect == ResizeModes::Aspect::NotLarger) ? scales[axis] : common;
        }
        for (const int64_t axis : axes) {
            scales[axis] = common;
            const double length = static_cast<double>(input_[axis].value()) * common.numerator / common.denominator;
            if (!set_length(axis, length + 0.5)) {
                return false;
            }
        }
        return true;
    }

    const NodeContext& context_;
    const Dims& input_;
};

}  // namespace onnxlite::detail
