// Epilogues in the graph: how a fused node stores one, and the steps that the standard activations stand for.
#pragma once

#include "onnxlite/backends/cpu/elementwise/epilogue.hpp"
#include "onnxlite/graph/graph.hpp"

namespace onnxlite::detail {

/// Stores the steps in the attributes `epilogue_ops:ints` and `epilogue_numbers:floats`, in place of earlier ones.
ONNXLITE_COLD constexpr void set_epilogue(Attributes& attributes, const Epilogue& epilogue) {
    Vector<int64_t> ops;
    Vector<float> numbers;
    for (int index = 0; index < epilogue.count; ++index) {
        ops.push_back(static_cast<int64_t>(epilogue.at(index).op));
        numbers.push_back(epilogue.at(index).a);
        numbers.push_back(epilogue.at(index).b);
    }
    attributes.set({"epilogue_ops", ops});
    attributes.set({"epilogue_numbers", numbers});
}

/// Empty if the attributes hold none.
ONNXLITE_COLD constexpr Epilogue get_epilogue(const Attributes& attributes) {
    const std::span<const int64_t> ops = attributes.ints("epilogue_ops");
    const std::span<const float> numbers = attributes.reals("epilogue_numbers");
    Epilogue epilogue;
    for (size_t i = 0; i < ops.size(); ++i) {
        epilogue.push({static_cast<EpilogueOp>(ops[i]), numbers[2 * i], numbers[2 * i + 1]});
    }
    return epilogue;
}

/// Adding -0 changes nothing, not even the sign of a zero.
constexpr EpilogueStep scale_step(float factor) {
    return {EpilogueOp::Affine, factor, -0.0F};
}

constexpr Epilogue one_step(EpilogueStep step) {
    Epilogue epilogue;
    epilogue.push(step);
    return epilogue;
}

/// A scaling and then a shift are one step.
constexpr bool joins_shift(const EpilogueStep& first, const EpilogueStep& second) {
    return first.op == EpilogueOp::Affine && first.b == 0 && second.op == EpilogueOp::Affine && second.a == 1;
}

/// Appends all the steps, or returns false and changes nothing.
ONNXLITE_COLD constexpr bool append_steps(Epilogue& epilogue, const Epilogue& more) {
    Epilogue joined = epilogue;
    for (int index = 0; index < more.count; ++index) {
        const EpilogueStep& step = more.at(index);
        const int last = joined.count - 1;
        if (last >= 0 && joins_shift(joined.at(last), step)) {
            joined.steps[static_cast<size_t>(last)].b = step.b;
        } else if (!joined.push(step)) {
            return false;
        }
    }
    epilogue = joined;
    return true;
}

constexpr Epilogue selu_steps(const Attributes& attributes, int version) {
    const float alpha = attributes.real("alpha", version < 6 ? 1.6732F : 1.67326319F);
    Epilogue epilogue = one_step({EpilogueOp::Elu, alpha, 1});
    epilogue.push(scale_step(attributes.real("gamma", version < 6 ? 1.0507F : 1.05070102F)));
    return epilogue;
}

constexpr EpilogueStep celu_step(float alpha) {
    const bool vanishes = alpha > -1e-30F && alpha < 1e-30F;
    return vanishes ? relu_step : EpilogueStep{EpilogueOp::Elu, alpha, 1 / alpha};
}

/// The steps of an operator of one input, named by its `Node::kind`. Empty for one that has none.
ONNXLITE_COLD constexpr Epilogue activation_steps(uint64_t kind, const Attributes& attributes, int version) {
    switch (kind) {
        case OpName("Relu").kind:
            return one_step(relu_step);
        case OpName("LeakyRelu").kind:
            return one_step({EpilogueOp::LeakyRelu, attributes.real("alpha", 0.01F)});
        case OpName("HardSigmoid").kind:
            return one_step({EpilogueOp::HardSigmoid, attributes.real("alpha", 0.2F), attributes.real("beta", 0.5F)});
        case OpName("HardSwish").kind:
            return one_step({EpilogueOp::HardSwish, 1.0F / 6, 0.5F});
        case OpName("Sigmoid").kind:
            return one_step({EpilogueOp::Sigmoid});
        case OpName("Swish").kind:
            return one_step({EpilogueOp::Silu, attributes.real("alpha", 1)});
        case OpName("Tanh").kind:
            return one_step({EpilogueOp::Tanh});
        case OpName("Gelu").kind:
            return one_step({attributes.text("approximate") == "tanh" ? EpilogueOp::GeluTanh : EpilogueOp::Gelu});
        case OpName("Elu").kind:
            return one_step({EpilogueOp::Elu, attributes.real("alpha", 1), 1});
        case OpName("Celu").kind:
            return one_step(celu_step(attributes.real("alpha", 1)));
        case OpName("Selu").kind:
            return selu_steps(attributes, version);
        case OpName("Softplus").kind:
            return one_step({EpilogueOp::Softplus});
        case OpName("Mish").kind:
            return one_step({EpilogueOp::Mish});
        case OpName("Exp").kind:
            return one_step({EpilogueOp::Exp});
        case OpName("Log").kind:
            return one_step({EpilogueOp::Log});
        case OpName("Erf").kind:
            return one_step({EpilogueOp::Erf});
        case OpName("Sqrt").kind:
            return one_step({EpilogueOp::Sqrt});
        case OpName("Abs").kind:
            return one_step({EpilogueOp::Abs});
        case OpName("Reciprocal").kind:
            return one_step({EpilogueOp::Reciprocal});
        case OpName("Neg").kind:
            return one_step(scale_step(-1));
        case OpName("onnxlite.Activations").kind:
            return get_epilogue(attributes);
        default:
            return {};
    }
}

/// The bounds that Clip has unless inputs give others. Only opsets 6 to 10 default to finite ones.
constexpr EpilogueStep clip_attribute_step(const Attributes& attributes, int version) {
    const float bound = version >= 6 && version < 11 ? std::numeric_limits<float>::max() : float_infinity;
    return {EpilogueOp::Clamp, attributes.real("min", -bound), attributes.real("max", bound)};
}

}  // namespace onnxlite::detail
