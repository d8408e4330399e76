#include "support/catch.hpp"
#include "support/large_graphs.hpp"

namespace onnxlite::test {
namespace {

/// Empty if the model loads. A refusal must be for a limit, and the checker must say so too.
std::string limit_passed(const std::string& bytes, const Limits& limits = {}) {
    const Model model = Model::parse(bytes).value();
    const Result<Executor<>> executor = Executor<>::create(model, {.limits = limits});
    if (executor) {
        return "";
    }
    CHECK(executor.error().code() == ErrorCode::LimitExceeded);
    CHECK(check_model(model, {.limits = limits}).value().findings.at(0).code == "limit-exceeded");
    return std::string(executor.error().message());
}

/// Each function calls the one before it `calls` times. The first is `innermost`, whose output is "b".
std::string nested_calls(int depth, int calls, const TestGraph& innermost) {
    std::string functions = local_function("F0", innermost, "b");
    for (int level = 1; level < depth; ++level) {
        TestGraph body;
        std::string value = "a";
        for (int call = 0; call < calls; ++call) {
            value = body.add("test.F" + std::to_string(level - 1), {value});
        }
        functions += local_function("F" + std::to_string(level), body, value);
    }
    TestGraph graph;
    graph.output(graph.add("test.F" + std::to_string(depth - 1), {graph.input(scalar(1))}));
    return graph.bytes() + functions;
}

TestGraph negation(const TestAttributes& attributes = {}) {
    TestGraph body;
    body.node("Neg", {"a"}, {"b"}, attributes);
    return body;
}

std::string nested_branches(int depth) {
    TestGraph plain;
    plain.output(plain.add("Not", {"c"}));
    TestGraph graph = plain;
    for (int level = 0; level < depth; ++level) {
        TestGraph outer;
        graph = outer.output(outer.add("If", {"c"}, {{"then_branch", graph}, {"else_branch", plain}}));
    }
    graph.declare("c", DataType::Bool, Shape{});
    return graph.bytes();
}

std::string filled_with_twos(TestGraph& graph, std::initializer_list<int64_t> shape) {
    return graph.add("ConstantOfShape", {graph.constant(ints(shape))}, {{"value", floats({1}, {2})}});
}

std::string sparse_zeros(int64_t size) {
    using detail::Writer;
    using Sparse = detail::proto::SparseTensor;
    const Tensor value = floats({1}, {1});
    const Tensor index = ints({0});
    Writer sparse = Writer().message(Sparse::values, detail::write_tensor_proto(value, "w"));
    sparse.message(Sparse::indices, detail::write_tensor_proto(index, "")).integer(Sparse::dims, size);
    const Writer graph = Writer().message(detail::proto::Graph::sparse_initializer, sparse);
    return TestGraph().output("w").bytes() + std::string(Writer().message(detail::proto::Model::graph, graph).bytes());
}

}  // namespace

TEST_CASE("nesting is bounded, and the bound can be moved") {
    CHECK(limit_passed(nested_branches(64)) == "");
    CHECK(contains(limit_passed(nested_branches(65)), "nested more than 64 deep"));
    CHECK(limit_passed(nested_branches(65), {.max_nesting = 65}) == "");
    const std::string too_deep_to_read = nested_branches(100);
    CHECK(Model::parse(too_deep_to_read).error().code() == ErrorCode::LimitExceeded);
    CHECK(limit_passed(nested_calls(64, 1, negation())) == "");
    CHECK(contains(limit_passed(nested_calls(1000, 1, negation())), "nested more than 64 deep"));
}

TEST_CASE("functions that multiply are refused before they are expanded") {
    CHECK(contains(limit_passed(nested_calls(60, 2, negation())), "more than 4000000 nodes"));
    CHECK(contains(limit_passed(nested_calls(12, 100, negation())), "more than 4000000 nodes"));
    // 15 calls and 8 negations.
    CHECK(limit_passed(nested_calls(4, 2, negation()), {.max_nodes = 100}) == "");
    CHECK(contains(limit_passed(nested_calls(4, 2, negation()), {.max_nodes = 22}), "22 nodes once its functions"));
    const TestGraph heavy = negation({{"ballast", std::vector<int64_t>(20'000)}});
    CHECK(contains(limit_passed(nested_calls(9, 2, heavy), {.max_nodes = 1000}), "bytes once its functions"));
}

TEST_CASE("the rank is bounded for inputs, initializers and results") {
    Shape most;
    most.resize(max_rank, 1);
    TestGraph graph;
    const Tensor value = random_tensor(most, 1);
    const std::string x = graph.input(value);
    CHECK(limit_passed(TestGraph(graph).output(x).bytes()) == "");
    graph.output(graph.add("Unsqueeze", {x, graph.constant(ints({0}))}));
    CHECK(contains(limit_passed(graph.bytes()), "more than " + std::to_string(max_rank) + " dimensions"));

    using detail::Writer;
    Writer stored = detail::write_tensor_proto(value, "w").integer(detail::proto::Tensor::dims, 1);
    const Writer more =
        Writer().message(detail::proto::Model::graph, Writer().message(detail::proto::Graph::initializer, stored));
    CHECK(contains(limit_passed(TestGraph().output("w").bytes() + std::string(more.bytes())),
                   "tensor 'w' has more than"));
}

TEST_CASE("constants beyond the limit on folding are computed by each run, with the same result") {
    TestGraph graph;
    const std::string weights = graph.add("Sqrt", {filled_with_twos(graph, {64, 64})});
    graph.output(graph.add("MatMul", {graph.input(random_tensor({64, 64}, 1)), weights}));
    const Tensor expected = graph.run().value()[0];
    CHECK(graph.steps().size() == 1);
    size_t steps = 1;
    // Each of the filled, the rooted and the packed matrix takes 16 KiB.
    for (const int64_t limit : {40'000, 20'000, 0}) {
        const Options options{.limits = {.max_folded_bytes = limit}};
        CHECK(graph.steps(options).size() == ++steps);
        CHECK(mismatch(graph.run(options).value()[0], expected) == "");
    }
}

TEST_CASE("preparing stored weights does not count as folding") {
    TestGraph graph;
    const std::string stored = graph.constant(random_tensor({64, 64}, 2, -1, 1, DataType::Float16));
    const std::string weights = graph.add("Transpose", {graph.add("Cast", {stored}, {{"to", DataType::Float}})});
    graph.output(graph.add("MatMul", {graph.input(random_tensor({64, 64}, 1)), weights}));
    CHECK(graph.steps({.limits = {.max_folded_bytes = 0}}).size() == 1);
}

TEST_CASE("a tiny file cannot make a load take gigabytes") {
    TestGraph numbers;
    numbers.output(numbers.add("ReduceSum", {filled_with_twos(numbers, {1 << 17, 1 << 16})}));
    CHECK(limit_passed(numbers.bytes()) == "");

    TestGraph strings;
    std::string text = strings.constant(tensor<std::string_view>({1}, {"ab"}));
    for (int i = 0; i < 50; ++i) {
        text = strings.add("StringConcat", {text, text});
    }
    CHECK(limit_passed(strings.output(text).bytes()) == "");

    CHECK(limit_passed(sparse_zeros(1000)) == "");
    CHECK(contains(limit_passed(sparse_zeros(int64_t{1} << 32)), "sparse tensor 'w'"));
    CHECK(contains(limit_passed(sparse_zeros(1000), {.max_folded_bytes = 3000}), "sparse tensor 'w'"));
}

TEST_CASE("arithmetic counts towards the limit on folding") {
    // Each takes far less memory than the limit, and hours to compute.
    TestGraph convolution;
    convolution.output(convolution.add("Conv", {filled_with_twos(convolution, {1, 1, 1, 1 << 24}),
                                                filled_with_twos(convolution, {1, 1, 1, 1 << 23})}));
    CHECK(limit_passed(convolution.bytes()) == "");

    TestGraph pool;
    pool.output(pool.add("LpPool", {filled_with_twos(pool, {1, 1, 1 << 23})}, {{"kernel_shape", {1 << 22}}}));
    CHECK(limit_passed(pool.bytes()) == "");

    // 768 KiB, and 2^24 multiply-adds, which count as 256 KiB more.
    TestGraph product;
    product.output(
        product.add("MatMul", {filled_with_twos(product, {256, 256}), filled_with_twos(product, {256, 256})}));
    CHECK(product.steps({.limits = {.max_folded_bytes = 1100 << 10}}).empty());
    CHECK(product.steps({.limits = {.max_folded_bytes = 900 << 10}}) == Names{"MatMul"});
}

TEST_CASE("a constant that no run could hold is refused at load, unless it stands in a branch") {
    TestGraph huge;
    huge.output(filled_with_twos(huge, {1 << 21, 1 << 21}));
    CHECK(contains(limit_passed(huge.bytes()), "'ConstantOfShape' needs 17592186044416 bytes"));

    TestGraph small;
    small.output(filled_with_twos(small, {1, 1}));
    TestGraph graph;
    graph.output(
        graph.add("If", {graph.input(tensor<bool>({}, {true}))}, {{"then_branch", small}, {"else_branch", huge}}));
    CHECK(mismatch(graph.run().value()[0], floats({1, 1}, {2})) == "");
}

TEST_CASE("a fault in a run names the node and the value, and leaves the executor usable") {
    struct Case {
        const char* op;
        Tensor data;
        Tensor bad;
        Tensor good;
        const char* cause;
        TestAttributes attributes = {};
    };
    const Tensor three = floats({3}, {1, 2, 3});
    const Case cases[] = {
        {"Gather", three, ints({57}), ints({1}), "57"},
        {"Gather", three, ints({-57}), ints({-1}), "-57"},
        {"GatherElements", three, ints({57}), ints({1}), "57"},
        {"GatherND", three, ints({57}), ints({1}), "57"},
        {"Reshape", three, ints({57, 1}), ints({3, 1}), "57"},
        {"Expand", three, ints({57}), ints({3}), "57"},
        {"Div", ints({57}), ints({0}), ints({2}), "by zero, at element 0"},
        {"Div", tensor<uint8_t>({1}, {57}), tensor<uint8_t>({1}, {0}), tensor<uint8_t>({1}, {2}),
         "by zero, at element 0"},
        {"Mod", ints({57}), ints({0}), ints({2}), "by zero, at element 0"},
        {"Mod", ints({57}), ints({0}), ints({2}), "by zero, at element 0", {{"fmod", 1}}},
    };
    for (const Case& test : cases) {
        INFO(test.op);
        TestGraph graph;
        graph.node(test.op, {graph.constant(test.data), graph.declare("given", test.bad.type())}, {"picky"},
                   test.attributes);
        graph.feed("given", test.good);
        const std::string bytes = graph.output("picky").bytes();
        Executor<> executor(Model::parse(bytes).value());
        for (int round = 0; round < 2; ++round) {
            const Result<Outputs> failed = executor.run({{"given", test.bad}});
            REQUIRE_FALSE(failed);
            CHECK_THAT(failed.error().what(), ContainsSubstring("node 'picky'") && ContainsSubstring(test.cause));
            CHECK(mismatch(executor.run({{"given", test.good}}).value()[0], graph.run().value()[0]) == "");
        }
    }
}

TEST_CASE("large graphs load, run and are checked on a small stack") {
    for (const std::string_view form : LargeGraph::forms) {
        INFO(form);
        const LargeGraph graph(form, 2000);
        const std::string bytes = graph.bytes();
        bool succeeded = false;
        on_small_stack([&] {
            const Result<Model> model = Model::parse(bytes);
            Result<Executor<>> executor = Executor<>::create(*model);
            succeeded = executor && executor->run(graph.feeds()) && check_model(model)->can_load;
        });
        CHECK(succeeded);
    }
}

}  // namespace onnxlite::test
