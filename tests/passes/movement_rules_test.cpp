#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

bool takes_step(const TestGraph& graph, const std::string& op) {
    return std::ranges::count(graph.steps(), op) > 0;
}

/// `count` indices that count up from each of `starts`.
Tensor runs_from(const std::vector<double>& starts, int count, const Shape& shape) {
    std::vector<double> numbers;
    for (const double start : starts) {
        for (int i = 0; i < count; ++i) {
            numbers.push_back(start + i);
        }
    }
    return tensor_of(DataType::Int64, shape, numbers);
}

/// The first input has a fixed shape, and the others are constants.
TestGraph with_constant_operands(const OpCase& test) {
    TestGraph graph;
    Names inputs;
    for (const Tensor& value : test.inputs) {
        inputs.push_back(inputs.empty() ? graph.input(value) : graph.constant(value));
    }
    return graph.output(graph.add(test.op, inputs, test.attributes));
}

}  // namespace

TEST_CASE("Transposes merge, and cancel across reshapes that do") {
    TestGraph graph;
    const std::string turned =
        graph.add("Transpose", {graph.input(random_tensor({2, 3, 4}, 1))}, {{"perm", {1, 2, 0}}});
    TestGraph merging = graph;
    merging.output(merging.add("Transpose", {turned}, {{"perm", {1, 0, 2}}}));
    CHECK(merging.steps() == Names{"Transpose"});
    CHECK(merging.optimization_mismatch() == "");
    const std::string same = graph.add("Reshape", {graph.add("Flatten", {turned}), graph.constant(ints({3, 4, 2}))});
    graph.output(graph.add("Abs", {graph.add("Transpose", {same}, {{"perm", {2, 0, 1}}})}));
    CHECK(graph.steps() == Names{"Abs"});
    CHECK(graph.optimization_mismatch() == "");
}

TEST_CASE("a node goes only if it changes nothing") {
    const Tensor x = random_tensor({2, 3}, 1);
    const Tensor whole_numbers = random_tensor({2, 3}, 1, 0, 9, DataType::Int64);
    const std::pair<OpCase, bool> cases[] = {
        {{"Mul", {x, scalar(1)}}, true},
        {{"Mul", {x, floats({1, 1, 1}, {1})}}, false},
        {{"Mul", {x, floats({3}, {1, 1, 2})}}, false},
        {{"Div", {x, scalar(1)}}, true},
        {{"Sub", {x, scalar(0)}}, true},
        {{"Add", {x, scalar(0)}}, false},
        {{"Add", {x, scalar(-0.0)}}, true},
        {{"Add", {whole_numbers, ints({0})}}, true},
        {{"Slice", {x, ints({0}), ints({9})}}, true},
        {{"Slice", {x, ints({9}), ints({-9}), ints({0}), ints({-1})}}, false},
        {{"Pad", {x, ints({0, 0, 0, 0})}}, true},
        {{"Pad", {x, ints({0, 1, 0, -1})}}, false},
        {{"Expand", {x, ints({1, 3})}}, true},
    };
    for (const auto& [test, is_removed] : cases) {
        const TestGraph graph = graph_of(test, Feeding::ConstantsAfterFirst);
        INFO(test.op);
        CHECK(graph.steps().empty() == is_removed);
        CHECK(graph.optimization_mismatch(0, 0) == "");
    }
}

TEST_CASE("constant indices become slices and runs") {
    const Tensor x = random_tensor({3, 50, 2}, 1);
    const TestAttribute axis{"axis", 1};
    const Tensor updates = random_tensor({40, 3}, 2);
    const Tensor places = runs_from({0, -9, 5, 30}, 10, {40, 1});
    const Tensor tuples = random_tensor({40, 2}, 3, -3, 3, DataType::Int64);
    const std::pair<OpCase, std::string> cases[] = {
        {{"Gather", {x, ints({1, 4, 7})}, {axis}}, "Slice"},
        {{"Gather", {x, ints({1, 4, 8})}, {axis}}, "Gather"},
        {{"Gather", {x, ints({-2, 0, 2})}, {axis}}, "Gather"},
        {{"Gather", {x, runs_from({0, 1, -9}, 20, {3, 20})}, {axis}}, "GatherRuns"},
        {{"Gather", {x, random_tensor({300}, 4, -50, 50, DataType::Int32)}, {axis}}, "GatherRuns"},
        {{"ScatterND", {random_tensor({50, 3}, 1), places, updates}}, "ScatterRuns"},
        {{"ScatterND", {x, tuples, random_tensor({40, 2}, 2)}}, "ScatterRuns"},
        {{"ScatterND", {random_tensor({50, 3}, 1), places, updates}, {{"reduction", "add"}}}, "ScatterND"},
    };
    for (const auto& [test, step] : cases) {
        const TestGraph graph = with_constant_operands(test);
        CHECK(graph.steps() == Names{step});
        CHECK(graph.optimization_mismatch(0, 0) == "");
    }
    const OpCase beyond{"Gather", {x, runs_from({0, 31}, 20, {40})}, {axis}};
    const Result<Outputs> refused = with_constant_operands(beyond).run();
    REQUIRE(!refused);
    CHECK(contains(refused.error().message(), "index 50 is out of range"));
}

TEST_CASE("a ConvTranspose without strides runs as a Conv") {
    const std::vector<Tensor> inputs{random_tensor({2, 4, 7, 6}, 1), random_tensor({4, 3, 3, 2}, 2),
                                     random_tensor({6}, 3)};
    const TestAttribute groups{"group", 2};
    const std::pair<TestAttributes, bool> cases[] = {
        {{groups}, true},
        {{groups, {"dilations", {2, 1}}, {"pads", {4, 0, 1, 1}}}, true},
        {{groups, {"pads", {3, 0, 0, 0}}}, false},
        {{groups, {"strides", {1, 2}}}, false},
        {{groups, {"auto_pad", "SAME_UPPER"}}, false},
    };
    for (const auto& [attributes, is_conv] : cases) {
        const TestGraph graph = graph_of({"ConvTranspose", inputs, attributes}, Feeding::ConstantsAfterFirst);
        CHECK(takes_step(graph, "OverlapAdd") != is_conv);
        CHECK(graph.optimization_mismatch() == "");
    }
}

TEST_CASE("a recurrent layer is packed though its input's rank is unknown") {
    TestGraph graph;
    const std::string x = graph.feed(graph.declare("x", DataType::Float), random_tensor({2, 1, 5}, 1));
    const std::string w = graph.constant(random_tensor({1, 12, 5}, 2));
    TestGraph unfit = graph;
    graph.output(graph.add("LSTM", {x, w, graph.constant(random_tensor({1, 12, 3}, 3))}));
    CHECK(takes_step(graph, "PackedRecurrent"));
    CHECK(graph.optimization_mismatch() == "");
    unfit.output(unfit.add("LSTM", {x, w, unfit.constant(random_tensor({1, 16, 4}, 3))}));
    CHECK(!unfit.run());
}

}  // namespace onnxlite::test
