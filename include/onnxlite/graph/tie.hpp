// State: an output of the main block that the next run gets as an input.
#pragma once

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

/// State that holds the last `length` rows of a stream. The graph gives out only a run's new rows, and the executor
/// appends them once the run has succeeded.
struct History {
    enum class Kind : uint8_t {
        None,
        Shifted,  ///< It stays as ONNX has it, and the old rows make room.
        Ring,     ///< The old rows stay where they are, and the input moves on.
    };

    Kind kind = Kind::None;
    bool is_transposed = false;  ///< ONNX has floats `[1, channels, length]`, and the ring `[1, length, channels]`.
    bool is_timed = false;       ///< The number of new rows varies.
    size_t outer = 1;            ///< The product of the axes before time. It is 1 for a ring.
    size_t length = 0;
    size_t row_bytes = 0;

    constexpr size_t bytes() const { return outer * length * row_bytes; }
};

struct Tie {
    int output = 0;  ///< Positions among those of the main block.
    int input = 0;
    History history = {};
};

}  // namespace onnxlite::detail
