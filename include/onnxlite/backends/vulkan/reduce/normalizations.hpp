// Softmax and the normalisations. A workgroup sees each of its lines whole, so each takes one dispatch.
#pragma once

#include "onnxlite/backends/vulkan/elementwise/chain.hpp"
#include "onnxlite/backends/vulkan/host_plan.hpp"
#include "onnxlite/backends/vulkan/reduce/lines.hpp"
#include "onnxlite/backends/vulkan/spirv/normalize.hpp"
#include "onnxlite/backends/vulkan/spirv/softmax.hpp"
#include "onnxlite/ops/norm/batch_normalization.hpp"
#include "onnxlite/ops/norm/group_normalization.hpp"
#include "onnxlite/ops/norm/layer_normalization.hpp"
#include "onnxlite/ops/norm/lp_normalization.hpp"
#include "onnxlite/ops/norm/softmax.hpp"

namespace onnxlite::detail::gpu {

/// As shaders/softmax.comp has them.
enum class LineScaling : uint8_t { Softmax, LogSoftmax, L1, L2 };

inline bool scale_lines(const StepPlanner& step, const AxisLines& lines, LineScaling kind) {
    LineSharing sharing(step.facts(), {lines.outer, lines.size, lines.inner}, true);
    sharing.widen();
    step.allow_in_place();
    return sharing.dispatch(step, spirv::softmax, {code_of(kind)}, sharing.lines(), {input(), output()});
}

template <LineScaling Kind>
bool plan_softmax(const StepPlanner& step, const AxisLines& lines) {
    return scale_lines(step, lines, Kind);
}

inline bool plan_lp_normalization(const StepPlanner& step, const ops::LpNormalization::Params& params) {
    return scale_lines(step, params.lines, params.is_euclidean ? LineScaling::L2 : LineScaling::L1);
}

/// Each row is one of `groups`, and has `channels` stretches of elements that share a scale and a bias.
struct NormalizedRows {
    int64_t rows = 1;
    int64_t groups = 1;
    int64_t channels = 1;
    int64_t stretch = 1;
    float epsilon = 0;
    bool is_centred = true;
    bool scales = true;
};

inline bool normalize_rows(const StepPlanner& step, const NormalizedRows& rows, const Binding& result) {
    struct Parameters {
        Lines lines;
        Divisor groups;
        Divisor stretch;
        uint32_t channels;
        float epsilon;
        uint32_t has_scale;
        uint32_t has_bias;
        uint32_t has_mean;
        uint32_t has_factor;
    };
    const bool is_per_column = rows.groups == 1 && rows.stretch == 1;
    LineSharing sharing(step.facts(), {rows.rows, rows.channels * rows.stretch, 1},
                        is_per_column || rows.stretch % 4 == 0);
    sharing.widen();
    step.allow_in_place();
    return sharing.dispatch(
        step, spirv::normalize, {code_of(rows.is_centred), code_of(is_per_column)},
        Parameters{sharing.lines(), rows.groups, rows.stretch, u32(rows.channels), rows.epsilon,
                   code_of(rows.scales && step.has_input(1)), code_of(rows.scales && step.has_input(2)),
                   code_of(step.has_output(1)), code_of(step.has_output(2))},
        {input(0), input(1), input(2), result, output(1), output(2)});
}

inline bool plan_layer_normalization(const StepPlanner& step, const TrailingNormalization::Params& params) {
    const NormalizedRows rows{params.rows, 1, params.size, 1, params.epsilon, params.is_centred, params.is_per_column};
    if (params.is_per_column || params.size == 0) {
        return normalize_rows(step, rows, output());
    }
    const Binding normalized = step.scratch(4 * params.shape.count());
    Chain chain;
    chain.add_input(normalized.for_reading(), params.shape);
    for (int i = 1; i <= 2; ++i) {
        if (step.has_input(i)) {
            chain.combine(i == 1 ? BinaryOp::Mul : BinaryOp::Add, chain.add_input(input(i), step.input_shape(i)));
        }
    }
    return normalize_rows(step, rows, normalized) && chain.dispatch(step);
}

inline const char* objection_to_layer_normalization(const Rewriter& node) {
    if (!node.has_output(0)) {
        return "the device does not compute its statistics alone";
    }
    const char* reason = needs_floats(node);
    return reason != nullptr ? reason : needs_few_axes(node);
}

inline bool plan_group_normalization(const StepPlanner& step, const ChannelGroupNormalization::Params& params) {
    return normalize_rows(
        step, {params.batch * params.groups, params.groups, params.parts, params.size, params.epsilon}, output());
}

inline bool plan_batch_normalization(const StepPlanner& step, const ops::BatchNormalization::Params& params) {
    const Shape shape = step.input_shape();
    Shape channels = shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        channels[axis] = axis > 0 && axis < ops::BatchNormalization::end_of_channels(step) ? shape[axis] : 1;
    }
    Chain chain;
    chain.add_input(input(), shape);
    chain.combine(BinaryOp::Sub, chain.add_input(input(3), channels));
    chain.divide_by_deviation(chain.add_input(input(4), channels), params.epsilon);
    chain.combine(BinaryOp::Mul, chain.add_input(input(1), channels));
    chain.combine(BinaryOp::Add, chain.add_input(input(2), channels));
    step.allow_in_place();
    return chain.dispatch(step);
}

inline const char* objection_to_batch_normalization(const Rewriter& node) {
    const bool trains = ops::BatchNormalization::has_statistics(node) || node.attributes().flag("training_mode");
    return trains ? "the device does not train" : needs_floats(node);
}

}  // namespace onnxlite::detail::gpu
