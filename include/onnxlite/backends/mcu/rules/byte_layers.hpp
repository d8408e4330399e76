// Gives integer convolutions and products packed weights, and a Rescale for each channel.
#pragma once

#include "onnxlite/backends/mcu/constants/known.hpp"
#include "onnxlite/backends/mcu/constants/packing.hpp"
#include "onnxlite/backends/mcu/rules/geometry.hpp"
#include "onnxlite/ops/quantized/integer_product.hpp"

namespace onnxlite::detail::mcu {

class ByteLayerMaker {
    using Product = IntegerProduct;

public:
    constexpr ByteLayerMaker(Rewriter& rewriter, const Layer& layer, bool is_conv)
        : rewriter_(rewriter), known_(rewriter), layer_(layer), is_conv_(is_conv), inputs_(In::Count, none) {}

    constexpr bool make() {
        // A sum of more products could wrap round.
        constexpr int most_products = std::numeric_limits<int32_t>::max() / (255 * 255);
        const bool gives_bytes = rewriter_.has_input(Product::YZero);
        if (layer_.depth() > most_products || !read_input_zero() || (gives_bytes && !add_rescales()) ||
            !add_weights()) {
            return false;
        }
        const Shape shape = rewriter_.info(rewriter_.out()).shape();
        gives_bytes ? choose_byte_kernel<int8_t>(layer_) : choose_byte_kernel<int32_t>(layer_);
        inputs_[In::X] = is_conv_ ? to_channels_last(rewriter_, rewriter_.in()) : rewriter_.in();
        const DataType type = gives_bytes ? rewriter_.input(Product::YZero).type : DataType::Int32;
        ValueId y = rewriter_.add<ByteLayerOp>(inputs_, {layer_, type, is_conv_ ? channels_last_shape(shape) : shape});
        y = gives_bytes ? y : finish_sums(y);
        return is_conv_ ? replace_by_channels_last(rewriter_, y) : rewriter_.replace(rewriter_.out(), y);
    }

private:
    constexpr int32_t step_of(int index) const {
        return rewriter_.has_input(index) && rewriter_.input(index).count() != 1 ? 1 : 0;
    }

    constexpr ByteCoding coding_with(DataType type, double zero) const {
        return {.zero = static_cast<int32_t>(zero) + sign_flip(type), .flip = sign_flip(type)};
    }

    constexpr bool read_input_zero() {
        const ValueId zero = rewriter_.in(Product::XZero);
        const std::optional<double> number = zero != none ? rewriter_.scalar(zero) : 0.0;
        layer_.from = coding_of(coding_with(rewriter_.input().type, number.value_or(0)));
        inputs_[In::InputZero] = number ? none : zero;
        return step_of(Product::XZero) == 0;
    }

    constexpr bool add_rescales() {
        const std::optional<double> zero = rewriter_.scalar(rewriter_.in(Product::YZero));
        if (!zero) {
            return false;
        }
        ByteCoding to = coding_with(rewriter_.input(Product::YZero).type, *zero);
        to.low = rewriter_.spec<Product::Spec>().low;
        to.high = rewriter_.spec<Product::Spec>().high;
        layer_.to = coding_of(to);
        RescalesFormula formula{layer_.outputs, layer_.to.zero};
        Formula::Operands operands;
        size_t next = 0;
        for (const int index : {Product::Scale, Product::Offset, Product::Bias}) {
            formula.steps[next] = step_of(index);
            operands[next] = known_.find(rewriter_.in(index));
            if (!operands[next++] && rewriter_.has_input(index)) {
                return false;
            }
        }
        inputs_[In::Terms] = rewriter_.computed(DataType::Int32, {layer_.outputs, 3}, Formula::of(formula, operands));
        return true;
    }

    /// They are 0 as signed bytes, as nearly all quantisers make them.
    constexpr bool has_idle_weight_zeros() const {
        const Constant* zeros = rewriter_.stored(rewriter_.in(Product::WZero));
        if (zeros == nullptr ||
            (zeros->origin != Constant::Origin::Stored && zeros->origin != Constant::Origin::Literal)) {
            return !rewriter_.has_input(Product::WZero) && layer_.weight_flip == 0;
        }
        if (!zeros->in_place().empty()) {
            return zeros->in_place().find_first_not_of(static_cast<char>(layer_.weight_flip)) == std::string_view::npos;
        }
        const TensorInfo& info = rewriter_.input(Product::WZero);
        Vector<unsigned char> bytes(static_cast<size_t>(info.count().value()));
        write_constant(*zeros, info, bytes.data());
        return std::count(bytes.begin(), bytes.end(), layer_.weight_flip) == info.count().value();
    }

    constexpr bool add_weights() {
        const DataType type = rewriter_.input(Product::W).type;
        const ValueId zeros = rewriter_.in(Product::WZero);
        layer_.weight_flip = sign_flip(type) ^ 128;
        layer_.weight_zero_step = static_cast<uint8_t>(step_of(Product::WZero));
        const FormulaOperand weights = known_.find(rewriter_.in(Product::W));
        if (!weights || (zeros != none && !rewriter_.info(zeros).is_concrete())) {
            return false;
        }
        if (layer_.is_depthwise()) {
            const FormulaOperand known_zeros = known_.find(zeros);
            const PackDepthwiseFormula formula{layer_.channels, layer_.taps(), layer_.weight_zero_step,
                                               layer_.weight_flip};
            return (zeros == none || known_zeros) &&
                   pack(formula.bytes(), Formula::of(formula, {weights, known_zeros}));
        }
        if (!has_idle_weight_zeros()) {
            inputs_[In::WeightZeros] = zeros != none ? zeros : rewriter_.number(type, 0);
        }
        const bool is_by_column = !is_conv_ && !rewriter_.spec<Product::Spec>().is_transposed;
        const PackFormula formula{
            layer_.groups,     layer_.outputs / layer_.groups,    layer_.channels / layer_.groups,
            layer_.taps(),     is_by_column ? 1 : layer_.depth(), is_by_column ? layer_.outputs : layer_.taps(),
            layer_.weight_flip};
        return pack(formula.bytes(), Formula::of(formula, {weights}));
    }

    constexpr bool pack(int bytes, const Formula& formula) {
        inputs_[In::Weights] = rewriter_.computed(DataType::Int8, {bytes}, formula);
        return true;
    }

    /// Where the result is not bytes, plain operators make it from the sums.
    constexpr ValueId finish_sums(ValueId y) const {
        for (const int index : {Product::Bias, Product::Scale, Product::Offset}) {
            if (rewriter_.has_input(index)) {
                const ValueId list = rewriter_.add("Reshape", {rewriter_.in(index), rewriter_.ints({-1})});
                y = index == Product::Scale ? rewriter_.add("Mul", {rewriter_.cast(y, DataType::Float), list})
                                            : rewriter_.add("Add", {y, list});
            }
        }
        return y;
    }

    Rewriter& rewriter_;
    KnownConstants known_;
    Layer layer_;
    bool is_conv_;
    Vector<ValueId> inputs_;
};

constexpr bool make_byte_layer(Rewriter& rewriter) {
    const bool is_conv = rewriter.node().is("onnxlite.IntegerConv");
    if (!is_conv && !rewriter.node().is("onnxlite.IntegerMatMul")) {
        return false;
    }
    const std::optional<Layer> layer = weighted_layer(rewriter, is_conv);
    return layer && ByteLayerMaker(rewriter, *layer, is_conv).make();
}

}  // namespace onnxlite::detail::mcu
