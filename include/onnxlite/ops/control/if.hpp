// If. One whose condition is known at load gives way to the nodes of its branch.
#pragma once

#include "onnxlite/ops/control/subgraph_values.hpp"
#include "onnxlite/ops/shared/given_numbers.hpp"

namespace onnxlite::detail::builtin {

struct If {
    static constexpr Schema schema{
        .name = "If",
        .inputs = "cond:bool",
        .outputs = "outputs:any*",
        .attributes = "then_branch:graph! else_branch:graph!",
        .any_rank = true,
        .dynamic = true,
        .family = OpFamily::Control,
    };

    struct Params {
        int then_branch = 0;
        int else_branch = 0;
    };

    /// An attribute that a pass sets where plans need no more of the outputs' shapes than the load has found.
    static constexpr std::string_view unplanned_mark = "onnxlite.unplanned";

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        if (!check_one_element(context, 0, "cond") || !check_branch(context, "then_branch") ||
            !check_branch(context, "else_branch")) {
            return false;
        }
        if (context.attributes().has(unplanned_mark)) {
            for (int i = 0; i < context.output_count(); ++i) {
                context.output(i) = context.output_at_load(i);
            }
            return true;
        }
        if (context.input().is_known()) {
            const InferContext::Subgraph taken = context.subgraph(taken_branch(context));
            return taken.infer() && take_outputs(context, taken, true);
        }
        // A branch that does not fit these shapes is at fault only if it is taken, and then nothing reads the outputs.
        const InferContext::Subgraph first = context.subgraph("then_branch");
        const InferContext::Subgraph second = context.subgraph("else_branch");
        const bool second_fits = second.infer();
        if (!first.infer()) {
            return second_fits && take_outputs(context, second, false);
        }
        return take_outputs(context, first, second_fits) && (!second_fits || merge_outputs(context, second));
    }

    static constexpr bool expand(Rewriter& rewriter) {
        if (!rewriter.input().is_known()) {
            return false;
        }
        const Vector<ValueId> results = rewriter.inline_subgraph(taken_branch(rewriter));
        for (int i = 0; i < rewriter.output_count(); ++i) {
            rewriter.replace(rewriter.out(i), results[i]);
        }
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = {context.subgraph_index("then_branch"), context.subgraph_index("else_branch")};
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        bool condition = false;
        if (!read_condition(context, context.input_view(), condition)) {
            return false;
        }
        SubgraphRunner& branch = context.subgraph(condition ? params.then_branch : params.else_branch);
        bool ok = branch.run();
        for (int i = 0; ok && i < context.output_count(); ++i) {
            ok = !context.has_output(i) || store_output(context, i, branch.output(i));
        }
        return ok;
    }

private:
    static constexpr std::string_view taken_branch(const NodeContext& context) {
        return context.input().values[0] == 0 ? "else_branch" : "then_branch";
    }

    static constexpr bool check_branch(InferContext& context, std::string_view name) {
        const InferContext::Subgraph branch = context.subgraph(name);
        return (branch.input_count() == 0 && branch.output_count() >= context.output_count()) ||
               context.invalid("its ", name, " has ", branch.input_count(), " inputs and ", branch.output_count(),
                               " outputs; expected none and ", context.output_count());
    }

    /// Known elements fold the node away, and with it any fault of the other branch.
    static constexpr bool take_outputs(InferContext& context, const InferContext::Subgraph& branch, bool with_values) {
        for (int i = 0; i < context.output_count(); ++i) {
            TensorInfo& output = context.output(i);
            output = branch.output(i);
            if (!with_values) {
                forget_values(output);
            }
        }
        return true;
    }

    ONNXLITE_COLD static constexpr bool merge_outputs(InferContext& context, const InferContext::Subgraph& branch) {
        for (int i = 0; i < context.output_count(); ++i) {
            if (!context.has_output(i)) {
                continue;
            }
            TensorInfo& output = context.output(i);
            const TensorInfo& other = branch.output(i);
            if (output.type == DataType::Undefined) {
                output.set_type_like(other);
            } else if (other.type != DataType::Undefined && !are_same_types(output, other)) {
                return context.invalid("its branches give output ", i, " different types: ", &output, " and ", &other);
            }
            keep_common_facts(output, other);
        }
        return true;
    }
};

}  // namespace onnxlite::detail::builtin
