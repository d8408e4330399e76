// Makes float convolutions and products layers, which then absorb a factor and a term for each channel, and a clamp.
#pragma once

#include "onnxlite/backends/cpu/conv/fold_factors.hpp"
#include "onnxlite/backends/cpu/product/make_linear.hpp"
#include "onnxlite/backends/mcu/constants/known.hpp"
#include "onnxlite/backends/mcu/kernels/float_layers.hpp"
#include "onnxlite/backends/mcu/kernels/pools.hpp"
#include "onnxlite/backends/mcu/rules/geometry.hpp"

namespace onnxlite::detail::mcu {

constexpr bool make_float_conv(Rewriter& rewriter) {
    if (!rewriter.node().is("Conv") || rewriter.input().type != DataType::Float) {
        return false;
    }
    std::optional<Layer> layer = weighted_layer(rewriter, true);
    if (!layer) {
        return false;
    }
    choose_float_kernel(*layer);
    const Shape shape = channels_last_shape(rewriter.info(rewriter.out()).shape());
    const ValueId image = to_channels_last(rewriter, rewriter.in());
    return replace_by_channels_last(rewriter, rewriter.add<FloatLayerOp>({image, rewriter.in(1), rewriter.in(2)},
                                                                         {*layer, DataType::Float, shape}));
}

constexpr bool make_float_product(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (!(node.is("MatMul") || (node.is("Gemm") && is_plain_layer(rewriter))) ||
        rewriter.input().type != DataType::Float) {
        return false;
    }
    std::optional<Layer> layer = weighted_layer(rewriter, false);
    if (!layer) {
        return false;
    }
    const ValueId stored = before_matrix_transpose(rewriter, rewriter.in(1));
    layer->has_weights_by_column = node.attributes.flag("transB") == (stored != none);
    choose_float_kernel(*layer);
    return replace_by_call<FloatLayerOp>(
        rewriter, {rewriter.in(), stored != none ? stored : rewriter.in(1), rewriter.in(2)}, *layer);
}

/// Where there are vectors, Linear is quicker. It reads a transposed matrix where it lies, and elsewhere MatMul and
/// Gemm are the smaller code.
constexpr bool skip_matrix_transpose(Rewriter& rewriter) {
    return can_be_linear(rewriter) && before_matrix_transpose(rewriter, rewriter.in(1)) != none &&
           replace_by_linear(rewriter, false);
}

/// A float layer whose result only the rewriter's node reads, perhaps through the Transpose that restores its layout.
class LayerBefore {
public:
    constexpr LayerBefore(Rewriter& rewriter, ValueId id) : rewriter_(rewriter), known_(rewriter) {
        const ValueId twin = channels_last_twin(rewriter, id);
        is_restored_ = twin != none;
        const ValueId result = is_restored_ ? twin : id;
        node_ = rewriter.readers(id) == 1 && rewriter.readers(result) == 1 ? rewriter.producer(result) : nullptr;
    }

    /// A maximum gives the same whether it is clamped before or after.
    constexpr bool absorb_clamp(const EpilogueStep& clamp) const {
        if (is("onnxlite.FloatLayer")) {
            FloatLayerOp::Spec spec = node_->spec_as<FloatLayerOp::Spec>();
            return narrow(spec.plan, clamp) && replace(rewriter_.add<FloatLayerOp>(node_->inputs, spec));
        }
        if (!is("onnxlite.PooledLayer")) {
            return false;
        }
        PooledLayerOp::Spec spec = node_->spec_as<PooledLayerOp::Spec>();
        return spec.plan.pool.is_maximum && spec.type == DataType::Float && narrow(spec.plan.layer, clamp) &&
               replace(rewriter_.add<PooledLayerOp>(node_->inputs, spec));
    }

    /// It is a float layer that does not clamp, and the operand has a number for each of its channels, or one for all.
    constexpr bool can_apply(const TensorInfo& operand) const {
        const TensorInfo& result = rewriter_.info(rewriter_.out());
        return is_linear() && is_per_channel(operand, result, is_restored_ ? 1 : result.rank() - 1) &&
               result.count() == rewriter_.info(node_->output()).count() &&
               result.rank() == rewriter_.info(node_->output()).rank();
    }

    constexpr bool can_normalize() const { return is_linear() && (is_restored_ || rewriter_.input().rank() == 2); }

