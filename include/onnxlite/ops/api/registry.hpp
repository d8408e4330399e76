// From operator types to their definitions, their kernels and a registry of them.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

template <class Op>
concept Runs = requires { typename Op::Params; };

/// The operator leaves its inner loops to a struct, which a back end may exchange for one of its own. `run` gets that
/// as its second template argument. So does `plan`, as its only one, if it is a template.
template <class Op>
concept HasLoops = requires { typename Op::Loops; };

template <class Op>
constexpr auto kernel_list() {
    if constexpr (requires { typename Op::Kernels; }) {
        return typename Op::Kernels{};
    } else if constexpr (requires { typename Op::Loops::Kernels; }) {
        return typename Op::Loops::Kernels{};
    } else {
        return TypeList<void>{};
    }
}

template <class Op>
using KernelsOf = decltype(kernel_list<Op>());

/// Without `Kernels` and `Loops`, `run` is a plain function, or a template whose parameters all have defaults.
template <class Op, class Kernel>
ONNXLITE_ALWAYS_INLINE auto call_run(const typename Op::Params& params, const RunContext& context) {
    if constexpr (HasLoops<Op>) {
        return Op::template run<Kernel, typename Op::Loops>(params, context);
    } else if constexpr (std::is_void_v<Kernel>) {
        return Op::run(params, context);
    } else {
        return Op::template run<Kernel>(params, context);
    }
}

/// Looks at the declaration alone, so that no kernel is instantiated.
template <class Op, class Kernel, class... Rest>
constexpr bool can_fail(TypeList<Kernel, Rest...>) {
    using Params = typename Op::Params;
    if constexpr (HasLoops<Op>) {
        return !std::is_void_v<decltype(Op::template run<Kernel, typename Op::Loops>(std::declval<Params>(),
                                                                                     std::declval<RunContext>()))>;
    } else if constexpr (std::is_void_v<Kernel>) {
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

template <class Op>
ONNXLITE_COLD constexpr bool plan_operator(PlanContext& context, OwnedParams& owned) {
    typename Op::Params& params = BoxOf<typename Op::Params>::fresh(owned);
    if constexpr (requires { Op::plan(context, params); }) {
        return Op::plan(context, params);
    } else if constexpr (requires { Op::template plan<typename Op::Loops>(context, params); }) {
        return Op::template plan<typename Op::Loops>(context, params);
    } else {
        static_assert(std::is_empty_v<typename Op::Params>, "an operator with Params needs a plan function");
        return true;
    }
}

template <class Op, class Kernels = KernelsOf<Op>>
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
        definition.runs_fixed = RunsFixed<Op>;
        if constexpr (!RunsFixed<Op>) {
            definition.can_fail = can_fail<Op>(KernelsOf<Op>{});
        }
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

}  // namespace onnxlite::detail
