// TensorScatter: each word of the result comes from the update if that covers its position, and else from the cache.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "divisor.glsl"
#include "wide.glsl"
#include "words.glsl"

layout(constant_id = 4) const bool IS_CIRCULAR = false;

PARAMETERS {
    Divisor unit;
    Divisor capacity;
    Divisor rows;  // In each item of the batch.
    uint positions;  // Of the update.
    uint count;
    bool has_starts;
} p;

WORDS(1, readonly, cache);
WORDS(2, readonly, update);
layout(binding = 3) readonly buffer Starts { uvec2 starts[]; };
WORDS(4, writeonly, y);
layout(binding = 5) writeonly buffer Fault { uint fault; };

uint start_of(uint item) {
    const uvec2 given = p.has_starts ? starts[item] : uvec2(0);
    if (IS_CIRCULAR) {
        const uvec2 rest = wide_division(given, uvec2(p.capacity.size, 0), true).zw;
        return rest.x + (is_negative(rest) ? p.capacity.size : 0);
    }
    if (given.y != 0 || given.x > p.capacity.size - p.positions) {
        fault = 1;
    }
    return given.x;
}

void main() {
    const uint word = thread_number() * WIDTH;
    if (word >= p.count) {
        return;
    }
    uint row = word;
    const uint column = take_coordinate(row, p.unit);
    const uint position = take_coordinate(row, p.capacity);
    uint item = row;
    take_coordinate(item, p.rows);
    const uint start = start_of(item);
    const uint ahead = position - start + (position < start ? p.capacity.size : 0);
    const uint in_update = (row * p.positions + ahead) * p.unit.size + column;
    const uvec4 value = ahead < p.positions ? LOAD(update, in_update) : LOAD(cache, word);
    STORE(y, word, value);
}
