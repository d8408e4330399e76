// Concat and Split. One dispatch takes up to seven parts.
#pragma once

#include "onnxlite/backends/vulkan/host_plan.hpp"
#include "onnxlite/backends/vulkan/spirv/join.hpp"
#include "onnxlite/backends/vulkan/walk.hpp"
#include "onnxlite/ops/shape/concat.hpp"

namespace onnxlite::detail::gpu {

/// Some of the columns of the whole, in words.
struct JoinedPart {
    Binding binding;
    int64_t first = 0;
    int64_t columns = 0;
};

inline constexpr size_t most_joined_parts = max_bindings - 1;

inline bool dispatch_parts(const StepPlanner& step, const Binding& whole, int64_t rows, int64_t stride,
                           std::span<const JoinedPart> parts) {
    struct Parameters {
        std::array<std::array<uint32_t, 4>, most_joined_parts> parts;
        Divisor columns;
        uint32_t count;
        uint32_t offset;
        uint32_t stride;
    };
    const int64_t first = parts[0].first;
    const int64_t columns = parts.back().first + parts.back().columns - first;
    Parameters parameters{{}, columns, u32(rows * columns), u32(first), u32(stride)};
    std::vector<Binding> bindings{whole};
    bool has_vectors = first % 4 == 0 && stride % 4 == 0;
    for (size_t i = 0; i < parts.size(); ++i) {
        parameters.parts[i] = {u32(parts[i].first - first), u32(parts[i].columns)};
        bindings.push_back(parts[i].binding);
        has_vectors = has_vectors && parts[i].columns % 4 == 0;
    }
    bindings.resize(max_bindings, whole.is_written ? input(step.input_count()) : output(step.output_count()));
    const uint32_t width = width_for(has_vectors);
    return dispatch_threads(step, whole.is_written ? spirv::join : spirv::join_split, {width, u32(std::ssize(parts))},
                            rows * columns / width, parameters, std::move(bindings));
}

inline bool plan_joining(const StepPlanner& step, const JoinedRows& rows, bool splits) {
    const DataType type = step.input().type;
    const int64_t stride = words_in(rows.row_bytes, type);
    std::vector<JoinedPart> parts;
    int64_t first = 0;
    for (int i = 0; i < (splits ? step.output_count() : step.input_count()); ++i) {
        const TensorInfo& part = splits ? step.output(i) : step.input(i);
        const int64_t columns = part.dims[rows.axis].value() * words_in(rows.step_bytes, type);
        if (splits && rows.rows == 1) {
            step.offer_view(i, 0, first / words_of(type));
        } else if (!splits && columns == stride) {
            step.offer_view(0, i, 0);
        }
        if (columns > 0) {
            parts.push_back({splits ? output(i) : input(i), first, columns});
        }
        first += columns;
    }
    for (size_t done = 0; done < parts.size(); done += most_joined_parts) {
        dispatch_parts(step, splits ? input() : output(), rows.rows, stride,
                       std::span(parts).subspan(done, std::min(most_joined_parts, parts.size() - done)));
    }
    return true;
}

inline bool plan_concat(const StepPlanner& step, const JoinedRows& rows) {
    return plan_joining(step, rows, false);
}

inline bool plan_split(const StepPlanner& step, const JoinedRows& rows) {
    return plan_joining(step, rows, true);
}

}  // namespace onnxlite::detail::gpu
