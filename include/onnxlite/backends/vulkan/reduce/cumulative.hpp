// CumSum and CumProd.
#pragma once

#include "onnxlite/backends/vulkan/reduce/lines.hpp"
#include "onnxlite/backends/vulkan/spirv/scan.hpp"

namespace onnxlite::detail::gpu {

template <FoldOp Op>
bool plan_cumulative(const StepPlanner& step) {
    struct Parameters {
        Lines lines;
        uint32_t is_exclusive;
        uint32_t is_reversed;
    };
    if (!step.input(1).is_known()) {
        return step.defer();
    }
    const Shape shape = step.input_shape();
    int axis = 0;
    if (!step.resolve_axis(step.input(1).values[0].value(), shape.rank(), axis)) {
        return false;
    }
    LineSharing sharing(step.facts(), {shape.count(0, axis), shape[axis], shape.count(axis + 1)}, false);
    sharing.widen();
    const Attributes& attributes = step.attributes();
    // A driver takes two bindings for different memory, so only a result that needs an element is stored after its
    // load.
    if (!attributes.flag("exclusive")) {
        step.allow_in_place();
    }
    return sharing.dispatch(
        step, spirv::scan, {code_of(Op), code_of(storage_of(step.input().type))},
        Parameters{sharing.lines(), code_of(attributes.flag("exclusive")), code_of(attributes.flag("reverse"))},
        {input(), output()});
}

}  // namespace onnxlite::detail::gpu
