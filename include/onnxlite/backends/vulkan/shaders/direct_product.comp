// A product or convolution whose threads read their operands themselves: for few rows or few columns, where a shared
// tile would be used once. The threads along y take turns at the quads of one sum.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "product.glsl"

const uint SLICES = gl_WorkGroupSize.y;
const uint SUMS = ROWS * VECTORS;

shared vec4 slice_sums[SLICES > 1 ? SUMS * SLICES * gl_WorkGroupSize.x : 1];

ivec4 origins[ROWS];
vec4 sums[SUMS];

// `spacing` lies between a thread's vectors.
void multiply_quad(uint quad, ivec4 cursor, uint first_vector, uint spacing) {
    vec4 b[4 * VECTORS];
    [[unroll]] for (uint i = 0; i < LINES_PER_QUAD * VECTORS; ++i) {
        const uvec4 words =
            read_weights(quad * LINES_PER_QUAD + i % LINES_PER_QUAD, first_vector + i / LINES_PER_QUAD * spacing);
        if (HAS_HALF_WEIGHTS) {
            b[2 * i] = widen(words.xy);
            b[2 * i + 1] = widen(words.zw);
        } else {
            b[i] = uintBitsToFloat(words);
        }
    }
    const ivec4 shift = shift_of(cursor);
    [[unroll]] for (uint r = 0; r < ROWS; ++r) {
        const vec4 a = read_input(origins[r] + shift, cursor);
        [[unroll]] for (uint i = 0; i < 4 * VECTORS; ++i) {
            sums[r * VECTORS + i / 4] += a[i % 4] * b[i];
        }
    }
}

uint slice_index(uint sum, uint slice) {
    return (sum * SLICES + slice) * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
}

// The first slice gets the total.
void add_slices() {
    [[unroll]] for (uint i = 0; i < SUMS; ++i) slice_sums[slice_index(i, gl_LocalInvocationID.y)] = sums[i];
    barrier();
    if (gl_LocalInvocationID.y == 0) {
        for (uint slice = 1; slice < SLICES; ++slice) {
            [[unroll]] for (uint i = 0; i < SUMS; ++i) sums[i] += slice_sums[slice_index(i, slice)];
        }
    }
}

void main() {
    // The groups of a convolution lie side by side in a pixel, so neighbouring threads take neighbouring ones.
    uint thread = thread_number();
    const uint spacing = divide_up(p.columns, 4 * VECTORS);
    const uint first_vector = take_digit(thread, spacing);
    const uint batch = take_digit(thread, p.batches);
    const uint first_row = take_digit(thread, divide_up(p.rows, ROWS)) * ROWS;
    const uint split = thread;
    const Starts starts = starts_of(batch, split);
    [[unroll]] for (uint r = 0; r < ROWS; ++r) origins[r] = origin_of(starts, first_row + r);
    [[unroll]] for (uint i = 0; i < SUMS; ++i) sums[i] = vec4(0);

    // A surplus thread has no quads, but must reach the barrier.
    const uint first = split * p.quads_per_split + gl_LocalInvocationID.y;
    const uint end = split < p.splits ? min((split + 1) * p.quads_per_split, p.quads) : 0;
    const ivec4 step = cursor_at(SLICES);
    ivec4 cursor = cursor_at(first);
    for (uint quad = first; quad < end; quad += SLICES) {
        multiply_quad(starts.quad + quad, cursor, first_vector, spacing);
        cursor = advance(cursor, step);
    }
    if (SLICES > 1) {
        add_slices();
    }
    if (split >= p.splits || gl_LocalInvocationID.y != 0) {
        return;
    }
    [[unroll]] for (uint v = 0; v < VECTORS; ++v) {
        const uint column = 4 * (first_vector + v * spacing);
        const vec4 term = read_bias(starts, column);
        [[unroll]] for (uint r = 0; r < ROWS; ++r) {
            if (column < p.columns && first_row + r < p.rows) {
                finish(starts, first_row + r, column, sums[r * VECTORS + v] + term);
            }
        }
    }
}
