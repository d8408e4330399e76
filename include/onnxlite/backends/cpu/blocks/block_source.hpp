// Quantised blocks as a file stores them.
#pragma once

#include <algorithm>

#include "onnxlite/backends/cpu/blocks/block_format.hpp"

namespace onnxlite::detail {

/// How the codes, the scales or the zero points lie in their tensor. Strides count elements.
struct StoredOrder {
    int64_t column_stride = 0;
    int64_t depth_stride = 0;
    int bits = 8;  ///< That an element takes there, which can be more than a code has.
    bool is_signed = false;

    constexpr bool operator==(const StoredOrder&) const = default;
};

/// At any alignment.
struct StoredPart {
    StoredOrder order;
    const uint8_t* bytes = nullptr;
    int64_t size = 0;

    int64_t bit_of(int64_t column, int64_t k) const {
        return (column * order.column_stride + k * order.depth_stride) * order.bits;
    }

    /// A signed code has half its range added. A part that is left out holds zeros.
    uint32_t code(int64_t column, int64_t k, int bits) const {
        const int64_t bit = bit_of(column, k);
        const uint32_t stored = bytes != nullptr ? static_cast<uint32_t>(bytes[bit >> 3] >> (bit & 7)) : 0;
        return (stored & ((1U << bits) - 1)) ^ (order.is_signed ? 1U << (bits - 1) : 0);
    }

    template <class T>
    T element(int64_t index) const {
        T value;
        std::memcpy(&value, bytes + index * static_cast<int64_t>(sizeof value), sizeof value);
        return value;
    }

    /// What lies beyond the end is left as it is.
    void copy_up_to(int64_t offset, int64_t count, void* to) const {
        if (offset < size) {
            std::memcpy(to, bytes + offset, static_cast<size_t>(std::min(count, size - offset)));
        }
    }

    /// What turns a word of stored codes into unsigned ones, by exclusive or.
    int32_t sign_bits() const {
        const uint32_t highest = order.bits == 2 ? 0xAAAAAAAA : order.bits == 4 ? 0x88888888 : 0x80808080;
        return order.is_signed ? static_cast<int32_t>(highest) : 0;
    }
};

struct BlockSource {
    StoredPart codes;
    StoredPart scales;
    StoredPart zeros;
};

/// Visits the lines of codes of one panel in order.
class LineCursor {
public:
    LineCursor(const BlockFormat& format, uint8_t* panel)
        : at_(panel), factor_bytes_(format.factor_bytes()), block_lines_(format.block_lines()) {}

    ONNXLITE_ALWAYS_INLINE uint8_t* next() {
        if (left_ == 0) {
            at_ += factor_bytes_;
            left_ = block_lines_;
        }
        --left_;
        at_ += block_line_bytes;
        return at_ - block_line_bytes;
    }

private:
    uint8_t* at_;
    int64_t factor_bytes_;
    int64_t block_lines_;
    int64_t left_ = 0;
};

}  // namespace onnxlite::detail
