// The loops of small_groups.hpp. They leave the epilogue to their caller.

/// Adds one input of each group to the outputs from `x` on. `channel` is the first that the vector reads.
ONNXLITE_ALWAYS_INLINE void add_group_input(WindowTile& tile, const SlidingInput& in, const WindowRun& run, int64_t x,
                                            int64_t channel, IVec sources, const float* weights) {
    const Slide& slide = in.slide;
    if (!conv_tuning_of(Tag::isa).has_fixed_windows || slide.x.kernel != 3 || slide.x.stride != 1 ||
        slide.x.dilation != 1) {
        tile.fold(
            in, run, x, channel,
            [&](int64_t z, int64_t y, int64_t tap) { return load(weights + slide.tap_at(z, y, tap) * panel_columns); },
            [&](Vec sum, Vec inputs, Vec weight) { return mul_add(permute(inputs, sources), weight, sum); });
        return;
    }
    const uint32_t inside = inputs_inside(slide.x, slide.x.source(x), window_tile_width + 2);
    const auto input_at = [&](int64_t at) { return permute(load_up_to(in.data + at, in.channels - channel), sources); };
    for (int64_t z = 0; z < run.tap_planes.count(); ++z) {
        for (int64_t y = 0; y < run.tap_rows.count(); ++y) {
            const int64_t offset = run.offset + z * run.plane_step + y * run.row_step + slide.x.source(x) * in.stride;
            const int64_t tap = slide.tap_at(run.tap_planes.first + z, run.tap_rows.first + y, 0);
            add_window_row<3, 1>(tile, input_at, offset + channel, in.stride, inside, weights + tap * panel_columns);
        }
    }
}

/// The outputs `[first, last)` of the run's line, a vector of one pixel's channels at a time.
template <class Tag>
ONNXLITE_FLAT void convolve_small_groups(Tag /*tag*/, const SmallGroupsArgs& args, const WindowRun& run, int64_t first,
                                         int64_t last) {
    const FilterShape& filter = args.conv.filter;
    const ProductOutput out = args.conv.out.from(run.first_pixel - run.x, 0);
    for (int64_t channel = 0; first < last && channel < args.outputs; channel += lanes) {
        const int64_t left = args.outputs - channel;
        const int64_t first_input = channel / filter.outputs * filter.inputs;
        const LanePattern pattern(filter.outputs, filter.inputs, max_lanes, channel % filter.outputs);
        const IVec sources = to_int(load(pattern.sources));
        for (int64_t x = first; x < last; x += window_tile_width) {
            const float* weights = depthwise_weights(args.conv.weights, filter.depth(), channel);
            WindowTile tile;
            tile.fill(out.bias != nullptr ? load_up_to(out.bias + channel, left) : zeros());
            for (int64_t input = 0; input < filter.inputs; ++input, weights += filter.taps() * panel_columns) {
                // A vector from the first group's start holds every input, and is more often aligned than a later one.
                const IVec own = add_int(sources, splat_int(static_cast<int32_t>(input)));
                add_group_input(tile, args.in, run, x, first_input + (lanes > 1 ? 0 : input), own, weights);
            }
            tile.for_each([&](const Vec& sum, int i) {
                prefetch_floats<1>(out.data, (x + i) * out.stride + channel + 2 * max_lanes);
                if (x + i < last) {
                    store_up_to(out.data + (x + i) * out.stride + channel, sum, left);
                }
            });
        }
    }
}

/// The same for `pixels` neighbours in each vector, which starts at an output from `first` to `last_start`. Their
/// windows lie inside the line, and so do whole vectors from there.
template <class Tag>
ONNXLITE_NOINLINE void convolve_neighbours(Tag /*tag*/, const SmallGroupsArgs& args, const WindowRun& run,
                                           int64_t pixels, int64_t first, int64_t last_start) {
    const Slide& slide = args.in.slide;
    const ProductOutput out = args.conv.out.from(run.first_pixel - run.x, 0);
    const IVec sources = to_int(load(LanePattern(args.conv.filter.outputs, 1).sources));
    const IVec channels = to_int(load(LanePattern(1, 1, args.outputs).sources));
    const int64_t tap_step = slide.x.dilation * args.in.stride;
    for (int64_t x = first; x < last_start + pixels; x += window_tile_width * pixels) {
        const auto start = [&](int i) { return std::min(x + i * pixels, last_start); };
        int64_t offsets[window_tile_width];
        WindowTile tile;
        tile.fill(out.bias != nullptr ? permute(load_up_to(out.bias, args.outputs), channels) : zeros());
        tile.for_each([&](Vec& /*sum*/, int i) { offsets[i] = slide.x.source(start(i)) * args.in.stride; });
        for (int64_t z = 0; z < run.tap_planes.count(); ++z) {
            for (int64_t y = 0; y < run.tap_rows.count(); ++y) {
                const float* line = args.in.data + (run.offset + z * run.plane_step + y * run.row_step);
                const float* weights =
                    args.conv.weights +
                    slide.tap_at(run.tap_planes.first + z, run.tap_rows.first + y, 0) * panel_columns;
                for (int64_t tap = 0; tap < slide.x.kernel; ++tap) {
                    const Vec weight = permute(load(weights + tap * panel_columns), channels);
                    const float* inputs = line + tap * tap_step;
                    tile.for_each([&](Vec& sum, int i) {
                        sum = mul_add(permute(load(inputs + offsets[i]), sources), weight, sum);
                    });
                }
            }
        }
        tile.for_each(
            [&](Vec& sum, int i) { store_up_to(out.data + start(i) * out.stride, sum, pixels * args.outputs); });
    }
}

