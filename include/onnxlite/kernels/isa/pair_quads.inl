// The steps of an integer product for the x86 sets that multiply neighbouring bytes.

/// Widens both sides to 16 bits.
struct ExactQuads {
    static constexpr bool centres = false;

    struct Inputs {
        IVec even;
        IVec odd;
    };

    using Weights = Inputs;

    ONNXLITE_ALWAYS_INLINE static Inputs inputs(const uint8_t* four) {
        const IVec x = splat_quad(four);
        return {and_int(x, splat_int(0x00FF00FF)), high_bytes(x)};
    }

    ONNXLITE_ALWAYS_INLINE static Weights weights(const int8_t* four_per_lane) {
        const IVec w = load_int(four_per_lane);
        return {signed_high_bytes(shift_left<8>(w)), signed_high_bytes(w)};
    }

    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, const Inputs& x, const Weights& w) {
        sum = add_int(sum, short_pair_products(x.even, w.even));
        settle(sum);
        sum = add_int(sum, short_pair_products(x.odd, w.odd));
        settle(sum);
    }
};

/// For weights from -64 to 64, whose products in pairs cannot saturate.
struct SmallQuads {
    using Inputs = IVec;
    using Weights = IVec;

    ONNXLITE_ALWAYS_INLINE static Inputs inputs(const uint8_t* four) { return splat_quad(four); }
    ONNXLITE_ALWAYS_INLINE static Weights weights(const int8_t* four_per_lane) { return load_int(four_per_lane); }

    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, const Inputs& x, const Weights& w) {
        sum = add_int(sum, short_pair_products(byte_pair_products(x, w), splat_int(0x00010001)));
        settle(sum);
    }
};
