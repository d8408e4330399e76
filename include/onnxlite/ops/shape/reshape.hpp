// Reshape.
#pragma once

#include "onnxlite/ops/shared/same_bytes.hpp"

namespace onnxlite::detail::builtin {

struct Reshape : SameBytes {
    static constexpr Schema schema{
        .name = "Reshape",
        .inputs = "data:T shape:int64?",
        .outputs = "reshaped:T",
        .attributes = "allowzero:int@14- shape:ints@-4",
        .types = {types::tensors},
        .any_rank = true,
        .reshapes = true,
        .selects = true,
        .family = OpFamily::Movement,
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const IntList target = context.int_list(1, "shape");
        if (!target.is_present()) {
            return context.invalid("it has no shape");
        }
        TensorInfo& output = context.output();
        if (target.size() < 0) {
            return true;
        }
        output.set_rank(target.size());
        int free_axis = none;
        for (int axis = 0; axis < output.rank(); ++axis) {
            if (target[axis] == -1 && std::exchange(free_axis, axis) != none) {
                return context.fail("its shape has more than one -1");
            }
            if (!read_size(context, target[axis], axis)) {
                return false;
            }
        }
        return (free_axis == none || solve_free_axis(context, free_axis)) && check_count(context) &&
               keep_values(context);
    }

private:
    ONNXLITE_COLD static constexpr bool read_size(InferContext& context, Dim given, int axis) {
        const TensorInfo& data = context.input();
        const bool zero_copies = !context.attributes().flag("allowzero");
        const Dim same = data.ranked && axis < data.rank() ? data.dims[axis] : Dim::unknown();
        if (given == 0 && zero_copies && data.ranked && axis >= data.rank()) {
            return context.fail("its shape copies dimension ", axis, " of ", data.dims);
        }
        if (given.is_known() && given.value() < -1) {
            return context.fail("its shape has the size ", given);
        }
        // A symbol that turns out to be 0 copies the input's size, which need not be 0.
        const bool may_copy = zero_copies && given.is_symbol() && given != same;
        context.output().dims[axis] = given == 0 && zero_copies ? same : (may_copy ? Dim::unknown() : given);
        return true;
    }

    /// Cancels the symbols and zeros that both sides have, so that a free or empty batch does not hide the others.
    ONNXLITE_COLD static constexpr bool solve_free_axis(InferContext& context, int free_axis) {
        TensorInfo rest;
        rest.set_shape_like(context.input());
        Dims& dims = context.output().dims;
        Dim taken = 1;
        for (int axis = 0; axis < dims.size(); ++axis) {
            if (axis != free_axis && !cancel(rest.dims, dims[axis])) {
                taken = taken * dims[axis];
            }
        }
        const Dim count = rest.count();
        dims[free_axis] = count.is_known() ? count / taken : sole_symbol(rest, taken);
        if (taken == 0 || differ(count % taken, 0)) {
            return context.fail("cannot reshape ", context.input().dims, " (", context.input().count(),
                                " elements): they do not divide by ", taken);
        }
        return true;
    }

    /// What is left of the sizes once their numbers are divided by `taken`, if that is one symbol.
    static constexpr Dim sole_symbol(const TensorInfo& rest, Dim taken) {
        Dim numbers = rest.ranked ? Dim(1) : Dim::unknown();
        Dim symbols = 1;
        for (const Dim dim : rest.dims) {
            Dim& product = dim.is_known() ? numbers : symbols;
            product = product * dim;
        }
        return numbers == taken ? symbols : symbols * numbers / taken;
    }

    static constexpr bool cancel(Dims& dims, Dim size) {
        for (Dim& dim : dims) {
            if ((size.is_symbol() || size == 0) && dim == size) {
                dim = 1;
                return true;
            }
        }
        return false;
    }

    ONNXLITE_COLD static constexpr bool check_count(InferContext& context) {
        return !differ(context.input().count(), context.output().count()) ||
               context.fail("cannot reshape ", context.input().dims, " (", context.input().count(), " elements) to ",
                            context.output().dims);
    }
};

}  // namespace onnxlite::detail::builtin
