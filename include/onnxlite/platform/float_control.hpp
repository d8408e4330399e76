// The calling thread's floating-point control register: rounding mode and treatment of denormal numbers.
#pragma once

#include "onnxlite/core/config.hpp"
#include "onnxlite/platform/target.hpp"

#if ONNXLITE_X86 && !ONNXLITE_GNU
#include <intrin.h>
#endif

namespace onnxlite::detail {

#if ONNXLITE_X86

inline constexpr uint32_t flush_denormals_bits = 0x8040;  // MXCSR.FTZ and MXCSR.DAZ.

#if ONNXLITE_GNU

inline uint32_t read_float_control() {
    uint32_t control = 0;
    __asm__ volatile("stmxcsr %0" : "=m"(control));
    return control;
}

inline void write_float_control(uint32_t control) {
    __asm__ volatile("ldmxcsr %0" : : "m"(control) : "memory");
}

#else

inline uint32_t read_float_control() {
    return _mm_getcsr();
}

inline void write_float_control(uint32_t control) {
    _mm_setcsr(control);
}

#endif

#elif ONNXLITE_ARM64

inline constexpr uint32_t flush_denormals_bits = 1U << 24;  // FPCR.FZ.

inline uint32_t read_float_control() {
    uint64_t control = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return static_cast<uint32_t>(control);
}

inline void write_float_control(uint32_t control) {
    __asm__ volatile("msr fpcr, %0" : : "r"(uint64_t{control}) : "memory");
}

#else

inline constexpr uint32_t flush_denormals_bits = 0;

inline uint32_t read_float_control() {
    return 0;
}

inline void write_float_control(uint32_t /*control*/) {}

#endif

/// Many processors are a hundred times slower on denormal numbers, unless they flush them to zero.
enum class Denormals : uint8_t { Flushed, Kept, AsTheCallerSet };

/// Sets how this thread treats denormal numbers, for as long as it lives.
class DenormalMode {
public:
    explicit DenormalMode(Denormals mode) { set(mode); }
    ~DenormalMode() { set(Denormals::AsTheCallerSet); }
    DenormalMode(const DenormalMode&) = delete;
    DenormalMode& operator=(const DenormalMode&) = delete;

    /// The register is slow to write, so that happens only on a change.
    void set(Denormals mode) {
        const uint32_t wanted = mode == Denormals::Flushed ? saved_ | flush_denormals_bits
                                : mode == Denormals::Kept  ? saved_ & ~flush_denormals_bits
                                                           : saved_;
        if (wanted != current_) {
            write_float_control(wanted);
            current_ = wanted;
        }
    }

private:
    uint32_t saved_ = read_float_control();
    uint32_t current_ = saved_;
};

/// Stands in for a DenormalMode that would never change, since the register is slow to read too.
struct SameDenormalMode {
    explicit SameDenormalMode(Denormals /*mode*/) {}
    static void set(Denormals /*mode*/) {}
};

/// False where a thread may flush denormal numbers, and the library cannot stop it.
#if defined(__arm__) || defined(_M_ARM)
inline constexpr bool can_keep_denormals = false;
#else
inline constexpr bool can_keep_denormals = true;
#endif

/// Keeps denormal numbers for as long as it lives, also on a thread that flushes them, as audio threads do.
class KeepDenormals {
public:
    KeepDenormals() { write_if_flushing(saved_ & ~flush_denormals_bits); }
    ~KeepDenormals() { write_if_flushing(saved_); }
    KeepDenormals(const KeepDenormals&) = delete;
    KeepDenormals& operator=(const KeepDenormals&) = delete;

private:
    void write_if_flushing(uint32_t control) const {
        if ((saved_ & flush_denormals_bits) != 0) {
            write_float_control(control);
        }
    }

    uint32_t saved_ = read_float_control();
};

}  // namespace onnxlite::detail
