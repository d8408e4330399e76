// From one tensor to a sequence, and back.
#pragma once

#include "onnxlite/ops/sequence/items.hpp"
#include "onnxlite/ops/sequence/shortcuts.hpp"
#include "onnxlite/ops/shared/given_indices.hpp"

namespace onnxlite::detail::builtin {

struct SplitToSequence {
    static constexpr Schema schema{
        .name = "SplitToSequence",
        .since = 11,
        .inputs = "input:T split:index?",
        .outputs = "output_sequence:sequence",
        .attributes = "axis:int keepdims:int",
        .types = {types::tensors},
        .any_rank = true,
        .dynamic = true,
        .needs_heap = true,
        .family = OpFamily::Control,
    };

    struct Params {
        int axis = 0;
        bool keeps_axis = true;
    };

    static constexpr bool read(const NodeContext& context, Params& params) {
        params.keeps_axis = context.has_input(1) || context.attributes().flag("keepdims", true);
        return context.resolve_axis(context.attributes().integer("axis"), context.input().rank(), params.axis);
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        set_item_type(context.output(), context.input());
        if (context.input(1).rank() > 1) {
            return context.fail("split is ", &context.input(1), "; expected a scalar or a list");
        }
        Params params;
        return !context.input().ranked || read(context, params);
    }

    static constexpr bool plan(PlanContext& context, Params& params) { return read(context, params); }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const int64_t size = context.input_layout().shape[params.axis];
        const bool is_list = context.has_input(1) && context.input_layout(1).shape.rank() == 1;
        const int64_t step = context.has_input(1) && !is_list ? split_at(context, 0) : 1;
        if (step <= 0) {
            return context.fail("split is ", step, "; expected a positive size");
        }
        const int64_t parts = is_list ? context.input_layout(1).count : size / step + (size % step != 0 ? 1 : 0);
        std::byte* memory = context.keep(context.input_view().size_bytes());
        if (memory == nullptr || !context.resize_output(0, {parts})) {
            return false;
        }
        int64_t start = 0;
        for (int64_t part = 0; part < parts; ++part) {
            const int64_t rest = size - start;
            const int64_t length = is_list ? split_at(context, part) : (step < rest ? step : rest);
            if (length < 0 || length > rest) {
                return context.fail("part ", part, " has the size ", length, ", and ", rest, " of the axis is left");
            }
            TensorView& item = context.output<TensorView>()[part];
            item = cut(params, context.input_view(), start, length, memory);
            memory += item.size_bytes();
            start += length;
        }
        return start == size || context.fail("the parts add up to ", start, ", and the axis has the size ", size);
    }

private:
    static int64_t split_at(const RunContext& context, int64_t index) { return GivenIndices(context, 1)[index]; }

    static TensorView cut(const Params& params, const TensorView& whole, int64_t start, int64_t length, std::byte* to) {
        const Shape& shape = whole.shape();
        const int64_t inner = shape.count(params.axis + 1) * static_cast<int64_t>(element_size(whole.type()));
        const int64_t rows = length * inner > 0 ? shape.count(0, params.axis) : 0;
        const auto* from = static_cast<const std::byte*>(whole.data());
        for (int64_t row = 0; row < rows; ++row) {
            copy_bytes(to + row * length * inner, from + (row * shape[params.axis] + start) * inner, length * inner);
        }
        Shape part;
        for (int axis = 0; axis < shape.rank(); ++axis) {
            if (axis != params.axis || params.keeps_axis) {
                part.push_back(axis == params.axis ? length : shape[axis]);
            }
        }
        return {whole.type(), to, part};
    }
};

struct ConcatFromSequence {
    static constexpr Schema schema{
        .name = "ConcatFromSequence",
        .since = 11,
        .inputs = "input_sequence:sequence",
        .outputs = "concat_result:tensor",
        .attributes = "axis:int! new_axis:int",
        .any_rank = true,
        .dynamic = true,
        .family = OpFamily::Control,
    };

    using Companions = OpSet<Concat, Unsqueeze>;

    struct Params {
        int64_t axis = 0;
        bool stacks = false;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        describe_item(context.output(), context.input());
        return !is_container(context.input().item) || context.invalid("its sequence does not hold tensors");
    }

    static constexpr bool expand(Rewriter& rewriter) { return join_items_directly(rewriter); }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = {context.attributes().integer("axis"), context.attributes().flag("new_axis")};
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const std::span<const TensorView> items = input_items(context);
        if (items.empty()) {
            return context.fail("the sequence is empty");
        }
        const int rank = items[0].shape().rank() + (params.stacks ? 1 : 0);
        if (params.axis < -rank || params.axis >= rank || rank > max_rank) {
            return context.fail("axis ", params.axis, " is out of range for ", rank, " dimensions");
        }
        const int axis = static_cast<int>(params.axis < 0 ? params.axis + rank : params.axis);
        Shape shape;
        if (!join_shapes(context, axis, params.stacks, shape) || !context.resize_output(0, shape)) {
            return false;
        }
        const auto rows = static_cast<size_t>(shape.count() > 0 ? shape.count(0, axis) : 0);
        std::byte* to = context.output();
        for (size_t row = 0; row < rows; ++row) {
            for (const TensorView& item : items) {
                const size_t bytes = item.size_bytes() / rows;
                copy_bytes(to, static_cast<const std::byte*>(item.data()) + row * bytes, bytes);
                to += bytes;
            }
        }
        return true;
    }

private:
    static bool join_shapes(const RunContext& context, int axis, bool stacks, Shape& joined) {
        const std::span<const TensorView> items = input_items(context);
        const Shape& first = items[0].shape();
        int64_t total = 0;
        for (const TensorView& item : items) {
            Shape comparable = item.shape();
            if (!stacks && comparable.rank() == first.rank()) {
                comparable[axis] = first[axis];
            }
            if (!(comparable == first)) {
                return context.fail("tensors of the shapes ", first, " and ", item.shape(), " cannot be joined");
            }
            // A total that is too large stops growing, and is refused with the shape.
            total += total > max_elements ? 0 : stacks ? 1 : item.shape()[axis];
        }
        for (int at = 0; at < first.rank() + (stacks ? 1 : 0); ++at) {
            joined.push_back(at == axis ? total : first[stacks && at > axis ? at - 1 : at]);
        }
        return true;
    }
};

}  // namespace onnxlite::detail::builtin
