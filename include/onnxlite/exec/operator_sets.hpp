// Compiles an operator set into the functions that fill a registry.
#pragma once

#include "onnxlite/exec/operators.hpp"
#include "onnxlite/ops/all.hpp"
#include "onnxlite/ops/api/closure.hpp"
#include "onnxlite/passes/rules.hpp"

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

/// Every companion is there already.
template <std::same_as<EntriesWithKernels> Entries>
struct Closure<Entries, AllOps> {
    static void add(OpRegistry& registry) { add_family(registry, AllOps{}); }
};

template <class Set>
inline constexpr bool has_all_ops = false;

template <class... Sets>
inline constexpr bool has_all_ops<OpSet<Sets...>> = ((std::is_same_v<Sets, AllOps> || has_all_ops<Sets>) || ...);

template <class Ops>
struct Operators {
    static constexpr bool is_default = std::is_same_v<Ops, DefaultOps>;

    using Set = OpSet<essential_ops, std::conditional_t<is_default, AllOps, Ops>>;

    static void add_runnable(OpRegistry& registry) {
        Closure<EntriesWithKernels, Set>::add(registry);
        if constexpr (has_all_ops<Set>) {
            registry.rules = all_rules;
        } else {
            static constexpr RuleSelection selection(registry_of<EntriesWithKernels, Set>());
            registry.rules = {selection.rules, selection.count};
        }
    }

    static void add_definitions(OpRegistry& registry) {
        add_without_kernels(registry, FlatSet<std::conditional_t<is_default, AllOps, OpSet<AllOps, Ops>>>{});
        registry.rules = all_rules;
    }
};

}  // namespace onnxlite::detail
