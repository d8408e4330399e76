// Precision::Half: which layers take it, and that their results stay close.
#include "onnxlite/backends/cpu/half/half_kernels.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

using detail::HalfGain;

int steps_in_half(const TestGraph& graph, Options options) {
    options.profile = true;
    const std::string file = graph.bytes();
    Executor<> executor(Model::parse(file).value(), options);
    executor.run(graph.feeds()).value();
    return static_cast<int>(std::ranges::count(executor.profile(), "half", &StepProfile::kernel));
}

/// `steps` are in 16 bits where the processor gains at least `needs`. Results have a size of about 1.
void check_half(const TestGraph& graph, int steps, HalfGain needs = HalfGain::Arithmetic) {
    CHECK(steps_in_half(graph, {}) == 0);
    for (const Isa isa : {Isa::Scalar, best_isa()}) {
        CAPTURE(name_of(isa));
        const int expected = detail::half_gain(isa) >= needs ? steps : 0;
        CHECK(steps_in_half(graph, {.isa = isa, .precision = Precision::Half}) == expected);
        const Tensor in_float = graph.run({.isa = isa}).value()[0];
        const Tensor in_half = graph.run({.isa = isa, .precision = Precision::Half}).value()[0];
        CHECK(mismatch(in_half, in_float, 0, 0.02) == "");
        CHECK(mismatch(in_half, in_float, 0, 0).empty() == (expected == 0));
        CHECK(mismatch(graph.run({.threads = 2, .isa = isa, .precision = Precision::Half}).value()[0], in_half, 0, 0) ==
              "");
    }
}

/// Scaled so that a sum of `depth` terms has a size of about 1.
std::string layer_weights(TestGraph& graph, const Shape& shape, int64_t depth) {
    const double bound = 2 / std::sqrt(static_cast<double>(depth));
    return graph.constant(random_tensor(shape, 7, -bound, bound));
}

TEST_CASE("Half precision takes products with constant weights, and all that they have absorbed") {
    TestGraph graph;
    const std::string x = graph.free_input(random_tensor({2, 19, 75}, 1));
    std::string y = graph.add("MatMul", {x, layer_weights(graph, {75, 90}, 75)});
    y = graph.add("Gelu", {graph.add("Add", {y, graph.constant(random_tensor({90}, 2))})});
    y = graph.add("MatMul", {y, graph.add("Transpose", {layer_weights(graph, {75, 90}, 90)})});
    check_half(graph.output(graph.add("Add", {y, graph.input(random_tensor({2, 19, 75}, 3))})), 2);
}

TEST_CASE("Half precision takes one row if the weights are many") {
    for (const int64_t depth : {40, 300}) {
        TestGraph graph;
        const Names inputs{graph.input(random_tensor({1, depth}, 1)), layer_weights(graph, {130, depth}, depth)};
        check_half(graph.output(graph.add("Gemm", inputs, {{"transB", 1}})), depth == 300 ? 1 : 0, HalfGain::Memory);
    }
}

TEST_CASE("Half precision leaves a product of two inputs in float") {
    TestGraph graph;
    const Names inputs{graph.input(random_tensor({20, 64}, 1)), graph.input(random_tensor({64, 64}, 2))};
    check_half(graph.output(graph.add("MatMul", inputs)), 0);
}

TEST_CASE("Half precision takes the convolutions that gain by it") {
    struct Case {
        const char* name;
        Shape image;
        Shape filter;
        int64_t stride;
        int steps;
    };
    for (const Case& c : {Case{"a picture", {1, 3, 20, 21}, {64, 3, 7, 7}, 2, 1},
                          {"pointwise", {1, 40, 9, 9}, {50, 40, 1, 1}, 1, 1},
                          {"strided", {2, 33, 9, 9}, {40, 33, 3, 3}, 2, 1},
                          {"grouped", {1, 64, 9, 9}, {96, 32, 3, 3}, 1, 1},
                          {"a volume", {1, 32, 4, 5, 5}, {48, 32, 2, 2, 2}, 1, 1},
                          {"a raw signal", {1, 1, 300}, {64, 1, 128}, 8, 0},
                          {"depthwise", {1, 32, 9, 9}, {32, 1, 3, 3}, 1, 0},
                          {"Winograd's", {1, 48, 16, 16}, {48, 48, 3, 3}, 1, 0}}) {
        CAPTURE(c.name);
        TestGraph graph;
        const Names inputs{graph.input(random_tensor(c.image, 1)), layer_weights(graph, c.filter, c.filter.count(1)),
                           graph.constant(random_tensor({c.filter[0]}, 2))};
        const std::vector<int64_t> strides(static_cast<size_t>(c.image.rank() - 2), c.stride);
        const std::string y = graph.add("Conv", inputs, {{"group", c.image[1] / c.filter[1]}, {"strides", strides}});
        check_half(graph.output(graph.add("Relu", {y})), c.steps);
    }
}

