// The loops of any_cell.hpp.

template <class Tag>
ONNXLITE_NOINLINE Vec activate_gate(Tag /*tag*/, const GateActivation& function, Vec x) {
    using Kind = GateActivation::Kind;
    const Vec a = splat(function.alpha);
    const Vec b = splat(function.beta);
    switch (function.kind) {
        case Kind::Sigmoid:
            return sigmoid(x);
        case Kind::Tanh:
            return tanh(x);
        case Kind::Relu:
            return maximum(zeros(), x);
        case Kind::Softsign:
            return x / (splat(1.0F) + absolute(x));
        case Kind::Softplus:
            return softplus(x);
        case Kind::LeakyRelu:
            return select(is_less(x, zeros()), a * x, x);
        case Kind::ThresholdedRelu:
            return select(is_equal(x, x), select(is_less(a, x), x, zeros()), x);
        case Kind::Elu:
            return select(is_less(x, zeros()), a * exp_minus_one(x), x);
        case Kind::Affine:
            return mul_add(a, x, b);
        case Kind::ScaledTanh:
            return a * tanh(b * x);
        default:
            return clamp(mul_add(a, x, b), zeros(), splat(1.0F));
    }
}

/// The result for the units from `unit` on. As in ONNX Runtime, the clip does not bound an LSTM's cell.
template <RecurrentCell Cell, class Tag>
ONNXLITE_ALWAYS_INLINE Vec activate_any_cell(Tag tag, const RecurrentStep& step, int64_t row, int64_t unit) {
    const CellOptions& options = *step.options;
    const int64_t count = step.hidden - unit;
    const auto part = [&](const GateSource& source, int gate) {
        return load_up_to(source.rows + row * source.stride + gate * options.gate_columns + unit, count);
    };
    const auto sum = [&](int gate) { return part(step.input, gate) + part(step.state, gate); };
    const auto apply = [&](int function, Vec x) {
        return activate_gate(tag, options.functions[function], clamp(x, splat(-options.clip), splat(options.clip)));
    };
    float* memory = step.memory + row * step.hidden + unit;
    if constexpr (Cell == RecurrentCell::Tanh) {
        return apply(0, sum(0));
    } else if constexpr (Cell == RecurrentCell::Lstm) {
        Vec cell = load_up_to(memory, count);
        const auto peeping = [&](int gate) {
            return apply(
                0, options.peepholes == nullptr
                       ? sum(gate)
                       : mul_add(load_up_to(options.peepholes + gate * step.hidden + unit, count), cell, sum(gate)));
        };
        const Vec input = peeping(0);
        cell = mul_add(options.couples_gates ? splat(1.0F) - input : peeping(2), cell, input * apply(1, sum(3)));
        store_up_to(memory, cell, count);
        return peeping(1) * activate_gate(tag, options.functions[2], cell);
    } else {
        const Vec previous = load_up_to(step.previous + row * step.previous_stride + unit, count);
        const Vec update = Cell == RecurrentCell::GruUpdate ? load_up_to(memory, count) : apply(0, sum(0));
        if constexpr (Cell == RecurrentCell::GruReset) {
            store_up_to(memory, update, count);
            return apply(0, sum(1)) * previous;
        } else {
            const Vec candidate = Cell == RecurrentCell::Gru
                                      ? mul_add(apply(0, sum(1)), part(step.state, 2), part(step.input, 2))
                                      : sum(0);
            return mul_add(splat(1.0F) - update, apply(1, candidate), update * previous);
        }
    }
}

template <RecurrentCell Cell, class Tag>
void any_recurrent_step(const RecurrentStep& step) {
    for (int64_t row = 0; row < step.rows; ++row) {
        for (int64_t unit = 0; unit < step.hidden; unit += lanes) {
            const Vec result = activate_any_cell<Cell>(Tag{}, step, row, unit);
            store_up_to(step.result + row * step.result_stride + unit, result, step.hidden - unit);
        }
    }
}

template <RecurrentCell Cell, class Tag>
RecurrentKernel any_recurrent_kernel(Tag /*tag*/) {
    return any_recurrent_step<Cell, Tag>;
}
