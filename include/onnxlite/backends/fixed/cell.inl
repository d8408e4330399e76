// The time steps of cell.hpp. A step mostly waits for the one before it, so what counts is the length of that chain.

/// The bits of `tanh`, in half the time if every lane is small. An LSTM's cell changes slowly, so the branch is well
/// predicted. On a gate, which follows the input, it costs more than it saves.
ONNXLITE_ALWAYS_INLINE Vec tanh_of_cell(Vec x) {
    return all_true(is_less(absolute(x), splat(tanh_series_limit))) ? tanh_near_zero(x) : tanh(x);
}

template <CellForm Form, int Count, int Gates, int Sets>
ONNXLITE_ALWAYS_INLINE void add_gate_rows(Vec (&sums)[Gates][Sets], const float* values, const float* weights) {
    ONNXLITE_UNROLL
    for (int k = 0; k < Count; ++k) {
        const Vec value = splat(values[k]);
        ONNXLITE_UNROLL
        for (int gate = 0; gate < Gates; ++gate) {
            const Vec row = load(weights + k * Form.row_stride() + gate * Form.panel_units());
            sums[gate][k] = mul_add(value, row, sums[gate][k]);
        }
    }
}

/// Adds `Depth` values, times their rows of weights, to the sums of `Gates` gates. The sums are split so that few
/// multiply-adds wait for one another.
template <CellForm Form, int Gates, int64_t Depth>
ONNXLITE_ALWAYS_INLINE void add_to_gates(Vec* gates, const float* values, const float* weights) {
    constexpr int sets = std::clamp((vector_registers > 16 ? 16 : 12) / Gates, 1, static_cast<int>(Depth + 1) / 2);
    constexpr int64_t whole = Depth / sets * sets;
    Vec sums[Gates][sets];
    ONNXLITE_UNROLL
    for (int i = 0; i < Gates * sets; ++i) {
        sums[i / sets][i % sets] = i % sets == 0 ? gates[i / sets] : zeros();
    }
    ONNXLITE_UNROLL_BY(1)
    for (int64_t k = 0; k < whole; k += sets) {
        add_gate_rows<Form, sets>(sums, values + k, weights + k * Form.row_stride());
    }
    add_gate_rows<Form, Depth - whole>(sums, values + whole, weights + whole * Form.row_stride());
    ONNXLITE_UNROLL
    for (int gate = 0; gate < Gates; ++gate) {
        gates[gate] = sum_in_pairs<sets>(sums[gate]);
    }
}

/// One time step. `memory` is the cell of an LSTM. Each of these holds `hidden` floats.
struct CellStep {
    const float* x;
    const float* previous;
    const float* memory;
    float* result;
    float* next_memory;
};

/// The panel's weights for the vector of units from `unit` on.
template <CellForm Form>
ONNXLITE_ALWAYS_INLINE const float* weights_of_unit(const float* weights, int64_t unit) {
    return weights + unit / Form.panel_units() * Form.panel_stride() + unit % Form.panel_units();
}

/// The bias and the input's part of `Gates` gates.
template <CellForm Form, int Gates>
ONNXLITE_ALWAYS_INLINE void start_gates(Vec* gates, const float* weights, const float* x) {
    ONNXLITE_UNROLL
    for (int gate = 0; gate < Gates; ++gate) {
        gates[gate] = load(weights + gate * Form.panel_units());
    }
    add_to_gates<Form, Gates, Form.inputs>(gates, x, weights + CellForm::first_input_row * Form.row_stride());
}

template <CellForm Form, int Gates>
ONNXLITE_ALWAYS_INLINE void recall_gates(Vec* gates, const float* weights, const float* state) {
    add_to_gates<Form, Gates, Form.hidden>(gates, state,
                                           weights + (CellForm::first_input_row + Form.inputs) * Form.row_stride());
}

