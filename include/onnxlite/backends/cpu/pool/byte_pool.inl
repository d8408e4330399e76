// The loops of byte_pool.hpp.

/// The pixels under one window, less its padding.
struct ByteWindow {
    const uint8_t* begin;  ///< Of the whole tensor.
    const uint8_t* end;
    int64_t first;
    int64_t planes;
    int64_t rows;
    int64_t columns;
    int64_t plane_step;
    int64_t row_step;
    int64_t column_step;
};

template <class Combine>
ONNXLITE_ALWAYS_INLINE void reduce_byte_window(const ByteWindow& window, int64_t channel, uint8_t flip, Vec* totals,
                                               const Combine& combine) {
    for (int64_t plane = 0; plane < window.planes; ++plane) {
        for (int64_t row = 0; row < window.rows; ++row) {
            const int64_t line = window.first + plane * window.plane_step + row * window.row_step + channel;
            for (int64_t column = 0; column < window.columns; ++column) {
                const uint8_t* from = window.begin + (line + column * window.column_step);
                IVec codes[byte_vectors];
                widen_up_to(from, window.end - from, flip, codes);
                ONNXLITE_UNROLL
                for (int i = 0; i < byte_vectors; ++i) {
                    totals[i] = combine(totals[i], codes[i]);
                }
            }
        }
    }
}

ONNXLITE_ALWAYS_INLINE void pool_byte_window(const BytePoolArgs& args, const ByteCoder& from, const ByteCoder& to,
                                             const ByteWindow& window, float divisor, uint8_t* y) {
    const bool is_max = args.kind == Pooling::Max;
    for (int64_t channel = 0; channel < args.channels; channel += byte_lanes) {
        Vec totals[byte_vectors];
        ONNXLITE_UNROLL
        for (int i = 0; i < byte_vectors; ++i) {
            totals[i] = splat(is_max ? -float_infinity : 0.0F);
        }
        if (is_max) {
            reduce_byte_window(window, channel, args.from.flip, totals,
                               [&](Vec total, IVec code) { return maximum(total, to_float(code)); });
        } else {
            reduce_byte_window(window, channel, args.from.flip, totals,
                               [&](Vec total, IVec code) { return total + from.dequantize(code); });
        }
        IVec codes[byte_vectors];
        ONNXLITE_UNROLL
        for (int i = 0; i < byte_vectors; ++i) {
            codes[i] =
                to.quantize(is_max ? (totals[i] - to_float(from.zero)) * from.scale : totals[i] / splat(divisor));
        }
        narrow_up_to(codes, args.to.flip, y + channel, args.channels - channel);
    }
}

/// The largest bytes of `Count` channels. Compilers turn loops of a fixed length over locals into vector code.
template <int Count>
ONNXLITE_ALWAYS_INLINE void pool_largest_bytes(const ByteWindow& window, int64_t channel, uint8_t flip, uint8_t* y) {
    uint8_t largest[Count] = {};
    for (int64_t plane = 0; plane < window.planes; ++plane) {
        for (int64_t row = 0; row < window.rows; ++row) {
            const int64_t line = window.first + plane * window.plane_step + row * window.row_step + channel;
            for (int64_t column = 0; column < window.columns; ++column) {
                const uint8_t* from = window.begin + (line + column * window.column_step);
                for (int i = 0; i < Count; ++i) {
                    const uint8_t code = from[i] ^ flip;
                    largest[i] = code > largest[i] ? code : largest[i];
                }
            }
        }
    }
    for (int i = 0; i < Count; ++i) {
        y[channel + i] = largest[i] ^ flip;
    }
}

/// Where the coding stays as it is, a maximum needs no floats. The last channels overlap those before.
template <int Count>
ONNXLITE_ALWAYS_INLINE void pool_largest_window(const ByteWindow& window, int64_t channels, uint8_t flip, uint8_t* y) {
    for (int64_t channel = 0; channel < channels; channel += Count) {
        pool_largest_bytes<Count>(window, std::min(channel, channels - Count), flip, y);
    }
}

/// Computes the output lines from `line` up to `end`, which count through all images. Scales are positive.
template <class Tag>
ONNXLITE_NOINLINE void pool_bytes(Tag /*tag*/, BytePoolArgs args, const uint8_t* x, uint8_t* y, int64_t line,
                                  int64_t end) {
    const Slide& slide = args.slide;
    const ByteCoder from(args.from);
    const ByteCoder to(args.to);
    const int64_t line_bytes = slide.x.in * args.channels;
    constexpr int widest = std::max(4 * lanes, 16);
    const bool picks_bytes = args.kind == Pooling::Max && args.from == args.to && args.channels >= 16;
    for (; line < end; ++line) {
        const LinePlace place = slide.place_of(line);
        const TapRange planes = slide.z.taps_inside(place.z);
        const TapRange rows = slide.y.taps_inside(place.y);
        const int64_t start = planes.count() > 0 ? slide.source_line(place, planes.first, rows.first) * line_bytes : 0;
        const float counted_rows = averaged_rows(args.kind, slide, place);
        for (int64_t left = 0; left < slide.x.out; ++left) {
            const TapRange columns = slide.x.taps_inside(left);
            const ByteWindow window{x,
                                    x + slide.in_pixels() * args.channels,
                                    start + slide.x.source(left, columns.first) * args.channels,
                                    planes.count(),
                                    rows.count(),
                                    columns.count(),
                                    std::min(slide.z.dilation, slide.z.in) * slide.y.in * line_bytes,
                                    slide.y.dilation * line_bytes,
                                    slide.x.dilation * args.channels};
            uint8_t* const out = y + (line * slide.x.out + left) * args.channels;
            if (picks_bytes) {
                if (args.channels >= widest) {
                    pool_largest_window<widest>(window, args.channels, args.to.flip, out);
                } else {
                    pool_largest_window<16>(window, args.channels, args.to.flip, out);
                }
                continue;
            }
            const int64_t counted =
                args.kind == Pooling::AverageWithPadding ? averaged_taps(args.kind, slide.x, left) : columns.count();
            pool_byte_window(args, from, to, window, std::max(counted_rows * static_cast<float>(counted), 1.0F), out);
        }
    }
}
