// Convolutions and matrix products of floats. They read their weights in the file's own order and at any alignment,
// since the compiler would take seconds to repack a float model.
#pragma once

#include "onnxlite/backends/mcu/kernels/layer.hpp"
#include "onnxlite/core/shape.hpp"

namespace onnxlite::detail::mcu {

inline constexpr int float_bytes = sizeof(float);

/// Writes the channels from `first` on of the pixel at `y`: `sum * factor + term`, clamped. NaN stays.
ONNXLITE_NOINLINE inline void finish_floats(const Layer& layer, const LayerOperands& operands, const float* sums,
                                            int first, int count, float* y) {
    const auto* factors = operands.input<std::byte>(In::Factors);
    const auto* terms = operands.input<std::byte>(In::Terms);
    const float low = layer.low;
    const float high = layer.high;
    for (int channel = first; channel < first + count; ++channel) {
        float value = *sums++;
        if (factors != nullptr) {
            value *= load_unaligned<float>(factors + channel * float_bytes);
        }
        if (terms != nullptr) {
            value += load_unaligned<float>(terms + channel * float_bytes);
        }
        value = value < low ? low : value;
        y[channel] = value > high ? high : value;
    }
}

/// The windows of some pixels, which take turns in `x`, by `count` output channels from `first` on.
template <int Pixels>
ONNXLITE_NOINLINE void multiply_floats(const Layer& layer, const float* x, const std::byte* w, int first, int count,
                                       float* sums) {
    const int depth = layer.depth();
    const int channel_step = (layer.has_weights_by_column ? 1 : depth) * float_bytes;
    const int depth_step = (layer.has_weights_by_column ? layer.outputs : 1) * float_bytes;
    for (int done = 0; done < count; done += block_channels) {
        const std::byte* weights[block_channels];
        ONNXLITE_UNROLL
        for (int i = 0; i < block_channels; ++i) {
            weights[i] = w + (first + std::min(done + i, count - 1)) * channel_step;
        }
        float local[Pixels][block_channels] = {};
        std::ptrdiff_t at = 0;
        for (const float* inputs = x; inputs != x + Pixels * depth; inputs += Pixels, at += depth_step) {
            ONNXLITE_UNROLL
            for (int i = 0; i < block_channels; ++i) {
                const auto weight = load_unaligned<float>(weights[i] + at);
                ONNXLITE_UNROLL
                for (int pixel = 0; pixel < Pixels; ++pixel) {
                    local[pixel][i] += inputs[pixel] * weight;
                }
            }
        }
        ONNXLITE_UNROLL
        for (int i = 0; i < Pixels * block_channels; ++i) {
            const int pixel = i / block_channels;
            sums[pixel * chunk_channels + done + i % block_channels] = local[pixel][i % block_channels];
        }
    }
}

/// Writes the window of one group to every other float, in the order of the weights: `[channels, taps]`.
ONNXLITE_NOINLINE inline void gather_floats(const Layer& layer, const float* x, Position at, float* window) {
    const Axis::Taps rows = layer.y.taps(at.row);
    const Axis::Taps columns = layer.x.taps(at.column);
    const int channels = layer.channels / layer.groups;
    const int taps = layer.taps();
    const int inside = columns.last - columns.first;
    for (int k = inside * (rows.last - rows.first) != taps ? channels * taps : 0; k-- > 0;) {
        window[2 * k] = 0;
    }
    // The longer of the two loops is the inner one.
    struct Loop {
        int count;
        int from_step;
        int to_step;
    };
    Loop outer{inside, layer.x.dilation * layer.channels, 2};
    Loop inner{channels, 1, 2 * taps};
    if (outer.count > inner.count) {
        std::swap(outer, inner);
    }
    for (int row = rows.first, source = rows.source; row < rows.last; ++row, source += layer.y.dilation) {
        for (int i = 0; i < outer.count; ++i) {
            int from = (source * layer.x.in + columns.source) * layer.channels + i * outer.from_step;
            int to = 2 * (row * layer.x.kernel + columns.first) + i * outer.to_step;
            for (int j = inner.count; j > 0; --j, from += inner.from_step, to += inner.to_step) {
                window[to] = x[from];
            }
        }
    }
}

/// Two pixels at a time, whose windows the scratch memory holds.
inline void convolve_floats(const Layer& layer, const LayerOperands& operands, const Rows& rows) {
    const int inputs = layer.channels / layer.groups;
    const int outputs = layer.outputs / layer.groups;
    const auto* x = reinterpret_cast<const float*>(rows.x);
    auto* pair = reinterpret_cast<float*>(operands.scratch);
    auto* y = reinterpret_cast<float*>(rows.y);
    for (Position next{rows.first}; next.row < rows.last;) {
        Position at[2] = {next, next};
        int pixels = 0;
        for (; pixels < 2 && next.row < rows.last; next.advance(layer)) {
            at[pixels++] = next;
        }
        for (int group = 0; group < layer.groups; ++group) {
            gather_floats(layer, x + group * inputs, at[0], pair);
            gather_floats(layer, x + group * inputs, at[1], pair + 1);
            for (int first = group * outputs; first < (group + 1) * outputs; first += chunk_channels) {
                const int count = std::min(chunk_channels, (group + 1) * outputs - first);
                float sums[2 * chunk_channels];
                multiply_floats<2>(layer, pair, operands.input<std::byte>(In::Weights), first, count, sums);
                for (int pixel = 0; pixel < pixels; ++pixel) {
                    finish_floats(layer, operands, sums + pixel * chunk_channels, first, count,
                                  y + pixel * layer.outputs);
                }
            }
        }
        y += pixels * layer.outputs;
    }
}

/// An image of one pixel, in one group.
inline void multiply_float_row(const Layer& layer, const LayerOperands& operands, const Rows& rows) {
    for (int first = 0; first < layer.outputs; first += chunk_channels) {
        const int count = std::min(chunk_channels, layer.outputs - first);
        float sums[chunk_channels];
        multiply_floats<1>(layer, reinterpret_cast<const float*>(rows.x), operands.input<std::byte>(In::Weights), first,
                           count, sums);
        finish_floats(layer, operands, sums, first, count, reinterpret_cast<float*>(rows.y));
    }
}

template <int Lanes>
ONNXLITE_ALWAYS_INLINE void multiply_float_taps(const std::byte* x, const std::byte* w, int channel_step,
                                                const Tap* tap, const Tap* end, float* sums) {
    float local[Lanes] = {};
    for (; tap != end; ++tap) {
        const auto* pixel = reinterpret_cast<const float*>(x + tap->input);
        ONNXLITE_UNROLL
        for (int lane = 0; lane < Lanes; ++lane) {
            local[lane] += pixel[lane] * load_unaligned<float>(w + lane * channel_step + tap->weights);
        }
    }
    ONNXLITE_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
        sums[lane] = local[lane];
    }
}

