// What every kernel starts from: the vector vocabulary of each instruction set, and the choice among them.
//
// A kernel is a pair of files. x.hpp has its arguments and sizes, and ends by having x.inl compiled once per
// instruction set. An entry point in x.inl is `template <class Tag> void x(Tag, const XArgs&)`, so that it costs
// nothing until used, and is called as `dispatch(isa, [&](auto tag) { x(tag, args); })`.
//
// In an .inl file, lambdas capture `[&]`, and vectors never pass through code from outside (std::min, std::array),
// default member initialisers or namespace-scope constants: none of those gets the instruction set's target.
#pragma once

#include <algorithm>
#include <cstring>
#include <limits>

#include "onnxlite/backends/cpu/isa/avx2.hpp"
#include "onnxlite/backends/cpu/isa/avx512.hpp"
#include "onnxlite/backends/cpu/isa/neon.hpp"
#include "onnxlite/backends/cpu/isa/scalar.hpp"
#include "onnxlite/backends/cpu/isa/simd128.hpp"
#include "onnxlite/backends/cpu/isa/sse2.hpp"
#include "onnxlite/core/shape.hpp"
#include "onnxlite/core/small_float.hpp"
#include "onnxlite/platform/isa.hpp"
#include "onnxlite/platform/prefetch.hpp"
#include "onnxlite/platform/target.hpp"

namespace onnxlite::detail {

/// The most lanes of any instruction set. Layouts and scratch sizes use it, so that they do not depend on the set.
inline constexpr int64_t max_lanes = 16;

inline constexpr float lane_numbers[max_lanes] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/// The same number, but the optimiser cannot see how it came about.
ONNXLITE_ALWAYS_INLINE int64_t opaque(int64_t number) {
#if ONNXLITE_GNU && (ONNXLITE_X86 || ONNXLITE_ARM64)
    __asm__("" : "+r"(number));
#endif
    return number;
}

ONNXLITE_ALWAYS_INLINE const float* opaque(const float* address) {
#if ONNXLITE_GNU && (ONNXLITE_X86 || ONNXLITE_ARM64)
    __asm__("" : "+r"(address));
#endif
    return address;
}

/// Asks for `Count` floats that start `offset` floats after `base`, and need not exist.
template <int Count>
ONNXLITE_ALWAYS_INLINE void prefetch_floats(const void* base, int64_t offset) {
    const uintptr_t first = std::bit_cast<uintptr_t>(base) + static_cast<uintptr_t>(offset) * sizeof(float);
    ONNXLITE_UNROLL
    for (uintptr_t byte = 0; byte < Count * sizeof(float); byte += 64) {
        prefetch(std::bit_cast<const void*>(first + byte));
    }
}

/// Calls `body` with the tag of `isa`, which must be supported.
template <class Body>
ONNXLITE_ALWAYS_INLINE decltype(auto) dispatch(Isa isa, const Body& body) {
    switch (isa) {
#if ONNXLITE_HAS_SSE2
        case Isa::Sse2:
            return body(isa_sse2::Tag{});
#endif
#if ONNXLITE_HAS_AVX2
        case Isa::Avx2:
            return body(isa_avx2::Tag{});
#endif
#if ONNXLITE_HAS_AVX512
        case Isa::Avx512:
            return body(isa_avx512::Tag{});
#endif
#if ONNXLITE_HAS_NEON
        case Isa::Neon:
            return body(isa_neon::Tag{});
#endif
#if ONNXLITE_HAS_SIMD128
        case Isa::Simd128:
            return body(isa_simd128::Tag{});
#endif
        default:
#if ONNXLITE_HAS_SCALAR
            return body(isa_scalar::Tag{});
#else
            ONNXLITE_TRAP();
#endif
    }
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/isa/vector.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
