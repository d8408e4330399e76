// What is known of each value of a document while it is being rewritten: its type, its shape, its node and its readers.
#pragma once

#include "onnxlite/toolkit/edit/document_inference.hpp"
#include "onnxlite/toolkit/edit/tensors.hpp"

namespace onnxlite::detail {

struct ValueFacts {
    std::string name;
    TensorInfo info;
    edit::Graph* graph = nullptr;
    edit::Node* producer = nullptr;
    const Schema* schema = nullptr;               ///< Of the producer, if rules may rely on what it does.
    const edit::Initializer* constant = nullptr;  ///< Its initializer, if that is dense and no input can override it.
    const edit::Initializer* elements = nullptr;  ///< Any tensor that it equals, as that of a Constant node.
    ValueFacts* replacement = nullptr;
    int readers = 0;   ///< Never too few. A graph's output counts as one.
    int added = none;  ///< For a new initializer, its place among those.
    bool is_output = false;
    bool is_gone = false;  ///< Nothing defines it any more, since nothing reads it.

    /// Its producer is that operator.
    ONNXLITE_LAZY bool comes_from(std::string_view op_type) const { return schema != nullptr && producer->is(op_type); }

    /// Its elements are stored, or are few and were worked out by inference.
    ONNXLITE_LAZY bool is_constant() const { return elements != nullptr || (info.is_known() && info.is_concrete()); }

    ONNXLITE_LAZY void take_from(const edit::Initializer& tensor) {
        const Shape shape = tensor.shape();
        producer = nullptr;
        schema = nullptr;
        elements = &tensor;
        info.reset();
        if (!shape.is_valid()) {
            return;
        }
        constant = tensor.stored.is_sparse ? nullptr : &tensor;
        info.type = tensor.type();
        info.set_shape(shape);
        if (shape.count() <= max_carried(info.type)) {
            if (const Result<Tensor> loaded = tensor.load()) {
                load_values(info, static_cast<const unsigned char*>(loaded->data()), loaded->size());
            }
        }
    }
};

/// Finds the facts by name, as the graph that has been entered sees them: its own values hide those around it.
class ValueTable {
public:
    /// The value that stands for a name by now. One without facts stands for an input that is left out.
    ONNXLITE_LAZY ValueFacts& value(std::string_view name) {
        ValueFacts* facts = &named(name);
        while (facts->replacement != nullptr) {
            facts = facts->replacement;
        }
        return *facts;
    }

    ONNXLITE_LAZY ValueFacts& input(const edit::Node& node, size_t index = 0) { return value(node.input(index)); }

    /// As the node defines it, also once it is replaced.
    ONNXLITE_LAZY ValueFacts& output(const edit::Node& node, size_t index = 0) { return named(node.output(index)); }

    /// Finds a value of that very graph, or adds it.
    ONNXLITE_LAZY ValueFacts& define(const std::string& name, edit::Graph& graph) {
        NameMap& places = scope_of(graph).places;
        if (!contains(places, name)) {
            const int place = values_.add();
            values_[place].name = name;
            values_[place].graph = &graph;
            places.insert(values_[place].name, place);
        }
        return values_[places.find(name)];
    }

    /// The one that has been entered.
    ONNXLITE_LAZY edit::Graph& graph() const { return *entered_->graph; }

protected:
    struct Scope {
        edit::Graph* graph = nullptr;
        Scope* outer = nullptr;
        NameMap places = {};
        Vector<int> new_initializers = {};  ///< The `added` of each.
    };

    ONNXLITE_LAZY Scope& scope_of(const edit::Graph& graph) { return scopes_[scope_places_.find({}, key(graph))]; }

    /// The graph is sorted. It is left entered.
    ONNXLITE_LAZY void read_values(edit::Graph& main, const DocumentInference& inference) {
        read_graph(main);
        for (const DocumentInference::Site& site : inference.sites()) {
            ValueFacts& facts = define(std::string(site.name), *site.graph);
            facts.info = inference.info(site);
            facts.schema = inference.schema(site);
        }
    }

    /// Returns the graph that was entered before.
    ONNXLITE_LAZY edit::Graph& enter(edit::Graph& graph) { return *std::exchange(entered_, &scope_of(graph))->graph; }

    ONNXLITE_LAZY void count_reads(const edit::Node& node, int change) {
        for (const std::string& name : node.inputs) {
            value(name).readers += name.empty() ? 0 : change;
        }
    }

private:
    static uint64_t key(const edit::Graph& graph) { return reinterpret_cast<uintptr_t>(&graph) / sizeof(edit::Graph); }

    ONNXLITE_LAZY ValueFacts& named(std::string_view name) {
        for (const Scope* scope = entered_; scope != nullptr; scope = scope->outer) {
            if (const int place = scope->places.find(name); place != NameMap::absent) {
                return values_[place];
            }
        }
        return unknown_;
    }

    ONNXLITE_LAZY void read_graph(edit::Graph& graph) {
        const int place = scopes_.add();
        scope_places_.insert({}, key(graph), place);
        entered_ = &(scopes_[place] = {&graph, entered_});
        for (const edit::Initializer& tensor : graph.initializers) {
            define(tensor.name, graph).take_from(tensor);
        }
        for (const edit::ValueInfo& declared : graph.inputs) {
            define(declared.name, graph).constant = nullptr;
        }
        for (edit::Node& node : graph.nodes) {
            read_node(node);
        }
        for (const edit::ValueInfo& declared : graph.outputs) {
            ++value(declared.name).readers;
            value(declared.name).is_output = true;
        }
    }

    ONNXLITE_LAZY void read_node(edit::Node& node) {
        count_reads(node, 1);
        for_each_subgraph(node, [&](edit::Graph& subgraph) {
            read_graph(subgraph);
            entered_ = entered_->outer;
        });
        for (const std::string& name : node.outputs) {
            if (!name.empty()) {
                define(name, graph()).producer = &node;
            }
        }
        if (node.is("Identity") && !node.output().empty()) {
            output(node).elements = input(node).elements;
        } else if (node.is("Constant") && !node.output().empty()) {
            // A copy, since a rule may change the node.
            if (std::optional<edit::Initializer> tensor = tensor_of_constant(node)) {
                output(node).elements = &(copies_[copies_.add()] = std::move(*tensor));
            }
        }
    }

    StableVector<ValueFacts> values_;
    StableVector<Scope> scopes_;
    StableVector<edit::Initializer> copies_;
    NameMap scope_places_;
    Scope* entered_ = nullptr;
    ValueFacts unknown_;
};

}  // namespace onnxlite::detail
