// From a node's shapes and attributes to the sizes of a Layer.
#pragma once

#include "onnxlite/backends/cpu/layout/to_channels_last.hpp"
#include "onnxlite/backends/mcu/operators.hpp"

namespace onnxlite::detail::mcu {

constexpr Coding coding_of(const ByteCoding& coding) {
    return {static_cast<int8_t>(coding.zero - 128), static_cast<uint8_t>(coding.flip ^ 128),
            static_cast<int8_t>(coding.low - 128), static_cast<int8_t>(coding.high - 128)};
}

/// The node only gives its input another shape.
constexpr bool moves_nothing(const Rewriter& rewriter, const Node& node) {
    if (!node.is("Transpose")) {
        return node.kind != 0 && node.op->schema->reshapes;
    }
    const Dims& dims = rewriter.info(node.output()).dims;
    return std::count(dims.begin(), dims.end(), Dim(1)) + 1 >= dims.size();
}

constexpr Shape channels_last_shape(Shape shape) {
    std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
    return shape;
}

/// For a convolution or a pool of one or two axes.
constexpr std::optional<Layer> sliding_layer(const Rewriter& rewriter, const Dims& kernel) {
    const TensorInfo& x = rewriter.input();
    const TensorInfo& y = rewriter.info(rewriter.out());
    if (!is_small(x) || !is_small(y) || (x.rank() != 3 && x.rank() != 4)) {
        return std::nullopt;
    }
    Slide slide = WindowReader(rewriter, spatial_dims(x), kernel).window().slide(x.dims[0].value());
    if (slide.y.in == 1 && slide.y.is_identity()) {
        std::swap(slide.y, slide.x);
    }
    // No offset overflows, not even that of a window which lies in the padding.
    const auto reach = [](const SlideAxis& axis) {
        return axis.in + axis.out * axis.stride + axis.kernel * axis.dilation + axis.pad;
    };
    const Dim span = Dim(reach(slide.y)) * reach(slide.x) * x.dims[1];
    if (!span.is_known() || span.value() > int64_t{1} << 28 ||
        std::max(slide.y.pad_after, slide.x.pad_after) > 0xFFFF) {
        return std::nullopt;
    }
    const auto narrow = [](const SlideAxis& axis) {
        return Axis{static_cast<int>(axis.in),     static_cast<int>(axis.out),      static_cast<int>(axis.kernel),
                    static_cast<int>(axis.stride), static_cast<int>(axis.dilation), static_cast<int>(axis.pad)};
    };
    return Layer{.y = narrow(slide.y),
                 .x = narrow(slide.x),
                 .images = static_cast<int>(slide.batch),
                 .channels = static_cast<int>(x.dims[1].value()),
                 .outputs = static_cast<int>(y.dims[1].value()),
                 .groups = static_cast<int>(rewriter.attributes().integer("group", 1)),
                 .y_pad_after = static_cast<uint16_t>(slide.y.pad_after),
                 .x_pad_after = static_cast<uint16_t>(slide.x.pad_after)};
}

/// For a convolution, or for a product with one matrix, each of whose rows is then a pixel.
constexpr std::optional<Layer> weighted_layer(const Rewriter& rewriter, bool is_conv) {
    const TensorInfo& x = rewriter.input(0);
    const TensorInfo& w = rewriter.input(1);
    const TensorInfo& y = rewriter.info(rewriter.out());
    if (!is_small(w)) {
        return std::nullopt;
    }
    if (is_conv) {
        return rewriter.has("Transpose") ? sliding_layer(rewriter, spatial_dims(w)) : std::nullopt;
    }
    if (!is_small(x) || !is_small(y) || w.rank() != 2) {
        return std::nullopt;
    }
    const int rows = static_cast<int>(x.count(0, x.rank() - 1).value());
    return Layer{.y = {.in = rows, .out = rows},
                 .channels = static_cast<int>(x.dims.back().value()),
                 .outputs = static_cast<int>(y.dims.back().value())};
}

}  // namespace onnxlite::detail::mcu
