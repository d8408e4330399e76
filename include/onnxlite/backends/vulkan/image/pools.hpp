// Maximum and average pools. An image in ONNX's own layout is as many images of one channel as it has planes.
#pragma once

#include "onnxlite/backends/cpu/layout/channels_last.hpp"
#include "onnxlite/backends/vulkan/reduce/reductions.hpp"
#include "onnxlite/backends/vulkan/spirv/pool.hpp"
#include "onnxlite/ops/pool/average_pool.hpp"

namespace onnxlite::detail::gpu {

struct PooledAxis {
    Divisor outputs;
    Divisor dilation;
    uint32_t inputs;
    uint32_t kernel;
    uint32_t stride;
    uint32_t pad;
    uint32_t pad_after;

    explicit PooledAxis(const SlideAxis& axis)
        : outputs(axis.out),
          dilation(axis.dilation),
          inputs(u32(axis.in)),
          kernel(u32(axis.kernel)),
          stride(u32(axis.stride)),
          pad(u32(axis.pad)),
          pad_after(u32(axis.pad_after)) {}
};

inline bool dispatch_pool(const StepPlanner& step, Pooling kind, const Slide& slide, int64_t channels) {
    struct Parameters {
        std::array<PooledAxis, 3> axes;
        Divisor channels;
        uint32_t count;
    };
    const auto is_whole = [](const SlideAxis& axis) {
        return axis.out == 1 && axis.kernel == axis.in && axis.dilation == 1 && axis.pad == 0;
    };
    if (is_whole(slide.x) && is_whole(slide.y) && is_whole(slide.z)) {
        return pool_whole_images(step, kind == Pooling::Max, {slide.batch, slide.taps(), channels});
    }
    const int64_t count = slide.out_pixels() * channels;
    const uint32_t width = width_for(channels % 4 == 0);
    return dispatch_threads(
        step, spirv::pool, {width, code_of(kind)}, count / width,
        Parameters{{PooledAxis(slide.x), PooledAxis(slide.y), PooledAxis(slide.z)}, channels, u32(count)},
        {input(), output()});
}

inline bool plan_channels_last_pool(const StepPlanner& step) {
    const Shape x = step.input_shape();
    const Window window = WindowReader(step, channels_last_spatial_dims(step.input()), kernel_dims(step)).window();
    return dispatch_pool(step, step.spec<Pooling>(), window.slide(x[0]), x.back());
}

inline bool pool_planes(const StepPlanner& step, Pooling kind) {
    const Window window = WindowReader(step, spatial_dims(step.input()), kernel_dims(step)).window();
    return dispatch_pool(step, kind, window.slide(step.input_shape().count(0, 2)), 1);
}

inline bool plan_planar_pool(const StepPlanner& step) {
    return pool_planes(step, step.spec<Pooling>());
}

inline bool plan_max_pool(const StepPlanner& step) {
    return pool_planes(step, Pooling::Max);
}

inline bool plan_average_pool(const StepPlanner& step) {
    return pool_planes(step, average_kind(step.attributes()));
}

inline const char* objection_to_pool(const Rewriter& node) {
    if (node.has_output(1)) {
        return "the device does not locate the maxima of a pool";
    }
    const std::span<const int64_t> kernel = node.attributes().ints("kernel_shape");
    double taps = 1;
    for (const int64_t size : kernel) {
        taps *= static_cast<double>(size);
    }
    // Within these limits the shader's positions fit 31 bits.
    bool fits = kernel.size() <= 3 && taps <= most_iterations;
    for (const char* name : {"dilations", "pads", "strides"}) {
        const std::span<const int64_t> sizes = node.attributes().ints(name);
        fits = fits && std::all_of(sizes.begin(), sizes.end(), [](int64_t size) { return size <= 1 << 15; });
    }
    return fits ? needs_floats(node) : "its window is too large for the device";
}

inline bool plan_channels_last_global_pool(const StepPlanner& step) {
    const Shape x = step.input_shape();
    return pool_whole_images(step, step.spec<Pooling>() == Pooling::Max, {x[0], x.count(1, x.rank() - 1), x.back()});
}

template <bool IsMax>
bool plan_global_pool(const StepPlanner& step) {
    const Shape x = step.input_shape();
    return pool_whole_images(step, IsMax, {x.count(0, 2), x.count(2), 1});
}

}  // namespace onnxlite::detail::gpu
