// Ties each node to its operator, checks it against the schema, and opens the constants that are used.
#pragma once

#include "onnxlite/core/limits.hpp"
#include "onnxlite/graph/faults.hpp"
#include "onnxlite/ops/api/known_attributes.hpp"
#include "onnxlite/ops/api/node_context.hpp"

namespace onnxlite::detail {

/// The operator that a node of a file names, or null.
ONNXLITE_COLD constexpr const RegisteredOp* find_operator(const OpRegistry& registry, const Node& node) {
    const RegisteredOp* op = registry.find(node.op_type, op_kind(node.domain, node.op_type));
    // The library's own operators trust the passes that create them, so a file may not name one.
    return op != nullptr && op->definition->schema->domain == node.domain && node.domain != own_domain ? op : nullptr;
}

/// What to do about an operator of ONNX Runtime's that is left out on purpose. Empty for any other.
ONNXLITE_COLD constexpr std::string_view advice_on(const Node& node) {
    if (node.domain == "com.microsoft.nchwc" || node.domain == "com.ms.internal.nhwc") {
        return "; ONNX Runtime laid this model out for one processor: use the original, or save it at "
               "ORT_ENABLE_EXTENDED";
    }
    if (node.domain == microsoft_domain && (node.op_type.ends_with("Search") || node.op_type == "Sampling")) {
        return "; the search loop is inside this model: export the encoder and the decoder by themselves, with the "
               "cache as inputs and outputs";
    }
    return {};
}

class Binder {
public:
    constexpr Binder(Graph& graph, const OpRegistry& registry, const ExternalReader& external, Faults faults,
                     const Limits& limits = {})
        : graph_(graph),
          registry_(registry),
          external_(external),
          faults_(faults),
          error_(faults.error()),
          sparse_allowance_(limits.max_folded_bytes) {}

    /// The graph must be pruned: what is never used is never an error.
    constexpr bool bind() {
        Vector<BlockId> blocks;
        graph_.for_each_block(Graph::main, [&](BlockId id) { blocks.push_back(id); });
        for (const BlockId block : blocks) {
            for (const NodeId id : graph_.blocks[block].nodes) {
                current_ = id;
                if (!bind(graph_.nodes[id])) {
                    return false;
                }
            }
            current_ = none;
            if (!open_constants(graph_.blocks[block].outputs)) {
                return false;
            }
        }
        return unsupported_.empty() ? check_inputs() : report_unsupported();
    }

private:
    /// Returns whether to go on.
    template <class... Parts>
    ONNXLITE_COLD constexpr bool refuse(FaultKind kind, Parts... parts) {
        return faults_.report({kind, current_}, ErrorCode::InvalidModel, &graph_.nodes[current_], parts...);
    }

    ONNXLITE_COLD constexpr bool bind(Node& node) {
        if (!check_version(node)) {
            return false;
        }
        const RegisteredOp* op = find_operator(registry_, node);
        if (op == nullptr) {
            return note_unsupported(node);
        }
        bind_operator(node, *op);
        const Schema& schema = *node.op->schema;
        return check_operands(node, node.inputs, node.op->inputs, schema.inputs, "input") &&
               check_operands(node, node.outputs, node.op->outputs, schema.outputs, "output") &&
               check_attributes(node) && open_constants(node.inputs);
    }

