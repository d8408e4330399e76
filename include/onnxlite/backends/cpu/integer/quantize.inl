// Quantising and dequantising arrays, and the same steps on vectors for other kernels.

/// The bytes that `widen_bytes` and `narrow_bytes` handle at once.
inline constexpr int byte_lanes = byte_vectors * lanes;

/// A ByteCoding in registers.
struct ByteCoder {
    Vec scale;
    Vec low;
    Vec high;
    IVec zero;
    IVec rounded_to_code;

    // Adding this to a small float leaves it, rounded to even, in the low bits.
    static constexpr float rounder = 0x1.8p23F;

    ONNXLITE_ALWAYS_INLINE explicit ByteCoder(const ByteCoding& coding)
        : scale(splat(coding.scale)),
          low(splat(static_cast<float>(coding.low - coding.zero))),
          high(splat(static_cast<float>(coding.high - coding.zero))),
          zero(splat_int(coding.zero)),
          rounded_to_code(splat_int(coding.zero - std::bit_cast<int32_t>(rounder))) {}

    /// Rounds a number of steps from zero to its code. NaN gives the lowest.
    ONNXLITE_ALWAYS_INLINE IVec code_of(Vec steps) const {
        return add_int(bits_of(minimum(at_least(steps, low), high) + splat(rounder)), rounded_to_code);
    }

    /// `dequantize(code_of(steps))` in fewer instructions.
    ONNXLITE_ALWAYS_INLINE Vec value_of(Vec steps) const {
        const Vec bounded = minimum(at_least(steps, low), high);
        return rounded_product(lanes >= 8 ? round_even(bounded) : (bounded + splat(rounder)) - splat(rounder), scale);
    }

    ONNXLITE_ALWAYS_INLINE IVec quantize(Vec v) const { return code_of(v / scale); }
    ONNXLITE_ALWAYS_INLINE Vec dequantize(IVec code) const {
        return rounded_product(to_float(sub_int(code, zero)), scale);
    }
};

/// `byte_lanes` bytes, or the `count` that are left of a row.
ONNXLITE_ALWAYS_INLINE void widen_up_to(const uint8_t* from, int64_t count, uint8_t flip, IVec* to) {
    uint8_t rest[byte_lanes];
    if (count < byte_lanes) [[unlikely]] {
        std::memset(rest, 0, sizeof rest);
        copy_few_bytes<byte_lanes>(rest, from, count);
        from = rest;
    }
    widen_bytes(from, flip, to);
}

ONNXLITE_ALWAYS_INLINE void narrow_up_to(const IVec* from, uint8_t flip, uint8_t* to, int64_t count) {
    if (count >= byte_lanes) [[likely]] {
        narrow_bytes(from, flip, to);
    } else {
        uint8_t rest[byte_lanes];
        narrow_bytes(from, flip, rest);
        copy_few_bytes<byte_lanes>(to, rest, count);
    }
}

/// Calls `convert(from, to)` on whole sets of `byte_lanes` elements, and on a copy of the rest.
template <class From, class To, class Convert>
ONNXLITE_ALWAYS_INLINE void convert_in_sets(const From* from, To* to, int64_t count, const Convert& convert) {
    for (; count >= byte_lanes; count -= byte_lanes, from += byte_lanes, to += byte_lanes) {
        convert(from, to);
    }
    if (byte_lanes > 1 && count > 0) {
        From rest[byte_lanes] = {};
        To converted[byte_lanes];
        std::memcpy(rest, from, static_cast<size_t>(count) * sizeof(From));
        convert(rest, converted);
        std::memcpy(to, converted, static_cast<size_t>(count) * sizeof(To));
    }
}

template <class Tag>
ONNXLITE_NOINLINE void quantize_bytes(Tag /*tag*/, const float* x, uint8_t* y, int64_t count, ByteCoding coding) {
    const ByteCoder coder(coding);
    convert_in_sets(x, y, count, [&](const float* from, uint8_t* to) {
        IVec codes[byte_vectors];
        ONNXLITE_UNROLL
        for (int i = 0; i < byte_vectors; ++i) {
            codes[i] = coder.quantize(load(from + i * lanes));
        }
        narrow_bytes(codes, coding.flip, to);
    });
}

template <class Tag>
ONNXLITE_NOINLINE void dequantize_bytes(Tag /*tag*/, const uint8_t* x, float* y, int64_t count, ByteCoding coding) {
    const ByteCoder coder(coding);
    convert_in_sets(x, y, count, [&](const uint8_t* from, float* to) {
        IVec codes[byte_vectors];
        widen_bytes(from, coding.flip, codes);
        ONNXLITE_UNROLL
        for (int i = 0; i < byte_vectors; ++i) {
            store(to + i * lanes, coder.dequantize(codes[i]));
        }
    });
}

template <class Tag>
ONNXLITE_NOINLINE FloatRange range_of_floats(Tag /*tag*/, const float* x, int64_t count) {
    Vec below[2] = {zeros(), zeros()};
    Vec above[2] = {zeros(), zeros()};
    for (int64_t at = 0; at < count; at += 2 * lanes) {
        ONNXLITE_UNROLL
        for (int i = 0; i < 2; ++i) {
            const Vec v = at + i * lanes < count ? load_up_to(x + at + i * lanes, count - at - i * lanes) : zeros();
            below[i] = at_least(-v, below[i]);
            above[i] = at_least(v, above[i]);
        }
    }
    return {-max_of_lanes(maximum(below[0], below[1])), max_of_lanes(maximum(above[0], above[1]))};
}

/// Casts floats at any byte address to bytes as `truncate_real` does. Returns how many filled whole sets.
template <class Tag>
ONNXLITE_NOINLINE int64_t truncate_byte_sets(Tag /*tag*/, const std::byte* in, std::byte* out, int64_t count) {
    int64_t at = 0;
    for (; lanes > 1 && at + byte_lanes <= count; at += byte_lanes) {
        IVec codes[byte_vectors];
        ONNXLITE_UNROLL
        for (int i = 0; i < byte_vectors; ++i) {
            const Vec x = load_bytes(in + 4 * (at + i * lanes));
            const Vec size = absolute(x);
            const Vec nearest = round_even(size);
            const Vec whole = with_sign_of(select(is_less(size, nearest), nearest - splat(1.0F), nearest), x);
            // Beyond 32 bits, the low byte is zero until the highest int64 stands in.
            const Vec far = select(is_less(splat(0x1.fffffep62F), x), splat(255.0F), zeros());
            codes[i] = and_int(to_int(select(is_less(size, splat(0x1p31F)), whole, far)), splat_int(0xFF));
        }
        narrow_bytes(codes, 0, reinterpret_cast<uint8_t*>(out) + at);
    }
    return at;
}
