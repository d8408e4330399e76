// Transpose.
#pragma once

#include "onnxlite/ops/shared/strided_move.hpp"

namespace onnxlite::detail::builtin {

struct Transpose : StridedMove<> {
    static constexpr Schema schema{
        .name = "Transpose",
        .inputs = "data:T",
        .outputs = "transposed:T",
        .attributes = "perm:ints",
        .types = {types::tensors},
        .unaligned = 1,
        .selects = true,
        .family = OpFamily::Movement,
    };

    /// For each axis of the output, the axis of the input.
    ONNXLITE_COLD static constexpr Shape permutation(const Attributes& attributes, int rank) {
        Shape perm = attributes.ints("perm");
        const bool is_given = !perm.empty();
        for (int axis = 0; !is_given && axis < rank; ++axis) {
            perm.push_back(rank - 1 - axis);
        }
        return perm;
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        const Shape perm = permutation(context.attributes(), data.rank());
        uint32_t seen = 0;
        Dims dims;
        for (const int64_t axis : perm) {
            if (axis >= 0 && axis < data.rank()) {
                seen |= 1U << axis;
                dims.push_back(data.dims[axis]);
            }
        }
        if (perm.rank() != data.rank() || perm.overflowed() || std::popcount(seen) != data.rank()) {
            return context.fail("perm ", perm, " is no permutation of the axes of ", data.dims);
        }
        context.output().set_shape(dims);
        if (carries_values(context)) {
            Params copy;
            describe_copy(context, 1, copy);
            move_values(context, copy);
        }
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& copy) {
        describe_copy(context, bytes_per_element(context.input().type), copy);
        return choose_kernel(context, copy);
    }

private:
    ONNXLITE_COLD static constexpr void describe_copy(const NodeContext& context, int64_t element_bytes, Params& copy) {
        const Shape shape = context.input().shape();
        const Shape strides = byte_strides(shape, element_bytes);
        for (const int64_t axis : permutation(context.attributes(), shape.rank())) {
            copy.add_axis(shape[axis], strides[axis]);
        }
        copy.finish(element_bytes);
    }
};

}  // namespace onnxlite::detail::builtin
