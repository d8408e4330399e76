// The interpolation points are 0, +-a, +-b and infinity, with a^2 = 1/2 and b^2 = 2. They round less than the usual
// 1 and 2, and cost no more with fused multiply-adds. Each 2-D transform is a 1-D one down the columns, then the rows.

inline constexpr float winograd_a = 0.707106781F;
inline constexpr float winograd_b = 1.41421356F;

/// Stores even + point * odd, then even - point * odd.
ONNXLITE_ALWAYS_INLINE void store_pair(float* to, int64_t stride, Vec even, Vec odd, float point) {
    store(to, mul_add(odd, splat(point), even));
    store(to + stride, mul_add(-odd, splat(point), even));
}

/// Three weights to their polynomial's value at the six points.
ONNXLITE_ALWAYS_INLINE void transform_weight_line(Vec g0, Vec g1, Vec g2, float* to, int64_t stride) {
    store(to, g0);
    store_pair(to + stride, stride, mul_add(g2, splat(0.5F), g0), g1, winograd_a);
    store_pair(to + 3 * stride, stride, mul_add(g2, splat(2.0F), g0), g1, winograd_b);
    store(to + 5 * stride, g2);
}

/// Each point takes the coefficients of x (x^2 - a^2) (x^2 - b^2) with its own root divided out.
ONNXLITE_ALWAYS_INLINE void transform_input_line(const float* from, int64_t from_stride, float* to, int64_t stride) {
    Vec d[6];
    ONNXLITE_UNROLL
    for (int i = 0; i < 6; ++i) {
        d[i] = load(from + i * from_stride);
    }
    const Vec even_a = mul_add(d[2], splat(-2.0F), d[4]);
    const Vec odd_a = mul_add(d[1], splat(-2.0F), d[3]);
    store(to, mul_add(d[2], splat(-2.5F), d[0] + d[4]));
    store_pair(to + stride, stride, even_a, odd_a, winograd_a);
    store_pair(to + 3 * stride, stride, mul_add(d[2], splat(-0.5F), d[4]), mul_add(d[1], splat(-0.5F), d[3]),
               winograd_b);
    store(to + 5 * stride, mul_add(d[3], splat(-2.5F), d[1] + d[5]));
}

/// Output i sums each point to the power i, over the product of its distances from the others: -3/2 for a, 6 for b.
ONNXLITE_ALWAYS_INLINE void transform_output_line(const float* from, int64_t stride, Vec* out) {
    Vec m[6];
    ONNXLITE_UNROLL
    for (int i = 0; i < 6; ++i) {
        m[i] = load(from + i * stride);
    }
    const Vec even_a = (m[1] + m[2]) * splat(-2.0F / 3);
    const Vec odd_a = (m[1] - m[2]) * splat(-2.0F / 3 * winograd_a);
    const Vec even_b = (m[3] + m[4]) * splat(1.0F / 6);
    const Vec odd_b = (m[3] - m[4]) * splat(winograd_b / 6);
    out[0] = m[0] + even_a + even_b;
    out[1] = odd_a + odd_b;
    out[2] = mul_add(even_a, splat(0.5F), even_b + even_b);
    out[3] = mul_add(odd_a, splat(0.5F), mul_add(odd_b, splat(2.0F), m[5]));
}

/// From `count` floats of each of 3x3 taps, `tap_stride` apart, to the six points of row `y`, `stride` apart.
ONNXLITE_ALWAYS_INLINE void transform_weight_row(int64_t y, const float* from, int64_t tap_stride, int64_t count,
                                                 float* to, int64_t stride) {
    if (y == 0 || y == 5) {  // At zero and at infinity, the polynomial is its first or last coefficient.
        from += y == 0 ? 0 : 6 * tap_stride;
        for (int64_t i = 0; i < count; i += lanes) {
            transform_weight_line(load(from + i), load(from + tap_stride + i), load(from + 2 * tap_stride + i), to + i,
                                  stride);
        }
        return;
    }
    const Vec point = splat((y < 3 ? winograd_a : winograd_b) * (y % 2 == 1 ? 1.0F : -1.0F));
    const Vec square = splat(y < 3 ? 0.5F : 2.0F);
    for (int64_t i = 0; i < count; i += lanes) {
        const auto column = [&](int x) {
            const float* top = from + x * tap_stride + i;
            return mul_add(load(top + 3 * tap_stride), point, mul_add(load(top + 6 * tap_stride), square, load(top)));
        };
        transform_weight_line(column(0), column(1), column(2), to + i, stride);
    }
}

/// From 6x6 pixels to 36 points `stride` apart.
ONNXLITE_ALWAYS_INLINE void transform_input_tile(const float* from, int64_t row_stride, int64_t pixel_stride, float* to,
                                                 int64_t stride) {
    alignas(Vec) float half[36 * lanes];
    for (int64_t x = 0; x < 6; ++x) {
        transform_input_line(from + x * pixel_stride, row_stride, half + x * lanes, int64_t{6} * lanes);
    }
    for (int64_t y = 0; y < 6; ++y) {
        transform_input_line(half + y * 6 * lanes, lanes, to + y * 6 * stride, stride);
    }
}

/// From 36 points `stride` apart to calls of `put_row(y, four outputs)` for the first `rows` rows.
template <class PutRow>
ONNXLITE_ALWAYS_INLINE void transform_output_tile(const float* from, int64_t stride, int64_t rows,
                                                  const PutRow& put_row) {
    alignas(Vec) float half[24 * lanes];
    Vec line[4];
    for (int64_t x = 0; x < 6; ++x) {
        transform_output_line(from + x * stride, 6 * stride, line);
        ONNXLITE_UNROLL
        for (int64_t y = 0; y < 4; ++y) {
            store(half + (y * 6 + x) * lanes, line[y]);
        }
    }
    for (int64_t y = 0; y < rows; ++y) {
        transform_output_line(half + y * 6 * lanes, lanes, line);
        put_row(y, line);
    }
}
