// Shape and Size. Both fold away wherever the input's shape is known before the run.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

struct ShapeOf {
    static constexpr Schema schema{
        .name = "Shape",
        .inputs = "data:tensor",
        .outputs = "shape:int64",
        .attributes = "start:int@15- end:int@15-",
        .any_rank = true,
        .unaligned = 1,
        .family = OpFamily::Movement,
    };

    struct Params {
        int start = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        TensorInfo& output = context.output();
        if (!data.ranked) {
            output.set_rank(1);
            return true;
        }
        const int start = bound(context, "start", 0);
        const int end = bound(context, "end", data.rank());
        output.set_shape(Dims{end > start ? end - start : 0});
        output.carry_values();
        for (int axis = start; axis < end; ++axis) {
            output.values[axis - start] = data.dims[axis];
        }
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.start = bound(context, "start", 0);
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        copy_bytes(context.output(), context.input_layout().shape.data() + params.start,
                   context.output_view().size_bytes());
    }

    /// The attribute `start` or `end` as an axis.
    static constexpr int bound(const NodeContext& context, std::string_view name, int fallback) {
        const int rank = context.input().rank();
        const int64_t given = context.attributes().integer(name, fallback);
        const int64_t axis = given < 0 ? given + rank : given;
        return static_cast<int>(axis < 0 ? 0 : (axis > rank ? rank : axis));
    }
};

}  // namespace onnxlite::detail

// Among the other operators, this name would hide the class Shape from them.
namespace onnxlite::ops {

using Shape = detail::ShapeOf;

}  // namespace onnxlite::ops

namespace onnxlite::detail::builtin {

struct Size {
    static constexpr Schema schema{
        .name = "Size",
        .inputs = "data:tensor",
        .outputs = "size:int64",
        .any_rank = true,
        .unaligned = 1,
        .family = OpFamily::Movement,
    };

    struct Params {};

    static constexpr bool infer(InferContext& context) {
        TensorInfo& output = context.output();
        output.set_rank(0);
        output.carry_values();
        output.values[0] = context.input().count();
        return true;
    }

    template <class = void>
    static void run(const Params&, const RunContext& context) {
        *context.output<int64_t>() = context.input_layout().count;
    }
};

}  // namespace onnxlite::detail::builtin
