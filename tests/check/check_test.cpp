#include <random>

#include "support/catch.hpp"
#include "support/functions.hpp"
#include "support/temporary_folder.hpp"

namespace onnxlite::test {
namespace {

/// Every report is also held against the executor.
CheckReport report_on(const std::string& bytes, const Options& options = {}) {
    const Result<Model> model = Model::parse(bytes);
    CheckReport report = check_model(model, options).value();
    CHECK(report.can_load == (model && Executor<>::create(*model, options)));
    return report;
}

/// Each finding as its code and its nodes: "cycle a loop.body/b".
Names outline_of(const CheckReport& report) {
    Names lines;
    for (const Finding& finding : report.findings) {
        lines.emplace_back(finding.code);
        for (const NodePlace& node : finding.nodes) {
            lines.back() += " " + (node.path.empty() ? "" : node.path + "/") + node.name;
        }
    }
    return lines;
}

Names findings_of(const TestGraph& graph) {
    return outline_of(report_on(graph.bytes()));
}

TestGraph graph_with_x(int opset = 27) {
    TestGraph graph(opset);
    graph.declare("x", DataType::Float, Shape{2, 3});
    return graph;
}

TestGraph subgraph_of(const std::string& op, const Names& inputs, const std::string& name) {
    TestGraph graph;
    graph.node(op, inputs, {name});
    return graph.output(name);
}

std::string declared_value(const std::string& name, DataType type, const Shape& shape) {
    using detail::Writer;
    const Writer info = Writer().text(1, name).message(2, TestGraph::tensor_type(type, shape));
    const Writer graph = Writer().message(detail::proto::Graph::value_info, info);
    return std::string(Writer().message(detail::proto::Model::graph, graph).bytes());
}

}  // namespace

TEST_CASE("a sound model has no findings and is one part") {
    TestGraph graph = graph_with_x();
    graph.node("Relu", {"x"}, {"y"});
    const CheckReport report = report_on(graph.output("y").bytes());
    CHECK(report.findings.empty());
    REQUIRE(report.parts.size() == 1);
    CHECK(report.parts[0].inputs == Names{"x"});
    CHECK(report.parts[0].outputs == Names{"y"});
}

TEST_CASE("faults of every kind are found in one pass, and what follows them is not blamed") {
    TestGraph graph = graph_with_x();
    graph.constant(ints({1}), "whole");
    graph.node("Wobble", {"x"}, {"unknown1"});
    graph.node("Add", {"x", "lost"}, {"undefined"});
    graph.node("MaxPool", {"x"}, {"missing"});
    graph.node("Softmax", {"x"}, {"wrong"}, {{"axis", 0.5}});
    graph.node("Relu", {"x", "x"}, {"operands"});
    graph.node("Add", {"x", "whole"}, {"types"});
    graph.node("MatMul", {"x", "x"}, {"shapes"});
    graph.node("Relu", {"round"}, {"round"});
    graph.node("Wobble", {"unknown1"}, {"unknown2"});
    graph.node("Mul", {"lost", "x"}, {"undefined2"});
    for (const char* name :
         {"unknown2", "undefined", "undefined2", "missing", "wrong", "operands", "types", "shapes", "round"}) {
        graph.output(graph.add("Gemm", {graph.add("Tanh", {name}), "x"}));
    }
    graph.output("nowhere");
    CHECK(findings_of(graph) == Names{"undefined-value undefined undefined2", "undefined-output", "cycle round",
                                      "unsupported-operator unknown1 unknown2", "missing-attribute missing",
                                      "wrong-attribute wrong", "wrong-operands operands", "type-mismatch types",
                                      "shape-mismatch shapes"});
}

TEST_CASE("a finding has its node's index and operator, a message and a hint") {
    TestGraph graph = graph_with_x();
    graph.node("test.Wobble", {graph.add("Relu", {"x"})}, {"y"});
    const Finding finding = report_on(graph.output("y").bytes()).findings.at(0);
    CHECK(finding.severity == MessageLevel::Error);
    CHECK(finding.message == "unsupported operator 'Wobble' of the domain 'test'");
    CHECK(contains(finding.hint, "custom operator"));
    CHECK(finding.nodes.at(0).index == 1);
    CHECK(finding.nodes.at(0).op_type == "Wobble");
    CHECK(finding.nodes.at(0).domain == "test");
}

TEST_CASE("checking goes on after a faulty node if the file declares its output") {
    TestGraph graph = graph_with_x();
    graph.node("Wobble", {"x"}, {"w"});
    graph.node("MatMul", {"w", "x"}, {"y"});
    const std::string bytes = graph.output("y").bytes();
    CHECK(outline_of(report_on(bytes + declared_value("w", DataType::Float, {-1, 2}))) ==
          Names{"unsupported-operator w"});
    CHECK(outline_of(report_on(bytes + declared_value("w", DataType::Float, {-1, 5}))) ==
          Names{"unsupported-operator w", "shape-mismatch y"});
}

TEST_CASE("opsets that are missing or too new are one finding each") {
    TestGraph graph = graph_with_x(77);
    graph.node("org.other.Blur", {graph.add("Relu", {graph.add("Relu", {"x"})})}, {"y"});
    CHECK(findings_of(graph.output("y")) == Names{"opset-too-new", "missing-opset y", "unsupported-operator y"});
}

TEST_CASE("faults inside subgraphs and functions come with their paths") {
    TestGraph body;
    body.declare("turn", DataType::Int64);
    body.output(body.declare("go", DataType::Bool));
    body.node(
        "If", {"go"}, {"choice"},
        {{"then_branch", subgraph_of("Wobble", {"x"}, "deep")}, {"else_branch", subgraph_of("Neg", {"x"}, "fine")}});
    body.node("MatMul", {"x", "x"}, {"first"});
    body.node("Gemm", {"x", "x"}, {"second"});
    body.output("choice").output("first").output("second");
    TestGraph graph = graph_with_x();
    graph.node("Loop", {graph.constant(tensor<int64_t>({}, {2})), ""}, {"loop", "l2", "l3"}, {{"body", body}});
    graph.node("test.Layer", {"x"}, {"call1"});
    graph.node("test.Layer", {"call1"}, {"call2"});
    graph.node("test.Echo", {"x"}, {"call3"});
    graph.output("loop").output("call2").output("call3");
    const CheckReport report =
        report_on(graph.bytes() + local_function("Layer", subgraph_of("Shake", {"a"}, "s"), "s") +
                  local_function("Echo", subgraph_of("test.Echo", {"a"}, "e"), "e"));
    CHECK(outline_of(report) == Names{"recursive-function call3.Echo/e", "unsupported-operator call1.Layer/s",
                                      "unsupported-operator loop.body > choice.then_branch/deep",
                                      "shape-mismatch loop.body/first", "shape-mismatch loop.body/second"});
    CHECK(report.faulty_node_count == 4);
}

TEST_CASE("a faulty branch that no run need take is a warning") {
    TestGraph graph = graph_with_x();
    graph.node("If", {graph.declare("c", DataType::Bool, Shape{})}, {"y"},
               {{"then_branch", subgraph_of("Neg", {"x"}, "fine")},
                {"else_branch", subgraph_of("MatMul", {"x", "x"}, "bad")}});
    const CheckReport report = report_on(graph.output("y").bytes());
    CHECK(outline_of(report) == Names{"fails-when-run y.else_branch/bad"});
    CHECK(report.can_load);
}

TEST_CASE("beside another error, a faulty branch is judged by whether it is taken") {
    const auto findings_with = [](const std::optional<bool>& condition) {
        TestGraph graph = graph_with_x();
        graph.node("Wobble", {"x"}, {"w"});
        graph.node(
            "If",
            {condition ? graph.constant(tensor<bool>({}, {*condition})) : graph.declare("c", DataType::Bool, Shape{})},
            {"y"},
            {{"then_branch", subgraph_of("Neg", {"x"}, "fine")},
             {"else_branch", subgraph_of("MatMul", {"x", "x"}, "bad")}});
        return findings_of(graph.output("w").output("y"));
    };
    CHECK(findings_with(true) == Names{"unsupported-operator w"});
    CHECK(findings_with(false) == Names{"unsupported-operator w", "shape-mismatch y.else_branch/bad"});
    CHECK(findings_with(std::nullopt) == Names{"unsupported-operator w", "fails-when-run y.else_branch/bad"});
}

TEST_CASE("a fault that only computing the constants shows is found") {
    TestGraph graph = graph_with_x();
    graph.node("Gather",
               {graph.constant(random_tensor({300, 3}, 1)),
                graph.constant(tensor_of(DataType::Int32, {30}, std::vector(30, 777.0)))},
               {"rows"});
    const CheckReport report = report_on(graph.output("rows").output("x").bytes());
    REQUIRE(outline_of(report) == Names{"load-failed rows"});
    CHECK(contains(report.findings[0].message, "777"));
}

TEST_CASE("a missing data file is one finding, and the shapes of its tensors are still checked") {
    using detail::Writer;
    using Stored = detail::proto::Tensor;
    TestGraph graph = graph_with_x();
    graph.node("MatMul", {"x", "w1"}, {"first"});
    graph.node("MatMul", {"first", "w2"}, {"second"});
    Writer weights;
    for (const char* name : {"w1", "w2"}) {
        Writer stored =
            Writer().text(Stored::name, name).integer(Stored::data_type, 1).integer(Stored::data_location, 1);
        stored.integer(Stored::dims, 3).integer(Stored::dims, 4);
        stored.message(Stored::external_data, Writer().text(1, "location").text(2, "weights.bin"));
        weights.message(detail::proto::Graph::initializer, stored);
    }
    const TemporaryFolder folder;
    const std::string more(Writer().message(detail::proto::Model::graph, weights).bytes());
    const std::string path = folder.write("model.onnx", graph.output("second").bytes() + more);
    CHECK(outline_of(check_model(Model::open(path)).value()) ==
          Names{"external-data first second", "shape-mismatch second"});
}

TEST_CASE("the graph is cut into parts at its faulty nodes, and the first can be run") {
    TestGraph graph = graph_with_x();
    graph.node("Relu", {"x"}, {"a"});
    graph.node("Neg", {"a"}, {"b"});
    graph.node("Wobble", {"b"}, {"c"});
    graph.node("Add", {"c", "a"}, {"d"});
    graph.node("Abs", {"x"}, {"e"});
    const std::string bytes = graph.output("d").output("e").bytes();
    const CheckReport report = report_on(bytes);
    CHECK(report.node_count == 5);
    CHECK(report.faulty_node_count == 1);
    REQUIRE(report.parts.size() == 2);
    CHECK(report.parts[0].node_count == 3);
    CHECK_FALSE(report.parts[0].follows_fault);
    CHECK(report.parts[0].outputs == Names{"b", "a", "e"});
    CHECK(report.parts[1].follows_fault);
    CHECK(report.parts[1].inputs == Names{"c", "a"});
    CHECK(report.parts[1].outputs == Names{"d"});
    CHECK(report_on(bytes, {.outputs = report.parts[0].outputs}).can_load);
}

TEST_CASE("a file that is no model is a finding") {
    CHECK(outline_of(report_on("<html>")) == Names{"not-a-model"});
    CHECK(outline_of(report_on(graph_with_x().bytes().substr(0, 9))) == Names{"truncated"});
    CHECK(outline_of(check_model(Model::open("no/such/file.onnx")).value()) == Names{"cannot-read"});
}

TEST_CASE("what is sloppy is reported once for each kind, to the checker and to the callback") {
    TestGraph graph = graph_with_x(17);
    for (const char* name : {"w1", "w2"}) {
        graph.declare(graph.constant(scalar(2), name), DataType::Float);
        graph.constant(scalar(1), std::string("spare_") + name);
    }
    graph.declare("idle", DataType::Float);
    graph.node("Mish", {"b"}, {"y"});
    graph.node("Mul", {"a", "w2"}, {"b"});
    graph.node("Mul", {"x", "w1"}, {"a"});
    graph.node("Wobble", {"x"}, {"dangling"});
    const std::string newer_ir(detail::Writer().integer(detail::proto::Model::ir_version, 99).bytes());
    const std::string bytes = graph.output("y").bytes() + newer_ir;
    const CheckReport report = report_on(bytes);
    CHECK(outline_of(report) == Names{"ir-version", "initializers-as-inputs", "unsorted-nodes y", "unused-initializers",
                                      "unused-inputs", "unused-nodes dangling", "operator-newer-than-opset y"});
    Names expected;
    for (const Finding& finding : report.findings) {
        expected.push_back(finding.message);
    }
    Names heard;
    const auto listen = [&](MessageLevel level, std::string_view message) {
        heard.emplace_back(level == MessageLevel::Warning ? message : "not a warning");
    };
    CHECK(Executor<>::create(Model::parse(bytes).value(), {.on_message = listen}));
    CHECK(heard == expected);
    CHECK(contains(heard.at(1), "2 initializers (first 'w1') are also listed as input"));
}

TEST_CASE("the checker agrees with the executor on damaged models") {
    TestGraph body;
    body.declare("turn", DataType::Int64);
    body.output(body.declare("go", DataType::Bool));
    body.node("If", {"go"}, {"c"},
              {{"then_branch", subgraph_of("Relu", {"x"}, "t")}, {"else_branch", subgraph_of("test.F", {"x"}, "e")}});
    body.output("c");
    TestGraph graph = graph_with_x();
    graph.node("Loop", {graph.constant(tensor<int64_t>({}, {2}), "n"), ""}, {"l"}, {{"body", body}});
    graph.node("MatMul", {"l", graph.constant(random_tensor({3, 2}, 1), "w")}, {"m"});
    graph.node("Reshape", {"m", graph.constant(ints({4, 2}), "s")}, {"r"});
    graph.node("Concat", {"r", "w"}, {"y"}, {{"axis", 0}});
    const std::string bytes = graph.output("y").bytes() + local_function("F", subgraph_of("Neg", {"a"}, "b"), "b");
    REQUIRE(report_on(bytes).findings.empty());
    std::mt19937 random(1);
    constexpr std::string_view likely = "xlmrwnsyabc\1\2\3\7";
    for (int round = 0; round < 1500; ++round) {
        std::string damaged = bytes;
        for (int change = 0; change <= round % 3; ++change) {
            const size_t at = damaged.find_first_of(likely, random() % damaged.size());
            damaged[at % damaged.size()] = likely[random() % likely.size()];
        }
        INFO("round " << round);
        report_on(damaged);
    }
}

}  // namespace onnxlite::test
