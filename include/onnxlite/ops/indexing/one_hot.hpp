// OneHot.
#pragma once

#include "onnxlite/ops/indexing/indices.hpp"

namespace onnxlite::detail::builtin {

struct Cast;

struct OneHot {
    static constexpr Schema schema{
        .name = "OneHot",
        .since = 9,
        .inputs = "indices:U depth:V values:T",
        .outputs = "output:T",
        .attributes = "axis:int",
        .types = {types::tensors, types::numbers, types::numbers},
        .family = OpFamily::Movement,
    };

    /// The output is `outer` by `depth` by `inner` elements.
    struct Params {
        int64_t outer = 0;
        int64_t depth = 0;
        int64_t inner = 0;
        int64_t lowest = 0;  ///< The lowest index that counts: negative ones do from opset 11.
    };

    using Companions = OpSet<Cast>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& indices = context.input();
        int axis = 0;
        if (!check_one_element(context, 1, "depth") ||
            !context.resolve_axis(context.attributes().integer("axis", -1), indices.rank() + 1, axis)) {
            return false;
        }
        context.output().set_shape(with_axis_inserted(indices.dims, axis, whole_value(context.input(1))));
        return !differ(context.input(2).count(), 2) ||
               context.fail("values has the shape ", context.input(2).dims, "; expected two elements");
    }

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        if (types::indices.contains(rewriter.input().type)) {
            return false;
        }
        const Vector<ValueId> inputs{rewriter.cast(rewriter.in(), DataType::Int64), rewriter.in(1), rewriter.in(2)};
        return rewriter.replace(rewriter.out(), rewriter.add_like(rewriter.node(), inputs, rewriter.attributes())[0]);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.output_shape();
        const int axis = accepted_axis(context.attributes(), shape.rank(), -1);
        params = {shape.count(0, axis), shape[axis], shape.count(axis + 1), context.version() < 11 ? 0 : -shape[axis]};
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const GivenIndices indices(context, 0);
        const int64_t bytes = bytes_per_element(context.output_layout().type);
        const std::byte* on_value = context.input(2) + bytes;
        fill_units(context.output(), context.input(2), bytes, context.output_layout().count);
        for (int64_t row = 0, at = 0; row < params.outer; ++row) {
            for (int64_t column = 0; column < params.inner; ++column, ++at) {
                if (indices[at] >= params.lowest && indices[at] < params.depth) {
                    const int64_t hot = row * params.depth + indices.resolved(at, params.depth);
                    copy_run(context.output() + (hot * params.inner + column) * bytes, on_value, bytes);
                }
            }
        }
    }
};

}  // namespace onnxlite::detail::builtin
