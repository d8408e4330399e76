// Operators on optional values.
#pragma once

#include "onnxlite/ops/sequence/items.hpp"

namespace onnxlite::detail::builtin {

struct Optional {
    static constexpr Schema schema{
        .name = "Optional",
        .since = 15,
        .inputs = "input:T?",
        .outputs = "output:optional",
        .attributes = "type:type",
        .types = {types::tensors | DataType::Sequence},
        .any_rank = true,
        .dynamic = true,
        .needs_heap = true,
        .family = OpFamily::Control,
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        if (context.has_input(0)) {
            set_item_type(context.output(), context.input());
        } else if (const Attribute* type = context.attributes().find("type")) {
            set_item_type(context.output(), info_from_type(type->tp));
        }
        return schema.types[0].contains(context.output().item) ||
               context.invalid("it needs an input, or the type of a tensor or a sequence");
    }

    template <class = void>
    static bool run(const Params&, const RunContext& context) {
        if (!context.has_input(0)) {
            return context.resize_output(0, {0});
        }
        return context.resize_output(0, {1}) && keep_item(context, context.input_view(), *context.output<TensorView>());
    }
};

struct OptionalHasElement {
    static constexpr Schema schema{
        .name = "OptionalHasElement",
        .since = 15,
        .inputs = "input:any?",
        .outputs = "output:bool",
        .any_rank = true,
        .family = OpFamily::Control,
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_rank(0);
        if (context.input().type != DataType::Optional && context.output().carry_values()) {
            context.output().values[0] = context.has_input(0) ? 1 : 0;
        }
        return true;
    }

    template <class = void>
    static void run(const Params&, const RunContext& context) {
        const Layout& input = context.input_layout();
        *context.output<bool>() = context.has_input(0) && (input.type != DataType::Optional || input.count > 0);
    }
};

struct OptionalGetElement {
    static constexpr Schema schema{
        .name = "OptionalGetElement",
        .since = 15,
        .inputs = "input:any",
        .outputs = "output:any",
        .any_rank = true,
        .dynamic = true,
        .family = OpFamily::Control,
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        if (context.input().type == DataType::Optional) {
            describe_item(context.output(), context.input());
        } else {
            context.output() = context.input();
        }
        return true;
    }

    static constexpr bool expand(Rewriter& rewriter) {
        return rewriter.input().type != DataType::Optional && rewriter.replace(rewriter.out(), rewriter.in());
    }

    template <class = void>
    static bool run(const Params&, const RunContext& context) {
        const std::span<const TensorView> items = input_items(context);
        return items.empty() ? context.fail("the optional is empty") : output_item(context, items[0]);
    }
};

}  // namespace onnxlite::detail::builtin
