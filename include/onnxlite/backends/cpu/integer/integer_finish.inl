// The loops of integer_finish.hpp. Arguments are copied, since stores of vectors may alias anything else.

ONNXLITE_ALWAYS_INLINE Vec scaled_sums(const IntegerFinish& finish, int64_t row, int64_t column) {
    const Vec sums = to_float(load_int(finish.sums + row * integer_sums_stride + column));
    return rounded_product(sums, load(finish.scales + column)) + load(finish.offsets + column);
}

template <class Tag>
ONNXLITE_NOINLINE void finish_as_floats(Tag /*tag*/, IntegerFinish finish) {
    for (int64_t row = 0; row < finish.rows; ++row) {
        float* out = static_cast<float*>(finish.out) + row * finish.stride;
        for (int64_t column = 0; column < finish.columns; column += lanes) {
            store_up_to(out + column, scaled_sums(finish, row, column), finish.columns - column);
        }
    }
}

/// Writes `code_at(row, column)` for each vector of the block.
template <class CodeAt>
ONNXLITE_ALWAYS_INLINE void write_codes(const IntegerFinish& finish, uint8_t flip, const CodeAt& code_at) {
    for (int64_t row = 0; row < finish.rows; ++row) {
        uint8_t* out = static_cast<uint8_t*>(finish.out) + row * finish.stride;
        for (int64_t column = 0; column < finish.columns; column += byte_lanes) {
            IVec codes[byte_vectors];
            ONNXLITE_UNROLL
            for (int i = 0; i < byte_vectors; ++i) {
                codes[i] = code_at(row, column + i * lanes);
            }
            narrow_up_to(codes, flip, out + column, finish.columns - column);
        }
    }
}

template <class Tag>
ONNXLITE_NOINLINE void finish_as_bytes(Tag /*tag*/, IntegerFinish finish) {
    const ByteCoder coder(finish.coding);
    write_codes(finish, finish.coding.flip,
                [&](int64_t row, int64_t column) { return coder.code_of(scaled_sums(finish, row, column)); });
}

/// Leaves floats in place of the sums. As one loop with `quantize_totals`, the chain of dependent instructions would
/// be longer than a processor looks ahead.
template <class Tag>
ONNXLITE_NOINLINE void add_byte_residual(Tag /*tag*/, IntegerFinish finish) {
    finish.coding.scale = finish.addition.own_scale;
    const ByteCoder own(finish.coding);
    const ByteCoder other(finish.addition.other);
    for (int64_t row = 0; row < finish.rows; ++row) {
        for (int64_t column = 0; column < finish.columns; column += byte_lanes) {
            IVec codes[byte_vectors];
            widen_up_to(finish.residual + row * finish.stride + column, finish.columns - column,
                        finish.addition.other.flip, codes);
            ONNXLITE_UNROLL
            for (int i = 0; i < byte_vectors; ++i) {
                const Vec total =
                    own.value_of(scaled_sums(finish, row, column + i * lanes)) + other.dequantize(codes[i]);
                store_int(finish.sums + row * integer_sums_stride + column + i * lanes, bits_of(total));
            }
        }
    }
}

template <class Tag>
ONNXLITE_NOINLINE void quantize_totals(Tag /*tag*/, IntegerFinish finish) {
    const ByteCoder coder(finish.addition.sum);
    write_codes(finish, finish.addition.sum.flip, [&](int64_t row, int64_t column) {
        return coder.quantize(from_bits(load_int(finish.sums + row * integer_sums_stride + column)));
    });
}

/// `Rows` rows from `first_row` on, and `byte_lanes` channels. A tile that overhangs the job repeats its last row.
template <int Rows>
ONNXLITE_ALWAYS_INLINE void multiply_depthwise_tile(const PanelJob& job, int64_t first_row, int channel) {
    const auto row_at = [&](int row) { return std::min(first_row + row, job.row_count - 1); };
    const uint8_t* inputs[Rows];
    Vec totals[Rows * byte_vectors];
    ONNXLITE_UNROLL
    for (int i = 0; i < Rows * byte_vectors; ++i) {
        inputs[i / byte_vectors] = job.rows[row_at(i / byte_vectors)] + job.shift + channel;
        totals[i] = zeros();
    }
    for (int64_t tap = 0; tap < job.quads; ++tap) {
        const int64_t offset = job.offsets[tap];
        ONNXLITE_UNROLL
        for (int row = 0; row < Rows; ++row) {
            IVec x[byte_vectors];
            widen_bytes(inputs[row] + offset, 0, x);
            ONNXLITE_UNROLL
            for (int i = 0; i < byte_vectors; ++i) {
                const Vec weights = load_bytes(job.weights + tap * quad_bytes + 4 * (channel + i * lanes));
                totals[row * byte_vectors + i] = mul_add(to_float(x[i]), weights, totals[row * byte_vectors + i]);
            }
        }
    }
    ONNXLITE_UNROLL
    for (int i = 0; i < Rows * byte_vectors; ++i) {
        const int at = channel + i % byte_vectors * lanes;
        store_int(job.sums + row_at(i / byte_vectors) * integer_sums_stride + at,
                  add_int(load_int(job.start + at), to_int(totals[i])));
    }
}

/// Each of the job's quads is a tap, which reads a byte for each channel of the panel.
template <class Tag>
ONNXLITE_NOINLINE void multiply_depthwise_panel(Tag /*tag*/, PanelJob job) {
    constexpr int tile = lanes > 1 ? 8 / byte_vectors : 1;  // Enough sums to hide the latency of a multiply-add.
    for (int64_t row = 0; row < job.row_count; row += tile) {
        for (int channel = 0; channel < panel_channels; channel += byte_lanes) {
            multiply_depthwise_tile<tile>(job, row, channel);
        }
    }
}
