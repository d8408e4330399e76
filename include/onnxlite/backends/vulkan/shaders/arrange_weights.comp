// Lays out weights that a run has computed as layers/weight_layout.hpp describes. A thread writes one vector.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS {
    uint matrices, columns, channels, taps;
    uint run, rows, column_stride, channel_stride;
} p;

layout(binding = 1) readonly buffer Given { float given[]; };
layout(binding = 2) writeonly buffer Arranged { vec4 arranged[]; };

void main() {
    const uint vectors = (p.columns + 3) / 4;
    const uint column = 4 * (thread_number() % vectors);
    const uint row = thread_number() / vectors % p.rows;
    const uint matrix = thread_number() / vectors / p.rows;
    if (matrix >= p.matrices) {
        return;
    }
    const uint padded_run = (p.run + 3) / 4 * 4;
    const uint depth = row / padded_run * p.run + row % padded_run;
    const uint start =
        matrix * p.columns * p.channels * p.taps + depth % p.channels * p.channel_stride + depth / p.channels;
    vec4 vector;
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        const bool exists = row % padded_run < p.run && column + i < p.columns;
        vector[i] = exists ? given[start + (column + i) * p.column_stride] : 0;
    }
    arranged[thread_number()] = vector;
}
