// Checks an input against the shape that the other inputs imply.
#pragma once

#include "onnxlite/ops/api/node_context.hpp"

namespace onnxlite::detail {

/// True if the input is left out, or may have this shape.
constexpr bool expect_input_shape(const NodeContext& context, int index, std::string_view name, const Dims& expected) {
    if (!context.has_input(index) || !context.input(index).ranked) {
        return true;
    }
    const Dims& given = context.input(index).dims;
    bool fits = given.size() == expected.size();
    for (int axis = 0; fits && axis < given.size(); ++axis) {
        fits = !differ(given[axis], expected[axis]);
    }
    return fits || context.fail(name, " has the shape ", given, "; expected ", expected);
}

}  // namespace onnxlite::detail
