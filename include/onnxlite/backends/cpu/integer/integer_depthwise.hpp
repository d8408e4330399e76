// The depthwise product of bytes, for any window.
//
// The lines under a run of output pixels are first spread into a buffer, with their padding and a 32-bit word for each
// channel. A word holds the bytes of four lines where there are dot products and the weights have no zero points, so a
// 3x3 window takes three multiplications. Otherwise it holds two lines in 16 bits each on AVX2 and AVX-512, and one as
// a float elsewhere. The weights of a panel are words of the same kind, for each tap along a line, and then for the
// next lines.
#pragma once

#include "onnxlite/backends/cpu/integer/integer_layout.hpp"

namespace onnxlite::detail {

/// A block of neighbouring output pixels and channels. Each row of `sums` becomes `start` plus its products.
struct IntegerDepthwiseJob {
    const Slide* slide = nullptr;
    const uint8_t* x = nullptr;
    ByteCoding coding;
    int64_t pitch = 0;  ///< All channels of a pixel.
    int64_t pixel = 0;
    int64_t pixels = 0;
    int64_t channel = 0;
    int64_t channels = 0;
    const int8_t* weights = nullptr;  ///< From the panel of `channel` on.
    const uint32_t* start = nullptr;
    uint32_t* sums = nullptr;
    uint32_t* buffer = nullptr;
};

/// Where the words for a run of pixels lie in the buffer. The distances count slots, each of which is one input pixel.
struct DepthwiseSlots {
    int64_t pixels;    ///< Of the run, in whole tiles.
    int64_t segments;  ///< One, or one for each tap if those lie far apart.
    int64_t count;     ///< In each segment.
    int64_t step;      ///< The input pixels from one slot to the next.
    int64_t per_pixel;
    int64_t per_tap;

    static DepthwiseSlots of(const SlideAxis& axis, int64_t run) {
        const int64_t pixels = round_up(run, IntegerConvLayout::depthwise_tile);
        const int64_t span = (pixels - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1;
        return span <= axis.kernel * pixels ? DepthwiseSlots{pixels, 1, span, 1, axis.stride, axis.dilation}
                                            : DepthwiseSlots{pixels, axis.kernel, pixels, axis.stride, 1, pixels};
    }

    /// The slots of a segment that starts at `position` and are no padding.
    TapRange inside(int64_t position, int64_t size) const {
        if (step == 1) {
            return {std::clamp<int64_t>(-position, 0, count), std::clamp<int64_t>(size - position, 0, count)};
        }
        return SlideAxis{.in = size, .kernel = count, .dilation = step, .pad = -position}.taps_inside(0);
    }
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/integer/integer_depthwise.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"

// NOLINTBEGIN(readability-duplicate-include)
#if ONNXLITE_HAS_AVX2
ONNXLITE_TARGET_AVX2
namespace onnxlite::detail::isa_avx2 {
#include "onnxlite/backends/cpu/integer/depthwise_pairs.inl"
}
ONNXLITE_TARGET_POP

ONNXLITE_TARGET_AVX_VNNI
namespace onnxlite::detail::isa_avx2::with_dot {
#include "onnxlite/backends/cpu/integer/depthwise_bytes.inl"
#include "onnxlite/backends/cpu/integer/integer_depthwise.inl"
}  // namespace onnxlite::detail::isa_avx2::with_dot
ONNXLITE_TARGET_POP
#endif

#if ONNXLITE_HAS_AVX512
ONNXLITE_TARGET_AVX512
namespace onnxlite::detail::isa_avx512 {
#include "onnxlite/backends/cpu/integer/depthwise_pairs.inl"
}
ONNXLITE_TARGET_POP

ONNXLITE_TARGET_VNNI
namespace onnxlite::detail::isa_avx512::with_dot {
#include "onnxlite/backends/cpu/integer/depthwise_bytes.inl"
#include "onnxlite/backends/cpu/integer/integer_depthwise.inl"
}  // namespace onnxlite::detail::isa_avx512::with_dot
ONNXLITE_TARGET_POP
#endif

#if ONNXLITE_HAS_NEON
namespace onnxlite::detail::isa_neon {
#include "onnxlite/backends/cpu/integer/depthwise_neon.inl"
}
#endif
// NOLINTEND(readability-duplicate-include)

namespace onnxlite::detail {

template <class Job>
void multiply_depthwise_block(Isa isa, [[maybe_unused]] int lines_per_word, const Job& job) {
#if ONNXLITE_HAS_AVX2
    if (isa == Isa::Avx2) {
        return lines_per_word == 4 ? isa_avx2::with_dot::multiply_depthwise<isa_avx2::with_dot::ByteWords>(job)
                                   : isa_avx2::multiply_depthwise<isa_avx2::PairWords>(job);
    }
#endif
#if ONNXLITE_HAS_AVX512
    if (isa == Isa::Avx512) {
        return lines_per_word == 4 ? isa_avx512::with_dot::multiply_depthwise<isa_avx512::with_dot::ByteWords>(job)
                                   : isa_avx512::multiply_depthwise<isa_avx512::PairWords>(job);
    }
#endif
#if ONNXLITE_HAS_NEON
    if (isa == Isa::Neon && lines_per_word == 4) {
        return isa_neon::multiply_depthwise<isa_neon::ByteWords>(job);
    }
#endif
    dispatch(isa, [&](auto tag) { multiply_depthwise_floats(tag, job); });
}

}  // namespace onnxlite::detail
