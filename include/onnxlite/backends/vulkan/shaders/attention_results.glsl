// How an attention turns sums into results. Its parameters are `AttentionParameters` of attention/attend.hpp.

PARAMETERS {
    uvec4 q, k, v, y, masks[2];  // The strides of a batch, a head, a row and a column.
    uint heads, queries, depth, value_depth;
    uint group, key_repeat, value_repeat;
    uint row_tiles, slices, splits, count;
    int first_position, left_window, right_window, visible_keys;
    float scale, softcap, first_fill, second_fill;
    uint zeroed_rows;
    bool has_spans, has_sinks;
} p;

// In the order of `ZeroedRows`.
const uint ZEROES_NONE = 0, ZEROES_UNDEFINED = 2;

// The highest score starts here and not at minus infinity, so that no difference of two is NaN.
#define LOWEST uintBitsToFloat(0xFF7FFFFFu)

uint offset_in(uvec4 strides, uint batch, uint head, uint row) {
    return batch * strides.x + head * strides.y + row * strides.z;
}

// One row of one split has its weighted values, then its highest score, then the sum of its weights.
uint part_at(uint batch, uint head, uint query, uint split) {
    return (((batch * p.heads + head) * p.queries + query) * p.splits + split) * (p.value_depth + 2);
}

float normalized(float weighted, float total) {
    const bool is_zeroed =
        total == 0 ? p.zeroed_rows != ZEROES_NONE : isnan(total) && p.zeroed_rows == ZEROES_UNDEFINED;
    return is_zeroed ? 0 : total == 0 ? uintBitsToFloat(0x7FC00000u) : weighted / total;
}
