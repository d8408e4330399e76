// The block formats of GGUF files. In each, an element is a small code times a scale, plus an offset, and every eight
// elements from the start share those two.
#pragma once

#include "onnxlite/core/data_type.hpp"
#include "onnxlite/ops/quantized/gguf_codebooks.hpp"

namespace onnxlite::detail::gguf {

// clang-format off
enum class Format : uint8_t {
    Q1_0, Q2_0, Q4_0, Q4_1, Q5_0, Q5_1, Q8_0, Q8_1, Q2_K, Q3_K, Q4_K, Q5_K, Q6_K, Q8_K,
    IQ1_S, IQ1_M, IQ2_XXS, IQ2_XS, IQ2_S, IQ3_XXS, IQ3_S, IQ4_NL, IQ4_XS, TQ1_0, TQ2_0, MXFP4, NVFP4,
};
// clang-format on

struct FormatFacts {
    const char* name;
    int elements;
    int bytes;
};

/// In the order of `Format`.
inline constexpr FormatFacts formats[] = {
    {"q1_0", 128, 18},   {"q2_0", 64, 18},     {"q4_0", 32, 18},     {"q4_1", 32, 20},   {"q5_0", 32, 22},
    {"q5_1", 32, 24},    {"q8_0", 32, 34},     {"q8_1", 32, 36},     {"q2_k", 256, 84},  {"q3_k", 256, 110},
    {"q4_k", 256, 144},  {"q5_k", 256, 176},   {"q6_k", 256, 210},   {"q8_k", 256, 292}, {"iq1_s", 256, 50},
    {"iq1_m", 256, 56},  {"iq2_xxs", 256, 66}, {"iq2_xs", 256, 74},  {"iq2_s", 256, 82}, {"iq3_xxs", 256, 98},
    {"iq3_s", 256, 110}, {"iq4_nl", 32, 18},   {"iq4_xs", 256, 136}, {"tq1_0", 256, 54}, {"tq2_0", 256, 66},
    {"mxfp4", 32, 17},   {"nvfp4", 64, 36},
};

struct Scaling {
    float scale = 0;
    float offset = -0.0F;  ///< Adding this zero keeps the sign of either.
};

/// One block. `i` is the number of an element in it, and `at` that of a byte.
template <class = void>
class Block {
public:
    Block(Format format, const char* bytes) : format_(format), bytes_(bytes) {}

    Scaling scaling(int i) const {
        switch (format_) {
            case Format::Q4_1:
            case Format::Q5_1:
                return {half(0), half(2)};
            case Format::Q2_K:
                return {half_times(80, byte(i / 16) & 15), -half_times(82, byte(i / 16) >> 4)};
            case Format::Q3_K:
                return {half_times(108, (field(96, 4, 8, i / 16) | field(104, 2, 4, i / 16) << 4) - 32)};
            case Format::Q4_K:
            case Format::Q5_K:
                return {half_times(0, six_bit_factor(0, i / 32)), -half_times(2, six_bit_factor(1, i / 32))};
            case Format::Q6_K:
                return {half_times(208, signed_byte(192 + i / 16))};
            case Format::Q8_K:
                return {std::bit_cast<float>(double_word(0))};
            case Format::IQ1_S:
                return {half_times(0, 2 * (word(34 + i / 32 * 2) >> 12 & 7) + 1)};
            case Format::IQ1_M:
                return {scattered_half() * static_cast<float>(2 * (word(48 + i / 64 * 2) >> (i / 16 % 4 * 3) & 7) + 1)};
            case Format::IQ2_XXS:
                return {half_times(0, 2 * (byte(9 + i / 32 * 8) >> 4) + 1) / 8};
            case Format::IQ2_XS:
                return {half_times(0, 2 * field(66, 4, 1, i / 16) + 1) / 8};
            case Format::IQ2_S:
                return {half_times(0, 2 * field(74, 4, 1, i / 16) + 1) / 8};
            case Format::IQ3_XXS:
                return {half_times(0, 2 * (byte(69 + i / 32 * 4) >> 4) + 1) / 4};
            case Format::IQ3_S:
                return {half_times(0, 2 * field(106, 4, 1, i / 32) + 1)};
            case Format::IQ4_XS:
                return {half_times(0, (field(4, 4, 1, i / 32) | field(2, 2, 1, i / 32) << 4) - 32)};
            case Format::TQ1_0:
                return {half(52)};
            case Format::TQ2_0:
                return {half(64)};
            case Format::MXFP4:
                return {static_cast<float>(power_of_two(byte(0) - 128))};
            case Format::NVFP4:
                return {byte(i / 16) == 127 ? 0 : small_float(byte(i / 16) & 127, {4, 3, 8, Specials::None})};
            default:
                return {half(0)};
        }
    }

    float code(int i) const {
        if (format_ == Format::IQ1_S) {
            const int high = word(34 + i / 32 * 2);
            return shifted_trit(byte(2 + i / 8) | (high >> (i / 8 % 4 * 3) & 7) << 8, i, high >> 15);
        }
        if (format_ == Format::IQ1_M) {
            const int high = field(32, 4, 1, i / 8);
            return shifted_trit(byte(i / 8) | (high & 7) << 8, i, high >> 3);
        }
        return static_cast<float>(whole_code(i));
    }

private:
    static constexpr int8_t nonlinear_levels[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                                  1,    13,   25,  38,  53,  69,  89,  113};

    /// Twice the values of float4e2m1, for which the scales are halved.
    static constexpr int8_t float4_levels[] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