/// A channel multiplier with a 3x3 window that `is_square`, and outputs that `load_lanes` can take.
template <int Stride, class Tag>
ONNXLITE_FLAT void multiply_channels(const void* erased_args, const WindowRun& run) {
    const auto& args = *static_cast<const SmallGroupsArgs*>(erased_args);
    const FilterShape& filter = args.conv.filter;
    const EpilogueHead head = args.conv.out.head(false);
    LinesAhead ahead = lines_ahead(args.in, args.conv.out, run, false, true);
    const Vec share = splat(1 / static_cast<float>(filter.outputs));
    for (int64_t channel = 0; channel < args.outputs; channel += lanes) {
        const int64_t first = channel / filter.outputs;
        const Vec places = load(lane_numbers) + splat(static_cast<float>(channel % filter.outputs) + 0.5F);
        const IVec sources = to_int(mul_add(places, share, splat(-0.5F)));
        const float* in = args.in.data + first;
        const int64_t left = args.in.channels - first;
        slide_columns<3, Stride>(args.in, run, depthwise_weights(args.conv.weights, filter.taps(), channel),
                                 args.conv.out, channel, lanes_of(args.outputs - channel), head, ahead,
                                 [&](int64_t offset) { return permute(load_up_to(in + offset, left), sources); });
    }
    finish_lines(args.conv.out, args.in.slide, run, args.outputs, head.count);
}

template <class Tag>
void small_groups_run(const void* erased_args, const WindowRun& run) {
    const auto& args = *static_cast<const SmallGroupsArgs*>(erased_args);
    const SlideAxis& axis = args.in.slide.x;
    const int64_t end = run.x + run.width;
    const int64_t pixels = lanes / args.outputs;
    const bool is_dense =
        axis.stride == 1 && args.in.stride == args.in.channels && args.conv.out.stride == args.outputs;
    int64_t done = run.x;
    if (pixels > 1 && is_dense && args.conv.filter.inputs == 1) {
        const int64_t first = std::max(run.x, axis.pad);
        const int64_t last_loadable = axis.in - divide_up<int64_t>(lanes, args.in.channels);
        const int64_t last_start = std::min(end - pixels, last_loadable - axis.source(0, axis.kernel - 1));
        if (first <= last_start) {
            convolve_small_groups(Tag{}, args, run, run.x, first);
            convolve_neighbours(Tag{}, args, run, pixels, first, last_start);
            done = last_start + pixels;
        }
    }
    convolve_small_groups(Tag{}, args, run, done, end);
    args.conv.out.from(run.first_pixel, 0).finish(run.width, args.outputs);
}

/// The filter `has_small_groups`, and its weights come from pack_depthwise.
template <class Tag>
void small_groups_conv(Tag /*tag*/, const ConvArgs& conv) {
    const FilterShape& filter = conv.filter;
    const SmallGroupsArgs args{
        conv, {conv.slide, filter.groups * filter.inputs, conv.in, conv.in_stride}, filter.groups * filter.outputs};
    if constexpr (conv_tuning_of(Tag::isa).has_fixed_windows) {
        if (filter.inputs == 1 && filter.width == 3 && is_square(conv.slide) && 2 * args.outputs > lanes &&
            loadable_lanes(args.outputs) == args.outputs) {
            return for_each_run(args.in, longest_column_run(conv.slide.x, args.outputs), conv.workers, &args,
                                conv.slide.x.stride == 1 ? multiply_channels<1, Tag> : multiply_channels<2, Tag>,
                                column_lines);
        }
    }
    for_each_run(args.in, longest_run(conv.slide.x, args.outputs), conv.workers, &args, small_groups_run<Tag>);
}
