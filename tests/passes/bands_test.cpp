// Chains of layers that run together over bands of rows, against the plain graph.
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// Each function adds a layer after `x`.
struct Chain : TestGraph {
    std::minstd_rand engine;
    std::string x;
    int64_t channels;

    Chain(unsigned seed, const Shape& image, bool has_free_sizes) : engine(seed * 7919 + 1), channels(image[1]) {
        const Tensor value = random_tensor(image, seed);
        x = has_free_sizes ? feed(declare("image", DataType::Float, Shape{-1, channels, -1, -1}), value) : input(value);
    }

    int64_t pick(std::initializer_list<int64_t> choices) { return std::data(choices)[engine() / 16 % choices.size()]; }

    void conv(int64_t outputs, int64_t size, TestAttributes window = {}, int64_t groups = 1) {
        const auto weights = [&](const Shape& shape) {
            return constant(random_tensor(shape, static_cast<unsigned>(engine()), -0.3, 0.3));
        };
        window.emplace_back("group", groups);
        x = add("Conv", {x, weights({outputs, channels / groups, size, size}), weights({outputs})}, window);
        x = pick({0, 1}) == 0 ? x : add(pick({0, 1}) == 0 ? "Relu" : "HardSwish", {x});
        channels = outputs;
    }

    TestAttributes random_window(int64_t size, int64_t stride) {
        TestAttributes window{{"kernel_shape", {size, size}}, {"strides", {stride, pick({1, stride, stride})}}};
        if (pick({0, 0, 1}) == 1) {
            window.emplace_back("auto_pad", pick({0, 1}) == 0 ? "SAME_UPPER" : "SAME_LOWER");
        } else {
            window.push_back({"pads", {pick({0, size / 2}), size / 2, pick({0, size - 1}), pick({0, size / 2})}});
        }
        return window;
    }

    void random_layer() {
        const int64_t size = pick({2, 3, 3});
        switch (pick({0, 0, 1, 1, 1, 2, 3})) {
            case 0:
                return conv(pick({channels, 5, 8}), 1);
            case 1: {
                const int64_t wide = pick({size, size, 5});
                return conv(channels, wide, random_window(wide, pick({1, 1, 2})), channels);
            }
            case 2:
                return conv(pick({4, 8}), size, random_window(size, pick({2, 3})));
            default:
                x = add("MaxPool", {x}, random_window(size, pick({1, 2})));
        }
    }

    /// Of each step that has several layers.
    Names kernels(int threads = 1) const {
        const std::string file = bytes();
        Executor<> executor(Model::parse(file).value(), {.threads = threads, .profile = true});
        executor.run(feeds()).value();
        Names list;
        for (const StepProfile& step : executor.profile()) {
            if (step.op_type == "LayersInBands") {
                list.emplace_back(step.kernel);
            }
        }
        return list;
    }

    void check_results() const {
        CHECK(optimization_mismatch() == "");
        const Outputs alone = run().value();
        for (const int threads : {2, 5}) {
            CHECK(mismatch(run({.threads = threads}).value()[0], alone[0], 0, 0) == "");
        }
    }
};

}  // namespace

TEST_CASE("Random chains in bands agree with the plain graph, and give the same bits on any number of threads") {
    for (unsigned seed = 0; seed < 40; ++seed) {
        Chain chain(seed, {seed % 5 == 0 ? 2 : 1, seed % 2 == 0 ? 3 : 6, 70 + seed % 7, 45}, seed % 3 == 0);
        chain.conv(chain.pick({16, 24}), chain.channels == 3 ? 3 : 1, {{"auto_pad", "SAME_UPPER"}});
        for (unsigned layer = 0; layer <= seed % 3; ++layer) {
            chain.random_layer();
        }
        chain.output(chain.x);
        CAPTURE(seed);
        chain.check_results();
        const Names kernels = chain.kernels();
        CHECK((!kernels.empty() && kernels.front() == "in bands"));
    }
}

TEST_CASE("An inverted residual is one step, which reads its residual and part of its input where they lie") {
    Chain chain(1, {2, 4, 41, 30}, false);
    chain.conv(16, 1);
    chain.node("Split", {chain.x}, {"a", "b"}, {{"axis", 1}, {"num_outputs", 2}});
    chain.x = "b";
    chain.channels = 8;
    chain.conv(48, 1);
    chain.conv(48, 3, {{"pads", {2, 1, 2, 1}}, {"dilations", {2, 1}}}, 48);
    chain.conv(8, 1);
    chain.output(chain.add("Add", {chain.x, "a"}));
    chain.check_results();
    CHECK(chain.steps() == Names{"ChannelsLastConv", "LayersInBands", "Transpose"});
    CHECK(chain.kernels(2) == Names{"in bands"});
}

TEST_CASE("Layers in half precision run in bands too") {
    Chain chain(4, {1, 64, 40, 27}, false);
    chain.conv(96, 1);
    chain.conv(96, 3, {{"pads", {1, 1, 1, 1}}}, 96);
    chain.conv(64, 1);
    chain.output(chain.x);
    const Outputs alone = chain.run({.precision = Precision::Half}).value();
    CHECK(mismatch(alone[0], chain.run().value()[0], 0.02, 0.05) == "");
    CHECK(mismatch(chain.run({.threads = 3, .precision = Precision::Half}).value()[0], alone[0], 0, 0) == "");
    CHECK(chain.steps({.precision = Precision::Half}) == Names{"Transpose", "LayersInBands", "Transpose"});
}

TEST_CASE("A long chain is cut, and its layers run one by one where bands would not pay") {
    struct Case {
        int64_t height;
        bool has_free_sizes;
        int64_t pad;
        int threads;
        Names kernels;
    };
    const Case cases[] = {
        {64, false, 1, 1, {"in bands", "in bands"}},
        {64, false, 1, 17, {"one by one", "one by one"}},
        {64, false, 3, 1, {"one by one", "one by one"}},
        {5, true, 1, 1, {"one by one", "one by one"}},
        {5, false, 1, 1, {}},
    };
    for (const Case& c : cases) {
        Chain chain(2, {1, 16, c.height, 33}, c.has_free_sizes);
        for (int layer = 0; layer < 8; ++layer) {
            chain.conv(16, 3, {{"pads", {c.pad, 1, 1, 1}}}, 16);
        }
        chain.output(chain.x);
        CAPTURE(&c - cases);
        chain.check_results();
        CHECK(chain.kernels(c.threads) == c.kernels);
    }
}

TEST_CASE("An image that is too small for a later layer of a chain is refused") {
    Chain chain(3, {1, 8, 4, 9}, true);
    chain.conv(8, 3, {}, 8);
    chain.conv(8, 3, {}, 8);
    chain.output(chain.x);
    CHECK(contains(chain.run().error().message(), "the window [3, 3] does not fit the padded input [2, 7]"));
}

}  // namespace onnxlite::test
