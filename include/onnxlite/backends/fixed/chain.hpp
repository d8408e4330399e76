// onnxlite.FixedChain: element-wise operators on floats, whose running value stays in a register.
#pragma once

#include "onnxlite/backends/cpu/elementwise/fuse_chains.hpp"
#include "onnxlite/backends/fixed/sizes.hpp"

namespace onnxlite::detail {

/// How an operand spreads over the result, seen as rows.
enum class Spread : uint8_t { Whole, OneRow, OneColumn, OneNumber };

struct ChainForm {
    std::array<ChainLink, most_chain_links> links = {};
    std::array<Spread, most_chain_inputs> spreads = {};
    size_t link_count = 0;
    int64_t width = 0;  ///< Of a row. With 0 there is one row, of a length that is not constant.
};

struct ChainBlock {
    const float* inputs[most_chain_inputs] = {};
    float* out = nullptr;
    int64_t count = 0;
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/fixed/chain.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"

namespace onnxlite::detail {

struct FixedChain {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "FixedChain",
        .inputs = "inputs:T*",
        .outputs = "output:T",
        .types = {DataType::Float},
    };

    static constexpr bool has_fixed_run = true;

    struct Spec {
        ChainForm form;
        bool is_timed = false;
    };

    struct Params {
        ChainForm form;
        int64_t count = 0;
        bool is_timed = false;
    };

    static constexpr bool infer(InferContext& context) { return infer_variadic(context); }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Spec& spec = context.spec<Spec>();
        params = {spec.form, context.output().count().value(), spec.is_timed};
        // Longer rows gain nothing from a constant length, and share their kernel without it.
        if (params.form.width == 0 && !spec.is_timed && params.count <= 4 * max_lanes) {
            params.form.width = params.count;
        }
        for (int i = 0; i < context.input_count(); ++i) {
            context.allow_in_place(i);
        }
        return true;
    }

    template <Params P, class Tag>
    ONNXLITE_ALWAYS_INLINE static void run_fixed(Tag tag, const FixedOperands& operands) {
        const auto count = P.is_timed ? operands.frames.part_of(P.count) : P.count;
        const auto in = [&](int index) { return operands.input<float>(index); };
        run_chain<(P.form)>(tag_for_width<P.form.width>(tag),
                            {{in(0), in(1), in(2), in(3), in(4), in(5)}, operands.output<float>(), count});
    }
};

/// Steps of this back end may run with denormal numbers flushed, and these would then give a very different answer.
constexpr bool minds_denormals(const ChainLink& link) {
    using enum EpilogueOp;
    return link.operand != none ? link.op == BinaryOp::Div
                                : link.step.op == Log || link.step.op == Sqrt || link.step.op == Reciprocal;
}

/// The spread of an operand if the result's rows start at `split`.
ONNXLITE_COLD constexpr std::optional<Spread> spread_of(const TensorInfo& operand, const TensorInfo& result,
                                                        int split) {
    bool repeats[2] = {true, true};  // Along the axes before `split`, and from it on.
    bool follows[2] = {true, true};
    for (int axis = 0; axis < result.rank(); ++axis) {
        const int own = axis - (result.rank() - operand.rank());
        const Dim size = own < 0 ? Dim(1) : operand.dims[own];
        const int part = axis < split ? 0 : 1;
        repeats[part] = repeats[part] && size == 1;
        follows[part] = follows[part] && size == result.dims[axis];
    }
    if (follows[0] && follows[1]) {
        return Spread::Whole;
    }
    if (repeats[0] && (repeats[1] || follows[1])) {
        return repeats[1] ? Spread::OneNumber : Spread::OneRow;
    }
    return follows[0] && repeats[1] ? std::optional(Spread::OneColumn) : std::nullopt;
}

/// False unless every operand has a spread for rows that start at `split`.
ONNXLITE_COLD constexpr bool find_spreads(const Rewriter& rewriter, const Vector<ValueId>& inputs, int split,
                                          ChainForm& form) {
    const TensorInfo& result = rewriter.info(rewriter.out());
    for (size_t i = 0; i < inputs.size(); ++i) {
        const std::optional<Spread> spread = spread_of(rewriter.info(inputs[i]), result, split);
        if (!spread || !rewriter.info(inputs[i]).ranked) {
            return false;
        }
        form.spreads[i] = *spread;
    }
    form.width = split == 0 ? 0 : result.count(split).value();
    return split == 0 || result.count(split).is_known();
}

ONNXLITE_COLD constexpr bool make_fixed_chain(Rewriter& rewriter) {
    const TensorInfo& result = rewriter.info(rewriter.out());
    ChainBuilder chain;
    if (result.type != DataType::Float || !result.ranked || !is_small_graph(rewriter) ||
        !chain.start_with(rewriter, rewriter.node())) {
        return false;
    }
    FixedChain::Spec spec{.form = {}, .is_timed = starts_with_time(result)};
    for (const ChainLink& link : chain.links()) {
        if (minds_denormals(link)) {
            return false;
        }
        spec.form.links[spec.form.link_count++] = link;
    }
    for (int split = 0; split < std::max(result.rank(), 1); ++split) {
        if (find_spreads(rewriter, chain.inputs(), split, spec.form)) {
            return rewriter.replace(rewriter.out(), rewriter.add<FixedChain>(chain.inputs(), spec));
        }
    }
    return false;
}

}  // namespace onnxlite::detail
