// The operators that join convolutions and shuffle channels, in a StaticExecutor.
#include "compile_time/against_reference.hpp"

namespace onnxlite::test {
namespace {

constexpr GraphBuilder light_layers() {
    SeededGraph graph;
    auto x = graph.input("x", DataType::Float, {1, 24, 60, 50});
    x = graph.add("Conv", {x, graph.seeded({24, 1, 3, 3}), graph.seeded({24})},
                  {{"group", 24}, {"pads", {1, 1, 1, 1}}});
    x = graph.add("Conv", {graph.add("Relu", {x}), graph.seeded({24, 1, 2, 2})}, {{"group", 24}, {"strides", {2, 2}}});
    x = graph.add("Transpose", {graph.add("Reshape", {x, graph.constant<int64_t>({1, 2, 12, 30, 25})})},
                  {{"perm", {0, 2, 1, 3, 4}}});
    graph.output("y", graph.add("Reshape", {x, graph.constant<int64_t>({1, 24, 30, 25})}));
    return graph;
}

static_assert(steps_of<StaticExecutor<light_layers>>("LayersInBands") == 1);
static_assert(steps_of<StaticExecutor<light_layers>>("ShuffleChannels") == 1);

}  // namespace

TEST_CASE("A StaticExecutor runs layers in bands") {
    check_runs<StaticExecutor<light_layers>>(light_layers(), 1);
}

}  // namespace onnxlite::test
