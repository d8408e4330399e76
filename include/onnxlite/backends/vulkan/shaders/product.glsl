// How a product reads its operands. It walks its depth in quads of four elements, and a row of a convolution is the
// window of one pixel.
#include "layer.glsl"

layout(constant_id = 5) const bool HAS_WINDOW = false;
layout(constant_id = 6) const bool HAS_HALF_WEIGHTS = false;

// Each thread sums ROWS by VECTORS vectors of four columns.
layout(constant_id = 7) const uint ROWS = 4;
layout(constant_id = 8) const uint VECTORS = 1;

// The first tap of a row's window, and its index in the input. Rows past the end repeat the last one.
ivec4 origin_of(Starts starts, uint row) {
    row = min(row, p.rows - 1);
    if (!HAS_WINDOW) {
        return ivec4(0, 0, 0, starts.x + row * p.x_row);
    }
    const ivec4 place = place_of(row);
    const ivec3 tap = place.xyz * p.stride.xyz - p.pad.xyz;
    return ivec4(tap, int(starts.x) + ((place.w * p.in_size.z + tap.z) * p.in_size.y + tap.y) * p.in_size.x + tap.x);
}

// A quad's tap in x, y and z, and in w its number within the run there.
ivec4 cursor_at(uint quad) {
    if (!HAS_WINDOW) {
        return ivec4(0, 0, 0, quad);
    }
    const uint within = take_digit(quad, p.taps.w);
    const uint across = take_digit(quad, p.taps.x);
    const uint down = take_digit(quad, p.taps.y);
    return ivec4(across, down, quad, within);
}

// Adding with carries keeps divisions out of the loop.
ivec4 advance(ivec4 cursor, ivec4 step) {
    cursor += step;
    if (HAS_WINDOW) {
        const ivec4 taps = p.taps;
        cursor.wx += ivec2(-taps.w, 1) * int(cursor.w >= taps.w);
        cursor.xy += ivec2(-taps.x, 1) * int(cursor.x >= taps.x);
        cursor.yz += ivec2(-taps.y, 1) * int(cursor.y >= taps.y);
    }
    return cursor;
}

// What a cursor adds to every origin.
ivec4 shift_of(ivec4 cursor) {
    if (!HAS_WINDOW) {
        return ivec4(0, 0, 0, 4 * cursor.w * (READS_VECTORS ? 1 : p.x_step));
    }
    const ivec3 tap = cursor.xyz * p.dilation.xyz + ivec3(4 * cursor.w, 0, 0);
    return ivec4(tap, (tap.z * p.in_size.y + tap.y) * p.in_size.x + tap.x);
}

bool is_inside(ivec3 tap) {
    return !HAS_WINDOW || all(lessThan(uvec3(tap), uvec3(p.in_size.xyz)));
}

// `at` is an origin plus the cursor's shift. Padding, and what follows the end of a run, are zeros.
vec4 read_input(ivec4 at, ivec4 cursor) {
    if (READS_VECTORS) {
        return is_inside(at.xyz) ? x_vectors[uint(at.w) / 4] : vec4(0);
    }
    vec4 quad;
    [[unroll]] for (int i = 0; i < 4; ++i) {
        const bool exists = 4 * cursor.w + i < p.run && is_inside(at.xyz + ivec3(i, 0, 0));
        quad[i] = exists ? x[at.w + i * p.x_step] : 0;
    }
    return quad;
}

// A line of the weights has one row of floats, or two of float16. Vectors past the end repeat the last one.
const uint LINES_PER_QUAD = HAS_HALF_WEIGHTS ? 2 : 4;

uvec4 read_weights(uint line, uint vector) {
    const uint vectors = (p.columns + 3) / 4;
    return weights[line * vectors + min(vector, vectors - 1)];
}

vec4 widen(uvec2 halves) {
    return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
}
