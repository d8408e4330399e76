// Merges the first two axes of an attention's operands. Windowed and older exporters split the batch in two, for the
// whole attention or only to add a mask, and the fused kernel has one axis for it.
#pragma once

#include "onnxlite/ops/api/rewriter.hpp"

namespace onnxlite::detail {

class BatchMerger {
public:
    /// `scores` is the shape with both axes.
    constexpr BatchMerger(Rewriter& rewriter, const Dims& scores) : rewriter_(rewriter), scores_(scores) {}

    /// The value broadcasts against the scores. Where it has only one of the axes, it must be repeated along the other.
    ONNXLITE_COLD constexpr bool can_merge(ValueId value) const {
        const TensorInfo& info = rewriter_.info(value);
        const auto fits = [&](int axis) {
            return size_of(info, axis) == scores_[axis] ||
                   (size_of(info, axis) == 1 && scores_[axis].is_known() && rewriter_.has("Expand"));
        };
        return info.ranked && info.rank() <= scores_.size() && (is_shared(info) || (fits(0) && fits(1))) &&
               rewriter_.has("Shape") && rewriter_.has("Concat") && rewriter_.has("Mul") && rewriter_.has("Reshape");
    }

    ONNXLITE_COLD constexpr ValueId merge(ValueId value) {
        const int rank = scores_.size();
        if (const TensorInfo& info = rewriter_.info(value); is_shared(info)) {
            if (info.rank() < rank) {
                return value;
            }
        } else if (info.rank() < rank || !has_both(info)) {
            Shape repeats;
            for (int axis = 0; axis < rank; ++axis) {
                repeats.push_back(axis < 2 && size_of(info, axis) != scores_[axis] ? scores_[axis].value() : 1);
            }
            value = rewriter_.add("Expand", {value, rewriter_.ints(repeats)});
        }
        const ValueId batch = rewriter_.add("Mul", {sizes(value, 0, 1), sizes(value, 1, 2)});
        return reshape(value, batch, sizes(value, 2, rank));
    }

    /// Gives a result the two axes of `model` again.
    ONNXLITE_COLD constexpr ValueId split(ValueId value, ValueId model) {
        const ValueId batch = sizes(model, 0, 2);
        return reshape(value, batch, sizes(value, 1, scores_.size() - 1));
    }

    constexpr bool has_both(const TensorInfo& info) const {
        return size_of(info, 0) == scores_[0] && size_of(info, 1) == scores_[1];
    }

private:
    constexpr Dim size_of(const TensorInfo& info, int axis) const {
        const int own = axis - (scores_.size() - info.rank());
        return own >= 0 ? info.dims[own] : Dim(1);
    }

    constexpr bool is_shared(const TensorInfo& info) const { return size_of(info, 0) == 1 && size_of(info, 1) == 1; }

    ONNXLITE_COLD constexpr ValueId sizes(ValueId value, int start, int end) {
        return rewriter_.add("Shape", {value}, {{"start", start}, {"end", end}});
    }

    ONNXLITE_COLD constexpr ValueId reshape(ValueId value, ValueId first, ValueId rest) {
        const ValueId shape = rewriter_.add("Concat", {first, rest}, {{"axis", 0}});
        return rewriter_.add("Reshape", {value, shape}, {{"allowzero", 1}});
    }

    Rewriter& rewriter_;
    Dims scores_;
};

/// Softmax(Reshape(Reshape(scores) + mask)), where the first Reshape splits the batch and the second undoes that.
ONNXLITE_COLD constexpr bool add_mask_before_split(Rewriter& rewriter) {
    const Node* joined = rewriter.node().is("Softmax") ? rewriter.sole_producer(rewriter.in(), "Reshape") : nullptr;
    const Node* add = joined != nullptr ? rewriter.sole_producer(joined->input(0), "Add") : nullptr;
    for (int side = 0; add != nullptr && side < 2; ++side) {
        const Node* split = rewriter.sole_producer(add->input(side), "Reshape");
        if (split == nullptr || !rewriter.input().ranked || add->attributes.has("axis")) {
            continue;
        }
        const Dims narrow = rewriter.input().dims;
        const Dims wide = rewriter.info(split->output()).dims;
        const bool splits_batch = narrow.size() > 2 && wide.size() == narrow.size() + 1 &&
                                  std::equal(narrow.begin() + 1, narrow.end(), wide.begin() + 2);
        BatchMerger merger(rewriter, wide);
        if (splits_batch && rewriter.info(split->input(0)).dims == narrow &&
            rewriter.info(add->output()).dims == wide && merger.can_merge(add->input(1 - side))) {
            const ValueId mask = merger.merge(add->input(1 - side));
            const ValueId masked = rewriter.add("Add", {split->input(0), mask});
            return rewriter.replace(rewriter.out(),
                                    rewriter.add_like(rewriter.node(), {masked}, rewriter.attributes())[0]);
        }
    }
    return false;
}

}  // namespace onnxlite::detail
