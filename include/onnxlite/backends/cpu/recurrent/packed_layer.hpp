// A float LSTM, GRU or RNN on weights from PackRecurrent.
#pragma once

#include "onnxlite/backends/cpu/recurrent/pack_recurrent.hpp"
#include "onnxlite/backends/cpu/recurrent/packed_sequences.hpp"

namespace onnxlite::detail {

struct PackedRecurrent {
    /// The operands are where LSTM has them. `B` is never given, since W and R hold it.
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "PackedRecurrent",
        .inputs = "X:float W:float R:float B:float? sequence_lens:int32? initial_h:float? initial_c:float? P:float?",
        .outputs = "Y:float? Y_h:float? Y_c:float?",
        .attributes = "direction:string layout:int linear_before_reset:int",
        .family = OpFamily::Layer,
    };

    /// The kernel for the default attributes.
    template <RecurrentCell Cell>
    struct With {
        static constexpr RecurrentCell cell = Cell;
    };

    struct WithAnyCell {};

    using Kernels = TypeList<With<RecurrentCell::Tanh>, With<RecurrentCell::Lstm>, With<RecurrentCell::Gru>,
                             With<RecurrentCell::GruReset>, WithAnyCell>;
    struct Spec {
        int gates = 0;
        CellAttributes cell = {};
    };

    using Params = PackedRecurrentParams;

    static constexpr Dim depth_of(const NodeContext& context, int index) { return context.input(index).dims[0] - 1; }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dim hidden = depth_of(context, recurrent_operand::r);
        const Dim ways = context.attributes().text("direction") == "bidirectional" ? 2 : 1;
        return expect_input_shape(context, recurrent_operand::peepholes, "P", {ways, hidden * 3}) &&
               infer_recurrent_states(context, depth_of(context, recurrent_operand::w), hidden);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const int gates = context.spec<Spec>().gates;
        params.layer = RecurrentLayer::of(context, gates, depth_of(context, recurrent_operand::r).value());
        const RecurrentLayer& layer = params.layer;
        const Dim times = context.input().count(0, 2);
        params.cell = context.spec<Spec>().cell;
        params.resets_after = context.attributes().flag("linear_before_reset");
        const bool is_default = params.cell.are_default() && !context.has_input(recurrent_operand::peepholes);
        params.is_small = is_default && layer.hidden <= (layer.batch < tile_rows ? 32 : 8);
        params.projects_ahead = !params.is_small || layer.inputs > (times.value() < tile_rows ? 32 : 8);

        const Dim rows = Dim(layer.batch) * layer.directions();
        params.projected = context.add_scratch<float>(params.projects_ahead ? times * params.columns() : 0);
        params.recalled = context.add_scratch<float>(params.is_small ? 0 : rows * params.way_columns());
        for (int64_t* offset : {params.states, params.states + 1, &params.memory, &params.reset}) {
            *offset = context.add_scratch<float>(rows * layer.hidden);
        }
        choose_cell(context, params, is_default);
        if (params.is_small || (layer.directions() == 1 && layer.batch * layer.hidden * layer.hidden < 1 << 15)) {
            context.mark_serial();
        }
        context.describe_work(params.is_small ? "small" : "packed",
                              times * layer.directions() * gates * layer.hidden * (layer.inputs + layer.hidden));
        return true;
    }

    template <class Kernel>
    static bool run(const Params& params, const RunContext& context) {
        PackedRecurrentKernels kernels;
        dispatch(context.isa(), [&](auto tag) {
            kernels.product = recurrent_product_kernel(tag);
            if constexpr (std::is_same_v<Kernel, WithAnyCell>) {
                kernels.cell = any_cell_kernel(tag, params);
                const bool has_halves = params.layer.gates == 3 && !params.resets_after;
                kernels.update = has_halves ? any_recurrent_kernel<RecurrentCell::GruUpdate>(tag) : nullptr;
            } else {
                // Without the parentheses, clang does not take the name for a template.
                kernels.cell = recurrent_kernel<(Kernel::cell)>(tag);
                if constexpr (Kernel::cell == RecurrentCell::GruReset) {
                    kernels.update = recurrent_kernel<RecurrentCell::GruUpdate>(tag);
                }
            }
        });
        return run_layer(params, kernels, context);
    }

