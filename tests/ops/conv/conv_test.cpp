// Conv and ConvTranspose, with values worked out from the specification, and their fast forms against the plain ones.
#include <random>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {

TEST_CASE("Conv follows its attributes") {
    const Tensor line = floats({1, 1, 5}, {1, 2, 3, 4, 5});
    const Tensor pair = floats({1, 1, 2}, {1, 10});
    const OpCase cases[] = {
        {"Conv", {line, pair, floats({1}, {100})}, {}, {floats({1, 1, 4}, {121, 132, 143, 154})}, 1},
        {"Conv", {line, pair}, {{"auto_pad", "SAME_UPPER"}}, {floats({1, 1, 5}, {21, 32, 43, 54, 5})}},
        {"Conv", {line, pair}, {{"auto_pad", "SAME_LOWER"}, {"strides", {2}}}, {floats({1, 1, 3}, {10, 32, 54})}},
        {"Conv", {line, pair}, {{"dilations", {3}}, {"pads", {1, 0}}}, {floats({1, 1, 3}, {30, 41, 52})}},
        {"Conv",
         {floats({2, 2, 1}, {1, 2, 3, 4}), floats({4, 1, 1}, {1, 2, 10, 20})},
         {{"group", 2}},
         {floats({2, 4, 1}, {1, 2, 20, 40, 3, 6, 40, 80})}},
        {"Conv",
         {tensor_of(DataType::Double, {1, 1, 2, 1, 2}, {1, 2, 3, 4}),
          tensor_of(DataType::Double, {1, 1, 2, 1, 1}, {1, 10})},
         {},
         {tensor_of(DataType::Double, {1, 1, 1, 1, 2}, {31, 42})}},
        {"Conv", {floats({1, 0, 2}, {}), floats({1, 0, 1}, {}), floats({1}, {7})}, {}, {floats({1, 1, 2}, {7, 7})}},
        {"Conv", {floats({1, 1, 0}, {}), pair, floats({1}, {7})}, {{"pads", {1, 1}}}, {floats({1, 1, 1}, {7})}},
        {"Conv", {floats({0, 1, 5}, {}), pair}, {}, {floats({0, 1, 4}, {})}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("ConvTranspose follows its attributes") {
    const Tensor x = floats({1, 1, 2}, {1, 2});
    const Tensor w = floats({1, 1, 3}, {1, 10, 100});
    const OpCase cases[] = {
        {"ConvTranspose", {x, w}, {{"strides", {2}}}, {floats({1, 1, 5}, {1, 10, 102, 20, 200})}, 1},
        {"ConvTranspose", {x, w}, {{"strides", {2}}, {"pads", {1, 2}}}, {floats({1, 1, 2}, {10, 102})}},
        {"ConvTranspose",
         {x, w},
         {{"strides", {2}}, {"auto_pad", "SAME_UPPER"}},
         {floats({1, 1, 4}, {1, 10, 102, 20})}},
        {"ConvTranspose", {x, w}, {{"strides", {2}}, {"output_shape", {4}}}, {floats({1, 1, 4}, {10, 102, 20, 200})}},
        {"ConvTranspose", {x, w}, {{"dilations", {2}}}, {floats({1, 1, 6}, {1, 2, 10, 20, 100, 200})}},
        {"ConvTranspose",
         {x, w, floats({1}, {0.5})},
         {{"strides", {2}}, {"output_padding", {1}}},
         {floats({1, 1, 6}, {1.5, 10.5, 102.5, 20.5, 200.5, 0.5})}},
        {"ConvTranspose",
         {floats({1, 2, 1}, {1, 2}), floats({2, 2, 1}, {1, 2, 10, 20})},
         {{"group", 2}},
         {floats({1, 4, 1}, {1, 2, 20, 40})}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("Convolutions refuse operands that do not fit") {
    const Tensor x = random_tensor({1, 4, 5, 5}, 1);
    const Tensor w = random_tensor({6, 4, 3, 3}, 2);
    const std::pair<OpCase, const char*> cases[] = {
        {{"Conv", {x, random_tensor({6, 3, 3, 3}, 2)}}, "has 4 channels"},
        {{"Conv", {x, w}, {{"group", 4}}}, "cannot be split into 4"},
        {{"Conv", {x, w, random_tensor({5}, 3)}}, "the bias [5]"},
        {{"Conv", {x, w}, {{"kernel_shape", {2, 2}}}}, "kernel_shape"},
        {{"Conv", {x, w}, {{"dilations", {3, 3}}}}, "does not fit"},
        {{"Conv", {x, w}, {{"strides", {0, 1}}}}, "strides has the value 0"},
        {{"ConvTranspose", {x, w}}, "has 4 channels"},
        {{"ConvTranspose", {x, random_tensor({4, 1, 1, 1}, 2)}, {{"pads", {3, 3, 3, 3}}}}, "would have the shape"},
    };
    for (const auto& [test, message] : cases) {
        CHECK_THAT(refusal_of(test), ContainsSubstring(message));
    }
}

TEST_CASE("Random convolutions give the same result channels-last") {
    for (unsigned seed = 0; seed < 120; ++seed) {
        std::minstd_rand engine(seed * 7919 + 1);
        const auto pick = [&](std::initializer_list<int64_t> items) {
            return std::data(items)[engine() / 16 % items.size()];
        };
        const bool is_transposed = seed % 3 == 2;
        const int64_t groups = pick({1, 1, 1, 2, 9});
        const int64_t inputs = groups == 9 ? 1 : pick({1, 3, 16, 33});
        const int64_t outputs = groups == 9 ? pick({1, 1, 2}) : pick({1, 5, 24});
        Shape image{pick({1, 2}), groups * inputs};
        Shape filter = is_transposed ? Shape{groups * inputs, outputs} : Shape{groups * outputs, inputs};
        Shape strides;
        Shape dilations;
        Shape pads;
        for (int64_t axis = pick({1, 2, 2}); axis > 0; --axis) {
            image.push_back(pick({9, 12, 17}));
            filter.push_back(pick({1, 2, 3, 3, 3, 5}));
            strides.push_back(pick({1, 1, 1, 2, 3}));
            dilations.push_back(pick({1, 1, 1, 2}));
            pads.append(Shape{pick({0, 1, 3}), pick({0, 1})});
        }
        TestGraph graph;
        const Tensor weights = random_tensor(filter, seed + 1, -0.1, 0.1);
        graph.output(graph.add(is_transposed ? "ConvTranspose" : "Conv",
                               {graph.free_input(random_tensor(image, seed)),
                                seed % 5 == 0 ? graph.input(weights) : graph.constant(weights),
                                graph.constant(random_tensor({groups * outputs}, seed + 2))},
                               {{"group", groups}, {"strides", strides}, {"dilations", dilations}, {"pads", pads}}));
        CAPTURE(seed);
        CHECK(graph.optimization_mismatch() == "");
        // A depthwise ConvTranspose needs no product, unless it has become a Conv.
        const bool is_depthwise = groups > 1 && inputs == 1 && outputs == 1;
        const Names steps = graph.steps();
        const bool overlaps = std::ranges::count(steps, "OverlapAdd") == 1;
        CHECK(std::ranges::count(steps, "ChannelsLastConv") == (is_depthwise && overlaps ? 0 : 1));
    }
}

}  // namespace onnxlite::test
