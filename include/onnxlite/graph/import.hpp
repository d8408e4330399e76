// From a model's views to a Graph: names become ids, and calls of local functions are inlined.
#pragma once

#include "onnxlite/core/limits.hpp"
#include "onnxlite/core/nearest.hpp"
#include "onnxlite/graph/graph.hpp"
#include "onnxlite/model/model_view.hpp"

namespace onnxlite::detail {

struct ImportOptions {
    std::span<const std::string_view> outputs = {};     ///< If any: values that take the place of the graph's outputs.
    std::span<const std::string_view> overridden = {};  ///< Initializers that the caller feeds as inputs.
    Limits limits = {};
};

/// A function is identified by its domain, its name and its overload.
constexpr uint64_t function_key(const auto& view, std::string_view name) {
    return hash_text(view.overload(), hash_text(":", op_kind(canonical_domain(view.domain()), name)));
}

class Importer {
public:
    constexpr Importer(Graph& graph, const ImportOptions& options, Error& error)
        : graph_(graph), options_(options), error_(error) {}

    constexpr bool import(const ModelView& model) {
        for (const FunctionView function : model.functions()) {
            const std::string_view name = function.name();
            function_names_.insert(name, function_key(function, name), static_cast<int>(functions_.size()));
            functions_.push_back(function);
        }
        Frame frame;
        // Before IR version 3 there were no imports, and only the first opset.
        frame.default_opset = model.ir_version() == 1 || model.ir_version() == 2 ? 1 : 0;
        import_opsets(model.opsets(), frame);
        return import_block(model.graph(), Graph::main, {.frame = &frame});
    }

private:
    /// The model, or one call of a function.
    struct Frame {
        const Frame* caller = nullptr;
        int function = none;
        NodeView call;
        int default_opset = 0;
        NameMap opsets;
    };

    struct Scope {
        const Frame* frame = nullptr;
        const Scope* outer = nullptr;
        const Scope* calling = nullptr;  ///< Where the call of the frame's function stands.
        int depth = 0;
        NameMap names = {};
    };

    /// In a function, the id of an input that the call leaves out.
    static constexpr ValueId left_out = -2;

    static constexpr void import_opsets(const Repeated<OpsetView>& opsets, Frame& frame) {
        for (const OpsetView opset : opsets) {
            const int64_t stated = opset.version();
            const int version = stated < 0 ? 0 : static_cast<int>(stated < 1'000'000 ? stated : 1'000'000);
            if (!canonical_domain(opset.domain()).empty()) {
                frame.opsets.insert(opset.domain(), version);
            } else if (version > frame.default_opset) {
                frame.default_opset = version;
            }
        }
    }

    static constexpr int version_of(std::string_view domain, const Frame* frame) {
        for (; frame != nullptr; frame = frame->caller) {
            const int version = domain.empty() ? frame->default_opset : frame->opsets.find(domain);
            if (version > 0) {
                return version;
            }
        }
        return 0;
    }

    static constexpr ValueId find(std::string_view name, const Scope* scope) {
        const uint64_t hash = hash_text(name);
        for (; scope != nullptr; scope = scope->outer) {
            if (const ValueId id = scope->names.find(name, hash); id != NameMap::absent) {
                return id;
            }
        }
        return none;
    }

    constexpr bool define(std::string_view name, Scope& scope, ValueId& id) {
        id = graph_.add_value(name);
        return scope.names.insert(name, id) == NameMap::absent ||
               fail(error_, ErrorCode::InvalidModel, "the value ", Quoted{name}, " is defined twice");
    }

    constexpr bool check_depth(const Scope& scope) {
        return scope.depth <= options_.limits.max_nesting ||
               fail(error_, ErrorCode::LimitExceeded, "subgraphs and functions are nested more than ",
                    options_.limits.max_nesting, " deep");
    }

