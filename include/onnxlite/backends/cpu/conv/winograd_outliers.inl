// Ordinary data is cleared by one vector of a few pixels. Windows are searched only where those are too small.

/// The largest magnitude in `peak`, or infinity if `total` is not finite, since a maximum may lose a NaN.
ONNXLITE_ALWAYS_INLINE float peak_or_infinity(Vec peak, Vec total) {
    return all_true(is_less(absolute(total), splat(float_infinity))) ? max_of_lanes(peak) : float_infinity;
}

ONNXLITE_ALWAYS_INLINE const float* input_pixel(const ConvArgs& args, const Slide& slide, int64_t image, int64_t y,
                                                int64_t x) {
    return args.in + ((image * slide.y.in + y) * slide.x.in + x) * args.in_stride;
}

/// Whether a channel of the pixel has a magnitude of `least` or more.
ONNXLITE_ALWAYS_INLINE bool reaches(const float* pixel, int64_t channels, float least) {
    for (int64_t channel = 0; channel < channels; channel += lanes) {
        if (!all_true(is_less(absolute(load_up_to(pixel + channel, channels - channel)), splat(least)))) [[likely]] {
            return true;
        }
    }
    return false;
}

ONNXLITE_ALWAYS_INLINE bool window_reaches(const ConvArgs& args, const Slide& slide, int64_t image, int64_t out_y,
                                           int64_t out_x, float least) {
    for (int64_t tap_y = 0; tap_y < slide.y.kernel; ++tap_y) {
        const int64_t y = slide.y.source(out_y, tap_y);
        for (int64_t tap_x = 0; slide.y.contains(y) && tap_x < slide.x.kernel; ++tap_x) {
            const int64_t x = slide.x.source(out_x, tap_x);
            if (slide.x.contains(x) && reaches(input_pixel(args, slide, image, y, x), args.filter.inputs, least)) {
                return true;
            }
        }
    }
    return false;
}

/// For windows that have a pixel in common, which is null in the padding.
template <class Tag>
ONNXLITE_NOINLINE bool all_windows_reach(const ConvArgs& args, const Slide& slide, const OutputArea& area,
                                         const float* common, float least) {
    // Zeros have no scale of their own. They count as 1, so that sparse data of ordinary size keeps its speed.
    if (least <= 1 && (common == nullptr || !reaches(common, args.filter.inputs, std::numeric_limits<float>::min()))) {
        return true;
    }
    for (int64_t y = area.top; y < area.bottom; ++y) {
        for (int64_t x = area.left; x < area.right; ++x) {
            if (!window_reaches(args, slide, area.image, y, x, least)) {
                return false;
            }
        }
    }
    return true;
}

/// Whether a tile whose transformed inputs reach `peak` has a window that holds only far smaller inputs.
template <class Tag>
ONNXLITE_NOINLINE bool has_outlier(const ConvArgs& args, const Slide& slide, const OutputArea& tile, float peak) {
    if (peak == float_infinity) {
        return true;
    }
    const float least = peak / most_winograd_ratio;
    const int64_t height = overlapping_windows(slide.y);
    const int64_t width = overlapping_windows(slide.x);
    for (int64_t top = tile.top; top < tile.bottom; top += height) {
        const int64_t bottom = std::min(top + height, tile.bottom);
        const int64_t y = slide.y.source(bottom - 1);
        for (int64_t left = tile.left; left < tile.right; left += width) {
            const int64_t right = std::min(left + width, tile.right);
            const int64_t x = slide.x.source(right - 1);
            const bool is_inside = slide.y.contains(y) && slide.x.contains(x);
            const float* common = is_inside ? input_pixel(args, slide, tile.image, y, x) : nullptr;
            if (!(is_inside && reaches(common, args.filter.inputs, least)) &&
                !all_windows_reach<Tag>(args, slide, {tile.image, top, bottom, left, right}, common, least)) {
                return true;
            }
        }
    }
    return false;
}