    /// The layer then gives `(y - mean) * factor + term`. Any of those may be empty.
    constexpr bool absorb(const Floats& mean, const Floats& factor, const Floats& term) const {
        Vector<ValueId> inputs = node_->inputs;
        inputs.resize(In::Factors + 1, none);
        Floats terms = known_.find_floats(inputs[In::Terms]);
        Floats factors = known_.find_floats(inputs[In::Factors]);
        if ((inputs[In::Terms] != none && !terms.elements) || (inputs[In::Factors] != none && !factors.elements)) {
            return false;
        }
        const FloatLayerOp::Spec& spec = node_->spec_as<FloatLayerOp::Spec>();
        // A list that is left out reads as zeros.
        terms.count = spec.plan.outputs;
        terms = mean.elements ? known_.combine(Arithmetic::Subtract, terms, mean) : terms;
        if (factor.elements) {
            terms = known_.combine(Arithmetic::Multiply, terms, factor);
            const Arithmetic op = factors.elements ? Arithmetic::Multiply : Arithmetic::Add;
            factors.count = spec.plan.outputs;
            inputs[In::Factors] = known_.combine(op, factors, factor).elements.value;
        }
        terms = term.elements ? known_.combine(Arithmetic::Add, terms, term) : terms;
        inputs[In::Terms] = terms.elements.value;
        return replace(rewriter_.add<FloatLayerOp>(std::move(inputs), spec));
    }

private:
    constexpr bool is(OpName name) const { return node_ != nullptr && node_->is(name); }

    static constexpr bool clamps(const Layer& layer) {
        return layer.low != -float_infinity || layer.high != float_infinity;
    }

    constexpr bool is_linear() const {
        return is("onnxlite.FloatLayer") && !clamps(node_->spec_as<FloatLayerOp::Spec>().plan);
    }

    static constexpr bool narrow(Layer& layer, const EpilogueStep& clamp) {
        if (clamp.a != clamp.a || clamp.b != clamp.b) {
            return false;
        }
        layer.low = std::min(std::max(layer.low, clamp.a), clamp.b);
        layer.high = std::min(std::max(layer.high, clamp.a), clamp.b);
        return true;
    }

    constexpr bool replace(ValueId fresh) const {
        return is_restored_ ? replace_by_channels_last(rewriter_, fresh) : rewriter_.replace(rewriter_.out(), fresh);
    }

    Rewriter& rewriter_;
    KnownConstants known_;
    const Node* node_ = nullptr;
    bool is_restored_ = false;
};

constexpr bool absorb_normalization(Rewriter& rewriter) {
    const LayerBefore layer(rewriter, rewriter.in());
    if (rewriter.output_count() != 1 || rewriter.attributes().flag("training_mode") || !layer.can_normalize()) {
        return false;
    }
    const KnownConstants known(rewriter);
    Floats lists[4];
    for (int i = 0; i < 4; ++i) {
        lists[i] = known.find_floats(rewriter.in(i + 1));
        if (!lists[i].elements || rewriter.input().dims[1] != lists[i].count) {
            return false;
        }
    }
    const auto& [scale, shift, mean, variance] = lists;
    const Floats epsilon{{rewriter.number(DataType::Float, rewriter.attributes().real("epsilon", 1e-5F))}, 1};
    const Floats deviation = known.root(known.combine(Arithmetic::Add, variance, epsilon));
    return layer.absorb(mean, known.combine(Arithmetic::Divide, scale, deviation), shift);
}

constexpr bool absorb_into_float_layer(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (node.is("BatchNormalization")) {
        return absorb_normalization(rewriter);
    }
    if ((node.is("Add") || node.is("Mul")) && !node.attributes.has("axis")) {
        const int side = rewriter.is_constant(rewriter.in(0)) ? 1 : 0;
        const LayerBefore layer(rewriter, rewriter.in(side));
        if (!layer.can_apply(rewriter.input(1 - side))) {
            return false;
        }
        const Floats list = KnownConstants(rewriter).find_floats(rewriter.in(1 - side));
        return list.elements && (node.is("Add") ? layer.absorb({}, {}, list) : layer.absorb({}, list, {}));
    }
    if (!node.is("Relu") && !node.is("Clip") && !node.is("Max") && !node.is("Min")) {
        return false;
    }
    const EpilogueMatch match = match_epilogue(rewriter, node);
    return match && LayerBefore(rewriter, match.input).absorb_clamp(match.steps.at(0));
}

}  // namespace onnxlite::detail::mcu
