// Builds documents in tests, and describes and runs them.
#pragma once

#include "support/models.hpp"

namespace onnxlite::test {

/// A model whose outputs are declared by name alone.
inline edit::Document document_of(std::vector<edit::ValueInfo> inputs, std::vector<edit::Node> nodes,
                                  std::vector<edit::Initializer> initializers = {}, const Names& outputs = {"y"}) {
    edit::Document document;
    document.ir_version = 10;
    document.set_opset("", 21);
    document.set_opset("test", 1);
    document.graph = {"main", std::move(nodes), std::move(inputs), {}, std::move(initializers)};
    for (const std::string& name : outputs) {
        document.graph.outputs.emplace_back(name);
    }
    return document;
}

inline edit::ValueInfo float_input(std::vector<edit::Dimension> shape, std::string name = "x") {
    return {std::move(name), DataType::Float, std::move(shape)};
}

inline edit::Graph branch_of(std::vector<edit::Node> nodes) {
    const std::string result = nodes.back().output();
    return {.name = "branch", .nodes = std::move(nodes), .outputs = {{result}}};
}

/// As in "a=Relu(x) y=If(c){t=Neg(a)}{e=Abs(a)}".
inline std::string text_of(const edit::Graph& graph) {
    const auto list = [](const Names& names) {
        std::string text;
        for (const std::string& name : names) {
            text += (text.empty() ? "" : ",") + name;
        }
        return text;
    };
    std::string text;
    for (const edit::Node& node : graph.nodes) {
        text += (text.empty() ? "" : " ") + list(node.outputs) + "=" + node.op_type + "(" + list(node.inputs) + ")";
        for (const edit::Attribute& attribute : node.attributes) {
            text += attribute.graphs.empty() ? "" : "{" + text_of(attribute.graphs[0]) + "}";
        }
    }
    return text;
}

/// As in "float[batch,3,?]".
inline std::string type_text(edit::Graph& graph, std::string_view value) {
    const edit::ValueInfo info = edit::Index(graph).info(value);
    std::string sizes;
    for (const edit::Dimension& dimension : info.shape) {
        const std::string name = dimension.symbol.empty() ? "?" : dimension.symbol;
        sizes += (sizes.empty() ? "" : ",") + (dimension.size >= 0 ? std::to_string(dimension.size) : name);
    }
    return std::string(name_of(info.type)) + (info.has_shape ? "[" + sizes + "]" : "");
}

/// Runs each node as it is written, on seeded inputs whose free dimensions are 3.
inline Outputs run_document(const edit::Document& document) {
    Executor<> executor(document.to_model().value(), {.optimize = false});
    std::vector<Tensor> tensors;
    std::vector<NamedTensor> inputs;
    for (const Port& port : executor.inputs()) {
        Shape shape = *port.shape;
        std::replace(shape.begin(), shape.end(), int64_t{-1}, int64_t{3});
        const double lowest = port.type == DataType::Float ? -1 : 0;
        tensors.push_back(random_tensor(shape, static_cast<unsigned>(tensors.size()), lowest, 2, port.type));
        inputs.push_back({port.name, tensors.back()});
    }
    return executor.run(inputs).value();
}

template <class T>
std::string message_of(const Result<T>& result) {
    return result ? "no error" : std::string(result.error().message());
}

}  // namespace onnxlite::test
