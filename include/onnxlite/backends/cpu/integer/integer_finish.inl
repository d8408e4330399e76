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

/// Every row starts as `start`.
template <class Tag>
void fill_panel_sums(Tag /*tag*/, const uint32_t* start, uint32_t* sums, int64_t rows) {
    constexpr int vectors = panel_channels / lanes;
    IVec values[vectors];
    ONNXLITE_UNROLL
    for (int v = 0; v < vectors; ++v) {
        values[v] = load_int(start + v * lanes);
    }
    for (int64_t row = 0; row < rows; ++row) {
        ONNXLITE_UNROLL
        for (int v = 0; v < vectors; ++v) {
            store_int(sums + row * integer_sums_stride + v * lanes, values[v]);
        }
    }
}

/// Each of the job's quads is a tap, which reads a byte for each channel of the panel.
template <class Tag>
ONNXLITE_NOINLINE void multiply_depthwise_panel(Tag /*tag*/, PanelJob job) {
    for (int64_t row = 0; row < job.row_count; ++row) {
        for (int channel = 0; channel < panel_channels; channel += byte_lanes) {
            const uint8_t* inputs = job.rows[row] + job.shift + channel;
            Vec totals[byte_vectors] = {};
            for (int64_t tap = 0; tap < job.quads; ++tap) {
                IVec x[byte_vectors];
                widen_bytes(inputs + job.offsets[tap], 0, x);
                ONNXLITE_UNROLL
                for (int i = 0; i < byte_vectors; ++i) {
                    const Vec weights = load_bytes(job.weights + tap * quad_bytes + 4 * (channel + i * lanes));
                    totals[i] = mul_add(to_float(x[i]), weights, totals[i]);
                }
            }
            ONNXLITE_UNROLL
            for (int i = 0; i < byte_vectors; ++i) {
                uint32_t* sums = job.sums + row * integer_sums_stride + channel + i * lanes;
                store_int(sums, add_int(load_int(sums), to_int(totals[i])));
            }
        }
    }
}
