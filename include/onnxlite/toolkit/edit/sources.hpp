// The models that the parts of a document were read from, and the tensors that it stores.
#pragma once

#include "onnxlite/toolkit/edit/origin.hpp"
#include "onnxlite/toolkit/edit/scopes.hpp"

namespace onnxlite::detail {

/// Finding them reads no file.
ONNXLITE_LAZY
class DocumentSources {
public:
    explicit DocumentSources(const edit::Document& document) {
        note(document.source);
        note_each(document.opsets);
        note_each(document.metadata);
        note(document.graph);
        for (const edit::Function& function : document.functions) {
            note(function.source);
            note_each(function.opsets);
            note(function.body);
            note(function.attribute_defaults);
        }
    }

    const std::vector<EditOrigin*>& origins() const { return origins_; }
    const std::vector<const edit::Initializer*>& tensors() const { return tensors_; }

    /// Unless this succeeds, what the document would copy from its files is gone.
    Result<void> check_unchanged() const {
        Result<void> outcome;
        for (const EditOrigin* origin : origins_) {
            outcome = outcome ? origin->check_unchanged() : outcome;
        }
        return outcome;
    }

private:
    void note(const EditSource& source) {
        if (source.origin != nullptr &&
            std::find(origins_.begin(), origins_.end(), source.origin.get()) == origins_.end()) {
            origins_.push_back(source.origin.get());
        }
    }

    void note_each(const auto& items) {
        for (const auto& item : items) {
            note(item.source);
        }
    }

    void note(const std::vector<edit::Initializer>& tensors) {
        for (const edit::Initializer& tensor : tensors) {
            note(tensor.stored.source);
            tensors_.push_back(&tensor);
        }
    }

    void note(const std::vector<edit::Attribute>& attributes) {
        for (const edit::Attribute& attribute : attributes) {
            note(attribute.source);
            note(attribute.tensors);
            for (const edit::Graph& graph : attribute.graphs) {
                note(graph);
            }
        }
    }

    void note(const edit::Graph& graph) {
        note(graph.source);
        note(graph.initializers);
        for_each_declaration(graph, [&](const edit::ValueInfo& info) { note(info.source); });
        for (const edit::Node& node : graph.nodes) {
            note(node.source);
            note(node.attributes);
        }
    }

    std::vector<EditOrigin*> origins_;
    std::vector<const edit::Initializer*> tensors_;
};

}  // namespace onnxlite::detail
