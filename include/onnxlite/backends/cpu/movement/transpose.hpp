// Turns a matrix round in square tiles. The plane's rows are contiguous in the source, and its columns in the
// destination; neither side is shorter than a tile, so that a last tile can overlap the one before.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/ops/loops/transpose_bytes.hpp"

namespace onnxlite::detail {

/// The columns of one pass over the rows. Their cache lines in the source are still there for the next tiles. Each of a
/// few long rows gets several lines at a time, since the processor cannot follow so many streams of stores.
constexpr int64_t transpose_band(const CopyPlane& plane) {
    return plane.columns.size > plane.rows.size ? 128 : 32;
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/movement/transpose.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
