// Merges the parts of an attention whose keys were split among workgroups. A thread takes one element of the result.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "attention_results.glsl"

layout(constant_id = 3) const uint SPLITS = 2;

layout(binding = 1) readonly buffer Parts { float parts[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };

void main() {
    if (thread_number() >= p.count) return;
    const uint column = thread_number() % p.value_depth;
    const uint row = thread_number() / p.value_depth;
    const uint query = row % p.queries;
    const uint head = row / p.queries % p.heads;
    const uint batch = row / p.queries / p.heads;

    float highest = LOWEST;
    for (uint split = 0; split < SPLITS; ++split) {
        highest = max(highest, parts[part_at(batch, head, query, split) + p.value_depth]);
    }
    float weighted = 0;
    float total = 0;
    for (uint split = 0; split < SPLITS; ++split) {
        const uint part = part_at(batch, head, query, split);
        const float factor = exp(parts[part + p.value_depth] - highest);
        weighted += factor * parts[part + column];
        total += factor * parts[part + p.value_depth + 1];
    }
    y[offset_in(p.y, batch, head, query) + column] = normalized(weighted, total);
}
