// Scan. Opset 8 is in batched_scan.hpp.
#pragma once

#include "onnxlite/ops/control/batched_scan.hpp"
#include "onnxlite/ops/shared/complete_outputs.hpp"
#include "onnxlite/ops/shared/strided_move.hpp"

namespace onnxlite::detail::builtin {

struct Scan {
    static constexpr Schema schema{
        .name = "Scan",
        .since = 8,
        .inputs = "first:any? initial_state_and_scan_inputs:any*",
        .outputs = "final_state_and_scan_outputs:any*",
        .attributes =
            "body:graph! num_scan_inputs:int! directions:ints@-8 scan_input_axes:ints@9- "
            "scan_input_directions:ints@9- scan_output_axes:ints@9- scan_output_directions:ints@9-",
        .any_rank = true,
        .dynamic = true,
        .family = OpFamily::Control,
    };

    struct Params {
        CarriedState state;
        ScanOrders inputs;
        ScanOrders outputs;
        int64_t turns = 0;
        int64_t slices = 0;  ///< Scratch for the slices that are not contiguous, one after the other.
    };

    struct Plain {};
    struct Batched {};
    using Kernels = TypeList<Plain, Batched>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const InferContext::Subgraph body = context.subgraph("body");
        if (!check_operands(context, body)) {
            return false;
        }
        const CarriedPlaces places = places_of(context);
        if (context.version() < 9) {
            return BatchedScan::infer(context, body, places.count);
        }
        Dim turns = Dim::unknown();
        bool ok = true;
        for (int i = places.count; ok && i < context.input_count(); ++i) {
            ok = infer_slice(context, body, i, listed(context, "scan_input_axes", i - places.count), turns);
        }
        ok = ok && CarriedInference(context, body, places).run();
        for (int i = places.count; ok && i < context.output_count(); ++i) {
            ok =
                infer_stacked(context, i, body.output(i), listed(context, "scan_output_axes", i - places.count), turns);
        }
        return ok;
    }

    static constexpr bool expand(Rewriter& rewriter) {
        return complete_outputs(rewriter, std::max(places_of(rewriter).count, rewriter.output_count()));
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Attributes& attributes = context.attributes();
        const CarriedPlaces places = places_of(context);
        params.state.plan(context, places);
        if (context.version() < 9) {
            context.use_kernel<Scan, Batched>();
            params.inputs.read({}, attributes.ints("directions"));
            // Every sequence may have the length 0.
            return plan_without_turns(context, 0) && BatchedScan::check_sizes(context, places.count);
        }
        params.inputs.read(attributes.ints("scan_input_axes"), attributes.ints("scan_input_directions"));
        params.outputs.read(attributes.ints("scan_output_axes"), attributes.ints("scan_output_directions"));
        Dim turns = Dim::unknown();
        Dim bytes = 0;
        for (int i = places.count; i < context.input_count(); ++i) {
            const TensorInfo& input = context.input(i);
            int axis = 0;
            if (!merge_turns(context, i, params.inputs[i - places.count].axis, axis, turns)) {
                return false;
            }
            const int64_t count = axis == 0 ? 0 : with_axis_removed(input.shape(), axis).count();
            bytes = bytes + round_up(count * bytes_per_element(input.type), slice_alignment);
        }
        params.turns = turns.value();
        params.slices = context.add_scratch(bytes);
        return params.turns > 0 || plan_without_turns(context, places.count);
    }

    template <class Kernel>
    static bool run(const Params& params, const RunContext& context) {
        if constexpr (std::is_same_v<Kernel, Batched>) {
            return BatchedScan(context, params.state.places.count, params.inputs).run();
        } else {
            SubgraphRunner& body = context.subgraph(0);
            bool ok = params.turns > 0 || params.state.pass_through(context);
            for (int64_t turn = 0; ok && turn < params.turns; ++turn) {
                params.state.feed(context, body, turn == 0);
                feed_slices(params, context, body, turn);
                ok = body.run() && params.state.collect(context, body) && stack_outputs(params, context, body, turn);
            }
            return ok;
        }
    }

private:
    static constexpr int64_t slice_alignment = 16;

    static constexpr CarriedPlaces places_of(const NodeContext& context) {
        const int first = context.version() < 9 ? 1 : 0;
        const auto scanned = static_cast<int>(context.attributes().integer("num_scan_inputs"));
        return {context.input_count() - first - scanned, first, 0, 0};
    }

    static constexpr int64_t listed(const NodeContext& context, std::string_view name, int index) {
        const std::span<const int64_t> items = context.attributes().ints(name);
        return items.empty() ? 0 : items[static_cast<size_t>(index)];
    }

