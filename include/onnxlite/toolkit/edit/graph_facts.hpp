// What is known of the values of a graph while its nodes are being replaced: types, shapes and constants.
#pragma once

#include "onnxlite/toolkit/edit/document_inference.hpp"
#include "onnxlite/toolkit/edit/tensors.hpp"
#include "onnxlite/toolkit/io/elements.hpp"

namespace onnxlite::detail {

/// The results of inference, which outlast changes to the document.
class DocumentFacts {
public:
    /// What a model declares of inner values may be stale, so it counts only where nothing else is known.
    ONNXLITE_LAZY DocumentFacts(edit::Document& document, const OpRegistry& registry)
        : names(document.graph), inference_(document, registry, Trust::Least) {}

    ONNXLITE_LAZY Result<void> infer(const Limits& limits) {
        Result<void> outcome = inference_.run(limits);
        int index = 0;
        for (const DocumentInference::Site& site : inference_.sites()) {
            places_.insert(site.name, key(site.graph, site.name), index++);
        }
        return outcome;
    }

    /// Null for an initializer.
    ONNXLITE_LAZY const TensorInfo* find(const edit::Graph& graph, std::string_view name) const {
        const int place = places_.find(name, key(&graph, name));
        return place != NameMap::absent ? &inference_.info(inference_.sites()[place]) : nullptr;
    }

    edit::UniqueNames names;
    std::optional<Error> load_error;  ///< Of the first tensor that was needed and could not be read.

private:
    ONNXLITE_LAZY static uint64_t key(const edit::Graph* graph, std::string_view name) {
        return hash_text(name, reinterpret_cast<uintptr_t>(graph));
    }

    DocumentInference inference_;
    NameMap places_;
};

/// Make it before the graph changes. It also answers for the values of the graphs around it.
class GraphFacts {
public:
    ONNXLITE_LAZY GraphFacts(DocumentFacts& document, edit::Graph& graph, const GraphFacts* outer)
        : document_(document), graph_(graph), outer_(outer) {
        for_each_definition(graph, [&](const std::string& name) { define(name); });
        for (const edit::Initializer& tensor : graph.initializers) {
            hold(tensor.name, tensor);
        }
        for (edit::Node& node : graph.nodes) {
            hold_constant(node);
            for (const std::string* name : reads_of(node)) {
                mark_read(*name, false);
            }
        }
        for (const edit::ValueInfo& output : graph.outputs) {
            mark_read(output.name, true);
        }
    }

    ONNXLITE_LAZY const edit::ValueInfo& info(std::string_view name) const { return find(name).info; }
    ONNXLITE_LAZY bool is_read(std::string_view name) const { return find(name).is_read; }
    ONNXLITE_LAZY bool is_output(std::string_view name) const { return find(name).is_output; }
    ONNXLITE_LAZY bool is_constant(std::string_view name) const { return find(name).constant.has_value(); }

    /// The elements of a stored tensor, or of a small one that inference could work out.
    ONNXLITE_LAZY std::optional<Tensor> constant(std::string_view name) const {
        if (!is_constant(name)) {
            return std::nullopt;
        }
        const Result<Tensor> loaded = find(name).constant->load();
        if (!loaded && !document_.load_error) {
            document_.load_error = loaded.error();
        }
        return loaded ? std::optional(*loaded) : std::nullopt;
    }

    ONNXLITE_LAZY std::string fresh_name(std::string_view stem, std::string_view role) {
        return document_.names.make(std::string(stem).append("_").append(role));
    }

    /// For the output of a node that is added.
    ONNXLITE_LAZY void declare(edit::ValueInfo declared) {
        Entry& made = entry(declared.name);
        made.info = std::move(declared);
        made.is_read = true;
    }

    /// Adds an initializer to the graph, and returns its name.
    ONNXLITE_LAZY std::string store(const std::string& name, Tensor tensor) {
        hold(name, graph_.initializers.emplace_back(name, std::move(tensor)));
        return name;
    }

private:
    struct Entry {
        std::string name;
        edit::ValueInfo info;
        std::optional<edit::Initializer> constant;
        bool is_read = false;
        bool is_output = false;
    };

    ONNXLITE_LAZY Entry& entry(std::string_view name) {
        if (!contains(places_, name)) {
            const int place = entries_.add();
            entries_[place].name = name;
            places_.insert(entries_[place].name, place);
        }
        return entries_[places_.find(name)];
    }

    ONNXLITE_LAZY const Entry& find(std::string_view name) const {
        const int place = places_.find(name);
        return place != NameMap::absent ? entries_[place] : outer_ != nullptr ? outer_->find(name) : unknown_;
    }

    ONNXLITE_LAZY void define(const std::string& name) {
        Entry& defined = entry(name);
        const TensorInfo* inferred = document_.find(graph_, name);
        if (inferred == nullptr) {
            return;
        }
        defined.info = {name, inferred->type};
        defined.info.has_shape = inferred->ranked && !is_container(inferred->type);
        for (const Dim dim : inferred->dims) {
            const std::string symbol = dim.is_symbol() ? std::to_string(dim.value()) : "";
            defined.info.shape.push_back(dim.is_known() ? edit::Dimension(dim.value()) : edit::Dimension(symbol));
        }
        if (inferred->is_known() && inferred->is_concrete()) {
            defined.constant.emplace(name, known_elements(*inferred));
        }
    }

    ONNXLITE_LAZY void hold(const std::string& name, const edit::Initializer& tensor) {
        Entry& held = entry(name);
        held.constant = tensor;
        held.info = {name, tensor.type(), {}};
        for (const int64_t size : tensor.shape()) {
            held.info.shape.emplace_back(size);
        }
    }

    ONNXLITE_LAZY void hold_constant(const edit::Node& node) {
        if (node.is("Identity") && is_constant(node.input())) {
            hold(node.output(), *find(node.input()).constant);
        } else if (node.is("Constant")) {
            if (const std::optional<edit::Initializer> tensor = tensor_of_constant(node)) {
                hold(node.output(), *tensor);
            }
        }
    }

    ONNXLITE_LAZY void mark_read(std::string_view name, bool as_output) {
        if (contains(places_, name)) {
            entry(name).is_read = true;
            entry(name).is_output = as_output;
        }
    }

    DocumentFacts& document_;
    edit::Graph& graph_;
    const GraphFacts* outer_;
    StableVector<Entry> entries_;
    NameMap places_;
    Entry unknown_;
};

}  // namespace onnxlite::detail
