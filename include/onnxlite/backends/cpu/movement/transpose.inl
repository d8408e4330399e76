// Transposes elements of four bytes in tiles of `lanes` by `lanes`, and single bytes in tiles four times as wide.

template <class Tag>
void transpose_words(std::byte* to, const std::byte* from, const CopyPlane& plane) {
    constexpr int64_t word = 4;
    const CopyAxis rows = plane.rows;
    const CopyAxis columns = plane.columns;
    const int64_t band = transpose_band(plane);
    for (int64_t first = 0; first < columns.size; first += band) {
        const int64_t end = std::min(first + band, columns.size);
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

/// In each lane, exchanges the upper `Bits` of each group of `a` with the lower ones of `b`.
template <int Bits>
ONNXLITE_ALWAYS_INLINE void exchange_in_lanes(IVec& a, IVec& b) {
    constexpr int32_t lower = Bits == 8 ? 0x00FF00FF : 0x0000FFFF;
    const IVec moved = and_int(shift_right<Bits>(a), splat_int(lower));
    a = or_int(and_int(a, splat_int(lower)), and_int(shift_left<Bits>(b), splat_int(~lower)));
    b = or_int(moved, and_int(b, splat_int(~lower)));
}

/// Turning each four by four bytes round leaves four squares of words to turn.
ONNXLITE_ALWAYS_INLINE void transpose_byte_square(std::byte* to, int64_t to_step, const std::byte* from,
                                                  int64_t from_step) {
    Vec squares[4][lanes];
    for (int group = 0; group < lanes; ++group) {
        IVec four[4];
        ONNXLITE_UNROLL
        for (int i = 0; i < 4; ++i) {
            four[i] = bits_of(load_bytes(from + (4 * group + i) * from_step));
        }
        exchange_in_lanes<8>(four[0], four[1]);
        exchange_in_lanes<8>(four[2], four[3]);
        exchange_in_lanes<16>(four[0], four[2]);
        exchange_in_lanes<16>(four[1], four[3]);
        ONNXLITE_UNROLL
        for (int i = 0; i < 4; ++i) {
            squares[i][group] = from_bits(four[i]);
        }
    }
    for (int i = 0; i < 4; ++i) {
        transpose_lanes(squares[i]);
        for (int lane = 0; lane < lanes; ++lane) {
            std::memcpy(to + (4 * lane + i) * to_step, &squares[i][lane], sizeof(Vec));
        }
    }
}

template <class Tag>
void transpose_byte_squares(std::byte* to, const std::byte* from, const CopyPlane& plane) {
    constexpr int64_t side = int64_t{4} * lanes;
    const CopyAxis rows = plane.rows;
    const CopyAxis columns = plane.columns;
    if (rows.size < side || columns.size < side) {  // A thread's part of a plane may be that small.
        return transpose_bytes(to, from, plane);
    }
    for (int64_t first = 0; first < columns.size; first += 128) {
        for (int64_t next_row = 0; next_row < rows.size; next_row += side) {
            const int64_t row = std::min(next_row, rows.size - side);
            for (int64_t next = first; next < std::min(first + 128, columns.size); next += side) {
                const int64_t column = std::min(next, columns.size - side);
                transpose_byte_square(to + row * rows.to + column, rows.to, from + column * columns.from + row,
                                      columns.from);
            }
        }
    }
}

template <class Tag>
PlaneCopier byte_transposer_of(Tag /*tag*/) {
    if constexpr (lanes == 1) {
        return transpose_bytes<>;
    } else {
        return transpose_byte_squares<Tag>;
    }
}
