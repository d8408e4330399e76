// Turns a Gather of evenly spaced indices into a Slice.
#pragma once

#include "onnxlite/ops/api/rewriter.hpp"
#include "onnxlite/ops/shared/given_numbers.hpp"

namespace onnxlite::detail {

/// For example every second channel.
ONNXLITE_COLD constexpr bool gather_even_steps(Rewriter& rewriter) {
    const TensorInfo& indices = rewriter.input(1);
    if (!rewriter.node().is("Gather") || !indices.is_known() || indices.rank() != 1 || indices.values.size() < 2 ||
        !rewriter.input().ranked) {
        return false;
    }
    const int axis = accepted_axis(rewriter.attributes(), rewriter.input().rank());
    const Dim size = rewriter.input().dims[axis];
    const Dim step = indices.values[1] - indices.values[0];
    const int64_t first = indices.values[0].value();
    const int64_t last = indices.values.back().value();
    bool is_even = size.is_known() && first >= 0 && first < last && last < size.value() && step != 1;
    for (size_t i = 1; is_even && i < indices.values.size(); ++i) {
        is_even = indices.values[i] == indices.values[i - 1] + step;
    }
    if (!is_even || !rewriter.has("Slice")) {
        return false;
    }
    return rewriter.replace(rewriter.out(),
                            rewriter.add("Slice", {rewriter.in(), rewriter.ints({first}), rewriter.ints({last + 1}),
                                                   rewriter.ints({axis}), rewriter.ints({step.value()})}));
}

}  // namespace onnxlite::detail
