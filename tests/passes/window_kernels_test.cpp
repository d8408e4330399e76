// Convolutions and pools of one to three axes, with random windows and any kind of groups, against the plain ones.
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// An input's spatial sizes, and the attributes of a window that fits it.
struct RandomWindow {
    std::minstd_rand engine;
    Shape sizes;
    Shape kernel;
    TestAttributes attributes;

    /// Lines are `least_width` long or more.
    RandomWindow(unsigned seed, int64_t least_width) : engine(seed * 7919 + 1) {
        const int rank = 1 + static_cast<int>(seed % 3);
        std::vector<int64_t> strides;
        std::vector<int64_t> dilations;
        std::vector<int64_t> pads;
        for (int axis = 0; axis < rank; ++axis) {
            const bool is_last = axis + 1 == rank;
            kernel.push_back(is_last ? pick({1, 2, 3, 3, 4, 5}) : pick({1, 2, 3}));
            strides.push_back(pick({1, 1, 1, 2, 3}));
            dilations.push_back(pick({1, 1, 1, 2}));
            sizes.push_back((kernel.back() - 1) * dilations.back() +
                            (is_last ? least_width + pick({0, 3, 7}) : pick({2, 3})));
        }
        for (int i = 0; i < 2 * rank; ++i) {
            pads.push_back(std::min(pick({0, 1, 2}), kernel[i % rank] / 2));
        }
        attributes = {{"kernel_shape", std::vector<int64_t>(kernel.begin(), kernel.end())},
                      {"strides", strides},
                      {"dilations", dilations},
                      {"pads", pads}};
    }

    int64_t pick(std::initializer_list<int64_t> choices) { return std::data(choices)[engine() / 16 % choices.size()]; }

    static Shape joined(Shape first, const Shape& second) {
        first.append(second);
        return first;
    }

    Shape image(int64_t channels) { return joined({pick({1, 1, 2}), channels}, sizes); }
    Shape filter(int64_t first, int64_t second) const { return joined({first, second}, kernel); }
};

struct Groups {
    int64_t count;
    int64_t inputs;
    int64_t outputs;
};

/// Their number is no multiple of three, so each meets every rank.
constexpr Groups kinds_of_groups[] = {{1, 3, 7}, {1, 33, 5}, {1, 1, 1}, {1, 1, 3}, {3, 1, 1}, {2, 1, 2}, {19, 1, 1},
                                      {7, 1, 3}, {9, 2, 2},  {5, 4, 4}, {3, 3, 8}, {2, 3, 3}, {1, 4, 18}};

bool has_step(const TestGraph& graph, const std::string& op) {
    const Names steps = graph.steps();
    return std::find(steps.begin(), steps.end(), op) != steps.end();
}

}  // namespace

TEST_CASE("Fast convolutions of any rank and groups agree with the plain ones") {
    for (unsigned seed = 0; seed < 156; ++seed) {
        const Groups groups = kinds_of_groups[seed % std::size(kinds_of_groups)];
        for (const bool is_transposed : {false, true}) {
            RandomWindow window(seed, groups.count * groups.inputs <= 3 ? 40 : 9);
            window.attributes.emplace_back("group", groups.count);
            const int64_t outputs = groups.count * groups.outputs;
            const Shape filter = is_transposed ? window.filter(groups.count * groups.inputs, groups.outputs)
                                               : window.filter(outputs, groups.inputs);
            TestGraph graph;
            const Names inputs{graph.input(random_tensor(window.image(groups.count * groups.inputs), seed)),
                               graph.constant(random_tensor(filter, seed + 1, -0.3, 0.3)),
                               seed % 5 != 0 ? graph.constant(random_tensor({outputs}, seed + 2)) : ""};
            const std::string y = graph.add(is_transposed ? "ConvTranspose" : "Conv", inputs, window.attributes);
            graph.output(seed % 2 == 0 ? y : graph.add("Relu", {y}));
            CAPTURE(seed, is_transposed);
            CHECK(graph.optimization_mismatch() == "");
            CHECK((has_step(graph, "ChannelsLastConv") || has_step(graph, "OverlapAdd")));
        }
    }
}

TEST_CASE("Channel multipliers with 3x3 windows agree with the plain ones") {
    unsigned seed = 0;
    for (const Groups groups : {Groups{8, 1, 2}, Groups{7, 1, 3}, Groups{8, 1, 5}, Groups{3, 1, 16}}) {
        for (const int64_t stride : {1, 2}) {
            TestGraph graph;
            const int64_t outputs = groups.count * groups.outputs;
            const Names inputs{graph.input(random_tensor({2, groups.count, 9, 11}, ++seed)),
                               graph.constant(random_tensor({outputs, 1, 3, 3}, ++seed)),
                               graph.constant(random_tensor({outputs}, ++seed))};
            const TestAttributes window{{"group", groups.count}, {"strides", {stride, stride}}, {"pads", {1, 0, 1, 2}}};
            graph.output(graph.add("HardSwish", {graph.add("Conv", inputs, window)}));
            CAPTURE(seed);
            CHECK(graph.optimization_mismatch() == "");
        }
    }
}

TEST_CASE("A transposed convolution whose windows lie side by side agrees with the plain one") {
    for (const int64_t outputs : {1, 19, 700}) {
        for (const int64_t extra : {0, 1}) {
            TestGraph graph;
            const Names inputs{graph.input(random_tensor({2, 3, 2, 5}, 1)),
                               graph.constant(random_tensor({3, outputs, 2, 4}, 2)),
                               graph.constant(random_tensor({outputs}, 3))};
            graph.output(graph.add("ConvTranspose", inputs, {{"strides", {2, 4}}, {"output_padding", {extra, extra}}}));
            CAPTURE(outputs, extra);
            CHECK(graph.optimization_mismatch() == "");
        }
    }
}

