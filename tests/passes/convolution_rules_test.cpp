// The rules around convolutions: each case says which steps must be left, and must agree with the plain graph.
#include <functional>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// A convolution of a 2x8x6x7 image, whose result is `x`, and shorthands for what follows it.
struct ConvNet : TestGraph {
    unsigned seed = 0;
    std::string x;

    explicit ConvNet(bool has_free_sizes, int opset = 27) : TestGraph(opset) {
        const Tensor image = random_tensor({2, 8, 6, 7}, 1);
        x = conv(has_free_sizes ? feed(declare("image", DataType::Float, Shape{-1, 8, -1, -1}), image) : input(image),
                 16, 8);
    }

    std::string weights(const Shape& shape, double low = -0.3) {
        return constant(random_tensor(shape, ++seed, low, 0.3));
    }
    std::string list(std::initializer_list<int64_t> items) { return constant(ints(items)); }

    std::string conv(const std::string& in, int64_t outputs = 16, int64_t inputs = 16, int64_t size = 1) {
        const int64_t pad = size / 2;
        return add("Conv", {in, weights({outputs, inputs, size, size}), weights({outputs})},
                   {{"pads", {pad, pad, pad, pad}}});
    }

    std::string normalize(const std::string& in) {
        return add("BatchNormalization", {in, weights({16}), weights({16}), weights({16}), weights({16}, 0.1)});
    }
};

struct ConvRuleCase {
    const char* name;
    std::function<std::string(ConvNet&)> build;
    Names between;  ///< The steps between the first convolution and the last Transpose.
    bool needs_fixed_sizes = false;
};

void check_conv_rule(const ConvRuleCase& test) {
    for (const bool has_free_sizes : {false, true}) {
        ConvNet net(has_free_sizes);
        net.output(test.build(net));
        CAPTURE(test.name, has_free_sizes);
        CHECK(net.optimization_mismatch() == "");
        Names expected{"Transpose", "ChannelsLastConv"};
        expected.insert(expected.end(), test.between.begin(), test.between.end());
        expected.emplace_back("Transpose");
        if (!has_free_sizes || !test.needs_fixed_sizes) {
            CHECK(net.steps() == expected);
        }
    }
}

const std::string fast_conv = "ChannelsLastConv";

}  // namespace

TEST_CASE("A convolution absorbs its neighbours") {
    const ConvRuleCase cases[] = {
        {"normalisation", [](ConvNet& n) { return n.add("Relu", {n.normalize(n.x)}); }, {}},
        {"factor and term",
         [](ConvNet& n) {
             return n.add("Add", {n.weights({16, 1, 1}), n.add("Mul", {n.x, n.weights({1, 16, 1, 1})})});
         },
         {}},
        {"a term along another axis", [](ConvNet& n) { return n.add("Add", {n.x, n.weights({7})}); }, {"Add"}},
        {"SiLU", [](ConvNet& n) { return n.add("Mul", {n.x, n.add("Sigmoid", {n.x})}); }, {}},
        {"residual",
         [](ConvNet& n) { return n.add("Relu", {n.add("Add", {n.x, n.conv(n.x, 16, 16, 3)})}); },
         {fast_conv}},
        {"two residuals",
         [](ConvNet& n) { return n.add("Add", {n.add("Add", {n.conv(n.x), n.x}), n.x}); },
         {fast_conv, "Add"}},
        {"a residual that broadcasts",
         [](ConvNet& n) { return n.add("Add", {n.x, n.conv(n.x, 1)}); },
         {fast_conv, "Add"}},
        {"zero padding",
         [](ConvNet& n) { return n.conv(n.add("Pad", {n.x, n.list({0, 0, 1, 0, 0, 0, 2, 3})}), 4, 16, 3); },
         {fast_conv}},
        {"other padding",
         [](ConvNet& n) {
             return n.conv(n.add("Pad", {n.x, n.list({0, 0, 1, 0, 0, 0, 2, 3}), n.constant(scalar(1))}));
         },
         {"Pad", fast_conv}},
        {"transposed",
         [](ConvNet& n) {
             return n.add(
                 "Relu",
                 {n.normalize(n.add("ConvTranspose", {n.x, n.weights({16, 16, 2, 3})}, {{"strides", {2, 2}}}))});
         },
         {fast_conv, "OverlapAdd"}},
    };
    for (const ConvRuleCase& test : cases) {
        check_conv_rule(test);
    }
}

