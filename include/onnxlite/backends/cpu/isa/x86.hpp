// What the x86 vocabularies need to read the same for g++, clang, MinGW and MSVC.
#pragma once

#include "onnxlite/core/config.hpp"
#include "onnxlite/platform/target.hpp"

#if ONNXLITE_X86 && !ONNXLITE_GNU
#include <intrin.h>  // MSVC's <emmintrin.h> lacks some of SSE2, such as _mm_loadu_si64.
#endif

#if ONNXLITE_GNU

// Hides from the optimiser how a vector was computed. MSVC neither regroups nor fuses intrinsics.
#define ONNXLITE_X86_OPAQUE(constraint, vector) __asm__("" : constraint(vector))  // NOLINT(bugprone-macro-parentheses)
#define ONNXLITE_X86_OPERATORS(prefix)

#else

#define ONNXLITE_X86_OPAQUE(constraint, vector) static_cast<void>(0)

// MSVC's vectors are unions, with no arithmetic of their own.
// clang-format off
#define ONNXLITE_X86_OPERATORS(prefix) \
    ONNXLITE_ALWAYS_INLINE Vec operator+(Vec a, Vec b) { return prefix##_add_ps(a, b); } \
    ONNXLITE_ALWAYS_INLINE Vec operator-(Vec a, Vec b) { return prefix##_sub_ps(a, b); } \
    ONNXLITE_ALWAYS_INLINE Vec operator*(Vec a, Vec b) { return prefix##_mul_ps(a, b); } \
    ONNXLITE_ALWAYS_INLINE Vec operator/(Vec a, Vec b) { return prefix##_div_ps(a, b); } \
    ONNXLITE_ALWAYS_INLINE Vec operator-(Vec v) { return prefix##_xor_ps(v, prefix##_set1_ps(-0.0F)); } \
    ONNXLITE_ALWAYS_INLINE Vec& operator+=(Vec& a, Vec b) { return a = a + b; } \
    ONNXLITE_ALWAYS_INLINE Vec& operator-=(Vec& a, Vec b) { return a = a - b; } \
    ONNXLITE_ALWAYS_INLINE Vec& operator*=(Vec& a, Vec b) { return a = a * b; } \
    ONNXLITE_ALWAYS_INLINE Vec& operator/=(Vec& a, Vec b) { return a = a / b; }
// clang-format on

#endif

// On Windows, g++ aligns the stack to 16 bytes only, yet moves wider vectors there with instructions that fault unless
// it is aligned to their width (GCC bug 54412). This has the assembler write the unaligned forms, which are as fast.
#if defined(_WIN32) && defined(__GNUC__) && !defined(__clang__) && (ONNXLITE_HAS_AVX2 || ONNXLITE_HAS_AVX512)
__asm__(
    ".ifndef .Lonnxlite_unaligned_moves\n"
    ".set .Lonnxlite_unaligned_moves, 1\n"
    ".macro vmovaps operands:vararg\n vmovups \\operands\n .endm\n"
    ".macro vmovapd operands:vararg\n vmovupd \\operands\n .endm\n"
    ".macro vmovdqa operands:vararg\n vmovdqu \\operands\n .endm\n"
    ".macro vmovdqa32 operands:vararg\n vmovdqu32 \\operands\n .endm\n"
    ".macro vmovdqa64 operands:vararg\n vmovdqu64 \\operands\n .endm\n"
    ".endif");
#endif
