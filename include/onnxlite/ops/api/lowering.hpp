// Brings a node into a form that can run: infers it, then folds it, expands it or widens its types.
// Every node passes through here once, whether it comes from the file or from a rewrite.
#pragma once

#include <utility>

#include "onnxlite/core/limits.hpp"
#include "onnxlite/core/precision.hpp"
#include "onnxlite/ops/api/infer_context.hpp"
#include "onnxlite/platform/isa.hpp"

namespace onnxlite::detail {

struct PassOptions {
    bool optimize = true;
    Limits limits = {};
    bool is_for_file = false;  ///< The nodes will be saved, so an `expand` that can should add only standard ones.

    /// The kinds of History that the executor can keep.
    bool keeps_rings = false;
    bool shifts_state = false;

    /// What the user asked for, and the instruction set that will run it. Rules may go by that set only for `Half`.
    Precision precision = Precision::Float;
    Isa isa = Isa::Scalar;
};

class Lowering {
public:
    /// Expands or widens a node. That needs the Rewriter, which is built on this class.
    using Expander = bool (*)(Lowering& lowering, const Node& node);

    constexpr Lowering(Graph& graph, const OpRegistry& registry, const PassOptions& options, Error& error,
                       Expander expander)
        : graph_(graph),
          registry_(registry),
          options_(options),
          error_(error),
          infos_(InfoStore::inside(graph)),
          expander_(expander) {}

    constexpr Graph& graph() { return graph_; }
    constexpr const OpRegistry& registry() const { return registry_; }
    constexpr const PassOptions& options() const { return options_; }
    constexpr NodeCursor cursor(const Node& node) { return {&node, &infos_, &error_, &has_failed_}; }

    /// Once set, nothing more is added, and the pass ends with the error.
    constexpr bool has_failed() const { return has_failed_; }

    /// The nodes that were lowered and kept since the last call, in order.
    constexpr Vector<NodeId> take_kept() { return std::move(kept_); }

    ONNXLITE_COLD constexpr void lower_block(BlockId id) {
        Vector<NodeId> outer = take_kept();
        kept_.reserve(graph_.blocks[id].nodes.size());
        splice(id, id);
        graph_.blocks[id].nodes = take_kept();
        kept_ = std::move(outer);
    }

    /// Lowers the nodes of one block as part of another.
    ONNXLITE_COLD constexpr void splice(BlockId from, BlockId into) {
        for (const NodeId id : graph_.blocks[from].nodes) {
            graph_.nodes[id].block = into;
            if (!graph_.nodes[id].is_dead && !has_failed_) {
                lower(id);
            }
        }
    }

    /// Makes a node that stems from `origin`, and lowers it. Its outputs may have been replaced by then.
    ONNXLITE_COLD constexpr const Node& add(const Node& origin, OpName name, Vector<ValueId> inputs,
                                            Attributes attributes, int outputs, const ParamsBox* spec = nullptr) {
        Node& node = create(origin, std::move(inputs), std::move(attributes));
        node.spec = spec;
        for (int i = 0; i < outputs; ++i) {
            node.outputs.push_back(create_output());
        }
        return finish(node, name);
    }

    /// The same with the operator, the version and the outputs of `model`.
    ONNXLITE_COLD constexpr const Node& add_like(const Node& origin, const Node& model, Vector<ValueId> inputs,
                                                 Attributes attributes, const ParamsBox* spec) {
        Node& node = create(origin, std::move(inputs), std::move(attributes));
        node.spec = spec;
        node.version = model.version;
        node.subgraphs = model.subgraphs;
        for (const ValueId output : model.outputs) {
            node.outputs.push_back(output == none ? none : create_output());
        }
        return finish(node, {model.domain, model.op_type});
    }

    /// Every reader of `old` reads `fresh` from now on.
    ONNXLITE_COLD constexpr void replace(ValueId old, ValueId fresh) {
        fresh = graph_.resolve(fresh);
        if (old == none || old == fresh) {
            return;
        }
        graph_.values[fresh].uses += std::exchange(graph_.values[old].uses, 0);
        graph_.values[old].replaced_by = fresh;
        suspect(graph_.values[old].producer);
    }

    /// Removes the nodes that lost their last reader. Between rewrites only: during one, a value has no readers yet.
    /// A layer among the nodes that the rewrite `added` does the work of the first layer that it made needless.
    ONNXLITE_COLD constexpr void collect_garbage(const Vector<NodeId>& added = {}) {
        const Node* absorbed = nullptr;
        while (!suspects_.empty()) {
            Node& node = graph_.nodes[suspects_.back()];
            const bool is_older = !added.empty() && suspects_.back() < added[0];
            suspects_.pop_back();
            bool is_needed = node.is_dead || node.is_kept;
            for (const ValueId output : node.outputs) {
                is_needed = is_needed || (output != none && graph_.values[output].uses > 0);
            }
            if (!is_needed) {
                retire(node);
                absorbed = absorbed == nullptr && is_older && is_layer(node) ? &node : absorbed;
            }
        }
        for (const NodeId id : added) {
            if (absorbed != nullptr && is_layer(graph_.nodes[id])) {
                graph_.nodes[id].source.worker = absorbed->source.worker;
            }
        }
    }

private:
    static constexpr bool is_layer(const Node& node) { return node.op->schema->family == OpFamily::Layer; }

