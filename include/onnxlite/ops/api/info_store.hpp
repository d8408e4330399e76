// Where inference keeps what it finds: in the graph while loading, and beside the graph while planning.
#pragma once

#include "onnxlite/graph/graph.hpp"

namespace onnxlite::detail {

class InfoStore {
public:
    /// Writes into the graph.
    static constexpr InfoStore inside(Graph& graph) { return InfoStore(graph, &graph); }

    /// Leaves the graph alone, so that many executors can share it.
    static constexpr InfoStore beside(const Graph& graph) { return InfoStore(graph, nullptr); }

    constexpr const Graph& graph() const { return graph_; }

    /// Goes back to what the graph says, and keeps the memory.
    constexpr void forget() { ++round_; }

    /// Forgets, and gives the memory back.
    constexpr void release() {
        overlay_.clear();
        for (Place& place : places_) {
            place = {};
        }
    }

    /// It has been written since `forget`.
    constexpr bool has_changed(ValueId id) const { return editable_ == nullptr && places_[id].round == round_; }

    ONNXLITE_NOINLINE constexpr const TensorInfo& read(ValueId id) const {
        if (id == none) {
            return absent_;
        }
        id = graph_.resolve(id);
        return has_changed(id) ? overlay_[places_[id].index] : graph_.values[id].info;
    }

    /// What it returns holds leftovers: assign or reset it.
    ONNXLITE_NOINLINE constexpr TensorInfo& write(ValueId id) {
        if (id == none) {
            return discarded_;
        }
        if (editable_ != nullptr) {
            return editable_->values[id].info;
        }
        places_[id] = {round_, places_[id].index != none ? places_[id].index : overlay_.add()};
        return overlay_[places_[id].index];
    }

    /// Call when a value's info is complete.
    constexpr void seal(TensorInfo& info) {
        if (editable_ != nullptr && !is_container(info.type)) {
            editable_->name_unknown_dims(info);
        }
    }

    /// Gives each value that has carried elements room for as many as it ever can, so that later plans allocate none.
    constexpr void reserve_elements() {
        for (int i = 0; i < overlay_.size(); ++i) {
            if (overlay_[i].values.data() != nullptr) {
                overlay_[i].values.reserve(static_cast<size_t>(max_carried(DataType::Int64)));
            }
        }
    }

private:
    struct Place {
        uint64_t round = 0;
        int index = none;
    };

    ONNXLITE_COLD constexpr InfoStore(const Graph& graph, Graph* editable)
        : graph_(graph),
          editable_(editable),
          places_(editable != nullptr ? 0 : static_cast<size_t>(graph.values.size())) {}

    const Graph& graph_;
    Graph* editable_;
    Vector<Place> places_;
    StableVector<TensorInfo> overlay_;
    uint64_t round_ = 1;
    TensorInfo absent_;
    TensorInfo discarded_;
};

}  // namespace onnxlite::detail
