// Operators that draw from a distribution.
#pragma once

#include "onnxlite/ops/random/generators.hpp"
#include "onnxlite/ops/shared/operand_numbers.hpp"

namespace onnxlite::detail {

/// Gives the output the type in the attribute `dtype`.
constexpr bool infer_drawn_type(InferContext& context, DataType fallback, TypeSet allowed) {
    const int64_t number = context.attributes().integer("dtype", static_cast<int>(fallback));
    context.output().type = type_from_number(number);
    return allowed.contains(context.output().type) || context.invalid("it cannot draw numbers of type ", number);
}

/// The shape comes from the input if there is one, and otherwise from an attribute.
template <bool IsNormal>
struct RandomFill {
    struct Params {
        RandomSeed seed;
        float first = 0;   ///< `mean` or `low`.
        float second = 1;  ///< `scale` or `high`.
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        if (context.has_input(0)) {
            context.output().set_shape_like(context.input());
            return infer_drawn_type(context, context.input().type, types::floats);
        }
        context.output().set_rank(0);
        for (const int64_t size : context.attributes().ints("shape")) {
            if (size < 0) {
                return context.invalid("its shape has the negative size ", size);
            }
            context.output().dims.push_back(size);
        }
        return infer_drawn_type(context, DataType::Float, types::floats);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = {RandomSeed::of(context), context.attributes().real(IsNormal ? "mean" : "low", 0),
                  context.attributes().real(IsNormal ? "scale" : "high", 1)};
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        RandomStream stream(params.seed.draw(context));
        const auto offset = static_cast<double>(params.first);
        const double scale = static_cast<double>(params.second) - (IsNormal ? 0 : offset);
        for (int64_t i = 0; i < context.output_layout().count; ++i) {
            if constexpr (IsNormal) {
                store_from_double(context, 0, i, offset + scale * stream.normal());
            } else {
                store_below(context, i, offset + scale * stream.uniform(), params);
            }
        }
    }

private:
    /// Rounding to the output's type must not reach `high`.
    static void store_below(const RunContext& context, int64_t index, double number, const Params& params) {
        store_from_double(context, 0, index, number);
        if (load_any_number(context.output_layout().type, context.output(), index) ==
            static_cast<double>(params.second)) {
            store_from_double(context, 0, index, static_cast<double>(params.first));
        }
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct RandomUniform : RandomFill<false> {
    static constexpr Schema schema{
        .name = "RandomUniform",
        .outputs = "output:T",
        .attributes = "dtype:int high:float low:float seed:float shape:ints!",
        .types = {types::floats},
        .random = true,
    };
};

struct RandomUniformLike : RandomFill<false> {
    static constexpr Schema schema{
        .name = "RandomUniformLike",
        .inputs = "input:U",
        .outputs = "output:T",
        .attributes = "dtype:int high:float low:float seed:float",
        .types = {types::floats, types::tensors},
        .any_rank = true,
        .random = true,
    };
};

struct RandomNormal : RandomFill<true> {
    static constexpr Schema schema{
        .name = "RandomNormal",
        .outputs = "output:T",
        .attributes = "dtype:int mean:float scale:float seed:float shape:ints!",
        .types = {types::floats},
        .random = true,
    };
};

struct RandomNormalLike : RandomFill<true> {
    static constexpr Schema schema{
        .name = "RandomNormalLike",
        .inputs = "input:U",
        .outputs = "output:T",
        .attributes = "dtype:int mean:float scale:float seed:float",
        .types = {types::floats, types::tensors},
        .any_rank = true,
        .random = true,
    };
};

struct Bernoulli {
    static constexpr Schema schema{
        .name = "Bernoulli",
        .since = 15,
        .inputs = "input:T",
        .outputs = "output:U",
        .attributes = "dtype:int seed:float",
        .types = {types::floats, types::numbers | DataType::Bool},
        .any_rank = true,
        .random = true,
    };

    using Params = RandomSeed;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        return infer_drawn_type(context, context.input().type, schema.types[1]);
    }

    static constexpr bool plan(PlanContext& context, Params& seed) {
        seed = RandomSeed::of(context);
        return true;
    }

    template <class = void>
    static void run(const Params& seed, const RunContext& context) {
        RandomStream stream(seed.draw(context));
        for (int64_t i = 0; i < context.output_layout().count; ++i) {
            store_from_double(context, 0, i, stream.uniform() < input_as_double(context, 0, i) ? 1 : 0);
        }
    }
};

struct Multinomial {
    static constexpr Schema schema{
        .name = "Multinomial",
        .since = 7,
        .inputs = "input:T",
        .outputs = "output:U",
        .attributes = "dtype:int sample_size:int seed:float",
        .types = {types::floats, types::indices},
        .random = true,
    };

    using Params = RandomSeed;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& input = context.input();
        if (input.ranked && (input.rank() != 2 || input.dims[1] == 0)) {
            return context.fail("its input is ", &input, "; expected [batch, classes], with at least one class");
        }
        const int64_t samples = context.attributes().integer("sample_size", 1);
        if (samples < 0) {
            return context.invalid("sample_size is ", samples);
        }
        context.output().set_shape({input.ranked ? input.dims[0] : Dim::unknown(), samples});
        return infer_drawn_type(context, DataType::Int32, types::indices);
    }

    static constexpr bool plan(PlanContext& context, Params& seed) {
        seed = RandomSeed::of(context);
        context.add_scratch<double>(context.input().dims[1]);
        return true;
    }

    template <class = void>
    static bool run(const Params& seed, const RunContext& context) {
        RandomStream stream(seed.draw(context));
        const int64_t classes = context.input_layout().shape[1];
        const Shape& shape = context.output_layout().shape;
        auto* sums = context.scratch<double>();
        for (int64_t row = 0; row < shape[0]; ++row) {
            const double total = accumulate(context, row * classes, classes, sums);
            if (!(total > 0)) {
                return context.fail("row ", row, " holds NaN or infinity, or gives no class a chance");
            }
            for (int64_t i = row * shape[1]; i < (row + 1) * shape[1]; ++i) {
                store_from_double(context, 0, i,
                                  static_cast<double>(first_above(sums, classes, stream.uniform() * total)));
            }
        }
        return true;
    }

private:
    /// Running sums of the probabilities, unnormalised, from their logarithms.
    static double accumulate(const RunContext& context, int64_t start, int64_t classes, double* sums) {
        double highest = input_as_double(context, 0, start);
        for (int64_t i = 0; i < classes; ++i) {
            sums[i] = input_as_double(context, 0, start + i);
            highest = sums[i] > highest ? sums[i] : highest;
        }
        double total = 0;
        for (int64_t i = 0; i < classes; ++i) {
            total += std::exp(sums[i] - highest);
            sums[i] = total;
        }
        return total;
    }

    static int64_t first_above(const double* sums, int64_t count, double point) {
        int64_t low = 0;
        for (int64_t high = count - 1; low < high;) {
            const int64_t middle = (low + high) / 2;
            if (sums[middle] > point) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
};

}  // namespace onnxlite::detail::builtin
