// What the kernels on blocks are given. There are two sets of them: one computes in float, and one rounds its inputs to
// bytes. Each has a kernel that streams the codes past a few rows, and a pair for many rows, of which the first
// unpacks a chunk of codes into the cache and the second multiplies register tiles.
#pragma once

#include "onnxlite/backends/cpu/blocks/block_tiles.hpp"
#include "onnxlite/platform/prefetch.hpp"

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
/// take turns, a group each. With each group it asks for some bytes that will be unpacked later: asking for many at
/// once would make it wait.
struct BlockTileJob {
    const void* rows = nullptr;
    const float* weights = nullptr;
    int64_t groups = 0;
    int group_depth = 0;
    bool has_zeros = false;
    float* sums = nullptr;
    const uint8_t* later = nullptr;
    int64_t later_offset = 0;
    int64_t later_bytes = 0;  ///< For each group.

    ONNXLITE_ALWAYS_INLINE void prefetch_share(int64_t group) const {
        for (int64_t byte = 0; byte < later_bytes; byte += 64) {
            prefetch_far(later, later_offset + group * later_bytes + byte);
        }
    }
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
