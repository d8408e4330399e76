// RotaryEmbedding and RotateHalves on the device.
#pragma once

#include "onnxlite/backends/cpu/attention/rotate_halves.hpp"
#include "onnxlite/backends/vulkan/attention/move_rows.hpp"
#include "onnxlite/ops/attention/rotary_embedding.hpp"

namespace onnxlite::detail::gpu {

/// Adds the row of the tables that a position stands for, or refuses it.
inline bool add_position(const RunContext& context, int64_t position, int64_t table_rows, std::vector<uint32_t>& rows) {
    if (!ops::RotaryEmbedding::resolve_position(context, table_rows, position)) {
        return false;
    }
    rows.push_back(u32(position));
    return true;
}

class RotaryEmbeddingStep {
public:
    enum Input : uint8_t { X, Cos, Sin, Positions };

    bool plan(const StepPlanner& step) {
        step.ask_host(ops::RotaryEmbedding::plan, params_);
        step.describe_work("rotation");
        return true;
    }

    bool run(const StepRunner& step) {
        const RunContext& context = step.context();
        std::vector<uint32_t> positions;
        for (int64_t i = 0; context.has_input(Positions) && i < context.input_layout(Positions).count; ++i) {
            if (!add_position(context, context.input<int64_t>(Positions)[i], params_.positions, positions)) {
                return false;
            }
        }
        const int64_t heads = params_.heads_before * params_.heads_after;
        const int64_t size = params_.size;
        const HeadStrides strides{heads * params_.length * size, params_.heads_after > 1 ? size : params_.length * size,
                                  params_.heads_after * size};
        const int64_t table_row = positions.empty() ? params_.pairs : 0;
        const HeadStrides tables{params_.batch_stride * table_row, 0, params_.length_stride * table_row};
        const RowAngles angles{
            .cos = {step.span_of(input(Cos)), tables},
            .sin = {step.span_of(input(Sin)), tables},
            .positions = {step.batch().add_table(positions), {params_.batch_stride, 0, params_.length_stride}},
            .pairs = params_.pairs,
            .is_interleaved = params_.is_interleaved};
        const Shape shape{params_.batch, heads, params_.length, size};
        return RowMove{shape, {step.span_of(input(X)), strides}, {step.span_of(output()), strides}, angles}.queue(
            step, dispatch_);
    }

private:
    ops::RotaryEmbedding::Params params_;
    LateDispatch dispatch_;
};

class RotateHalvesStep {
public:
    bool plan(const StepPlanner& step) {
        step.ask_host(RotateHalves::plan, params_);
        step.describe_work("rotation");
        return true;
    }

    bool run(const StepRunner& step) {
        const auto operand = [&](int index) { return HeadRows{step.span_of(input(index)), params_.strides[index]}; };
        const int64_t pairs = params_.shape[3] / 2;
        const RowMove move{params_.shape,
                           operand(0),
                           {step.span_of(output()), head_strides(params_.shape.strides())},
                           {.cos = operand(1), .sin = operand(2), .pairs = pairs, .second_angles = pairs}};
        return move.queue(step, dispatch_);
    }

private:
    RotateHalves::Params params_;
    LateDispatch dispatch_;
};

}  // namespace onnxlite::detail::gpu
