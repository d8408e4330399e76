// Cast. A small type keeps its word on the device, so a cast to it only rounds or wraps the value.
#pragma once

#include "onnxlite/backends/vulkan/spirv/cast.hpp"
#include "onnxlite/backends/vulkan/walk.hpp"

namespace onnxlite::detail::gpu {

/// As shaders/cast.comp has them.
enum class Narrowing : uint8_t { Nothing, ToBool, To8Bits, To16Bits, ToFloat16, ToBFloat16 };

constexpr Narrowing narrowing_to(DataType type) {
    if (type == DataType::Bool) {
        return Narrowing::ToBool;
    }
    if (element_size(type) > 2) {
        return Narrowing::Nothing;
    }
    if (is_real(type)) {
        return type == DataType::Float16 ? Narrowing::ToFloat16 : Narrowing::ToBFloat16;
    }
    return element_size(type) == 1 ? Narrowing::To8Bits : Narrowing::To16Bits;
}

inline bool plan_cast(const StepPlanner& step) {
    const DataType from = step.input().type;
    const DataType to = step.output().type;
    if (words_of(from) == words_of(to) && is_real(from) == is_real(to) && narrowing_to(to) == Narrowing::Nothing) {
        step.offer_view(0, 0, 0);
        return step.copy(input(), output());
    }
    if (words_of(from) == words_of(to)) {
        step.allow_in_place();
    }
    const int64_t count = step.output_shape().count();
    return dispatch_threads(step, spirv::cast,
                            {code_of(storage_of(from)), code_of(storage_of(to)), code_of(narrowing_to(to))}, count,
                            u32(count), {input(), output()});
}

}  // namespace onnxlite::detail::gpu
