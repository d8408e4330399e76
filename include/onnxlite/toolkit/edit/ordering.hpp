// What depends on what in an edited graph: sorting it, and removing what no output needs.
#pragma once

#include "onnxlite/toolkit/edit/scopes.hpp"

namespace onnxlite::detail {

/// Follows values back to the nodes that compute them, with no recursion per node.
ONNXLITE_LAZY
class DependencyWalk {
public:
    explicit DependencyWalk(edit::Graph& graph) : graph_(graph), visited_(graph.nodes.size(), 0), is_open_(visited_) {
        for (size_t i = 0; i < graph.nodes.size(); ++i) {
            for (const std::string& output : graph.nodes[i].outputs) {
                producers_.insert(output, static_cast<int>(i));
            }
        }
    }

    void visit_value(std::string_view name) {
        read_.insert(name, 0);
        if (const int producer = producers_.find(name); producer != NameMap::absent) {
            visit_node(producer);
        }
    }

    void visit_node(int root) {
        if (visited_[root] == 0) {
            open(root);
        }
        while (!stack_.empty()) {
            const Step step = stack_.back();
            stack_.pop_back();
            if (step.read == nullptr) {
                is_open_[step.node] = 0;
                order_.push_back(step.node);
            } else {
                follow(*step.read);
            }
        }
    }

    /// A flag for each node.
    const Vector<char>& visited() const { return visited_; }

    /// The visited nodes, each after those that it reads.
    const Vector<int>& order() const { return order_; }

    bool is_read(std::string_view name) const { return contains(read_, name); }

    /// A value that depends on itself, or null.
    const std::string* cycle() const { return cycle_; }

private:
    struct Step {
        int node;
        const std::string* read;  ///< Null once all that the node reads is visited.
    };

    void open(int node) {
        visited_[node] = 1;
        is_open_[node] = 1;
        stack_.push_back({node, nullptr});
        const std::vector<std::string*> reads = reads_of(graph_.nodes[static_cast<size_t>(node)]);
        for (size_t i = reads.size(); i-- > 0;) {
            stack_.push_back({node, reads[i]});
        }
    }

    void follow(const std::string& name) {
        read_.insert(name, 0);
        const int producer = producers_.find(name);
        if (producer != NameMap::absent && is_open_[producer] != 0) {
            cycle_ = &name;
        } else if (producer != NameMap::absent && visited_[producer] == 0) {
            open(producer);
        }
    }

    edit::Graph& graph_;
    NameMap producers_;
    NameMap read_;
    Vector<char> visited_;
    Vector<char> is_open_;
    Vector<Step> stack_;
    Vector<int> order_;
    const std::string* cycle_ = nullptr;
};

ONNXLITE_LAZY void remove_unneeded(edit::Graph& graph) {
    DependencyWalk walk(graph);
    for (const edit::ValueInfo& output : graph.outputs) {
        walk.visit_value(output.name);
    }
    const NameMap stored = names_of(graph.initializers);
    for (const Mention& mention : graph.mentions) {
        if (contains(stored, mention.now)) {
            walk.visit_value(mention.now);
        }
    }
    keep_if(graph.inputs,
            [&](const edit::ValueInfo& input) { return walk.is_read(input.name) || !contains(stored, input.name); });
    keep_if(graph.initializers, [&](const edit::Initializer& tensor) { return walk.is_read(tensor.name); });
    keep_flagged(graph.nodes, walk.visited());
    const NameMap defined = defined_names(graph);
    keep_if(graph.value_info, [&](const edit::ValueInfo& info) { return contains(defined, info.name); });
}

}  // namespace onnxlite::detail

namespace onnxlite::edit {

ONNXLITE_ONCE void Graph::clean_up() {
    // Inner graphs first: what they no longer capture may go from the outer ones.
    const std::vector<Graph*> graphs = detail::graphs_within(*this);
    for (size_t i = graphs.size(); i-- > 0;) {
        detail::remove_unneeded(*graphs[i]);
    }
}

ONNXLITE_ONCE Result<void> Graph::sort() {
    const std::vector<Graph*> graphs = detail::graphs_within(*this);
    detail::Vector<detail::Vector<int>> orders;
    for (Graph* graph : graphs) {
        detail::DependencyWalk walk(*graph);
        for (size_t i = 0; i < graph->nodes.size(); ++i) {
            walk.visit_node(static_cast<int>(i));
        }
        if (walk.cycle() != nullptr) {
            return Error(ErrorCode::InvalidModel, "the graph has a cycle: the value ", Quoted{*walk.cycle()},
                         " depends on itself");
        }
        orders.push_back(walk.order());
    }
    for (size_t i = graphs.size(); i-- > 0;) {
        std::vector<Node> sorted;
        sorted.reserve(orders[i].size());
        for (const int place : orders[i]) {
            sorted.push_back(std::move(graphs[i]->nodes[static_cast<size_t>(place)]));
        }
        graphs[i]->nodes = std::move(sorted);
    }
    return {};
}

}  // namespace onnxlite::edit
