// The values that Loop and Scan carry from one turn of their body to the next.
#pragma once

#include "onnxlite/ops/control/carried_updates.hpp"
#include "onnxlite/ops/shared/given_numbers.hpp"

namespace onnxlite::detail {

/// Where the carried values start among each kind of operand. They are the node's first outputs.
struct CarriedPlaces {
    int count = 0;
    int node_input = 0;
    int body_input = 0;
    int body_output = 0;
};

/// Finds what holds for the carried values on every turn: it assumes that they keep their first shapes, and gives up
/// each size that the body then changes.
class CarriedInference {
public:
    constexpr CarriedInference(InferContext& context, const InferContext::Subgraph& body, const CarriedPlaces& places)
        : context_(context), body_(body), places_(places), updates_(context.attributes()) {}

    /// The body's other inputs must be set. Afterwards the body is inferred, and so are the node's first outputs.
    ONNXLITE_COLD constexpr bool run() {
        int rounds_left = context_.may_speculate() ? max_rounds : 0;
        assume_first_values(rounds_left > 0);
        while (true) {
            if (!body_.infer()) {
                return false;
            }
            if (!relax()) {
                return set_outputs();
            }
            if (--rounds_left <= 0) {
                assume_first_values(false);
            }
        }
    }

private:
    static constexpr int max_rounds = 3;

    constexpr const TensorInfo& first(int i) const { return context_.input(places_.node_input + i); }
    constexpr const TensorInfo& assumed(int i) const { return body_.input(places_.body_input + i); }
    constexpr const TensorInfo& next(int i) const { return body_.output(places_.body_output + i); }

    ONNXLITE_COLD constexpr void assume_first_values(bool with_shapes) const {
        for (int i = 0; i < places_.count; ++i) {
            TensorInfo info;
            info.set_type_like(first(i));
            if (is_container(info.type)) {
                info.set_rank(1);
            } else if (with_shapes) {
                info.set_shape_like(first(i));
            }
            body_.set_input(places_.body_input + i, info);
        }
    }

    /// What is still assumed of the first value. The sizes that were given up have symbols of their own by now.
    constexpr TensorInfo kept_facts(int i) const {
        TensorInfo info;
        info.set_type_like(first(i));
        info.set_shape_like(assumed(i));
        keep_common_facts(info, first(i));
        return info;
    }

    static constexpr int count_facts(const TensorInfo& info) {
        int count = info.ranked ? 1 : 0;
        for (const Dim dim : info.dims) {
            count += dim.is_unknown() ? 0 : 1;
        }
        return count;
    }

    /// Returns whether it gave anything up.
    constexpr bool relax() const {
        bool has_relaxed = false;
        for (int i = 0; i < places_.count; ++i) {
            TensorInfo info = kept_facts(i);
            const int facts = count_facts(info);
            const CarriedUpdate update = updates_.of(i);
            if (update.kind != CarriedUpdate::Kind::Scatter) {
                keep_common_facts(info, next(i));
            }
            if (update.kind == CarriedUpdate::Kind::Concat && update.argument < info.rank()) {
                info.dims[update.argument] = Dim::unknown();
            }
            if (count_facts(info) < facts && !is_container(info.type)) {
                body_.set_input(places_.body_input + i, info);
                has_relaxed = true;
            }
        }
        return has_relaxed;
    }

    /// A body may take an optional and give back what it would hold.
    ONNXLITE_COLD constexpr bool set_outputs() const {
        for (int i = 0; i < places_.count; ++i) {
            const bool is_unwrapped = first(i).type == DataType::Optional && first(i).item == next(i).type;
            const bool is_whole = !is_unwrapped && updates_.of(i).kind == CarriedUpdate::Kind::Replace;
            if (is_whole && next(i).type != DataType::Undefined && !are_same_types(first(i), next(i))) {
                return context_.invalid("its body turns the carried value ", i, " from ", &first(i), " into ",
                                        &next(i));
            }
            TensorInfo& output = context_.output(i);
            if (is_unwrapped) {
                output.set_type_like(next(i));
            } else {
                output.set_type_like(first(i));
                output.set_shape_like(kept_facts(i));
            }
        }
        return true;
    }

