// The ways to multiply codes on x86-64. code_dots.hpp says what each word means.
#pragma once

#include "onnxlite/backends/cpu/integer/quantize.hpp"

// NOLINTBEGIN(readability-duplicate-include)
#if ONNXLITE_HAS_SSE2
namespace onnxlite::detail::isa_sse2 {

#include "onnxlite/backends/cpu/blocks/widening_dot.inl"

template <bool IsWide>
using CodeDot = WideningDot<IsWide>;
template <bool IsWide>
using TileDot = WideningDot<IsWide>;

}  // namespace onnxlite::detail::isa_sse2
#endif

#if ONNXLITE_HAS_AVX2
ONNXLITE_TARGET_AVX2
namespace onnxlite::detail::isa_avx2 {
#include "onnxlite/backends/cpu/blocks/widening_dot.inl"
// It builds on the one above.
#include "onnxlite/backends/cpu/blocks/byte_dot.inl"
}  // namespace onnxlite::detail::isa_avx2
ONNXLITE_TARGET_POP

ONNXLITE_TARGET_AVX_VNNI
namespace onnxlite::detail::isa_avx2::with_dot {
#include "onnxlite/backends/cpu/blocks/vnni_dot.inl"
}
ONNXLITE_TARGET_POP
#endif

#if ONNXLITE_HAS_AVX512
ONNXLITE_TARGET_AVX512
namespace onnxlite::detail::isa_avx512 {
#include "onnxlite/backends/cpu/blocks/widening_dot.inl"
// It builds on the one above.
#include "onnxlite/backends/cpu/blocks/byte_dot.inl"
}  // namespace onnxlite::detail::isa_avx512
ONNXLITE_TARGET_POP

ONNXLITE_TARGET_VNNI
namespace onnxlite::detail::isa_avx512::with_dot {
#include "onnxlite/backends/cpu/blocks/vnni_dot.inl"
}
ONNXLITE_TARGET_POP
#endif
// NOLINTEND(readability-duplicate-include)
