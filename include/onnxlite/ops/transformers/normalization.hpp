// ONNX Runtime's normalisations, which become LayerNormalization or RMSNormalization and the arithmetic around it.
#pragma once

#include "onnxlite/ops/norm/layer_normalization.hpp"
#include "onnxlite/ops/reduce.hpp"
#include "onnxlite/ops/transformers/expansion.hpp"
#include "onnxlite/ops/unary.hpp"

namespace onnxlite::detail {

using NormalizationCompanions = OpSet<TransformerCompanions, ops::LayerNormalization, ops::RMSNormalization,
                                      ops::Reciprocal, ops::ReduceMean, ops::Sigmoid, ops::Sqrt>;

/// The statistic that RMSNormalization does not give, over the axes from `axis` on.
ONNXLITE_COLD constexpr ValueId inverse_root_mean_square(Rewriter& r, ValueId x, int axis, float epsilon) {
    const TransformerExpansion steps(r);
    Shape axes;
    for (int i = axis; i < (axis < 0 ? 0 : r.info(x).rank()); ++i) {
        axes.push_back(i);
    }
    x = r.cast(x, DataType::Float);
    const ValueId mean = steps.apply("ReduceMean", steps.apply("Mul", x, x), r.ints(axes));
    const ValueId padded = steps.sum(mean, r.number(DataType::Float, static_cast<double>(epsilon)));
    return steps.apply("Reciprocal", steps.apply("Sqrt", padded));
}

ONNXLITE_COLD constexpr bool expand_skip_normalization(Rewriter& r, bool is_centred) {
    const TransformerExpansion steps(r);
    const Dim width = steps.dim(r.in(), -1);
    for (int index = 2; index < r.input_count(); ++index) {
        if (!steps.has_shape(index, {width})) {
            return false;
        }
    }
    // The bias comes first, since it belongs to the product that makes the input, which can then absorb both sums.
    const ValueId sum = steps.sum(steps.sum(r.in(0), r.in(is_centred ? 4 : 3)), r.in(1));
    const float epsilon = r.attributes().real("epsilon", 1e-12F);
    const bool has_statistics = r.has_output(1) || r.has_output(2);
    Vector<ValueId> results;
    if (is_centred) {
        results = r.add_with_outputs("LayerNormalization", {sum, r.in(2), r.in(3)}, {{"epsilon", epsilon}},
                                     has_statistics ? 3 : 1);
    } else {
        results.push_back(r.add("RMSNormalization", {sum, r.in(2)}, {{"epsilon", epsilon}}));
    }
    if (has_statistics && !is_centred) {
        const ValueId factor = inverse_root_mean_square(r, sum, -1, epsilon);
        results.push_back(steps.apply("Expand", r.number(DataType::Float, 0), steps.apply("Shape", factor)));
        results.push_back(factor);
    }
    results.resize(3, none);
    results.push_back(sum);
    return steps.finish(results);
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

/// It is not ONNX's, yet ONNX Runtime writes it into ONNX's domain.
struct SimplifiedLayerNormalization {
    static constexpr Schema schema{
        .name = "SimplifiedLayerNormalization",
        .inputs = "X:T scale:U",
        .outputs = "Y:U inv_std_var:float?",
        .attributes = "axis:int epsilon:float stash_type:int",
        .types = {types::floats, types::floats},
        .family = OpFamily::Normalization,
    };

    using Companions = NormalizationCompanions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        Vector<ValueId> results{r.add("RMSNormalization", {r.in(0), r.in(1)}, r.attributes())};
        if (r.has_output(1)) {
            const int64_t given = r.attributes().integer("axis", -1);
            int axis = -1;
            if (given != -1 && !r.resolve_axis(given, r.input().rank(), axis)) {
                return false;
            }
            results.push_back(inverse_root_mean_square(r, r.in(), axis, r.attributes().real("epsilon", 1e-5F)));
        }
        return TransformerExpansion(r).finish(results);
    }
};

struct SkipLayerNormalization {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "SkipLayerNormalization",
        .inputs = "input:T skip:T gamma:T beta:T? bias:T?",
        .outputs = "output:T mean:float? inv_std_var:float? input_skip_bias_sum:T?",
        .attributes = "epsilon:float",
        .types = {types::floats},
        .family = OpFamily::Normalization,
    };

    using Companions = NormalizationCompanions;

    static constexpr bool expand(Rewriter& r) { return expand_skip_normalization(r, true); }
};

struct SkipSimplifiedLayerNormalization {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "SkipSimplifiedLayerNormalization",
        .inputs = "input:T skip:T gamma:T bias:T?",
        .outputs = "output:T mean:float? inv_std_var:float? input_skip_bias_sum:T?",
        .attributes = "epsilon:float",
        .types = {types::floats},
        .family = OpFamily::Normalization,
    };

    using Companions = NormalizationCompanions;

    static constexpr bool expand(Rewriter& r) { return expand_skip_normalization(r, false); }
};

/// Normalises each group of as many elements as the scale has.
struct GatedRMSNorm {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "GatedRMSNorm",
        .inputs = "X:T scale:T gate:T",
        .outputs = "Y:T",
        .attributes = "activation:string epsilon:float",
        .types = {types::floats},
        .family = OpFamily::Normalization,
    };

    using Companions = NormalizationCompanions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const TransformerExpansion steps(r);
        const std::string_view activation = r.attributes().text("activation", "silu");
        if (activation != "silu" && activation != "swish" && activation != "sigmoid") {
            return r.invalid("activation cannot be ", Quoted{activation});
        }
        if (!steps.has_shape(1, {Dim::unknown()}) || (r.input().ranked && !steps.has_shape(2, r.input().dims))) {
            return false;
        }
        const ValueId groups = steps.apply("Reshape", r.in(0), steps.concat({steps.whole(-1), steps.size(r.in(1), 0)}));
        const ValueId normal =
            r.add("RMSNormalization", {groups, r.in(1)}, {{"epsilon", r.attributes().real("epsilon", 1e-5F)}});
        const ValueId sigmoid = steps.apply("Sigmoid", r.in(2));
        const ValueId gate = activation == "sigmoid" ? sigmoid : steps.apply("Mul", r.in(2), sigmoid);
        const ValueId y = r.add("Reshape", {normal, steps.apply("Shape", r.in(0))}, {{"allowzero", 1}});
        return steps.finish({steps.apply("Mul", y, gate)});
    }
};

}  // namespace onnxlite::detail::builtin
