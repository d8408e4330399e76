// Convolutions and matrix products of bytes, on packed weights. `Out` is int8_t, or int32_t for the bare sums.
#pragma once

#include "onnxlite/backends/mcu/kernels/layer.hpp"
#include "onnxlite/core/shape.hpp"

namespace onnxlite::detail::mcu {

/// Of one output channel, whose weights are in the order `[taps, channels]`.
constexpr int packed_depth(const Layer& layer) {
    return round_up(layer.depth(), depth_multiple);
}

/// Depthwise weights are 16-bit numbers without their zero point, a row for each tap.
constexpr int depthwise_row(int channels) {
    return round_up(channels, block_channels);
}

/// The inner loops can read a window where it lies.
constexpr bool reads_in_place(const Layer& layer) {
    const auto stays_inside = [](const Axis& axis) { return axis.pad == 0 && (axis.out - 1) * axis.stride < axis.in; };
    return layer.taps() == 1 && stays_inside(layer.y) && stays_inside(layer.x) && layer.from.flip == 0 &&
           layer.depth() % depth_multiple == 0;
}

inline int input_zero(const Layer& layer, const LayerOperands& operands) {
    const auto* given = operands.input<uint8_t>(In::InputZero);
    return given != nullptr ? layer.from.signed_code(*given) : layer.from.zero;
}

/// Copies the window of one group as signed bytes, with the zero point for padding.
ONNXLITE_NOINLINE inline void gather_window(const Layer& layer, const std::byte* x, Position at, int zero,
                                            std::byte* window) {
    const Axis::Taps rows = layer.y.taps(at.row);
    const Axis::Taps columns = layer.x.taps(at.column);
    const int channels = layer.channels / layer.groups;
    const int taps = columns.last - columns.first;
    if (taps * (rows.last - rows.first) != layer.taps()) {
        const uint32_t zeros = static_cast<uint8_t>(zero) * 0x01010101U;
        for (std::byte *to = window, *end = window + layer.taps() * channels; to < end; to += depth_multiple) {
            std::memcpy(to, &zeros, 4);
            std::memcpy(to + 4, &zeros, 4);
        }
    }
    const int step = layer.x.dilation * layer.channels;
    const bool is_contiguous = step == channels;
    const int pieces = is_contiguous ? std::min(taps, 1) : taps;
    const int bytes = is_contiguous ? taps * channels : channels;
    for (int row = rows.first, source = rows.source; row < rows.last; ++row, source += layer.y.dilation) {
        const int from = (source * layer.x.in + columns.source) * layer.channels;
        const int to = (row * layer.x.kernel + columns.first) * channels;
        for (int piece = 0; piece < pieces; ++piece) {
            copy_up(window + to + piece * channels, x + from + piece * step, bytes, layer.from.flip);
        }
    }
}

/// What the weights' zero points multiply.
ONNXLITE_NOINLINE inline int32_t sum_of_window(const int8_t* x, int depth, int zero) {
    int32_t sum = -depth * zero;
    for (int k = 0; k < depth; ++k) {
        sum += x[k];
    }
    return sum;
}

/// Writes the channels from `first` on of the pixel at `y`.
template <class Out>
ONNXLITE_NOINLINE void finish_channels(const Layer& layer, const LayerOperands& operands, int32_t* sums,
                                       int32_t window_sum, int first, int count, Out* y) {
    for (int i = 0; window_sum != 0 && i < count; ++i) {
        const uint8_t zero = operands.input<uint8_t>(In::WeightZeros)[(first + i) * layer.weight_zero_step];
        sums[i] -= window_sum * static_cast<int8_t>(zero ^ layer.weight_flip);
    }
    y += first;
    if constexpr (std::is_same_v<Out, int32_t>) {
        std::copy_n(sums, count, y);
    } else {
        Core::rescale(sums, operands.input<Rescale>(In::Terms) + first, count, y);
        const Coding to = layer.to;
        if (to.clamps()) {
            for (int i = 0; i < count; ++i) {
                y[i] = static_cast<int8_t>(to.byte_of(y[i]));
            }
        } else if (to.flip != 0) {
            copy_up(reinterpret_cast<std::byte*>(y), reinterpret_cast<std::byte*>(y), count, to.flip);
        }
    }
}

ONNXLITE_NOINLINE inline void multiply_pair(const int16_t* pair, const int8_t* w, int depth, int count, int32_t* sums) {
    for (const int32_t* end = sums + count; sums < end; sums += block_channels, w += block_channels * depth) {
        Core::multiply_pair(pair, w, depth, sums);
    }
}

/// Two pixels at a time. The scratch memory holds their widened windows, and then the one that is being gathered.
template <class Out>
void convolve_bytes(const Layer& layer, const LayerOperands& operands, const Rows& rows) {
    const int depth = packed_depth(layer);
    const int zero = input_zero(layer, operands);
    const int inputs = layer.channels / layer.groups;
    const int outputs = layer.outputs / layer.groups;
    const bool is_in_place = reads_in_place(layer);
    const bool has_weight_zeros = operands.inputs[In::WeightZeros] != nullptr;
    auto* pair = reinterpret_cast<int16_t*>(operands.scratch);
    std::byte* gathered = operands.scratch + 4 * depth;

    const auto prepare = [&](const std::byte* x, Position at, int pixel) {
        const std::byte* window = gathered;
        if (is_in_place) {
            window = x + (at.row * layer.y.stride * layer.x.in + at.column * layer.x.stride) * layer.channels;
        } else {
            gather_window(layer, x, at, zero, gathered);
        }
        const auto* bytes = reinterpret_cast<const int8_t*>(window);
        Core::widen(bytes, depth, zero, pixel, pair);
        return has_weight_zeros ? sum_of_window(bytes, layer.depth(), zero) : 0;
    };

    auto* y = reinterpret_cast<Out*>(rows.y);
    for (Position next{rows.first}; next.row < rows.last;) {
        Position at[2] = {next, next};
        int pixels = 0;
        for (; pixels < 2 && next.row < rows.last; next.advance(layer)) {
            at[pixels++] = next;
        }
        const auto* w = operands.input<int8_t>(In::Weights);
        for (int group = 0; group < layer.groups; ++group, w += round_up(outputs, block_channels) * depth) {
            int32_t window_sums[2] = {};
            for (int pixel = 0; pixel < 2; ++pixel) {
                window_sums[pixel] = prepare(rows.x + group * inputs, at[pixel], pixel);
            }
            for (int first = 0; first < outputs; first += chunk_channels) {
                const int count = std::min(chunk_channels, outputs - first);
                int32_t sums[2 * chunk_channels];
                multiply_pair(pair, w + first * depth, depth, count, sums);
                for (int pixel = 0; pixel < pixels; ++pixel) {
                    finish_channels(layer, operands, sums + pixel * chunk_channels, window_sums[pixel],
                                    group * outputs + first, count, y + pixel * layer.outputs);
                }
            }
        }
        y += pixels * layer.outputs;
    }
}

/// An image of one pixel, in one group. It needs scratch memory only if it cannot be read in place.
template <class Out>
void multiply_byte_row(const Layer& layer, const LayerOperands& operands, const Rows& rows) {
    const int depth = packed_depth(layer);
    const int zero = input_zero(layer, operands);
    const auto* x = reinterpret_cast<const int8_t*>(rows.x);
    if (layer.scratch_bytes != 0) {
        copy_up(operands.scratch, rows.x, layer.channels, layer.from.flip);
        x = reinterpret_cast<const int8_t*>(operands.scratch);
    }
    const int32_t window_sum = operands.inputs[In::WeightZeros] != nullptr ? sum_of_window(x, layer.channels, zero) : 0;
    const auto* w = operands.input<int8_t>(In::Weights);
    for (int first = 0; first < layer.outputs; first += chunk_channels) {
        const int count = std::min(chunk_channels, layer.outputs - first);
        int32_t sums[chunk_channels];
        for (int done = 0; done < count; done += block_channels, w += block_channels * depth) {
            Core::multiply_row(x, zero, w, depth, sums + done);
        }
        finish_channels(layer, operands, sums, window_sum, first, count, reinterpret_cast<Out*>(rows.y));
    }
}

template <class Byte>
ONNXLITE_NOINLINE void multiply_taps(const Byte* x, int zero, const int16_t* w, const Tap* taps, const Tap* end,
                                     int count, int32_t* sums) {
    int done = 0;
    for (const int whole = taps != end ? count - count % Core::lanes : 0; done != whole; done += Core::lanes) {
        Core::multiply_taps(x + done, zero, w + done, taps, end, sums + done);
    }
    for (; done < count; ++done) {
        PlainCore::multiply_taps<Byte, 1>(x + done, zero, w + done, taps, end, sums + done);
    }
}

/// One output channel for each input channel. The scratch memory holds a list of taps.
template <class Byte, class Out>
void convolve_bytes_depthwise(const Layer& layer, const LayerOperands& operands, const Rows& rows) {
    const int zero = input_zero(layer, operands) + layer.from.flip;
    const auto* x = reinterpret_cast<const Byte*>(rows.x);
    const auto* w = operands.input<int16_t>(In::Weights);
    auto* taps = reinterpret_cast<Tap*>(operands.scratch);
    auto* y = reinterpret_cast<Out*>(rows.y);
    for (Position at{rows.first}; at.row < rows.last; at.advance(layer), y += layer.channels) {
        const Tap* end = list_taps(layer, at, 2 * depthwise_row(layer.channels), taps);
        for (int first = 0; first < layer.channels; first += chunk_channels) {
            const int count = std::min(chunk_channels, layer.channels - first);
            int32_t sums[chunk_channels];
            multiply_taps(x + first, zero, w + first, taps, end, count, sums);
            finish_channels(layer, operands, sums, 0, first, count, y);
        }
    }
}

/// Chooses the kernel and its scratch memory.
template <class Out>
constexpr void choose_byte_kernel(Layer& layer) {
    const int depth = packed_depth(layer);
    const int gathered = reads_in_place(layer) ? 0 : depth;
    layer.out_size = sizeof(Out);
    if (layer.is_depthwise()) {
        layer.kernel =
            layer.from.flip == 0 ? convolve_bytes_depthwise<int8_t, Out> : convolve_bytes_depthwise<uint8_t, Out>;
        layer.scratch_bytes = layer.taps() * static_cast<int>(sizeof(Tap));
    } else if (layer.is_one_row()) {
        layer.kernel = multiply_byte_row<Out>;
        layer.scratch_bytes = gathered;
    } else {
        layer.kernel = convolve_bytes<Out>;
        layer.scratch_bytes = 4 * depth + gathered;
    }
}

}  // namespace onnxlite::detail::mcu
