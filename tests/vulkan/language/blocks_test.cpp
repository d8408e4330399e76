// Products with quantised blocks, and look-ups in them, on the device.
#include "support/catch.hpp"
#include "support/devices.hpp"
#include "support/nbits.hpp"

namespace onnxlite::test {
namespace {

void add_product(TestGraph& graph, const NBits& product, int rows, DataType scales = DataType::Float) {
    Names weights = product.weights(graph);
    if (scales != DataType::Float) {
        const Tensor narrow = scales_of({product.columns * product.blocks()}, scales);
        weights[1] = graph.add("Cast", {graph.constant(narrow)}, {{"to", DataType::Float}});
    }
    graph.output(product.multiply(graph, graph.input(random_tensor({rows, product.depth}, 3)), weights,
                                  graph.constant(random_tensor({product.columns}, 4))));
}

/// The logits of tokens, from one table for their embedding and for the head.
TestGraph tied_head(int vocabulary, int width, const Tensor& tokens) {
    TestGraph graph;
    const std::string codes = graph.constant(codes_of(DataType::UInt8, {vocabulary, width / 32, 16}, 1));
    const std::string scales = graph.constant(scales_of({vocabulary, width / 32}));
    const std::string table = graph.add("Reshape", {codes, graph.constant(ints({vocabulary, width / 2}))});
    const std::string rows =
        graph.add("com.microsoft.GatherBlockQuantized", {table, graph.input(tokens), scales}, {{"block_size", 32}});
    return graph.output(rows).output(NBits{width, vocabulary}.multiply(graph, rows, {codes, scales, ""}));
}

}  // namespace

TEST_CASE("a product with blocks on the device has a tile for any number of rows") {
    TestGraph graph;
    add_product(graph, {.depth = 1120, .columns = 37}, 1);
    add_product(graph, {.depth = 32, .columns = 8200}, 1);
    add_product(graph, {.depth = 96, .columns = 37}, 5);
    add_product(graph, {.depth = 160, .columns = 1000}, 123);
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("the device reads every format of blocks") {
    TestGraph graph;
    add_product(graph, {.depth = 100, .bits = 2, .block = 16, .zeros = DataType::UInt8}, 1, DataType::Float16);
    add_product(graph, {.depth = 70, .columns = 65, .bits = 8, .block = 64, .zeros = DataType::UInt8}, 1);
    add_product(graph, {.depth = 75, .block = 16, .zeros = DataType::Float}, 1);
    // ONNX's own form, where columns lie side by side and each has one scale.
    const Names stored{graph.constant(codes_of(DataType::Int4, {45, 35}, 1)), graph.constant(scales_of({35}))};
    graph.output(graph.add("MatMul", {graph.input(random_tensor({45}, 2)), graph.add("DequantizeLinear", stored)}));
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("a gated layer on the device fuses its epilogues, and computes in float at any accuracy_level") {
    const NBits up{.depth = 32, .columns = 160, .level = 4};
    const NBits down{.depth = 160, .columns = 32, .level = 4};
    TestGraph graph;
    const std::string x = graph.input(random_tensor({3, 32}, 3, -9, 9));
    const std::string gate = up.multiply(graph, x, up.weights(graph));
    const std::string active = graph.add("Mul", {gate, graph.add("Sigmoid", {gate})});
    const std::string gated = graph.add("Mul", {active, up.multiply(graph, x, up.weights(graph))});
    graph.output(graph.add("Add", {x, down.multiply(graph, gated, down.weights(graph))}));
    CHECK(std::ranges::count(graph.steps({.device = test_device()}), "DeviceBlockProduct") == 3);
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("a tied table lies on the device once, at its size, and may be larger than a binding") {
    // Its codes and scales take 2.6 MB.
    const TestGraph graph = tied_head(8200, 512, ints({0, 8199, -4100}));
    const Meanwhile small(loader_controls().largest_binding, uint32_t{1} << 20);
    const Options options{.device = open_test_device({.max_memory_bytes = 3'200'000}).value()};
    CHECK(graph.steps(options) == Names{"ToDevice", "DeviceGatherBlocks", "DeviceBlockProduct", "ToHost"});
    const Outputs actual = graph.run(options).value();
    const Outputs expected = graph.run().value();
    CHECK(mismatch(actual[0], expected[0], 0, 0) == "");
    CHECK(mismatch(actual[1], expected[1], 1e-4, 1e-5) + take_validation_messages() == "");
}

TEST_CASE("the device refuses a token that its table lacks") {
    for (const Tensor& tokens : {s32({1}, {40}), s32({1}, {-41}), ints({int64_t{1} << 32})}) {
        CHECK_THAT(tied_head(40, 64, tokens).run({.device = test_device()}).error().what(),
                   ContainsSubstring("an index is out of range"));
    }
    CHECK(device_mismatch(tied_head(40, 64, s32({2}, {39, -40}))) == "");
}

}  // namespace onnxlite::test
