// Slice.
#pragma once

#include "onnxlite/ops/shared/given_numbers.hpp"
#include "onnxlite/ops/shared/strided_move.hpp"

namespace onnxlite::detail::builtin {

struct Slice : StridedMove<> {
    static constexpr Schema schema{
        .name = "Slice",
        .inputs = "data:T starts:index? ends:index? axes:index? steps:index?",
        .outputs = "output:T",
        .attributes = "starts:ints@-9 ends:ints@-9 axes:ints@-9",
        .types = {types::tensors},
        .selects = true,
        .family = OpFamily::Movement,
    };

    /// What is taken of one axis.
    struct Part {
        Dim start;
        Dim step;
        Dim size;
    };

    using Parts = InlineVector<Part, max_rank>;

    /// One part for each axis of a ranked input, or a refusal.
    ONNXLITE_COLD static constexpr bool read_parts(const NodeContext& context, Parts& parts) {
        const TensorInfo& data = context.input();
        const IntList starts = context.int_list(1, "starts");
        const IntList ends = context.int_list(2, "ends");
        const IntList given_axes = context.int_list(3, "axes");
        const IntList steps = context.int_list(4);
        if (!starts.is_present() || !ends.is_present()) {
            return context.invalid("it lacks starts or ends");
        }
        if (!given_axes.is_known() || starts.size() < 0) {
            parts.resize(data.rank(), {Dim::unknown(), Dim::unknown(), Dim::unknown()});
            return true;
        }
        Shape axes;
        if (!resolve_axes_or_first(context, given_axes, data.rank(), starts.size(), axes)) {
            return false;
        }
        for (const IntList& list : {starts, ends, steps}) {
            if (list.is_present() && list.size() >= 0 && list.size() != axes.size()) {
                return context.fail("it has ", list.size(), " starts, ends or steps for ", axes.size(), " axes");
            }
        }
        for (const Dim size : data.dims) {
            parts.push_back({0, 1, size});
        }
        for (int i = 0; i < axes.size(); ++i) {
            const Dim step = steps.is_present() ? steps[i] : Dim(1);
            if (step == 0) {
                return context.fail("a step is 0");
            }
            parts[axes[i]] = part_of(data.dims[axes[i]], starts[i], ends[i], step);
        }
        return true;
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        Parts parts;
        if (!read_parts(context, parts)) {
            return false;
        }
        TensorInfo& output = context.output();
        output.set_rank(parts.size());
        for (int axis = 0; axis < parts.size(); ++axis) {
            output.dims[axis] = parts[axis].size;
        }
        if (carries_values(context)) {
            Params copy;
            describe_copy(context, parts, 1, copy);
            move_values(context, copy);
        }
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& copy) {
        Parts parts;
        read_parts(context, parts);
        describe_copy(context, parts, bytes_per_element(context.input().type), copy);
        return choose_kernel(context, copy);
    }

private:
    /// Exporters write one of the largest integers for "to the end".
    static constexpr bool is_beyond_any_size(Dim end) { return end.is_known() && end.value() >= max_elements; }

    static constexpr int64_t clamped(int64_t index, int64_t size, int64_t low, int64_t high) {
        index = index < 0 ? index + size : index;
        return index < low ? low : (index > high ? high : index);
    }

    /// The last few of a stream's frames, or all but those. `count` is negative, and the axis is sure to be that long.
    static constexpr bool counts_back(Dim dim, Dim count) {
        return dim.is_frames() && count.is_known() && count.value() < 0 && (dim + count).is_frames();
    }

    /// A part of a known axis whose size is known is known entirely.
    static constexpr Part part_of(Dim dim, Dim start, Dim end, Dim step) {
        if (start == 0 && step == 1 && (end == dim || is_beyond_any_size(end))) {
            return {0, 1, dim};
        }
        if (dim == 0) {
            return {0, 1, 0};
        }
        if (step == 1 && counts_back(dim, start) && is_beyond_any_size(end)) {
            return {dim + start, 1, -start.value()};
        }
        if (step == 1 && start == 0 && counts_back(dim, end)) {
            return {0, 1, dim + end};
        }
        if (!dim.is_known() || !start.is_known() || !end.is_known() || !step.is_known()) {
            return {Dim::unknown(), step, Dim::unknown()};
        }
        const int64_t size = dim.value();
        const bool is_forward = step.value() > 0;
        const int64_t first = clamped(start.value(), size, 0, is_forward ? size : size - 1);
        const int64_t last = clamped(end.value(), size, is_forward ? 0 : -1, is_forward ? size : size - 1);
        const int64_t span = is_forward ? last - first : first - last;
        const int64_t stride = std::clamp(step.value(), -size, size);
        return {first, stride, span > 0 ? divide_up(span, is_forward ? stride : -stride) : 0};
    }

    static constexpr void describe_copy(const NodeContext& context, const Parts& parts, int64_t element_bytes,
                                        Params& copy) {
        const Shape strides = byte_strides(context.input().shape(), element_bytes);
        for (int axis = 0; axis < parts.size(); ++axis) {
            copy.offset += parts[axis].start.value() * strides[axis];
            copy.add_axis(parts[axis].size.value(), parts[axis].step.value() * strides[axis]);
        }
        copy.finish(element_bytes);
    }
};

}  // namespace onnxlite::detail::builtin