    InferContext& context_;
    const InferContext::Subgraph& body_;
    CarriedPlaces places_;
    CarriedUpdates updates_;
};

/// Between turns the values lie in the node's outputs.
struct CarriedState {
    CarriedPlaces places;
    int64_t optionals = 0;  ///< Scratch for the one item of each optional that the body gives back unwrapped.

    constexpr void plan(PlanContext& context, const CarriedPlaces& given) {
        places = given;
        for (int i = places.count - 1; i >= 0; --i) {
            if (context.input(places.node_input + i).type != context.output(i).type) {
                optionals = context.add_scratch<TensorView>(i + 1);
                return;
            }
        }
    }

    void feed(const RunContext& context, SubgraphRunner& body, bool is_first_turn) const {
        for (int i = 0; i < places.count; ++i) {
            if (is_first_turn) {
                body.set_input(places.body_input + i, context.input_view(places.node_input + i));
            } else if (is_unwrapped(context, i)) {
                const auto* item = new (context.scratch<TensorView>(optionals) + i) TensorView(context.output_view(i));
                body.set_input(places.body_input + i, {DataType::Optional, item, {1}});
            } else {
                body.set_input(places.body_input + i, context.output_view(i));
            }
        }
    }

    bool collect(const RunContext& context, const SubgraphRunner& body) const {
        bool ok = true;
        for (int i = 0; ok && i < places.count; ++i) {
            ok = store_output(context, i, body.output(places.body_output + i));
        }
        return ok;
    }

    /// The same where the body gives only a change to some values, which start as copies of the inputs.
    template <class Unused>
    bool collect(const RunContext& context, const SubgraphRunner& body, const CarriedUpdates& updates,
                 bool is_first_turn) const {
        bool ok = true;
        for (int i = 0; ok && i < places.count; ++i) {
            const CarriedUpdate update = updates.of(i);
            const TensorView given = body.output(places.body_output + i);
            if (update.kind == CarriedUpdate::Kind::Replace) {
                ok = store_output(context, i, given);
            } else {
                ok = (!is_first_turn || store_output(context, i, context.input_view(places.node_input + i))) &&
                     CarriedUpdater<Unused>(context, i).apply(update, given, body);
            }
        }
        return ok;
    }

    /// For a body that never ran.
    bool pass_through(const RunContext& context) const {
        for (int i = 0; i < places.count; ++i) {
            const TensorView first = context.input_view(places.node_input + i);
            if (is_unwrapped(context, i) && first.size() == 0) {
                return context.fail("the carried value ", i, " is an empty optional, and no turn has replaced it");
            }
            const auto* item = static_cast<const TensorView*>(first.data());
            if (!store_output(context, i, is_unwrapped(context, i) ? *item : first)) {
                return false;
            }
        }
        return true;
    }

private:
    bool is_unwrapped(const RunContext& context, int i) const {
        return context.input_layout(places.node_input + i).type != context.output_layout(i).type;
    }
};

/// Infers the output that stacks what the body gives on each turn.
ONNXLITE_COLD constexpr bool infer_stacked(InferContext& context, int index, const TensorInfo& item, int64_t given_axis,
                                           Dim turns) {
    if (is_container(item.type)) {
        return context.invalid("its scan output ", index, " cannot be of type ", item.type);
    }
    TensorInfo& output = context.output(index);
    output.reset();
    output.type = item.type;
    int axis = 0;
    if (item.ranked && !context.resolve_axis(given_axis, item.rank() + 1, axis)) {
        return false;
    }
    if (item.ranked) {
        output.set_shape(with_axis_inserted(item.dims, axis, turns));
    }
    return true;
}

/// Without a turn, only inference can tell the shapes of the stacked outputs, which start at `first`.
constexpr bool plan_without_turns(PlanContext& context, int first) {
    for (int i = first; i < context.output_count(); ++i) {
        if (!context.output(i).is_concrete()) {
            return context.defer();
        }
    }
    return true;
}

inline bool check_same_on_each_turn(const RunContext& context, int index, const Shape& before, const Shape& now) {
    return before == now ||
           context.fail("the shape of its output ", index, " changes between turns, from ", before, " to ", now);
}

}  // namespace onnxlite::detail
