// Split.
#pragma once

#include "onnxlite/ops/shape/concat.hpp"
#include "onnxlite/ops/shared/complete_outputs.hpp"

namespace onnxlite::detail::builtin {

struct Split {
    static constexpr Schema schema{
        .name = "Split",
        .inputs = "input:T split:U?",
        .outputs = "first:T outputs:T*",
        .attributes = "axis:int split:ints@-12 num_outputs:int@18-",
        .types = {types::tensors, DataType::Int64 | types::floats},  // Opset 1 gives the lengths in the data's type.
        .family = OpFamily::Movement,
    };

    using Params = JoinedRows;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        int axis = 0;
        if (!context.resolve_axis(context.attributes().integer("axis"), data.rank(), axis) ||
            !check_parts(context, data.dims[axis])) {
            return false;
        }
        Dim start = 0;
        for (int i = 0; i < context.output_count(); ++i) {
            const Dim length = length_of(context, i, data.dims[axis]);
            if (length.is_known() && length.value() < 0) {
                return context.fail("part ", i, " of ", data.dims[axis], " would have the length ", length);
            }
            TensorInfo& part = context.output(i);
            part.set_shape(data.dims);
            part.dims[axis] = length;
            take_values(data, axis, start, part);
            start = start + length;
        }
        const bool has_overflowed = !start.is_known() && has_lengths(context) && lengths(context).is_known();
        return (!has_overflowed && !differ(start, data.dims[axis])) ||
               context.fail("its parts add up to ", start, ", but axis ", axis, " of ", data.dims, " is to be split");
    }

    /// Gives an output that is left out a value, since `run` finds each part from the sizes of those before it.
    static constexpr bool expand(Rewriter& rewriter) { return complete_outputs(rewriter, rewriter.output_count()); }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = Params::of(context.input(), accepted_axis(context.attributes(), context.input().rank()));
        int64_t offset = 0;
        for (int i = 0; params.rows == 1 && i < context.output_count(); ++i) {
            context.set_view(i, 0, offset);
            offset += context.output(i).dims[params.axis].value() * params.step_bytes;
        }
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const std::byte* from = context.input();
        for (int i = 0; i < context.output_count(); ++i) {
            const int64_t bytes = context.output_layout(i).shape[params.axis] * params.step_bytes;
            copy_rows(context.workers(), context.output(i), from, {params.rows, params.row_bytes, bytes}, bytes);
            from += bytes;
        }
    }

private:
    static constexpr IntList lengths(const NodeContext& context) { return context.int_list(1, "split"); }
    static constexpr bool has_lengths(const NodeContext& context) { return lengths(context).size() != 0; }

    ONNXLITE_COLD static constexpr bool check_parts(const NodeContext& context, Dim total) {
        const int parts = context.output_count();
        if (has_lengths(context)) {
            const int64_t given = lengths(context).size();
            return given < 0 || given == parts || context.fail("it has ", given, " lengths for ", parts, " outputs");
        }
        if (context.attributes().integer("num_outputs", parts) != parts) {
            return context.invalid("num_outputs is ", context.attributes().integer("num_outputs"), ", but it has ",
                                   parts, " outputs");
        }
        return context.version() >= 18 || !differ(total % parts, 0) ||
               context.fail("cannot split ", total, " into ", parts, " equal parts");
    }

    /// Without lengths, the last part is the one that may be shorter.
    static constexpr Dim length_of(const NodeContext& context, int index, Dim total) {
        if (has_lengths(context)) {
            return context.has_input(1) ? whole_value(context.input(1), index) : lengths(context)[index];
        }
        const int last = context.output_count() - 1;
        const Dim length = (total + last) / (last + 1);
        return index < last ? length : total - length * last;
    }

    static constexpr void take_values(const TensorInfo& data, int axis, Dim start, TensorInfo& part) {
        const Dim end = start + part.dims[axis];
        if (!data.has_values || !end.is_known() || end.value() > data.dims[axis].value() || !part.carry_values()) {
            return;
        }
        const int64_t inner = data.count(axis + 1).value();
        const int64_t length = part.dims[axis].value() * inner;
        for (int64_t i = 0; i < static_cast<int64_t>(part.values.size()); ++i) {
            part.values[i] = data.values[(i / length * data.dims[axis].value() + start.value()) * inner + i % length];
        }
    }
};

}  // namespace onnxlite::detail::builtin
