// What the shaders of products and convolutions share: their operands, and what happens to a finished sum.
// layers/layer.hpp explains the parameters.

// Whether four neighbouring elements are one aligned vector, in the input, and in the result, bias and residual.
layout(constant_id = 3) const bool READS_VECTORS = true;
layout(constant_id = 4) const bool WRITES_VECTORS = true;

struct Layer {
    vec4 epilogue[3];
    ivec4 in_size, out_size, taps, stride, dilation, pad;
    uvec4 parts[3];
    uint axis_count, batches, rows, columns;
    uint x_row, x_step, run, first_tile;
    uint y_row, y_batch, bias_batch, has_bias;
    uint residual_row, residual_column;
    float residual_factor;
    uint multiplier;
    uint quads, quads_per_split, splits, y_split;
    uint weight_line, weight_panel, x_start, residual_start;
    uint rows_per_factor;
};

PARAMETERS {
    Layer given;
    uvec4 axes[7];
};

// Read once, before any branch: a driver on the CPU would read them for each thread otherwise.
Layer p = given;

layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer XVectors { vec4 x_vectors[]; };
layout(binding = 2) readonly buffer Weights { uvec4 weights[]; };
layout(binding = 3) readonly buffer Bias { float bias[]; };
layout(binding = 3) readonly buffer BiasVectors { vec4 bias_vectors[]; };
layout(binding = 4) readonly buffer Residual { float residual[]; };
layout(binding = 4) readonly buffer ResidualVectors { vec4 residual_vectors[]; };
layout(binding = 5) writeonly buffer Y { float y[]; };
layout(binding = 5) writeonly buffer YVectors { vec4 y_vectors[]; };

#include "epilogue.glsl"

uint divide_up(uint count, uint divisor) {
    return (count + divisor - 1) / divisor;
}

// Takes the lowest digit off a number.
uint take_digit(inout uint number, uint base) {
    const uint rest = number / base;
    const uint digit = number - rest * base;
    number = rest;
    return digit;
}

// x, y, z and the image of a pixel of the result.
ivec4 place_of(uint pixel) {
    const uint across = take_digit(pixel, p.out_size.x);
    const uint down = take_digit(pixel, p.out_size.y);
    const uint through = take_digit(pixel, p.out_size.z);
    return ivec4(across, down, through, pixel);
}

// Where the operands of one product start.
struct Starts {
    uint x, quad, bias, residual, y;
};

// For a layer without batches.
Starts first_starts() {
    return Starts(p.x_start, 0, 0, p.residual_start, 0);
}

// `batch` is below `batches`, so its digits end with the axes. With a loop over `axis_count`, Mesa 22's lavapipe
// compiles some pipelines again at every dispatch.
Starts starts_of(uint batch, uint split) {
    Starts starts = Starts(p.x_start, 0, batch * p.bias_batch, p.residual_start, batch * p.y_batch + split * p.y_split);
    for (uint i = 0; batch != 0; ++i) {
        const uvec4 axis = axes[i];
        const uint position = take_digit(batch, axis.x);
        starts.x += position * axis.y;
        starts.quad += position * axis.z;
        starts.residual += position * axis.w;
    }
    return starts;
}

// Four columns, of which the last repeats where the row ends.
uvec4 columns_from(uint column) {
    return min(column + uvec4(0, 1, 2, 3), p.columns - 1);
}

#define GATHER(buffer, at) vec4(buffer[at.x], buffer[at.y], buffer[at.z], buffer[at.w])

vec4 read_bias(Starts starts, uint column) {
    if (p.has_bias == 0 || column >= p.columns) {
        return vec4(0);
    }
    const uvec4 at = starts.bias + columns_from(column);
    return WRITES_VECTORS ? bias_vectors[at.x / 4] : GATHER(bias, at);
}

vec4 read_residual(Starts starts, uint row, uint column) {
    const uvec4 at = starts.residual + row * p.residual_row + columns_from(column) * p.residual_column;
    return p.residual_factor * (WRITES_VECTORS ? residual_vectors[at.x / 4] : GATHER(residual, at));
}

// The sum has its bias already. The row and the first of the columns exist.
void finish(Starts starts, uint row, uint column, vec4 sum) {
    const vec4 result = apply_epilogue(sum, USES_RESIDUAL ? read_residual(starts, row, column) : vec4(0));
    const uint at = starts.y + row * p.y_row + column;
    if (WRITES_VECTORS) {
        y_vectors[at / 4] = result;
    } else {
        y[at] = result.x;
        if (column + 1 < p.columns) y[at + 1] = result.y;
        if (column + 2 < p.columns) y[at + 2] = result.z;
        if (column + 3 < p.columns) y[at + 3] = result.w;
    }
}
