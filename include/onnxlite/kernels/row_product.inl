// Both orientations work on a band of a few stored rows, and prefetch the next band meanwhile.

inline constexpr int64_t float_bytes = sizeof(float);
inline constexpr int64_t vector_bytes = lanes * float_bytes;

/// Addresses past a matrix are harmless to prefetch, but not to compute as pointers.
ONNXLITE_ALWAYS_INLINE void prefetch_ahead(const std::byte* from, int64_t bytes) {
    if constexpr (lanes > 1) {
        prefetch(std::bit_cast<const void*>(std::bit_cast<uintptr_t>(from) + static_cast<uintptr_t>(bytes)));
    }
}

/// out[0, 4 lanes) += a B, for stored rows that are `stride` bytes apart.
ONNXLITE_ALWAYS_INLINE void add_scaled_rows(const float* a, const std::byte* b, int64_t depth, int64_t stride,
                                            float* out) {
    Vec sums[4];
    ONNXLITE_UNROLL
    for (int v = 0; v < 4; ++v) {
        sums[v] = load(out + v * lanes);
    }
    for (int64_t k = 0; k < depth; ++k) {
        const Vec factor = splat(a[k]);
        ONNXLITE_UNROLL
        for (int v = 0; v < 4; ++v) {
            const std::byte* weights = b + k * stride + v * vector_bytes;
            if (v * vector_bytes % 64 == 0) {
                prefetch_ahead(weights, depth * stride);
            }
            sums[v] = mul_add(factor, load_bytes(weights), sums[v]);
        }
    }
    ONNXLITE_UNROLL
    for (int v = 0; v < 4; ++v) {
        store(out + v * lanes, sums[v]);
    }
}

/// The same for at most one vector of columns. Loads run on into the next stored row, as long as that is before `end`.
ONNXLITE_ALWAYS_INLINE void add_scaled_ends(const float* a, const std::byte* b, int64_t depth, int64_t stride,
                                            float* out, int64_t count, const std::byte* end) {
    Vec even = load_up_to(out, count);
    Vec odd = zeros();
    const auto weights = [&](int64_t k) {
        const std::byte* from = b + k * stride;
        return lanes == 1 || end - from >= vector_bytes ? load_bytes(from) : load_bytes_up_to(from, count);
    };
    int64_t k = 0;
    for (; k + 2 <= depth; k += 2) {
        even = mul_add(splat(a[k]), weights(k), even);
        odd = mul_add(splat(a[k + 1]), weights(k + 1), odd);
    }
    if (k < depth) {
        even = mul_add(splat(a[k]), weights(k), even);
    }
    store_up_to(out, even + odd, count);
}

template <class Tag>
ONNXLITE_NOINLINE void stream_rows(const RowProduct& args) {
    const RowProduct product = args;
    const UnpackedMatrix& b = product.b;
    const int64_t band = b.stride <= 128 ? 32 : 8;
    const int64_t stride = b.stride * float_bytes;
    const std::byte* end = b.address(b.depth - 1, b.columns);
    for (int64_t k = 0; k < b.depth; k += band) {
        const int64_t depth = std::min(band, b.depth - k);
        for (int64_t row = 0; row < product.rows; ++row) {
            const float* a = product.a + row * product.a_stride + k;
            float* out = product.out + row * product.out_stride;
            int64_t column = 0;
            for (; column + 4 * lanes <= b.columns; column += 4 * lanes) {
                add_scaled_rows(a, b.address(k, 0) + column * float_bytes, depth, stride, out + column);
            }
            for (; column < b.columns; column += lanes) {
                add_scaled_ends(a, b.address(k, column), depth, stride, out + column, b.columns - column, end);
            }
        }
    }
}

/// The dot products of `a` with four stored rows.
ONNXLITE_ALWAYS_INLINE void dot_four_rows(const float* a, const std::byte* const* b, int64_t depth, int64_t ahead,
                                          float* results) {
    Vec sums[4] = {zeros(), zeros(), zeros(), zeros()};
    int64_t k = 0;
    for (; k + lanes <= depth; k += lanes) {
        const Vec factors = load(a + k);
        ONNXLITE_UNROLL
        for (int i = 0; i < 4; ++i) {
            sums[i] = mul_add(factors, load_bytes(b[i] + k * float_bytes), sums[i]);
        }
        // One walk through the next band, at the pace of the four through this one.
        ONNXLITE_UNROLL
        for (int64_t line = 0; line < 4 * vector_bytes; line += 64) {
            prefetch_ahead(b[0], ahead + 4 * k * float_bytes + line);
        }
    }
    ONNXLITE_UNROLL
    for (int i = 0; i < 4; ++i) {
        results[i] = sum_of_lanes(sums[i]);
    }
    for (; lanes > 1 && k < depth; ++k) {
        ONNXLITE_UNROLL
        for (int i = 0; i < 4; ++i) {
            float weight = 0;
            std::memcpy(&weight, b[i] + k * float_bytes, sizeof weight);
            results[i] += a[k] * weight;
        }
    }
}

template <class Tag>
ONNXLITE_NOINLINE void stream_transposed_rows(const RowProduct& args) {
    const RowProduct product = args;
    const UnpackedMatrix& b = product.b;
    for (int64_t column = 0; column < b.columns; column += 4) {
        const int64_t count = std::min<int64_t>(4, b.columns - column);
        const std::byte* stored[4];
        ONNXLITE_UNROLL
        for (int i = 0; i < 4; ++i) {
            stored[i] = b.address(0, column + (i < count ? i : 0));
        }
        for (int64_t row = 0; row < product.rows; ++row) {
            float results[4];
            dot_four_rows(product.a + row * product.a_stride, stored, b.depth, 4 * b.stride * float_bytes, results);
            for (int64_t i = 0; i < count; ++i) {
                product.out[row * product.out_stride + column + i] += results[i];
            }
        }
    }
}

/// The kernel takes a depth of at least one.
template <class Tag>
RowKernel row_kernel(Tag /*tag*/, bool transposed) {
    return transposed ? stream_transposed_rows<Tag> : stream_rows<Tag>;
}
