// A kernel for any window, and quicker ones for the common widths that load each input once per row of the window.

/// `source` is `[channels][taps]` at any byte address. Writes `packed_depthwise_size(channels, taps)` floats.
template <class Tag>
void pack_depthwise(Tag tag, const void* source, int64_t channels, int64_t taps, float* packed) {
    pack_matrix(tag, UnpackedMatrix{source, taps, channels, taps, true}, packed);
}

ONNXLITE_ALWAYS_INLINE const float* depthwise_weights(const DepthwiseArgs& args, int64_t channel) {
    const int64_t in_panel = channel & (panel_columns - 1);
    return args.weights + (channel - in_panel) * args.in.slide.taps() + in_panel;
}

/// The channels from `first_channel` on.
template <class Tag>
ONNXLITE_NOINLINE void depthwise_general(Tag /*tag*/, const DepthwiseArgs& args, const WindowRun& run,
                                         const EpilogueHead& head, int64_t first_channel) {
    for (int64_t done = 0; done < run.width; done += window_tile_width) {
        for (int64_t channel = first_channel; channel < args.in.channels; channel += lanes) {
            const int64_t left = args.in.channels - channel;
            const float* weights = depthwise_weights(args, channel);
            WindowTile tile;
            tile.fill(args.out.bias != nullptr ? load_up_to(args.out.bias + channel, left) : zeros());
            tile.fold(
                args.in, run, run.x + done, channel, [&](int64_t tap) { return load(weights + tap * panel_columns); },
                [&](Vec sum, Vec input, Vec weight) { return mul_add(input, weight, sum); });
            float* out = args.out.data + (run.first_pixel + done) * args.out.stride + channel;
            tile.store_some(out, args.out.stride, run.width - done, left,
                            [&](Vec sum, int64_t /*i*/) { return clamp(sum, splat(head.low), splat(head.high)); });
        }
    }
}

/// Adds one row of the window. Bit j of `inside` says whether the j-th input from `offset` on exists.
template <int Width, int Stride>
ONNXLITE_ALWAYS_INLINE void add_window_row(WindowTile& tile, const float* in, int64_t offset, int64_t stride,
                                           uint32_t inside, const float* weights) {
    Vec weight[Width];
    ONNXLITE_UNROLL
    for (int tap = 0; tap < Width; ++tap) {
        weight[tap] = load(weights + tap * panel_columns);
    }
    ONNXLITE_UNROLL
    for (int j = 0; j < (window_tile_width - 1) * Stride + Width; ++j, offset += stride) {
        if ((inside >> j & 1) != 0) [[likely]] {
            const Vec input = load(in + offset);
            ONNXLITE_UNROLL
            for (int tap = 0; tap < Width; ++tap) {
                if (j >= tap && (j - tap) % Stride == 0 && (j - tap) / Stride < window_tile_width) {
                    Vec& sum = tile.values[(j - tap) / Stride];
                    sum = mul_add(input, weight[tap], sum);
                }
            }
        }
    }
}

/// The channels that fill whole vectors; returns how many those are.
template <int Width, int Stride, class Tag>
ONNXLITE_NOINLINE int64_t depthwise_fixed(Tag /*tag*/, const DepthwiseArgs& args, const WindowRun& run,
                                          const EpilogueHead& head) {
    const int64_t channels = args.in.channels / lanes * lanes;
    const int64_t in_stride = args.in.stride;
    const int64_t out_stride = args.out.stride;
    for (int64_t done = 0; done < run.width; done += window_tile_width) {
        const int64_t count = std::min<int64_t>(window_tile_width, run.width - done);
        const int64_t start = args.in.slide.x.source(run.x + done);
        const int64_t first = std::clamp<int64_t>(-start, 0, 31);
        const int64_t last = std::clamp<int64_t>(args.in.slide.x.in - start, 0, (count - 1) * Stride + Width);
        const uint32_t inside = ((1U << last) - 1) >> first << first;
        float* first_out = args.out.data + (run.first_pixel + done) * out_stride;
        // The next tile's inputs in the rows that no earlier output read, and its outputs.
        const int64_t fresh = run.offset + (run.tap_rows.count() - 1) * run.row_step +
                              (start + window_tile_width * Stride + Width - Stride) * in_stride;
        for (int64_t channel = 0; channel < channels; channel += lanes) {
            for (int row = 0; row < Stride; ++row) {
                prefetch_floats<window_tile_width * Stride * lanes>(
                    args.in.data, fresh - row * run.row_step + channel * window_tile_width * Stride);
            }
            prefetch_floats<window_tile_width * lanes>(first_out, (out_stride + channel) * window_tile_width);
            WindowTile tile;
            tile.fill(args.out.bias != nullptr ? load(args.out.bias + channel) : zeros());
            const float* weights = depthwise_weights(args, channel);
            int64_t offset = run.offset + start * in_stride + channel;
            for (int64_t tap = run.tap_rows.first; tap < run.tap_rows.last; ++tap, offset += run.row_step) {
                const float* row_weights = weights + tap * Width * panel_columns;
                add_window_row<Width, Stride>(tile, args.in.data, offset, in_stride, inside, row_weights);
            }
            if (head.clamps) {
                tile.for_each([&](Vec& sum, int /*i*/) { sum = clamp(sum, splat(head.low), splat(head.high)); });
            }
            float* out = first_out + channel;
            tile.for_each([&](const Vec& sum, int i) {
                if (i < count) [[likely]] {
                    store(out + i * out_stride, sum);
                }
            });
        }
    }
    return channels;
}

template <class Tag>
void depthwise_run(const void* erased_args, const WindowRun& run) {
    const auto& args = *static_cast<const DepthwiseArgs*>(erased_args);
    const EpilogueHead head = args.out.head(false);
    int64_t done = 0;
    if constexpr (Tag::isa != Isa::Scalar && Tag::isa != Isa::Sse2) {
        const SlideAxis& axis = args.in.slide.x;
        const auto is = [&](int64_t width, int64_t stride) {
            return axis.kernel == width && axis.stride == stride && axis.dilation == 1;
        };
        if (is(3, 1)) {
            done = depthwise_fixed<3, 1>(Tag{}, args, run, head);
        } else if (is(3, 2)) {
            done = depthwise_fixed<3, 2>(Tag{}, args, run, head);
        } else if (is(5, 1)) {
            done = depthwise_fixed<5, 1>(Tag{}, args, run, head);
        } else if (is(5, 2)) {
            done = depthwise_fixed<5, 2>(Tag{}, args, run, head);
        }
    }
    if (done < args.in.channels) {
        depthwise_general(Tag{}, args, run, head, done);
    }
    if (args.out.epilogue != nullptr && head.count < args.out.epilogue->count) {
        const EpilogueBlock results = args.out.from(run.first_pixel, 0).block(run.width, args.in.channels);
        args.out.apply_steps(*args.out.epilogue, results, head.count);
    }
}

template <class Tag>
void depthwise(Tag /*tag*/, const DepthwiseArgs& args) {
    for_each_run(args.in, args.workers, &args, depthwise_run<Tag>);
}
