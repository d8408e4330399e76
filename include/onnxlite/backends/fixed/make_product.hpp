// Turns small dense layers and convolutions into FixedProduct nodes, which then absorb a bias, a residual and an
// activation.
#pragma once

#include "onnxlite/backends/cpu/layout/to_channels_last.hpp"
#include "onnxlite/backends/cpu/product/make_linear.hpp"
#include "onnxlite/backends/fixed/fixed_product.hpp"

namespace onnxlite::detail {

/// The first input is floats, and the second few constant weights.
ONNXLITE_COLD constexpr bool is_small_layer(const Rewriter& rewriter, Dim rows) {
    const TensorInfo& weights = rewriter.input(1);
    return rewriter.input().type == DataType::Float && rewriter.input().ranked && rewriter.input().count() != 0 &&
           rewriter.is_constant(rewriter.in(1)) && weights.is_concrete() && weights.count() != 0 &&
           weights.count().value() <= most_fixed_weights(rows) && is_small_graph(rewriter);
}

/// `depth` is that of the kernel's form.
constexpr ValueId pack_rows(Rewriter& rewriter, ValueId weights, LayerSizes sizes, int64_t depth) {
    sizes.stride = ProductForm{.depth = depth, .columns = sizes.columns}.weight_stride();
    return rewriter.add<PackRows>({weights}, sizes);
}

ONNXLITE_COLD constexpr bool make_fixed_dense(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (!(node.is("MatMul") || (node.is("Gemm") && is_plain_layer(rewriter))) || rewriter.input(1).rank() != 2 ||
        !is_small_layer(rewriter, rewriter.input().count(0, rewriter.input().rank() - 1))) {
        return false;
    }
    const bool is_transposed = node.attributes.flag("transB");
    const Shape b = swap_last_two(rewriter.input(1).shape(), is_transposed);
    const ValueId packed = pack_rows(rewriter, rewriter.in(1), {b[1], b[0], 1, is_transposed}, b[0]);
    const FixedProduct::Spec spec{.columns = b[1], .is_timed = starts_with_time(rewriter.input())};
    return rewriter.input().dims.back() == b[0] &&
           rewriter.replace(rewriter.out(),
                            rewriter.add<FixedProduct>({rewriter.in(), packed, rewriter.in(2), none}, spec));
}

/// The general convolution would use Winograd's method, which no direct one keeps up with.
ONNXLITE_COLD constexpr bool saves_multiplications(const Rewriter& rewriter) {
    const TensorInfo& x = rewriter.input();
    if (!x.is_concrete()) {
        return false;
    }
    const Slide slide =
        WindowReader(rewriter, spatial_dims(x), spatial_dims(rewriter.input(1))).window().slide(x.dims[0].value());
    const FilterShape filter = filter_shape_of(rewriter.input(1).shape(), rewriter.attributes(), x);
    return suits_winograd(slide, filter) || suits_line_winograd(slide, filter);
}

ONNXLITE_COLD constexpr bool make_fixed_conv(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const TensorInfo& x = rewriter.input();
    if (!node.is("Conv") || !(x.rank() == 3 || (x.rank() == 4 && x.dims[0] == 1)) ||
        node.attributes.integer("group", 1) != 1 ||
        !is_small_layer(rewriter, x.dims[0] * rewriter.info(rewriter.out()).count(2)) ||
        saves_multiplications(rewriter)) {
        return false;
    }
    const Shape w = rewriter.input(1).shape();
    const std::span<const int64_t> dilations = node.attributes.ints("dilations");
    const int64_t depth = w[1] * (dilations.empty() || dilations.back() == 1 ? w.back() : 1);
    const ValueId packed = pack_rows(rewriter, rewriter.in(1), {w[0], w[1], w.count(2)}, depth);
    TensorInfo positions = rewriter.info(rewriter.out());
    positions.dims[1] = 1;
    const FixedProduct::Spec spec{w[0], spatial_dims(rewriter.input(1)), starts_with_time(positions)};
    const ValueId image = to_channels_last(rewriter, rewriter.in());
    return replace_by_channels_last(
        rewriter, rewriter.add<FixedProduct>({image, packed, rewriter.in(2), none}, spec, window_attributes(node)));
}

/// A tile has the activation's code once for each of its vectors. For many rows, a chain after it is far less code, and
/// fills its vectors whatever the number of columns.
constexpr bool suits_tile(const Epilogue& steps, const TensorInfo& y) {
    return steps.count == 1 && (steps.has_at(0, EpilogueOp::Clamp) || y.count() == y.dims.back());
}

ONNXLITE_COLD constexpr bool absorb_into_fixed_product(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    for (int side = std::min(node.input_count(), 2) - 1; side >= 0; --side) {
        const Node* product = rewriter.sole_producer(rewriter.in(side), "onnxlite.FixedProduct");
        if (product == nullptr || product->spec_as<FixedProduct::Spec>().activates) {
            continue;
        }
        FixedProduct::Spec spec = product->spec_as<FixedProduct::Spec>();
        Vector<ValueId> inputs = product->inputs;
        const TensorInfo& other = rewriter.input(1 - side);
        const bool adds = node.is("Add") && node.version >= 7;
        const EpilogueMatch match = match_epilogue(rewriter, node);
        if (match.input == rewriter.in(side) && suits_tile(match.steps, rewriter.input(side))) {
            spec.activates = true;
            spec.activation = match.steps.at(0);
        } else if (adds && inputs[2] == none && is_column_bias(other, rewriter.input(side))) {
            inputs[2] = rewriter.in(1 - side);
        } else if (adds && inputs[3] == none && other.ranked && other.dims == rewriter.input(side).dims) {
            inputs[3] = rewriter.in(1 - side);
        } else {
            continue;
        }
        return rewriter.replace_like(*product, std::move(inputs), spec);
    }
    return false;
}

}  // namespace onnxlite::detail
