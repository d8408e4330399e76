// Pools of floats and of bytes. Every window has a tap inside the image.
#pragma once

#include "onnxlite/backends/mcu/kernels/layer.hpp"

namespace onnxlite::detail::mcu {

/// What an average divides by, along one axis.
constexpr int counted_taps(const Layer& pool, const Axis& axis, int pad_after, int at) {
    Axis counted = axis;
    if (pool.counts_padding) {
        counted.in += axis.pad + pad_after;
        counted.pad = 0;
    }
    const Axis::Taps taps = counted.taps(at);
    return taps.last - taps.first;
}

constexpr int divisor_at(const Layer& pool, Position at) {
    return counted_taps(pool, pool.y, pool.y_pad_after, at.row) *
           counted_taps(pool, pool.x, pool.x_pad_after, at.column);
}

/// Folds each window into `start` with `take(folded, element)`, and writes what `finish(folded, divisor)` makes of it.
template <class T, class Folded>
ONNXLITE_ALWAYS_INLINE void fold_windows(const Layer& pool, const Rows& rows, Folded start, const auto& take,
                                         const auto& finish) {
    const int channels = pool.channels;
    const int step = pool.x.dilation * channels;
    const int row_step = pool.y.dilation * pool.x.in * channels;
    auto* y = reinterpret_cast<T*>(rows.y);
    for (Position at{rows.first}; at.row < rows.last; at.advance(pool)) {
        const Axis::Taps down = pool.y.taps(at.row);
        const Axis::Taps across = pool.x.taps(at.column);
        const int divisor = pool.has_one_divisor ? pool.taps() : divisor_at(pool, at);
        const T* x = reinterpret_cast<const T*>(rows.x) + (down.source * pool.x.in + across.source) * channels;
        const int line = (across.last - across.first) * step;
        const int lines = (down.last - down.first) * row_step;
        const T* end = x + channels;
        // The window of a signal has one column, and is spared the inner loop.
        for (; line == step && x != end; ++x) {
            Folded folded = start;
            for (int row = 0; row != lines; row += row_step) {
                folded = take(folded, x[row]);
            }
            *y++ = finish(folded, divisor);
        }
        for (; x != end; ++x) {
            Folded folded = start;
            for (int row = 0; row != lines; row += row_step) {
                for (int tap = row; tap != row + line; tap += step) {
                    folded = take(folded, x[tap]);
                }
            }
            *y++ = finish(folded, divisor);
        }
    }
}

/// NaN is the largest.
inline void max_pool_floats(const Layer& pool, const LayerOperands& /*operands*/, const Rows& rows) {
    const auto larger = [](float largest, float x) { return x > largest || x != x ? x : largest; };
    fold_windows<float>(pool, rows, -float_infinity, larger, [](float largest, int) { return largest; });
}

inline void average_pool_floats(const Layer& pool, const LayerOperands& /*operands*/, const Rows& rows) {
    fold_windows<float>(
        pool, rows, 0.0F, [](float sum, float x) { return sum + x; },
        [](float sum, int divisor) { return sum / static_cast<float>(divisor); });
}

/// A maximum is multiplied by this before its `Rescale`, whose scale is then under a half as usual.
inline constexpr int maximum_divisor = 256;

/// It has a `Rescale` only if the result has another scale or zero point.
inline void max_pool_bytes(const Layer& pool, const LayerOperands& operands, const Rows& rows) {
    const auto* rescale = operands.input<Rescale>(In::PoolRescales);
    const Coding from = pool.from;
    const Coding to = pool.to;
    fold_windows<uint8_t>(
        pool, rows, -128, [&](int largest, uint8_t x) { return std::max(largest, from.signed_code(x)); },
        [&](int largest, int) {
            return to.byte_of(rescale != nullptr ? rescale->unbounded((largest - from.zero) * maximum_divisor)
                                                 : largest);
        });
}

/// It has one `Rescale`, or one for each divisor.
inline void average_pool_bytes(const Layer& pool, const LayerOperands& operands, const Rows& rows) {
    const auto* rescales = operands.input<Rescale>(In::PoolRescales);
    const Coding from = pool.from;
    const Coding to = pool.to;
    const int step = pool.has_one_divisor ? 0 : 1;
    fold_windows<uint8_t>(
        pool, rows, int32_t{0}, [&](int32_t sum, uint8_t x) { return sum + from.centred(x); },
        [&](int32_t sum, int divisor) { return to.byte_of(rescales[(divisor - 1) * step].unbounded(sum)); });
}

}  // namespace onnxlite::detail::mcu
