// The digits model, compiled into the program in three ways that give the same answer.
#include <onnxlite.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "digits.hpp"
#include "drawing.hpp"

namespace {

namespace ol = onnxlite;

using Value = ol::GraphBuilder::Value;

struct Weights {
    Value conv1, bias1, conv2, bias2, dense, bias3;
};

constexpr void add_network(ol::GraphBuilder& graph, const Weights& weights) {
    const auto convolve = [&](Value x, Value filters, Value bias) {
        x = graph.add("Relu", {graph.add("Conv", {x, filters, bias})});
        return graph.add("MaxPool", {x}, {{"kernel_shape", {2, 2}}, {"strides", {2, 2}}});
    };
    Value x = graph.input("image", ol::DataType::Float, {1, 1, 28, 28});
    x = convolve(x, weights.conv1, weights.bias1);
    x = convolve(x, weights.conv2, weights.bias2);
    x = graph.add("Reshape", {x, graph.constant<std::int64_t>({1, -1})});
    x = graph.add("Gemm", {x, weights.dense, weights.bias3}, {{"transB", 1}});
    graph.output("probabilities", graph.add("Softmax", {x}));
}

// 1. Written by hand, with weights in the program's own arrays.
float conv1[8 * 5 * 5];
float bias1[8];
float conv2[16 * 8 * 5 * 5];
float bias2[16];
float dense[10 * 256];
float bias3[10];

constexpr ol::GraphBuilder with_arrays() {
    ol::GraphBuilder graph;
    add_network(graph,
                {graph.weights(conv1, {8, 1, 5, 5}), graph.weights(bias1, {8}), graph.weights(conv2, {16, 8, 5, 5}),
                 graph.weights(bias2, {16}), graph.weights(dense, {10, 256}), graph.weights(bias3, {10})});
    return graph;
}

/// Stands in for wherever a program gets its weights: a calibration, a download, another training tool.
void fill(std::span<float> array, std::string_view name) {
    const ol::Model model = ol::Model::parse(digits).value();
    const ol::Tensor stored = model.load_tensor(model.graph().initializer(name)).value();
    std::ranges::copy(stored.as<float>(), array.begin());
}

// 2. Written by hand, with weights taken from the file by name.
constexpr ol::GraphBuilder with_weights_of_file() {
    ol::GraphBuilder graph;
    const auto named = [&](std::string_view name) { return graph.weights(ol::model_view<digits>, name); };
    add_network(graph, {named("conv1.weight"), named("conv1.bias"), named("conv2.weight"), named("conv2.bias"),
                        named("dense.weight"), named("dense.bias")});
    return graph;
}

// 3. Straight from the file, which the compiler can also be asked about.
static_assert(ol::model_view<digits>.opset() == 17);
static_assert(ol::StaticExecutor<digits>::output_shapes[0] == ol::Shape{1, 10});

/// The executor is made on the first call, after the arrays are filled, since its constructor packs the weights.
template <const auto& Source>
std::span<const float, 10> classify(int digit) {
    static ol::StaticExecutor<Source> net;
    drawing::draw(digit, net.template input<"image">());
    net.run();
    return net.template output<"probabilities">();
}

}  // namespace

int main() {
    fill(conv1, "conv1.weight");
    fill(bias1, "conv1.bias");
    fill(conv2, "conv2.weight");
    fill(bias2, "conv2.bias");
    fill(dense, "dense.weight");
    fill(bias3, "dense.bias");

    bool agree = true;
    std::puts("drawn  own arrays   file weights  whole file");
    for (int digit = 0; digit < 10; ++digit) {
        const std::span<const float, 10> ways[] = {classify<with_arrays>(digit), classify<with_weights_of_file>(digit),
                                                   classify<digits>(digit)};
        std::printf("%5d", digit);
        for (const auto scores : ways) {
            const int best = drawing::best_of(scores);
            std::printf("  %d (%.5f)", best, static_cast<double>(scores[static_cast<std::size_t>(best)]));
            agree = agree && std::ranges::equal(scores, ways[0]);
        }
        std::puts("");
    }
    std::puts(agree ? "All three agree." : "They differ.");
    return agree ? 0 : 1;
}
