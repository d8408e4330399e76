// An executor that has revised its plan for shape after shape gives what a fresh one gives.
#include <random>

#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// A random graph on the inputs `a` and `b`. Every value has four columns, and any number of rows.
class RandomGraph {
public:
    explicit RandomGraph(unsigned seed) : random_(seed) {
        values_ = {graph_.declare("a", DataType::Float, Shape{-1, 4}),
                   graph_.declare("b", DataType::Float, Shape{-1, 4})};
        for (int node = 0; node < 10; ++node) {
            values_.push_back(add_node(pick()));
        }
        graph_.output(values_.back()).output(values_[5]).output(graph_.add("Shape", {pick()}));
    }

    std::string bytes() const { return graph_.bytes(); }

private:
    std::string pick() { return values_[random_() % values_.size()]; }
    std::string list(double number) { return graph_.constant(tensor_of(DataType::Int64, {1}, {number})); }
    std::string scalar(double number) { return graph_.constant(tensor_of(DataType::Int64, {}, {number})); }
    std::string rows_of(const std::string& x) { return graph_.add("Shape", {x}, {{"end", 1}}); }
    std::string table() { return graph_.constant(random_tensor({400, 4}, 1)); }

    std::string add_node(const std::string& x) {
        switch (random_() % 11) {
            case 0:
                return graph_.add("Concat", {x, pick()}, {{"axis", 0}});
            case 1:  // A view whose offset changes.
                return graph_.add("Slice", {x, list(-3), list(1000), list(0)});
            case 2:  // A view that is sometimes all of its input.
                return graph_.add("Slice", {x, list(0), rows_of(pick()), list(0)});
            case 3:  // A view of a constant.
                return graph_.add("Slice", {table(), rows_of(x), graph_.add("Add", {rows_of(x), list(2)}), list(0)});
            case 4: {  // A literal whose size changes.
                const std::string rows = graph_.add("Squeeze", {rows_of(x)});
                return graph_.add("Gather", {table(), graph_.add("Range", {scalar(0), rows, scalar(1)})});
            }
            case 5:  // In place, if nothing else reads the input.
                return graph_.add("Add", {x, graph_.add("ReduceSum", {pick(), list(0)})});
            case 6:
                return graph_.add("MatMul", {x, graph_.constant(random_tensor({4, 4}, 2))});
            case 7: {  // Its size depends on data.
                const std::string sums = graph_.add("ReduceSum", {x, list(1)}, {{"keepdims", 0}});
                const std::string zero = graph_.constant(tensor_of(DataType::Float, {}, {0}));
                return graph_.add("Compress", {x, graph_.add("Greater", {sums, zero})}, {{"axis", 0}});
            }
            case 8:
                return add_branches(x);
            case 9:
                return graph_.add("Softmax", {x}, {{"axis", 0}});
            default:
                return graph_.add("Relu", {x});
        }
    }

    std::string add_branches(const std::string& x) {
        TestGraph negated;
        negated.output(negated.add("Neg", {x}));
        TestGraph longer;
        longer.output(longer.add("Concat", {x, pick()}, {{"axis", 0}}));
        const std::string is_short = graph_.add("Less", {rows_of(x), list(6)});
        return graph_.add("If", {is_short}, {{"then_branch", negated}, {"else_branch", longer}});
    }

    std::mt19937 random_;
    TestGraph graph_;
    Names values_;
};

TEST_CASE("After any sequence of shapes, an executor gives what a fresh one gives") {
    const auto seed = static_cast<unsigned>(GENERATE(range(0, 40)));
    const std::string file = RandomGraph(seed).bytes();
    Executor<> executor(Model::parse(file).value());
    std::mt19937 random(seed);
    int64_t rows[] = {2, 1};
    for (int turn = 0; turn < 20; ++turn) {
        int64_t& changed = rows[random() % 2];
        changed = random() % 4 == 0 ? static_cast<int64_t>(random() % 12) : changed + 1;
        const Tensor a = random_tensor({rows[0], 4}, 3);
        const Tensor b = random_tensor({rows[1], 4}, 4);
        const Result<Outputs> expected = executor.clone().value().run({{"a", a}, {"b", b}});
        const Result<Outputs> actual = executor.run({{"a", a}, {"b", b}});
        CAPTURE(seed, turn);
        REQUIRE(actual.has_value() == expected.has_value());
        for (size_t i = 0; actual && i < actual->size(); ++i) {
            REQUIRE(mismatch((*actual)[i], (*expected)[i], 0, 0).empty());
        }
    }
}

int inferences = 0;

/// Passes its input on, and counts how often it is inferred.
CustomOperator counted_operator() {
    return {.schema = {.domain = "test", .name = "Counted", .inputs = "X:float", .outputs = "Y:float"},
            .infer = [](InferContext& context) { return ++inferences > 0 && like_first_input(context); },
            .run =
                [](const RunContext& context, const Attributes& /*attributes*/) {
                    std::memcpy(context.output(), context.input(), context.input_view().size_bytes());
                    return true;
                }};
}

/// A token goes through `Counted`, and is then appended to a cache.
Executor<> appending_executor(std::string& file, Options options = {}) {
    TestGraph graph;
    const std::string token = graph.add("test.Counted", {graph.declare("token", DataType::Float, Shape{-1, 4})});
    const std::string past = graph.declare("past", DataType::Float, Shape{-1, 4});
    file = graph.output(graph.add("Concat", {past, token}, {{"axis", 0}})).bytes();
    options.operators = {counted_operator()};
    return Executor<>(Model::parse(file).value(), options);
}

bool append_to(Executor<>& executor, int64_t length) {
    static const std::vector<float> zeros(400);
    return executor.run({{"token", {zeros.data(), {1, 4}}}, {"past", {zeros.data(), {length, 4}}}}).has_value();
}

TEST_CASE("A new length plans only the nodes that depend on it, and allocates nothing") {
    std::string file;
    Executor<> executor = appending_executor(file);
    REQUIRE((append_to(executor, 1) && append_to(executor, 2) && append_to(executor, 3)));
    inferences = 0;
    for (int64_t length = 4; length < 15; ++length) {
        CHECK(allocations_in([&] { return append_to(executor, length); }) == 0);
    }
    CHECK(inferences == 0);
}

TEST_CASE("Shapes that take turns get plans of their own, and the profile shows the planning apart") {
    std::string file;
    Executor<> executor = appending_executor(file, {.profile = true});
    REQUIRE(append_to(executor, 1));
    CHECK(executor.profile()[0].planning_seconds > 0);
    CHECK(executor.profile()[0].start_seconds >= executor.profile()[0].planning_seconds);
    for (int turn = 0; turn < 20; ++turn) {
        REQUIRE(append_to(executor, 1 + turn % 5));
        CHECK((turn < 10 || executor.profile()[0].planning_seconds == 0));
    }
}

TEST_CASE("No size of a short range is planned after the load") {
    std::string file;
    Executor<> executor = appending_executor(
        file, {.ranges = {{"token", {1, 4}, {1, 4}, {1, 4}}, {"past", {1, 4}, {7, 4}, {64, 4}}}, .profile = true});
    for (int64_t turn = 0; turn < 64; ++turn) {
        REQUIRE(append_to(executor, 1 + turn * 37 % 64));
        CHECK(executor.profile()[0].planning_seconds == 0);
    }
}

}  // namespace
}  // namespace onnxlite::test
