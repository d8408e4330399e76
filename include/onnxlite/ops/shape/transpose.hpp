// Transpose.
#pragma once

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/shared/odometer.hpp"

namespace onnxlite::ops {

struct Transpose {
    static constexpr Schema schema{
        .name = "Transpose",
        .inputs = "data:T",
        .outputs = "transposed:T",
        .attributes = "perm:ints",
        .types = {types::tensors},
    };

    struct Params {
        Shape strides;  ///< Of the input, along each axis of the output.
    };

    /// For each axis of the output, the axis of the input.
    static constexpr Shape permutation(const Attributes& attributes, int rank) {
        Shape perm = attributes.ints("perm");
        for (int axis = 0; attributes.ints("perm").empty() && axis < rank; ++axis) {
            perm.push_back(rank - 1 - axis);
        }
        return perm;
    }

    static constexpr bool infer(InferContext& context) {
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
        context.output().set_shape(dims);
        return (perm.rank() == data.rank() && !perm.overflowed() && std::popcount(seen) == data.rank()) ||
               context.fail("perm ", perm, " is no permutation of the axes of ", data.dims);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape strides = context.input_shape().strides();
        for (const int64_t axis : permutation(context.attributes(), strides.rank())) {
            params.strides.push_back(strides[axis]);
        }
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const auto size = static_cast<int64_t>(element_size(context.input_layout().type));
        std::byte* out = context.output();
        Shape position = origin_of(params.strides);
        do {
            copy_bytes(out, context.input() + offset_of(position, params.strides) * size, size);
            out += size;
        } while (advance(position, context.output_layout().shape));
    }
};

}  // namespace onnxlite::ops
