// Moves rows of [batch, head, row, column] from one set of strides to another, and may rotate them on the way. A thread
// takes two columns, which fill one word of a cache of float16.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(constant_id = 3) const bool WRITES_HALVES = false;
layout(constant_id = 4) const bool IS_INTERLEAVED = false;
layout(constant_id = 5) const bool HAS_POSITIONS = false;
layout(constant_id = 6) const bool HAS_STARTS = false;

PARAMETERS {
    uvec4 x, y, cos, sin, positions;  // The strides of a batch, a head and a row, and an offset.
    uint heads, rows, depth;
    uint width;  // Of a row of Y, which has zeros beyond the depth.
    uint pairs, second_angles, count;
} p;

layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) readonly buffer Cos { float cosines[]; };
layout(binding = 3) readonly buffer Sin { float sines[]; };
layout(binding = 4) readonly buffer Positions { uint positions[]; };  // Rows of the two tables.
layout(binding = 5) readonly buffer Starts { uint starts[]; };        // For each batch, its first row in Y.
layout(binding = 6) writeonly buffer Y { uint y[]; };

uint offset_in(uvec4 strides, uvec3 place) {
    return place.x * strides.x + place.y * strides.y + place.z * strides.z + strides.w;
}

float element_at(uvec3 place, uint column) {
    if (column >= p.depth) return 0;
    const uint row = offset_in(p.x, place);
    if (column >= 2 * p.pairs) return x[row + column];
    const bool is_second = IS_INTERLEAVED ? column % 2 == 1 : column >= p.pairs;
    const uint gap = IS_INTERLEAVED ? 1 : p.pairs;
    const float partner = is_second ? x[row + column - gap] : -x[row + column + gap];
    uint angle = IS_INTERLEAVED ? column / 2 : is_second ? column - p.pairs + p.second_angles : column;
    if (HAS_POSITIONS) angle += positions[offset_in(p.positions, place)] * p.pairs;
    return cosines[offset_in(p.cos, place) + angle] * x[row + column] + sines[offset_in(p.sin, place) + angle] * partner;
}

void main() {
    if (thread_number() >= p.count) return;
    const uint row_threads = (p.width + 1) / 2;
    const uint column = thread_number() % row_threads * 2;
    const uint line = thread_number() / row_threads;
    const uvec3 place = uvec3(line / p.heads / p.rows, line % p.heads, line / p.heads % p.rows);
    const vec2 pair = vec2(element_at(place, column), element_at(place, column + 1));
    const uint at = offset_in(p.y, place) + (HAS_STARTS ? starts[place.x] * p.y.z : 0) + column;
    if (WRITES_HALVES) {
        y[at / 2] = packHalf2x16(pair);
        return;
    }
    y[at] = floatBitsToUint(pair.x);
    if (column + 1 < p.width) y[at + 1] = floatBitsToUint(pair.y);
}
