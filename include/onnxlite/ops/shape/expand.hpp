// Expand, Tile and ConstantOfShape: operators that repeat their input.
#pragma once

#include "onnxlite/ops/shape/reshape.hpp"
#include "onnxlite/ops/shared/broadcast.hpp"
#include "onnxlite/ops/shared/given_numbers.hpp"
#include "onnxlite/ops/shared/strided_move.hpp"

namespace onnxlite::detail {

/// The elements of an input, whose number must be known, as sizes.
ONNXLITE_COLD constexpr bool read_given_sizes(const NodeContext& context, int index, Dims& dims) {
    const IntList sizes = context.int_list(index);
    if (sizes.size() > max_rank) {
        return context.report(Error(ErrorCode::LimitExceeded, "its output has more than ", max_rank, " dimensions"));
    }
    for (int64_t i = 0; i < sizes.size(); ++i) {
        if (sizes[i].is_known() && sizes[i].value() < 0) {
            return context.fail("it is given the size ", sizes[i]);
        }
        dims.push_back(sizes[i]);
    }
    return true;
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Expand : StridedMove<> {
    static constexpr Schema schema{
        .name = "Expand",
        .since = 8,
        .inputs = "input:T shape:int64",
        .outputs = "output:T",
        .types = {types::tensors},
        .family = OpFamily::Movement,
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        if (context.int_list(1).size() < 0) {
            return true;
        }
        Dims dims;
        if (!read_given_sizes(context, 1, dims) || !broadcast_into(context, dims, context.input().dims)) {
            return false;
        }
        context.output().set_shape(dims);
        // With its elements known the node would be folded away, and sizes that are yet to come never checked.
        if (context.int_list(1).is_known() && carries_values(context)) {
            Params copy;
            describe_copy(context.input().shape(), context.output().shape(), 1, copy);
            move_values(context, copy);
        }
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& copy) {
        // The input alone can settle the output's shape, but the given sizes still have to be checked against it.
        if (!context.int_list(1).is_known()) {
            return context.defer();
        }
        describe_copy(context.input_shape(), context.output_shape(), bytes_per_element(context.input().type), copy);
        return choose_kernel(context, copy);
    }

private:
    ONNXLITE_COLD static constexpr void describe_copy(const Shape& from, const Shape& to, int64_t element_bytes,
                                                      Params& copy) {
        const Shape strides = broadcast_strides(from, to.rank());
        for (int axis = 0; axis < to.rank(); ++axis) {
            copy.add_axis(to[axis], strides[axis] * element_bytes);
        }
        copy.finish(element_bytes);
    }
};

/// Each axis takes two loops: one over the repeats, one over the elements.
struct Tile : StridedMove<2 * max_rank> {
    static constexpr Schema schema{
        .name = "Tile",
        .inputs = "input:T repeats:U axis:U?",
        .outputs = "output:T",
        .types = {types::tensors, DataType::Int64 | types::floats},  // Opset 1 counts in the data's type.
        .family = OpFamily::Movement,
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        Dims repeats;
        if (!(context.has_input(2) ? read_one_repeat(context, repeats) : read_repeats(context, repeats))) {
            return false;
        }
        TensorInfo& output = context.output();
        output.set_rank(data.rank());
        for (int axis = 0; axis < data.rank(); ++axis) {
            if (repeats[axis].is_known() && repeats[axis].value() < 0) {
                return context.fail("it cannot repeat ", repeats[axis], " times");
            }
            output.dims[axis] = data.dims[axis] * repeats[axis];
        }
        if (carries_values(context)) {
            Params copy;
            describe_copy(data.shape(), output.shape(), 1, copy);
            move_values(context, copy);
        }
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& copy) {
        describe_copy(context.input_shape(), context.output_shape(), bytes_per_element(context.input().type), copy);
        return choose_kernel(context, copy);
    }

private:
    static constexpr bool read_repeats(const NodeContext& context, Dims& repeats) {
        const int rank = context.input().rank();
        for (int axis = 0; axis < rank; ++axis) {
            repeats.push_back(whole_value(context.input(1), axis));
        }
        return !differ(context.input(1).count(), rank) ||
               context.fail("it has ", context.input(1).count(), " repeats for the shape ", context.input().dims);
    }

    /// Opset 1 repeats along one axis.
    static constexpr bool read_one_repeat(const NodeContext& context, Dims& repeats) {
        const Dim given = whole_value(context.input(2));
        repeats.resize(context.input().rank(), given.is_known() ? Dim(1) : Dim::unknown());
        int axis = 0;
        if (!check_one_element(context, 1, "tiles") || !check_one_element(context, 2, "axis") ||
            (given.is_known() && !context.resolve_axis(given.value(), repeats.size(), axis))) {
            return false;
        }
        repeats[axis] = given.is_known() ? whole_value(context.input(1)) : Dim::unknown();
        return true;
    }

    ONNXLITE_COLD static constexpr void describe_copy(const Shape& from, const Shape& to, int64_t element_bytes,
                                                      Params& copy) {
        const Shape strides = byte_strides(from, element_bytes);
        for (int axis = 0; axis < to.rank(); ++axis) {
            copy.add_axis(to[axis] / from[axis], 0);
            copy.add_axis(from[axis], strides[axis]);
        }
        copy.finish(element_bytes);
    }
};

/// Becomes an Expand of its value.
struct ConstantOfShape {
    static constexpr Schema schema{
        .name = "ConstantOfShape",
        .since = 9,
        .inputs = "input:int64",
        .outputs = "output:T",
        .attributes = "value:tensor",
        .types = {types::tensors},
        .family = OpFamily::Movement,
    };

    using Companions = OpSet<Expand, Reshape>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& value = context.tensor_attribute("value");
        const bool is_given = value.type != DataType::Undefined;
        if (is_given && value.count() != 1) {
            return context.invalid("its value has the shape ", value.dims, "; expected one element");
        }
        TensorInfo& output = context.output();
        output.type = is_given ? value.type : DataType::Float;
        output.ranked = context.int_list(0).size() >= 0;
        return read_given_sizes(context, 0, output.dims);
    }

    static constexpr bool expand(Rewriter& rewriter) {
        const Attribute* given = rewriter.attributes().find("value");
        const ValueId value = given != nullptr ? rewriter.add("Reshape", {given->tensor, rewriter.ints({})})
                                               : rewriter.number(DataType::Float, 0);
        return rewriter.replace(rewriter.out(), rewriter.add("Expand", {value, rewriter.in()}));
    }
};

}  // namespace onnxlite::detail::builtin
