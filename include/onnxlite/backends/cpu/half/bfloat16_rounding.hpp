// Rounds weights and rows to bfloat16. A line of a panel has two depths of each of its columns.
#pragma once

#include "onnxlite/backends/cpu/half/half_block.hpp"
#include "onnxlite/backends/cpu/isa/avx512_bfloat16.hpp"
#include "onnxlite/backends/cpu/isa/avx512_integer.hpp"

#if ONNXLITE_HAS_AVX512

ONNXLITE_TARGET_BF16
namespace onnxlite::detail::isa_avx512::with_bfloat16 {

inline constexpr int64_t row_bytes = 2 * half_row_stride;

template <class Tag>
void narrow_panel(const float* panel, int64_t depth, float* narrowed) {
    store(narrowed, zeros());
    for (int64_t k = 0; k < round_up(depth, 8); k += 2) {
        const IVec rounded = round_to_bfloat16(k < depth ? load(panel + k * lanes) : zeros(),
                                               k + 1 < depth ? load(panel + (k + 1) * lanes) : zeros());
        static constexpr uint16_t interleaved[] = {0, 16, 1, 17, 2,  18, 3,  19, 4,  20, 5,  21, 6,  22, 7,  23,
                                                   8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31};
        store_int(narrowed + (1 + k / 2) * lanes, _mm512_permutexvar_epi16(load_int(interleaved), rounded));
    }
}

/// Rounds `depth` floats of each row, from `skipped` on. The last vector of a row writes zeros past its end.
ONNXLITE_ALWAYS_INLINE void round_segment(const float* const* rows, int64_t count, int64_t skipped, int64_t depth,
                                          std::byte* to) {
    constexpr int64_t both = int64_t{2} * lanes;
    const int64_t whole = depth / both * both;
    for (int64_t row = 0; whole > 0 && row < count; ++row) {
        const float* from = rows[row] + skipped;
        for (int64_t k = 0; k < whole; k += both) {
            store_int(to + row * row_bytes + 2 * k, round_to_bfloat16(load(from + k), load(from + k + lanes)));
        }
    }
    const auto left = static_cast<int>(depth - whole);
    for (int64_t row = 0; left > 0 && row < count; ++row) {
        const float* from = rows[row] + skipped + whole;
        store_int(to + row * row_bytes + 2 * whole,
                  left > lanes ? round_to_bfloat16(load(from), load_first(from + lanes, left - lanes))
                               : round_to_bfloat16(load_first(from, left), zeros()));
    }
}

/// Joins the segments of each row in the room, with a zero at either end that is half a pair. Returns the pairs.
template <class Tag>
ONNXLITE_NOINLINE int64_t round_rows(const HalfBlock& given) {
    const HalfBlock block = given;  // Vector stores may alias anything.
    auto* room = reinterpret_cast<std::byte*>(block.room);
    const int64_t first = block.first_depth % 2;
    const int64_t last = first + block.segment_count * block.depth;
    for (int64_t segment = 0; segment < block.segment_count; ++segment) {
        round_segment(block.segments[segment].row, block.rows, block.skipped, block.depth,
                      room + 2 * (first + segment * block.depth));
    }
    for (int64_t row = 0; first == 1 && row < block.rows; ++row) {
        std::memset(room + row * row_bytes, 0, 2);
        std::memset(room + row * row_bytes + 2 * last, 0, 2);
    }
    return divide_up(last, 2);
}

}  // namespace onnxlite::detail::isa_avx512::with_bfloat16
ONNXLITE_TARGET_POP

#endif
