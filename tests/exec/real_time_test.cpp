// Runs that must not allocate: warm ones, those in a range of shapes, and those on the caller's memory.
#include <array>
#include <atomic>

#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// Self-attention over `x` of [batch, length, 8], with the shape arithmetic that exporters write.
std::string attention_model() {
    TestGraph graph;
    const std::string x = graph.declare("x", DataType::Float, Shape{-1, -1, 8});
    const auto number = [&](double value) { return graph.constant(tensor_of(DataType::Int64, {}, {value})); };
    const std::string length = graph.add("Gather", {graph.add("Shape", {x}), number(1)});
    const std::string positions = graph.add("Range", {number(0), length, number(1)});
    const std::string table = graph.constant(random_tensor({600, 8}, 1));
    const std::string placed = graph.add("Add", {x, graph.add("Gather", {table, positions})});
    const std::string keys = graph.add("MatMul", {placed, graph.constant(random_tensor({8, 8}, 2))});
    const std::string scores = graph.add("MatMul", {placed, graph.add("Transpose", {keys}, {{"perm", {0, 2, 1}}})});
    graph.node("MatMul", {graph.add("Softmax", {scores}), placed}, {"y"});
    return graph.output("y").bytes();
}

/// The softmax of x, or of -x if `flip`.
std::string branching_model() {
    TestGraph graph;
    graph.declare("x", DataType::Float, Shape{-1, 3});
    graph.declare("flip", DataType::Bool, Shape{});
    TestGraph negated;
    negated.output(negated.add("Softmax", {negated.add("Neg", {"x"})}));
    TestGraph plain;
    plain.output(plain.add("Softmax", {"x"}));
    graph.node("If", {"flip"}, {"y"}, {{"then_branch", negated}, {"else_branch", plain}});
    return graph.output("y").bytes();
}

/// `turned` is x transposed, and `flat` a view of x.
std::string turning_model() {
    TestGraph graph;
    graph.declare("x", DataType::Float, Shape{2, 3});
    graph.node("Transpose", {"x"}, {"turned"});
    graph.node("Reshape", {"x", graph.constant(ints({6}))}, {"flat"});
    return graph.output("turned").output("flat").bytes();
}

}  // namespace

TEST_CASE("a warm loop allocates nothing, even when it plans again") {
    // Which of these nodes are views, and take no step, depends on the number of rows.
    TestGraph graph;
    const std::string turned = graph.add("Transpose", {graph.declare("x", DataType::Float, Shape{-1, 2})});
    const std::string bytes =
        graph.output(graph.add("Softmax", {graph.add("Flatten", {turned}, {{"axis", 0}})})).bytes();
    Executor executor{Model::parse(bytes).value()};
    const std::vector<float> x(200);
    long before = 0;
    bool succeeded = true;
    for (int round = 0; round < 3; ++round) {
        before = allocations;
        for (int rows = 1; rows <= 100; ++rows) {
            succeeded = succeeded && executor.run({{"x", TensorView{x.data(), {rows, 2}}}}).has_value();
        }
    }
    const long made = allocations - before;
    CHECK(succeeded);
    CHECK(made == 0);
}

TEST_CASE("no shape in a range allocates, from the first run on") {
    const std::string bytes = attention_model();
    const Model model = Model::parse(bytes).value();
    Executor plain{model};
    Executor ranged{model, {.ranges = {{"x", {1, 1, 8}, {1, 16, 8}, {3, 600, 8}}}}};
    const Tensor x = random_tensor({3, 600, 8}, 3);
    Outputs held;
    for (int length = 1; length <= 600; length += length < 300 ? 1 : 23) {
        const TensorView input(x.as<float>().data(), {1 + length % 3, length, 8});
        INFO("length " << length);
        REQUIRE(allocations_in([&] { return (held = ranged.run({{"x", input}}).value()).size() == 1; }) == 0);
        REQUIRE(mismatch(held[0], plain.run({{"x", input}}).value()[0], 0, 0) == "");
    }
}

TEST_CASE("both branches of an If are reserved for") {
    const std::string bytes = branching_model();
    Executor executor{Model::parse(bytes).value(), {.ranges = {{"x", {1, 3}, {4, 3}, {50, 3}}}}};
    const std::vector<float> x(150);
    for (int rows = 1; rows <= 50; ++rows) {
        const bool flip = rows % 2 == 0;
        const NamedTensor feeds[] = {{"x", {x.data(), {rows, 3}}}, {"flip", {&flip, {}}}};
        REQUIRE(allocations_in([&] { return executor.run(feeds).has_value(); }) == 0);
    }
}

TEST_CASE("a growing cache in a range allocates nothing") {
    TestGraph graph;
    graph.declare("past", DataType::Float, Shape{-1, 64});
    graph.node("Concat", {"past", graph.declare("x", DataType::Float, Shape{1, 64})}, {"present"}, {{"axis", 0}});
    const std::string bytes = graph.output("present").bytes();
    Executor executor{Model::parse(bytes).value(),
                      {.state = {{"present", "past"}}, .ranges = {{"past", {0, 64}, {0, 64}, {99, 64}}}}};
    const std::vector<float> x(64);
    executor.bind_input("x", {x, {1, 64}}).value();
    Outputs held;
    for (int length = 1; length <= 100; ++length) {
        REQUIRE(allocations_in([&] { return (held = executor.run().value())[0].shape()[0] == length; }) == 0);
    }
    CHECK(executor.run().error().message() ==
          "the input 'past' has the shape [100, 64], which is outside its range from [0, 64] to [99, 64]");
}