    ONNXLITE_COLD static constexpr bool check_operands(InferContext& context, const InferContext::Subgraph& body) {
        const int given = context.input_count() - (context.version() < 9 ? 1 : 0);
        const int64_t scanned = context.attributes().integer("num_scan_inputs");
        if (scanned < 1 || scanned > given || (context.version() >= 9 && !context.has_input(0))) {
            return context.invalid("num_scan_inputs is ", scanned, ", but it has ", given, " inputs");
        }
        const int64_t stacked = body.output_count() - (given - scanned);
        if (body.input_count() != given || stacked < 0 || body.output_count() < context.output_count()) {
            return context.invalid("its body has ", body.input_count(), " inputs and ", body.output_count(),
                                   " outputs; expected ", given, " and ", context.output_count());
        }
        return ScanOrders::check(context, "directions", scanned, 0, 1) &&
               ScanOrders::check(context, "scan_input_directions", scanned, 0, 1) &&
               ScanOrders::check(context, "scan_output_directions", stacked, 0, 1) &&
               ScanOrders::check(context, "scan_input_axes", scanned, -max_rank, max_rank) &&
               ScanOrders::check(context, "scan_output_axes", stacked, -max_rank, max_rank);
    }

    /// Every scanned input has to be as long as the others.
    static constexpr bool merge_turns(const NodeContext& context, int index, int64_t given_axis, int& axis,
                                      Dim& turns) {
        const TensorInfo& input = context.input(index);
        if (!context.resolve_axis(given_axis, input.rank(), axis)) {
            return false;
        }
        if (differ(turns, input.dims[axis])) {
            return context.fail("its scan inputs have the lengths ", turns, " and ", input.dims[axis]);
        }
        turns = better_known(turns, input.dims[axis]);
        return true;
    }

    static constexpr bool infer_slice(InferContext& context, const InferContext::Subgraph& body, int index,
                                      int64_t given_axis, Dim& turns) {
        const TensorInfo& input = context.input(index);
        if (is_container(input.type)) {
            return context.invalid("it cannot scan a value of type ", input.type);
        }
        TensorInfo slice;
        slice.type = input.type;
        int axis = 0;
        if (input.ranked && !merge_turns(context, index, given_axis, axis, turns)) {
            return false;
        }
        if (input.ranked) {
            slice.set_shape(with_axis_removed(input.dims, axis));
        }
        body.set_input(index, slice);
        return true;
    }

    static void feed_slices(const Params& params, const RunContext& context, SubgraphRunner& body, int64_t turn) {
        std::byte* scratch = context.scratch(params.slices);
        const int carried = params.state.places.count;
        for (int i = carried; i < context.input_count(); ++i) {
            const Layout& layout = context.input_layout(i);
            const ScanOrder order = params.inputs[i - carried];
            const int axis = order.axis < 0 ? order.axis + layout.shape.rank() : order.axis;
            const int64_t bytes = layout.shape.count(axis + 1) * bytes_per_element(layout.type);
            const std::byte* slice = context.input(i) + order.position(turn, params.turns) * bytes;
            if (axis > 0) {
                const int64_t rows = layout.shape.count(0, axis);
                copy_rows(context.workers(), scratch, slice, {rows, params.turns * bytes, bytes}, bytes);
                slice = std::exchange(scratch, scratch + round_up(rows * bytes, slice_alignment));
            }
            body.set_input(i, {layout.type, slice, with_axis_removed(layout.shape, axis)});
        }
    }

    static bool stack_outputs(const Params& params, const RunContext& context, const SubgraphRunner& body,
                              int64_t turn) {
        const int carried = params.state.places.count;
        for (int i = carried; i < context.output_count(); ++i) {
            const TensorView item = body.output(i);
            const ScanOrder order = params.outputs[i - carried];
            const int axis = order.axis < 0 ? order.axis + item.shape().rank() + 1 : order.axis;
            if (axis < 0 || axis > item.shape().rank()) {
                return context.fail("axis ", int{order.axis}, " is out of range for its output ", i);
            }
            const Shape stacked = with_axis_inserted(item.shape(), axis, params.turns);
            if (!(turn == 0 ? context.resize_output(i, stacked)
                            : check_same_on_each_turn(context, i, context.output_layout(i).shape, stacked))) {
                return false;
            }
            const int64_t bytes = item.shape().count(axis) * bytes_per_element(item.type());
            copy_rows(context.workers(), context.output(i) + order.position(turn, params.turns) * bytes,
                      static_cast<const std::byte*>(item.data()),
                      {item.shape().count(0, axis), bytes, params.turns * bytes}, bytes);
        }
        return true;
    }
};

}  // namespace onnxlite::detail::builtin
