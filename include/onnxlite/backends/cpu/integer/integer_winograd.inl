// The transforms of integer_winograd.hpp, for AVX2 and AVX-512.

/// DotPairs without its instruction.
struct ShortPairs {
    using Inputs = IVec;
    using Weights = IVec;

    ONNXLITE_ALWAYS_INLINE static Inputs inputs(const uint8_t* four) { return splat_quad(four); }
    ONNXLITE_ALWAYS_INLINE static Weights weights(const int8_t* four_per_lane) { return load_int(four_per_lane); }

    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, const IVec& x, const IVec& w) {
        sum = add_int(sum, short_pair_products(x, w));
        settle(sum);
    }
};

/// Multiplies by the transpose of B, in 16 bits.
ONNXLITE_ALWAYS_INLINE void spread_input_line(IVec (&d)[6]) {
    const IVec even = sub_short(d[4], d[2]);
    const IVec odd = sub_short(d[3], d[1]);
    const IVec first = add_short(shift_short<2>(sub_short(d[0], d[2])), even);
    const IVec second = sub_short(add_short(d[3], d[4]), shift_short<2>(add_short(d[1], d[2])));
    d[2] = add_short(sub_short(d[4], d[3]), shift_short<2>(sub_short(d[1], d[2])));
    d[5] = sub_short(sub_short(d[5], d[3]), shift_short<2>(odd));
    d[3] = add_short(even, add_short(odd, odd));
    d[4] = sub_short(even, add_short(odd, odd));
    d[0] = first;
    d[1] = second;
}

/// Transforms the 6x6 pixels at `x`, less 128.
template <class Tag>
ONNXLITE_NOINLINE void spread_byte_tile(Tag /*tag*/, const IntegerConvLayout& layout, const uint8_t* x, uint8_t* to) {
    const int64_t pitch = layout.pitch;
    const int64_t line_bytes = layout.width * pitch;
    const int64_t point_bytes = layout.point_bytes();
    for (int64_t left = layout.weights.channels; left > 0; left -= 2 * lanes, x += 2 * lanes, to += 4 * lanes) {
        IVec lines[6][6];
        for (int y = 0; y < 6; ++y) {
            ONNXLITE_UNROLL
            for (int i = 0; i < 6; ++i) {
                lines[y][i] = load_as_shorts(x + y * line_bytes + i * pitch);
            }
            spread_input_line(lines[y]);
        }
        for (int i = 0; i < 6; ++i) {
            IVec column[] = {lines[0][i], lines[1][i], lines[2][i], lines[3][i], lines[4][i], lines[5][i]};
            spread_input_line(column);
            // A constant transforms to 36 times itself at this point, and to zero at the others.
            column[1] = sub_short(column[1], splat_int(i == 1 ? 36 * 128 * 0x10001 : 0));
            ONNXLITE_UNROLL
            for (int y = 0; y < 6; ++y) {
                store_int(to + (6 * y + i) * point_bytes, column[y]);
            }
        }
    }
}

/// Multiplies by the transpose of A, whose last column makes up for the smaller last row of the weights.
ONNXLITE_ALWAYS_INLINE void gather_sum_line(const IVec (&m)[6], IVec (&y)[4]) {
    const IVec near_sum = add_int(m[1], m[2]);
    const IVec near_difference = sub_int(m[1], m[2]);
    const IVec far_sum = add_int(m[3], m[4]);
    const IVec far_difference = shift_left<1>(sub_int(m[3], m[4]));
    y[0] = add_int(add_int(m[0], near_sum), far_sum);
    y[1] = add_int(near_difference, far_difference);
    y[2] = add_int(near_sum, shift_left<2>(far_sum));
    y[3] = add_int(near_difference, shift_left<2>(add_int(far_difference, m[5])));
}

/// Writes `start` plus the sums of a tile's 4x4 pixels. The lines are `winograd_run` rows of `sums` apart.
template <class Tag>
ONNXLITE_NOINLINE void gather_sum_tile(Tag /*tag*/, const uint32_t* points, int64_t columns, const uint32_t* start,
                                       uint32_t* sums) {
    const IVec inverse_of_nine = splat_int(0x38E38E39);
    for (int64_t at = 0; at < columns; at += lanes) {
        IVec lines[6][4];
        IVec six[6];
        for (int y = 0; y < 6; ++y) {
            ONNXLITE_UNROLL
            for (int i = 0; i < 6; ++i) {
                six[i] = load_int(points + (6 * y + i) * integer_block_columns + at);
            }
            gather_sum_line(six, lines[y]);
        }
        const IVec first = load_int(start + at);
        for (int i = 0; i < 4; ++i) {
            const IVec column[] = {lines[0][i], lines[1][i], lines[2][i], lines[3][i], lines[4][i], lines[5][i]};
            IVec pixels[4];
            gather_sum_line(column, pixels);
            ONNXLITE_UNROLL
            for (int y = 0; y < 4; ++y) {
                store_int(sums + (y * winograd_run + i) * integer_sums_stride + at,
                          add_int(first, shift_right<6>(mul_int(pixels[y], inverse_of_nine))));
            }
        }
    }
}
