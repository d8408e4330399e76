// Copies a ring's rows from and to the order in which users see them.
#pragma once

#include <cstring>

#include "onnxlite/graph/tie.hpp"

namespace onnxlite::detail {

enum class HistoryOrder : uint8_t { Onnx, Ring };

ONNXLITE_LAZY ONNXLITE_NOINLINE void copy_history(const History& history, HistoryOrder wanted, void* to,
                                                  const void* from) {
    if (!history.is_transposed) {
        std::memcpy(to, from, history.bytes());
        return;
    }
    const size_t channels = history.row_bytes / sizeof(float);
    const size_t rows = wanted == HistoryOrder::Onnx ? channels : history.length;
    const size_t columns = wanted == HistoryOrder::Onnx ? history.length : channels;
    for (size_t row = 0; row < rows; ++row) {
        for (size_t column = 0; column < columns; ++column) {
            static_cast<float*>(to)[row * columns + column] = static_cast<const float*>(from)[column * rows + row];
        }
    }
}

}  // namespace onnxlite::detail
