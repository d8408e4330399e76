#include "onnxlite/platform/float_control.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// y = relu(x + bias), for any number of rows. `bias` is an initializer that is also an input.
std::string biased_relu() {
    TestGraph graph;
    graph.declare("x", DataType::Float, Shape{-1, 2});
    graph.declare(graph.constant(floats({2}, {1, -1}), "bias"), DataType::Float, Shape{2});
    graph.node("Add", {"x", "bias"}, {"sum"});
    graph.node("Relu", {"sum"}, {"y"});
    return graph.output("y").bytes();
}

std::string refusal(const TestGraph& graph, const Options& options = {}) {
    return graph.run(options).error().what();
}

}  // namespace

TEST_CASE("shapes change from call to call, and outputs outlive runs and the executor") {
    const std::string bytes = biased_relu();
    std::vector<Outputs> kept;
    {
        Executor executor{Model::parse(bytes).value()};
        for (int rows = 0; rows < 20; ++rows) {
            const std::vector<float> x(static_cast<size_t>(rows) * 2, static_cast<float>(rows));
            kept.push_back(executor.run({{"x", TensorView{x, {rows, 2}}}}).value());
        }
        const Outputs again = executor.run({{"x", kept[1]["y"]}}).value();
        CHECK(mismatch(again["y"], floats({1, 2}, {3, 0})) == "");
    }
    CHECK(kept[0][0].shape() == Shape{0, 2});
    CHECK(mismatch(kept[2]["y"], floats({2, 2}, {3, 1, 3, 1})) == "");
    CHECK_THROWS_AS(kept[2]["z"], Error);
}

TEST_CASE("a wrong input is named, with what was expected") {
    const std::string bytes = biased_relu();
    Executor executor{Model::parse(bytes).value()};
    const std::vector<float> x(6);
    const std::vector<double> wide(2);
    const std::pair<std::vector<NamedTensor>, std::string_view> cases[] = {
        {{}, "the input 'x' is missing; expected float [?, 2]"},
        {{{"X", {x, {3, 2}}}}, "the model has no input 'X'; expected 'x'"},
        {{{"x", {wide, {1, 2}}}}, "the input 'x' has the type double; expected float"},
        {{{"x", {x, {2, 3}}}}, "the input 'x' has the shape [2, 3]; expected [?, 2]"},
        {{{"x", {x, {4, 2}}}}, "the input 'x' has 6 elements; expected 8 for the shape [4, 2]"},
        {{{"x", {x, {3, 2}}}, {"x", {x, {3, 2}}}}, "the input 'x' is given twice"},
    };
    for (const auto& [feeds, message] : cases) {
        const Result<Outputs> outputs = executor.run(feeds);
        CHECK(outputs.error().code() == ErrorCode::InvalidInput);
        CHECK(outputs.error().message() == message);
    }
    CHECK(executor.run({{"x", {x, {3, 2}}}}).has_value());
}

TEST_CASE("an initializer that is an input is overridden for one run") {
    const std::string bytes = biased_relu();
    Executor executor{Model::parse(bytes).value()};
    const Tensor x = floats({1, 2}, {5, 5});
    const Tensor bias = floats({2}, {10, 20});
    CHECK(executor.inputs().size() == 1);
    CHECK(mismatch(executor.run({{"bias", bias}, {"x", x}}).value()[0], floats({1, 2}, {15, 25})) == "");
    CHECK(mismatch(executor.run({{"x", x}}).value()[0], floats({1, 2}, {6, 4})) == "");
}

TEST_CASE("any value can be asked for as an output") {
    const std::string bytes = biased_relu();
    Executor executor{Model::parse(bytes).value(), {.outputs = {"sum"}}};
    const Tensor x = floats({1, 2}, {0, 0});
    CHECK(mismatch(executor.run({{"x", x}}).value()["sum"], floats({1, 2}, {1, -1})) == "");
    CHECK(Executor<>::create(Model::parse(bytes).value(), {.outputs = {"no"}}).error().code() ==
          ErrorCode::InvalidArgument);
}

TEST_CASE("nodes are sorted, and what is unused is no error") {
    TestGraph graph;
    graph.node("Neg", {"middle"}, {"y"});
    graph.node("Wobble", {"y"}, {"unused"});
    graph.node("Relu", {graph.input(floats({2}, {-1, 2}))}, {"middle"});
    CHECK(mismatch(graph.output("y").run().value()[0], floats({2}, {0, -2})) == "");
}

TEST_CASE("a value that is read again or returned is not overwritten") {
    TestGraph graph;
    const std::string x = graph.input(floats({2}, {1, -2}));
    const std::string negated = graph.add("Neg", {x});
    const std::string flat = graph.add("Reshape", {negated, graph.constant(ints({1, 2}))});
    const std::string sum = graph.add("Add", {graph.add("Relu", {negated}), flat});
    const Outputs outputs = graph.output(sum).output(flat).output(sum).output(x).run().value();
    CHECK(mismatch(outputs[0], floats({1, 2}, {-1, 4})) == "");
    CHECK(mismatch(outputs[1], floats({1, 2}, {-1, 2})) == "");
    CHECK(mismatch(outputs[2], outputs[0]) == "");
    CHECK(mismatch(outputs[3], floats({2}, {1, -2})) == "");
}

