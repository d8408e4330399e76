// Changes to the wiring of a graph, and to what is constant, fed, nested or called.
#pragma once

#include <numeric>

#include "feeds.hpp"
#include "node_mutations.hpp"

namespace onnxlite::fuzz {

inline Tree& main_graph(Tree& model) {
    return model.child(proto::Model::graph, MessageKind::Graph);
}

inline Tree named_value(std::string_view name) {
    return Tree{.kind = MessageKind::ValueInfo}.add_text(proto::ValueInfo::name, name);
}

inline std::vector<std::string> names_of(const std::vector<Tree*>& values) {
    std::vector<std::string> names;
    for (const Tree* value : values) {
        names.push_back(value->text(value->kind == MessageKind::Tensor ? uint32_t{proto::Tensor::name} : 1));
    }
    return names;
}

/// The inputs and outputs of the graph's nodes.
inline std::string any_value(Dice& dice, Tree& graph) {
    Tree* node = dice.pick(graph.all(proto::Graph::node));
    return node == nullptr ? "" : dice.pick(node->texts(dice.one_in(2) ? proto::Node::input : proto::Node::output));
}

/// Of a type that the operator takes there.
inline std::string add_constant(Dice& dice, Tree& graph, const detail::OpDefinition& op, int index) {
    const TypeSet allowed = op.inputs.size() > 0 ? op.inputs[index].allowed(*op.schema) : types::tensors;
    DataType type = dice.one_in(3) ? dice.type() : DataType::Float;
    for (int tries = 0; tries < 50 && !allowed.contains(type); ++tries) {
        type = dice.type();
    }
    std::string name = fresh_name(dice);
    graph.add(proto::Graph::initializer, tree_of(random_tensor(dice, type), name));
    return name;
}

/// Gives a node another input, in place of one or after them.
inline void rewire(Dice& dice, Tree& graph) {
    const size_t count = graph.all(proto::Graph::node).size();
    const size_t chosen = dice.below(count);
    if (count == 0) {
        return;
    }
    // Adding a constant moves the nodes in memory.
    const auto node = [&]() -> Tree& { return *graph.all(proto::Graph::node)[chosen]; };
    const size_t index = dice.below(node().all(proto::Node::input).size() + 2);
    const std::string name = dice.one_in(2)
                                 ? any_value(dice, graph)
                                 : add_constant(dice, graph, operator_of(dice, node()), static_cast<int>(index));
    while (node().all(proto::Node::input).size() <= index) {
        node().add_text(proto::Node::input, "");
    }
    node().all(proto::Node::input)[index]->bytes = name;
}

inline void add_node(Dice& dice, Tree& graph) {
    const detail::OpDefinition& op = *dice.pick(known_operators());
    Tree node{.kind = MessageKind::Node};
    set_operator(dice, node, *op.schema);
    for (int i = 0; i < op.inputs.size() && !(op.inputs[i].is_optional && i > 0 && dice.one_in(2)); ++i) {
        node.add_text(proto::Node::input,
                      dice.one_in(i == 0 ? 1 : 3) ? any_value(dice, graph) : add_constant(dice, graph, op, i));
    }
    for (int i = 0; i < op.outputs.size() && !(op.outputs[i].is_optional && i > 0 && dice.one_in(2)); ++i) {
        const std::string name = fresh_name(dice);
        node.add_text(proto::Node::output, name);
        graph.add(proto::Graph::output, named_value(name));
    }
    graph.add(proto::Graph::node, node);
}

/// One more of the graph's values, one fewer, or a node's optional one.
inline void change_outputs(Dice& dice, Tree& graph) {
    const std::vector<Tree*> outputs = graph.all(proto::Graph::output);
    Tree* node = dice.pick(graph.all(proto::Graph::node));
    if (outputs.size() > 1 && dice.one_in(2)) {
        graph.erase(dice.pick(outputs));
    } else if (node != nullptr && dice.one_in(2)) {
        const std::string name = fresh_name(dice);
        node->add_text(proto::Node::output, name);
        graph.add(proto::Graph::output, named_value(name));
    } else {
        graph.add(proto::Graph::output, named_value(any_value(dice, graph)));
    }
}

inline void drop_node(Dice& dice, Tree& graph) {
    if (Tree* node = dice.pick(graph.all(proto::Graph::node))) {
        const std::string input = dice.pick(node->texts(proto::Node::input));
        set_operator(dice, *node, {.name = "Identity"});
        node->set_text(proto::Node::input, input);
    }
}

/// A constant becomes an input that is fed the same value, or the reverse.
inline void swap_constant_and_input(Dice& dice, Tree& model) {
    Tree& graph = main_graph(model);
    Tree* tensor = dice.pick(graph.all(proto::Graph::initializer));
    std::string name = tensor != nullptr ? tensor->text(proto::Tensor::name) : "";
    if (name.ends_with(feed_suffix)) {
        name.pop_back();
        tensor->set_text(proto::Tensor::name, name);
        std::erase_if(graph.fields, [&](const Tree& field) {
            return field.number == proto::Graph::input && field.text(proto::ValueInfo::name) == name;
        });
    } else if (tensor != nullptr) {
        tensor->set_text(proto::Tensor::name, name + feed_suffix);
        graph.add(proto::Graph::input, named_value(name));
    }
}

/// Moves every node out of the graph, and returns a node that has the graph's outputs.
inline Tree move_nodes(Tree& graph, Tree& target, uint32_t field) {
    Tree caller{.kind = MessageKind::Node};
    for (const Tree* node : graph.all(proto::Graph::node)) {
        target.add(field, *node);
    }
    graph.erase_all(proto::Graph::node);
    for (Tree* output : graph.all(proto::Graph::output)) {
        const std::string name = output->text(proto::ValueInfo::name) + "'";
        caller.add_text(proto::Node::output, name);
        output->fields = named_value(name).fields;
    }
    return caller;
}

inline Tree graph_attribute(std::string_view name, const Tree& body) {
    return Tree{.kind = MessageKind::Attribute}.add_text(proto::Attribute::name, name).add(proto::Attribute::g, body);
}

/// Makes the graph the body of a Loop, or both branches of an If.
inline void nest(Dice& dice, Tree& graph) {
    const bool is_loop = dice.one_in(2);
    const std::string control = fresh_name(dice);
    Tree body{.kind = MessageKind::Graph};
    if (is_loop) {
        body.add(proto::Graph::input, named_value(control + "i")).add(proto::Graph::input, named_value(control + "c"));
        body.add(proto::Graph::output, named_value(control + "c"));
    }
    for (const Tree* output : graph.all(proto::Graph::output)) {
        body.add(proto::Graph::output, *output);
    }
    Tree node = move_nodes(graph, body, proto::Graph::node);
    node.add_text(proto::Node::op_type, is_loop ? "Loop" : "If").add_text(proto::Node::input, control);
    node.add(proto::Node::attribute, graph_attribute(is_loop ? "body" : "then_branch", body));
    if (!is_loop) {
        node.add(proto::Node::attribute, graph_attribute("else_branch", body));
    }
    Tensor value = Tensor::zeros(is_loop ? DataType::Int64 : DataType::Bool, {}).value();
    set_element(value, 0, dice.between(0, 3), 0, "");
    graph.add(proto::Graph::node, node).add(proto::Graph::initializer, tree_of(value, control));
}

/// Makes the main graph a function, and calls it.
inline void outline(Dice& dice, Tree& model) {
    Tree& graph = main_graph(model);
    const std::string name = fresh_name(dice);
    Tree function{.kind = MessageKind::Function};
    function.add_text(proto::Function::name, name).add_text(proto::Function::domain, "test");
    for (const std::string& output : names_of(graph.all(proto::Graph::output))) {
        function.add_text(proto::Function::output, output);
    }
    Tree node = move_nodes(graph, function, proto::Function::node);
    node.add_text(proto::Node::op_type, name).add_text(proto::Node::domain, "test");
    for (const std::string& value : names_of(graph.all(proto::Graph::initializer))) {
        const std::string input = value.substr(0, value.find(feed_suffix));
        function.add_text(proto::Function::input, input);
        node.add_text(proto::Node::input, input);
    }
    graph.add(proto::Graph::node, node);
    for (const Tree* opset : model.all(proto::Model::opset_import)) {
        function.add(proto::Function::opset_import, *opset);
    }
    model.add(proto::Model::functions, function);
}

/// Keeps the first few elements.
inline Tree sparse_of(const Tree& dense) {
    const Tensor tensor = tensor_of(dense);
    Tensor indices = Tensor::zeros(DataType::Int64, {std::min<size_t>(tensor.size(), 3)}).value();
    std::iota(indices.as_mutable<int64_t>().begin(), indices.as_mutable<int64_t>().end(), 0);
    Tree sparse{.kind = MessageKind::SparseTensor};
    Tree values = dense;
    replace_tensor(values, recast(tensor, tensor.type(), indices.shape()));
    sparse.add(proto::SparseTensor::values, values);
    sparse.add(proto::SparseTensor::indices, tree_of(indices, ""));
    for (const int64_t size : tensor.shape()) {
        sparse.add_integer(proto::SparseTensor::dims, size);
    }
    return sparse;
}

inline void make_sparse(Dice& dice, Tree& model) {
    if (Tree* dense = dice.pick(main_graph(model).all(proto::Graph::initializer))) {
        *dense = sparse_of(*dense);
        dense->number = proto::Graph::sparse_initializer;
    }
}

/// Makes one size huge wherever it occurs. Constants can claim that if they are sparse, and inputs if nothing feeds
/// them, so inference, rules and planning meet sizes that no fuzzer could run.
inline void inflate(Dice& dice, Tree& model) {
    Tree& graph = main_graph(model);
    const uint64_t old_size = static_cast<uint64_t>(any_size(dice, model));
    const uint64_t new_size = uint64_t{1} << dice.pick({10, 14, 16, 20, 22, 24, 30, 31, 32, 40, 44, 47});
    const auto resize = [&](Tree& owner, uint32_t number) {
        for (Tree* size : owner.all(number)) {
            size->value = size->value == old_size ? new_size : size->value;
        }
    };
    for (Tree* tensor : graph.all(proto::Graph::initializer)) {
        if (std::ranges::count(tensor->all(proto::Tensor::dims), old_size, &Tree::value) > 0) {
            *tensor = sparse_of(*tensor);
            tensor->number = proto::Graph::sparse_initializer;
            resize(*tensor, proto::SparseTensor::dims);
        }
    }
    for (Tree* shape : graph.descendants(MessageKind::TensorShape)) {
        for (Tree& dim : shape->fields) {
            resize(dim, proto::Dimension::dim_value);
        }
    }
}

/// Appends the graph of `other`, with one of its values replaced by an output of the model.
inline void join(Dice& dice, Tree& model, Tree other) {
    Tree& graph = main_graph(model);
    const std::string prefix = std::to_string(dice.below(100));
    const std::string cut = any_value(dice, main_graph(other));
    const std::string joint = dice.pick(names_of(graph.all(proto::Graph::output)));
    const auto rename = [&](MessageKind kind, uint32_t number, bool is_read) {
        for (Tree* owner : main_graph(other).descendants(kind)) {
            for (Tree* name : owner->all(number)) {
                const std::string renamed = name->bytes.empty() ? "" : prefix + name->bytes;
                name->bytes = is_read && name->bytes == cut ? joint : renamed;
            }
        }
    };
    rename(MessageKind::Node, proto::Node::input, true);
    rename(MessageKind::Node, proto::Node::output, false);
    rename(MessageKind::Tensor, proto::Tensor::name, false);
    rename(MessageKind::ValueInfo, proto::ValueInfo::name, false);
    if (dice.one_in(2)) {
        graph.erase_all(proto::Graph::output);
    }
    std::ranges::copy(main_graph(other).fields, std::back_inserter(graph.fields));
}

}  // namespace onnxlite::fuzz
