// The optimisers of ai.onnx.preview.training. After the rate and the count of updates, the inputs are all the
// tensors, all their gradients, and all of each kind of state; the outputs are the same without the gradients.
#pragma once

#include <cmath>

#include "onnxlite/ops/shared/broadcast.hpp"
#include "onnxlite/ops/shared/choice.hpp"
#include "onnxlite/ops/shared/odometer.hpp"
#include "onnxlite/ops/shared/operand_numbers.hpp"

namespace onnxlite::detail {

enum class OptimizerKind : uint8_t { Momentum, Nesterov, Adagrad, Adam };

struct OptimizerSettings {
    OptimizerKind kind = OptimizerKind::Momentum;
    double alpha = 0;
    double beta = 0;
    double epsilon = 0;
    double decay = 0;
    double norm_before = 0;
    double norm_after = 0;

    constexpr int states() const { return kind == OptimizerKind::Adam ? 2 : 1; }

    /// The learning rate after `count` updates.
    double adjust(double rate, double count) const {
        if (kind == OptimizerKind::Adam && count > 0) {
            return rate * std::sqrt(1 - std::pow(beta, count)) / (1 - std::pow(alpha, count));
        }
        return kind == OptimizerKind::Adagrad ? rate / (1 + count * decay) : rate;
    }

    /// Updates the state, and returns the direction in which to descend.
    double direction(double gradient, bool is_first, double* state) const {
        if (kind == OptimizerKind::Adagrad) {
            state[0] += gradient * gradient;
            return gradient / (std::sqrt(state[0]) + epsilon);
        }
        if (kind == OptimizerKind::Adam) {
            state[0] = alpha * state[0] + (1 - alpha) * gradient;
            state[1] = beta * state[1] + (1 - beta) * gradient * gradient;
            return state[0] / (std::sqrt(state[1]) + epsilon);
        }
        state[0] = alpha * state[0] + (is_first ? 1 : beta) * gradient;
        return kind == OptimizerKind::Nesterov ? gradient + alpha * state[0] : state[0];
    }
};

constexpr Schema optimizer_schema(std::string_view name, std::string_view attributes) {
    return {
        .domain = "ai.onnx.preview.training",
        .name = name,
        .inputs = "R:U T:int64 inputs:T*",
        .outputs = "outputs:T*",
        .attributes = attributes,
        .types = {DataType::Float | DataType::Double, DataType::Float | DataType::Double},
    };
}

ONNXLITE_COLD constexpr bool read_optimizer(const NodeContext& context, OptimizerKind kind,
                                            OptimizerSettings& settings) {
    const auto real = [&](const char* name, float fallback) {
        return static_cast<double>(context.attributes().real(name, fallback));
    };
    settings = {kind,
                real("alpha", 0.9F),
                real("beta", 0.999F),
                real("epsilon", 1e-6F),
                real("decay_factor", 0),
                real("norm_coefficient", 0),
                kind == OptimizerKind::Adam ? real("norm_coefficient_post", 0) : 0};
    return kind != OptimizerKind::Momentum || read_choice(context, "mode", {"standard", "nesterov"}, settings.kind);
}

ONNXLITE_COLD constexpr bool infer_optimizer(InferContext& context, int states) {
    const int tensors = context.output_count() / (states + 1);
    if (tensors == 0 || context.output_count() % (states + 1) != 0 ||
        context.input_count() != 2 + tensors * (states + 2)) {
        return context.invalid("its ", context.input_count(), " inputs and ", context.output_count(),
                               " outputs do not make whole groups");
    }
    if (differ(context.input(0).count(), 1) || differ(context.input(1).count(), 1)) {
        return context.fail("the rate and the count of updates must be scalars");
    }
    for (int tensor = 0; tensor < tensors; ++tensor) {
        Dims dims;
        for (int input = 2 + tensor; input < context.input_count(); input += tensors) {
            if (!broadcast_into(context, dims, context.input(input).dims)) {
                return false;
            }
        }
        for (int output = tensor; output < context.output_count(); output += tensors) {
            if (!context.has_output(output)) {
                return context.invalid("it leaves out output ", output);
            }
            context.output(output).set_shape(dims);
        }
    }
    return true;
}

ONNXLITE_NOINLINE inline void update_tensor(const OptimizerSettings& settings, const RunContext& context, int tensor,
                                            int tensors) {
    const double count = input_as_double(context, 1);
    const double rate = settings.adjust(input_as_double(context, 0), count);
    const Layout& layout = context.output_layout(tensor);
    Shape strides[4];
    for (int part = 0; part < 2 + settings.states(); ++part) {
        strides[part] = broadcast_strides(context.input_layout(2 + part * tensors + tensor).shape, layout.shape.rank());
    }
    Shape position = origin_of(layout.shape);
    for (int64_t i = 0; i < layout.count; ++i, advance(position, layout.shape)) {
        double parts[4] = {};  // The element, its gradient and its state.
        for (int part = 0; part < 2 + settings.states(); ++part) {
            parts[part] = input_as_double(context, 2 + part * tensors + tensor, offset_of(position, strides[part]));
        }
        const double direction = settings.direction(parts[1] + settings.norm_before * parts[0], count <= 0, parts + 2);
        store_from_double(context, tensor, i, (1 - settings.norm_after) * (parts[0] - rate * direction));
        for (int state = 0; state < settings.states(); ++state) {
            store_from_double(context, (state + 1) * tensors + tensor, i, parts[2 + state]);
        }
    }
}

template <OptimizerKind Kind>
struct Optimizer {
    using Params = OptimizerSettings;

    static constexpr bool infer(InferContext& context) {
        Params settings;
        return read_optimizer(context, Kind, settings) && infer_optimizer(context, settings.states());
    }

    static constexpr bool plan(PlanContext& context, Params& settings) {
        return read_optimizer(context, Kind, settings);
    }

    template <class = void>
    static void run(const Params& settings, const RunContext& context) {
        const int tensors = context.output_count() / (settings.states() + 1);
        for (int tensor = 0; tensor < tensors; ++tensor) {
            update_tensor(settings, context, tensor, tensors);
        }
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Adagrad : Optimizer<OptimizerKind::Adagrad> {
    static constexpr Schema schema =
        optimizer_schema("Adagrad", "decay_factor:float epsilon:float norm_coefficient:float");
};

struct Adam : Optimizer<OptimizerKind::Adam> {
    static constexpr Schema schema = optimizer_schema(
        "Adam", "alpha:float beta:float epsilon:float norm_coefficient:float norm_coefficient_post:float");
};

struct Momentum : Optimizer<OptimizerKind::Momentum> {
    static constexpr Schema schema =
        optimizer_schema("Momentum", "alpha:float! beta:float! mode:string! norm_coefficient:float!");
};

}  // namespace onnxlite::detail::builtin
