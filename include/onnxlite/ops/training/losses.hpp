// The losses of classifiers.
#pragma once

#include "onnxlite/ops/shared/choice.hpp"
#include "onnxlite/ops/shared/given_indices.hpp"
#include "onnxlite/ops/shared/operand_numbers.hpp"

namespace onnxlite::detail::builtin {

struct LogSoftmax;

struct NegativeLogLikelihoodLoss {
    static constexpr Schema schema{
        .name = "NegativeLogLikelihoodLoss",
        .since = 12,
        .inputs = "input:T target:index weight:T?",
        .outputs = "loss:T",
        .attributes = "ignore_index:int reduction:string",
        .types = {types::floats},
    };

    enum class Reduction : uint8_t { None, Sum, Mean };

    struct Params {
        Reduction reduction = Reduction::Mean;
        bool ignores = false;
        int64_t ignored = 0;
    };

    ONNXLITE_COLD static constexpr bool plan(const NodeContext& context, Params& params) {
        params.ignores = context.attributes().has("ignore_index");
        params.ignored = context.attributes().integer("ignore_index");
        return read_choice(context, "reduction", {"none", "sum", "mean"}, params.reduction);
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& input = context.input(0);
        const TensorInfo& target = context.input(1);
        const TensorInfo& weight = context.input(2);
        bool fits = input.rank() >= 2 && target.rank() == input.rank() - 1;
        for (int axis = 0; fits && axis < target.rank(); ++axis) {
            fits = !differ(target.dims[axis], input.dims[axis == 0 ? 0 : axis + 1]);
        }
        if (!fits) {
            return context.fail("the targets ", target.dims, " do not fit the scores ", input.dims);
        }
        if (context.has_input(2) && (weight.rank() != 1 || differ(weight.dims[0], input.dims[1]))) {
            return context.fail("the weights ", weight.dims, " do not fit ", input.dims[1], " classes");
        }
        Params params;
        const bool ok = plan(context, params);
        context.output().set_shape(params.reduction == Reduction::None ? target.dims : Dims());
        return ok;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const int64_t classes = context.input_layout().shape[1];
        const int64_t inner = context.input_layout().shape.count(2);
        const GivenIndices targets(context, 1);
        double losses = 0;
        double weights = 0;
        for (int64_t i = 0; i < context.input_layout(1).count; ++i) {
            const int64_t target = targets[i];
            double loss = 0;
            if (!params.ignores || target != params.ignored) {
                if (target < 0 || target >= classes) {
                    return context.fail("the target ", target, " is out of range for ", classes, " classes");
                }
                const double weight = context.has_input(2) ? input_as_double(context, 2, target) : 1;
                loss = -weight * input_as_double(context, 0, (i / inner * classes + target) * inner + i % inner);
                weights += weight;
                losses += loss;
            }
            if (params.reduction == Reduction::None) {
                store_from_double(context, 0, i, loss);
            }
        }
        if (params.reduction != Reduction::None) {
            store_from_double(context, 0, 0, params.reduction == Reduction::Mean ? losses / weights : losses);
        }
        return true;
    }
};

struct SoftmaxCrossEntropyLoss {
    static constexpr Schema schema{
        .name = "SoftmaxCrossEntropyLoss",
        .since = 12,
        .inputs = "scores:T labels:index weights:T?",
        .outputs = "output:T log_prob:T?",
        .attributes = "ignore_index:int reduction:string",
        .types = {types::floats},
        .family = OpFamily::Activation,
    };

    using Companions = OpSet<LogSoftmax, NegativeLogLikelihoodLoss>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const ValueId logarithms = rewriter.add("LogSoftmax", {rewriter.in()}, {{"axis", 1}});
        rewriter.replace(rewriter.out(1), logarithms);
        return rewriter.replace(rewriter.out(0),
                                rewriter.add("NegativeLogLikelihoodLoss", {logarithms, rewriter.in(1), rewriter.in(2)},
                                             rewriter.attributes()));
    }
};

}  // namespace onnxlite::detail::builtin
