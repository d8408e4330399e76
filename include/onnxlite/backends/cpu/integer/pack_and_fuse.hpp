// Gives integer products their packed kernels, and fuses what follows them. These rules share a phase with those of
// the channels-last layout, so by the time a node is fused, no Transpose lies before it.
#pragma once

#include "onnxlite/backends/cpu/integer/batched_product.hpp"
#include "onnxlite/backends/cpu/integer/packed_product.hpp"
#include "onnxlite/backends/cpu/layout/to_channels_last.hpp"
#include "onnxlite/backends/cpu/pool/channels_last_byte_pool.hpp"
#include "onnxlite/passes/known_coding.hpp"

namespace onnxlite::detail {

/// The packed kernel copies its input with the padding, which must not dwarf the input.
ONNXLITE_COLD constexpr bool has_modest_padding(const Attributes& attributes, const Shape& weights) {
    const int64_t most = weights.rank() == 3 ? 65536 : weights.rank() == 4 ? 256 : 32;
    for (const int64_t pad : attributes.ints("pads")) {
        if (pad > most) {
            return false;
        }
    }
    const std::span<const int64_t> dilations = attributes.ints("dilations");
    for (size_t i = 0; i < dilations.size() && attributes.text("auto_pad").starts_with("SAME"); ++i) {
        if ((weights[static_cast<int>(i) + 2] - 1) * dilations[i] > 2 * most) {
            return false;
        }
    }
    return true;
}

ONNXLITE_COLD constexpr bool has_packed_integer_kernel(const Rewriter& rewriter, bool is_conv) {
    using In = IntegerProduct;
    const TensorInfo& weights = rewriter.input(In::W);
    for (int index = In::W; index < In::InputCount; ++index) {
        if (rewriter.has_input(index) && !rewriter.input(index).is_concrete()) {
            return false;
        }
    }
    return rewriter.input(In::X).ranked && weights.count() != 0 &&
           (!rewriter.has_input(In::XZero) || rewriter.input(In::XZero).count() == 1) &&
           (is_conv ? weights.rank() <= 5 && has_modest_padding(rewriter.attributes(), weights.shape())
                    : weights.rank() == 2) &&
           rewriter.has("onnxlite.PackedIntegerProduct") && rewriter.has("Transpose");
}

/// The weights are then stored twice, so they must be constant, and the image must not be known to be too small.
ONNXLITE_COLD constexpr bool suits_integer_winograd(const Rewriter& rewriter, const IntegerWeightShape& shape) {
    for (const std::string_view name : {"strides", "dilations"}) {
        for (const int64_t step : rewriter.attributes().ints(name)) {
            if (step != 1) {
                return false;
            }
        }
    }
    const TensorInfo& y = rewriter.info(rewriter.out());
    return has_winograd_sizes(shape) && y.rank() == 4 && rewriter.is_constant(rewriter.in(IntegerProduct::W)) &&
           (!y.dims[2].is_known() || !y.dims[3].is_known() ||
            IntegerConvLayout::suits_winograd(y.dims[2].value(), y.dims[3].value(), 1));
}

/// For stacks of matrices, and for shapes that are not known yet.
ONNXLITE_COLD constexpr bool pack_integer_batches(Rewriter& rewriter) {
    using In = IntegerProduct;
    for (const int index : {In::XZero, In::WZero}) {
        if (rewriter.has_input(index) && rewriter.input(index).count() != 1) {
            return false;
        }
    }
    return rewriter.has("onnxlite.BatchedIntegerProduct") &&
           rewriter.replace(rewriter.out(),
                            rewriter.add<BatchedIntegerProduct>(rewriter.node().inputs, rewriter.spec<In::Spec>()));
}

/// Weights that are not constant are packed in every run, which still costs less than the plain loop.
ONNXLITE_COLD constexpr bool pack_integer_product(Rewriter& rewriter) {
    using In = IntegerProduct;
    const bool is_conv = rewriter.node().is("onnxlite.IntegerConv");
    if (!(is_conv || rewriter.node().is("onnxlite.IntegerMatMul"))) {
        return false;
    }
    if (!has_packed_integer_kernel(rewriter, is_conv)) {
        return !is_conv && pack_integer_batches(rewriter);
    }
    Attributes attributes = window_attributes(rewriter.node());
    const In::Spec& plain = rewriter.spec<In::Spec>();
    PackedIntegerProduct::Spec spec{
        plain, integer_weight_shape(rewriter.input(In::W).shape(), plain.is_transposed, attributes)};
    if (spec.shape.quads() > IntegerWeightShape::most_quads) {
        return false;
    }
    spec.shape.suits_winograd = is_conv && suits_integer_winograd(rewriter, spec.shape);
    spec.kernel = spatial_dims(rewriter.input(In::W));
    Vector<ValueId> inputs = rewriter.node().inputs;
    inputs.resize(PackedIntegerProduct::residual_input + 1, none);
    inputs[In::X] = is_conv ? to_channels_last(rewriter, inputs[In::X]) : inputs[In::X];
    inputs[In::W] = rewriter.add<PackIntegerWeights>({inputs[In::W], std::exchange(inputs[In::WZero], none)},
                                                     {spec.shape, !is_conv && !plain.is_transposed});
    const ValueId y = rewriter.add<PackedIntegerProduct>(std::move(inputs), spec, std::move(attributes));
    return is_conv ? replace_by_channels_last(rewriter, y) : rewriter.replace(rewriter.out(), y);
}

ONNXLITE_COLD constexpr bool sink_past_quantization(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (!node.is("QuantizeLinear") && !node.is("DequantizeLinear")) {
        return false;
    }
    const ValueId image = channels_last_twin(rewriter, rewriter.in());
    return image != none && rewriter.input(1).count() == 1 &&
           replace_by_channels_last(
               rewriter, rewriter.add_like(node, {image, rewriter.in(1), rewriter.in(2)}, node.attributes)[0]);
}

/// The value is the output of a packed product that has no residual yet, and `other` could be one.
constexpr const Node* product_for_residual(const Rewriter& rewriter, ValueId id, ValueId other) {
    const Node* product = rewriter.sole_producer(id, "onnxlite.PackedIntegerProduct");
    const bool fits = product != nullptr && product->input(PackedIntegerProduct::residual_input) == none &&
                      rewriter.info(id).dims == rewriter.info(other).dims;
    return fits ? product : nullptr;
}

/// Quantise(Dequantise(product) + Dequantise(other)).
constexpr bool fuse_byte_residual(Rewriter& rewriter) {
    const QuantizedValue sum = quantized_value(rewriter);
    const Node* add = rewriter.sole_producer(sum.value, "Add");
    for (int side = 0; add != nullptr && side < 2; ++side) {
        const Node* own = rewriter.sole_producer(add->input(side), "DequantizeLinear");
        const Node* other = rewriter.producer(add->input(1 - side), "DequantizeLinear");
        const std::optional<ByteCoding> own_coding = known_coding(rewriter, own);
        const std::optional<ByteCoding> other_coding = known_coding(rewriter, other);
        const Node* product =
            own_coding && other_coding ? product_for_residual(rewriter, own->input(0), other->input(0)) : nullptr;
        if (product != nullptr &&
            rewriter.scalar(product->input(IntegerProduct::YZero)) == own_coding->zero - own_coding->flip) {
            auto spec = product->spec_as<PackedIntegerProduct::Spec>();
            spec.addition = ByteResidual{own_coding->scale, *other_coding, sum.coding};
            Vector<ValueId> inputs = product->inputs;
            inputs[PackedIntegerProduct::residual_input] = other->input(0);
            return rewriter.replace_like(*product, std::move(inputs), spec);
        }
    }
    return false;
}

ONNXLITE_COLD constexpr bool extend_integer_epilogue(Rewriter& rewriter, const Node* product, const Epilogue& steps,
                                                     ValueId residual) {
    const int index = residual != none ? PackedIntegerProduct::residual_input : none;
    return product != nullptr &&
           extend_epilogue<PackedIntegerProduct::Spec>(rewriter, *product, steps, index, residual);
}

constexpr bool fuse_after_integer_product(Rewriter& rewriter) {
    constexpr OpName packed = "onnxlite.PackedIntegerProduct";
    const Node& node = rewriter.node();
    if (node.is("QuantizeLinear")) {
        return fuse_byte_residual(rewriter);
    }
    if ((rewriter.producer(rewriter.in(0), packed) == nullptr &&
         rewriter.producer(rewriter.in(1), packed) == nullptr) ||
        rewriter.input().type != DataType::Float) {
        return false;
    }
    if (const EpilogueMatch match = match_epilogue(rewriter, node)) {
        return extend_integer_epilogue(rewriter, rewriter.sole_producer(match.input, packed), match.steps, none);
    }
    for (int side = 0; side < 2 && (node.is("Add") || node.is("Mul")); ++side) {
        const ValueId other = rewriter.in(1 - side);
        const Epilogue step = one_step({node.is("Add") ? EpilogueOp::AddResidual : EpilogueOp::MulResidual});
        if (extend_integer_epilogue(rewriter, product_for_residual(rewriter, rewriter.in(side), other), step, other)) {
            return true;
        }
    }
    return false;
}

ONNXLITE_COLD constexpr bool replace_by_byte_pool(Rewriter& rewriter, const Node& pool, ValueId bytes,
                                                  const ByteCoding& from, const ByteCoding& to) {
    const BytePool::Spec spec{pool.spec_as<Pooling>(), from, to};
    return rewriter.has("onnxlite.BytePool") &&
           rewriter.replace(rewriter.out(), rewriter.add<BytePool>({bytes}, spec, pool.attributes));
}

constexpr const Node* pool_before(const Rewriter& rewriter, ValueId value) {
    const Node* sliding = rewriter.sole_producer(value, "onnxlite.ChannelsLastPool");
    return sliding != nullptr ? sliding : rewriter.sole_producer(value, "onnxlite.ChannelsLastGlobalPool");
}

/// MaxPool of bytes, which lowering has put between two casts.
constexpr bool fuse_cast_pool(Rewriter& rewriter) {
    const DataType type = rewriter.info(rewriter.out()).type;
    const Node* pool = types::bytes.contains(type) ? pool_before(rewriter, rewriter.in()) : nullptr;
    const Node* cast = pool != nullptr ? rewriter.producer(pool->input(0), "Cast") : nullptr;
    const ByteCoding coding{1, sign_flip(type), sign_flip(type)};
    return cast != nullptr && rewriter.info(cast->input(0)).type == type && pool->spec_as<Pooling>() == Pooling::Max &&
           replace_by_byte_pool(rewriter, *pool, cast->input(0), coding, coding);
}

ONNXLITE_COLD constexpr bool fuse_byte_pool(Rewriter& rewriter) {
    if (!rewriter.node().is("QuantizeLinear")) {
        return rewriter.node().is("Cast") && fuse_cast_pool(rewriter);
    }
    const QuantizedValue pooled = quantized_value(rewriter);
    const Node* pool = pool_before(rewriter, pooled.value);
    const Node* source = pool != nullptr ? rewriter.producer(pool->input(0), "DequantizeLinear") : nullptr;
    const std::optional<ByteCoding> from = known_coding(rewriter, source);
    return from && replace_by_byte_pool(rewriter, *pool, source->input(0), *from, pooled.coding);
}

}  // namespace onnxlite::detail
