// Flatten, Squeeze and Unsqueeze: reshapes that are told in axes.
#pragma once

#include "onnxlite/ops/shared/given_numbers.hpp"
#include "onnxlite/ops/shared/same_bytes.hpp"

namespace onnxlite::detail {

constexpr bool lists_axis(const Shape& axes, int axis) {
    for (const int64_t listed : axes) {
        if (listed == axis) {
            return true;
        }
    }
    return false;
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Flatten : SameBytes {
    static constexpr Schema schema{
        .name = "Flatten",
        .inputs = "input:T",
        .outputs = "output:T",
        .attributes = "axis:int",
        .types = {types::tensors},
        .any_rank = true,
        .reshapes = true,
        .selects = true,
        .family = OpFamily::Movement,
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        const int64_t given = context.attributes().integer("axis", 1);
        int axis = data.rank();
        if (data.ranked && given != axis && !context.resolve_axis(given, data.rank(), axis)) {
            return false;
        }
        context.output().set_shape(Dims{data.count(0, axis), data.count(axis)});
        return keep_values(context);
    }
};

struct Squeeze : SameBytes {
    static constexpr Schema schema{
        .name = "Squeeze",
        .inputs = "data:T axes:int64?",
        .outputs = "squeezed:T",
        .attributes = "axes:ints@-12",
        .types = {types::tensors},
        .reshapes = true,
        .selects = true,
        .family = OpFamily::Movement,
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        const IntList given = context.int_list(1, "axes");
        // The specification is silent on an empty list; ONNX Runtime takes it for an absent one.
        const bool takes_all = given.size() == 0;
        if (!given.is_known() || (takes_all && !data.is_concrete())) {
            return true;
        }
        Shape axes;
        if (!resolve_axis_list(context, given, data.rank(), axes)) {
            return false;
        }
        Dims dims;
        for (int axis = 0; axis < data.rank(); ++axis) {
            if (takes_all ? data.dims[axis] != 1 : !lists_axis(axes, axis)) {
                dims.push_back(data.dims[axis]);
            } else if (differ(data.dims[axis], 1)) {
                return context.fail("cannot squeeze axis ", axis, " of ", data.dims);
            }
        }
        context.output().set_shape(dims);
        return keep_values(context);
    }
};

struct Unsqueeze : SameBytes {
    static constexpr Schema schema{
        .name = "Unsqueeze",
        .inputs = "data:T axes:int64?",
        .outputs = "expanded:T",
        .attributes = "axes:ints@-12",
        .types = {types::tensors},
        .reshapes = true,
        .selects = true,
        .family = OpFamily::Movement,
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        const IntList given = context.int_list(1, "axes");
        TensorInfo& output = context.output();
        if (!given.is_present()) {
            return context.invalid("it has no axes");
        }
        if (given.size() < 0) {
            return true;
        }
        output.set_rank(data.rank() + given.size());
        if (!given.is_known() || output.dims.overflowed()) {
            return true;
        }
        Shape axes;
        if (!resolve_axis_list(context, given, output.rank(), axes)) {
            return false;
        }
        for (int axis = 0, next = 0; axis < output.rank(); ++axis) {
            output.dims[axis] = lists_axis(axes, axis) ? Dim(1) : data.dims[next++];
        }
        return keep_values(context);
    }
};

}  // namespace onnxlite::detail::builtin
