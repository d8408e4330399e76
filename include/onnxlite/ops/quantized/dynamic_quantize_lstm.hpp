// DynamicQuantizeLSTM: an LSTM of 8-bit weights, which quantises its whole input once, and the states of the whole
// batch before each step.
#pragma once

#include "onnxlite/ops/loops/dot.hpp"
#include "onnxlite/ops/quantized/dynamic_quantize_linear.hpp"
#include "onnxlite/ops/quantized/products.hpp"
#include "onnxlite/ops/recurrent/activation.hpp"
#include "onnxlite/ops/recurrent/layer.hpp"

namespace onnxlite::detail {

struct QuantizedLstmLoops : ByteLoops, DotLoops {};

/// The steps alone. In place of X and W it takes their product for each direction, and its R is dequantised.
struct QuantizedLstmSteps {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "QuantizedLstmSteps",
        .inputs =
            "first:float second:float R:float B:float? sequence_lens:int32? initial_h:float? initial_c:float? P:float?",
        .outputs = "Y:float? Y_h:float? Y_c:float?",
        .attributes =
            "activation_alpha:floats activation_beta:floats activations:strings clip:float direction:string "
            "hidden_size:int input_forget:int",
        .family = OpFamily::Layer,
    };

    using Loops = QuantizedLstmLoops;

    struct Params {
        RecurrentLayer layer;
        GateActivations activations;
        float clip = 0;
        bool couples_gates = false;
        int64_t codes = 0;  ///< Scratch, which starts with three states for the whole batch.
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        namespace operand = recurrent_operand;
        const Dim hidden = context.input(operand::r).dims.back();
        Params params;
        if (!read(context, params)) {
            return false;
        }
        if (differ(hidden, context.attributes().has("hidden_size") ? Dim(context.attributes().integer("hidden_size"))
                                                                   : hidden)) {
            return context.fail("hidden_size does not match the ", hidden, " rows of R");
        }
        const Dim ways = params.layer.directions();
        return expect_input_shape(context, operand::r, "the transposed R", {ways, hidden * 4, hidden}) &&
               expect_input_shape(context, operand::bias, "B", {ways, hidden * 8}) &&
               expect_input_shape(context, operand::peepholes, "P", {ways, hidden * 3}) &&
               infer_recurrent_states(context, hidden * 4, hidden);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params.layer = RecurrentLayer::of(context, 4, context.input_shape(recurrent_operand::r).back());
        const Dim state = Dim(params.layer.batch) * params.layer.hidden;
        context.add_scratch<float>(state * 3);
        params.codes = context.add_scratch(state);
        context.describe_work("in place", context.input().count(0, 2) * context.input(recurrent_operand::r).count());
        return read(context, params);
    }

    template <class, class Loop>
    static bool run(const Params& params, const RunContext& context) {
        const SequenceLengths lengths(params.layer, context);
        if (!lengths.start(params.layer.batch, context)) {
            return false;
        }
        for (int way = 0; way < params.layer.directions(); ++way) {
            Direction<Loop>{params, context, lengths, way}.run();
        }
        return true;
    }

private:
    static constexpr bool read(const NodeContext& context, Params& params) {
        params.clip = context.attributes().real("clip", float_infinity);
        params.couples_gates = context.attributes().flag("input_forget");
        return (params.clip > 0 || context.invalid("clip is not positive")) && params.layer.read_attributes(context) &&
               params.activations.read(context, 4, params.layer.directions());
    }

    template <class Loop>
    struct Direction {
        const Params& params;
        const RunContext& context;
        const SequenceLengths& lengths;
        int way;
        const RecurrentLayer& layer = params.layer;
        int64_t count = layer.batch * layer.hidden;
        float* h = context.scratch<float>();
        float* cell = h + count;
        float* coarse_h = cell + count;

        void run() const {
            load(recurrent_operand::initial_h, h);
            load(recurrent_operand::initial_c, cell);
            for (int64_t turn = 0; turn < layer.steps; ++turn) {
                quantize_states();
                for (int64_t item = 0; item < layer.batch; ++item) {
                    if (turn < lengths[item]) {
                        step(item, layer.time_of(way, turn, lengths[item]));
                    }
                    if (turn + 1 == lengths[item]) {
                        store(recurrent_operand::final_h, layer.state_offset(way, item), h + item * layer.hidden);
                        store(recurrent_operand::final_c, layer.state_offset(way, item), cell + item * layer.hidden);
                    }
                }
            }
        }

        float at(int input, int64_t index) const {
            return context.has_input(input) ? context.input<float>(input)[index] : 0;
        }

