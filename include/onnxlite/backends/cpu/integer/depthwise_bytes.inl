// The words of integer_depthwise.hpp that hold four lines, for x86 with dot products.

struct ByteWords {
    static constexpr int lines = 4;
    static constexpr int channels = 4 * lanes;

    ONNXLITE_ALWAYS_INLINE static IVec padding(int32_t zero) { return splat_byte(zero); }

    ONNXLITE_ALWAYS_INLINE static void spread(const uint8_t* const* from, uint8_t flip, uint32_t* to) {
        const IVec flips = splat_byte(flip);
        const IVec four[] = {xor_int(load_int(from[0]), flips), xor_int(load_int(from[1]), flips),
                             xor_int(load_int(from[2]), flips), xor_int(load_int(from[3]), flips)};
        store_interleaved(four, to);
    }

    ONNXLITE_ALWAYS_INLINE static IVec first(IVec start) { return start; }
    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, IVec x, IVec w) { DotQuads::add(sum, x, w); }
    ONNXLITE_ALWAYS_INLINE static IVec last(IVec sum, IVec /*start*/) { return sum; }
};
