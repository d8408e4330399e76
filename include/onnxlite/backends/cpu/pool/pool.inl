// Pooling, with vectors across the channels.

template <bool IsMax>
ONNXLITE_ALWAYS_INLINE Vec pooled(Vec so_far, Vec input) {
    if constexpr (IsMax) {
        return select(is_equal(input, input), maximum(input, so_far), input);
    } else {
        return so_far + input;
    }
}

template <bool IsMax, class Tag>
void pool_run(const void* erased_args, const WindowRun& run) {
    const auto& args = *static_cast<const PoolingArgs*>(erased_args);
    const Slide& slide = args.in.slide;
    const float rows = IsMax ? 0 : averaged_rows(args.kind, slide, run.line);
    for (int64_t done = 0; done < run.width; done += window_tile_width) {
        float divisors[window_tile_width] = {};
        for (int i = 0; !IsMax && i < window_tile_width; ++i) {
            const auto columns = static_cast<float>(averaged_taps(args.kind, slide.x, run.x + done + i));
            divisors[i] = std::max(rows * columns, 1.0F);
        }
        for (int64_t channel = 0; channel < args.in.channels; channel += lanes) {
            WindowTile tile;
            tile.fill(splat(IsMax ? -float_infinity : 0.0F));
            tile.fold(
                args.in, run, run.x + done, channel,
                [&](int64_t /*z*/, int64_t /*y*/, int64_t /*x*/) { return zeros(); },
                [&](Vec so_far, Vec input, Vec /*weight*/) { return pooled<IsMax>(so_far, input); });
            float* out = args.out + (run.first_pixel + done) * args.out_stride + channel;
            tile.store_some(out, args.out_stride, run.width - done, args.in.channels - channel,
                            [&](Vec value, int64_t i) { return IsMax ? value : value / splat(divisors[i]); });
        }
    }
}

/// For a window that `fits_columns`. Neighbouring windows share the maximum of the column that they have in common.
template <int Stride, class Tag>
ONNXLITE_FLAT void max_of_columns(const void* erased_args, const WindowRun& given) {
    // Copies, since stores of vectors may alias anything else.
    const PoolingArgs args = *static_cast<const PoolingArgs*>(erased_args);
    const WindowRun run = given;
    const SlideAxis& axis = args.in.slide.x;
    const int64_t rows = run.tap_planes.count() * run.tap_rows.count();
    const auto columns = static_cast<uint64_t>(rows > 0 ? axis.in : 0);
    for (int64_t channel = 0; channel < args.in.channels; channel += lanes) {
        const int64_t left = args.in.channels - channel;
        const auto column_at = [&](int64_t column) {
            if (static_cast<uint64_t>(column) >= columns) [[unlikely]] {
                return splat(-float_infinity);
            }
            const float* top = args.in.data + (run.offset + column * args.in.stride + channel);
            Vec value = load_up_to(top, left);
            value = rows > 1 ? pooled<true>(value, load_up_to(top + run.row_step, left)) : value;
            return rows > 2 ? pooled<true>(value, load_up_to(top + 2 * run.row_step, left)) : value;
        };
        float* out = args.out + run.first_pixel * args.out_stride + channel;
        int64_t column = axis.source(run.x, axis.kernel - 1);
        Vec middle = column_at(column - 2);
        Vec last = Stride == 1 ? column_at(column - 1) : middle;
        for (int64_t x = 0; x < run.width; ++x, column += Stride) {
            const Vec first = Stride == 1 ? middle : last;
            middle = Stride == 1 ? last : column_at(column - 1);
            last = column_at(column);
            store_up_to(out + x * args.out_stride,
                        pooled<true>(axis.kernel == 3 ? pooled<true>(first, middle) : middle, last), left);
        }
    }
}

/// `IsMax` agrees with the kind. It is a parameter so that a compile-time model gets only the loop that it uses.
template <bool IsMax, class Tag>
void pool_windows(Tag /*tag*/, const PoolingArgs& args) {
    if constexpr (IsMax && conv_tuning_of(Tag::isa).has_fixed_windows) {
        if (fits_columns(args.in.slide)) {
            return for_each_run(args.in, longest_column_run(args.in.slide.x, args.in.channels), args.workers, &args,
                                args.in.slide.x.stride == 1 ? max_of_columns<1, Tag> : max_of_columns<2, Tag>);
        }
    }
    for_each_run(args.in, longest_run(args.in.slide.x, args.in.channels), args.workers, &args, pool_run<IsMax, Tag>);
}

/// Pools some channels of one image. Partial sums over bands of pixels keep the reads in order and rounding small.
template <bool IsMax, class Tag>
void pool_whole_image(Tag /*tag*/, const GlobalPoolingArgs& args, const float* in, int64_t channels, float* out) {
    constexpr int64_t band = 32;
    constexpr int64_t bands_per_total = 64;
    const Vec start = splat(IsMax ? -float_infinity : 0.0F);
    std::fill_n(out, channels, IsMax ? -float_infinity : 0.0F);
    Vec partial[global_pooling_channels / lanes];
    for (int64_t first = 0; first < args.pixels; first += band) {
        const int64_t last = std::min(first + band, args.pixels);
        const int64_t phase = first / band % bands_per_total;
        for (int64_t channel = 0; channel < channels; channel += lanes) {
            const int64_t left = channels - channel;
            Vec value = start;
            for (int64_t pixel = first; pixel < last; ++pixel) {
                value = pooled<IsMax>(value, load_up_to(in + pixel * args.in_stride + channel, left));
            }
            value = phase == 0 ? value : pooled<IsMax>(partial[channel / lanes], value);
            partial[channel / lanes] = value;
            if (phase == bands_per_total - 1 || last == args.pixels) {
                store_up_to(out + channel, pooled<IsMax>(load_up_to(out + channel, left), value), left);
            }
        }
    }
    for (int64_t channel = 0; !IsMax && channel < channels; channel += lanes) {
        const Vec sum = load_up_to(out + channel, channels - channel);
        store_up_to(out + channel, sum / splat(static_cast<float>(args.pixels)), channels - channel);
    }
}

template <class Tag>
void pool(Tag tag, const GlobalPoolingArgs& args) {
    const int64_t share = round_up(divide_up(args.channels, args.workers.count), max_lanes);
    const int64_t width = std::clamp(share, max_lanes, global_pooling_channels);
    const int64_t parts = divide_up(args.channels, width);
    args.workers.for_ranges(args.batch * parts, 4 * args.pixels * width, [&](int64_t begin, int64_t end, int) {
        for (int64_t index = begin; index < end; ++index) {
            const int64_t image = index / parts;
            const int64_t channel = index % parts * width;
            const auto kernel = args.kind == Pooling::Max ? pool_whole_image<true, Tag> : pool_whole_image<false, Tag>;
            kernel(tag, args, args.in + image * args.pixels * args.in_stride + channel,
                   std::min(width, args.channels - channel), args.out + image * args.channels + channel);
        }
    });
}
