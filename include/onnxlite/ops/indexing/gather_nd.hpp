// GatherND, and what it shares with ScatterND: tuples of indices that each stand for a contiguous slice.
#pragma once

#include "onnxlite/ops/indexing/indices.hpp"

namespace onnxlite::detail {

/// Finds, for each tuple of the second input, the slice of the first that it stands for.
struct SliceAddresses {
    Shape sizes;  ///< Of the axes that a tuple indexes.
    int64_t batches = 0;
    int64_t tuples = 0;  ///< In each batch.
    int64_t slice_bytes = 0;

    /// Gives `slices` the shape of all the slices together, or leaves its rank unknown.
    ONNXLITE_COLD static constexpr bool infer(const NodeContext& context, int64_t batch_dims, TensorInfo& slices) {
        const TensorInfo& data = context.input();
        const TensorInfo& indices = context.input(1);
        const Dim depth = indices.rank() > 0 ? indices.dims.back() : Dim(0);
        bool fits = batch_dims >= 0 && batch_dims < indices.rank() && batch_dims <= data.rank() &&
                    (!depth.is_known() || depth.value() <= data.rank() - batch_dims);
        for (int axis = 0; fits && axis < batch_dims; ++axis) {
            fits = !differ(data.dims[axis], indices.dims[axis]);
        }
        if (!fits) {
            return context.fail("indices of shape ", indices.dims, " do not fit the data's ", data.dims, " with ",
                                batch_dims, " batch axes");
        }
        if (depth.is_known()) {
            slices.set_shape(indices.dims);
            slices.dims.pop_back();
            for (int64_t axis = batch_dims + depth.value(); axis < data.rank(); ++axis) {
                slices.dims.push_back(data.dims[axis]);
            }
        }
        return true;
    }

    ONNXLITE_COLD constexpr void plan(const PlanContext& context, int batch_dims) {
        const Shape shape = context.input_shape();
        const Shape indices = context.input_shape(1);
        for (int axis = 0; axis < indices.back(); ++axis) {
            sizes.push_back(shape[batch_dims + axis]);
        }
        batches = shape.count(0, batch_dims);
        tuples = indices.count(batch_dims, indices.rank() - 1);
        slice_bytes = shape.count(batch_dims + sizes.rank()) * bytes_per_element(context.input().type);
    }

    /// Calls `visit(position, byte offset in the data)` for each tuple, in order, until one is out of range.
    bool for_each(const RunContext& context, const auto& visit, int indices_input = 1) const {
        const GivenIndices indices(context, indices_input);
        int64_t next = 0;
        for (int64_t batch = 0; batch < batches; ++batch) {
            for (int64_t tuple = 0; tuple < tuples; ++tuple) {
                int64_t slice = batch;
                for (const int64_t size : sizes) {
                    if (!check_index(context, indices[next], size)) {
                        return false;
                    }
                    slice = slice * size + indices.resolved(next++, size);
                }
                visit(batch * tuples + tuple, slice * slice_bytes);
            }
        }
        return true;
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct GatherND {
    static constexpr Schema schema{
        .name = "GatherND",
        .since = 11,
        .inputs = "data:T indices:index",
        .outputs = "output:T",
        .attributes = "batch_dims:int@12-",
        .types = {types::tensors},
        .unaligned = 1,
        .family = OpFamily::Movement,
    };

    using Params = SliceAddresses;

    static constexpr bool infer(InferContext& context) {
        return Params::infer(context, context.attributes().integer("batch_dims"), context.output());
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.plan(context, static_cast<int>(context.attributes().integer("batch_dims")));
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        std::byte* to = context.output();
        const std::byte* from = context.input();
        const int64_t bytes = params.slice_bytes;
        return params.for_each(context, [=](int64_t i, int64_t at) { copy_run(to + i * bytes, from + at, bytes); });
    }
};

}  // namespace onnxlite::detail::builtin
