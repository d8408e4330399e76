// The operands of an integer convolution, and what is to become of its sums.
#pragma once

#include "onnxlite/backends/cpu/elementwise/epilogue.hpp"
#include "onnxlite/backends/cpu/integer/integer_layout.hpp"

namespace onnxlite::detail {

/// A value for each output channel, or one for all. Without any, it is 0.
template <class T>
struct PerChannel {
    const T* values = nullptr;
    bool is_shared = false;

    /// Fills `to` with `count` of them, and then with zeros.
    template <size_t Size>
    void copy(int64_t first, int64_t count, T (&to)[Size]) const {
        static constexpr T zeros[Size] = {};
        if (values == nullptr || (!is_shared && count == int64_t{Size})) {  // One copy of a fixed size is the quickest.
            std::memcpy(to, values != nullptr ? values + first : zeros, sizeof to);
            return;
        }
        std::fill_n(to, Size, is_shared ? *values : T{});
        if (!is_shared) {
            std::memcpy(to, values + first, static_cast<size_t>(count) * sizeof(T));
        }
    }
};

enum class IntegerResult : uint8_t { Sums, Floats, Bytes };

struct IntegerConvArgs {
    const uint8_t* x = nullptr;
    ByteCoding x_coding;
    const std::byte* packed = nullptr;
    IntegerMethod method = IntegerMethod::Widening;
    PerChannel<uint32_t> bias;
    PerChannel<float> scale;
    PerChannel<float> offset;

    IntegerResult result = IntegerResult::Sums;
    void* y = nullptr;
    const void* residual = nullptr;  ///< Floats for `epilogue`, or bytes for `addition`. May be null.
    Epilogue epilogue;
    ByteCoding y_coding;
    ByteResidual addition;

    // Scratch memory.
    uint8_t* staged = nullptr;
    int64_t* offsets = nullptr;             ///< One for each quad.
    IntegerBlockScratch* blocks = nullptr;  ///< One for each worker.
    std::byte* buffers = nullptr;           ///< The layout's `buffer_bytes` for each worker.

    const IntegerPanel* panels() const { return reinterpret_cast<const IntegerPanel*>(packed); }
};

}  // namespace onnxlite::detail
