// Square depthwise windows. One vector of channels slides along several lines at once, so each input is loaded once for
// all the outputs that it reaches there, and no width leaves part of a tile empty.

inline constexpr int column_lines = conv_tuning_of(Tag::isa).column_lines;

/// A layer that reads and writes more than this does not find it in the second-level cache.
inline constexpr int64_t cached_floats = 1 << 18;

/// Walks over the inputs and outputs of the next lines, where those are not in the second-level cache. The processor
/// does not foresee them, since a vector of channels skips most of each line.
struct LinesAhead {
    const float* in;
    const float* out;
    int64_t in_bytes;
    int64_t out_bytes;

    /// As much as one step of `slide_columns` reads and writes.
    template <int Stride>
    ONNXLITE_ALWAYS_INLINE void fetch() {
        fetch_from<Stride * Stride>(in, in_bytes);
        fetch_from<1>(out, out_bytes);
    }

    template <int Vectors>
    static ONNXLITE_ALWAYS_INLINE void fetch_from(const float* base, int64_t& bytes) {
        constexpr int size = Vectors * column_lines * static_cast<int>(sizeof(Vec));
        if (base != nullptr) [[unlikely]] {
            ONNXLITE_UNROLL
            for (int byte = 0; byte < size; byte += 64) {
                prefetch_far(base, bytes + byte);
            }
            bytes += size;
        }
    }
};

/// Each run takes its share of the lines after its own.
ONNXLITE_ALWAYS_INLINE LinesAhead lines_ahead(const SlidingInput& in, const ProductOutput& out, const WindowRun& run,
                                              bool far_in, bool far_out) {
    constexpr auto bytes = int64_t{sizeof(float)};
    const Slide& slide = in.slide;
    const int64_t row = run.line.image * slide.y.in + slide.y.source(run.line.y + column_lines - 1, slide.y.kernel);
    const int64_t share = run.x * column_lines;
    return {far_in ? in.data : nullptr, far_out ? out.data : nullptr,
            (row * slide.x.in + share * slide.x.stride * slide.y.stride) * in.stride * bytes,
            (run.first_pixel - run.x + column_lines * slide.x.out + share) * out.stride * bytes};
}

/// The sums of the outputs whose windows hold the current column. The first of each line ends in it.
template <int Size, int Stride>
struct ColumnSums {
    static constexpr int open = (Size + Stride - 1) / Stride;
    static constexpr int input_rows = (column_lines - 1) * Stride + Size;

    Tile<column_lines, open> tile;

    /// Adds the input in row `Y`, which is under tap `Tap` of the first outputs' windows, if `inside` has that bit.
    template <int Tap, int Y, class InputAt, class WeightAt>
    ONNXLITE_ALWAYS_INLINE void add_input(const InputAt& input_at, int64_t offset, uint32_t inside,
                                          const WeightAt& weight_at) {
        if ((inside >> Y & 1) == 0) [[unlikely]] {
            return;
        }
        const Vec input = input_at(offset);
        tile.for_each([&](Vec& sum, int line, int lane) {
            const int tap_y = Y - line * Stride;
            const int tap_x = Tap - lane / lanes * Stride;
            if (tap_y >= 0 && tap_y < Size && tap_x >= 0) {
                sum = mul_add(input, weight_at(tap_y * Size + tap_x), sum);
            }
        });
    }

    template <int Tap, class InputAt, class WeightAt, int... Y>
    ONNXLITE_ALWAYS_INLINE void add_column(const InputAt& input_at, int64_t offset, int64_t row_step, uint32_t inside,
                                           const WeightAt& weight_at, std::integer_sequence<int, Y...> /*rows*/) {
        // Otherwise g++ keeps each row's address in memory.
        ((add_input<Tap, Y>(input_at, offset, inside, weight_at), offset = opaque(offset + row_step)), ...);
    }

    ONNXLITE_ALWAYS_INLINE void move_on(Vec bias) {
        tile.for_each([&](Vec& sum, int line, int lane) {
            sum = lane / lanes + 1 < open ? tile.sums[line][(lane / lanes + 1) % open] : bias;
        });
    }
};

