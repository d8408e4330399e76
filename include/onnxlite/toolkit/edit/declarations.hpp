// Between what a document declares of a value and what inference knows of it.
#pragma once

#include "onnxlite/graph/graph.hpp"
#include "onnxlite/toolkit/edit/scopes.hpp"

namespace onnxlite::detail {

/// The names of inference's symbols.
ONNXLITE_LAZY
class DimensionNames {
public:
    /// Unless `names_are_proof`, two dimensions of one name are not taken to be equal.
    DimensionNames(Graph& graph, bool names_are_proof) : graph_(graph), names_are_proof_(names_are_proof) {}

    /// So that no name that is made up is one of these.
    void reserve(const edit::ValueInfo& declared) {
        for (const edit::Dimension& dimension : declared.shape) {
            if (!contains(reserved_, dimension.symbol)) {
                reserved_.insert(graph_.keep_text(dimension.symbol), 0);
            }
        }
    }

    /// A size that inference has no number for, in the light of what is declared.
    Dim refine(Dim dim, const edit::Dimension& declared) {
        if (declared.size >= 0) {
            return declared.size <= max_elements ? Dim(declared.size) : dim;
        }
        if (!is_proper(declared.symbol) || (dim.is_symbol() && !name_slot(dim).empty())) {
            return dim;
        }
        if (names_are_proof_ && contains(symbols_, declared.symbol)) {
            return Dim::symbol(symbols_.find(declared.symbol));
        }
        dim = dim.is_symbol() ? dim : Dim::symbol(graph_.symbol_count++);
        name_slot(dim) = graph_.keep_text(declared.symbol);
        symbols_.insert(name_slot(dim), number_of(dim));
        return dim;
    }

    edit::Dimension dimension_for(Dim dim, bool makes_names) {
        if (!dim.is_symbol()) {
            return dim.is_known() ? edit::Dimension(dim.value()) : edit::Dimension();
        }
        while (makes_names && name_slot(dim).empty()) {
            const std::string name = "unk__" + std::to_string(made_++);
            name_slot(dim) = contains(reserved_, name) ? std::string_view() : graph_.keep_text(name);
        }
        return std::string(name_slot(dim));
    }

private:
    /// Some exporters mark every free dimension with one of these.
    static bool is_proper(std::string_view name) { return !name.empty() && name != "?" && name != "*" && name != "-1"; }

    static int number_of(Dim symbol) { return static_cast<int>(symbol.value() - Dim::symbol(0).value()); }

    std::string_view& name_slot(Dim symbol) {
        names_.resize(static_cast<size_t>(graph_.symbol_count));
        return names_[number_of(symbol)];
    }

    Graph& graph_;
    bool names_are_proof_;
    NameMap reserved_;
    NameMap symbols_;
    Vector<std::string_view> names_;
    int made_ = 0;
};

ONNXLITE_LAZY bool contradicts(const edit::ValueInfo& declared, const TensorInfo& info) {
    if (info.type != declared.type && info.type != DataType::Undefined && declared.type != DataType::Undefined) {
        return true;
    }
    if (is_container(info.type) || !info.ranked || !declared.has_shape) {
        return false;
    }
    bool differs = declared.shape.size() != static_cast<size_t>(info.rank());
    for (size_t axis = 0; !differs && axis < declared.shape.size(); ++axis) {
        differs = declared.shape[axis].size >= 0 && differ(info.dims[axis], declared.shape[axis].size);
    }
    return differs;
}

/// Fills in what `info` does not know. The two must not contradict each other.
ONNXLITE_LAZY void learn_from(const edit::ValueInfo& declared, TensorInfo& info, DimensionNames<>& names) {
    const auto fill = [](DataType& type, DataType given) { type = type == DataType::Undefined ? given : type; };
    fill(info.type, declared.type);
    if (is_container(info.type)) {
        fill(info.item, !declared.items.empty() ? declared.items[0] : DataType::Undefined);
        fill(info.leaf, declared.items.size() > 1 ? declared.items[1] : DataType::Undefined);
        info.set_rank(1);
        return;
    }
    if (!declared.has_shape || declared.shape.size() > max_rank) {
        return;
    }
    TensorInfo learnt;
    learnt.set_rank(static_cast<int64_t>(declared.shape.size()));
    Shape known_sizes;
    for (size_t axis = 0; axis < declared.shape.size(); ++axis) {
        const Dim dim = info.ranked ? info.dims[axis] : Dim::unknown();
        learnt.dims[axis] = dim.is_known() ? dim : names.refine(dim, declared.shape[axis]);
        known_sizes.push_back(learnt.dims[axis].is_known() ? learnt.dims[axis].value() : 1);
    }
    if (known_sizes.is_valid()) {
        info.set_shape_like(learnt);
    }
}

/// Inference follows neither the keys of maps nor the shapes inside containers.
ONNXLITE_LAZY void declare_container(const TensorInfo& info, edit::ValueInfo& declared) {
    const DataType innermost = is_container(info.item) ? info.leaf : info.item;
    const bool has_map = info.type == DataType::Map || info.item == DataType::Map;
    if (declared.type == DataType::Undefined && !has_map && innermost != DataType::Undefined &&
        !is_container(innermost)) {
        declared.type = info.type;
        declared.items.assign(is_container(info.item) ? 2 : 1, innermost);
        declared.items[0] = info.item;
    }
}

/// Adds what `info` knows. A name that is declared gives way only to a number.
ONNXLITE_LAZY void declare(const TensorInfo& info, edit::ValueInfo& declared, DimensionNames<>& names,
                           bool makes_names) {
    if (contradicts(declared, info)) {
        declared.type = DataType::Undefined;
        declared.items.clear();
        declared.shape.clear();
        declared.has_shape = false;
    }
    if (is_container(info.type)) {
        declare_container(info, declared);
        return;
    }
    declared.type = info.type != DataType::Undefined ? info.type : declared.type;
    if (!info.ranked || declared.type == DataType::Undefined) {
        return;
    }
    declared.has_shape = true;
    declared.shape.resize(static_cast<size_t>(info.rank()));
    for (size_t axis = 0; axis < declared.shape.size(); ++axis) {
        if (info.dims[axis].is_known() || declared.shape[axis] == edit::Dimension()) {
            declared.shape[axis] = names.dimension_for(info.dims[axis], makes_names);
        }
    }
}

}  // namespace onnxlite::detail
