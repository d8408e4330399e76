// Chooses a token from its logits, in time that is linear in the size of the vocabulary.
#pragma once

#include <algorithm>

#include "onnxlite/exec/generator.hpp"
#include "onnxlite/ops/random/generators.hpp"

namespace onnxlite::detail {

/// Tokens are put into narrow bands by their distance from the best. That gives their weights from a table, and leaves
/// top-k, top-p and the draw only one band each to sort.
ONNXLITE_LAZY
class Sampler {
public:
    explicit Sampler(uint64_t seed) : random_(seed) {
        for (int band = 0; band < bands; ++band) {
            band_weights_[band] = std::exp(static_cast<float>(-band) / bands_per_unit);
        }
    }

    static Result<void> check(const Sampling& sampling) {
        if (!(sampling.temperature >= 0 && sampling.temperature < float_infinity)) {
            return Error(ErrorCode::InvalidArgument, "temperature is ", static_cast<double>(sampling.temperature),
                         "; expected 0 or more");
        }
        if (sampling.top_k < 0) {
            return Error(ErrorCode::InvalidArgument, "top_k is ", sampling.top_k, "; expected 0 or more");
        }
        if (!(sampling.top_p >= 0 && sampling.top_p <= 1)) {
            return Error(ErrorCode::InvalidArgument, "top_p is ", static_cast<double>(sampling.top_p),
                         "; expected 0 to 1");
        }
        return {};
    }

    Result<int64_t> choose(std::span<const float> logits, const Sampling& sampling) {
        const float best = greatest(logits);
        if (best == -float_infinity) {
            return Error(ErrorCode::RunFailed, "the model allows no token: every logit is NaN or minus infinity");
        }
        const float scale = sampling.temperature > 0 ? bands_per_unit / sampling.temperature : float_infinity;
        if (scale == float_infinity || best == float_infinity) {
            return static_cast<int64_t>(std::find(logits.begin(), logits.end(), best) - logits.begin());
        }
        logits_ = logits;
        best_ = best;
        scale_ = scale;
        tally();
        if (sampling.top_k > 0) {
            keep_best(&Band::count, sampling.top_k);
        }
        if (sampling.top_p < 1) {
            keep_best(&Band::weight, total_weight() * static_cast<double>(sampling.top_p));
        }
        // The token at which the weights reach a random share is drawn in proportion to its own.
        keep_best(&Band::weight, total_weight() * random_.uniform());
        return border_.back().token;
    }

private:
    static constexpr float bands_per_unit = 32;

    /// A token beyond the last band has under e^-23 of the best one's weight, and is never drawn.
    static constexpr int bands = 752;

    /// Loops of this fixed length become vector code.
    static constexpr int lanes = 16;

    /// Weights within a band are summed as whole numbers, of which this many make 1.
    static constexpr float unit = 1 << 24;

    struct Band {
        double count = 0;
        double weight = 0;
    };

    struct Candidate {
        float distance = 0;  ///< From the best, in bands.
        uint32_t token = 0;
    };

    /// Calls `visit(values, first)` for `lanes` logits at a time. The last ones are padded with minus infinity.
    static void for_each_vector(std::span<const float> logits, const auto& visit) {
        for (size_t first = 0; first < logits.size(); first += lanes) {
            float values[lanes];
            if (first + lanes <= logits.size()) {
                std::memcpy(values, logits.data() + first, sizeof values);
            } else {
                std::fill(std::copy(logits.data() + first, logits.data() + logits.size(), values), values + lanes,
                          -float_infinity);
            }
            visit(values, first);
        }
    }

    /// Leaves out NaN.
    static float greatest(std::span<const float> logits) {
        float best[lanes];
        std::fill_n(best, lanes, -float_infinity);
        for_each_vector(logits, [&](const float* values, size_t) {
            for (int lane = 0; lane < lanes; ++lane) {
                best[lane] = values[lane] > best[lane] ? values[lane] : best[lane];
            }
        });
        return *std::max_element(best, best + lanes);
    }

