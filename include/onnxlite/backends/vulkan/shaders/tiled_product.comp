// A product or convolution whose workgroup shares a tile of each operand. It reads the next tiles into registers
// while it multiplies the present ones. With HALF, it multiplies in float16 and sums no deeper than one tile in that.
// Variants: HALF
#version 450
#extension GL_GOOGLE_include_directive : require
#ifdef HALF
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define Vector f16vec4
#else
#define Vector vec4
#endif
#include "common.glsl"
#include "product.glsl"

const uint QUADS = 4;  // The depth of a tile.
const uint THREADS = gl_WorkGroupSize.x * gl_WorkGroupSize.y;
const uint TILE_ROWS = gl_WorkGroupSize.y * ROWS;
const uint TILE_VECTORS = gl_WorkGroupSize.x * VECTORS;
const uint TILE_WORDS = QUADS * LINES_PER_QUAD * TILE_VECTORS;

// Eight neighbouring threads write four quads of two rows, and this spreads those over all banks.
const uint INPUT_STRIDE = TILE_ROWS + 2;

shared Vector input_tile[QUADS * INPUT_STRIDE];
shared Vector weight_tile[QUADS * 4 * TILE_VECTORS];

// A thread fetches the same quad of several rows, so that it needs one cursor.
const uint INPUT_LOADS = TILE_ROWS * QUADS / THREADS;
const uint WEIGHT_LOADS = (TILE_WORDS + THREADS - 1) / THREADS;

ivec4 origins[INPUT_LOADS];
vec4 next_inputs[INPUT_LOADS];
uvec4 next_weights[WEIGHT_LOADS];
vec4 sums[ROWS * VECTORS];

// Arrays are global, since glslang passes only the first item of one whose size is specialised.
#ifdef HALF
Vector totals[ROWS * VECTORS];
#else
#define totals sums
#endif

uint fetched_row(uint load) {
    return (gl_LocalInvocationIndex + load * THREADS) / QUADS;
}

void fetch(Starts starts, uint quad, uint end, ivec4 cursor, uint first_vector) {
    const ivec4 shift = shift_of(cursor);
    const bool exists = quad + gl_LocalInvocationIndex % QUADS < end;
    [[unroll]] for (uint i = 0; i < INPUT_LOADS; ++i) {
        next_inputs[i] = exists ? read_input(origins[i] + shift, cursor) : vec4(0);
    }
    [[unroll]] for (uint i = 0; i < WEIGHT_LOADS; ++i) {
        const uint word = gl_LocalInvocationIndex + i * THREADS;
        const uint line = quad * LINES_PER_QUAD + word / TILE_VECTORS;
        next_weights[i] = word < TILE_WORDS && line < end * LINES_PER_QUAD
                              ? read_weights(starts.quad * LINES_PER_QUAD + line, first_vector + word % TILE_VECTORS)
                              : uvec4(0);
    }
}

void share() {
    [[unroll]] for (uint i = 0; i < INPUT_LOADS; ++i) {
        input_tile[gl_LocalInvocationIndex % QUADS * INPUT_STRIDE + fetched_row(i)] = Vector(next_inputs[i]);
    }
    [[unroll]] for (uint i = 0; i < WEIGHT_LOADS; ++i) {
        const uint word = gl_LocalInvocationIndex + i * THREADS;
        if (!HAS_HALF_WEIGHTS) {
            weight_tile[word] = Vector(uintBitsToFloat(next_weights[i]));
        } else if (word < TILE_WORDS) {
            const uint at = 2 * word - word % TILE_VECTORS;
            weight_tile[at] = Vector(widen(next_weights[i].xy));
            weight_tile[at + TILE_VECTORS] = Vector(widen(next_weights[i].zw));
        }
    }
}

// A thread's rows and vectors interleave with those of the others, so that neighbours read neighbouring words.
uint own_row(uint r) {
    return gl_LocalInvocationID.y + r * gl_WorkGroupSize.y;
}

uint own_vector(uint v) {
    return gl_LocalInvocationID.x + v * gl_WorkGroupSize.x;
}

void multiply_quad(uint quad) {
    Vector b[4 * VECTORS];
    [[unroll]] for (uint i = 0; i < 4 * VECTORS; ++i) {
        b[i] = weight_tile[(4 * quad + i % 4) * TILE_VECTORS + own_vector(i / 4)];
    }
    [[unroll]] for (uint r = 0; r < ROWS; ++r) {
        const Vector a = input_tile[quad * INPUT_STRIDE + own_row(r)];
        [[unroll]] for (uint i = 0; i < 4 * VECTORS; ++i) {
            totals[r * VECTORS + i / 4] += a[i % 4] * b[i];
        }
    }
}

void multiply_tiles() {
#ifdef HALF
    [[unroll]] for (uint i = 0; i < ROWS * VECTORS; ++i) totals[i] = Vector(0);
    for (uint quad = 0; quad < QUADS; ++quad) multiply_quad(quad);
    [[unroll]] for (uint i = 0; i < ROWS * VECTORS; ++i) sums[i] += vec4(totals[i]);
#else
    for (uint quad = 0; quad < QUADS; ++quad) multiply_quad(quad);
#endif
}

void main() {
    uint group = group_number();
    const uint first_vector = take_digit(group, divide_up(p.columns, 4 * TILE_VECTORS)) * TILE_VECTORS;
    const uint first_row = take_digit(group, divide_up(p.rows, TILE_ROWS)) * TILE_ROWS;
    const uint batch = take_digit(group, p.batches);
    const uint split = group;
    if (split >= p.splits) {
        return;  // The whole workgroup does.
    }
    const Starts starts = starts_of(batch, split);
    [[unroll]] for (uint i = 0; i < INPUT_LOADS; ++i) origins[i] = origin_of(starts, first_row + fetched_row(i));
    [[unroll]] for (uint i = 0; i < ROWS * VECTORS; ++i) sums[i] = vec4(0);

    const uint first = split * p.quads_per_split;
    const uint end = min(first + p.quads_per_split, p.quads);
    const ivec4 step = cursor_at(QUADS);
    ivec4 cursor = cursor_at(first + gl_LocalInvocationIndex % QUADS);
    fetch(starts, first, end, cursor, first_vector);
    for (uint quad = first; quad < end; quad += QUADS) {
        share();
        barrier();
        cursor = advance(cursor, step);
        fetch(starts, quad + QUADS, end, cursor, first_vector);
        multiply_tiles();
        barrier();
    }

    [[unroll]] for (uint v = 0; v < VECTORS; ++v) {
        const uint column = 4 * (first_vector + own_vector(v));
        const vec4 term = read_bias(starts, column);
        [[unroll]] for (uint r = 0; r < ROWS; ++r) {
            if (column < p.columns && first_row + own_row(r) < p.rows) {
                finish(starts, first_row + own_row(r), column, sums[r * VECTORS + v] + term);
            }
        }
    }
}
