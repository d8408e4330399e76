// Both orientations read several stored rows at once, each from another part of the matrix. Long, separate streams are
// what the processor reads ahead best: from memory they are half as fast again as neighbouring rows, with or without
// prefetch instructions. Processors with AVX-512 can have more lines under way, and do better still on the rows of a
// large matrix in their order, with every line asked for in advance.

inline constexpr int64_t float_bytes = sizeof(float);
inline constexpr int64_t vector_bytes = lanes * float_bytes;

/// `count` stored rows, `step` rows and `stride` bytes apart, and the factors that go with them.
struct ScaledRows {
    const float* factors;
    const std::byte* first;
    int64_t count;
    int64_t step;
    int64_t stride;
};

/// What to prefetch beside row k at a column, in floats from `first`.
struct RowsAhead {
    const std::byte* first = nullptr;
    int64_t per_row = 0;
    int64_t per_column = 0;
};

/// Adds the rows to four vectors of `out`, from `column` on.
template <bool Prefetches>
ONNXLITE_ALWAYS_INLINE void add_scaled_rows(const ScaledRows& rows, int64_t column, float* out,
                                            [[maybe_unused]] const RowsAhead& ahead = {}) {
    Vec sums[4];
    ONNXLITE_UNROLL
    for (int v = 0; v < 4; ++v) {
        sums[v] = load(out + column + v * lanes);
    }
    for (int64_t k = 0; k < rows.count; ++k) {
        const Vec factor = splat(rows.factors[k * rows.step]);
        const std::byte* weights = rows.first + k * rows.stride + column * float_bytes;
        if constexpr (Prefetches) {
            prefetch_floats<4 * lanes>(ahead.first, k * ahead.per_row + column * ahead.per_column);
        }
        ONNXLITE_UNROLL
        for (int v = 0; v < 4; ++v) {
            sums[v] = mul_add(factor, load_bytes(weights + v * vector_bytes), sums[v]);
        }
    }
    ONNXLITE_UNROLL
    for (int v = 0; v < 4; ++v) {
        store(out + column + v * lanes, sums[v]);
    }
}

/// The same for one vector, or the `left` floats that end a row. Loads run on past the row, but not past `end`.
ONNXLITE_ALWAYS_INLINE void add_scaled_ends(const ScaledRows& rows, int64_t column, int64_t left, const std::byte* end,
                                            float* out) {
    const auto add = [&](int64_t k, Vec sum) {
        const std::byte* from = rows.first + k * rows.stride + column * float_bytes;
        const Vec weights = lanes == 1 || end - from >= vector_bytes ? load_bytes(from) : load_bytes_up_to(from, left);
        return mul_add(splat(rows.factors[k * rows.step]), weights, sum);
    };
    Vec even = load_up_to(out + column, left);
    Vec odd = zeros();
    int64_t k = 0;
    for (; k + 2 <= rows.count; k += 2) {
        even = add(k, even);
        odd = add(k + 1, odd);
    }
    store_up_to(out + column, (k < rows.count ? add(k, even) : even) + odd, left);
}