/// One vector of outputs. `input_at(offset)` loads its inputs from the pixel that starts `offset` floats into the
/// image.
template <int Size, int Stride, class InputAt>
ONNXLITE_ALWAYS_INLINE void slide_columns(const SlidingInput& in, const WindowRun& run, const float* weights,
                                          const ProductOutput& out, int64_t channel, int count,
                                          const EpilogueHead& head, LinesAhead& ahead, const InputAt& input_at) {
    using Sums = ColumnSums<Size, Stride>;
    constexpr std::make_integer_sequence<int, Sums::input_rows> rows;
    // Copies, since stores of vectors may alias anything else.
    const int64_t row_step = run.row_step;
    const int64_t width = run.width;
    const int64_t lines = run.lines;
    const int64_t in_stride = in.stride;
    const int64_t out_stride = out.stride;
    const int64_t line_step = in.slide.x.out * out_stride;
    const auto columns = static_cast<uint64_t>(in.slide.x.in);
    const int64_t top = in.slide.y.source(run.line.y);
    const uint32_t inside = inputs_inside(in.slide.y, top, (lines - 1) * Stride + Size);
    float* to = out.data + run.first_pixel * out_stride + channel;
    const bool clamps = head.clamps;
    const Vec low = splat(head.low);
    const Vec high = splat(head.high);
    const Vec bias = out.bias != nullptr ? load_lanes(out.bias + channel, count) : zeros();
    prefetch_floats<Size * Size * panel_columns>(weights, Size * Size * panel_columns);
    prefetch_floats<1>(out.bias, channel + 2 * panel_columns);
    Vec held[9];  // More weights than these do not fit the registers.
    ONNXLITE_UNROLL
    for (int tap = 0; tap < 9; ++tap) {
        held[tap] = load(weights + tap * panel_columns);
    }
    const auto weight_at = [&](int tap) { return Size == 3 ? held[tap % 9] : load(weights + tap * panel_columns); };

    // Each step ends one output of each line. The steps before the first only start the sums that it needs.
    Sums sums;
    sums.tile.for_each([&](Vec& sum, int /*line*/, int /*lane*/) { sum = bias; });
    int64_t column = in.slide.x.source(run.x + 1 - Sums::open, Size - 1);
    int64_t offset = (run.line.image * in.slide.y.in + top) * row_step + column * in_stride;
    for (int64_t x = 1 - Sums::open; x < width; ++x, column += Stride, offset += Stride * in_stride) {
        if constexpr (Stride == 2) {
            if (static_cast<uint64_t>(column - 1) < columns) [[likely]] {
                sums.template add_column<Size - 2>(input_at, offset - in_stride, row_step, inside, weight_at, rows);
            }
        }
        if (static_cast<uint64_t>(column) < columns) [[likely]] {
            sums.template add_column<Size - 1>(input_at, offset, row_step, inside, weight_at, rows);
        }
        if (x >= 0) [[likely]] {
            if (clamps) [[likely]] {
                ONNXLITE_UNROLL
                for (int line = 0; line < column_lines; ++line) {
                    sums.tile.sums[line][0] = clamp(sums.tile.sums[line][0], low, high);
                }
            }
            int64_t at = x * out_stride;
            ONNXLITE_UNROLL
            for (int line = 0; line < column_lines; ++line, at = opaque(at + line_step)) {
                if (line == 0 || line < lines) [[likely]] {
                    store_up_to(to + at, sums.tile.sums[line][0], count);
                }
            }
            ahead.template fetch<Stride>();
        }
        sums.move_on(bias);
    }
}

/// A kernel for `for_each_run`. `load_lanes` can take all the channels, and with `IsWhole` they fill whole vectors.
template <int Size, int Stride, bool IsWhole, class Tag>
ONNXLITE_FLAT void depthwise_columns(const void* erased_args, const WindowRun& run) {
    const auto& args = *static_cast<const DepthwiseArgs*>(erased_args);
    const EpilogueHead head = args.out.head(false);
    const Slide& slide = args.in.slide;
    const int64_t floats = slide.batch * std::max(slide.y.out, args.band.whole_height) * slide.x.out * args.in.channels;
    const bool is_large = floats * (Stride * Stride + 1) > cached_floats;
    LinesAhead ahead = lines_ahead(args.in, args.out, run, is_large && !args.band.has_cached_input,
                                   is_large && !args.band.has_cached_output);
    for (int64_t channel = 0; channel < args.in.channels; channel += lanes) {
        const int count = IsWhole ? lanes : lanes_of(args.in.channels - channel);
        const float* in = args.in.data + channel;
        slide_columns<Size, Stride>(args.in, run, depthwise_weights(args.weights, int64_t{Size} * Size, channel),
                                    args.out, channel, count, head, ahead,
                                    [&](int64_t offset) { return load_lanes(in + offset, count); });
    }
    finish_lines(args.out, args.in.slide, run, args.in.channels, head.count);
}

/// A masked load takes a turn of the arithmetic units, which shows where it feeds few multiply-adds.
template <int Size, class Tag>
RunKernel column_kernel_of(const SlidingInput& in) {
    if (in.slide.x.stride == 2) {
        return depthwise_columns<Size, 2, !has_quick_masks, Tag>;
    }
    return in.channels % lanes == 0 ? depthwise_columns<Size, 1, true, Tag>
                                    : depthwise_columns<Size, 1, !has_quick_masks, Tag>;
}

/// Null if none suits the layer.
template <class Tag>
RunKernel column_kernel_for(Tag /*tag*/, const DepthwiseArgs& args) {
    constexpr int widest = conv_tuning_of(Tag::isa).widest_column_window;
    const Slide& slide = args.in.slide;
    if (!is_square(slide) || loadable_lanes(args.in.channels) != args.in.channels) {
        return nullptr;
    }
    if constexpr (widest >= 3) {
        if (slide.x.kernel == 3) {
            return column_kernel_of<3, Tag>(args.in);
        }
    }
    // In a flat image, most of a larger window's sums would be for lines that do not exist.
    if constexpr (widest >= 7) {
        const bool is_flat = std::max(slide.y.out, args.band.whole_height) < column_lines;
        if (slide.x.kernel == 5 && !is_flat) {
            return column_kernel_of<5, Tag>(args.in);
        }
        if (slide.x.kernel == 7 && !is_flat && slide.x.stride == 1) {
            return depthwise_columns<7, 1, false, Tag>;
        }
    }
    return nullptr;
}
