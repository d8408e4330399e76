// Identity: vanishes at load. It only runs where a subgraph has to copy an input that it returns.
#pragma once

#include "onnxlite/ops/shared/same_bytes.hpp"

namespace onnxlite::detail::builtin {

struct Identity {
    static constexpr Schema schema{
        .name = "Identity",
        .inputs = "input:T",
        .outputs = "output:T",
        .types = {types::any},
        .any_rank = true,
        .dynamic = true,
        .family = OpFamily::Movement,
    };

    using Params = SameBytes::Params;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output() = context.input();
        return true;
    }

    static constexpr bool expand(Rewriter& rewriter) { return rewriter.replace(rewriter.out(), rewriter.in()); }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        if (!context.resize_output(0, context.input_layout().shape)) {
            return false;
        }
        SameBytes::run(params, context);
        return true;
    }
};

}  // namespace onnxlite::detail::builtin
