// The weights of integer_winograd.hpp: each 3x3 filter becomes 6x6 numbers of 16 bits.
#pragma once

#include <array>

#include "onnxlite/backends/cpu/integer/integer_weights.hpp"

namespace onnxlite::detail {

/// With more channels, a sum of 9 products of up to 128 * 128 for each could pass 2^25, and would not be exact. With
/// fewer, the transforms cost what the multiplications save. The weights take eight times the memory.
constexpr bool has_winograd_sizes(const IntegerWeightShape& shape) {
    return shape.kernel_z == 1 && shape.kernel_y == 3 && shape.kernel_x == 3 && shape.groups == 1 &&
           shape.channels >= 32 && shape.channels <= 224 && shape.columns >= panel_channels && shape.columns <= 256;
}

/// Two neighbouring inputs for each column of a panel, which take the place of a quad.
using WeightPairs = std::array<int16_t, 2 * panel_channels>;

/// Multiplies by 24 G, but its last row by 6, so that the second pass stays below 12 * 12 * 128. Operands are `step`
/// apart.
inline void spread_filter_line(const WeightPairs* three, WeightPairs* six, size_t step) {
    WeightPairs points[6];  // Locals alias nothing, so the loop becomes vector code.
    for (size_t i = 0; i < points[0].size(); ++i) {
        const int a = three[0][i];
        const int b = three[step][i];
        const int c = three[2 * step][i];
        points[0][i] = static_cast<int16_t>(6 * a);
        points[1][i] = static_cast<int16_t>(-4 * (a + b + c));
        points[2][i] = static_cast<int16_t>(-4 * (a - b + c));
        points[3][i] = static_cast<int16_t>(a + 2 * b + 4 * c);
        points[4][i] = static_cast<int16_t>(a - 2 * b + 4 * c);
        points[5][i] = static_cast<int16_t>(6 * c);
    }
    for (size_t i = 0; i < 6; ++i) {
        six[i * step] = points[i];
    }
}

/// The order is block of columns, point, panel and pair.
template <class = void>
void pack_winograd_weights(const IntegerWeightShape& shape, const IntegerWeightSource& source, std::byte* to) {
    constexpr int64_t block_panels = integer_block_columns / panel_channels;
    const int64_t pairs = shape.channel_pairs();
    for (int64_t index = 0; index < shape.panels() * pairs; ++index) {
        const int64_t panel = index / pairs;
        WeightPairs taps[9] = {};
        for (size_t i = 0; i < taps[0].size(); ++i) {
            const int64_t column = panel * panel_channels + static_cast<int64_t>(i / 2);
            const int64_t channel = index % pairs * 2 + static_cast<int64_t>(i % 2);
            for (int tap = 0; tap < 9 && column < shape.columns && channel < shape.channels; ++tap) {
                const uint8_t byte =
                    source.bytes[column * source.column_stride + channel * source.channel_stride + tap];
                taps[tap][i] = static_cast<int16_t>((byte ^ source.flip ^ 128) - 128);
            }
        }
        WeightPairs tall[18];
        WeightPairs points[IntegerWeightShape::winograd_points];
        for (int x = 0; x < 3; ++x) {
            spread_filter_line(taps + x, tall + x, 3);
        }
        for (int y = 0; y < 6; ++y) {
            spread_filter_line(tall + 3 * y, points + 6 * y, 1);
        }
        const int64_t first = panel / block_panels * block_panels;
        const int64_t point_step = std::min(block_panels, shape.panels() - first) * pairs;
        int64_t at = index + (IntegerWeightShape::winograd_points - 1) * first * pairs;
        for (const WeightPairs& point : points) {
            std::memcpy(to + at * quad_bytes, point.data(), quad_bytes);
            at += point_step;
        }
    }
}

}  // namespace onnxlite::detail
