// Finishes a product whose depth was split. The input has the sums of each split, laid out as the result.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "layer.glsl"

void main() {
    uint thread = thread_number();
    const uint column = 4 * take_digit(thread, divide_up(p.columns, 4));
    const uint row = take_digit(thread, p.rows);
    if (thread >= p.batches) {
        return;
    }
    const Starts starts = starts_of(thread, 0);
    uvec4 at = starts.y + row * p.y_row + columns_from(column);
    vec4 sum = vec4(0);
    for (uint split = 0; split < p.splits; ++split, at += p.y_split) {
        sum += WRITES_VECTORS ? x_vectors[at.x / 4] : GATHER(x, at);
    }
    finish(starts, row, column, sum + read_bias(starts, column));
}
