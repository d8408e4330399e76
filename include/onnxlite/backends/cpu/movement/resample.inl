// One line of a resampled tensor, with vectors along it.

ONNXLITE_ALWAYS_INLINE void blend_lines(const float* in, const float* weights, int64_t taps, int64_t length,
                                        float* out) {
    int64_t i = 0;
    if (taps == 2) {
        const Vec first = splat(weights[0]);
        const Vec second = splat(weights[1]);
        for (; i + lanes <= length; i += lanes) {
            store(out + i, mul_add(load(in + length + i), second, load(in + i) * first));
        }
    }
    for (; i < length; i += lanes) {
        Vec sum = zeros();
        for (int64_t tap = 0; tap < taps; ++tap) {
            sum = mul_add(load_up_to(in + tap * length + i, length - i), splat(weights[tap]), sum);
        }
        store_up_to(out + i, sum, length - i);
    }
}

template <class Tag>
ONNXLITE_FLAT void resample_lines(Tag /*tag*/, const ResampleArgs<float> args, int64_t begin, int64_t end) {
    for_resampled_lines(args, begin, end, [&](const float* in, const float* weights, float* out) {
        blend_lines(in, weights, args.taps, args.inner, out);
    });
}
