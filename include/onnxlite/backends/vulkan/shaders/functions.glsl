// Functions that GLSL lacks, or that it lets a device compute too roughly: its own may be off by 2^-21 or more in
// absolute terms, which is all of a small result.

// GLSL's min, max and clamp may drop a NaN.
vec4 clamp_keeping_nan(vec4 x, float low, float high) {
    x = mix(x, vec4(low), lessThan(x, vec4(low)));
    return mix(x, vec4(high), greaterThan(x, vec4(high)));
}

// A device may multiply by the reciprocal. A whole quotient of whole numbers must be exact, since models round it down.
vec4 divide(vec4 a, vec4 b) {
    const vec4 quotient = a / b;
    const vec4 whole = roundEven(quotient);
    return mix(quotient, mix(quotient, whole, equal(whole * b, a)), equal(b, trunc(b)));
}

vec4 exp_minus_one(vec4 x) {
    const vec4 series = x * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 120 + x * (1.0 / 720))))));
    return mix(exp(x) - 1, series, lessThan(abs(x), vec4(0.25)));
}

// log(1 + x) = 2 atanh(x / (2 + x))
vec4 log_one_plus(vec4 x) {
    const vec4 t = x / (2 + x);
    const vec4 s = t * t;
    const vec4 series = 2 * t * (1 + s * (1.0 / 3 + s * (1.0 / 5 + s * (1.0 / 7 + s * (1.0 / 9)))));
    return mix(log(1 + x), series, lessThan(abs(x), vec4(0.4)));
}

vec4 logarithm(vec4 x) {
    const vec4 inside = mix(log(x), log_one_plus(x - 1), lessThan(abs(x - 1), vec4(0.4)));
    const vec4 outside = mix(vec4(uintBitsToFloat(0x7FC00000u)), vec4(-INFINITY), equal(x, vec4(0)));
    return mix(inside, outside, lessThanEqual(x, vec4(0)));
}

// No power overflows.
vec4 sigmoid(vec4 x) {
    const vec4 power = exp(-abs(x));
    return mix(vec4(1), power, lessThan(x, vec4(0))) / (1 + power);
}

vec4 hyperbolic_tangent(vec4 x) {
    const vec4 below = exp_minus_one(-2 * abs(x));
    const vec4 size = -below / (2 + below);
    return mix(size, -size, lessThan(x, vec4(0)));
}

vec4 softplus(vec4 x) {
    return mix(x, vec4(0), lessThan(x, vec4(0))) + log_one_plus(exp(-abs(x)));
}

// 1 - erf(x) for x from 0 up, within 1.5e-7 (Abramowitz and Stegun, 7.1.26).
vec4 error_complement(vec4 x) {
    const vec4 t = 1 / (1 + 0.3275911 * x);
    return t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429)))) *
           exp(-x * x);
}

vec4 error_function(vec4 x) {
    const vec4 s = x * x;
    const vec4 series = 1.128379167 * x * (1 + s * (-1.0 / 3 + s * (1.0 / 10 + s * (-1.0 / 42 + s * (1.0 / 216)))));
    const vec4 size = 1 - error_complement(abs(x));
    return mix(mix(size, -size, lessThan(x, vec4(0))), series, lessThan(abs(x), vec4(0.4)));
}

vec4 gelu(vec4 x) {
    const vec4 tail = 0.5 * error_complement(abs(x) * 0.70710678);
    return x * mix(1 - tail, tail, lessThan(x, vec4(0)));
}
