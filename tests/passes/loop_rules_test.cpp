// The rules that spare a Loop from copying what it carries.
#include <functional>

#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/values.hpp"

namespace onnxlite::test {
namespace {

using NextValue = std::function<std::string(TestGraph& body)>;

/// A loop that carries `state` and a row of two floats, `row`, which it also stacks.
TestGraph loop_over(const Tensor& first, int64_t turns, const NextValue& next) {
    TestGraph body;
    body.declare("turn", DataType::Int64, Shape());
    body.output(body.declare("cond", DataType::Bool, Shape()));
    body.declare_encoded("state", TestGraph::type_of(first, false));
    body.declare("row", DataType::Float);
    const std::string row = body.add("Add", {"row", body.constant(scalar(1))});
    body.output(next(body)).output(row).output(row);

    TestGraph graph;
    const Names inputs{graph.input(tensor<int64_t>({}, {turns})), "", graph.input(first),
                       graph.input(floats({2}, {1, -7}))};
    graph.node("Loop", inputs, {"last", "last_row", "rows"}, {{"body", body}});
    return graph.output("last").output("last_row").output("rows");
}

NextValue appending(int64_t axis, int64_t other_axis) {
    return [=](TestGraph& body) {
        const std::string part = body.add("Unsqueeze", {"row", body.constant(ints({other_axis}))});
        return body.add("Concat", {"state", part}, {{"axis", axis}});
    };
}

std::string scattering(TestGraph& body) {
    const std::string place = body.add("Neg", {body.add("Reshape", {"turn", body.constant(ints({1}))})});
    return body.add("ScatterND", {"state", place, body.add("Mul", {"row", body.add("GatherND", {"state", place})})});
}

}  // namespace

TEST_CASE("A loop that changes a carried value in place gives what the plain one does") {
    const std::pair<Tensor, NextValue> cases[] = {
        {random_tensor({3, 2}, 1), appending(0, 0)},
        {random_tensor({2, 3}, 1), appending(-1, 1)},
        {random_tensor({0, 5}, 1), appending(0, 0)},
        {random_tensor({3, 2}, 1),
         [](TestGraph& body) { return body.add("Concat", {"state", "state"}, {{"axis", 1}}); }},
        {random_tensor({4, 2}, 1), scattering},
        {container_of(DataType::Sequence, {scalar(5)}),
         [](TestGraph& body) { return body.add("SequenceInsert", {"state", "row"}); }},
        {container_of(DataType::Sequence, {scalar(5)}),
         [](TestGraph& body) {
             const std::string last = body.add("SequenceAt", {"state", body.constant(tensor<int64_t>({}, {-1}))});
             return body.add("SequenceInsert", {"state", body.add("Neg", {last})});
         }},
        {random_tensor({3}, 1), [](TestGraph& body) { return body.add("Identity", {"state"}); }},
    };
    for (size_t i = 0; i < std::size(cases); ++i) {
        for (const int64_t turns : {0, 1, 5}) {
            CAPTURE(i, turns);
            CHECK(loop_over(cases[i].first, turns, cases[i].second).optimization_mismatch() == "");
        }
    }
}

TEST_CASE("A loop refuses a change that does not fit its carried value") {
    const auto fault_of = [](const TestGraph& graph) {
        const Result<Outputs> outputs = graph.run();
        return outputs ? "accepted" : std::string(outputs.error().message());
    };
    CHECK(contains(fault_of(loop_over(random_tensor({4, 2}, 1), 6, scattering)), "the index -5 is out of range"));
    TestGraph graph = loop_over(random_tensor({3, 2}, 1), 3, [](TestGraph& body) {
        const std::string shape =
            body.add("Reshape", {body.add("Add", {"turn", body.constant(ints({2}))}), body.constant(ints({1}))});
        const std::string part = body.add("Expand", {body.constant(floats({1, 1}, {1})), shape});
        return body.add("Concat", {"state", part}, {{"axis", 0}});
    });
    CHECK(contains(fault_of(graph), "cannot concatenate [4, 2] and [1, 3]"));
}

TEST_CASE("Appending to a sequence takes no longer as it grows") {
    // Were each turn to copy the sequence, these turns would move over a terabyte.
    constexpr int64_t turns = 100000;
    const TestGraph graph = loop_over(container_of(DataType::Sequence, {scalar(5)}), turns,
                                      [](TestGraph& body) { return body.add("SequenceInsert", {"state", "row"}); });
    CHECK(graph.run().value()[0].size() == turns + 1);
}

TEST_CASE("Weights that a loop carries unchanged are read from outside, also through a loop inside") {
    const auto loop_of = [](TestGraph& outer, const std::string& state, const std::string& weights,
                            const std::string& prefix,
                            const std::function<Names(TestGraph&, const std::string&, const std::string&)>& step) {
        TestGraph body;
        body.declare(prefix + "turn", DataType::Int64, Shape());
        body.output(body.declare(prefix + "cond", DataType::Bool, Shape()));
        const std::string inner_state = body.declare(prefix + "state", DataType::Float);
        for (const std::string& name : step(body, inner_state, body.declare(prefix + "weights", DataType::Float))) {
            body.output(name);
        }
        const Names results{prefix + "last", prefix + "same"};
        outer.node("Loop", {outer.constant(tensor<int64_t>({}, {3})), "", state, weights}, results, {{"body", body}});
        return Names(results);
    };
    TestGraph graph;
    const Names results = loop_of(
        graph, graph.input(random_tensor({1, 20}, 1)), graph.constant(random_tensor({20, 20}, 2, -0.3, 0.3)), "outer_",
        [&](TestGraph& body, const std::string& state, const std::string& weights) {
            return loop_of(
                body, state, weights, "inner_", [](TestGraph& inner, const std::string& x, const std::string& w) {
                    return Names{inner.add("Tanh", {inner.add("MatMul", {x, w})}), inner.add("Identity", {w})};
                });
        });
    graph.output(results[0]).output(results[1]);
    CHECK(graph.optimization_mismatch() == "");

    // Where only the weights are asked for, the loop still runs, since it might never end.
    TestGraph idle;
    idle.output(loop_of(
        idle, idle.input(scalar(1)), idle.input(scalar(2)), "idle_",
        [](TestGraph& body, const std::string& x, const std::string& w) { return Names{body.add("Neg", {x}), w}; })[1]);
    CHECK(idle.steps() == Names{"Loop"});
}

}  // namespace onnxlite::test
