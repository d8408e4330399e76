// Finds quads of weights that cannot saturate together. integer_weights.hpp explains the terms.
#pragma once

#include "onnxlite/backends/cpu/integer/integer_weights.hpp"

namespace onnxlite::detail {

/// For each pair of a quad's weights, the sum of the positive ones in one byte, and of the negative ones in the next.
struct QuadLoad {
    static constexpr int words = quad_bytes / 8;
    static constexpr uint64_t low_bytes = 0x00FF00FF00FF00FF;

    uint64_t sums[words];

    /// Returns false if one of the sums is above 128.
    bool measure(const int8_t* weights) {
        constexpr uint64_t to_ninth_bit = 0x007F007F007F007F;
        uint64_t excess = 0;
        std::memcpy(sums, weights, sizeof sums);
        for (uint64_t& word : sums) {
            const uint64_t signs = (word >> 7) & 0x0101010101010101;
            const uint64_t negative_bytes = (signs << 8) - signs;
            const uint64_t positive = word & ~negative_bytes;
            const uint64_t negative = (~word & negative_bytes) + signs;
            const uint64_t above = (positive & low_bytes) + ((positive >> 8) & low_bytes);
            const uint64_t below = (negative & low_bytes) + ((negative >> 8) & low_bytes);
            excess |= (above + to_ninth_bit) | (below + to_ninth_bit);
            word = above | below << 8;
        }
        return (excess & ~low_bytes) == 0;
    }

    /// Adds up the two sums of each pair, which is what counts in a centred bundle.
    void centre() {
        for (uint64_t& word : sums) {
            word = (word & low_bytes) + ((word >> 8) & low_bytes);
        }
    }

    /// Whether every sum stays below 128, or below 256 if centred.
    bool fits_with(const QuadLoad& other, bool is_centred) const {
        uint64_t bits = 0;
        for (int i = 0; i < words; ++i) {
            bits |= (sums[i] + other.sums[i]) | sums[i];
        }
        return (bits & (is_centred ? ~low_bytes : 0x8080808080808080)) == 0;
    }

    void add(const QuadLoad& other) {
        for (int i = 0; i < words; ++i) {
            sums[i] += other.sums[i];
        }
    }
};

struct QuadBundle {
    int16_t size;
    bool is_centred;
    int32_t quads[largest_bundle];
};

/// Puts each quad into the fullest of a few recent bundles that can take it, which keeps the inputs of a bundle close.
class QuadBundler {
public:
    QuadBundler(QuadBundle* bundles, bool is_centred) : bundles_(bundles), is_centred_(is_centred) {}

    int32_t count() const { return count_; }

    void add(int32_t quad, const QuadLoad& load) {
        int best = -1;
        int best_size = 0;
        for (int i = 0; i < open_ && best_size < largest_bundle - 1; ++i) {
            if (bundles_[indices_[i]].size > best_size && loads_[i].fits_with(load, is_centred_)) {
                best = i;
                best_size = bundles_[indices_[i]].size;
            }
        }
        if (best < 0) {
            return start(quad, load);
        }
        QuadBundle& bundle = bundles_[indices_[best]];
        bundle.quads[bundle.size++] = quad;
        bundle.is_centred = is_centred_;
        loads_[best].add(load);
        if (bundle.size == largest_bundle) {
            --open_;
            indices_[best] = indices_[open_];
            loads_[best] = loads_[open_];
        }
    }

private:
    static constexpr int most_open = 16;

    void start(int32_t quad, const QuadLoad& load) {
        const auto place = open_ < most_open ? open_++ : std::min_element(indices_, indices_ + most_open) - indices_;
        indices_[place] = count_;
        loads_[place] = load;
        bundles_[count_++] = {1, false, {quad}};
    }

    QuadBundle* bundles_;
    bool is_centred_;
    int32_t count_ = 0;
    int open_ = 0;
    int32_t indices_[most_open] = {};
    QuadLoad loads_[most_open] = {};
};

}  // namespace onnxlite::detail
