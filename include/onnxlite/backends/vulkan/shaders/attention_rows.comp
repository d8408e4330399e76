// Attention for a driver that computes on the CPU, where a barrier is slow and a load costs as much as many
// multiplications. A thread keeps one row to itself. The threads load a part of a key each, and pass them around.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_shuffle : require
#include "common.glsl"
#include "attention_operands.glsl"

layout(constant_id = 11) const uint VALUE_QUADS = 1;

// For loops that run once. Each copy of a load or a store takes long to compile.
#define EACH_IN_TURN(index, count) [[dont_unroll]] for (uint index = 0; index < count; ++index)

#define SHARERS min(gl_SubgroupSize, gl_WorkGroupSize.x)

// The column that this thread loads, when the sharers load the quads from `first` on.
uint own_column(uint first, uint quads) {
    return 4 * min(first + gl_SubgroupInvocationID, quads - 1);
}

float product_with_key(vec4 query[QUADS], uint key) {
    vec4 products = vec4(0);
    vec4 loaded;
    EACH(i, QUADS) {
        if (i % SHARERS == 0) loaded = read_k(key, own_column(i, QUADS), p.depth);
        products += query[i] * subgroupShuffle(loaded, i % SHARERS);
    }
    return dot(products, vec4(1));
}

void add_value(inout vec4 sums[VALUE_QUADS], float decay, float weight, uint value) {
    vec4 loaded;
    EACH(i, VALUE_QUADS) {
        if (i % SHARERS == 0) loaded = read_v(value, own_column(i, VALUE_QUADS), p.value_depth);
        sums[i] = sums[i] * decay + weight * subgroupShuffle(loaded, i % SHARERS);
    }
}

void write_row(Task task, Row row, vec4 sums[VALUE_QUADS], float highest, float total) {
    EACH_IN_TURN(i, VALUE_QUADS) write_columns(task, row, 4 * i, sums[i], highest, total);
}

void main() {
    if (group_number() >= p.count) return;
    const Task task = find_task(gl_WorkGroupSize.x);
    const Row row = find_row(task, gl_LocalInvocationID.x);
    const vec2 state = first_state(task, row);
    float highest = state.x;
    float total = state.y;
    vec4 query[QUADS];
    vec4 sums[VALUE_QUADS];
    EACH_IN_TURN(i, QUADS) query[i] = read_q(offset_in(p.q, task.batch, row.head, row.query), 4 * i, p.depth);
    EACH(i, VALUE_QUADS) sums[i] = vec4(0);

    const uvec2 keys = keys_of_task(task, gl_WorkGroupSize.x, 1);
    for (uint key = keys.x; key < keys.y; ++key) {
        const float score = scores_of(task, row, uvec4(key), vec4(product_with_key(query, task.k + key * p.k.z))).x;
        const float top = max(highest, score);
        const float decay = exp(highest - top);
        const float weight = exp(score - top);
        highest = top;
        total = total * decay + weight;
        add_value(sums, decay, weight, task.v + key * p.v.z);
    }
    write_row(task, row, sums, highest, total);
}