/// Takes eight neighbouring rows at a time. The next eight are prefetched in the order in which they lie.
template <class Tag>
ONNXLITE_NOINLINE void stream_neighbouring_rows(const RowProduct& args) {
    constexpr int64_t band = 8;
    constexpr int64_t lead = 512;
    const RowProduct product = args;
    const UnpackedMatrix& b = product.b;
    const std::byte* end = b.address(b.depth - 1, b.columns);
    const bool is_dense = b.stride == b.columns;
    for (int64_t k = 0; k < b.depth; k += band) {
        const uintptr_t next = std::bit_cast<uintptr_t>(b.address(k, 0)) +
                               static_cast<uintptr_t>((band * b.stride + (is_dense ? lead : 0)) * float_bytes);
        const RowsAhead ahead{std::bit_cast<const std::byte*>(next), is_dense ? int64_t{4} * lanes : b.stride,
                              is_dense ? band : 1};
        const auto rows_for = [&](int64_t row) {
            return ScaledRows{product.a + row * product.a_stride + k, b.address(k, 0), std::min(band, b.depth - k), 1,
                              b.stride * float_bytes};
        };
        int64_t column = 0;
        for (; column + 4 * lanes <= b.columns; column += 4 * lanes) {
            add_scaled_rows<true>(rows_for(0), column, product.out, ahead);
            for (int64_t row = 1; row < product.rows; ++row) {
                add_scaled_rows<false>(rows_for(row), column, product.out + row * product.out_stride);
            }
        }
        for (; column < b.columns; column += lanes) {
            prefetch_floats<band * lanes>(ahead.first, column * ahead.per_column);
            for (int64_t row = 0; row < product.rows; ++row) {
                add_scaled_ends(rows_for(row), column, b.columns - column, end, product.out + row * product.out_stride);
            }
        }
    }
}

template <class Tag>
ONNXLITE_NOINLINE void stream_rows(const RowProduct& args) {
    if constexpr (Tag::isa == Isa::Avx512) {
        if (args.b.depth * args.b.stride >= least_weights_from_memory && args.b.stride >= 8 * lanes) {
            return stream_neighbouring_rows<Tag>(args);
        }
    }
    const RowProduct product = args;
    const UnpackedMatrix& b = product.b;
    // A matrix that fits the first-level cache is taken whole, so that the sums stay in registers.
    const int64_t streams = b.depth * b.stride <= 4096 ? b.depth : 8;
    const int64_t bands = b.depth / streams;
    const std::byte* end = b.address(b.depth - 1, b.columns);
    for (int64_t band = 0; band * streams < b.depth; ++band) {
        const bool is_rest = band == bands;
        const int64_t k = is_rest ? bands * streams : band;
        const int64_t step = is_rest ? 1 : bands;
        for (int64_t row = 0; row < product.rows; ++row) {
            const ScaledRows rows{product.a + row * product.a_stride + k, b.address(k, 0),
                                  is_rest ? b.depth - k : streams, step, step * b.stride * float_bytes};
            float* out = product.out + row * product.out_stride;
            int64_t column = 0;
            for (; column + 4 * lanes <= b.columns; column += 4 * lanes) {
                add_scaled_rows<false>(rows, column, out);
            }
            for (; column < b.columns; column += lanes) {
                add_scaled_ends(rows, column, b.columns - column, end, out);
            }
        }
    }
}

/// The dot products of `a` with four stored rows.
ONNXLITE_ALWAYS_INLINE void dot_four_rows(const float* a, const std::byte* const* b, int64_t depth, float* results) {
    Vec sums[4] = {zeros(), zeros(), zeros(), zeros()};
    int64_t k = 0;
    for (; k + lanes <= depth; k += lanes) {
        const Vec factors = load(a + k);
        ONNXLITE_UNROLL
        for (int i = 0; i < 4; ++i) {
            sums[i] = mul_add(factors, load_bytes(b[i] + k * float_bytes), sums[i]);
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
    const int64_t quarter = divide_up(b.columns, 4);
    for (int64_t column = 0; column < quarter; ++column) {
        const std::byte* stored[4];
        ONNXLITE_UNROLL
        for (int i = 0; i < 4; ++i) {
            stored[i] = b.address(0, std::min(column + i * quarter, b.columns - 1));
        }
        for (int64_t row = 0; row < product.rows; ++row) {
            float results[4];
            dot_four_rows(product.a + row * product.a_stride, stored, b.depth, results);
            for (int64_t i = 0; i < 4 && column + i * quarter < b.columns; ++i) {
                product.out[row * product.out_stride + column + i * quarter] += results[i];
            }
        }
    }
}

/// The kernel takes a depth of at least one.
template <class Tag>
RowKernel row_kernel(Tag /*tag*/, bool transposed) {
    return transposed ? stream_transposed_rows<Tag> : stream_rows<Tag>;
}
