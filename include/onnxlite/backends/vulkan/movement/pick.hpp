// Pick: what any sequence of Concat, Slice, Split and Gather along one axis comes down to.
#pragma once

#include "onnxlite/backends/vulkan/spirv/pick.hpp"
#include "onnxlite/backends/vulkan/walk.hpp"

namespace onnxlite::detail::gpu {

/// The sources differ only in their sizes along the axis. Each entry of the table is a position there times `slots`,
/// plus the number of its source.
struct Pick {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "Pick",
        .inputs = "table:int32 sources:T*",
        .outputs = "picked:T",
        .types = {types::tensors},
        .family = OpFamily::Movement,
    };

    static constexpr int most_sources = max_bindings - 2;
    static constexpr int64_t slots = 8;

    struct Spec {
        int axis = 0;
        bool keeps_vectors = false;  ///< Each four positions are four of one source, from a multiple of four on.
    };

    static constexpr bool infer(InferContext& context) {
        const int axis = context.spec<Spec>().axis;
        Dims dims = context.input(1).dims;
        for (int i = 2; i < context.input_count(); ++i) {
            const Dims& other = context.input(i).dims;
            for (int at = 0; at < dims.size(); ++at) {
                if (at != axis && differ(dims[at], other[at])) {
                    return context.fail("cannot join ", dims, " and ", other, " along axis ", axis);
                }
                dims[at] = at != axis && other[at].is_known() ? other[at] : dims[at];
            }
        }
        dims[axis] = context.input(0).dims[0];
        context.output().set_shape(dims);
        return true;
    }
};

inline bool plan_pick(const StepPlanner& step) {
    struct Parameters {
        std::array<uint32_t, 8> strides;
        Divisor inner;
        Divisor positions;
        uint32_t count;
    };
    const auto& spec = step.spec<Pick::Spec>();
    const Shape shape = step.output_shape();
    const int64_t words = words_of(step.output().type);
    const int64_t inner = shape.count(spec.axis + 1) * words;
    Parameters parameters{{}, inner, shape[spec.axis], u32(shape.count() * words)};
    std::vector<Binding> bindings{output()};
    for (int i = 0; i <= Pick::most_sources; ++i) {
        bindings.push_back(input(i));
    }
    bool has_vectors = inner % 4 == 0 || spec.keeps_vectors;
    for (int i = 1; i < step.input_count(); ++i) {
        const int64_t stride = step.input_shape(i)[spec.axis] * inner;
        parameters.strides[static_cast<size_t>(i) - 1] = u32(stride);
        has_vectors = has_vectors && stride % 4 == 0;
    }
    const uint32_t width = width_for(has_vectors);
    return dispatch_threads(step, spirv::pick, {width, u32(step.input_count() - 1)}, parameters.count / width,
                            parameters, std::move(bindings));
}

}  // namespace onnxlite::detail::gpu
