// Quantising, dynamically and statically.
#include <random>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace quantize_test {

using namespace onnxlite;
using test::Names;
using test::TestGraph;

/// With `spread`, each position along the first axis is that much smaller than the one before.
Tensor noise(const Shape& shape, float spread = 1) {
    static std::minstd_rand random;
    std::vector<float> elements(static_cast<size_t>(shape.count()));
    for (size_t index = 0; index < elements.size(); ++index) {
        const size_t row = index / static_cast<size_t>(shape.count(1));
        elements[index] = (static_cast<float>(random() % 2001) / 1000 - 1) * std::pow(spread, -static_cast<float>(row));
    }
    return Tensor::copy_of({elements, shape}).value();
}

struct Quantized {
    edit::QuantizeReport report;
    double error = 0;
    std::ptrdiff_t integer_steps = 0;
};

Quantized quantized(const TestGraph& graph, edit::QuantizeOptions options, bool is_static) {
    const std::string bytes = graph.bytes();
    edit::Document document(Model::parse(bytes).value());
    options.calibration.assign(is_static ? 1 : 0, graph.feeds());
    Quantized result{edit::quantize(document, options).value()};
    Executor<> executor(document.to_model().value(), {.profile = true});
    const Outputs actual = executor.run(graph.feeds()).value();
    const Outputs expected = graph.run().value();
    result.error = compare_values(actual[0], expected[0]).relative_error;
    result.integer_steps = std::ranges::count(executor.profile(), "PackedIntegerProduct", &StepProfile::op_type);
    return result;
}

TEST_CASE("products run on the integer kernels and stay near the float result") {
    TestGraph graph(9);
    const std::string image = graph.input(noise({2, 8, 6, 6}));
    const auto convolved = [&](const std::string& x) {
        return graph.add("Conv", {x, graph.constant(noise({8, 8, 3, 3})), graph.constant(noise({8}))},
                         {{"pads", {1, 1, 1, 1}}});
    };
    const std::string first = graph.add("Relu", {convolved(image)});
    const std::string pooled =
        graph.add("MaxPool", {graph.add("Add", {convolved(first), first})}, {{"kernel_shape", {3, 3}}});
    const std::string dense = graph.add(
        "Gemm", {graph.add("Flatten", {pooled}), graph.constant(noise({32, 128})), graph.constant(noise({32}))},
        {{"transB", 1}});
    graph.output(graph.add("MatMul", {dense, graph.constant(noise({32, 40}))}));

    const bool is_static = GENERATE(false, true);
    const edit::QuantizeOptions options{.per_channel = GENERATE(false, true), .signed_weights = GENERATE(false, true)};
    const Quantized result = quantized(graph, options, is_static);
    CAPTURE(is_static, options.per_channel, options.signed_weights);
    CHECK(result.report.integer_node_count == 4);
    CHECK(result.integer_steps == 4);
    CHECK(result.report.bytes_after < result.report.bytes_before * 3 / 10);
    CHECK((result.error > 0 && result.error < 0.03));
    CHECK(quantized(graph, {.skip = {"Conv", dense}}, is_static).report.integer_node_count == 1);
}

TEST_CASE("an operator is skipped as the file has it, whatever it is fused into") {
    TestGraph graph;
    const std::string dense = graph.add("Gemm", {graph.input(noise({2, 64})), graph.constant(noise({64, 64}))});
    const std::string product = graph.add("MatMul", {graph.add("Relu", {dense}), graph.constant(noise({64, 64}))});
    graph.output(graph.add("Add", {product, graph.constant(noise({64}))}));
    CHECK(quantized(graph, {}, false).report.integer_node_count == 2);
    CHECK(quantized(graph, {.skip = {"MatMul"}}, false).report.integer_node_count == 1);
    CHECK(quantized(graph, {.skip = {"Gemm"}}, false).report.integer_node_count == 1);
}

TEST_CASE("a scale for each channel keeps the small ones") {
    TestGraph graph;
    const std::vector<int64_t> rows{7, -2};
    graph.output(
        graph.add("Gather", {graph.constant(noise({8, 64}, 4)), graph.input(Tensor::copy_of({rows, {2}}).value())}));
    CHECK(quantized(graph, {}, false).error < 0.01);
    CHECK(quantized(graph, {.per_channel = false}, false).error == 1);
}

