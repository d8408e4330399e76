// Pad and CenterCropPad. A negative pad crops, and that happens first.
#pragma once

#include "onnxlite/ops/loops/pad.hpp"
#include "onnxlite/ops/shared/given_numbers.hpp"
#include "onnxlite/ops/shared/strided_move.hpp"

namespace onnxlite::detail {

struct PaddedCopy {
    using Params = Padding;

    template <class = void>
    static void run(const Params& padding, const RunContext& context) {
        // All zeros is the number 0, false and the empty string.
        static constexpr std::byte zero[sizeof(std::string_view) < 16 ? 16 : sizeof(std::string_view)] = {};
        const bool has_value = context.has_input(2) && context.input_layout(2).count > 0;
        pad_tensor(context.workers(), context.output(), context.input(), has_value ? context.input(2) : zero, padding);
    }

protected:
    /// `before` has the leading pad of each axis.
    ONNXLITE_COLD static constexpr bool plan_padding(PlanContext& context, const Shape& before, Params& padding) {
        const Shape from = context.input_shape();
        const Shape to = context.output_shape();
        padding.element_bytes = bytes_per_element(context.input().type);
        const Shape strides = byte_strides(from, padding.element_bytes);
        for (int axis = 0; axis < from.rank(); ++axis) {
            padding.add_axis(from[axis], to[axis], before[axis], strides[axis]);
        }
        padding.finish();
        if (padding.axes.empty()) {
            context.set_view(0, 0, 0);
        }
        return !padding.keeps_nothing || padding.mode == PadMode::Constant ||
               context.fail("nothing of ", from, " is left to pad with");
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Pad : PaddedCopy {
    static constexpr Schema schema{
        .name = "Pad",
        .inputs = "data:T pads:int64? constant_value:T? axes:index?",
        .outputs = "output:T",
        .attributes = "mode:string pads:ints@2-10 paddings:ints@-1 value:float@-10",
        .types = {types::tensors},
        .family = OpFamily::Movement,
    };

    /// The pads before and after each axis of a ranked input, or a refusal.
    ONNXLITE_COLD static constexpr bool read_pads(const NodeContext& context, Dims& before, Dims& after) {
        const int rank = context.input().rank();
        const IntList pads = context.int_list(1, pads_name(context));
        const IntList given_axes = context.int_list(3);
        if (!pads.is_present()) {
            return context.invalid("it has no pads");
        }
        before.resize(rank, given_axes.is_known() ? Dim(0) : Dim::unknown());
        after = before;
        Shape axes;
        if (!given_axes.is_known()) {
            return true;
        }
        if (!resolve_axes_or_first(context, given_axes, rank, rank, axes)) {
            return false;
        }
        if (pads.size() >= 0 && pads.size() != 2 * int64_t{axes.size()}) {
            return context.fail("it has ", pads.size(), " pads for ", axes.size(), " axes");
        }
        for (int64_t i = 0; i < pads.size() || i < 2 * int64_t{axes.size()}; ++i) {
            if (pads[i].is_known() && (pads[i].value() > max_elements || pads[i].value() < -max_elements)) {
                return context.fail("it has the pad ", pads[i]);
            }
            (i < axes.size() ? before : after)[axes[i % axes.size()]] = pads[i];
        }
        return true;
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const std::string_view mode = context.attributes().text("mode", "constant");
        if (mode != "constant" && mode_of(mode) == PadMode::Constant) {
            return context.invalid("mode cannot be ", Quoted{mode});
        }
        Dims before;
        Dims after;
        if (!read_pads(context, before, after) ||
            (context.input(2).count() != 0 && !check_one_element(context, 2, "constant_value"))) {
            return false;
        }
        TensorInfo& output = context.output();
        output.set_shape(context.input().dims);
        for (int axis = 0; axis < output.rank(); ++axis) {
            output.dims[axis] = output.dims[axis] + (before[axis] + after[axis]);
        }
        pad_values(context, before[0], mode == "constant");
        return true;
    }

    /// Gives the attributes of opsets before 11 as inputs.
    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        if (rewriter.has_input(1)) {
            return false;
        }
        const Attributes& attributes = rewriter.attributes();
        const DataType type = rewriter.input().type;
        const float value = attributes.real("value");
        const bool is_zero = std::bit_cast<uint32_t>(value) == 0;
        if (!is_zero && !is_real(type) && !(is_integer(type) && value > -0x1p62F && value < 0x1p62F)) {
            return rewriter.invalid("its value does not suit the type ", type);
        }
        const ValueId pads = rewriter.ints(attributes.ints(pads_name(rewriter)));
        const ValueId filler = is_zero ? none : rewriter.number(type, static_cast<double>(value));
        return rewriter.replace(rewriter.out(), rewriter.add("Pad", {rewriter.in(), pads, filler},
                                                             {{"mode", attributes.text("mode", "constant")}}));
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& padding) {
        Dims before;
        Dims after;
        read_pads(context, before, after);
        Shape leading;
        for (const Dim pad : before) {
            leading.push_back(pad.value());
        }
        padding.mode = mode_of(context.attributes().text("mode"));
        return plan_padding(context, leading, padding);
    }

private:
    static constexpr std::string_view pads_name(const NodeContext& context) {
        return context.version() == 1 && context.attributes().has("paddings") ? "paddings" : "pads";
    }

    static constexpr PadMode mode_of(std::string_view mode) {
        if (mode == "reflect") {
            return PadMode::Reflect;
        }
        return mode == "edge" ? PadMode::Edge : (mode == "wrap" ? PadMode::Wrap : PadMode::Constant);
    }

    /// Exporters pad lists of sizes.
    static constexpr void pad_values(InferContext& context, Dim before, bool is_constant) {
        const TensorInfo& data = context.input();
        TensorInfo& output = context.output();
        if (!data.has_values || data.rank() != 1 || !is_integer(data.type) || !is_constant || !context.has_input(1) ||
            !output.carry_values()) {
            return;
        }
        const Dim filler = context.has_input(2) ? whole_value(context.input(2)) : Dim(0);
        for (int64_t i = 0; i < output.dims[0].value(); ++i) {
            const int64_t at = i - before.value();
            output.values[i] = at >= 0 && at < data.dims[0].value() ? data.values[at] : filler;
        }
    }
};

struct CenterCropPad : PaddedCopy {
    static constexpr Schema schema{
        .name = "CenterCropPad",
        .since = 18,
        .inputs = "input_data:T shape:index",
        .outputs = "output_data:T",
        .attributes = "axes:ints",
        .types = {types::tensors},
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        const IntList sizes = context.int_list(1);
        Shape axes;
        if (!resolve_axes_or_first(context, context.int_list(2, "axes"), data.rank(), data.rank(), axes)) {
            return false;
        }
        if (sizes.size() >= 0 && sizes.size() != axes.size()) {
            return context.fail("it has ", sizes.size(), " sizes for ", axes.size(), " axes");
        }
        context.output().set_shape(data.dims);
        int index = 0;
        for (const int64_t axis : axes) {
            context.output().dims[axis] = sizes[index++];
        }
        return true;
    }

    /// Of an odd difference, the larger half is at the end, whether it is cropped or padded.
    static constexpr bool plan(PlanContext& context, Params& padding) {
        Shape before = context.output_shape();
        for (int axis = 0; axis < before.rank(); ++axis) {
            before[axis] = (before[axis] - context.input().dims[axis].value()) / 2;
        }
        return plan_padding(context, before, padding);
    }
};

}  // namespace onnxlite::detail::builtin
