// Softmax, LogSoftmax and LpNormalization: each finds the largest of a line, sums relative to that, and scales.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#define MORE_PARAMETERS
#include "float_lines.glsl"

// In the order of `LineScaling`.
const uint SOFTMAX = 0, LOG_SOFTMAX = 1, L1 = 2, L2 = 3;
layout(constant_id = 6) const uint KIND = SOFTMAX;

WORDS(2, writeonly, y);

// In units of the largest element, squares neither overflow nor vanish.
vec4 relative(vec4 value, vec4 largest) {
    return KIND < L1 ? value - largest : value / largest;
}

vec4 inverse_norm(Share share, vec4 largest) {
    vec4 sum = vec4(0);
    FOR_EACH(i, share) {
        const vec4 term = relative(floats_at(share, i), largest);
        sum += KIND == L1 ? abs(term) : KIND == L2 ? term * term : exp(term);
    }
    sum = fold_line(SUM, share, sum);
    const vec4 norm = KIND == L2 ? sqrt(sum) : sum;
    return mix(1 / norm, vec4(1), equal(norm, vec4(0)));
}

void main() {
    const Share share = own_share();
    vec4 largest = vec4(KIND < L1 ? -INFINITY : 1.17549435e-38);
    FOR_EACH(i, share) {
        const vec4 value = floats_at(share, i);
        largest = greater_of(largest, KIND < L1 ? value : abs(value));
    }
    largest = fold_line(MAX, share, largest);
    if (KIND >= L1) {
        // A device need not divide by more than 2^126.
        largest = lesser_of(largest, vec4(1e37));
    }

    const vec4 common_part = KIND == LOG_SOFTMAX ? log_of_sum(share, largest) : inverse_norm(share, largest);
    FOR_EACH(i, share) {
        const uint element = element_at(share, i);
        const vec4 term = relative(LOAD_FLOATS(x, element), largest);
        const vec4 scaled = (KIND == SOFTMAX ? exp(term) : term) * common_part;
        const vec4 result = KIND == LOG_SOFTMAX ? term - common_part : scaled;
        STORE_FLOATS(y, element, result);
    }
}
