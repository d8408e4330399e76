// Folds of the lines of floats at binding 1. Define MORE_PARAMETERS as for lines.glsl.
#include "extremes.glsl"
#include "folds.glsl"
#include "functions.glsl"

#define VALUE vec4
#include "lines.glsl"

WORDS(1, readonly, x);

vec4 floats_at(Share share, uint position) {
    return LOAD_FLOATS(x, element_at(share, position));
}

vec4 combine(uint op, vec4 a, vec4 b) {
    return op == MAX ? greater_of(a, b) : op == MIN ? lesser_of(a, b) : op == PRODUCT ? a * b : a + b;
}

// Leaves in each component the result for the line that it belongs to.
vec4 fold_vector(uint op, vec4 value) {
    if (WIDTH == 4 && !IS_ACROSS) {
        value = combine(op, value, value.zwxy);
        value = combine(op, value, value.yxwz);
    }
    return IS_ACROSS ? value : value.xxxx;
}

vec4 fold_line(uint op, Share share, vec4 value) {
    return fold_lanes(op, share, fold_vector(op, value));
}

// The logarithm of the sum of e^(x - highest). The greatest terms are counted apart, since they would round small ones
// away.
vec4 log_of_sum(Share share, vec4 highest) {
    vec4 ones = vec4(0);
    vec4 rest = vec4(0);
    FOR_EACH(i, share) {
        const vec4 shifted = floats_at(share, i) - highest;
        ones += vec4(equal(shifted, vec4(0)));
        rest += mix(exp(shifted), vec4(0), equal(shifted, vec4(0)));
    }
    precise vec4 above_one = fold_line(SUM, share, ones) - 1 + fold_line(SUM, share, rest);
    return log_one_plus(above_one);
}
