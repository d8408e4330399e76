// The packed form of a product's right-hand matrix, which is the same for every instruction set: panels of 16 columns,
// each `depth` rows of 16 floats, the last one filled up with zeros.
#pragma once

#include <cstddef>

#include "onnxlite/backends/cpu/isa/vector.hpp"

namespace onnxlite::detail {

inline constexpr int64_t panel_columns = 16;

/// In floats. Any float alignment works; 64 bytes is fastest.
constexpr int64_t packed_size(int64_t depth, int64_t columns) {
    return depth * round_up(columns, panel_columns);
}

/// A matrix of floats at any byte address.
struct UnpackedMatrix {
    const void* data = nullptr;
    int64_t depth = 0;
    int64_t columns = 0;
    int64_t stride = 0;       ///< In floats, from one stored row to the next.
    bool transposed = false;  ///< Stored as `columns` rows of `depth` floats.
    /// Only if transposed: each stored row is `[depth / taps][taps]`, and is packed as `[taps][depth / taps]`.
    int64_t taps = 1;

    const std::byte* address(int64_t k, int64_t column) const {
        const int64_t index = transposed ? column * stride + k : k * stride + column;
        return static_cast<const std::byte*>(data) + index * int64_t{sizeof(float)};
    }

    UnpackedMatrix part(int64_t first_k, int64_t part_depth, int64_t first_column, int64_t part_columns) const {
        return {address(first_k, first_column), part_depth, part_columns, stride, transposed, taps};
    }
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/product/pack.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
