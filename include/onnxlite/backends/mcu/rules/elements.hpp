// Keeps what lies between a DequantizeLinear and a QuantizeLinear in bytes, and gives small kernels to what is left of
// conversions, Softmax and Transpose.
#pragma once

#include "onnxlite/backends/mcu/constants/function_table.hpp"
#include "onnxlite/backends/mcu/constants/known.hpp"
#include "onnxlite/backends/mcu/constants/packing.hpp"
#include "onnxlite/backends/mcu/rules/geometry.hpp"
#include "onnxlite/passes/known_coding.hpp"

namespace onnxlite::detail::mcu {

/// The bytes that a float value was made from.
struct Dequantized {
    ValueId bytes = none;
    ByteCoding coding;

    constexpr explicit operator bool() const { return bytes != none; }
};

/// Looks through nodes that move no element.
constexpr Dequantized dequantized(const Rewriter& rewriter, ValueId id) {
    const Node* node = rewriter.producer(id);
    if (node == nullptr || !is_small(rewriter.info(id))) {
        return {};
    }
    if (moves_nothing(rewriter, *node)) {
        return dequantized(rewriter, node->input(0));
    }
    const std::optional<ByteCoding> coding = known_coding(rewriter, node->is("DequantizeLinear") ? node : nullptr);
    return coding ? Dequantized{node->input(0), *coding} : Dequantized();
}

/// Broadcasting `part` against `whole` repeats it as it is.
constexpr bool repeats_along(const TensorInfo& part, const TensorInfo& whole) {
    int axis = part.rank();
    while (axis > 0 && part.dims[axis - 1] == whole.dims[axis - 1 + whole.rank() - part.rank()]) {
        --axis;
    }
    return part.count(0, axis) == 1;
}

constexpr bool replace_by_byte_arithmetic(Rewriter& rewriter, const Node& node, const ByteCoding& to) {
    const TensorInfo& y = rewriter.info(node.output());
    const int side = rewriter.info(node.input(0)).count() == y.count() ? 0 : 1;
    const Dequantized a = dequantized(rewriter, node.input(side));
    const Dequantized b = dequantized(rewriter, node.input(1 - side));
    const TensorInfo& repeated = rewriter.info(node.input(1 - side));
    if (!a || !b || node.attributes.has("axis") || rewriter.info(a.bytes).count() != y.count() ||
        !repeats_along(repeated, y)) {
        return false;
    }
    const Repetition operands{static_cast<int>(y.count().value()), static_cast<int>(repeated.count().value()),
                              coding_of(a.coding), coding_of(b.coding), coding_of(to)};
    double ratios[] = {double{a.coding.scale} / double{to.scale}, double{b.coding.scale} / double{to.scale}};
    if (node.is("Mul")) {
        const Rescale rescale = rescale_for(ratios[0] * double{b.coding.scale}, 0, 0, operands.to.zero);
        return replace_by_call<ByteProductOp>(rewriter, {a.bytes, b.bytes}, {operands, rescale});
    }
    // As many bits after the point as 32 leave. With fewer than these, floats are more exact.
    constexpr int fewest_bits = 16;
    int shift = 30;
    while (shift >= fewest_bits && (256 * (ratios[0] + ratios[1]) + 1) * power_of_two(shift) >= 0x1p31) {
        --shift;
    }
    ratios[1 - side] *= node.is("Sub") ? -1 : 1;
    const auto factor = [&](double ratio) {
        return static_cast<int32_t>(nearest_integer(ratio * power_of_two(shift)));
    };
    return shift >= fewest_bits && replace_by_call<ByteSumOp>(rewriter, {a.bytes, b.bytes},
                                                              {operands, factor(ratios[0]), factor(ratios[1]), shift});
}

constexpr bool is_softmax_of_rows(const Rewriter& rewriter, const Node& node) {
    const TensorInfo& x = rewriter.info(node.input(0));
    if (!node.is("Softmax") || x.type != DataType::Float || !is_small(x)) {
        return false;
    }
    const int64_t axis = node.attributes.integer("axis", node.version < 13 ? 1 : -1);
    return axis == -1 || axis == x.rank() - 1;
}

constexpr bool replace_by_byte_softmax(Rewriter& rewriter, const Node& node, const ByteCoding& to) {
    const Dequantized x = dequantized(rewriter, node.input(0));
    if (!x || to.scale > 1 || to.scale < 1e-6F) {
        return false;
    }
    const Shape shape = rewriter.info(node.output()).shape();
    ByteSoftmax softmax{static_cast<int>(shape.count() / shape.back()), static_cast<int>(shape.back()),
                        coding_of(x.coding), coding_of(to)};
    double steps = 1 / double{to.scale};
    for (; steps < 0x1p29; steps *= 2) {
        ++softmax.shift;
    }
    softmax.steps_in_one = static_cast<uint32_t>(nearest_integer(steps));
    for (int digit = 0; digit < 16; ++digit) {
        const double exponent = -digit * double{x.coding.scale};
        softmax.of_low_digit[digit] = static_cast<uint32_t>(nearest_integer(exponential(exponent) * 0x1p31));
        softmax.of_high_digit[digit] = static_cast<uint32_t>(nearest_integer(exponential(16 * exponent) * 0x1p31));
    }
    return replace_by_call<ByteSoftmaxOp>(rewriter, {x.bytes}, softmax);
}

/// Any number of functions of one float, or none, which only changes the scale.
constexpr bool replace_by_table(Rewriter& rewriter, const ByteCoding& to) {
    Epilogue steps;
    ValueId id = rewriter.in();
    Dequantized x;
    while (!(x = dequantized(rewriter, id))) {
        const Node* node = rewriter.producer(id);
        EpilogueMatch match = node != nullptr ? match_epilogue(rewriter, *node) : EpilogueMatch();
        if (!match || !append_steps(match.steps, steps)) {
            return false;
        }
        steps = match.steps;
        id = match.input;
    }
    TableFormula formula{{x.coding.scale, x.coding.zero, x.coding.flip}, {to.scale, to.zero, to.flip}, steps.count};
    for (int i = 0; i < steps.count; ++i) {
        if (!can_tabulate(steps.at(i))) {
            return false;
        }
        formula.steps[i] = {static_cast<int32_t>(steps.at(i).op), steps.at(i).a, steps.at(i).b};
    }
    const ValueId table = rewriter.computed(DataType::UInt8, {256}, Formula::of(formula, {}));
    return replace_by_call<LookUpOp>(rewriter, {x.bytes, table}, {static_cast<int>(rewriter.input().count().value())});
}

constexpr bool keep_in_bytes(Rewriter& rewriter) {
    if (!rewriter.node().is("QuantizeLinear") || !is_small(rewriter.input())) {
        return false;
    }
    const QuantizedValue quantized = quantized_value(rewriter);
    const Node* node = rewriter.producer(quantized.value);
    if (node == nullptr) {
        return false;
    }
    if (is_softmax_of_rows(rewriter, *node)) {
        return replace_by_byte_softmax(rewriter, *node, quantized.coding);
    }
    const bool is_arithmetic = node->is("Add") || node->is("Sub") || node->is("Mul");
    return (is_arithmetic && replace_by_byte_arithmetic(rewriter, *node, quantized.coding)) ||
           replace_by_table(rewriter, quantized.coding);
}

/// A change of layout moves the bytes and not their floats, so that the node after it finds them.
constexpr bool transpose_bytes_first(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const Node* source =
        node.is("Transpose") && !node.attributes.has(restores_layout) ? rewriter.producer(rewriter.in()) : nullptr;
    if (source == nullptr || rewriter.input().type != DataType::Float ||
        !types::bytes.contains(rewriter.info(source->input(0)).type) ||
        !(source->is("Cast") || (source->is("DequantizeLinear") && converts_whole_bytes(rewriter, *source)))) {
        return false;
    }
    Vector<ValueId> inputs = source->inputs;
    inputs[0] = rewriter.add_like(node, {inputs[0]}, node.attributes)[0];
    return rewriter.replace(rewriter.out(), rewriter.add_like(*source, std::move(inputs), source->attributes)[0]);
}

constexpr bool make_conversion(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (!(node.is("QuantizeLinear") || node.is("DequantizeLinear")) || !is_small(rewriter.input())) {
        return false;
    }
    const std::optional<ByteCoding> coding = known_coding(rewriter, &node);
    const int count = static_cast<int>(rewriter.input().count().value());
    return coding &&
           (node.is("QuantizeLinear") ? replace_by_call<ToBytesOp>(rewriter, {rewriter.in()}, {count, *coding})
                                      : replace_by_call<FromBytesOp>(rewriter, {rewriter.in()}, {count, *coding}));
}

/// A float sum of a longer row would lose digits.
constexpr bool make_float_softmax(Rewriter& rewriter) {
    constexpr int longest_row = 1024;
    if (!rewriter.node().is("Softmax") || !is_softmax_of_rows(rewriter, rewriter.node())) {
        return false;
    }
    const Shape shape = rewriter.input().shape();
    const FloatSoftmax softmax{static_cast<int>(shape.count() / shape.back()), static_cast<int>(shape.back())};
    return softmax.columns <= longest_row && replace_by_call<FloatSoftmaxOp>(rewriter, {rewriter.in()}, softmax);
}

/// A Transpose that exchanges two runs of axes at the end, as those between the two layouts do.
constexpr bool make_axis_swap(Rewriter& rewriter) {
    const TensorInfo& x = rewriter.input();
    if (!rewriter.node().is("Transpose") || !is_small(x) || (element_size(x.type) != 1 && x.type != DataType::Float)) {
        return false;
    }
    const Shape perm = ops::Transpose::permutation(rewriter.attributes(), x.rank());
    int kept = 0;
    while (kept < x.rank() && perm[kept] == kept) {
        ++kept;
    }
    for (int axis = kept + 1; axis < x.rank(); ++axis) {
        if (perm[axis] != (perm[axis - 1] + 1 == x.rank() ? kept : perm[axis - 1] + 1)) {
            return false;
        }
    }
    const Shape shape = x.shape();
    const int split = kept < x.rank() ? static_cast<int>(perm[kept]) : kept;
    const AxisSwap swap{static_cast<int>(shape.count(0, kept)), static_cast<int>(shape.count(kept, split)),
                        static_cast<int>(shape.count(split)), static_cast<int>(element_size(x.type))};
    // One that moves nothing becomes a view.
    return swap.rows > 1 && swap.columns > 1 && replace_by_call<SwapAxesOp>(rewriter, {rewriter.in()}, swap);
}

}  // namespace onnxlite::detail::mcu
