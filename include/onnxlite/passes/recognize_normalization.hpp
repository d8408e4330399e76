// Recognises layer and RMS normalisation over the last axes, spelled out in reductions and arithmetic. Nodes whose
// results something else reads stay for that reader.
#pragma once

#include <algorithm>

#include "onnxlite/ops/norm/layer_normalization.hpp"

namespace onnxlite::detail {

class NormalizationMatcher {
public:
    constexpr explicit NormalizationMatcher(Rewriter& rewriter) : rewriter_(rewriter) {}

    constexpr bool fuse_quotient(ValueId numerator, ValueId root) {
        return read_root(root) && is_deviation(numerator) && replace(none, none);
    }

    constexpr bool fuse_product(ValueId numerator, ValueId inverse_root) {
        return read_inverse_root(inverse_root) && is_deviation(numerator) && replace(none, none);
    }

    /// x f + (bias - mean f), where f = scale / root: TensorFlow's spelling.
    constexpr bool fuse_folded(ValueId scaled, ValueId shift) {
        const Node* product = rewriter_.producer(scaled, "Mul");
        const Node* difference = rewriter_.producer(shift, "Sub");
        const Node* moved = difference != nullptr ? rewriter_.producer(difference->input(1), "Mul") : nullptr;
        for (int i = 0; product != nullptr && moved != nullptr && i < 4; ++i) {
            const ValueId f = product->input(i / 2);
            const Node* factor = rewriter_.producer(f, "Mul");
            axis_ = none;
            if (factor != nullptr && read_inverse_root(factor->input(i % 2)) && is_centred_ &&
                partner(*product, f) == x_ && averaged(partner(*moved, f)) == x_) {
                const ValueId scale = factor->input(1 - i % 2);
                return is_row(scale) && is_row(difference->input(0)) && replace(scale, difference->input(0));
            }
        }
        return false;
    }

    /// A scale, and after it a bias, join a fused node.
    constexpr bool fuse_row(ValueId normalized, ValueId row, bool is_bias) {
        const Node* node = rewriter_.sole_producer(normalized, "onnxlite.FusedNormalization");
        if (node == nullptr || node->input(2) != none || (!is_bias && node->input(1) != none)) {
            return false;
        }
        x_ = node->input(0);
        axis_ = static_cast<int>(node->attributes.integer("axis"));
        epsilon_ = node->attributes.real("epsilon");
        is_centred_ = node->spec_as<FusedNormalization::Spec>().is_centred;
        return is_row(row) && (is_bias ? replace(node->input(1), row) : replace(row, none));
    }

private:
    static constexpr ValueId partner(const Node& node, ValueId id) {
        return node.input(0) == id ? node.input(1) : (node.input(1) == id ? node.input(0) : none);
    }

    /// The other operand of an operator whose input at `side` is this number.
    constexpr ValueId beside(ValueId id, OpName name, int side, double number) const {
        const Node* node = rewriter_.producer(id, name);
        const bool matches =
            node != nullptr && node->input_count() == 2 && rewriter_.scalar(node->input(side)) == number;
        return matches ? node->input(1 - side) : none;
    }

    constexpr ValueId operand(ValueId id, OpName name) const {
        const Node* node = rewriter_.producer(id, name);
        return node != nullptr ? node->input(0) : none;
    }

    constexpr ValueId squared(ValueId id) const {
        const Node* product = rewriter_.producer(id, "Mul");
        return product != nullptr && product->input(0) == product->input(1) ? product->input(0)
                                                                            : beside(id, "Pow", 1, 2);
    }

    /// The input of a mean over the last axes, which must be the same ones each time.
    constexpr ValueId averaged(ValueId id) {
        const Node* node = rewriter_.producer(id, "ReduceMean");
        if (node == nullptr || !node->attributes.flag("keepdims", true)) {
            return none;
        }
        const IntList axes = rewriter_.int_list_of(*node, 1, "axes");
        const int rank = rewriter_.info(id).rank();
        if (!axes.is_known() || axes.size() < 1 || axes.size() > rank) {
            return none;
        }
        const int first = rank - static_cast<int>(axes.size());
        uint32_t seen = 0;
        for (int64_t i = 0; i < axes.size(); ++i) {
            seen |= uint32_t{1} << ((axes[i].value() + rank) % rank);
        }
        if (seen != (uint32_t{1} << rank) - (uint32_t{1} << first) || (axis_ != none && axis_ != first)) {
            return none;
        }
        axis_ = first;
        return node->input(0);
    }

