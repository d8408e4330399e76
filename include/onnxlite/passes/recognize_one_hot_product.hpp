// Turns MatMul(Cast(Equal(x, keys)), table), which is how JAX spells an embedding, into a look-up of rows.
// An infinity or NaN in the table then shows only where its row is chosen; the product spreads it to every row.
#pragma once

#include "onnxlite/ops/api/rewriter.hpp"

namespace onnxlite::detail {

ONNXLITE_COLD constexpr bool recognize_one_hot_product(Rewriter& rewriter) {
    const Node* cast = rewriter.node().is("MatMul") ? rewriter.sole_producer(rewriter.in(0), "Cast") : nullptr;
    const Node* equal = cast != nullptr ? rewriter.producer(cast->inputs[0], "Equal") : nullptr;
    if (equal == nullptr) {
        return false;
    }
    const TensorInfo& table = rewriter.input(1);
    if (table.type != DataType::Float || table.rank() != 2 || !rewriter.is_constant(rewriter.in(1))) {
        return false;
    }
    for (int side = 0; side < 2; ++side) {
        const TensorInfo& wanted = rewriter.info(equal->inputs[side]);
        const TensorInfo& keys = rewriter.info(equal->inputs[1 - side]);
        const bool is_one_row = keys.rank() >= 1 && keys.dims.back() == table.dims[0] && keys.count() == table.dims[0];
        if (is_one_row && wanted.rank() >= keys.rank() && wanted.dims.back() == 1 &&
            types::indices.contains(keys.type) && rewriter.has("onnxlite.MatchingRows")) {
            const Vector<ValueId> inputs{equal->inputs[side], equal->inputs[1 - side], rewriter.in(1)};
            return rewriter.replace(rewriter.out(), rewriter.add("onnxlite.MatchingRows", inputs));
        }
    }
    return false;
}

}  // namespace onnxlite::detail
