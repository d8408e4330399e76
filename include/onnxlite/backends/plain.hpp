// No back end at all: the general rules, and every operator's plain loops. It is the reference for the others.
#pragma once

#include "onnxlite/ops/all.hpp"
#include "onnxlite/passes/rules.hpp"

namespace onnxlite::detail {

struct PlainBackend {
    static constexpr Target target{.rules = general_rules};

    template <class Plain>
    using Loops = Plain;

    ONNXLITE_ALWAYS_INLINE static void with_isa(Isa /*isa*/, const auto& body) { body(NoIsa{}); }

    static OpSet<> introduced_for(const void*);

    using Operators = OpSet<>;
    using AlwaysOffered = OpSet<ops::Add, ops::Cast, ops::Div, ops::Gather, ops::Mul, ops::Reshape, ops::Shape,
                                ops::Slice, ops::Squeeze, ops::Transpose, ops::Unsqueeze, FusedNormalization>;
};

struct PlainBackendInPlace : PlainBackend {
    static constexpr Target target{.rules = general_rules, .copies_weights = false};
};

}  // namespace onnxlite::detail
