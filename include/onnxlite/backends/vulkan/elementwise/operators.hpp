// The element-wise operators of the device.
#pragma once

#include "onnxlite/backends/vulkan/elementwise/cast.hpp"
#include "onnxlite/backends/vulkan/elementwise/element.hpp"

namespace onnxlite::detail::gpu {

constexpr DeviceOperator activation(OpName name) {
    return {name, plan_activation, needs_floats};
}

template <ElementOp Op, bool Swaps = false>
constexpr DeviceOperator element(OpName name) {
    return {name, [](const StepPlanner& step) { return plan_element(step, Op, Swaps); }, objection_to_element};
}

inline constexpr DeviceOperator elementwise_operators[] = {
    {"onnxlite.ElementChain", plan_element_chain, needs_few_axes},
    {"BitShift", plan_bit_shift, needs_few_axes},
    {"Cast", plan_cast, needs_no_doubles},
    {"Mod", plan_mod, objection_to_element},
    {"Where", [](const StepPlanner& step) { return plan_element(step, ElementOp::Where); }, needs_few_axes},
    activation("Celu"),
    activation("Elu"),
    activation("Erf"),
    activation("Exp"),
    activation("Gelu"),
    activation("HardSigmoid"),
    activation("HardSwish"),
    activation("LeakyRelu"),
    activation("Log"),
    activation("Mish"),
    activation("Reciprocal"),
    activation("Selu"),
    activation("Sigmoid"),
    activation("Softplus"),
    activation("Sqrt"),
    activation("Swish"),
    activation("Tanh"),
    activation("onnxlite.Activations"),
    element<ElementOp::Abs>("Abs"),
    element<ElementOp::Acos>("Acos"),
    element<ElementOp::Acosh>("Acosh"),
    element<ElementOp::Add>("Add"),
    element<ElementOp::And>("And"),
    element<ElementOp::Asin>("Asin"),
    element<ElementOp::Asinh>("Asinh"),
    element<ElementOp::Atan>("Atan"),
    element<ElementOp::Atanh>("Atanh"),
    element<ElementOp::And>("BitwiseAnd"),
    element<ElementOp::BitwiseNot>("BitwiseNot"),
    element<ElementOp::Or>("BitwiseOr"),
    element<ElementOp::Xor>("BitwiseXor"),
    element<ElementOp::Ceil>("Ceil"),
    element<ElementOp::Clip>("Clip"),
    element<ElementOp::Cos>("Cos"),
    element<ElementOp::Cosh>("Cosh"),
    element<ElementOp::Div>("Div"),
    element<ElementOp::Equal>("Equal"),
    element<ElementOp::Expm1>("Expm1"),
    element<ElementOp::Floor>("Floor"),
    element<ElementOp::Less, true>("Greater"),
    element<ElementOp::LessOrEqual, true>("GreaterOrEqual"),
    element<ElementOp::IsInf>("IsInf"),
    element<ElementOp::IsNaN>("IsNaN"),
    element<ElementOp::Less>("Less"),
    element<ElementOp::LessOrEqual>("LessOrEqual"),
    element<ElementOp::Log1p>("Log1p"),
    element<ElementOp::Max>("Max"),
    element<ElementOp::Min>("Min"),
    element<ElementOp::Mul>("Mul"),
    element<ElementOp::Neg>("Neg"),
    element<ElementOp::Not>("Not"),
    element<ElementOp::Or>("Or"),
    element<ElementOp::PRelu>("PRelu"),
    element<ElementOp::Pow>("Pow"),
    element<ElementOp::Relu>("Relu"),
    element<ElementOp::Round>("Round"),
    element<ElementOp::Shrink>("Shrink"),
    element<ElementOp::Sign>("Sign"),
    element<ElementOp::Sin>("Sin"),
    element<ElementOp::Sinh>("Sinh"),
    element<ElementOp::Softsign>("Softsign"),
    element<ElementOp::Sub>("Sub"),
    element<ElementOp::Tan>("Tan"),
    element<ElementOp::ThresholdedRelu>("ThresholdedRelu"),
    element<ElementOp::Xor>("Xor"),
};

}  // namespace onnxlite::detail::gpu
