// From a stored tensor to one that owns its elements.
#pragma once

#include "onnxlite/core/tensor.hpp"
#include "onnxlite/model/stored_elements.hpp"

namespace onnxlite::detail {

/// Decodes every storage form into memory of its own.
ONNXLITE_LAZY Result<Tensor> load_stored(const StoredTensorView& stored, const ExternalReader& external) {
    Error error;
    StoredElements elements;
    if (!elements.open(stored, external, error)) {
        return error;
    }
    if (elements.type() == DataType::String) {
        Vector<std::string_view> strings;
        for (const std::string_view text : elements.strings()) {
            strings.push_back(text);
        }
        return Tensor::copy_of({DataType::String, strings.data(), stored.shape()});
    }
    if (!elements.in_place().empty()) {
        return Tensor::copy_of({elements.type(), elements.in_place().data(), stored.shape()});
    }
    Result<Tensor> tensor = Tensor::zeros(elements.type(), stored.shape());
    if (tensor) {
        elements.decode(static_cast<unsigned char*>(tensor->mutable_data()));
    }
    return tensor;
}

}  // namespace onnxlite::detail
