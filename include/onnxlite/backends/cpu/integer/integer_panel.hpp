// The inner loops of integer products: some rows of inputs times a few panels of packed weights.
#pragma once

#include "onnxlite/backends/cpu/integer/integer_weights.hpp"
#include "onnxlite/backends/cpu/integer/quantize.hpp"

namespace onnxlite::detail {

/// Between the sums of two rows. It is no power of two, so that rows spread over the cache.
inline constexpr int integer_sums_stride = 80;

/// Quad q of row r is the four bytes at `rows[r] + offsets[sources[q]] + shift`. Each row of `sums` becomes
/// `start` plus its products.
struct PanelJob {
    const uint8_t* const* rows = nullptr;
    int64_t row_count = 0;
    const int64_t* offsets = nullptr;
    int64_t shift = 0;
    const uint16_t* sources = nullptr;
    const int8_t* weights = nullptr;
    int64_t quads = 0;
    int64_t panels = 1;  ///< Their quads follow one another. With bundles there is only one.
    const int32_t* bundles = nullptr;
    const uint32_t* start = nullptr;
    uint32_t* sums = nullptr;
    int64_t stride = integer_sums_stride;  ///< Of `sums`. Bundles take no other.
};

}  // namespace onnxlite::detail

// Unlike other kernels, these differ between instruction sets, and some need a target of their own.
// NOLINTBEGIN(readability-duplicate-include)
#if ONNXLITE_HAS_SCALAR
namespace onnxlite::detail::isa_scalar {
#include "onnxlite/backends/cpu/integer/integer_tiles.inl"
}
#endif

#if ONNXLITE_HAS_SSE2
namespace onnxlite::detail::isa_sse2 {
#include "onnxlite/backends/cpu/integer/integer_tiles.inl"
}
#endif

#if ONNXLITE_HAS_AVX2
ONNXLITE_TARGET_AVX2
namespace onnxlite::detail::isa_avx2 {
#include "onnxlite/backends/cpu/integer/integer_bundles.inl"
}
ONNXLITE_TARGET_POP

ONNXLITE_TARGET_AVX_VNNI
namespace onnxlite::detail::isa_avx2::with_dot {
#include "onnxlite/backends/cpu/integer/integer_tiles.inl"
}
ONNXLITE_TARGET_POP
#endif

#if ONNXLITE_HAS_AVX512
ONNXLITE_TARGET_AVX512
namespace onnxlite::detail::isa_avx512 {
#include "onnxlite/backends/cpu/integer/integer_bundles.inl"
}
ONNXLITE_TARGET_POP

ONNXLITE_TARGET_VNNI
namespace onnxlite::detail::isa_avx512::with_dot {
#include "onnxlite/backends/cpu/integer/integer_tiles.inl"
}
ONNXLITE_TARGET_POP
#endif

#if ONNXLITE_HAS_NEON
namespace onnxlite::detail::isa_neon {
#include "onnxlite/backends/cpu/integer/integer_tiles.inl"
#include "onnxlite/backends/cpu/integer/neon_tiles.inl"
}  // namespace onnxlite::detail::isa_neon
#endif

#if ONNXLITE_HAS_SIMD128
namespace onnxlite::detail::isa_simd128 {
#include "onnxlite/backends/cpu/integer/integer_tiles.inl"
}
#endif
// NOLINTEND(readability-duplicate-include)

namespace onnxlite::detail {

/// Whether `multiply_panel` takes 128 off each input.
constexpr bool centres_inputs(Isa isa) {
    return isa == Isa::Neon;
}

template <class Job>
ONNXLITE_NOINLINE void multiply_panel(Isa isa, [[maybe_unused]] IntegerMethod method, const Job& job) {
    switch (isa) {
#if ONNXLITE_HAS_SSE2
        case Isa::Sse2:
            return isa_sse2::multiply_in_tiles<isa_sse2::WideningQuads>(job);
#endif
#if ONNXLITE_HAS_AVX2
        case Isa::Avx2:
            return method == IntegerMethod::Bundles
                       ? isa_avx2::multiply_in_bundles(job)
                       : isa_avx2::with_dot::multiply_in_tiles<isa_avx2::with_dot::DotQuads>(job);
#endif
#if ONNXLITE_HAS_AVX512
        case Isa::Avx512:
            return method == IntegerMethod::Bundles
                       ? isa_avx512::multiply_in_bundles(job)
                       : isa_avx512::with_dot::multiply_in_tiles<isa_avx512::with_dot::DotQuads>(job);
#endif
#if ONNXLITE_HAS_NEON
        case Isa::Neon:
            return isa_neon::multiply_by_method(method, job);
#endif
#if ONNXLITE_HAS_SIMD128
        case Isa::Simd128:
            return isa_simd128::multiply_in_tiles<isa_simd128::WideningQuads>(job);
#endif
        default:
#if ONNXLITE_HAS_SCALAR
            return isa_scalar::multiply_in_tiles<isa_scalar::WideningQuads>(job);
#else
            ONNXLITE_TRAP();
#endif
    }
}

}  // namespace onnxlite::detail
