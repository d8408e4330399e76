// The operators that prepare a convolution's weights.
#pragma once

#include <cmath>

#include "onnxlite/backends/cpu/conv/conv.hpp"
#include "onnxlite/backends/cpu/conv/square_groups.hpp"
#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// Whether the product kernel would fill too few lanes with the outputs of one group, and small_groups.hpp can take
/// them. A filter of a grey image is one such group, which gains only where neighbouring outputs share a vector.
/// Those at the ends of a line do not, and take as long as 200 others, so the lines must be known to be long.
constexpr bool has_small_groups(const FilterShape& filter, bool is_strided, Dim line) {
    if (filter.groups == 1) {
        const bool has_long_lines = line.is_known() && line.value() >= 256;
        return filter.inputs == 1 && filter.outputs <= 4 && filter.height > 1 && !is_strided && has_long_lines;
    }
    const bool is_aligned = filter.inputs == 1 || (filter.outputs & (filter.outputs - 1)) == 0;
    return filter.inputs <= std::min<int64_t>(filter.outputs, 4) && filter.outputs <= max_lanes && is_aligned;
}

/// Of weights `[outputs, inputs / groups, window...]`, for a convolution with these attributes and that input.
constexpr FilterShape filter_shape_of(const Shape& weights, const Attributes& attributes, const TensorInfo& input) {
    const int64_t groups = attributes.integer("group", 1);
    const std::span<const int64_t> strides = attributes.ints("strides");
    const std::span<const int64_t> dilations = attributes.ints("dilations");
    FilterShape filter{groups, weights[0] / groups, weights[1]};
    filter.width = weights.back();
    filter.height = weights.rank() > 3 ? weights[weights.rank() - 2] : 1;
    filter.planes = weights.rank() > 4 ? weights[2] : 1;
    const int64_t stride = strides.empty() ? 1 : strides.back();
    filter.takes_turns = has_square_groups(filter, stride, dilations.empty() ? 1 : dilations.back());
    filter.is_lanewise = filter.takes_turns || has_small_groups(filter, stride != 1, input.dims.back());
    return filter;
}

/// Conv's weights, of a known shape, in the order that ChannelsLastConv reads them.
struct PackFilter {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "PackFilter",
        .inputs = "W:T",
        .outputs = "packed:T",

        .types = {DataType::Float},
        .unaligned = 1,
    };

    using Spec = FilterShape;
    using Params = FilterShape;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape(Dims{context.spec<Spec>().packed_floats()});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& filter) {
        filter = context.spec<Spec>();
        return true;
    }

    template <class = void>
    static void run(const Params& filter, const RunContext& context) {
        if (ONNXLITE_HAS_OS && filter.takes_turns) {
            return pack_square_groups(filter, context.input(), context.output<float>());
        }
        dispatch(context.isa(), [&](auto tag) {
            if (filter.is_lanewise) {
                pack_depthwise(tag, context.input(), filter.groups * filter.outputs, filter.depth(),
                               context.output<float>());
            } else {
                pack_filter(tag, filter, context.input(), context.output<float>());
            }
        });
    }
};

/// (data - mean) * scale / sqrt(variance + epsilon) + shift along one axis, which folds a normalisation into weights
/// and biases. Each factor has one element or one per channel, and may be left out.
struct ScaleChannels {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ScaleChannels",
        .inputs = "data:T scale:T? shift:T? mean:T? variance:T?",
        .outputs = "scaled:T",

        .types = {DataType::Float},
        .unaligned = 0b11111,
    };

    struct Spec {
        int axis = 0;
        float epsilon = 0;

        constexpr bool operator==(const Spec&) const = default;
    };

    struct Params {
        int64_t channels = 0;
        int64_t inner = 0;
        float epsilon = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const auto [axis, epsilon] = context.spec<Spec>();
        params = {context.input_shape()[axis], context.input_shape().count(axis + 1), epsilon};
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const Unaligned<float> data = context.unaligned_input<float>(0);
        auto* out = context.output<float>();
        for (int64_t line = 0; line * params.inner < context.output_layout().count; ++line) {
            const auto factor = [&](int input, float fallback) {
                const int64_t index = context.input_layout(input).count == 1 ? 0 : line % params.channels;
                return context.has_input(input) ? context.unaligned_input<float>(input)[index] : fallback;
            };
            const float scale = factor(1, 1) / (context.has_input(4) ? std::sqrt(factor(4, 1) + params.epsilon) : 1);
            const float shift = factor(2, 0);
            const float mean = factor(3, 0);
            scale_line(data + line * params.inner, params.inner, mean, scale, shift, out + line * params.inner);
        }
    }

private:
    /// Compilers turn the loop of a fixed length into vector code.
    static void scale_line(Unaligned<float> data, int64_t count, float mean, float scale, float shift, float* out) {
        constexpr int64_t piece = 16;
        int64_t done = 0;
        for (; ONNXLITE_HAS_OS && done + piece <= count; done += piece) {
            float values[piece];
            std::memcpy(values, (data + done).bytes, sizeof values);
            for (float& value : values) {
                value = (value - mean) * scale + shift;
            }
            std::memcpy(out + done, values, sizeof values);
        }
        for (; done < count; ++done) {
            out[done] = (data[done] - mean) * scale + shift;
        }
    }
};

}  // namespace onnxlite::detail
