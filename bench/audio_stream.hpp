// Plays a signal through a StaticExecutor whose first input and output are audio, a block at a time as a host would.
#pragma once

#include <onnxlite/static.hpp>

template <class Net>
struct AudioStream {
    static inline Net net;

    /// From silence if `restarts`. An input that is longer than the output also reads the samples before `in`.
    static void process(const float* in, float* out, size_t samples, bool restarts) {
        if (restarts) {
            net.reset();
        }
        constexpr size_t block = decltype(net.template output<0>())::extent;
        for (size_t at = 0; at + block <= samples; at += block) {
            run_block(in + at, out + at);
        }
    }

    /// A host calls through a pointer, so nothing stays in registers from one block to the next.
    ONNXLITE_NOINLINE static void run_block(const float* in, float* out) {
        const auto x = net.template input<0>();
        std::memcpy(x.data(), in + net.template output<0>().size() - x.size(), x.size_bytes());
        net.run();
        const auto y = net.template output<0>();
        std::memcpy(out, y.data(), y.size_bytes());
    }
};
