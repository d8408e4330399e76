// Dispatches a convolution in which each channel of the result reads one channel of the input.
#pragma once

#include "onnxlite/backends/vulkan/layers/layer.hpp"
#include "onnxlite/backends/vulkan/spirv/depthwise.hpp"

namespace onnxlite::detail::gpu {

/// What a thread takes along one axis, as the constants of shaders/depthwise.comp.
struct DepthwiseBlock {
    uint32_t pixels = 1;
    uint32_t taps = 1;
    uint32_t step = 1;

    /// Where the windows of neighbours overlap and are small, it takes all their taps at once.
    static DepthwiseBlock along(const SlideAxis& axis, int64_t most_pixels) {
        const uint32_t pixels = u32(axis.out >= most_pixels ? most_pixels : 1);
        const bool overlaps = axis.dilation == 1 && axis.stride < axis.kernel && axis.kernel <= 7;
        return overlaps ? DepthwiseBlock{pixels, u32(axis.kernel), u32(axis.stride)} : DepthwiseBlock{pixels};
    }
};

/// On a GPU, a short line of pixels keeps the registers few, and the cache serves the lines above and below. A driver
/// on the CPU pays for every load, so there a thread takes a square.
inline const char* dispatch_depthwise(const StepPlanner& step, const Layer& layer, const Slide& slide) {
    const Facts& facts = step.facts();
    const bool is_large = layer.rows * layer.vectors() >= 1 << 17;
    const DepthwiseBlock x = DepthwiseBlock::along(slide.x, is_large || facts.is_software ? 4 : 2);
    const DepthwiseBlock y =
        facts.is_software && layer.reads_vectors ? DepthwiseBlock::along(slide.y, 4) : DepthwiseBlock();
    const int64_t blocks = divide_up<int64_t>(slide.x.out, x.pixels) * divide_up<int64_t>(slide.y.out, y.pixels);
    layer.dispatch_threads(step, spirv::depthwise, {x.pixels, x.taps, x.step, y.pixels, y.taps, y.step},
                           slide.batch * slide.z.out * blocks * layer.vectors());
    return "depthwise";
}

}  // namespace onnxlite::detail::gpu
