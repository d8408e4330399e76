// The kinds of pooling, and what an average divides by.
#pragma once

#include "onnxlite/ops/loops/slide.hpp"

namespace onnxlite::detail {

/// A maximum keeps NaN. Of a window that lies wholly in the padding, the maximum is minus infinity and the average 0.
enum class Pooling : uint8_t { Max, Average, AverageWithPadding };

/// How many taps of output `at` an average divides by.
constexpr int64_t averaged_taps(Pooling kind, const SlideAxis& axis, int64_t at) {
    const bool counts_padding = kind == Pooling::AverageWithPadding;
    return (counts_padding ? axis.taps_within(at, -axis.pad, axis.in + axis.pad_after) : axis.taps_inside(at)).count();
}

/// The same for the rows of the windows of a line of outputs.
constexpr float averaged_rows(Pooling kind, const Slide& slide, const LinePlace& line) {
    return static_cast<float>(averaged_taps(kind, slide.z, line.z) * averaged_taps(kind, slide.y, line.y));
}

}  // namespace onnxlite::detail
