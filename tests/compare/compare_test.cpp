// Comparing values and models.
#include <cmath>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace compare_test {

using namespace onnxlite;
using test::TestGraph;

template <class T>
Tensor row(const std::vector<T>& elements) {
    return Tensor::copy_of({elements, {elements.size()}}).value();
}

TEST_CASE("values differ by the tolerance, and errors are measured") {
    const float nan = std::nanf("");
    const int64_t large = int64_t{1} << 60;
    struct Case {
        Tensor actual;
        Tensor expected;
        size_t count;
        size_t worst;
        double absolute_error;
    };
    const Case cases[] = {
        {row<float>({nan, INFINITY, -0.0F}), row<float>({nan, INFINITY, 0}), 0, 0, 0},
        {row<float>({1024.5F}), row<float>({1024}), 0, 0, 0.5},
        {row<float>({2, 5, 1}), row<float>({1, 1, 1}), 2, 1, 4},
        {row<float>({1, nan}), row<float>({1, 2}), 1, 1, INFINITY},
        {row<int64_t>({0, large + 1}), row<int64_t>({0, large}), 1, 1, 1},
        {row<std::string_view>({"a", "b"}), row<std::string_view>({"a", "c"}), 1, 1, 0},
        {row<float>({1}), row<double>({1}), 1, 0, INFINITY},
        {row<float>({1}), row<float>({1, 1}), 1, 0, INFINITY},
    };
    for (const Case& test : cases) {
        CAPTURE(&test - cases);
        const Difference found = compare_values(test.actual, test.expected, {1e-3, 1e-7});
        CHECK(found.count == test.count);
        CHECK(found.worst == test.worst);
        CHECK(found.absolute_error == test.absolute_error);
    }
    const Tensor near = row<float>({3, 4, 0.002F});
    const Tensor exact = row<float>({3, 4, 0});
    CHECK(compare_values(near, exact, {.absolute = 1e-7}));
    CHECK(!compare_values(near, exact));
    CHECK(std::abs(compare_values(near, exact).relative_error - 0.002 / 5) < 1e-9);

    const TensorView items[] = {exact, near, exact};
    const Difference inner =
        compare_values({DataType::Sequence, items, {2}}, {DataType::Sequence, items + 1, {2}}, {.absolute = 1e-7});
    CHECK(inner.items == std::vector<size_t>{0});
    CHECK(inner.first == 2);
}

struct Chain {
    TestGraph graph;
    std::string bytes;
    Model model;

    /// Relu(-x + offset), with its nodes out of order.
    explicit Chain(float offset, const std::string& input = "x", const std::string& output = "y")
        : bytes(write(graph, offset, input, output)), model(Model::parse(bytes).value()) {}

    static std::string write(TestGraph& graph, float offset, const std::string& input, const std::string& output) {
        graph.feed(graph.declare(input, DataType::Float, Shape{2}), row<float>({1, 2}));
        graph.node("Relu", {"shifted"}, {output});
        graph.node("Add", {"negated", graph.constant(row<float>({offset}))}, {"shifted"});
        graph.node("Neg", {input}, {"negated"});
        return graph.output(output).bytes();
    }
};

TEST_CASE("the first value that differs between two models is named") {
    const Chain first(4);
    const Comparison same = compare_models(Chain(4, "in", "out").model, first.model, first.graph.feeds()).value();
    CHECK(!same.first_difference);
    CHECK(same.value_count == 3);

    const Comparison other = compare_models(Chain(5).model, first.model, first.graph.feeds()).value();
    CHECK(other.first_difference.value().name == "shifted");
    CHECK(other.first_difference->op_type == "Add");
    CHECK(other.first_difference->difference.absolute_error == 1);
    CHECK(other.outputs.at(0).difference.count == 2);

    const Comparison hidden = compare_models(Chain(-1).model, Chain(0).model, first.graph.feeds()).value();
    CHECK(hidden.first_difference.value().name == "shifted");
    CHECK(!hidden.outputs.at(0).difference);

    CHECK_THAT(compare_models(first.model, first.model, {}).error().what(),
               ContainsSubstring("the first model: the input 'x' is missing"));
}

TEST_CASE("a difference that only a fusion makes is traced to it") {
    // Folded into the weights, the two factors overflow; applied in turn, they do not.
    TestGraph graph;
    const auto pixel = [](float value) { return Tensor::copy_of({&value, {1, 1, 1, 1}}).value(); };
    graph.node("Abs", {graph.input(pixel(1e-30F))}, {"before"});
    graph.node("Conv", {"before", graph.constant(pixel(1e30F))}, {"convolved"});
    graph.node("Mul", {"convolved", graph.constant(pixel(1e30F))}, {"scaled"});
    graph.node("Sqrt", {"scaled"}, {"after"});
    const std::string bytes = graph.output(graph.add("Log", {"after"})).bytes();
    const Comparison comparison = compare_optimization(Model::parse(bytes).value(), graph.feeds()).value();
    CHECK(comparison.first_difference.value().name == "scaled");
}

}  // namespace compare_test
