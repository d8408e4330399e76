// Every function keeps NaN, and has the right values at the ends of its domain. Those that state no bound have a
// relative error below 1e-6. The polynomials are Taylor's.

/// sin r for |r| <= pi / 2.
ONNXLITE_ALWAYS_INLINE Vec sine_near_zero(Vec r) {
    const Vec square = r * r;
    const Vec series =
        polynomial(square, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880, -1.0F / 39916800, 1.60590438e-10F);
    return mul_add(r * square, series, r);
}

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
    return from_bits(add_int(bits_of(sine_near_zero(r)), shift_left<31>(bits_of(shifted))));
}

/// Beyond this, the reduction in `reduce_angle` is no longer exact.
inline constexpr float largest_reduced_angle = 0x1p26F;

/// x - (n - offset) period pi, for the whole n that makes it least, computed in double. `odd` is 1 for an odd n, and
/// else 0. The compiler turns the loop into vector code.
ONNXLITE_ALWAYS_INLINE Vec reduce_angle(Vec x, double period, double offset, Vec& odd) {
    constexpr double rounder = 0x1.8p52;
    float angles[lanes];
    float halves[lanes];
    store(angles, x);
    for (int i = 0; i < lanes; ++i) {
        const auto angle = static_cast<double>(angles[i]);
        const double n = ((angle * (0.31830988618379067 / period) + offset) + rounder) - rounder;
        const double turns = (n - offset) * period;
        angles[i] = static_cast<float>((angle - turns * 0x1.921fb5p1) - turns * 3.1786509547056393e-8);
        halves[i] = static_cast<float>(n - 2 * ((n * 0.5 + rounder) - rounder));
    }
    odd = absolute(load(halves));
    return load(angles);
}

/// `y`, but `function(x)` in the lanes where the size of `x` is not below `limit`.
ONNXLITE_ALWAYS_INLINE Vec unless_beyond(Vec x, float limit, Vec y, float (*function)(float)) {
    const Mask is_small = is_less(absolute(x), splat(limit));
    if (all_true(is_small)) [[likely]] {
        return y;
    }
    float values[lanes];
    store(values, x);
    for (float& value : values) {
        value = function(value);
    }
    return select(is_small, y, load(values));
}

template <bool Cosine>
ONNXLITE_ALWAYS_INLINE Vec sine_of_any(Vec x) {
    Vec y = sine<Cosine>(x);
    const Mask is_small = is_less(absolute(x), splat(largest_vector_angle));
    if (all_true(is_small)) [[likely]] {
        return y;
    }
    if constexpr (lanes > 1) {
        Vec odd;
        const Vec r = reduce_angle(x, 1, Cosine ? 0.5 : 0, odd);
        y = select(is_small, y, sine_near_zero(r) * mul_add(odd, splat(-2.0F), splat(1.0F)));
    }
    return unless_beyond(x, lanes > 1 ? largest_reduced_angle : largest_vector_angle, y, Cosine ? ::cosf : ::sinf);
}

ONNXLITE_ALWAYS_INLINE Vec tangent(Vec x) {
    Vec odd;
    const Vec r = reduce_angle(absolute(x), 0.5, 0, odd);
    const Vec sin_r = sine_near_zero(r);
    const Vec cos_r = polynomial(r * r, 1.0F, -1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800);
    const Mask is_even = is_equal(odd, zeros());
    const Vec y = select(is_even, sin_r, -cos_r) / select(is_even, cos_r, sin_r);
    return unless_beyond(x, largest_reduced_angle, y * with_sign_of(splat(1.0F), x), ::tanf);
}

