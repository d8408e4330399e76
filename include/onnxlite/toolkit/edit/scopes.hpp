// Walks over the graphs of a document, and over the names that they define and read.
#pragma once

#include "onnxlite/core/nearest.hpp"
#include "onnxlite/toolkit/edit/document.hpp"

namespace onnxlite::detail {

/// The subgraphs of a node, with its constness.
void for_each_subgraph(auto& node, const auto& visit) {
    for (auto& attribute : node.attributes) {
        for (auto& graph : attribute.graphs) {
            visit(graph);
        }
    }
}

/// A graph and all graphs inside it, outer ones first.
template <class AnyGraph>
std::vector<AnyGraph*> graphs_within(AnyGraph& root) {
    std::vector<AnyGraph*> graphs{&root};
    for (size_t next = 0; next < graphs.size(); ++next) {
        for (auto& node : graphs[next]->nodes) {
            for_each_subgraph(node, [&](AnyGraph& graph) { graphs.push_back(&graph); });
        }
    }
    return graphs;
}

/// The names of a graph's inputs, initializers and node outputs. One with a default comes twice.
void for_each_definition(auto& graph, const auto& visit) {
    for (auto& input : graph.inputs) {
        visit(input.name);
    }
    for (auto& tensor : graph.initializers) {
        visit(tensor.name);
    }
    for (auto& node : graph.nodes) {
        for (auto& output : node.outputs) {
            if (!output.empty()) {
                visit(output);
            }
        }
    }
}

void for_each_declaration(auto& graph, const auto& visit) {
    for (auto* list : {&graph.inputs, &graph.outputs, &graph.value_info}) {
        for (auto& info : *list) {
            visit(info);
        }
    }
}

ONNXLITE_LAZY NameMap defined_names(const edit::Graph& graph) {
    NameMap names;
    for_each_definition(graph, [&](const std::string& name) { names.insert(name, 0); });
    return names;
}

NameMap names_of(const auto& items) {
    NameMap names;
    for (const auto& item : items) {
        names.insert(item.name, 0);
    }
    return names;
}

ONNXLITE_LAZY bool contains(const NameMap& names, std::string_view name) {
    return names.find(name) != NameMap::absent;
}

/// Every place where a node reads a value from outside itself: its inputs, and what its subgraphs capture.
ONNXLITE_LAZY std::vector<std::string*> reads_of(edit::Node& node) {
    std::vector<std::string*> reads;
    for (std::string& input : node.inputs) {
        if (!input.empty()) {
            reads.push_back(&input);
        }
    }
    for_each_subgraph(node, [&](edit::Graph& graph) {
        const NameMap own = defined_names(graph);
        const auto capture = [&](std::string* name) {
            if (!contains(own, *name)) {
                reads.push_back(name);
            }
        };
        for (edit::Node& inner : graph.nodes) {
            for (std::string* name : reads_of(inner)) {
                capture(name);
            }
        }
        for (edit::ValueInfo& output : graph.outputs) {
            capture(&output.name);
        }
    });
    return reads;
}

/// Removes the items whose flag is 0.
template <class Item>
void keep_flagged(std::vector<Item>& items, const Vector<char>& flags) {
    size_t kept = 0;
    for (size_t i = 0; i < items.size(); ++i) {
        if (flags[i] != 0 && kept++ != i) {
            items[kept - 1] = std::move(items[i]);
        }
    }
    items.resize(kept);
}

/// Asks about all items before it moves any, so `is_kept` may look at names that they hold.
template <class Item>
void keep_if(std::vector<Item>& items, const auto& is_kept) {
    Vector<char> flags;
    for (const Item& item : items) {
        flags.push_back(is_kept(item) ? 1 : 0);
    }
    keep_flagged(items, flags);
}

/// The item of that name, or null.
auto* find_named(auto& items, std::string_view name) {
    for (auto& item : items) {
        if (item.name == name) {
            return &item;
        }
    }
    return decltype(items.data())();
}

ONNXLITE_LAZY Result<void> check_defined(const edit::Graph& graph, std::string_view name) {
    if (contains(defined_names(graph), name)) {
        return {};
    }
    Suggestion suggestion(name);
    for_each_definition(graph, [&](const std::string& defined) { suggestion.offer(defined); });
    return Error(ErrorCode::InvalidArgument, "the graph has no value ", Quoted{name}, suggestion);
}

/// An error for a name that none of the items has.
Error none_named(const auto& items, std::string_view name, const char* what) {
    Suggestion suggestion(name);
    for (const auto& item : items) {
        suggestion.offer(item.name);
    }
    return Error(ErrorCode::InvalidArgument, "the graph has no ", what, " ", Quoted{name}, suggestion);
}

}  // namespace onnxlite::detail
