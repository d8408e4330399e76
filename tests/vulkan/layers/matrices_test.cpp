#include "layer_cases.hpp"

namespace onnxlite::test {

TEST_CASE("linear layers on the device agree with the CPU, whichever way they are tiled and split") {
    const std::pair<Shape, int64_t> cases[] = {
        {{67, 36}, 44},  {{2, 13, 21}, 70}, {{19, 532}, 68}, {{1, 64}, 52}, {{1, 2100}, 7},
        {{3, 520}, 132}, {{12}, 8},         {{70, 8}, 4},    {{5, 0}, 4},   {{1, 270004}, 4},
    };
    LayerGraph graph;
    for (const auto& [a, columns] : cases) {
        graph.output(graph.linear(a, columns));
    }
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("products that fill a large device agree with the CPU") {
    LayerGraph graph;
    graph.output(graph.linear({1930, 4}, 1924));
    graph.output(graph.linear({1030, 20}, 964));
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("products of computed operands broadcast on the device") {
    const std::pair<Shape, Shape> cases[] = {
        {{3, 1, 17, 8}, {2, 8, 20}}, {{2, 3, 9, 7}, {3, 7, 18}}, {{12}, {2, 12, 4}}, {{2, 5, 12}, {12}}, {{12}, {12}},
        {{4, 1, 8}, {4, 8, 8}},      {{9, 0}, {0, 20}},
    };
    LayerGraph graph;
    for (const auto& [a, b] : cases) {
        graph.output(graph.add("MatMul", {graph.data(a), graph.data(b)}));
    }
    const std::string keys = graph.add("Transpose", {graph.data({2, 20, 8})}, {{"perm", {0, 2, 1}}});
    graph.output(graph.add("MatMul", {graph.data({2, 17, 8}), keys}));
    graph.output(graph.add("MatMul", {graph.data({2, 17, 8}), graph.weights({2, 8, 20})}));
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("Gemm on the device transposes, scales, and broadcasts its addend") {
    LayerGraph graph;
    for (const Shape& c : {Shape{}, Shape{18}, Shape{11, 1}, Shape{11, 18}}) {
        graph.output(graph.add("Gemm", {graph.data({7, 11}), graph.weights({18, 7}), graph.data(c)},
                               {{"transA", 1}, {"transB", 1}, {"alpha", 0.5}, {"beta", -2.0}}));
    }
    graph.output(
        graph.add("Gemm", {graph.data({11, 8}), graph.weights({20, 8}), graph.weights({20})}, {{"transB", 1}}));
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("a residual on the device may broadcast against a product, or the product against it") {
    LayerGraph graph;
    const std::pair<Shape, Shape> cases[] = {
        {{2, 10, 8}, {2, 10, 20}}, {{1, 10, 8}, {3, 10, 20}}, {{2, 10, 8}, {2, 1, 20}}, {{1, 10, 280}, {1, 10, 20}}};
    for (const auto& [a, residual] : cases) {
        const std::string product =
            graph.add("MatMul", {graph.free_input(random_tensor(a, 1)), graph.weights({a.back(), 20}, a.back())});
        const std::string other = graph.declare("r" + product, DataType::Float, Shape{-1, -1, 20});
        graph.output(graph.add("Relu", {graph.add("Add", {product, graph.feed(other, random_tensor(residual, 2))})}));
    }
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("linear layers in half precision stay near those in float") {
    LayerGraph graph;
    graph.output(graph.linear({67, 1030}, 42));
    graph.output(graph.linear({1, 64}, 132));
    CHECK(device_mismatch(graph, {.rtol = 0, .atol = 2e-3, .precision = Precision::Half}) == "");
    CHECK(device_mismatch(graph, {.precision = Precision::Half}) != "");
}

}  // namespace onnxlite::test
