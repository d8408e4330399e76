// The sliding window that convolutions and pools share: its attributes, its output sizes and its positions.
#pragma once

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/loops/slide.hpp"
#include "onnxlite/ops/shared/odometer.hpp"

namespace onnxlite::detail {

/// One entry for each spatial axis, with `auto_pad` resolved.
struct Window {
    Shape input;
    Shape output;
    Shape kernel;
    Shape strides;
    Shape dilations;
    Shape pads_begin;
    Shape pads_end;

    /// The input element that a tap of the window at an output position reads, or -1 in the padding.
    constexpr int64_t source(const Shape& position, const Shape& tap) const {
        int64_t offset = 0;
        for (int axis = 0; axis < input.rank(); ++axis) {
            const int64_t at = position[axis] * strides[axis] + tap[axis] * dilations[axis] - pads_begin[axis];
            if (at < 0 || at >= input[axis]) {
                return -1;
            }
            offset = offset * input[axis] + at;
        }
        return offset;
    }

    constexpr SlideAxis axis(int i) const {
        return {input[i], output[i], kernel[i], strides[i], dilations[i], pads_begin[i], pads_end[i]};
    }

    /// For up to three axes. Planes that the window does not mix count as images of their own.
    constexpr Slide slide(int64_t batch) const {
        const int rank = input.rank();
        const SlideAxis y = rank > 1 ? axis(rank - 2) : SlideAxis{};
        const SlideAxis z = rank > 2 ? axis(rank - 3) : SlideAxis{};
        return z.is_identity() ? Slide{batch * z.in, y, axis(rank - 1)} : Slide{batch, y, axis(rank - 1), z};
    }

    /// Calls `body(source, tap, count)` for each line of the window at an output position, less its padding: `count`
    /// taps from number `tap` on read the input from `source` on, `dilations.back()` apart.
    template <class Body>
    void for_each_line(const Shape& position, const Body& body, int i = 0, int64_t source = 0, int64_t tap = 0) const {
        const SlideAxis along = axis(i);
        const TapRange taps = along.taps_inside(position[i]);
        for (int64_t k = taps.first; k < taps.last; ++k) {
            const int64_t next_source = source * along.in + along.source(position[i], k);
            // Only a pool's window can have so many taps that their number wraps, and a pool ignores it.
            const auto next_tap = static_cast<int64_t>(
                static_cast<uint64_t>(tap) * static_cast<uint64_t>(along.kernel) + static_cast<uint64_t>(k));
            if (i + 1 == input.rank()) {
                body(next_source, next_tap, taps.count());
                return;
            }
            for_each_line(position, body, i + 1, next_source, next_tap);
        }
    }
};

class WindowReader {
public:
    /// `input` and `kernel` hold the spatial axes alone.
    constexpr WindowReader(const NodeContext& context, const Dims& input, const Dims& kernel)
        : WindowReader(context, context.attributes(), input, kernel) {}

    /// For a node that has several windows.
    ONNXLITE_COLD constexpr WindowReader(const NodeContext& context, const Attributes& attributes, const Dims& input,
                                         const Dims& kernel)
        : context_(context),
          input_(input),
          kernel_(kernel),
          auto_pad_(attributes.text("auto_pad")),
          strides_(attributes.ints("strides")),
          dilations_(attributes.ints("dilations")),
          pads_(attributes.ints("pads")),
          rounds_up_(attributes.flag("ceil_mode")) {}

    /// Checks the attributes, and appends the spatial sizes of the output.
    constexpr bool infer(Dims& output) const {
        if (!check()) {
            return false;
        }
        for (int axis = 0; axis < input_.size(); ++axis) {
            const Dim size = output_size(axis);
            if (size.is_known() && size.value() <= 0 && input_[axis] != 0) {
                return context_.fail("the window ", kernel_, " does not fit the padded input ", input_);
            }
            output.push_back(size.is_known() && size.value() < 0 ? Dim(0) : size);
        }
        return true;
    }

