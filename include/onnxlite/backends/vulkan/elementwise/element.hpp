// The element-wise operators that no chain computes: those on integers and bools, and the rarer ones on floats.
#pragma once

#include "onnxlite/backends/vulkan/elementwise/chain.hpp"
#include "onnxlite/backends/vulkan/spirv/element.hpp"

namespace onnxlite::detail::gpu {

/// As shaders/element.comp has them. The first are those of `BinaryOp`.
// clang-format off
enum class ElementOp : uint8_t {
    Add, Sub, Mul, Div, Min, Max, PRelu, Pow, Mod, Fmod, Equal, Less, LessOrEqual, And, Or, Xor, ShiftLeft, ShiftRight,
    Where, Clip, Neg, Abs, Relu, Sign, Not, BitwiseNot, IsNaN, IsInf, Floor, Ceil, Round, Softsign, ThresholdedRelu,
    Shrink, Expm1, Log1p, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Asinh, Acosh, Atanh,
};
// clang-format on

inline std::array<float, 2> attribute_numbers(const StepPlanner& step, ElementOp op) {
    const Attributes& attributes = step.attributes();
    switch (op) {
        case ElementOp::Clip: {
            const EpilogueStep bounds = clip_attribute_step(attributes, step.version());
            return {bounds.a, bounds.b};
        }
        case ElementOp::IsInf:
            return {attributes.flag("detect_negative", true) ? 1.0F : 0,
                    attributes.flag("detect_positive", true) ? 1.0F : 0};
        case ElementOp::Shrink:
            return {attributes.real("lambd", 0.5F), attributes.real("bias")};
        default:
            return {attributes.real("alpha", 1), 0};
    }
}

/// `swaps` says that `op` takes the first two inputs in the opposite order.
inline bool dispatch_element(const StepPlanner& step, ElementOp op, bool swaps) {
    struct Parameters {
        WalkAxes axes;
        uint32_t count;
        uint32_t inputs;
        std::array<float, 2> numbers;
    };
    const DataType from = step.input(op == ElementOp::Where ? 1 : 0).type;
    const DataType to = step.output().type;
    const std::array order{swaps ? 1 : 0, swaps ? 0 : 1, 2};
    std::array<Shape, 3> shapes;
    uint32_t given = 0;
    for (size_t i = 0; i < order.size(); ++i) {
        shapes[i] = step.input_shape(order[i]);
        given |= code_of(step.has_input(order[i])) << i;
        if (step.input(order[i]).type == to) {
            step.allow_in_place(order[i]);
        }
    }
    const Walk walk = broadcast_walk(step.output_shape(), shapes);
    const bool may_fail = !is_real(from) && (op == ElementOp::Div || op == ElementOp::Mod || op == ElementOp::Fmod);
    return dispatch_threads(
        step, spirv::element, {code_of(op), walk.rank(), code_of(storage_of(from)), code_of(storage_of(to))},
        walk.count(), Parameters{walk.axes(), u32(walk.count()), given, attribute_numbers(step, op)},
        {output(), input(order[0]), input(order[1]), input(2),
         may_fail ? fault("integer division by zero") : output(1)});
}

/// Floats take a chain where that has the operator, since it works on vectors.
inline bool plan_element(const StepPlanner& step, ElementOp op, bool swaps = false) {
    const bool has_floats = step.input().type == DataType::Float;
    if (has_floats && op <= ElementOp::PRelu) {
        Chain chain = chain_of_inputs(step);
        chain.combine(static_cast<BinaryOp>(op), 1);
        return chain.dispatch(step);
    }
    const bool is_step = op == ElementOp::Neg || op == ElementOp::Abs || op == ElementOp::Relu;
    return has_floats && is_step ? plan_activation(step) : dispatch_element(step, op, swaps);
}

inline bool plan_mod(const StepPlanner& step) {
    return plan_element(step, step.attributes().flag("fmod") ? ElementOp::Fmod : ElementOp::Mod);
}

inline bool plan_bit_shift(const StepPlanner& step) {
    const bool is_right = step.attributes().text("direction") == "RIGHT";
    return plan_element(step, is_right ? ElementOp::ShiftRight : ElementOp::ShiftLeft);
}

inline const char* objection_to_element(const Rewriter& node) {
    const char* reason = needs_no_doubles(node);
    return reason != nullptr ? reason : needs_few_axes(node);
}

}  // namespace onnxlite::detail::gpu
