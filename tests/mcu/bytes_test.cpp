// Quantised graphs stay in integers, and give the bytes of the reference.
#include "mcu/random_graphs.hpp"

namespace onnxlite::test::firmware {
namespace {

constexpr double input_step = 1.0 / 64;

/// Products of inputs and weights add up to about this.
double step_for(int64_t depth) {
    return std::sqrt(static_cast<double>(depth)) / 100;
}

std::string dequantized_conv(RandomGraph& graph, const std::string& x, const Windows& conv) {
    Names inputs{x, graph.dequantize(graph.weights(conv.kernel, 0), {{"axis", 0}})};
    if (graph.chance(2)) {
        const Tensor bias = graph.numbers({conv.kernel[0]}, -4000, 4000, DataType::Int32);
        inputs.push_back(graph.add("DequantizeLinear", {graph.constant(bias), graph.scales({}, input_step / 128)}));
    } else if (!graph.is_exact) {
        inputs.push_back(graph.constant(graph.numbers({conv.kernel[0]})));
    }
    return graph.add("Conv", inputs, conv.attributes);
}

TEST_CASE("firmware: convolutions of bytes") {
    ByteComparison comparison;
    for (unsigned seed = 0; seed < 160; ++seed) {
        CAPTURE(seed);
        RandomGraph graph(seed);
        const Windows conv = graph.convolution();
        const Bytes x = graph.quantize(graph.input(graph.numbers(conv.input)), input_step, graph.byte_type());
        const double step = step_for(conv.kernel.count(1)) / (graph.chance(8) ? 1000 : 1);
        Bytes y;
        if (graph.chance(3)) {
            const Bytes w = graph.weights(conv.kernel, 0);
            y = {"", graph.scales({}, step), graph.constant(graph.codes({}, graph.byte_type(), 60))};
            const std::string bias = graph.constant(graph.numbers({conv.kernel[0]}, -4000, 4000, DataType::Int32));
            y.codes =
                graph.add("QLinearConv", {x.codes, x.scale, x.zero, w.codes, w.scale, w.zero, y.scale, y.zero, bias},
                          conv.attributes);
        } else {
            const std::string sums = dequantized_conv(graph, graph.dequantize(x), conv);
            y = graph.quantize(graph.chance(2) ? graph.add("Relu", {sums}) : sums, step, graph.byte_type());
        }
        const PlannedRun run = comparison.check(graph, y);
        REQUIRE(has_step(run, "ByteLayer"));
        REQUIRE(!has_step(run, "Div"));
    }
    CHECK(comparison.share_differing() < 1e-4);
}

TEST_CASE("firmware: matrix products of bytes") {
    ByteComparison comparison;
    for (unsigned seed = 0; seed < 80; ++seed) {
        CAPTURE(seed);
        RandomGraph graph(seed);
        const int64_t depth = graph.chance(2) ? 8 * graph.pick(1, 9) : graph.pick(1, 70);
        const int64_t columns = graph.pick(1, 70);
        const std::string x =
            graph.rounded(graph.input(graph.numbers({graph.chance(2) ? 1 : graph.pick(2, 5), depth})), input_step);
        const bool by_row = graph.chance(2);
        const Shape shape = by_row ? Shape{columns, depth} : Shape{depth, columns};
        Bytes w = graph.weights(shape, by_row ? 0 : 1);
        if (graph.chance(3)) {  // As training with quantisation exports them.
            w.codes = graph.add("QuantizeLinear", {graph.constant(graph.numbers(shape)), w.scale, w.zero},
                                {{"axis", by_row ? 0 : 1}});
        }
        const std::string y =
            graph.add("Gemm", {x, graph.dequantize(w, {{"axis", by_row ? 0 : 1}})}, {{"transB", by_row ? 1 : 0}});
        REQUIRE(comparison.check(graph, graph.quantize(y, step_for(depth), graph.byte_type())).steps ==
                Names{"ToBytes", "ByteLayer", "Concat"});
    }
    CHECK(comparison.share_differing() < 1e-3);
}

TEST_CASE("firmware: integer layers that give sums or floats, also after dynamic quantisation") {
    for (unsigned seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        RandomGraph graph(seed);
        const Windows conv = graph.convolution();
        const std::string x = graph.input(graph.numbers(conv.input));
        std::string y;
        if (graph.chance(2)) {
            y = dequantized_conv(graph, graph.rounded(x, input_step), conv);
        } else {
            graph.node("DynamicQuantizeLinear", {x}, {"codes", "scale", "zero"});
            const Bytes w = graph.weights(conv.kernel, 0);
            y = graph.add("ConvInteger", {"codes", w.codes, "zero", w.zero}, conv.attributes);
            if (graph.chance(2)) {
                y = graph.add("Mul", {graph.add("Cast", {y}, {{"to", DataType::Float}}), "scale"});
            }
        }
        REQUIRE(has_step(check_floats(graph, y, 0), "ByteLayer"));
    }
}

TEST_CASE("firmware: pools of bytes") {
    ByteComparison comparison;
    for (unsigned seed = 0; seed < 90; ++seed) {
        CAPTURE(seed);
        RandomGraph graph(seed);
        Windows pool = graph.windows(graph.pick(1, 9), -1);
        const DataType type = graph.byte_type();
        const Bytes x = graph.quantize(graph.input(graph.numbers(pool.input)), input_step, type);
        const std::string op = Names{"MaxPool", "AveragePool", "GlobalAveragePool"}[seed % 3];
        if (op == "AveragePool") {
            pool.attributes.emplace_back("count_include_pad", graph.pick(0, 1));
        }
        pool.attributes.emplace_back("ceil_mode", graph.pick(0, 1));
        if (op == "MaxPool" && graph.chance(3)) {
            comparison.check(graph, {graph.add(op, {x.codes}, pool.attributes), "", ""});
        } else {
            const std::string y =
                graph.add(op, {graph.dequantize(x)}, seed % 3 == 2 ? TestAttributes() : pool.attributes);
            REQUIRE(has_step(comparison.check(graph, graph.quantize(y, input_step, graph.byte_type()), op == "MaxPool"),
                             "Pool"));
        }
    }
    // An average of 6 or 12 can be a tie that no binary fraction holds.
    CHECK(comparison.share_differing() < 1e-2);
}

TEST_CASE("firmware: a pool follows a layer of bytes by rows") {
    ByteComparison comparison;
    for (unsigned seed = 1; seed < 80; seed += 2) {
        CAPTURE(seed);
        RandomGraph graph(seed);
        Windows conv = graph.convolution();
        for (int axis = 2; axis < conv.input.rank(); ++axis) {
            conv.input[axis] += 15;
        }
        const double step = step_for(conv.kernel.count(1));
        const std::string x = graph.rounded(graph.input(graph.numbers(conv.input)), input_step);
        const std::string image = graph.rounded(dequantized_conv(graph, x, conv), step);
        const auto axes = static_cast<size_t>(conv.input.rank() - 2);
        const std::string y = graph.add(graph.chance(2) ? "MaxPool" : "AveragePool", {image},
                                        {{"kernel_shape", std::vector<int64_t>(axes, 2)},
                                         {"strides", std::vector<int64_t>(axes, graph.pick(2, 3))}});
        REQUIRE(has_step(comparison.check(graph, graph.quantize(y, step, graph.byte_type())), "PooledLayer"));
    }
}

TEST_CASE("firmware: arithmetic of bytes, also with a repeated operand and after a convolution") {
    ByteComparison comparison;
    for (unsigned seed = 0; seed < 90; ++seed) {
        CAPTURE(seed);
        RandomGraph graph(seed);
        const Shape shape{1, 8, graph.pick(1, 9), graph.pick(2, 9)};
        std::string a = graph.rounded(graph.input(graph.numbers(shape)), input_step);
        const bool is_after_conv = graph.is_exact && graph.chance(2);
        if (is_after_conv) {
            a = graph.rounded(dequantized_conv(graph, a, {shape, {8, 8, 1, 1}, {}}), step_for(8));
        }
        const Shape repeated = graph.chance(2) ? shape : is_after_conv ? Shape{8, 1, 1} : Shape{shape.back()};
        const DataType type = graph.byte_type();
        std::string b =
            repeated == shape
                ? graph.rounded(graph.input(graph.numbers(shape)), input_step)
                : graph.dequantize({graph.constant(graph.codes(repeated, type)), graph.scales({}, input_step),
                                    graph.constant(graph.codes({}, type, 60))});
        if (graph.chance(2)) {
            std::swap(a, b);
        }
        const std::string y = graph.add(Names{"Add", "Sub", "Mul"}[seed % 3], {a, b});
        comparison.check(
            graph, graph.quantize(graph.chance(3) ? graph.add("Relu", {y}) : y, 2 * input_step, graph.byte_type()));
    }
    CHECK(comparison.share_differing() < 2e-3);
}

TEST_CASE("firmware: functions of bytes are tables") {
    ByteComparison comparison;
    unsigned seed = 0;
    for (const Names& chain : std::vector<Names>{
             {}, {"Relu"}, {"LeakyRelu"}, {"Sigmoid"}, {"Tanh"}, {"HardSwish"}, {"Elu"}, {"Neg", "Sigmoid"}}) {
        for (int round = 0; round < 4; ++round) {
            CAPTURE(chain, seed);
            RandomGraph graph(seed++);
            std::string y = graph.rounded(graph.input(graph.numbers({1000}, -6, 6)), 1.0 / 20);
            for (const std::string& op : chain) {
                y = graph.add(op, {y});
            }
            REQUIRE(has_step(comparison.check(graph, graph.quantize(y, 1.0 / 100, graph.byte_type()), chain.empty()),
                             "LookUp"));
        }
    }
    CHECK(comparison.share_differing() < 2e-3);
}

TEST_CASE("firmware: Softmax of bytes") {
    ByteComparison comparison;
    for (unsigned seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        RandomGraph graph(seed);
        const double range = static_cast<double>(graph.pick(1, 30));
        const std::string x =
            graph.input(graph.numbers({20, graph.chance(8) ? 1000 : graph.pick(1, 12)}, -range, range));
        const std::string y = graph.add("Softmax", {graph.rounded(x, range / 128)});
        REQUIRE(
            has_step(comparison.check(graph, graph.quantize(y, 1.0 / 200, graph.byte_type()), false), "ByteSoftmax"));
    }
    CHECK(comparison.share_differing() < 1e-3);
}

TEST_CASE("firmware: a chain of layers needs little more memory than its largest image") {
    RandomGraph graph(1);
    const Shape image{1, 16, 40, 20};
    std::string x = graph.rounded(graph.input(graph.numbers({1, 1, 40, 20})), input_step);
    x = graph.rounded(dequantized_conv(graph, x, {{}, {16, 1, 1, 1}, {}}), step_for(1));
    for (int layer = 0; layer < 3; ++layer) {
        x = graph.rounded(dequantized_conv(graph, x, {image, {16, 16, 3, 3}, {{"pads", {1, 1, 1, 1}}}}), step_for(144));
    }
    const Bytes y = graph.quantize(graph.add("ReduceMean", {x, graph.constant(ints({2, 3}))}, {{"keepdims", 0}}),
                                   input_step, DataType::Int8);
    CHECK(ByteComparison().check(graph, y, false).arena_bytes <= image.count() * 5 / 4);
}

}  // namespace
}  // namespace onnxlite::test::firmware
