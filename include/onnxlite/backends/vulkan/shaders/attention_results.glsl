// How an attention turns sums into results. Its parameters are `AttentionParameters` of attention/attend.hpp.
//
// No branch or loop in these shaders depends on parameters alone. Mesa 22's lavapipe would compile them again at every
// dispatch, with those values built in.

PARAMETERS {
    uvec4 q, k, v, y, masks[2];  // The strides of a batch, a head, a row and a column.
    uint heads, queries, depth, value_depth;
    uint group, key_repeat, value_repeat;
    uint row_tiles, slices, splits, count;
    int left_window, right_window;
    float scale, softcap, first_fill, second_fill;
    bool zeroes_masked_rows, zeroes_undefined_rows;
} p;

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
    const float of_masked_row = mix(uintBitsToFloat(0x7FC00000u), 0, p.zeroes_masked_rows);
    const float quotient = mix(weighted / total, 0, all(bvec2(isnan(total), p.zeroes_undefined_rows)));
    return mix(quotient, of_masked_row, total == 0);
}
