// Range, Trilu and TensorScatter, in which the position of an element decides what it is.
#pragma once

#include "onnxlite/backends/vulkan/host_plan.hpp"
#include "onnxlite/backends/vulkan/spirv/range.hpp"
#include "onnxlite/backends/vulkan/spirv/triangle.hpp"
#include "onnxlite/backends/vulkan/spirv/update_rows.hpp"
#include "onnxlite/backends/vulkan/walk.hpp"
#include "onnxlite/ops/indexing/tensor_scatter.hpp"
#include "onnxlite/ops/shape/diagonal.hpp"

namespace onnxlite::detail::gpu {

inline bool plan_range(const StepPlanner& step) {
    struct Parameters {
        std::array<uint32_t, 2> start;
        std::array<uint32_t, 2> delta;
        uint32_t count;
    };
    if (!step.input(0).is_known() || !step.input(2).is_known()) {
        return step.defer();
    }
    const DataType type = step.output().type;
    const auto number = [&](int index) { return two_words(bits_of_carried(type, step.input(index).values[0])); };
    const int64_t count = step.output_shape().count();
    return dispatch_threads(step, spirv::range, {code_of(storage_of(type))}, count,
                            Parameters{number(0), number(2), u32(count)}, {output()});
}

inline bool plan_triangle(const StepPlanner& step, const ops::Trilu::Params& params) {
    struct Parameters {
        Divisor element;
        Divisor columns;
        Divisor rows;
        uint32_t count;
        uint32_t has_diagonal;
        uint32_t is_upper;
    };
    const int64_t element = words_of(step.input().type);
    const int64_t count = step.output_shape().count() * element;
    step.allow_in_place();
    return dispatch_threads(step, spirv::triangle, {}, count,
                            Parameters{element, params.columns, params.rows, u32(count), code_of(step.has_input(1)),
                                       code_of(params.is_upper)},
                            {input(0), input(1), output()});
}

inline bool plan_tensor_scatter(const StepPlanner& step, const ops::TensorScatter::Params& params) {
    struct Parameters {
        Divisor unit;
        Divisor capacity;
        Divisor rows;
        uint32_t positions;
        uint32_t count;
        uint32_t has_starts;
    };
    const int64_t unit = words_in(params.unit, step.input().type);
    const int64_t count = params.batch * params.rows * params.capacity * unit;
    const uint32_t width = width_for(unit % 4 == 0);
    step.allow_in_place();
    return dispatch_threads(
        step, spirv::update_rows, {width, code_of(params.is_circular)}, count / width,
        Parameters{unit, params.capacity, params.rows, u32(params.length), u32(count), code_of(step.has_input(2))},
        {input(0), input(1), input(2), output(), fault("cannot write the positions, which lie outside the cache")});
}

}  // namespace onnxlite::detail::gpu
