// From a model's views to a Graph: names become ids, and calls of local functions are inlined.
#pragma once

#include <utility>

#include "onnxlite/core/nearest.hpp"
#include "onnxlite/graph/faults.hpp"
#include "onnxlite/graph/functions.hpp"

namespace onnxlite::detail {

struct ImportOptions {
    std::span<const std::string_view> outputs = {};     ///< If any: values that take the place of the graph's outputs.
    std::span<const std::string_view> overridden = {};  ///< Initializers that the caller feeds as inputs.
    Limits limits = {};
    bool inlines_functions = true;
};

/// After a fault that a listener lets pass, the graph is still whole: what is undefined is a value without a type.
/// Passing a limit always ends the import.
class Importer {
public:
    constexpr Importer(Graph& graph, const ImportOptions& options, Faults faults)
        : graph_(graph), options_(options), faults_(faults), functions_(options.limits) {}

    ONNXLITE_COLD constexpr bool import(const ModelView& model) {
        model_ = message_of(model);
        for (const FunctionView function : model.functions()) {
            if (options_.inlines_functions) {
                functions_.add(function);
            }
        }
        if (!functions_.empty() && !check_node_count(functions_.count_nodes(model.graph().nodes()))) {
            return false;
        }
        for (const std::string_view name : options_.overridden) {
            overridden_.insert(name, 0);
        }
        Frame frame;
        // Before IR version 3 there were no imports, and only the first opset.
        frame.default_opset = model.ir_version() == 1 || model.ir_version() == 2 ? 1 : 0;
        import_opsets(model.opsets(), frame);
        const bool is_imported = import_block(model.graph(), Graph::main, {.frame = &frame});
        for (ValueId id = 0; !functions_.empty() && id < graph_.values.size(); ++id) {
            shorten_replacements(id);
        }
        return is_imported;
    }

private:
    /// The model, or one call of a function.
    struct Frame {
        const Frame* caller = nullptr;
        LocalFunction* function = nullptr;
        AttributeIndex given = {};
        int default_opset = 0;
        NameMap opsets = {};
    };

    struct Scope {
        const Frame* frame = nullptr;
        const Scope* outer = nullptr;
        const Scope* calling = nullptr;  ///< Where the call of the frame's function stands.
        int depth = 0;
        FileNode place = {};  ///< Of its nodes.
        NameMap names = {};
    };

    /// In a function, the id of an input that the call leaves out.
    static constexpr ValueId left_out = -2;

