// The last step of every classifier and regressor: from raw scores to transformed ones and a label.
#pragma once

#include <cmath>
#include <limits>

#include "onnxlite/ops/ml/domain.hpp"

namespace onnxlite::detail {

/// Numbered as TreeEnsemble numbers them.
enum class PostTransform : uint8_t { None, Softmax, Logistic, SoftmaxZero, Probit };

/// How a classifier of two classes that computes only the second one's score `s` gets the first one's.
enum class FirstScore : uint8_t { Given, Negated, Complement };

/// The inverse of the standard normal distribution.
ONNXLITE_COLD inline double probit(double p) {
    const double tail = p < 0.5 ? p : 1 - p;
    if (!(tail > 0)) {
        return tail == 0 ? (p - 0.5) * std::numeric_limits<double>::infinity()
                         : std::numeric_limits<double>::quiet_NaN();
    }
    // Newton's method on the logarithm of the tail, which is concave, so that every step comes closer.
    double x = std::sqrt(-2 * std::log(2 * tail));
    for (int step = 0; step < 8; ++step) {
        const double area = 0.5 * std::erfc(x * 0.70710678118654752);
        x += std::log(area / tail) * area / (0.39894228040143268 * std::exp(-0.5 * x * x));
    }
    return p < 0.5 ? -x : x;
}

struct FinishScores {
    /// The label is that of the highest raw score, or of the most `votes`.
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "FinishScores",
        .inputs = "raw:T labels:U? votes:T?",
        .outputs = "scores:T label:U?",
        .attributes = "transform:int first:int",
        .types = {DataType::Float | DataType::Double, ml_labels},
    };

    using Kernels = TypeList<float, double>;

    struct Params {
        PostTransform transform = PostTransform::None;
        FirstScore first = FirstScore::Given;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dims& raw = context.input().dims;
        context.output(0).set_shape({raw[0], context.attributes().flag("first") ? Dim(2) : raw[1]});
        context.output(1).set_shape({raw[0]});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.transform = static_cast<PostTransform>(context.attributes().integer("transform"));
        params.first = static_cast<FirstScore>(context.attributes().integer("first"));
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        const Shape& shape = context.output_layout().shape;
        for (int64_t row = 0; row < shape[0]; ++row) {
            T* scores = context.output<T>() + row * shape[1];
            if (params.first == FirstScore::Given) {
                copy_bytes(scores, context.input<T>() + row * shape[1], static_cast<size_t>(shape[1]) * sizeof(T));
            } else {
                scores[1] = context.input<T>()[row];
                scores[0] = params.first == FirstScore::Negated ? -scores[1] : 1 - scores[1];
            }
            if (context.has_output(1)) {
                const int64_t classes = context.input_layout(1).count;
                write_label(context, row, context.has_input(2) ? context.input<T>(2) + row * classes : scores, classes);
            }
            transform(params.transform, std::span(scores, static_cast<size_t>(shape[1])));
        }
    }

private:
    template <class T>
    static void write_label(const RunContext& context, int64_t row, const T* scores, int64_t classes) {
        int64_t best = 0;
        for (int64_t i = 1; i < classes; ++i) {
            best = scores[i] > scores[best] ? i : best;
        }
        if (context.input_layout(1).type == DataType::String) {
            context.output<std::string_view>(1)[row] = context.input<std::string_view>(1)[best];
        } else {
            context.output<int64_t>(1)[row] = context.input<int64_t>(1)[best];
        }
    }

    template <class T>
    static void transform(PostTransform kind, std::span<T> scores) {
        if (kind == PostTransform::Softmax || kind == PostTransform::SoftmaxZero) {
            softmax(scores, kind == PostTransform::SoftmaxZero);
        } else if (kind != PostTransform::None) {
            for (T& score : scores) {
                score = kind == PostTransform::Logistic ? 1 / (1 + std::exp(-score))
                                                        : static_cast<T>(probit(static_cast<double>(score)));
            }
        }
    }

    /// With `skips_zeros`, a zero takes no part and stays zero, unless all are zeros.
    template <class T>
    static void softmax(std::span<T> scores, bool skips_zeros) {
        const auto takes_part = [&](T score) { return !skips_zeros || !(std::abs(score) <= static_cast<T>(1e-7)); };
        T highest = -std::numeric_limits<T>::infinity();
        for (const T score : scores) {
            highest = takes_part(score) && score > highest ? score : highest;
        }
        T sum = 0;
        for (T& score : scores) {
            score = takes_part(score) ? std::exp(score - highest) : 0;
            sum += score;
        }
        for (T& score : scores) {
            score = sum == 0 ? 1 / static_cast<T>(scores.size()) : score / sum;
        }
    }
};

/// For the operators that name it by a string. The node is refused if it names none.
ONNXLITE_COLD constexpr PostTransform read_post_transform(const NodeContext& context) {
    const int choice =
        attribute_choice(context, "post_transform", {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"});
    return static_cast<PostTransform>(choice < 0 ? 0 : choice);
}

/// `none` after refusing a node without labels.
ONNXLITE_COLD constexpr ValueId read_class_labels(Rewriter& rewriter, std::string_view integers_name) {
    const ValueId labels = first_attribute_constant(rewriter, {"classlabels_strings", integers_name});
    if (labels == none) {
        rewriter.invalid("it has no class labels");
    }
    return labels;
}

ONNXLITE_COLD constexpr bool finish_regressor(Rewriter& rewriter, ValueId raw, PostTransform transform, DataType type) {
    if (transform != PostTransform::None) {
        raw = rewriter.add("onnxlite.FinishScores", {raw}, {{"transform", static_cast<int>(transform)}});
    }
    return rewriter.replace(rewriter.out(), rewriter.cast(raw, type));
}

ONNXLITE_COLD constexpr bool finish_classifier(Rewriter& rewriter, ValueId raw, ValueId labels, FirstScore first,
                                               ValueId votes = none) {
    const Vector<ValueId> results = rewriter.add_with_outputs(
        "onnxlite.FinishScores", {raw, labels, votes},
        {{"transform", static_cast<int>(read_post_transform(rewriter))}, {"first", static_cast<int>(first)}}, 2);
    rewriter.replace(rewriter.out(1), rewriter.cast(results[0], DataType::Float));
    return rewriter.replace(rewriter.out(0), results[1]);
}

}  // namespace onnxlite::detail
