// Trigonometry, powers and remainders. GLSL defines its own for few arguments, or lets them be off by 2^-11.
#include "functions.glsl"

#define NOT_A_NUMBER uintBitsToFloat(0x7FC00000u)
const float PI = 3.14159265359;
const float LOG_OF_2 = 0.69314718056;

float with_sign_of(float size, float other) {
    return uintBitsToFloat(floatBitsToUint(size) & 0x7FFFFFFFu | floatBitsToUint(other) & 0x80000000u);
}

bool is_finite(float x) {
    return (floatBitsToUint(x) & 0x7F800000u) != 0x7F800000u;
}

// The size of a finite float is `x` times 2^(`y` - 150).
uvec2 digits_and_exponent(float number) {
    const uint bits = floatBitsToUint(number) & 0x7FFFFFFFu;
    return bits < 0x800000 ? uvec2(bits, 1) : uvec2(bits & 0x7FFFFF | 0x800000, bits >> 23);
}

float real_log(float x) {
    return logarithm(vec4(x)).x;
}

float real_log_one_plus(float x) {
    return x > -1 ? log_one_plus(vec4(x)).x : x == -1 ? -INFINITY : NOT_A_NUMBER;
}

// The binary digits of 1 / (2 pi), starting with the 32 before the point.
const uint TURNS_PER_RADIAN[8] = {0, 0x28BE60DBu, 0x9391054Au, 0x7F09D5F4u,
                                  0x7D4D3770u, 0x36D8A566u, 0x4F10E410u, 0x7F9458EAu};

// What is left of an angle from 0.5 up beside the nearest number of quarter turns. Only the digits of 1 / (2 pi) that
// give fractions of a turn take part, so it is as exact for large angles (Payne and Hanek's method).
float reduce_angle(float angle, out uint quarters) {
    const uvec2 parts = digits_and_exponent(angle);
    const uint first = parts.y - 118;
    uint digits[3];
    [[unroll]] for (uint i = 0; i < 3; ++i) {
        const uint word = first / 32 + i;
        digits[i] = TURNS_PER_RADIAN[word] << first % 32 | TURNS_PER_RADIAN[word + 1] >> 1 >> (31 - first % 32);
    }
    uint high, low, below, unused, carry;
    umulExtended(parts.x, digits[1], high, low);
    umulExtended(parts.x, digits[2], below, unused);
    low = uaddCarry(low, below, carry);
    high += parts.x * digits[0] + carry;
    quarters = (high + 0x20000000u) >> 30;
    const float word = 4294967296.0;
    return (float(int(high - (quarters << 30))) + float(low) / word) * (2 * PI / word);
}

vec2 sine_and_cosine(float angle) {
    uint quarters = 0;
    float r = abs(angle);
    if (r > PI / 4 && is_finite(r)) {
        r = reduce_angle(r, quarters);
    }
    const float s = r * r;
    vec2 both = vec2(r + r * s * (-1.0 / 6 + s * (1.0 / 120 + s * (-1.0 / 5040 + s * (1.0 / 362880)))),
                     1 + s * (-1.0 / 2 + s * (1.0 / 24 + s * (-1.0 / 720 + s * (1.0 / 40320 - s * (1.0 / 3628800))))));
    both = (quarters & 1) != 0 ? vec2(both.y, -both.x) : both;
    both = (quarters & 2) != 0 ? -both : both;
    return is_finite(angle) ? vec2(floatBitsToInt(angle) < 0 ? -both.x : both.x, both.y) : vec2(NOT_A_NUMBER);
}

// The angle of a point whose coordinates are not negative.
float angle_of(float y, float x) {
    const bool is_steep = y > x;
    const float slope = is_steep ? x / y : y / x;
    const bool is_near_diagonal = slope > 0.41421356;
    const float t = is_near_diagonal ? (slope - 1) / (slope + 1) : slope;
    float series = 0;
    [[unroll]] for (int power = 17; power > 0; power -= 2) {
        series = 1.0 / power - t * t * series;
    }
    const float angle = t * series + (is_near_diagonal ? PI / 4 : 0);
    return is_steep ? PI / 2 - angle : angle;
}

float arc_sine(float x) {
    return abs(x) <= 1 ? with_sign_of(angle_of(abs(x), sqrt((1 - x) * (1 + x))), x) : NOT_A_NUMBER;
}

float arc_cosine(float x) {
    return abs(x) <= 1 ? 2 * angle_of(sqrt(1 - x), sqrt(1 + x)) : NOT_A_NUMBER;
}

// The power itself would overflow first.
float half_power(float x) {
    return exp(x - LOG_OF_2);
}

float hyperbolic_sine(float x) {
    const float above = exp_minus_one(vec4(abs(x))).x;
    return with_sign_of(abs(x) > 20 ? half_power(abs(x)) : (above + above / (above + 1)) / 2, x);
}

float area_sine(float x) {
    const float size = abs(x);
    const float near = real_log_one_plus(size + x * x / (1 + sqrt(1 + x * x)));
    return with_sign_of(size > 1e8 ? real_log(size) + LOG_OF_2 : near, x);
}

float area_cosine(float x) {
    const float near = real_log_one_plus(x - 1 + sqrt((x - 1) * (x + 1)));
    return x > 1e8 ? real_log(x) + LOG_OF_2 : x >= 1 ? near : NOT_A_NUMBER;
}

float area_tangent(float x) {
    const float size = abs(x);
    const float inside = real_log_one_plus(2 * size / (1 - size)) / 2;
    return with_sign_of(size < 1 ? inside : size == 1 ? INFINITY : NOT_A_NUMBER, x);
}

// As C's. Small whole exponents multiply, so that results which a float can hold are exact.
float real_power(float base, float exponent) {
    const bool is_whole = exponent == trunc(exponent);
    float size = 1;
    if (is_whole && abs(exponent) < 64) {
        float factor = abs(base);
        [[unroll]] for (uint bit = 1; bit < 64; bit *= 2) {
            size = (uint(abs(exponent)) & bit) != 0 ? size * factor : size;
            factor *= factor;
        }
        size = exponent < 0 ? 1 / size : size;
    } else if (abs(base) != 1 || (base != 1 && isnan(exponent))) {
        size = exponent == 0.5 ? sqrt(abs(base)) : exp(exponent * real_log(abs(base)));
    }
    if (!is_whole) {
        return base < 0 && is_finite(base) ? NOT_A_NUMBER : size;
    }
    const bool is_odd = exponent / 2 != trunc(exponent / 2);
    return is_odd ? with_sign_of(size, base) : size;
}

// As C's fmod, which is exact: a long division of the digits.
float real_remainder(float a, float b) {
    if (!is_finite(a) || isnan(b) || b == 0) {
        return NOT_A_NUMBER;
    }
    if (abs(a) < abs(b)) {
        return a;
    }
    const uvec2 dividend = digits_and_exponent(a);
    const uvec2 divisor = digits_and_exponent(b);
    uint rest = dividend.x % divisor.x;
    for (int bits = int(dividend.y - divisor.y); bits > 0; bits -= 8) {
        rest = (rest << min(bits, 8)) % divisor.x;
    }
    return with_sign_of(float(rest) / 8388608 * uintBitsToFloat(divisor.y << 23), a);
}
