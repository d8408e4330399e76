// The back end for weights that stay in flash. It shares the loops of the CPU back end, and none of its packing.
#pragma once

#include "onnxlite/backends/cpu/backend.hpp"
#include "onnxlite/backends/mcu/rules.hpp"

namespace onnxlite::detail {

inline constexpr auto mcu_rules = after_general_rules({
    {Phase::ExposeConvolutions, delay_squeeze, "Squeeze"},
    {Phase::ExposeConvolutions, merge_reshapes},
    {Phase::FoldIntoConvolutions, use_term_as_bias, "Conv"},
    {Phase::Products, skip_matrix_transpose, "onnxlite.Linear"},
    {Phase::Products, absorb_into_linear, "onnxlite.Linear"},
});

struct McuBackend : PlainBackend {
    static constexpr Target target{.rules = mcu_rules, .copies_weights = false};

    template <class Plain>
    using Loops = VectorLoops<Plain>;

    using PlainBackend::introduced_for;
    static OpSet<Linear> introduced_for(const ops::Gemm*);
    static OpSet<Linear> introduced_for(const ops::MatMul*);

    using Operators = OpSet<Linear>;
};

}  // namespace onnxlite::detail
