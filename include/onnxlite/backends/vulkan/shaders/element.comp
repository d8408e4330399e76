// One element-wise operator of up to three inputs that a chain lacks: on integers, on bools, or a rarer one on floats.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "storage.glsl"
#include "real_functions.glsl"
#include "wide.glsl"

#define MORE_PARAMETERS uint inputs; vec2 numbers;  // A bit for each input that is there, and the attributes.
#include "walk.glsl"

layout(constant_id = 3) const uint OP = 0;
layout(constant_id = 5) const uint FROM = FLOAT;  // Not of a condition, which is a bool.
layout(constant_id = 6) const uint TO = FLOAT;

layout(binding = 1) writeonly buffer Y { uint ys[]; };
layout(binding = 2) readonly buffer A { uint firsts[]; };
layout(binding = 3) readonly buffer B { uint seconds[]; };
layout(binding = 4) readonly buffer C { uint thirds[]; };
layout(binding = 5) writeonly buffer Fault { uint fault; };

// In the order of `ElementOp`.
const uint ADD = 0, SUB = 1, MUL = 2, DIV = 3, MIN = 4, MAX = 5, PRELU = 6, POW = 7, MOD = 8, FMOD = 9, EQUAL = 10,
           LESS = 11, LESS_OR_EQUAL = 12, AND = 13, OR = 14, XOR = 15, SHIFT_LEFT = 16, SHIFT_RIGHT = 17, WHERE = 18,
           CLIP = 19, NEG = 20, ABS = 21, RELU = 22, SIGN = 23, NOT = 24, BITWISE_NOT = 25, IS_NAN = 26, IS_INF = 27,
           FLOOR = 28, CEIL = 29, ROUND = 30, SOFTSIGN = 31, THRESHOLDED_RELU = 32, SHRINK = 33, EXPM1 = 34,
           LOG1P = 35, SIN = 36, COS = 37, TAN = 38, ASIN = 39, ACOS = 40, ATAN = 41, SINH = 42, COSH = 43,
           ASINH = 44, ACOSH = 45, ATANH = 46;

#define HAS_INPUT(index) ((p.inputs & 1 << index) != 0)
#define SIGNED IS_SIGNED(FROM)

float floored_remainder(float a, float b) {
    const float rest = real_remainder(a, b);
    return rest == 0 ? with_sign_of(0, b) : (rest > 0) != (b > 0) ? rest + b : rest;
}

float on_floats(float a, float b, float c) {
    const vec2 numbers = p.numbers;
    float y = a;
    if (OP == POW) y = real_power(a, b);
    if (OP == MOD) y = floored_remainder(a, b);
    if (OP == FMOD) y = real_remainder(a, b);
    if (OP == CLIP) y = clamp_keeping_nan(vec4(a), HAS_INPUT(1) ? b : numbers.x, HAS_INPUT(2) ? c : numbers.y).x;
    if (OP == SIGN) y = a > 0 ? 1 : a < 0 ? -1 : isnan(a) ? a : 0;
    if (OP == FLOOR) y = floor(a);
    if (OP == CEIL) y = ceil(a);
    if (OP == ROUND) y = roundEven(a);
    if (OP == SOFTSIGN) y = a / (1 + abs(a));
    if (OP == THRESHOLDED_RELU) y = a > numbers.x ? a : 0;
    if (OP == SHRINK) y = a < -numbers.x ? a + numbers.y : a > numbers.x ? a - numbers.y : 0;
    if (OP == EXPM1) y = exp_minus_one(vec4(a)).x;
    if (OP == LOG1P) y = real_log_one_plus(a);
    if (OP >= SIN && OP <= TAN) {
        const vec2 both = sine_and_cosine(a);
        y = OP == SIN ? both.x : OP == COS ? both.y : both.x / both.y;
    }
    if (OP == ASIN) y = arc_sine(a);
    if (OP == ACOS) y = arc_cosine(a);
    if (OP == ATAN) y = with_sign_of(angle_of(abs(a), 1), a);
    if (OP == SINH) y = hyperbolic_sine(a);
    if (OP == COSH) y = half_power(a) + half_power(-a);
    if (OP == ASINH) y = area_sine(a);
    if (OP == ACOSH) y = area_cosine(a);
    if (OP == ATANH) y = area_tangent(a);
    return y;
}

