// The stream command.
#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/models.hpp"

namespace stream_command_test {

using namespace onnxlite;

TEST_CASE("stream reports the step and the delay, or the node that cannot stream") {
    test::TestGraph graph;
    graph.node("MaxPool", {graph.declare("x", DataType::Float, Shape{1, 3, -1})}, {"pooled"},
               {{"kernel_shape", {12}}, {"strides", {4}}});
    graph.node("Softmax", {"pooled"}, {"y"});
    const TemporaryFolder folder;
    folder.write("net.onnx", graph.output("y").bytes());

    const CommandOutcome pooled = run_onnxlite(folder, {"stream", "net.onnx", "--along", "-1", "--output", "pooled"});
    std::string words;
    std::ranges::unique_copy(pooled.out, std::back_inserter(words),
                             [](char a, char b) { return a == ' ' && b == ' '; });
    CHECK(pooled.status == 0);
    CHECK(test::contains(words, "input x float [1, 3] 2 4"));
    CHECK(test::contains(words, "output pooled float [1, 3] 2 1 2"));

    const CommandOutcome refused = run_onnxlite(folder, {"stream", "net.onnx", "--along", "x=2"});
    CHECK(refused.status == 1);
    CHECK(test::contains(refused.err, "cannot stream node 'y' of type 'Softmax': it works across the time axis"));
    CHECK(run_onnxlite(folder, {"stream", "net.onnx", "--along", "x"}).status == 2);
    CHECK(run_onnxlite(folder, {"stream", "net.onnx"}).status == 2);
}

}  // namespace stream_command_test
