// The kernels of backends/fixed against the plain operators. The sizes leave a remainder after whole vectors, tiles and
// sets of sums in some layers, and none in others.
#include "compile_time/against_reference.hpp"

namespace onnxlite::test {
namespace {

/// Layers of each width from the last, with every way to give a bias, a residual and an activation.
template <int64_t Rows>
constexpr GraphBuilder dense_layers() {
    SeededGraph graph;
    auto x = graph.input("x", DataType::Float, {Rows, 1});
    x = graph.add("Tanh", {graph.add("Gemm", {x, graph.seeded({7, 1}), graph.seeded({7})}, {{"transB", 1}})});
    const auto wide = graph.add("Add", {graph.seeded({1, 83}), graph.add("MatMul", {x, graph.seeded({7, 83})})});
    x = graph.add("MatMul", {graph.add("Sigmoid", {wide}), graph.seeded({83, 16})});
    x = graph.add("Relu", {graph.add("Add", {x, graph.add("MatMul", {x, graph.seeded({16, 16})})})});
    graph.output("wide", wide);
    graph.output("hidden", x);
    graph.output("shares", graph.add("Softmax", {wide}));
    graph.output("y", graph.add("Relu", {graph.add("Gemm", {wide, graph.seeded({83, 1}), graph.seeded({1})})}));
    return graph;
}

static_assert(steps_of<StaticExecutor<dense_layers<1>>>("FixedProduct") == 5);
static_assert(StaticExecutor<dense_layers<1>>::operators.size() == 7, "one row absorbs any activation");

constexpr float unread[71 * 141] = {};

/// Layers that each widen the rows by `Step`.
template <int Layers, int64_t Step>
constexpr GraphBuilder widening() {
    SeededGraph graph;
    auto x = graph.input("x", DataType::Float, {2, 1});
    for (int64_t width = 1; width < 1 + Layers * Step; width += Step) {
        x = graph.add("MatMul", {x, graph.weights(std::span(unread, static_cast<size_t>(width * (width + Step))),
                                                  {width, width + Step})});
    }
    graph.output("y", x);
    return graph;
}

static_assert(StaticExecutor<widening<2, 70>>::operators == std::array<std::string_view, 2>{"FixedProduct", "Linear"});
static_assert(steps_of<StaticExecutor<widening<17, 1>>>("Linear") == 17, "too many sizes to compile quickly");

constexpr GraphBuilder convolutions() {
    SeededGraph graph;
    auto signal = graph.input("signal", DataType::Float, {2, 3, 19});
    auto image = graph.input("image", DataType::Float, {1, 2, 7, 9});
    signal = graph.add("Conv", {signal, graph.seeded({18, 3, 3}), graph.seeded({18})},
                       {{"dilations", {2}}, {"pads", {4, 1}}});
    graph.output("levels", graph.add("Conv", {signal, graph.seeded({1, 18, 2})}, {{"strides", {3}}}));
    graph.output("whole", graph.add("Conv", {signal, graph.seeded({3, 18, 20})}));
    image = graph.add("Conv", {image, graph.seeded({5, 2, 3, 2}), graph.seeded({5})},
                      {{"auto_pad", "SAME_LOWER"}, {"strides", {2, 1}}});
    const auto spread =
        graph.add("Conv", {image, graph.seeded({5, 5, 2, 3})}, {{"dilations", {2, 2}}, {"pads", {2, 2, 0, 2}}});
    image = graph.add("Relu", {graph.add("Add", {spread, image})});
    graph.output("picture", image);
    graph.output("peaks", graph.add("MaxPool", {signal}, {{"kernel_shape", {3}}, {"strides", {2}}, {"ceil_mode", 1}}));
    graph.output("pooled", graph.add("MaxPool", {image}, {{"kernel_shape", {3, 2}}, {"pads", {2, 1, 1, 1}}}));
    return graph;
}

static_assert(steps_of<StaticExecutor<convolutions>>("FixedProduct") == 5);
static_assert(steps_of<StaticExecutor<convolutions>>("FixedMaxPool") == 2);
static_assert(steps_of<StaticExecutor<convolutions>>("FixedChain") == 0);

constexpr GraphBuilder chains() {
    SeededGraph graph;
    const auto x = graph.input("x", DataType::Float, {2, 3, 19});
    const auto gain = graph.input("gain", DataType::Float, {2, 3, 1});
    const auto knob = graph.input("knob", DataType::Float, {});
    const auto shifted = graph.add("Sub", {graph.seeded({19}), graph.add("Mul", {gain, x})});
    graph.output("rows", graph.add("PRelu", {graph.add("Elu", {shifted}), knob}));
    graph.output("flat", graph.add("Max", {graph.add("Mul", {graph.add("Softplus", {x}), x}), knob}));
    graph.output("short", graph.add("Exp", {gain}));
    graph.output("middle", graph.add("Add", {x, graph.seeded({3, 1})}));
    graph.output("ratio", graph.add("Div", {x, knob}));
    return graph;
}

static_assert(steps_of<StaticExecutor<chains>>("FixedChain") == 3 && StaticExecutor<chains>::operators.size() == 5);

/// Each kind of cell, one upon another. The first two carry their state.
template <int64_t Steps, int64_t First, int64_t Second>
constexpr GraphBuilder cells() {
    SeededGraph graph;
    const auto x = graph.input("x", DataType::Float, {Steps, 1, 3});
    const auto h = graph.input("h", DataType::Float, {1, 1, First});
    const auto c = graph.input("c", DataType::Float, {1, 1, First});
    const auto g = graph.input("g", DataType::Float, {1, 1, Second});
    const auto layer = [&](int64_t gates, int64_t inputs, int64_t hidden) {
        return std::array{graph.seeded({1, gates * hidden, inputs}), graph.seeded({1, gates * hidden, hidden}),
                          graph.seeded({1, 2 * gates * hidden})};
    };
    const auto rows = [&](auto y) { return graph.add("Reshape", {y, graph.constant<int64_t>({Steps, 1, -1})}); };
    const auto a = layer(4, 3, First);
    const auto lstm = graph.add<3>("LSTM", {x, a[0], a[1], a[2], {}, h, c}, {{"hidden_size", First}});
    const auto b = layer(3, First, Second);
    const auto gru = graph.add<2>("GRU", {rows(lstm[0]), b[0], b[1], b[2], {}, g},
                                  {{"hidden_size", Second}, {"linear_before_reset", 1}});
    const auto d = layer(3, Second, First);
    const auto reset = graph.add("GRU", {rows(gru[0]), d[0], d[1], d[2]}, {{"hidden_size", First}});
    const auto e = layer(1, First, Second);
    graph.output("y", graph.add("RNN", {rows(reset), e[0], e[1]}, {{"hidden_size", Second}}));
    graph.output("h_next", lstm[1]);
    graph.output("c_next", lstm[2]);
    graph.output("g_next", gru[1]);
    return graph;
}

template <int64_t... Sizes>
using Cells =
    StaticExecutor<cells<Sizes...>, TieState<"h_next", "h">, TieState<"c_next", "c">, TieState<"g_next", "g">>;

static_assert(steps_of<Cells<5, 19, 8>>("FixedRecurrent") == 4 && Cells<5, 19, 8>::operators.size() == 4);

}  // namespace

TEST_CASE("small dense layers agree with the reference") {
    check_runs<StaticExecutor<dense_layers<1>>>(dense_layers<1>());
    check_runs<StaticExecutor<dense_layers<11>>>(dense_layers<11>());
}

TEST_CASE("small convolutions agree with the reference") {
    check_runs<StaticExecutor<convolutions>>(convolutions());
}

TEST_CASE("chains agree with the reference, however their operands broadcast") {
    check_runs<StaticExecutor<chains>>(chains());
}

TEST_CASE("small recurrent layers agree with the reference from run to run") {
    check_runs<Cells<5, 19, 8>, 1>(cells<5, 19, 8>(), 3);
    check_runs<Cells<1, 3, 16>, 1>(cells<1, 3, 16>(), 3);
}

}  // namespace onnxlite::test
