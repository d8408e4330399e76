#include "layer_cases.hpp"

namespace onnxlite::test {

TEST_CASE("convolutions on the device agree with the CPU in one, two and three dimensions") {
    const LayerGraph graph = graph_of_convs({
        {{2, 9, 7, 8}, {20, 8, 3, 3}, {{"pads", {1, 0, 2, 1}}}},
        {{1, 11, 9, 12}, {20, 12, 3, 2}, {{"pads", {2, 2, 2, 2}}, {"dilations", {2, 3}}, {"strides", {1, 2}}}},
        {{1, 9, 9, 36}, {24, 36, 3, 3}, {{"auto_pad", "SAME_LOWER"}, {"strides", {2, 2}}}},
        {{1, 9, 7, 8}, {20, 8, 1, 1}},
        {{1, 9, 9, 8}, {20, 8, 1, 1}, {{"strides", {2, 2}}}},
        {{2, 8, 9, 3}, {18, 3, 3, 5}, {{"pads", {1, 2, 1, 2}}}},
        {{1, 8, 9, 5}, {19, 5, 2, 3}, {{"pads", {1, 2, 1, 2}}, {"dilations", {1, 2}}}},
        {{2, 300, 1}, {1, 1, 70}, {{"pads", {35, 35}}, {"strides", {2}}}},
        {{2, 5, 4, 6, 4}, {20, 4, 3, 2, 3}, {{"pads", {1, 0, 1, 1, 1, 1}}, {"strides", {2, 1, 1}}}},
        {{1, 6, 7, 12}, {12, 4, 3, 3}, {{"group", 3}, {"pads", {1, 1, 1, 1}}}},
        {{1, 6, 7, 6}, {38, 3, 3, 3}, {{"group", 2}, {"pads", {1, 1, 1, 1}}}},
        {{1, 6, 7, 16}, {40, 8, 1, 1}, {{"group", 2}}},
        {{1, 6, 7, 6}, {38, 3, 3, 3}, {{"group", 2}, {"pads", {1, 1, 1, 1}}}, true},
        {{1, 8, 9, 3}, {18, 3, 3, 5}, {}, true},
    });
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("depthwise convolutions on the device agree with the CPU") {
    const LayerGraph graph = graph_of_convs({
        {{2, 9, 7, 8}, {8, 1, 3, 3}, {{"group", 8}, {"pads", {1, 1, 1, 1}}}},
        {{1, 11, 13, 4}, {4, 1, 3, 5}, {{"group", 4}, {"pads", {1, 2, 1, 2}}, {"strides", {2, 2}}}},
        {{1, 9, 12, 3}, {6, 1, 3, 3}, {{"group", 3}, {"dilations", {2, 2}}, {"strides", {1, 2}}}},
        {{2, 40, 5}, {5, 1, 9}, {{"group", 5}, {"pads", {8, 0}}}},
        {{1, 4, 9, 7, 4}, {4, 1, 3, 3, 3}, {{"group", 4}, {"pads", {1, 1, 1, 1, 1, 1}}}, true},
    });
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("convolutions on the device apply activations and a residual") {
    LayerGraph graph;
    for (const ConvCase& test :
         {ConvCase{{1, 7, 7, 40}, {40, 40, 3, 3}}, ConvCase{{1, 7, 7, 6}, {6, 3, 3, 3}, {{"group", 2}}},
          ConvCase{{1, 7, 7, 4}, {4, 1, 3, 3}, {{"group", 4}}}}) {
        const std::string sum =
            graph.add("Add", {graph.conv(test.x, test.w, test.attributes), graph.image({1, 5, 5, test.w[0]})});
        graph.output_image(graph.add("Relu", {sum}), 4);
    }
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("Winograd's method on the device keeps an outlier within the windows that hold it") {
    LayerGraph graph;
    Tensor x = random_tensor({1, 256, 12, 12}, 1);
    x.as_mutable<float>()[40] = 1e8F;
    const Names inputs{graph.input(x), graph.weights({260, 256, 3, 3}, 2304), graph.weights({260})};
    const std::string y = graph.add("Tanh", {graph.add("Conv", inputs, {{"pads", {1, 2, 1, 1}}})});
    graph.output(graph.add("Add", {y, graph.data({1, 260, 12, 13})}));
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("convolutions on the device read the parts of a Split or a Concat, however many and wherever they start") {
    LayerGraph graph;
    const auto conv = [&](const std::string& x, const Shape& w, const TestAttributes& attributes = {}) {
        return graph.add("Conv", {x, graph.weights(w, w.count(1))}, attributes);
    };
    for (const int64_t skipped : {4, 3}) {
        const Names parts{"a" + std::to_string(skipped), "b" + std::to_string(skipped), "c" + std::to_string(skipped)};
        const std::string sizes = graph.constant(ints({skipped, 48, 48}));
        graph.node("Split", {graph.conv({2, 7, 6, 4}, {skipped + 96, 4, 1, 1}), sizes}, parts, {{"axis", 1}});
        const std::string square = conv(parts[1], {48, 48, 3, 3}, {{"pads", {1, 1, 1, 1}}});
        const std::string sum = graph.add("Add", {square, parts[2]});
        const std::string each = conv(parts[2], {48, 1, 3, 3}, {{"pads", {1, 1, 1, 1}}, {"group", 48}});
        for (const Names& joined : {Names{sum, parts[1], parts[2]}, Names{parts[2], each, parts[1], sum, each}}) {
            const std::string x = graph.add("Concat", joined, {{"axis", 1}});
            graph.output_image(conv(x, {20, 48 * joined.size(), 1, 1}), 4);
        }
    }
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("a pointwise convolution on the device applies the factors of squeeze-and-excitation") {
    LayerGraph graph;
    for (const int64_t images : {1, 3}) {
        const std::string x = graph.conv({3, 5, 5, 4}, {12, 4, 1, 1});
        const std::string scaled = graph.add("Mul", {graph.conv({images, 1, 1, 4}, {12, 4, 1, 1}), x});
        graph.output_image(graph.add("Conv", {scaled, graph.weights({20, 12, 1, 1})}), 4);
    }
    CHECK(device_mismatch(graph) == "");
    const Names steps = graph.steps({.device = test_device(Disguise::Large)});
    CHECK(std::count(steps.begin(), steps.end(), "Mul") == 0);
}

TEST_CASE("a first layer on the device reads its image channels-first") {
    LayerGraph graph;
    for (const bool is_computed : {false, true}) {
        const std::string weights = graph.weights({18, 3, 3, 5}, 45, is_computed);
        const TestAttributes attributes{{"pads", {1, 2, 0, 2}}, {"strides", {2, 2}}};
        graph.output_image(graph.add("Conv", {graph.data({2, 3, 10, 11}), weights}, attributes), 4);
    }
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("transposed convolutions on the device agree with the CPU") {
    const ConvCase cases[] = {
        {{2, 5, 4, 8}, {8, 8, 2, 2}, {{"strides", {2, 2}}}},
        {{1, 5, 4, 8}, {8, 3, 4, 3}, {{"strides", {2, 3}}, {"pads", {1, 0, 1, 2}}, {"output_padding", {1, 1}}}},
        {{1, 11, 8}, {8, 3, 4}, {{"strides", {4}}, {"dilations", {6}}}},
        {{1, 3, 3, 2, 16}, {16, 4, 2, 3, 2}, {{"strides", {2, 2, 1}}, {"group", 2}}},
        {{1, 5, 4, 6}, {6, 1, 4, 4}, {{"strides", {2, 2}}, {"group", 6}, {"pads", {1, 1, 1, 1}}}},
    };
    LayerGraph graph;
    for (const ConvCase& test : cases) {
        const int64_t groups = test.w[1] == 1 ? test.w[0] : test.w[0] / 8;
        const Names inputs{graph.image(test.x), graph.weights(test.w, 8), graph.weights({groups * test.w[1]})};
        graph.output_image(graph.add("ConvTranspose", inputs, test.attributes), test.x.rank());
    }
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("convolutions in half precision stay near those in float") {
    const LayerGraph graph = graph_of_convs({
        {{1, 6, 7, 10}, {38, 5, 3, 3}, {{"group", 2}, {"pads", {1, 1, 1, 1}}}},
        {{1, 6, 7, 6}, {38, 3, 3, 3}, {{"group", 2}, {"pads", {1, 1, 1, 1}}}, true},
    });
    CHECK(device_mismatch(graph, {.rtol = 0, .atol = 2e-3, .precision = Precision::Half}) == "");

    const LayerGraph signal = graph_of_convs({{{2, 300, 1}, {1, 1, 70}, {{"pads", {35, 35}}}}});
    CHECK(device_mismatch(signal, {.precision = Precision::Half}) == "");
}

}  // namespace onnxlite::test
