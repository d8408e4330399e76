// Fills a registry from a user's operator set, with the companions of each operator.
#pragma once

#include "onnxlite/ops/api/registry.hpp"

namespace onnxlite::detail {

template <class Set>
struct Members;

template <class... Ops>
struct Members<OpSet<Ops...>> : std::type_identity<Ops>... {};

/// `Builtins` is the set of all built-in operators; any other is the user's.
template <class Builtins, class Op>
inline constexpr bool is_member = std::is_base_of_v<std::type_identity<Op>, Members<FlatSet<Builtins>>>;

/// `Entries::of<Op>` is the RegisteredOp that stands for an operator.
template <class Entries, class Op>
struct Closure {
    static constexpr void add(OpRegistry& registry) {
        [[maybe_unused]] const bool is_new = registry.add(Entries::template of<Op>);
        if constexpr (requires { typename Op::Companions; }) {
            if (is_new) {
                Closure<Entries, typename Op::Companions>::add(registry);
            }
        }
    }
};

template <class Entries, class... Ops>
struct Closure<Entries, OpSet<Ops...>> {
    static constexpr void add([[maybe_unused]] OpRegistry& registry) { (Closure<Entries, Ops>::add(registry), ...); }
};

template <class Entries, class Set>
constexpr OpRegistry registry_of() {
    OpRegistry registry;
    Closure<Entries, Set>::add(registry);
    return registry;
}

}  // namespace onnxlite::detail
