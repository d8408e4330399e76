// Picks the quickest way to compute a dense convolution. All of them take the same arguments and packed weights.
#pragma once

#include "onnxlite/backends/cpu/conv/banded_conv.hpp"
#include "onnxlite/backends/cpu/conv/conv.hpp"
#include "onnxlite/backends/cpu/conv/line_winograd.hpp"
#include "onnxlite/backends/cpu/conv/winograd.hpp"

namespace onnxlite::detail {

enum class ConvMethod : uint8_t { Direct, Banded, Winograd, LineWinograd };

constexpr ConvMethod quickest_method(const Slide& slide, const FilterShape& filter) {
    if (!slide.z.is_identity()) {
        return ConvMethod::Direct;
    }
    if (suits_winograd(slide, filter)) {
        return ConvMethod::Winograd;
    }
    if (suits_line_winograd(slide, filter)) {
        return ConvMethod::LineWinograd;
    }
    return suits_bands(slide, filter) ? ConvMethod::Banded : ConvMethod::Direct;
}

/// In floats.
constexpr int64_t conv_scratch(ConvMethod method, const Slide& slide, const FilterShape& filter, int threads) {
    if (method == ConvMethod::Winograd) {
        return winograd_scratch(slide, filter, threads);
    }
    if (method == ConvMethod::Banded) {
        return threads * BandLayout(slide, filter).size();
    }
    return method == ConvMethod::Direct ? conv_scratch(filter, threads) : line_winograd_scratch(slide, filter, threads);
}

}  // namespace onnxlite::detail
