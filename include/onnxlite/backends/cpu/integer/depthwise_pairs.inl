// The words of integer_depthwise.hpp that hold two lines, for AVX2 and AVX-512. FloatWords says what each member means.

struct PairWords {
    static constexpr int lines = 2;
    static constexpr int channels = 4 * lanes;

    ONNXLITE_ALWAYS_INLINE static IVec padding(int32_t zero) { return splat_int(zero * 0x10001); }

    ONNXLITE_ALWAYS_INLINE static void spread(const uint8_t* const* from, uint8_t flip, uint32_t* to) {
        const IVec four[] = {xor_int(load_int(from[0]), splat_byte(flip)), splat_int(0),
                             xor_int(load_int(from[1]), splat_byte(flip)), splat_int(0)};
        store_interleaved(four, to);
    }

    ONNXLITE_ALWAYS_INLINE static IVec first(IVec start) { return start; }
    ONNXLITE_ALWAYS_INLINE static IVec last(IVec sum, IVec /*start*/) { return sum; }
    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, IVec x, IVec w) { sum = add_int(sum, short_pair_products(x, w)); }
};
