// Sequences of one length in one direction, taken through time together on packed weights.
#pragma once

#include "onnxlite/backends/cpu/product/gemm.hpp"
#include "onnxlite/backends/cpu/recurrent/recurrent.hpp"
#include "onnxlite/ops/recurrent/layer.hpp"

namespace onnxlite::detail {

struct PackedRecurrentParams {
    RecurrentLayer layer;
    bool projects_ahead = false;  ///< One product gives what X adds to the gates at all times.
    bool is_small = false;        ///< The step multiplies the state by itself.

    // Offsets in scratch. All but the first have a row for each direction and sequence.
    int64_t projected = 0;
    int64_t recalled = 0;
    int64_t states[2] = {};
    int64_t memory = 0;
    int64_t reset = 0;

    constexpr int64_t gate_columns() const { return round_up(layer.hidden, panel_columns); }
    constexpr int64_t way_columns() const { return layer.gates * gate_columns(); }
    constexpr int64_t columns() const { return layer.directions() * way_columns(); }
};

struct PackedRecurrentKernels {
    BlockKernel product = nullptr;
    RecurrentKernel cell = nullptr;
    RecurrentKernel update = nullptr;  ///< Only for a GRU in two halves.
};

struct SequenceGroup {
    int64_t first = 0;
    int64_t count = 0;
    int64_t length = 0;
};

class PackedSequences {
public:
    PackedSequences(const PackedRecurrentParams& params, const PackedRecurrentKernels& kernels,
                    const RunContext& context, const SequenceGroup& group, int way, const Workers& workers)
        : params_(params),
          layer_(params.layer),
          kernels_(kernels),
          context_(context),
          group_(group),
          way_(way),
          workers_(workers),
          state_offset_(layer_.state_offset(way, group.first)),
          state_stride_(layer_.state_offset(0, 1)),
          y_(context.output<float>(recurrent_operand::y)),
          w_(gate_source(recurrent_operand::w, layer_.inputs)),
          r_(gate_source(recurrent_operand::r, layer_.hidden)) {
        step_.rows = group.count;
        step_.hidden = layer_.hidden;
        step_.memory = rows_at(params.memory, layer_.hidden);
        load_states();
    }

    void advance(int64_t turn) {
        const int64_t time = layer_.time_of(way_, turn, group_.length);
        float* result = y_ != nullptr ? y_ + layer_.y_offset(way_, time, group_.first)
                                      : rows_at(params_.states[turn & 1], layer_.hidden);
        const int64_t stride = y_ != nullptr ? layer_.y_offset(0, 0, 1) : layer_.hidden;
        if (kernels_.update == nullptr) {
            set_gates(time, 0, layer_.gates, step_.previous, step_.previous_stride);
            run_cell(kernels_.cell, result, stride);
        } else {
            float* reset = rows_at(params_.reset, layer_.hidden);
            set_gates(time, 0, 2, step_.previous, step_.previous_stride);
            run_cell(kernels_.cell, reset, layer_.hidden);
            set_gates(time, 2, 1, reset, layer_.hidden);
            run_cell(kernels_.update, result, stride);
        }
        step_.previous = result;
        step_.previous_stride = stride;
    }

    void finish() const {
        if (float* h = context_.output<float>(recurrent_operand::final_h)) {
            copy_rows(step_.previous, step_.previous_stride, h + state_offset_, state_stride_);
        }
        if (float* c = context_.output<float>(recurrent_operand::final_c)) {
            copy_rows(step_.memory, layer_.hidden, c + state_offset_, state_stride_);
        }
    }

private:
    float* rows_at(int64_t offset, int64_t width) const {
        return context_.scratch<float>(offset) + (way_ * layer_.batch + group_.first) * width;
    }

    GateSource gate_source(int index, int64_t depth) const {
        const float* packed = context_.input<float>(index);
        const int64_t column = way_ * params_.way_columns();
        return {nullptr, 0, packed + column * depth, packed + params_.columns() * depth + column, depth};
    }

    void copy_rows(const float* from, int64_t from_stride, float* to, int64_t to_stride) const {
        const bool is_one_piece = from_stride == layer_.hidden && to_stride == layer_.hidden;
        const int64_t length = is_one_piece ? group_.count * layer_.hidden : layer_.hidden;
        for (int64_t row = 0; row < (is_one_piece ? 1 : group_.count); ++row) {
            std::memcpy(to + row * to_stride, from + row * from_stride, static_cast<size_t>(length) * sizeof(float));
        }
    }

    void load_states() {
        if (const float* h = context_.input<float>(recurrent_operand::initial_h)) {
            step_.previous = h + state_offset_;
            step_.previous_stride = state_stride_;
        } else {
            float* zeros = rows_at(params_.states[1], layer_.hidden);
            std::fill_n(zeros, layer_.hidden, 0.0F);
            step_.previous = zeros;
        }
        if (const float* c = context_.input<float>(recurrent_operand::initial_c)) {
            copy_rows(c + state_offset_, state_stride_, step_.memory, layer_.hidden);
        } else if (layer_.gates == 4) {
            std::fill_n(step_.memory, group_.count * layer_.hidden, 0.0F);
        }
    }

    static GateSource from_column(const GateSource& weights, int64_t column, const float* rows, int64_t stride) {
        return {rows, stride, weights.weights + column * weights.depth, weights.bias + column, weights.depth};
    }

    ONNXLITE_ALWAYS_INLINE void set_gates(int64_t time, int first, int count, const float* state, int64_t stride) {
        const int64_t column = first * params_.gate_columns();
        const int64_t row = layer_.x_row(time, group_.first);
        const int64_t rows_apart = layer_.x_row(0, 1);
        if (params_.projects_ahead) {
            const float* sums = context_.scratch<float>(params_.projected) + way_ * params_.way_columns() + column;
            step_.input = {sums + row * params_.columns(), rows_apart * params_.columns()};
        } else {
            const float* x = context_.input<float>() + row * layer_.inputs;
            step_.input = from_column(w_, column, x, rows_apart * layer_.inputs);
        }
        step_.state = from_column(r_, column, state, stride);
        if (!params_.is_small) {
            multiply_state(count * params_.gate_columns());
        }
    }

    void multiply_state(int64_t columns) {
        float* sums = rows_at(params_.recalled, params_.way_columns());
        const GateSource& state = step_.state;
        run_gemm(kernels_.product, {group_.count,
                                    columns,
                                    state.depth,
                                    state.rows,
                                    state.stride,
                                    state.weights,
                                    {sums, columns, state.bias},
                                    workers_});
        step_.state = {sums, columns};
    }

    void run_cell(RecurrentKernel kernel, float* result, int64_t stride) {
        step_.result = result;
        step_.result_stride = stride;
        kernel(step_);
    }

    const PackedRecurrentParams& params_;
    const RecurrentLayer& layer_;
    const PackedRecurrentKernels& kernels_;
    const RunContext& context_;
    SequenceGroup group_;
    int way_;
    Workers workers_;
    int64_t state_offset_;
    int64_t state_stride_;
    float* y_;
    GateSource w_;
    GateSource r_;
    RecurrentStep step_;
};

}  // namespace onnxlite::detail
