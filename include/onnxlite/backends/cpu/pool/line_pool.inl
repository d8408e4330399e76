// The loops of line_pool.hpp.

/// `Width` vectors from `at` on, each of which has `count` lanes or more.
template <bool IsMax, int Width>
ONNXLITE_ALWAYS_INLINE void pool_vectors(const PooledArrays& arrays, int64_t at, int64_t count, float divisor,
                                         float* to) {
    Vec values[Width];
    ONNXLITE_UNROLL
    for (int i = 0; i < Width; ++i) {
        values[i] = splat(IsMax ? -float_infinity : 0.0F);
    }
    for (int64_t plane = 0; plane < arrays.planes; ++plane) {
        for (int64_t index = 0; index < arrays.count; ++index) {
            const float* from = arrays.first + (plane * arrays.plane_step + index * arrays.step + at);
            ONNXLITE_UNROLL
            for (int i = 0; i < Width; ++i) {
                values[i] = pooled<IsMax>(values[i], load_up_to(from + i * lanes, count));
            }
        }
    }
    ONNXLITE_UNROLL
    for (int i = 0; i < Width; ++i) {
        store_up_to(to + at + i * lanes, IsMax || divisor <= 1 ? values[i] : values[i] / splat(divisor), count);
    }
}

/// `to` may be the first array, or lie before it.
template <bool IsMax, class Tag>
ONNXLITE_NOINLINE void pool_arrays(Tag /*tag*/, const PooledArrays& given, int64_t size, float divisor, float* to) {
    const PooledArrays arrays = given;  // Stores of vectors may alias anything else.
    int64_t at = 0;
    for (; lanes > 1 && at + 4 * lanes <= size; at += 4 * lanes) {
        pool_vectors<IsMax, 4>(arrays, at, lanes, divisor, to);
    }
    for (; at < size; at += lanes) {
        pool_vectors<IsMax, 1>(arrays, at, size - at, divisor, to);
    }
}

/// Pools `count` windows without padding, the first of which is `taps`. With a stride, it pools at every position
/// and keeps some.
template <bool IsMax, class Tag>
void pool_unpadded(Tag tag, const LinePoolingArgs& args, const PooledArrays& taps, int64_t count, float divisor,
                   float* scratch, float* out) {
    const int64_t channels = args.in.channels;
    const int64_t step = args.in.slide.x.stride * channels;
    pool_arrays<IsMax>(tag, taps, (count - 1) * step + channels, divisor, step == channels ? out : scratch);
    for (int64_t channel = 0; step != channels && channel < channels; ++channel) {
        for (int64_t i = 0; i < count; ++i) {
            out[i * channels + channel] = scratch[i * step + channel];
        }
    }
}

template <bool IsMax, class Tag>
void pool_line_run(const void* erased_args, const WindowRun& run) {
    const auto& args = *static_cast<const LinePoolingArgs*>(erased_args);
    const SlideAxis& axis = args.in.slide.x;
    const int64_t channels = args.in.channels;
    const int64_t begin = std::clamp<int64_t>(axis.source(run.x), 0, axis.in);
    const int64_t end = std::clamp(axis.source(run.x + run.width - 1, axis.kernel - 1) + 1, begin, axis.in);
    float* scratch = args.scratch + (run.worker > 0 ? line_pool_scratch(axis, channels, run.worker) : 0);
    const float* line = args.in.data + (run.offset + begin * channels);
    if (run.tap_planes.count() * run.tap_rows.count() != 1) {
        const PooledArrays lines{line, run.tap_rows.count(), run.row_step, run.tap_planes.count(), run.plane_step};
        pool_arrays<IsMax>(Tag{}, lines, (end - begin) * channels, 1, scratch);
        line = scratch;
    }

    const float rows = IsMax ? 0 : averaged_rows(args.kind, args.in.slide, run.line);
    const auto window_at = [&](int64_t x) {
        const TapRange taps = axis.taps_inside(x);
        const int64_t first = taps.count() > 0 ? axis.source(x, taps.first) - begin : 0;
        return PooledArrays{line + first * channels, taps.count(), axis.dilation * channels};
    };
    const auto divisor_at = [&](int64_t x) {
        return IsMax ? 1 : rows * static_cast<float>(averaged_taps(args.kind, axis, x));
    };
    float* out = args.out + (run.first_pixel - run.x) * channels;
    const bool shares_vectors = axis.stride == 1 || axis.stride * channels <= lanes;
    const TapRange together = shares_vectors ? unpadded_outputs(axis, run) : TapRange{run.x, run.x};
    for (const TapRange apart : {TapRange{run.x, together.first}, TapRange{together.last, run.x + run.width}}) {
        for (int64_t x = apart.first; x < apart.last; ++x) {
            pool_arrays<IsMax>(Tag{}, window_at(x), channels, divisor_at(x), out + x * channels);
        }
    }
    if (together.count() > 0) {  // Last, since it may overwrite the line.
        pool_unpadded<IsMax>(Tag{}, args, window_at(together.first), together.count(), divisor_at(together.first),
                             scratch, out + together.first * channels);
    }
}

/// `IsMax` agrees with the kind.
template <bool IsMax, class Tag>
void pool_lines(Tag /*tag*/, const LinePoolingArgs& args) {
    const int64_t longest = longest_line_run(args.in.slide.x, args.in.channels);
    for_each_run(args.in, longest, args.workers, &args, pool_line_run<IsMax, Tag>);
}
