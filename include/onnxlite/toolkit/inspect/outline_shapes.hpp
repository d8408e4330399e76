// Gives the values of an outline the shapes that follow from those of its inputs.
#pragma once

#include "onnxlite/toolkit/edit/shapes.hpp"
#include "onnxlite/toolkit/inspect/previews.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY bool pin_outline_input(Outline::Value& input, const Shape& shape, Error& error) {
    bool fits = shape.is_valid() && !is_container(input.data_type) &&
                (!input.shape || std::ssize(*input.shape) == shape.rank());
    for (int axis = 0; fits && input.shape && axis < shape.rank(); ++axis) {
        const int64_t declared = item_at(*input.shape, axis).size;
        fits = declared < 0 || declared == shape[axis];
    }
    if (!fits) {
        const std::string expected = input.shape ? "[" + preview_sizes(*input.shape, ", ") + "]" : input.type_name;
        return fail(error, ErrorCode::InvalidInput, "the input ", Quoted{input.name}, " cannot have the shape ", shape,
                    "; expected ", std::string_view(escape_for_terminal(expected)));
    }
    set_outline_type(input, input.data_type, shape);
    return true;
}

ONNXLITE_LAZY bool pin_outline_inputs(Outline& outline, const OutlineOptions& options, Error& error) {
    const std::vector<int>& inputs = outline.graphs[0].inputs;
    for (const NamedShape& given : options.shapes) {
        const auto is_named = [&](int id) { return item_at(outline.values, id).name == given.name; };
        const auto input = std::find_if(inputs.begin(), inputs.end(), is_named);
        if (input == inputs.end()) {
            return fail(error, ErrorCode::InvalidInput, "the model has no input ", Quoted{given.name});
        }
        if (!pin_outline_input(item_at(outline.values, *input), given.shape, error)) {
            return false;
        }
    }
    for (const int id : inputs) {
        if (auto& shape = item_at(outline.values, id).shape; shape && options.free_sizes_are_one) {
            for (Outline::Dimension& dimension : *shape) {
                dimension = {dimension.size < 0 ? 1 : dimension.size};
            }
        }
    }
    return true;
}

/// A name that a tool made up for a size says no more than "?".
ONNXLITE_LAZY void take_inferred(Outline::Value& value, const edit::ValueInfo& inferred) {
    if (inferred.type != value.data_type && inferred.type != DataType::Undefined) {
        value.data_type = inferred.type;
        value.type_name = name_of(inferred.type);
        for (const DataType item : inferred.items) {
            value.type_name.append(" of ").append(name_of(item));
        }
    }
    value.shape.reset();
    if (inferred.has_shape && !is_container(inferred.type)) {
        value.shape.emplace();
        for (const edit::Dimension& dimension : inferred.shape) {
            value.shape->push_back({dimension.size, dimension.symbol.starts_with("unk__") ? "" : dimension.symbol});
        }
    }
}

/// A document has its nodes and subgraphs in the same order as an outline.
ONNXLITE_LAZY void take_inferred(Outline& outline, int id, const edit::Graph& graph) {
    NameMap places;
    Vector<const edit::ValueInfo*> infos;
    for (const std::vector<edit::ValueInfo>* list : {&graph.inputs, &graph.outputs, &graph.value_info}) {
        for (const edit::ValueInfo& info : *list) {
            places.insert(info.name, static_cast<int>(infos.size()));
            infos.push_back(&info);
        }
    }
    const auto take = [&](const std::vector<int>& values) {
        for (const int value : values) {
            const int place = value == none ? none : places.find(item_at(outline.values, value).name);
            if (place != none && !item_at(outline.values, value).is_weight()) {
                take_inferred(item_at(outline.values, value), *infos[place]);
            }
        }
    };
    const Outline::Graph& own = item_at(outline.graphs, id);
    take(own.inputs);
    for (size_t i = 0; i < own.nodes.size() && i < graph.nodes.size(); ++i) {
        const Outline::Node& node = item_at(outline.nodes, own.nodes[i]);
        take(node.outputs);
        size_t next = 0;
        for (const edit::Attribute& attribute : graph.nodes[i].attributes) {
            for (size_t k = 0; k < attribute.graphs.size() && next < node.subgraphs.size(); ++k) {
                take_inferred(outline, node.subgraphs[next++], attribute.graphs[k]);
            }
        }
    }
}

/// Where inference fails as a whole, as on a cycle, the declared shapes stay.
ONNXLITE_LAZY void infer_outline(Outline& outline, AddOperators add_operators) {
    edit::Document document(outline.model);
    NameMap inputs;
    for (const int id : outline.graphs[0].inputs) {
        inputs.insert(item_at(outline.values, id).name, id);
    }
    for (edit::ValueInfo& input : document.graph.inputs) {
        const int id = inputs.find(input.name);
        if (id == NameMap::absent || !item_at(outline.values, id).shape) {
            continue;
        }
        input.has_shape = true;
        input.shape.clear();
        for (const Outline::Dimension& dimension : *item_at(outline.values, id).shape) {
            input.shape.push_back(dimension.size >= 0 ? edit::Dimension(dimension.size) : dimension.symbol);
        }
    }
    if (infer_shapes_with(add_operators, document, {})) {
        take_inferred(outline, 0, document.graph);
    }
}

}  // namespace onnxlite::detail
