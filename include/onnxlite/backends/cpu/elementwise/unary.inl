// The loops of unary.hpp.

/// Beyond this, the reduction in `sine` is no longer exact.
inline constexpr float largest_vector_angle = 8192;

/// sin x or cos x, with an absolute error below 2e-7.
template <bool Cosine>
ONNXLITE_ALWAYS_INLINE Vec sine(Vec x) {
    // x = n pi + r with |r| <= pi / 2, where n is whole for the sine, and a half less for the cosine.
    const Vec rounder = splat(0x1.8p23F);
    const Vec half = splat(Cosine ? 0.5F : 0.0F);
    const Vec shifted = mul_add(x, splat(0.318309886F), half) + rounder;
    const Vec n = (shifted - rounder) - half;
    // Pi in parts that are short enough for their products with n to be exact.
    Vec r = mul_add(n, splat(-3.140625F), x);
    r = mul_add(n, splat(-9.67502593994140625e-4F), r);
    r = mul_add(n, splat(-1.509957990978376e-7F), r);
    const Vec square = r * r;
    const Vec series =
        polynomial(square, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880, -1.0F / 39916800, 1.60590438e-10F);
    const Vec y = mul_add(r * square, series, r);
    return from_bits(add_int(bits_of(y), shift_left<31>(bits_of(shifted))));
}

template <bool Cosine>
ONNXLITE_ALWAYS_INLINE Vec sine_of_any(Vec x) {
    const Vec y = sine<Cosine>(x);
    const Mask is_small = is_less(absolute(x), splat(largest_vector_angle));
    if (all_true(is_small)) [[likely]] {
        return y;
    }
    float values[lanes];
    store(values, x);
    for (float& value : values) {
        value = Cosine ? std::cos(value) : std::sin(value);
    }
    return select(is_small, y, load(values));
}

template <UnaryOp Op>
ONNXLITE_ALWAYS_INLINE Vec map_lanes(Vec x, [[maybe_unused]] Vec low, [[maybe_unused]] Vec high) {
    if constexpr (Op == UnaryOp::Clamp) {
        return clamp(x, low, high);
    } else if constexpr (Op == UnaryOp::Floor) {
        const Vec nearest = round_even(x);
        return select(is_less(x, nearest), nearest - splat(1.0F), nearest);
    } else if constexpr (Op == UnaryOp::Ceil) {
        return -map_lanes<UnaryOp::Floor>(-x, low, high);
    } else if constexpr (Op == UnaryOp::Round) {
        return round_even(x);
    } else if constexpr (Op == UnaryOp::Softsign) {
        return x / (splat(1.0F) + absolute(x));
    } else {
        return sine_of_any < Op == UnaryOp::Cos > (x);
    }
}

/// Only Clamp reads `low` and `high`.
template <UnaryOp Op, class Tag>
ONNXLITE_NOINLINE void map_floats(Tag /*tag*/, const float* in, float* out, int64_t count, float low, float high) {
    for (int64_t at = 0; at < count; at += lanes) {
        store_up_to(out + at, map_lanes<Op>(load_up_to(in + at, count - at), splat(low), splat(high)), count - at);
    }
}
