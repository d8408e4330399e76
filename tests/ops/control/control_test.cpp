#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

Tensor truth(bool value) {
    return tensor<bool>({}, {value});
}

Tensor whole(int64_t value) {
    return tensor<int64_t>({}, {value});
}

/// A branch of one node.
TestGraph branch(std::string_view op, const Names& inputs, const TestAttributes& attributes = {}) {
    TestGraph graph;
    return graph.output(graph.add(op, inputs, attributes));
}

/// A Loop's body with its inputs: `turn`, `cond` and the carried values.
TestGraph body_of(const Names& carried) {
    TestGraph body;
    body.declare("turn", DataType::Int64, Shape());
    body.declare("cond", DataType::Bool, Shape());
    for (const std::string& name : carried) {
        body.declare(name, DataType::Float);
    }
    return body;
}

/// Gives the sum of its state and its slice, both as the next state and as a scan output.
TestGraph running_sum() {
    TestGraph body;
    const std::string sum =
        body.add("Add", {body.declare("state", DataType::Float), body.declare("item", DataType::Float)});
    return body.output(sum).output(sum);
}

std::string fault_of(const TestGraph& graph) {
    const Result<Outputs> outputs = graph.run();
    return outputs ? "accepted" : std::string(outputs.error().message());
}

std::string outputs_mismatch(const TestGraph& graph, const std::vector<Tensor>& expected) {
    const Result<Outputs> outputs = graph.run();
    std::string fault = outputs ? "" : std::string(outputs.error().message());
    for (size_t i = 0; fault.empty() && i < expected.size(); ++i) {
        fault = mismatch((*outputs)[i], expected[i]);
    }
    return fault;
}

}  // namespace

TEST_CASE("an If with a known condition vanishes") {
    TestGraph graph;
    const std::string x = graph.input(floats({2}, {1, -2}));
    graph.output(graph.add("If", {graph.constant(truth(false))},
                           {{"then_branch", branch("Neg", {x})}, {"else_branch", branch("Abs", {x})}}));
    CHECK(graph.steps() == Names{"Abs"});
}

TEST_CASE("a branch is at fault only if it is taken") {
    TestGraph graph;
    const std::string x = graph.input(floats({2}, {1, -2}));
    const TestGraph unfit = branch("Reshape", {x, graph.constant(ints({3}))});
    graph.output(graph.add("If", {graph.declare("c", DataType::Bool)},
                           {{"then_branch", unfit}, {"else_branch", branch("Shape", {x})}}));
    graph.feed("c", truth(false));
    CHECK(outputs_mismatch(graph, {ints({2})}) == "");
    graph.feed("c", truth(true));
    CHECK_THAT(fault_of(graph), ContainsSubstring("cannot reshape"));
    graph.feed("c", tensor<bool>({2}, {true, true}));
    CHECK_THAT(fault_of(graph), ContainsSubstring("expected one element"));
}

TEST_CASE("branches may differ in shape, and not in type") {
    TestGraph graph;
    const std::string x = graph.input(floats({1, 2}, {1, -2}));
    const std::string c = graph.declare("c", DataType::Bool);
    TestGraph mistyped = graph;
    const std::string y =
        graph.add("If", {c}, {{"then_branch", branch("Squeeze", {x})}, {"else_branch", branch("Identity", {x})}});
    graph.output(graph.add("Neg", {y}));
    for (const bool condition : {true, false}) {
        graph.feed(c, truth(condition));
        CHECK(outputs_mismatch(graph, {floats(condition ? Shape{2} : Shape{1, 2}, {-1, 2})}) == "");
    }
    mistyped.output(
        mistyped.add("If", {c}, {{"then_branch", branch("Neg", {x})}, {"else_branch", branch("Shape", {x})}}));
    CHECK_THAT(fault_of(mistyped), ContainsSubstring("different types"));
}

TEST_CASE("a Loop with a known trip count has known shapes, and may swap its values") {
    TestGraph graph;
    TestGraph body = body_of({"a", "b"});
    body.output("cond").output("b").output("a").output("a");
    const Names inputs{graph.constant(whole(3)), graph.constant(truth(true)), graph.input(floats({1}, {1})),
                       graph.input(floats({1}, {2}))};
    graph.node("Loop", inputs, {"first", "", "seen"}, {{"body", body}});
    graph.output("first").output("seen");
    CHECK(outputs_mismatch(graph, {floats({1}, {2}), floats({3, 1}, {1, 2, 1})}) == "");
    const std::string file = graph.bytes();
    const Executor<> executor(Model::parse(file).value());
    CHECK(executor.outputs()[0].shape == Shape{1});
    CHECK(executor.outputs()[1].shape == Shape{3, 1});
}

TEST_CASE("a carried value may grow, and what is said of it holds on every turn") {
    TestGraph graph;
    TestGraph body = body_of({"a", "b"});
    const std::string longer = body.add("Concat", {"a", "a"}, {{"axis", 0}});
    // `b` changes its shape only on the second turn.
    body.output("cond").output(longer).output("a").output(body.add("Size", {"b"}));
    const std::string start = graph.input(floats({1}, {5}));
    graph.node("Loop", {graph.constant(whole(4)), "", start, start}, {"x", "y", "sizes"}, {{"body", body}});
    graph.output("y").output("sizes");
    CHECK(outputs_mismatch(graph, {floats({8}, std::vector(8, 5.0)), ints({1, 1, 2, 4})}) == "");
}

