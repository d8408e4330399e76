// The recurrent cells, with vectors across the hidden units.

/// The gates' sums for one vector of units.
template <int Gates>
ONNXLITE_ALWAYS_INLINE void sum_gates(const GateSource& source, int64_t row, int64_t unit, int64_t width, Vec* sums) {
    const float* values = source.rows + row * source.stride;
    const float* start = source.weights != nullptr ? source.bias : values;
    ONNXLITE_UNROLL
    for (int gate = 0; gate < Gates; ++gate) {
        sums[gate] = load(start + gate * width + unit);
    }
    if (source.weights == nullptr) {
        return;
    }
    const int64_t within = unit & (panel_columns - 1);
    const float* weights = source.weights + (unit - within) * source.depth + within;
    const int64_t gate_stride = width * source.depth;
    for (int64_t k = 0; k < source.depth; ++k) {
        const Vec value = splat(values[k]);
        ONNXLITE_UNROLL
        for (int gate = 0; gate < Gates; ++gate) {
            sums[gate] = mul_add(value, load(weights + gate * gate_stride + k * panel_columns), sums[gate]);
        }
    }
}

/// `previous` and `memory` point at the units, of which `count` are left in the row.
template <RecurrentCell Cell>
ONNXLITE_ALWAYS_INLINE Vec activate_cell(const Vec* input, const Vec* state, const float* previous, float* memory,
                                         int64_t count) {
    if constexpr (Cell == RecurrentCell::Tanh) {
        return tanh(input[0] + state[0]);
    } else if constexpr (Cell == RecurrentCell::Lstm) {
        const Vec added = sigmoid(input[0] + state[0]) * tanh(input[3] + state[3]);
        const Vec cell = mul_add(sigmoid(input[2] + state[2]), load_up_to(memory, count), added);
        store_up_to(memory, cell, count);
        return sigmoid(input[1] + state[1]) * tanh(cell);
    } else if constexpr (Cell == RecurrentCell::GruReset) {
        store_up_to(memory, sigmoid(input[0] + state[0]), count);
        return sigmoid(input[1] + state[1]) * load_up_to(previous, count);
    } else if constexpr (Cell == RecurrentCell::GruUpdate) {
        const Vec update = load_up_to(memory, count);
        return mul_add(splat(1.0F) - update, tanh(input[0] + state[0]), update * load_up_to(previous, count));
    } else {
        const Vec candidate = tanh(mul_add(sigmoid(input[1] + state[1]), state[2], input[2]));
        const Vec update = sigmoid(input[0] + state[0]);
        return mul_add(splat(1.0F) - update, candidate, update * load_up_to(previous, count));
    }
}

template <RecurrentCell Cell, class Tag>
void recurrent_step(const RecurrentStep& step) {
    constexpr int gates = gates_of(Cell);
    const int64_t width = round_up(step.hidden, panel_columns);
    for (int64_t row = 0; row < step.rows; ++row) {
        for (int64_t unit = 0; unit < step.hidden; unit += lanes) {
            Vec input[gates];
            Vec state[gates];
            sum_gates<gates>(step.input, row, unit, width, input);
            sum_gates<gates>(step.state, row, unit, width, state);
            const int64_t count = step.hidden - unit;
            const Vec result = activate_cell<Cell>(input, state, step.previous + row * step.previous_stride + unit,
                                                   step.memory + row * step.hidden + unit, count);
            store_up_to(step.result + row * step.result_stride + unit, result, count);
        }
    }
}

template <RecurrentCell Cell, class Tag>
RecurrentKernel recurrent_kernel(Tag /*tag*/) {
    return recurrent_step<Cell, Tag>;
}

template <class Tag>
BlockKernel recurrent_product_kernel(Tag /*tag*/) {
    return multiply_block<Tag>;
}

/// The product of a vector with weights at any byte address.
template <class Tag>
float dot_in_place(Tag /*tag*/, const std::byte* weights, const float* vector, int64_t depth) {
    constexpr int64_t size = sizeof(float);
    Vec even = zeros();
    Vec odd = zeros();
    int64_t k = 0;
    for (; k + 2 * lanes <= depth; k += 2 * lanes) {
        even = mul_add(load_bytes(weights + k * size), load(vector + k), even);
        odd = mul_add(load_bytes(weights + (k + lanes) * size), load(vector + k + lanes), odd);
    }
    float sum = sum_of_lanes(even + odd);
    for (; k < depth; ++k) {
        float weight = 0;
        std::memcpy(&weight, weights + k * size, sizeof(float));
        sum += weight * vector[k];
    }
    return sum;
}
