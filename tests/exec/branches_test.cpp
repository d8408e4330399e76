// Independent branches run at the same time, and nothing but the profile shows it.
#include <set>

#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/towers.hpp"

namespace onnxlite::test {
namespace {

/// The last worker then runs every branch, its own first.
void last_task_first(int count, const std::function<void(int)>& task) {
    for (int i = count - 1; i >= 0; --i) {
        task(i);
    }
}

Options backwards() {
    return {.threads = 2, .parallel_for = last_task_first, .profile = true};
}

Names steps_in_branches(const Executor<>& executor) {
    Names steps;
    for (const StepProfile& step : executor.profile()) {
        if (step.thread != 0) {
            steps.emplace_back(step.op_type);
        }
    }
    return steps;
}

/// Each step is too small to be shared among threads.
std::string small_layers(TestGraph& graph, std::string x, int layers = 12) {
    for (int layer = 0; layer < layers; ++layer) {
        x = graph.add("MatMul", {x, graph.constant(random_tensor({64, 64}, static_cast<unsigned>(layer), -0.2, 0.2))});
        x = graph.add("Tanh", {x});
    }
    return x;
}

/// Each tower has what `middle` adds between two stretches of small layers.
TestGraph two_towers(const auto& middle) {
    TestGraph graph;
    const std::string x = graph.feed(graph.declare("x", DataType::Float, Shape{16, 64}), random_tensor({16, 64}, 1));
    const std::string other = graph.input(random_tensor({16, 64}, 2));
    graph.node("Neg", {small_layers(graph, middle(graph, small_layers(graph, x), 0))}, {"first"});
    graph.node("Neg", {small_layers(graph, middle(graph, small_layers(graph, other), 1))}, {"second"});
    return graph.output("first").output("second");
}

TestGraph plain_towers() {
    return two_towers([](TestGraph& /*graph*/, const std::string& x, int /*tower*/) { return x; });
}

TEST_CASE("Random towers give the bits of one thread, in any order and for changing shapes") {
    int forked_runs = 0;
    for (unsigned seed = 0; seed < 24; ++seed) {
        const std::string file = RandomTowers(seed).graph.bytes();
        const Model model = Model::parse(file).value();
        const bool optimize = seed % 3 != 0;
        Executor alone(model, {.optimize = optimize});
        Executor reversed(model,
                          {.threads = 2, .parallel_for = last_task_first, .optimize = optimize, .profile = true});
        Executor together(model, {.threads = 2 + static_cast<int>(seed % 4), .optimize = optimize});
        for (const int64_t rows : {16, 17, 18, 1, 0, 40, 16}) {
            CAPTURE(seed, rows);
            const Tensor x = random_tensor({rows, RandomTowers::width}, seed);
            const Outputs expected = alone.run({{"x", x}}).value();
            CHECK(have_same_bits(reversed.run({{"x", x}}).value(), expected));
            CHECK(have_same_bits(together.run({{"x", x}}, taking_turns()).value(), expected));
            forked_runs += steps_in_branches(reversed).empty() ? 0 : 1;
        }
    }
    CHECK(forked_runs > 60);
}

TEST_CASE("A profile lists the steps of branches in their order, each with its own time") {
    const TestGraph graph = plain_towers();
    const std::string file = graph.bytes();
    Executor executor(Model::parse(file).value(), backwards());
    executor.run(graph.feeds()).value();
    CHECK(steps_in_branches(executor) == graph.steps());
    const StepProfile& first = executor.profile().front();
    const StepProfile& last = executor.profile().back();
    CHECK(last.start_seconds + last.seconds <= first.start_seconds);
}

TEST_CASE("A chain has no branches, and neither have steps that are large or very few") {
    const auto [towers, rows, layers] = GENERATE(table<int, int64_t, int>({{1, 16, 24}, {2, 1, 1}, {2, 32768, 1}}));
    TestGraph graph;
    for (int tower = 0; tower < towers; ++tower) {
        graph.output(small_layers(graph, graph.input(Tensor::zeros(DataType::Float, {rows, 64}).value()), layers));
    }
    const std::string file = graph.bytes();
    Executor executor(Model::parse(file).value(), backwards());
    executor.run(graph.feeds()).value();
    CHECK(steps_in_branches(executor).empty());
}

TEST_CASE("A run reports the failure that one thread would meet first, and the next run succeeds") {
    const TestGraph graph = two_towers([](TestGraph& towers, const std::string& x, int tower) {
        const std::string rows = towers.declare("rows" + std::to_string(tower), DataType::Int64, Shape{16});
        return towers.add("Gather", {x, rows});
    });
    const std::string file = graph.bytes();
    Executor alone(Model::parse(file).value());
    Executor reversed(Model::parse(file).value(), backwards());
    const auto run = [&](Executor<>& executor, int64_t first_row, int64_t second_row) {
        const std::vector<int64_t> first(16, first_row);
        const std::vector<int64_t> second(16, second_row);
        std::vector<NamedTensor> feeds = graph.feeds();
        feeds.push_back({"rows0", {first, {16}}});
        feeds.push_back({"rows1", {second, {16}}});
        return executor.run(feeds);
    };
    for (const auto& [first, second] : {std::pair(70, 80), std::pair(70, 1), std::pair(1, 80)}) {
        const Result<Outputs> failed = run(reversed, first, second);
        const Result<Outputs> expected = run(alone, first, second);
        REQUIRE_FALSE(failed);
        CHECK(failed.error().message() == expected.error().message());
    }
    CHECK(have_same_bits(run(reversed, 1, 2).value(), run(alone, 1, 2).value()));
    CHECK(std::ranges::count(steps_in_branches(reversed), "Gather") == 2);
}

TEST_CASE("Cancelling stops every branch at its next step") {
    const TestGraph graph = plain_towers();
    const std::string file = graph.bytes();
    Executor executor(Model::parse(file).value(), backwards());
    int questions = 0;
    const Result<Outputs> stopped = executor.run(graph.feeds(), {.should_stop = [&] { return ++questions == 5; }});
    REQUIRE_FALSE(stopped);
    CHECK(stopped.error().code() == ErrorCode::Cancelled);
    CHECK(questions < 10);
    CHECK(have_same_bits(executor.run(graph.feeds()).value(), graph.run().value()));
}

TEST_CASE("Custom and random operators run on the caller, in the order of the graph") {
    const TestGraph graph = two_towers([](TestGraph& towers, const std::string& x, int tower) {
        const std::string noisy = towers.add("Add", {x, towers.add("RandomUniformLike", {x})});
        return towers.add("test.Note", {noisy}, {{"tower", tower}});
    });
    std::vector<int64_t> order;
    std::set<std::thread::id> threads;
    const auto note = [&](const RunContext& context, const Attributes& attributes) {
        order.push_back(attributes.integer("tower", -1));
        threads.insert(std::this_thread::get_id());
        std::memcpy(context.output(), context.input(), context.input_view().size_bytes());
        return true;
    };
    Options options{
        .operators = {{{.domain = "test", .name = "Note", .attributes = "tower:int"}, like_first_input, note}}};
    const Outputs expected = graph.run(options).value();
    options.threads = 2;
    options.parallel_for = on_new_threads;
    CHECK(have_same_bits(graph.run(options).value(), expected));
    CHECK(order == std::vector<int64_t>{0, 1, 0, 1});
    CHECK(threads == std::set{std::this_thread::get_id()});
}

TEST_CASE("A step that is planned during the run stays out of the branches of a revised plan") {
    TestGraph graph;
    graph.declare("x", DataType::Float, Shape{-1, 64});
    graph.declare("keep", DataType::Bool, Shape{4});
    const std::string first = small_layers(graph, "x");
    const std::string kept = graph.add("Compress", {first, "keep"}, {{"axis", 0}});
    graph.output(small_layers(graph, kept)).output(small_layers(graph, "x")).output(small_layers(graph, first));
    const std::string file = graph.bytes();
    Executor alone(Model::parse(file).value());
    Executor reversed(Model::parse(file).value(), backwards());
    const Tensor keep = tensor<bool>({4}, {true, false, true, true});
    for (int64_t rows = 4; rows < 60; ++rows) {
        CAPTURE(rows);
        const Tensor x = random_tensor({rows, 64}, 1);
        REQUIRE(have_same_bits(reversed.run({{"x", x}, {"keep", keep}}).value(),
                               alone.run({{"x", x}, {"keep", keep}}).value()));
    }
    CHECK_FALSE(steps_in_branches(reversed).empty());
}

TEST_CASE("Branches carry state, also from inside a subgraph") {
    TestGraph graph;
    graph.declare("x", DataType::Float, Shape{16, 64});
    graph.declare("before", DataType::Float, Shape{16, 64});
    TestGraph body;
    body.output(body.add("Sub", {small_layers(body, "x"), small_layers(body, "before")}));
    graph.node("If", {graph.declare("goes", DataType::Bool, Shape())}, {"after"},
               {{"then_branch", body}, {"else_branch", body}});
    const std::string file = graph.output("after").bytes();
    int jobs = 0;
    const auto counted = [&](int count, const std::function<void(int)>& task) {
        ++jobs;
        last_task_first(count, task);
    };
    Executor alone(Model::parse(file).value(), {.state = {{"after", "before"}}});
    Executor forked(Model::parse(file).value(),
                    {.threads = 2, .parallel_for = counted, .state = {{"after", "before"}}});
    const Tensor goes = tensor<bool>({}, {true});
    for (unsigned turn = 0; turn < 4; ++turn) {
        const Tensor x = random_tensor({16, 64}, turn);
        CHECK(have_same_bits(forked.run({{"x", x}, {"goes", goes}}).value(),
                             alone.run({{"x", x}, {"goes", goes}}).value()));
    }
    CHECK(jobs == 4);
}

TEST_CASE("Branches allocate nothing in a range of shapes") {
    const std::string file = RandomTowers(GENERATE(1U, 2U, 3U)).graph.bytes();
    const std::vector<float> x(600 * RandomTowers::width);
    Executor executor(Model::parse(file).value(), {.threads = 2, .ranges = {{"x", {1, 64}, {16, 64}, {600, 64}}}});
    for (const int64_t rows : {16, 2, 33, 599, 7, 300, 16}) {
        const TensorView input(DataType::Float, x.data(), {rows, RandomTowers::width});
        CHECK(allocations_in([&] { return executor.run({{"x", input}}).has_value(); }) == 0);
    }
}

TEST_CASE("Branches run in turn if the caller's arena has no room for them all") {
    const TestGraph graph = plain_towers();
    const std::string file = graph.bytes();
    Executor alone(Model::parse(file).value());
    Executor executor(Model::parse(file).value(), backwards());
    std::vector<std::byte> arena(executor.clone().value().arena_bytes().value() - 64);
    executor.set_arena(arena).value();
    CHECK(have_same_bits(executor.run(graph.feeds()).value(), alone.run(graph.feeds()).value()));
    CHECK(steps_in_branches(executor).empty());
}

}  // namespace
}  // namespace onnxlite::test
