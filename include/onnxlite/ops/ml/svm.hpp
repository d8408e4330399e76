// Support vector machines. Without support vectors they are linear models.
#pragma once

#include "onnxlite/ops/ml/linear.hpp"
#include "onnxlite/ops/ml/svm_steps.hpp"

namespace onnxlite::detail {

/// What the coefficients apply to: the kernel function for each support vector, or else the features themselves.
/// `none` after refusing the node.
ONNXLITE_COLD constexpr ValueId add_svm_features(Rewriter& rewriter, int64_t vector_count) {
    const ValueId features = feature_rows(rewriter, DataType::Float);
    if (features == none || vector_count == 0) {
        return features;
    }
    const int kind = attribute_choice(rewriter, "kernel_type", {"LINEAR", "POLY", "RBF", "SIGMOID"});
    const ValueId vectors = kind < 0 ? none : attribute_matrix(rewriter, "support_vectors", vector_count);
    if (vectors == none) {
        return none;
    }
    return rewriter.add("onnxlite.SvmKernel", {features, vectors},
                        {{"kind", kind}, {"parameters", rewriter.attributes().reals("kernel_params")}});
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Greater;
struct Where;

struct SVMRegressor {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "SVMRegressor",
        .inputs = "X:T",
        .outputs = "Y:float",
        .attributes =
            "coefficients:floats kernel_params:floats kernel_type:string n_supports:int one_class:int "
            "post_transform:string rho:floats support_vectors:floats",
        .types = {ml_features},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<linear_model_companions, SvmKernel, Greater, Where>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const ValueId features = add_svm_features(rewriter, rewriter.attributes().integer("n_supports"));
        ValueId raw = features == none ? none : add_linear_scores(rewriter, features, 1, "rho");
        if (raw != none && rewriter.attributes().flag("one_class")) {
            const ValueId is_inside = rewriter.add("Greater", {raw, rewriter.number(DataType::Float, 0)});
            raw = rewriter.add("Where",
                               {is_inside, rewriter.number(DataType::Float, 1), rewriter.number(DataType::Float, -1)});
        }
        return raw != none && finish_regressor(rewriter, raw, read_post_transform(rewriter), DataType::Float);
    }
};

struct SVMClassifier {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "SVMClassifier",
        .inputs = "X:T",
        .outputs = "Y:U Z:float",
        .attributes =
            "classlabels_ints:ints classlabels_strings:strings coefficients:floats kernel_params:floats "
            "kernel_type:string post_transform:string prob_a:floats prob_b:floats rho:floats "
            "support_vectors:floats vectors_per_class:ints",
        .types = {ml_features, ml_labels},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<linear_model_companions, SvmKernel, SvmDecide, SvmProbabilities>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const ValueId labels = read_class_labels(rewriter, "classlabels_ints");
        Vector<int64_t> starts{0};
        for (const int64_t count : rewriter.attributes().ints("vectors_per_class")) {
            if (count < 0 || count > max_elements - starts.back()) {
                return rewriter.invalid("vectors_per_class holds ", count);
            }
            starts.push_back(starts.back() + count);
        }
        const ValueId features = labels == none ? none : add_svm_features(rewriter, starts.back());
        if (features == none) {
            return false;
        }
        if (starts.back() > 0) {
            return expand_pairs(rewriter, features, labels, starts);
        }
        const ValueId raw = add_linear_scores(rewriter, features, constant_length(rewriter, labels), "rho");
        return raw != none && finish_classifier(rewriter, raw, labels, FirstScore::Given);
    }

private:
    /// Without probabilities, the scores are the decisions between pairs of classes, as exporters expect.
    ONNXLITE_COLD static constexpr bool expand_pairs(Rewriter& rewriter, ValueId similarities, ValueId labels,
                                                     const Vector<int64_t>& starts) {
        const int64_t classes = constant_length(rewriter, labels);
        const int64_t pairs = classes * (classes - 1) / 2;
        const ValueId coefficients = first_attribute_constant(rewriter, {"coefficients"});
        const ValueId rho = first_attribute_constant(rewriter, {"rho"});
        const ValueId prob_a = first_attribute_constant(rewriter, {"prob_a"});
        const ValueId prob_b = first_attribute_constant(rewriter, {"prob_b"});
        const int64_t calibrated = prob_a == none ? 0 : pairs;
        if (classes < 2 || static_cast<int64_t>(starts.size()) != classes + 1 ||
            Dim(starts.back()) * (classes - 1) != constant_length(rewriter, coefficients) ||
            constant_length(rewriter, rho) != pairs || constant_length(rewriter, prob_a) != calibrated ||
            constant_length(rewriter, prob_b) != calibrated) {
            return rewriter.invalid(
                "the lengths of vectors_per_class, coefficients, rho, prob_a and prob_b do not fit ", classes,
                " classes and ", starts.back(), " support vectors");
        }
        const Vector<ValueId> decided = rewriter.add_with_outputs(
            "onnxlite.SvmDecide", {similarities, coefficients, rho, rewriter.ints(starts)}, {}, 2);
        const ValueId raw = prob_a == none ? decided[0]
                                           : rewriter.add("onnxlite.SvmProbabilities", {decided[0], prob_a, prob_b},
                                                          {{"classes", classes}});
        const bool has_one_score = classes == 2 && prob_a == none;
        return finish_classifier(rewriter, raw, labels, has_one_score ? FirstScore::Negated : FirstScore::Given,
                                 decided[1]);
    }
};

}  // namespace onnxlite::detail::builtin
