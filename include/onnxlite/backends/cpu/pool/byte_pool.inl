// The loops of byte_pool.hpp.

/// The pixels under one window, less its padding.
struct ByteWindow {
    const uint8_t* image;
    const uint8_t* end;  ///< Of the whole tensor.
    int64_t first;
    int64_t rows;
    int64_t columns;
    int64_t row_step;
    int64_t column_step;
};

template <class Combine>
ONNXLITE_ALWAYS_INLINE void reduce_byte_window(const ByteWindow& window, int64_t channel, uint8_t flip, Vec* totals,
                                               const Combine& combine) {
    for (int64_t row = 0; row < window.rows; ++row) {
        for (int64_t column = 0; column < window.columns; ++column) {
            const uint8_t* from =
                window.image + (window.first + row * window.row_step + column * window.column_step + channel);
            IVec codes[byte_vectors];
            widen_up_to(from, window.end - from, flip, codes);
            ONNXLITE_UNROLL
            for (int i = 0; i < byte_vectors; ++i) {
                totals[i] = combine(totals[i], codes[i]);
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

/// Computes the output lines from `line` up to `end`, which count through all images. Scales are positive.
template <class Tag>
ONNXLITE_NOINLINE void pool_bytes(Tag /*tag*/, BytePoolArgs args, const uint8_t* x, uint8_t* y, int64_t line,
                                  int64_t end) {
    const SlideAxis& down = args.slide.y;
    const SlideAxis& across = args.slide.x;
    const ByteCoder from(args.from);
    const ByteCoder to(args.to);
    const auto counted = [&](const SlideAxis& axis, int64_t at, const TapRange& inside) {
        const int64_t taps =
            args.kind == Pooling::AverageWithPadding ? averaged_taps(args.kind, axis, at) : inside.count();
        return static_cast<float>(std::max<int64_t>(taps, 1));
    };
    for (; line < end; ++line) {
        const int64_t top = line % down.out;
        const TapRange rows = down.taps_inside(top);
        const uint8_t* image = x + line / down.out * down.in * across.in * args.channels;
        for (int64_t left = 0; left < across.out; ++left) {
            const TapRange columns = across.taps_inside(left);
            const ByteWindow window{
                image,
                x + args.slide.in_pixels() * args.channels,
                (down.source(top, rows.first) * across.in + across.source(left, columns.first)) * args.channels,
                rows.count(),
                columns.count(),
                down.dilation * across.in * args.channels,
                across.dilation * args.channels};
            pool_byte_window(args, from, to, window, counted(down, top, rows) * counted(across, left, columns),
                             y + (line * across.out + left) * args.channels);
        }
    }
}