    /// For concrete sizes that `infer` has accepted.
    ONNXLITE_COLD constexpr Window window() const {
        Window result;
        for (int axis = 0; axis < input_.size(); ++axis) {
            result.input.push_back(input_[axis].value());
            result.output.push_back(output_size(axis).value());
            result.kernel.push_back(kernel_[axis].value());
            result.strides.push_back(stride(axis));
            result.dilations.push_back(dilation(axis));
            const int64_t needed = (result.output[axis] - 1) * stride(axis) + extent(axis).value() - result.input[axis];
            const int64_t total = needed > 0 ? needed : 0;
            const int64_t begin = auto_pad_ == "SAME_UPPER" ? total / 2 : total - total / 2;
            result.pads_begin.push_back(is_same() ? begin : pad(axis));
            result.pads_end.push_back(is_same() ? total - begin : pad(axis + input_.size()));
        }
        return result;
    }

protected:
    static constexpr int64_t largest = int64_t{1} << 30;  // So that products of two attributes fit.

    constexpr bool is_same() const { return auto_pad_ == "SAME_UPPER" || auto_pad_ == "SAME_LOWER"; }
    constexpr int64_t stride(int axis) const { return strides_.empty() ? 1 : strides_.data()[axis]; }
    constexpr int64_t dilation(int axis) const { return dilations_.empty() ? 1 : dilations_.data()[axis]; }
    constexpr int64_t pad(int index) const { return pads_.empty() || auto_pad_ == "VALID" ? 0 : pads_.data()[index]; }
    constexpr Dim extent(int axis) const { return (kernel_[axis] - 1) * dilation(axis) + 1; }

