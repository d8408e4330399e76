#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

const Tensor left_out;

double logistic(double x) {
    return 1 / (1 + std::exp(-x));
}

/// X, W or R of a layer with one unit and one input, or its states.
Tensor series(const std::vector<double>& numbers) {
    return floats({numbers.size(), 1, 1}, numbers);
}

Tensor gate_weights(const std::vector<double>& numbers) {
    return floats({1, numbers.size(), 1}, numbers);
}

Tensor results(const std::vector<double>& numbers) {
    return floats({numbers.size(), 1, 1, 1}, numbers);
}

struct LayerSizes {
    int64_t steps;
    int64_t batch;
    int64_t inputs;
    int64_t hidden;
};

/// The bits of `variant` choose the direction, the layout and the optional operands.
TestGraph random_layer(const std::string& op, const LayerSizes& size, unsigned variant, TestAttributes attributes,
                       bool has_peepholes = false) {
    const int64_t gates = op == "LSTM" ? 4 : op == "GRU" ? 3 : 1;
    const int64_t ways = (variant & 1) != 0 ? 2 : 1;
    const bool batch_first = (variant & 2) != 0;
    const bool has_state = (variant & 4) != 0;
    const bool has_lengths = (variant & 8) != 0;
    const bool has_y = (variant & 16) == 0;
    attributes.emplace_back("direction", ways == 2 ? "bidirectional" : has_state ? "forward" : "reverse");
    attributes.emplace_back("layout", batch_first ? 1 : 0);

    TestGraph graph;
    const Shape x =
        batch_first ? Shape{size.batch, size.steps, size.inputs} : Shape{size.steps, size.batch, size.inputs};
    const Shape state = batch_first ? Shape{size.batch, ways, size.hidden} : Shape{ways, size.batch, size.hidden};
    const auto last = static_cast<double>(size.steps + 1);
    Names inputs{graph.free_input(random_tensor(x, 1)),
                 graph.constant(random_tensor({ways, gates * size.hidden, size.inputs}, 2, -0.4, 0.4)),
                 graph.constant(random_tensor({ways, gates * size.hidden, size.hidden}, 3, -0.3, 0.3)),
                 variant % 7 != 0 ? graph.constant(random_tensor({ways, 2 * gates * size.hidden}, 4)) : "",
                 has_lengths ? graph.input(random_tensor({size.batch}, variant, 0, last, DataType::Int32)) : "",
                 has_state ? graph.input(random_tensor(state, 5)) : ""};
    Names outputs{has_y ? "y" : "", "h"};
    if (op == "LSTM") {
        inputs.push_back(has_state ? graph.input(random_tensor(state, 6)) : "");
        inputs.push_back(has_peepholes ? graph.constant(random_tensor({ways, 3 * size.hidden}, 7)) : "");
        outputs.emplace_back("c");
    }
    graph.node(op, inputs, outputs, attributes);
    for (size_t i = has_y ? 0 : 1; i < outputs.size(); ++i) {
        graph.output(outputs[i]);
    }
    return graph;
}

}  // namespace

