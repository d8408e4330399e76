// MurmurHash3, with which scikit-learn hashes features: the 32-bit form of Austin Appleby's hash, of each element.
#pragma once

#include <bit>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail::builtin {

struct MurmurHash3 {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "MurmurHash3",
        .inputs = "X:T",
        .outputs = "Y:U",
        .attributes = "positive:int seed:int",
        .types = {types::indices | DataType::UInt32 | DataType::UInt64 | DataType::Float | DataType::Double |
                      DataType::String,
                  DataType::Int32 | DataType::UInt32},
    };

    struct Params {
        uint32_t seed = 0;
        size_t key_bytes = 0;  ///< 0 for strings.
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().type = context.attributes().flag("positive", true) ? DataType::UInt32 : DataType::Int32;
        context.output().set_shape_like(context.input());
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const DataType type = context.input().type;
        params.seed = static_cast<uint32_t>(context.attributes().integer("seed"));
        params.key_bytes = type == DataType::String ? 0 : element_size(type);
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const size_t size = params.key_bytes;
        for (size_t i = 0; i < static_cast<size_t>(context.input_layout().count); ++i) {
            const std::string_view key = size == 0 ? context.input<std::string_view>()[i]
                                                   : std::string_view(context.input<char>() + i * size, size);
            context.output<uint32_t>()[i] = hash(key, params.seed);
        }
    }

private:
    static uint32_t hash(std::string_view key, uint32_t state) {
        uint32_t word = 0;
        const auto take_word = [&] { return std::rotl(std::exchange(word, 0U) * 0xcc9e2d51U, 15) * 0x1b873593U; };
        for (size_t i = 0; i < key.size(); ++i) {
            word |= uint32_t{static_cast<unsigned char>(key[i])} << (i % 4 * 8);
            if (i % 4 == 3) {
                state = std::rotl(state ^ take_word(), 13) * 5 + 0xe6546b64U;
            }
        }
        state ^= take_word() ^ static_cast<uint32_t>(key.size());
        state = (state ^ (state >> 16)) * 0x85ebca6bU;
        state = (state ^ (state >> 13)) * 0xc2b2ae35U;
        return state ^ (state >> 16);
    }
};

}  // namespace onnxlite::detail::builtin
