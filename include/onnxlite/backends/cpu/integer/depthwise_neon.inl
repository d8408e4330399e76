// The words of integer_depthwise.hpp that hold four lines, for NEON's dot product. It takes signed bytes, so 128 is
// taken off each input. FloatWords says what each member means.

struct ByteWords {
    static constexpr int lines = 4;
    static constexpr int channels = 4 * lanes;

    ONNXLITE_ALWAYS_INLINE static IVec padding(int32_t zero) {
        return vreinterpretq_s32_s8(vdupq_n_s8(static_cast<int8_t>(zero - 128)));
    }

    ONNXLITE_ALWAYS_INLINE static void spread(const uint8_t* const* from, uint8_t flip, uint32_t* to) {
        const uint8x16_t flips = vdupq_n_u8(flip ^ 128U);
        const uint8x16x2_t upper = vzipq_u8(veorq_u8(vld1q_u8(from[0]), flips), veorq_u8(vld1q_u8(from[1]), flips));
        const uint8x16x2_t lower = vzipq_u8(veorq_u8(vld1q_u8(from[2]), flips), veorq_u8(vld1q_u8(from[3]), flips));
        store_words(upper.val[0], lower.val[0], to);
        store_words(upper.val[1], lower.val[1], to + 2 * lanes);
    }

    ONNXLITE_ALWAYS_INLINE static IVec first(IVec start) { return start; }
    ONNXLITE_ALWAYS_INLINE static IVec last(IVec sum, IVec /*start*/) { return sum; }

    /// SDOT Vd.4S, Vn.16B, Vm.16B
    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, IVec x, IVec w) {
        __asm__ __inline__(ONNXLITE_NEON_INSTRUCTION("0x4E809400") : "+w"(sum) : "w"(x), "w"(w));
    }

private:
    ONNXLITE_ALWAYS_INLINE static void store_words(uint8x16_t upper, uint8x16_t lower, uint32_t* to) {
        const uint16x8x2_t words = vzipq_u16(vreinterpretq_u16_u8(upper), vreinterpretq_u16_u8(lower));
        store_int(to, vreinterpretq_s32_u16(words.val[0]));
        store_int(to + lanes, vreinterpretq_s32_u16(words.val[1]));
    }
};
