// Replaces the nodes that the model's opset lacks, such as ONNX Runtime's own, by standard ones of that opset.
#pragma once

#include "onnxlite/toolkit/convert/converter.hpp"
#include "onnxlite/toolkit/simplify/standard_form.hpp"

namespace onnxlite::detail {

/// A node without such a form stays as it is.
ONNXLITE_LAZY
class Standardizer {
public:
    Standardizer(DocumentRewriter& rewriter, const OpRegistry& registry, const Limits& limits, int opset)
        : rewriter_(rewriter), registry_(registry), limits_(limits), opset_(opset) {}

    /// Leaves the nodes unsorted.
    void walk(edit::Graph& graph) {
        rewriter_.walk(graph, [&](edit::Node& node) {
            for_each_subgraph(node, [&](edit::Graph& subgraph) { walk(subgraph); });
            const Schema* schema = rewriter_.output(node).schema;
            if (schema != nullptr && !is_standard_operator(*schema, opset_)) {
                replace(node, StandardForm(rewriter_, registry_, limits_).of(node, opset_), latest_opset);
            } else if (schema != nullptr && is_ahead_of_opset(node, opset_)) {
                replace(node, {node}, first_opset_of(node.op_type));
            }
        });
    }

    /// ONNX Runtime's optimiser writes LayerNormalization into models of any opset.
    static bool is_ahead_of_opset(const edit::Node& node, int opset) {
        return canonical_domain(node.domain).empty() && first_opset_of(node.op_type) > opset;
    }

private:
    void replace(const edit::Node& node, std::vector<edit::Node> form, int version) {
        const OpsetConverter converter(rewriter_, registry_, version, opset_);
        std::vector<edit::Node> nodes;
        for (edit::Node& part : form) {
            if (!converter.append(std::move(part), version, nodes).empty()) {
                return;
            }
        }
        if (!nodes.empty()) {
            const auto is_layer = [&](const edit::Node& part) {
                const OpDefinition* op = rewriter_.definition_of(part.op_type);
                return op != nullptr && op->schema->family == OpFamily::Layer;
            };
            const auto layer = std::ranges::find_if(nodes, is_layer);
            if (version == latest_opset) {
                (layer != nodes.end() ? *layer : nodes.front()).name = node.name;
            }
            rewriter_.splice(std::move(nodes));
        }
    }

    DocumentRewriter& rewriter_;
    const OpRegistry& registry_;
    const Limits& limits_;
    int opset_;
};

ONNXLITE_LAZY bool has_node(const edit::Graph& root, const std::function<bool(const edit::Node&)>& fits) {
    return std::ranges::any_of(graphs_within(root),
                               [&](const edit::Graph* graph) { return std::ranges::any_of(graph->nodes, fits); });
}

/// Imports the domains that a load assumes, and drops ONNX Runtime's once nothing is of it.
ONNXLITE_LAZY void settle_imports(edit::Document& document, bool was_changed) {
    for (const std::string_view domain : {std::string_view("ai.onnx.ml"), microsoft_domain}) {
        const bool is_used = has_node(document.graph, [&](const edit::Node& node) { return node.domain == domain; });
        if (is_used && document.opset(domain) == 0) {
            document.set_opset(domain, assumed_opset(domain));
        } else if (!is_used && was_changed && domain == microsoft_domain && document.functions.empty()) {
            keep_if(document.opsets, [&](const edit::Opset& imported) { return imported.domain != domain; });
        }
    }
}

/// The document is sorted, and its names are unique.
ONNXLITE_LAZY Result<void> standardize(edit::Document& document, const OpRegistry& registry, edit::UniqueNames& names,
                                       const Limits& limits) {
    constexpr int opset_if_none = 17;  // Old enough for most runtimes.
    const int opset =
        document.opset() > 0 ? static_cast<int>(std::min<int64_t>(document.opset(), 1000)) : opset_if_none;
    const auto is_candidate = [&](const edit::Node& node) {
        const RegisteredOp* op = registry.find(node.op_type, op_kind(canonical_domain(node.domain), node.op_type));
        return op != nullptr && (!is_standard_operator(*op->definition->schema, opset) ||
                                 Standardizer<>::is_ahead_of_opset(node, opset));
    };
    DocumentRewriter rewriter(document, registry, names);
    if (opset <= latest_opset && has_node(document.graph, is_candidate)) {
        if (Result<void> inferred = rewriter.infer(limits); !inferred) {
            return inferred;
        }
        Standardizer(rewriter, registry, limits, opset).walk(document.graph);
    }
    if (rewriter.load_error) {
        return *rewriter.load_error;
    }
    settle_imports(document, rewriter.has_changed());
    if (!rewriter.has_changed()) {
        return {};
    }
    if (document.opset() == 0) {
        document.set_opset({}, opset);
    }
    return document.graph.sort();
}

}  // namespace onnxlite::detail
