// MeanVarianceNormalization.
#pragma once

#include "onnxlite/ops/shared/common_float.hpp"

namespace onnxlite::detail::builtin {

struct Add;
struct Div;
struct Mul;
struct ReduceMean;
struct Sqrt;
struct Sub;

struct MeanVarianceNormalization {
    static constexpr Schema schema{
        .name = "MeanVarianceNormalization",
        .since = 9,
        .inputs = "X:T",
        .outputs = "Y:T",
        .attributes = "axes:ints",
        .types = {types::floats},
        .family = OpFamily::Normalization,
    };

    using Companions = OpSet<Add, Div, Mul, ReduceMean, Sqrt, Sub>;

    /// The specification's function, but with the variance taken around the mean, which loses no digits.
    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        if (compute_in_common_float(rewriter)) {
            return true;
        }
        const Attribute* given = rewriter.attributes().find("axes");
        const ValueId axes = given != nullptr ? rewriter.ints(given->ints) : rewriter.ints({0, 2, 3});
        const ValueId deviation =
            rewriter.add("Sub", {rewriter.in(), rewriter.add("ReduceMean", {rewriter.in(), axes})});
        const ValueId variance = rewriter.add("ReduceMean", {rewriter.add("Mul", {deviation, deviation}), axes});
        const ValueId epsilon = rewriter.number(rewriter.input().type, 1e-9);
        const ValueId divisor = rewriter.add("Add", {rewriter.add("Sqrt", {variance}), epsilon});
        return rewriter.replace(rewriter.out(), rewriter.add("Div", {deviation, divisor}));
    }
};

}  // namespace onnxlite::detail::builtin
