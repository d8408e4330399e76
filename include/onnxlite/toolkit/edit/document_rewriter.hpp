// The one way to rewrite a document, which the simplifier, the opset converter and the quantiser share.
#pragma once

#include "onnxlite/toolkit/edit/value_facts.hpp"

namespace onnxlite::detail {

/// Nodes and initializers stay where they are until the walk over their graph ends, so facts may point at them.
/// A rule rewrites the last node of its pattern where it stands, replaces its output by an earlier value, or puts other
/// nodes in its place. What is left over goes with the next clean-up.
class DocumentRewriter : public ValueTable {
public:
    /// What a model declares of inner values may be stale, so it counts only where nothing else is known.
    ONNXLITE_LAZY DocumentRewriter(edit::Document& document, const OpRegistry& registry, edit::UniqueNames& names)
        : inference(document, registry, Trust::Least), document_(document), registry_(registry), names_(names) {}

    DocumentInference inference;
    std::optional<Error> load_error;  ///< Of the first tensor that `constant` could not read.

    /// Comes first. The graph must be sorted.
    ONNXLITE_LAZY Result<void> infer(const Limits& limits) {
        Result<void> outcome = inference.run(limits);
        if (outcome) {
            read_values(document_.graph, inference);
        }
        return outcome;
    }

    /// Calls `visit(node)` for each node of one graph, which may walk its subgraphs. Then writes the changes into it.
    void walk(edit::Graph& graph, const auto& visit) {
        edit::Graph& outer = enter(graph);
        std::vector<Splice> outer_splices = std::exchange(splices_, {});
        const edit::Node* const holder = visited_;
        for (edit::Node& node : graph.nodes) {
            visited_ = &node;
            visit(node);
        }
        write_changes(graph);
        splices_ = std::move(outer_splices);
        visited_ = holder;
        enter(outer);
    }

    bool has_changed() const { return has_changed_; }
    edit::Graph& main_graph() const { return document_.graph; }

    /// Of a built-in operator of the default domain; null if the operator set lacks it.
    ONNXLITE_LAZY const OpDefinition* definition_of(std::string_view op_type) const {
        const RegisteredOp* op = registry_.find(op_type, op_kind({}, op_type));
        return op != nullptr && op->is_builtin ? op->definition : nullptr;
    }

    /// Nothing unless the value `is_constant()`.
    ONNXLITE_LAZY std::optional<Tensor> constant(std::string_view name) {
        const ValueFacts& facts = value(name);
        if (facts.elements == nullptr) {
            return facts.is_constant() ? std::optional(known_elements(facts.info)) : std::nullopt;
        }
        const Result<Tensor> loaded = facts.elements->load();
        if (!loaded && !load_error) {
            load_error = loaded.error();
        }
        return loaded ? std::optional(*loaded) : std::nullopt;
    }

    ONNXLITE_LAZY std::string fresh_name(std::string_view stem, std::string_view role) {
        return names_.make(std::string(stem).append("_").append(role));
    }

    /// Puts nodes in the place of the one that is being visited, which may be among them. Their reads are not counted.
    ONNXLITE_LAZY void splice(std::vector<edit::Node> nodes) {
        splices_.push_back({visited_, std::move(nodes)});
        has_changed_ = true;
    }

    /// Gives the node another operator, inputs and attributes, for the same first output. Returns true.
    ONNXLITE_LAZY bool rewrite(edit::Node& node, std::string_view op_type, std::vector<std::string> inputs,
                               std::vector<edit::Attribute> attributes = {}) {
        ValueFacts& result = output(node);
        count_reads(node, -1);
        node.op_type = op_type;
        node.inputs = std::move(inputs);
        node.attributes = std::move(attributes);
        node.outputs.resize(1);
        count_reads(node, 1);
        const OpDefinition* op = definition_of(node.op_type);
        result.schema = op != nullptr ? op->schema : &plain_schema;
        has_changed_ = true;
        return true;
    }

    /// Rewrites the node as `earlier`, which nothing else reads, and takes its name. Returns true.
    ONNXLITE_LAZY bool take_over(edit::Node& node, edit::Node& earlier, std::vector<std::string> inputs) {
        node.name = earlier.name;
        node.source = earlier.source;
        rewrite(node, earlier.op_type, std::move(inputs), std::move(earlier.attributes));
        output(earlier).schema = nullptr;
        output(earlier).is_gone = true;
        retire(earlier);
        return true;
    }

    ONNXLITE_LAZY bool set_input(edit::Node& node, size_t index, const ValueFacts& source) {
        count_reads(node, -1);
        node.inputs[index] = source.name;
        count_reads(node, 1);
        has_changed_ = true;
        return true;
    }

