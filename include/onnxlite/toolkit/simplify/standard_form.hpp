// What one node comes to when operators outside ONNX are expanded as at load, and standard ones are left alone.
#pragma once

#include "onnxlite/toolkit/convert/additions.hpp"

namespace onnxlite::detail {

/// ONNX defines it, perhaps only in a later opset. MeanVarianceNormalization had another meaning before its first.
ONNXLITE_LAZY bool is_standard_operator(const Schema& schema, int opset) {
    if (schema.name == "MeanVarianceNormalization") {
        return opset >= first_opset_of(schema.name);
    }
    return schema.domain.empty() ? first_opset_of(schema.name) > 0 : schema.domain.starts_with("ai.onnx");
}

ONNXLITE_LAZY
class StandardForm {
public:
    StandardForm(DocumentRewriter& document, const OpRegistry& registry, const Limits& limits)
        : document_(document), registry_(registry), options_{.optimize = false, .limits = limits, .is_for_file = true} {
        graph_.symbol_count = 1 << 30;  // Beyond those of the document's values.
    }

    /// Nodes of the newest opset, in order, whose values the document now knows. Each output of `node` comes from an
    /// Identity. Empty if the expansion fails, or needs an operator that no file can name.
    std::vector<edit::Node> of(const edit::Node& node, int opset) {
        stem_ = node.output();
        const Node& imported = import(node, opset);
        Error ignored;
        Lowering lowering(graph_, registry_, options_, ignored, expand);
        lowering.lower_block(Graph::main);
        lowering.collect_garbage();
        if (lowering.has_failed() || !std::ranges::all_of(graph_.blocks[Graph::main].nodes,
                                                          [&](NodeId id) { return can_write(graph_.nodes[id]); })) {
            return {};
        }
        names_.resize(static_cast<size_t>(graph_.values.size()));
        std::vector<edit::Node> nodes;
        for (const NodeId id : graph_.blocks[Graph::main].nodes) {
            if (!graph_.nodes[id].is_dead) {
                nodes.push_back(written(graph_.nodes[id]));
            }
        }
        for (size_t i = 0; i < node.outputs.size(); ++i) {
            if (!node.outputs[i].empty()) {
                nodes.push_back({"Identity", {name_for(imported.outputs[i], "result")}, {node.outputs[i]}});
            }
        }
        return nodes;
    }

private:
    static bool expand(Lowering& lowering, const Node& node) {
        if (!is_standard_operator(*node.op->schema, node.version)) {
            return expand_any(lowering, node);
        }
        if (node.op->infer == nullptr) {
            learn_from_expansion(lowering, node);
        }
        return false;
    }

    static bool expand_any(Lowering& lowering, const Node& node) {
        Rewriter rewriter(lowering, node);
        return node.op->expand != nullptr && node.op->expand(rewriter);
    }

    /// An operator that always expands tells its shapes in no other way. Nothing reads the node's outputs yet.
    static void learn_from_expansion(Lowering& outer, const Node& node) {
        Graph& graph = outer.graph();
        Error ignored;
        const PassOptions options{.optimize = false, .limits = outer.options().limits};
        Lowering lowering(graph, outer.registry(), options, ignored, expand_any);
        expand_any(lowering, node);
        for (const ValueId output : node.outputs) {
            if (output != none) {
                graph.values[output].info = graph.values[graph.resolve(output)].info;
                graph.values[output].replaced_by = none;
            }
        }
    }

    /// The document's inference has checked the node against its schema.
    const Node& import(const edit::Node& from, int opset) {
        const NodeId id = graph_.add_imported({}, 0);
        Node& node = graph_.nodes[id];
        node.op_type = from.op_type;
        node.domain = canonical_domain(from.domain);
        node.version = node.domain.empty() ? opset : 1;
        bind_operator(node, *find_operator(registry_, node));
        for (const std::string& name : from.inputs) {
            node.inputs.push_back(name.empty() ? none : import_input(document_.value(name)));
        }
        while (!node.inputs.empty() && node.inputs.back() == none) {
            node.inputs.pop_back();
        }
        for (const std::string& name : from.outputs) {
            node.outputs.push_back(name.empty() ? none : graph_.add_value());
            if (!name.empty()) {
                graph_.values[node.outputs.back()].producer = id;
                graph_.values[node.outputs.back()].uses = 1;
            }
        }
        for (const edit::Attribute& given : from.attributes) {
            if (AttributeLookup(*node.op->schema, given.name, node.version).is_known()) {
                copy_attribute(given, node.attributes);
            }
        }
        graph_.blocks[Graph::main].nodes = {id};
        return node;
    }

    ValueId import_input(const ValueFacts& facts) {
        const ValueId id = graph_.add_value(facts.name);
        graph_.values[id].info = facts.info;
        graph_.values[id].is_constant = facts.is_constant();
        return id;
    }

    /// Between the graph's attributes and the document's, either way. Tensors and graphs are not copied.
    template <class List>
    static void copy_attribute(const auto& from, List& list) {
        typename List::value_type to;
        to.name = from.name;
        to.type = from.type;
        to.i = from.i;
        to.f = from.f;
        to.s = from.s;
        for (const int64_t number : from.ints) {
            to.ints.push_back(number);
        }
        for (const float number : from.floats) {
            to.floats.push_back(number);
        }
        for (const auto& text : from.strings) {
            to.strings.push_back(decltype(to.s)(text));
        }
        list.push_back(std::move(to));
    }

    static bool can_write(const Node& node) {
        const auto is_plain = [](const Attribute& attribute) { return attribute.tensor == none; };
        return node.is_dead || (node.domain.empty() && is_standard_operator(*node.op->schema, node.version) &&
                                node.subgraphs.empty() && std::ranges::all_of(node.attributes, is_plain));
    }

    edit::Node written(const Node& from) {
        edit::Node node{std::string(from.op_type)};
        for (const ValueId input : from.inputs) {
            node.inputs.push_back(name_for(input, "constant"));
        }
        for (const ValueId output : from.outputs) {
            node.outputs.push_back(name_for(output, from.op_type));
        }
        for (const Attribute& attribute : from.attributes) {
            copy_attribute(attribute, node.attributes);
        }
        return node;
    }

    /// A value that the expansion has made joins the document when it is first asked for.
    std::string name_for(ValueId id, std::string_view role) {
        if (id == none) {
            return {};
        }
        const Value& value = graph_.values[graph_.resolve(id)];
        std::string& name = names_[static_cast<size_t>(graph_.resolve(id))];
        if (!name.empty() || !value.name.empty()) {
            return name.empty() ? std::string(value.name) : name;
        }
        if (value.constant != none) {
            name = document_.add_constant(document_.graph(), stem_, role, tensor_of_literal(value));
        } else {
            name = document_.fresh_name(stem_, role);
            document_.define(name, document_.graph()).info = value.info;
        }
        document_.value(name).readers = value.uses;
        return name;
    }

    Tensor tensor_of_literal(const Value& value) const {
        const Constant& constant = graph_.constants[value.constant];
        if (value.info.type == DataType::String) {
            return tensor_of<std::string_view>({constant.texts.begin(), constant.texts.end()}, value.info.shape());
        }
        return tensor_from_bits(value.info.type, value.info.shape(), [&](size_t i) { return constant.words[i]; });
    }

    DocumentRewriter& document_;
    const OpRegistry& registry_;
    PassOptions options_;
    Graph graph_;
    std::string stem_;
    std::vector<std::string> names_;  // For each value.
};

}  // namespace onnxlite::detail
