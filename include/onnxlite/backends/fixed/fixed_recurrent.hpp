// onnxlite.FixedRecurrent: a small LSTM, GRU or RNN that goes forward through one sequence.
#pragma once

#include "onnxlite/backends/cpu/recurrent/make_packed_layer.hpp"
#include "onnxlite/backends/fixed/cell.hpp"

namespace onnxlite::detail {

/// Lays out the weights as CellForm says.
struct PackCell {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "PackCell",
        .inputs = "R:float W:float B:float?",
        .outputs = "packed:float",
        .unaligned = 0b111,
    };

    static constexpr bool has_fixed_run = true;

    using Spec = CellForm;
    using Params = CellForm;

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape(Dims{context.spec<Spec>().packed_count()});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = context.spec<Spec>();
        return true;
    }

    template <Params P>
    ONNXLITE_ALWAYS_INLINE static void run_fixed(auto /*tag*/, const FixedOperands& operands) {
        pack(P, {operands.input(1)}, {operands.input(0)}, {operands.input(2)}, operands.output<float>());
    }

private:
    ONNXLITE_LAZY ONNXLITE_COLD static void pack(const CellForm& form, Unaligned<float> w, Unaligned<float> r,
                                                 Unaligned<float> bias, float* packed) {
        std::fill_n(packed, form.packed_count(), 0.0F);
        const int64_t rows = form.gates() * form.hidden;
        for (int64_t row = 0; row < rows; ++row) {
            const int64_t gate = row / form.hidden;
            const int64_t unit = row % form.hidden;
            float* column = packed + unit / form.panel_units() * form.panel_stride() + gate * form.panel_units() +
                            unit % form.panel_units();
            if (bias) {
                column[0] = bias[row];
                column[form.cell == RecurrentCell::Gru && gate == 2 ? form.row_stride() : 0] += bias[rows + row];
            }
            for (int64_t k = 0; k < form.inputs + form.hidden; ++k) {
                column[(CellForm::first_input_row + k) * form.row_stride()] =
                    k < form.inputs ? w[row * form.inputs + k] : r[row * form.hidden + k - form.inputs];
            }
        }
    }
};

struct FixedRecurrent {
    /// The operands are where LSTM has them. `W` comes from PackCell, and `R`, `B` and `sequence_lens` are never given.
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "FixedRecurrent",
        .inputs = "X:float W:float R:float? B:float? sequence_lens:int32? initial_h:float? initial_c:float?",
        .outputs = "Y:float? Y_h:float? Y_c:float?",
        .attributes = "layout:int",
        .family = OpFamily::Layer,
    };

    static constexpr bool has_fixed_run = true;

    struct Spec {
        CellForm form;
        bool is_timed = false;
    };

    struct Params {
        CellForm form;
        size_t steps = 0;
        bool is_timed = false;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const CellForm& form = context.spec<Spec>().form;
        return infer_recurrent_states(context, form.inputs, form.hidden);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const auto& [form, is_timed] = context.spec<Spec>();
        const Dim steps = context.input().count(0, 2);
        params = {form, static_cast<size_t>(steps.value()), is_timed};
        context.describe_work("fixed", steps * form.gates() * form.hidden * (form.inputs + form.hidden));
        return true;
    }

    template <Params P, class Tag>
    ONNXLITE_ALWAYS_INLINE static void run_fixed(Tag tag, const FixedOperands& operands) {
        namespace operand = recurrent_operand;
        run_cell<(P.form)>(tag_for_width<P.form.hidden>(tag),
                           {operands.input<float>(operand::x), operands.input<float>(operand::w),
                            operands.input<float>(operand::initial_h), operands.input<float>(operand::initial_c),
                            operands.output<float>(operand::y), operands.output<float>(operand::final_h),
                            operands.output<float>(operand::final_c),
                            static_cast<int64_t>(P.is_timed ? operands.frames.part_of(P.steps) : P.steps)});
    }
};

/// The general layer multiplies the inputs of all steps at once, but has nothing better for the state.
constexpr bool has_few_weights(const Rewriter& rewriter) {
    const int64_t for_inputs = rewriter.input(recurrent_operand::w).count().value();
    const int64_t for_state = rewriter.input(recurrent_operand::r).count().value();
    return for_inputs <= most_fixed_weights(rewriter.input().count(0, 2)) &&
           for_inputs + for_state <= most_fixed_weights(1);
}

ONNXLITE_COLD constexpr bool has_default_cell(const Rewriter& rewriter, int gates) {
    CellAttributes cell;
    return !rewriter.has_input(recurrent_operand::peepholes) && cell.read(rewriter, gates, 1) && cell.are_default();
}

/// One sequence of at least one step, forward, with few constant weights.
ONNXLITE_COLD constexpr bool is_small_cell(const Rewriter& rewriter, int gates) {
    namespace operand = recurrent_operand;
    const TensorInfo& x = rewriter.input();
    const TensorInfo& r = rewriter.input(operand::r);
    const bool has_good_bias =
        !rewriter.has_input(operand::bias) || (rewriter.is_constant(rewriter.in(operand::bias)) && r.rank() == 3 &&
                                               rewriter.input(operand::bias).dims == Dims{1, r.dims[1] * 2});
    return x.type == DataType::Float && x.rank() == 3 && x.count() != 0 &&
           x.dims[rewriter.attributes().flag("layout") ? 0 : 1] == 1 && !rewriter.has_input(operand::lengths) &&
           rewriter.attributes().text("direction", "forward") == "forward" && has_good_bias &&
           rewriter.is_constant(rewriter.in(operand::w)) && rewriter.is_constant(rewriter.in(operand::r)) &&
           has_checked_weights(rewriter, gates) && has_default_cell(rewriter, gates) && has_few_weights(rewriter) &&
           is_small_graph(rewriter);
}

ONNXLITE_COLD constexpr bool make_fixed_recurrent(Rewriter& rewriter) {
    namespace operand = recurrent_operand;
    const Node& node = rewriter.node();
    const int gates = node.is("LSTM") ? 4 : node.is("GRU") ? 3 : node.is("RNN") ? 1 : 0;
    if (gates == 0 || !is_small_cell(rewriter, gates)) {
        return false;
    }
    const auto gru = node.attributes.flag("linear_before_reset") ? RecurrentCell::Gru : RecurrentCell::GruReset;
    const CellForm form{gates == 3 ? gru : (gates == 4 ? RecurrentCell::Lstm : RecurrentCell::Tanh),
                        rewriter.input(operand::w).dims[2].value(), rewriter.input(operand::r).dims[2].value()};
    const ValueId packed =
        rewriter.add<PackCell>({rewriter.in(operand::r), rewriter.in(operand::w), rewriter.in(operand::bias)}, form);
    const Vector<ValueId> results = rewriter.add_with_outputs<FixedRecurrent>(
        {rewriter.in(), packed, none, none, none, rewriter.in(operand::initial_h), rewriter.in(operand::initial_c)},
        {form, !rewriter.input().count().is_known()}, {{"layout", node.attributes.integer("layout")}},
        node.output_count());
    for (int i = 0; i < node.output_count(); ++i) {
        rewriter.replace(node.outputs[i], results[i]);
    }
    return true;
}

}  // namespace onnxlite::detail
