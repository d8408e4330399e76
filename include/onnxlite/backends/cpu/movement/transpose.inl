// Transposes elements of four bytes in tiles of `lanes` by `lanes`.

template <class Tag>
void transpose_words(std::byte* to, const std::byte* from, const CopyPlane& plane) {
    constexpr int64_t word = 4;
    const CopyAxis rows = plane.rows;
    const CopyAxis columns = plane.columns;
    for (int64_t first = 0; first < columns.size; first += transpose_band) {
        const int64_t end = std::min(first + transpose_band, columns.size);
        for (int64_t next_row = 0; next_row < rows.size; next_row += lanes) {
            const int64_t row = std::min(next_row, rows.size - lanes);
            for (int64_t next = first; next < end; next += lanes) {
                const int64_t column = std::min(next, columns.size - lanes);
                Vec tile[lanes];
                ONNXLITE_UNROLL
                for (int i = 0; i < lanes; ++i) {
                    tile[i] = load_bytes(from + (column + i) * columns.from + row * word);
                }
                transpose_lanes(tile);
                ONNXLITE_UNROLL
                for (int i = 0; i < lanes; ++i) {
                    std::memcpy(to + (row + i) * rows.to + column * word, &tile[i], sizeof(Vec));
                }
            }
        }
    }
}

template <class Tag>
PlaneCopier word_transposer_of(Tag /*tag*/) {
    if constexpr (lanes == 1) {
        return copy_plane_of<4>;
    } else {
        return transpose_words<Tag>;
    }
}
