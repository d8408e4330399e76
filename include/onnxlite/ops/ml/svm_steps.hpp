// The steps of a support vector machine that are not a matrix product.
#pragma once

#include <cmath>

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/platform/target.hpp"

namespace onnxlite::detail {

/// The kernel function of each sample with each support vector.
struct SvmKernel {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "SvmKernel",
        .inputs = "X:float vectors:float",
        .outputs = "similarities:float",
        .attributes = "kind:int parameters:floats",
        .family = OpFamily::Layer,
    };

    enum class Kind : uint8_t { Linear, Polynomial, Radial, Sigmoid };

    struct Params {
        Kind kind = Kind::Linear;
        float gamma = 0;
        float coef0 = 0;
        float degree = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dims& samples = context.input(0).dims;
        const Dims& vectors = context.input(1).dims;
        context.output().set_shape({samples[0], vectors[0]});
        return !differ(samples[1], vectors[1]) ||
               context.fail("its support vectors have ", vectors[1], " features, and its input ", samples[1]);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const std::span<const float> given = context.attributes().reals("parameters");
        const auto at = [&](size_t index) { return index < given.size() ? given[index] : 0.0F; };
        params = {static_cast<Kind>(context.attributes().integer("kind")), at(0), at(1), at(2)};
        context.describe_work("svm", context.input(1).count() * context.input(0).dims[0]);
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const int64_t vectors = context.input_layout(1).shape[0];
        const int64_t size = context.input_layout(1).shape[1];
        context.workers().for_ranges(
            context.input_layout().shape[0], vectors * size, [&](int64_t begin, int64_t end, int) {
                for (int64_t row = begin; row < end; ++row) {
                    for (int64_t i = 0; i < vectors; ++i) {
                        context.output<float>()[row * vectors + i] = apply(params, context.input<float>(0) + row * size,
                                                                           context.input<float>(1) + i * size, size);
                    }
                }
            });
    }

private:
    /// Eight independent sums, which compilers put in vectors.
    static float sum_over(const float* a, const float* b, int64_t size, auto term) {
        float sums[8] = {};
        int64_t i = 0;
        for (; i + 8 <= size; i += 8) {
            ONNXLITE_UNROLL_BY(8)
            for (int lane = 0; lane < 8; ++lane) {
                sums[lane] += term(a[i + lane], b[i + lane]);
            }
        }
        float total = ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]));
        for (; i < size; ++i) {
            total += term(a[i], b[i]);
        }
        return total;
    }

    static float apply(const Params& params, const float* a, const float* b, int64_t size) {
        if (params.kind == Kind::Radial) {
            return std::exp(-params.gamma * sum_over(a, b, size, [](float x, float y) { return (x - y) * (x - y); }));
        }
        const float dot = sum_over(a, b, size, [](float x, float y) { return x * y; });
        if (params.kind == Kind::Linear) {
            return dot;
        }
        const float shifted = params.gamma * dot + params.coef0;
        return params.kind == Kind::Sigmoid ? std::tanh(shifted) : std::pow(shifted, params.degree);
    }
};

/// One decision for each pair of classes, and the votes that they give each class. Class `i` has the support
/// vectors from `starts[i]` up to `starts[i + 1]`.
struct SvmDecide {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "SvmDecide",
        .inputs = "similarities:float coefficients:float rho:float starts:int64",
        .outputs = "decisions:float votes:float",
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output(0).set_shape({context.input().dims[0], context.input(2).count()});
        context.output(1).set_shape({context.input().dims[0], context.input(3).count() - 1});
        return true;
    }

    template <class = void>
    static void run(const Params&, const RunContext& context) {
        const int64_t classes = context.output_layout(1).shape[1];
        float* decision = context.output<float>(0);
        for (int64_t row = 0; row < context.input_layout().shape[0]; ++row) {
            float* votes = context.output<float>(1) + row * classes;
            std::memset(votes, 0, static_cast<size_t>(classes) * sizeof(float));
            const float* rho = context.input<float>(2);
            for (int64_t i = 0; i < classes; ++i) {
                for (int64_t j = i + 1; j < classes; ++j) {
                    const double sum =
                        part(context, row, i, j - 1) + part(context, row, j, i) + static_cast<double>(*rho++);
                    *decision++ = static_cast<float>(sum);
                    votes[sum > 0 ? i : j] += 1;
                }
            }
        }
    }

