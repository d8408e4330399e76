// Carried values and the element-wise rules, as the compiler evaluates them.
#include "onnxlite/static.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// Constants that would overflow or divide by zero must be left for the run, which the compiler insists on.
constexpr GraphBuilder spelled_out_math() {
    GraphBuilder graph;
    const auto number = [&](float value) { return graph.constant<float>({value}); };
    const auto x = graph.input("x", DataType::Float, {2, 9});
    const auto root = graph.add("Sqrt", {graph.add("Cast", {graph.constant<int64_t>({2})}, {{"to", DataType::Float}})});
    const auto gate = graph.add("Add", {graph.add("Erf", {graph.add("Div", {x, root})}), number(1)});
    auto y = graph.add("Mul", {graph.add("Mul", {x, gate}), number(0.5F)});
    y = graph.add("Min", {y, graph.add("Div", {number(1), number(0)})});
    y = graph.add("Max", {y, graph.add("Mul", {number(-3e38F), number(3e38F)})});
    y = graph.add("Tanh", {graph.add("Sub", {y, graph.add("ReduceMean", {y, graph.constant<int64_t>({1})})})});
    y = graph.add("Where", {graph.add("Less", {x, number(0)}), y, graph.add("Neg", {y})});
    graph.output("y",
                 graph.add("Cast", {graph.add("Cast", {y}, {{"to", DataType::Double}})}, {{"to", DataType::Float}}));
    return graph;
}

}  // namespace

TEST_CASE("A static model folds and fuses element-wise operators as Executor does") {
    const Tensor x = random_tensor({2, 9}, 1, -3, 3);
    const Outputs expected = Executor{spelled_out_math(), {.optimize = false}}.run({{"x", x}}).value();
    const auto net = std::make_unique<StaticExecutor<spelled_out_math>>();
    std::ranges::copy(x.as<float>(), net->input<0>().begin());
    REQUIRE(net->run());
    CHECK(mismatch(Tensor::copy_of({net->output<0>(), {2, 9}}).value(), expected[0]) == "");
}

}  // namespace onnxlite::test
