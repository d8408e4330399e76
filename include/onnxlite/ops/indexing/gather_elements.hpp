// GatherElements, and what it shares with ScatterElements: indices that replace one coordinate of each position.
#pragma once

#include "onnxlite/ops/indexing/indices.hpp"
#include "onnxlite/ops/shared/odometer.hpp"

namespace onnxlite::detail {

/// Finds, for each element of the second input, the element of the first that it stands for.
struct ElementAddresses {
    Shape rows;         ///< The shape of the indices without its last axis.
    Shape row_strides;  ///< In the data, in bytes; 0 along the indexed axis.
    int64_t columns = 0;
    int64_t column_stride = 0;
    int64_t size = 0;  ///< Of the indexed axis.
    int64_t index_stride = 0;
    int64_t element_bytes = 0;

    ONNXLITE_COLD static constexpr bool check(const NodeContext& context) {
        const TensorInfo& data = context.input();
        const TensorInfo& indices = context.input(1);
        int axis = 0;
        if (!context.resolve_axis(context.attributes().integer("axis"), data.rank(), axis)) {
            return false;
        }
        bool fits = indices.rank() == data.rank();
        for (int i = 0; fits && i < data.rank(); ++i) {
            const Dim spare = data.dims[i] - indices.dims[i];
            fits = i == axis || !spare.is_known() || spare.value() >= 0;
        }
        return fits || context.fail("indices of shape ", indices.dims, " do not fit the data's ", data.dims);
    }

    ONNXLITE_COLD constexpr void plan(const PlanContext& context) {
        const Shape shape = context.input_shape();
        const int axis = accepted_axis(context.attributes(), shape.rank());
        element_bytes = bytes_per_element(context.input().type);
        size = shape[axis];
        row_strides = byte_strides(shape, element_bytes);
        index_stride = std::exchange(row_strides[axis], 0);
        column_stride = row_strides.back();
        rows = context.input_shape(1);
        columns = rows.back();
        rows.pop_back();
    }

    /// Calls `visit(position, byte offset in the data)` for each index, in order, until one is out of range.
    bool for_each(const RunContext& context, const auto& visit) const {
        const GivenIndices indices(context, 1);
        const int64_t count = context.input_layout(1).count;
        const ElementAddresses own = *this;  // No store of `visit` can change a local.
        Shape row = origin_of(rows);
        for (int64_t first = 0; first < count; first += own.columns) {
            const int64_t start = offset_of(row, row_strides);
            for (int64_t column = 0; column < own.columns; ++column) {
                int64_t index = indices[first + column];
                if (static_cast<uint64_t>(index) >= static_cast<uint64_t>(own.size)) [[unlikely]] {
                    if (!check_index(context, index, own.size)) {
                        return false;
                    }
                    index += own.size;
                }
                visit(first + column, start + column * own.column_stride + index * own.index_stride);
            }
            advance(row, rows);
        }
        return true;
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct GatherElements {
    static constexpr Schema schema{
        .name = "GatherElements",
        .since = 11,
        .inputs = "data:T indices:index",
        .outputs = "output:T",
        .attributes = "axis:int",
        .types = {types::tensors},
        .unaligned = 1,
        .family = OpFamily::Movement,
    };

    using Params = ElementAddresses;

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape(context.input(1).dims);
        return Params::check(context);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.plan(context);
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        std::byte* to = context.output();
        const std::byte* from = context.input();
        const int64_t bytes = params.element_bytes;
        if (bytes == 4) {
            return params.for_each(context, [=](int64_t i, int64_t at) { std::memcpy(to + i * 4, from + at, 4); });
        }
        return params.for_each(context, [=](int64_t i, int64_t at) { copy_run(to + i * bytes, from + at, bytes); });
    }
};

}  // namespace onnxlite::detail::builtin
