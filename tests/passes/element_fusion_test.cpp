// Spelled-out activations and look-ups, and chains of element-wise nodes.
#include <sstream>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// A formula in postfix order, of the input `x`, numbers and operators. Clip takes three operands.
TestGraph graph_of_formula(const std::string& formula) {
    const Names binary{"Add", "Sub", "Mul", "Div", "Pow", "Min", "Max"};
    TestGraph graph;
    const std::string x = graph.input(random_tensor({3, 67}, 1, -7, 7));
    Names stack;
    std::istringstream words(formula);
    for (std::string word; words >> word;) {
        if (std::isupper(word[0]) == 0) {
            stack.push_back(word == "x" ? x : graph.constant(scalar(std::stod(word))));
            continue;
        }
        const int count = word == "Clip" ? 3 : 1 + static_cast<int>(std::ranges::count(binary, word));
        const Names operands(stack.end() - count, stack.end());
        stack.erase(stack.end() - count, stack.end());
        stack.push_back(graph.add(word, operands));
    }
    return graph.output(stack.back());
}

}  // namespace

TEST_CASE("Activations are recognised in any spelling") {
    const char* formula = GENERATE(
        "x x Sigmoid Mul", "x 1.702 Mul Sigmoid x Mul", "x x Neg Exp 1 Add Div",
        "x x 1.4142135 Div Erf 1 Add Mul 0.5 Mul", "x 0.5 Mul 1 0.70710678 x Mul Erf Add Mul",
        "x 1.4142135 Div Erf 1 Add 2 Div x Mul", "0.5 x Mul x 3 Pow 0.044715 Mul x Add 0.7978846 Mul Tanh 1 Add Mul",
        "x 0.5 1 0.7978846 x x x 0.044715 x Mul Mul Mul Add Mul Tanh Add Mul Mul",
        "x 0.5 Mul x 0.7978846 Mul 1 0.044715 x Mul x Mul Add Mul Tanh 1 Add Mul", "x x Softplus Tanh Mul",
        "x x HardSigmoid Mul", "x x 3 Add 0 6 Clip Mul 6 Div", "x 3 Add 0 6 Clip 0.16666667 Mul x Mul",
        "x 3 Add Relu 6 Min 6 Div", "x 0.2 Mul 0.5 Add 0 1 Clip", "x -3 3 Clip 3 Add 6 Div");
    CAPTURE(formula);
    const TestGraph graph = graph_of_formula(formula);
    CHECK(graph.steps() == Names{"Activations"});
    CHECK(graph.optimization_mismatch(1e-5, 2e-6) == "");
}

TEST_CASE("What only resembles an activation keeps its meaning") {
    const char* formula =
        GENERATE("x x 1.5 Div Erf 1 Add Mul 0.5 Mul", "x x 1.4142135 Div Erf 1.5 Add Mul 0.5 Mul",
                 "x x 1.4142135 Div Erf 1 Add Mul 0.55 Mul", "x 1 x 1.4142135 Div Erf Sub Mul", "x x 1 Add Sigmoid Mul",
                 "x 1 Add x Sigmoid Mul", "x x Sigmoid 1 Add Mul", "x x 3 Add 1 6 Clip Mul 6 Div",
                 "x x 3 Add 6 0 Clip Mul", "x x 3 Add 0 6 Clip Mul 5 Div", "x x Neg Exp 2 Add Div",
                 "x 3 Add 7 Max 6 Min 6 Div", "0.5 x Mul x 2 Pow 0.044715 Mul x Add 0.7978846 Mul Tanh 1 Add Mul",
                 "x 1e30 Mul 1e30 Mul Sigmoid x Mul", "x Abs 0.5 Add 3 Div Floor", "2 x Sub x Abs 1 Add Div");
    CAPTURE(formula);
    CHECK(graph_of_formula(formula).optimization_mismatch(1e-5, 2e-6) == "");
}