    constexpr bool import_initializers(const auto& tensors, Constant::Origin origin, Scope& scope) {
        for (const auto tensor : tensors) {
            ValueId id = none;
            if (!define(tensor.name(), scope, id)) {
                return false;
            }
            graph_.store(id, origin, message_of(tensor));
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool unknown_output(std::string_view name, ErrorCode code, const Scope& scope) {
        Suggestion suggestion(name);
        for (ValueId id = 0; id < graph_.values.size(); ++id) {
            const std::string_view known = graph_.values[id].name;
            if (find(known, &scope) >= 0) {
                suggestion.offer(known);
            } else if (known == name) {
                return fail(error_, code, "the output ", Quoted{name},
                            " is not a value of the graph: it exists only inside a subgraph or a function");
            }
        }
        return fail(error_, code, "the output ", Quoted{name}, " is not a value of the graph", suggestion);
    }

    constexpr bool import_block(const GraphView& view, BlockId id, Scope scope) {
        if (!check_depth(scope) || !import_initializers(view.initializers(), Constant::Origin::Stored, scope) ||
            !import_initializers(view.sparse_initializers(), Constant::Origin::Sparse, scope) ||
            !import_inputs(view, id, scope) || !import_nodes(view.nodes(), id, scope)) {
            return false;
        }
        Vector<std::string_view> names;
        for (const ValueInfoView output : view.outputs()) {
            names.push_back(output.name());
        }
        const bool is_chosen = id == Graph::main && !options_.outputs.empty();
        if (is_chosen) {
            names.assign(options_.outputs.data(), options_.outputs.size());
        }
        for (const std::string_view name : names) {
            graph_.blocks[id].outputs.push_back(find(name, &scope));
            if (graph_.blocks[id].outputs.back() < 0) {
                return unknown_output(name, is_chosen ? ErrorCode::InvalidArgument : ErrorCode::InvalidModel, scope);
            }
        }
        if (id == Graph::main) {
            graph_.output_names = std::move(names);
        }
        return true;
    }

    constexpr bool is_overridden(std::string_view name) const {
        for (const std::string_view overridden : options_.overridden) {
            if (same_text(overridden, name)) {
                return true;
            }
        }
        return false;
    }

    constexpr bool import_inputs(const GraphView& view, BlockId block, Scope& scope) {
        for (const ValueInfoView input : view.inputs()) {
            const std::string_view name = input.name();
            ValueId id = scope.names.find(name);
            if (id != NameMap::absent && graph_.values[id].constant != none) {
                if (block != Graph::main || !is_overridden(name)) {
                    continue;
                }
                graph_.values[id].constant = none;
                graph_.values[id].is_constant = false;
            } else if (!define(name, scope, id)) {
                return false;
            }
            graph_.values[id].info = info_from_type(input.type());
            graph_.blocks[block].inputs.push_back(id);
        }
        return true;
    }

    /// Defines every output first, because files do not always list their nodes in order.
    constexpr bool import_nodes(const Repeated<NodeView>& views, BlockId block, Scope& scope) {
        const NodeId first = graph_.nodes.size();
        for (const NodeView view : views) {
            const NodeId id = graph_.nodes.add();
            if (id >= options_.limits.max_nodes) {
                return fail(error_, ErrorCode::LimitExceeded, "the graph has more than ", options_.limits.max_nodes,
                            " nodes once its functions are expanded");
            }
            graph_.nodes[id].source_index = id - first;
            if (!define_outputs(view, id, scope)) {
                return false;
            }
        }
        NodeId next = first;
        for (const NodeView view : views) {
            if (!import_node(view, next++, block, scope)) {
                return false;
            }
        }
        return true;
    }

    constexpr bool define_outputs(const NodeView& view, NodeId id, Scope& scope) {
        for (const std::string_view name : view.outputs()) {
            ValueId output = none;
            if (!name.empty()) {
                if (!define(name, scope, output)) {
                    return false;
                }
                graph_.values[output].producer = id;
            }
            graph_.nodes[id].outputs.push_back(output);
        }
        return true;
    }

    constexpr bool import_node(const NodeView& view, NodeId id, BlockId block, const Scope& scope) {
        Node& node = graph_.nodes[id];
        node.name = view.name();
        node.op_type = view.op_type();
        node.source_type = node.op_type;
        node.domain = canonical_domain(view.domain());
        node.version = version_of(node.domain, scope.frame);
        node.block = block;
        for (const std::string_view name : view.inputs()) {
            const ValueId input = name.empty() ? left_out : find(name, &scope);
            if (input == none) {
                return fail(error_, ErrorCode::InvalidModel, &node, " reads ", Quoted{name},
                            ", which no input, initializer or node defines");
            }
            node.inputs.push_back(input == left_out ? none : input);
        }
        if (!functions_.empty()) {
            const int function = function_names_.find(node.op_type, function_key(view, node.op_type));
            if (function != NameMap::absent) {
                return inline_call(view, node, function, scope);
            }
        }
        graph_.blocks[block].nodes.push_back(id);
        for (const AttributeView attribute : view.attributes()) {
            if (!import_attribute(attribute, attribute.name(), node, scope)) {
                return false;
            }
        }
        return true;
    }

    constexpr bool inline_call(const NodeView& view, Node& call, int index, const Scope& calling) {
        const FunctionView function = functions_[index];
        for (const Frame* frame = calling.frame; frame != nullptr; frame = frame->caller) {
            if (frame->function == index) {
                return fail(error_, ErrorCode::InvalidModel, "the function ", Quoted{call.op_type}, " calls itself");
            }
        }
        Frame frame{calling.frame, index, view, 0, {}};
        import_opsets(function.opsets(), frame);
        Scope scope{.frame = &frame, .calling = &calling, .depth = calling.depth + 1};
        int count = 0;
        for (const std::string_view name : function.inputs()) {
            const ValueId actual = call.input(count++);
            scope.names.insert(name, actual == none ? left_out : actual);
        }
        if (call.input_count() > count || call.outputs.size() > function.outputs().size()) {
            return fail(error_, ErrorCode::InvalidModel, &call, " has more inputs or outputs than its function");
        }
        call.is_dead = true;
        return check_depth(scope) && import_nodes(function.nodes(), call.block, scope) &&
               return_results(function, call, scope);
    }

    constexpr bool return_results(const FunctionView& function, const Node& call, const Scope& scope) {
        int next = 0;
        for (const std::string_view name : function.outputs()) {
            const ValueId output = call.output(next++);
            const ValueId result = find(name, &scope);
            if (output == none) {
                continue;
            }
            if (result < 0 || graph_.resolve(result) == output) {
                return fail(error_, ErrorCode::InvalidModel, "the function ", Quoted{call.op_type},
                            " does not compute its output ", Quoted{name});
            }
            graph_.values[output].replaced_by = result;
        }
        return true;
    }

    /// Takes the value from the call, or else from the function's default, or else leaves the attribute out.
    constexpr bool import_reference(std::string_view reference, std::string_view name, Node& node, const Scope& scope) {
        if (scope.calling == nullptr) {
            return fail(error_, ErrorCode::InvalidModel, &node, " refers to the attribute ", Quoted{reference},
                        " outside a function");
        }
        const size_t before = node.attributes.size();
        const AttributeView given = scope.frame->call.attribute(reference);
        if (given.is_present() && !import_attribute(given, name, node, *scope.calling)) {
            return false;
        }
        for (const AttributeView fallback : functions_[scope.frame->function].attribute_defaults()) {
            if (node.attributes.size() == before && fallback.name() == reference && fallback.ref_attr_name().empty()) {
                return import_attribute(fallback, name, node, scope);
            }
        }
        return true;
    }

    constexpr bool import_attribute(const AttributeView& view, std::string_view name, Node& node, const Scope& scope) {
        if (!functions_.empty() && !view.ref_attr_name().empty()) {
            return import_reference(view.ref_attr_name(), name, node, scope);
        }
        node.attributes.push_back(decode_attribute(view));
        Attribute& attribute = node.attributes.back();
        attribute.name = name;
        if (attribute.type == AttributeType::Tensor) {
            attribute.tensor = graph_.add_value();
            graph_.store(attribute.tensor, Constant::Origin::Stored, message_of(view.t()));
        } else if (attribute.type == AttributeType::SparseTensor) {
            attribute.tensor = graph_.add_value();
            graph_.store(attribute.tensor, Constant::Origin::Sparse, message_of(view.sparse_tensor()));
        } else if (attribute.type == AttributeType::Graph) {
            attribute.graph = graph_.blocks.add();
            node.subgraphs.push_back(attribute.graph);
            return import_block(view.g(), attribute.graph, {scope.frame, &scope, scope.calling, scope.depth + 1});
        }
        return true;
    }

    Graph& graph_;
    const ImportOptions& options_;
    Error& error_;
    Vector<FunctionView> functions_;
    NameMap function_names_;
};

constexpr bool import_model(const ModelView& model, const ImportOptions& options, Graph& graph, Error& error) {
    return Importer(graph, options, error).import(model);
}

}  // namespace onnxlite::detail
