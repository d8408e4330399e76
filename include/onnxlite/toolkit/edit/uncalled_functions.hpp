// Removes the local functions that a graph no longer calls.
#pragma once

#include "onnxlite/toolkit/edit/scopes.hpp"

namespace onnxlite::detail {

/// Overloads of one name stay or go together.
ONNXLITE_LAZY void remove_uncalled_functions(edit::Document& document) {
    const auto key_of = [](std::string_view domain, std::string_view name) {
        return hash_text(name, hash_text(canonical_domain(domain)));
    };
    NameMap places;
    Vector<Vector<const edit::Function*>> overloads(document.functions.size());
    for (size_t i = 0; i < document.functions.size(); ++i) {
        const edit::Function& function = document.functions[i];
        places.insert(function.name, key_of(function.domain, function.name), static_cast<int>(i));
        overloads[places.find(function.name, key_of(function.domain, function.name))].push_back(&function);
    }
    Vector<char> is_called(document.functions.size(), 0);
    Vector<const edit::Graph*> pending{&document.graph};
    const auto visit = [&](const edit::Graph& graph) { pending.push_back(&graph); };
    while (!pending.empty()) {
        const edit::Graph& graph = *pending.back();
        pending.pop_back();
        for (const edit::Node& node : graph.nodes) {
            for_each_subgraph(node, visit);
            const int place = places.find(node.op_type, key_of(node.domain, node.op_type));
            for (; place != NameMap::absent && !overloads[place].empty(); overloads[place].pop_back()) {
                is_called[overloads[place].back() - document.functions.data()] = 1;
                visit(overloads[place].back()->body);
            }
        }
    }
    keep_flagged(document.functions, is_called);
}

}  // namespace onnxlite::detail
