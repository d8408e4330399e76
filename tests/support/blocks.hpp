// Random quantised blocks, and a check of the kernels on them that needs no test framework.
#pragma once

#include <string>

#include "onnxlite/backends/cpu/blocks/multiply_blocks.hpp"
#include "onnxlite/backends/cpu/blocks/pack_blocks.hpp"
#include "support/kernels.hpp"

namespace onnxlite::testing {

/// How a file would hold the blocks.
struct BlockStorage {
    bool is_across = false;  ///< [depth, columns], and not [columns, depth].
    bool is_signed = false;
    bool is_widened = false;       ///< A byte for each code.
    bool has_half_values = false;  ///< The scales are floats that float16 holds exactly.
    bool is_extreme = false;       ///< Every code is the largest.
};

class RandomBlocks {
public:
    RandomBlocks(const detail::BlockFormat& planned, const BlockStorage& storage, uint32_t seed)
        : format(planned), storage_(storage), random_(seed + 1) {
        const int64_t blocks = format.blocks();
        const bool has_float_zeros = format.zeros == detail::ZeroPoints::Floats;
        const int code_bits = storage.is_widened ? 8 : format.bits;
        detail::BlockSource& source = source_;
        source.codes = make_part(codes_, format.depth, code_bits, storage.is_signed);
        source.scales = make_part(scales_, blocks, 8 * format.scale_bytes, false);
        source.zeros = make_part(zeros_, blocks, has_float_zeros ? 32 : code_bits, storage.is_signed);
        for (int64_t column = 0; column < format.columns; ++column) {
            for (int64_t block = 0; block < blocks; ++block) {
                const double scale = add_scale(column, block);
                const double zero = add_zero(column, block);
                for (int64_t k = block * format.block; k < std::min((block + 1) * format.block, format.depth); ++k) {
                    weights.push_back((add_code(codes_, source.codes, column, k, storage.is_extreme) - zero) * scale);
                }
            }
        }
    }

    /// Words, for their alignment.
    std::vector<uint32_t> pack(Isa isa, const detail::Workers& workers = {}) const {
        std::vector<uint32_t> packed(static_cast<size_t>(detail::PackedBlocks::bytes_for(format) / 4), 0xFFFFFFFF);
        detail::BlockPacker<>(format, source_).pack(isa, workers, reinterpret_cast<uint8_t*>(packed.data()));
        return packed;
    }

    const detail::BlockFormat format;
    std::vector<double> weights;  ///< [columns, depth].

private:
    detail::StoredPart make_part(std::vector<uint8_t>& bytes, int64_t length, int bits, bool is_signed) const {
        bytes.resize(static_cast<size_t>(detail::divide_up(format.columns * length * bits, 8)));
        return {{storage_.is_across ? 1 : length, storage_.is_across ? format.columns : 1, bits, is_signed},
                bytes.data(),
                static_cast<int64_t>(bytes.size())};
    }

    static void put(std::vector<uint8_t>& bytes, int64_t bit, uint32_t value, int bits) {
        for (int done = 0; done < bits; done += 8) {
            const uint32_t part = (value >> done) & ((1U << std::min(bits, 8)) - 1);
            bytes[static_cast<size_t>((bit + done) / 8)] |= static_cast<uint8_t>(part << (bit % 8));
        }
    }

    /// Returns the code, counted from the lowest.
    int add_code(std::vector<uint8_t>& bytes, const detail::StoredPart& part, int64_t column, int64_t k, bool is_last) {
        const int code = is_last ? 2 * format.centre() - 1 : static_cast<int>(random_() >> 8) % (2 * format.centre());
        const int stored = storage_.is_signed ? code - format.centre() : code;
        put(bytes, part.bit_of(column, k), static_cast<uint32_t>(stored), part.order.bits);
        return code;
    }

    /// Of either sign. One in eight is so small that it is denormal as a float16.
    double add_scale(int64_t column, int64_t block) {
        const auto half = static_cast<uint16_t>((random_() & 0x83FF) | (random_() % 8 == 0 ? 0 : 0x2400));
        const bool is_half = format.scale_bytes == 2 || storage_.has_half_values;
        const float scale = detail::isa_scalar::load_half(&half) * (is_half ? 1 : 1.0003F);
        put(scales_, source_.scales.bit_of(column, block),
            format.scale_bytes == 2 ? half : std::bit_cast<uint32_t>(scale), 8 * format.scale_bytes);
        return scale;
    }

    double add_zero(int64_t column, int64_t block) {
        if (format.zeros != detail::ZeroPoints::Floats) {
            const bool is_centre = format.zeros == detail::ZeroPoints::Centre;
            return is_centre ? format.centre() : add_code(zeros_, source_.zeros, column, block, false);
        }
        const float zero = static_cast<float>(random_() % 1000) / 500 * static_cast<float>(format.centre());
        put(zeros_, source_.zeros.bit_of(column, block), std::bit_cast<uint32_t>(zero), 32);
        return zero;
    }

