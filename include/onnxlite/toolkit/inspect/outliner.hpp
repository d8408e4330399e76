// Resolves the names in a model's views to make an Outline. It takes any file that opens, however wrong its graph.
#pragma once

#include "onnxlite/graph/import.hpp"
#include "onnxlite/toolkit/inspect/outline.hpp"

namespace onnxlite::detail {

template <class Items>
int last_index_of(const Items& items) {
    return static_cast<int>(items.size()) - 1;
}

/// A std::vector by one of the indices that an Outline holds.
template <class Items>
auto& item_at(Items& items, int index) {
    return items[static_cast<size_t>(index)];
}

ONNXLITE_LAZY void set_outline_type(Outline::Value& value, const TypeView& type) {
    if (type.data_type() != DataType::Undefined) {
        value.data_type = type.data_type();
        value.type_name = name_of(type);
    }
    if (type.has_shape()) {
        value.shape.emplace();
        for (const DimensionView dimension : type.shape()) {
            value.shape->push_back({dimension.value().value_or(-1), std::string(dimension.symbol())});
        }
    }
}

ONNXLITE_LAZY void set_outline_type(Outline::Value& value, DataType type, const Shape& shape) {
    value.data_type = type;
    value.type_name = name_of(type);
    value.shape.emplace();
    for (const int64_t size : shape) {
        value.shape->push_back({size});
    }
}

ONNXLITE_LAZY bool is_constant_node(const NodeView& node) {
    return node.op_type() == "Constant" && canonical_domain(node.domain()).empty();
}

/// Finds the nodes of an outline by their offsets.
ONNXLITE_LAZY
class NodeFinder {
public:
    explicit NodeFinder(const Outline& outline) {
        for (int id = 0; id <= last_index_of(outline.nodes); ++id) {
            ids_.insert({}, key(item_at(outline.nodes, id).offset), id);
        }
    }

    /// Or `none`.
    int at(int64_t offset) const { return ids_.find({}, key(offset)); }

private:
    /// An odd factor spreads the offsets, and keeps them apart.
    static uint64_t key(int64_t offset) { return static_cast<uint64_t>(offset) * 0x9e3779b97f4a7c15; }

    NameMap ids_;
};

ONNXLITE_LAZY
class Outliner {
public:
    explicit Outliner(Outline& outline) : outline_(outline) {}

    void add_model(const ModelView& model) {
        add_graph(model.graph(), {model.graph().name()}, nullptr);
        NameMap functions;
        for (const FunctionView function : model.functions()) {
            functions.insert(function.name(), function_key(function, function.name()),
                             static_cast<int>(outline_.graphs.size()));
            add_function(function);
        }
        for (Outline::Node& node : outline_.nodes) {
            node.function = functions.find(node.view.op_type(), function_key(node.view, node.view.op_type()));
        }
    }

private:
    struct Scope {
        int graph = 0;
        const Scope* outer = nullptr;
        NameMap names = {};
    };

    Outline::Graph& graph_of(const Scope& scope) { return item_at(outline_.graphs, scope.graph); }
    Outline::Value& value_at(int id) { return item_at(outline_.values, id); }

    /// A name that is defined twice gets two values, and readers see the first.
    int define(std::string_view name, Scope& scope) {
        outline_.values.push_back({name, scope.graph});
        scope.names.insert(name, last_index_of(outline_.values));
        return last_index_of(outline_.values);
    }

    /// Of initializers with one name, readers see the last.
    int define_weight(std::string_view name, Scope& scope) {
        const int id = define(name, scope);
        scope.names.set(name, id);
        return id;
    }

    /// A name that nothing defines becomes a value with no producer.
    int find(std::string_view name, Scope& scope) {
        for (const Scope* place = &scope; place != nullptr; place = place->outer) {
            if (const int id = place->names.find(name); id != NameMap::absent) {
                return id;
            }
        }
        return define(name, scope);
    }

    void set_weight(int id, const StoredTensorView& dense, const SparseTensorView& sparse) {
        value_at(id).weight = dense;
        value_at(id).sparse_weight = sparse;
        if (dense.is_present()) {
            set_outline_type(value_at(id), dense.data_type(), dense.shape());
        } else if (sparse.is_present()) {
            set_outline_type(value_at(id), sparse.values().data_type(), sparse.shape());
        }
    }

