// The inner loops for the DSP extension of Cortex-M4, M7 and M33, whose SMLAD multiplies two pairs of 16-bit numbers.
//
// They are assembly because each needs nearly all registers, and one spill costs a tenth of the speed. None takes more
// than twelve, so they also compile with a frame pointer.
#pragma once

#include "onnxlite/backends/mcu/isa/plain.hpp"

#if ONNXLITE_GNU && defined(__thumb2__) && defined(__ARM_FEATURE_SIMD32) && defined(__ARM_FEATURE_UNALIGNED)
#define ONNXLITE_HAS_ARM_DSP 1

// Repeats text here and not in the assembler, since g++ counts lines to learn how far its branches must reach.
#define ONNXLITE_TWICE(text) text text

namespace onnxlite::detail::mcu {

/// SXTB16 widens bytes 0 and 2 of a word, or with a rotation bytes 1 and 3. So the inputs of two pixels are kept as
/// four words: the even ones of each pixel, and then the odd ones.
struct DspCore : PlainCore {
    ONNXLITE_NOINLINE static void widen(const int8_t* x, int depth, int zero, int pixel, int16_t* pair) {
        int16_t* to = pair + 2 * pixel;
        uint32_t even = 0;
        uint32_t odd = 0;
        __asm__ volatile(
            "1:\n" ONNXLITE_TWICE("ldr %[odd], [%[x]], #4\n"
                                  "sxtab16 %[even], %[shift], %[odd]\n"
                                  "sxtab16 %[odd], %[shift], %[odd], ror #8\n"
                                  "str %[odd], [%[to], #8]\n"
                                  "str %[even], [%[to]], #16\n")
            "subs %[depth], #8\n"
            "bne 1b"
            : [x] "+r"(x), [to] "+r"(to), [depth] "+r"(depth), [even] "=&r"(even), [odd] "=&r"(odd)
            : [shift] "r"(in_both_halves(-zero))
            : "cc", "memory");
    }

    ONNXLITE_ALWAYS_INLINE static void multiply_pair(const int16_t* pair, const int8_t* w, int depth, int32_t* sums) {
        multiply_half_block(pair, w, depth, sums);
        multiply_half_block(pair, w + 2 * run, depth, sums + 2);
    }

    ONNXLITE_ALWAYS_INLINE static void multiply_row(const int8_t* x, int zero, const int8_t* w, int depth,
                                                    int32_t* sums) {
        const int8_t* const end = x + depth;
        int32_t a = 0, b = 0, c = 0, d = 0;
        uint32_t even = 0, odd = 0, w0 = 0, w1 = 0, t = 0;
        // clang-format off
#define ONNXLITE_ROW_PRODUCT(weights, sum)          \
    "sxtb16 %[t], %[" weights "]\n"                 \
    "smlad %[" sum "], %[t], %[even], %[" sum "]\n" \
    "sxtb16 %[t], %[" weights "], ror #8\n"         \
    "smlad %[" sum "], %[t], %[odd], %[" sum "]\n"
        // clang-format on
        __asm__ volatile(
            "1:\n" ONNXLITE_TWICE("ldr %[odd], [%[x]], #4\n"
                                  "ldrd %[w0], %[w1], [%[w]], #8\n"
                                  "sxtab16 %[even], %[shift], %[odd]\n"
                                  "sxtab16 %[odd], %[shift], %[odd], ror #8\n"
                                  ONNXLITE_ROW_PRODUCT("w0", "a") ONNXLITE_ROW_PRODUCT("w1", "b")
                                  "ldrd %[w0], %[w1], [%[w]], #8\n"
                                  ONNXLITE_ROW_PRODUCT("w0", "c") ONNXLITE_ROW_PRODUCT("w1", "d"))
            "ldr %[t], %[end]\n"
            "cmp %[x], %[t]\n"
            "bne 1b"
            : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d), [x] "+&r"(x), [w] "+&r"(w), [even] "=&r"(even),
              [odd] "=&r"(odd), [w0] "=&r"(w0), [w1] "=&r"(w1), [t] "=&r"(t)
            : [shift] "r"(in_both_halves(-zero)), [end] "m"(end)
            : "cc", "memory");
#undef ONNXLITE_ROW_PRODUCT
        store(sums, a, b);
        store(sums + 2, c, d);
    }

