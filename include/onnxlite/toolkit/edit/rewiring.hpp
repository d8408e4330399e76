// The edits that change how the values of a graph are joined.
#pragma once

#include <algorithm>

#include "onnxlite/toolkit/edit/ordering.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY void change_reads(edit::Node& node, const std::string& from, const std::string& to) {
    for (std::string* name : reads_of(node)) {
        if (*name == from) {
            *name = to;
        }
    }
}

ONNXLITE_LAZY void change_outputs(edit::Node& node, const std::string& from, const std::string& to) {
    for (std::string& output : node.outputs) {
        if (output == from) {
            output = to;
        }
    }
}

ONNXLITE_LAZY void forget_value_info(edit::Graph& graph, const std::string& name) {
    keep_if(graph.value_info, [&](const edit::ValueInfo& info) { return info.name != name; });
}

ONNXLITE_LAZY bool is_defined_within(const edit::Graph& root, std::string_view name) {
    bool is_defined = false;
    for (const edit::Graph* graph : graphs_within(root)) {
        is_defined = is_defined || contains(defined_names(*graph), name);
    }
    return is_defined;
}

ONNXLITE_LAZY bool is_mentioned(const edit::Graph& graph, std::string_view name) {
    return std::any_of(graph.mentions.begin(), graph.mentions.end(),
                       [&](const Mention& one) { return one.now == name; });
}

/// Also in the subgraphs that mean this value by the name.
ONNXLITE_LAZY void change_mentions(edit::Graph& graph, const std::string& from, const std::string& to) {
    for (Mention& mention : graph.mentions) {
        mention.now = mention.now == from ? to : mention.now;
    }
    for (edit::Node& node : graph.nodes) {
        for_each_subgraph(node, [&](edit::Graph& subgraph) {
            if (!contains(defined_names(subgraph), from)) {
                change_mentions(subgraph, from, to);
            }
        });
    }
}

/// Finds a node's position, and checks that those of its outputs that are needed are `replaced`.
ONNXLITE_LAZY Result<size_t> place_to_vacate(edit::Graph& graph, const edit::Node* node, const NameMap& replaced) {
    size_t place = 0;
    while (place < graph.nodes.size() && &graph.nodes[place] != node) {
        ++place;
    }
    if (place == graph.nodes.size()) {
        return Error(ErrorCode::InvalidArgument, "the graph has no such node");
    }
    const edit::Index index(graph);
    for (const std::string& output : node->outputs) {
        if (!contains(replaced, output) && (index.is_output(output) || !index.readers(output).empty())) {
            return Error(ErrorCode::InvalidArgument, "the value ", Quoted{output}, " is still read, and without node ",
                         Quoted{node->name}, " of type ", Quoted{node->op_type}, " nothing would compute it");
        }
    }
    return place;
}

}  // namespace onnxlite::detail