    /// The node's first output is `source`. An output of a graph keeps its name, if need be through an Identity.
    ONNXLITE_LAZY bool forward(edit::Node& node, ValueFacts& source) {
        ValueFacts& result = output(node);
        if (!result.is_output) {
            replace(result, source);
            retire(node);
            return true;
        }
        if (source.producer == nullptr || source.constant != nullptr || source.graph != result.graph ||
            source.is_output) {
            return !node.is("Identity") && rewrite(node, "Identity", {source.name});
        }
        retire(node);
        for (std::string& name : source.producer->outputs) {
            name = name == source.name ? result.name : name;
        }
        result.producer = source.producer;
        result.schema = source.schema;
        replace(source, result);
        return true;
    }

    /// Every reader of `old`, which is no output of a graph, reads `fresh` instead.
    ONNXLITE_LAZY void replace(ValueFacts& old, ValueFacts& fresh) {
        fresh.readers += std::exchange(old.readers, 0);
        old.replacement = &fresh;
        has_changed_ = true;
    }

    /// The node's outputs are defined elsewhere from now on.
    ONNXLITE_LAZY void retire(edit::Node& node) {
        count_reads(node, -1);
        for (const std::string& name : node.inputs) {
            release_if_unread(value(name));
        }
        node.inputs.clear();
        node.outputs.clear();
        has_changed_ = true;
    }

    /// A new initializer of a graph that is being walked. Returns its name.
    ONNXLITE_LAZY std::string add_constant(edit::Graph& graph, std::string_view stem, std::string_view role,
                                           Tensor elements) {
        ValueFacts& facts = define(fresh_name(stem, role), graph);
        make_constant(facts, {{}, std::move(elements)});
        return facts.name;
    }

    /// The same beside another value, after which it is named.
    ONNXLITE_LAZY std::string add_constant(const ValueFacts& neighbour, std::string_view role, Tensor elements) {
        return add_constant(*neighbour.graph, neighbour.name, role, std::move(elements));
    }

    /// An initializer takes over a value from its node.
    ONNXLITE_LAZY void make_constant(ValueFacts& facts, edit::Initializer tensor) {
        facts.added = added_.add();
        tensor.name = facts.name;
        facts.take_from(added_[facts.added].emplace(std::move(tensor)));
        scope_of(*facts.graph).new_initializers.push_back(facts.added);
    }

    ONNXLITE_LAZY void resolve_names(std::vector<std::string>& names) {
        for (std::string& name : names) {
            resolve_name(name);
        }
    }

private:
    struct Splice {
        const edit::Node* place;
        std::vector<edit::Node> nodes;
    };

    /// For an operator that a rule makes and the operator set lacks. None of those is random.
    static constexpr Schema plain_schema{};

    /// Otherwise a chain of folded nodes would hold every result until the walk ends.
    ONNXLITE_LAZY void release_if_unread(ValueFacts& facts) {
        if (facts.readers == 0 && facts.added != none) {
            added_[facts.added].reset();
            facts.constant = facts.elements = nullptr;
            facts.is_gone = true;
        }
    }

    ONNXLITE_LAZY void resolve_name(std::string& name) {
        if (const ValueFacts& facts = value(name); facts.graph != nullptr && facts.name != name) {
            name = facts.name;
        }
    }

    ONNXLITE_LAZY void write_changes(edit::Graph& graph) {
        auto next = splices_.begin();
        for (edit::Node& node : std::exchange(graph.nodes, {})) {
            if (next != splices_.end() && next->place == &node) {
                for (edit::Node& spliced : (next++)->nodes) {
                    graph.nodes.push_back(std::move(spliced));
                }
            } else if (!node.outputs.empty()) {
                graph.nodes.push_back(std::move(node));
            }
        }
        for (edit::Node& node : graph.nodes) {
            resolve_names(node.inputs);
        }
        for (edit::ValueInfo& result : graph.outputs) {
            resolve_name(result.name);
        }
        for (const int place : std::exchange(scope_of(graph).new_initializers, {})) {
            if (std::optional<edit::Initializer>& tensor = added_[place]) {
                graph.initializers.push_back(std::move(*tensor));
            }
        }
    }

    edit::Document& document_;
    const OpRegistry& registry_;
    edit::UniqueNames& names_;
    StableVector<std::optional<edit::Initializer>> added_;
    std::vector<Splice> splices_;  // Of the graph that has been entered, in order.
    const edit::Node* visited_ = nullptr;
    bool has_changed_ = false;
};

}  // namespace onnxlite::detail
