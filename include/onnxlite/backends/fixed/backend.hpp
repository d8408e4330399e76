// The back end of a StaticExecutor that prepares its weights. Small layers get kernels whose sizes are template
// arguments, and all else is left to the CPU back end.
#pragma once

#include "onnxlite/backends/cpu/backend.hpp"
#include "onnxlite/backends/fixed/chain.hpp"
#include "onnxlite/backends/fixed/fixed_recurrent.hpp"
#include "onnxlite/backends/fixed/make_product.hpp"
#include "onnxlite/backends/fixed/max_pool.hpp"
#include "onnxlite/backends/fixed/softmax.hpp"
#include "onnxlite/ops/api/closure.hpp"

namespace onnxlite::detail {

/// A node is offered to these first.
inline constexpr ListedRule small_layer_rules[] = {
    {Phase::Layout, make_fixed_conv, "Conv"},
    {Phase::Layout, absorb_into_fixed_product, "Conv"},
    {Phase::Layout, make_fixed_max_pool, "onnxlite.FixedMaxPool"},
    {Phase::Products, make_fixed_dense, "onnxlite.FixedProduct"},
    {Phase::Products, absorb_into_fixed_product, "onnxlite.FixedProduct"},
    {Phase::Products, make_fixed_recurrent, "onnxlite.FixedRecurrent"},
    {Phase::Indices, make_fixed_softmax, "onnxlite.Softmax"},
    {Phase::Indices, make_fixed_chain},
};

inline constexpr auto fixed_rules = [] {
    std::array<ListedRule, std::size(small_layer_rules) + cpu_rules.size()> rules;
    std::copy(cpu_rules.begin(), cpu_rules.end(),
              std::copy_n(small_layer_rules, std::size(small_layer_rules), rules.begin()));
    return rules;
}();

struct FixedBackend : CpuBackend {
    static constexpr Target target{.rules = fixed_rules};

    ONNXLITE_ALWAYS_INLINE static void with_isa(Isa isa, const auto& body) { dispatch(isa, body); }

    template <class Op>
    static constexpr auto small_ops_for() {
        if constexpr (std::is_same_v<Op, ops::Conv> || std::is_same_v<Op, ops::Gemm> ||
                      std::is_same_v<Op, ops::MatMul>) {
            return OpSet<FixedProduct, PackRows>{};
        } else if constexpr (std::is_same_v<Op, PackedRecurrent>) {
            return OpSet<FixedRecurrent, PackCell>{};
        } else if constexpr (std::is_same_v<Op, ops::MaxPool>) {
            return OpSet<FixedMaxPool>{};
        } else if constexpr (std::is_same_v<Op, ops::Softmax>) {
            return OpSet<FixedSoftmax>{};
        } else {
            return OpSet<>{};
        }
    }

    template <class Op>
    static OpSet<IntroducedFor<CpuBackend, Op>, decltype(small_ops_for<Op>())> introduced_for(const Op*);

    using Operators = OpSet<CpuBackend::Operators, FixedChain, FixedMaxPool, FixedProduct, FixedRecurrent, FixedSoftmax,
                            PackCell, PackRows>;
    using AlwaysOffered = OpSet<CpuBackend::AlwaysOffered, FixedChain>;
};

}  // namespace onnxlite::detail
