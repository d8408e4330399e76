// Turns tiles of 32 by 32 words round in shared memory, so that both the reads and the writes run along rows.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// Of the source, whose rows become the result's columns.
#define MORE_PARAMETERS uint offset; uint rows; uint columns; uint from_stride; uint to_stride;
#include "walk.glsl"

layout(binding = 1) readonly buffer X { uint xs[]; };
layout(binding = 2) writeonly buffer Y { uint ys[]; };

const uint SIDE = 32;

// The spare word spreads a column over all banks.
shared uint tile[SIDE][SIDE + 1];

void main() {
    // The walk goes over tiles: their places in the source and in the result, and their first row and column.
    const Places at = places_of(group_number());
    const bool exists = group_number() < p.count;
    const uint rows = exists ? p.rows - at.more.x : 0;
    const uint columns = p.columns - at.more.y;
    const uint along = gl_LocalInvocationID.x;
    [[unroll]] for (uint i = 0; i < SIDE; i += gl_WorkGroupSize.y) {
        const uint row = i + gl_LocalInvocationID.y;
        if (row < rows && along < columns) {
            tile[row][along] = xs[p.offset + at.first.x + row * p.from_stride + along];
        }
    }
    barrier();
    [[unroll]] for (uint i = 0; i < SIDE; i += gl_WorkGroupSize.y) {
        const uint column = i + gl_LocalInvocationID.y;
        if (along < rows && column < columns) {
            ys[at.first.y + column * p.to_stride + along] = tile[along][column];
        }
    }
}
