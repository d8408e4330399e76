// The tile of a sliding window, for any size, stride and dilation.

struct WindowTile {
    Vec values[window_tile_width];

    template <class Body>
    ONNXLITE_ALWAYS_INLINE void for_each(const Body& body) {
        ONNXLITE_UNROLL
        for (int i = 0; i < window_tile_width; ++i) {
            body(values[i], i);
        }
    }

    ONNXLITE_ALWAYS_INLINE void fill(Vec start) {
        for_each([&](Vec& value, int /*i*/) { value = start; });
    }

    /// value = combine(value, input, weight_of(z, y, x)) over the windows of the outputs from `x` on, skipping padding.
    /// Lanes beyond the last channel get any input.
    template <class WeightOf, class Combine>
    ONNXLITE_ALWAYS_INLINE void fold(const SlidingInput& in, const WindowRun& run, int64_t x, int64_t channel,
                                     const WeightOf& weight_of, const Combine& combine) {
        const SlideAxis& axis = in.slide.x;
        const int64_t step = std::min(axis.stride, axis.in) * in.stride;
        const int64_t left = in.channels - channel;
        // From here on, the whole vectors of a tile would pass the end of the row.
        const int64_t limit =
            axis.in - (window_tile_width - 1) * axis.stride - (left >= lanes ? 0 : divide_up(lanes - left, in.stride));
        const int64_t last_x = std::min(x + window_tile_width, axis.out) - 1;
        const TapRange tap_columns{axis.taps_inside(last_x).first, axis.taps_inside(x).last};
        for (int64_t tap_z = run.tap_planes.first; tap_z < run.tap_planes.last; ++tap_z) {
            int64_t offset = run.offset + (tap_z - run.tap_planes.first) * run.plane_step + channel;
            for (int64_t tap_y = run.tap_rows.first; tap_y < run.tap_rows.last; ++tap_y, offset += run.row_step) {
                for (int64_t tap_x = tap_columns.first; tap_x < tap_columns.last; ++tap_x) {
                    const Vec weight = weight_of(tap_z, tap_y, tap_x);
                    // Otherwise clang keeps a counter in memory for each output's position and address.
                    int64_t source = opaque(axis.source(x, tap_x));
                    if (source >= 0 && source < limit) {
                        const float* first = in.data + (offset + source * in.stride);
                        for_each([&](Vec& value, int i) { value = combine(value, load(first + i * step), weight); });
                        continue;
                    }
                    for_each([&](Vec& value, int /*i*/) {
                        if (static_cast<uint64_t>(source) < static_cast<uint64_t>(axis.in)) {
                            value = combine(value, load_up_to(in.data + (offset + source * in.stride), left), weight);
                        }
                        source += axis.stride;
                    });
                }
            }
        }
    }

    /// Stores `finish(value, i)` for the first `count` outputs, at most `left` channels of each.
    template <class Finish>
    ONNXLITE_ALWAYS_INLINE void store_some(float* to, int64_t stride, int64_t count, int64_t left,
                                           const Finish& finish) {
        Vec spilled[window_tile_width];
        for_each([&](const Vec& value, int i) { spilled[i] = value; });
        for (int64_t i = 0; i < std::min<int64_t>(count, window_tile_width); ++i) {
            store_up_to(to + i * stride, finish(spilled[i], i), left);
        }
    }
};
