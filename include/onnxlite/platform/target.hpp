// Which instruction sets this build holds kernels for, and how code is compiled for one of them.
// Defining ONNXLITE_HAS_AVX512 (or _AVX2, _SSE2, _NEON) as 0 in every file leaves that set out.
#pragma once

#if defined(__x86_64__) && defined(__GNUC__)
#define ONNXLITE_X86 1
#else
#define ONNXLITE_X86 0
#endif

#if defined(__aarch64__) && defined(__GNUC__)
#define ONNXLITE_ARM64 1
#else
#define ONNXLITE_ARM64 0
#endif

#ifndef ONNXLITE_HAS_SSE2
#define ONNXLITE_HAS_SSE2 ONNXLITE_X86
#endif
#ifndef ONNXLITE_HAS_AVX2
#define ONNXLITE_HAS_AVX2 ONNXLITE_X86
#endif
#ifndef ONNXLITE_HAS_AVX512
#define ONNXLITE_HAS_AVX512 ONNXLITE_X86
#endif
#ifndef ONNXLITE_HAS_NEON
#define ONNXLITE_HAS_NEON ONNXLITE_ARM64
#endif

// Set by a test build that supplies the AVX-512 intrinsics in software, on top of AVX2.
#ifndef ONNXLITE_EMULATE_AVX512
#define ONNXLITE_EMULATE_AVX512 0
#endif

#define ONNXLITE_PRAGMA(text) _Pragma(#text)

#ifdef __clang__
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
#ifdef __GNUC__
#define ONNXLITE_FLAT __attribute__((flatten, noinline))
#else
#define ONNXLITE_FLAT
#endif

// Goes before every loop over a register tile: without it g++ keeps the tile in memory, at a third of the speed.
#ifdef __GNUC__
#define ONNXLITE_UNROLL ONNXLITE_PRAGMA(GCC unroll 32)
#else
#define ONNXLITE_UNROLL
#endif
