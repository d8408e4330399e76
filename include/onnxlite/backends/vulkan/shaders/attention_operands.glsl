// How an attention reads its operands and writes its results. A row is one head of one query. The rows of a workgroup
// belong to one head of the keys, so each key is read once for its whole group.
#include "attention_results.glsl"
#include "functions.glsl"

// In the order of `RowForm` and of `MaskKind`.
const uint SCALARS = 0, VECTORS = 1, HALVES = 2;
const uint NO_MASK = 0, ADD = 1, FILL_WHERE_TRUE = 3;

layout(constant_id = 3) const uint Q_FORM = SCALARS;
layout(constant_id = 4) const uint K_FORM = SCALARS;
layout(constant_id = 5) const uint V_FORM = SCALARS;
layout(constant_id = 6) const uint FIRST_MASK = NO_MASK;
layout(constant_id = 7) const uint SECOND_MASK = NO_MASK;
layout(constant_id = 8) const bool IS_CAPPED = false;
layout(constant_id = 9) const bool HAS_SINKS = false;
layout(constant_id = 10) const uint QUADS = 1;  // Of four columns, in a key.

#define EACH(index, count) [[unroll]] for (uint index = 0; index < count; ++index)

// Declares an operand in each form, and a function that reads four columns of a row. It gives zeros beyond `depth`.
#define OPERAND(number, name, FORM)                                                                    \
    layout(binding = number) readonly buffer name##_as_scalars { float name##_scalars[]; };            \
    layout(binding = number) readonly buffer name##_as_vectors { vec4 name##_vectors[]; };             \
    layout(binding = number) readonly buffer name##_as_halves { uvec2 name##_halves[]; };              \
    vec4 read_##name(uint row, uint column, uint depth) {                                              \
        if (FORM == VECTORS) return name##_vectors[(row + column) / 4];                                \
        if (FORM == HALVES) {                                                                          \
            const uvec2 words = name##_halves[(row + column) / 4];                                     \
            return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y));                             \
        }                                                                                              \
        const uvec4 columns = column + uvec4(0, 1, 2, 3);                                              \
        const uvec4 at = row + min(columns, depth - 1) * p.name.w;                                     \
        return mix(vec4(0), vec4(name##_scalars[at.x], name##_scalars[at.y], name##_scalars[at.z],     \
                                 name##_scalars[at.w]), lessThan(columns, uvec4(depth)));              \
    }

OPERAND(1, q, Q_FORM)
OPERAND(2, k, K_FORM)
OPERAND(3, v, V_FORM)
layout(binding = 4) readonly buffer FirstMask { uint first_mask[]; };
layout(binding = 5) readonly buffer SecondMask { uint second_mask[]; };
layout(binding = 6) readonly buffer Sinks { float sinks[]; };
layout(binding = 7) readonly buffer Spans { ivec2 spans[]; };  // A `KeySpan` for each batch.
layout(binding = 8) writeonly buffer Y { float y[]; };         // Or the parts, if the keys are split.

// What a workgroup does. The keys and the values of its head start at `k` and `v`.
struct Task {
    uint batch, first_head, first_row, slice, split, k, v;
    ivec2 span;
};

struct Row {
    uint head, query;
    uvec2 keys;  // The first that it sees, and one past the last.
    bool exists;
};

Task find_task(uint tile_rows) {
    Task task;
    uint rest = group_number();
    task.split = rest % p.splits;
    rest /= p.splits;
    task.slice = rest % p.slices;
    rest /= p.slices;
    // Late queries see the most keys, so they start first.
    task.first_row = (p.row_tiles - 1 - rest % p.row_tiles) * tile_rows;
    rest = rest / p.row_tiles * p.group;
    task.first_head = rest % p.heads;
    task.batch = rest / p.heads;
    task.k = offset_in(p.k, task.batch, task.first_head / p.key_repeat, 0);
    task.v = offset_in(p.v, task.batch, task.first_head / p.value_repeat, 0);
    task.span = spans[task.batch];
    return task;
}

// The last row stands in for those beyond it.
Row find_row(Task task, uint index) {
    const uint row = min(task.first_row + index, p.group * p.queries - 1);
    const int position = task.span.x + int(row / p.group);
    const int last = clamp(position + p.right_window + 1, 0, task.span.y);
    return Row(task.first_head + row % p.group, row / p.group, uvec2(clamp(position - p.left_window, 0, last), last),
               row == task.first_row + index);
}

// This split's share of the keys that any of the rows sees, in whole tiles.
uvec2 keys_of_task(Task task, uint tile_rows, uint tile_keys) {
    const uint first = find_row(task, 0).keys.x;
    const uint last = find_row(task, tile_rows - 1).keys.y;
    const uint round = p.splits * tile_keys;
    const uint share = (last - first + round - 1) / round * tile_keys;
    return min(first + share * uvec2(task.split, task.split + 1), last);
}

// The highest score and the sum of the weights, before any key. A sink is a key whose value is zero.
vec2 first_state(Task task, Row row) {
    if (!HAS_SINKS || task.split != 0) return vec2(LOWEST, 0);
    const float highest = max(sinks[row.head], LOWEST);
    return vec2(highest, exp(sinks[row.head] - highest));
}

vec4 apply_mask(uint kind, uvec4 words, float fill, vec4 scores) {
    if (kind == ADD) return scores + uintBitsToFloat(words);
    return mix(scores, vec4(fill), equal(notEqual(words, uvec4(0)), bvec4(kind == FILL_WHERE_TRUE)));
}

// The scores of four keys, from their products with a row.
vec4 scores_of(Task task, Row row, uvec4 keys, vec4 products) {
    vec4 scores = products * p.scale;
    if (IS_CAPPED) scores = p.softcap * hyperbolic_tangent(scores / p.softcap);
    // A mask may end where the visible keys do.
    const uvec4 columns = min(keys, max(row.keys.y, 1) - 1);
    if (FIRST_MASK != NO_MASK) {
        const uvec4 at = offset_in(p.masks[0], task.batch, row.head, row.query) + columns * p.masks[0].w;
        const uvec4 words = uvec4(first_mask[at.x], first_mask[at.y], first_mask[at.z], first_mask[at.w]);
        scores = apply_mask(FIRST_MASK, words, p.first_fill, scores);
    }
    if (SECOND_MASK != NO_MASK) {
        const uvec4 at = offset_in(p.masks[1], task.batch, row.head, row.query) + columns * p.masks[1].w;
        const uvec4 words = uvec4(second_mask[at.x], second_mask[at.y], second_mask[at.z], second_mask[at.w]);
        scores = apply_mask(SECOND_MASK, words, p.second_fill, scores);
    }
    // A key before the first wraps around.
    return mix(vec4(-INFINITY), scores, lessThan(keys - row.keys.x, uvec4(row.keys.y - row.keys.x)));
}

float highest_of(vec4 scores) {
    return max(max(scores.x, scores.y), max(scores.z, scores.w));
}

void write_columns(Task task, Row row, uint column, vec4 weighted, float highest, float total) {
    if (!row.exists) return;
    const bool is_part = p.splits > 1;
    const uint start = mix(offset_in(p.y, task.batch, row.head, row.query),
                           part_at(task.batch, row.head, row.query, task.split), is_part);
    EACH(i, 4) {
        const float result = mix(normalized(weighted[i], total), weighted[i], is_part);
        if (column + i < p.value_depth) y[start + column + i] = result;
    }
    if (all(bvec2(is_part, column == 0))) {
        y[start + p.value_depth] = highest;
        y[start + p.value_depth + 1] = total;
    }
}
