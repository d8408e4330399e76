// The time steps of DynamicQuantizeLSTM, which quantise the states of the whole batch and multiply them as bytes.
#pragma once

#include "onnxlite/ops/quantized/dynamic_quantize_linear.hpp"
#include "onnxlite/ops/quantized/granularity.hpp"
#include "onnxlite/ops/recurrent/activation.hpp"
#include "onnxlite/ops/recurrent/layer.hpp"

namespace onnxlite::detail {

/// Its operands are where LSTM has them, and in place of X and W stand their products for each direction.
namespace recurrent_operand {
enum : int { r_scale = peepholes + 1, r_zero };
}  // namespace recurrent_operand

struct QuantizedLstmParams {
    RecurrentLayer layer;
    CellAttributes cell;
    int64_t floats = 0;  ///< Offsets in scratch.
    int64_t codes = 0;

    /// Checks all but R and its zero points.
    ONNXLITE_COLD static constexpr bool infer(InferContext& context, Dim hidden) {
        QuantizedLstmParams params;
        if (!params.layer.read_attributes(context) || !params.cell.read(context, 4, params.layer.directions())) {
            return false;
        }
        const Dim ways = params.layer.directions();
        return expect_input_shape(context, recurrent_operand::bias, "B", {ways, hidden * 8}) &&
               expect_input_shape(context, recurrent_operand::peepholes, "P", {ways, hidden * 3}) &&
               infer_recurrent_states(context, hidden * 4, hidden);
    }

    ONNXLITE_COLD constexpr bool plan(PlanContext& context, const char* label) {
        layer = RecurrentLayer::of(context, 4, context.input_shape().back() / 4);
        floats = context.add_scratch<float>((Dim(layer.batch) * 6 + 8) * layer.hidden);
        codes = context.add_scratch(Dim(layer.batch) * layer.hidden);
        context.describe_work(label, context.input().count() * layer.hidden * layer.directions());
        return cell.read(context, 4, layer.directions());
    }
};

/// One direction. A `Cell` has `recall(direction, coding)`, which fills `sums` from `codes`, and
/// `step(direction, input, item)`, which takes one sequence's state on.
struct QuantizedLstmDirection {
    const QuantizedLstmParams& params;
    const RunContext& context;
    int way;
    const RecurrentLayer& layer = params.layer;
    int64_t columns = 4 * layer.hidden;
    int64_t count = layer.batch * layer.hidden;
    float* h = context.scratch<float>(params.floats);
    float* cell = h + count;
    float* sums = cell + count;  ///< For each sequence and column: the integer product * `scales` + `biases`.
    float* scales = sums + 4 * count;
    float* biases = scales + columns;
    uint8_t* codes = context.scratch<uint8_t>(params.codes);

    template <class Loop, class Cell>
    static bool run_all(const QuantizedLstmParams& params, const RunContext& context, const Cell& kernels) {
        const SequenceLengths lengths(params.layer, context);
        const bool ok = lengths.start(params.layer.batch, context);
        for (int way = 0; ok && way < params.layer.directions(); ++way) {
            QuantizedLstmDirection{params, context, way}.run<Loop>(lengths, kernels);
        }
        return ok;
    }

    /// Of an input that has one element for each direction, or one for each of its columns.
    int64_t index_in(int input, int64_t column) const {
        return context.input_layout(input).count == layer.directions() ? way : way * columns + column;
    }

    /// Of `scales`: one for each column, or one for all.
    int64_t scale_count() const { return context.input_layout(recurrent_operand::r_scale).count / layer.directions(); }

    float at(int input, int64_t index) const {
        return context.has_input(input) ? context.input<float>(input)[index] : 0;
    }

private:
    template <class Loop, class Cell>
    void run(const SequenceLengths& lengths, const Cell& kernels) const {
        namespace operand = recurrent_operand;
        start();
        for (int64_t turn = 0; turn < layer.steps; ++turn) {
            const ByteCoding coding = coding_for_range(Loop::range_of(context.isa(), h, count));
            Loop::quantize(context.isa(), h, codes, count, coding);
            const float* given = context.input<float>(operand::r_scale) + index_in(operand::r_scale, 0);
            for (int64_t column = 0, end = scale_count(); column < end; ++column) {
                scales[column] = coding.scale * given[column];
            }
            kernels.recall(*this, coding);
            for (int64_t item = 0; item < layer.batch; ++item) {
                if (turn < lengths[item]) {
                    const int64_t time = layer.time_of(way, turn, lengths[item]);
                    kernels.step(*this, context.input<float>(way) + layer.x_row(time, item) * columns, item);
                    store(operand::y, layer.y_offset(way, time, item), h + item * layer.hidden);
                }
                if (turn + 1 == lengths[item]) {
                    store(operand::final_h, layer.state_offset(way, item), h + item * layer.hidden);
                    store(operand::final_c, layer.state_offset(way, item), cell + item * layer.hidden);
                }
            }
        }
    }

