// Graphs that no exporter would write, of the kind that tests/differential makes, which rules must still get right.
#include "support/catch.hpp"
#include "support/models.hpp"

namespace odd_graphs_test {

using namespace onnxlite;
using namespace onnxlite::test;

TEST_CASE("Sinking the layout ends at an image of one element") {
    TestGraph graph;
    const std::string image = graph.add(
        "Conv", {graph.input(random_tensor({1, 2, 4, 5}, 1)), graph.constant(random_tensor({3, 2, 1, 1}, 2))});
    const std::string peak = graph.add("ReduceMax", {image, graph.constant(ints({0, 1, 2, 3}))});
    graph.output(graph.add("Mul", {image, graph.add("Sigmoid", {peak})}));
    CHECK(graph.optimization_mismatch() == "");
}

}  // namespace odd_graphs_test