private:
    /// What the vectors of one class add to its decision against the `rival`-th of the other classes.
    static double part(const RunContext& context, int64_t row, int64_t owner, int64_t rival) {
        const int64_t vectors = context.input_layout().shape[1];
        const float* similarities = context.input<float>(0) + row * vectors;
        const float* coefficients = context.input<float>(1) + rival * vectors;
        const int64_t* starts = context.input<int64_t>(3);
        double sum = 0;
        for (int64_t i = starts[owner]; i < starts[owner + 1]; ++i) {
            sum += static_cast<double>(coefficients[i]) * static_cast<double>(similarities[i]);
        }
        return sum;
    }
};

/// Class probabilities from pairwise decisions: Platt scaling, then the second method of Wu, Lin and Weng (2004).
/// Its loose stopping rule is LIBSVM's, and shows in the results.
struct SvmProbabilities {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "SvmProbabilities",
        .inputs = "decisions:float prob_a:float prob_b:float",
        .outputs = "probabilities:float",
        .attributes = "classes:int",
    };

    struct Params {
        int64_t classes = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape({context.input().dims[0], context.attributes().integer("classes")});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.classes = context.attributes().integer("classes");
        context.add_scratch<double>(Dim(params.classes) * (params.classes + 1));
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const int64_t classes = params.classes;
        auto* matrix = context.scratch<double>();
        double* p = matrix + classes * classes;
        for (int64_t row = 0; row < context.input_layout().shape[0]; ++row) {
            fill_matrix(context, row, classes, matrix);
            for (int64_t i = 0; i < classes; ++i) {
                p[i] = 1 / static_cast<double>(classes);
            }
            for (int round = 0; round < 100 && improve(matrix, p, classes); ++round) {
            }
            for (int64_t i = 0; i < classes; ++i) {
                context.output<float>()[row * classes + i] = static_cast<float>(p[i]);
            }
        }
    }

private:
    /// The probabilities `p` minimise `p' matrix p`, given that they add up to 1.
    static void fill_matrix(const RunContext& context, int64_t row, int64_t classes, double* matrix) {
        const float* decisions = context.input<float>() + row * context.input_layout().shape[1];
        std::memset(matrix, 0, static_cast<size_t>(classes * classes) * sizeof(double));
        int64_t pair = 0;
        for (int64_t i = 0; i < classes; ++i) {
            for (int64_t j = i + 1; j < classes; ++j, ++pair) {
                const float logit = decisions[pair] * context.input<float>(1)[pair] + context.input<float>(2)[pair];
                const double wins =
                    std::fmin(std::fmax(1 / (1 + std::exp(static_cast<double>(logit))), 1e-7), 1 - 1e-7);
                matrix[i * classes + i] += (1 - wins) * (1 - wins);
                matrix[j * classes + j] += wins * wins;
                matrix[i * classes + j] = -wins * (1 - wins);
                matrix[j * classes + i] = -wins * (1 - wins);
            }
        }
    }

    static double dot(const double* a, const double* b, int64_t size) {
        double sum = 0;
        for (int64_t i = 0; i < size; ++i) {
            sum += a[i] * b[i];
        }
        return sum;
    }

    /// One round over the classes. False if `p` is good enough already.
    static bool improve(const double* matrix, double* p, int64_t classes) {
        double objective = 0;
        for (int64_t i = 0; i < classes; ++i) {
            objective += p[i] * dot(matrix + i * classes, p, classes);
        }
        bool is_off = false;
        for (int64_t i = 0; i < classes; ++i) {
            const double error = std::abs(dot(matrix + i * classes, p, classes) - objective);
            is_off = is_off || error >= 0.005 / static_cast<double>(classes);
        }
        for (int64_t i = 0; is_off && i < classes; ++i) {
            const double slope = dot(matrix + i * classes, p, classes);
            const double diagonal = matrix[i * classes + i];
            const double step = (objective - slope) / diagonal;
            objective = (objective + step * (step * diagonal + 2 * slope)) / ((1 + step) * (1 + step));
            p[i] += step;
            for (int64_t j = 0; j < classes; ++j) {
                p[j] /= 1 + step;
            }
        }
        return is_off;
    }
};

}  // namespace onnxlite::detail
