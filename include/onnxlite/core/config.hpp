// What the compiler and the target offer, as macros.
#pragma once

#if __cplusplus <= 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG > 201703L)
#error "onnxlite needs C++20: compile with -std=c++20, or /std:c++20"
#endif

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#if defined(__unix__) || defined(__APPLE__) || defined(_WIN32)
#define ONNXLITE_HAS_OS 1
#else
#define ONNXLITE_HAS_OS 0
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define ONNXLITE_HAS_EXCEPTIONS 1
#else
#define ONNXLITE_HAS_EXCEPTIONS 0
#endif

// Attributes, inline assembly and operators on vectors: g++ and every clang have them, and MSVC does not.
#if defined(_MSC_VER) && !defined(__clang__)
#define ONNXLITE_GNU 0
#define ONNXLITE_ALWAYS_INLINE __forceinline
#define ONNXLITE_NOINLINE __declspec(noinline)
#define ONNXLITE_COLD __declspec(noinline)
#define ONNXLITE_TRAP() std::abort()
#else
#define ONNXLITE_GNU 1
#define ONNXLITE_TRAP() __builtin_trap()  // On bare metal, abort() links the allocator.
#define ONNXLITE_ALWAYS_INLINE __attribute__((always_inline)) inline
#define ONNXLITE_NOINLINE __attribute__((noinline))
#define ONNXLITE_COLD __attribute__((cold, noinline))
#endif

// Makes a function or a class a template without parameters. The compiler instantiates all that a plain inline
// function uses even if nothing calls it, but only reads a template. So a program pays little for tools that it skips.
#define ONNXLITE_LAZY template <class...>

// Marks a function that a public header only declares. Each file that uses it compiles it,
// unless that has happened once in onnxlite::compiled.
#ifdef ONNXLITE_COMPILED
#define ONNXLITE_ONCE
#else
#define ONNXLITE_ONCE ONNXLITE_LAZY
#endif

// The most dimensions that a tensor may have. It must be the same in every file of a program.
#ifndef ONNXLITE_MAX_RANK
#define ONNXLITE_MAX_RANK 12
#endif

#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#define ONNXLITE_FAST_MATH 1
#else
#define ONNXLITE_FAST_MATH 0
#endif

// Set in the files that make up the compiled library.
#if defined(ONNXLITE_IMPLEMENTATION) && !defined(ONNXLITE_IN_LIBRARY)
#define ONNXLITE_IN_LIBRARY
#endif

// A file that only calls the compiled library may have fast maths. See also `NeedsExactMath`.
#if ONNXLITE_FAST_MATH && (defined(ONNXLITE_IN_LIBRARY) || !defined(ONNXLITE_COMPILED))
#error "onnxlite needs NaN, infinity and exact rounding: add -fno-fast-math (or /fp:precise), or use onnxlite::compiled"
#endif

// The linker keeps one copy of each inline function, which may come from a user's file with other flags. These
// namespaces hold the kernels and the operators. Declared first in here, they have symbols of their own in the compiled
// library wherever they are opened again. On ELF, cmake/RenameInlineCopies.cmake does the same for all other functions.
#if defined(ONNXLITE_IN_LIBRARY) && ONNXLITE_GNU
namespace onnxlite::detail::inline in_library {
namespace builtin {}
namespace isa_avx2 {}
namespace isa_avx512 {}
namespace isa_neon {}
namespace isa_scalar {}
namespace isa_simd128 {}
namespace isa_sse2 {}
}  // namespace onnxlite::detail::inline in_library
#endif

namespace onnxlite {

static_assert(std::endian::native == std::endian::little,
              "onnxlite reads weights in place, and ONNX stores them little-endian");

using std::int16_t;
using std::int32_t;
using std::int64_t;
using std::int8_t;
using std::size_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

namespace detail {

/// A base of each template that compiles kernels in a user's file.
template <class... Unused>
struct NeedsExactMath {
    static_assert(ONNXLITE_FAST_MATH == 0 || sizeof...(Unused) == 0,
                  "onnxlite needs NaN, infinity and exact rounding to compile an operator set or a StaticExecutor: "
                  "add -fno-fast-math (or /fp:precise) to this file, or use Executor<> from onnxlite::compiled");
};

}  // namespace detail

}  // namespace onnxlite
