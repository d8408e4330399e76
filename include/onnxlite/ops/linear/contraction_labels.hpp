// The axes of one step of an Einsum, by their labels.
#pragma once

#include "onnxlite/ops/shared/broadcast.hpp"

namespace onnxlite::detail {

/// Letters are below this. In a term it stands for "..."; the axes that it covers are labelled from it on, from the
/// back, since they line up there.
inline constexpr int64_t ellipsis_label = 52;

using LabelSet = uint64_t;
inline constexpr int label_count = 64;

constexpr LabelSet label_bit(int64_t label) {
    return LabelSet{1} << label;
}

/// The label of each axis of A, B and Y, which the attributes `a`, `b` and `y` give as terms.
struct ContractionLabels {
    Shape inputs[2];
    Shape output;
    Dim sizes[label_count] = {};

    ONNXLITE_COLD constexpr bool read(const NodeContext& context) {
        for (Dim& size : sizes) {
            size = 1;
        }
        int64_t most_covered = 0;
        for (int index = 0; index < context.input_count(); ++index) {
            const Dims& dims = context.input(index).dims;
            const std::span<const int64_t> term = context.attributes().ints(index == 0 ? "a" : "b");
            const int64_t covered = std::max<int64_t>(dims.size() + 1 - static_cast<int64_t>(term.size()), 0);
            if (covered > label_count - ellipsis_label) {
                return context.fail("an ellipsis may stand for at most ", label_count - ellipsis_label, " dimensions");
            }
            inputs[index] = spell_out(term, covered);
            if (inputs[index].rank() != dims.size() || inputs[index].overflowed()) {
                return context.fail("a term of its equation does not fit an input of shape ", dims);
            }
            for (int axis = 0; axis < dims.size(); ++axis) {
                most_covered = std::max(most_covered, inputs[index][axis] - ellipsis_label + 1);
            }
            if (!read_sizes(context, inputs[index], dims)) {
                return false;
            }
        }
        output = spell_out(context.attributes().ints("y"), most_covered);
        return !output.overflowed() || context.fail("a result has more than ", max_rank, " dimensions");
    }

private:
    static constexpr Shape spell_out(std::span<const int64_t> term, int64_t covered) {
        Shape labels;
        for (const int64_t label : term) {
            for (int64_t i = label == ellipsis_label ? covered : 1; i > 0; --i) {
                labels.push_back(label + i - 1);
            }
        }
        return labels;
    }

    /// A size of 1 is broadcast between inputs, but not along a diagonal.
    constexpr bool read_sizes(const NodeContext& context, const Shape& labels, const Dims& dims) {
        LabelSet seen = 0;
        Dim own[label_count] = {};
        for (int axis = 0; axis < dims.size(); ++axis) {
            const int64_t label = labels[axis];
            const bool is_diagonal = (seen & label_bit(label)) != 0;
            const Dim other = is_diagonal ? own[label] : sizes[label];
            if (differ(other, dims[axis]) && (is_diagonal || (other != 1 && dims[axis] != 1))) {
                return context.fail("a label of its equation has the sizes ", other, " and ", dims[axis]);
            }
            seen |= label_bit(label);
            own[label] = dims[axis];
            sizes[label] = broadcast_dim(sizes[label], dims[axis]);
        }
        return true;
    }
};

}  // namespace onnxlite::detail
