// `Brain` picks bfloat16 over float16. A 16-bit code travels in the low half of a lane.

ONNXLITE_ALWAYS_INLINE IVec select_int(Mask mask, IVec if_true, IVec if_false) {
    return bits_of(select(mask, from_bits(if_true), from_bits(if_false)));
}

/// Drops the low `Bits` bits, rounding to nearest even.
template <int Bits>
ONNXLITE_ALWAYS_INLINE IVec drop_low_bits(IVec bits) {
    const IVec is_odd = and_int(shift_right<Bits>(bits), splat_int(1));
    return shift_right<Bits>(add_int(add_int(bits, splat_int((1 << (Bits - 1)) - 1)), is_odd));
}

template <bool Brain>
ONNXLITE_ALWAYS_INLINE IVec half_codes(Vec x) {
    const Vec size = absolute(x);
    IVec code = drop_low_bits<16>(bits_of(size));
    if constexpr (!Brain) {
        const IVec normal = drop_low_bits<13>(sub_int(bits_of(size), splat_int((127 - 15) << 23)));
        // The last place of 0.5 is worth 2^-24, like that of a denormal float16.
        const IVec denormal = sub_int(bits_of(size + splat(0.5F)), bits_of(splat(0.5F)));
        code = select_int(is_less(size, splat(0x1p-14F)), denormal, normal);
        code = select_int(is_less(size, splat(65520.0F)), code, splat_int(0x7C00));
    }
    code = select_int(is_equal(x, x), code, splat_int(Brain ? 0x7FC0 : 0x7E00));
    return or_int(code, and_int(shift_right<16>(bits_of(x)), splat_int(0x8000)));
}

/// Converts `max_lanes` elements. The loops have a fixed length, so that the compiler makes vector code of them.
template <bool Brain, bool Narrows>
ONNXLITE_ALWAYS_INLINE void convert_half_run(const std::byte* in, std::byte* out) {
    uint16_t codes[max_lanes];
    float wide[max_lanes];
    if constexpr (Narrows) {
        for (int i = 0; i < max_lanes; i += lanes) {
            store(wide + i, from_bits(half_codes<Brain>(load_bytes(in + 4 * i))));
        }
        for (int i = 0; i < max_lanes; ++i) {
            codes[i] = static_cast<uint16_t>(__builtin_bit_cast(uint32_t, wide[i]));
        }
        std::memcpy(out, codes, sizeof codes);
    } else if constexpr (Brain) {
        std::memcpy(codes, in, sizeof codes);
        for (int i = 0; i < max_lanes; ++i) {
            wide[i] = __builtin_bit_cast(float, uint32_t{codes[i]} << 16);
        }
        std::memcpy(out, wide, sizeof wide);
    } else {
        for (int i = 0; i < max_lanes; i += lanes) {
            store(reinterpret_cast<float*>(out) + i, load_half(in + 2 * i));
        }
    }
}

/// `count` is a multiple of `max_lanes`.
template <bool Brain, bool Narrows, class Tag>
ONNXLITE_NOINLINE void convert_half_runs(Tag /*tag*/, const std::byte* in, std::byte* out, int64_t count) {
    for (int64_t at = 0; at < count; at += max_lanes) {
        convert_half_run<Brain, Narrows>(in + at * (Narrows ? 4 : 2), out + at * (Narrows ? 2 : 4));
    }
}
