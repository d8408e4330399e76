// Every function keeps NaN and has the right limits at infinity. The polynomials are minimax fits on the ranges named.

/// Adding this rounds a small number to a whole one, and leaves it, with a float's exponent bias, in the low bits.
inline constexpr float exponent_rounder = 0x1.8p23F + 127;

/// x / ln 2, rounded, plus `exponent_rounder`.
ONNXLITE_ALWAYS_INLINE Vec exp_power(Vec x) {
    return mul_add(x, splat(1.44269502F), splat(exponent_rounder));
}

/// e^x / 2^n, where n is the whole number in `power`.
ONNXLITE_ALWAYS_INLINE Vec exp_fraction(Vec x, Vec power) {
    const Vec n = power - splat(exponent_rounder);
    // ln 2 in two parts, the first short enough that its product with n is exact. |r| <= ln 2 / 2.
    const Vec r = mul_add(n, splat(-1.42860677e-6F), mul_add(n, splat(-0.693145752F), x));
    return polynomial(r, 1.0F, 0.999999702F, 0.499991447F, 0.166676402F, 0.0418984145F, 0.00829023868F);
}

/// e^x with a relative error below 3e-7, denormal results included.
ONNXLITE_ALWAYS_INLINE Vec exp(Vec x) {
    x = clamp(x, splat(-105.0F), splat(89.0F));
    const Vec power = exp_power(x);
    // 2^n as two factors, because it can lie outside the range of normal floats.
    const IVec twice_biased = sub_int(bits_of(power), bits_of(splat(exponent_rounder - 254)));
    const IVec half = shift_right<1>(twice_biased);
    const Vec first = from_bits(shift_left<23>(half));
    const Vec second = from_bits(shift_left<23>(sub_int(twice_biased, half)));
    return exp_fraction(x, power) * first * second;
}

/// A cheaper e^x for x <= 89, as exact, but zero below -87.7 and infinite above 88.3. For softmax.
ONNXLITE_ALWAYS_INLINE Vec exp_bounded_above(Vec x) {
    x = maximum(splat(-88.0F), x);
    const Vec power = exp_power(x);
    return exp_fraction(x, power) * from_bits(shift_left<23>(bits_of(power)));
}

/// 1 + e^x.
ONNXLITE_ALWAYS_INLINE Vec one_plus_exp(Vec x) {
    x = clamp(x, splat(-88.0F), splat(89.0F));
    const Vec power = exp_power(x);
    return mul_add(exp_fraction(x, power), from_bits(shift_left<23>(bits_of(power))), splat(1.0F));
}

/// ln x with a relative error below 3e-7.
ONNXLITE_ALWAYS_INLINE Vec log(Vec x) {
    const Mask is_denormal = is_less(x, splat(0x1p-126F));
    const IVec bits = bits_of(select(is_denormal, x * splat(0x1p23F), x));
    // x = m 2^e with m in [sqrt(1/2), sqrt(2)), and ln m = 2 atanh(s).
    const IVec e = shift_right<23>(sub_int(bits, bits_of(splat(0.707106769F))));
    const Vec f = from_bits(sub_int(bits, shift_left<23>(e))) - splat(1.0F);
    const Vec s = f / (f + splat(2.0F));
    const Vec square = s * s;
    const Vec series = polynomial(square, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9);
    const Vec log_m = mul_add(s, mul_add(square, series, -f), f);
    const Vec n = to_float(e) - select(is_denormal, splat(23.0F), zeros());
    Vec y = mul_add(n, splat(0.693145752F), mul_add(n, splat(1.42860677e-6F), log_m));
    y = select(is_less(x, splat(float_infinity)), y, x);
    y = select(is_less(x, zeros()), splat(std::numeric_limits<float>::quiet_NaN()), y);
    return select(is_equal(x, zeros()), splat(-float_infinity), y);
}

/// ln(1 + x) for a finite x >= 0, as exact as `log`. The second term makes up for what the sum rounds away.
ONNXLITE_ALWAYS_INLINE Vec log_one_plus(Vec x) {
    const Vec sum = x + splat(1.0F);
    return log(sum) + (x - (sum - splat(1.0F))) / sum;
}

/// 1 + e^(Factor x), for a product from -88 to 89. `Factor` is a power of two, so the constants take it in exactly.
/// A recurrent layer waits for this twice in each step, and so the polynomial goes in pairs, which overlap.
template <int Factor>
ONNXLITE_ALWAYS_INLINE Vec one_plus_scaled_exp(Vec x) {
    constexpr float k = Factor;
    const Vec power = mul_add(x, splat(1.44269502F * k), splat(exponent_rounder));
    const Vec n = power - splat(exponent_rounder);
    const Vec r = mul_add(n, splat(-1.42860677e-6F / k), mul_add(n, splat(-0.693145752F / k), x));
    const Vec square = r * r;
    const Vec high = polynomial(r, 0.0418984145F * k * k * k * k, 0.00829023868F * k * k * k * k * k);
    const Vec middle = mul_add(high, square, polynomial(r, 0.499991447F * k * k, 0.166676402F * k * k * k));
    const Vec fraction = mul_add(middle, square, polynomial(r, 1.0F, 0.999999702F * k));
    return mul_add(fraction, from_bits(shift_left<23>(bits_of(power))), splat(1.0F));
}

