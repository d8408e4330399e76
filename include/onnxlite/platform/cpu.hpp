// Which instruction sets the processor and the operating system support.
#pragma once

#include "onnxlite/core/config.hpp"
#include "onnxlite/platform/arm_linux.hpp"
#include "onnxlite/platform/isa.hpp"
#include "onnxlite/platform/target.hpp"

#if ONNXLITE_X86 && !ONNXLITE_GNU
#include <intrin.h>
#endif

namespace onnxlite::detail {

struct CpuFeatures {
    bool avx2 = false;    ///< With FMA and F16C.
    bool avx512 = false;  ///< F, BW, DQ and VL.
    bool avx512_vnni = false;
    bool avx512_bfloat16 = false;
    bool is_amd = false;
    bool avx_vnni = false;
    bool neon_dot = false;
    bool neon_matrix = false;  ///< I8MM.
    bool neon_half = false;    ///< Arithmetic on float16.
    /// Every core is a Cortex-A55, which is quicker with loads of 64 bits. Larger cores lose by them, and where there
    /// are both, they do most of the work.
    bool splits_loads = false;
};

#if ONNXLITE_X86

struct CpuidLeaf {
    uint32_t eax = 0;
    uint32_t ebx = 0;
    uint32_t ecx = 0;
    uint32_t edx = 0;
};

#if ONNXLITE_GNU

inline CpuidLeaf read_cpuid(uint32_t leaf, uint32_t subleaf) {
    CpuidLeaf out;
    __asm__ volatile("cpuid" : "=a"(out.eax), "=b"(out.ebx), "=c"(out.ecx), "=d"(out.edx) : "a"(leaf), "c"(subleaf));
    return out;
}

/// The register files that the operating system saves across a context switch (XCR0).
inline uint32_t read_saved_registers() {
    uint32_t low = 0;
    uint32_t high = 0;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

#else

inline CpuidLeaf read_cpuid(int leaf, int subleaf) {
    int registers[4] = {};
    __cpuidex(registers, leaf, subleaf);
    return std::bit_cast<CpuidLeaf>(registers);
}

inline uint32_t read_saved_registers() {
    return static_cast<uint32_t>(_xgetbv(0));
}

#endif

/// Bit positions are from Intel's Software Developer's Manual, volume 2, CPUID.
inline CpuFeatures detect_cpu_features() {
    constexpr uint32_t fma_osxsave_avx_f16c = 1U << 12 | 1U << 27 | 1U << 28 | 1U << 29;
    constexpr uint32_t avx512_f_dq_bw_vl = 1U << 16 | 1U << 17 | 1U << 30 | 1U << 31;
    constexpr uint32_t ymm_state = 0x06;
    constexpr uint32_t zmm_state = 0xE0;
    const auto has = [](uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; };

    const CpuidLeaf vendor = read_cpuid(0, 0);
    if (vendor.eax < 7 || !has(read_cpuid(1, 0).ecx, fma_osxsave_avx_f16c)) {
        return {};
    }
    const uint32_t saved = read_saved_registers();
    const CpuidLeaf extended = read_cpuid(7, 0);
    const CpuidLeaf further = extended.eax >= 1 ? read_cpuid(7, 1) : CpuidLeaf{};
    CpuFeatures features;
    features.avx2 = has(saved, ymm_state) && has(extended.ebx, 1U << 5);
    features.avx512 = features.avx2 && has(saved, zmm_state) && has(extended.ebx, avx512_f_dq_bw_vl);
    features.avx512_bfloat16 = features.avx512 && has(further.eax, 1U << 5);
    features.is_amd = vendor.ebx == 0x68747541;  // "Auth", of "AuthenticAMD".
    features.avx512_vnni = features.avx512 && has(extended.ecx, 1U << 11);
    features.avx_vnni = features.avx2 && has(further.eax, 1U << 4);
    return features;
}

#else

inline CpuFeatures detect_cpu_features() {
    CpuFeatures features;
#if ONNXLITE_ARM64 && defined(__linux__)
    constexpr unsigned long at_hwcap = 16;
    constexpr unsigned long at_hwcap2 = 26;
    constexpr unsigned long hwcap_asimdhp = 1UL << 10;
    constexpr unsigned long hwcap_cpuid = 1UL << 11;
    constexpr unsigned long hwcap_asimddp = 1UL << 20;
    constexpr unsigned long hwcap2_i8mm = 1UL << 13;
    features.neon_dot = (read_auxiliary_vector(at_hwcap) & hwcap_asimddp) != 0;
    features.neon_matrix = (read_auxiliary_vector(at_hwcap2) & hwcap2_i8mm) != 0;
    features.neon_half = (read_auxiliary_vector(at_hwcap) & hwcap_asimdhp) != 0;
    features.splits_loads = (read_auxiliary_vector(at_hwcap) & hwcap_cpuid) != 0 && has_only_cortex_a55();
#endif
#ifdef __ARM_FEATURE_DOTPROD
    features.neon_dot = true;
#endif
#ifdef __ARM_FEATURE_MATMUL_INT8
    features.neon_matrix = true;
#endif
#ifdef __ARM_FEATURE_FP16_VECTOR_ARITHMETIC
    features.neon_half = true;
#endif
    return features;
}

#endif

inline CpuFeatures cpu_features() {
#if ONNXLITE_X86 || (ONNXLITE_ARM64 && defined(__linux__))
    static const CpuFeatures features = detect_cpu_features();  // Once, because asking the processor may trap.
    return features;
#else
    return detect_cpu_features();
#endif
}

/// Tells the processor that this thread only waits for another.
inline void relax_processor() {
#if ONNXLITE_X86 && ONNXLITE_GNU
    __builtin_ia32_pause();
#elif ONNXLITE_X86
    _mm_pause();
#elif ONNXLITE_ARM64
    __asm__ volatile("isb");
#endif
}

}  // namespace onnxlite::detail

namespace onnxlite {

/// Whether this build has kernels for `isa` and this machine can run them.
inline bool is_supported(Isa isa) {
    [[maybe_unused]] const detail::CpuFeatures features = detail::cpu_features();
    switch (isa) {
#if ONNXLITE_HAS_AVX2
        case Isa::Avx2:
            return features.avx2;
#endif
#if ONNXLITE_HAS_AVX512
        case Isa::Avx512:
            return ONNXLITE_EMULATE_AVX512 != 0 ? features.avx2 : features.avx512;
#endif
#if ONNXLITE_HAS_SSE2
        case Isa::Sse2:
#endif
#if ONNXLITE_HAS_NEON
        case Isa::Neon:
#endif
#if ONNXLITE_HAS_SIMD128
        case Isa::Simd128:
#endif
#if ONNXLITE_HAS_SCALAR
        case Isa::Scalar:
#endif
            return true;
        default:
            return false;
    }
}

/// The widest supported instruction set.
inline Isa best_isa() {
    Isa best = Isa::Scalar;
    for (const Isa isa : all_isas) {
        best = is_supported(isa) ? isa : best;
    }
    return best;
}

}  // namespace onnxlite
