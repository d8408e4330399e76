// Each result gathers what reaches it, so threads share no output, each sum has one order, and no load waits for a
// store.

/// Where the windows lie side by side, as in most upsampling, each result is one contribution and the bias.
template <class Tag>
void place_contributions(Tag /*tag*/, const OverlapAddArgs& args, const OverlapRun& run) {
    const int64_t channels = args.channels;
    const int64_t kernel = args.slide.x.kernel;
    const int64_t pixel_size = args.slide.taps() * channels;
    const int64_t stride = args.out.stride;
    const int64_t count = run.last - run.first;
    for (int64_t channel = 0; channel < channels; channel += lanes) {
        const int64_t left = channels - channel;
        const Vec bias = args.out.bias != nullptr ? load_up_to(args.out.bias + channel, left) : zeros();
        const float* from = args.contributions + run.rows[0].tap * channels + channel;
        float* out = run.line + run.first * stride + channel;
        int64_t offset = (run.rows[0].pixel + run.first / kernel) * pixel_size;
        for (int64_t i = 0, tap = run.first % kernel; i < count; ++i) {
            prefetch_floats<1>(from, offset + 16 * pixel_size + tap * channels);
            store_up_to(out + i * stride, bias + load_up_to(from + offset + tap * channels, left), left);
            if (++tap == kernel) {
                tap = 0;
                offset += pixel_size;
            }
        }
    }
}

template <bool HasFactors, class Tag>
void overlap_add_run(const OverlapAddArgs& args, const OverlapRun& run) {
    const SlideAxis& along = args.slide.x;
    if (!HasFactors && run.row_count == 1 && !run.accumulates && args.groups == 1 && along.kernel == along.stride &&
        along.dilation == 1 && along.pad == 0 && run.last <= along.out * along.stride) {
        return place_contributions(Tag{}, args, run);
    }
    // Copies, since stores of vectors may alias anything else.
    const OverlapAxis axis = run.x;
    const int64_t channels = args.channels;
    const int64_t kernel = args.slide.x.kernel;
    const int64_t group_size = HasFactors ? channels : args.slide.taps() * channels;
    const int64_t pixel_size = args.groups * group_size;
    const int row_count = run.row_count;
    const float* starts[OverlapRun::most_rows];
    for (int i = 0; i < row_count; ++i) {
        starts[i] = args.contributions + run.rows[i].pixel * pixel_size + (HasFactors ? 0 : run.rows[i].tap * channels);
    }

    // Adds what reaches a vector of `pixels` neighbours, whose channels follow one another, from `at` on.
    const auto gather = [&](Overlap x, int64_t pixels, int64_t group, int64_t at, Vec sum) {
        for (; axis.exists(x); axis.advance(x)) {
            const int64_t count = std::min(pixels, kernel - x.tap) * channels - at;
            const int64_t offset =
                x.source * pixel_size + group * group_size + (HasFactors ? 0 : x.tap * channels) + at;
            for (int i = 0; count > 0 && i < row_count; ++i) {
                const Vec part = load_up_to(starts[i] + offset, count);
                if constexpr (HasFactors) {
                    sum =
                        mul_add(part, load_up_to(args.factors + (run.rows[i].tap + x.tap) * channels + at, count), sum);
                } else {
                    // Some processors do not read ahead of loads of partial vectors.
                    prefetch_floats<1>(starts[i], offset + 16 * pixel_size);
                    sum = sum + part;
                }
            }
        }
        return sum;
    };

    // Pixels of few channels share vectors, and then the bias repeats.
    const bool joins = !HasFactors && args.groups == 1 && channels < lanes && args.out.stride == channels;
    const float* bias = args.out.bias;
    float repeated[2 * lanes] = {};
    for (int64_t i = 0; joins && bias != nullptr && i < int64_t{2} * lanes; ++i) {
        repeated[i] = i < channels ? bias[i] : repeated[i - channels];
    }
    const int64_t bias_step = joins ? lanes % channels : lanes;
    for (int64_t position = run.first, pixels = 1; position < run.last; position += pixels) {
        const Overlap x = axis.first_at(position);
        pixels = joins ? std::min(x.neighbours, run.last - position) : 1;
        for (int64_t group = 0; group < args.groups; ++group) {
            float* out = run.line + position * args.out.stride + group * channels;
            for (int64_t at = 0, bias_at = group * channels; at < pixels * channels; at += lanes) {
                const int64_t left = pixels * channels - at;
                Vec sum = zeros();
                if (run.accumulates) {
                    sum = load_up_to(out + at, left);
                } else if (bias != nullptr) {
                    sum = joins ? load(repeated + bias_at) : load_up_to(bias + bias_at, left);
                }
                store_up_to(out + at, gather(x, pixels, group, at, sum), left);
                bias_at += bias_step;
                bias_at -= joins && bias_at >= channels ? channels : 0;
            }
        }
    }
}

template <bool HasFactors, class Tag>
void overlap_add(Tag /*tag*/, const OverlapAddArgs& args) {
    run_overlap_add(overlap_add_run<HasFactors, Tag>, args);
}
