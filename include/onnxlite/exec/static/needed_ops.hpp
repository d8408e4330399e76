// Narrows the built-in operators to those that one model can need, since the compiler has to instantiate the
// definition of each operator that the passes may meet.
#pragma once

#include "onnxlite/exec/static/source.hpp"
#include "onnxlite/ops/all.hpp"
#include "onnxlite/ops/api/closure.hpp"

namespace onnxlite::detail {

template <size_t Index, class T>
struct Numbered {};

template <class Indices, class... Types>
struct Numbering;

template <size_t... Indices, class... Types>
struct Numbering<std::index_sequence<Indices...>, Types...> : Numbered<Indices, Types>... {};

template <size_t Index, class T>
std::type_identity<T> numbered(const Numbered<Index, T>&);

template <template <class...> class List, class... Types>
Numbering<std::index_sequence_for<Types...>, Types...> numbering_of(List<Types...>);

/// An entry of an OpSet or a TypeList.
template <size_t Index, class List>
using TypeAt = typename decltype(numbered<Index>(numbering_of(List{})))::type;

template <size_t Capacity>
struct OpPositions {
    std::array<size_t, Capacity> items = {};
    size_t count = 0;
};

template <class... Ops>
constexpr OpPositions<sizeof...(Ops)> positions_named(const NameMap& names, OpSet<Ops...>) {
    const Schema* const schemas[] = {&Ops::schema...};
    OpPositions<sizeof...(Ops)> positions;
    for (size_t i = 0; i < sizeof...(Ops); ++i) {
        if (names.find(schemas[i]->name) != NameMap::absent) {
            positions.items[positions.count++] = i;
        }
    }
    return positions;
}

/// The operators of a flat set whose names `Names::positions_in` accepts.
template <class Set, class Names>
struct OpsNamed {
    static constexpr auto positions = Names::positions_in(Set{});

    template <size_t... Indices>
    static OpSet<TypeAt<positions.items[Indices], Set>...> pick(std::index_sequence<Indices...>);

    using type = decltype(pick(std::make_index_sequence<positions.count>{}));
};

/// Only the main graph is read, which is quick and nearly always enough.
template <const auto& Source>
struct NamesInSource {
    static constexpr auto positions_in(auto set) {
        NameMap names;
        if constexpr (is_builder_source<Source>) {
            GraphBuilder builder = Source();
            const Graph& graph = graph_of(builder);
            for (NodeId id = 0; id < graph.nodes.size(); ++id) {
                names.insert(graph.nodes[id].op_type, 0);
            }
            return positions_named(names, set);
        } else {
            for (const NodeView node : parsed_constant<Source>.value_or({}).graph().nodes()) {
                names.insert(node.op_type(), 0);
            }
            return positions_named(names, set);
        }
    }
};

template <class Backend, class Seeds>
struct NamesWithCompanions {
    static constexpr auto positions_in(auto set) {
        const OpRegistry registry = registry_of<Backend, Seeds>();
        NameMap names;
        for (const RegisteredOp& op : registry.ops()) {
            names.insert(op.definition->schema->name, 0);
        }
        return positions_named(names, set);
    }
};

template <class Backend>
struct EveryBuiltin {
    using type = FlatSet<OpSet<AllOps, typename Backend::Operators>>;
};

/// Its `type` is flat. It can lack the operators of subgraphs and functions.
template <class Backend, const auto& Source, class UserOps>
struct NeededBuiltins {
    using Builtins = typename EveryBuiltin<Backend>::type;
    using Seeds = OpSet<UserOps, essential_ops, typename Backend::AlwaysOffered,
                        typename OpsNamed<Builtins, NamesInSource<Source>>::type>;
    using type = typename OpsNamed<Builtins, NamesWithCompanions<Backend, Seeds>>::type;
};

}  // namespace onnxlite::detail
