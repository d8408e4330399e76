// Builds an Index and UniqueNames.
#pragma once

#include "onnxlite/toolkit/edit/scopes.hpp"

namespace onnxlite::edit {

ONNXLITE_ONCE Index::Index(Graph& graph, const Index* outer) : outer_(outer) {
    entries_.add();
    detail::for_each_declaration(graph, [&](const ValueInfo& declared) {
        const ValueInfo*& best = entry(declared.name).declared;
        if (best == nullptr || best->type == DataType::Undefined || (!best->has_shape && declared.has_shape)) {
            best = &declared;
        }
    });
    for (const ValueInfo& input : graph.inputs) {
        entry(input.name).is_input = true;
    }
    for (const ValueInfo& output : graph.outputs) {
        entry(output.name).is_output = true;
    }
    for (Initializer& tensor : graph.initializers) {
        entry(tensor.name).initializer = &tensor;
    }
    for (Node& node : graph.nodes) {
        for (const std::string& output : node.outputs) {
            entry(output).producer = &node;
        }
        for (const std::string* name : detail::reads_of(node)) {
            entry(*name).readers.push_back(&node);
        }
    }
}

ONNXLITE_ONCE Index::Entry& Index::entry(std::string_view value) {
    int place = places_.find(value);
    if (place == detail::NameMap::absent) {
        place = entries_.add();
        entries_[place].name = value;
        places_.insert(entries_[place].name, place);
    }
    return entries_[place];
}

ONNXLITE_ONCE const Index::Entry& Index::find(std::string_view value) const {
    const int place = value.empty() ? detail::NameMap::absent : places_.find(value);
    const Entry& found = entries_[place == detail::NameMap::absent ? 0 : place];
    const bool is_defined = found.producer != nullptr || found.initializer != nullptr || found.is_input;
    return is_defined || outer_ == nullptr ? found : outer_->find(value);
}

ONNXLITE_ONCE ValueInfo Index::info(std::string_view value) const {
    const Entry& found = find(value);
    if (found.initializer == nullptr) {
        return found.declared != nullptr ? *found.declared : ValueInfo(std::string(value));
    }
    ValueInfo stored(found.name, found.initializer->type(), {});
    for (const int64_t size : found.initializer->shape()) {
        stored.shape.emplace_back(size);
    }
    return stored;
}

ONNXLITE_ONCE UniqueNames::UniqueNames(const Graph& graph) {
    take("");
    for (const Graph* inner : detail::graphs_within(graph)) {
        take_all(*inner);
    }
}

ONNXLITE_ONCE void UniqueNames::take_all(const Graph& graph) {
    detail::for_each_definition(graph, [&](const std::string& name) { take(name); });
    detail::for_each_declaration(graph, [&](const ValueInfo& info) { take(info.name); });
    for (const Node& node : graph.nodes) {
        take(node.name);
        for (const std::string& input : node.inputs) {
            take(input);
        }
    }
}

ONNXLITE_ONCE bool UniqueNames::take(std::string_view name) {
    if (detail::contains(places_, name)) {
        return false;
    }
    places_.insert(names_[names_.add()] = name, 0);
    return true;
}

ONNXLITE_ONCE std::string UniqueNames::make(std::string_view wanted) {
    std::string name(wanted);
    while (!take(name)) {
        name = std::string(wanted).append("_").append(std::to_string(++last_number_));
    }
    return name;
}

}  // namespace onnxlite::edit
