#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// The ways in which exporters write a normalisation.
enum class NormSpelling { Torch, Rms, Llama, Flax, TensorFlow };

TestGraph spelled_norm(NormSpelling spelling, int64_t axis, const Shape& row) {
    TestGraph graph(17);
    const std::string x = graph.input(random_tensor({2, 19, 19}, 1, 1, 4));
    const std::string scale = graph.constant(random_tensor(row, 2));
    const std::string bias = graph.constant(random_tensor(row, 3));
    const auto number = [&](double value) { return graph.constant(scalar(value)); };
    const auto mean = [&](const std::string& v) { return graph.add("ReduceMean", {v}, {{"axes", {axis}}}); };
    const auto square = [&](const std::string& v) { return graph.add("Mul", {v, v}); };
    const auto root = [&](const std::string& v) { return graph.add("Sqrt", {graph.add("Add", {number(0.25), v})}); };
    const std::string centre = mean(x);
    const std::string deviation = graph.add("Sub", {x, centre});
    std::string y;
    if (spelling == NormSpelling::TensorFlow) {
        const std::string factor = graph.add("Mul", {graph.add("Reciprocal", {root(mean(square(deviation)))}), scale});
        const std::string shift = graph.add("Sub", {bias, graph.add("Mul", {centre, factor})});
        return graph.output(graph.add("Add", {graph.add("Mul", {x, factor}), shift}));
    }
    if (spelling == NormSpelling::Torch) {
        y = graph.add("Div", {deviation, root(mean(graph.add("Pow", {deviation, number(2)})))});
    } else if (spelling == NormSpelling::Flax) {
        y = graph.add("Div", {deviation, root(graph.add("Sub", {mean(square(x)), square(centre)}))});
    } else if (spelling == NormSpelling::Rms) {
        y = graph.add("Div", {x, root(mean(square(x)))});
    } else {
        y = graph.add("Mul", {x, graph.add("Div", {number(1), root(mean(square(x)))})});
    }
    return graph.output(graph.add("Add", {graph.add("Mul", {scale, y}), bias}));
}

}  // namespace

