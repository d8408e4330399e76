// Small graphs for the tests of the Vulkan back end's runtime.
#pragma once

#include "support/catch.hpp"
#include "support/devices.hpp"

namespace onnxlite::test {

/// A product that is worth a copy if `x` has 32 rows or more. `x` has 256 columns, and so has the result.
inline std::string add_layer(TestGraph& graph, const std::string& x, unsigned seed = 7) {
    return graph.add("MatMul", {x, graph.constant(random_tensor({256, 256}, seed, -0.1, 0.1))});
}

/// Two layers on the input "x", which has any number of rows.
inline TestGraph two_layers() {
    TestGraph graph;
    const std::string x = graph.feed(graph.declare("x", DataType::Float, Shape{-1, 256}), random_tensor({3, 256}, 1));
    graph.node("Tanh", {add_layer(graph, graph.add("Relu", {add_layer(graph, x)}), 8)}, {"y"});
    return graph.output("y");
}

inline Result<Executor<>> load(const TestGraph& graph, const Options& options) {
    return Executor<>::create(Model::parse(ModelBytes::own(graph.bytes())).value(), options);
}

/// The operators of the nodes in that place.
inline Names placed(const Executor<>& executor, Place place) {
    Names names;
    for (const NodePlacement& node : executor.placement()) {
        if (node.place == place && !node.is_shape_arithmetic) {
            names.emplace_back(node.op_type);
        }
    }
    return names;
}

}  // namespace onnxlite::test
