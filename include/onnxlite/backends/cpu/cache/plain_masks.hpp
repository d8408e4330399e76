// PyTorch has each layer cut the model's one mask to its keys, and turn it into numbers. A CachedAttention can read
// that mask itself, and is then the only node of its layer that depends on the length.
#pragma once

#include "onnxlite/backends/cpu/cache/cached_attention.hpp"
#include "onnxlite/passes/epilogue_steps.hpp"

namespace onnxlite::detail {

/// The flags of an added Where(flags, 0, -infinity), which `meaning` then describes. Otherwise the mask as it is.
ONNXLITE_LAZY ONNXLITE_COLD ValueId before_terms(const Rewriter& r, ValueId mask, AttentionMask& meaning) {
    const Node* where = meaning.kind == MaskKind::Add ? r.producer(mask, "Where") : nullptr;
    if (where == nullptr || known_float(r, where->input(1)) != 0.0F ||
        known_float(r, where->input(2)) != -float_infinity || r.info(where->input(0)).rank() != r.info(mask).rank()) {
        return mask;
    }
    meaning = {MaskKind::FillWhereFalse, -float_infinity};
    return where->input(0);
}

/// The whole of which the mask is the first columns, if `is_length` accepts their number. Otherwise `none`.
ValueId before_cutting(const Rewriter& r, ValueId mask, const auto& is_length) {
    const Node* slice = r.producer(mask, "Slice");
    if (slice == nullptr || !r.info(mask).ranked) {
        return none;
    }
    const IntList starts = r.int_list_of(*slice, 1, "starts");
    const IntList ends = r.int_list_of(*slice, 2, "ends");
    const IntList axes = r.int_list_of(*slice, 3, "axes");
    const IntList steps = r.int_list_of(*slice, 4, "");
    const bool is_cut = starts.size() == 1 && starts[0] == 0 && ends.size() == 1 && is_length(ends[0]) &&
                        axes.size() == 1 && (axes[0] == -1 || axes[0] == r.info(mask).rank() - 1) &&
                        (!steps.is_present() || (steps.size() == 1 && steps[0] == 1));
    return is_cut ? slice->input(0) : none;
}

}  // namespace onnxlite::detail
