// Operators that are given at run time, and the observer.
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

CustomOperator scaling(std::string_view domain, std::string_view name) {
    const auto run = [](const RunContext& context, const Attributes& attributes) {
        for (int64_t i = 0; i < context.input_layout().count; ++i) {
            context.output<float>()[i] = context.input<float>()[i] * attributes.real("factor", 2);
        }
        return true;
    };
    return {{.domain = domain, .name = name, .inputs = "X:float", .attributes = "factor:float"}, like_first_input, run};
}

using Observed = std::vector<std::pair<std::string, Tensor>>;

Observed observe(const TestGraph& graph) {
    Observed seen;
    const auto observer = [&](const NodeResult& result) {
        CHECK(result.node == result.name);
        seen.emplace_back(std::string(result.op_type), Tensor::copy_of(result.value).value());
    };
    graph.run({.observer = observer}).value();
    return seen;
}

Names op_types_in(const Observed& seen) {
    Names op_types;
    for (const auto& result : seen) {
        op_types.push_back(result.first);
    }
    return op_types;
}

}  // namespace

TEST_CASE("a callable operator has attributes and shapes, and outlives its options") {
    TestGraph graph;
    graph.node("test.Scale", {graph.free_input(floats({2}, {1, 2}))}, {"scaled"}, {{"factor", 3.0}});
    const std::string bytes = graph.output(graph.add("Neg", {"scaled"})).bytes();
    const auto create = [&] {
        const std::string name = "Scale";
        return Executor(Model::parse(bytes).value(), {.operators = {scaling("test", name)}});
    };
    Executor executor = create().clone().value();
    CHECK(executor.outputs()[0].shape == Shape{-1});
    CHECK(mismatch(executor.run(graph.feeds()).value()[0], floats({2}, {-3, -6})) == "");
}

TEST_CASE("a callable operator replaces a built-in one, which is then not fused") {
    TestGraph graph;
    const std::string weights = graph.constant(floats({1, 2}, {1, -1}));
    graph.output(graph.add("Relu", {graph.add("MatMul", {graph.input(floats({1, 1}, {5})), weights})}));
    CHECK(mismatch(graph.run({.operators = {scaling("ai.onnx", "Relu")}}).value()[0], floats({1, 2}, {10, -10})) == "");
}

TEST_CASE("a callable operator may size its output as it runs") {
    const auto infer = [](InferContext& context) {
        context.output().set_rank(1);
        return true;
    };
    const auto run = [](const RunContext& context, const Attributes&) {
        const int64_t count = *context.input<int64_t>();
        if (count < 0) {
            return context.fail("the count is ", count);
        }
        const bool is_sized = context.resize_output(0, {count});
        std::fill_n(context.output<float>(), is_sized ? count : 0, 1.0F);
        return is_sized;
    };
    const CustomOperator ones{{.domain = "test", .name = "Ones", .outputs = "Y:float", .dynamic = true}, infer, run};
    const auto run_on = [&](int64_t count) {
        TestGraph graph;
        graph.node("test.Ones", {graph.input(ints({count}))}, {"y"});
        return graph.output("y").run({.operators = {ones}});
    };
    CHECK(mismatch(run_on(3).value()[0], floats({3}, {1, 1, 1})) == "");
    CHECK(run_on(-4).error().message() == "node 'y' of type 'Ones': the count is -4");
}

TEST_CASE("a faulty callable operator is named") {
    TestGraph graph;
    graph.output(graph.add("test.Scale", {graph.input(scalar(1))}));
    const std::pair<std::function<void(CustomOperator&)>, std::string_view> cases[] = {
        {[](CustomOperator& op) { op.run = {}; }, "needs a name, infer and run"},
        {[](CustomOperator& op) { op.schema.inputs = "X:flaot"; }, "is not well formed"},
        {[](CustomOperator& op) { op.schema.attributes = "factor"; }, "is not well formed"},
        {[](CustomOperator& op) { op.schema.inputs = "X:int64"; }, "cannot be of type float"},
        {[](CustomOperator& op) { op.schema.attributes = "factor:float!"; }, "lacks the attribute factor"},
        {[](CustomOperator& op) { op.infer = [](auto&) { return false; }; }, "its custom operator refused it"},
        {[](CustomOperator& op) { op.infer = [](auto&) { return true; }; }, "of type 'Scale'"},
        {[](CustomOperator& op) { op.run = [](auto&, auto&) { return false; }; }, "its custom operator failed"},
    };
    for (const auto& [spoil, message] : cases) {
        CustomOperator op = scaling("test", "Scale");
        spoil(op);
        CHECK_THAT(graph.run({.operators = {op}}).error().what(), ContainsSubstring(std::string(message)));
    }
    CHECK_THAT(graph.run({.operators = {scaling("test", "Scale"), scaling("test", "Scale")}}).error().what(),
               ContainsSubstring("given twice"));
}

TEST_CASE("the observer sees nodes that would be fused, folded or views, as the file has them") {
    TestGraph graph;
    const std::string x = graph.input(floats({1, 2, 1, 2}, {1, 2, 3, 4}));
    const std::string weights = graph.add("Neg", {graph.constant(floats({2, 2, 1, 1}, {1, 0, 0, -1}))});
    const std::string active = graph.add("Relu", {graph.add("Conv", {x, weights})});
    graph.add("Exp", {active});
    graph.output(graph.add("Reshape", {active, graph.add("Shape", {x})}));
    const Observed seen = observe(graph);
    REQUIRE(op_types_in(seen) == Names{"Neg", "Conv", "Relu", "Shape", "Reshape"});
    CHECK(mismatch(seen[1].second, floats({1, 2, 1, 2}, {-1, -2, 3, 4})) == "");
    CHECK(mismatch(seen[2].second, floats({1, 2, 1, 2}, {0, 0, 3, 4})) == "");
    CHECK(mismatch(seen[3].second, ints({1, 2, 1, 2})) == "");
}

TEST_CASE("the observer sees each turn of a loop") {
    TestGraph body;
    body.declare("turn", DataType::Int64, Shape{});
    body.output(body.declare("goes_on", DataType::Bool, Shape{}));
    body.output(body.add("Add", {body.declare("item", DataType::Float), "item"}));
    TestGraph graph;
    const std::string turns = graph.constant(tensor_of(DataType::Int64, {}, {2}));
    graph.output(graph.add("Loop", {turns, "", graph.input(scalar(1))}, {{"body", body}}));
    const Observed seen = observe(graph);
    REQUIRE(op_types_in(seen) == Names{"Add", "Add", "Loop"});
    CHECK(mismatch(seen[0].second, scalar(2)) == "");
    CHECK(mismatch(seen[1].second, scalar(4)) == "");
}

}  // namespace onnxlite::test
