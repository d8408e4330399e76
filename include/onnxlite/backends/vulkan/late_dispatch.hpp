// LateDispatch: a dispatch whose sizes and buffers are only known during a run.
#pragma once

#include "onnxlite/backends/vulkan/step_runner.hpp"

namespace onnxlite::detail::gpu {

/// It lies in the notes of a step, and remembers its pipeline from one run to the next.
class LateDispatch {
public:
    template <class Parameters>
        requires std::is_trivially_copyable_v<Parameters>
    bool queue(const StepRunner& step, Kernel kernel, int64_t groups, const Parameters& parameters,
               std::initializer_list<BoundSpan> bindings) {
        const Kernel& last = dispatch_.kernel;
        if (kernel.shader != last.shader || kernel.threads != last.threads || kernel.constants != last.constants) {
            dispatch_ = {std::move(kernel)};
        }
        dispatch_.groups = step.facts().groups(groups);
        dispatch_.parameters.resize(sizeof(Parameters));
        std::memcpy(dispatch_.parameters.data(), &parameters, sizeof(Parameters));
        return step.queue(dispatch_, {bindings.begin(), bindings.size()});
    }

private:
    Dispatch dispatch_;
};

/// For an operator whose work is a class with a `plan` and a `run`. Each step has an object of it as its notes.
template <class Work>
constexpr DeviceOperator step_operator(OpName name, const char* (*objection)(const Rewriter&) = nullptr,
                                       uint32_t host_inputs = 0, uint32_t host_outputs = 0) {
    return {.name = name,
            .plan = [](const StepPlanner& step) { return step.make_notes<Work>().plan(step); },
            .objection = objection,
            .host_inputs = host_inputs,
            .run = [](StepRunner& step) { return step.notes<Work>().run(step); },
            .host_outputs = host_outputs};
}

}  // namespace onnxlite::detail::gpu
