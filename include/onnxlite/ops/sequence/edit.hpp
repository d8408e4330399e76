// Operators that make, edit and read sequences.
#pragma once

#include "onnxlite/ops/sequence/items.hpp"
#include "onnxlite/ops/sequence/shortcuts.hpp"
#include "onnxlite/ops/shared/given_indices.hpp"

namespace onnxlite::detail {

/// Reads the position in an input, which may count from the back and may be at most `last`. Without one, it is `last`.
ONNXLITE_NOINLINE inline bool read_sequence_position(const RunContext& context, int input, int64_t last,
                                                     int64_t& position) {
    const int64_t length = context.input_layout().count;
    int64_t given = last;
    if (context.has_input(input)) {
        const Layout& layout = context.input_layout(input);
        if (layout.count != 1) {
            return context.fail("the position has the shape ", layout.shape, "; expected a scalar");
        }
        given = GivenIndices(context, input)[0];
    }
    position = given < 0 ? given + length : given;
    return (position >= 0 && position <= last) ||
           context.fail("the position ", given, " is out of range for a sequence of ", length, " tensors");
}

inline void copy_item_views(TensorView* to, const TensorView* from, int64_t count) {
    copy_bytes(to, from, static_cast<size_t>(count) * sizeof(TensorView));
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct SequenceEmpty {
    static constexpr Schema schema{
        .name = "SequenceEmpty",
        .since = 11,
        .outputs = "output:sequence",
        .attributes = "dtype:int",
        .dynamic = true,
        .family = OpFamily::Control,
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const int64_t number = context.attributes().integer("dtype", static_cast<int>(DataType::Float));
        context.output().item = type_from_number(number);
        return context.output().item != DataType::Undefined || context.invalid("dtype ", number, " is not a type");
    }

    template <class = void>
    static bool run(const Params&, const RunContext& context) {
        return context.resize_output(0, {0});
    }
};

struct SequenceConstruct {
    static constexpr Schema schema{
        .name = "SequenceConstruct",
        .since = 11,
        .inputs = "inputs:T*",
        .outputs = "output_sequence:sequence",
        .types = {types::tensors},
        .any_rank = true,
        .dynamic = true,
        .needs_heap = true,
        .family = OpFamily::Control,
    };

    struct Params {};

    static constexpr bool infer(InferContext& context) {
        set_item_type(context.output(), context.input());
        return context.input_count() > 0 || context.invalid("it has no inputs");
    }

    template <class = void>
    static bool run(const Params&, const RunContext& context) {
        bool ok = context.resize_output(0, {context.input_count()});
        for (int i = 0; ok && i < context.input_count(); ++i) {
            ok = keep_item(context, context.input_view(i), context.output<TensorView>()[i]);
        }
        return ok;
    }
};

struct SequenceInsert {
    static constexpr Schema schema{
        .name = "SequenceInsert",
        .since = 11,
        .inputs = "input_sequence:sequence tensor:tensor position:index?",
        .outputs = "output_sequence:sequence",
        .any_rank = true,
        .dynamic = true,
        .needs_heap = true,
        .family = OpFamily::Control,
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const DataType held = context.input(0).item;
        set_item_type(context.output(), context.input(1));
        return held == context.input(1).type || held == DataType::Undefined ||
               context.invalid("it cannot insert ", context.input(1).type, " into a sequence of ", held);
    }

    template <class = void>
    static bool run(const Params&, const RunContext& context) {
        const int64_t length = context.input_layout().count;
        int64_t position = 0;
        if (!read_sequence_position(context, 2, length, position) || !context.resize_output(0, {length + 1})) {
            return false;
        }
        const auto* from = context.input<TensorView>();
        auto* to = context.output<TensorView>();
        copy_item_views(to, from, position);
        copy_item_views(to + position + 1, from + position, length - position);
        return keep_item(context, context.input_view(1), to[position]);
    }
};

struct SequenceErase {
    static constexpr Schema schema{
        .name = "SequenceErase",
        .since = 11,
        .inputs = "input_sequence:sequence position:index?",
        .outputs = "output_sequence:sequence",
        .any_rank = true,
        .dynamic = true,
        .family = OpFamily::Control,
    };

    struct Params {};

    static constexpr bool infer(InferContext& context) {
        context.output().set_type_like(context.input());
        return true;
    }

    template <class = void>
    static bool run(const Params&, const RunContext& context) {
        const int64_t last = context.input_layout().count - 1;
        int64_t position = 0;
        if (!read_sequence_position(context, 1, last, position) || !context.resize_output(0, {last})) {
            return false;
        }
        const auto* from = context.input<TensorView>();
        auto* to = context.output<TensorView>();
        copy_item_views(to, from, position);
        copy_item_views(to + position, from + position + 1, last - position);
        return true;
    }
};

struct SequenceAt {
    static constexpr Schema schema{
        .name = "SequenceAt",
        .since = 11,
        .inputs = "input_sequence:sequence position:index",
        .outputs = "tensor:any",
        .any_rank = true,
        .dynamic = true,
        .family = OpFamily::Control,
    };

    using Companions = OpSet<Gather, Slice>;

    struct Params {};

    static constexpr bool infer(InferContext& context) {
        describe_item(context.output(), context.input());
        return true;
    }

    static constexpr bool expand(Rewriter& rewriter) { return read_item_directly(rewriter); }

    template <class = void>
    static bool run(const Params&, const RunContext& context) {
        int64_t position = 0;
        return read_sequence_position(context, 1, context.input_layout().count - 1, position) &&
               output_item(context, context.input<TensorView>()[position]);
    }
};

struct SequenceLength {
    static constexpr Schema schema{
        .name = "SequenceLength",
        .since = 11,
        .inputs = "input_sequence:sequence",
        .outputs = "length:int64",
        .any_rank = true,
        .dynamic = true,
        .family = OpFamily::Control,
    };

    struct Params {};

    static constexpr bool infer(InferContext& context) {
        context.output().set_rank(0);
        return true;
    }

    template <class = void>
    static void run(const Params&, const RunContext& context) {
        *context.output<int64_t>() = context.input_layout().count;
    }
};

}  // namespace onnxlite::detail::builtin
