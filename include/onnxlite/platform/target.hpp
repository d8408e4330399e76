// Which instruction sets this build holds kernels for, and how code is compiled for one of them.
// Defining ONNXLITE_HAS_AVX512 (or _AVX2, _SSE2, _NEON, _SIMD128) as 0 in every file leaves that set out.
#pragma once

#include "onnxlite/core/config.hpp"

#if (defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC)
#define ONNXLITE_X86 1
#else
#define ONNXLITE_X86 0
#endif

#if defined(__aarch64__) && ONNXLITE_GNU
#define ONNXLITE_ARM64 1
#else
#define ONNXLITE_ARM64 0
#endif

// Before version 19, clang-cl declares only the intrinsics that the command line enables.
#if defined(_MSC_VER) && defined(__clang__) && __clang_major__ < 19
#define ONNXLITE_X86_AVX 0
#else
#define ONNXLITE_X86_AVX ONNXLITE_X86
#endif

#ifndef ONNXLITE_HAS_SSE2
#define ONNXLITE_HAS_SSE2 ONNXLITE_X86
#endif
#ifndef ONNXLITE_HAS_AVX2
#define ONNXLITE_HAS_AVX2 ONNXLITE_X86_AVX
#endif
#ifndef ONNXLITE_HAS_AVX512
#define ONNXLITE_HAS_AVX512 ONNXLITE_X86_AVX
#endif
#ifndef ONNXLITE_HAS_NEON
#ifdef __ARM_NEON
#define ONNXLITE_HAS_NEON ONNXLITE_ARM64
#else
#define ONNXLITE_HAS_NEON 0
#endif
#endif

// WebAssembly cannot ask for an instruction set at run time, so it takes -msimd128.
#ifndef ONNXLITE_HAS_SIMD128
#ifdef __wasm_simd128__
#define ONNXLITE_HAS_SIMD128 1
#else
#define ONNXLITE_HAS_SIMD128 0
#endif
#endif

// Scalar kernels are never the best where every processor has vectors, so there they are compiled only on request.
#ifndef ONNXLITE_HAS_SCALAR
#if defined(ONNXLITE_COMPILED) || !(ONNXLITE_HAS_SSE2 || ONNXLITE_HAS_NEON)
#define ONNXLITE_HAS_SCALAR 1
#else
#define ONNXLITE_HAS_SCALAR 0
#endif
#endif

// Set by a test build that supplies the AVX-512 intrinsics in software, on top of AVX2.
#ifndef ONNXLITE_EMULATE_AVX512
#define ONNXLITE_EMULATE_AVX512 0
#endif

#define ONNXLITE_PRAGMA(text) _Pragma(#text)

#if !ONNXLITE_GNU  // MSVC takes any intrinsic anywhere.
#define ONNXLITE_TARGET_PUSH(features)
#define ONNXLITE_TARGET_POP
#elif defined(__clang__)
#define ONNXLITE_TARGET_PUSH(features) \
    ONNXLITE_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define ONNXLITE_TARGET_POP ONNXLITE_PRAGMA(clang attribute pop)
#else
#define ONNXLITE_TARGET_PUSH(features) ONNXLITE_PRAGMA(GCC push_options) ONNXLITE_PRAGMA(GCC target(features))
#define ONNXLITE_TARGET_POP ONNXLITE_PRAGMA(GCC pop_options)
#endif

#define ONNXLITE_TARGET_AVX2 ONNXLITE_TARGET_PUSH("avx2,fma,f16c")
#if ONNXLITE_EMULATE_AVX512
#define ONNXLITE_TARGET_AVX512 ONNXLITE_TARGET_AVX2
#else
#define ONNXLITE_TARGET_AVX512 ONNXLITE_TARGET_PUSH("avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl")
#endif

// Marks the function that holds a register tile: its lambdas are inlined however large, and it is not.
#if ONNXLITE_GNU
#define ONNXLITE_FLAT __attribute__((flatten, noinline))
#else
#define ONNXLITE_FLAT ONNXLITE_NOINLINE
#endif

// Goes before every loop over a register tile: without it g++ keeps the tile in memory, at a third of the speed.
#if ONNXLITE_GNU
#define ONNXLITE_UNROLL_BY(count) ONNXLITE_PRAGMA(GCC unroll count)
#else
#define ONNXLITE_UNROLL_BY(count)
#endif
#define ONNXLITE_UNROLL ONNXLITE_UNROLL_BY(32)