    /// The x of x - mean(x).
    constexpr ValueId minuend_of(ValueId id) {
        const Node* node = rewriter_.producer(id, "Sub");
        return node != nullptr && averaged(node->input(1)) == node->input(0) ? node->input(0) : none;
    }

    constexpr bool is_deviation(ValueId id) { return (is_centred_ ? minuend_of(id) : id) == x_; }

    /// mean(x^2), mean((x - mean(x))^2), or mean(x^2) - mean(x)^2, which may be clamped at zero.
    constexpr bool read_variance(ValueId id) {
        for (int side = 0; side < 2; ++side) {
            const ValueId clamped = beside(id, "Max", side, 0);
            id = clamped != none ? clamped : id;
        }
        if (const Node* difference = rewriter_.producer(id, "Sub")) {
            x_ = squared(averaged(difference->input(0)));
            is_centred_ = true;
            return x_ != none && averaged(squared(difference->input(1))) == x_;
        }
        const ValueId deviation = squared(averaged(id));
        const ValueId minuend = minuend_of(deviation);
        is_centred_ = minuend != none;
        x_ = is_centred_ ? minuend : deviation;
        return x_ != none;
    }

    /// variance + epsilon.
    constexpr bool read_radicand(ValueId id) {
        const Node* sum = rewriter_.producer(id, "Add");
        for (int side = 0; sum != nullptr && side < 2; ++side) {
            if (const std::optional<double> epsilon = rewriter_.scalar(sum->input(side))) {
                epsilon_ = static_cast<float>(*epsilon);
                return read_variance(sum->input(1 - side));
            }
        }
        return false;
    }

    constexpr bool read_root(ValueId id) {
        return read_radicand(std::max(operand(id, "Sqrt"), beside(id, "Pow", 1, 0.5)));
    }

    constexpr bool read_inverse_root(ValueId id) {
        const ValueId root = std::max(operand(id, "Reciprocal"), beside(id, "Div", 0, 1));
        return root != none ? read_root(root) : read_radicand(beside(id, "Pow", 1, -0.5));
    }

    /// It has the sizes of the normalised axes, and no others.
    constexpr bool is_row(ValueId id) const {
        const TensorInfo& row = rewriter_.info(id);
        const TensorInfo& x = rewriter_.info(x_);
        bool fits = row.is_concrete() && row.rank() <= x.rank() && row.count() == x.count(axis_);
        for (int back = 1; fits && back <= row.rank(); ++back) {
            fits = row.dims[row.rank() - back] == (x.rank() - back >= axis_ ? x.dims[x.rank() - back] : Dim(1));
        }
        return fits;
    }

    constexpr bool replace(ValueId scale, ValueId bias) {
        // A number of a higher rank on the way would have changed the shape.
        if (rewriter_.info(x_).rank() != rewriter_.info(rewriter_.out()).rank() ||
            !rewriter_.has("onnxlite.FusedNormalization")) {
            return false;
        }
        Attributes attributes{{"axis", axis_}, {"epsilon", epsilon_}};
        return rewriter_.replace(rewriter_.out(), rewriter_.add<FusedNormalization>({x_, scale, bias}, {is_centred_},
                                                                                    std::move(attributes)));
    }

    Rewriter& rewriter_;
    ValueId x_ = none;
    int axis_ = none;
    float epsilon_ = 0;
    bool is_centred_ = false;
};

ONNXLITE_COLD constexpr bool recognize_normalization(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if ((!node.is("Div") && !node.is("Mul") && !node.is("Add")) || rewriter.input().type != DataType::Float) {
        return false;
    }
    if (node.is("Div")) {
        return NormalizationMatcher(rewriter).fuse_quotient(rewriter.in(0), rewriter.in(1));
    }
    for (int side = 0; side < 2; ++side) {
        const ValueId first = rewriter.in(side);
        const ValueId second = rewriter.in(1 - side);
        if (NormalizationMatcher(rewriter).fuse_row(first, second, node.is("Add")) ||
            (node.is("Add") ? NormalizationMatcher(rewriter).fuse_folded(first, second)
                            : NormalizationMatcher(rewriter).fuse_product(first, second))) {
            return true;
        }
    }
    return false;
}

}  // namespace onnxlite::detail
