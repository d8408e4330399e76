// Compiles an operator set into the functions that fill an Executor's registry.
#pragma once

#include <array>

#include "onnxlite/backends/choice.hpp"
#include "onnxlite/ops/api/closure.hpp"

namespace onnxlite::detail {

using BuiltinOps = FlatSet<OpSet<AllOps, ExecutorBackend::Operators>>;

template <class Set>
struct Members;

template <class... Ops>
struct Members<OpSet<Ops...>> : std::type_identity<Ops>... {};

template <class Op>
inline constexpr bool is_builtin_op = std::is_base_of_v<std::type_identity<Op>, Members<BuiltinOps>>;

template <bool HasKernels>
struct ExecutorEntries {
    template <class Op, class Version = OnBackend<ExecutorBackend, Op>>
    static constexpr RegisteredOp make() {
        if constexpr (HasKernels) {
            return {&definition_of<Version>, kernels_of<Version>(), is_builtin_op<Op>};
        } else {
            return {&definition_of<Version>, nullptr, is_builtin_op<Op>};
        }
    }

    template <class Op>
    static constexpr RegisteredOp of = make<Op>();

    /// Adds the operators of a flat set, and no companions.
    template <class... Ops>
    static void add(OpRegistry& registry, OpSet<Ops...>) {
        static constexpr std::array<RegisteredOp, sizeof...(Ops)> ops{make<Ops>()...};
        for (const RegisteredOp& op : ops) {
            registry.add(op);
        }
    }
};

/// Every companion is there already.
template <bool HasKernels>
struct Closure<ExecutorBackend, ExecutorEntries<HasKernels>, AllOps> {
    static void add(OpRegistry& registry) { ExecutorEntries<HasKernels>::add(registry, BuiltinOps{}); }
};

template <class Set>
inline constexpr bool has_all_ops = std::is_same_v<Set, AllOps>;

template <class... Sets>
inline constexpr bool has_all_ops<OpSet<Sets...>> =
    std::is_same_v<OpSet<Sets...>, AllOps> || (has_all_ops<Sets> || ...);

template <class Ops>
struct Operators : NeedsExactMath<Ops> {
    using Set = std::conditional_t<std::is_same_v<Ops, DefaultOps>, AllOps, OpSet<essential_ops, Ops>>;

    static void add_runnable(OpRegistry& registry) {
        Closure<ExecutorBackend, ExecutorEntries<true>, Set>::add(registry);
        if constexpr (has_all_ops<Set>) {
            registry.target = ExecutorBackend::target;
        } else {
            static constexpr RuleSelection<ExecutorBackend> selection(registry_of<ExecutorBackend, Set>());
            registry.target = selection.target();
        }
    }

    static void add_definitions(OpRegistry& registry) {
        Closure<ExecutorBackend, ExecutorEntries<false>, OpSet<AllOps, Set>>::add(registry);
        registry.target = ExecutorBackend::target;
    }
};

template <class Ops>
struct WithStreamOps {
    using type = OpSet<Ops, stream_ops>;
};

}  // namespace onnxlite::detail
