// Concat.
#pragma once

#include "onnxlite/ops/shape/read_history.hpp"
#include "onnxlite/ops/shared/given_numbers.hpp"
#include "onnxlite/ops/shared/strided_move.hpp"

namespace onnxlite::detail {

/// A tensor as rows that are cut into parts along one axis.
struct JoinedRows {
    int axis = 0;
    int64_t rows = 0;
    int64_t row_bytes = 0;
    int64_t step_bytes = 0;  ///< For one step along the axis.

    static constexpr JoinedRows of(const TensorInfo& whole, int axis) {
        const int64_t step_bytes = whole.count(axis + 1).value() * bytes_per_element(whole.type);
        return {axis, whole.count(0, axis).value(), whole.dims[axis].value() * step_bytes, step_bytes};
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

/// An operand with a size of 0 along the axis adds nothing, so its other sizes need not fit. ONNX Runtime allows that,
/// and callers rely on it for a cache that starts empty.
struct Concat {
    static constexpr Schema schema{
        .name = "Concat",
        .inputs = "first:T inputs:T*",
        .outputs = "concat_result:T",
        .attributes = "axis:int",
        .types = {types::tensors},
        .any_rank = true,
        .family = OpFamily::Movement,
    };

    using Companions = OpSet<ReadHistory>;
    using Params = JoinedRows;

    /// Only opsets before 4 may leave the axis out.
    static constexpr int64_t default_axis = 1;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        if (context.version() >= 4 && !context.attributes().has("axis")) {
            return context.invalid("it lacks the attribute axis");
        }
        TensorInfo& output = context.output();
        for (int i = 0; i < context.input_count() && !output.ranked; ++i) {
            output.set_shape_like(context.input(i));
        }
        int axis = 0;
        if (!output.ranked) {
            return true;
        }
        if (!context.resolve_axis(context.attributes().integer("axis", default_axis), output.rank(), axis)) {
            return false;
        }
        for (int i = 0; i < context.input_count() && !is_positive(output.dims[axis]); ++i) {
            const TensorInfo& part = context.input(i);
            output.dims = part.rank() == output.rank() && is_positive(part.dims[axis]) ? part.dims : output.dims;
        }
        const Dim leading = output.dims[axis];
        Dim total = 0;
        for (int i = 0; i < context.input_count(); ++i) {
            const TensorInfo& part = context.input(i);
            if (!merge_sizes(context, i, axis, leading)) {
                return false;
            }
            total = total + (part.ranked ? part.dims[axis] : Dim::unknown());
        }
        output.dims[axis] = total;
        join_values(context, axis);
        const TensorInfo& expected = context.output_at_load();
        return !output.is_concrete() || expected.admits(output.shape()) ||
               context.fail("cannot join its operands to ", output.dims, "; the model's own sizes give ",
                            expected.dims);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const TensorInfo& output = context.output();
        params = Params::of(output, accepted_axis(context.attributes(), output.rank(), default_axis));
        for (int i = 0; i < context.input_count(); ++i) {
            if (context.input(i).dims[params.axis] == output.dims[params.axis]) {
                context.set_view(0, i, 0);
            }
        }
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        std::byte* to = context.output();
        for (int i = 0; i < context.input_count(); ++i) {
            const int64_t bytes = context.input_layout(i).shape[params.axis] * params.step_bytes;
            copy_rows(context.workers(), to, context.input(i), {params.rows, bytes, params.row_bytes}, bytes);
            to += bytes;
        }
    }

private:
    static constexpr bool is_positive(Dim size) { return size.is_known() && size.value() > 0; }

    /// The output has the sizes of an operand whose length along the axis is `leading`: one that is sure to have
    /// elements, if there is one. The free sizes of any other may turn out not to count.
    static constexpr bool merge_sizes(InferContext& context, int index, int joined_axis, Dim leading) {
        const TensorInfo& part = context.input(index);
        Dims& dims = context.output().dims;
        bool fits = !part.ranked || part.rank() == dims.size();
        if (fits && part.ranked && part.dims[joined_axis] == 0) {
            return true;
        }
        for (int axis = 0; fits && axis < dims.size(); ++axis) {
            const Dim size = part.ranked ? part.dims[axis] : Dim::unknown();
            fits = axis == joined_axis || !differ(dims[axis], size);
            if (fits && !dims[axis].is_known() && dims[axis] != size && (size.is_known() || !is_positive(leading))) {
                dims[axis] = size.is_known() ? size : Dim::unknown();
            }
        }
        return fits || context.fail("cannot join ", dims, " and ", part.dims, " along axis ", joined_axis);
    }

    static constexpr void join_values(InferContext& context, int axis) {
        TensorInfo& output = context.output();
        bool has_any = false;
        for (int i = 0; i < context.input_count(); ++i) {
            has_any = has_any || context.input(i).has_values;
        }
        if (!has_any || !output.carry_values() || output.values.empty()) {
            return;
        }
        const int64_t inner = output.count(axis + 1).value();
        const int64_t rows = output.count(0, axis).value();
        int64_t at = 0;
        for (int64_t row = 0; row < rows; ++row) {
            for (int i = 0; i < context.input_count(); ++i) {
                const TensorInfo& part = context.input(i);
                const int64_t length = part.dims[axis].value() * inner;
                for (int64_t k = 0; part.has_values && k < length; ++k) {
                    output.values[at + k] = part.values[row * length + k];
                }
                at += length;
            }
        }
    }
};

}  // namespace onnxlite::detail::builtin