    ONNXLITE_COLD constexpr Node& create(const Node& origin, Vector<ValueId> inputs, Attributes attributes) {
        Node& node = graph_.nodes[graph_.nodes.add()];
        node.name = origin.name;
        node.source = origin.source;
        node.block = origin.block;
        node.inputs = std::move(inputs);
        node.attributes = std::move(attributes);
        return node;
    }

    constexpr ValueId create_output() {
        const ValueId id = graph_.add_value();
        graph_.values[id].producer = graph_.nodes.size() - 1;
        return id;
    }

    constexpr const Node& finish(Node& node, OpName name) {
        if (bind_new(node, name)) {
            lower(graph_.nodes.size() - 1);
        }
        return node;
    }

    constexpr void suspect(NodeId id) {
        if (id != none) {
            suspects_.push_back(id);
        }
    }

    ONNXLITE_COLD constexpr void retire(Node& node) {
        node.is_dead = true;
        for (const ValueId listed : node.inputs) {
            const ValueId input = graph_.resolve(listed);
            if (input != none && --graph_.values[input].uses == 0) {
                suspect(graph_.values[input].producer);
            }
        }
    }

    ONNXLITE_COLD constexpr bool bind_new(Node& node, OpName name) {
        const RegisteredOp* op = registry_.find(name.op_type, name.kind);
        node.is_dead = has_failed_ || op == nullptr || graph_.nodes.size() > options_.limits.max_nodes;
        if (node.is_dead && !std::exchange(has_failed_, true)) {
            return op == nullptr ? fail(error_, ErrorCode::UnsupportedOperator, &node, " needs the operator ",
                                        name.op_type, ", which is not in the operator set")
                                 : fail(error_, ErrorCode::LimitExceeded, "the graph has more than ",
                                        options_.limits.max_nodes, " nodes once its operators are expanded");
        }
        if (node.is_dead) {
            return false;
        }
        bind_operator(node, *op);
        node.op_type = op->definition->schema->name;
        node.domain = op->definition->schema->domain;
        for (const ValueId input : node.inputs) {
            if (input != none) {
                ++graph_.values[graph_.resolve(input)].uses;
            }
        }
        suspect(graph_.nodes.size() - 1);
        return true;
    }

    ONNXLITE_COLD constexpr void lower(NodeId id) {
        Node& node = graph_.nodes[id];
        bool is_typed = true;
        for (ValueId& input : node.inputs) {
            input = graph_.resolve(input);
            is_typed = is_typed && (input == none || graph_.values[input].info.type != DataType::Undefined);
        }
        const bool is_sound = is_typed && !has_failed_ && infer_node(node, infos_, error_);
        if (is_sound && (fold(node) || view_constant(node) || expander_(*this, node))) {
            retire(node);
            return;
        }
        if (!is_sound || has_failed_ || !lower_subgraphs(node)) {
            set_aside(node, is_typed);
        }
        mark_constant(node);
        kept_.push_back(id);
    }

    /// A node in a subgraph may never run, so its fault is left for the plan that includes it.
    constexpr void set_aside(Node& node, bool is_typed) {
        node.kind = 0;
        node.is_faulty = true;
        if (node.block != Graph::main) {
            return;
        }
        if (!is_typed && !has_failed_) {
            fail(error_, ErrorCode::InvalidModel, &node, ": the type of one of its inputs is not known");
        }
        has_failed_ = true;
    }

    /// The first inference has given the subgraphs' inputs their types; the second sees the expanded nodes.
    constexpr bool lower_subgraphs(Node& node) {
        for (const BlockId subgraph : node.subgraphs) {
            lower_block(subgraph);
        }
        return node.subgraphs.empty() || (!has_failed_ && infer_node(node, infos_, error_));
    }

    constexpr bool fold(const Node& node) {
        // Constant's value is a constant already.
        if (node.is("Constant")) {
            return false;
        }
        for (const ValueId output : node.outputs) {
            if (output != none && !graph_.values[output].info.is_known()) {
                return false;
            }
        }
        for (const ValueId output : node.outputs) {
            if (output != none) {
                replace(output, graph_.add_literal(graph_.values[output].info));
            }
        }
        return true;
    }

    /// A reshaped constant is the same bytes.
    constexpr bool view_constant(const Node& node) {
        if (!node.op->schema->reshapes || node.output() == none || graph_.values[node.input(0)].constant == none ||
            !graph_.values[node.output()].info.is_concrete()) {
            return false;
        }
        Value& output = graph_.values[node.output()];
        output.constant = graph_.values[node.input(0)].constant;
        output.is_constant = true;
        output.producer = none;
        return true;
    }

    ONNXLITE_COLD constexpr void mark_constant(const Node& node) {
        // In a subgraph, an operator that can fail must wait until its turn comes, which it may never do.
        const bool may_wait = node.block != Graph::main && node.op->can_fail;
        bool is_constant = !node.is_faulty && !may_wait && !node.op->schema->random && node.subgraphs.empty();
        for (const ValueId input : node.inputs) {
            is_constant = is_constant && (input == none || graph_.values[input].is_constant);
        }
        for (const ValueId output : node.outputs) {
            is_constant = is_constant && (output == none || graph_.values[output].info.is_concrete());
        }
        for (const ValueId output : node.outputs) {
            if (output != none) {
                graph_.values[output].is_constant = is_constant;
            }
        }
    }

    Graph& graph_;
    const OpRegistry& registry_;
    const PassOptions& options_;
    Error& error_;
    InfoStore infos_;
    Expander expander_;
    Vector<NodeId> kept_;
    Vector<NodeId> suspects_;
    bool has_failed_ = false;
};

}  // namespace onnxlite::detail
