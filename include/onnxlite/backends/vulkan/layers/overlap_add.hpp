// The second half of a transposed convolution.
#pragma once

#include "onnxlite/backends/cpu/conv/channels_last_overlap.hpp"
#include "onnxlite/backends/vulkan/layers/arrange_conv.hpp"
#include "onnxlite/backends/vulkan/spirv/overlap_add.hpp"

namespace onnxlite::detail::gpu {

inline const char* objection_to_overlap(const Rewriter& node) {
    // Some drivers end a shader's loops after 65,535 rounds.
    const bool is_large = Shape(node.attributes().ints("kernel_shape")).count() > 1 << 13;
    return is_large ? "its window has too many taps for the device" : objection_to_window(node, kernel_dims(node), 1);
}

inline bool plan_overlap_add(const StepPlanner& step) {
    Slide slide = OverlapAdd::reader(step).window().slide(step.input().dims[0].value());
    for (SlideAxis* axis : {&slide.x, &slide.y, &slide.z}) {
        std::swap(axis->in, axis->out);  // The window slides over the result.
    }
    const bool scales = step.has_input(OverlapAdd::factors_input);
    const int64_t groups = scales ? 1 : step.attributes().integer("group", 1);
    const int64_t channels = step.output_shape().back() / groups;
    Layer layer;
    Convolution::set_image_finish(step, layer, step.spec<ConvFinish>());
    layer.weights = input(OverlapAdd::factors_input);
    layer.set_window(slide);
    layer.set_image(slide.out_pixels(), groups, channels, slide.taps() * channels);
    layer.x_row = u32(step.input_shape().back());
    layer.taps[3] = u32(scales ? 0 : channels);
    layer.reads_vectors = channels % 4 == 0;
    step.describe_work("overlap");
    return layer.dispatch_threads(step, spirv::overlap_add, {u32(scales)}, layer.rows * groups * layer.vectors());
}

}  // namespace onnxlite::detail::gpu
