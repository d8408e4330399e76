// From operator types to their definitions, their kernels and a registry of them.
#pragma once

#include <array>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

template <class Op>
concept Runs = requires { typename Op::Params; };

template <class Op>
struct KernelsOf {
    using type = TypeList<void>;
};

template <class Op>
    requires requires { typename Op::Kernels; }
struct KernelsOf<Op> {
    using type = typename Op::Kernels;
};

/// Without `Kernels`, `run` is a plain function, or a template whose parameters all have defaults.
template <class Op, class Kernel>
ONNXLITE_ALWAYS_INLINE auto call_run(const typename Op::Params& params, const RunContext& context) {
    if constexpr (std::is_void_v<Kernel>) {
        return Op::run(params, context);
    } else {
        return Op::template run<Kernel>(params, context);
    }
}

/// Looks at the declaration alone, so that no kernel is instantiated.
template <class Op, class Kernel, class... Rest>
constexpr bool can_fail(TypeList<Kernel, Rest...>) {
    using Params = typename Op::Params;
    if constexpr (std::is_void_v<Kernel>) {
        return !std::is_void_v<decltype(Op::run(std::declval<Params>(), std::declval<RunContext>()))>;
    } else {
        return !std::is_void_v<decltype(Op::template run<Kernel>(std::declval<Params>(), std::declval<RunContext>()))>;
    }
}

template <class Op, class Kernel>
bool run_kernel(const void* params, const RunContext& context) {
    if constexpr (can_fail<Op>(TypeList<Kernel>{})) {
        return call_run<Op, Kernel>(*static_cast<const typename Op::Params*>(params), context);
    } else {
        call_run<Op, Kernel>(*static_cast<const typename Op::Params*>(params), context);
        return true;
    }
}

/// Operators that differ only in their kernels share their `Params`, and with it this code.
template <class Params>
struct BoxOf : ParamsBox {
    Params value{};

    static constexpr void destroy_box(ParamsBox* box) { delete static_cast<BoxOf*>(box); }

    ONNXLITE_COLD static constexpr Params& fresh(OwnedParams& owned) {
        // A tag, since a linker may merge identical functions.
        if (owned.get() != nullptr && owned.get()->tag == &tag_of_type) {
            return static_cast<BoxOf*>(owned.get())->value = Params{};
        }
        auto* box = new BoxOf();
        box->tag = &tag_of_type;
        box->params = &box->value;
        box->destroy = destroy_box;
        owned.reset(box);
        return box->value;
    }

    static inline char tag_of_type = 0;
};

template <class Op>
ONNXLITE_COLD constexpr bool plan_operator(PlanContext& context, OwnedParams& owned) {
    typename Op::Params& params = BoxOf<typename Op::Params>::fresh(owned);
    if constexpr (requires { Op::plan(context, params); }) {
        return Op::plan(context, params);
    } else {
        static_assert(std::is_empty_v<typename Op::Params>, "an operator with Params needs a plan function");
        return true;
    }
}

template <class Op, class Kernels = typename KernelsOf<Op>::type>
struct KernelTable;

template <class Op, class... Kernels>
struct KernelTable<Op, TypeList<Kernels...>> {
    static constexpr DataType types[] = {data_type_of<Kernels>...};
    static constexpr RunFunction functions[] = {&run_kernel<Op, Kernels>...};
};

template <class Op>
constexpr OpDefinition define() {
    OpDefinition definition{&Op::schema, op_kind(Op::schema.domain, Op::schema.name), Formals(Op::schema.inputs),
                            Formals(Op::schema.outputs)};
    if constexpr (requires { Op::infer; }) {
        definition.infer = &Op::infer;
    }
    if constexpr (requires { Op::expand; }) {
        definition.expand = &Op::expand;
    }
    if constexpr (Runs<Op>) {
        definition.plan = &plan_operator<Op>;
        definition.kernel_types = KernelTable<Op>::types;
        definition.can_fail = can_fail<Op>(typename KernelsOf<Op>::type{});
    }
    return definition;
}

template <class Op>
inline constexpr OpDefinition definition_of = define<Op>();

/// Naming this instantiates every kernel of the operator.
template <class Op>
constexpr const RunFunction* kernels_of() {
    if constexpr (Runs<Op>) {
        return KernelTable<Op>::functions;
    } else {
        return nullptr;
    }
}

template <class... Sets>
struct JoinedSets;

template <class... Done>
struct JoinedSets<OpSet<Done...>> {
    using type = OpSet<Done...>;
};

template <class... Done, class... Next, class... Rest>
struct JoinedSets<OpSet<Done...>, OpSet<Next...>, Rest...> : JoinedSets<OpSet<Done..., Next...>, Rest...> {};

template <class Op>
inline constexpr bool is_op_set = false;

template <class... Ops>
inline constexpr bool is_op_set<OpSet<Ops...>> = true;

template <class Op>
struct FlatOps {
    using type = OpSet<Op>;
};

template <class... Ops>
struct FlatOps<OpSet<Ops...>> {
    using type = OpSet<Ops...>;
};

template <class... Ops>
    requires(is_op_set<Ops> || ...)
struct FlatOps<OpSet<Ops...>> : JoinedSets<OpSet<>, typename FlatOps<Ops>::type...> {};

/// An operator set with no sets inside it.
template <class Set>
using FlatSet = typename FlatOps<Set>::type;

template <class... Ops>
void add_flat_family(OpRegistry& registry, OpSet<Ops...>) {
    static constexpr std::array<RegisteredOp, sizeof...(Ops)> ops{{{&definition_of<Ops>, kernels_of<Ops>(), true}...}};
    for (const RegisteredOp& op : ops) {
        registry.add(op);
    }
}

/// Adds built-in operators without their companions, for a build that has every family anyway.
template <class Set>
void add_family(OpRegistry& registry, Set) {
    add_flat_family(registry, FlatSet<Set>{});
}

}  // namespace onnxlite::detail