TEST_CASE("RNN follows its direction, lengths and activations") {
    const Tensor x = series({1, 2, 3});
    const Tensor one = gate_weights({1});
    const Tensor half = gate_weights({0.5});
    const TestAttribute relu{"activations", Names{"Relu"}};
    const TestAttribute reverse{"direction", "reverse"};
    const Tensor both = floats({2, 1, 1}, {1, 1});
    const OpCase cases[] = {
        {"RNN", {series({1}), one, half, floats({1, 2}, {-2, 0.5})}, {}, {results({std::tanh(-0.5)})}, 1},
        {"RNN", {x, one, half}, {relu}, {results({1, 2.5, 4.25}), series({4.25})}},
        {"RNN", {x, one, half}, {relu, {"clip", 2.0}}, {results({1, 2, 2})}},
        {"RNN", {x, one, half}, {relu, reverse}, {results({2.75, 3.5, 3}), series({2.75})}},
        {"RNN",
         {x, one, half, left_out, tensor<int32_t>({1}, {2})},
         {relu, reverse},
         {results({2, 2, 0}), series({2})}},
        {"RNN", {series({}), one, half}, {}, {results({}), series({0})}},
        {"RNN",
         {series({-1}), both, both},
         {{"direction", "bidirectional"},
          {"activations", Names{"leakyrelu", "Affine"}},
          {"activation_alpha", std::vector{0.5F, 3.0F}},
          {"activation_beta", std::vector{1.0F}}},
         {floats({1, 2, 1, 1}, {-0.5, -2})}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("GRU resets before or after its product") {
    const std::vector<Tensor> inputs{series({1}),
                                     gate_weights({0.1, 0.2, 0.3}),
                                     gate_weights({0.4, 0.5, 0.6}),
                                     floats({1, 6}, {0, 0, 0, 0, 0, 0.7}),
                                     left_out,
                                     series({-1})};
    const double update = logistic(0.1 - 0.4);
    const double reset = logistic(0.2 - 0.5);
    const double before = (1 - update) * std::tanh(0.3 - reset * 0.6 + 0.7) - update;
    const double after = (1 - update) * std::tanh(0.3 + reset * (0.7 - 0.6)) - update;
    CHECK(failure_of({"GRU", inputs, {}, {results({before})}}) == "");
    CHECK(failure_of({"GRU", inputs, {{"linear_before_reset", 1}}, {results({after})}}) == "");
}

TEST_CASE("LSTM has peepholes and coupled gates") {
    std::vector<Tensor> inputs{
        series({1}), gate_weights({0.1, 0.2, 0.3, 0.4}), gate_weights({1, 1, 1, 1}), left_out, left_out, left_out,
        series({2})};
    const auto expected = [](double input, double forget, double peephole) {
        const double cell = 2 * forget + input * std::tanh(0.4);
        const double h = logistic(0.2 + peephole * cell) * std::tanh(cell);
        return std::vector{results({h}), series({h}), series({cell})};
    };
    CHECK(failure_of({"LSTM", inputs, {}, expected(logistic(0.1), logistic(0.3), 0)}) == "");
    CHECK(failure_of({"LSTM", inputs, {{"input_forget", 1}}, expected(logistic(0.1), 1 - logistic(0.1), 0)}) == "");
    inputs.push_back(floats({1, 3}, {1, -1, 0.5}));
    CHECK(failure_of({"LSTM", inputs, {}, expected(logistic(2.1), logistic(1.3), -1)}) == "");
}

TEST_CASE("packed recurrent layers agree with the plain ones") {
    const std::pair<std::string, TestAttributes> layers[] = {
        {"LSTM", {}}, {"GRU", {}}, {"GRU", {{"linear_before_reset", 1}}}, {"RNN", {}}};
    const LayerSizes sizes[] = {{1, 1, 8, 16},  {9, 1, 5, 3},  {3, 7, 4, 8},
                                {4, 2, 40, 21}, {3, 9, 7, 17}, {2, 1, 33, 90}};
    unsigned variant = 0;
    for (const auto& [op, attributes] : layers) {
        for (const LayerSizes& size : sizes) {
            for (int round = 0; round < 5; ++round) {
                variant = (variant + 11) % 32;
                const TestGraph graph = random_layer(op, size, variant, attributes);
                CAPTURE(op, size.hidden, variant);
                CHECK(graph.steps() == Names{"PackedRecurrent"});
                CHECK(graph.optimization_mismatch() == "");
            }
        }
    }
}

TEST_CASE("packed recurrent layers take any attributes") {
    const Names functions{"Sigmoid",         "Tanh", "Relu",   "Softsign",   "Softplus",   "LeakyRelu",
                          "ThresholdedRelu", "Elu",  "Affine", "ScaledTanh", "HardSigmoid"};
    for (unsigned round = 0; round < 96; ++round) {
        const std::string op = round % 3 == 0 ? "LSTM" : round % 3 == 1 ? "GRU" : "RNN";
        const unsigned variant = round * 11 % 32;
        Names activations;
        for (unsigned i = 0; i < (3 - round % 3) * (1 + variant % 2); ++i) {
            activations.push_back(functions[(round + 4 * i) % functions.size()]);
        }
        TestAttributes attributes{{"activations", activations}, {"clip", round % 2 == 0 ? 0.5 : 1.5}};
        if (op != "RNN") {
            attributes.emplace_back(op == "LSTM" ? "input_forget" : "linear_before_reset", round / 3 % 2);
        }
        const TestGraph graph = random_layer(op, {4, 7, 5, 19}, variant, attributes, round % 9 == 0);
        CAPTURE(round);
        CHECK(graph.steps() == Names{"PackedRecurrent"});
        CHECK(graph.optimization_mismatch() == "");
    }
}

TEST_CASE("a packed DynamicQuantizeLSTM agrees with the plain one") {
    for (unsigned variant = 0; variant < 16; ++variant) {
        const int64_t ways = 1 + variant % 2;
        const int64_t hidden = (variant & 2) != 0 ? 19 : 16;
        const DataType type = (variant & 4) != 0 ? DataType::Int8 : DataType::UInt8;
        const double low = type == DataType::Int8 ? -128 : 0;
        const Shape coding = (variant & 8) != 0 ? Shape{ways, 4 * hidden} : Shape{ways};
        TestGraph graph;
        const std::string scale = graph.constant(random_tensor(coding, 1, 0.001, 0.003));
        const std::string zero = graph.constant(random_tensor(coding, 2, low + 120, low + 136, type));
        // Two steps only: a state that rounds to another byte would change all that follow.
        graph.node(
            "com.microsoft.DynamicQuantizeLSTM",
            {graph.free_input(random_tensor({2, 3, 5}, 3)),
             graph.constant(random_tensor({ways, 5, 4 * hidden}, 4, low, low + 256, type)),
             graph.constant(random_tensor({ways, hidden, 4 * hidden}, 5, low, low + 256, type)),
             graph.constant(random_tensor({ways, 8 * hidden}, 6)),
             variant % 3 == 0 ? graph.input(tensor<int32_t>({3}, {2, 0, 1})) : "",
             graph.input(random_tensor({ways, 3, hidden}, 7)), graph.input(random_tensor({ways, 3, hidden}, 8)),
             variant % 5 == 0 ? graph.constant(random_tensor({ways, 3 * hidden}, 9)) : "", scale, zero, scale, zero},
            {"y", "h", "c"}, {{"direction", ways == 2 ? "bidirectional" : "forward"}, {"hidden_size", hidden}});
        graph.output("y").output("h").output("c");
        CAPTURE(variant);
        CHECK(graph.steps().back() == "PackedQuantizedLstm");
        CHECK(graph.optimization_mismatch() == "");
    }
}

TEST_CASE("recurrent layers name what they refuse") {
    const Tensor x = series({1, 2});
    const Tensor w = gate_weights({1});
    const std::pair<OpCase, const char*> cases[] = {
        {{"GRU", {x, w, w}}, "R has the shape [1, 1, 1]; expected [1, 3, 1]"},
        {{"RNN", {x, w, w}, {{"hidden_size", 2}}}, "R has the shape"},
        {{"RNN", {floats({1, 1, 2}, {1, 2}), w, w}}, "X has the shape"},
        {{"RNN", {x, w, w, floats({1, 1}, {1})}}, "B has the shape"},
        {{"RNN", {x, w, w, left_out, left_out, x}}, "initial_h has the shape"},
        {{"RNN", {x, w, w, left_out, tensor<int32_t>({1}, {3})}}, "the length 3"},
        {{"RNN", {x, w, w}, {{"direction", "up"}}}, "direction cannot be 'up'"},
        {{"RNN", {x, w, w}, {{"activations", Names{"Gelu"}}}}, "unknown activation 'Gelu'"},
    };
    for (const auto& [test, message] : cases) {
        const std::string refusal = refusal_of(test);
        CAPTURE(refusal);
        CHECK(contains(refusal, message));
    }
}

}  // namespace onnxlite::test