private:
    static constexpr void choose_cell(PlanContext& context, const Params& params, bool is_default) {
        if (!is_default) {
            context.use_kernel<PackedRecurrent, WithAnyCell>();
        } else if (params.layer.gates == 1) {
            context.use_kernel<PackedRecurrent, With<RecurrentCell::Tanh>>();
        } else if (params.layer.gates == 4) {
            context.use_kernel<PackedRecurrent, With<RecurrentCell::Lstm>>();
        } else if (params.resets_after) {
            context.use_kernel<PackedRecurrent, With<RecurrentCell::Gru>>();
        } else {
            context.use_kernel<PackedRecurrent, With<RecurrentCell::GruReset>>();
        }
    }

    template <class Tag>
    static RecurrentKernel any_cell_kernel(Tag tag, const Params& params) {
        if (params.layer.gates == 3) {
            return params.resets_after ? any_recurrent_kernel<RecurrentCell::Gru>(tag)
                                       : any_recurrent_kernel<RecurrentCell::GruReset>(tag);
        }
        return params.layer.gates == 4 ? any_recurrent_kernel<RecurrentCell::Lstm>(tag)
                                       : any_recurrent_kernel<RecurrentCell::Tanh>(tag);
    }

    static bool run_layer(const Params& params, const PackedRecurrentKernels& kernels, const RunContext& context) {
        const RecurrentLayer& layer = params.layer;
        const SequenceLengths lengths(layer, context);
        if (!lengths.start(layer.batch, context)) {
            return false;
        }
        if (params.projects_ahead) {
            const float* w = context.input<float>(recurrent_operand::w);
            const int64_t columns = params.columns();
            const ProductOutput sums{context.scratch<float>(params.projected), columns, w + columns * layer.inputs};
            run_gemm(kernels.product, {layer.steps * layer.batch, columns, layer.inputs, context.input<float>(),
                                       layer.inputs, w, sums, context.workers()});
        }
        for (SequenceGroup group; group.first < layer.batch; group.first += group.count) {
            group = SequenceGroup::from(group.first, layer.batch, lengths, !params.is_small);
            if (group.length > 0) {
                run_group(params, kernels, context, group);
            }
        }
        return true;
    }

    static void run_group(const Params& params, const PackedRecurrentKernels& kernels, const RunContext& context,
                          const SequenceGroup& group) {
        const auto run_direction = [&](int64_t way, const Workers& workers) {
            PackedSequences sequences(params, kernels, context, group, static_cast<int>(way), workers);
            for (int64_t turn = 0; turn < group.length; ++turn) {
                sequences.advance(turn);
            }
            sequences.finish();
        };
        if (params.layer.directions() == 1) {
            run_direction(0, context.workers());
        } else if (params.is_small) {
            run_alternately(params, kernels, context, group);
        } else {
            context.workers().for_each(2, [&](int64_t way, int /*worker*/) { run_direction(way, {}); });
        }
    }

    /// A small step mostly waits for its own results, so the processor runs one of each direction at once.
    static void run_alternately(const Params& params, const PackedRecurrentKernels& kernels, const RunContext& context,
                                const SequenceGroup& group) {
        PackedSequences forward(params, kernels, context, group, 0, {});
        PackedSequences backward(params, kernels, context, group, 1, {});
        for (int64_t turn = 0; turn < group.length; ++turn) {
            forward.advance(turn);
            backward.advance(turn);
        }
        forward.finish();
        backward.finish();
    }
};

}  // namespace onnxlite::detail