TEST_CASE("A one-hot encoding times a table is a look-up") {
    const Tensor keys = GENERATE(ints({0, 1, 2, 3}), ints({7, 2, 2, -1}));
    const int64_t last = GENERATE(1, 4);
    TestGraph graph;
    const std::string wanted = graph.input(random_tensor({2, 20, last}, 1, -2, 9, DataType::Int64));
    const std::string hot = graph.add("Cast", {graph.add("Equal", {graph.constant(keys), wanted})}, {{"to", 1}});
    graph.output(graph.add("MatMul", {hot, graph.constant(random_tensor({4, 5}, 2))}));
    CHECK((graph.steps() == Names{"MatchingRows"}) == (last == 1));
    CHECK(graph.optimization_mismatch() == "");
}

TEST_CASE("A Squeeze does not keep a convolution from its bias and activation") {
    const int axis = GENERATE(2, 3, -1);
    const Shape term = GENERATE(Shape{6, 1}, Shape{1, 6, 1}, Shape{6}, Shape{2, 1, 1, 6});
    TestGraph graph;
    const std::string x = graph.input(random_tensor(axis == 2 ? Shape{1, 4, 1, 6} : Shape{1, 4, 6, 1}, 1));
    std::string y = graph.add("Conv", {x, graph.constant(random_tensor({6, 4, 1, 1}, 2))});
    y = graph.add("Squeeze", {y, graph.constant(ints({axis}))});
    y = graph.add("Tanh", {graph.add("Add", {graph.constant(random_tensor(term, 3)), y})});
    graph.output(graph.add("GlobalMaxPool", {y}));
    if (term.back() == 1) {
        CHECK(graph.steps().back() == "ChannelsLastGlobalPool");
        CHECK(graph.steps().size() <= 3);
    }
    CHECK(graph.optimization_mismatch() == "");
}

TEST_CASE("A chain broadcasts each of its operands, and runs as one step") {
    const Shape shape = GENERATE(Shape{2, 5, 3}, Shape{3, 70, 2}, Shape{2, 67, 131}, Shape{1, 2, 5000});
    const bool is_free = GENERATE(false, true);
    TestGraph graph;
    const auto input = [&](const Shape& sizes, unsigned seed) {
        const Tensor value = random_tensor(sizes, seed, 0.5, 2);
        return is_free ? graph.free_input(value) : graph.input(value);
    };
    const std::string x = graph.add("Floor", {input(shape, 1)});
    std::string y = graph.add("Sub", {input({shape[0], shape[1], 1}, 2), x});
    y = graph.add("PRelu", {y, input({shape[2]}, 3)});
    y = graph.add("Div", {graph.add("Tanh", {graph.add("Mul", {y, y})}), input({shape[0], 1, shape[2]}, 4)});
    graph.output(graph.add("Max", {x, y}));
    CHECK(graph.steps() == Names{"Floor", "ElementChain"});
    CHECK(graph.optimization_mismatch(1e-5, 1e-6) == "");
}

TEST_CASE("A chain copes with a first operand that turns out to repeat") {
    TestGraph graph;
    const std::string power = graph.add("Exp", {graph.free_input(random_tensor({4, 1}, 1))});
    graph.output(graph.add("Add", {power, graph.free_input(random_tensor({4, 9}, 2))}));
    CHECK(graph.steps() == Names{"ElementChain"});
    CHECK(graph.optimization_mismatch() == "");
}

TEST_CASE("A chain ends at a value that is read elsewhere, and where it is full") {
    TestGraph graph;
    std::string y = graph.input(random_tensor({50}, 1));
    for (unsigned i = 0; i < 40; ++i) {
        y = graph.add("Tanh", {i < 12 ? graph.add("Add", {y, graph.input(random_tensor({50}, i))}) : y});
        if (i == 2) {
            graph.output(y);
        }
    }
    graph.output(y);
    CHECK(graph.steps().size() <= 6);
    CHECK(graph.optimization_mismatch() == "");
}

}  // namespace onnxlite::test
