// Folds of lines of floats. Define MORE_PARAMETERS as for lines.glsl.
#include "extremes.glsl"
#include "folds.glsl"
#include "functions.glsl"

#define VALUE vec4
#include "lines.glsl"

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
