// The inner loops of the byte kernels in plain C++. They say what those of the other cores compute.
#pragma once

#include "onnxlite/backends/mcu/isa/rescale.hpp"
#include "onnxlite/platform/target.hpp"

namespace onnxlite::detail::mcu {

/// Packed weights come in blocks of this many output channels, and their depth is padded with zeros.
inline constexpr int block_channels = 4;
inline constexpr int depth_multiple = 8;

/// The sums of this many channels wait on the stack to be rescaled.
inline constexpr int chunk_channels = 32;

/// A position of a window that lies inside the image: where its pixel and its weights are, in bytes.
struct Tap {
    int32_t input;
    int32_t weights;
};

struct PlainCore {
    /// A block of weights is `[depth / run, block_channels, run]`.
    static constexpr int run = 4;

    /// The channels that `multiply_taps` takes.
    static constexpr int lanes = 4;

    /// Takes the zero point from the inputs of one of two pixels, and lays them out for `multiply_pair`.
    static void widen(const int8_t* x, int depth, int zero, int pixel, int16_t* pair) {
        for (int k = 0; k < depth; ++k) {
            pair[2 * k + pixel] = static_cast<int16_t>(x[k] - zero);
        }
    }

    /// Two pixels by a block. The sums of the second pixel go `chunk_channels` after those of the first.
    ONNXLITE_NOINLINE static void multiply_pair(const int16_t* pair, const int8_t* w, int depth, int32_t* sums) {
        // One channel at a time, since the smallest cores have eight registers that every instruction can use.
        for (int channel = 0; channel < block_channels; ++channel) {
            const int8_t* weights = w + channel * run;
            int32_t first = 0;
            int32_t second = 0;
            for (const int16_t* x = pair; x != pair + 2 * depth; x += 2 * run, weights += block_channels * run) {
                ONNXLITE_UNROLL
                for (int k = 0; k < run; ++k) {
                    first += x[2 * k] * weights[k];
                    second += x[2 * k + 1] * weights[k];
                }
            }
            sums[channel] = first;
            sums[chunk_channels + channel] = second;
        }
    }

    /// One pixel by a block.
    ONNXLITE_NOINLINE static void multiply_row(const int8_t* x, int zero, const int8_t* w, int depth, int32_t* sums) {
        int32_t local[block_channels] = {};
        for (const int8_t* end = x + depth; x != end; x += run, w += block_channels * run) {
            ONNXLITE_UNROLL
            for (int k = 0; k < run; ++k) {
                ONNXLITE_UNROLL
                for (int channel = 0; channel < block_channels; ++channel) {
                    local[channel] += (x[k] - zero) * w[channel * run + k];
                }
            }
        }
        ONNXLITE_UNROLL
        for (int channel = 0; channel < block_channels; ++channel) {
            sums[channel] = local[channel];
        }
    }

    /// Neighbouring channels of a depthwise convolution, over at least one tap. `Byte` is the type of the input.
    template <class Byte, int Lanes = lanes>
    static void multiply_taps(const Byte* x, int zero, const int16_t* w, const Tap* tap, const Tap* end,
                              int32_t* sums) {
        int32_t local[Lanes] = {};
        for (; tap != end; ++tap) {
            const Byte* pixel = x + tap->input;
            const auto* weights = reinterpret_cast<const int16_t*>(reinterpret_cast<const char*>(w) + tap->weights);
            ONNXLITE_UNROLL
            for (int lane = 0; lane < Lanes; ++lane) {
                local[lane] += (pixel[lane] - zero) * weights[lane];
            }
        }
        ONNXLITE_UNROLL
        for (int lane = 0; lane < Lanes; ++lane) {
            sums[lane] = local[lane];
        }
    }

    ONNXLITE_NOINLINE static void rescale(const int32_t* sums, const Rescale* rescales, int count, int8_t* y) {
        for (const int8_t* end = y + count; y != end; ++y) {
            *y = static_cast<int8_t>(std::clamp<int32_t>(rescales++->unbounded(*sums++), -128, 127));
        }
    }
};

}  // namespace onnxlite::detail::mcu
