// Turns a matrix round in square tiles. The plane's rows are contiguous in the source, and its columns in the
// destination; neither side is shorter than a tile, so that a last tile can overlap the one before.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/ops/loops/copy.hpp"

namespace onnxlite::detail {

/// The columns of one pass over the rows. Their cache lines in the source are still there for the next tiles.
inline constexpr int64_t transpose_band = 32;

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/movement/transpose.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
