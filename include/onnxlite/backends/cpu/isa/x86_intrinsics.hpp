// The intrinsics that the AVX2 and AVX-512 vocabularies use.
//
// <immintrin.h> takes a second to parse, and most of it is for other extensions. Its parts refuse to be included
// without it, so they are picked only for compilers whose headers are known. A later <immintrin.h> adds the rest.
#pragma once

#if defined(__clang__)
#define ONNXLITE_PICKS_INTRINSICS (__clang_major__ == 19)
#else
#define ONNXLITE_PICKS_INTRINSICS (__GNUC__ == 12)
#endif

#if ONNXLITE_PICKS_INTRINSICS && defined(__linux__) && !defined(_IMMINTRIN_H_INCLUDED) && !defined(__IMMINTRIN_H)
#define _IMMINTRIN_H_INCLUDED
#define __IMMINTRIN_H

using __mmask32 = unsigned int;  // All that g++'s avx512bwintrin.h needs of the largest part left out.

// clang-format off
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <fmaintrin.h>
#include <f16cintrin.h>
#include <avx512fintrin.h>
#include <avx512bwintrin.h>
#include <avx512vnniintrin.h>
// clang-format on

#undef _IMMINTRIN_H_INCLUDED
#undef __IMMINTRIN_H
#else
#include <immintrin.h>
#endif
