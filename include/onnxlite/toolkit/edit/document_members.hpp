// The functions of a Document, apart from saving to a file.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/toolkit/edit/encode.hpp"
#include "onnxlite/toolkit/edit/sources.hpp"

namespace onnxlite::detail {

/// Protobuf reads no larger message.
inline constexpr uint64_t max_model_bytes = INT32_MAX;

ONNXLITE_LAZY Error too_large_for_one_file(uint64_t size) {
    return Error(ErrorCode::LimitExceeded, "the model takes ", size,
                 " bytes, and one file holds less than 2 GB: its weights must be external data");
}

ONNXLITE_LAZY Result<std::string> bytes_with_weights(const edit::Document& document, uint64_t most) {
    return guard_allocations<std::string>([&]() -> Result<std::string> {
        const DocumentSources sources(document);
        if (const Result<void> unchanged = sources.check_unchanged(); !unchanged) {
            return unchanged.error();
        }
        const DocumentEncoder encoder(document, {TensorPlacement::Mode::Inside});
        if (encoder.error()) {
            return *encoder.error();
        }
        if (encoder.model().size() > most) {
            return too_large_for_one_file(encoder.model().size());
        }
        std::string bytes = encoder.joined();
        const Result<void> unchanged = sources.check_unchanged();
        return unchanged ? Result<std::string>(std::move(bytes)) : unchanged.error();
    });
}

/// Every size of the old shape holds for the new one.
ONNXLITE_LAZY bool only_narrows(const edit::ValueInfo& old, const std::vector<edit::Dimension>& shape) {
    bool narrows = !old.has_shape || old.shape.size() == shape.size();
    for (size_t axis = 0; narrows && axis < old.shape.size(); ++axis) {
        narrows = old.shape[axis].size < 0 || old.shape[axis] == shape[axis];
    }
    return narrows;
}

ONNXLITE_LAZY void forget_sizes(edit::ValueInfo& info, bool keeps_rank) {
    info.has_shape = info.has_shape && keeps_rank;
    info.shape.assign(keeps_rank ? info.shape.size() : 0, {});
}

/// Forgets all sizes but those of the main graph's inputs.
ONNXLITE_LAZY void forget_derived_sizes(edit::Graph& main, bool keeps_ranks) {
    const std::vector<edit::ValueInfo> inputs = main.inputs;
    for (edit::Graph* graph : graphs_within(main)) {
        for_each_declaration(*graph, [&](edit::ValueInfo& info) { forget_sizes(info, keeps_ranks); });
    }
    main.inputs = inputs;
}

}  // namespace onnxlite::detail

namespace onnxlite::edit {

ONNXLITE_ONCE Document::Document(const Model& model) {
    detail::check_unchanged(model).value();
    detail::DocumentDecoder(model).decode(*this);
}

ONNXLITE_ONCE int64_t Document::opset(std::string_view domain) const {
    int64_t highest = 0;
    for (const Opset& imported : opsets) {
        if (detail::canonical_domain(imported.domain) == detail::canonical_domain(domain)) {
            highest = std::max(highest, imported.version);
        }
    }
    return highest;
}

ONNXLITE_ONCE void Document::set_opset(std::string_view domain, int64_t version) {
    bool is_imported = false;
    for (Opset& imported : opsets) {
        if (detail::canonical_domain(imported.domain) == detail::canonical_domain(domain)) {
            imported.version = version;
            is_imported = true;
        }
    }
    if (!is_imported) {
        opsets.push_back({std::string(domain), version});
    }
}

ONNXLITE_ONCE Result<void> Document::set_dimension(std::string_view name, const Dimension& dimension) {
    detail::Suggestion suggestion(name);
    std::vector<Dimension*> named;
    for (Graph* inner : detail::graphs_within(graph)) {
        detail::for_each_declaration(*inner, [&](ValueInfo& info) {
            for (Dimension& candidate : info.shape) {
                suggestion.offer(candidate.symbol);
                if (candidate.symbol == name && !name.empty()) {
                    named.push_back(&candidate);
                }
            }
        });
    }
    if (named.empty()) {
        return Error(ErrorCode::InvalidArgument, "the model has no dimension ", Quoted{name}, suggestion);
    }
    for (Dimension* found : named) {
        *found = dimension;
    }
    return {};
}

ONNXLITE_ONCE Result<void> Document::set_input_shape(std::string_view input, std::vector<Dimension> shape) {
    ValueInfo* found = detail::find_named(graph.inputs, input);
    if (found == nullptr) {
        return detail::none_named(graph.inputs, input, "input");
    }
    if (!detail::only_narrows(*found, shape)) {
        detail::forget_derived_sizes(graph, found->shape.size() == shape.size());
    }
    found->has_shape = true;
    found->shape = std::move(shape);
    return {};
}

ONNXLITE_ONCE Result<void> Document::sort() {
    for (Function& function : functions) {
        if (const Result<void> sorted = function.body.sort(); !sorted) {
            return sorted;
        }
    }
    return graph.sort();
}

ONNXLITE_ONCE Result<std::string> Document::to_bytes() const {
    return detail::bytes_with_weights(*this, detail::max_model_bytes);
}

ONNXLITE_ONCE Result<Model> Document::to_model() const {
    Result<std::string> bytes = detail::bytes_with_weights(*this, SIZE_MAX);
    if (!bytes) {
        return bytes.error();
    }
    return Model::parse(ModelBytes::own(std::move(bytes).value()));
}

}  // namespace onnxlite::edit
