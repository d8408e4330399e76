// Prepares subgraphs for rewriting, and puts the branch of an If that is always taken in its place.
#pragma once

#include "onnxlite/toolkit/simplify/round.hpp"

namespace onnxlite::detail {

/// Renames the values of a graph that `taken` has too, and adds them all to it.
ONNXLITE_LAZY void rename_taken(edit::Graph& graph, NameMap& taken, StableVector<std::string>& texts,
                                edit::UniqueNames& names) {
    NameMap fresh;
    for_each_definition(graph, [&](const std::string& name) {
        const int old = texts.add();
        texts[old] = name;
        if (taken.insert(texts[old], 0) != NameMap::absent) {
            const int made = texts.add();
            texts[made] = names.make(name);
            fresh.insert(texts[old], made);
        }
    });
    const auto change = [&](std::string& name) {
        if (const int place = fresh.find(name); place != NameMap::absent) {
            name = texts[place];
        }
    };
    for (edit::Node& node : graph.nodes) {
        for (std::string* name : reads_of(node)) {
            change(*name);
        }
    }
    for_each_definition(graph, change);
    for_each_declaration(graph, [&](edit::ValueInfo& info) { change(info.name); });
}

/// Subgraphs may use one name for different values. Those of the main graph keep theirs.
ONNXLITE_LAZY void make_names_unique(edit::Graph& main, edit::UniqueNames& names) {
    const std::vector<edit::Graph*> graphs = graphs_within(main);
    NameMap taken = defined_names(main);
    StableVector<std::string> texts;
    for (size_t i = 1; i < graphs.size(); ++i) {
        rename_taken(*graphs[i], taken, texts, names);
    }
}

/// The attribute of the branch that an If takes on every run, or null.
ONNXLITE_LAZY edit::Attribute* decided_branch(Round& round, edit::Node& node) {
    const TensorInfo& condition = round.input(node).info;
    if (!node.is("If") || round.output(node).schema == nullptr || !condition.is_known() ||
        condition.values.size() != 1) {
        return nullptr;
    }
    edit::Attribute* branch = node.attribute(condition.values[0] == 0 ? "else_branch" : "then_branch");
    const bool fits = branch != nullptr && branch->graphs.size() == 1 && branch->graphs[0].inputs.empty() &&
                      branch->graphs[0].outputs.size() >= node.outputs.size();
    return fits ? branch : nullptr;
}

/// What the branch declares is left behind: it may hold only for other inputs.
ONNXLITE_LAZY void append_branch(edit::Graph& graph, const edit::Node& node, edit::Graph& branch,
                                 std::vector<edit::Node>& nodes) {
    for (edit::Initializer& tensor : branch.initializers) {
        graph.initializers.push_back(std::move(tensor));
    }
    for (edit::Node& inner : branch.nodes) {
        nodes.push_back(std::move(inner));
    }
    for (size_t i = 0; i < node.outputs.size(); ++i) {
        if (!node.outputs[i].empty()) {
            nodes.push_back({"Identity", {branch.outputs[i].name}, {node.outputs[i]}});
        }
    }
}

/// Runtimes refuse a graph in which two nodes have one name.
ONNXLITE_LAZY void make_node_names_unique(edit::Graph& graph, edit::UniqueNames& names) {
    NameMap taken;
    for (edit::Node& node : graph.nodes) {
        if (!node.name.empty() && taken.insert(node.name, 0) != NameMap::absent) {
            node.name = names.make(node.name);
        }
    }
}

/// Nodes move, so this is the last use of the round. Returns whether there was such an If.
ONNXLITE_LAZY bool inline_decided_branches(Round& round) {
    const std::vector<edit::Graph*> graphs = graphs_within(round.optimization().document.graph);
    bool has_inlined = false;
    for (size_t i = graphs.size(); i-- > 0;) {
        edit::Graph& graph = *graphs[i];
        const auto is_decided = [&](edit::Node& node) { return decided_branch(round, node) != nullptr; };
        if (std::none_of(graph.nodes.begin(), graph.nodes.end(), is_decided)) {
            continue;
        }
        std::vector<edit::Node> nodes;
        for (edit::Node& node : graph.nodes) {
            if (edit::Attribute* branch = decided_branch(round, node)) {
                append_branch(graph, node, branch->graphs[0], nodes);
            } else {
                nodes.push_back(std::move(node));
            }
        }
        graph.nodes = std::move(nodes);
        make_node_names_unique(graph, round.optimization().names);
        has_inlined = true;
    }
    return has_inlined;
}

}  // namespace onnxlite::detail
