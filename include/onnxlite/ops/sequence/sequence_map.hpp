// SequenceMap: runs a subgraph on each item of its sequences.
#pragma once

#include "onnxlite/ops/sequence/items.hpp"

namespace onnxlite::detail::builtin {

struct SequenceMap {
    static constexpr Schema schema{
        .name = "SequenceMap",
        .since = 17,
        .inputs = "input_sequence:sequence additional_inputs:any*",
        .outputs = "out_sequence:sequence*",
        .attributes = "body:graph!",
        .any_rank = true,
        .dynamic = true,
        .needs_heap = true,
        .family = OpFamily::Control,
    };

    struct Params {
        int body = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const InferContext::Subgraph body = context.subgraph("body");
        if (body.input_count() != context.input_count() || body.output_count() != context.output_count()) {
            return context.invalid("its body has ", body.input_count(), " inputs and ", body.output_count(),
                                   " outputs; expected ", context.input_count(), " and ", context.output_count());
        }
        for (int i = 0; i < context.input_count(); ++i) {
            TensorInfo item;
            describe_item(item, context.input(i));
            body.set_input(i, context.input(i).type == DataType::Sequence ? item : context.input(i));
        }
        if (!body.infer()) {
            return false;
        }
        for (int i = 0; i < context.output_count(); ++i) {
            if (is_container(body.output(i).type)) {
                return context.invalid("output ", i, " of its body is not a tensor");
            }
            set_item_type(context.output(i), body.output(i));
        }
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.body = context.subgraph_index("body");
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const int64_t length = context.input_layout().count;
        for (int i = 0; i < context.input_count(); ++i) {
            const Layout& layout = context.input_layout(i);
            if (layout.type == DataType::Sequence && layout.count != length) {
                return context.fail("its sequences have the lengths ", length, " and ", layout.count);
            }
        }
        bool ok = true;
        for (int i = 0; ok && i < context.output_count(); ++i) {
            ok = context.resize_output(i, {length});
        }
        SubgraphRunner& body = context.subgraph(params.body);
        for (int64_t position = 0; ok && position < length; ++position) {
            ok = run_item(context, body, position);
        }
        return ok;
    }

private:
    static bool run_item(const RunContext& context, SubgraphRunner& body, int64_t position) {
        for (int i = 0; i < context.input_count(); ++i) {
            const bool is_sequence = context.input_layout(i).type == DataType::Sequence;
            body.set_input(i, is_sequence ? context.input<TensorView>(i)[position] : context.input_view(i));
        }
        bool ok = body.run();
        for (int i = 0; ok && i < context.output_count(); ++i) {
            ok = !context.has_output(i) || keep_item(context, body.output(i), context.output<TensorView>(i)[position]);
        }
        return ok;
    }
};

}  // namespace onnxlite::detail::builtin
