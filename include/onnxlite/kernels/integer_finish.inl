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

template <bool AddsResidual, class Tag>
ONNXLITE_NOINLINE void finish_as_bytes(Tag /*tag*/, IntegerFinish finish) {
    finish.coding.scale = finish.addition.own_scale;
    const ByteCoder own(finish.coding);
    const ByteCoder other(finish.addition.other);
    const ByteCoder sum(finish.addition.sum);
    const uint8_t flip = AddsResidual ? finish.addition.sum.flip : finish.coding.flip;
    for (int64_t row = 0; row < finish.rows; ++row) {
        for (int64_t column = 0; column < finish.columns; column += byte_lanes) {
            const int64_t at = row * finish.stride + column;
            IVec codes[byte_vectors];
            if constexpr (AddsResidual) {
                widen_up_to(finish.residual + at, finish.columns - column, finish.addition.other.flip, codes);
            }
            ONNXLITE_UNROLL
            for (int i = 0; i < byte_vectors; ++i) {
                const Vec steps = scaled_sums(finish, row, column + i * lanes);
                if constexpr (AddsResidual) {
                    codes[i] = sum.quantize(own.value_of(steps) + other.dequantize(codes[i]));
                } else {
                    codes[i] = own.code_of(steps);
                }
            }
            narrow_up_to(codes, flip, static_cast<uint8_t*>(finish.out) + at, finish.columns - column);
        }
    }
}

/// Every row starts as `start`.
template <class Tag>
void fill_panel_sums(Tag /*tag*/, const uint32_t* start, uint32_t* sums, int64_t rows) {
    for (int v = 0; v < panel_channels; v += lanes) {
        const IVec value = load_int(start + v);
        for (int64_t row = 0; row < rows; ++row) {
            store_int(sums + row * integer_sums_stride + v, value);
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