/// One output channel for each input channel. The scratch memory holds a list of taps.
inline void convolve_floats_depthwise(const Layer& layer, const LayerOperands& operands, const Rows& rows) {
    const int step = layer.taps() * float_bytes;
    auto* taps = reinterpret_cast<Tap*>(operands.scratch);
    auto* y = reinterpret_cast<float*>(rows.y);
    for (Position at{rows.first}; at.row < rows.last; at.advance(layer), y += layer.channels) {
        const Tap* end = list_taps(layer, at, float_bytes, taps);
        for (int first = 0; first < layer.channels; first += chunk_channels) {
            const int count = std::min(chunk_channels, layer.channels - first);
            const std::byte* x = rows.x + first * float_bytes;
            const std::byte* w = operands.input<std::byte>(In::Weights) + first * step;
            float sums[chunk_channels];
            int done = 0;
            for (; done + block_channels <= count; done += block_channels) {
                multiply_float_taps<block_channels>(x + done * float_bytes, w + done * step, step, taps, end,
                                                    sums + done);
            }
            for (; done < count; ++done) {
                multiply_float_taps<1>(x + done * float_bytes, w + done * step, step, taps, end, sums + done);
            }
            finish_floats(layer, operands, sums, first, count, y);
        }
    }
}

/// Chooses the kernel and its scratch memory.
constexpr void choose_float_kernel(Layer& layer) {
    layer.in_size = float_bytes;
    layer.out_size = float_bytes;
    if (layer.is_depthwise()) {
        layer.kernel = convolve_floats_depthwise;
        layer.scratch_bytes = layer.taps() * static_cast<int>(sizeof(Tap));
    } else if (layer.is_one_row()) {
        layer.kernel = multiply_float_row;
    } else {
        layer.kernel = convolve_floats;
        layer.scratch_bytes = 2 * layer.depth() * float_bytes;
    }
}

}  // namespace onnxlite::detail::mcu
