// Turns the nodes that depend only on constants into formulas, so that no run has to compute them.
#pragma once

#include "onnxlite/backends/mcu/constants/operator_formulas.hpp"
#include "onnxlite/backends/mcu/operators.hpp"
#include "onnxlite/ops/quantized/granularity.hpp"
#include "onnxlite/ops/shape/slice.hpp"
#include "onnxlite/ops/shape/transpose.hpp"

namespace onnxlite::detail::mcu {

/// A list of `count` floats, or one that stands for them all.
struct Floats {
    FormulaOperand elements = {};
    int64_t count = 0;
};

class KnownConstants {
public:
    constexpr explicit KnownConstants(Rewriter& rewriter) : rewriter_(rewriter) {}

    /// The elements of a value, if the compiler can have them.
    constexpr FormulaOperand find(ValueId id, int depth = 0) const {
        constexpr int deepest = 12;
        if (const Constant* stored = rewriter_.stored(id)) {
            return {stored->origin != Constant::Origin::Pointer ? id : none};
        }
        const Node* node = rewriter_.is_constant(id) && depth < deepest ? rewriter_.producer(id) : nullptr;
        if (node == nullptr || node->kind == 0 || node->output_count() != 1 || !is_small(rewriter_.info(id))) {
            return {};
        }
        // The other inputs of these are shapes and positions, which inference has read.
        const bool has_one_operand = node->op->schema->reshapes || node->is("Slice");
        const size_t count = has_one_operand ? 1 : node->inputs.size();
        Formula::Operands operands;
        for (size_t i = 0; i < count; ++i) {
            if (i == operands.size()) {
                return {};
            }
            operands[i] = find(node->inputs[i], depth + 1);
            if (!operands[i] && node->inputs[i] != none) {
                return {};
            }
        }
        return node->op->schema->reshapes ? operands[0] : result_of(*node, operands);
    }

    constexpr Floats find_floats(ValueId id) const {
        const bool is_float = rewriter_.info(id).type == DataType::Float && rewriter_.info(id).is_concrete();
        return is_float ? Floats{find(id), rewriter_.info(id).count().value()} : Floats();
    }

    constexpr Floats combine(Arithmetic op, const Floats& a, const Floats& b) const {
        const int64_t count = std::max(a.count, b.count);
        return {{combine(op, a, b, {count})}, count};
    }

    constexpr Floats root(const Floats& a) const {
        const RootFormula formula{static_cast<int32_t>(a.count)};
        return {{rewriter_.computed(DataType::Float, {a.count}, Formula::of(formula, {a.elements}))}, a.count};
    }

    /// A value with those elements, and the type and shape of another.
    constexpr ValueId value_like(const FormulaOperand& elements, const TensorInfo& like) const {
        const TensorInfo& own = rewriter_.info(elements.value);
        if (own.count() == like.count()) {
            return own.dims == like.dims ? elements.value
                                         : rewriter_.add("Reshape", {elements.value, rewriter_.ints(like.shape())});
        }
        const auto bytes = static_cast<int32_t>(like.count().value() * bytes_per_element(like.type));
        return rewriter_.computed(like.type, like.shape(), Formula::of(CopyFormula{bytes}, {elements}));
    }

private:
    constexpr FormulaOperand result_of(const Node& node, const Formula::Operands& operands) const {
        switch (node.kind) {
            case OpName("Add").kind:
                return arithmetic(node, Arithmetic::Add, operands);
            case OpName("Sub").kind:
                return arithmetic(node, Arithmetic::Subtract, operands);
            case OpName("Mul").kind:
                return arithmetic(node, Arithmetic::Multiply, operands);
            case OpName("Div").kind:
                return arithmetic(node, Arithmetic::Divide, operands);
            case OpName("Sqrt").kind:
                return output(node).type == DataType::Float ? root({operands[0], output(node).count().value()}).elements
                                                            : FormulaOperand();
            case OpName("QuantizeLinear").kind:
            case OpName("DequantizeLinear").kind:
                return quantization(node, operands);
            case OpName("Transpose").kind:
            case OpName("Slice").kind:
                return move(node, operands[0]);
            case OpName("Concat").kind:
                return join(node, operands);
            default:
                return {};
        }
    }

    constexpr const TensorInfo& input(const Node& node, int index) const { return rewriter_.info(node.input(index)); }
    constexpr const TensorInfo& output(const Node& node) const { return rewriter_.info(node.output()); }

    constexpr FormulaOperand result(const Node& node, const Formula& formula) const {
        return {rewriter_.computed(output(node).type, output(node).shape(), formula)};
    }

    constexpr ValueId combine(Arithmetic op, const Floats& a, const Floats& b, const Shape& shape) const {
        const CombineFormula formula{op, static_cast<int32_t>(shape.count()), a.count > 1 ? 1 : 0, b.count > 1 ? 1 : 0};
        return rewriter_.computed(DataType::Float, shape, Formula::of(formula, {a.elements, b.elements}));
    }

