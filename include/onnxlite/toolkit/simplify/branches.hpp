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
ONNXLITE_LAZY void inline_branch(Round& round, const edit::Node& node, edit::Graph& branch) {
    for (edit::Initializer& tensor : branch.initializers) {
        round.graph().initializers.push_back(std::move(tensor));
    }
    for (size_t i = 0; i < node.outputs.size(); ++i) {
        if (!node.outputs[i].empty()) {
            branch.nodes.push_back({"Identity", {branch.outputs[i].name}, {node.outputs[i]}});
        }
    }
    round.splice(std::move(branch.nodes));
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

/// This is the last use of the round. Its walk also tells each subgraph of the outer values that were replaced since.
ONNXLITE_LAZY void inline_decided_branches(Round& round, edit::Graph& graph) {
    bool has_inlined = false;
    round.walk(graph, [&](edit::Node& node) {
        for_each_subgraph(node, [&](edit::Graph& subgraph) { inline_decided_branches(round, subgraph); });
        if (edit::Attribute* branch = decided_branch(round, node)) {
            inline_branch(round, node, branch->graphs[0]);
            has_inlined = true;
        }
    });
    if (has_inlined) {
        make_node_names_unique(graph, round.optimization().names);
    }
}

}  // namespace onnxlite::detail
