// The ways to multiply the codes of weights by rounded inputs. The scalar one says what each word means; the others
// are in widening_dot.inl, code_dots_x86.hpp and code_dots_neon.hpp.
#pragma once

#include "onnxlite/backends/cpu/integer/quantize.hpp"

namespace onnxlite::detail::isa_scalar {

/// Each lane sums the products of its own codes with signed bytes that all lanes share, for up to 32 codes. A code is
/// unsigned, and below 16 unless `IsWide`. The result is exact.
template <bool IsWide>
struct CodeDot {
    using Inputs = const int8_t*;
    using Codes = IVec;

    /// Whether one instruction serves two rows. Such a method has the further words of NEON's `TileDot`.
    static constexpr bool pairs_rows = false;

    /// Four wide codes in each lane, in the form that `codes` wants.
    ONNXLITE_ALWAYS_INLINE static IVec recode(IVec quad) { return quad; }

    ONNXLITE_ALWAYS_INLINE static Codes codes(IVec quad) { return quad; }
    ONNXLITE_ALWAYS_INLINE static Inputs inputs(const int8_t* four) { return four; }

    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, Inputs x, Codes w) {
        for (int i = 0; i < 4; ++i) {
            sum += static_cast<IVec>(x[i] * static_cast<int>((w >> (8 * i)) & 0xFF));
        }
    }

    /// Between them, these two add `centred` to the sum, unless `recode` has taken the centre off the codes.
    ONNXLITE_ALWAYS_INLINE static IVec start(int32_t centred) { return splat_int(centred); }
    ONNXLITE_ALWAYS_INLINE static IVec finish(IVec sum, int32_t /*centred*/) { return sum; }
};

template <bool IsWide>
using TileDot = CodeDot<IsWide>;

}  // namespace onnxlite::detail::isa_scalar

#if ONNXLITE_HAS_SIMD128
namespace onnxlite::detail::isa_simd128 {

#include "onnxlite/backends/cpu/blocks/widening_dot.inl"

template <bool IsWide>
using CodeDot = WideningDot<IsWide>;
template <bool IsWide>
using TileDot = WideningDot<IsWide>;

}  // namespace onnxlite::detail::isa_simd128
#endif
