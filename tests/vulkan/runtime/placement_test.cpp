// Graphs that the device shares with the CPU.
#include "vulkan/runtime/graphs.hpp"

namespace onnxlite::test {
namespace {

/// No device has a custom operator, nor will ever have.
const CustomOperator only_on_cpu{{.domain = "test", .name = "Twice", .inputs = "x:float", .outputs = "y:float"},
                                 like_first_input,
                                 [](const RunContext& context, const Attributes&) {
                                     std::transform(context.input<float>(),
                                                    context.input<float>() + context.input_layout().count,
                                                    context.output<float>(), [](float x) { return 2 * x; });
                                     return true;
                                 }};

Executor<> checked_executor(const TestGraph& graph) {
    Executor<> executor = load(graph, {.operators = {only_on_cpu}, .device = test_device()}).value();
    const Outputs expected = graph.run({.operators = {only_on_cpu}}).value();
    for (int run = 0; run < 2; ++run) {
        const Outputs actual = executor.run(graph.feeds()).value();
        for (size_t i = 0; i < expected.size(); ++i) {
            CHECK(mismatch(actual[i], expected[i], 1e-4, 1e-5) == "");
        }
    }
    CHECK(take_validation_messages() == "");
    return executor;
}

}  // namespace

TEST_CASE("a node that the device lacks runs on the CPU, and those of parallel branches share one wait") {
    TestGraph graph;
    const std::string x = graph.input(random_tensor({32, 256}, 1));
    for (unsigned tower = 0; tower < 3; ++tower) {
        graph.output(add_layer(graph, graph.add("test.Twice", {add_layer(graph, x, tower)})));
    }
    Executor<> executor = checked_executor(graph);
    CHECK(placed(executor, Place::Cpu) == Names{"Twice", "Twice", "Twice"});
    const int before = loader_controls().submissions;
    executor.run(graph.feeds()).value();
    CHECK(loader_controls().submissions == before + 2);
}

TEST_CASE("a small island stays on the CPU, unless it is all the work that the device can do") {
    TestGraph graph;
    const auto twice = [&](const std::string& x) { return graph.add("test.Twice", {x}); };
    const std::string first = add_layer(graph, graph.input(random_tensor({2, 256}, 1)));
    const std::string small = graph.add("MatMul", {twice(first), graph.constant(random_tensor({256, 3}, 2))});
    graph.output(graph.add("Tanh", {twice(small)}));
    const Executor<> executor = checked_executor(graph);
    CHECK(placed(executor, Place::Device).size() == 1);
    CHECK(placed(executor, Place::Cpu) == Names{"Twice", "Linear", "Twice", "Tanh"});
    CHECK_THAT(std::string(executor.placement().back().reason), ContainsSubstring("not worth a copy"));
}

TEST_CASE("a device that gets no work is a warning") {
    TestGraph graph;
    graph.node("test.Twice", {graph.input(random_tensor({4}, 1))}, {"y"});
    std::string warnings;
    const auto listen = [&](MessageLevel level, std::string_view text) {
        warnings += level == MessageLevel::Warning ? text : "";
    };
    load(graph.output("y"), {.operators = {only_on_cpu}, .on_message = listen, .device = test_device()}).value();
    CHECK_THAT(warnings,
               ContainsSubstring("the device runs 0 node(s) and the CPU 1; the first of those is the Twice 'y'"));
}

TEST_CASE("arithmetic on shapes fetches nothing") {
    TestGraph graph;
    const std::string y = add_layer(graph, graph.free_input(random_tensor({6, 256}, 1)));
    const std::string rows = graph.add("Shape", {y}, {{"end", 1}});
    const std::string shape = graph.add("Concat", {rows, graph.constant(ints({2, -1}))}, {{"axis", 0}});
    graph.output(graph.add("Sigmoid", {graph.add("Reshape", {y, shape})})).output(rows);
    const Executor<> executor = checked_executor(graph);
    CHECK(executor.step_counts().cpu == 0);
    CHECK(executor.step_counts().transfers == 2);
}

TEST_CASE("steps whose shapes depend on data run on the device") {
    TestGraph graph;
    const std::string x = graph.input(random_tensor({50, 256}, 1));
    const std::string keeps = graph.declare("keeps", DataType::Bool, Shape{50});
    const std::string kept = add_layer(graph, graph.add("Compress", {x, keeps}, {{"axis", 0}}));
    const std::string flat = graph.add("Reshape", {add_layer(graph, kept, 9), graph.constant(ints({-1}))});
    graph.output(graph.add("Tanh", {flat})).output(graph.add("Shape", {kept})).output(kept);
    Executor<> executor = load(graph, {.device = test_device()}).value();
    for (const double share : {0.1, 1.0, 0.0, 0.5}) {
        Tensor mask = Tensor::zeros(DataType::Bool, {50}).value();
        std::fill_n(static_cast<bool*>(mask.mutable_data()), static_cast<int>(50 * share), true);
        graph.feed(keeps, mask);
        const Outputs actual = executor.run(graph.feeds()).value();
        const Outputs expected = graph.run().value();
        for (size_t i = 0; i < expected.size(); ++i) {
            CHECK(mismatch(actual[i], expected[i], 1e-4, 1e-5) == "");
        }
    }
    CHECK(executor.step_counts().device >= 3);
    CHECK(take_validation_messages() == "");
}

TEST_CASE("the branches of an If and the body of a Loop run on the device, and read outer values from there") {
    TestGraph graph;
    const std::string outer = add_layer(graph, graph.input(random_tensor({32, 256}, 1)));
    TestGraph then_branch;
    then_branch.output(add_layer(then_branch, outer, 2));
    TestGraph else_branch;
    else_branch.output(else_branch.add("Neg", {outer}));
    const std::string condition = graph.input(tensor<bool>({}, {GENERATE(true, false)}));
    const std::string chosen =
        graph.add("If", {condition}, {{"then_branch", then_branch}, {"else_branch", else_branch}});
    TestGraph body;
    body.declare("turn", DataType::Int64, Shape{});
    body.output(body.add("Identity", {body.declare("goes_on", DataType::Bool, Shape{})}));
    body.output(body.add("Tanh", {add_layer(body, body.declare("carried", DataType::Float, Shape{32, 256}), 3)}));
    graph.output(graph.add("Loop", {graph.constant(tensor<int64_t>({}, {3})), "", chosen}, {{"body", body}}));
    const Executor<> executor = checked_executor(graph);
    CHECK(placed(executor, Place::Device).size() == 3);
    CHECK(executor.step_counts().device >= 4);
}

TEST_CASE("an observer sees every result in order, and moves nothing off the device") {
    const TestGraph graph = two_layers();
    std::map<bool, std::vector<std::pair<std::string, Tensor>>> seen;
    for (const bool on_device : {false, true}) {
        const auto observer = [&](const NodeResult& result) {
            seen[on_device].emplace_back(result.name, Tensor::copy_of(result.value).value());
        };
        Executor<> executor =
            load(graph, {.observer = observer, .device = on_device ? test_device() : Device()}).value();
        executor.run(graph.feeds()).value();
        CHECK(executor.step_counts().device == (on_device ? 4 : 0));
    }
    REQUIRE(seen[true].size() == 4);
    for (size_t i = 0; i < 4; ++i) {
        CHECK(seen[true][i].first == seen[false][i].first);
        CHECK(mismatch(seen[true][i].second, seen[false][i].second, 1e-4, 1e-5) == "");
    }
}

}  // namespace onnxlite::test
