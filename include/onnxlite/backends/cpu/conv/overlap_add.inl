// A run of one output row at a time, so that threads share no output and each sum has one order.

/// Adds one row of taps of one row of contributions to the pixels `[first, last)` of `row`.
template <class Tag>
void add_overlaps(Tag /*tag*/, const OverlapAddArgs& args, const float* from, float* row, int64_t first, int64_t last) {
    const SlideAxis axis = args.slide.x;
    const int64_t channels = args.channels;
    const int64_t group_size = args.slide.taps() * channels;
    const int64_t pixel_size = args.groups * group_size;
    const int64_t stride = args.out.stride;
    for (int64_t tap = 0; tap < axis.kernel; ++tap) {
        const int64_t begin = std::max<int64_t>(divide_up(first - axis.source(0, tap), axis.stride), 0);
        const int64_t end = std::min(divide_up(last - axis.source(0, tap), axis.stride), axis.out);
        for (int64_t group = 0; group < args.groups; ++group) {
            for (int64_t channel = 0; channel < channels; channel += lanes) {
                const int64_t left = channels - channel;
                for (int64_t x = begin; x < end; ++x) {
                    float* to = row + axis.source(x, tap) * stride + group * channels + channel;
                    const Vec part =
                        load_up_to(from + x * pixel_size + group * group_size + tap * channels + channel, left);
                    store_up_to(to, load_up_to(to, left) + part, left);
                }
            }
        }
    }
}

template <class Tag>
void overlap_add_run(Tag tag, const OverlapAddArgs& args, int64_t line, int64_t first, int64_t last) {
    const Slide& slide = args.slide;
    const int64_t width = args.groups * args.channels;
    const ProductOutput row = args.out.from(line * slide.x.in, 0);
    for (int64_t channel = 0; channel < width; channel += lanes) {
        const Vec bias = row.bias != nullptr ? load_up_to(row.bias + channel, width - channel) : zeros();
        for (int64_t x = first; x < last; ++x) {
            store_up_to(row.data + x * row.stride + channel, bias, width - channel);
        }
    }
    for (int64_t tap = 0; tap < slide.y.kernel; ++tap) {
        const int64_t distance = line % slide.y.in - slide.y.source(0, tap);
        if (distance >= 0 && distance % slide.y.stride == 0 && distance / slide.y.stride < slide.y.out) {
            const int64_t pixel = (line / slide.y.in * slide.y.out + distance / slide.y.stride) * slide.x.out;
            const int64_t offset = (pixel * args.groups * slide.taps() + tap * slide.x.kernel) * args.channels;
            add_overlaps(tag, args, args.contributions + offset, row.data, first, last);
        }
    }
    if (row.epilogue != nullptr) {
        row.from(first, 0).finish(last - first, width);
    }
}

/// The result must not be empty.
template <class Tag>
void overlap_add(Tag tag, const OverlapAddArgs& args) {
    constexpr int64_t floats_per_run = 4096;
    const int64_t width = args.groups * args.channels;
    const int64_t longest = std::min(divide_up(floats_per_run, width), args.slide.x.in);
    const int64_t runs = divide_up(args.slide.x.in, longest);
    const int64_t count = args.slide.batch * args.slide.y.in * runs;
    args.workers.for_ranges(count, 16 * longest * width, [&](int64_t begin, int64_t end, int /*worker*/) {
        for (int64_t index = begin; index < end; ++index) {
            const int64_t first = index % runs * longest;
            overlap_add_run(tag, args, index / runs, first, std::min(first + longest, args.slide.x.in));
        }
    });
}
