// ScatterElements, its earlier name Scatter, and ScatterND. Of two updates to one place, the later one comes last.
#pragma once

#include "onnxlite/ops/indexing/gather_elements.hpp"
#include "onnxlite/ops/indexing/gather_nd.hpp"
#include "onnxlite/ops/indexing/scatter_reduction.hpp"

namespace onnxlite::detail::builtin {

struct Cast;

struct ScatterElements : ScatterInto<ElementAddresses> {
    static constexpr Schema schema{
        .name = "ScatterElements",
        .since = 11,
        .inputs = "data:T indices:index updates:T",
        .outputs = "output:T",
        .attributes = "axis:int reduction:string@16-",
        .types = {types::tensors},
        .family = OpFamily::Movement,
    };

    using Companions = OpSet<Cast>;

    static constexpr bool infer(InferContext& context) {
        return ElementAddresses::check(context) && infer_scatter(context, context.input(1));
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.addresses.plan(context);
        return plan_scatter(context, params, params.addresses.element_bytes);
    }
};

struct Scatter {
    static constexpr Schema schema{
        .name = "Scatter",
        .since = 9,
        .inputs = "data:T indices:index updates:T",
        .outputs = "output:T",
        .attributes = "axis:int",
        .types = {types::tensors},
        .family = OpFamily::Movement,
    };

    using Companions = OpSet<ScatterElements>;

    static constexpr bool infer(InferContext& context) { return ScatterElements::infer(context); }

    static constexpr bool expand(Rewriter& rewriter) {
        const int64_t axis = rewriter.attributes().integer("axis");
        return rewriter.replace(rewriter.out(),
                                rewriter.add("ScatterElements", rewriter.node().inputs, {{"axis", axis}}));
    }
};

struct ScatterND : ScatterInto<SliceAddresses> {
    static constexpr Schema schema{
        .name = "ScatterND",
        .since = 11,
        .inputs = "data:T indices:index updates:T",
        .outputs = "output:T",
        .attributes = "reduction:string@16-",
        .types = {types::tensors},
        .family = OpFamily::Movement,
    };

    using Companions = OpSet<Cast>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        TensorInfo updates;
        return SliceAddresses::infer(context, 0, updates) && infer_scatter(context, updates);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.addresses.plan(context, 0);
        return plan_scatter(context, params, params.addresses.slice_bytes);
    }
};

}  // namespace onnxlite::detail::builtin
