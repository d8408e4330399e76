// The loops of wide_product.hpp. Every result of a product is summed in the same order, whichever part has it.

inline constexpr int wide_strip = 2 * wide_lanes;

/// Copies `depth` rows of `columns` elements from (`k`, `column`) on, and fills the strip up with zeros.
template <class T>
ONNXLITE_ALWAYS_INLINE void pack_wide_strip(const ProductPlan& plan, Unaligned<T> b, int64_t k, int64_t depth,
                                            int64_t column, int64_t columns, std::byte* packed) {
    constexpr int64_t size = sizeof(T);
    if (columns < wide_strip) {
        std::memset(packed, 0, static_cast<size_t>(depth * wide_strip * size));
    }
    if (!plan.b_is_transposed && columns == wide_strip) {
        for (int64_t i = 0, stride = plan.n; i < depth; ++i) {
            std::memcpy(packed + i * wide_strip * size, (b + ((k + i) * stride + column)).bytes, wide_strip * size);
        }
        return;
    }
    const int64_t depth_stride = plan.b_is_transposed ? 1 : plan.n;
    for (int64_t j = 0; j < columns; ++j) {
        const Unaligned<T> from = b + (k * depth_stride + (column + j) * (plan.b_is_transposed ? plan.k : 1));
        for (int64_t i = 0; i < depth; ++i) {
            std::memcpy(packed + (i * wide_strip + j) * size, (from + i * depth_stride).bytes, size);
        }
    }
}

/// Leaves `tile_rows` rows of a strip in `results`. Rows beyond `count` repeat the last one.
template <class Wide, class T>
ONNXLITE_ALWAYS_INLINE void multiply_wide_tile(const T* a, int64_t stride, int64_t count, const std::byte* packed,
                                               int64_t depth, T* results) {
    const T* rows[tile_rows];
    Wide sums[2 * tile_rows];
    ONNXLITE_UNROLL
    for (int i = 0; i < 2 * tile_rows; ++i) {
        rows[i / 2] = a + std::min<int64_t>(i / 2, count - 1) * stride;
        sums[i] = Wide{};
    }
    for (int64_t k = 0; k < depth; ++k, packed += 2 * sizeof(Wide)) {
        const Wide weights[] = {load_wide<Wide>(packed), load_wide<Wide>(packed + sizeof(Wide))};
        ONNXLITE_UNROLL
        for (int i = 0; i < 2 * tile_rows; ++i) {
            sums[i] = rows[i / 2][k] * weights[i % 2] + sums[i];
        }
    }
    ONNXLITE_UNROLL
    for (int i = 0; i < 2 * tile_rows; ++i) {
        const Wide sum = sums[i];
        std::memcpy(results + i * wide_lanes, &sum, sizeof sum);
    }
}

template <class T, class Tag>
ONNXLITE_NOINLINE void multiply_wide(const ProductPlan& plan, const ProductOperands<T>& operands,
                                     const ProductPart& part, std::byte* packed) {
    using Wide = std::conditional_t<std::is_same_v<T, double>, Doubles, Words>;
    for (int64_t k = 0; k < plan.k; k += wide_pass_depth) {
        const int64_t depth = std::min(wide_pass_depth, plan.k - k);
        for (int64_t column = part.column; column < part.column + part.columns; column += wide_strip) {
            const int64_t columns = std::min<int64_t>(wide_strip, part.column + part.columns - column);
            pack_wide_strip(plan, operands.b, k, depth, column, columns, packed);
            for (int64_t row = part.row; row < part.row + part.rows; row += tile_rows) {
                const int64_t rows = std::min<int64_t>(tile_rows, part.row + part.rows - row);
                for (int64_t r = 0; r < rows; ++r) {
                    prefetch_floats<2 * wide_strip>(operands.y, 2 * ((row + r) * plan.n + column));
                }
                T results[tile_rows * wide_strip];
                multiply_wide_tile<Wide>(operands.a + row * plan.k + k, plan.k, rows, packed, depth, results);
                for (int64_t r = 0; r < rows; ++r) {
                    T* y = operands.y + (row + r) * plan.n + column;
                    int64_t j = 0;
                    for (; j + wide_lanes <= columns; j += wide_lanes) {
                        const Wide sum =
                            load_wide<Wide>(results + r * wide_strip + j) + (k > 0 ? load_wide<Wide>(y + j) : Wide{});
                        std::memcpy(y + j, &sum, sizeof sum);
                    }
                    for (; j < columns; ++j) {
                        y[j] = results[r * wide_strip + j] + (k > 0 ? y[j] : 0);
                    }
                }
            }
        }
    }
}

template <class Wide, class T>
ONNXLITE_ALWAYS_INLINE T wide_dot(const T* a, const std::byte* b, int64_t depth) {
    constexpr int64_t size = sizeof(T);
    Wide even{};
    Wide odd{};
    int64_t k = 0;
    for (; k + wide_strip <= depth; k += wide_strip) {
        prefetch_floats<2 * wide_strip>(a, 2 * k + 512);
        even = load_wide<Wide>(a + k) * load_wide<Wide>(b + k * size) + even;
        odd = load_wide<Wide>(a + k + wide_lanes) * load_wide<Wide>(b + (k + wide_lanes) * size) + odd;
    }
    const Wide both = even + odd;
    T parts[wide_lanes];
    std::memcpy(parts, &both, sizeof both);
    T sum = 0;
    for (; k < depth; ++k) {
        sum += a[k] * load_wide<T>(b + k * size);
    }
    ONNXLITE_UNROLL
    for (const T part : parts) {
        sum += part;
    }
    return sum;
}

/// For so few columns that a strip would be mostly padding: vectors run along the depth instead.
template <class T, class Tag>
ONNXLITE_NOINLINE void multiply_wide_by_dots(const ProductPlan& plan, const ProductOperands<T>& operands,
                                             const ProductPart& part, std::byte* packed) {
    using Wide = std::conditional_t<std::is_same_v<T, double>, Doubles, Words>;
    constexpr int64_t size = sizeof(T);
    for (int64_t k = 0; k < plan.k; k += wide_dot_depth) {
        const int64_t depth = std::min(wide_dot_depth, plan.k - k);
        for (int64_t j = 0; j < part.columns; ++j) {
            const int64_t column = part.column + j;
            for (int64_t i = 0; i < depth; ++i) {
                const int64_t at = plan.b_is_transposed ? column * plan.k + k + i : (k + i) * plan.n + column;
                std::memcpy(packed + (j * depth + i) * size, (operands.b + at).bytes, size);
            }
        }
        for (int64_t row = part.row; row < part.row + part.rows; ++row) {
            T* y = operands.y + row * plan.n + part.column;
            for (int64_t j = 0; j < part.columns; ++j) {
                const T sum = wide_dot<Wide>(operands.a + row * plan.k + k, packed + j * depth * size, depth);
                y[j] = sum + (k > 0 ? y[j] : 0);
            }
        }
    }
}

template <class T, class Tag>
WideKernel<T> wide_kernel(Tag /*tag*/, const ProductPlan& plan) {
    const bool suits_dots = plan.n <= std::min(most_wide_dots, wide_lanes / 2) && plan.k >= wide_strip;
    return suits_dots ? multiply_wide_by_dots<T, Tag> : multiply_wide<T, Tag>;
}
