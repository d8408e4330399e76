// A file in which each column's codes lie together, as MatMulNBits has them, needs only a transposition of words.

/// Exchanges the bits of `Mask` with those `Distance` above them.
template <int Mask, int Distance>
ONNXLITE_ALWAYS_INLINE IVec exchange_bits(IVec word) {
    const IVec mask = splat_int(Mask);
    const IVec moved = or_int(shift_left<Distance>(and_int(word, mask)), and_int(shift_right<Distance>(word), mask));
    return or_int(moved, and_int(word, splat_int(~(Mask | (Mask << Distance)))));
}

/// Makes the codes of a stored word unsigned, and moves each to its `slot_of_code`.
ONNXLITE_ALWAYS_INLINE IVec arrange_codes(IVec word, int bits, uint32_t sign_bits) {
    const IVec signs = splat_int(static_cast<int32_t>(sign_bits));
    word = sub_int(or_int(word, signs), and_int(word, signs));  // Exclusive or.
    if (bits == 4) {
        return exchange_bits<0x00F000F0, 4>(exchange_bits<0x0000FF00, 8>(word));
    }
    return bits == 2 ? exchange_bits<0x00CC00CC, 6>(exchange_bits<0x0000F0F0, 12>(word)) : word;
}

/// The words at `offset` of `lanes` columns, whose codes begin at `starts`, with the columns in the lanes.
template <class Tag>
ONNXLITE_ALWAYS_INLINE void load_words(const StoredPart& codes, const int64_t* starts, int64_t offset, IVec* words) {
    if constexpr (lanes == 1) {  // An x87 register would change words that look like signalling NaNs.
        words[0] = splat_int(0);
        codes.copy_up_to(starts[0] + offset, 4, words);
        return;
    }
    Vec rows[lanes];
    if (starts[lanes - 1] + offset + 4 * lanes <= codes.size) [[likely]] {
        ONNXLITE_UNROLL
        for (int i = 0; i < lanes; ++i) {
            rows[i] = load_bytes(codes.bytes + starts[i] + offset);
        }
    } else {
        float ends[lanes][lanes] = {};
        for (int i = 0; i < lanes; ++i) {
            codes.copy_up_to(starts[i] + offset, 4 * lanes, ends[i]);
        }
        ONNXLITE_UNROLL
        for (int i = 0; i < lanes; ++i) {
            rows[i] = load(ends[i]);
        }
    }
    transpose_lanes(rows);
    ONNXLITE_UNROLL
    for (int i = 0; i < lanes; ++i) {
        words[i] = bits_of(rows[i]);
    }
}

template <class Tag>
ONNXLITE_NOINLINE void pack_codes_along(Tag /*tag*/, const BlockFormat& format, const StoredPart& codes, int64_t panel,
                                        uint8_t* to) {
    const int64_t line_count = format.blocks() * format.block_lines();
    const int bits = format.bits;
    const uint32_t sign_bits = codes.sign_bits();
    for (int column = 0; column < block_columns; column += lanes) {
        int64_t starts[lanes];
        for (int i = 0; i < lanes; ++i) {
            starts[i] = codes.bit_of(std::min(panel * block_columns + column + i, format.columns - 1), 0) / 8;
        }
        LineCursor lines(format, to);
        for (int64_t first = 0; first < line_count; first += lanes) {
            IVec words[lanes];
            load_words<Tag>(codes, starts, 4 * first, words);
            for (int i = 0; i < lanes && first + i < line_count; ++i) {
                store_int(reinterpret_cast<uint32_t*>(lines.next()) + column, arrange_codes(words[i], bits, sign_bits));
            }
        }
    }
}
