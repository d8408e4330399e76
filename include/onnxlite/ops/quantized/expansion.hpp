// The steps from which quantised operators build their expansions.
#pragma once

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/quantized/companions.hpp"

namespace onnxlite::detail {

class QuantizedExpansion {
public:
    constexpr explicit QuantizedExpansion(Rewriter& rewriter) : rewriter_(rewriter) {}

    constexpr ValueId float_input(int index) const { return rewriter_.cast(rewriter_.in(index), DataType::Float); }

    /// Refuses the node if one of these inputs has several elements.
    constexpr bool are_single(std::initializer_list<int> indices) const {
        for (const int index : indices) {
            if (rewriter_.has_input(index) && differ(rewriter_.input(index).count(), 1)) {
                return rewriter_.fail("its input ", formal_name(rewriter_.node().op->schema->inputs, index),
                                      " must have one element, but has the shape ", rewriter_.input(index).dims);
            }
        }
        return true;
    }

    /// The input at `index`, which its scale and zero point follow, as floats.
    constexpr ValueId dequantized(int index) const {
        return rewriter_.add("DequantizeLinear",
                             {rewriter_.in(index), float_input(index + 1), rewriter_.in(index + 2)});
    }

    /// Replaces the output by `value`, quantised with the scale at `index` and the zero point after it.
    constexpr bool finish_quantized(ValueId value, int index, DataType type) const {
        return finish(rewriter_.add("QuantizeLinear", {value, float_input(index), rewriter_.in(index + 1)},
                                    {{"output_dtype", type}}));
    }

    constexpr bool finish(ValueId value) const { return rewriter_.replace(rewriter_.out(), value); }

    /// The node's attributes but one.
    constexpr Attributes attributes_without(std::string_view name) const {
        Attributes kept;
        for (const Attribute& attribute : rewriter_.attributes()) {
            if (attribute.name != name) {
                kept.push_back(attribute);
            }
        }
        return kept;
    }

    /// Moves the last axis to the second place, or back, if the node has `channels_last`.
    constexpr ValueId reorder_channels(ValueId value, bool to_front) const {
        const int rank = rewriter_.info(value).rank();
        if (!rewriter_.attributes().flag("channels_last")) {
            return value;
        }
        if (rank < 3) {
            rewriter_.fail("channels_last needs an input of known rank, with at least 3 dimensions");
            return value;
        }
        Shape order{0};
        for (int axis = 1; axis < rank; ++axis) {
            order.push_back(1 + (axis - 1 + (to_front ? rank - 2 : 1)) % (rank - 1));
        }
        return rewriter_.add("Transpose", {value}, {{"perm", order}});
    }

private:
    Rewriter& rewriter_;
};

}  // namespace onnxlite::detail