    ONNXLITE_COLD static constexpr void import_opsets(const Repeated<OpsetView>& opsets, Frame& frame) {
        for (const OpsetView opset : opsets) {
            const int64_t stated = opset.version();
            const int version = stated < 0 ? 0 : static_cast<int>(stated < 1'000'000 ? stated : 1'000'000);
            // Of a domain that is imported twice, ONNX binds nodes to the highest version.
            if (canonical_domain(opset.domain()).empty()) {
                frame.default_opset = version > frame.default_opset ? version : frame.default_opset;
            } else if (version > frame.opsets.find(opset.domain())) {
                frame.opsets.set(opset.domain(), version);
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
        return assumed_opset(domain);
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

    /// Calls that pass a value through would otherwise form one long chain, which every reader walks.
    constexpr ValueId shorten_replacements(ValueId id) {
        const ValueId last = graph_.resolve(id);
        while (id != last) {
            id = std::exchange(graph_.values[id].replaced_by, last);
        }
        return last;
    }

    constexpr bool define(std::string_view name, Scope& scope, ValueId& id, NodeId node = none) {
        id = graph_.add_value(name);
        return scope.names.insert(name, id) == NameMap::absent ||
               faults_.report({FaultKind::DefinedTwice, node}, ErrorCode::InvalidModel, "the value ", Quoted{name},
                              " is defined twice");
    }

    constexpr bool check_node_count(int64_t count) {
        return count <= options_.limits.max_nodes ||
               fail(faults_.error(), ErrorCode::LimitExceeded, "the graph has more than ", options_.limits.max_nodes,
                    " nodes once its functions are expanded");
    }

    ONNXLITE_COLD constexpr bool check_repetition(const MessageView& view) {
        return functions_.repeat(message_of(view), graph_) ||
               fail(faults_.error(), ErrorCode::LimitExceeded, "the graph takes more than ", functions_.budget(),
                    " bytes once its functions are expanded");
    }

    constexpr bool check_depth(const Scope& scope) {
        return scope.depth <= options_.limits.max_nesting ||
               fail(faults_.error(), ErrorCode::LimitExceeded, "subgraphs and functions are nested more than ",
                    options_.limits.max_nesting, " deep");
    }

    /// Of initializers with one name the last counts, as in ONNX Runtime.
    ONNXLITE_COLD constexpr void import_initializers(const auto& tensors, Constant::Origin origin, Scope& scope) {
        for (const auto tensor : tensors) {
            const ValueId id = graph_.add_value(tensor.name());
            scope.names.set(tensor.name(), id);
            graph_.store(id, origin, message_of(tensor));
        }
    }

    ONNXLITE_COLD constexpr bool unknown_output(std::string_view name, ErrorCode code, const Scope& scope) {
        const Fault fault{FaultKind::UndefinedOutput, scope.place.parent};
        const ValueId searched = --searches_left_ >= 0 ? graph_.values.size() : 0;
        Suggestion suggestion(name);
        for (ValueId id = 0; id < searched; ++id) {
            const std::string_view known = graph_.values[id].name;
            if (find(known, &scope) >= 0) {
                suggestion.offer(known);
            } else if (known == name) {
                return faults_.report(fault, code, "the output ", Quoted{name},
                                      " is not a value of the graph: it exists only inside a subgraph or a function");
            }
        }
        return faults_.report(fault, code, "the output ", Quoted{name}, " is not a value of the graph", suggestion);
    }

    ONNXLITE_COLD constexpr bool import_block(const GraphView& view, BlockId id, Scope scope) {
        import_initializers(view.initializers(), Constant::Origin::Stored, scope);
        import_initializers(view.sparse_initializers(), Constant::Origin::Sparse, scope);
        if (!check_depth(scope) || !import_inputs(view, id, scope) || !import_nodes(view.nodes(), id, scope)) {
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
            const ValueId output = find(name, &scope);
            if (output < 0 &&
                !unknown_output(name, is_chosen ? ErrorCode::InvalidArgument : ErrorCode::InvalidModel, scope)) {
                return false;
            }
            graph_.blocks[id].outputs.push_back(output >= 0 ? output : graph_.add_value());
        }
        if (id == Graph::main) {
            graph_.output_names = std::move(names);
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool import_inputs(const GraphView& view, BlockId block, Scope& scope) {
        for (const ValueInfoView input : view.inputs()) {
            const std::string_view name = input.name();
            ValueId id = scope.names.find(name);
            if (id != NameMap::absent && graph_.values[id].constant != none) {
                if (block != Graph::main || overridden_.find(name) == NameMap::absent) {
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
    ONNXLITE_COLD constexpr bool import_nodes(const Repeated<NodeView>& views, BlockId block, Scope& scope) {
        const NodeId first = graph_.nodes.size();
        for (const NodeView view : views) {
            scope.place.offset = message_of(view).offset_in(model_);
            const NodeId id = graph_.add_imported(scope.place, graph_.nodes.size() - first);
            if (!check_node_count(id + 1) || !define_outputs(view, id, scope)) {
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

    ONNXLITE_COLD constexpr bool define_outputs(const NodeView& view, NodeId id, Scope& scope) {
        for (const std::string_view name : view.outputs()) {
            ValueId output = none;
            if (!name.empty()) {
                if (!define(name, scope, output, id)) {
                    return false;
                }
                graph_.values[output].producer = id;
            }
            graph_.nodes[id].outputs.push_back(output);
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool import_node(const NodeView& view, NodeId id, BlockId block, const Scope& scope) {
        Node& node = graph_.nodes[id];
        node.name = view.name();
        node.op_type = view.op_type();
        node.source.op_type = node.op_type;
        node.domain = canonical_domain(view.domain());
        node.version = version_of(node.domain, scope.frame);
        node.block = block;
        for (const std::string_view name : view.inputs()) {
            ValueId input = name.empty() ? left_out : find(name, &scope);
            if (input == none) {
                input = graph_.add_value(name);
                if (!faults_.report({FaultKind::UndefinedValue, id, input}, ErrorCode::InvalidModel, &node, " reads ",
                                    Quoted{name}, ", which no input, initializer or node defines")) {
                    return false;
                }
            }
            node.inputs.push_back(input == left_out ? none : input);
        }
        if (LocalFunction* function = functions_.empty() ? nullptr : functions_.called_by(view)) {
            node.is_dead = true;
            return inline_call(view, id, *function, scope);
        }
        graph_.blocks[block].nodes.push_back(id);
        for (const AttributeView attribute : view.attributes()) {
            if (!import_attribute(attribute, attribute.name(), id, scope)) {
                return false;
            }
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool inline_call(const NodeView& view, NodeId id, LocalFunction& function,
                                             const Scope& calling) {
        const Node& call = graph_.nodes[id];
        for (const Frame* frame = calling.frame; frame != nullptr; frame = frame->caller) {
            function.is_recursive = function.is_recursive || frame->function == &function;
        }
        if (function.is_recursive) {
            return faults_.report({FaultKind::RecursiveFunction, id}, ErrorCode::InvalidModel, "the function ",
                                  Quoted{call.op_type}, " calls itself");
        }
        if (std::exchange(function.was_called, true) && !check_repetition(function.view)) {
            return false;
        }
        Frame frame{calling.frame, &function};
        for (const AttributeView attribute : view.attributes()) {
            frame.given.add(attribute);
        }
        if (!check_call_attributes(view, id, frame)) {
            return false;
        }
        import_opsets(function.view.opsets(), frame);
        const NodeId outermost = calling.place.call != none ? calling.place.call : id;
        Scope scope{
            &frame, nullptr, &calling, calling.depth + 1, {.parent = id, .call = outermost, .list = call.op_type}};
        int count = 0;
        for (const std::string_view name : function.view.inputs()) {
            const ValueId actual = call.input(count++);
            scope.names.insert(name, actual == none ? left_out : actual);
        }
        if (call.input_count() > count || call.outputs.size() > function.view.outputs().size()) {
            return faults_.report({FaultKind::InvalidCall, id}, ErrorCode::InvalidModel, &call,
                                  " has more inputs or outputs than its function");
        }
        return check_depth(scope) && import_nodes(function.view.nodes(), call.block, scope) &&
               return_results(function.view, id, scope);
    }

    /// An attribute that the function does not declare means nothing, unless it is a slip for one that the call lacks.
    ONNXLITE_COLD constexpr bool check_call_attributes(const NodeView& view, NodeId id, const Frame& frame) {
        for (const AttributeView attribute : view.attributes()) {
            if (frame.function->declares(attribute.name()) || attribute.name().starts_with("__")) {
                continue;
            }
            if (!check_repetition(frame.function->view)) {  // Bounds the searches.
                return false;
            }
            const Suggestion suggestion = frame.function->suggest(attribute.name(), frame.given);
            if (!suggestion.nearest().empty()) {
                return faults_.report({FaultKind::UnknownAttribute, id}, ErrorCode::InvalidModel, &graph_.nodes[id],
                                      ": the function has no attribute ", Quoted{attribute.name()}, suggestion);
            }
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool return_results(const FunctionView& function, NodeId id, const Scope& scope) {
        const Node& call = graph_.nodes[id];
        int next = 0;
        for (const std::string_view name : function.outputs()) {
            const ValueId output = call.output(next++);
            const ValueId result = find(name, &scope);
            if (output == none) {
                continue;
            }
            if (result >= 0 && shorten_replacements(result) != output) {
                graph_.values[output].replaced_by = result;
            } else if (!faults_.report({FaultKind::InvalidCall, id}, ErrorCode::InvalidModel, "the function ",
                                       Quoted{call.op_type}, " does not compute its output ", Quoted{name})) {
                return false;
            }
        }
        return true;
    }

    /// Takes the value from the call, or else from the function's default, or else leaves the attribute out.
    ONNXLITE_COLD constexpr bool import_reference(std::string_view reference, std::string_view name, NodeId id,
                                                  const Scope& scope) {
        const Node& node = graph_.nodes[id];
        if (scope.calling == nullptr) {
            return faults_.report({FaultKind::WrongAttribute, id}, ErrorCode::InvalidModel, &node,
                                  " refers to the attribute ", Quoted{reference}, " outside a function");
        }
        const size_t before = node.attributes.size();
        const AttributeView* given = scope.frame->given.find(reference);
        if (given != nullptr && !(check_repetition(*given) && import_attribute(*given, name, id, *scope.calling))) {
            return false;
        }
        const AttributeView* fallback = scope.frame->function->defaults.find(reference);
        return fallback == nullptr || node.attributes.size() > before ||
               (check_repetition(*fallback) && import_attribute(*fallback, name, id, scope));
    }

    ONNXLITE_COLD constexpr bool import_attribute(const AttributeView& view, std::string_view name, NodeId id,
                                                  const Scope& scope) {
        if (!functions_.empty() && !view.ref_attr_name().empty()) {
            return import_reference(view.ref_attr_name(), name, id, scope);
        }
        Node& node = graph_.nodes[id];
        node.attributes.push_back(decode_attribute(view));
        Attribute& attribute = node.attributes.back();
        attribute.name = name;
        if (scope.calling != nullptr) {
            functions_.note_decoded(attribute);
        }
        if (attribute.type == AttributeType::Tensor) {
            attribute.tensor = graph_.add_value();
            graph_.store(attribute.tensor, Constant::Origin::Stored, message_of(view.t()));
        } else if (attribute.type == AttributeType::SparseTensor) {
            attribute.tensor = graph_.add_value();
            graph_.store(attribute.tensor, Constant::Origin::Sparse, message_of(view.sparse_tensor()));
        } else if (attribute.type == AttributeType::Graph) {
            attribute.graph = graph_.blocks.add();
            node.subgraphs.push_back(attribute.graph);
            const FileNode place{.parent = id, .call = scope.place.call, .list = name};
            return import_block(view.g(), attribute.graph,
                                {scope.frame, &scope, scope.calling, scope.depth + 1, place});
        }
        return true;
    }

    Graph& graph_;
    const ImportOptions& options_;
    Faults faults_;
    Message model_;
    FunctionTable functions_;
    NameMap overridden_;
    int searches_left_ = 8;  // For a similar name. Each reads every value.
};

ONNXLITE_COLD constexpr bool import_model(const ModelView& model, const ImportOptions& options, Graph& graph,
                                          Faults faults) {
    return Importer(graph, options, faults).import(model);
}

}  // namespace onnxlite::detail
