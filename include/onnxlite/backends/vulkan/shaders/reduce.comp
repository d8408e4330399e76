// Folds each line of floats into one number.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#define MORE_PARAMETERS float divisor;  // Other than 1 for a mean.
#include "float_lines.glsl"

layout(constant_id = 6) const uint OP = SUM;

WORDS(2, writeonly, y);

void main() {
    const Share share = own_share();
    const uint op = OP == LOG_SUM_EXP ? MAX : OP;
    vec4 total = vec4(op == MAX ? -INFINITY : op == MIN ? INFINITY : op == PRODUCT ? 1 : 0);
    FOR_EACH(i, share) {
        const vec4 term = floats_at(share, i);
        total = combine(op, total, OP == SUM_SQUARE ? term * term : term);
    }
    total = fold_line(op, share, total);
    if (OP == LOG_SUM_EXP) total = mix(total + log_of_sum(share, total), total, isinf(total));
    if (OP == SUM) total = p.divisor == 1 ? total : divide(total, vec4(p.divisor));
    if (writes_result(share)) {
        if (IS_ACROSS) {
            y_vectors[share.line] = floatBitsToUint(total);
        } else {
            y_words[share.line] = floatBitsToUint(total.x);
        }
    }
}
