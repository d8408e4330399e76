// Makes strings and containers in tests.
#pragma once

#include "support/tensors.hpp"

namespace onnxlite::test {

inline Tensor string_tensor(const Shape& shape, std::initializer_list<std::string_view> texts) {
    return tensor<std::string_view>(shape, texts);
}

inline Tensor string_list(std::initializer_list<std::string_view> texts) {
    return string_tensor({texts.size()}, texts);
}

inline Tensor container_of(DataType type, const std::vector<Tensor>& items) {
    std::vector<TensorView> views;
    for (const Tensor& item : items) {
        views.push_back(item.view());
    }
    return Tensor::copy_of(TensorView(type, views.data(), {views.size()})).value();
}

}  // namespace onnxlite::test
