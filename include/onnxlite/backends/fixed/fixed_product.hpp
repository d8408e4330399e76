// onnxlite.FixedProduct, a small dense layer or convolution, and the packing of its weights.
#pragma once

#include "onnxlite/backends/cpu/layout/channels_last.hpp"
#include "onnxlite/backends/fixed/product.hpp"
#include "onnxlite/ops/shared/window.hpp"

namespace onnxlite::detail {

/// The weights of a layer. A dense one has one tap.
struct LayerSizes {
    int64_t columns = 0;
    int64_t channels = 0;
    int64_t taps = 1;
    bool has_columns_first = true;  ///< `[columns, channels, taps]` as Conv has them, and not `[channels, columns]`.
    int64_t stride = 0;             ///< Between the packed rows.

    constexpr bool operator==(const LayerSizes&) const = default;
};

/// Gives a row of weights for each tap and channel, and room for a whole vector to be read from the last.
struct PackRows {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "PackRows",
        .inputs = "weights:float",
        .outputs = "packed:float",
        .unaligned = 1,
    };

    static constexpr bool has_fixed_run = true;

    using Spec = LayerSizes;
    using Params = LayerSizes;

    static constexpr int64_t count_of(const LayerSizes& sizes) {
        return sizes.taps * sizes.channels * sizes.stride + max_lanes;
    }

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape(Dims{count_of(context.spec<Spec>())});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = context.spec<Spec>();
        return true;
    }

    template <Params P>
    ONNXLITE_ALWAYS_INLINE static void run_fixed(auto /*tag*/, const FixedOperands& operands) {
        pack(P, {operands.input()}, operands.output<float>());
    }

private:
    ONNXLITE_LAZY ONNXLITE_COLD static void pack(const LayerSizes& sizes, Unaligned<float> weights, float* packed) {
        std::fill_n(packed, count_of(sizes), 0.0F);
        for (int64_t row = 0; row < sizes.taps * sizes.channels; ++row) {
            const int64_t channel = row % sizes.channels;
            for (int64_t column = 0; column < sizes.columns; ++column) {
                packed[row * sizes.stride + column] =
                    weights[sizes.has_columns_first
                                ? (column * sizes.channels + channel) * sizes.taps + row / sizes.channels
                                : channel * sizes.columns + column];
            }
        }
    }
};

