// The loops of narrow_pool.hpp.

/// The output lines from `first` up to `last`.
template <bool IsMax, class Tag>
ONNXLITE_FLAT void pool_narrow_lines(Tag /*tag*/, const PoolingArgs& args, int64_t first, int64_t last) {
    const Slide slide = args.in.slide;  // Stores of vectors may alias anything else.
    const int64_t channels = args.in.channels;
    const int64_t step = slide.x.stride * channels;
    const int64_t row_step = slide.x.in * channels;
    const int64_t pixels = (lanes - channels) / step + 1;
    const IVec sources = to_int(load(LanePattern(channels, step).sources) + load(LanePattern(1, 1, channels).sources));
    const Vec share = splat(1 / static_cast<float>(slide.taps()));
    const auto pair_at = [&](const float* row, int64_t at) {
        return pooled<IsMax>(load_up_to(row + at, row_step - at),
                             load_up_to(row + at + channels, row_step - at - channels));
    };
    float* out = args.out + first * slide.x.out * channels;
    const float* image = args.in.data + first / slide.y.out * slide.y.in * row_step;
    for (int64_t line = first, y = first % slide.y.out; line < last; ++line, ++y) {
        if (y == slide.y.out) {
            y = 0;
            image += slide.y.in * row_step;
        }
        const float* row = image + y * slide.y.stride * row_step;
        for (int64_t x = 0; x < slide.x.out; x += pixels) {
            const int64_t count = std::min(pixels, slide.x.out - x) * channels;
            Vec value = pair_at(row, x * step);
            if (slide.y.kernel == 2) {
                value = pooled<IsMax>(value, pair_at(row + row_step, x * step));
            }
            store_up_to(out, permute(IsMax ? value : value * share, sources), count);
            out += count;
        }
    }
}

/// For a window that `suits_narrow_pool`. False if a vector is too short to gain by it.
template <bool IsMax, class Tag>
bool pool_narrow([[maybe_unused]] Tag tag, [[maybe_unused]] const PoolingArgs& args) {
    if constexpr (lanes >= 8) {
        const Slide& slide = args.in.slide;
        const int64_t cost = 4 * slide.x.in * args.in.channels * slide.taps();
        args.workers.for_ranges(slide.out_lines(), cost, [&](int64_t first, int64_t last, int /*worker*/) {
            pool_narrow_lines<IsMax>(tag, args, first, last);
        });
    }
    return lanes >= 8;
}