    float distance_of(float logit) const { return (best_ - logit) * scale_; }

    /// A token's weight over that of its band's start, in units. Four terms of the series are as exact as a float.
    static int32_t share_of(float distance) {
        const float x = (distance - static_cast<float>(static_cast<int32_t>(distance))) * (1 / bands_per_unit);
        return static_cast<int32_t>(unit * (1 - x * (1 - x * (0.5F - x * (1.0F / 6)))));
    }

    double weight_of(int band, int64_t shares) const {
        return static_cast<double>(band_weights_[band] / unit) * static_cast<double>(shares);
    }

    void tally() {
        // What lies beyond the bands goes to a spare one for each lane, so that those additions need not wait in turn.
        int32_t counts[bands + lanes] = {};
        int64_t sums[bands + lanes] = {};
        low_bytes_.resize(round_up(logits_.size(), lanes));
        for_each_vector(logits_, [&](float* values, size_t first) {
            int32_t indices[lanes];
            int32_t shares[lanes];
            uint8_t bytes[lanes];
            for (int lane = 0; lane < lanes; ++lane) {
                const float distance = distance_of(values[lane]);
                const auto spare = static_cast<float>(bands + lane);
                values[lane] = distance < spare ? distance : spare;
            }
            for (int lane = 0; lane < lanes; ++lane) {
                indices[lane] = static_cast<int32_t>(values[lane]);
                shares[lane] = share_of(values[lane]);
                bytes[lane] = static_cast<uint8_t>(indices[lane]);
            }
            for (int lane = 0; lane < lanes; ++lane) {
                ++counts[indices[lane]];
                sums[indices[lane]] += shares[lane];
            }
            std::memcpy(low_bytes_.data() + first, bytes, lanes);
        });
        for (int band = 0; band < bands; ++band) {
            bands_[band] = {static_cast<double>(counts[band]), weight_of(band, sums[band])};
            last_band_ = counts[band] > 0 ? band : last_band_;
        }
        border_.clear();
    }

    double total_weight() const {
        double total = 0;
        for (int band = 0; band <= last_band_; ++band) {
            total += bands_[band].weight;
        }
        return total;
    }

    /// Keeps the fewest of the best tokens whose counts or weights reach `wanted`, and at least one.
    void keep_best(double Band::* amount, double wanted) {
        int band = 0;
        for (; band < last_band_ && bands_[band].*amount < wanted; ++band) {
            wanted -= bands_[band].*amount;
        }
        if (band < last_band_ || border_.empty()) {
            list_border(band);
        }
        bands_[band] = {};
        size_t kept = 0;
        while (kept < border_.size() && (kept == 0 || bands_[band].*amount < wanted)) {
            bands_[band].count += 1;
            bands_[band].weight += weight_of(band, share_of(border_[kept++].distance));
        }
        border_.resize(kept);
    }

    void list_border(int band) {
        last_band_ = band;
        border_.clear();
        const std::string_view bytes(low_bytes_.data(), logits_.size());
        const auto wanted = static_cast<char>(band);
        for (size_t token = bytes.find(wanted); token != std::string_view::npos;
             token = bytes.find(wanted, token + 1)) {
            const float distance = distance_of(logits_[token]);
            if (distance >= static_cast<float>(band) && distance < static_cast<float>(band + 1)) {
                border_.push_back({distance, static_cast<uint32_t>(token)});
            }
        }
        std::sort(border_.begin(), border_.end(), [](const Candidate& a, const Candidate& b) {
            return a.distance != b.distance ? a.distance < b.distance : a.token < b.token;
        });
    }

    RandomStream random_;
    float band_weights_[bands] = {};

    std::span<const float> logits_;
    float best_ = 0;
    float scale_ = 0;
    Vector<char> low_bytes_;  // Of each token's band, since a byte is quick to search for.

    // The tokens that are kept: all those of the bands before the last, and once it is listed, these of the last.
    Band bands_[bands] = {};
    int last_band_ = 0;
    Vector<Candidate> border_;
};

}  // namespace onnxlite::detail
