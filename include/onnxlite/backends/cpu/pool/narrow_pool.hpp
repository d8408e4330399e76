// Pools that shrink an image with so few channels that a vector holds the windows of several outputs. They pool at
// every position along a line, and a permutation keeps those that the stride picks.
#pragma once

#include "onnxlite/backends/cpu/isa/lane_pattern.hpp"
#include "onnxlite/backends/cpu/pool/pool.hpp"

namespace onnxlite::detail {

/// Windows of 2 or of 2 by 2 without padding, on dense images.
constexpr bool suits_narrow_pool(const Slide& slide, int64_t channels) {
    const auto is_plain = [](const SlideAxis& axis) {
        return axis.kernel <= 2 && axis.stride <= 4 && axis.dilation == 1 && axis.pad == 0 &&
               axis.source(axis.out - 1, axis.kernel - 1) < axis.in;
    };
    return ONNXLITE_HAS_OS && channels > 0 && channels <= 8 && slide.z.is_identity() && is_plain(slide.y) &&
           is_plain(slide.x) && slide.x.kernel == 2 && slide.x.stride > 1;
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/pool/narrow_pool.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
