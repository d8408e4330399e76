// The two common orders of a file's codes, each a transposition.

/// The words at any byte offset, with their codes made unsigned. What lies beyond the end reads as anything.
ONNXLITE_ALWAYS_INLINE IVec load_stored_words(const StoredPart& codes, int64_t offset, IVec signs) {
    IVec words;
    // An x87 register would change a word that looks like a signalling NaN.
    if (lanes > 1 && offset + 4 * lanes <= codes.size) [[likely]] {
        words = bits_of(load_bytes(codes.bytes + offset));
    } else {
        uint32_t end[lanes] = {};
        codes.copy_up_to(offset, 4 * lanes, end);
        words = load_int(end);
    }
    return sub_int(or_int(words, signs), and_int(words, signs));  // Exclusive or.
}

/// Exchanges the bits of `Mask` with those `Distance` above them.
template <int Mask, int Distance>
ONNXLITE_ALWAYS_INLINE IVec exchange_bits(IVec word) {
    const IVec mask = splat_int(Mask);
    const IVec moved = or_int(shift_left<Distance>(and_int(word, mask)), and_int(shift_right<Distance>(word), mask));
    return or_int(moved, and_int(word, splat_int(~(Mask | (Mask << Distance)))));
}

/// Moves each code of a stored word to its `slot_of_code`.
ONNXLITE_ALWAYS_INLINE IVec arrange_codes(IVec word, int bits) {
    if (bits == 4) {
        return exchange_bits<0x00F000F0, 4>(exchange_bits<0x0000FF00, 8>(word));
    }
    return bits == 2 ? exchange_bits<0x00CC00CC, 6>(exchange_bits<0x0000F0F0, 12>(word)) : word;
}

template <class Tag>
ONNXLITE_ALWAYS_INLINE void transpose_words([[maybe_unused]] IVec* words) {
    if constexpr (lanes > 1) {
        Vec rows[lanes];
        ONNXLITE_UNROLL
        for (int i = 0; i < lanes; ++i) {
            rows[i] = from_bits(words[i]);
        }
        transpose_lanes(rows);
        ONNXLITE_UNROLL
        for (int i = 0; i < lanes; ++i) {
            words[i] = bits_of(rows[i]);
        }
    }
}

/// For a file in which each column's codes lie together, as MatMulNBits has them. Meanwhile it asks for the next
/// panel's, in the order of their addresses.
template <class Tag>
ONNXLITE_NOINLINE void pack_codes_along(Tag /*tag*/, const BlockFormat& format, const StoredPart& given, int64_t panel,
                                        uint8_t* to) {
    const StoredPart codes = given;
    const int64_t line_count = format.blocks() * format.block_lines();
    const int bits = format.bits;
    const IVec signs = splat_int(codes.sign_bits());
    int64_t ahead = codes.bit_of((panel + 1) * block_columns, 0) / 8;
    for (int column = 0; column < block_columns; column += lanes) {
        int64_t starts[lanes];
        for (int i = 0; i < lanes; ++i) {
            starts[i] = codes.bit_of(std::min(panel * block_columns + column + i, format.columns - 1), 0) / 8;
        }
        LineCursor lines(format, to);
        for (int64_t first = 0; first < line_count; first += lanes) {
            IVec words[lanes];
            for (int i = 0; i < lanes; ++i, ahead += 4 * lanes) {
                prefetch_far(codes.bytes, ahead);
                words[i] = load_stored_words(codes, starts[i] + 4 * first, signs);
            }
            transpose_words<Tag>(words);
            for (int i = 0; i < lanes && first + i < line_count; ++i) {
                store_int(reinterpret_cast<uint32_t*>(lines.next()) + column, arrange_codes(words[i], bits));
            }
        }
    }
}

/// One stage of transposing the square of codes that `side` words hold in each lane: the upper right and lower left
/// quarters of each smaller square, `Width` bits wide, change places.
template <int Width>
ONNXLITE_ALWAYS_INLINE void exchange_quarters(IVec* words, int side) {
    constexpr auto mask = static_cast<int32_t>(0xFFFFFFFF / ((1U << Width) + 1));
    const IVec low = splat_int(mask);
    const int distance = side * Width / 32;
    for (int first = 0; distance > 0 && first < side; first += 2 * distance) {
        for (int i = first; i < first + distance; ++i) {
            const IVec upper = words[i];
            const IVec lower = words[i + distance];
            words[i] = or_int(and_int(upper, low), shift_left<Width>(and_int(lower, low)));
            words[i + distance] = or_int(and_int(shift_right<Width>(upper), low), and_int(lower, splat_int(~mask)));
        }
    }
}

/// For a file in which neighbouring codes belong to neighbouring columns. Several panels go down the depth together,
/// so that they use all of each cache line that they read.
template <class Tag>
ONNXLITE_NOINLINE void pack_codes_across(Tag /*tag*/, const BlockFormat& given_format, const StoredPart& given,
                                         int64_t first_panel, int64_t panels, uint8_t* to) {
    constexpr int most_side = 16;
    const BlockFormat format = given_format;
    const StoredPart codes = given;
    const int side = 32 / format.bits;
    const int64_t panel_bytes = format.panel_bytes();
    const IVec signs = splat_int(codes.sign_bits());
    LineCursor lines(format, to);
    for (int64_t first = 0; first < format.blocks() * format.padded_block(); first += side) {
        uint8_t* const line = lines.next();
        for (int64_t column = 0; column < panels * block_columns; column += side * lanes) {
            IVec words[most_side];
            for (int slot = 0, byte = 0; byte < 4; ++byte) {
                for (int64_t k = first + byte; k < first + side; k += 4, ++slot) {
                    const int64_t bit =
                        codes.bit_of(first_panel * block_columns + column, std::min(k, format.depth - 1));
                    prefetch_far(codes.bytes, (bit + codes.bit_of(0, 2 * side)) >> 3);
                    words[slot] = load_stored_words(codes, bit >> 3, signs);
                }
            }
            exchange_quarters<16>(words, side);
            exchange_quarters<8>(words, side);
            exchange_quarters<4>(words, side);
            exchange_quarters<2>(words, side);
            uint32_t turned[most_side][lanes];
            for (int i = 0; i < side; ++i) {
                store_int(turned[i], words[i]);
            }
            for (int64_t lane = 0, at = column; lane < lanes && at < panels * block_columns; ++lane, at += side) {
                uint8_t* const place = line + at / block_columns * panel_bytes + at % block_columns * 4;
                ONNXLITE_UNROLL_BY(4)
                for (int i = 0; i < side; ++i) {
                    std::memcpy(place + 4 * i, &turned[i][lane], 4);
                }
            }
        }
    }
}