TEST_CASE("Images stay channels-last between convolutions") {
    const ConvRuleCase cases[] = {
        {"pool",
         [](ConvNet& n) { return n.conv(n.add("MaxPool", {n.x}, {{"kernel_shape", {3, 2}}, {"strides", {2, 1}}})); },
         {"ChannelsLastPool", fast_conv},
         true},
        {"squeeze and excite",
         [](ConvNet& n) {
             return n.add("Mul", {n.x, n.add("Sigmoid", {n.conv(n.add("ReduceMean", {n.x, n.list({-1, 2})}))})});
         },
         {"ChannelsLastGlobalPool", fast_conv, "Mul"}},
        {"sum of channels",
         [](ConvNet& n) { return n.conv(n.add("ReduceSum", {n.x, n.list({1})}), 5, 1); },
         {"ReduceSum", fast_conv}},
        {"resize",
         [](ConvNet& n) {
             return n.conv(n.add("Resize", {n.x, "", n.constant(floats({4}, {1, 1, 2, 1.5}))}, {{"mode", "linear"}}));
         },
         {"Resize", fast_conv}},
        {"slice",
         [](ConvNet& n) { return n.conv(n.add("Slice", {n.x, n.list({0, 2, 1}), n.list({2, 12, 5})}), 8, 10); },
         {"Slice", fast_conv}},
        {"softmax", [](ConvNet& n) { return n.conv(n.add("Softmax", {n.x}, {{"axis", 1}})); }, {"Softmax", fast_conv}},
        {"slopes",
         [](ConvNet& n) { return n.conv(n.add("PRelu", {n.x, n.weights({16, 1, 1})})); },
         {"PRelu", fast_conv}},
        {"concatenated rows",
         [](ConvNet& n) { return n.conv(n.add("Concat", {n.x, n.x}, {{"axis", 2}})); },
         {"Concat", fast_conv}},
        {"shape",
         [](ConvNet& n) {
             return n.conv(n.add("Resize", {n.x, "", "", n.add("Mul", {n.add("Shape", {n.x}), n.list({1, 1, 2, 2})})}));
         },
         {"Resize", fast_conv}},
        {"one row",
         [](ConvNet& n) {
             const std::string row = n.add("Squeeze", {n.add("ReduceSum", {n.x, n.list({2})}), n.list({-2})});
             return n.conv(n.add("Unsqueeze", {n.add("Conv", {row, n.weights({16, 16, 3})}), n.list({3})}));
         },
         {"ReduceSum", fast_conv, fast_conv}},
        {"channel shuffle",
         [](ConvNet& n) {
             const std::string swapped =
                 n.add("Transpose", {n.add("Reshape", {n.x, n.list({2, 2, 8, 6, 7})})}, {{"perm", {0, 2, 1, 3, 4}}});
             return n.conv(n.add("Reshape", {swapped, n.list({2, 16, 6, 7})}));
         },
         {"ShuffleChannels", fast_conv},
         true},
    };
    for (const ConvRuleCase& test : cases) {
        check_conv_rule(test);
    }
}

TEST_CASE("A convolution reads split and concatenated channels where they lie") {
    const ConvRuleCase cases[] = {
        {"split, residual and concatenation",
         [](ConvNet& n) {
             n.node("Split", {n.x}, {"a", "b"}, {{"axis", 1}, {"num_outputs", 2}});
             const std::string c = n.add("Add", {"b", n.conv("b", 8, 8, 3)});
             return n.conv(n.add("Concat", {"a", c, n.x}, {{"axis", 1}}), 16, 32);
         },
         {fast_conv, fast_conv}},
        {"slice",
         [](ConvNet& n) { return n.conv(n.add("Slice", {n.x, n.list({-5}), n.list({99}), n.list({1})}), 8, 5, 3); },
         {fast_conv}},
        {"every other channel",
         [](ConvNet& n) {
             return n.conv(n.add("Slice", {n.x, n.list({1}), n.list({99}), n.list({1}), n.list({2})}), 8, 8);
         },
         {"Slice", fast_conv}},
        {"a wide window",
         [](ConvNet& n) { return n.conv(n.add("Concat", {n.x, n.x}, {{"axis", 1}}), 8, 32, 3); },
         {"Concat", fast_conv}},
    };
    for (const ConvRuleCase& test : cases) {
        check_conv_rule(test);
    }
}

