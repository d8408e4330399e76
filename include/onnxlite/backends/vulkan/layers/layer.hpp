// Layer: what the shaders of products and convolutions are told. It is the parameters of shaders/layer.glsl.
#pragma once

#include "onnxlite/backends/vulkan/operator.hpp"
#include "onnxlite/ops/loops/slide.hpp"

namespace onnxlite::detail::gpu {

/// A layer is `batches` products, each with a result of `rows` by `columns`. For a convolution those are its groups,
/// its pixels and the channels of a group. Strides count floats.
struct LayerParameters {
    static constexpr int most_axes = 7;
    static constexpr size_t most_parts = 4;

    /// For x, y and z, and a fourth number.
    using Sizes = std::array<uint32_t, 4>;

    /// One axis of the batches, and how far each operand moves along it.
    struct Axis {
        uint32_t size = 1;
        uint32_t x = 0;
        uint32_t quads = 0;  ///< Of the weights.
        uint32_t residual = 0;
    };

    /// A part of the input's channels that lies in a tensor of its own. All three count vectors.
    struct Part {
        uint32_t quad = 0;  ///< Where it starts in the depth.
        uint32_t start = 0;
        uint32_t row = 0;
        uint32_t padding = 0;
    };

    EpilogueNumbers epilogue = {};
    Sizes in_size = {};
    Sizes out_size = {};  ///< The fourth counts the images.
    Sizes taps = {};      ///< In a product, the fourth counts the quads of a run.
    Sizes stride = {};
    Sizes dilation = {};
    Sizes pad = {};
    std::array<Part, most_parts - 1> parts = {};  ///< Those after the first.

    uint32_t axis_count = 0;
    uint32_t batches = 1;
    uint32_t rows = 1;
    uint32_t columns = 1;

    uint32_t x_row = 0;
    uint32_t x_step = 1;      ///< Along the depth.
    uint32_t run = 0;         ///< See `WeightLayout`.
    uint32_t first_tile = 0;  ///< Of Winograd's method.

    uint32_t y_row = 0;
    uint32_t y_batch = 0;
    uint32_t bias_batch = 0;
    uint32_t has_bias = 0;

    uint32_t residual_row = 0;
    uint32_t residual_column = 1;
    float residual_factor = 1;
    uint32_t multiplier = 1;  ///< The channels that a depthwise layer makes of each.

    uint32_t quads = 0;  ///< The depth, in fours.
    uint32_t quads_per_split = 0;
    uint32_t splits = 1;
    uint32_t y_split = 0;

    uint32_t weight_line = 0;  ///< These two count vectors.
    uint32_t weight_panel = 0;
    uint32_t x_start = 0;
    uint32_t residual_start = 0;

    uint32_t rows_per_factor = 0;  ///< If the input is scaled, so many rows share each list of factors.
    std::array<uint32_t, 3> padding = {};

    std::array<Axis, most_axes> axes = {};  ///< The innermost comes first.

    void add_axis(const Axis& axis) {
        axes[axis_count++] = axis;
        batches *= axis.size;
    }

    void set_window(const Slide& slide) {
        const auto each = [&](int64_t SlideAxis::* size) {
            return Sizes{u32(slide.x.*size), u32(slide.y.*size), u32(slide.z.*size), u32(slide.batch)};
        };
        in_size = each(&SlideAxis::in);
        out_size = each(&SlideAxis::out);
        taps = each(&SlideAxis::kernel);
        stride = each(&SlideAxis::stride);
        dilation = each(&SlideAxis::dilation);
        pad = each(&SlideAxis::pad);
    }

    /// The result and the residual are channels-last images. `x_group` and `group_quads` lie between two groups.
    void set_image(int64_t pixels, int64_t groups, int64_t outputs, int64_t x_group = 0, int64_t group_quads = 0) {
        rows = u32(pixels);
        columns = y_batch = bias_batch = u32(outputs);
        y_row = u32(groups * outputs);
        if (groups > 1) {
            add_axis({u32(groups), u32(x_group), u32(group_quads), columns});
        }
    }

    int64_t vectors() const { return divide_up<int64_t>(columns, 4); }
};

struct Layer : LayerParameters {
    Epilogue steps = {};
    bool reads_vectors = true;
    bool has_window = false;
    bool has_half_weights = false;

    Binding x = input();
    Binding weights = {};
    Binding bias = {};
    Binding residual = {};
    Binding y = output();
    std::vector<Binding> more = {};  ///< Further parts of the input, or its factors.

    /// Says what follows the sums, and which of the step's inputs that reads.
    void set_finish(const StepPlanner& step, const Epilogue& after, int bias_input, int residual_input) {
        steps = after;
        has_bias = step.has_input(bias_input) ? 1 : 0;
        bias = input(bias_input);
        residual = input(residual_input);
    }

    /// `kernel` has only those constants that follow the two of shaders/layer.glsl.
    bool dispatch(const StepPlanner& step, Kernel kernel, int64_t groups) const {
        const bool writes_vectors = (columns | residual_row | residual_start) % 4 == 0 && residual_column == 1;
        kernel.constants.insert(kernel.constants.begin(), {u32(reads_vectors), u32(writes_vectors)});
        kernel.epilogue = steps;
        LayerParameters parameters = static_cast<const LayerParameters&>(*this);
        parameters.epilogue = steps;
        std::vector<Binding> bindings{x.for_reading(), weights.for_reading(), bias, residual, y};
        bindings.insert(bindings.end(), more.begin(), more.end());
        return step.dispatch(std::move(kernel), step.groups(groups), parameters, std::move(bindings));
    }

    /// For a shader whose workgroups are a row of threads that work by themselves.
    bool dispatch_threads(const StepPlanner& step, const Shader& shader, std::vector<uint32_t> constants,
                          int64_t threads) const {
        const Kernel kernel{.shader = &shader, .constants = std::move(constants)};
        return dispatch(step, kernel, divide_up<int64_t>(threads, kernel.threads[0]));
    }
};

}  // namespace onnxlite::detail::gpu
