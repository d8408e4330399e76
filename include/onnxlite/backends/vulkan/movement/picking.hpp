// Reads Concat, Slice, Split, Gather and Pick as one thing: a list of the places that they take along an axis.
#pragma once

#include "onnxlite/backends/vulkan/movement/pick.hpp"
#include "onnxlite/ops/shape/slice.hpp"

namespace onnxlite::detail::gpu {

/// A position along the axis of a value.
struct PickedPlace {
    ValueId value = none;
    int64_t position = 0;
};

/// For each position of a result, where it comes from.
struct Picking {
    int axis = 0;
    std::vector<PickedPlace> places;

    std::vector<ValueId> sources() const {
        std::vector<ValueId> found;
        for (const PickedPlace& place : places) {
            if (std::find(found.begin(), found.end(), place.value) == found.end()) {
                found.push_back(place.value);
            }
        }
        return found;
    }
};

/// Says what a node on the device picks. There are no places if it is no such node, or if a size is not known.
class PickingReader {
public:
    PickingReader(const Rewriter& rewriter, const Node& node)
        : rewriter_(rewriter), node_(node), context_(rewriter.context_of(node)) {}

    Picking read(int output) && {
        const bool is_read = is_on_device(&node_, "Concat")   ? read_concat()
                             : is_on_device(&node_, "Split")  ? read_split(output)
                             : is_on_device(&node_, "Slice")  ? read_slice()
                             : is_on_device(&node_, "Gather") ? read_gather()
                                                              : node_.is("onnxlite.Pick") && read_pick();
        return is_read ? std::move(picking_) : Picking();
    }

private:
    /// Each position takes a word of the table, and time at load.
    static constexpr int64_t most_places = 4096;

    void read_axis(int64_t fallback) {
        picking_.axis = accepted_axis(node_.attributes, context_.input().rank(), fallback);
    }

    bool add(int input, Dim start, Dim step, Dim count) {
        const Dim size = context_.input(input).dims[picking_.axis];
        if (!size.is_known() || size.value() > 1 << 24 || !start.is_known() || !step.is_known() || !count.is_known() ||
            count.value() > most_places - std::ssize(picking_.places)) {
            return false;
        }
        const ValueId value = rewriter_.graph().resolve(node_.input(input));
        for (int64_t i = 0; i < count.value(); ++i) {
            picking_.places.push_back({value, start.value() + i * step.value()});
        }
        return true;
    }

    bool read_concat() {
        read_axis(1);
        bool is_read = true;
        for (int i = 0; is_read && i < node_.input_count(); ++i) {
            is_read = add(i, 0, 1, context_.input(i).dims[picking_.axis]);
        }
        return is_read;
    }

    bool read_split(int output) {
        read_axis(0);
        const auto length = [&](int i) { return rewriter_.info(node_.output(i)).dims[picking_.axis]; };
        Dim start = 0;
        for (int i = 0; i < output; ++i) {
            start = start + length(i);
        }
        return add(0, start, 1, length(output));
    }

    bool read_slice() {
        const IntList axes = context_.int_list(3, "axes");
        ops::Slice::Parts parts;
        if (axes.size() != 1 || !axes.is_known() || !ops::Slice::read_parts(context_, parts)) {
            return false;
        }
        picking_.axis = static_cast<int>(axes[0].value() + (axes[0].value() < 0 ? parts.size() : 0));
        return add(0, parts[picking_.axis].start, parts[picking_.axis].step, parts[picking_.axis].size);
    }

    /// The elements of a list that inference knows, or that a rule has made.
    std::vector<int64_t> known_list(int input) const {
        const TensorInfo& info = context_.input(input);
        const Constant* stored = rewriter_.stored(node_.input(input));
        std::vector<int64_t> list;
        if (info.is_known()) {
            for (const Dim value : info.values) {
                list.push_back(value.value());
            }
        } else if (stored != nullptr && stored->origin == Constant::Origin::Literal) {
            list.assign(stored->words.begin(), stored->words.end());
        }
        return info.rank() == 1 ? list : std::vector<int64_t>();
    }

    bool read_gather() {
        read_axis(0);
        const Dim size = context_.input().dims[picking_.axis];
        const std::vector<int64_t> indices = known_list(1);
        return size.is_known() && std::all_of(indices.begin(), indices.end(), [&](int64_t index) {
                   return index >= -size.value() && index < size.value() &&
                          add(0, index < 0 ? index + size.value() : index, 1, 1);
               });
    }

    bool read_pick() {
        picking_.axis = node_.spec_as<Pick::Spec>().axis;
        const std::vector<int64_t> table = known_list(0);
        return std::all_of(table.begin(), table.end(), [&](int64_t entry) {
            return add(1 + static_cast<int>(entry % Pick::slots), entry / Pick::slots, 1, 1);
        });
    }

    const Rewriter& rewriter_;
    const Node& node_;
    NodeContext context_;
    Picking picking_;
};

}  // namespace onnxlite::detail::gpu