/// Y = activation(X W + bias + residual), over the last axis of X. With a kernel, X is channels-last, the node has the
/// window's attributes, and this is a convolution. The residual has the shape of Y.
struct FixedProduct {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "FixedProduct",
        .inputs = "X:float W:float bias:float? residual:float?",
        .outputs = "Y:float",
        .family = OpFamily::Layer,
    };

    static constexpr bool has_fixed_run = true;

    struct Spec {
        int64_t columns = 0;
        Dims kernel = {};
        bool is_timed = false;
        bool activates = false;
        EpilogueStep activation = {};
    };

    struct Params {
        ProductForm form;
        int64_t rows = 1;
        int64_t lines = 1;
        int64_t line_stride = 0;
        int64_t across_stride = 0;
        int64_t down_stride = 0;

        /// With padding, the input is first copied into a larger image of zeros. These count floats.
        int64_t padded_count = 0;
        int64_t padded_start = 0;
        int64_t padded_stride = 0;
        int64_t input_lines = 0;
        int64_t input_stride = 0;
    };

    static constexpr WindowReader reader(const NodeContext& context) {
        return {context, channels_last_spatial_dims(context.input()), context.spec<Spec>().kernel};
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Spec& spec = context.spec<Spec>();
        TensorInfo& y = context.output();
        y.set_shape_like(context.input());
        y.dims.resize(spec.kernel.empty() ? y.rank() - 1 : 1);
        if (!spec.kernel.empty() && !reader(context).infer(y.dims)) {
            return false;
        }
        y.dims.push_back(spec.columns);
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Spec& spec = context.spec<Spec>();
        const Shape x = context.input_shape();
        params = {.form = {.depth = x.back(),
                           .columns = spec.columns,
                           .row_stride = x.back(),
                           .has_bias = context.has_input(2),
                           .has_residual = context.has_input(3),
                           .is_timed = spec.is_timed,
                           .activates = spec.activates,
                           .activation = spec.activation},
                  .rows = x.count() / x.back()};
        if (!spec.kernel.empty()) {
            plan_window(context, params);
        }
        ProductForm& form = params.form;
        form.most_rows = std::min<int64_t>(params.rows, 8);
        form.row_stride = params.rows > 1 ? form.row_stride : 0;
        context.describe_work("fixed", context.output().count() * form.depth * form.taps_across * form.taps_down);
        return true;
    }

    template <Params P, class Tag>
    ONNXLITE_ALWAYS_INLINE static void run_fixed(Tag tag, const FixedOperands& operands) {
        const float* x = operands.input<float>();
        if constexpr (P.padded_count > 0) {
            x = pad<P>(x, operands.scratch<float>());
        }
        const auto filled = [&](int64_t planned, bool is_time) {
            return P.form.is_timed && is_time ? operands.frames.part_of(planned) : planned;
        };
        const auto* residual = operands.input<float>(3);
        for (int64_t line = 0; line < filled(P.lines, P.lines > 1); ++line) {
            const int64_t at = line * P.rows * P.form.columns;
            multiply_fixed<(P.form)>(tag_for_width<P.form.is_dot() ? P.form.depth : P.form.columns>(tag),
                                     {x + line * P.line_stride, operands.input<float>(1), operands.input<float>(2),
                                      P.form.has_residual ? residual + at : nullptr, operands.output<float>() + at,
                                      filled(P.rows, P.lines == 1), P.rows, P.across_stride, P.down_stride});
        }
    }

private:
    /// The lines of one image, or a batch of signals.
    ONNXLITE_COLD static constexpr void plan_window(PlanContext& context, Params& params) {
        const Window window = reader(context).window();
        const int64_t channels = params.form.depth;
        const int64_t batch = context.input_shape()[0];
        const SlideAxis across = window.axis(window.input.rank() - 1);
        const SlideAxis down = window.input.rank() == 2 ? window.axis(0) : SlideAxis{batch, batch};
        const int64_t stride = (across.pad + across.in + across.pad_after) * channels;
        const int64_t count = (down.pad + down.in + down.pad_after) * stride;
        if (count != context.input_shape().count()) {
            params.padded_count = count;
            params.padded_start = down.pad * stride + across.pad * channels;
            params.padded_stride = stride;
            params.input_lines = down.in;
            params.input_stride = across.in * channels;
            context.add_scratch<float>(count);
        }
        ProductForm& form = params.form;
        const bool is_one_run = across.dilation == 1;
        form.depth *= is_one_run ? across.kernel : 1;
        form.taps_across = is_one_run ? 1 : across.kernel;
        form.taps_down = down.kernel;
        form.row_stride = across.stride * channels;
        params.rows = across.out;
        params.lines = down.out;
        params.line_stride = down.stride * stride;
        params.across_stride = is_one_run ? 0 : across.dilation * channels;
        params.down_stride = down.kernel == 1 ? 0 : down.dilation * stride;
        if (across.out == 1) {  // The lines can serve as rows, which share their weights.
            form.row_stride = params.line_stride;
            params.rows = std::exchange(params.lines, 1);
        }
    }

    template <Params P>
    ONNXLITE_NOINLINE static const float* pad(const float* x, float* padded) {
        std::memset(padded, 0, P.padded_count * sizeof(float));
        for (int64_t line = 0; line < P.input_lines; ++line) {
            std::memcpy(padded + P.padded_start + line * P.padded_stride, x + line * P.input_stride,
                        P.input_stride * sizeof(float));
        }
        return padded;
    }
};

}  // namespace onnxlite::detail
