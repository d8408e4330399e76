// MatchingRows, in two dispatches. The first finds the stretch of keys that match each wanted one, which is nearly
// always a single key, and the second sums their rows.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "divisor.glsl"
#include "storage.glsl"
#include "words.glsl"

layout(constant_id = 4) const uint KEY = INT64;
layout(constant_id = 5) const bool FINDS = true;

PARAMETERS {
    Divisor columns;
    uint keys;
    uint count;
} p;

layout(binding = 1) readonly buffer Wanted { uint wanted_keys[]; };
layout(binding = 2) readonly buffer Keys { uint keys[]; };
WORDS(3, readonly, table);
layout(binding = 4) buffer Stretches { uvec2 stretches[]; };
WORDS(5, writeonly, y);

void find_stretch(uint row) {
    const uvec2 wanted = LOAD_ELEMENT(wanted_keys, row, KEY);
    uvec2 stretch = uvec2(p.keys, 0);
    for (uint key = 0; key < p.keys; ++key) {
        stretch = LOAD_ELEMENT(keys, key, KEY) == wanted ? uvec2(min(stretch.x, key), key + 1) : stretch;
    }
    stretches[row] = stretch;
}

void sum_rows(uint word) {
    uint row = word;
    const uint column = take_coordinate(row, p.columns);
    const uvec2 wanted = LOAD_ELEMENT(wanted_keys, row, KEY);
    const uvec2 stretch = stretches[row];
    vec4 sum = vec4(0);
    for (uint key = stretch.x; key < stretch.y; ++key) {
        if (LOAD_ELEMENT(keys, key, KEY) == wanted) {
            sum += LOAD_FLOATS(table, key * p.columns.size + column);
        }
    }
    STORE_FLOATS(y, word, sum);
}

void main() {
    const uint index = thread_number() * WIDTH;
    if (index >= p.count) {
        return;
    }
    if (FINDS) {
        find_stretch(index);
    } else {
        sum_rows(index);
    }
}
