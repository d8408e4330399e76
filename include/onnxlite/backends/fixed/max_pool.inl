// The loop of max_pool.hpp. A tap in the padding reads the nearest pixel, which is in the window too.

template <PoolForm Form, class Tag>
ONNXLITE_NOINLINE void pool_fixed(Tag /*tag*/, SlideAxis down, SlideAxis across, const float* x, float* y) {
    for (int64_t line = 0; line < down.out; ++line) {
        const float* lines[Form.height];
        ONNXLITE_UNROLL
        for (int64_t tap = 0; tap < Form.height; ++tap) {
            lines[tap] = x + std::clamp<int64_t>(down.source(line) + tap, 0, down.in - 1) * across.in * Form.channels;
        }
        for (int64_t pixel = 0; pixel < across.out; ++pixel, y += Form.channels) {
            ONNXLITE_UNROLL_BY(1)
            for (int64_t channel = 0; channel < Form.channels; channel += lanes) {
                const int64_t count = Form.channels % lanes == 0 ? lanes : Form.channels - channel;
                Vec best = splat(-float_infinity);
                ONNXLITE_UNROLL
                for (int64_t tap = 0; tap < Form.width * Form.height; ++tap) {
                    const int64_t at = std::clamp<int64_t>(across.source(pixel) + tap % Form.width, 0, across.in - 1);
                    const Vec next = load_up_to(lines[tap / Form.width] + at * Form.channels + channel, count);
                    best = tap == 0 ? next : combine_lanes<BinaryOp::Max>(best, next);
                }
                store_up_to(y + channel, best, count);
            }
        }
    }
}
