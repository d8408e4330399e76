// Linear models, as a Gemm in float.
#pragma once

#include "onnxlite/ops/ml/scores.hpp"

namespace onnxlite::detail::builtin {

struct Gemm;

}  // namespace onnxlite::detail::builtin

namespace onnxlite::detail {

using linear_model_companions = OpSet<ops::Cast, ops::Flatten, ops::Gemm, FinishScores>;

/// A score for each row of the attribute `coefficients`, or `none` after refusing the node.
ONNXLITE_COLD constexpr ValueId add_linear_scores(Rewriter& rewriter, ValueId features, int64_t scores,
                                                  std::string_view bias_name) {
    const ValueId weights = attribute_matrix(rewriter, "coefficients", scores);
    if (features == none || weights == none) {
        return none;
    }
    const TensorInfo& given = rewriter.info(features);
    const Dim needed = rewriter.info(weights).dims[1];
    if (given.rank() == 2 && differ(given.dims[1], needed)) {
        rewriter.fail("it has ", needed, " coefficients for each score, and ", given.dims[1], " features");
        return none;
    }
    const ValueId bias = first_attribute_constant(rewriter, {bias_name});
    return rewriter.add("Gemm", {features, weights, bias}, {{"transB", 1}});
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct LinearRegressor {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "LinearRegressor",
        .inputs = "X:T",
        .outputs = "Y:float",
        .attributes = "coefficients:floats intercepts:floats post_transform:string targets:int",
        .types = {ml_features},
        .family = OpFamily::Layer,
    };

    using Companions = linear_model_companions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const int64_t targets = rewriter.attributes().integer("targets", 1);
        const ValueId raw = add_linear_scores(rewriter, feature_rows(rewriter, DataType::Float), targets, "intercepts");
        return raw != none && finish_regressor(rewriter, raw, read_post_transform(rewriter), DataType::Float);
    }
};

struct LinearClassifier {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "LinearClassifier",
        .inputs = "X:T",
        .outputs = "Y:U Z:float",
        .attributes =
            "classlabels_ints:ints classlabels_strings:strings coefficients:floats! intercepts:floats "
            "multi_class:int post_transform:string",
        .types = {ml_features, ml_labels},
        .family = OpFamily::Layer,
    };

    using Companions = linear_model_companions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const ValueId labels = read_class_labels(rewriter, "classlabels_ints");
        const ValueId features = labels == none ? none : feature_rows(rewriter, DataType::Float);
        if (features == none) {
            return false;
        }
        const int64_t classes = constant_length(rewriter, labels);
        const bool has_one_score = classes == 2 && has_one_row(rewriter);
        const ValueId raw = add_linear_scores(rewriter, features, has_one_score ? 1 : classes, "intercepts");
        return raw != none &&
               finish_classifier(rewriter, raw, labels, has_one_score ? FirstScore::Negated : FirstScore::Given);
    }

private:
    static constexpr bool has_one_row(const NodeContext& context) {
        const Dims& dims = context.input().dims;
        if (!dims.empty() && dims.back().is_known()) {
            return dims.back() == context.attributes().reals("coefficients").size();
        }
        return context.attributes().reals("intercepts").size() == 1;
    }
};

}  // namespace onnxlite::detail::builtin
