// The CodeDots of AVX2 and AVX-512, where no instruction sums four products.

/// For codes below 16, sixteen products fit each 16-bit lane, so nothing saturates and the sums are widened only once.
struct ShortDot {
    using Inputs = IVec;
    using Codes = IVec;

    static constexpr bool pairs_rows = false;

    ONNXLITE_ALWAYS_INLINE static IVec recode(IVec quad) { return quad; }
    ONNXLITE_ALWAYS_INLINE static Codes codes(IVec quad) { return quad; }

    ONNXLITE_ALWAYS_INLINE static Inputs inputs(const int8_t* four) {
        return splat_quad(reinterpret_cast<const uint8_t*>(four));
    }

    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, const Inputs& x, const Codes& w) {
        sum = add_short(sum, byte_pair_products(w, x));
        settle(sum);
    }

    ONNXLITE_ALWAYS_INLINE static IVec start(int32_t /*centred*/) { return splat_int(0); }

    ONNXLITE_ALWAYS_INLINE static IVec finish(IVec sum, int32_t centred) {
        return add_int(short_pair_products(sum, splat_int(0x00010001)), splat_int(centred));
    }
};

template <bool IsWide>
using CodeDot = std::conditional_t<IsWide, WideningDot<true>, ShortDot>;
template <bool IsWide>
using TileDot = CodeDot<IsWide>;
