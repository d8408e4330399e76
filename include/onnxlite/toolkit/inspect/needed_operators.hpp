// Ties the nodes of an outline to their operators, and names the C++ types of those that a model needs.
#pragma once

#include "onnxlite/passes/pipeline.hpp"
#include "onnxlite/toolkit/inspect/previews.hpp"

namespace onnxlite::detail {

/// Null for a call of a local function, and for an operator that the registry lacks or that files may not name.
ONNXLITE_LAZY const RegisteredOp* operator_of(const Outline::Node& node, const OpRegistry& registry) {
    const std::string_view domain = canonical_domain(node.view.domain());
    const RegisteredOp* op = registry.find(node.view.op_type(), op_kind(domain, node.view.op_type()));
    const bool is_named = op != nullptr && op->definition->schema->domain == domain && domain != own_domain;
    return is_named && node.function == none ? op : nullptr;
}

ONNXLITE_LAZY void name_roles(Outline& outline, const OpRegistry& registry) {
    for (Outline::Node& node : outline.nodes) {
        const RegisteredOp* op = operator_of(node, registry);
        node.is_supported = op != nullptr || node.function != none;
        node.family = op != nullptr ? op->definition->schema->family : OpFamily::Other;
        for (int i = 0; op != nullptr && i <= last_index_of(node.inputs); ++i) {
            if (i < op->definition->inputs.size() || op->definition->inputs.repeats()) {
                node.roles.push_back(
                    formal_name(op->definition->schema->inputs, std::min(i, op->definition->inputs.size() - 1)));
            }
        }
    }
}

/// The type has the operator's name, with a prefix where the default domain has taken that.
ONNXLITE_LAZY std::string operator_type_name(const Schema& schema, const OpRegistry& registry) {
    const bool is_taken =
        schema.domain == "com.microsoft" && registry.find(schema.name, op_kind({}, schema.name)) != nullptr;
    return (is_taken ? "Microsoft" : "") + std::string(schema.name);
}

/// A type that has no kernel is computed between casts, and only lowering tells whether that happens.
ONNXLITE_LAZY bool may_need_casts(const Model& model, const OpRegistry& registry) {
    Error error;
    Graph graph;
    StoredWeights weights(model);
    bool casts = !import_model(model, {}, graph, error) ||
                 !run_passes(graph, registry, {.optimize = false}, weights.reader(), error);
    for (NodeId id = 0; id < graph.nodes.size(); ++id) {
        casts = casts || graph.nodes[id].op_type == "Cast";
    }
    return casts;
}

ONNXLITE_LAZY std::string op_set_text(const Outline& outline, const OpRegistry& registry) {
    std::vector<std::string> names;
    NameMap seen;
    if (may_need_casts(outline.model, registry)) {
        seen.insert("Cast", op_kind({}, "Cast"), 0);
        names.emplace_back("Cast");
    }
    for (const Outline::Node& node : outline.nodes) {
        const RegisteredOp* op = operator_of(node, registry);
        if (op != nullptr && op->is_builtin &&
            seen.insert(op->definition->schema->name, op->definition->kind, 0) == NameMap::absent) {
            const std::string name = operator_type_name(*op->definition->schema, registry);
            names.insert(std::lower_bound(names.begin(), names.end(), name), name);
        }
    }
    std::string text = "onnxlite::OpSet<";
    ListSeparator comma;
    for (const std::string& name : names) {
        text.append(comma.next()).append("onnxlite::ops::").append(name);
    }
    return text + ">";
}

}  // namespace onnxlite::detail
