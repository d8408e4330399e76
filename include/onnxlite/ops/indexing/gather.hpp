// Gather.
#pragma once

#include "onnxlite/ops/indexing/gather_nd.hpp"
#include "onnxlite/ops/shape/slice.hpp"

namespace onnxlite::detail::builtin {

struct Gather {
    static constexpr Schema schema{
        .name = "Gather",
        .inputs = "data:T indices:index",
        .outputs = "output:T",
        .attributes = "axis:int",
        .types = {types::tensors},
        .unaligned = 1,
        .selects = true,
        .family = OpFamily::Movement,
    };

    /// The data is `rows` times `size` units.
    struct Params {
        int64_t rows = 0;
        int64_t size = 0;
        int64_t unit = 0;
        int64_t first = 0;  ///< For `Run`: the first index.
    };

    using Companions = OpSet<Slice>;

    struct Scattered {};
    struct Run {};  ///< The indices are known, and consecutive.
    using Kernels = TypeList<Scattered, Run>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        const TensorInfo& indices = context.input(1);
        int axis = 0;
        if (!context.resolve_axis(context.attributes().integer("axis"), data.rank(), axis)) {
            return false;
        }
        TensorInfo& output = context.output();
        output.set_rank(0);
        for (int i = 0; i < data.rank(); ++i) {
            if (i == axis) {
                output.dims.append(indices.dims);
            } else {
                output.dims.push_back(data.dims[i]);
            }
        }
        const bool is_carried = data.has_values && indices.is_known() && output.carry_values();
        return !is_carried || pick_values(context, axis);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        const int axis = accepted_axis(context.attributes(), shape.rank());
        params = {shape.count(0, axis), shape[axis], shape.count(axis + 1) * bytes_per_element(context.input().type),
                  first_of_run(context.input(1), shape[axis])};
        if (params.first < 0) {
            return true;
        }
        context.use_kernel<Gather, Run>();
        if (params.rows == 1 || context.input(1).count() == params.size) {
            context.set_view(0, 0, params.first * params.unit);
        }
        return true;
    }

    template <class Kernel>
    static bool run(const Params& params, const RunContext& context) {
        const int64_t count = context.input_layout(1).count;
        if constexpr (std::is_same_v<Kernel, Run>) {
            copy_rows(context.workers(), context.output(), context.input() + params.first * params.unit,
                      {params.rows, params.size * params.unit, count * params.unit}, count * params.unit);
        } else {
            if (!check_indices(context, params.size)) {
                return false;
            }
            const bool splits_rows = params.rows >= count || params.rows >= 16;
            const int64_t cost = (splits_rows ? count : params.rows) * (params.unit + 4) * copy_cost_per_byte;
            const auto pick_part = params.unit == 4 ? pick<4> : pick<0>;
            context.workers().for_ranges(splits_rows ? params.rows : count, cost, [&](int64_t begin, int64_t end, int) {
                const Span part{begin, end};
                pick_part(params, context, splits_rows ? part : Span{0, params.rows},
                          splits_rows ? Span{0, count} : part);
            });
        }
        return true;
    }

private:
    static constexpr bool pick_values(InferContext& context, int axis) {
        const TensorInfo& data = context.input();
        const Vector<Dim>& indices = context.input(1).values;
        const int64_t size = data.dims[axis].value();
        const int64_t inner = data.count(axis + 1).value();
        Vector<Dim>& values = context.output().values;
        for (int64_t row = 0, at = 0; at < static_cast<int64_t>(values.size()); ++row) {
            for (const Dim index : indices) {
                if (!check_index(context, index.value(), size)) {
                    return false;
                }
                const int64_t start = (row * size + index.value() + (index.value() < 0 ? size : 0)) * inner;
                for (int64_t i = 0; i < inner; ++i) {
                    values[at++] = data.values[start + i];
                }
            }
        }
        return true;
    }

    /// The first of known indices that count up inside the axis, or -1.
    static constexpr int64_t first_of_run(const TensorInfo& indices, int64_t size) {
        if (!indices.is_known()) {
            return -1;
        }
        const int64_t given = indices.values[0].value();
        const int64_t first = given < 0 ? given + size : given;
        const auto count = static_cast<int64_t>(indices.values.size());
        bool is_run = first >= 0 && first <= size - count;
        for (int64_t i = 1; is_run && i < count; ++i) {
            is_run = indices.values[i] == given + i;
        }
        return is_run ? first : -1;
    }

    struct Span {
        int64_t begin;
        int64_t end;
    };

    /// `Unit` is the size of a unit, or 0 for any. Indices are resolved a block at a time, once for all the rows.
    template <int64_t Unit>
    static void pick(const Params& params, const RunContext& context, Span rows, Span columns) {
        constexpr int64_t block = ONNXLITE_HAS_OS ? 256 : 8;
        const GivenIndices indices(context, 1);
        const int64_t unit = Unit != 0 ? Unit : params.unit;
        const int64_t count = context.input_layout(1).count;
        for (int64_t first = columns.begin; first < columns.end; first += block) {
            int64_t offsets[block];
            const int64_t length = std::min(block, columns.end - first);
            for (int64_t i = 0; i < length; ++i) {
                offsets[i] = indices.resolved(first + i, params.size) * unit;
            }
            for (int64_t row = rows.begin; row < rows.end; ++row) {
                std::byte* to = context.output() + (row * count + first) * unit;
                const std::byte* from = context.input() + row * params.size * unit;
                for (int64_t i = 0; i < length; ++i) {
                    copy_run(to + i * unit, from + offsets[i], unit);
                }
            }
        }
    }
};

}  // namespace onnxlite::detail::builtin
