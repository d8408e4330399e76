// Resizes two axes of [outer, rows, middle, columns, inner] by tables that the host has worked out.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "divisor.glsl"
#include "words.glsl"

// Without it, words of any type are copied.
layout(constant_id = 4) const bool INTERPOLATES = false;

// For each output the table has the first input that it reads, or OUTSIDE, and then a weight for each tap.
struct ResizedAxis {
    Divisor outputs;
    uint inputs;
    uint taps;
    uint table;
};

PARAMETERS {
    ResizedAxis rows;
    ResizedAxis columns;
    Divisor middle;
    Divisor inner;
    uint count;
    uint filler;
} p;

WORDS(1, readonly, x);
WORDS(2, writeonly, y);
layout(binding = 3) readonly buffer Table { uint table[]; };

const uint OUTSIDE = ~0u;

uint next_entry(inout uint rest, ResizedAxis axis) {
    return axis.table + take_coordinate(rest, axis.outputs) * (1 + axis.taps);
}

vec4 interpolate(uint corner, uint row_entry, uint column_entry) {
    const uint row_stride = p.middle.size * p.columns.inputs * p.inner.size;
    vec4 total = vec4(0);
    for (uint row = 0; row < p.rows.taps; ++row) {
        vec4 line = vec4(0);
        for (uint column = 0; column < p.columns.taps; ++column) {
            const float weight = uintBitsToFloat(table[column_entry + 1 + column]);
            line += weight * LOAD_FLOATS(x, corner + row * row_stride + column * p.inner.size);
        }
        total += uintBitsToFloat(table[row_entry + 1 + row]) * line;
    }
    return total;
}

void main() {
    const uint word = thread_number() * WIDTH;
    if (word >= p.count) {
        return;
    }
    uint outer = word;
    const uint inner = take_coordinate(outer, p.inner);
    const uint column_entry = next_entry(outer, p.columns);
    const uint middle = take_coordinate(outer, p.middle);
    const uint row_entry = next_entry(outer, p.rows);
    const uint row = table[row_entry];
    const uint column = table[column_entry];
    const uint line = (outer * p.rows.inputs + row) * p.middle.size + middle;
    const uint corner = (line * p.columns.inputs + column) * p.inner.size + inner;
    uvec4 value = uvec4(p.filler);
    if (row != OUTSIDE && column != OUTSIDE) {
        value = INTERPOLATES ? floatBitsToUint(interpolate(corner, row_entry, column_entry)) : LOAD(x, corner);
    }
    STORE(y, word, value);
}