TEST_CASE("Half precision takes a convolution of concatenated channels") {
    TestGraph graph;
    const std::string x = graph.input(random_tensor({1, 32, 7, 9}, 1));
    const std::string first = graph.add("Conv", {x, layer_weights(graph, {64, 32, 1, 1}, 32)});
    const std::string both = graph.add("Concat", {first, graph.add("Tanh", {first})}, {{"axis", 1}});
    check_half(graph.output(graph.add("Conv", {both, layer_weights(graph, {48, 128, 1, 1}, 128)})), 2);
}

TEST_CASE("Layers in half precision run over bands with their neighbours") {
    TestGraph graph;
    std::string x =
        graph.add("Conv", {graph.input(random_tensor({1, 32, 48, 40}, 1)), layer_weights(graph, {72, 32, 1, 1}, 32)});
    x = graph.add("Conv", {x, layer_weights(graph, {72, 1, 3, 3}, 9)}, {{"group", 72}, {"pads", {1, 1, 1, 1}}});
    graph.output(graph.add("Conv", {x, layer_weights(graph, {40, 72, 1, 1}, 72)}));
    const Options half{.precision = Precision::Half};
    CHECK(graph.steps(half) == graph.steps());
    const Tensor in_float = graph.run().value()[0];
    const Tensor in_half = graph.run(half).value()[0];
    CHECK(mismatch(in_half, in_float, 0, 0.02) == "");
    CHECK(mismatch(in_half, in_float, 0, 0).empty() == (detail::half_gain(best_isa()) != HalfGain::Arithmetic));
    CHECK(mismatch(graph.run({.threads = 2, .precision = Precision::Half}).value()[0], in_half, 0, 0) == "");
}

TEST_CASE("Half precision takes attention with enough queries") {
    struct Case {
        int64_t queries;
        int64_t keys;
        int64_t depth;
        bool is_causal;
        int steps;
    };
    for (const Case c :
         {Case{50, 77, 24, false, 1}, {61, 61, 33, true, 1}, {17, 601, 16, false, 1}, {2, 77, 32, false, 0}}) {
        CAPTURE(c.queries, c.keys);
        TestGraph graph;
        const Names inputs{graph.input(random_tensor({1, 4, c.queries, c.depth}, 1, -2, 2)),
                           graph.input(random_tensor({1, 2, c.keys, c.depth}, 2, -2, 2)),
                           graph.input(random_tensor({1, 2, c.keys, 40}, 3)),
                           graph.input(random_tensor({c.queries, c.keys}, 4, -4, 4))};
        check_half(graph.output(graph.add("Attention", inputs, {{"is_causal", c.is_causal ? 1 : 0}})), c.steps);
    }
}

TEST_CASE("A comparison takes its expected values in float") {
    TestGraph graph;
    graph.output(graph.add("MatMul", {graph.input(random_tensor({1, 256}, 1)), layer_weights(graph, {256, 256}, 256)}));
    const std::string file = graph.bytes();
    const Model model = Model::parse(file).value();
    const CompareOptions options{.executor = {.precision = Precision::Half}};
    const double error =
        compare_models(model, model, graph.feeds(), options).value().outputs[0].difference.absolute_error;
    CHECK((error > 0) == (detail::half_gain(best_isa()) != HalfGain::None));
    CHECK(error < 0.02);
}

}  // namespace
}  // namespace onnxlite::test
