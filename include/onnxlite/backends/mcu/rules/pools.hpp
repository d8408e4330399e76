// Makes pools layers, keeps those between quantised tensors in bytes, and runs them by rows with the layer before.
#pragma once

#include "onnxlite/backends/mcu/constants/packing.hpp"
#include "onnxlite/backends/mcu/kernels/pools.hpp"
#include "onnxlite/backends/mcu/rules/geometry.hpp"
#include "onnxlite/passes/known_coding.hpp"

namespace onnxlite::detail::mcu {

constexpr ValueId add_float_pool(Rewriter& rewriter, ValueId x, Layer pool, bool is_maximum, const Shape& shape) {
    pool.kernel = is_maximum ? max_pool_floats : average_pool_floats;
    pool.is_maximum = is_maximum;
    pool.in_size = sizeof(float);
    pool.out_size = sizeof(float);
    return rewriter.add<PoolOp>({x}, {pool, DataType::Float, shape});
}

constexpr bool make_sliding_pool(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (!(node.is("MaxPool") || node.is("AveragePool")) || rewriter.input().type != DataType::Float ||
        rewriter.has_output(1) || !rewriter.has("Transpose")) {
        return false;
    }
    std::optional<Layer> pool = sliding_layer(rewriter, kernel_dims(rewriter));
    const auto always_reads = [](const Axis& axis) {
        return (axis.kernel == 1 || axis.dilation <= axis.in) && axis.taps(0).first < axis.taps(0).last &&
               (axis.out - 1) * axis.stride - axis.pad < axis.in;
    };
    if (!pool || !always_reads(pool->y) || !always_reads(pool->x)) {
        return false;
    }
    pool->counts_padding = node.attributes.flag("count_include_pad");
    pool->has_one_divisor =
        node.is("MaxPool") || (divisor_at(*pool, {}) == pool->taps() &&
                               divisor_at(*pool, {pool->y.out - 1, pool->x.out - 1}) == pool->taps());
    const Shape shape = channels_last_shape(rewriter.info(rewriter.out()).shape());
    const ValueId image = to_channels_last(rewriter, rewriter.in());
    return replace_by_channels_last(rewriter, add_float_pool(rewriter, image, *pool, node.is("MaxPool"), shape));
}

/// The node folds all axes after the second.
constexpr bool is_global_pool(const Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (!node.is("ReduceMean") && !node.is("ReduceMax")) {
        return node.is("GlobalAveragePool") || node.is("GlobalMaxPool");
    }
    const IntList axes = rewriter.int_list(1, "axes");
    const int rank = rewriter.input().rank();
    uint32_t folded = 0;
    for (int64_t i = 0; axes.is_known() && rank > 2 && i < axes.size(); ++i) {
        folded |= 1U << ((axes[i].value() + rank) % rank);
    }
    return rank > 2 && folded == (1U << rank) - 4;
}

/// It takes either layout, and its result is the same in both.
constexpr bool make_global_pool(Rewriter& rewriter) {
    constexpr int64_t most_pixels = 1 << 14;  // A plain float sum of more would lose digits.
    const TensorInfo& x = rewriter.input();
    if (!is_global_pool(rewriter) || x.type != DataType::Float || !is_small(x) || x.count(2).value() > most_pixels) {
        return false;
    }
    const ValueId twin = channels_last_twin(rewriter, rewriter.in());
    const Shape sizes = x.shape();
    const int pixels = static_cast<int>(sizes.count(2));
    const int channels = twin != none ? static_cast<int>(sizes[1]) : 1;
    const Layer pool{.x = {.in = pixels, .kernel = pixels},
                     .images = static_cast<int>(sizes.count(0, 2)) / channels,
                     .channels = channels,
                     .outputs = channels};
    const bool is_maximum = rewriter.node().is("GlobalMaxPool") || rewriter.node().is("ReduceMax");
    const Shape shape = rewriter.info(rewriter.out()).shape();
    if (twin != none && shape.rank() == x.rank()) {
        return replace_by_channels_last(rewriter,
                                        add_float_pool(rewriter, twin, pool, is_maximum, channels_last_shape(shape)));
    }
    return rewriter.replace(rewriter.out(),
                            add_float_pool(rewriter, twin != none ? twin : rewriter.in(), pool, is_maximum, shape));
}

constexpr bool replace_by_byte_pool(Rewriter& rewriter, Layer pool, ValueId bytes, const ByteCoding& from,
                                    const ByteCoding& to) {
    constexpr int most_divisors = 1024;
    constexpr int most_taps = 1 << 23;  // So that a sum fits.
    if (pool.taps() > (pool.has_one_divisor ? most_taps : most_divisors)) {
        return false;
    }
    pool.kernel = pool.is_maximum ? max_pool_bytes : average_pool_bytes;
    pool.in_size = 1;
    pool.out_size = 1;
    pool.from = coding_of(from);
    pool.to = coding_of(to);
    Vector<ValueId> inputs(In::Count, none);
    inputs[In::X] = bytes;
    if (!pool.is_maximum || from.scale != to.scale || from.zero != to.zero) {
        const DivisorsFormula formula{from.scale, to.scale, pool.to.zero,
                                      pool.is_maximum        ? maximum_divisor
                                      : pool.has_one_divisor ? pool.taps()
                                                             : 1,
                                      pool.has_one_divisor ? 1 : pool.taps()};
        inputs[In::PoolRescales] = rewriter.computed(DataType::Int32, {formula.count, 3}, Formula::of(formula, {}));
    }
    return replace_by_call<PoolOp>(rewriter, std::move(inputs), pool);
}

/// A pool between DequantizeLinear and QuantizeLinear, or a MaxPool of bytes, which lowering has put between casts.
constexpr bool make_byte_pool(Rewriter& rewriter) {
    const bool is_cast = rewriter.node().is("Cast");
    if (!is_cast && !rewriter.node().is("QuantizeLinear")) {
        return false;
    }
    QuantizedValue pooled = is_cast ? QuantizedValue{rewriter.in(), {}} : quantized_value(rewriter);
    for (const Node* view = rewriter.producer(pooled.value);
         view != nullptr && rewriter.readers(pooled.value) == 1 && moves_nothing(rewriter, *view);
         view = rewriter.producer(pooled.value)) {
        pooled.value = view->input(0);
    }
    const Node* node = rewriter.sole_producer(pooled.value, "onnxlite.Pool");
    const Node* source = node != nullptr ? rewriter.producer(node->input(0)) : nullptr;
    if (source == nullptr || rewriter.info(pooled.value).type != DataType::Float) {
        return false;
    }
    const Layer& pool = node->spec_as<PoolOp::Spec>().plan;
    if (is_cast) {
        const DataType type = rewriter.info(rewriter.out()).type;
        const ByteCoding same{1, sign_flip(type), sign_flip(type)};
        return source->is("Cast") && pool.is_maximum && types::bytes.contains(type) &&
               rewriter.info(source->input(0)).type == type &&
               replace_by_byte_pool(rewriter, pool, source->input(0), same, same);
    }
    const std::optional<ByteCoding> from = known_coding(rewriter, source->is("DequantizeLinear") ? source : nullptr);
    return from && replace_by_byte_pool(rewriter, pool, source->input(0), *from, pooled.coding);
}

/// If the pool's windows share no rows, the layer's whole result never needs to exist.
constexpr bool pool_by_rows(Rewriter& rewriter) {
    const Node* node = rewriter.node().is("onnxlite.Pool") ? rewriter.producer(rewriter.in()) : nullptr;
    if (node == nullptr || !(node->is("onnxlite.ByteLayer") || node->is("onnxlite.FloatLayer")) ||
        rewriter.readers(rewriter.in()) != 1 || !rewriter.has("onnxlite.PooledLayer")) {
        return false;
    }
    PooledLayer both{node->spec_as<ByteLayerOp::Spec>().plan, rewriter.spec<PoolOp::Spec>().plan};
    auto& [layer, pool, rows] = both;
    const bool has_bands = pool.y.out > 1 && pool.y.kernel <= pool.y.stride && pool.y.dilation == 1 &&
                           pool.y.pad == 0 && (pool.y.out - 1) * pool.y.stride + pool.y.kernel <= pool.y.in;
    if (!has_bands || pool.y.in != layer.y.out || pool.x.in != layer.x.out || pool.channels != layer.outputs) {
        return false;
    }
    rows = std::exchange(pool.y.out, 1);
    pool.y.in = pool.y.kernel;
    Vector<ValueId> inputs = node->inputs;
    inputs.resize(In::Count, none);
    inputs[In::PoolRescales] = rewriter.in(In::PoolRescales);
    return replace_by_call<PooledLayerOp>(rewriter, std::move(inputs), both);
}

}  // namespace onnxlite::detail::mcu