    int whole_code(int i) const {
        switch (format_) {
            case Format::Q1_0:
                return 2 * field(2, 1, 1, i) - 1;
            case Format::Q2_0:
                return field(2, 2, 1, i) - 1;
            case Format::Q4_0:
                return field(2, 4, 16, i) - 8;
            case Format::Q4_1:
                return field(4, 4, 16, i);
            case Format::Q5_0:
                return (field(6, 4, 16, i) | field(2, 1, 1, i) << 4) - 16;
            case Format::Q5_1:
                return field(8, 4, 16, i) | field(4, 1, 1, i) << 4;
            case Format::Q8_0:
                return signed_byte(2 + i);
            case Format::Q2_K:
                return field(16, 2, 32, i);
            case Format::Q3_K:
                return (field(32, 2, 32, i) | field(0, 1, 32, i) << 2) - 4;
            case Format::Q4_K:
                return field(16, 4, 32, i);
            case Format::Q5_K:
                return field(48, 4, 32, i) | field(16, 1, 32, i) << 4;
            case Format::Q6_K:
                return (field(0, 4, 64, i) | field(128, 2, 32, i) << 4) - 32;
            case Format::IQ2_XXS:
                return iq2_xxs_codebook.level(byte(2 + i / 32 * 8 + i / 8 % 4), i) * sign_in_word(6 + i / 32 * 8, i);
            case Format::IQ2_XS:
                return iq2_xs_codebook.level(word(2 + i / 8 * 2) & 511, i) * even_sign(byte(3 + i / 8 * 2) >> 1, i);
            case Format::IQ2_S:
                return iq2_s_codebook.level(byte(2 + i / 8) | field(66, 2, 1, i / 8) << 8, i) * sign(34, i);
            case Format::IQ3_XXS:
                return iq3_xxs_codebook.level(byte(2 + i / 4), i) * sign_in_word(66 + i / 32 * 4, i);
            case Format::IQ3_S:
                return iq3_s_codebook.level(byte(2 + i / 4) | field(66, 1, 1, i / 4) << 8, i) * sign(74, i);
            case Format::IQ4_NL:
                return nonlinear_levels[field(2, 4, 16, i)];
            case Format::IQ4_XS:
                return nonlinear_levels[field(8, 4, 16, i)];
            case Format::TQ1_0:
                return i < 160 ? trit(0, 32, i) : i < 240 ? trit(32, 16, i - 160) : trit(48, 4, i - 240);
            case Format::TQ2_0:
                return field(0, 2, 32, i) - 1;
            case Format::MXFP4:
                return float4_levels[field(1, 4, 16, i)];
            case Format::NVFP4:
                return float4_levels[field(4, 4, 8, i)];
            default:
                return signed_byte(4 + i);
        }
    }

    int byte(int at) const { return static_cast<uint8_t>(bytes_[at]); }
    int signed_byte(int at) const { return (byte(at) ^ 128) - 128; }
    int word(int at) const { return byte(at) | byte(at + 1) << 8; }
    uint32_t double_word(int at) const {
        return static_cast<uint32_t>(word(at)) | static_cast<uint32_t>(word(at + 2)) << 16;
    }
    float half(int at) const { return small_float(word(at), float16_format); }
    float half_times(int at, int factor) const { return half(at) * static_cast<float>(factor); }

    ONNXLITE_NOINLINE static float small_float(int bits, const FloatFormat& format) {
        return static_cast<float>(decode_float(static_cast<uint32_t>(bits), format));
    }

    /// Item `index` of a list of `bits` each. The first items take the lowest bits of `span` bytes, the next ones the
    /// bits above them, and so on until those bytes are full.
    int field(int at, int bits, int span, int index) const {
        const int layer = index / span;
        return byte(at + layer * bits / 8 * span + index % span) >> (layer * bits % 8) & ((1 << bits) - 1);
    }

    /// In layers too, but a byte is a fraction of 256 whose digits in base 3 are the items.
    int trit(int at, int span, int index) const {
        constexpr int powers[] = {1, 3, 9, 27, 81};
        return byte(at + index % span) * powers[index / span] % 256 * 3 / 256 - 1;
    }

    /// Of the scales (list 0) or the offsets (list 1). The last four have their high bits above the first four.
    int six_bit_factor(int list, int index) const {
        const int first = byte(4 + 4 * list + index % 4);
        return index < 4 ? first & 63 : (byte(8 + index) >> (4 * list) & 15) | first >> 6 << 4;
    }

    /// IQ1_M keeps its scale in the top four bits of four words.
    float scattered_half() const {
        return small_float(byte(49) >> 4 | (byte(51) & 0xF0) | byte(53) >> 4 << 8 | byte(55) >> 4 << 12,
                           float16_format);
    }

    static float shifted_trit(int entry, int i, int is_lowered) {
        return static_cast<float>(iq1_codebook.level(entry, i)) + (is_lowered != 0 ? -0.125F : 0.125F);
    }

    int sign(int at, int i) const { return 1 - 2 * field(at, 1, 1, i); }

    /// Seven signs are stored, and the eighth makes the number of negative ones even.
    static int even_sign(int seven, int i) {
        return 1 - 2 * ((i % 8 < 7 ? seven >> (i % 8) : std::popcount(static_cast<unsigned>(seven))) & 1);
    }

    int sign_in_word(int at, int i) const {
        return even_sign(static_cast<int>(double_word(at) >> (i / 8 % 4 * 7) & 127), i);
    }

    Format format_;
    const char* bytes_;
};

}  // namespace onnxlite::detail::gguf