        void load(int input, float* state) const {
            for (int64_t i = 0; i < count; ++i) {
                state[i] = at(input, way * count + i);
            }
        }

        void store(int output, int64_t offset, const float* state) const {
            if (context.has_output(output)) {
                std::copy_n(state, layer.hidden, context.output<float>(output) + offset);
            }
        }

        void quantize_states() const {
            auto* codes = context.scratch<uint8_t>(params.codes);
            const ByteCoding coding = coding_for_range(Loop::range_of(context.isa(), h, count));
            Loop::quantize(context.isa(), h, codes, count, coding);
            Loop::dequantize(context.isa(), codes, coarse_h, count, coding);
        }

        /// The gates are input, output, forget and candidate.
        ONNXLITE_NOINLINE float gate(int index, int64_t item, int64_t time, int64_t unit) const {
            const int64_t hidden = layer.hidden;
            const int64_t row = index * hidden + unit;
            const auto* weights = reinterpret_cast<const std::byte*>(context.input<float>(recurrent_operand::r) +
                                                                     (4 * way * hidden + row) * hidden);
            float sum = Loop::add_dot(context.isa(), 0.0F, weights, coarse_h + item * hidden, hidden);
            sum += at(way, 4 * layer.x_row(time, item) * hidden + row);
            sum += at(recurrent_operand::bias, 8 * way * hidden + row) +
                   at(recurrent_operand::bias, (8 * way + 4) * hidden + row);
            sum +=
                index < 3 ? at(recurrent_operand::peepholes, 3 * way * hidden + row) * cell[item * hidden + unit] : 0;
            return params.activations(way, index < 3 ? 0 : 1)(std::clamp(sum, -params.clip, params.clip));
        }

        void step(int64_t item, int64_t time) const {
            for (int64_t unit = 0, i = item * layer.hidden; unit < layer.hidden; ++unit, ++i) {
                const float input = gate(0, item, time, unit);
                const float forget = params.couples_gates ? 1 - input : gate(2, item, time, unit);
                cell[i] = forget * cell[i] + input * gate(3, item, time, unit);
                h[i] = gate(1, item, time, unit) * params.activations(way, 2)(cell[i]);
            }
            store(recurrent_operand::y, layer.y_offset(way, time, item), h + item * layer.hidden);
        }
    };
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct DynamicQuantizeLSTM {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "DynamicQuantizeLSTM",
        .inputs =
            "X:float W:T R:T B:float? sequence_lens:int32? initial_h:float? initial_c:float? P:float? "
            "W_scale:float W_zero_point:T R_scale:float R_zero_point:T",
        .outputs = QuantizedLstmSteps::schema.outputs,
        .attributes = QuantizedLstmSteps::schema.attributes,
        .types = {types::bytes},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<QuantizedCompanions, QuantizedLstmSteps, DynamicQuantizeLinear, Gather, Sub>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const int ways = r.attributes().text("direction") == "bidirectional" ? 2 : 1;
        for (const int index : {1, 2, 8, 9, 10, 11}) {
            const TensorInfo& info = r.input(index);
            if ((index <= 2 ? info.rank() != 3 : info.rank() < 1 || info.rank() > 2) || differ(info.dims[0], ways)) {
                return r.fail("its input ", formal_name(schema.inputs, index), " cannot have the shape ", info.dims,
                              " with ", ways, " direction(s)");
            }
        }
        const auto x = r.add_with_outputs("DynamicQuantizeLinear", {r.in(0)}, {}, 3);
        const auto project = [&](int way) {
            const auto own = [&](int index) { return r.add("Gather", {r.in(index), r.number(DataType::Int64, way)}); };
            return scale_integer_sums(r, r.add("onnxlite.IntegerMatMul", {x[0], own(1), x[2], own(9)}), x[1], own(8));
        };
        const auto per_column = [&](int index) {
            return r.add("Reshape", {r.cast(r.in(index), DataType::Float), r.ints({ways, 1, -1})});
        };
        const ValueId weights =
            r.add("Mul", {r.add("Sub", {r.cast(r.in(2), DataType::Float), per_column(11)}), per_column(10)});
        const ValueId first = project(0);
        const auto results = r.add_with_outputs(
            "onnxlite.QuantizedLstmSteps",
            {first, ways == 2 ? project(1) : first, r.add("Transpose", {weights}, {{"perm", {0, 2, 1}}}), r.in(3),
             r.in(4), r.in(5), r.in(6), r.in(7)},
            r.attributes(), r.output_count());
        for (int i = 0; i < r.output_count(); ++i) {
            r.replace(r.out(i), results[i]);
        }
        return true;
    }
};

}  // namespace onnxlite::detail::builtin
