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

/// Treats denormal numbers as zero for as long as it lives: many processors are a hundred times slower on them.
class FlushDenormals {
public:
    explicit FlushDenormals(bool flushes = true) { set(flushes); }
    ~FlushDenormals() { set(false); }
    FlushDenormals(const FlushDenormals&) = delete;
    FlushDenormals& operator=(const FlushDenormals&) = delete;

    /// False goes back to the caller's setting. The register is slow to write, so that happens only on a change.
    void set(bool flushes) {
        if (flushes != flushes_) {
            write_float_control(flushes ? saved_ | flush_denormals_bits : saved_);
            flushes_ = flushes;
        }
    }

private:
    uint32_t saved_ = read_float_control();
    bool flushes_ = false;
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
