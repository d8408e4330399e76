// The ways to multiply codes on NEON. code_dots.hpp says what each word means.
#pragma once

#include "onnxlite/backends/cpu/isa/neon_integer.hpp"

#if ONNXLITE_HAS_NEON

namespace onnxlite::detail::isa_neon {

/// NEON multiplies bytes of one signedness only. Narrow codes are valid signed bytes, and wide ones lose their centre.
template <bool IsWide>
struct CodeDot {
    using Inputs = int8x16_t;
    using Codes = int8x16_t;

    static constexpr bool pairs_rows = false;

    ONNXLITE_ALWAYS_INLINE static IVec recode(IVec quad) { return veorq_s32(quad, splat_int(~0x7F7F7F7F)); }
    ONNXLITE_ALWAYS_INLINE static Codes codes(IVec quad) { return vreinterpretq_s8_s32(quad); }

    ONNXLITE_ALWAYS_INLINE static Inputs inputs(const int8_t* four) {
        int32_t word = 0;
        std::memcpy(&word, four, sizeof word);
        return vreinterpretq_s8_s32(splat_int(word));
    }

    /// Inputs are never -128, so two products fit 16 bits.
    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, Inputs x, Codes w) {
        sum = vpadalq_s16(sum, vpaddq_s16(vmull_s8(vget_low_s8(x), vget_low_s8(w)), vmull_high_s8(x, w)));
    }

    ONNXLITE_ALWAYS_INLINE static IVec start(int32_t centred) { return splat_int(IsWide ? 0 : centred); }
    ONNXLITE_ALWAYS_INLINE static IVec finish(IVec sum, int32_t /*centred*/) { return sum; }
};

template <bool IsWide>
using TileDot = CodeDot<IsWide>;

}  // namespace onnxlite::detail::isa_neon

ONNXLITE_TARGET_DOTPROD
namespace onnxlite::detail::isa_neon::with_dot {

template <bool IsWide>
struct CodeDot : isa_neon::CodeDot<IsWide> {
    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, int8x16_t x, int8x16_t w) { DotQuads::add(sum, x, w); }

    /// A whole group of a tile, in place of `add`. Its lines of codes are a panel wide.
    template <int Rows, class Group>
    ONNXLITE_ALWAYS_INLINE static void add_group(IVec (&sums)[Rows][4], const Group* inputs, const void* lines,
                                                 int depth) {
        const int8_t* rows[Rows];
        ONNXLITE_UNROLL
        for (int r = 0; r < Rows; ++r) {
            rows[r] = inputs[r].codes;
        }
        add_by_lane<DotLanes, false>(sums, rows, {lines, depth / 16}, [&](int64_t at) { return at + 16; });
    }
};

template <bool IsWide>
using TileDot = CodeDot<IsWide>;

}  // namespace onnxlite::detail::isa_neon::with_dot
ONNXLITE_TARGET_POP

#define ONNXLITE_TARGET_I8MM ONNXLITE_TARGET_NEON_WITH("dotprod,i8mm")

ONNXLITE_TARGET_I8MM
namespace onnxlite::detail::isa_neon::with_matrix {

/// One row has no use for the matrix instruction.
template <bool IsWide>
using CodeDot = with_dot::CodeDot<IsWide>;

/// Multiplies eight inputs of two rows by eight codes of two columns, for the sums of the upper row and then the lower.
template <bool IsWide>
struct TileDot : isa_neon::CodeDot<IsWide> {
    static constexpr bool pairs_rows = true;

    /// From two consecutive quads of four columns to both quads of two columns each.
    ONNXLITE_ALWAYS_INLINE static void pair_quads(IVec& first, IVec& second) {
        const IVec left = vzip1q_s32(first, second);
        second = vzip2q_s32(first, second);
        first = left;
    }

    ONNXLITE_ALWAYS_INLINE static int8x16_t pair_inputs(const int8_t* upper, const int8_t* lower) {
        return vcombine_s8(vld1_s8(upper), vld1_s8(lower));
    }

    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, int8x16_t x, int8x16_t w) {
        ONNXLITE_NEON_ACCUMULATE(vmmlaq_s32, 0x4E80A400, sum, x, w);  // SMMLA Vd.4S, Vn.16B, Vm.16B
    }

    /// The four columns of one row, from the sums of the left two and of the right two.
    ONNXLITE_ALWAYS_INLINE static IVec row_of(IVec left, IVec right, int row) {
        return row == 0 ? vcombine_s32(vget_low_s32(left), vget_low_s32(right))
                        : vcombine_s32(vget_high_s32(left), vget_high_s32(right));
    }
};

}  // namespace onnxlite::detail::isa_neon::with_matrix
ONNXLITE_TARGET_POP

#endif
