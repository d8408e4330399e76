// Cuts the part between named values out of a document.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/toolkit/edit/extract.hpp"
#include "onnxlite/toolkit/edit/ordering.hpp"
#include "onnxlite/toolkit/edit/shapes.hpp"
#include "onnxlite/toolkit/edit/uncalled_functions.hpp"

namespace onnxlite::detail {

/// What inference knows of the values, each once.
ONNXLITE_LAZY Result<std::vector<edit::ValueInfo>> cut_at(edit::Graph& inferred,
                                                          const std::vector<std::string>& names) {
    const edit::Index index(inferred);
    NameMap seen;
    std::vector<edit::ValueInfo> infos;
    for (const std::string& name : names) {
        if (index.producer(name) == nullptr && index.initializer(name) == nullptr && !index.is_input(name)) {
            return check_defined(inferred, name).error();
        }
        if (seen.insert(name, 0) == NameMap::absent) {
            infos.push_back(index.info(name));
        }
        if (infos.back().type == DataType::Undefined) {
            return Error(ErrorCode::InvalidArgument, "cannot cut at ", Quoted{name},
                         ": the model does not declare its type, and an unknown operator or a fault hides it");
        }
    }
    return infos;
}

/// The inputs take the place of whatever defined their values, and come before those that the graph had.
ONNXLITE_LAZY void start_at(edit::Graph& graph, std::vector<edit::ValueInfo> inputs) {
    const NameMap is_cut = names_of(inputs);
    edit::UniqueNames names(graph);
    for (edit::Node& node : graph.nodes) {
        for (std::string& output : node.outputs) {
            output = contains(is_cut, output) ? names.make(output) : output;
        }
    }
    const auto is_not_cut = [&](const auto& item) { return !contains(is_cut, item.name); };
    keep_if(graph.initializers, is_not_cut);
    keep_if(graph.value_info, is_not_cut);
    DependencyWalk walk(graph);
    for (const edit::ValueInfo& output : graph.outputs) {
        walk.visit_value(output.name);
    }
    keep_if(graph.inputs, [&](const edit::ValueInfo& input) { return is_not_cut(input) && walk.is_read(input.name); });
    for (edit::ValueInfo& needed : graph.inputs) {
        inputs.push_back(std::move(needed));
    }
    graph.inputs = std::move(inputs);
}

ONNXLITE_LAZY Result<void> extract_part(AddOperators add_operators, edit::Document& document,
                                        const std::vector<std::string>& inputs, const std::vector<std::string>& outputs,
                                        const Limits& limits) {
    edit::Document inferred = document;
    if (const auto report = infer_shapes_with(add_operators, inferred, limits); !report) {
        return report.error();
    }
    Result<std::vector<edit::ValueInfo>> first = cut_at(inferred.graph, inputs);
    Result<std::vector<edit::ValueInfo>> last = cut_at(inferred.graph, outputs);
    if (!first || !last) {
        return !first ? first.error() : last.error();
    }
    edit::Graph& graph = document.graph;
    graph.outputs = outputs.empty() ? inferred.graph.outputs : *last;
    // Inference corrects what the model declared, and appends the rest, which is not wanted.
    inferred.graph.value_info.resize(graph.value_info.size());
    graph.value_info = std::move(inferred.graph.value_info);
    start_at(graph, std::move(first).value());
    graph.clean_up();
    const NameMap is_output = names_of(graph.outputs);
    keep_if(graph.value_info, [&](const edit::ValueInfo& info) { return !contains(is_output, info.name); });
    remove_uncalled_functions(document);
    return document.sort();
}

ONNXLITE_ONCE Result<void> extract_with(AddOperators add_operators, edit::Document& document,
                                        const std::vector<std::string>& inputs, const std::vector<std::string>& outputs,
                                        const Limits& limits) {
    return guard_allocations<void>([&] { return extract_part(add_operators, document, inputs, outputs, limits); });
}

}  // namespace onnxlite::detail
