// Merges a Concat, Slice, Split or Gather with those before it along the same axis. A channel shuffle or a roll then
// takes one dispatch, and not two or three that wait for each other.
#pragma once

#include "onnxlite/backends/vulkan/movement/picking.hpp"

namespace onnxlite::detail::gpu {

/// Takes the places in `source` back to where its producer has them from, unless that makes too many sources.
inline bool look_through(const Rewriter& rewriter, ValueId source, Picking& picking) {
    const Node* producer = rewriter.producer(source);
    const Picking earlier =
        producer != nullptr && producer->output_count() == 1 ? PickingReader(rewriter, *producer).read(0) : Picking();
    if (earlier.places.empty() || earlier.axis != picking.axis) {
        return false;
    }
    Picking merged = picking;
    for (PickedPlace& place : merged.places) {
        place = place.value == source ? earlier.places[static_cast<size_t>(place.position)] : place;
    }
    if (merged.sources().size() > Pick::most_sources) {
        return false;
    }
    picking = std::move(merged);
    return true;
}

inline ValueId add_pick(Rewriter& rewriter, const Picking& picking) {
    const std::vector<ValueId> sources = picking.sources();
    Pick::Spec spec{picking.axis, picking.places.size() % 4 == 0};
    Vector<uint64_t> table;
    for (size_t i = 0; i < picking.places.size(); ++i) {
        const PickedPlace& place = picking.places[i];
        const PickedPlace& leader = picking.places[i - i % 4];
        spec.keeps_vectors = spec.keeps_vectors && place.value == leader.value && leader.position % 4 == 0 &&
                             place.position - leader.position == static_cast<int64_t>(i % 4);
        const auto source = std::find(sources.begin(), sources.end(), place.value) - sources.begin();
        table.push_back(static_cast<uint64_t>(place.position * Pick::slots + source));
    }
    Vector<ValueId> inputs{rewriter.literal(DataType::Int32, {picking.places.size()}, std::move(table))};
    for (const ValueId source : sources) {
        inputs.push_back(source);
    }
    return rewriter.add<Pick>(std::move(inputs), spec);
}

/// A part of such a tensor is often a view, which costs nothing. A batch of a free size is most often 1.
inline bool has_one_row(const TensorInfo& info, int axis) {
    return axis == 0 || (info.count(1, axis) == 1 && !differ(info.dims[0], 1));
}

/// A Concat absorbs only what nothing else reads. The others absorb any producer, since those that share one, like the
/// halves of a shuffle, usually take all of it between them.
inline bool merge_picks(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const bool joins = is_on_device(&node, "Concat");
    if (node.is("onnxlite.Pick") || std::max(node.input_count(), node.output_count()) > Pick::most_sources) {
        return false;
    }
    std::vector<Picking> pickings;
    for (int i = 0; i < node.output_count(); ++i) {
        Picking picking = PickingReader(rewriter, node).read(i);
        if (picking.places.empty() || (!joins && has_one_row(rewriter.input(), picking.axis))) {
            return false;
        }
        bool has_merged = false;
        for (const ValueId source : picking.sources()) {
            const bool may_merge = !joins || rewriter.readers(source) == 1;
            has_merged = (may_merge && look_through(rewriter, source, picking)) || has_merged;
        }
        // The device runs nothing that reads only constants.
        const auto is_constant = [&](const PickedPlace& place) { return rewriter.is_constant(place.value); };
        if (!has_merged || std::all_of(picking.places.begin(), picking.places.end(), is_constant)) {
            return false;
        }
        pickings.push_back(std::move(picking));
    }
    for (size_t i = 0; i < pickings.size(); ++i) {
        rewriter.replace(node.outputs[i], add_pick(rewriter, pickings[i]));
    }
    return !pickings.empty();
}

}  // namespace onnxlite::detail::gpu
