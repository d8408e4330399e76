// Loop.
#pragma once

#include "onnxlite/ops/control/carried_state.hpp"
#include "onnxlite/ops/shared/complete_outputs.hpp"
#include "onnxlite/ops/shared/given_numbers.hpp"

namespace onnxlite::detail::builtin {

/// As the specification says, a node without the input `cond` ignores the condition that its body gives.
struct Loop {
    static constexpr Schema schema{
        .name = "Loop",
        .inputs = "M:int64? cond:bool? v_initial:any*",
        .outputs = "v_final_and_scan_outputs:any*",
        .attributes = "body:graph!",
        .any_rank = true,
        .dynamic = true,
        .family = OpFamily::Control,
    };

    struct Replacing {};
    struct Updating {};
    using Kernels = TypeList<Replacing, Updating>;

    struct Params {
        CarriedState state;
        CarriedUpdates updates;
        int64_t turns = -1;  ///< If the stacked outputs were planned for that many.
        int turn_rank = 0;
        int condition_rank = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const InferContext::Subgraph body = context.subgraph("body");
        const CarriedPlaces places = places_of(context);
        if (!check_operands(context, body, places.count)) {
            return false;
        }
        set_counters(context, body);
        if (!CarriedInference(context, body, places).run() || !check_condition(context, body.output(0))) {
            return false;
        }
        const Dim turns = count_turns(context, body.output(0));
        bool ok = true;
        for (int i = places.count; ok && i < context.output_count(); ++i) {
            ok = infer_stacked(context, i, body.output(i + 1), 0, turns);
        }
        return ok;
    }

    static constexpr bool expand(Rewriter& rewriter) {
        const int carried = places_of(rewriter).count;
        return complete_outputs(rewriter, carried > rewriter.output_count() ? carried : rewriter.output_count());
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.state.plan(context, places_of(context));
        params.updates = CarriedUpdates(context.attributes());
        if (params.updates.size() > 0) {
            context.use_kernel<Loop, Updating>();
        }
        params.turn_rank = context.subgraph_input("body", 0).rank();
        params.condition_rank = context.subgraph_input("body", 1).rank();
        for (int i = params.state.places.count; i < context.output_count(); ++i) {
            if (context.output(i).ranked && context.output(i).dims[0].is_known()) {
                params.turns = context.output(i).dims[0].value();
            }
        }
        return !never_starts(context) || plan_without_turns(context, params.state.places.count);
    }

    template <class Kernel>
    static bool run(const Params& params, const RunContext& context) {
        int64_t most = std::numeric_limits<int64_t>::max();
        bool goes_on = true;
        if (!read_trip_count(context, most) ||
            (context.has_input(1) && !read_condition(context, context.input_view(1), goes_on))) {
            return false;
        }
        if (most <= 0 || !goes_on) {
            return params.state.pass_through(context);
        }
        const bool always = true;
        int64_t turn = 0;
        SubgraphRunner& body = context.subgraph(0);
        body.set_input(1, {DataType::Bool, &always, counter_shape(params.condition_rank)});
        for (; turn < most && goes_on; ++turn) {
            body.set_input(0, {DataType::Int64, &turn, counter_shape(params.turn_rank)});
            params.state.feed(context, body, turn == 0);
            if (!body.run() || !collect<Kernel>(params, context, body, turn) ||
                !stack_outputs(params, context, body, turn) ||
                (context.has_input(1) && !read_condition(context, body.output(0), goes_on))) {
                return false;
            }
        }
        return true;
    }

private:
    static constexpr CarriedPlaces places_of(const NodeContext& context) {
        return {context.input_count() > 2 ? context.input_count() - 2 : 0, 2, 2, 1};
    }

    static constexpr bool check_operands(InferContext& context, const InferContext::Subgraph& body, int carried) {
        if (!context.has_input(0) && !context.has_input(1)) {
            return context.invalid("it has neither a trip count nor a condition, so it would never end");
        }
        if (body.input_count() != carried + 2 || body.output_count() <= carried ||
            body.output_count() <= context.output_count()) {
            return context.invalid("its body has ", body.input_count(), " inputs and ", body.output_count(),
                                   " outputs, which does not fit ", carried, " carried values and ",
                                   context.output_count(), " outputs");
        }
        return check_one_element(context, 0, "M") && check_one_element(context, 1, "cond");
    }

    static constexpr bool check_condition(InferContext& context, const TensorInfo& condition) {
        return !context.has_input(1) || condition.type == DataType::Bool || condition.type == DataType::Undefined ||
               context.invalid("its body gives a condition of type ", condition.type);
    }

    /// The turn and the condition are scalars, unless the body declares them as lists. A turn that runs at all has
    /// a true condition.
    static constexpr void set_counters(InferContext& context, const InferContext::Subgraph& body) {
        for (int i = 0; i < 2; ++i) {
            // An output past the last is a place to write that keeps its memory, so planning does not allocate.
            TensorInfo& counter = context.output(context.output_count());
            counter.reset();
            counter.type = i == 0 ? DataType::Int64 : DataType::Bool;
            counter.set_shape(body.input(i).rank() == 1 ? Dims{1} : Dims());
            if (i == 1 && counter.carry_values()) {
                counter.values[0] = 1;
            }
            body.set_input(i, counter);
        }
    }

    static constexpr bool never_starts(const NodeContext& context) {
        const Dim most = whole_value(context.input(0));
        return (most.is_known() && most.value() <= 0) || whole_value(context.input(1)) == 0;
    }

    static constexpr bool is_true(const TensorInfo& condition) {
        return condition.is_known() && condition.values.size() == 1 && condition.values[0] != 0;
    }

    static constexpr Dim count_turns(const NodeContext& context, const TensorInfo& next_condition) {
        if (never_starts(context)) {
            return 0;
        }
        const bool never_breaks = !context.has_input(1) || (is_true(context.input(1)) && is_true(next_condition));
        return never_breaks ? whole_value(context.input(0)) : Dim::unknown();
    }

    template <class Kernel>
    static bool collect(const Params& params, const RunContext& context, const SubgraphRunner& body, int64_t turn) {
        if constexpr (std::is_same_v<Kernel, Updating>) {
            return params.state.collect<Kernel>(context, body, params.updates, turn == 0);
        } else {
            return params.state.collect(context, body);
        }
    }

    static Shape counter_shape(int rank) { return rank == 1 ? Shape{1} : Shape(); }

    static bool read_trip_count(const RunContext& context, int64_t& most) {
        if (context.has_input(0) && context.input_layout(0).count != 1) {
            return context.fail("M has the shape ", context.input_layout(0).shape, "; expected one element");
        }
        most = context.has_input(0) ? *context.input<int64_t>(0) : most;
        return true;
    }

    static bool stack_outputs(const Params& params, const RunContext& context, const SubgraphRunner& body,
                              int64_t turn) {
        for (int i = params.state.places.count; i < context.output_count(); ++i) {
            const TensorView item = body.output(i + 1);
            const Shape& stacked = context.output_layout(i).shape;
            if (turn > 0 && !check_same_on_each_turn(context, i, with_axis_removed(stacked, 0), item.shape())) {
                return false;
            }
            const bool has_room = turn > 0 && turn < stacked[0];
            const int64_t turns = params.turns > turn ? params.turns : turn + 1;
            if (!has_room && !context.resize_output(i, with_axis_inserted(item.shape(), 0, turns))) {
                return false;
            }
            const auto bytes = static_cast<int64_t>(item.size_bytes());
            copy_bytes(context.output(i) + turn * bytes, item.data(), bytes);
        }
        return true;
    }
};

}  // namespace onnxlite::detail::builtin
