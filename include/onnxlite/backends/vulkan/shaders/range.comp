// Counts from a start in equal steps.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "storage.glsl"
#include "wide.glsl"

layout(constant_id = 3) const uint TO = FLOAT;

PARAMETERS {
    uvec2 start;
    uvec2 delta;
    uint count;
} p;

layout(binding = 1) writeonly buffer Y { uint ys[]; };

void main() {
    const uint element = thread_number();
    if (element >= p.count) {
        return;
    }
    precise float real = uintBitsToFloat(p.start.x) + float(element) * uintBitsToFloat(p.delta.x);
    const uvec2 whole = wide_sum(p.start, wide_product(uvec2(element, 0), p.delta));
    const uvec2 value = TO == FLOAT ? uvec2(floatBitsToUint(real)) : whole;
    STORE_ELEMENT(ys, element, TO, value);
}
