// Attention for a driver that computes on the CPU. A thread keeps one row to itself, and all threads read the same key
// at the same time: such a driver then loads it once, where it would otherwise gather it lane by lane.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "attention_operands.glsl"

layout(constant_id = 9) const uint QUADS = 1;  // Of four columns, in a key and in a value.
layout(constant_id = 10) const uint VALUE_QUADS = 1;

#define EACH(index, count) [[unroll]] for (uint index = 0; index < count; ++index)

void main() {
    if (group_number() >= p.count) return;
    const Task task = find_task(gl_WorkGroupSize.x);
    const Row row = find_row(task, gl_LocalInvocationID.x);
    const vec2 state = first_state(task, row);
    float highest = state.x;
    float total = state.y;
    vec4 query[QUADS];
    vec4 sums[VALUE_QUADS];
    EACH(i, QUADS) query[i] = read_q(offset_in(p.q, task.batch, row.head, row.query), 4 * i, p.depth);
    EACH(i, VALUE_QUADS) sums[i] = vec4(0);

    const uvec2 keys = keys_of_task(task, gl_WorkGroupSize.x, 1);
    for (uint key = keys.x; key < keys.y; ++key) {
        vec4 products = vec4(0);
        EACH(i, QUADS) products += query[i] * read_k(task.k + key * p.k.z, 4 * i, p.depth);
        const float score = scores_of(task, row, uvec4(key), vec4(dot(products, vec4(1)))).x;
        const float top = max(highest, score);
        const float decay = exp(highest - top);
        const float weight = exp(score - top);
        highest = top;
        total = total * decay + weight;
        EACH(i, VALUE_QUADS) sums[i] = sums[i] * decay + weight * read_v(task.v + key * p.v.z, 4 * i, p.value_depth);
    }
    // One copy of the stores compiles much sooner.
    [[dont_unroll]] for (uint i = 0; i < VALUE_QUADS; ++i) write_columns(task, row, 4 * i, sums[i], highest, total);
}
