#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/models.hpp"

namespace onnxlite::test {

TEST_CASE("check lists findings and parts, and its exit status is the verdict") {
    TestGraph graph;
    graph.constant(scalar(1), "spare");
    graph.node("Relu", {graph.declare("x", DataType::Float)}, {"a"});
    graph.node("Wob\033ble", {"a"}, {"b\""});
    const TemporaryFolder folder;
    folder.write("bad.onnx", graph.output("b\"").bytes());

    const CommandOutcome text = run_onnxlite(folder, {"check", "bad.onnx"});
    CHECK(text.status == 1);
    CHECK_THAT(text.out, ContainsSubstring("error[unsupported-operator]: unsupported operator 'Wob\\x1bble'") &&
                             ContainsSubstring("node #1 'b\"'") && ContainsSubstring("warning[unused-initializers]") &&
                             ContainsSubstring("1 node, from 'x' to 'a'") && ContainsSubstring("1 error, 1 warning") &&
                             !ContainsSubstring("\033"));

    const CommandOutcome json = run_onnxlite(folder, {"check", "bad.onnx", "--json"});
    CHECK(json.status == 1);
    CHECK_THAT(json.out, ContainsSubstring(R"({"can_load": false, "findings": [{"code": "unsupported-operator")") &&
                             ContainsSubstring(R"("nodes": [{"name": "b\"", "index": 1, )"));

    CHECK(run_onnxlite(folder, {"check", "bad.onnx", "--output", "a"}).status == 0);
}

TEST_CASE("check makes a finding of a file that is no model") {
    const TemporaryFolder folder;
    folder.write("page.onnx", "<!doctype html>");
    const CommandOutcome outcome = run_onnxlite(folder, {"check", "page.onnx", "--json"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.out, ContainsSubstring(R"("code": "not-a-model")") && ContainsSubstring("web page"));
}

TEST_CASE("run shows warnings on standard error") {
    TestGraph graph;
    graph.constant(scalar(1), "spare");
    const TemporaryFolder folder;
    folder.write("sloppy.onnx", graph.output(graph.constant(scalar(2))).bytes());
    const CommandOutcome outcome = run_onnxlite(folder, {"run", "sloppy.onnx"});
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.err, ContainsSubstring("warning: 1 initializer ('spare') is unused"));
}

}  // namespace onnxlite::test
