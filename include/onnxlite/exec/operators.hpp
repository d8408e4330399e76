// How an operator set reaches code that is compiled once for all sets.
#pragma once

namespace onnxlite::detail {

class OpRegistry;

using AddOperators = void (*)(OpRegistry& registry);

/// Stands for every built-in operator.
struct DefaultOps {};

/// Its `type` is a back end. Defined in backends/static_choice.hpp, so that no executor knows one by name.
template <bool CopiesWeights>
struct BackendChoice;

/// Defined in backends/operator_sets.hpp. `add_runnable` adds the operators of the set with their kernels.
/// `add_definitions` adds those and all built-in ones without kernels, which is enough to check, infer and plan.
template <class Ops>
struct Operators;

/// Its `type` is the set with what a stream adds to a graph. Defined there too.
template <class Ops>
struct WithStreamOps;

template <>
struct WithStreamOps<DefaultOps> {
    using type = DefaultOps;
};

#ifdef ONNXLITE_COMPILED
void add_compiled_families(OpRegistry& registry);

template <>
struct Operators<DefaultOps> {
    static constexpr AddOperators add_runnable = add_compiled_families;
    static constexpr AddOperators add_definitions = add_compiled_families;
};
#endif

}  // namespace onnxlite::detail