TEST_CASE("The softmax family follows the specification") {
    const double ln3 = std::log(3.0);
    const Tensor x = floats({1, 2, 2}, {0, ln3, ln3, 0});
    const OpCase cases[] = {
        {"Softmax", {x}, {}, {floats({1, 2, 2}, {0.25, 0.75, 0.75, 0.25})}},
        {"Softmax", {x}, {}, {floats({1, 2, 2}, {0.125, 0.375, 0.375, 0.125})}, 11},
        {"Softmax", {floats({2, 2}, {1e30, 0, 1e30, -INFINITY})}, {{"axis", 0}}, {floats({2, 2}, {0.5, 1, 0.5, 0})}},
        {"Softmax", {floats({2, 2}, {NAN, 1, -INFINITY, -INFINITY})}, {}, {floats({2, 2}, {NAN, NAN, NAN, NAN})}},
        {"Softmax", {floats({2, 0}, {})}, {}, {floats({2, 0}, {})}},
        {"LogSoftmax", {floats({3}, {1000, 1000, 0})}, {}, {floats({3}, {-std::log(2), -std::log(2), -1000.693147})}},
        {"Hardmax", {floats({2, 2}, {1, 1, 0, 2})}, {}, {floats({2, 2}, {1, 0, 0, 1})}},
        {"Hardmax", {x}, {}, {floats({1, 2, 2}, {0, 1, 0, 0})}, 11},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("Logarithms of probabilities near 1 keep their digits") {
    for (const DataType type : {DataType::Float, DataType::Double}) {
        for (const int64_t classes : {2, 16, 37}) {
            for (const double margin : {3.0, 12.0, 20.0, 60.0}) {
                CAPTURE(name_of(type), classes, margin);
                std::vector<double> scores(static_cast<size_t>(classes), -margin);
                scores.back() = 0;
                TestGraph graph;
                const std::string row = graph.add("Cast", {graph.input(floats({1, classes}, scores))}, {{"to", type}});
                const std::string columns = graph.add("Transpose", {graph.add("Concat", {row, row}, {{"axis", 0}})});
                const std::string label = graph.input(ints({classes - 1}));
                for (const std::string& result :
                     {graph.add("Neg", {graph.add("LogSoftmax", {row})}),
                      graph.add("Neg", {graph.add("LogSoftmax", {columns}, {{"axis", 0}})}),
                      graph.add("SoftmaxCrossEntropyLoss", {row, label}), graph.add("ReduceLogSumExp", {row})}) {
                    graph.output(graph.add("Cast", {result}, {{"to", DataType::Double}}));
                }
                const double expected = std::log1p(static_cast<double>(classes - 1) * std::exp(-margin));
                const Outputs outputs = graph.run().value();
                for (size_t i = 0; i < 4; ++i) {
                    CHECK(std::abs(outputs[i].as<double>().back() / expected - 1) < 2e-6);
                }
            }
        }
    }
}

TEST_CASE("The normalisations follow the specification") {
    const Tensor x = floats({1, 2, 2}, {1, 3, 10, 14});
    const Tensor scale = floats({2}, {2, 3});
    const Tensor bias = floats({2}, {10, 20});
    const Tensor ones = floats({2}, {1, 1});
    const Tensor squares = floats({2}, {1, 4});
    const Tensor per_place = floats({2, 2}, {1, 4, 1, 4});
    const TestAttribute exact{"epsilon", 0.0};
    const Tensor per_channel = floats({1, 2, 2}, {8, 12, 17, 23});
    const OpCase cases[] = {
        {"LayerNormalization",
         {x, scale, bias},
         {exact},
         {floats({1, 2, 2}, {8, 23, 8, 23}), floats({1, 2, 1}, {2, 12}), floats({1, 2, 1}, {1, 0.5})}},
        {"LayerNormalization", {x, floats({2, 1}, {2, 3}), scalar(1)}, {exact}, {floats({1, 2, 2}, {-1, 3, -2, 4})}},
        {"LayerNormalization", {floats({2}, {16777214, 16777215}), ones}, {exact}, {floats({2}, {-1, 1})}},
        {"RMSNormalization",
         {floats({2}, {1, 7}), tensor<double>({2}, {5, 10})},
         {exact},
         {tensor<double>({2}, {1, 14})}},
        {"BatchNormalization", {x, scale, bias, ones, squares}, {exact}, {floats({1, 2, 2}, {10, 14, 33.5, 39.5})}},
        {"BatchNormalization",
         {x, per_place, per_place, per_place, per_place},
         {exact, {"spatial", 0}},
         {floats({1, 2, 2}, {1, 2, 10, 24})},
         7},
        {"BatchNormalization",
         {floats({2, 2}, {1, 10, 3, 14}), scale, bias, ones, ones},
         {exact, {"training_mode", 1}, {"momentum", 0.5}},
         {floats({2, 2}, {8, 17, 12, 23}), floats({2}, {1.5, 6.5}), floats({2}, {1, 2.5})}},
        {"InstanceNormalization", {x, scale, bias}, {exact}, {per_channel}},
        {"GroupNormalization",
         {floats({1, 2, 1}, {1, 3}), scale, bias},
         {exact, {"num_groups", 1}},
         {floats({1, 2, 1}, {8, 23})}},
        {"GroupNormalization",
         {floats({1, 4}, {1, 3, 10, 14}), scale, bias},
         {exact, {"num_groups", 2}},
         {floats({1, 4}, {8, 12, 17, 23})},
         18},
        {"LpNormalization", {floats({2, 2}, {3e30, -4e30, 0, 0})}, {}, {floats({2, 2}, {0.6, -0.8, 0, 0})}},
        {"LpNormalization", {floats({2, 1}, {1, -3})}, {{"p", 1}, {"axis", 0}}, {floats({2, 1}, {0.25, -0.75})}},
        {"MeanVarianceNormalization", {x}, {}, {floats({1, 2, 2}, {-1, 1, -1, 1})}, 8},
        {"MeanVarianceNormalization", {x}, {{"normalize_variance", 0}}, {floats({1, 2, 2}, {-1, 1, -2, 2})}, 7},
        {"MeanVarianceNormalization",
         {floats({2, 2, 1, 1}, {0, 4, 4, 0})},
         {{"across_channels", 1}},
         {floats({2, 2, 1, 1}, {-1, 1, 1, -1})},
         8},
        {"MeanVarianceNormalization",
         {x},
         {{"across_channels", 1}, {"normalize_variance", 0}},
         {floats({1, 2, 2}, {-6, -4, 3, 7})},
         1},
        {"MeanVarianceNormalization", {x}, {{"axes", {-1}}}, {floats({1, 2, 2}, {-1, 1, -1, 1})}},
        {"LRN",
         {floats({1, 2, 1}, {1, 2})},
         {{"size", 2}, {"alpha", 2.0}, {"beta", 1.0}},
         {floats({1, 2, 1}, {1.0 / 6, 0.4})}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("The normalisations refuse operands that do not fit") {
    const Tensor x = random_tensor({1, 4, 2}, 1);
    const Tensor three = random_tensor({3}, 2);
    CHECK(contains(refusal_of({"Softmax", {x}, {{"axis", 3}}}), "axis 3"));
    CHECK(contains(refusal_of({"LayerNormalization", {x, three}}), "the scale of shape [3]"));
    CHECK(contains(refusal_of({"BatchNormalization", {x, three, three, three, three}}), "4 channels"));
    CHECK(contains(refusal_of({"InstanceNormalization", {x, three, three}}), "4 elements"));
    CHECK(contains(refusal_of({"GroupNormalization", {x, three, three}, {{"num_groups", 3}}}), "3 groups"));
    CHECK(contains(refusal_of({"LpNormalization", {x}, {{"p", 3}}}), "p must be"));
    CHECK(contains(refusal_of({"LRN", {x}, {{"size", 0}}}), "size must be"));
}

TEST_CASE("Vector softmax and normalisation agree with doubles at awkward sizes") {
    for (const Shape& shape : {Shape{2, 1, 1}, Shape{2, 7, 5}, Shape{3, 33, 17}, Shape{1, 3, 4101}}) {
        for (const std::string op : {"Softmax", "LogSoftmax", "LayerNormalization"}) {
            for (const int axis : {1, 2}) {
                CAPTURE(op, axis, shape[2]);
                TestGraph graph;
                Names narrow{graph.input(random_tensor(shape, 1, 990, 1010))};
                if (op == "LayerNormalization") {
                    narrow.push_back(graph.input(random_tensor({shape[2]}, 2)));
                }
                Names wide;
                for (const std::string& name : narrow) {
                    wide.push_back(graph.add("Cast", {name}, {{"to", DataType::Double}}));
                }
                graph.output(graph.add(op, narrow, {{"axis", axis}}));
                graph.output(graph.add("Cast", {graph.add(op, wide, {{"axis", axis}})}, {{"to", DataType::Float}}));
                const Outputs outputs = graph.run().value();
                CHECK(mismatch(outputs[0], outputs[1]) == "");
                CHECK(graph.optimization_mismatch() == "");
            }
        }
    }
}

TEST_CASE("Normalisations are recognised in every spelling, over the last axis only") {
    using enum NormSpelling;
    for (const NormSpelling spelling : {Torch, Rms, Llama, Flax, TensorFlow}) {
        CAPTURE(spelling);
        CHECK(spelled_norm(spelling, -1, {19}).steps() == Names{"FusedNormalization"});
        CHECK(spelled_norm(spelling, 2, {1, 1, 19}).optimization_mismatch() == "");
        CHECK(spelled_norm(spelling, 1, {19}).optimization_mismatch() == "");
        CHECK(spelled_norm(spelling, 2, {19, 1}).optimization_mismatch() == "");
        CHECK(spelled_norm(spelling, 2, {1, 1, 1, 19}).optimization_mismatch() == "");
    }
}

}  // namespace onnxlite::test