    constexpr FormulaOperand arithmetic(const Node& node, Arithmetic op, const Formula::Operands& operands) const {
        const Floats a{operands[0], input(node, 0).count().value()};
        const Floats b{operands[1], input(node, 1).count().value()};
        const Shape shape = output(node).shape();
        const bool fits = (a.count == 1 || a.count == shape.count()) && (b.count == 1 || b.count == shape.count());
        return {fits && output(node).type == DataType::Float ? combine(op, a, b, shape) : none};
    }

    constexpr FormulaOperand quantization(const Node& node, const Formula::Operands& operands) const {
        // Larger weights that are stored as bytes would take four times the flash as floats.
        constexpr int64_t most_widened = 1024;
        const bool quantizes = node.is("QuantizeLinear");
        const DataType type = quantizes ? output(node).type : input(node, 0).type;
        const Shape shape = output(node).shape();
        const bool is_bias = !quantizes && type == DataType::Int32;
        const bool is_bytes = types::bytes.contains(type) && (quantizes || shape.count() <= most_widened);
        const int64_t precision = node.attributes.integer("precision");
        if (!(is_bias || is_bytes) || node.attributes.flag("block_size") ||
            (precision != 0 && precision != static_cast<int>(DataType::Float))) {
            return {};
        }
        const int64_t scales = input(node, 1).count().value();
        const int64_t axis = node.attributes.integer("axis", shape.rank() == 1 ? 0 : 1);
        const int64_t inner =
            shape.count(scales == 1 ? 0 : static_cast<int>(axis < 0 ? axis + shape.rank() : axis) + 1);
        return result(node, Formula::of(QuantizationFormula{quantizes ? 1 : 0, is_bias ? 1 : 0, sign_flip(type),
                                                            static_cast<int32_t>(shape.count() / inner),
                                                            static_cast<int32_t>(scales), static_cast<int32_t>(inner)},
                                        operands));
    }

    /// Where each axis of the result of a Transpose or a Slice steps through its input.
    constexpr bool read_strides(const Node& node, int64_t& first, Shape& strides) const {
        const Shape stored = input(node, 0).shape().strides();
        if (node.is("Transpose")) {
            for (const int64_t axis : ops::Transpose::permutation(node.attributes, stored.rank())) {
                strides.push_back(stored[axis]);
            }
            return true;
        }
        ops::Slice::Parts parts;
        ops::Slice::read_parts(rewriter_.context_of(node), parts);
        for (int axis = 0; axis < parts.size(); ++axis) {
            if (!parts[axis].start.is_known() || !parts[axis].step.is_known()) {
                return false;
            }
            first += parts[axis].start.value() * stored[axis];
            strides.push_back(parts[axis].step.value() * stored[axis]);
        }
        return true;
    }

    constexpr FormulaOperand move(const Node& node, const FormulaOperand& from) const {
        const Shape shape = output(node).shape();
        const int64_t size = bytes_per_element(output(node).type);
        int64_t first = 0;
        Shape strides;
        if ((size != 1 && size != 4) || shape.rank() > MoveFormula::most_axes || !is_small(input(node, 0)) ||
            !read_strides(node, first, strides)) {
            return {};
        }
        MoveFormula formula{size == 4 ? 1 : 0, static_cast<int32_t>(first), static_cast<int32_t>(shape.count())};
        bool is_contiguous = true;
        for (int axis = 0; axis < shape.rank(); ++axis) {
            if (shape[axis] > 1) {
                is_contiguous = is_contiguous && strides[axis] == shape.count(axis + 1);
                formula.sizes[formula.rank] = static_cast<int32_t>(shape[axis]);
                formula.strides[formula.rank++] = static_cast<int32_t>(strides[axis]);
            }
        }
        return is_contiguous ? FormulaOperand{from.value, from.offset + first * size}
                             : result(node, Formula::of(formula, {from}));
    }

    constexpr FormulaOperand join(const Node& node, const Formula::Operands& operands) const {
        const Shape shape = output(node).shape();
        const int64_t given = node.attributes.integer("axis", 1);
        const int axis = static_cast<int>(given < 0 ? given + shape.rank() : given);
        JoinFormula formula{static_cast<int32_t>(shape.count(0, axis))};
        for (int i = 0; i < node.input_count(); ++i) {
            formula.lengths[i] = static_cast<int32_t>(input(node, i).count().value() / formula.lines);
        }
        return element_size(output(node).type) == 4 ? result(node, Formula::of(formula, operands)) : FormulaOperand();
    }

    Rewriter& rewriter_;
};

/// Any operand of the node that follows from constants.
constexpr bool compute_constant_operands(Rewriter& rewriter) {
    const KnownConstants known(rewriter);
    bool has_changed = false;
    for (int i = 0; i < rewriter.input_count(); ++i) {
        const ValueId id = rewriter.in(i);
        if (!rewriter.is_constant(id) || rewriter.stored(id) != nullptr) {
            continue;
        }
        // A part of a stored constant is read where it lies.
        const FormulaOperand elements = known.find(id);
        if (elements && rewriter.stored(elements.value)->origin == Constant::Origin::Computed) {
            has_changed = rewriter.replace(id, known.value_like(elements, rewriter.info(id)));
        }
    }
    return has_changed;
}

}  // namespace onnxlite::detail::mcu
