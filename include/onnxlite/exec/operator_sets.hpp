// Compiles an operator set into the functions that fill a registry.
#pragma once

#include "onnxlite/exec/operators.hpp"
#include "onnxlite/ops/all.hpp"
#include "onnxlite/ops/api/closure.hpp"
#include "onnxlite/passes/optimize.hpp"

namespace onnxlite::detail {

template <class... Ops>
void add_without_kernels(OpRegistry& registry, OpSet<Ops...>) {
    const RegisteredOp ops[] = {{&definition_of<Ops>, nullptr, is_member<AllOps, Ops>}...};
    for (const RegisteredOp& op : ops) {
        registry.add(op);
    }
}

struct EntriesWithKernels {
    template <class Op>
    static constexpr RegisteredOp of{&definition_of<Op>, kernels_of<Op>(), is_member<AllOps, Op>};
};

template <class Ops>
struct Operators {
    static constexpr bool is_all = std::is_same_v<Ops, DefaultOps> || std::is_same_v<Ops, AllOps>;

    using Set = std::conditional_t<is_all, AllOps, OpSet<essential_ops, Ops>>;

    static void add_runnable(OpRegistry& registry) {
        if constexpr (is_all) {
            add_family(registry, Set{});
            registry.rules = all_rules;
        } else {
            static constexpr RuleSelection selection(registry_of<EntriesWithKernels, Set>());
            Closure<EntriesWithKernels, Set>::add(registry);
            registry.rules = {selection.rules, selection.count};
        }
    }

    static void add_definitions(OpRegistry& registry) {
        add_without_kernels(registry, FlatSet<std::conditional_t<is_all, AllOps, OpSet<AllOps, Ops>>>{});
        registry.rules = all_rules;
    }
};

}  // namespace onnxlite::detail