    void declare(const Repeated<ValueInfoView>& infos, const Scope& scope) {
        for (const ValueInfoView info : infos) {
            const int id = scope.names.find(info.name());
            if (id != NameMap::absent && !value_at(id).is_weight()) {
                set_outline_type(value_at(id), info.type());
            }
        }
    }

    void add_graph(const GraphView& view, Outline::Graph graph, const Scope* outer) {
        outline_.graphs.push_back(std::move(graph));
        Scope scope{last_index_of(outline_.graphs), outer};
        for (const StoredTensorView tensor : view.initializers()) {
            set_weight(define_weight(tensor.name(), scope), tensor, {});
        }
        for (const SparseTensorView tensor : view.sparse_initializers()) {
            set_weight(define_weight(tensor.name(), scope), {}, tensor);
        }
        for (const ValueInfoView input : view.inputs()) {
            if (scope.names.find(input.name()) == NameMap::absent) {
                graph_of(scope).inputs.push_back(define(input.name(), scope));
            }
        }
        add_nodes(view.nodes(), scope);
        for (const ValueInfoView output : view.outputs()) {
            graph_of(scope).outputs.push_back(find(output.name(), scope));
        }
        for (const Repeated<ValueInfoView>& infos : {view.value_info(), view.outputs(), view.inputs()}) {
            declare(infos, scope);
        }
    }

    void add_function(const FunctionView& view) {
        outline_.graphs.push_back({.name = view.name(), .is_in_function = true});
        Scope scope{last_index_of(outline_.graphs)};
        for (const std::string_view name : view.inputs()) {
            graph_of(scope).inputs.push_back(define(name, scope));
        }
        add_nodes(view.nodes(), scope);
        for (const std::string_view name : view.outputs()) {
            graph_of(scope).outputs.push_back(find(name, scope));
        }
        declare({message_of(view), proto::Function::value_info}, scope);
    }

    /// Defines every output first, because files do not always list their nodes in order.
    void add_nodes(const Repeated<NodeView>& views, Scope& scope) {
        const int first = static_cast<int>(outline_.nodes.size());
        for (const NodeView view : views) {
            add_node(view, scope);
        }
        const int end = static_cast<int>(outline_.nodes.size());
        for (int id = first; id < end; ++id) {
            connect_inputs(id, scope);
            add_subgraphs(id, scope);
        }
    }

    void add_node(const NodeView& view, Scope& scope) {
        const int id = static_cast<int>(outline_.nodes.size());
        Outline::Node node{view, scope.graph};
        node.offset = message_of(view).offset_in(message_of(outline_.model));
        for (const std::string_view name : view.outputs()) {
            node.outputs.push_back(name.empty() ? none : define(name, scope));
            if (!name.empty()) {
                outline_.values.back().producer = id;
            }
        }
        if (is_constant_node(view) && !node.outputs.empty() && node.outputs[0] != none) {
            set_weight(node.outputs[0], view.attribute("value").t(), view.attribute("sparse_value").sparse_tensor());
        }
        outline_.nodes.push_back(std::move(node));
        graph_of(scope).nodes.push_back(id);
    }

    void connect_inputs(int id, Scope& scope) {
        Outline::Node& node = item_at(outline_.nodes, id);
        for (const std::string_view name : node.view.inputs()) {
            node.inputs.push_back(name.empty() ? none : find(name, scope));
            if (name.empty()) {
                continue;
            }
            Outline::Value& value = value_at(node.inputs.back());
            if (value.consumers.empty() && value.is_weight()) {
                const Shape shape = (value.weight.is_present() ? value.weight : value.sparse_weight.values()).shape();
                node.parameters = std::min(node.parameters + (shape.is_valid() ? shape.count() : 0), int64_t{1} << 62);
            }
            if (value.consumers.empty() || value.consumers.back() != id) {
                value.consumers.push_back(id);
            }
        }
    }

    void add_subgraphs(int id, const Scope& scope) {
        const auto add = [&](std::string_view name, const GraphView& view) {
            item_at(outline_.nodes, id).subgraphs.push_back(static_cast<int>(outline_.graphs.size()));
            add_graph(view, {name, id, graph_of(scope).is_in_function}, &scope);
        };
        const NodeView node = item_at(outline_.nodes, id).view;
        for (const AttributeView attribute : node.attributes()) {
            if (attribute.g().is_present()) {
                add(attribute.name(), attribute.g());
            }
            for (const GraphView view : attribute.graphs()) {
                add(attribute.name(), view);
            }
        }
    }

    Outline& outline_;
};

}  // namespace onnxlite::detail
