// Lets an operator on the device start from the `Params` that the operator's own `plan` works out for the CPU.
#pragma once

#include "onnxlite/backends/vulkan/operator.hpp"

namespace onnxlite::detail::gpu {

/// A `DeviceOperator::plan` that calls `Plan(step, params)`.
template <class Op, auto Plan>
bool with_host_params(const StepPlanner& step) {
    typename Op::Params params = {};
    return step.ask_host(Op::plan, params) && Plan(step, params);
}

/// From the bytes of some elements on the host to their words on the device.
constexpr int64_t words_in(int64_t host_bytes, DataType type) {
    return host_bytes * device_widening(type) / 4;
}

}  // namespace onnxlite::detail::gpu
