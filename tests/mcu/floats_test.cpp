// Float layers, what they absorb, and what the compiler works out from constants.
#include "mcu/random_graphs.hpp"

namespace onnxlite::test::firmware {
namespace {

/// What a layer absorbs. `each` is the shape of a number for each channel.
std::string absorbed_steps(RandomGraph& graph, std::string y, const Shape& each, bool may_normalize) {
    for (int64_t steps = graph.pick(0, 3); steps > 0; --steps) {
        const auto list = [&](double low) { return graph.constant(graph.numbers({each.count()}, low, 2)); };
        if (may_normalize && graph.chance(3)) {
            y = graph.add("BatchNormalization", {y, list(-2), list(-2), list(-2), list(0.5)});
        } else {
            y = graph.add(graph.chance(2) ? "Add" : "Mul",
                          {y, graph.constant(graph.numbers(graph.chance(4) ? Shape() : each))});
        }
    }
    y = graph.chance(2) ? graph.add("Relu", {y}) : y;
    return graph.chance(3) ? graph.add("Clip", {y, graph.constant(scalar(-0.5)), graph.constant(scalar(1.5))}) : y;
}

size_t steps_that_compute(const PlannedRun& run) {
    return static_cast<size_t>(std::count_if(run.steps.begin(), run.steps.end(), [](const std::string& step) {
        return step != "Neg" && step != "SwapAxes" && step != "Concat";
    }));
}

TEST_CASE("firmware: a float convolution, what follows it and a pool are one step") {
    for (unsigned seed = 0; seed < 120; ++seed) {
        CAPTURE(seed);
        RandomGraph graph(seed);
        Windows conv = graph.convolution();
        const bool pools = graph.chance(3);
        Shape each{conv.kernel[0]};
        for (int axis = 2; axis < conv.input.rank(); ++axis) {
            conv.input[axis] += pools ? 9 : 0;
            each.push_back(1);
        }
        Names inputs{graph.add("Neg", {graph.input(graph.numbers(conv.input))}),
                     graph.constant(graph.numbers(conv.kernel))};
        if (graph.chance(2)) {
            inputs.push_back(graph.constant(graph.numbers({conv.kernel[0]})));
        }
        std::string y = absorbed_steps(graph, graph.add("Conv", inputs, conv.attributes), each, true);
        if (pools) {
            const std::vector<int64_t> twos(static_cast<size_t>(conv.input.rank() - 2), 2);
            const bool is_maximum = graph.chance(2);
            y = graph.add(is_maximum ? "MaxPool" : "AveragePool", {y}, {{"kernel_shape", twos}, {"strides", twos}});
            y = is_maximum && graph.chance(2) ? graph.add("Relu", {y}) : y;
        }
        const PlannedRun run = check_floats(graph, y);
        CAPTURE(run.steps);
        REQUIRE(has_step(run, pools ? "PooledLayer" : "FloatLayer"));
        REQUIRE(steps_that_compute(run) == 1);
    }
}

TEST_CASE("firmware: a float product and what follows it are one step") {
    for (unsigned seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        RandomGraph graph(seed);
        const int64_t depth = graph.pick(1, 40);
        const int64_t columns = graph.pick(1, 70);
        const int64_t rows = graph.chance(2) ? 1 : graph.pick(2, 7);
        const bool is_gemm = graph.chance(2);
        const std::string x =
            graph.add("Neg", {graph.input(graph.numbers(is_gemm ? Shape{rows, depth} : Shape{1, rows, depth}))});
        const std::string by_row = graph.constant(graph.numbers({columns, depth}));
        const std::string w =
            graph.chance(2) ? graph.add("Transpose", {by_row}) : graph.constant(graph.numbers({depth, columns}));
        const std::string y =
            is_gemm ? graph.add("Gemm", {x, by_row, graph.constant(graph.numbers({columns}))}, {{"transB", 1}})
                    : graph.add("MatMul", {x, w});
        REQUIRE(check_floats(graph, absorbed_steps(graph, y, {columns}, is_gemm)).steps ==
                Names{"Neg", "FloatLayer", "Concat"});
    }
}

TEST_CASE("firmware: float pools") {
    for (unsigned seed = 0; seed < 80; ++seed) {
        CAPTURE(seed);
        RandomGraph graph(seed);
        Windows pool = graph.windows(graph.pick(1, 9), -1);
        const std::string op = Names{"MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool"}[seed % 4];
        if (op == "AveragePool") {
            pool.attributes.emplace_back("count_include_pad", graph.pick(0, 1));
        }
        pool.attributes.emplace_back("ceil_mode", graph.pick(0, 1));
        const std::string x = graph.add("Neg", {graph.input(graph.numbers(pool.input))});
        REQUIRE(has_step(check_floats(graph, graph.add(op, {x}, seed % 4 < 2 ? pool.attributes : TestAttributes())),
                         "Pool"));
    }
}

TEST_CASE("firmware: NaN and infinity pass through a clamp, a maximum and Softmax as in the reference") {
    const double infinity = std::numeric_limits<double>::infinity();
    const Tensor x = floats({1, 1, 8}, {std::nan(""), 1, 2, -infinity, infinity, 3, -infinity, -infinity});
    RandomGraph layers(0);
    const std::string doubled = layers.add("Conv", {layers.input(x), layers.constant(floats({1, 1, 1}, {2}))});
    check_floats(layers,
                 layers.add("MaxPool", {layers.add("Relu", {doubled})}, {{"kernel_shape", {2}}, {"strides", {2}}}));
    RandomGraph rows(0);
    const std::string pairs = rows.add("Reshape", {rows.input(x), rows.constant(ints({4, 2}))});
    CHECK(has_step(check_floats(rows, rows.add("Softmax", {pairs})), "FloatSoftmax"));
}

TEST_CASE("firmware: no step computes on constants alone, and the results have the same bits") {
    RandomGraph graph(0);
    const double infinity = std::numeric_limits<double>::infinity();
    const std::vector<double> special{0, -0.0, 1e-44, 1, -3, 3e38, -3e38, infinity, -infinity, std::nan("")};
    std::vector<double> left, right;
    for (const double a : special) {
        for (const double b : special) {
            left.push_back(a);
            right.push_back(b);
        }
    }
    const std::string a = graph.constant(floats({10, 10}, left));
    const std::string b = graph.constant(floats({10, 10}, right));
    const std::string any = graph.constant(graph.numbers({10, 10}, 0, 9));
    const auto list = [&](int64_t number) { return graph.constant(ints({number})); };
    const std::string rows = graph.add("Slice", {any, list(2), list(7), list(0)});
    const std::string bytes = graph.add("Transpose", {graph.constant(graph.codes({10, 10}, DataType::Int8))});
    const Names parts{
        graph.add(
            "Concat",
            {graph.add("Add", {a, b}), graph.add("Sub", {a, b}), graph.add("Mul", {a, b}), graph.add("Div", {a, b})},
            {{"axis", 0}}),
        graph.add("Concat", {graph.add("Sqrt", {a}), graph.add("Sqrt", {any}), rows, graph.add("Transpose", {any})},
                  {{"axis", 0}}),
        graph.add("Concat",
                  {graph.add("Slice", {any, list(9), list(3), list(1), list(-2)}),
                   graph.add("Slice", {any, list(0), list(7), list(1)})},
                  {{"axis", -1}}),
        graph.dequantize({bytes, graph.scales({10}, 0.1), graph.constant(graph.codes({10}, DataType::Int8))})};
    const std::string y = graph.add("Mul", {graph.input(scalar(1)), graph.add("Concat", parts, {{"axis", 0}})});
    CHECK(check_floats(graph, y, 0).steps == Names{"Mul", "Concat"});
}

}  // namespace
}  // namespace onnxlite::test::firmware