    /// A load goes on too, to list every such operator in one message.
    ONNXLITE_COLD constexpr bool note_unsupported(const Node& node) {
        if (faults_.listener() != nullptr) {
            fail(error_, ErrorCode::UnsupportedOperator, "unsupported operator ");
            append_operator(node);
            error_.append(advice_on(node));
            return faults_.pass_on({FaultKind::UnsupportedOperator, current_}) && open_constants(node.inputs);
        }
        if (unsupported_names_.insert(node.op_type, op_kind(node.domain, node.op_type), 0) == NameMap::absent) {
            unsupported_.push_back(&node);
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool check_version(const Node& node) {
        const Quoted domain{node.domain.empty() ? "ai.onnx" : node.domain};
        if (node.version == 0) {
            return refuse(FaultKind::MissingOpset, " is of the domain ", domain,
                          ", for which the model imports no opset");
        }
        const int newest = newest_opset(node.domain);
        if (newest == 0 || node.version <= newest) {
            return true;
        }
        return faults_.report({FaultKind::OpsetTooNew, current_}, ErrorCode::Unsupported, "the model imports opset ",
                              node.version, " of ", domain, ", and the newest that is supported is ", newest,
                              node.domain.empty() ? way_to_latest_opset : "");
    }

    ONNXLITE_COLD constexpr bool check_operands(const Node& node, Vector<ValueId>& ids, const Formals& formals,
                                                std::string_view text, const char* role) {
        while (!ids.empty() && ids.back() == none && !formals.repeats()) {
            ids.pop_back();
        }
        const int count = static_cast<int>(ids.size());
        if (count > formals.size() && !formals.repeats()) {
            return refuse(FaultKind::WrongOperands, " has ", count, " ", role, "s, and at most ", formals.size(),
                          " are allowed");
        }
        for (int i = 0; i < formals.size(); ++i) {
            if (!formals[i].is_optional && (i >= count || ids[i] == none)) {
                return refuse(FaultKind::WrongOperands, " lacks its ", role, " ", formal_name(text, i));
            }
        }
        for (int i = formals.size() - 1; formals.repeats() && &ids == &node.inputs && i < count; ++i) {
            if (ids[i] == none) {
                return refuse(FaultKind::WrongOperands, " leaves out input ", i);
            }
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool check_attributes(Node& node) {
        const Schema& schema = *node.op->schema;
        size_t listed = 0;
        Vector<std::string_view> missing;
        std::string_view text = schema.attributes;
        for (SchemaItem item; take_item(text, item);) {
            const Attribute* found = node.attributes.find(item.name);
            if (found == nullptr && item.mark == '!') {
                missing.push_back(item.name);
            } else if (found != nullptr && has_attribute_at(schema, item, node.version)) {
                ++listed;
                if (!check_attribute(node, *found, item)) {
                    return false;
                }
            }
        }
        // A custom operator may read attributes that it does not list. A misspelt one explains a missing one.
        if (!check_subgraphs(node) ||
            (listed < node.attributes.size() && node.kind != 0 && !check_unlisted_attributes(node))) {
            return false;
        }
        for (const std::string_view name : missing) {
            if (!refuse(FaultKind::MissingAttribute, " lacks the attribute ", name)) {
                return false;
            }
        }
        return true;
    }

    /// Drops those that mean nothing: passes hand attributes on to other operators, and mark nodes with their own, and
    /// must not meet the file's there.
    ONNXLITE_COLD constexpr bool check_unlisted_attributes(Node& node) {
        Attributes kept;
        for (const Attribute& attribute : node.attributes) {
            const AttributeLookup lookup(*node.op->schema, attribute.name, node.version);
            if (lookup.is_refused()) {
                return refuse(FaultKind::UnknownAttribute, ": ", lookup);
            }
            if (kept.has(attribute.name)) {
                return refuse(FaultKind::WrongAttribute, " has the attribute ", attribute.name, " twice");
            }
            if (lookup.is_known()) {
                kept.push_back(attribute);
            }
        }
        node.attributes = std::move(kept);
        return true;
    }

    ONNXLITE_COLD constexpr bool check_attribute(const Node& node, const Attribute& attribute, const SchemaItem& item) {
        // With no type and no value, it is a zero or an empty list that the writer left out.
        const bool is_zero =
            attribute.type == AttributeType::Undefined && item.type != "graph" && !item.type.ends_with("tensor");
        if (!is_zero && item.type != "any" && name_of(attribute.type) != item.type) {
            return refuse(FaultKind::WrongAttribute, ": the attribute ", item.name, " must be of type ", item.type,
                          ", not ", name_of(attribute.type));
        }
        return open_constant(attribute.tensor) || blame(error_, node) || pass_on_constant(attribute.tensor);
    }

    constexpr bool check_subgraphs(const Node& node) {
        for (const Attribute& attribute : node.attributes) {
            if (attribute.graph != none && node.op->schema->attributes.find(":graph") == std::string_view::npos) {
                return refuse(FaultKind::WrongAttribute, " takes no subgraph ", Quoted{attribute.name});
            }
        }
        return true;
    }

    constexpr bool open_constants(const Vector<ValueId>& ids) {
        for (const ValueId id : ids) {
            if (!open_constant(id) && !pass_on_constant(id)) {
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
        return constant.is_open || (detail::open_constant(constant, graph_.values[id].info, external_, error_) &&
                                    (constant.origin != Constant::Origin::Sparse || check_dense_size(id)));
    }

    /// A sparse tensor is written out in full, so a few bytes of a file could ask for any amount of memory.
    ONNXLITE_COLD constexpr bool check_dense_size(ValueId id) {
        const TensorInfo& info = graph_.values[id].info;
        const Constant& constant = graph_.constant_of(id);
        const int64_t zeros = info.count().value() - static_cast<int64_t>(constant.words.size());
        const int64_t bytes = zeros * static_cast<int64_t>(element_size(info.type));
        if (bytes > sparse_allowance_) {
            return fail(error_, ErrorCode::LimitExceeded, "the zeros of sparse tensor ",
                        Quoted{SparseTensorView(constant.message).name()}, " take ", bytes,
                        " bytes of memory, and the limit on folding leaves ", sparse_allowance_);
        }
        sparse_allowance_ -= bytes > 0 ? bytes : 0;
        return true;
    }

    ONNXLITE_COLD constexpr bool pass_on_constant(ValueId id) {
        const ErrorCode code = error_.code();
        const FaultKind kind = code == ErrorCode::ExternalData ? FaultKind::ExternalData : FaultKind::BrokenTensor;
        return faults_.pass_on({code == ErrorCode::LimitExceeded ? FaultKind::LimitExceeded : kind, current_, id});
    }

    constexpr bool check_inputs() {
        for (const ValueId id : graph_.blocks[Graph::main].inputs) {
            if (!check_input(id)) {
                return false;
            }
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool check_input(ValueId id) {
        Value& input = graph_.values[id];
        if (input.info.type == DataType::Undefined && input.uses > 0) {
            return faults_.report({FaultKind::InvalidInput, none, id}, ErrorCode::InvalidModel, "the input ",
                                  Quoted{input.name}, " has no known type");
        }
        const Dim count = input.info.count();
        if (input.info.dims.overflowed() || (input.info.is_concrete() && !input.info.shape().is_valid()) ||
            (count.is_known() && count.value() > max_elements)) {
            return faults_.report({FaultKind::LimitExceeded, none, id}, ErrorCode::LimitExceeded, "the input ",
                                  Quoted{input.name}, " is too large, or has more than ", max_rank, " dimensions");
        }
        graph_.name_unknown_dims(input.info);
        return true;
    }

    constexpr void append_operator(const Node& node) {
        error_.append(Quoted{node.op_type});
        if (!node.domain.empty()) {
            error_.append(" of the domain ");
            error_.append(Quoted{node.domain});
        }
    }

    ONNXLITE_COLD constexpr bool report_unsupported() {
        fail(error_, ErrorCode::UnsupportedOperator, "unsupported operator", unsupported_.size() > 1 ? "s" : "");
        const char* separator = " ";
        std::string_view advice = "; expected one of the executor's operator set";
        for (const Node* node : unsupported_) {
            advice = advice_on(*node).empty() ? advice : advice_on(*node);
            error_.append(std::exchange(separator, ", "));
            append_operator(*node);
        }
        error_.append(unsupported_.size() > 1 ? "; the first is in " : " in ");
        error_.append(unsupported_[0]);
        error_.append(advice);
        return false;
    }

    Graph& graph_;
    const OpRegistry& registry_;
    const ExternalReader& external_;
    Faults faults_;
    Error& error_;
    int64_t sparse_allowance_;
    NodeId current_ = none;
    Vector<const Node*> unsupported_;
    NameMap unsupported_names_;
};

}  // namespace onnxlite::detail
