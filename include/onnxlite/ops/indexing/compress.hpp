// Compress: the slices for which a condition is true.
#pragma once

#include "onnxlite/ops/indexing/indices.hpp"

namespace onnxlite::detail::builtin {

struct Compress {
    static constexpr Schema schema{
        .name = "Compress",
        .since = 9,
        .inputs = "input:T condition:bool",
        .outputs = "output:T",
        .attributes = "axis:int",
        .types = {types::tensors},
        .dynamic = true,
        .family = OpFamily::Movement,
    };

    struct Params {
        Shape shape;  ///< Of the input, flattened if the node has no axis.
        int axis = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        TensorInfo& output = context.output();
        output.set_rank(1);
        int axis = 0;
        if (context.attributes().has("axis")) {
            if (!context.resolve_axis(context.attributes().integer("axis"), data.rank(), axis)) {
                return false;
            }
            output.set_shape(data.dims);
            output.dims[axis] = Dim::unknown();
        }
        return context.input(1).rank() == 1 ||
               context.fail("its condition has the shape ", context.input(1).dims, "; expected a list");
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        params.shape = context.attributes().has("axis") ? shape : Shape{shape.count()};
        params.axis = accepted_axis(context.attributes(), shape.rank());
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const auto* condition = context.input<uint8_t>(1);
        const int64_t size = params.shape[params.axis];
        const int64_t given = context.input_layout(1).count;
        Shape shape = params.shape;
        int64_t kept = 0;
        for (int64_t i = 0; i < given; ++i) {
            if (i >= size && condition[i] != 0) {
                return check_index(context, i, size);
            }
            kept += condition[i] != 0 ? 1 : 0;
        }
        int64_t end = given;  // After the last slice that is kept.
        while (end > 0 && condition[end - 1] == 0) {
            --end;
        }
        shape[params.axis] = kept;
        if (!context.resize_output(0, shape)) {
            return false;
        }
        const int64_t unit = shape.count(params.axis + 1) * bytes_per_element(context.input_layout().type);
        const int64_t rows = shape.count() > 0 ? shape.count(0, params.axis) : 0;
        std::byte* to = context.output();
        for (int64_t row = 0; row < rows; ++row) {
            const std::byte* from = context.input() + row * size * unit;
            for (int64_t i = 0; i < end; ++i) {
                // Copying a short slice only to overwrite it costs less than a branch that is hard to foresee.
                if (unit <= 64 || condition[i] != 0) {
                    copy_run(to, from + i * unit, unit);
                }
                to += unit * static_cast<int64_t>(condition[i] != 0);
            }
        }
        return true;
    }
};

}  // namespace onnxlite::detail::builtin
