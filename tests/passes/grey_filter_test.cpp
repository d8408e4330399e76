// Which kernel filters a grey image.
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {

TEST_CASE("A filter of a grey image shares vectors among neighbours only where lines are long") {
    for (const int64_t width : {28, 255, 256, 301}) {
        for (const int64_t outputs : {1, 2, 3, 4}) {
            CAPTURE(width, outputs);
            TestGraph graph;
            const Names inputs{graph.input(random_tensor({1, 1, 6, width}, 1)),
                               graph.constant(random_tensor({outputs, 1, 3, 3}, 2))};
            graph.output(graph.add("Conv", inputs, {{"pads", {1, 1, 1, 1}}}));
            CHECK(graph.optimization_mismatch() == "");

            const std::string file = graph.bytes();
            Executor<> executor(Model::parse(file).value(), {.profile = true});
            executor.run(graph.feeds()).value();
            CHECK(std::ranges::count(executor.profile(), "small groups", &StepProfile::kernel) ==
                  (width >= 256 ? 1 : 0));
        }
    }
}

}  // namespace onnxlite::test
