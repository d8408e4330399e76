// What the kernels on blocks are given. There are two sets of them: one computes in float, and one rounds its inputs to
// bytes. Each has a kernel that streams the codes past a few rows, and a pair for many rows, of which the first
// unpacks a chunk of codes into the cache and the second multiplies register tiles.
#pragma once

#include "onnxlite/backends/cpu/blocks/block_tiles.hpp"

namespace onnxlite::detail {

/// A group of one row's inputs, padded with zeros.
struct FloatGroup {
    float values[most_group_depth];
};

/// The same as `codes * scale`.
struct RoundedGroup {
    int8_t codes[most_group_depth];  ///< From -127 to 127.
    float scale;
    float sum;        ///< Of the rounded inputs.
    int32_t centred;  ///< What taking the centre off each weight's code adds to a dot product with `codes`.
};

/// Adds the products of a few rows with some panels to `sums`. Each row's groups lie together.
struct BlockStream {
    BlockFormat format;
    const uint8_t* panels;
    int64_t panel_count;
    const void* rows;
    int64_t row_count;
    float* sums;
    int64_t sums_stride;
};

/// Unpacks some groups of one panel. Each group takes `group_lines` lines of a strip's width, and `to` is this panel's
/// place in the first.
struct BlockChunk {
    BlockFormat format;
    const uint8_t* panel;
    int64_t first_group;
    int64_t groups;
    float* to;
};

/// Adds the products of a tile of rows with an unpacked chunk to `sums`, whose rows are as wide as a strip. The rows
/// take turns, a group each.
struct BlockTileJob {
    const void* rows;
    const float* weights;
    int64_t groups;
    int group_depth;
    bool has_zeros;
    float* sums;
};

struct BlockKernels {
    /// Writes the groups of one row, `stride` groups apart.
    void (*prepare)(const BlockFormat& format, const float* row, void* groups, int64_t stride);
    void (*stream)(const BlockStream& job);  ///< Null if it cannot take the format.
    void (*unpack)(const BlockChunk& job);
    void (*multiply)(const BlockTileJob& job);

    BlockTile tile;
    int strip;
    int group_bytes;
    int group_lines;
};

/// An unpacked group has a line of scales, one of what the zero points add for each unit of input, and then lines of
/// four codes.
inline constexpr int rounded_group_lines = 2 + most_group_depth / 4;

}  // namespace onnxlite::detail
