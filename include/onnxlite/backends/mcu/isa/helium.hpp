// The inner loops for Helium, the vectors of Cortex-M55 and M85.
//
// They are assembly because <arm_mve.h> alone takes seconds to compile. VMLAVA sums only into even registers, so the
// products name theirs.
#pragma once

#include "onnxlite/backends/mcu/isa/plain.hpp"

#if ONNXLITE_GNU && defined(__ARM_FEATURE_MVE)
#define ONNXLITE_HAS_HELIUM 1

namespace onnxlite::detail::mcu {

/// The inputs of two pixels take turns, a vector at a time.
struct HeliumCore : PlainCore {
    static constexpr int run = 8;
    static constexpr int lanes = 8;

    static void widen(const int8_t* x, int depth, int zero, int pixel, int16_t* pair) {
        int16_t* to = pair + run * pixel;
        __asm__ volatile(
            "1:\n"
            "vldrb.s16 q0, [%[x]], #8\n"
            "vsub.i16 q0, q0, %[zero]\n"
            "vstrh.16 q0, [%[to]], #32\n"
            "subs %[depth], #8\n"
            "bne 1b"
            : [x] "+&l"(x), [to] "+&r"(to), [depth] "+&r"(depth)
            : [zero] "r"(zero)
            : "q0", "cc", "memory");
    }

    ONNXLITE_ALWAYS_INLINE static void multiply_pair(const int16_t* pair, const int8_t* w, int depth, int32_t* sums) {
        // clang-format off
#define ONNXLITE_PAIR_PRODUCT(first, second) \
    "vldrb.s16 q2, [%[w]], #8\n"             \
    "vmlava.s16 " first ", q0, q2\n"         \
    "vmlava.s16 " second ", q1, q2\n"
        // clang-format on
        __asm__ volatile(
            "movs r0, #0\n movs r2, #0\n movs r4, #0\n movs r6, #0\n"
            "mov r8, r0\n mov r10, r0\n mov r12, r0\n mov lr, r0\n"
            "1:\n"
            "vldrh.16 q0, [%[x]], #16\n"
            "vldrh.16 q1, [%[x]], #16\n"
            ONNXLITE_PAIR_PRODUCT("r0", "r8") ONNXLITE_PAIR_PRODUCT("r2", "r10")
            ONNXLITE_PAIR_PRODUCT("r4", "r12") ONNXLITE_PAIR_PRODUCT("r6", "lr")
            "subs %[depth], #8\n"
            "bne 1b\n"
            "ldr %[x], %[sums]\n"
            "stm %[x], {r0, r2, r4, r6}\n"
            "add %[x], %[second]\n"
            "stm %[x], {r8, r10, r12, lr}"
            : [x] "+&r"(pair), [w] "+&l"(w), [depth] "+&r"(depth)
            : [sums] "m"(sums), [second] "n"(chunk_channels * sizeof(int32_t))
            : "r0", "r2", "r4", "r6", "r8", "r10", "r12", "lr", "q0", "q1", "q2", "cc", "memory");
#undef ONNXLITE_PAIR_PRODUCT
    }

    ONNXLITE_ALWAYS_INLINE static void multiply_row(const int8_t* x, int zero, const int8_t* w, int depth,
                                                    int32_t* sums) {
#define ONNXLITE_ROW_PRODUCT(sum) \
    "vldrb.s16 q1, [%[w]], #8\n"  \
    "vmlava.s16 " sum ", q0, q1\n"
        __asm__ volatile(
            "mov r0, #0\n mov r8, #0\n mov r10, #0\n mov r12, #0\n"
            "1:\n"
            "vldrb.s16 q0, [%[x]], #8\n"
            "vsub.i16 q0, q0, %[zero]\n"
            ONNXLITE_ROW_PRODUCT("r0") ONNXLITE_ROW_PRODUCT("r8") ONNXLITE_ROW_PRODUCT("r10") ONNXLITE_ROW_PRODUCT("r12")
            "subs %[depth], #8\n"
            "bne 1b\n"
            "stm %[sums], {r0, r8, r10, r12}"
            : [x] "+&l"(x), [w] "+&l"(w), [depth] "+&r"(depth)
            : [zero] "r"(zero), [sums] "r"(sums)
            : "r0", "r8", "r10", "r12", "q0", "q1", "cc", "memory");
#undef ONNXLITE_ROW_PRODUCT
    }