/// The new state of the `count` units from `unit` on. For a GRU that resets first, `memory` is the state after the
/// reset and `next_memory` the update gate.
template <CellForm Form>
ONNXLITE_ALWAYS_INLINE Vec advance_units(const CellStep& step, const float* weights, int64_t unit, int64_t count) {
    constexpr int gates = Form.cell == RecurrentCell::GruReset ? 1 : Form.gates();
    weights += (Form.gates() - gates) * Form.panel_units();
    Vec sums[gates];
    start_gates<Form, gates>(sums, weights, step.x);
    [[maybe_unused]] const Vec candidate_input = sums[gates - 1];
    if constexpr (Form.cell == RecurrentCell::Gru) {
        sums[2] = load(weights + Form.row_stride() + 2 * Form.panel_units());
    }
    recall_gates<Form, gates>(sums, weights, Form.cell == RecurrentCell::GruReset ? step.memory : step.previous);
    if constexpr (Form.cell == RecurrentCell::Tanh) {
        return tanh(sums[0]);
    } else if constexpr (Form.cell == RecurrentCell::Lstm) {
        const Vec candidate = tanh(sums[3]);
        const Vec cell = mul_add(sigmoid(sums[0]), candidate, sigmoid(sums[2]) * load_up_to(step.memory + unit, count));
        store_up_to(step.next_memory + unit, cell, count);
        return tanh_of_cell(cell) * sigmoid(sums[1]);
    } else if constexpr (Form.cell == RecurrentCell::Gru) {
        const Vec candidate = tanh(mul_add(sigmoid(sums[1]), sums[2], candidate_input));
        const Vec update = sigmoid(sums[0]);
        return mul_add(splat(1.0F) - update, candidate, update * load_up_to(step.previous + unit, count));
    } else {
        const Vec update = load_up_to(step.next_memory + unit, count);
        return mul_add(splat(1.0F) - update, tanh(sums[0]), update * load_up_to(step.previous + unit, count));
    }
}

template <CellForm Form>
ONNXLITE_ALWAYS_INLINE int64_t units_from(int64_t unit) {
    return Form.hidden % lanes == 0 ? lanes : Form.hidden - unit;
}

/// The first half of a step of a GRU that resets its state before the product.
template <CellForm Form>
ONNXLITE_ALWAYS_INLINE void reset_units(const CellStep& step, const float* weights, float* reset) {
    ONNXLITE_UNROLL_BY(1)
    for (int64_t unit = 0; unit < Form.hidden; unit += lanes) {
        const int64_t count = units_from<Form>(unit);
        Vec sums[2];
        start_gates<Form, 2>(sums, weights_of_unit<Form>(weights, unit), step.x);
        recall_gates<Form, 2>(sums, weights_of_unit<Form>(weights, unit), step.previous);
        store_up_to(reset + unit, sigmoid(sums[1]) * load_up_to(step.previous + unit, count), count);
        store_up_to(step.next_memory + unit, sigmoid(sums[0]), count);
    }
}

template <CellForm Form, class Tag>
ONNXLITE_NOINLINE void run_cell(Tag /*tag*/, const CellSequence& given) {
    constexpr auto size = static_cast<size_t>(round_up(Form.hidden, max_lanes));
    static constexpr float nothing[size] = {};
    const CellSequence sequence = given;  // Vector stores may alias anything, and would force reloads of the original.
    alignas(64) float states[2][size];
    alignas(64) float memories[2][size];
    CellStep step{sequence.x, sequence.initial_h != nullptr ? sequence.initial_h : nothing,
                  sequence.initial_c != nullptr ? sequence.initial_c : nothing, nullptr, nullptr};
    for (int64_t time = 0; time < sequence.steps; ++time) {
        const bool is_last = time + 1 == sequence.steps;
        step.result = is_last && sequence.final_h != nullptr ? sequence.final_h : states[time & 1];
        step.next_memory = is_last && sequence.final_c != nullptr ? sequence.final_c : memories[0];
        if constexpr (Form.cell == RecurrentCell::GruReset) {
            reset_units<Form>(step, sequence.weights, memories[1]);
            step.memory = memories[1];
        }
        ONNXLITE_UNROLL_BY(1)
        for (int64_t unit = 0; unit < Form.hidden; unit += lanes) {
            const int64_t count = units_from<Form>(unit);
            const Vec state = advance_units<Form>(step, weights_of_unit<Form>(sequence.weights, unit), unit, count);
            store_up_to(step.result + unit, state, count);
            if (sequence.y != nullptr) {
                store_up_to(sequence.y + time * Form.hidden + unit, state, count);
            }
        }
        step = {step.x + Form.inputs, step.result, step.next_memory, nullptr, nullptr};
    }
}
