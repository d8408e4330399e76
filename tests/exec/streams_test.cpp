// State, clones, other people's threads, and ending a run early.
#include <thread>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// total = sum + x, and y = -total. With `start`, that is the initializer of `sum`.
std::string summing_model(const Shape& sum_shape = {2}, const Tensor& start = {}) {
    TestGraph graph;
    graph.declare("x", DataType::Float, Shape{2});
    graph.declare(start.size() > 0 ? graph.constant(start, "sum") : "sum", DataType::Float, sum_shape);
    graph.node("Add", {"sum", "x"}, {"total"});
    graph.node("Neg", {"total"}, {"y"});
    graph.node("Greater", {"total", "x"}, {"has_grown"});
    return graph.output("y").output("total").output("has_grown").bytes();
}

float first_sum(Executor<>& executor, float x) {
    const float pair[] = {x, x};
    const Outputs outputs = executor.run({{"x", {pair, {2}}}}).value();
    return -outputs["y"].as<float>()[0];
}

std::string endless_loop() {
    TestGraph body;
    body.declare("turn", DataType::Int64, Shape{});
    body.output(body.declare("goes_on", DataType::Bool, Shape{})).output(body.declare("item", DataType::Float));
    TestGraph graph;
    graph.declare("start", DataType::Bool, Shape{});
    graph.node("Loop", {"", "start", graph.constant(scalar(1))}, {"y"}, {{"body", body}});
    return graph.output("y").bytes();
}

}  // namespace

TEST_CASE("state is carried from run to run, until it is reset") {
    const std::string bytes = summing_model();
    Executor executor{Model::parse(bytes).value(), {.state = {{.output = "total", .input = "sum"}}}};
    CHECK(executor.inputs().size() == 1);
    CHECK(first_sum(executor, 1) == 1);
    CHECK(first_sum(executor, 2) == 3);
    CHECK(!executor.run().has_value());
    CHECK(first_sum(executor, 4) == 7);
    executor.reset();
    CHECK(first_sum(executor, 5) == 5);

    const Tensor given = floats({2}, {100, 100});
    CHECK(executor.run({{"x", given}, {"sum", given}}).has_value());
    CHECK(first_sum(executor, 1) == 201);
}

TEST_CASE("state starts from an initializer, and need not be asked for") {
    const std::string bytes = summing_model({2}, floats({2}, {10, 10}));
    Executor executor{Model::parse(bytes).value(), {.outputs = {"y"}, .state = {{"total", "sum"}}}};
    CHECK(first_sum(executor, 1) == 11);
    CHECK(first_sum(executor, 1) == 12);
    executor.reset();
    CHECK(first_sum(executor, 1) == 11);
}

TEST_CASE("state that cannot work is refused") {
    const std::string bytes = summing_model({-1});
    const Model model = Model::parse(bytes).value();
    const std::pair<std::vector<State>, std::string_view> cases[] = {
        {{{"total", "sun"}}, "'sun', which is not an input"},
        {{{"tonal", "sum"}}, "'tonal', which is not an output"},
        {{{"has_grown", "sum"}}, "the output 'has_grown' is bool [2], so it cannot be fed"},
        {{{"total", "sum"}}, "its State needs a shape"},
        {{{"total", "sum", Shape{2, 2}}}, "has the shape [2, 2]; expected [?]"},
        {{{"total", "sum", Shape{2}}, {"y", "sum", Shape{2}}}, "two outputs are tied"},
    };
    for (const auto& [state, message] : cases) {
        CHECK_THAT(Executor<>::create(model, {.state = state}).error().what(), ContainsSubstring(std::string(message)));
    }
    Executor executor{model, {.state = {{"total", "sum", Shape{1}}}}};
    std::vector<float> buffer(2);
    CHECK(first_sum(executor, 3) == 3);
    CHECK_THAT(executor.bind_output("total", buffer).error().what(), ContainsSubstring("is state"));
    CHECK_THAT(executor.bind_input("sum", {buffer, {2}}).error().what(), ContainsSubstring("is state"));
}

TEST_CASE("clones are streams of their own, and outlive the first") {
    const std::string bytes = summing_model();
    std::vector<Executor<>> streams;
    {
        Executor first{Model::parse(bytes).value(), {.state = {{"total", "sum"}}}};
        first_sum(first, 1000);
        while (streams.size() < 4) {
            streams.push_back(first.clone().value());
        }
    }
    std::vector<float> sums(streams.size());
    std::vector<std::thread> threads;
    threads.reserve(streams.size());
    for (size_t i = 0; i < streams.size(); ++i) {
        threads.emplace_back([&, i] {
            for (int frame = 0; frame < 100; ++frame) {
                sums[i] = first_sum(streams[i], static_cast<float>(i));
            }
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    CHECK(sums == std::vector<float>{0, 100, 200, 300});
}

TEST_CASE("an input that the chosen outputs do not need may be left out") {
    TestGraph graph;
    graph.node("Neg", {graph.input(scalar(2))}, {"first"});
    graph.node("Add", {"first", graph.declare("unfed", DataType::Float, Shape{-1})}, {"second"});
    graph.output("first").output("second");
    CHECK(graph.steps({.outputs = {"first"}}) == Names{"Neg"});
    CHECK_THAT(graph.run({.outputs = {"second"}}).error().what(), ContainsSubstring("'unfed' is missing"));
}

TEST_CASE("the caller's thread pool gives the same bits, however it runs the tasks") {
    TestGraph graph;
    const std::string x = graph.input(random_tensor({96, 128}, 1));
    graph.output(graph.add("MatMul", {x, graph.constant(random_tensor({128, 160}, 2))}));
    const Outputs expected = graph.run().value();
    int most_tasks = 0;
    const auto backwards = [&](int count, const std::function<void(int)>& task) {
        most_tasks = std::max(most_tasks, count);
        while (count > 0) {
            task(--count);
        }
    };
    const auto on_new_threads = [](int count, const std::function<void(int)>& task) {
        std::vector<std::thread> threads(static_cast<size_t>(count));
        for (std::thread& thread : threads) {
            thread = std::thread(task, --count);
        }
        for (std::thread& thread : threads) {
            thread.join();
        }
    };
    CHECK(mismatch(graph.run({.threads = 3, .parallel_for = backwards}).value()[0], expected[0], 0, 0) == "");
    CHECK(mismatch(graph.run({.threads = 3, .parallel_for = on_new_threads}).value()[0], expected[0], 0, 0) == "");
    CHECK(most_tasks == 3);
}

TEST_CASE("an endless loop ends at its timeout, or when another thread cancels it") {
    const std::string bytes = endless_loop();
    Executor executor{Model::parse(bytes).value()};
    bool start = true;
    executor.bind_input("start", {&start, {}}).value();
    const Result<Outputs> timed_out = executor.run({}, {.timeout_seconds = 0.01});
    CHECK(timed_out.error().code() == ErrorCode::Cancelled);
    CHECK(timed_out.error().message() == "node 'y' of type 'Loop': the run passed its timeout of 0.01 s");

    std::atomic<bool> cancel = false;
    std::thread other([&] { cancel = true; });
    CHECK(executor.run({}, {.cancel = &cancel}).error().code() == ErrorCode::Cancelled);
    other.join();

    int questions = 0;
    CHECK(executor.run({}, {.should_stop = [&] { return ++questions >= 100; }}).error().code() == ErrorCode::Cancelled);
    CHECK(questions == 100);

    start = false;
    CHECK(executor.run().has_value());
    CHECK(executor.run({}, {.timeout_seconds = -1}).error().code() == ErrorCode::InvalidArgument);
}

}  // namespace onnxlite::test