TEST_CASE("shape arithmetic and constant nodes take no step") {
    TestGraph graph;
    const std::string x = graph.free_input(random_tensor({3, 40}, 1));
    const std::string rows = graph.add("Gather", {graph.add("Shape", {x}), graph.constant(ints({0}))});
    const std::string shape = graph.add("Concat", {rows, graph.constant(ints({1, -1}))}, {{"axis", 0}});
    const std::string bias = graph.add("Exp", {graph.constant(random_tensor({40}, 2))});
    graph.output(graph.add("Add", {graph.add("Reshape", {x, shape}), bias}));
    CHECK(graph.steps({.optimize = false}) == Names{"Add"});
}

TEST_CASE("only products flush denormal numbers, and the caller's floating-point state is kept") {
    TestGraph graph;
    const std::string tiny = graph.input(floats({1, 1}, {1e-40}));
    graph.output(graph.add("MatMul", {tiny, graph.constant(floats({1, 1}, {1e30}))}));
    graph.output(graph.add("Greater", {tiny, graph.constant(scalar(0))}));
    const uint32_t exception_flags = 0x3f;
    const uint32_t before = detail::read_float_control() & ~exception_flags;
    const Outputs outputs = graph.run().value();
    CHECK((detail::read_float_control() & ~exception_flags) == before);
    CHECK((outputs[0].as<float>()[0] == 0) == (detail::flush_denormals_bits != 0));
    CHECK(outputs[1].as<bool>()[0]);
}

TEST_CASE("a graph that breaks the rules is refused with its cause") {
    const auto refuse = [](const auto& build) {
        TestGraph graph;
        graph.feed(graph.declare("x", DataType::Float, Shape{2}), floats({2}, {1, 2}));
        build(graph);
        return refusal(graph.output("y"));
    };
    CHECK(contains(refuse([](TestGraph& g) { g.node("Add", {"x", "y"}, {"y"}); }), "cycle"));
    CHECK(contains(refuse([](TestGraph& g) { g.node("Relu", {"lost"}, {"y"}); }), "reads 'lost'"));
    CHECK(contains(refuse([](TestGraph& g) { g.node("Relu", {"x"}, {"y", "x"}); }), "'x' is defined twice"));
    CHECK(contains(refuse([](TestGraph& g) { g.node("Add", {"x"}, {"y"}); }), "lacks its input B"));
    CHECK(contains(refuse([](TestGraph& g) { g.node("Not", {"x"}, {"y"}); }), "cannot be of type float"));
    CHECK(contains(refuse([](TestGraph& g) { g.node("Softmax", {"x"}, {"y"}, {{"axis", 0.5}}); }), "of type int"));
    CHECK(contains(refuse([](TestGraph& g) { g.node("Wobble", {g.add("test.Relu", {"x"})}, {"y"}); }),
                   "unsupported operators 'Relu' of the domain 'test', 'Wobble'"));
    TestGraph too_new(77);
    CHECK(contains(refusal(too_new.output(too_new.add("Relu", {too_new.input(scalar(1))}))), "opset 77"));
}

TEST_CASE("a buffer beyond the limit is refused before it is allocated") {
    TestGraph graph;
    graph.output(graph.add("Expand", {graph.input(scalar(1)), graph.constant(ints({1000, 1000}))}));
    CHECK(graph.run({.limits = {.max_buffer_bytes = 1 << 20}}).error().code() == ErrorCode::LimitExceeded);
    CHECK(graph.run().has_value());
}

TEST_CASE("a graph built in C++ runs, and its mistakes are reported") {
    const std::vector<float> weights{1, 2, 3, 4};
    GraphBuilder builder;
    const auto x = builder.input(std::string("x"), DataType::Float, {-1, 2});
    const auto product = builder.add("MatMul", {x, builder.weights(weights, {2, 2})});
    const auto [left, right] = builder.add<2>("Split", {product}, {{"axis", 1}, {"num_outputs", 2}});
    builder.output("y", builder.add("Sub", {right, left}));
    Executor executor{std::move(builder)};
    const Tensor input = floats({1, 2}, {1, 10});
    CHECK(mismatch(executor.run({{"x", input}}).value()["y"], floats({1, 1}, {11})) == "");

    GraphBuilder mistaken;
    mistaken.output("y", mistaken.weights(weights, {5}));
    const auto refused = Executor<>::create(std::move(mistaken));
    CHECK(refused.error().message() == "4 elements do not fill the shape [5]");
}

}  // namespace onnxlite::test
