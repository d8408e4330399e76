// Decodes the columns of quantised blocks that indices pick. A thread takes four weights.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS {
    uvec4 panel;
    uint depth, width;
    uint first_column, columns;  // Those of the panels that are bound.
    uint count;
    bool has_long_indices;
} p;

#include "blocks.glsl"

layout(binding = 2) readonly buffer Indices { int indices[]; };
layout(binding = 3) writeonly buffer Y { float y[]; };
layout(binding = 4) writeonly buffer Fault { uint fault; };

// At least `width` if the index is out of range.
uint column_at(uint position) {
    const int index = indices[p.has_long_indices ? 2 * position : position];
    if (p.has_long_indices && indices[2 * position + 1] != index >> 31) return p.width;
    return uint(index) + (index < 0 ? p.width : 0);
}

void main() {
    if (thread_number() >= p.count) return;
    const uint quads = (p.depth + 3) / 4;
    const uint position = thread_number() / quads;
    const uint k = thread_number() % quads * 4;
    const uint wanted = column_at(position);
    if (wanted >= p.width) fault = 1;
    const uint column = wanted - p.first_column;
    if (column >= p.columns) return;
    const Factors factors = read_factors(column, k);
    const uint word = read_piece(column, k / PIECE_CODES)[k / WORD_CODES % 4];
    const vec4 weights = factors.scale * centred_codes(word, k % WORD_CODES, factors);
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        if (k + i < p.depth) y[position * p.depth + k + i] = weights[i];
    }
}