TEST_CASE("A transposed convolution adds up more rows than one pass takes") {
    TestGraph graph;
    graph.output(
        graph.add("ConvTranspose",
                  {graph.input(random_tensor({1, 2, 6, 7, 3}, 1)),
                   graph.constant(random_tensor({2, 3, 5, 5, 2}, 2, -0.3, 0.3)), graph.constant(random_tensor({3}, 3))},
                  {{"strides", {1, 1, 2}}}));
    CHECK(graph.optimization_mismatch() == "");
}

TEST_CASE("A widely dilated convolution that skips its padding agrees with the plain one") {
    for (const int64_t inputs : {5, 40}) {
        TestGraph graph;
        graph.output(graph.add("Conv",
                               {graph.input(random_tensor({1, inputs, 15, 21}, 1)),
                                graph.constant(random_tensor({70, inputs, 3, 3}, 2, -0.2, 0.2))},
                               {{"dilations", {9, 9}}, {"pads", {9, 9, 9, 9}}}));
        CHECK(graph.optimization_mismatch() == "");
    }
}

TEST_CASE("An infinity in one small group reaches no other") {
    for (const Groups groups : {Groups{3, 1, 1}, Groups{5, 4, 4}, Groups{6, 1, 2}}) {
        const Shape shape{1, groups.count * groups.inputs, 3, 50};
        std::vector<double> numbers(static_cast<size_t>(shape.count()), 0.5);
        numbers[70] = HUGE_VAL;
        TestGraph graph;
        const Tensor weights = random_tensor({groups.count * groups.outputs, groups.inputs, 3, 3}, 1);
        graph.output(graph.add("Conv", {graph.input(floats(shape, numbers)), graph.constant(weights)},
                               {{"group", groups.count}}));
        CHECK(graph.optimization_mismatch() == "");
    }
}

TEST_CASE("Integer convolutions of any rank are exact") {
    for (unsigned seed = 0; seed < 39; ++seed) {
        const Groups groups = kinds_of_groups[seed % std::size(kinds_of_groups)];
        RandomWindow window(seed, 4);
        window.attributes.emplace_back("group", groups.count);
        TestGraph graph;
        const Shape filter = window.filter(groups.count * groups.outputs, groups.inputs);
        graph.output(graph.add(
            "ConvInteger",
            {graph.input(random_tensor(window.image(groups.count * groups.inputs), seed, 0, 256, DataType::UInt8)),
             graph.constant(random_tensor(filter, seed + 1, -128, 128, DataType::Int8)),
             graph.constant(tensor<uint8_t>({}, {77}))},
            window.attributes));
        CAPTURE(seed);
        CHECK(graph.optimization_mismatch() == "");
        CHECK(has_step(graph, "PackedIntegerProduct"));
    }
}

TEST_CASE("Fast pools of any rank agree with the plain ones, in either layout") {
    for (unsigned seed = 0; seed < 120; ++seed) {
        const bool is_planar = seed % 2 == 0;
        const bool is_max = seed % 5 < 3;
        const bool has_indices = is_planar && seed % 5 == 0;
        const bool has_bytes = !is_planar && seed % 5 == 0;
        RandomWindow window(seed, is_planar ? 70 : 9);
        window.attributes.emplace_back("ceil_mode", window.pick({0, 1}));
        if (!is_max) {
            window.attributes.emplace_back("count_include_pad", window.pick({0, 1}));
        }
        // Few values, so that maxima tie.
        Tensor x = random_tensor(window.image(is_planar ? 2 : window.pick({1, 3, 19})), seed, -4, 4, DataType::Int8);
        TestGraph graph;
        std::string image = graph.input(x);
        if (has_bytes) {  // Only bytes that are channels-last already are pooled as bytes.
            const std::string one = graph.constant(scalar(1));
            const std::string zero = graph.constant(tensor<int8_t>({}, {0}));
            Shape pointwise{5, x.shape()[1]};
            pointwise.resize(x.shape().rank(), 1);
            const std::string weights = graph.constant(random_tensor(pointwise, seed, -3, 3, DataType::Int8));
            image = graph.add("QLinearConv", {image, one, zero, weights, one, zero, one, zero});
        } else {
            image = graph.add("Cast", {image}, {{"to", DataType::Float}});
            image = seed % 7 == 0 ? graph.add("Sqrt", {graph.add("Add", {image, graph.constant(scalar(3))})}) : image;
        }
        graph.node(is_max ? "MaxPool" : "AveragePool", {image}, has_indices ? Names{"y", "i"} : Names{"y"},
                   window.attributes);
        graph.output("y");
        if (has_indices) {
            graph.output("i");
        }
        CAPTURE(seed);
        CHECK(graph.optimization_mismatch() == "");
        CHECK(has_step(graph, is_planar ? "PlanarPool" : has_bytes ? "BytePool" : "ChannelsLastPool"));
    }
}

TEST_CASE("A pool cuts a long line into runs") {
    for (const int64_t stride : {1, 3, 20}) {
        TestGraph graph;
        graph.output(graph.add("AveragePool",
                               {graph.input(random_tensor({1, 1, 2, 4200 * std::min<int64_t>(stride, 3)}, 1))},
                               {{"kernel_shape", {2, 5}}, {"strides", {1, stride}}, {"pads", {0, 2, 0, 2}}}));
        CHECK(graph.optimization_mismatch() == "");
    }
}

}  // namespace onnxlite::test
