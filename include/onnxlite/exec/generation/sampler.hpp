// Chooses a token from its logits, in time that is linear in the size of the vocabulary.
#pragma once

#include <algorithm>

#include "onnxlite/exec/generator.hpp"
#include "onnxlite/ops/random/generators.hpp"

namespace onnxlite::detail {

/// Tokens are put into narrow bands by their distance from the best. That gives their weights from a table, and leaves
/// top-k and top-p only one band to sort.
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
        list_candidates(logits, best, scale);
        const auto weigh = [this](const Candidate& candidate) { return weight_of(candidate); };
        if (sampling.top_k > 0) {
            keep_best([](const Candidate&) { return 1.0; }, [&](double) { return sampling.top_k; });
        }
        if (sampling.top_p < 1) {
            keep_best(weigh, [&](double total) { return total * static_cast<double>(sampling.top_p); });
        }
        return draw();
    }

private:
    static constexpr float bands_per_unit = 32;

    /// A token beyond the last band has under e^-24 of the best one's weight, and is never drawn.
    static constexpr int bands = 24 * 32;

    struct Candidate {
        float distance = 0;  ///< From the best, in bands.
        uint32_t token = 0;

        int band() const { return static_cast<int>(distance); }
    };

    /// Leaves out NaN. The lanes let the compiler use vectors.
    static float greatest(std::span<const float> logits) {
        constexpr size_t lanes = 16;
        float best[lanes];
        std::fill_n(best, lanes, -float_infinity);
        size_t at = 0;
        for (; at + lanes <= logits.size(); at += lanes) {
            for (size_t lane = 0; lane < lanes; ++lane) {
                best[lane] = logits[at + lane] > best[lane] ? logits[at + lane] : best[lane];
            }
        }
        for (; at < logits.size(); ++at) {
            best[0] = logits[at] > best[0] ? logits[at] : best[0];
        }
        return *std::max_element(best, best + lanes);
    }

    void list_candidates(std::span<const float> logits, float best, float scale) {
        storage_.resize(logits.size());
        size_t count = 0;
        for (size_t token = 0; token < logits.size(); ++token) {
            const float distance = (best - logits[token]) * scale;
            storage_[count] = {distance, static_cast<uint32_t>(token)};
            count += distance < bands ? 1 : 0;
        }
        candidates_ = {storage_.data(), count};
    }

    /// Within a band, four terms of the exponential's series are as exact as a float.
    double weight_of(const Candidate& candidate) const {
        const float x = (candidate.distance - static_cast<float>(candidate.band())) / bands_per_unit;
        return static_cast<double>(band_weights_[candidate.band()] * (1 - x * (1 - x * (0.5F - x * (1.0F / 6)))));
    }

    /// Keeps the fewest of the best candidates whose measures reach `wanted(sum of all measures)`, and at least one.
    void keep_best(const auto& measure, const auto& wanted) {
        double sums[bands] = {};
        double total = 0;
        for (const Candidate& candidate : candidates_) {
            const double amount = measure(candidate);
            sums[candidate.band()] += amount;
            total += amount;
        }
        double missing = wanted(total);
        int last_band = 0;
        for (; last_band < bands && sums[last_band] < missing; ++last_band) {
            missing -= sums[last_band];
        }
        size_t count = 0;
        border_.clear();
        for (const Candidate candidate : candidates_) {
            if (candidate.band() == last_band) {
                border_.push_back(candidate);
            }
            storage_[count] = candidate;
            count += candidate.band() < last_band ? 1 : 0;
        }
        std::sort(border_.begin(), border_.end(), [](const Candidate& a, const Candidate& b) {
            return a.distance != b.distance ? a.distance < b.distance : a.token < b.token;
        });
        for (size_t i = 0; i < border_.size() && (missing > 0 || count == 0); ++i) {
            storage_[count++] = border_[i];
            missing -= measure(border_[i]);
        }
        candidates_ = {storage_.data(), count};
    }

    int64_t draw() {
        double total = 0;
        for (const Candidate& candidate : candidates_) {
            total += weight_of(candidate);
        }
        double rest = random_.uniform() * total;
        for (const Candidate& candidate : candidates_) {
            rest -= weight_of(candidate);
            if (rest < 0) {
                return candidate.token;
            }
        }
        return candidates_.back().token;
    }

    RandomStream random_;
    float band_weights_[bands] = {};
    Vector<Candidate> storage_;
    std::span<const Candidate> candidates_;  // The start of `storage_`.
    Vector<Candidate> border_;
};

}  // namespace onnxlite::detail