TEST_CASE("odd products and recurrent layers keep their meaning") {
    const test::OpCase cases[] = {
        {"Gemm", {noise({16, 3}), noise({16, 8}), noise({3, 1})}, {{"transA", 1}, {"alpha", 0.5}, {"beta", 2.0}}},
        {"Conv", {noise({1, 4, 9}), noise({4, 2, 3}, 1e9F), noise({4})}, {{"group", 2}, {"strides", {2}}}},
        {"Conv", {noise({1, 64, 4, 4}), noise({64, 1, 3, 3})}, {{"group", 64}}},
        {"ConvTranspose", {noise({1, 16, 3, 3}), noise({16, 8, 2, 2})}},
        {"MatMul", {noise({2, 3, 32}), noise({2, 32, 16})}},
        {"GRU", {noise({2, 1, 16}), noise({1, 48, 16}), noise({1, 48, 16})}, {{"hidden_size", 16}}},
    };
    for (const test::OpCase& test : cases) {
        const TestGraph graph = test::graph_of(test, test::Feeding::ConstantsAfterFirst);
        for (const bool is_static : {false, true}) {
            CAPTURE(&test - cases, is_static);
            const double error = quantized(graph, {}, is_static).error;
            CHECK((error > 0 && error < 0.03));
        }
    }
}

TEST_CASE("what cannot be quantised is refused, and nothing changes") {
    const TestGraph graph =
        test::graph_of({"MatMul", {noise({2, 4}), noise({4, 4})}}, test::Feeding::ConstantsAfterFirst);
    const std::string bytes = graph.bytes();
    edit::Document document(Model::parse(bytes).value());
    const std::string before = document.to_bytes().value();
    const auto refusal = [&](const edit::QuantizeOptions& options) {
        return std::string(edit::quantize(document, options).error().message());
    };
    CHECK_THAT(refusal({.skip = {"MatMul"}}), ContainsSubstring("no float32 weights"));
    CHECK_THAT(refusal({.skip = {"Matmul"}}), ContainsSubstring("did you mean 'MatMul'?"));
    CHECK_THAT(refusal({.calibration = {graph.feeds(), {}}}), ContainsSubstring("calibration run 1: the input"));
    CHECK_THAT(refusal({.bits = 3}), ContainsSubstring("expected 4 or 8"));
    CHECK_THAT(refusal({.bits = 4}), ContainsSubstring("fill a block"));
    CHECK_THAT(refusal({.bits = 4, .block_size = 48}), ContainsSubstring("the block size is 48"));
    CHECK_THAT(refusal({.per_channel = false, .bits = 4}), ContainsSubstring("need 8 bits"));
    CHECK_THAT(refusal({.float_inputs = true}), ContainsSubstring("need 4 bits"));
    CHECK(document.to_bytes().value() == before);
}

TEST_CASE("with 4 bits, a table and the heads that are tied to it are stored once") {
    const Tensor table = noise({300, 64});
    const std::vector<int64_t> tokens{7, 299, 0};
    TestGraph graph(17);
    const std::string stored = graph.constant(table);
    const std::string rows = graph.add("Gather", {stored, graph.input(Tensor::copy_of({tokens, {3}}).value())});
    const Tensor copy = test::graph_of({"Transpose", {table}}).run().value()[0];
    const std::string heads[] = {graph.add("MatMul", {rows, graph.add("Transpose", {stored})}),
                                 graph.add("MatMul", {rows, graph.constant(copy)}),
                                 graph.add("Gemm", {rows, stored, graph.constant(noise({300}))}, {{"transB", 1}})};
    graph.output(graph.add("Sum", {heads[0], heads[1], heads[2]}));

    const bool float_inputs = GENERATE(false, true);
    const int block = GENERATE(16, 64);
    const Quantized result = quantized(graph, {.bits = 4, .block_size = block, .float_inputs = float_inputs}, false);
    CHECK(result.report.integer_node_count == (float_inputs ? 0 : 3));
    CHECK(result.report.stored_node_count == (float_inputs ? 4 : 1));
    CHECK(result.report.bytes_after == 300 * (32 + 4 * 64 / block) + 300 * 4 + 2 * 8);
    CHECK((result.error > 0.02 && result.error < 0.12));
}

TEST_CASE("with 4 bits, a depth need not be whole blocks, and a table that is no embedding stays float") {
    const DataType type = GENERATE(DataType::Float, DataType::Float16);
    const auto typed = [&](const Shape& shape) {
        return test::graph_of({"Cast", {noise(shape)}, {{"to", type}}}).run().value()[0];
    };
    const std::vector<int64_t> positions{1, 2};
    TestGraph graph(17);
    const std::string y = graph.add("MatMul", {graph.input(typed({2, 75})), graph.constant(typed({75, 32}))});
    const std::string sines =
        graph.add("Gather", {graph.constant(typed({40, 32})), graph.input(Tensor::copy_of({positions, {2}}).value())});
    graph.output(graph.add("Mul", {y, sines}));
    const Quantized result = quantized(graph, {.bits = 4}, false);
    CHECK(result.report.integer_node_count == 1);
    CHECK(result.report.stored_node_count == 0);
    CHECK((result.error > 0.02 && result.error < 0.12));
}

}  // namespace quantize_test
