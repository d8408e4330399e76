// Turns numbers of any type into unsigned integers in the same order, so that one sort serves them all.
#pragma once

#include <algorithm>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// Both zeros get one key, and every NaN gets the highest.
class OrderKeys {
public:
    explicit OrderKeys(DataType type) : bytes_(static_cast<int64_t>(element_size(type))) {
        if (is_real(type)) {
            const int fraction_bits = type == DataType::Float16 ? 10 : 7;
            infinity_ = bytes_ == 8 ? 0x7FF0000000000000U
                                    : (bytes_ == 4 ? 0x7F800000U : 0x7FFFU >> fraction_bits << fraction_bits);
        } else if (is_signed_integer(type)) {
            flipped_ = uint64_t{1} << (8 * bytes_ - 1);
        }
    }

    /// Writes the keys of `count` elements that lie `stride` elements apart.
    void read(const std::byte* from, int64_t stride, int64_t count, uint64_t* keys) const {
        switch (bytes_) {
            case 1:
                return read_words<uint8_t>({from}, stride, count, keys);
            case 2:
                return read_words<uint16_t>({from}, stride, count, keys);
            case 4:
                return read_words<uint32_t>({from}, stride, count, keys);
            default:
                return read_words<uint64_t>({from}, stride, count, keys);
        }
    }

private:
    template <class Word>
    void read_words(Unaligned<Word> words, int64_t stride, int64_t count, uint64_t* keys) const {
        constexpr uint64_t sign = uint64_t{1} << (8 * sizeof(Word) - 1);
        const uint64_t infinity = infinity_;
        const uint64_t flipped = flipped_;
        for (int64_t i = 0; infinity == 0 && i < count; ++i) {
            keys[i] = words[i * stride] ^ flipped;
        }
        for (int64_t i = 0; infinity != 0 && i < count; ++i) {
            const uint64_t bits = words[i * stride];
            const uint64_t magnitude = bits & (sign - 1);
            const uint64_t negate = 0 - (bits / sign);  // Signs are too random for a branch.
            keys[i] = magnitude > infinity ? ~uint64_t{0} : sign + ((magnitude ^ negate) - negate);
        }
    }

    int64_t bytes_;
    uint64_t infinity_ = 0;  ///< The bits of infinity, or 0 for an integer type.
    uint64_t flipped_ = 0;
};

/// Reorders `order`, whose entries index `keys`, so that those ascend and equal ones keep their order. It sorts a byte
/// at a time, and skips the bytes that all keys share. `spare` is as long as `order`.
template <class = void>
void sort_by_keys(const uint64_t* keys, int64_t* order, int64_t* spare, int64_t count) {
    uint64_t differing = 0;
    for (int64_t i = 0; i < count; ++i) {
        differing |= keys[i] ^ keys[0];
    }
    for (int shift = 0; shift < 64; shift += 8) {
        if ((differing >> shift & 0xFF) == 0) {
            continue;
        }
        int64_t starts[257] = {};
        for (int64_t i = 0; i < count; ++i) {
            ++starts[(keys[i] >> shift & 0xFF) + 1];
        }
        for (int digit = 1; digit < 256; ++digit) {
            starts[digit] += starts[digit - 1];
        }
        for (int64_t i = 0; i < count; ++i) {
            spare[starts[keys[order[i]] >> shift & 0xFF]++] = order[i];
        }
        std::copy_n(spare, count, order);
    }
}

}  // namespace onnxlite::detail
