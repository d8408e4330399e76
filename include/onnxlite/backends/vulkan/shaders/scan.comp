// CumSum and CumProd. Each lane folds a stretch of its line, learns what lies before that, and goes over it again.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "folds.glsl"
#include "storage.glsl"
#include "wide.glsl"

#define VALUE uvec2
#define MORE_PARAMETERS bool is_exclusive; bool is_reversed;
#include "lines.glsl"

layout(constant_id = 6) const uint OP = SUM;
layout(constant_id = 7) const uint TYPE = FLOAT;

layout(binding = 1) readonly buffer X { uint xs[]; };
layout(binding = 2) writeonly buffer Y { uint ys[]; };

#define IDENTITY uvec2(OP == SUM ? 0 : TYPE == FLOAT ? floatBitsToUint(1.0) : 1, 0)

uvec2 combine(uint op, uvec2 a, uvec2 b) {
    if (TYPE != FLOAT) {
        return op == SUM ? wide_sum(a, b) : wide_product(a, b);
    }
    const vec2 reals = uintBitsToFloat(uvec2(a.x, b.x));
    return uvec2(floatBitsToUint(op == SUM ? reals.x + reals.y : reals.x * reals.y), 0);
}

uint element_in_turn(Share share, uint turn) {
    return element_at(share, p.is_reversed ? p.lines.size - 1 - turn : turn);
}

// The fold of the values of all earlier lanes.
uvec2 before_lane(Share share, uvec2 value) {
    const uint own = gl_LocalInvocationID.x;
    lane_values[own] = value;
    barrier();
    for (uint apart = 1; apart < 1 << p.lines.lane_bits; apart *= 2) {
        if (share.lane >= apart) {
            value = combine(OP, lane_values[own - (apart << p.lines.column_bits)], value);
        }
        barrier();
        lane_values[own] = value;
        barrier();
    }
    return share.lane > 0 ? lane_values[own - (1 << p.lines.column_bits)] : IDENTITY;
}

void main() {
    const Share share = own_share();
    const uint stretch = (p.lines.size - 1 >> p.lines.lane_bits) + 1;
    const uint begin = share.lane * stretch;
    const uint end = min(begin + stretch, share.end);
    uvec2 total = IDENTITY;
    if (HAS_LANES) {
        for (uint turn = begin; turn < end; ++turn) {
            const uint element = element_in_turn(share, turn);
            total = combine(OP, total, LOAD_ELEMENT(xs, element, TYPE));
        }
        total = before_lane(share, total);
    }
    for (uint turn = begin; turn < end; ++turn) {
        const uint element = element_in_turn(share, turn);
        const uvec2 next = combine(OP, total, LOAD_ELEMENT(xs, element, TYPE));
        const uvec2 result = p.is_exclusive ? total : next;
        STORE_ELEMENT(ys, element, TYPE, result);
        total = next;
    }
}
