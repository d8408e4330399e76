// The loops of integer_finish.hpp. Arguments are copied, since stores of vectors may alias anything else.

template <class Tag>
ONNXLITE_NOINLINE void finish_as_floats(Tag /*tag*/, IntegerFinish finish) {
    for (int64_t row = 0; row < finish.rows; ++row) {
        float* out = static_cast<float*>(finish.out) + row * finish.stride;
        for (int64_t column = 0; column < finish.columns; column += lanes) {
            const Vec sums = to_float(load_int(finish.sums + row * integer_sums_stride + column));
            const Vec values = rounded_product(sums, load(finish.scales + column)) + load(finish.offsets + column);
            store_up_to(out + column, values, finish.columns - column);
        }
    }
}

/// The codes of four vectors of steps, one after the other. AVX2, AVX-512 and NEON have a quicker form.
template <class AnyTag>
ONNXLITE_ALWAYS_INLINE void store_codes(AnyTag /*tag*/, const Vec* steps, const ByteCoding& coding, uint8_t* to) {
    const ByteCoder coder(coding);
    const IVec codes[] = {coder.code_of(steps[0]), coder.code_of(steps[1]), coder.code_of(steps[2]),
                          coder.code_of(steps[3])};
    ONNXLITE_UNROLL
    for (int i = 0; i < 4; i += byte_vectors) {
        narrow_bytes(codes + i, coding.flip, to + i * lanes);
    }
}

/// Writes `Across` vectors of each row from `column` on, which is four or one. If `IsTotal`, the sums are the floats
/// that `add_byte_residual` left.
template <bool IsTotal, int Across, class Tag>
ONNXLITE_ALWAYS_INLINE void write_code_columns(Tag tag, const IntegerFinish& finish, int64_t column) {
    const ByteCoding coding = IsTotal ? finish.addition.sum : finish.coding;
    Vec scales[Across];
    Vec offsets[Across];
    ONNXLITE_UNROLL
    for (int i = 0; i < Across; ++i) {
        scales[i] = IsTotal ? splat(coding.scale) : load(finish.scales + column + i * lanes);
        offsets[i] = load(finish.offsets + column + i * lanes);
    }
    uint8_t* const out = static_cast<uint8_t*>(finish.out) + column;
    for (int64_t first = 0; first < finish.rows; first += 4 / Across) {
        int64_t rows[4];
        Vec steps[4];
        ONNXLITE_UNROLL
        for (int i = 0; i < 4; ++i) {
            const int v = i % Across;
            rows[i] = i < Across ? first : std::min(first + i, finish.rows - 1);
            const IVec sums = load_int(finish.sums + rows[i] * integer_sums_stride + column + v * lanes);
            steps[i] = IsTotal ? from_bits(sums) / scales[v] : rounded_product(to_float(sums), scales[v]) + offsets[v];
        }
        uint8_t bytes[4 * lanes];
        store_codes(tag, steps, coding, Across == 4 ? out + first * finish.stride : bytes);
        ONNXLITE_UNROLL
        for (int i = 0; i < (Across == 4 ? 0 : 4); ++i) {
            if (finish.columns >= lanes) [[likely]] {
                std::memcpy(out + rows[i] * finish.stride, bytes + i * lanes, lanes);
            } else {
                copy_few_bytes<lanes>(out + rows[i] * finish.stride, bytes + i * lanes, finish.columns);
            }
        }
    }
}

template <bool IsTotal, class Tag>
ONNXLITE_NOINLINE void finish_as_bytes(Tag tag, IntegerFinish finish) {
    int64_t column = 0;
    for (; column + 4 * lanes <= finish.columns; column += 4 * lanes) {
        write_code_columns<IsTotal, 4>(tag, finish, column);
    }
    // The last vector overlaps the one before, since a part of one is slow to store.
    for (const int64_t last = std::max<int64_t>(finish.columns - lanes, 0); column < finish.columns; column += lanes) {
        write_code_columns<IsTotal, 1>(tag, finish, std::min(column, last));
    }
}

/// Leaves floats in place of the sums. As one loop with `finish_as_bytes`, the chain of dependent instructions would be
/// longer than a processor looks ahead.
template <class Tag>
ONNXLITE_NOINLINE void add_byte_residual(Tag /*tag*/, IntegerFinish finish) {
    finish.coding.scale = finish.addition.own_scale;
    const ByteCoder own(finish.coding);
    const ByteCoder other(finish.addition.other);
    // Where the block has whole rows, no other thread writes between them, so a vector may reach into the next.
    const int64_t reach = finish.stride == finish.columns ? finish.stride : 0;
    for (int64_t column = 0; column < finish.columns; column += byte_lanes) {
        Vec scales[byte_vectors];
        Vec offsets[byte_vectors];
        ONNXLITE_UNROLL
        for (int i = 0; i < byte_vectors; ++i) {
            scales[i] = load(finish.scales + column + i * lanes);
            offsets[i] = load(finish.offsets + column + i * lanes);
        }
        int64_t readable = (finish.rows - 1) * reach + finish.columns - column;
        for (int64_t row = 0; row < finish.rows; ++row, readable -= reach) {
            IVec codes[byte_vectors];
            widen_up_to(finish.residual + row * finish.stride + column, readable, finish.addition.other.flip, codes);
            ONNXLITE_UNROLL
            for (int i = 0; i < byte_vectors; ++i) {
                uint32_t* const sums = finish.sums + row * integer_sums_stride + column + i * lanes;
                const Vec steps = rounded_product(to_float(load_int(sums)), scales[i]) + offsets[i];
                store_int(sums, bits_of(own.value_of(steps) + other.dequantize(codes[i])));
            }
        }
    }
}
