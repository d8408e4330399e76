// Ties each node to its operator, checks it against the schema, and opens the constants that are used.
#pragma once

#include "onnxlite/ops/api/node_context.hpp"

namespace onnxlite::detail {

class Binder {
public:
    constexpr Binder(Graph& graph, const OpRegistry& registry, const ExternalReader& external, Error& error)
        : graph_(graph), registry_(registry), external_(external), error_(error) {}

    /// The graph must be pruned: what is never used is never an error.
    constexpr bool bind() {
        Vector<BlockId> blocks;
        graph_.for_each_block(Graph::main, [&](BlockId id) { blocks.push_back(id); });
        for (const BlockId block : blocks) {
            for (const NodeId id : graph_.blocks[block].nodes) {
                if (!bind(graph_.nodes[id])) {
                    return false;
                }
            }
            if (!open_constants(graph_.blocks[block].outputs)) {
                return false;
            }
        }
        return unsupported_.empty() ? check_inputs() : report_unsupported();
    }

private:
    constexpr bool bind(Node& node) {
        if (!check_version(node)) {
            return false;
        }
        const uint64_t kind = op_kind(node.domain, node.op_type);
        const RegisteredOp* op = registry_.find(node.op_type, kind);
        // The library's own operators trust the passes that create them, so a file may not name one.
        if (op == nullptr || op->definition->schema->domain != node.domain || node.domain == own_domain) {
            if (unsupported_names_.insert(node.op_type, kind, 0) == NameMap::absent) {
                unsupported_.push_back(&node);
            }
            return true;
        }
        bind_operator(node, *op);
        const Schema& schema = *node.op->schema;
        return check_operands(node, node.inputs, node.op->inputs, schema.inputs, "input") &&
               check_operands(node, node.outputs, node.op->outputs, schema.outputs, "output") &&
               check_attributes(node) && open_constants(node.inputs);
    }

    constexpr bool check_version(const Node& node) {
        const Quoted domain{node.domain.empty() ? "ai.onnx" : node.domain};
        if (node.version == 0) {
            return fail(error_, ErrorCode::InvalidModel, &node, " is of the domain ", domain,
                        ", for which the model imports no opset");
        }
        const int newest = newest_opset(node.domain);
        return newest == 0 || node.version <= newest ||
               fail(error_, ErrorCode::Unsupported, "the model imports opset ", node.version, " of ", domain,
                    ", and the newest that is supported is ", newest);
    }

    constexpr bool check_operands(const Node& node, Vector<ValueId>& ids, const Formals& formals, std::string_view text,
                                  const char* role) {
        while (!ids.empty() && ids.back() == none && !formals.repeats()) {
            ids.pop_back();
        }
        const int count = static_cast<int>(ids.size());
        if (count > formals.size() && !formals.repeats()) {
            return fail(error_, ErrorCode::InvalidModel, &node, " has ", count, " ", role, "s, and at most ",
                        formals.size(), " are allowed");
        }
        for (int i = 0; i < formals.size(); ++i) {
            if (!formals[i].is_optional && (i >= count || ids[i] == none)) {
                return fail(error_, ErrorCode::InvalidModel, &node, " lacks its ", role, " ", formal_name(text, i));
            }
        }
        for (int i = formals.size() - 1; formals.repeats() && &ids == &node.inputs && i < count; ++i) {
            if (ids[i] == none) {
                return fail(error_, ErrorCode::InvalidModel, &node, " leaves out input ", i);
            }
        }
        return true;
    }

    /// Attributes that the schema does not list are ignored, as early exporters wrote many.
    constexpr bool check_attributes(Node& node) {
        std::string_view text = node.op->schema->attributes;
        for (SchemaItem item; take_item(text, item);) {
            const Attribute* found = node.attributes.find(item.name);
            if (found == nullptr && item.mark == '!') {
                return fail(error_, ErrorCode::InvalidModel, &node, " lacks the attribute ", item.name);
            }
            if (found == nullptr) {
                continue;
            }
            // With no type and no value, it is a zero or an empty list that the writer left out.
            const bool is_zero =
                found->type == AttributeType::Undefined && item.type != "graph" && !item.type.ends_with("tensor");
            if (!is_zero && name_of(found->type) != item.type) {
                return fail(error_, ErrorCode::InvalidModel, &node, ": the attribute ", item.name, " must be of type ",
                            item.type, ", not ", name_of(found->type));
            }
            if (!open_constant(found->tensor)) {
                return blame(error_, node);
            }
        }
        return check_subgraphs(node);
    }

    constexpr bool check_subgraphs(const Node& node) {
        for (const Attribute& attribute : node.attributes) {
            if (attribute.graph != none && node.op->schema->attributes.find(":graph") == std::string_view::npos) {
                return fail(error_, ErrorCode::InvalidModel, &node, " takes no subgraph ", Quoted{attribute.name});
            }
        }
        return true;
    }

    constexpr bool open_constants(const Vector<ValueId>& ids) {
        for (const ValueId id : ids) {
            if (!open_constant(id)) {
                return false;
            }
        }
        return true;
    }

    constexpr bool open_constant(ValueId id) {
        if (id == none || graph_.values[id].constant == none) {
            return true;
        }
        Constant& constant = graph_.constants[graph_.values[id].constant];
        return constant.is_open || detail::open_constant(constant, graph_.values[id].info, external_, error_);
    }

    constexpr bool check_inputs() {
        for (const ValueId id : graph_.blocks[Graph::main].inputs) {
            Value& input = graph_.values[id];
            if (input.info.type == DataType::Undefined && input.uses > 0) {
                return fail(error_, ErrorCode::InvalidModel, "the input ", Quoted{input.name}, " has no known type");
            }
            const Dim count = input.info.count();
            if (input.info.dims.overflowed() || (input.info.is_concrete() && !input.info.shape().is_valid()) ||
                (count.is_known() && count.value() > max_elements)) {
                return fail(error_, ErrorCode::LimitExceeded, "the input ", Quoted{input.name},
                            " is too large, or has more than ", max_rank, " dimensions");
            }
            graph_.name_unknown_dims(input.info);
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool report_unsupported() {
        fail(error_, ErrorCode::UnsupportedOperator, "unsupported operator", unsupported_.size() > 1 ? "s" : "");
        const char* separator = " ";
        for (const Node* node : unsupported_) {
            error_.append(std::exchange(separator, ", "));
            error_.append(Quoted{node->op_type});
            if (!node->domain.empty()) {
                error_.append(" of the domain ");
                error_.append(Quoted{node->domain});
            }
        }
        error_.append(unsupported_.size() > 1 ? "; the first is in " : " in ");
        error_.append(unsupported_[0]);
        error_.append("; expected one of the executor's operator set");
        return false;
    }

    Graph& graph_;
    const OpRegistry& registry_;
    const ExternalReader& external_;
    Error& error_;
    Vector<const Node*> unsupported_;
    NameMap unsupported_names_;
};

}  // namespace onnxlite::detail
