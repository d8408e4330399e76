// What the rules of one round over a document share: each value's facts, and the means to rewrite a node.
#pragma once

#include "onnxlite/toolkit/edit/document_inference.hpp"
#include "onnxlite/toolkit/simplify/facts.hpp"
#include "onnxlite/toolkit/simplify/simplify.hpp"

namespace onnxlite::detail {

/// What lasts from round to round.
struct Optimization {
    edit::Document& document;
    const edit::OptimizeOptions& options;
    AddOperators add_runnable;
    edit::UniqueNames names{document.graph};
    int64_t growth_left = options.max_growth_bytes;
};

/// A rule rewrites the last node of its pattern where it stands, or replaces its output by an earlier value. So nodes
/// neither move nor come into being, the graph stays sorted, and what is left over goes with the next clean-up.
/// Names must be unique across subgraphs.
class Round {
public:
    ONNXLITE_LAZY Round(Optimization& optimization, const DocumentInference& inference) : optimization_(optimization) {
        values_.add();
        for (edit::Graph* graph : graphs_within(optimization.document.graph)) {
            add_values(*graph);
        }
        for (const DocumentInference::Site& site : inference.sites()) {
            value(site.name).info = inference.info(site);
            value(site.name).schema = inference.schema(site);
        }
    }

    Optimization& optimization() { return optimization_; }
    int64_t opset() const { return opset_; }
    bool has_changed() const { return has_changed_; }

    /// The value that stands for a name by now. One without facts stands for an input that is left out.
    ONNXLITE_LAZY ValueFacts& value(std::string_view name) {
        const int place = places_.find(name);
        ValueFacts* facts = &values_[place == NameMap::absent ? 0 : place];
        while (facts->replacement != nullptr) {
            facts = facts->replacement;
        }
        return *facts;
    }

    ONNXLITE_LAZY ValueFacts& input(const edit::Node& node, size_t index = 0) { return value(node.input(index)); }

    /// As the node defines it, also once it is replaced.
    ONNXLITE_LAZY ValueFacts& output(const edit::Node& node, size_t index = 0) {
        const int place = places_.find(node.output(index));
        return values_[place == NameMap::absent ? 0 : place];
    }

    ONNXLITE_LAZY bool uses_only_first_output(const edit::Node& node) {
        for (size_t i = 1; i < node.outputs.size(); ++i) {
            if (output(node, i).readers > 0) {
                return false;
            }
        }
        return !node.output().empty();
    }

