#include "support/catch.hpp"
#include "support/devices.hpp"

namespace onnxlite::test {

TEST_CASE("activations on the device agree with the CPU, for small arguments too") {
    TestGraph graph;
    for (const double size : {1e-4, 0.6, 30.0}) {
        const std::string x = graph.input(random_tensor({3, 67}, 1, -size, size));
        const std::string positive = graph.input(random_tensor({201}, 2, size / 1000, 3 * size));
        for (const char* op : {"Abs", "Celu", "Elu", "Erf", "Exp", "HardSigmoid", "HardSwish", "LeakyRelu", "Mish",
                               "Neg", "Relu", "Selu", "Sigmoid", "Softplus", "Swish", "Tanh"}) {
            graph.output(graph.add(op, {x}));
        }
        for (const char* op : {"Log", "Reciprocal", "Sqrt"}) {
            graph.output(graph.add(op, {positive}));
        }
        graph.output(graph.add("Gelu", {x}));
        graph.output(graph.add("Gelu", {x}, {{"approximate", "tanh"}}));
    }
    CHECK(device_mismatch(graph, {.rtol = 1e-4, .atol = 5e-7}) == "");
}

}  // namespace onnxlite::test
