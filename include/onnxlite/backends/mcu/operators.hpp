// The operators of this back end. Their rules know every size, so each only hands a struct to its kernel.
#pragma once

#include "onnxlite/backends/mcu/kernels/elements.hpp"
#include "onnxlite/backends/mcu/kernels/layer.hpp"
#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail::mcu {

/// How far the input must lie after the output, if `rows` rows of that are written in turn, and each reads the input
/// from `stride` rows further on.
constexpr int64_t lead_for(const Layer& layer, int rows, int64_t out_row_bytes, int64_t stride) {
    // With groups, the first pixel of a row is written while the last of the row before still has groups to read.
    const int64_t ahead = layer.groups > 1 && !layer.is_depthwise() ? 2 : 1;
    const int64_t first_inside = layer.y.pad / stride;
    int64_t lead = 0;
    // The distance is linear in the row on either side of the padding's end, so it is greatest at one of these.
    for (const int64_t candidate : {int64_t{0}, first_inside, first_inside + 1, int64_t{rows}}) {
        const int64_t row = std::min<int64_t>(candidate, rows - 1);
        const int64_t first_read = std::max<int64_t>(row * stride - layer.y.pad, 0);
        lead = std::max(lead, (row + ahead) * out_row_bytes - first_read * layer.in_row_bytes());
    }
    return round_up<int64_t>(lead, 8);
}

constexpr void request_memory(PlanContext& context, Layer& layer, int64_t lead, int scratch_bytes) {
    context.add_scratch(scratch_bytes);
    if (layer.images == 1) {
        layer.lead = static_cast<int>(lead);
        context.allow_overlap(lead + layer.in_bytes());
    }
    context.describe_work("mcu", context.has_input(In::Weights) && layer.in_size > 1 ? layer.depth() : 0);
}

constexpr void request_memory(PlanContext& context, Layer& layer) {
    request_memory(context, layer, lead_for(layer, layer.y.out, layer.out_row_bytes(), layer.y.stride),
                   layer.scratch_bytes);
}

constexpr void request_memory(PlanContext& context, PooledLayer& both) {
    const int64_t stride = int64_t{both.layer.y.stride} * both.pool.y.stride;
    request_memory(context, both.layer, lead_for(both.layer, both.rows, both.pool.out_row_bytes(), stride),
                   both.scratch_bytes());
}

constexpr void request_memory(PlanContext& context, const AxisSwap& /*swap*/) {
    context.describe_work("mcu");
}

/// All others read each element before they write its result.
constexpr void request_memory(PlanContext& context, const auto& /*elementwise*/) {
    context.allow_in_place(0);
    if (context.input(1).count() == context.output().count()) {
        context.allow_in_place(1);
    }
}

template <class Plan, int Inputs>
struct KernelCall {
    struct Spec {
        Plan plan;
        DataType type;
        Shape shape;
    };

    using Params = Plan;

    static constexpr bool has_fixed_run = true;

    static constexpr bool infer(InferContext& context) {
        const Spec& spec = context.spec<Spec>();
        context.output().type = spec.type;
        context.output().set_shape(spec.shape);
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = context.spec<Spec>().plan;
        request_memory(context, params);
        return true;
    }

    template <const Params& P, class Tag>
    ONNXLITE_ALWAYS_INLINE static void run_fixed(Tag /*tag*/, const FixedOperands& operands) {
        call(P, operands, std::make_index_sequence<Inputs>{});
    }

    /// For graphs that are planned at run time, as those of the tests are.
    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        call(params, context, std::make_index_sequence<Inputs>{});
    }

private:
    template <size_t... Indices>
    ONNXLITE_ALWAYS_INLINE static void call(const Params& params, const auto& from, std::index_sequence<Indices...>) {
        compute(params, Operands<Inputs>{{from.input(Indices)...}, from.output(), from.scratch()});
    }
};

/// Any input but the first may lie at any alignment, or is one that a formula aligns.
constexpr Schema schema_for(std::string_view name, std::string_view inputs, OpFamily family) {
    return {.domain = own_domain,
            .name = name,
            .inputs = inputs,
            .outputs = "y:tensor",
            .unaligned = ~1U,
            .family = family};
}

inline constexpr std::string_view layer_inputs =
    "x:tensor weights:tensor? terms:tensor? factors:tensor? x_zero_point:tensor? pool_rescales:tensor?";

struct ByteLayerOp : KernelCall<Layer, In::Count> {
    static constexpr Schema schema = schema_for("ByteLayer", layer_inputs, OpFamily::Layer);
};

struct FloatLayerOp : KernelCall<Layer, In::Count> {
    static constexpr Schema schema = schema_for("FloatLayer", layer_inputs, OpFamily::Layer);
};

struct PoolOp : KernelCall<Layer, In::Count> {
    static constexpr Schema schema = schema_for("Pool", layer_inputs, OpFamily::Pooling);
};

struct PooledLayerOp : KernelCall<PooledLayer, In::Count> {
    static constexpr Schema schema = schema_for("PooledLayer", layer_inputs, OpFamily::Layer);
};

struct ByteSumOp : KernelCall<ByteSum, 2> {
    static constexpr Schema schema = schema_for("ByteSum", "a:tensor b:tensor", OpFamily::Arithmetic);
};

struct ByteProductOp : KernelCall<ByteProduct, 2> {
    static constexpr Schema schema = schema_for("ByteProduct", "a:tensor b:tensor", OpFamily::Arithmetic);
};

struct LookUpOp : KernelCall<LookUp, 2> {
    static constexpr Schema schema = schema_for("LookUp", "x:tensor table:tensor", OpFamily::Activation);
};

struct ByteSoftmaxOp : KernelCall<ByteSoftmax, 1> {
    static constexpr Schema schema = schema_for("ByteSoftmax", "x:tensor", OpFamily::Activation);
};

struct FloatSoftmaxOp : KernelCall<FloatSoftmax, 1> {
    static constexpr Schema schema = schema_for("FloatSoftmax", "x:tensor", OpFamily::Activation);
};

struct ToBytesOp : KernelCall<Conversion<true>, 1> {
    static constexpr Schema schema = schema_for("ToBytes", "x:tensor", OpFamily::Conversion);
};

struct FromBytesOp : KernelCall<Conversion<false>, 1> {
    static constexpr Schema schema = schema_for("FromBytes", "x:tensor", OpFamily::Conversion);
};

struct SwapAxesOp : KernelCall<AxisSwap, 1> {
    static constexpr Schema schema = schema_for("SwapAxes", "x:tensor", OpFamily::Movement);
};

/// Kernels count in `int`, also bytes, so larger tensors are left to the plain operators.
constexpr bool is_small(const TensorInfo& info) {
    return info.is_concrete() && info.count().value() > 0 && info.count().value() <= int64_t{1} << 26;
}

/// Replaces the rewriter's node by a call that gives the same type and shape.
template <class Op>
constexpr bool replace_by_call(Rewriter& rewriter, Vector<ValueId> inputs, const typename Op::Params& plan) {
    const TensorInfo& y = rewriter.info(rewriter.out());
    return rewriter.replace(rewriter.out(), rewriter.add<Op>(std::move(inputs), {plan, y.type, y.shape()}));
}

}  // namespace onnxlite::detail::mcu
