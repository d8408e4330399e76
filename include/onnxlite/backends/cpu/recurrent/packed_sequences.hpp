// Sequences in one direction, taken through time together on packed weights.
#pragma once

#include "onnxlite/backends/cpu/product/gemm.hpp"
#include "onnxlite/backends/cpu/recurrent/any_cell.hpp"
#include "onnxlite/ops/recurrent/layer.hpp"

namespace onnxlite::detail {

struct PackedRecurrentParams {
    RecurrentLayer layer;
    CellAttributes cell;
    bool resets_after = false;    ///< GRU's `linear_before_reset`.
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

/// Neighbours that go through time together, and so share each load of a weight. A shorter one is computed beyond its
/// end like the others, and what that gives is thrown away.
struct SequenceGroup {
    int64_t first = 0;
    int64_t count = 0;
    int64_t length = 0;  ///< Of the longest.
    bool is_ragged = false;

    /// Takes sequences from `first` on, for as long as at least half of the work is of use.
    static SequenceGroup from(int64_t first, int64_t batch, const SequenceLengths& lengths, bool may_be_ragged) {
        SequenceGroup group{first, 1, lengths[first]};
        for (int64_t useful = group.length; first + group.count < batch; ++group.count) {
            const int64_t next = lengths[first + group.count];
            const int64_t longest = std::max(group.length, next);
            useful += next;
            const bool fits =
                may_be_ragged && next > 0 && group.length > 0 && 2 * useful >= (group.count + 1) * longest;
            if (next != group.length && !fits) {
                break;
            }
            group.is_ragged = group.is_ragged || next != group.length;
            group.length = longest;
        }
        return group;
    }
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
        const float* peepholes = context.input<float>(recurrent_operand::peepholes);
        options_ = {&params.cell.activations(way, 0), params.cell.clip, params.cell.couples_gates,
                    peepholes != nullptr ? peepholes + int64_t{3} * way * layer_.hidden : nullptr,
                    params.gate_columns()};
        step_.options = &options_;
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
        if (group_.is_ragged) [[unlikely]] {
            follow_lengths(time, result, stride);
        }
    }

    void finish() const {
        if (!group_.is_ragged || is_reversed()) {
            store_states(0, group_.count);
        }
        for (int64_t row = 0; group_.is_ragged && y_ != nullptr && row < group_.count; ++row) {
            for (int64_t time = length_of(row); time < group_.length; ++time) {
                std::fill_n(y_ + layer_.y_offset(way_, time, group_.first + row), layer_.hidden, 0.0F);
            }
        }
    }

private:
    bool is_reversed() const { return layer_.time_of(way_, 0, 2) != 0; }
    int64_t length_of(int64_t row) const { return SequenceLengths(layer_, context_)[group_.first + row]; }

    /// After the step at `time`: forwards, a sequence may have ended, and in reverse, one may start with the next.
    ONNXLITE_NOINLINE void follow_lengths(int64_t time, float* result, int64_t stride) {
        for (int64_t row = 0; row < group_.count; ++row) {
            if (is_reversed() && length_of(row) == time) {
                load_state(recurrent_operand::initial_h, row, result + row * stride);
                load_state(recurrent_operand::initial_c, row, step_.memory + row * layer_.hidden);
            } else if (!is_reversed() && length_of(row) == time + 1) {
                store_states(row, 1);
            }
        }
    }

    void load_state(int input, int64_t row, float* to) const {
        if (const float* given = context_.input<float>(input)) {
            std::copy_n(given + state_offset_ + row * state_stride_, layer_.hidden, to);
        } else {
            std::fill_n(to, layer_.hidden, 0.0F);
        }
    }

    void store_states(int64_t row, int64_t count) const {
        const int64_t offset = state_offset_ + row * state_stride_;
        if (float* h = context_.output<float>(recurrent_operand::final_h)) {
            copy_rows(step_.previous + row * step_.previous_stride, step_.previous_stride, h + offset, state_stride_,
                      count);
        }
        if (float* c = context_.output<float>(recurrent_operand::final_c)) {
            copy_rows(step_.memory + row * layer_.hidden, layer_.hidden, c + offset, state_stride_, count);
        }
    }

    float* rows_at(int64_t offset, int64_t width) const {
        return context_.scratch<float>(offset) + (way_ * layer_.batch + group_.first) * width;
    }

    GateSource gate_source(int index, int64_t depth) const {
        const float* packed = context_.input<float>(index);
        const int64_t column = way_ * params_.way_columns();
        return {nullptr, 0, packed + column * depth, packed + params_.columns() * depth + column, depth};
    }

    void copy_rows(const float* from, int64_t from_stride, float* to, int64_t to_stride, int64_t count) const {
        const bool is_one_piece = from_stride == layer_.hidden && to_stride == layer_.hidden;
        const int64_t length = is_one_piece ? count * layer_.hidden : layer_.hidden;
        for (int64_t row = 0; row < (is_one_piece ? 1 : count); ++row) {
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
            copy_rows(c + state_offset_, state_stride_, step_.memory, layer_.hidden, group_.count);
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
    CellOptions options_;
    RecurrentStep step_;
};

}  // namespace onnxlite::detail
