// The one format in which every kernel reads quantised blocks, on every instruction set.
//
// A weight is (code - zero) * scale. Sixteen columns form a *panel*, which is one stream of *records*, a record for
// each block along the depth. A record holds the 16 scales, perhaps the 16 zero points, and then *lines* of codes. A
// line has a 32-bit word for each column, so a vector of any width loads the words of neighbouring columns, and no sum
// ever crosses lanes. Code k of a word lies in its byte k % 4, so one shift and one mask give four consecutive codes,
// which is what dot product instructions take.
#pragma once

#include <cstring>

#include "onnxlite/core/shape.hpp"

namespace onnxlite::detail {

inline constexpr int block_columns = 16;
inline constexpr int block_line_bytes = 4 * block_columns;

/// Inputs are rounded, and sums scaled, in *groups* of one or two *runs*. A block is padded to whole runs.
inline constexpr int run_depth = 16;
inline constexpr int most_group_depth = 2 * run_depth;

enum class ZeroPoints : uint8_t {
    Centre,  ///< None are stored: each is half the range of the codes.
    Codes,   ///< A byte each.
    Floats,
};

/// Which of the codes of `bits` bits in a word, counted from its lowest bit, is code `k`.
constexpr int slot_of_code(int k, int bits) {
    return k % 4 * (8 / bits) + k / 4;
}

struct BlockFormat {
    int64_t columns = 0;
    int64_t depth = 0;
    int64_t block = 0;  ///< At most `depth`.
    int bits = 4;       ///< 2, 4 or 8.
    int scale_bytes = 4;
    ZeroPoints zeros = ZeroPoints::Centre;

    constexpr bool operator==(const BlockFormat&) const = default;

    constexpr int centre() const { return 1 << (bits - 1); }
    constexpr int64_t panels() const { return divide_up(columns, block_columns); }
    constexpr int64_t blocks() const { return divide_up(depth, block); }
    constexpr int64_t padded_block() const { return round_up(block, run_depth); }
    constexpr int group_depth() const { return padded_block() % most_group_depth == 0 ? most_group_depth : run_depth; }
    constexpr int64_t block_groups() const { return padded_block() / group_depth(); }
    constexpr int64_t groups() const { return blocks() * block_groups(); }
    constexpr int64_t block_lines() const { return padded_block() * bits / 32; }

    /// Of a record's scales and zero points.
    constexpr int factor_bytes() const {
        return block_columns * (scale_bytes + (zeros == ZeroPoints::Floats ? 4 : zeros == ZeroPoints::Codes ? 1 : 0));
    }

    constexpr int64_t record_bytes() const { return factor_bytes() + block_lines() * block_line_bytes; }
    constexpr int64_t panel_bytes() const { return blocks() * record_bytes(); }
};

/// Packed weights start with their format. It can be narrower than the one that was planned for, since only packing
/// sees whether the scales fit float16, and whether any zero point is off centre.
struct PackedBlocks {
    static constexpr int64_t header_bytes = 64;

    BlockFormat format;
    const uint8_t* first_panel;

    explicit PackedBlocks(const uint8_t* packed) : first_panel(packed + header_bytes) {
        std::memcpy(&format, packed, sizeof format);
    }

    static constexpr int64_t bytes_for(const BlockFormat& format) {
        return header_bytes + format.panels() * format.panel_bytes();
    }

    const uint8_t* panel(int64_t index) const { return first_panel + index * format.panel_bytes(); }
};

static_assert(sizeof(BlockFormat) <= PackedBlocks::header_bytes);

}  // namespace onnxlite::detail
