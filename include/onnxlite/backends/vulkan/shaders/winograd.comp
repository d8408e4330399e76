// The transforms of Winograd's F(2x2, 3x3), before and after its 16 products. A thread takes four channels of a tile.
// The products' operands are `[16][rows][columns]`, for the tiles from `first_tile` on.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "layer.glsl"

layout(constant_id = 5) const bool IS_OUTPUT = false;

// `corner` has x, y and the image of the tile's first pixel in the result.
void transform_input(ivec3 corner, uint column, uint at, uint spacing) {
    vec4 lines[4][4];
    [[unroll]] for (int down = 0; down < 4; ++down) {
        vec4 d[4];
        [[unroll]] for (int across = 0; across < 4; ++across) {
            const uvec2 pixel = uvec2(corner.xy + ivec2(across, down) - p.pad.xy);
            const uint index = (corner.z * p.in_size.y + pixel.y) * p.in_size.x + pixel.x;
            const bool is_inside = all(lessThan(pixel, uvec2(p.in_size.xy)));
            d[across] = is_inside ? x_vectors[(p.x_start + index * p.x_row + column) / 4] : vec4(0);
        }
        lines[down] = vec4[](d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]);
    }
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        y_vectors[at + i * spacing] = lines[0][i] - lines[2][i];
        y_vectors[at + (i + 4) * spacing] = lines[1][i] + lines[2][i];
        y_vectors[at + (i + 8) * spacing] = lines[2][i] - lines[1][i];
        y_vectors[at + (i + 12) * spacing] = lines[1][i] - lines[3][i];
    }
}

void transform_output(ivec3 corner, uint column, uint at, uint spacing) {
    vec4 lines[4][2];
    [[unroll]] for (uint down = 0; down < 4; ++down) {
        vec4 m[4];
        [[unroll]] for (uint i = 0; i < 4; ++i) m[i] = x_vectors[at + (4 * down + i) * spacing];
        lines[down] = vec4[](m[0] + m[1] + m[2], m[1] - m[2] - m[3]);
    }
    const Starts starts = first_starts();
    const vec4 term = read_bias(starts, column);
    [[unroll]] for (int i = 0; i < 4; ++i) {
        const int across = i % 2;
        const ivec2 pixel = corner.xy + ivec2(across, i / 2);
        const vec4 sum = i < 2 ? lines[0][across] + lines[1][across] + lines[2][across]
                               : lines[1][across] - lines[2][across] - lines[3][across];
        if (all(lessThan(pixel, p.out_size.xy))) {
            finish(starts, (corner.z * p.out_size.y + pixel.y) * p.out_size.x + pixel.x, column, sum + term);
        }
    }
}

void main() {
    const uint vectors = p.columns / 4;
    uint tile = thread_number();
    const uint column = 4 * take_digit(tile, vectors);
    if (tile >= p.rows) {
        return;
    }
    tile += p.first_tile;
    const uint across = 2 * take_digit(tile, divide_up(p.out_size.x, 2));
    const uint down = 2 * take_digit(tile, divide_up(p.out_size.y, 2));
    if (IS_OUTPUT) {
        transform_output(ivec3(across, down, tile), column, thread_number(), p.rows * vectors);
    } else {
        transform_input(ivec3(across, down, tile), column, thread_number(), p.rows * vectors);
    }
}
