// Sources of random numbers.
#pragma once

#include <cmath>
#include <utility>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// A node with a `seed` draws the same numbers on every call. Any other draws new ones, from the executor's seed.
struct RandomSeed {
    bool is_given = false;
    uint64_t value = 0;

    static constexpr RandomSeed of(const NodeContext& context) {
        const Attribute* seed = context.attributes().find("seed");
        if (seed == nullptr) {
            return {};
        }
        const bool is_float = seed->type == AttributeType::Float;
        return {true, is_float ? uint64_t{std::bit_cast<uint32_t>(seed->f)} : static_cast<uint64_t>(seed->i)};
    }

    uint64_t draw(const RunContext& context) const { return is_given ? value : context.next_seed(); }
};

/// SplitMix64: eight bytes of state, which suits firmware.
class RandomStream {
public:
    /// The executor's seeds lie one step apart, so without the mixing its streams would overlap.
    explicit RandomStream(uint64_t seed) : state_(mix(seed)) {}

    /// In [0, 1).
    double uniform() {
        state_ += 0x9e3779b97f4a7c15;
        return static_cast<double>(mix(state_) >> 11) * 0x1p-53;
    }

    /// Marsaglia's polar method, which yields two numbers at a time.
    double normal() {
        if (std::exchange(has_spare_, false)) {
            return spare_;
        }
        double x = 0;
        double y = 0;
        double square = 0;
        do {
            x = 2 * uniform() - 1;
            y = 2 * uniform() - 1;
            square = x * x + y * y;
        } while (square >= 1 || square == 0);
        const double factor = std::sqrt(-2 * std::log(square) / square);
        spare_ = y * factor;
        has_spare_ = true;
        return x * factor;
    }

private:
    static uint64_t mix(uint64_t bits) {
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    uint64_t state_;
    double spare_ = 0;
    bool has_spare_ = false;
};

/// MT19937 with 53-bit doubles: the stream of NumPy's `RandomState(seed)`, by which ONNX defines a seeded Dropout.
class MersenneTwister {
public:
    static constexpr int words = 624;

    /// `state` has room for `words`.
    MersenneTwister(uint32_t* state, uint32_t seed) : state_(state) {
        for (uint32_t i = 0; i < words; ++i) {
            state[i] = seed;
            seed = 1812433253U * (seed ^ (seed >> 30)) + i + 1;
        }
    }

    double uniform() {
        const uint64_t high = next() >> 5;
        const uint64_t low = next() >> 6;
        return static_cast<double>(high << 26 | low) * 0x1p-53;
    }

private:
    uint32_t next() {
        const int following = (at_ + 1) % words;
        const uint32_t joined = (state_[at_] & 0x80000000U) | (state_[following] & 0x7fffffffU);
        uint32_t bits = state_[(at_ + 397) % words] ^ (joined >> 1) ^ ((joined & 1) * 0x9908b0dfU);
        state_[std::exchange(at_, following)] = bits;
        bits ^= bits >> 11;
        bits ^= (bits << 7) & 0x9d2c5680U;
        bits ^= (bits << 15) & 0xefc60000U;
        return bits ^ (bits >> 18);
    }

    uint32_t* state_;
    int at_ = 0;
};

}  // namespace onnxlite::detail
