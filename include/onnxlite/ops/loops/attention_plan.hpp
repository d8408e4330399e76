// The sizes, strides and options of an attention: out = softmax(masks(scale Q K')) V, for each batch and head.
#pragma once

#include <algorithm>

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

/// In elements; 0 where an operand is broadcast. A row is a query or a key.
struct HeadStrides {
    int64_t batch = 0;
    int64_t head = 0;
    int64_t row = 0;
    int64_t column = 1;
    int64_t repeat = 1;  ///< So many consecutive heads share one.

    constexpr int64_t offset(int64_t in_batch, int64_t of_head, int64_t at_row = 0) const {
        return in_batch * batch + of_head / repeat * head + at_row * row;
    }
};

/// An added mask holds numbers, and the others hold bools.
enum class MaskKind : uint8_t { None, Add, FillWhereFalse, FillWhereTrue };

struct AttentionMask {
    MaskKind kind = MaskKind::None;
    float fill = 0;
    HeadStrides strides = {};  ///< Its column stride is 0 or 1.

    /// Where the scores are floats.
    constexpr int64_t element_bytes() const { return kind == MaskKind::Add ? 4 : 1; }
};

/// The rows of the result that are zeros, where the softmax is NaN.
enum class ZeroedRows : uint8_t { None, FullyMasked, AllUndefined };

struct KeyRange {
    int64_t first = 0;
    int64_t last = 0;  ///< One past, and not below `first`.
};

inline constexpr int most_attention_masks = 2;

/// No window is wider, so that positions cannot overflow.
inline constexpr int64_t unlimited_window = int64_t{1} << 50;

struct AttentionPlan {
    int64_t batch = 1;
    int64_t heads = 1;
    int64_t queries = 1;
    int64_t keys = 1;
    int64_t depth = 1;
    int64_t value_depth = 1;
    HeadStrides q = {};  ///< Here and in `out` the column stride is 1. In `k` and `v` it may be the row stride instead.
    HeadStrides k = {};
    HeadStrides v = {};
    HeadStrides out = {};
    double scale = 1;
    float softcap = 0;  ///< If positive, scores become softcap tanh(score / softcap) before the masks.
    AttentionMask masks[most_attention_masks];
    ZeroedRows zeroed_rows = ZeroedRows::None;
    bool is_half = false;  ///< A back end has chosen to multiply in 16 bits.

    // Query i stands at `first_position + i`, and sees the keys around it that are below `visible_keys`.
    int64_t first_position = 0;
    int64_t left_window = unlimited_window;
    int64_t right_window = unlimited_window;
    int64_t visible_keys = unlimited_window;

    /// `lengths` may be null. It has the number of real keys in each batch; the queries are then the last of those.
    constexpr KeyRange keys_of(int64_t query, const int64_t* lengths, int64_t in_batch) const {
        const int64_t length = lengths != nullptr ? lengths[in_batch] : keys;
        const int64_t position = query + (lengths != nullptr ? length - queries : first_position);
        const int64_t last = std::clamp<int64_t>(position + right_window + 1, 0, std::min(length, visible_keys));
        return {std::clamp<int64_t>(position - left_window, 0, last), last};
    }
};

template <class T>
struct AttentionOperands {
    const T* q = nullptr;
    const T* k = nullptr;
    const T* v = nullptr;
    const void* masks[most_attention_masks] = {};
    const int64_t* lengths = nullptr;  ///< Each from 0 to `keys`.
    T* out = nullptr;
};

}  // namespace onnxlite::detail