    /// The even lanes are summed in one vector and the odd ones in another, and the store interleaves them.
    template <class Byte>
    ONNXLITE_ALWAYS_INLINE static void multiply_taps(const Byte* x, int zero, const int16_t* w, const Tap* tap,
                                                     const Tap* end, int32_t* sums) {
        uint32_t pixel = 0;
        uint32_t weights = 0;
        __asm__ volatile(
            "vmov.i32 q2, #0\n"
            "vmov.i32 q3, #0\n"
            "1:\n"
            "ldrd %[pixel], %[weights], [%[tap]], #8\n"
            "add %[pixel], %[x]\n"
            "add %[weights], %[w]\n"
            ".if %c[is_signed]\n"
            "vldrb.s16 q0, [%[pixel]]\n"
            ".else\n"
            "vldrb.u16 q0, [%[pixel]]\n"
            ".endif\n"
            "vsub.i16 q0, q0, %[zero]\n"
            "vldrh.16 q1, [%[weights]]\n"
            "vmullb.s16 q4, q0, q1\n"
            "vadd.i32 q2, q2, q4\n"
            "vmullt.s16 q4, q0, q1\n"
            "vadd.i32 q3, q3, q4\n"
            "cmp %[tap], %[end]\n"
            "bne 1b\n"
            "vst20.32 {q2, q3}, [%[sums]]\n"
            "vst21.32 {q2, q3}, [%[sums]]"
            : [tap] "+&r"(tap), [pixel] "=&l"(pixel), [weights] "=&r"(weights)
            : [x] "r"(x), [w] "r"(w), [zero] "r"(zero), [end] "r"(end), [sums] "r"(sums),
              [is_signed] "n"(std::is_signed_v<Byte> ? 1 : 0)
            : "q0", "q1", "q2", "q3", "q4", "cc", "memory");
    }

    static void rescale(const int32_t* sums, const Rescale* rescales, int count, int8_t* y) {
        const int done = count >= 4 && rescale_usual(sums, rescales, count / 4, y) ? count / 4 * 4 : 0;
        if (done != count) {
            PlainCore::rescale(sums + done, rescales + done, count - done, y + done);
        }
    }

private:
    /// Returns false if a lane was not the usual case of `Rescale::unbounded`. It is a function of its own because
    /// not every compiler can be told that the predicate register changes.
    ONNXLITE_NOINLINE static bool rescale_usual(const int32_t* sums, const Rescale* rescales, int vectors, int8_t* y) {
        const Rescale* const addresses[] = {rescales, rescales + 1, rescales + 2, rescales + 3};
        uint32_t usual = 0xFFFF;
        uint32_t t = 0;
        __asm__ volatile(
            "vldrw.32 q7, [%[addresses]]\n"
            "vmov.i32 q6, #63\n"
            "1:\n"
            "vldrw.32 q0, [%[sums]], #16\n"
            "vldrw.32 q1, [q7, #8]\n"
            "vand q4, q1, q6\n"
            "vbic.i32 q1, #127\n"
            "vldrw.32 q2, [q7]\n"
            "vmul.i32 q5, q0, q1\n"
            "vldrw.32 q3, [q7, #4]\n"
            "vmulh.s32 q0, q0, q1\n"
            "vadd.i32 q5, q5, q2\n"
            "vadd.i32 q0, q0, q3\n"
            "vpt.u32 hi, q2, q5\n"  // The carry of the low words.
            "vaddt.i32 q0, q0, %[one]\n"
            "vmov.i32 q1, #32\n"
            "vsub.i32 q4, q1, q4\n"
            "vshl.s32 q0, q0, q4\n"
            "vqmovnb.s32 q0, q0\n"
            "vqmovnb.s16 q0, q0\n"
            "vstrb.32 q0, [%[y]], #4\n"
            "vpt.i32 ne, q5, zr\n"
            "vcmpt.s32 le, q4, zr\n"
            "vmrs %[t], p0\n"
            "and %[usual], %[t]\n"
            "vadd.i32 q7, q7, %[step]\n"
            "subs %[vectors], #1\n"
            "bne 1b"
            : [sums] "+&r"(sums), [y] "+&l"(y), [vectors] "+&r"(vectors), [usual] "+&r"(usual), [t] "=&r"(t)
            : [addresses] "r"(addresses), [one] "r"(1), [step] "r"(4 * sizeof(Rescale))
            : "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7", "cc", "memory");
        return usual == 0xFFFF;
    }
};

}  // namespace onnxlite::detail::mcu

#else
#define ONNXLITE_HAS_HELIUM 0
#endif
