// The second half of a transposed convolution. A thread gathers four channels of one pixel of the result from the
// taps that reach it. `taps.w` lies between the contributions of two taps.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "layer.glsl"

// A depthwise layer has no first half: the input is its own, and the weights are `[tap][channel]`.
layout(constant_id = 5) const bool SCALES = false;

layout(binding = 2) readonly buffer Factors { float factors[]; };

// The next tap from `tap` on that reaches a position along an axis, and the pixel that it comes from. Past the last one
// the tap is that count.
ivec2 next_overlap(int axis, int position, int tap) {
    const int stride = p.stride[axis];
    for (int distance = position + p.pad[axis] - tap * p.dilation[axis]; tap < p.taps[axis] && distance >= 0;) {
        const int source = int(uint(distance) / uint(stride));
        const int excess = distance - source * stride;
        if (excess == 0 && source < p.in_size[axis]) {
            return ivec2(tap, source);
        }
        const int skipped = p.dilation[axis] == 1 ? max(excess, 1) : 1;
        tap += skipped;
        distance -= skipped * p.dilation[axis];
    }
    return ivec2(p.taps[axis], 0);
}

#define FOR_OVERLAPS(name, axis) \
    for (ivec2 name = next_overlap(axis, place[axis], 0); name.x < p.taps[axis]; \
         name = next_overlap(axis, place[axis], name.x + 1))

void main() {
    uint thread = thread_number();
    const uint column = 4 * take_digit(thread, divide_up(p.columns, 4));
    const uint group = take_digit(thread, p.batches);
    const uint row = thread;
    if (row >= p.rows) {
        return;
    }
    const Starts starts = starts_of(group, 0);
    const ivec4 place = place_of(row);
    const uvec4 channels = columns_from(column);
    vec4 sum = read_bias(starts, column);
    FOR_OVERLAPS(through, 2) FOR_OVERLAPS(down, 1) FOR_OVERLAPS(across, 0) {
        const int pixel = ((place.w * p.in_size.z + through.y) * p.in_size.y + down.y) * p.in_size.x + across.y;
        const int tap = (through.x * p.taps.y + down.x) * p.taps.x + across.x;
        const uvec4 at = starts.x + pixel * p.x_row + tap * p.taps.w + channels;
        const uvec4 factor = tap * p.columns + channels;
        sum += (READS_VECTORS ? x_vectors[at.x / 4] : GATHER(x, at)) * (SCALES ? GATHER(factors, factor) : vec4(1));
    }
    finish(starts, row, column, sum);
}
