// How a product reads its operands. It walks its depth in quads of four elements, and a row of a convolution is the
// window of one pixel.
#include "layer.glsl"

layout(constant_id = 5) const bool HAS_WINDOW = false;
layout(constant_id = 6) const bool HAS_HALF_WEIGHTS = false;

// Each thread sums ROWS by VECTORS vectors of four columns.
layout(constant_id = 7) const uint ROWS = 4;
layout(constant_id = 8) const uint VECTORS = 1;

// A product that reads vectors and has no window may have one of these.
layout(constant_id = 9) const uint FURTHER_PARTS = 0;
layout(constant_id = 10) const bool HAS_FACTORS = false;

layout(binding = 6) readonly buffer SecondPart { vec4 second_part[]; };
layout(binding = 6) readonly buffer Factors { vec4 factors[]; };
layout(binding = 7) readonly buffer ThirdPart { vec4 third_part[]; };
layout(binding = 8) readonly buffer FourthPart { vec4 fourth_part[]; };

// The first tap of a row's window, and its index in the input. Without a window, x is the row and y the start of
// its factors. Rows past the end repeat the last one.
ivec4 origin_of(Starts starts, uint row) {
    row = min(row, p.rows - 1);
    if (!HAS_WINDOW) {
        return ivec4(row, HAS_FACTORS ? row / p.rows_per_factor * p.quads : 0, 0, starts.x + row * p.x_row);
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

#define READ_PART(index, buffer) \
    if (FURTHER_PARTS > index && quad >= p.parts[index].x) \
        return buffer[quad - p.parts[index].x + p.parts[index].y + at.x * p.parts[index].z]

vec4 read_vector(ivec4 at, uint quad) {
    READ_PART(2, fourth_part);
    READ_PART(1, third_part);
    READ_PART(0, second_part);
    const vec4 vector = x_vectors[uint(at.w) / 4];
    return HAS_FACTORS ? vector * factors[at.y + quad] : vector;
}

// `at` is an origin plus the cursor's shift. Padding, and what follows the end of a run, are zeros.
vec4 read_input(ivec4 at, ivec4 cursor) {
    if (READS_VECTORS) {
        return is_inside(at.xyz) ? read_vector(at, cursor.w) : vec4(0);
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
const uint PANEL_VECTORS = 8;

uvec4 read_weights(uint line, uint vector) {
    vector = min(vector, (p.columns - 1) / 4);
    return weights[vector / PANEL_VECTORS * p.weight_panel + vector % PANEL_VECTORS + line * p.weight_line];
}

vec4 widen(uvec2 halves) {
    return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
}