TEST_CASE("a range that makes no sense is refused") {
    const std::string bytes = attention_model();
    const ShapeRange good{"x", {1, 1, 8}, {1, 2, 8}, {1, 4, 8}};
    const std::pair<std::vector<ShapeRange>, std::string_view> cases[] = {
        {{{"z", {1}, {1}, {1}}}, "the model has no input 'z'"},
        {{good, good}, "has two ranges"},
        {{{"x", {1, 3, 8}, {1, 2, 8}, {1, 4, 8}}}, "expected min <= usual <= max"},
        {{{"x", {1, -1, 8}, {1, 2, 8}, {1, 4, 8}}}, "expected min <= usual <= max"},
        {{{"x", {1, 1, 8}, {1, 2, 8}, {1, 4, 9}}}, "but the input has the shape [?, ?, 8]"},
        {{{"x", {1, 1, 8}, {1, 2, 8}, {1 << 30, 600, 8}}}, "with every input at its max shape"},
    };
    for (const auto& [ranges, message] : cases) {
        const auto created = Executor<>::create(Model::parse(bytes).value(), {.ranges = ranges});
        CHECK_THAT(created.error().what(), ContainsSubstring(std::string(message)));
    }
}

TEST_CASE("outputs go to the caller's buffers, even one that is the input") {
    const std::string bytes = turning_model();
    Executor executor{Model::parse(bytes).value()};
    std::array<float, 6> x{1, 2, 3, 4, 5, 6};
    std::vector<float> turned(8);
    std::vector<float> flat(6);
    executor.bind_input("x", {x, {2, 3}}).value();
    executor.bind_output("turned", turned).value();
    executor.bind_output("flat", flat).value();
    const Outputs outputs = executor.run().value();
    CHECK(outputs["turned"].data() == turned.data());
    CHECK(outputs["turned"].shape() == Shape{3, 2});
    CHECK(turned == std::vector<float>{1, 4, 2, 5, 3, 6, 0, 0});
    CHECK(flat == std::vector<float>{1, 2, 3, 4, 5, 6});

    executor.bind_output("turned", x).value();
    REQUIRE(executor.run().has_value());
    CHECK(x == std::array<float, 6>{1, 4, 2, 5, 3, 6});
    CHECK(flat == std::vector<float>{1, 2, 3, 4, 5, 6});
    CHECK(allocations_in([&] { return executor.run().has_value(); }) == 0);

    executor.bind_output("turned", std::span<float>()).value();
    CHECK(executor.run().value().find("turned")->data() != x.data());
    executor.bind_input("x", {}).value();
    CHECK_THAT(executor.run().error().what(), ContainsSubstring("'x' is missing"));
}

TEST_CASE("a buffer that cannot take its output is refused") {
    const std::string bytes = turning_model();
    Executor executor{Model::parse(bytes).value()};
    std::vector<float> x(6);
    std::vector<float> short_buffer(5, 7);
    std::vector<int32_t> integers(6);
    CHECK_THAT(executor.bind_output("other", x).error().what(), ContainsSubstring("no output 'other'"));
    CHECK_THAT(executor.bind_output("flat", integers).error().what(), ContainsSubstring("a buffer of int32"));
    CHECK_THAT(executor.bind_input("x", {x, {3, 2}}).error().what(), ContainsSubstring("expected [2, 3]"));
    executor.bind_output("turned", short_buffer).value();
    CHECK_THAT(executor.bind_output("flat", short_buffer).error().what(), ContainsSubstring("overlap"));
    CHECK(executor.run({{"x", {x, {2, 3}}}}).error().message() ==
          "the output 'turned' has the shape [3, 2], and its buffer holds only 5 elements");
    CHECK(short_buffer == std::vector<float>(5, 7));
}

TEST_CASE("the arena can be the caller's memory, at any alignment") {
    const std::string bytes = attention_model();
    const Model model = Model::parse(bytes).value();
    const Tensor x = random_tensor({2, 40, 8}, 4);
    Executor free{model};
    const Outputs expected = free.run({{"x", x}}).value();
    CHECK_THAT(free.arena_bytes().error().what(), ContainsSubstring("'x' is float [?, ?, 8], so it needs a range"));

    Executor executor{model, {.ranges = {{"x", {1, 1, 8}, {1, 1, 8}, {2, 40, 8}}}}};
    std::vector<std::byte> memory(executor.arena_bytes().value() + 3);
    CHECK(executor.set_arena(std::span(memory).subspan(4)).error().code() == ErrorCode::OutOfMemory);
    executor.set_arena(std::span(memory).subspan(3)).value();
    CHECK(mismatch(executor.run({{"x", x}}).value()[0], expected[0], 0, 0) == "");
    CHECK(memory != std::vector<std::byte>(memory.size()));

    free.set_arena(std::span(memory).first(100)).value();
    CHECK_THAT(free.run({{"x", x}}).error().what(), ContainsSubstring("the arena has 100 bytes"));
    free.set_arena({}).value();
    CHECK(free.run({{"x", x}}).has_value());
}

}  // namespace onnxlite::test
