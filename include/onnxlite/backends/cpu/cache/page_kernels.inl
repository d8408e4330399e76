// Scores and results are the same product: a few rows of queries or weights, by a block of keys or of values.

/// `Vectors` vectors of columns, from `column` on.
template <bool IsHalf, int Rows, int Vectors>
ONNXLITE_ALWAYS_INLINE void multiply_page_tile(const PageProduct& product, int64_t column,
                                               [[maybe_unused]] bool splits_loads) {
    constexpr int element_bytes = IsHalf ? 2 : 4;
    constexpr int floats_read = Vectors * lanes * element_bytes / 4;
    float* out = product.out + column;
    Vec sums[Rows][Vectors];
    ONNXLITE_UNROLL
    for (int i = 0; i < Rows * Vectors; ++i) {
        const float* sum = out + i / Vectors * product.out_stride + i % Vectors * lanes;
        sums[i / Vectors][i % Vectors] = product.accumulates ? load(sum) : zeros();
    }
    const std::byte* b = product.b + column * element_bytes;
    int64_t asked = column * product.depth * element_bytes / 4;
    int64_t k = 0;
    if constexpr (Tag::isa == Isa::Neon && !IsHalf && Rows == 6 && Vectors == 4) {  // Fewer rows wait for memory.
        k = add_strided_depths(sums, product.a, product.a_stride, b, product.b_stride, product.depth, splits_loads);
    }
    for (; k < product.depth; ++k, asked += floats_read) {
        if (product.ahead != nullptr) {
            prefetch_floats<floats_read>(product.ahead, asked);
        }
        Vec line[Vectors];
        ONNXLITE_UNROLL
        for (int v = 0; v < Vectors; ++v) {
            const std::byte* from = b + (k * product.b_stride + v * lanes) * element_bytes;
            line[v] = IsHalf ? load_half(from) : load_bytes(from);
        }
        ONNXLITE_UNROLL
        for (int row = 0; row < Rows; ++row) {
            const Vec factor = splat(product.a[row * product.a_stride + k]);
            ONNXLITE_UNROLL
            for (int v = 0; v < Vectors; ++v) {
                add_product(sums[row][v], factor, line[v]);
            }
        }
    }
    ONNXLITE_UNROLL
    for (int i = 0; i < Rows * Vectors; ++i) {
        store(out + i / Vectors * product.out_stride + i % Vectors * lanes, sums[i / Vectors][i % Vectors]);
    }
}

template <bool IsHalf, int Rows, class Tag>
ONNXLITE_NOINLINE void multiply_page_rows(Tag /*tag*/, const PageProduct& given) {
    constexpr int vectors = vector_registers >= 32 || Rows <= 2 ? 4 : 2;
    const PageProduct product = given;  // Stores cannot change a copy.
    const bool splits_loads = Tag::isa == Isa::Neon && cpu_features().splits_loads;
    int64_t column = 0;
    for (; column + (vectors - 1) * lanes < product.columns; column += vectors * lanes) {
        multiply_page_tile<IsHalf, Rows, vectors>(product, column, splits_loads);
    }
    for (; column < product.columns; column += lanes) {
        multiply_page_tile<IsHalf, Rows, 1>(product, column, splits_loads);
    }
}

template <bool IsHalf, class Tag>
void multiply_page(const PageProduct& product) {
    // Asking for a line of each of the system's pages first has their addresses translated in time.
    constexpr int64_t page_floats = 1024;
    const int64_t floats = product.depth * product.b_stride / (IsHalf ? 2 : 1);
    for (int64_t at = page_floats; product.ahead != nullptr && at <= floats; at += page_floats) {
        prefetch_floats<1>(product.ahead, at - 1);
    }
    PageProduct part = product;
    while (part.rows > 0) {
        // The 8 heads of a group are two tiles of 4, since one of 2 would wait for its sums.
        const int64_t rows = part.rows == 8 || part.rows == 7 ? 4 : (part.rows == 5 ? 3 : part.rows);
        const int64_t taken = rows < 6 ? rows : 6;
        if (taken == 6) {
            multiply_page_rows<IsHalf, 6>(Tag{}, part);
        } else if (taken == 4) {
            multiply_page_rows<IsHalf, 4>(Tag{}, part);
        } else if (taken == 3) {
            multiply_page_rows<IsHalf, 3>(Tag{}, part);
        } else if (taken == 2) {
            multiply_page_rows<IsHalf, 2>(Tag{}, part);
        } else {
            multiply_page_rows<IsHalf, 1>(Tag{}, part);
        }
        part.rows -= taken;
        part.a += part.rows > 0 ? taken * part.a_stride : 0;
        part.out += part.rows > 0 ? taken * part.out_stride : 0;
        part.ahead = nullptr;
    }
}

template <class Tag>
void store_cache_row(const PagedCache& cache, std::byte* row, const float* elements) {
    const int64_t depth = cache.depth();
    const int64_t step = cache.column_step() * cache.element_bytes();
    if (cache.format().is_half) {
        for (int64_t at = 0; at < depth; at += lanes) {
            float codes[lanes];
            store(codes, from_bits(half_codes<false>(load_up_to(elements + at, depth - at))));
            for (int64_t i = 0; i < lanes && at + i < depth; ++i) {
                std::memcpy(row + (at + i) * step, codes + i, 2);
            }
        }
    } else if (cache.format().is_transposed) {
        for (int64_t i = 0; i < depth; ++i) {
            std::memcpy(row + i * step, elements + i, sizeof(float));
        }
    } else {
        std::memcpy(row, elements, static_cast<size_t>(depth) * sizeof(float));
    }
}

template <class Tag>
void widen_halves(const std::byte* halves, float* to, int64_t count) {
    for (int64_t i = 0; i < count; i += lanes) {
        store(to + i, load_half(halves + 2 * i));
    }
}

template <class Tag>
PageKernels page_kernels(Tag /*tag*/) {
    return {{multiply_page<false, Tag>, multiply_page<true, Tag>},
            store_cache_row<Tag>,
            rotate_head<Tag>,
            widen_halves<Tag>,
            weigh_scores<Tag>,
            scale_attention_row<Tag>};
}
