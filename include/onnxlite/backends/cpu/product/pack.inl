// Packs a matrix into panels.

/// The rest of a row of floats at any byte address, or zeros where none are left.
ONNXLITE_ALWAYS_INLINE Vec load_bytes_up_to(const void* from, int64_t count) {
    if (count >= lanes) [[likely]] {
        return load_bytes(from);
    }
    float part[lanes] = {};
    if (count > 0) {
        std::memcpy(part, from, static_cast<size_t>(count) * sizeof(float));
    }
    return load(part);
}

/// Takes a few rows at a time, so that both the reads and the writes run along cache lines.
template <class Tag>
void pack_rows(Tag /*tag*/, const UnpackedMatrix source, float* packed) {
    constexpr int64_t band = 8;
    for (int64_t first = 0; first < source.depth; first += band) {
        const int64_t last = std::min(first + band, source.depth);
        for (int64_t column = 0; column < source.columns; column += panel_columns) {
            float* panel = packed + column * source.depth;
            for (int64_t k = first; k < last; ++k) {
                prefetch(source.address(std::min(k + band, source.depth - 1), column));
                for (int64_t i = 0; i < panel_columns; i += lanes) {
                    const int64_t at = std::min(column + i, source.columns);
                    store(panel + k * panel_columns + i, load_bytes_up_to(source.address(k, at), source.columns - at));
                }
            }
        }
    }
}

/// Loads `lanes` depths of `lanes` columns, as one vector per depth.
ONNXLITE_ALWAYS_INLINE void load_transposed(const UnpackedMatrix& source, int64_t k, int64_t column, Vec* square) {
    if (k + lanes <= source.depth && column + lanes <= source.columns) [[likely]] {
        const std::byte* first = source.address(k, column);
        ONNXLITE_UNROLL
        for (int i = 0; i < lanes; ++i) {
            square[i] = load_bytes(first + i * source.stride * int64_t{sizeof(float)});
        }
    } else {
        for (int i = 0; i < lanes; ++i) {
            const bool exists = column + i < source.columns;
            square[i] = exists ? load_bytes_up_to(source.address(k, column + i), source.depth - k) : zeros();
        }
    }
    transpose_lanes(square);
}

template <class Tag>
void pack_transposed(Tag /*tag*/, const UnpackedMatrix source, float* packed) {
    const int64_t channels = source.depth / source.taps;
    for (int64_t column = 0; column < source.columns; column += panel_columns) {
        float* panel = packed + column * source.depth;
        int64_t row = 0;
        for (int64_t k = 0; k < source.depth; k += lanes) {
            Vec squares[panel_columns];
            for (int64_t part = 0; part < panel_columns; part += lanes) {
                load_transposed(source, k, column + part, squares + part);
            }
            // The next panel's columns, in the order in which they lie if they are dense.
            prefetch_floats<panel_columns * lanes>(source.data,
                                                   (column + panel_columns) * source.stride + k * panel_columns);
            for (int64_t i = 0; i < std::min<int64_t>(lanes, source.depth - k); ++i) {
                ONNXLITE_UNROLL
                for (int64_t part = 0; part < panel_columns; part += lanes) {
                    store(panel + row * panel_columns + part, squares[part + i]);
                }
                row += channels;
                row -= row >= source.depth ? source.depth - 1 : 0;  // From the last tap to the next channel's first.
            }
        }
    }
}

/// Writes `packed_size(source.depth, source.columns)` floats.
template <class Tag>
ONNXLITE_NOINLINE void pack_matrix(Tag tag, const UnpackedMatrix& source, float* packed) {
    if (source.transposed) {
        pack_transposed(tag, source, packed);
    } else {
        pack_rows(tag, source, packed);
    }
}
