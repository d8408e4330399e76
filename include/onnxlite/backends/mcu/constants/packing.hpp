// Formulas for what the byte layers read: their weights, and a Rescale for each channel.
#pragma once

#include "onnxlite/backends/mcu/constants/reals.hpp"
#include "onnxlite/backends/mcu/kernels/byte_layers.hpp"
#include "onnxlite/graph/formula.hpp"

namespace onnxlite::detail::mcu {

/// To signed bytes in the order `[groups, blocks, depth / run, block_channels, run]`.
struct PackFormula {
    static constexpr std::string_view name = "pack";

    int32_t groups = 1;
    int32_t outputs = 0;  ///< Of a group.
    int32_t channels = 0;
    int32_t taps = 1;
    int32_t output_stride = 0;  ///< In the operand, whose taps are neighbours.
    int32_t channel_stride = 0;
    uint32_t flip = 0;

    constexpr int row_words() const { return round_up<int>(channels * taps, depth_multiple) / 4; }
    constexpr int group_words() const { return round_up<int>(outputs, block_channels) * row_words(); }
    constexpr int bytes() const { return 4 * groups * group_words(); }

    constexpr void compute(const FormulaInput* inputs, uint32_t* out) const {
        for (int group = 0; group < groups; ++group) {
            for (int output = 0; output < outputs; ++output) {
                const int lane = output % block_channels;
                pack_row(inputs[0], (group * outputs + output) * output_stride,
                         out + group * group_words() + (output - lane) * row_words() + lane * run_words);
            }
        }
    }

private:
    static constexpr int run_words = Core::run / 4;

    constexpr void pack_row(const FormulaInput& input, int first, uint32_t* out) const {
        // Nearly all weights are packed by the first loop, which is written for the compiler's speed.
        const bool has_whole_words = input.form == FormulaInput::Form::Bytes && (channels % 4 == 0 || taps == 1);
        const int one = channel_stride;
        const int two = 2 * one;
        const int three = 3 * one;
        const uint32_t flips = flip * 0x01010101;
        int word = 0;
        for (int tap = 0; has_whole_words && tap < taps; ++tap) {
            const char* from = input.bytes + first + tap;
            for (const int end = word + channels / 4; word < end; ++word, from += word < end ? 4 * one : 0) {
                out[run_words == 1 ? word * block_channels : place_of(word)] =
                    (static_cast<uint32_t>(*from & 255) | static_cast<uint32_t>(from[one] & 255) << 8 |
                     static_cast<uint32_t>(from[two] & 255) << 16 | static_cast<uint32_t>(from[three] & 255) << 24) ^
                    flips;
            }
        }
        for (int k = 4 * word; k < channels * taps; ++k) {
            const uint32_t byte = input.byte(first + k % channels * one + k / channels) ^ flip;
            out[place_of(k / 4)] |= byte << (k % 4 * 8);
        }
    }

    static constexpr int place_of(int word) { return (word - word % run_words) * block_channels + word % run_words; }
};

/// From weights `[channels, taps]` and their zero points to rows of `depthwise_row` numbers.
struct PackDepthwiseFormula {
    static constexpr std::string_view name = "pack depthwise";

    int32_t channels = 0;
    int32_t taps = 0;
    int32_t zero_step = 0;
    int32_t flip = 0;

    constexpr int bytes() const { return 2 * taps * depthwise_row(channels); }

    constexpr void compute(const FormulaInput* inputs, uint32_t* out) const {
        for (int tap = 0; tap < taps; ++tap, out += depthwise_row(channels) / 2) {
            for (int channel = 0; channel < channels; ++channel) {
                const int weight = static_cast<int8_t>(inputs[0].byte(channel * taps + tap) ^ flip) -
                                   static_cast<int8_t>(inputs[1].byte(channel * zero_step) ^ flip);
                out[channel / 2] |= (static_cast<uint32_t>(weight) & 0xFFFF) << (channel % 2 * 16);
            }
        }
    }
};

/// For `round((sum + bias) * scale + offset) + zero`. Both reals are finite.
constexpr Rescale rescale_for(double scale, double offset, int32_t bias, int zero) {
    // With a larger scale, all that matters of a sum other than 0 is on which side of the offset it falls.
    constexpr double largest_scale = 0x1p20;
    constexpr double saturating = 512;
    if (const double excess = magnitude(scale) / largest_scale; excess > 1) {
        scale /= excess;
        offset /= std::clamp(magnitude(offset) / saturating, 1.0, excess);
    }
    const double start = std::clamp(offset + bias * scale + zero + 0.5, -0x1p58, 0x1p58);
    const auto exponent = [](double x) { return static_cast<int>(std::bit_cast<uint64_t>(x) >> 52 & 2047) - 1023; };
    // The multiplier must stay under 2^31 and the offset under 2^62, so that their sum cannot overflow.
    const int shift = std::min({30 - exponent(scale), 61 - exponent(start), 62});
    const double unit = power_of_two(shift);
    const int64_t multiplier = std::clamp<int64_t>(nearest_integer(scale * unit / 128), 1 - (1 << 24), (1 << 24) - 1);
    auto fixed = static_cast<uint64_t>(static_cast<int64_t>(start * unit));
    // A scale of many digits has no ties to speak of, so a sum of 0, which is common, should not look like one.
    fixed |= static_cast<uint32_t>(fixed) == 0 && multiplier % 16 != 0 ? 1 : 0;
    return {static_cast<uint32_t>(fixed), static_cast<uint32_t>(fixed >> 32),
            static_cast<int32_t>(multiplier * 128) | (zero % 2 != 0 ? Rescale::odd_zero_bit : 0) | shift};
}

constexpr void put_rescale(uint32_t* out, int index, const Rescale& rescale) {
    out[3 * index] = rescale.offset_low;
    out[3 * index + 1] = rescale.offset_high;
    out[3 * index + 2] = static_cast<uint32_t>(rescale.factor);
}

/// The operands are the scales, the offsets and the biases of an IntegerProduct.
struct RescalesFormula {
    static constexpr std::string_view name = "rescales";

    int32_t channels = 0;
    int32_t zero = 0;
    int32_t steps[3] = {};

    constexpr void compute(const FormulaInput* inputs, uint32_t* out) const {
        const auto finite = [](uint32_t bits) {
            return real_of((bits & ~sign_bit) == infinity_bits ? bits - 1 : bits);
        };
        for (int channel = 0; channel < channels; ++channel) {
            const uint32_t scale = inputs[0].word(channel * steps[0]);
            const uint32_t offset = inputs[1].word(channel * steps[1]);
            const auto bias = static_cast<int32_t>(inputs[2].word(channel * steps[2]));
            const bool gives_lowest = is_nan(scale) || is_nan(offset);
            put_rescale(
                out, channel,
                gives_lowest ? rescale_for(0, -256, 0, zero) : rescale_for(finite(scale), finite(offset), bias, zero));
        }
    }
};

/// For a pool: one for each divisor from `first` on.
struct DivisorsFormula {
    static constexpr std::string_view name = "divisors";

    float from_scale = 1;
    float to_scale = 1;
    int32_t zero = 0;
    int32_t first = 1;
    int32_t count = 1;

    constexpr void compute(const FormulaInput* /*inputs*/, uint32_t* out) const {
        for (int i = 0; i < count; ++i) {
            put_rescale(out, i, rescale_for(double{from_scale} / double{to_scale} / (first + i), 0, 0, zero));
        }
    }
};

}  // namespace onnxlite::detail::mcu