    /// Gives the node another operator, inputs and attributes, for the same first output. Returns true.
    ONNXLITE_LAZY bool rewrite(edit::Node& node, std::string_view op_type, std::vector<std::string> inputs,
                               std::vector<edit::Attribute> attributes = {}) {
        ValueFacts& result = output(node);
        count_reads(node, -1);
        node.op_type = op_type;
        node.inputs = std::move(inputs);
        old_attributes_.push_back(std::exchange(node.attributes, std::move(attributes)));
        node.outputs.resize(1);
        count_reads(node, 1);
        result.schema = &rewritten;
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

    /// A new initializer of the graph that `neighbour` is in.
    ONNXLITE_LAZY ValueFacts& add_constant(const ValueFacts& neighbour, std::string_view suffix,
                                           const Tensor& elements) {
        ValueFacts& facts = add_value(optimization_.names.make(neighbour.name + std::string(suffix)), *neighbour.graph);
        make_constant(facts, {{}, elements});
        return facts;
    }

    /// An initializer takes over a value from its node.
    ONNXLITE_LAZY void make_constant(ValueFacts& facts, edit::Initializer tensor) {
        facts.added = added_.add();
        Added& added = added_[facts.added];
        added = {facts.graph, std::move(tensor)};
        added.tensor.name = facts.name;
        describe_constant(facts, added.tensor);
    }

    ONNXLITE_LAZY bool may_grow(int64_t bytes) const {
        return bytes <= optimization_.growth_left && bytes <= optimization_.options.max_growth_bytes / 4;
    }

    /// Takes `bytes` from what the weights may still grow by, or gives them back.
    ONNXLITE_LAZY void grow(int64_t bytes) {
        optimization_.growth_left = std::min(optimization_.growth_left - bytes, optimization_.options.max_growth_bytes);
    }

    ONNXLITE_LAZY void resolve_names(std::vector<std::string>& names) {
        for (std::string& name : names) {
            resolve_name(name);
        }
    }

    /// Writes the replacements and the new constants into the document.
    ONNXLITE_LAZY void finish() {
        for (edit::Graph* graph : graphs_within(optimization_.document.graph)) {
            for (edit::Node& node : graph->nodes) {
                resolve_names(node.inputs);
            }
            for (edit::ValueInfo& result : graph->outputs) {
                resolve_name(result.name);
            }
        }
        for (int i = 0; i < added_.size(); ++i) {
            if (added_[i].graph != nullptr) {
                added_[i].graph->initializers.push_back(std::move(added_[i].tensor));
            }
        }
    }

private:
    struct Added {
        edit::Graph* graph = nullptr;
        edit::Initializer tensor = {};
    };

    /// Rules make only nodes that are neither random nor dynamic.
    static constexpr Schema rewritten{};

    /// Otherwise a chain of folded nodes would hold every result until the round ends.
    ONNXLITE_LAZY void release_if_unread(ValueFacts& facts) {
        if (facts.readers == 0 && facts.added != none) {
            added_[facts.added] = {};
            facts.constant = nullptr;
            facts.is_gone = true;
        }
    }

    ONNXLITE_LAZY void resolve_name(std::string& name) {
        if (const ValueFacts& facts = value(name); facts.graph != nullptr && facts.name != name) {
            name = facts.name;
        }
    }

    ONNXLITE_LAZY ValueFacts& add_value(const std::string& name, edit::Graph& graph) {
        const int place = values_.add();
        values_[place].name = name;
        values_[place].graph = &graph;
        places_.insert(values_[place].name, place);
        return values_[place];
    }

    /// Outer graphs come first, so what a node reads is there already.
    ONNXLITE_LAZY void add_values(edit::Graph& graph) {
        for (const edit::ValueInfo& declared : graph.inputs) {
            add_value(declared.name, graph);
        }
        for (const edit::Initializer& tensor : graph.initializers) {
            describe_constant(add_value(tensor.name, graph), tensor);
        }
        for (edit::Node& node : graph.nodes) {
            count_reads(node, 1);
            for (const std::string& name : node.outputs) {
                if (!name.empty()) {
                    add_value(name, graph).producer = &node;
                }
            }
        }
        for (const edit::ValueInfo& declared : graph.outputs) {
            ValueFacts& facts = value(declared.name);
            ++facts.readers;
            facts.is_output = true;
        }
    }

    ONNXLITE_LAZY static void describe_constant(ValueFacts& facts, const edit::Initializer& tensor) {
        const Shape shape = tensor.shape();
        facts.producer = nullptr;
        facts.schema = nullptr;
        facts.info.reset();
        if (!shape.is_valid()) {
            return;
        }
        facts.constant = tensor.stored.is_sparse ? nullptr : &tensor;
        facts.info.type = tensor.type();
        facts.info.set_shape(shape);
        if (shape.count() <= max_carried(facts.info.type)) {
            if (const Result<Tensor> elements = tensor.load()) {
                load_values(facts.info, static_cast<const unsigned char*>(elements->data()), elements->size());
            }
        }
    }

    ONNXLITE_LAZY void count_reads(const edit::Node& node, int change) {
        for (const std::string& name : node.inputs) {
            value(name).readers += name.empty() ? 0 : change;
        }
    }

    Optimization& optimization_;
    int64_t opset_ = optimization_.document.opset();
    StableVector<ValueFacts> values_;
    NameMap places_;
    StableVector<Added> added_;
    Vector<std::vector<edit::Attribute>> old_attributes_;  // Facts and new constants may point into their subgraphs.
    bool has_changed_ = false;
};

}  // namespace onnxlite::detail
