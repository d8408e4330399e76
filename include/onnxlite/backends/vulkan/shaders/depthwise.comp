// A convolution in which each channel of the result reads one channel. A thread computes four channels of a block of
// pixels, and takes the window in blocks of taps, for which it reads each pixel once.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "layer.glsl"

// Along an axis, a block has either all taps, which are then not dilated, or one. With one, STEP is 1.
layout(constant_id = 5) const int PIXELS_X = 1;
layout(constant_id = 6) const int TAPS_X = 1;
layout(constant_id = 7) const int STEP_X = 1;
layout(constant_id = 8) const int PIXELS_Y = 1;
layout(constant_id = 9) const int TAPS_Y = 1;
layout(constant_id = 10) const int STEP_Y = 1;

const int READ_X = (PIXELS_X - 1) * STEP_X + TAPS_X;
const int READ_Y = (PIXELS_Y - 1) * STEP_Y + TAPS_Y;

vec4 sums[PIXELS_Y * PIXELS_X];
vec4 factors[TAPS_Y * TAPS_X];
vec4 pixels[READ_X];  // One line at a time.

vec4 read_pixel(int plane, ivec2 pixel, uvec4 channels) {
    if (any(greaterThanEqual(uvec2(pixel), uvec2(p.in_size.xy)))) {
        return vec4(0);
    }
    const uvec4 at = ((plane * p.in_size.y + pixel.y) * p.in_size.x + pixel.x) * p.x_row + channels;
    return READS_VECTORS ? x_vectors[at.x / 4] : GATHER(x, at);
}

void add_line(int line) {
    [[unroll]] for (int down = 0; down < PIXELS_Y; ++down) {
        const int tap_y = line - down * STEP_Y;
        if (tap_y >= 0 && tap_y < TAPS_Y) {
            [[unroll]] for (int across = 0; across < PIXELS_X; ++across) {
                [[unroll]] for (int tap_x = 0; tap_x < TAPS_X; ++tap_x) {
                    sums[down * PIXELS_X + across] += pixels[across * STEP_X + tap_x] * factors[tap_y * TAPS_X + tap_x];
                }
            }
        }
    }
}

void add_block(int plane, ivec2 corner, int first_tap, uint column, uvec4 channels) {
    [[unroll]] for (int down = 0; down < TAPS_Y; ++down) {
        [[unroll]] for (int across = 0; across < TAPS_X; ++across) {
            const int tap = first_tap + down * p.taps.x + across;
            factors[down * TAPS_X + across] = uintBitsToFloat(weights[tap * p.weight_line + column / 4]);
        }
    }
    const ivec2 spacing = ivec2(TAPS_X > 1 ? 1 : p.stride.x, TAPS_Y > 1 ? 1 : p.stride.y);
    [[unroll]] for (int line = 0; line < READ_Y; ++line) {
        [[unroll]] for (int i = 0; i < READ_X; ++i) {
            pixels[i] = read_pixel(plane, corner + ivec2(i, line) * spacing, channels);
        }
        add_line(line);
    }
}

void main() {
    uint thread = thread_number();
    const uint column = 4 * take_digit(thread, divide_up(p.columns, 4));
    ivec3 first;
    first.x = int(take_digit(thread, divide_up(p.out_size.x, PIXELS_X))) * PIXELS_X;
    first.y = int(take_digit(thread, divide_up(p.out_size.y, PIXELS_Y))) * PIXELS_Y;
    first.z = int(take_digit(thread, p.out_size.z));
    const int image = int(thread);
    if (image >= p.out_size.w) {
        return;
    }
    const Starts starts = first_starts();
    const vec4 term = read_bias(starts, column);
    [[unroll]] for (int i = 0; i < PIXELS_Y * PIXELS_X; ++i) sums[i] = term;

    const uvec4 channels = starts.x + (READS_VECTORS ? uvec4(column) : columns_from(column) / p.multiplier);
    const ivec3 origin = first * p.stride.xyz - p.pad.xyz;
    for (ivec3 tap = ivec3(0); tap.z < p.taps.z;) {
        const ivec3 corner = origin + tap * p.dilation.xyz;
        if (uint(corner.z) < p.in_size.z) {
            const int first_tap = (tap.z * p.taps.y + tap.y) * p.taps.x + tap.x;
            add_block(image * p.in_size.z + corner.z, corner.xy, first_tap, column, channels);
        }
        tap.x += TAPS_X;
        if (tap.x == p.taps.x) tap.xy = ivec2(0, tap.y + TAPS_Y);
        if (tap.y == p.taps.y) tap.yz = ivec2(0, tap.z + 1);
    }

    [[unroll]] for (int down = 0; down < PIXELS_Y; ++down) {
        const int line = (image * p.out_size.z + first.z) * p.out_size.y + first.y + down;
        [[unroll]] for (int across = 0; across < PIXELS_X; ++across) {
            if (first.y + down < p.out_size.y && first.x + across < p.out_size.x) {
                finish(starts, line * p.out_size.x + first.x + across, column, sums[down * PIXELS_X + across]);
            }
        }
    }
}