bool holds_for_floats(float a, float b) {
    if (OP == IS_NAN) return isnan(a);
    if (OP == IS_INF) return isinf(a) && (a < 0 ? p.numbers.x : p.numbers.y) != 0;
    return OP == EQUAL ? a == b : OP == LESS ? a < b : a <= b;
}

// A negative exponent gives the real result, rounded towards zero.
uvec2 whole_power(uvec2 base, uvec2 exponent) {
    const bool is_unit = base == uvec2(1, 0) || base == uvec2(~0u);
    uvec2 result = uvec2(is_unit || !is_negative(exponent), 0);
    for (; exponent != uvec2(0); exponent = shifted_right(exponent, 1)) {
        result = (exponent.x & 1) != 0 ? wide_product(result, base) : result;
        base = wide_product(base, base);
    }
    return result;
}

uvec2 divide_integers(uvec2 a, uvec2 b) {
    if (b == uvec2(0)) {
        fault = 1;
    }
    const uvec4 both = wide_division(a, b, SIGNED);
    const bool changes_sign = OP == MOD && SIGNED && both.zw != uvec2(0) && is_negative(both.zw) != is_negative(b);
    return OP == DIV ? both.xy : changes_sign ? wide_sum(both.zw, b) : both.zw;
}

uvec2 shift_integer(uvec2 a, uvec2 bits) {
    const uvec2 signs = uvec2(OP == SHIFT_RIGHT && SIGNED && is_negative(a) ? ~0u : 0);
    const uvec2 shifted = OP == SHIFT_LEFT ? shifted_left(a, bits.x & 63) : shifted_right(a ^ signs, bits.x & 63);
    return (bits.y == 0 && bits.x < 64 ? shifted : uvec2(0)) ^ signs;
}

// All widths share the arithmetic of 64 bits. The driver drops the high word where it is not stored.
uvec2 on_integers(uvec2 a, uvec2 b, uvec2 c) {
    const bool is_below_zero = SIGNED && is_negative(a);
    const bool is_below_b = is_less(a, b, SIGNED);
    uvec2 y = a;
    if (OP == ADD) y = wide_sum(a, b);
    if (OP == SUB) y = wide_sum(a, negated(b));
    if (OP == MUL || (OP == PRELU && is_below_zero)) y = wide_product(a, b);
    if (OP == DIV || OP == MOD || OP == FMOD) y = divide_integers(a, b);
    if (OP == MIN) y = is_below_b ? a : b;
    if (OP == MAX || (OP == CLIP && HAS_INPUT(1))) y = is_below_b ? b : a;
    if (OP == CLIP && HAS_INPUT(2)) y = is_less(c, y, SIGNED) ? c : y;
    if (OP == POW) y = whole_power(a, b);
    if (OP >= EQUAL && OP <= LESS_OR_EQUAL) y = uvec2((OP != LESS && a == b) || (OP != EQUAL && is_below_b), 0);
    if (OP == AND) y = a & b;
    if (OP == OR) y = a | b;
    if (OP == XOR) y = a ^ b;
    if (OP == SHIFT_LEFT || OP == SHIFT_RIGHT) y = shift_integer(a, b);
    if (OP == NEG || (OP == ABS && is_below_zero)) y = negated(a);
    if (OP == RELU && is_below_zero) y = uvec2(0);
    if (OP == SIGN) y = is_below_zero ? uvec2(~0u) : uvec2(a != uvec2(0), 0);
    if (OP == NOT) y = uvec2(a.x == 0, 0);
    if (OP == BITWISE_NOT) y = ~a;
    return y;
}

void main() {
    const uint element = thread_number();
    if (element >= p.count) {
        return;
    }
    // An input that is left out has strides of 0, and holds anything.
    const Places at = places_of(element);
    const uvec2 b = LOAD_ELEMENT(seconds, at.first.y, FROM);
    const uvec2 c = LOAD_ELEMENT(thirds, at.more.x, FROM);
    uvec2 y = uvec2(0);
    if (OP == WHERE) {
        y = firsts[at.first.x] != 0 ? b : c;
    } else if (FROM != FLOAT) {
        y = on_integers(LOAD_ELEMENT(firsts, at.first.x, FROM), b, c);
    } else {
        const vec3 x = uintBitsToFloat(uvec3(firsts[at.first.x], b.x, c.x));
        y.x = TO == FLOAT ? floatBitsToUint(on_floats(x[0], x[1], x[2])) : uint(holds_for_floats(x[0], x[1]));
    }
    STORE_ELEMENT(ys, element, TO, y);
}
