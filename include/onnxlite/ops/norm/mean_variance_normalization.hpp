// MeanVarianceNormalization, also as the experimental operator that it was before opset 9.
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
        .inputs = "X:T",
        .outputs = "Y:T",
        .attributes = "across_channels:int@-8 axes:ints@9- epsilon:float@29- normalize_variance:int@-8",
        .types = {types::floats},
        .family = OpFamily::Normalization,
    };

    using Companions = OpSet<Add, Div, Mul, ReduceMean, Sqrt, Sub>;

    /// As in opset 29, the variance is taken around the mean, which loses no digits.
    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        if (compute_in_common_float(rewriter)) {
            return true;
        }
        const ValueId axes = axes_of(rewriter);
        const ValueId deviation =
            rewriter.add("Sub", {rewriter.in(), rewriter.add("ReduceMean", {rewriter.in(), axes})});
        if (!rewriter.attributes().flag("normalize_variance", true)) {
            return rewriter.replace(rewriter.out(), deviation);
        }
        const ValueId variance = rewriter.add("ReduceMean", {rewriter.add("Mul", {deviation, deviation}), axes});
        const ValueId epsilon =
            rewriter.number(rewriter.input().type, double{rewriter.attributes().real("epsilon", 1e-9F)});
        const ValueId divisor = rewriter.add("Add", {rewriter.add("Sqrt", {variance}), epsilon});
        return rewriter.replace(rewriter.out(), rewriter.add("Div", {deviation, divisor}));
    }

private:
    ONNXLITE_COLD static constexpr ValueId axes_of(Rewriter& rewriter) {
        if (const Attribute* given = rewriter.attributes().find("axes")) {
            return rewriter.ints(given->ints);
        }
        // The old operator was defined for images. ONNX Runtime skips the axes that a smaller rank lacks.
        const int count = rewriter.version() < 9 && rewriter.input().ranked ? rewriter.input().rank() : 4;
        Vector<int64_t> axes;
        for (int axis = 0; axis < count && axis < 4; ++axis) {
            if (axis != 1 || rewriter.attributes().flag("across_channels")) {
                axes.push_back(axis);
            }
        }
        return rewriter.ints(axes);
    }
};

}  // namespace onnxlite::detail::builtin