TEST_CASE("a Loop ends by its condition, its trip count, or at once") {
    TestGraph graph;
    TestGraph body = body_of({});
    const std::string row = graph.free_input(floats({2}, {1, 2}));
    body.output(body.add("Less", {"turn", body.constant(whole(999))})).output("turn").output(body.add("Neg", {row}));
    graph.node("Loop", {graph.declare("most", DataType::Int64), graph.declare("go", DataType::Bool)}, {"turns", "rows"},
               {{"body", body}});
    graph.output("turns").output("rows");
    graph.feed("go", truth(true));
    graph.feed("most", whole(std::numeric_limits<int64_t>::max()));
    const Outputs outputs = graph.run().value();
    CHECK(outputs[1].shape() == Shape{1000, 2});
    CHECK(outputs[0].as<int64_t>()[500] == 500);
    graph.feed("most", whole(2));
    CHECK(outputs_mismatch(graph, {ints({0, 1}), floats({2, 2}, {-1, -2, -1, -2})}) == "");
    graph.feed("go", truth(false));
    CHECK(outputs_mismatch(graph, {ints({}), floats({0, 2}, {})}) == "");
}

TEST_CASE("a Loop carries strings and sequences") {
    TestGraph graph;
    TestGraph body = body_of({"text", "list"});
    body.output("cond")
        .output(body.add("StringConcat", {"text", "text"}))
        .output(body.add("SequenceInsert", {"list", "turn"}))
        .output("text");
    const Names inputs{graph.input(whole(3)), "", graph.input(tensor<std::string_view>({}, {"a"})),
                       graph.add("SequenceEmpty", {}, {{"dtype", 7}})};
    graph.node("Loop", inputs, {"last", "turns", "texts"}, {{"body", body}});
    graph.output("texts").output(graph.add("ConcatFromSequence", {"turns"}, {{"axis", 0}, {"new_axis", 1}}));
    CHECK(outputs_mismatch(graph, {tensor<std::string_view>({3}, {"a", "aa", "aaaa"}), ints({0, 1, 2})}) == "");
}

TEST_CASE("deeply nested Loops load quickly") {
    TestGraph body = body_of({"x"});
    body.output("cond").output(body.add("Concat", {"x", "x"}, {{"axis", 0}}));
    for (int depth = 0; depth < 24; ++depth) {
        TestGraph outer = body_of({"x"});
        const std::string result = outer.add("Loop", {outer.constant(whole(1)), "", "x"}, {{"body", body}});
        body = outer.output("cond").output(result);
    }
    TestGraph graph;
    graph.output(graph.add("Loop", {graph.constant(whole(2)), "", graph.input(floats({1}, {3}))}, {{"body", body}}));
    CHECK(outputs_mismatch(graph, {floats({4}, {3, 3, 3, 3})}) == "");
}

TEST_CASE("Scan follows axes, directions and lengths") {
    const Tensor six = floats({2, 3}, {1, 2, 3, 4, 5, 6});
    const TestAttribute body{"body", running_sum()};
    const TestAttribute one{"num_scan_inputs", 1};
    const OpCase cases[] = {
        {"Scan",
         {floats({2}, {0, 0}), six},
         {body, one, {"scan_input_axes", {-1}}, {"scan_input_directions", {1}}},
         {floats({2}, {6, 15}), floats({3, 2}, {3, 6, 5, 11, 6, 15})}},
        {"Scan",
         {scalar(0), six},
         {body, one, {"scan_output_axes", {1}}, {"scan_output_directions", {1}}},
         {floats({3}, {5, 7, 9}), floats({3, 2}, {5, 1, 7, 2, 9, 3})}},
        {"Scan", {floats({2}, {7, 8}), floats({0, 2}, {})}, {body, one}, {floats({2}, {7, 8}), floats({0, 2}, {})}},
        {"Scan",
         {ints({2, 0}), floats({2}, {10, 20}), six},
         {body, one, {"directions", {1}}},
         {floats({2}, {13, 20}), floats({2, 3}, {12, 13, 0, 0, 0, 0})},
         8},
        {"Scan",
         {ints({0, 0}), floats({2}, {10, 20}), six},
         {body, one},
         {floats({2}, {10, 20}), floats({2, 3}, {0, 0, 0, 0, 0, 0})},
         8},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("loops that do not fit are refused with their cause") {
    TestGraph growing = body_of({"a"});
    growing.output("cond").output(growing.add("Concat", {"a", "a"}, {{"axis", 0}})).output("a");
    TestGraph retyping = body_of({"a"});
    retyping.output("cond").output("turn");
    const Tensor x = floats({2}, {1, 2});
    const TestAttribute sum{"body", running_sum()};
    const std::pair<OpCase, std::string> cases[] = {
        {{"Loop", {whole(2), truth(true), x}, {{"body", growing}}, {x, x}}, "changes between turns"},
        {{"Loop", {whole(2), truth(true), x}, {{"body", retyping}}}, "turns the carried value 0"},
        {{"Loop", {Tensor(), Tensor(), x}, {{"body", growing}}}, "never end"},
        {{"Loop", {whole(2), truth(true), x, x}, {{"body", growing}}}, "does not fit 2 carried"},
        {{"Scan", {x, floats({1}, {1})}, {sum, {"num_scan_inputs", 2}}}, "lengths 2 and 1"},
        {{"Scan", {x, x}, {sum, {"num_scan_inputs", 3}}}, "num_scan_inputs is 3"},
        {{"Scan", {ints({3}), floats({1}, {0}), floats({1, 2}, {1, 2})}, {sum, {"num_scan_inputs", 1}}, {}, 8},
         "length 3"},
    };
    for (const auto& [test, cause] : cases) {
        CHECK_THAT(refusal_of(test), ContainsSubstring(cause));
    }
}

}  // namespace onnxlite::test
