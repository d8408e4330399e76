// A kernel for any window, and quicker ones for the common widths that load each input once per row of the window.

/// `source` is `[channels][taps]` at any byte address. Writes `packed_depthwise_size(channels, taps)` floats.
template <class Tag>
void pack_depthwise(Tag tag, const void* source, int64_t channels, int64_t taps, float* packed) {
    pack_matrix(tag, UnpackedMatrix{source, taps, channels, taps, true}, packed);
}

/// The channels from `first_channel` on.
template <class Tag>
ONNXLITE_NOINLINE void depthwise_general(Tag /*tag*/, const DepthwiseArgs& args, const WindowRun& run,
                                         const EpilogueHead& head, int64_t first_channel) {
    for (int64_t done = 0; done < run.width; done += window_tile_width) {
        for (int64_t channel = first_channel; channel < args.in.channels; channel += lanes) {
            const int64_t left = args.in.channels - channel;
            const float* weights = depthwise_weights(args.weights, args.in.slide.taps(), channel);
            WindowTile tile;
            tile.fill(args.out.bias != nullptr ? load_up_to(args.out.bias + channel, left) : zeros());
            tile.fold(
                args.in, run, run.x + done, channel,
                [&](int64_t z, int64_t y, int64_t x) {
                    return load(weights + args.in.slide.tap_at(z, y, x) * panel_columns);
                },
                [&](Vec sum, Vec input, Vec weight) { return mul_add(input, weight, sum); });
            float* out = args.out.data + (run.first_pixel + done) * args.out.stride + channel;
            tile.store_some(out, args.out.stride, run.width - done, left,
                            [&](Vec sum, int64_t /*i*/) { return clamp(sum, splat(head.low), splat(head.high)); });
        }
    }
}

