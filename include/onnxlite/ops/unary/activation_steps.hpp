// The steps of an epilogue that the standard activations stand for.
#pragma once

#include "onnxlite/graph/graph.hpp"
#include "onnxlite/ops/loops/epilogue.hpp"

namespace onnxlite::detail {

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
ONNXLITE_COLD constexpr Epilogue activation_steps(uint64_t kind, const Node& node) {
    const Attributes& attributes = node.attributes;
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
            return selu_steps(attributes, node.version);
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
            return node.spec_as<Epilogue>();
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
