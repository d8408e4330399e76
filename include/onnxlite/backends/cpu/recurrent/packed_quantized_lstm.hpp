// The steps of DynamicQuantizeLSTM on packed bytes, and the rule that makes them.
#pragma once

#include "onnxlite/backends/cpu/integer/loops.hpp"
#include "onnxlite/backends/cpu/integer/packed_product.hpp"
#include "onnxlite/backends/cpu/recurrent/any_cell.hpp"
#include "onnxlite/ops/quantized/quantized_lstm_steps.hpp"

namespace onnxlite::detail {

/// Has the operands and attributes of QuantizedLstmSteps, but in place of R and of its zero points stand the packed
/// weights of the first and of the last direction.
struct PackedQuantizedLstm {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "PackedQuantizedLstm",
        .inputs =
            "first:float second:float R:uint8 B:float? sequence_lens:int32? initial_h:float? initial_c:float? "
            "P:float? R_scale:float last_R:uint8",
        .outputs = QuantizedLstmSteps::schema.outputs,
        .family = OpFamily::Layer,
    };

    using Loops = ByteLoops;
    using Spec = IntegerWeightShape;

    struct Params : QuantizedLstmParams {
        IntegerConvLayout layout;
        IntegerConvScratch scratch;
    };

    static constexpr bool infer(InferContext& context) { return Params::infer(context, context.spec<Spec>().channels); }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const bool ok = params.plan(context, "packed int8");
        const int64_t rows = std::max<int64_t>(params.layer.batch, 1);
        params.layout = {Slide{1, {rows, rows}}, context.spec<Spec>(), false};
        params.scratch = IntegerConvScratch::plan(context, params.layout);
        return ok;
    }

    template <class Unused, class Loop>
    static bool run(const Params& params, const RunContext& context) {
        // The quicker kernel expects each gate to fill whole panels.
        const bool is_usual = params.cell.are_default() && !context.has_input(recurrent_operand::peepholes) &&
                              params.layer.hidden % panel_columns == 0;
        const RecurrentKernel kernel = dispatch(context.isa(), [&](auto tag) {
            return is_usual ? recurrent_kernel<RecurrentCell::Lstm>(tag)
                            : any_recurrent_kernel<RecurrentCell::Lstm>(tag);
        });
        return QuantizedLstmDirection::run_all<Loop>(params, context, Cell<Unused>{params, context, kernel});
    }

private:
    template <class Unused>
    struct Cell {
        const Params& params;
        const RunContext& context;
        RecurrentKernel kernel;

        void recall(const QuantizedLstmDirection& direction, const ByteCoding& coding) const {
            IntegerConvArgs args = params.scratch.args(context);
            args.x = direction.codes;
            args.x_coding = coding;
            args.packed =
                context.input(direction.way == 0 ? int{recurrent_operand::r} : int{recurrent_operand::r_zero});
            args.scale = {direction.scales, direction.scale_count() == 1};
            args.offset = {direction.biases};
            args.result = IntegerResult::Floats;
            args.y = direction.sums;
            IntegerConvolution<Unused>(context.isa(), params.layout, args).run(context.workers());
        }

        void step(const QuantizedLstmDirection& direction, const float* input, int64_t item) const {
            const int64_t hidden = params.layer.hidden;
            const auto* peepholes = context.input<float>(recurrent_operand::peepholes);
            const CellOptions options{&params.cell.activations(direction.way, 0), params.cell.clip,
                                      params.cell.couples_gates,
                                      peepholes != nullptr ? peepholes + 3 * hidden * direction.way : nullptr, hidden};
            kernel({.rows = 1,
                    .hidden = hidden,
                    .input = {input},
                    .state = {direction.sums + item * direction.columns},
                    .previous = direction.h,
                    .result = direction.h + item * hidden,
                    .memory = direction.cell + item * hidden,
                    .options = &options});
        }
    };
};

ONNXLITE_COLD constexpr bool pack_quantized_lstm(Rewriter& rewriter) {
    namespace operand = recurrent_operand;
    const Node& node = rewriter.node();
    if (!node.is("onnxlite.QuantizedLstmSteps") || !rewriter.has("onnxlite.PackedQuantizedLstm")) {
        return false;
    }
    // The node's inference, which checks these against each other, has run if every input has a rank.
    for (int index = 0; index < node.input_count(); ++index) {
        const bool is_of_r = index == operand::r || index == operand::r_scale || index == operand::r_zero;
        if (rewriter.has_input(index) &&
            !(is_of_r ? rewriter.input(index).is_concrete() : rewriter.input(index).ranked)) {
            return false;
        }
    }
    const Shape r = rewriter.input(operand::r).shape();
    const IntegerWeightShape shape{.channels = r[1], .columns = r[2]};
    if (r[1] == 0 || shape.quads() > IntegerWeightShape::most_quads) {
        return false;
    }
    const auto pack = [&](int way) {
        const ValueId index = rewriter.number(DataType::Int64, way);
        return rewriter.add<PackIntegerWeights>({rewriter.add("Gather", {rewriter.in(operand::r), index}),
                                                 rewriter.add("Gather", {rewriter.in(operand::r_zero), index})},
                                                {shape, true});
    };
    Vector<ValueId> inputs = node.inputs;
    const ValueId first = pack(0);
    inputs[int{operand::r}] = first;
    inputs[int{operand::r_zero}] = r[0] == 2 ? pack(1) : first;
    const Vector<ValueId> results =
        rewriter.add_with_outputs<PackedQuantizedLstm>(std::move(inputs), shape, node.attributes, node.output_count());
    for (int i = 0; i < node.output_count(); ++i) {
        rewriter.replace(node.outputs[i], results[i]);
    }
    return true;
}

}  // namespace onnxlite::detail
