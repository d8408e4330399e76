// The elements of a step's operands as doubles: one body for all types, where speed matters little.
#pragma once

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/shared/any_number.hpp"

namespace onnxlite::detail {

inline double input_as_double(const RunContext& context, int input, int64_t index = 0) {
    return load_any_number(context.input_layout(input).type, context.input(input), index);
}

inline void store_from_double(const RunContext& context, int output, int64_t index, double number) {
    const DataType type = context.output_layout(output).type;
    if (type == DataType::Float) {
        context.output<float>(output)[index] = static_cast<float>(number);
    } else {
        store_any_number(type, context.output(output), index, number);
    }
}

}  // namespace onnxlite::detail
