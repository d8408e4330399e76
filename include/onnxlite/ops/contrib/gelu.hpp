// ONNX Runtime's forms of GELU.
#pragma once

#include "onnxlite/ops/contrib/expansion.hpp"

namespace onnxlite::detail::builtin {

struct MicrosoftGelu {
    static constexpr Schema schema = contrib_schema("Gelu", "X:T", {}, OpFamily::Activation);

    using Companions = OpSet<Gelu>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) { return expand_as(r, "Gelu"); }
};

struct BiasGelu {
    static constexpr Schema schema = contrib_schema("BiasGelu", "A:T B:T", {}, OpFamily::Activation);

    using Companions = OpSet<Add, Gelu>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        return r.replace(r.out(), r.add("Gelu", {plus_input(r, r.in(), 1)}));
    }
};

struct FastGelu {
    static constexpr Schema schema = contrib_schema("FastGelu", "X:T bias:T?", {}, OpFamily::Activation);

    using Companions = BiasGelu::Companions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        return r.replace(r.out(), r.add("Gelu", {plus_input(r, r.in(), 1)}, {{"approximate", "tanh"}}));
    }
};

/// The optimiser also writes SiLU as this, with an alpha of 1.
struct QuickGelu {
    static constexpr Schema schema = contrib_schema("QuickGelu", "X:T", "alpha:float", OpFamily::Activation);

    using Companions = OpSet<Swish>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        return r.replace(r.out(), r.add("Swish", {r.in()}, {{"alpha", r.attributes().real("alpha", 1.702F)}}));
    }
};

}  // namespace onnxlite::detail::builtin