/// Adds one row of the window. Its j-th input is `input_at(offset + j * stride)`, if `inside` has that bit.
template <int Width, int Stride, class InputAt>
ONNXLITE_ALWAYS_INLINE void add_window_row(WindowTile& tile, const InputAt& input_at, int64_t offset, int64_t stride,
                                           uint32_t inside, const float* weights) {
    Vec weight[Width];
    ONNXLITE_UNROLL
    for (int tap = 0; tap < Width; ++tap) {
        weight[tap] = load(weights + tap * panel_columns);
    }
    ONNXLITE_UNROLL
    for (int j = 0; j < (window_tile_width - 1) * Stride + Width; ++j, offset += stride) {
        if ((inside >> j & 1) != 0) [[likely]] {
            const Vec input = input_at(offset);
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

/// A window may be wider than this, and then goes in pieces.
inline constexpr int widest_fixed_window = 7;

/// The taps of a row after the first `widest_fixed_window`. `start` is the input under the row's first.
template <class InputAt>
ONNXLITE_ALWAYS_INLINE void add_rest_of_row(WindowTile& tile, const InputAt& input_at, const SlideAxis& axis,
                                            int64_t start, int64_t offset, int64_t stride, const float* weights) {
    constexpr int piece = widest_fixed_window;
    int64_t tap = piece;
    for (; tap + piece <= axis.kernel; tap += piece) {
        add_window_row<piece, 1>(tile, input_at, offset + tap * stride, stride,
                                 inputs_inside(axis, start + tap, window_tile_width + piece - 1),
                                 weights + tap * panel_columns);
    }
    for (; tap < axis.kernel; ++tap) {
        add_window_row<1, 1>(tile, input_at, offset + tap * stride, stride,
                             inputs_inside(axis, start + tap, window_tile_width), weights + tap * panel_columns);
    }
}

/// The channels that `load_lanes` can take; returns how many those are.
template <int Width, int Stride, class Tag>
ONNXLITE_FLAT int64_t depthwise_fixed(Tag /*tag*/, const DepthwiseArgs& args, const WindowRun& run,
                                      const EpilogueHead& head) {
    const int64_t channels = loadable_lanes(args.in.channels);
    const float* in = args.in.data;
    const int64_t in_stride = args.in.stride;
    const int64_t out_stride = args.out.stride;
    const int64_t planes = run.tap_planes.count();
    const int64_t rows = run.tap_rows.count();
    const int64_t height = args.in.slide.y.kernel;
    const int64_t width = Width == widest_fixed_window ? args.in.slide.x.kernel : Width;
    const int64_t taps = args.in.slide.taps();
    const int64_t first_weight =
        planes * rows > 0 ? args.in.slide.tap_at(run.tap_planes.first, run.tap_rows.first, 0) * panel_columns : 0;
    for (int64_t done = 0; done < run.width; done += window_tile_width) {
        const int64_t count = std::min<int64_t>(window_tile_width, run.width - done);
        const int64_t start = args.in.slide.x.source(run.x + done);
        const uint32_t inside = inputs_inside(args.in.slide.x, start, (count - 1) * Stride + Width);
        float* first_out = args.out.data + (run.first_pixel + done) * out_stride;
        // The next tile's inputs in the rows that no earlier output read, and its outputs.
        const int64_t fresh = run.offset + (planes - 1) * run.plane_step + (rows - 1) * run.row_step +
                              (start + window_tile_width * Stride + Width - Stride) * in_stride;
        for (int64_t channel = 0; channel < channels; channel += lanes) {
            for (int row = 0; row < Stride; ++row) {
                prefetch_floats<window_tile_width * Stride * lanes>(
                    args.in.data, fresh - row * run.row_step + channel * window_tile_width * Stride);
            }
            prefetch_floats<window_tile_width * lanes>(first_out, (out_stride + channel) * window_tile_width);
            const int used = lanes_of(channels - channel);
            const auto input_at = [&](int64_t at) { return load_lanes(in + at, used); };
            WindowTile tile;
            tile.fill(args.out.bias != nullptr ? load_lanes(args.out.bias + channel, used) : zeros());
            const float* weights = depthwise_weights(args.weights, taps, channel) + first_weight;
            int64_t plane = run.offset + start * in_stride + channel;
            for (int64_t z = 0; z < planes; ++z, plane += run.plane_step) {
                for (int64_t y = 0; y < rows; ++y) {
                    const int64_t offset = plane + y * run.row_step;
                    const float* row_weights = weights + (z * height + y) * width * panel_columns;
                    add_window_row<Width, Stride>(tile, input_at, offset, in_stride, inside, row_weights);
                    if (Width == widest_fixed_window && width > Width) [[unlikely]] {
                        add_rest_of_row(tile, input_at, args.in.slide.x, start, offset, in_stride, row_weights);
                    }
                }
            }
            if (head.clamps) {
                tile.for_each([&](Vec& sum, int /*i*/) { sum = clamp(sum, splat(head.low), splat(head.high)); });
            }
            float* out = first_out + channel;
            tile.for_each([&](const Vec& sum, int i) {
                if (i < count) [[likely]] {
                    store_up_to(out + i * out_stride, sum, used);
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
    if constexpr (conv_tuning_of(Tag::isa).has_fixed_windows) {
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
        } else if (axis.kernel >= widest_fixed_window && is(axis.kernel, 1)) {
            done = depthwise_fixed<widest_fixed_window, 1>(Tag{}, args, run, head);
        }
    }
    if (done < args.in.channels) {
        depthwise_general(Tag{}, args, run, head, done);
    }
    args.out.from(run.first_pixel, 0).finish(run.width, args.in.channels, head.count);
}

template <class Tag>
void depthwise(Tag tag, const DepthwiseArgs& args) {
    const SlideAxis& x = args.in.slide.x;
    if (const RunKernel kernel = column_kernel_for(tag, args)) {
        for_each_run(args.in, longest_column_run(x, args.in.channels), args.workers, &args, kernel, column_lines);
    } else {
        for_each_run(args.in, longest_run(x, args.in.channels), args.workers, &args, depthwise_run<Tag>);
    }
}
