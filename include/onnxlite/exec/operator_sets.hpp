// Compiles an operator set into the functions that fill a registry.
#pragma once

#include "onnxlite/exec/operators.hpp"
#include "onnxlite/ops/all.hpp"
#include "onnxlite/ops/api/closure.hpp"

namespace onnxlite::detail {

template <class... Ops>
void add_without_kernels(OpRegistry& registry, OpSet<Ops...>) {
    const RegisteredOp ops[] = {{&definition_of<Ops>, nullptr, is_member<AllOps, Ops>}...};
    for (const RegisteredOp& op : ops) {
        registry.add(op);
    }
}

template <class Ops>
struct Operators {
    static constexpr bool is_default = std::is_same_v<Ops, DefaultOps>;

    static void add_runnable(OpRegistry& registry) {
        Closure<AllOps, std::conditional_t<is_default, AllOps, OpSet<essential_ops, Ops>>>::add(registry);
    }

    static void add_definitions(OpRegistry& registry) {
        add_without_kernels(registry, FlatSet<std::conditional_t<is_default, AllOps, OpSet<AllOps, Ops>>>{});
    }
};

}  // namespace onnxlite::detail