    void start() const {
        for (int64_t i = 0; i < count; ++i) {
            h[i] = at(recurrent_operand::initial_h, way * count + i);
            cell[i] = at(recurrent_operand::initial_c, way * count + i);
        }
        for (int64_t column = 0; column < columns; ++column) {
            const int64_t first = 2 * columns * way + column;
            biases[column] = at(recurrent_operand::bias, first) + at(recurrent_operand::bias, first + columns);
        }
    }

    void store(int output, int64_t offset, const float* state) const {
        if (context.has_output(output)) {
            std::copy_n(state, layer.hidden, context.output<float>(output) + offset);
        }
    }
};

struct PlainQuantizedCell {
    static void recall(const QuantizedLstmDirection& direction, const ByteCoding& coding) {
        namespace operand = recurrent_operand;
        const int64_t hidden = direction.layer.hidden;
        const int64_t columns = direction.columns;
        const uint8_t flip = sign_flip(direction.context.input_layout(operand::r).type);
        const uint8_t* weights = direction.context.input<uint8_t>(operand::r) + direction.way * hidden * columns;
        const auto* zeros = direction.context.input<uint8_t>(operand::r_zero);
        for (int64_t column = 0; column < columns; ++column) {
            const ByteCoding weight{1, zeros[direction.index_in(operand::r_zero, column)] ^ flip, flip};
            const float scale = direction.scales[direction.scale_count() > 1 ? column : 0];
            for (int64_t item = 0; item < direction.layer.batch; ++item) {
                uint32_t sum = 0;
                for (int64_t k = 0; k < hidden; ++k) {
                    sum += static_cast<uint32_t>(coding.centred(direction.codes[item * hidden + k]) *
                                                 weight.centred(weights[k * columns + column]));
                }
                direction.sums[item * columns + column] =
                    rounded_product(static_cast<float>(static_cast<int32_t>(sum)), scale) + direction.biases[column];
            }
        }
    }

    /// The gates are input, output, forget and candidate.
    static void step(const QuantizedLstmDirection& direction, const float* input, int64_t item) {
        const CellAttributes& given = direction.params.cell;
        const int64_t hidden = direction.layer.hidden;
        for (int64_t unit = 0; unit < hidden; ++unit) {
            float& cell = direction.cell[item * hidden + unit];
            const auto gate = [&](int index) {
                const int64_t column = index * hidden + unit;
                float sum = input[column] + direction.sums[item * direction.columns + column];
                sum += index < 3
                           ? direction.at(recurrent_operand::peepholes, 3 * hidden * direction.way + column) * cell
                           : 0;
                return given.activations(direction.way, index < 3 ? 0 : 1)(std::clamp(sum, -given.clip, given.clip));
            };
            const float admitted = gate(0);
            cell = (given.couples_gates ? 1 - admitted : gate(2)) * cell + admitted * gate(3);
            direction.h[item * hidden + unit] = gate(1) * given.activations(direction.way, 2)(cell);
        }
    }
};

struct QuantizedLstmSteps {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "QuantizedLstmSteps",
        .inputs =
            "first:float second:float R:T B:float? sequence_lens:int32? initial_h:float? initial_c:float? P:float? "
            "R_scale:float R_zero_point:T",
        .outputs = "Y:float? Y_h:float? Y_c:float?",
        .attributes =
            "activation_alpha:floats activation_beta:floats activations:strings clip:float direction:string "
            "hidden_size:int input_forget:int",
        .types = {types::bytes},
        .family = OpFamily::Layer,
    };

    using Loops = ByteLoops;
    using Params = QuantizedLstmParams;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        namespace operand = recurrent_operand;
        const Dim hidden = context.input(operand::r).dims[1];
        const Dim ways = context.attributes().text("direction") == "bidirectional" ? 2 : 1;
        if (context.attributes().has("hidden_size") && differ(hidden, context.attributes().integer("hidden_size"))) {
            return context.fail("hidden_size does not match the ", hidden, " rows of R");
        }
        for (const int index : {operand::r_scale, operand::r_zero}) {
            const Dim count = context.input(index).count();
            if (differ(count, ways) && differ(count, ways * hidden * 4)) {
                return context.fail(formal_name(schema.inputs, index), " of shape ", context.input(index).dims,
                                    " does not fit R of shape ", context.input(operand::r).dims);
            }
        }
        return expect_input_shape(context, operand::r, "R", {ways, hidden, hidden * 4}) &&
               Params::infer(context, hidden);
    }

    static constexpr bool plan(PlanContext& context, Params& params) { return params.plan(context, "in place"); }

    template <class, class Loop>
    static bool run(const Params& params, const RunContext& context) {
        return QuantizedLstmDirection::run_all<Loop>(params, context, PlainQuantizedCell{});
    }
};

}  // namespace onnxlite::detail
