// Y = epilogue(A B + bias), where B is quantised blocks.
//
// A thread decodes its own columns straight into registers, and uses each weight for all its ROWS rows. Neighbouring
// lanes read neighbouring pieces of B, and the same elements of A. The lines of a workgroup share the depth among them,
// so that one row still gives enough threads to use all the bandwidth of the memory.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS {
    vec4 epilogue[3];
    uvec4 panel;
    uint rows, depth, width;
    uint first_column, columns;  // Those of the panels that are bound.
    uint row_tiles, count;
    bool has_bias;
} p;

#include "blocks.glsl"
#include "epilogue.glsl"

layout(constant_id = 7) const uint ROWS = 1;
layout(constant_id = 8) const uint COLUMNS = 1;  // At most 4: they are the components of a sum.
layout(constant_id = 9) const bool HAS_WHOLE_PIECES = true;

layout(binding = 2) readonly buffer AsScalars { float a_scalars[]; };
layout(binding = 2) readonly buffer AsVectors { vec4 a_vectors[]; };
layout(binding = 3) readonly buffer Bias { float bias[]; };
layout(binding = 4) readonly buffer Residual { float residuals[]; };
layout(binding = 5) writeonly buffer Y { float y[]; };

const uint LANES = gl_WorkGroupSize.x;
const uint LINES = gl_WorkGroupSize.y;

shared float parts[LINES > 1 ? LINES * ROWS * COLUMNS * LANES : 1];

#define LANE gl_LocalInvocationID.x
// With one line, the compiler then sees that all threads read the same elements of A.
#define LINE (LINES > 1 ? gl_LocalInvocationID.y : 0)
#define EACH(index, count) [[unroll]] for (uint index = 0; index < count; ++index)

// The last row and the last column stand in for those beyond them.
uint first_row;
uvec4 wanted_columns;
uvec4 columns;
vec4 sums[ROWS];

// Zeros beyond the depth.
vec4 read_a(uint row, uint k) {
    const uint start = min(first_row + row, p.rows - 1) * p.depth;
    if (HAS_WHOLE_PIECES) return a_vectors[start / 4 + k / 4];
    const uvec4 ks = k + uvec4(0, 1, 2, 3);
    const uvec4 at = start + min(ks, p.depth - 1);
    return mix(vec4(0), vec4(a_scalars[at.x], a_scalars[at.y], a_scalars[at.z], a_scalars[at.w]),
               lessThan(ks, uvec4(p.depth)));
}

void add_quad(uint k, vec4 codes[COLUMNS], Factors factors[COLUMNS]) {
    EACH(r, ROWS) {
        const vec4 a = read_a(r, k);
        EACH(c, COLUMNS) {
            if (ROWS == 1) {
                sums[r][c] += factors[c].scale * dot(a, codes[c]);
            } else {
                const vec4 b = factors[c].scale * codes[c];
                sums[r][c] = fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sums[r][c]))));
            }
        }
    }
}

void add_piece(uint piece) {
    uvec4 loaded[COLUMNS];
    Factors factors[COLUMNS];
    EACH(c, COLUMNS) {
        loaded[c] = read_piece(columns[c], piece);
        factors[c] = read_factors(columns[c], piece * PIECE_CODES);
    }
    for (uint word = 0; word < 4; ++word) {
        const uint k = piece * PIECE_CODES + word * WORD_CODES;
        if (BLOCK % PIECE_CODES != 0) {
            EACH(c, COLUMNS) factors[c] = read_factors(columns[c], k);
        }
        EACH(quad, WORD_CODES / 4) {
            vec4 codes[COLUMNS];
            EACH(c, COLUMNS) codes[c] = centred_codes(loaded[c].x, 4 * quad, factors[c]);
            add_quad(k + 4 * quad, codes, factors);
        }
        EACH(c, COLUMNS) loaded[c] = loaded[c].yzwx;
    }
}

uint part_at(uint line, uint row, uint column) {
    return ((row * COLUMNS + column) * LINES + line) * LANES + LANE;
}

vec4 sum_of_lines(uint row) {
    if (LINES == 1) return sums[row];
    vec4 sum = vec4(0);
    for (uint line = 0; line < LINES; ++line) {
        EACH(c, COLUMNS) sum[c] += parts[part_at(line, row, c)];
    }
    return sum;
}

void write_row(uint row, vec4 sum) {
    const uvec4 at = row * p.width + p.first_column + columns;
    vec4 residual = vec4(0);
    EACH(c, COLUMNS) {
        if (p.has_bias) sum[c] += bias[p.first_column + columns[c]];
        if (USES_RESIDUAL) residual[c] = residuals[at[c]];
    }
    sum = apply_epilogue(sum, residual);
    EACH(c, COLUMNS) {
        if (wanted_columns[c] < p.columns) y[at[c]] = sum[c];
    }
}

void main() {
    if (group_number() >= p.count) return;
    // Workgroups that run together then read the same weights.
    first_row = group_number() % p.row_tiles * ROWS;
    wanted_columns = (group_number() / p.row_tiles * COLUMNS + uvec4(0, 1, 2, 3)) * LANES + LANE;
    columns = min(wanted_columns, p.columns - 1);
    EACH(r, ROWS) sums[r] = vec4(0);
    for (uint piece = LINE; piece * PIECE_CODES < p.depth; piece += LINES) add_piece(piece);
    if (LINES > 1) {
        EACH(r, ROWS) EACH(c, COLUMNS) parts[part_at(LINE, r, c)] = sums[r][c];
        barrier();
    }
    const uint rows = min(ROWS, p.rows - first_row);
    for (uint r = LINE; r < rows; r += LINES) write_row(first_row + r, sum_of_lines(r));
}
