// ONNX Runtime's operators and the retired ones: what tests/differential does not reach, and what they refuse.
#include "onnxlite/static.hpp"
#include "support/op_cases.hpp"

namespace onnxlite::test {
namespace {

std::string microsoft(std::string_view name) {
    return "com.microsoft." + std::string(name);
}

constexpr GraphBuilder saved_network() {
    GraphBuilder graph;
    const auto x = graph.input("x", DataType::Float, {1, 2});
    const auto weights = graph.constant({1.0F, -1.0F, 2.0F, -3.0F}, Shape{2, 2});
    const auto hidden =
        graph.add("com.microsoft.FusedGemm", {x, weights}, {{"activation", "LeakyRelu"}, {"activation_alpha", 0.5F}});
    graph.output("y", graph.add("com.microsoft.FusedMatMul", {hidden, weights}, {{"transB", 1}, {"alpha", 2.0F}}));
    return graph;
}

}  // namespace

TEST_CASE("fused layers expand inside the compiler") {
    static StaticExecutor<saved_network> executor;
    static std::array<float, 2> x{1, 1};
    static std::array<float, 2> y;
    executor.bind_input<"x">(x);
    executor.bind_output<"y">(y);
    executor.run();
    CHECK(y == std::array<float, 2>{10, 24});
}

TEST_CASE("ONNX Runtime's operators compute what they stand for") {
    const Tensor square = floats({2, 2}, {1, 2, 3, 4});
    const Tensor image = floats({1, 1, 2, 2}, {1, 2, 3, 4});
    const Tensor zero = tensor_of(DataType::Int32, {1}, {0});
    check_all({
        {"MemcpyToHost", {square}, {}, {square}},
        {"ImageScaler", {image}, {{"scale", 2.0F}}, {floats({1, 1, 2, 2}, {2, 4, 6, 8})}, 7},
        {"Crop", {image}, {{"border", {1, 0, 0, 0}}}, {floats({1, 1, 2, 1}, {2, 4})}, 7},
        {microsoft("FusedMatMul"), {square, square}, {{"transA", 1}, {"alpha", 0.5F}}, {floats({2, 2}, {5, 7, 7, 10})}},
        {microsoft("Inverse"), {square}, {}, {floats({2, 2}, {-2, 1, 1.5, -0.5})}},
        // A vector of SMHasher's.
        {microsoft("MurmurHash3"), {zero}, {}, {tensor_of(DataType::UInt32, {1}, {0x2362f9de})}},
        {microsoft("DynamicTimeWarping"), {floats({0, 3}, {})}, {}, {tensor_of(DataType::Int32, {2, 0}, {})}},
    });
}

TEST_CASE("FusedMatMul transposes an operand whose rank only a run shows") {
    const Tensor x = random_tensor({2, 3, 4, 5}, 1);
    TestGraph graph;
    const std::string a = graph.declare("a", DataType::Float);
    graph.output(graph.add(microsoft("FusedMatMul"), {a, a}, {{"transB", 1}}));
    const std::string bytes = graph.bytes();
    const Outputs actual = Executor<>(Model::parse(bytes).value()).run(std::vector<NamedTensor>{{"a", x}}).value();
    CHECK(mismatch(actual[0], graph_of({microsoft("FusedMatMul"), {x, x}, {{"transB", 1}}}).run().value()[0], 1e-5,
                   1e-5) == "");
}

TEST_CASE("a fused layer takes the steps of its parts") {
    const auto steps_of = [](bool is_fused) {
        TestGraph graph;
        const Names inputs{graph.input(random_tensor({1, 8, 6, 6}, 1)), graph.constant(random_tensor({8, 8, 3, 3}, 2))};
        return graph
            .output(is_fused ? graph.add(microsoft("FusedConv"), inputs, {{"activation", "Relu"}})
                             : graph.add("Relu", {graph.add("Conv", inputs)}))
            .steps();
    };
    CHECK(steps_of(true) == steps_of(false));
}

TEST_CASE("a Gemm between two Reshapes absorbs the activation after them") {
    for (const int64_t rows : {3, -1}) {
        TestGraph graph;
        const std::string x =
            rows > 0 ? graph.input(random_tensor({2, 3, 8}, 1)) : graph.free_input(random_tensor({2, 3, 8}, 1));
        const std::string flat = graph.add("Reshape", {x, graph.constant(ints({-1, 8}))});
        const std::string y =
            graph.add("Gemm", {flat, graph.constant(random_tensor({8, 5}, 2)), graph.constant(random_tensor({5}, 3))});
        graph.output(graph.add("Relu", {graph.add("Reshape", {y, graph.constant(ints({2, rows, 5}))})}));
        CHECK(graph.steps() == Names{"Linear"});
        CHECK(graph.optimization_mismatch() == "");
    }
}

TEST_CASE("ONNX Runtime's operators name what is wrong with them") {
    const Tensor square = floats({2, 2}, {1, 2, 3, 4});
    const Tensor image = floats({1, 1, 2, 2}, {1, 2, 3, 4});
    const Tensor five = tensor_of(DataType::Int32, {1}, {5});
    const std::pair<OpCase, std::string_view> cases[] = {
        {{microsoft("FusedConv"), {image, image}, {{"activation", "Exp"}}}, "activation cannot be 'Exp'"},
        {{microsoft("FusedConv"), {image, image}, {{"activation", "Clip"}}}, "two activation_params"},
        {{microsoft("FusedMatMul"), {square, floats({1, 3}, {1, 2, 3})}}, "FusedMatMul"},
        {{microsoft("CDist"), {square, square}, {{"metric", "cosine"}}}, "metric cannot be 'cosine'"},
        {{microsoft("Inverse"), {floats({1, 2}, {1, 2})}}, "square matrices"},
        {{microsoft("UnfoldTensor"), {square}, {{"size", 3}}}, "does not fit"},
        {{microsoft("CropAndResize"),
          {image, floats({1, 4}, {0, 0, 1, 1}), five, tensor_of(DataType::Int32, {2}, {1, 1})}},
         "batch index 5"},
        {{"Crop", {image}, {{"border", {2, 0, 1, 0}}}}, "large enough"},
        {{"Crop", {image}, {{"border", {0, 0, -1, 0}}}}, "border of 4 sizes"},
        {{"ImageScaler", {image}, {{"bias", std::vector<float>{1, 2}}}}, "2 biases"},
        {{microsoft("nchwc.Conv"), {square}}, "ORT_ENABLE_EXTENDED"},
        {{microsoft("WhisperBeamSearch"), {square}}, "export the encoder and the decoder"},
    };
    for (const auto& [test, part] : cases) {
        const std::string message = refusal_of(test);
        INFO(message);
        CHECK(contains(message, part));
    }
}

TEST_CASE("of two initializers with one name the last counts") {
    TestGraph graph;
    graph.constant(scalar(1), "w");
    graph.output(graph.add("Neg", {graph.constant(scalar(2), "w")}));
    CHECK(mismatch(graph.run().value()[0], scalar(-2)) == "");
}

TEST_CASE("Concat passes over an operand that is empty along its axis") {
    const Tensor square = floats({2, 2}, {1, 2, 3, 4});
    check_all({
        {"Concat", {floats({0, 5}, {}), square}, {{"axis", 0}}, {square}},
        {"Concat", {square, floats({7, 0}, {}), square}, {{"axis", 1}}, {floats({2, 4}, {1, 2, 1, 2, 3, 4, 3, 4})}},
        {"Concat", {floats({0, 5}, {}), floats({0, 3}, {})}, {{"axis", 0}}, {floats({0, 5}, {})}},
    });
    // This one would leave a part of the result without elements.
    CHECK(contains(refusal_of({"Concat", {floats({0, 5}, {}), square}, {{"axis", 1}}}), "cannot join"));

    // Later nodes have been prepared for the size that the model declares.
    TestGraph graph;
    graph.output(graph.add(
        "Concat",
        {graph.declare("past", DataType::Float, Shape{-1, 5}), graph.declare("now", DataType::Float, Shape{-1, -1})},
        {{"axis", 0}}));
    const std::string bytes = graph.bytes();
    const Tensor empty = floats({0, 5}, {});
    const std::vector<NamedTensor> feeds{{"past", empty}, {"now", square}};
    const Result<Outputs> outputs = Executor<>(Model::parse(bytes).value()).run(feeds);
    REQUIRE(!outputs);
    CHECK(contains(outputs.error().message(), "the model's own sizes"));
}

}  // namespace onnxlite::test
