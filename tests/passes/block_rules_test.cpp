// Quantised blocks stay as they are, whichever operators a file spells them with.
#include <algorithm>

#include "onnxlite/graph/import.hpp"
#include "onnxlite/passes/pipeline.hpp"
#include "support/catch.hpp"
#include "support/nbits.hpp"

namespace onnxlite::test::block_rules {

using enum DataType;

/// How many nodes prepare its weights.
int packings_of(const TestGraph& graph) {
    const std::string file = graph.bytes();
    const Model model = Model::parse(file).value();
    detail::OpRegistry registry;
    detail::Operators<detail::DefaultOps>::add_runnable(registry);
    detail::Graph lowered;
    Error error;
    REQUIRE(detail::import_model(model, {}, lowered, error));
    REQUIRE(detail::run_passes(lowered, registry, {}, {}, error));
    return static_cast<int>(lowered.blocks[detail::Graph::prologue].nodes.size());
}

TEST_CASE("MatMulNBits is one step on its own blocks") {
    const NBits cases[] = {
        {},
        {.depth = 100, .bits = 2, .block = 16, .zeros = UInt8},
        {.depth = 70, .bits = 8, .block = 64, .zeros = UInt8},
        {.depth = 96, .zeros = UInt8},
        {.depth = 75, .zeros = Float},
        {.depth = 20, .block = 128},
    };
    for (const NBits& product : cases) {
        for (const Shape& leading : {Shape{}, Shape{2, 5}, Shape{3, 0}}) {
            CAPTURE(&product - cases, leading.rank());
            Shape shape = leading;
            shape.push_back(product.depth);
            TestGraph graph;
            graph.output(product.multiply(graph, graph.free_input(random_tensor(shape, 3)), product.weights(graph),
                                          graph.constant(random_tensor({product.columns}, 4))));
            CHECK(graph.steps() == Names(shape.count() > 0 ? 1 : 0, "BlockProduct"));
            CHECK(graph.optimization_mismatch() == "");
        }
    }
}

TEST_CASE("only accuracy_level 4 rounds the inputs") {
    for (const int level : {0, 1, 2, 3, 4}) {
        const NBits product{.level = level};
        TestGraph graph;
        graph.output(product.multiply(graph, graph.input(random_tensor({3, 64}, 3)), product.weights(graph)));
        CHECK(graph.optimization_mismatch(1e-5, 1e-5).empty() == (level != 4));
        CHECK(graph.optimization_mismatch(0, 1e-2) == "");
    }
}

TEST_CASE("a gated layer with a residual is three steps, also in float16") {
    const DataType real = GENERATE(Float, Float16);
    const NBits up{.depth = 32, .columns = 160};
    const NBits down{.depth = 160, .columns = 32};
    TestGraph graph;
    const std::string x =
        graph.feed(graph.declare("x", real, Shape{-1, -1, 32}), random_tensor({1, GENERATE(1, 9), 32}, 3, -1, 1, real));
    const std::string gate = up.multiply(graph, x, up.weights(graph, real));
    const std::string active = graph.add("Mul", {gate, graph.add("Sigmoid", {gate})});
    const std::string gated = graph.add("Mul", {active, up.multiply(graph, x, up.weights(graph, real))});
    graph.output(graph.add("Add", {x, down.multiply(graph, gated, down.weights(graph, real))}));
    Names steps = graph.steps();
    std::erase(steps, "Cast");
    CHECK(steps == Names(3, "BlockProduct"));
    CHECK((real == Float ? graph.optimization_mismatch() : graph.optimization_mismatch(2e-3, 1e-3)) == "");
}

TEST_CASE("a residual that may broadcast stays a step of its own") {
    const NBits product;
    TestGraph graph;
    const std::string y = product.multiply(graph, graph.free_input(random_tensor({1, 64}, 3)), product.weights(graph));
    graph.output(graph.add("Add", {y, graph.free_input(random_tensor({5, 24}, 4))}));
    CHECK(graph.optimization_mismatch() == "");
}

TEST_CASE("a product reads the blocks of a DequantizeLinear, along either axis") {
    const DataType type = GENERATE(Int2, UInt2, Int4, UInt4, Int8, UInt8);
    const bool has_zeros = GENERATE(false, true);
    for (const auto& [depth, columns, block] : {std::array{64, 40, 32}, {50, 19, 24}, {33, 20, 0}}) {
        for (const int axis : {0, 1}) {
            CAPTURE(type, has_zeros, block, axis);
            const auto shape = [&](int64_t length) {
                return axis == 0 ? Shape{length, columns} : Shape{columns, length};
            };
            const Shape factors = block > 0 ? shape((depth + block - 1) / block) : Shape{columns};
            TestGraph graph;
            const std::string weights =
                graph.add("DequantizeLinear",
                          {graph.constant(codes_of(type, shape(depth), 1)), graph.constant(scales_of(factors)),
                           has_zeros ? graph.constant(codes_of(type, factors, 2)) : ""},
                          {{"axis", block > 0 ? axis : 1 - axis}, {"block_size", block}});
            const std::string x = graph.input(random_tensor({2, depth}, 3));
            graph.output(
                graph.add("Gemm", {x, weights, graph.constant(random_tensor({columns}, 4))}, {{"transB", axis}}));
            const bool is_left_alone = block == 0 && detail::facts_of(type).stored_bits == 8;
            CHECK(graph.steps() == Names{is_left_alone ? "Linear" : "BlockProduct"});
            CHECK(graph.optimization_mismatch() == "");
        }
    }
}

TEST_CASE("blocks that lie across the depth of a product are dequantised") {
    TestGraph graph;
    const std::string weights =
        graph.add("DequantizeLinear", {graph.constant(codes_of(Int4, {32, 32}, 1)), graph.constant(scales_of({32, 2}))},
                  {{"axis", 1}, {"block_size", 16}});
    graph.output(graph.add("MatMul", {graph.input(random_tensor({2, 32}, 3)), weights}));
    CHECK(graph.steps() == Names{"Linear"});
}

TEST_CASE("a table that is tied to a head is packed once") {
    const NBits head{.columns = 50, .zeros = GENERATE(Undefined, UInt8)};
    const DataType real = GENERATE(Float, Float16);
    const auto model = [&](const Tensor& tokens) {
        TestGraph graph;
        const Names w = head.weights(graph, real);
        const std::string table = graph.add("Reshape", {w[0], graph.constant(ints({50, 32}))});
        const std::string scales = graph.add("Reshape", {w[1], graph.constant(ints({50, 2}))});
        const std::string rows = graph.add("com.microsoft.GatherBlockQuantized",
                                           {table, graph.free_input(tokens), scales, w[2]}, {{"block_size", 32}});
        graph.output(rows).output(head.multiply(graph, rows, w));
        return graph;
    };
    const TestGraph graph = model(ints({49, 0, -2, 17}));
    CHECK(graph.steps()[0] == "GatherBlocks");
    CHECK(packings_of(graph) == 1);
    CHECK((real == Float ? graph.optimization_mismatch() : graph.optimization_mismatch(2e-3, 1e-3)) == "");
    CHECK(contains(model(ints({50})).run().error().message(), "the index 50 is out of range"));
}

TEST_CASE("a table of 4-bit elements is never widened") {
    const DataType type = GENERATE(Int4, UInt4);
    const bool is_standard = GENERATE(false, true);
    TestGraph graph;
    const Names w{graph.constant(codes_of(type, {21, 45}, 1)), graph.constant(scales_of({21, 3}))};
    const std::string tokens = graph.free_input(tensor<int32_t>({2, 2}, {20, 0, -1, 16}));
    const std::string table = graph.add("DequantizeLinear", w, {{"axis", 1}, {"block_size", 16}});
    const std::string rows =
        is_standard ? graph.add("Gather", {table, tokens})
                    : graph.add("com.microsoft.GatherBlockQuantized", {w[0], tokens, w[1]}, {{"block_size", 16}});
    graph.output(rows).output(graph.add("MatMul", {rows, graph.add("Transpose", {table})}));
    CHECK(graph.steps() == Names{"GatherBlocks", "BlockProduct"});
    CHECK(packings_of(graph) == 1);
    CHECK(graph.optimization_mismatch() == "");
}

TEST_CASE("a table whose parts do not fit each other is not packed, and fails in the run") {
    const std::pair<Shape, Shape> cases[] = {
        {{21, 2}, {21, 2}}, {{21, 3}, {21, 1}}, {{5, 3}, {5, 3}}, {{21, 3}, {5, 3}}};
    for (const auto& [scales, zeros] : cases) {
        TestGraph graph;
        graph.output(graph.add("com.microsoft.GatherBlockQuantized",
                               {graph.constant(codes_of(Int4, {21, 45}, 1)), graph.free_input(ints({20, 0})),
                                graph.constant(scales_of(scales)), graph.constant(codes_of(Int4, zeros, 2))},
                               {{"block_size", 16}}));
        CHECK(!graph.run());
    }
}

}  // namespace onnxlite::test::block_rules
