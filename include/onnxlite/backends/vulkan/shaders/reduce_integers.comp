// Folds each line of integers into one, or finds where a line of any type has its extreme.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "folds.glsl"
#include "storage.glsl"
#include "wide.glsl"

// A number in `xy`, and the position at which it was found in `z`.
#define VALUE uvec3
#define MORE_PARAMETERS uint divisor; uvec2 identity; bool takes_last;
#include "lines.glsl"

// What one dispatch hands to the next: a VALUE in four words.
const uint PARTIAL = 5;
const uint NOWHERE = ~0u;

layout(constant_id = 6) const uint OP = SUM;
layout(constant_id = 7) const uint TYPE = INT64;
layout(constant_id = 8) const bool READS_PARTIALS = false;
layout(constant_id = 9) const uint TO = INT64;
layout(constant_id = 10) const bool LOCATES = false;

WORDS(1, readonly, x);
WORDS(2, writeonly, y);

#define SIGNED (TYPE == FLOAT || IS_SIGNED(TYPE))

// An integer that orders floats. NaN counts as the most extreme, and both zeros are equal.
uvec2 key_of_float(uint bits) {
    const int size = min(int(bits & 0x7FFFFFFF), 0x7F800001);
    const bool is_below_zero = size > 0x7F800000 ? OP == MIN : int(bits) < 0;
    return extended(is_below_zero ? -size : size, INT32);
}

uvec3 term_at(uint element, uint position) {
    if (READS_PARTIALS) {
        return x_vectors[element].xyz;
    }
    const uvec2 number = LOAD_ELEMENT(x_words, element, TYPE);
    const uvec2 whole = TYPE == FLOAT ? key_of_float(number.x) : number;
    return uvec3(OP == SUM_SQUARE ? wide_product(whole, whole) : whole, position);
}

uvec3 combine(uint op, uvec3 a, uvec3 b) {
    if (op != MAX && op != MIN) {
        return uvec3(op == PRODUCT ? wide_product(a.xy, b.xy) : wide_sum(a.xy, b.xy), 0);
    }
    if (LOCATES && a.xy == b.xy) {
        return uvec3(a.xy, p.takes_last ? max(int(a.z), int(b.z)) : min(a.z, b.z));
    }
    return is_less(a.xy, b.xy, SIGNED) == (op == MAX) ? b : a;
}

void main() {
    const Share share = own_share();
    uvec3 total = uvec3(p.identity, NOWHERE);
    FOR_EACH(i, share) {
        total = combine(OP, total, term_at(element_at(share, i), i));
    }
    total = fold_lanes(OP, share, total);
    if (!writes_result(share)) {
        return;
    }
    if (TO == PARTIAL) {
        y_vectors[share.line] = uvec4(total, 0);
        return;
    }
    uvec2 result = LOCATES ? uvec2(total.z, 0) : total.xy;
    if (OP == SUM && p.divisor > 1) {
        result = wide_division(result, uvec2(p.divisor, 0), SIGNED).xy;
    }
    STORE_ELEMENT(y_words, share.line, TO, result);
}