    BlockStorage storage_;
    std::minstd_rand random_;
    std::vector<uint8_t> codes_;
    std::vector<uint8_t> scales_;
    std::vector<uint8_t> zeros_;
    detail::BlockSource source_;
};

/// The inputs as the methods that round see them.
inline std::vector<float> rounded_in_groups(std::vector<float> x, const detail::BlockFormat& format) {
    for (float* row = x.data(); row != x.data() + x.size(); row += format.depth) {
        for (int64_t k = 0, end = 0; k < format.depth; k = end) {
            end = std::min({k + format.group_depth(), (k / format.block + 1) * format.block, format.depth});
            float largest = 0;
            std::for_each(row + k, row + end, [&](float value) { largest = std::max(largest, std::abs(value)); });
            for (float* value = row + k; value != row + end && largest > 0; ++value) {
                *value = std::nearbyint(*value * (127 / largest)) * (largest / 127);
            }
        }
    }
    return x;
}

/// `bias` may be empty.
inline std::vector<float> multiply_blocks(Isa isa, detail::BlockMethod method, const RandomBlocks& blocks,
                                          const std::vector<float>& x, const std::vector<float>& bias = {},
                                          const detail::Workers& workers = {}) {
    const std::vector<uint32_t> packed = blocks.pack(isa, workers);
    const int64_t rows = std::ssize(x) / blocks.format.depth;
    const detail::BlockScratch sizes(blocks.format, rows, method != detail::BlockMethod::Floats);
    std::vector<float> scratch = nan_floats(sizes.bytes(workers.count) / 4);
    std::vector<float> y = nan_floats(rows * blocks.format.columns);
    const detail::BlockProductArgs args{.rows = rows,
                                        .x = x.data(),
                                        .packed = reinterpret_cast<const uint8_t*>(packed.data()),
                                        .y = y.data(),
                                        .scratch = reinterpret_cast<std::byte*>(scratch.data()),
                                        .bias = bias.empty() ? nullptr : bias.data(),
                                        .workers = workers};
    detail::BlockMultiplier<>(isa, method, args).run();
    return y;
}

inline std::vector<double> reference_product(const RandomBlocks& blocks, const std::vector<float>& x,
                                             const std::vector<float>& bias) {
    const auto depth = static_cast<size_t>(blocks.format.depth);
    std::vector<double> y;
    for (size_t row = 0; row < x.size(); row += depth) {
        for (size_t column = 0; column < blocks.weights.size() / depth; ++column) {
            y.push_back(bias.empty() ? 0 : bias[column]);
            for (size_t k = 0; k < depth; ++k) {
                y.back() += x[row + k] * blocks.weights[column * depth + k];
            }
        }
    }
    return y;
}

/// Calls `visit(isa, method)` for all that this processor can run.
void for_each_block_method(const auto& visit) {
    for (const Isa isa : supported_isas()) {
        for (int method = 0; method <= static_cast<int>(detail::rounding_block_method(isa)); ++method) {
            visit(isa, static_cast<detail::BlockMethod>(method));
        }
    }
}

/// Multiplies a random case with every method. Names those that are wrong.
inline std::string block_product_faults(uint32_t seed) {
    std::minstd_rand random(seed * 7919 + 1);
    const auto pick = [&](std::initializer_list<int> choices) {
        return choices.begin()[(random() >> 8) % choices.size()];
    };
    const auto flag = [&] { return pick({0, 1}) == 1; };
    const int rows = pick({1, 1, 2, 3, 4, 7, 13, seed % 16 == 0 ? 197 : 5});
    detail::BlockFormat format{pick({1, 15, 16, 17, 40, 64, 70, rows > 100 ? 8 : 146}),
                               pick({8, 16, 31, 32, 48, 64, 100, 128, rows > 100 ? 96 : 1300})};
    format.block = std::min<int64_t>(pick({9, 16, 24, 32, 32, 32, 48, 64, 128, 5000}), format.depth);
    format.bits = pick({2, 4, 4, 8});
    format.scale_bytes = pick({2, 4});
    format.zeros = static_cast<detail::ZeroPoints>(pick({0, 0, 1, 2}));
    const BlockStorage storage{flag(), flag(), pick({0, 0, 0, 1}) == 1, flag(), seed % 8 == 1};
    const RandomBlocks blocks(format, storage, seed);

    // The largest codes meet the largest inputs, for the sums that could saturate.
    std::vector<float> x = uniform_floats(rows * format.depth, seed);
    std::fill_n(x.begin(), storage.is_extreme ? x.size() : 0, flag() ? 1.0F : -1.0F);
    const std::vector<float> bias = uniform_floats(flag() ? format.columns : 0, seed + 1);
    const std::vector<double> expected[] = {reference_product(blocks, x, bias),
                                            reference_product(blocks, rounded_in_groups(x, format), bias)};
    const double typical = std::sqrt(static_cast<double>(format.depth)) * format.centre() / 32 + 1;
    std::string faults;
    for_each_block_method([&](Isa isa, detail::BlockMethod method) {
        const std::vector<float> y = multiply_blocks(isa, method, blocks, x, bias);
        if (worst_error(y, expected[method == detail::BlockMethod::Floats ? 0 : 1], typical) > 2e-5) {
            faults += std::string(name_of(isa)) + " with method " + std::to_string(static_cast<int>(method)) + "; ";
        }
    });
    return faults;
}

}  // namespace onnxlite::testing
