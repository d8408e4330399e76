// One sequence in one direction, for every attribute and type, with the weights read where they lie.
#pragma once

#include "onnxlite/ops/loops/dot.hpp"
#include "onnxlite/ops/recurrent/activation.hpp"
#include "onnxlite/ops/recurrent/layer.hpp"

namespace onnxlite::detail {

struct PlainRecurrentParams : CellAttributes {
    RecurrentLayer layer;
    bool resets_after = false;  ///< GRU's `linear_before_reset`.
};

template <class T, int Gates, class Loop>
class PlainSequence {
public:
    /// `memory` holds three states.
    PlainSequence(const PlainRecurrentParams& params, const RunContext& context, int way, T* memory)
        : params_(params),
          layer_(params.layer),
          context_(context),
          way_(way),
          h_(memory),
          next_(memory + layer_.hidden),
          cell_(memory + 2 * layer_.hidden) {}

    void run(int64_t item, int64_t length) {
        namespace operand = recurrent_operand;
        const int64_t state = layer_.state_offset(way_, item);
        load_state(operand::initial_h, state, h_);
        load_state(operand::initial_c, state, cell_);
        for (int64_t turn = 0; turn < length; ++turn) {
            const int64_t time = layer_.time_of(way_, turn, length);
            x_ = context_.input<T>() + layer_.x_row(time, item) * layer_.inputs;
            step();
            std::swap(h_, next_);
            store_state(operand::y, layer_.y_offset(way_, time, item), h_);
        }
        store_state(operand::final_h, state, h_);
        store_state(operand::final_c, state, cell_);
    }

private:
    void load_state(int index, int64_t offset, T* state) const {
        const Unaligned<T> given = context_.unaligned_input<T>(index);
        for (int64_t unit = 0; unit < layer_.hidden; ++unit) {
            state[unit] = given ? given[offset + unit] : 0;
        }
    }

    void store_state(int index, int64_t offset, const T* state) const {
        if (context_.has_output(index)) {
            std::copy_n(state, layer_.hidden, context_.output<T>(index) + offset);
        }
    }

    /// One row of W or R times a vector, plus that matrix's half of the bias.
    ONNXLITE_NOINLINE T project(int matrix, int gate, int64_t unit, const T* vector) const {
        const bool is_input = matrix == recurrent_operand::w;
        const int64_t depth = is_input ? layer_.inputs : layer_.hidden;
        const int64_t row = gate * layer_.hidden + unit;
        const int64_t rows = Gates * layer_.hidden;
        const Unaligned<T> weights = context_.unaligned_input<T>(matrix) + (way_ * rows + row) * depth;
        const Unaligned<T> bias = context_.unaligned_input<T>(recurrent_operand::bias);
        const T sum = bias ? bias[(2 * way_ + (is_input ? 0 : 1)) * rows + row] : 0;
        return Loop::add_dot(context_.isa(), sum, weights.bytes, vector, depth);
    }

    T gate_sum(int gate, int64_t unit, const T* state) const {
        return project(recurrent_operand::w, gate, unit, x_) + project(recurrent_operand::r, gate, unit, state);
    }

    ONNXLITE_NOINLINE T activate(int function, T sum) const {
        const auto clip = static_cast<T>(params_.clip);
        return params_.activations(way_, function)(std::clamp(sum, -clip, clip));
    }

    void step() {
        for (int64_t unit = 0; Gates == 3 && !params_.resets_after && unit < layer_.hidden; ++unit) {
            cell_[unit] = activate(0, gate_sum(1, unit, h_)) * h_[unit];
        }
        for (int64_t unit = 0; unit < layer_.hidden; ++unit) {
            if constexpr (Gates == 4) {
                next_[unit] = lstm_unit(unit);
            } else if constexpr (Gates == 3) {
                next_[unit] = gru_unit(unit);
            } else {
                next_[unit] = activate(0, gate_sum(0, unit, h_));
            }
        }
    }

    /// The gates are update, reset and candidate. Where the reset comes first, `cell_` holds the state after it.
    T gru_unit(int64_t unit) const {
        const T update = activate(0, gate_sum(0, unit, h_));
        T recalled = project(recurrent_operand::r, 2, unit, params_.resets_after ? h_ : cell_);
        if (params_.resets_after) {
            recalled *= activate(0, gate_sum(1, unit, h_));
        }
        const T candidate = activate(1, project(recurrent_operand::w, 2, unit, x_) + recalled);
        return (1 - update) * candidate + update * h_[unit];
    }

    T peeping_gate(int gate, int64_t unit) const {
        const Unaligned<T> peepholes = context_.unaligned_input<T>(recurrent_operand::peepholes);
        const T peep = peepholes ? peepholes[(3 * way_ + gate) * layer_.hidden + unit] * cell_[unit] : 0;
        return activate(0, gate_sum(gate, unit, h_) + peep);
    }

    /// The gates are input, output, forget and candidate. As in ONNX Runtime, `clip` does not bound the cell.
    T lstm_unit(int64_t unit) const {
        const T input = peeping_gate(0, unit);
        const T forget = params_.couples_gates ? 1 - input : peeping_gate(2, unit);
        cell_[unit] = forget * cell_[unit] + input * activate(1, gate_sum(3, unit, h_));
        return peeping_gate(1, unit) * params_.activations(way_, 2)(cell_[unit]);
    }

    const PlainRecurrentParams& params_;
    const RecurrentLayer& layer_;
    const RunContext& context_;
    int way_;
    const T* x_ = nullptr;
    T* h_;
    T* next_;
    T* cell_;
};

}  // namespace onnxlite::detail
