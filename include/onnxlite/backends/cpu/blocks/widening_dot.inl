// A CodeDot on 16-bit lanes, the even bytes apart from the odd. An input stays in the high byte of its lane, which
// keeps its sign at no cost, and makes the sums 256 times too large. They still fit.

template <bool IsWide>
struct WideningDot {
    struct Inputs {
        IVec even;
        IVec odd;
    };

    using Codes = Inputs;

    static constexpr bool pairs_rows = false;

    ONNXLITE_ALWAYS_INLINE static IVec recode(IVec quad) { return quad; }

    ONNXLITE_ALWAYS_INLINE static Codes codes(IVec quad) {
        return {and_int(quad, splat_int(0x00FF00FF)), and_int(shift_right<8>(quad), splat_int(0x00FF00FF))};
    }

    ONNXLITE_ALWAYS_INLINE static Inputs inputs(const int8_t* four) {
        const IVec x = splat_quad(reinterpret_cast<const uint8_t*>(four));
        return {and_int(shift_left<8>(x), splat_int(~0x00FF00FF)), and_int(x, splat_int(~0x00FF00FF))};
    }

    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, const Inputs& x, const Codes& w) {
        sum = add_int(sum, add_int(short_pair_products(x.even, w.even), short_pair_products(x.odd, w.odd)));
    }

    ONNXLITE_ALWAYS_INLINE static IVec start(int32_t centred) { return splat_int(256 * centred); }
    ONNXLITE_ALWAYS_INLINE static IVec finish(IVec sum, int32_t /*centred*/) { return shift_right<8>(sum); }
};
