// Dropout. It vanishes at load unless it may be training or its mask is read.
#pragma once

#include "onnxlite/ops/random/generators.hpp"
#include "onnxlite/ops/shared/operand_numbers.hpp"

namespace onnxlite::detail::builtin {

struct Dropout {
    static constexpr Schema schema{
        .name = "Dropout",
        .inputs = "data:T ratio:U? training_mode:bool?",
        .outputs = "output:T mask:tensor?",
        .attributes = "seed:int@12- ratio:float@-11 is_test:int@-6",
        .types = {types::floats | types::tiny_floats, types::floats | types::tiny_floats},
        .any_rank = true,
        .random = true,
        .family = OpFamily::Movement,
    };

    struct Params {
        RandomSeed seed;
        float ratio = 0.5F;
        bool is_training = false;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        for (const int index : {1, 2}) {
            if (context.has_input(index) && differ(context.input(index).count(), 1)) {
                return context.fail("ratio and training_mode must be scalars, not ", &context.input(index));
            }
        }
        context.output(0).set_shape_like(context.input());
        context.output(1).set_shape_like(context.input());
        context.output(1).type = context.version() < 10 ? context.input().type : DataType::Bool;
        return true;
    }

    static constexpr bool expand(Rewriter& rewriter) {
        const bool may_train = rewriter.has_input(2) ? rewriter.scalar(rewriter.in(2)) != 0.0 : trains(rewriter);
        // A node that a rewrite has just added has no readers yet, and may get some for either output.
        const bool is_new = rewriter.readers(rewriter.out()) == 0;
        const bool is_mask_read = rewriter.has_output(1) && (is_new || rewriter.readers(rewriter.out(1)) > 0);
        return !may_train && !is_mask_read && rewriter.replace(rewriter.out(), rewriter.in());
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = {RandomSeed::of(context), context.attributes().real("ratio", 0.5F), trains(context)};
        context.add_scratch<uint32_t>(params.seed.is_given ? MersenneTwister::words : 0);
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const bool is_training = context.has_input(2) ? *context.input<uint8_t>(2) != 0 : params.is_training;
        const double given = context.has_input(1) ? input_as_double(context, 1) : static_cast<double>(params.ratio);
        const double ratio = is_training ? given : 0;
        if (!(ratio >= 0 && ratio < 1)) {
            return context.fail("the ratio is ", ratio, "; expected at least 0 and less than 1");
        }
        if (params.seed.is_given) {
            drop(context, ratio,
                 MersenneTwister(context.scratch<uint32_t>(), static_cast<uint32_t>(params.seed.value)));
        } else {
            drop(context, ratio, RandomStream(context.next_seed()));
        }
        return true;
    }

private:
    /// Before opset 7 an attribute chose. A file that leaves it out is taken to be for inference, as other runtimes do.
    static constexpr bool trains(const NodeContext& context) {
        return context.version() < 7 && !context.attributes().flag("is_test", true);
    }

    static void drop(const RunContext& context, double ratio, auto generator) {
        for (int64_t i = 0; i < context.input_layout().count; ++i) {
            const double mask = generator.uniform() >= ratio ? 1 : 0;
            store_from_double(context, 0, i, mask * input_as_double(context, 0, i) / (1 - ratio));
            if (context.has_output(1)) {
                store_from_double(context, 1, i, mask);
            }
        }
    }
};

}  // namespace onnxlite::detail::builtin