    constexpr bool check_list(const char* name, std::span<const int64_t> items, int count, int64_t least) const {
        if (!items.empty() && items.size() != static_cast<size_t>(count)) {
            return context_.invalid(name, " has ", items.size(), " values; expected ", count);
        }
        for (const int64_t item : items) {
            if (item < least || item > largest) {
                return context_.invalid(name, " has the value ", item);
            }
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool check() const {
        const int rank = input_.size();
        if (kernel_.size() != rank || kernel_.overflowed()) {
            return context_.fail("the window ", kernel_, " does not match the spatial axes ", input_);
        }
        for (const Dim size : kernel_) {
            if (size.is_known() && (size.value() < 1 || size.value() > largest)) {
                return context_.fail("the window has the shape ", kernel_);
            }
        }
        if (!is_same() && !auto_pad_.empty() && auto_pad_ != "NOTSET" && auto_pad_ != "VALID") {
            return context_.invalid("auto_pad cannot be ", Quoted{auto_pad_});
        }
        return check_list("strides", strides_, rank, 1) && check_list("dilations", dilations_, rank, 1) &&
               check_list("pads", pads_, 2 * rank, 0);
    }

    ONNXLITE_COLD constexpr Dim output_size(int axis) const {
        const int64_t step = stride(axis);
        if (is_same()) {
            return (input_[axis] + (step - 1)) / step;
        }
        // Grouped so that padding which makes up for the window leaves a symbolic size as it is.
        const Dim lost = extent(axis) - 1 - pad(axis) - pad(axis + input_.size());
        if (!rounds_up_ || auto_pad_ == "VALID") {
            return (input_[axis] + (Dim(step - 1) - lost)) / step;
        }
        // The last window may hang over the end, but has to start inside the input or the leading padding.
        const Dim size = (input_[axis] + (Dim(2 * step - 2) - lost)) / step;
        const bool starts_outside = size.is_known() && (size.value() - 1) * step >= input_[axis].value() + pad(axis);
        return starts_outside ? size - 1 : size;
    }

    const NodeContext& context_;
    Dims input_;
    Dims kernel_;
    std::string_view auto_pad_;
    std::span<const int64_t> strides_;
    std::span<const int64_t> dilations_;
    std::span<const int64_t> pads_;
    bool rounds_up_;
};

/// The window of a transposed convolution slides over its output, so there `input` and `output` change places.
class TransposedWindowReader : WindowReader {
public:
    constexpr TransposedWindowReader(const NodeContext& context, const Dims& input, const Dims& kernel)
        : WindowReader(context, input, kernel),
          extra_(context.attributes().ints("output_padding")),
          wanted_(context.attributes().ints("output_shape")) {
        if (wanted_.size() == static_cast<size_t>(input.size()) + 2) {  // Some exporters include batch and channels.
            wanted_ = wanted_.subspan(2);
        }
    }

    ONNXLITE_COLD constexpr bool infer(Dims& output) const {
        if (!check() || !check_list("output_padding", extra_, input_.size(), 0) ||
            !check_list("output_shape", wanted_, input_.size(), 0)) {
            return false;
        }
        for (int axis = 0; axis < input_.size(); ++axis) {
            const bool is_known = input_[axis].is_known() && kernel_[axis].is_known();
            if (is_known && !(full_size(axis).is_known() && full_size(axis).value() <= max_elements)) {
                return context_.fail("the input ", input_, " is too large for its strides");
            }
            output.push_back(result_size(axis));
        }
        return true;
    }

    ONNXLITE_COLD constexpr Window window() const {
        Window result;
        for (int axis = 0; axis < input_.size(); ++axis) {
            result.input.push_back(result_size(axis).value());
            result.output.push_back(input_[axis].value());
            result.kernel.push_back(kernel_[axis].value());
            result.strides.push_back(stride(axis));
            result.dilations.push_back(dilation(axis));
            // An output larger than the windows cover grows at its end.
            const int64_t total = std::max<int64_t>((full_size(axis) - result_size(axis)).value(), 0);
            const int64_t begin = auto_pad_ == "SAME_UPPER" ? total / 2 : total - total / 2;
            result.pads_begin.push_back(is_same() || !wanted_.empty() ? begin : pad(axis));
            result.pads_end.push_back(total - result.pads_begin[axis]);
        }
        return result;
    }

private:
    ONNXLITE_COLD constexpr Dim full_size(int axis) const {
        return input_[axis] * stride(axis) + (extent(axis) - stride(axis) + (extra_.empty() ? 0 : extra_.data()[axis]));
    }

    ONNXLITE_COLD constexpr Dim result_size(int axis) const {
        if (!wanted_.empty()) {
            return wanted_.data()[axis];
        }
        return is_same() ? input_[axis] * stride(axis) : full_size(axis) - (pad(axis) + pad(axis + input_.size()));
    }

    std::span<const int64_t> extra_;
    std::span<const int64_t> wanted_;
};

/// The attribute `kernel_shape`.
constexpr Dims kernel_dims(const NodeContext& context) {
    Dims kernel;
    kernel.append(context.attributes().ints("kernel_shape"));
    return kernel;
}

/// The axes after batch and channels, or after the two channel axes of weights.
constexpr Dims spatial_dims(const TensorInfo& info) {
    Dims dims;
    for (int axis = 2; axis < info.rank(); ++axis) {
        dims.push_back(info.dims[axis]);
    }
    return dims;
}

/// A convolution may repeat the window of its weights in that attribute.
ONNXLITE_COLD constexpr bool check_kernel_shape(const NodeContext& context, const TensorInfo& w) {
    const Dims kernel = kernel_dims(context);
    for (int axis = 0; axis < kernel.size(); ++axis) {
        if (kernel.size() != w.rank() - 2 || differ(kernel[axis], w.dims[axis + 2])) {
            return context.fail("kernel_shape ", kernel, " does not match the weights ", w.dims);
        }
    }
    return true;
}

/// Only the attributes that describe the window.
ONNXLITE_COLD constexpr Attributes window_attributes(const Node& node) {
    Attributes kept;
    for (const Attribute& attribute : node.attributes) {
        for (const std::string_view name : {"auto_pad", "ceil_mode", "dilations", "group", "kernel_shape",
                                            "output_padding", "output_shape", "pads", "strides"}) {
            if (attribute.name == name) {
                kept.push_back(attribute);
            }
        }
    }
    return kept;
}

}  // namespace onnxlite::detail
