// Which 16-bit format an instruction set has on this processor, and what it gains.
#pragma once

#include "onnxlite/backends/cpu/half/bfloat16.hpp"
#include "onnxlite/backends/cpu/half/float16_tiles.hpp"
#include "onnxlite/platform/cpu.hpp"

namespace onnxlite::detail {

enum class HalfGain : uint8_t {
    None,
    Memory,      ///< Weights are read in half the time, but multiplied no faster.
    Arithmetic,  ///< Twice the multiply-adds as well.
};

inline HalfGain half_gain([[maybe_unused]] Isa isa) {
#if ONNXLITE_HAS_AVX512
    // AMD runs the instruction at the rate of a multiply-add. Intel's recent cores leave that speed to AMX.
    if (const CpuFeatures features = cpu_features(); isa == Isa::Avx512 && features.avx512_bfloat16) {
        return features.is_amd ? HalfGain::Arithmetic : HalfGain::Memory;
    }
    if (isa == Isa::Avx512 && ONNXLITE_EMULATE_AVX512 != 0) {
        return HalfGain::Arithmetic;
    }
#endif
    return isa == Isa::Neon && cpu_features().neon_half ? HalfGain::Arithmetic : HalfGain::None;
}

/// For a set that has some gain.
ONNXLITE_LAZY HalfKernels half_kernels(Isa isa) {
    return dispatch(isa, []<class Tag>(Tag /*tag*/) -> HalfKernels {
#if ONNXLITE_HAS_AVX512
        if constexpr (Tag::isa == Isa::Avx512) {
            return {isa_avx512::with_bfloat16::narrow_panel<Tag>, isa_avx512::with_bfloat16::multiply_pair_block<Tag>};
        }
#endif
#if ONNXLITE_HAS_NEON
        if constexpr (Tag::isa == Isa::Neon) {
            return {isa_neon::narrow_panel<Tag>, isa_neon::multiply_float16_block<Tag>};
        }
#endif
        return {};
    });
}

}  // namespace onnxlite::detail
