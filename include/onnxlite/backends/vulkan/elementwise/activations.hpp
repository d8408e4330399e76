// The element-wise functions of one float tensor that an epilogue can express.
#pragma once

#include "onnxlite/backends/vulkan/operator.hpp"
#include "onnxlite/backends/vulkan/spirv/activation.hpp"
#include "onnxlite/ops/unary/activation_steps.hpp"

namespace onnxlite::detail::gpu {

inline const char* needs_floats(const Rewriter& node) {
    return node.input().type == DataType::Float ? nullptr : "the device computes it only on floats";
}

inline bool plan_activation(const StepPlanner& step) {
    struct Parameters {
        EpilogueNumbers epilogue;
        uint32_t vectors;
    };
    const Node& node = node_of(step);
    const Kernel kernel{.shader = &spirv::activation, .epilogue = activation_steps(host_kind(node), node)};
    const int64_t vectors = divide_up<int64_t>(step.output_shape().count(), 4);
    step.allow_in_place();
    step.describe_work("activation");
    return step.dispatch(kernel, step.groups(divide_up<int64_t>(vectors, kernel.threads[0])),
                         Parameters{kernel.epilogue, u32(vectors)}, {input(), output()});
}

constexpr DeviceOperator activation(OpName name) {
    return {name, plan_activation, needs_floats};
}

inline constexpr DeviceOperator activation_operators[] = {
    activation("Abs"),         activation("Celu"),      activation("Elu"),
    activation("Erf"),         activation("Exp"),       activation("Gelu"),
    activation("HardSigmoid"), activation("HardSwish"), activation("LeakyRelu"),
    activation("Log"),         activation("Mish"),      activation("Neg"),
    activation("Reciprocal"),  activation("Relu"),      activation("Selu"),
    activation("Sigmoid"),     activation("Softplus"),  activation("Sqrt"),
    activation("Swish"),       activation("Tanh"),      activation("onnxlite.Activations"),
};

}  // namespace onnxlite::detail::gpu
