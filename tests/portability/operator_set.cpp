// A user of onnxlite::compiled who also compiles two of the library's operators, and runs both versions.
#include <onnxlite.hpp>

#include <cstdio>

namespace {

namespace ol = onnxlite;

constexpr ol::GraphBuilder doubled_relu() {
    ol::GraphBuilder graph;
    const auto positive = graph.add("Relu", {graph.input("x", ol::DataType::Float, {2})});
    graph.output("y", graph.add("Add", {positive, positive}));
    return graph;
}

template <class Executor>
void run_doubled_relu() {
    const float x[] = {-1, 3};
    const ol::Outputs outputs = Executor(doubled_relu()).run({{"x", ol::TensorView{x, {2}}}}).value();
    std::printf("%g %g\n", outputs[0].as<float>()[0], outputs[0].as<float>()[1]);
}

}  // namespace

int main() {
    run_doubled_relu<ol::Executor<>>();
    run_doubled_relu<ol::Executor<ol::OpSet<ol::ops::Relu, ol::ops::Add>>>();
}
