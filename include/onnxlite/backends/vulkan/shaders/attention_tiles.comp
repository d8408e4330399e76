// Attention with an online softmax: scores exist for one tile of keys at a time, and never leave the workgroup.
//
// A team is a line of threads, its lanes, that share ROWS rows. For the scores, a lane takes four keys of the tile. For
// the values, it takes four columns of each chunk. Any depth passes through shared memory a chunk at a time.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "attention_operands.glsl"

layout(constant_id = 11) const uint VALUE_CHUNKS = 1;  // In one slice of the values.
layout(constant_id = 12) const uint ROWS = 1;

const uint LANES = gl_WorkGroupSize.x;
const uint TEAMS = gl_WorkGroupSize.y;
const uint SIDE = 4 * LANES;  // The keys of a tile, and the columns of a chunk.
const uint STRIDE = LANES + 1;  // So that the lines of neighbouring keys start in different banks.

shared vec4 tile[SIDE * STRIDE];           // A chunk of the keys or of the values.
shared vec4 lines[ROWS * TEAMS * STRIDE];  // For each row, a chunk of its query, or its weights.
shared float shares[ROWS * TEAMS * LANES];  // For each row, what each lane adds to its highest score or to its total.

#define LANE gl_LocalInvocationID.x
#define TEAM gl_LocalInvocationID.y

Task task;
Row rows[ROWS];
float highest[ROWS];
float totals[ROWS];  // Of this lane's keys.
vec4 sums[ROWS * VALUE_CHUNKS];

uint line_of(uint row) {
    return row * TEAMS + TEAM;
}

// Keys from `end` on may hold anything, so they become zeros.
void load_tile(bool of_values, uint first, uint end, uint column) {
    const uint depth = of_values ? p.value_depth : p.depth;
    EACH(i, SIDE / TEAMS) {
        const uint key = first + line_of(i);
        vec4 part = vec4(0);
        if (key < end && column < depth) {
            part = of_values ? read_v(task.v + key * p.v.z, column, depth) : read_k(task.k + key * p.k.z, column, depth);
        }
        tile[line_of(i) * STRIDE + LANE] = part;
    }
}

void load_queries(uint column) {
    EACH(r, ROWS) {
        const uint start = offset_in(p.q, task.batch, rows[r].head, rows[r].query);
        lines[line_of(r) * STRIDE + LANE] = column < p.depth ? read_q(start, column, p.depth) : vec4(0);
    }
}

float add_products(vec4 a, vec4 b, float sum) {
    return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}

void multiply_keys(uint first, uint end, out vec4 products[ROWS]) {
    EACH(r, ROWS) products[r] = vec4(0);
    for (uint chunk = 0; chunk < QUADS; chunk += LANES) {
        load_queries(4 * (chunk + LANE));
        load_tile(false, first, end, 4 * (chunk + LANE));
        barrier();
        const uint quads = min(LANES, QUADS - chunk);
        for (uint quad = 0; quad < quads; ++quad) {
            EACH(j, 4) {
                const vec4 key = tile[(j * LANES + LANE) * STRIDE + quad];
                EACH(r, ROWS) products[r][j] = add_products(lines[line_of(r) * STRIDE + quad], key, products[r][j]);
            }
        }
        barrier();
    }
}

// Leaves the weights in `lines`, and scales what earlier tiles have added to match them.
void weigh(uint first, vec4 scores[ROWS]) {
    EACH(r, ROWS) {
        scores[r] = scores_of(task, rows[r], first + LANE + LANES * uvec4(0, 1, 2, 3), scores[r]);
        shares[line_of(r) * LANES + LANE] = highest_of(scores[r]);
    }
    barrier();
    EACH(r, ROWS) {
        float top = highest[r];
        for (uint lane = 0; lane < LANES; ++lane) top = max(top, shares[line_of(r) * LANES + lane]);
        const float decay = exp(highest[r] - top);
        const vec4 weights = exp(scores[r] - top);
        highest[r] = top;
        totals[r] = totals[r] * decay + dot(weights, vec4(1));
        EACH(chunk, VALUE_CHUNKS) sums[r * VALUE_CHUNKS + chunk] *= decay;
        lines[line_of(r) * STRIDE + LANE] = weights;
    }
}

uint value_column(uint chunk) {
    return (task.slice * VALUE_CHUNKS + chunk) * SIDE + 4 * LANE;
}

void add_values(uint first, uint end) {
    EACH(chunk, VALUE_CHUNKS) {
        load_tile(true, first, end, value_column(chunk));
        barrier();
        const uint lanes = min(LANES, end - first);
        for (uint lane = 0; lane < lanes; ++lane) {
            EACH(j, 4) {
                const vec4 value = tile[(j * LANES + lane) * STRIDE + LANE];
                EACH(r, ROWS) sums[r * VALUE_CHUNKS + chunk] += lines[line_of(r) * STRIDE + lane][j] * value;
            }
        }
        barrier();
    }
}

void write_rows() {
    EACH(r, ROWS) shares[line_of(r) * LANES + LANE] = totals[r];
    barrier();
    EACH(r, ROWS) {
        float total = 0;
        for (uint lane = 0; lane < LANES; ++lane) total += shares[line_of(r) * LANES + lane];
        EACH(chunk, VALUE_CHUNKS) {
            write_columns(task, rows[r], value_column(chunk), sums[r * VALUE_CHUNKS + chunk], highest[r], total);
        }
    }
}

void main() {
    if (group_number() >= p.count) return;
    task = find_task(ROWS * TEAMS);
    EACH(r, ROWS) {
        rows[r] = find_row(task, line_of(r));
        const vec2 state = first_state(task, rows[r]);
        highest[r] = state.x;
        totals[r] = LANE == 0 ? state.y : 0;
        EACH(chunk, VALUE_CHUNKS) sums[r * VALUE_CHUNKS + chunk] = vec4(0);
    }
    const uvec2 keys = keys_of_task(task, ROWS * TEAMS, SIDE);
    for (uint first = keys.x; first < keys.y; first += SIDE) {
        vec4 products[ROWS];
        multiply_keys(first, keys.y, products);
        weigh(first, products);
        add_values(first, keys.y);
    }
    write_rows();
}