TEST_CASE("Channels are shuffled straight from the images that are concatenated") {
    for (const int64_t groups : {2, 3, 7, 14}) {
        for (const int64_t first : {1, 13, 21}) {
            ConvNet n(false);
            const std::string joined = n.add("Concat", {n.conv(n.x, first), n.conv(n.x, 42 - first)}, {{"axis", 1}});
            const std::string apart = n.add("Reshape", {joined, n.list({2, groups, 42 / groups, 6, 7})});
            const std::string swapped = n.add("Transpose", {apart}, {{"perm", {0, 2, 1, 3, 4}}});
            n.output(n.add("Reshape", {swapped, n.list({2, 42, 6, 7})}));
            CAPTURE(groups, first);
            CHECK(n.optimization_mismatch() == "");
            CHECK(n.steps() == Names{"Transpose", fast_conv, fast_conv, fast_conv, "ShuffleChannels", "Transpose"});
        }
    }
}

TEST_CASE("Factors for the channels of a large image scale the weights after it") {
    struct Case {
        Shape image;
        Shape factors;
        bool scales_weights;
    };
    const Case cases[] = {
        {{1, 20, 12, 11}, {1, 20, 1, 1}, true},  {{2, 20, 12, 11}, {1, 20, 1, 1}, true},
        {{2, 20, 12, 11}, {2, 20, 1, 1}, false}, {{1, 20, 20, 11}, {1, 1, 20, 1}, false},
        {{1, 20, 3, 11}, {1, 20, 1, 1}, false},
    };
    for (const Case& c : cases) {
        TestGraph graph;
        const auto pointwise = [&](const std::string& x, int64_t outputs) {
            return graph.add("Conv", {x, graph.constant(random_tensor({outputs, 20, 1, 1}, 1, -0.3, 0.3))});
        };
        const std::string x = pointwise(graph.input(random_tensor(c.image, 2)), 20);
        graph.output(pointwise(graph.add("Mul", {graph.input(random_tensor(c.factors, 3)), x}), 19));
        CAPTURE(&c - cases);
        CHECK(graph.optimization_mismatch() == "");
        const std::string file = graph.bytes();
        Executor<> executor(Model::parse(file).value(), {.profile = true});
        executor.run(graph.feeds()).value();
        CHECK(std::ranges::any_of(executor.profile(), [](const StepProfile& step) {
                  return step.op_type == "Mul" && step.output_shape.rank() == 3;
              }) == c.scales_weights);
    }
}

TEST_CASE("A first convolution reads an image of few channels without transposing it") {
    for (const int64_t dilation : {1, 2}) {
        TestGraph graph;
        graph.output(graph.add(
            "Conv",
            {graph.free_input(random_tensor({2, 3, 70, 61}, 1)), graph.constant(random_tensor({20, 3, 3, 5}, 2))},
            {{"pads", {1, 2, 0, 7}}, {"strides", {2, 1}}, {"dilations", {1, dilation}}}));
        CHECK(graph.optimization_mismatch() == "");
        CHECK(graph.steps().front() == (dilation == 1 ? fast_conv : "Transpose"));
    }
}

TEST_CASE("What only resembles a rule around a convolution keeps its result") {
    const std::function<std::string(ConvNet&)> cases[] = {
        [](ConvNet& n) { return n.add("Add", {n.normalize(n.x), n.x}); },
        [](ConvNet& n) { return n.add("Mul", {n.x, n.weights({1, 1, 1, 1, 1})}); },
        [](ConvNet& n) {
            const std::string half = n.add("Cast", {n.add("Sign", {n.x})}, {{"to", DataType::Float16}});
            return n.add("MaxPool", {half}, {{"kernel_shape", {2, 2}}});
        },
        [](ConvNet& n) { return n.add("Mul", {n.x, n.weights({16, 1, 1, 1, 1})}); },
        [](ConvNet& n) { return n.add("ReduceMax", {n.x, n.list({2, 3})}, {{"keepdims", 0}}); },
        [](ConvNet& n) { return n.add("ReduceMean", {n.x, n.list({1, 3})}, {{"keepdims", 0}}); },
        [](ConvNet& n) { return n.conv(n.add("Pad", {n.x, n.list({0, 1, -1, 0, 0, 0, 0, 0})}), 4, 17); },
        [](ConvNet& n) {
            const std::string swapped =
                n.add("Transpose", {n.add("Reshape", {n.x, n.list({2, 16, 42})})}, {{"perm", {1, 0, 2}}});
            return n.add("Reshape", {swapped, n.list({2, 16, 6, 7})});
        },
    };
    for (const auto& build : cases) {
        ConvNet net(false);
        CHECK(net.output(build(net)).optimization_mismatch() == "");
    }
}

}  // namespace onnxlite::test
