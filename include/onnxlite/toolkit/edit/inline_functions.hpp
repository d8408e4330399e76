// Puts the bodies of local functions in the place of their calls.
#pragma once

#include "onnxlite/toolkit/edit/document_inference.hpp"

namespace onnxlite::detail {

/// The model has been imported, so no function calls itself, and the result stays within the limits.
ONNXLITE_LAZY
class FunctionInliner {
public:
    explicit FunctionInliner(edit::Document& document) : document_(document), names_(document.graph) {
        for (size_t index = 0; index < document.functions.size(); ++index) {
            const edit::Function& function = document.functions[index];
            const std::string_view overload = FunctionView(Message(function.source.bytes)).overload();
            functions_.insert(function.name, key(function.domain, function.name, overload), static_cast<int>(index));
        }
    }

    void inline_all() {
        inline_into(document_.graph);
        for (const edit::Function& function : document_.functions) {
            for (const edit::Opset& opset : function.opsets) {
                if (document_.opset(opset.domain) == 0) {
                    document_.set_opset(opset.domain, opset.version);
                }
            }
        }
        document_.functions.clear();
    }

private:
    /// The names of a function's values in one call.
    struct Renaming {
        NameMap places;
        Vector<std::string> names;

        bool bind(std::string_view formal, std::string actual) {
            names.push_back(std::move(actual));
            return places.insert(formal, static_cast<int>(names.size()) - 1) == NameMap::absent;
        }
    };

    static uint64_t key(std::string_view domain, std::string_view name, std::string_view overload) {
        return hash_text(overload, op_kind(canonical_domain(domain), name));
    }

    void inline_into(edit::Graph& graph) {
        for (edit::Node& node : std::exchange(graph.nodes, {})) {
            append(std::move(node), graph.nodes);
        }
    }

    void append(edit::Node node, std::vector<edit::Node>& nodes) {
        const std::string_view overload = NodeView(Message(node.source.bytes)).overload();
        const int place = functions_.find(node.op_type, key(node.domain, node.op_type, overload));
        if (place == NameMap::absent) {
            for_each_subgraph(node, [&](edit::Graph& subgraph) { inline_into(subgraph); });
            nodes.push_back(std::move(node));
            return;
        }
        const edit::Function& function = document_.functions[static_cast<size_t>(place)];
        edit::Graph body = renamed_body(function, node);
        // Innermost first, so that graphs which the call passes in are left alone.
        const std::vector<edit::Graph*> graphs = graphs_within(body);
        for (size_t index = graphs.size(); index-- > 0;) {
            for (edit::Node& inner : graphs[index]->nodes) {
                resolve_references(inner, node, function);
            }
        }
        for (edit::Node& inner : body.nodes) {
            append(std::move(inner), nodes);
        }
    }

    edit::Graph renamed_body(const edit::Function& function, const edit::Node& call) {
        Renaming renaming;
        renaming.bind("", "");
        for (size_t index = 0; index < function.body.inputs.size(); ++index) {
            renaming.bind(function.body.inputs[index].name, call.input(index));
        }
        std::vector<edit::Node> copies;
        for (size_t index = 0; index < function.body.outputs.size(); ++index) {
            const std::string& formal = function.body.outputs[index].name;
            if (!call.output(index).empty() && !renaming.bind(formal, call.output(index))) {
                copies.push_back({"Identity", {renaming.names[renaming.places.find(formal)]}, {call.output(index)}});
            }
        }
        const std::string prefix = (call.name.empty() ? call.op_type : call.name) + '/';
        for (const edit::Graph* graph : graphs_within(function.body)) {
            for_each_definition(*graph, [&](const std::string& name) {
                if (!contains(renaming.places, name)) {
                    renaming.bind(name, names_.make(prefix + name));
                }
            });
        }
        edit::Graph body = function.body;
        for (edit::Graph* graph : graphs_within(body)) {
            rename(*graph, renaming, prefix);
        }
        body.nodes.insert(body.nodes.end(), copies.begin(), copies.end());
        return body;
    }

    void rename(edit::Graph& graph, const Renaming& renaming, const std::string& prefix) {
        const auto rename_value = [&](std::string& name) {
            name = contains(renaming.places, name) ? renaming.names[renaming.places.find(name)] : name;
        };
        for_each_declaration(graph, [&](edit::ValueInfo& declared) { rename_value(declared.name); });
        for (edit::Initializer& tensor : graph.initializers) {
            rename_value(tensor.name);
        }
        for (edit::Node& node : graph.nodes) {
            node.name = node.name.empty() ? "" : names_.make(prefix + node.name);
            std::ranges::for_each(node.inputs, rename_value);
            std::ranges::for_each(node.outputs, rename_value);
        }
    }

    static void resolve_references(edit::Node& node, const edit::Node& call, const edit::Function& function) {
        for (edit::Attribute& attribute : std::exchange(node.attributes, {})) {
            const edit::Attribute* given = call.attribute(attribute.ref_attr_name);
            given = given != nullptr ? given : find_named(function.attribute_defaults, attribute.ref_attr_name);
            if (attribute.ref_attr_name.empty()) {
                node.attributes.push_back(std::move(attribute));
            } else if (given != nullptr) {
                node.attributes.emplace_back(*given).name = attribute.name;
            }
        }
    }

    edit::Document& document_;
    edit::UniqueNames names_;
    NameMap functions_;
};

ONNXLITE_LAZY Result<void> inline_functions(edit::Document& document, const OpRegistry& registry,
                                            const Limits& limits) {
    if (document.functions.empty()) {
        return {};
    }
    Result<void> imported = DocumentInference(document, registry, Trust::Least).run(limits);
    if (imported) {
        FunctionInliner(document).inline_all();
    }
    return imported;
}

}  // namespace onnxlite::detail