/// The angle of a point in the first quadrant, from the nearest of 0, pi / 4 and pi / 2.
ONNXLITE_ALWAYS_INLINE Vec angle_of(Vec y, Vec x) {
    const Mask is_steep = is_less(x * splat(2.41421356F), y);
    const Mask is_rising = is_less(x * splat(0.41421356F), y);
    const Vec t = select(is_steep, -x, select(is_rising, y - x, y)) / select(is_steep, y, select(is_rising, y + x, x));
    const Vec square = t * t;
    const Vec series =
        polynomial(square, -1.0F / 3, 1.0F / 5, -1.0F / 7, 1.0F / 9, -1.0F / 11, 1.0F / 13, -1.0F / 15, 1.0F / 17);
    return mul_add(t * square, series, t) +
           select(is_steep, splat(1.57079637F), select(is_rising, splat(0.785398185F), zeros()));
}

ONNXLITE_ALWAYS_INLINE Vec arc_tangent(Vec x) {
    return with_sign_of(angle_of(absolute(x), splat(1.0F)), x);
}

ONNXLITE_ALWAYS_INLINE Vec other_leg(Vec x) {
    return square_root((splat(1.0F) - x) * (splat(1.0F) + x));
}

ONNXLITE_ALWAYS_INLINE Vec arc_sine(Vec x) {
    return with_sign_of(angle_of(absolute(x), other_leg(x)), x);
}

ONNXLITE_ALWAYS_INLINE Vec arc_cosine(Vec x) {
    const Vec angle = angle_of(other_leg(x), absolute(x));
    return select(is_less(x, zeros()), splat(3.14159274F) - angle, angle);
}

/// (e^|x| + sign e^-|x|) / 2, from the root of e^|x|, which does not overflow before the result does.
ONNXLITE_ALWAYS_INLINE Vec mean_of_exponentials(Vec x, float sign) {
    const Vec root = exp(absolute(x) * splat(0.5F));
    return mul_add(root * splat(0.5F), root, splat(0.5F * sign) / (root * root));
}

ONNXLITE_ALWAYS_INLINE Vec hyperbolic_sine(Vec x) {
    const Vec near_zero =
        x * polynomial(x * x, 1.0F, 1.0F / 6, 1.0F / 120, 1.0F / 5040, 1.0F / 362880, 1.0F / 39916800);
    return select(is_less(absolute(x), splat(1.25F)), near_zero, with_sign_of(mean_of_exponentials(x, -1), x));
}

ONNXLITE_ALWAYS_INLINE Vec hyperbolic_cosine(Vec x) {
    return mean_of_exponentials(x, 1);
}

ONNXLITE_ALWAYS_INLINE Vec exp_minus_one_of_any(Vec x) {
    return select(is_less(x, splat(80.0F)), exp_minus_one(x), exp(x));
}

ONNXLITE_ALWAYS_INLINE Vec log_one_plus_of_any(Vec x) {
    const Vec sum = x + splat(1.0F);
    const Vec lost = (x - (sum - splat(1.0F))) / sum;
    return select(is_equal(sum, splat(1.0F)), x, log(sum) + select(is_equal(lost, lost), lost, zeros()));
}

/// ln(1 + `excess`), which is ln 2x for so large an `x` that `excess` may have overflowed.
ONNXLITE_ALWAYS_INLINE Vec area_from(Vec x, Vec excess) {
    const Mask is_large = is_less(splat(0x1p24F), x);
    return log_one_plus_of_any(select(is_large, x, excess)) + select(is_large, splat(0.693147182F), zeros());
}

ONNXLITE_ALWAYS_INLINE Vec area_sine(Vec x) {
    const Vec size = absolute(x);
    return with_sign_of(area_from(size, size + x * x / (splat(1.0F) + square_root(mul_add(x, x, splat(1.0F))))), x);
}

ONNXLITE_ALWAYS_INLINE Vec area_cosine(Vec x) {
    const Vec t = x - splat(1.0F);
    return area_from(x, mul_add(square_root(t), square_root(t + splat(2.0F)), t));
}

ONNXLITE_ALWAYS_INLINE Vec area_tangent(Vec x) {
    const Vec size = absolute(x);
    return with_sign_of(log_one_plus_of_any((size + size) / (splat(1.0F) - size)) * splat(0.5F), x);
}
