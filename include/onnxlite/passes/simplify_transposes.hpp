// Merges adjacent Transposes, and removes one that leaves every axis in its place.
#pragma once

#include <algorithm>

#include "onnxlite/ops/linear/matmul_shape.hpp"
#include "onnxlite/ops/shape/transpose.hpp"

namespace onnxlite::detail {

/// The input of a Transpose that exchanges the last two axes and no others, or `none`.
constexpr ValueId before_matrix_transpose(const Rewriter& rewriter, ValueId id) {
    const Node* node = rewriter.producer(id, "Transpose");
    const int rank = rewriter.info(id).rank();
    if (node == nullptr || rank < 2) {
        return none;
    }
    const Shape perm = swap_last_two(ops::Transpose::permutation(node->attributes, rank));
    for (int axis = 0; axis < rank; ++axis) {
        if (perm[axis] != axis) {
            return none;
        }
    }
    return node->input(0);
}

/// The first Transpose stays only if something else reads it.
ONNXLITE_COLD constexpr bool merge_transposes(Rewriter& rewriter) {
    if (!rewriter.node().is("Transpose") || !rewriter.input().ranked) {
        return false;
    }
    const int rank = rewriter.input().rank();
    Shape perm = ops::Transpose::permutation(rewriter.attributes(), rank);
    ValueId source = rewriter.in();
    const Node* first = rewriter.producer(source, "Transpose");
    if (first != nullptr) {
        const Shape first_perm = ops::Transpose::permutation(first->attributes, rank);
        for (int64_t& axis : perm) {
            axis = first_perm[axis];
        }
        source = first->input(0);
    }
    if (std::is_sorted(perm.begin(), perm.end())) {
        return rewriter.replace(rewriter.out(), source);
    }
    return first != nullptr && rewriter.replace(rewriter.out(), rewriter.add("Transpose", {source}, {{"perm", perm}}));
}

}  // namespace onnxlite::detail
