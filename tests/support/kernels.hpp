// What the kernel tests share: the instruction sets to try, seeded data, and a comparison with a reference.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

#include "onnxlite/platform/cpu.hpp"

namespace onnxlite::testing {

inline std::vector<Isa> supported_isas() {
    std::vector<Isa> isas;
    for (const Isa isa : all_isas) {
        if (is_supported(isa)) {
            isas.push_back(isa);
        }
    }
    return isas;
}

/// Exactly `count` floats in [-1, 1), so that a sanitizer sees any access past the end.
inline std::vector<float> uniform_floats(int64_t count, uint32_t seed) {
    std::minstd_rand engine(seed * 7919 + 1);
    std::vector<float> values(static_cast<size_t>(count));
    for (float& value : values) {
        value = static_cast<float>(engine() % 65536) / 32768 - 1;
    }
    return values;
}

/// For scratch memory and outputs: whatever is read before it is written spoils the result.
inline std::vector<float> nan_floats(int64_t count) {
    std::vector<float> values(static_cast<size_t>(count), std::numeric_limits<float>::quiet_NaN());
    return values;
}

/// The largest |actual - expected| / (floor + |expected|). NaN equals NaN, and is infinitely far from a number.
template <class T>
double worst_error(const std::vector<float>& actual, const std::vector<T>& expected, double floor = 1) {
    double worst = actual.size() == expected.size() ? 0 : HUGE_VAL;
    for (size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
        const double want = expected[i];
        if (actual[i] != static_cast<float>(want) && !(std::isnan(actual[i]) && std::isnan(want))) {
            const double error = std::abs(actual[i] - want) / (floor + std::abs(want));
            worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
        }
    }
    return worst;
}

inline bool same_bits(const std::vector<float>& a, const std::vector<float>& b) {
    return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(float)) == 0);
}

}  // namespace onnxlite::testing
