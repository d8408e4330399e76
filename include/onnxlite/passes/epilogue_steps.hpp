// Tells which nodes are element-wise functions of a single float tensor, so that its producer can apply them.
#pragma once

#include "onnxlite/ops/api/rewriter.hpp"
#include "onnxlite/ops/unary/activation_steps.hpp"

namespace onnxlite::detail {

/// The node's output is `steps` applied to `input`, and has its shape.
struct EpilogueMatch {
    ValueId input = none;
    Epilogue steps;

    constexpr explicit operator bool() const { return input != none; }
};

/// A known float of one element that is not NaN.
constexpr std::optional<float> known_float(const Rewriter& rewriter, ValueId id) {
    const std::optional<double> number = rewriter.scalar(id);
    if (!number || *number != *number || rewriter.info(id).type != DataType::Float) {
        return std::nullopt;
    }
    return static_cast<float>(*number);
}

/// Division is exact as a scaling only by a power of two.
constexpr EpilogueStep division_step(float divisor) {
    const bool is_power_of_two = (std::bit_cast<uint32_t>(divisor) & 0x7FFFFF) == 0;
    return is_power_of_two && divisor > 1e-30F && divisor < 1e30F ? scale_step(1 / divisor)
                                                                  : EpilogueStep{EpilogueOp::Divide, divisor};
}

/// The steps of a node of two inputs, of which the one at `side` is `number`.
constexpr Epilogue steps_with_number(const Node& node, int side, float number) {
    switch (node.kind) {
        case OpName("Add").kind:
            return one_step({EpilogueOp::Affine, 1, number});
        case OpName("Sub").kind:
            return one_step({EpilogueOp::Affine, side == 1 ? 1.0F : -1.0F, side == 1 ? -number : number});
        case OpName("Mul").kind:
            return one_step(scale_step(number));
        case OpName("Div").kind:
            if (side == 1) {
                return one_step(division_step(number));
            }
            return number == 1 ? one_step({EpilogueOp::Reciprocal}) : Epilogue();
        case OpName("Max").kind:
            return one_step({EpilogueOp::Clamp, number, float_infinity});
        case OpName("Min").kind:
            return one_step({EpilogueOp::Clamp, -float_infinity, number});
        case OpName("Pow").kind:
            return side == 1 && number == 2 ? one_step({EpilogueOp::Square}) : Epilogue();
        case OpName("PRelu").kind:
            return side == 1 ? one_step({EpilogueOp::LeakyRelu, number}) : Epilogue();
        default:
            return {};
    }
}

constexpr EpilogueMatch match_with_number(const Rewriter& rewriter, const Node& node) {
    for (int side = 1; side >= 0; --side) {
        const std::optional<float> number = known_float(rewriter, node.inputs[side]);
        const ValueId other = node.inputs[1 - side];
        // A number of a higher rank would change the shape.
        if (number && rewriter.info(node.inputs[side]).rank() <= rewriter.info(other).rank()) {
            const Epilogue steps = steps_with_number(node, side, *number);
            return {steps.count > 0 ? other : none, steps};
        }
    }
    return {};
}

ONNXLITE_COLD constexpr EpilogueMatch match_clip(const Rewriter& rewriter, const Node& node) {
    const EpilogueStep given = clip_attribute_step(node.attributes, node.version);
    const std::optional<float> low = node.input(1) != none ? known_float(rewriter, node.input(1)) : given.a;
    const std::optional<float> high = node.input(2) != none ? known_float(rewriter, node.input(2)) : given.b;
    return low && high ? EpilogueMatch{node.inputs[0], one_step({EpilogueOp::Clamp, *low, *high})} : EpilogueMatch();
}

/// Activations, Clip with known bounds, and arithmetic with a known number. No step reads a residual.
/// `node` is the rewriter's node or one that it has looked back at.
ONNXLITE_COLD constexpr EpilogueMatch match_epilogue(const Rewriter& rewriter, const Node& node) {
    if (node.inputs.empty() || node.input_count() > 3 || rewriter.info(node.output()).type != DataType::Float) {
        return {};
    }
    EpilogueMatch match;
    if (node.is("Clip")) {
        match = match_clip(rewriter, node);
    } else if (node.input_count() == 1) {
        match.steps = activation_steps(node.kind, node);
        match.input = match.steps.count > 0 ? node.inputs[0] : none;
    } else if (node.input_count() == 2 && node.is("Mul") && node.inputs[0] == node.inputs[1]) {
        match = {node.inputs[0], one_step({EpilogueOp::Square})};
    } else if (node.input_count() == 2) {
        match = match_with_number(rewriter, node);
    }
    return match;
}

/// Replaces the rewriter's node by `producer` with further steps in its spec's epilogue, and perhaps with another input
/// at `index`. Returns false if the epilogue has no room.
template <class Spec>
ONNXLITE_COLD constexpr bool extend_epilogue(Rewriter& rewriter, const Node& producer, const Epilogue& steps,
                                             int index = none, ValueId input = none) {
    Spec spec = producer.spec_as<Spec>();
    Vector<ValueId> inputs = producer.inputs;
    if (index != none) {
        inputs[index] = input;
    }
    return append_steps(spec.epilogue, steps) && rewriter.replace_like(producer, std::move(inputs), spec);
}

}  // namespace onnxlite::detail
