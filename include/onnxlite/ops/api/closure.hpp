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

template <class Builtins, class Op>
struct Closure {
    static void add(OpRegistry& registry) {
        [[maybe_unused]] const bool is_new =
            registry.add({&definition_of<Op>, kernels_of<Op>(), is_member<Builtins, Op>});
        if constexpr (requires { typename Op::Companions; }) {
            if (is_new) {
                Closure<Builtins, typename Op::Companions>::add(registry);
            }
        }
    }
};

template <class Builtins, class... Ops>
struct Closure<Builtins, OpSet<Ops...>> {
    static void add(OpRegistry& registry) {
        if constexpr (std::is_same_v<OpSet<Ops...>, Builtins>) {
            add_family(registry, Builtins{});
        } else {
            (Closure<Builtins, Ops>::add(registry), ...);
        }
    }
};

}  // namespace onnxlite::detail
