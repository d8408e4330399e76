// Adds families of operators to a registry, for a library that compiles a few of them in each of its units.
#pragma once

#include "onnxlite/backends/operator_sets.hpp"

namespace onnxlite::detail {

template <class... Ops>
constexpr auto only_own_operators(OpSet<Ops...>) {
    return FlatSet<OpSet<std::conditional_t<Ops::schema.domain == own_domain, Ops, OpSet<>>...>>{};
}

/// With what the back end makes of them, but without companions, which other units have.
template <class... Ops>
void add_families(OpRegistry& registry, OpSet<Ops...> families) {
    ExecutorEntries<true>::add(registry, families);
    ExecutorEntries<true>::add(registry, only_own_operators(FlatSet<OpSet<IntroducedFor<ExecutorBackend, Ops>...>>{}));
}

}  // namespace onnxlite::detail