namespace onnxlite::edit {

ONNXLITE_ONCE Result<void> Graph::replace(const Node* target, std::vector<Node> replacements) {
    Graph added{.nodes = std::move(replacements)};
    const Result<size_t> place = detail::place_to_vacate(*this, target, detail::defined_names(added));
    if (!place) {
        return place.error();
    }
    std::vector<Node> joined;
    for (size_t i = 0; i < nodes.size(); ++i) {
        for (Node& kept : i == *place ? std::span(added.nodes) : std::span(&nodes[i], 1)) {
            joined.push_back(std::move(kept));
        }
    }
    nodes = std::move(joined);
    return {};
}

ONNXLITE_ONCE Result<void> Graph::remove(const Node* target) {
    if (target == nullptr || target->input().empty() || target->output().empty()) {
        return replace(target, {});
    }
    const std::string from = target->output();  // NOLINT(performance-unnecessary-copy-*): the node moves
    const std::string to = target->input();     // NOLINT(performance-unnecessary-copy-*): the node moves
    const Result<void> bridged = replace(target, {Node{"Identity", {to}, {from}}});
    if (!bridged || detail::find_named(outputs, from) != nullptr) {
        return bridged;
    }
    for (Node& reader : nodes) {
        detail::change_reads(reader, from, to);
    }
    detail::forget_value_info(*this, from);
    return replace(producer(from), {});
}

ONNXLITE_ONCE Result<void> Graph::rewire(std::string_view from, std::string_view to) {
    for (const std::string_view value : {from, to}) {
        if (const Result<void> found = detail::check_defined(*this, value); !found) {
            return found;
        }
    }
    if (from == to) {
        return {};
    }
    const std::string old(from);
    const std::string fresh(to);
    ValueInfo* output = detail::find_named(outputs, old);
    Node* maker = output != nullptr ? producer(old) : nullptr;
    // The name of an output passes to the Identity, so the old value needs another.
    const std::string retired = maker != nullptr ? UniqueNames(*this).make(old) : old;
    detail::DependencyWalk walk(*this);
    walk.visit_value(fresh);
    for (size_t i = 0; i < nodes.size(); ++i) {
        detail::change_reads(nodes[i], old, walk.visited()[i] != 0 ? retired : fresh);
    }
    if (maker != nullptr) {
        detail::change_outputs(*maker, old, retired);
        nodes.push_back({"Identity", {fresh}, {old}});
    } else if (output != nullptr) {
        output->name = fresh;
    }
    return {};
}

ONNXLITE_ONCE Result<void> Graph::rename(std::string_view from, std::string_view to) {
    if (const Result<void> found = detail::check_defined(*this, from); !found || from == to) {
        return found;
    }
    if (to.empty() || detail::is_defined_within(*this, to) || detail::is_mentioned(*this, to)) {
        return Error(ErrorCode::InvalidArgument, "cannot rename ", Quoted{from}, " to ", Quoted{to},
                     to.empty() ? ": a value needs a name" : ": another value has that name");
    }
    const std::string old(from);
    const std::string fresh(to);
    const auto change = [&](std::string& value) { value = value == old ? fresh : value; };
    detail::forget_value_info(*this, fresh);
    for (Node& reader : nodes) {
        detail::change_reads(reader, old, fresh);
    }
    detail::change_mentions(*this, old, fresh);
    detail::for_each_definition(*this, change);
    detail::for_each_declaration(*this, [&](ValueInfo& info) { change(info.name); });
    return {};
}

ONNXLITE_ONCE Result<void> Graph::add_input(ValueInfo input) {
    if (input.name.empty() || input.type == DataType::Undefined) {
        return Error(ErrorCode::InvalidArgument, "the input ", Quoted{input.name}, " needs a name and a type");
    }
    if (Node* maker = producer(input.name)) {
        detail::change_outputs(*maker, input.name, UniqueNames(*this).make(input.name));
    }
    detail::keep_if(initializers, [&](const Initializer& tensor) { return tensor.name != input.name; });
    detail::forget_value_info(*this, input.name);
    ValueInfo* listed = detail::find_named(inputs, input.name);
    (listed != nullptr ? *listed : inputs.emplace_back()) = std::move(input);
    return {};
}

ONNXLITE_ONCE Result<void> Graph::add_output(std::string_view value) {
    const Result<void> found = detail::check_defined(*this, value);
    if (found && detail::find_named(outputs, value) == nullptr) {
        outputs.push_back(Index(*this).info(value));
        detail::forget_value_info(*this, outputs.back().name);
    }
    return found;
}

ONNXLITE_ONCE Result<void> Graph::remove_output(std::string_view value) {
    const ValueInfo* output = detail::find_named(outputs, value);
    if (output == nullptr) {
        return detail::none_named(outputs, value, "output");
    }
    if (producer(value) != nullptr && detail::find_named(value_info, value) == nullptr) {
        value_info.push_back(*output);
    }
    detail::keep_if(outputs, [&](const ValueInfo& candidate) { return candidate.name != value; });
    return {};
}

}  // namespace onnxlite::edit