/// 1 / (1 + e^-x) with a relative error below 4e-7; zero below -88.3.
ONNXLITE_ALWAYS_INLINE Vec sigmoid(Vec x) {
    return splat(1.0F) / one_plus_scaled_exp<-1>(clamp(x, splat(-89.0F), splat(88.0F)));
}

/// Below this size, `tanh` is `tanh_near_zero`.
inline constexpr float tanh_series_limit = 0.55F;

ONNXLITE_ALWAYS_INLINE Vec tanh_near_zero(Vec x) {
    const Vec size = absolute(x);
    const Vec square = x * x;
    const Vec series = polynomial(square, -0.333329469F, 0.133207232F, -0.052671738F, 0.0164374318F);
    return with_sign_of(mul_add(size * square, series, size), x);
}

/// tanh x with a relative error below 4e-7.
ONNXLITE_ALWAYS_INLINE Vec tanh(Vec x) {
    const Vec size = absolute(x);
    const Vec one = with_sign_of(splat(1.0F), x);
    const Vec far = one - (one + one) / one_plus_scaled_exp<2>(minimum(splat(10.0F), size));
    return select(is_less(size, splat(tanh_series_limit)), tanh_near_zero(x), far);
}

/// The standard normal distribution's mass above t >= 0, with an absolute error below 1.5e-7.
/// The polynomial is its logarithm on [0, 6.5], and falls without end beyond.
ONNXLITE_ALWAYS_INLINE Vec normal_tail(Vec t) {
    return exp_bounded_above(polynomial(t, -0.693147182F, -0.797886133F, -0.318289101F, -0.0364243314F, 0.00495819794F,
                                        -0.000148657826F, -0.000104565552F, 2.17219149e-5F, -1.46818263e-6F));
}

/// erf x with a relative error below 4e-7.
ONNXLITE_ALWAYS_INLINE Vec erf(Vec x) {
    const Vec size = absolute(x);
    const Vec near_zero =
        size * polynomial(x * x, 1.12837911F, -0.3761262F, 0.112833768F, -0.026834622F, 0.00511434022F, -6.7494734e-4F);
    const Vec far = mul_add(normal_tail(size * splat(1.41421354F)), splat(-2.0F), splat(1.0F));
    return with_sign_of(select(is_less(size, splat(0.75F)), near_zero, far), x);
}

/// x (1 + erf(x / sqrt 2)) / 2 with an error below 3e-7 |x|. Like that formula, it is NaN at minus infinity.
ONNXLITE_ALWAYS_INLINE Vec gelu(Vec x) {
    const Vec tail = normal_tail(absolute(x));
    return x * select(is_less(x, zeros()), tail, splat(1.0F) - tail);
}

/// x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2, with the same bound.
ONNXLITE_ALWAYS_INLINE Vec gelu_tanh(Vec x) {
    return x / one_plus_exp(x * polynomial(x * x, -1.59576912F, -0.0713548163F));
}

/// e^x - 1 with a relative error below 1e-6; infinite above 88.3.
ONNXLITE_ALWAYS_INLINE Vec exp_minus_one(Vec x) {
    const Vec near_zero = x * polynomial(x, 1.0F, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040);
    const Vec far = exp_bounded_above(minimum(splat(89.0F), x)) - splat(1.0F);
    return select(is_less(absolute(x), splat(0.4F)), near_zero, far);
}

/// ln(1 + e^x) with a relative error below 1e-6; zero below -87.7.
ONNXLITE_ALWAYS_INLINE Vec softplus(Vec x) {
    // max(x, 0) + ln(1 + t) with t = e^-|x|, and ln(1 + t) = 2 atanh(s) with s at most a third.
    const Vec t = exp_bounded_above(-absolute(x));
    const Vec s = t / (t + splat(2.0F));
    const Vec series = polynomial(s * s, 2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9, 2.0F / 11, 2.0F / 13);
    return mul_add(s, series, maximum(zeros(), x));
}

/// x tanh(softplus x) with a relative error below 1e-6. Like that formula, it is NaN at minus infinity.
ONNXLITE_ALWAYS_INLINE Vec mish(Vec x) {
    const Vec t = exp_bounded_above(minimum(splat(20.0F), x));
    const Vec n = t * (t + splat(2.0F));
    return x * (n / (n + splat(2.0F)));
}
