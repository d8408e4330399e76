// Stands in for MSVC's <intrin.h>. Its vectors are classes, without operators, subscripts or casts between them, and
// any function may use any intrinsic, whatever the flags.
#pragma once

#include <cpuid.h>
#include <immintrin.h>

namespace msvc {

template <class Element, int Bytes>
struct alignas(Bytes) Vector {
    unsigned char bytes[Bytes];
};

/// Vectors pass by reference here, because these functions are compiled without AVX.
template <class T>
constexpr T to_native(T value) {
    return value;
}

template <class T>
T from_native(const T& value) {
    return value;
}

}  // namespace msvc

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MSVC_VECTOR(native, Element)                                     \
    using msvc_##native = msvc::Vector<Element, sizeof(native)>;         \
    namespace msvc {                                                     \
    msvc___forceinline const native& to_native(const msvc_##native& v) { \
        return reinterpret_cast<const native&>(v);                       \
    }                                                                    \
    msvc___forceinline native* to_native(msvc_##native* v) {             \
        return reinterpret_cast<native*>(v);                             \
    }                                                                    \
    msvc___forceinline const native* to_native(const msvc_##native* v) { \
        return reinterpret_cast<const native*>(v);                       \
    }                                                                    \
    msvc___forceinline msvc_##native from_native(const native& v) {      \
        return reinterpret_cast<const msvc_##native&>(v);                \
    }                                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

MSVC_VECTOR(__m128, float)
MSVC_VECTOR(__m128d, double)
MSVC_VECTOR(__m128i, int)
MSVC_VECTOR(__m256, float)
MSVC_VECTOR(__m256d, double)
MSVC_VECTOR(__m256i, int)
MSVC_VECTOR(__m512, float)
MSVC_VECTOR(__m512d, double)
MSVC_VECTOR(__m512i, int)
MSVC_VECTOR(__m512bh, short)

using msvc___mmask8 = unsigned char;
using msvc___mmask16 = unsigned short;
using msvc___mmask32 = unsigned int;
using msvc___mmask64 = unsigned long long;

namespace msvc {

/// `call, Result()` is the call's result as MSVC types it, or Result() after a call that returns void.
struct Result {};

template <class T>
msvc___forceinline auto operator,(const T& value, Result /*unused*/) {
    return from_native(value);
}

}  // namespace msvc

#define MSVC_ARGUMENTS(first, ...) msvc::to_native(first) __VA_OPT__(, MSVC_FROM_SECOND(__VA_ARGS__))
#define MSVC_FROM_SECOND(first, ...) msvc::to_native(first) __VA_OPT__(, MSVC_FROM_THIRD(__VA_ARGS__))
#define MSVC_FROM_THIRD(first, ...) msvc::to_native(first) __VA_OPT__(, MSVC_FROM_FOURTH(__VA_ARGS__))
#define MSVC_FROM_FOURTH(first, ...) msvc::to_native(first) __VA_OPT__(, MSVC_FROM_FIFTH(__VA_ARGS__))
#define MSVC_FROM_FIFTH(first, ...) msvc::to_native(first) __VA_OPT__(, __VA_ARGS__)
#define MSVC_APPLY(intrinsic, ...) intrinsic(__VA_ARGS__)

// The real intrinsic runs in a lambda that has the target, where constant arguments are still constants.
#define MSVC_CALL(features, intrinsic, ...)                                                    \
    ([&]() __attribute__((target(features))) {                                                 \
        return MSVC_APPLY(intrinsic, __VA_OPT__(MSVC_ARGUMENTS(__VA_ARGS__))), msvc::Result(); \
    }())

// By the intrinsic's prefix.
#define MSVC_mm(...) MSVC_CALL("avx2,fma,f16c", __VA_ARGS__)
#define MSVC_mm256(...) MSVC_CALL("avx2,fma,f16c,avxvnni", __VA_ARGS__)
#define MSVC_mm512(...) MSVC_CALL("avx512f,avx512bw,avx512dq,avx512vl,avx512vnni,avx512bf16", __VA_ARGS__)

// <cpuid.h> and <immintrin.h> have these too, but not for code without the target.
inline void msvc___cpuidex(int registers[4], int leaf, int subleaf) {
    __cpuid_count(leaf, subleaf, registers[0], registers[1], registers[2], registers[3]);
}

__attribute__((target("xsave"))) inline unsigned long long msvc__xgetbv(unsigned int index) {
    return static_cast<unsigned long long>(_xgetbv(index));
}

// Clang's own needs a literal for the hint.
#undef _mm_prefetch
#define _mm_prefetch(address, hint) __builtin_prefetch(static_cast<const char*>(address))
