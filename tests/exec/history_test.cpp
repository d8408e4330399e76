// State that a model spells as Concat and Slice, which the executor keeps as a ring.
#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// A dilated convolution over `far`, and `lines`, which has time first. The initializer `first` may be overridden.
std::string history_model() {
    TestGraph graph;
    const auto list = [&](int64_t number) { return graph.constant(ints({number})); };
    graph.declare("x", DataType::Float, Shape{1, 4, -1});
    const std::string far =
        graph.add("Concat", {graph.declare("far", DataType::Float, Shape{1, 4, 10}), "x"}, {{"axis", 2}});
    graph.node("Conv", {far, graph.constant(random_tensor({6, 2, 3}, 1))}, {"y"}, {{"dilations", {5}}, {"group", 2}});
    const std::string first = graph.constant(ints({-10}), "first");
    graph.declare("first", DataType::Int64, Shape{1});
    graph.node("Slice", {far, first, list(INT32_MAX), list(2)}, {"far_next"});
    const std::string rows = graph.add("Reshape", {"x", graph.constant(ints({-1, 2}))});
    graph.node("Concat", {graph.declare("lines", DataType::Float, Shape{17, 2}), rows}, {"all"}, {{"axis", 0}});
    graph.node("Slice", {"all", list(-17), list(INT32_MAX)}, {"lines_next"});
    return graph.output("y").output("all").output("far_next").output("lines_next").bytes();
}

Executor<> history_executor(const std::string& bytes, Options options) {
    options.state = {{"far_next", "far"}, {"lines_next", "lines"}};
    return Executor<>(Model::parse(bytes).value(), options);
}

}  // namespace

TEST_CASE("a ring gives what Concat and Slice give, and earlier outputs stay as they were") {
    const std::string bytes = history_model();
    Executor rings = history_executor(bytes, {.profile = true});
    Executor plain = history_executor(bytes, {.optimize = false});
    CHECK(rings.outputs()[2].shape == Shape{1, 4, 10});
    const Tensor far = random_tensor({1, 4, 10}, 2);
    const Tensor lines = random_tensor({17, 2}, 3);
    const Tensor first = ints({-10});
    std::vector<std::pair<Outputs, Outputs>> runs;
    for (unsigned run = 0; run < 60; ++run) {
        const Tensor x = random_tensor({1, 4, run % 7 == 6 ? 13 : 1 + run % 4}, run);
        std::vector<NamedTensor> feeds = {{"x", x}};
        if (run % 11 == 10) {
            feeds.insert(feeds.end(), {{"far", far}, {"lines", lines}});
        }
        if (run % 13 >= 11) {
            feeds.push_back({"first", first});
        }
        if (run % 5 == 4) {
            CHECK_FALSE(rings.run({{"far", far}}));
            CHECK_FALSE(rings.run({{"x", x}, {"far", lines}}));
        }
        if (run == 40) {
            rings.reset();
            plain.reset();
        }
        runs.emplace_back(rings.run(feeds).value(), plain.run(feeds).value());
        // Of the others, some are dropped unread and some read at once.
        if (run % 9 != 0) {
            CHECK(mismatch(runs.back().first[run % 4], runs.back().second[run % 4]) == "");
            runs.pop_back();
        }
    }
    CHECK(std::ranges::count(rings.profile(), "ReadHistory", &StepProfile::op_type) == 2);
    for (const auto& [actual, expected] : runs) {
        for (size_t i = 0; i < actual.size(); ++i) {
            CHECK(mismatch(actual[i], expected[i]) == "");
        }
    }
}

TEST_CASE("rings allocate nothing as they go round, are read, and start again") {
    const std::string bytes = history_model();
    Executor executor = history_executor(bytes, {.ranges = {{"x", {1, 4, 1}, {1, 4, 3}, {1, 4, 3}}}});
    const Tensor x = random_tensor({1, 4, 3}, 1);
    Outputs held;
    const auto stream = [&] {
        for (int run = 0; run < 30; ++run) {
            held = executor.run({{"x", x}}).value();
            if (run == 20) {
                executor.reset();
            }
        }
        return held["far_next"].as<float>()[9] == x.as<float>()[2];
    };
    CHECK(allocations_in(stream) == 0);
}

}  // namespace onnxlite::test