    template <class Byte>
    ONNXLITE_ALWAYS_INLINE static void multiply_taps(const Byte* x, int zero, const int16_t* w, const Tap* tap,
                                                     const Tap* end, int32_t* sums) {
        int32_t a = 0, b = 0, c = 0, d = 0;
        uint32_t even = 0, odd = 0, w0 = 0, w1 = 0;
        __asm__ volatile(
            "1:\n"
            "ldrd %[odd], %[w1], [%[tap]], #8\n"
            "ldr %[odd], [%[x], %[odd]]\n"
            "add %[w1], %[w]\n"
            "ldrd %[w0], %[w1], [%[w1]]\n"
            ".if %c[is_signed]\n"
            "sxtab16 %[even], %[shift], %[odd]\n"
            "sxtab16 %[odd], %[shift], %[odd], ror #8\n"
            ".else\n"
            "uxtab16 %[even], %[shift], %[odd]\n"
            "uxtab16 %[odd], %[shift], %[odd], ror #8\n"
            ".endif\n"
            "smlabb %[a], %[even], %[w0], %[a]\n"
            "smlabt %[b], %[odd], %[w0], %[b]\n"
            "smlatb %[c], %[even], %[w1], %[c]\n"
            "smlatt %[d], %[odd], %[w1], %[d]\n"
            "ldr %[w0], %[end]\n"
            "cmp %[tap], %[w0]\n"
            "bne 1b"
            : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d), [tap] "+&r"(tap), [even] "=&r"(even),
              [odd] "=&r"(odd), [w0] "=&r"(w0), [w1] "=&r"(w1)
            : [x] "r"(x), [w] "r"(w), [shift] "r"(in_both_halves(-zero)), [end] "m"(end),
              [is_signed] "n"(std::is_signed_v<Byte> ? 1 : 0)
            : "cc", "memory");
        store(sums, a, b);
        store(sums + 2, c, d);
    }

    /// The loop takes the usual case of `Rescale::unbounded`, and stops after any other.
    ONNXLITE_NOINLINE static void rescale(const int32_t* sums, const Rescale* rescales, int count, int8_t* y) {
        for (const int8_t* end = y + count; y != end;) {
            uint32_t low = 0, high = 0, factor = 0, sum = 0, t = 0;
            __asm__ volatile(
                "1:\n"
                "ldr %[factor], [%[rescales], #8]\n"
                "ldrd %[low], %[high], [%[rescales]], #12\n"
                "ldr %[sum], [%[sums]], #4\n"
                "bic %[t], %[factor], #127\n"
                "smlal %[low], %[high], %[sum], %[t]\n"
                "cbz %[low], 2f\n"
                "and %[t], %[factor], #63\n"
                "subs %[t], #32\n"
                "bmi 2f\n"
                "asr %[high], %[high], %[t]\n"
                "ssat %[high], #8, %[high]\n"
                "strb %[high], [%[y]], #1\n"
                "cmp %[y], %[end]\n"
                "bne 1b\n"
                "2:"
                : [sums] "+&r"(sums), [rescales] "+&r"(rescales), [y] "+&r"(y), [low] "=&l"(low), [high] "=&r"(high),
                  [factor] "=&r"(factor), [sum] "=&r"(sum), [t] "=&r"(t)
                : [end] "r"(end)
                : "cc", "memory");
            if (y != end) {
                *y++ = static_cast<int8_t>(rescales[-1].exact(sums[-1]));
            }
        }
    }

private:
    static constexpr uint32_t in_both_halves(int number) { return (static_cast<uint32_t>(number) & 0xFFFF) * 0x10001; }

    ONNXLITE_ALWAYS_INLINE static void store(int32_t* sums, int32_t first, int32_t second) {
        sums[0] = first;
        sums[1] = second;
    }

    /// Two pixels by two channels, at one instruction for each multiply-add.
    ONNXLITE_ALWAYS_INLINE static void multiply_half_block(const int16_t* x, const int8_t* w, int depth,
                                                           int32_t* sums) {
        int32_t a = 0, b = 0, c = 0, d = 0;
        uint32_t x0 = 0, x1 = 0, w0 = 0, w1 = 0, t = 0;
        // clang-format off
#define ONNXLITE_PAIR_PRODUCT(rotation) \
    "ldrd %[x0], %[x1], [%[x]], #8\n"   \
    "sxtb16 %[t], %[w0]" rotation "\n"  \
    "smlad %[a], %[t], %[x0], %[a]\n"   \
    "smlad %[c], %[t], %[x1], %[c]\n"   \
    "sxtb16 %[t], %[w1]" rotation "\n"  \
    "smlad %[b], %[t], %[x0], %[b]\n"   \
    "smlad %[d], %[t], %[x1], %[d]\n"
        // clang-format on
        __asm__ volatile("1:\n" ONNXLITE_TWICE("ldrd %[w0], %[w1], [%[w]], #16\n" ONNXLITE_PAIR_PRODUCT("") ONNXLITE_PAIR_PRODUCT(
            ", ror #8")) "subs %[depth], #8\n"
                         "bne 1b"
                         : [a] "+r"(a), [b] "+r"(b), [c] "+r"(c), [d] "+r"(d), [x] "+r"(x), [w] "+r"(w),
                           [depth] "+r"(depth), [x0] "=&r"(x0), [x1] "=&r"(x1), [w0] "=&r"(w0), [w1] "=&r"(w1),
                           [t] "=&r"(t)
                         :
                         : "cc", "memory");
#undef ONNXLITE_PAIR_PRODUCT
        store(sums, a, b);
        store(sums + chunk_channels, c, d);
    }
};

}  // namespace onnxlite::detail::mcu

#undef ONNXLITE_TWICE
#else
#define ONNXLITE_HAS_ARM_DSP 0
#endif
