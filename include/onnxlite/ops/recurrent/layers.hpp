// LSTM, GRU and RNN.
#pragma once

#include "onnxlite/ops/recurrent/plain_sequence.hpp"

namespace onnxlite::detail {

template <int Gates>
struct PlainRecurrent {
    using Kernels = TypeList<float, double>;
    using Loops = DotLoops;
    using Params = PlainRecurrentParams;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        namespace operand = recurrent_operand;
        const TensorInfo& w = context.input(operand::w);
        const TensorInfo& r = context.input(operand::r);
        if ((w.ranked && w.rank() != 3) || (r.ranked && r.rank() != 3)) {
            return context.fail("W and R need three dimensions, but have the shapes ", w.dims, " and ", r.dims);
        }
        const Attributes& attributes = context.attributes();
        const Dim hidden =
            attributes.has("hidden_size") ? Dim(attributes.integer("hidden_size")) : size_or_unknown(r, 2);
        RecurrentLayer layer;
        CellAttributes cell;
        if (!layer.read_attributes(context) || !cell.read(context, Gates, layer.directions())) {
            return false;
        }
        const Dim ways = layer.directions();
        return expect_input_shape(context, operand::r, "R", {ways, hidden * Gates, hidden}) &&
               expect_input_shape(context, operand::w, "W", {ways, hidden * Gates, Dim::unknown()}) &&
               expect_input_shape(context, operand::bias, "B", {ways, hidden * 2 * Gates}) &&
               expect_input_shape(context, operand::peepholes, "P", {ways, hidden * 3}) &&
               infer_recurrent_states(context, size_or_unknown(w, 2), hidden);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Attributes& attributes = context.attributes();
        params.layer = RecurrentLayer::of(context, Gates, context.input(recurrent_operand::r).dims[2].value());
        params.read(context, Gates, params.layer.directions());
        params.resets_after = attributes.flag("linear_before_reset");
        const Dim states = Dim(params.layer.hidden) * 3 * context.threads();
        context.add_scratch(states * element_size(context.input().type));
        context.describe_work("in place", context.input().count(0, 2) * (context.input(recurrent_operand::w).count() +
                                                                         context.input(recurrent_operand::r).count()));
        return true;
    }

    template <class T, class Loop>
    static bool run(const Params& params, const RunContext& context) {
        const RecurrentLayer& layer = params.layer;
        const SequenceLengths lengths(layer, context);
        if (!lengths.start(layer.batch, context)) {
            return false;
        }
        const int64_t cost = std::min<int64_t>(layer.steps * layer.hidden, 1 << 20) * (layer.inputs + layer.hidden);
        context.workers().for_ranges(
            layer.batch * layer.directions(), cost, [&](int64_t begin, int64_t end, int worker) {
                T* memory = context.scratch<T>() + worker * 3 * layer.hidden;
                for (int64_t i = begin; i < end; ++i) {
                    const int way = i < layer.batch ? 0 : 1;
                    const int64_t item = i - way * layer.batch;
                    if (lengths[item] > 0) {
                        PlainSequence<T, Gates, Loop>(params, context, way, memory).run(item, lengths[item]);
                    }
                }
            });
        return true;
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct LSTM : PlainRecurrent<4> {
    static constexpr Schema schema{
        .name = "LSTM",
        .inputs = "X:T W:T R:T B:T? sequence_lens:int32? initial_h:T? initial_c:T? P:T?",
        .outputs = "Y:T? Y_h:T? Y_c:T?",
        .attributes =
            "activation_alpha:floats activation_beta:floats activations:strings clip:float direction:string "
            "hidden_size:int input_forget:int layout:int@14- output_sequence:int@-6",
        .types = {types::floats},
        .any_rank = true,
        .unaligned = 0b11111110,
        .family = OpFamily::Layer,
    };
};

struct GRU : PlainRecurrent<3> {
    static constexpr Schema schema{
        .name = "GRU",
        .inputs = "X:T W:T R:T B:T? sequence_lens:int32? initial_h:T?",
        .outputs = "Y:T? Y_h:T?",
        .attributes =
            "activation_alpha:floats activation_beta:floats activations:strings clip:float direction:string "
            "hidden_size:int layout:int@14- linear_before_reset:int@3- output_sequence:int@-6",
        .types = {types::floats},
        .any_rank = true,
        .unaligned = 0b111110,
        .family = OpFamily::Layer,
    };
};

struct RNN : PlainRecurrent<1> {
    static constexpr Schema schema{
        .name = "RNN",
        .inputs = "X:T W:T R:T B:T? sequence_lens:int32? initial_h:T?",
        .outputs = "Y:T? Y_h:T?",
        .attributes =
            "activation_alpha:floats activation_beta:floats activations:strings clip:float direction:string "
            "hidden_size:int layout:int@14- output_sequence:int@-6",
        .types = {types::floats},
        .any_rank = true,
        .unaligned = 0b111110,
        .family = OpFamily::Layer,
    };
};

}  // namespace onnxlite::detail::builtin
