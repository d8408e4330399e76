// Outlines, workloads, statistics and text. print_test.py and drawings_test.py hand the results to their readers.
#include <cmath>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace inspect_test {

using namespace onnxlite;
using detail::Writer;
using test::Names;
using test::TestGraph;

/// Keeps the bytes that the outline looks into.
struct Outlined {
    std::string bytes;
    Model model = Model::parse(bytes).value();
    Outline outline;

    explicit Outlined(std::string file, const OutlineOptions& options = {})
        : bytes(std::move(file)), outline(outline_of(model, options).value()) {}

    const Outline::Value& value(std::string_view name) const {
        const auto found = std::ranges::find(outline.values, name, &Outline::Value::name);
        REQUIRE(found != outline.values.end());
        return *found;
    }

    std::string preview(std::string_view name) const { return preview_of(outline, value(name)); }
};

/// y = Relu(x * w), for x of [?, 2].
TestGraph product() {
    TestGraph graph;
    graph.constant(test::floats({2, 3}, {1, -1, 0, 1, -1, 4}), "w");
    graph.node("MatMul", {graph.declare("x", DataType::Float, Shape{-1, 2}), "w"}, {"product"});
    graph.node("Relu", {"product"}, {"y"});
    return graph.output("y");
}

/// Messages merge, so fields that follow a model's bytes join its graph.
std::string with_graph_field(const TestGraph& graph, uint32_t number, const Writer& message) {
    return graph.bytes().append(
        Writer().message(detail::proto::Model::graph, Writer().message(number, message)).bytes());
}

size_t occurrences(std::string_view text, std::string_view part) {
    size_t count = 0;
    for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
        ++count;
    }
    return count;
}

TEST_CASE("an outline joins producers and consumers, in any order and across subgraphs") {
    TestGraph branch;
    branch.node("Neg", {"early"}, {"inner"});
    branch.output("inner");
    TestGraph graph;
    graph.node("Mul", {"early", "early"}, {"late"});
    graph.node("Clip", {graph.declare("x", DataType::Float, Shape{3}), "", "nowhere"}, {"early"});
    graph.node("If", {graph.declare("c", DataType::Bool, Shape{})}, {"y"}, {{"then_branch", branch}});
    const Outlined net(graph.output("y").bytes());

    CHECK(net.value("early").producer == 1);
    CHECK(net.value("early").consumers == std::vector{0, 3});
    CHECK(net.value("nowhere").producer == -1);
    CHECK(net.outline.nodes[1].inputs[1] == -1);
    CHECK(net.outline.nodes[1].roles[2] == "max");
    CHECK(net.outline.graphs[1].owner == 2);
    CHECK(search(net.outline, [](const Outline::Node& node) { return node.view.op_type() == "Neg"; }) ==
          std::vector{3});
}

TEST_CASE("shapes follow from those of the inputs") {
    CHECK_THAT(Outlined(product().bytes()).preview("y"), Catch::Matchers::EndsWith(", 3]"));
    CHECK(Outlined(product().bytes(), {.free_sizes_are_one = true}).preview("y") == "float [1, 3]");
    const Outlined net(product().bytes(), {.shapes = {{"x", {5, 2}}}});
    CHECK(net.preview("product") == "float [5, 3]");
    CHECK(net.preview("w") == "float [2, 3] = {1, -1, 0, 1, -1, 4}");
    for (const NamedShape& wrong : {NamedShape{"x", {5, 3}}, NamedShape{"x", {2}}, NamedShape{"z", {1, 2}}}) {
        CHECK(outline_of(net.model, {.shapes = {wrong}}).error().code() == ErrorCode::InvalidInput);
    }
}

TEST_CASE("a workload has each node's multiply-adds, and the memory of a run") {
    const Outlined net(product().bytes(), {.shapes = {{"x", {1000, 2}}}});
    const Workload workload = count_workload(net.outline).value();
    CHECK(workload.node_multiply_adds == std::vector<double>{6000, 0});
    CHECK(workload.multiply_adds == 6000);
    CHECK(workload.is_complete);
    CHECK(workload.weight_bytes >= 6 * 4);
    CHECK(workload.working_bytes >= 5000 * 4);
    CHECK(net.outline.nodes[0].parameters == 6);
}

TEST_CASE("an unknown operator leaves the rest countable, as far as shapes are declared") {
    TestGraph graph = product();
    graph.node("test.Mystery", {"y"}, {"m"});
    graph.node("MatMul", {"m", "w"}, {"z"});
    graph.output("z");
    const Writer declared = Writer().text(1, "m").message(2, TestGraph::tensor_type(DataType::Float, Shape{7, 2}));
    const Outlined without(graph.bytes());
    const Outlined with(with_graph_field(graph, detail::proto::Graph::value_info, declared));

    CHECK(!with.outline.nodes[2].is_supported);
    CHECK(!count_workload(with.outline)->is_complete);
    CHECK(count_workload(with.outline)->node_multiply_adds == std::vector<double>{6, 0, 0, 42});
    CHECK(count_workload(without.outline)->node_multiply_adds == std::vector<double>{6, 0, 0, 0});
}

TEST_CASE("missing external data hides only the elements") {
    using Proto = detail::proto::Tensor;
    Writer weight;
    weight.text(Proto::name, "far").integer(Proto::data_type, 1).integer(Proto::dims, 3).integer(Proto::dims, 50);
    weight.integer(Proto::data_location, 1).message(Proto::external_data, Writer().text(1, "location").text(2, "gone"));
    TestGraph graph = product();
    graph.node("MatMul", {"y", "far"}, {"z"});
    const Outlined net(with_graph_field(graph.output("z"), detail::proto::Graph::initializer, weight),
                       {.free_sizes_are_one = true});

    CHECK(net.preview("z") == "float [1, 50]");
    CHECK(count_workload(net.outline)->multiply_adds == 156);
    CHECK(count_workload(net.outline)->weight_bytes >= 156 * 4);
    CHECK(load_weight(net.outline, net.value("far")).error().code() == ErrorCode::ExternalData);
    CHECK_THAT(to_text(net.model, {.weights = true}).value(), ContainsSubstring(R"(far = ["location": "gone"])"));
    CHECK_THAT(to_dot(net.outline), ContainsSubstring("B 3\xc3\x97"
                                                      "50"));
}

TEST_CASE("a call has the work of its function, and the operator set has the function's operators") {
    using Function = detail::proto::Function;
    using Node = detail::proto::Node;
    Writer function;
    function.text(Function::name, "Square").text(Function::domain, "test").text(Function::input, "a");
    function.text(Function::output, "b").message(Function::opset_import, Writer().integer(2, 21));
    function.message(
        Function::node,
        Writer().text(Node::op_type, "MatMul").text(Node::input, "a").text(Node::input, "a").text(Node::output, "b"));
    TestGraph graph;
    graph.output(
        graph.add("test.Square", {graph.add("test.Square", {graph.declare("x", DataType::Float, Shape{2, 2})})}));
    graph.output(graph.add("test.Square", {graph.declare("y", DataType::Float, Shape{3, 3})}));
    const Outlined net(graph.bytes().append(Writer().message(detail::proto::Model::functions, function).bytes()));

    CHECK(count_workload(net.outline)->node_multiply_adds == std::vector<double>{8, 8, 27, 0});
    CHECK(needed_op_set(net.outline) == "onnxlite::OpSet<onnxlite::ops::MatMul>");
}

TEST_CASE("the operator set has Cast where a type is widened, and tells two domains apart") {
    const auto op_set_of = [](std::string_view op, const Tensor& value) {
        TestGraph graph;
        graph.output(graph.add(op, {graph.input(value), graph.input(value)}));
        return needed_op_set(Outlined(graph.bytes()).outline);
    };
    CHECK(op_set_of("Add", test::scalar(1)) == "onnxlite::OpSet<onnxlite::ops::Add>");
    CHECK(op_set_of("Add", test::tensor_of(DataType::Float16, {1}, {1})) ==
          "onnxlite::OpSet<onnxlite::ops::Add, onnxlite::ops::Cast>");
    CHECK_THAT(op_set_of("com.microsoft.QuantizeLinear", test::scalar(1)),
               ContainsSubstring("::MicrosoftQuantizeLinear"));
}

TEST_CASE("statistics cover the finite elements and count the others") {
    const Tensor numbers = test::tensor_of(DataType::Double, {4}, {1e9 + 1, 1e9 + 5, NAN, -INFINITY});
    const Statistics statistics = statistics_of(numbers).value();
    CHECK(statistics.minimum == 1e9 + 1);
    CHECK(statistics.maximum == 1e9 + 5);
    CHECK(statistics.mean == 1e9 + 3);
    CHECK(statistics.deviation == 2);
    CHECK(statistics.nans == 1);
    CHECK(statistics.infinities == 1);

    const Tensor bytes = test::tensor_of(DataType::Int8, {3}, {0, -3, 0});
    const Tensor empty = test::floats({0}, {});
    const Tensor strings = Tensor::zeros(DataType::String, {1}).value();
    CHECK(statistics_of(bytes)->zeros == 2);
    CHECK(std::isnan(statistics_of(empty)->mean));
    CHECK(!statistics_of(strings));
}

TEST_CASE("text leaves large weights out, and escapes names, unless asked not to") {
    TestGraph graph = product();
    graph.node("LeakyRelu", {graph.constant(test::floats({17}, std::vector(17, 0.5)), "big")}, {"\x1b\""},
               {{"alpha", 2.0}});
    const Outlined net(graph.bytes());
    const std::string brief = to_text(net.model).value();
    CHECK_THAT(brief, ContainsSubstring("float[2,3] w = {1, -1, 0, 1, -1, 4},\n  float[17] big = {...}\n"));
    CHECK_THAT(brief, ContainsSubstring(R"(["\x1b\""] "\x1b\"" = LeakyRelu(big) <alpha = 2.0>)"));
    const std::string whole = to_text(net.model, {.weights = true, .raw_text = true}).value();
    CHECK(occurrences(whole, "0.5") == 17);
    CHECK(occurrences(whole, "\x1b") == 2);
}

TEST_CASE("a drawing folds weights into their nodes, and colours them by a profile") {
    const Outlined net(product().bytes(), {.shapes = {{"x", {5, 2}}}});
    const std::string dot = to_dot(net.outline);
    CHECK(occurrences(dot, " -> ") == 3);
    CHECK(occurrences(dot,
                      "5\xc3\x97"
                      "3") == 2);
    CHECK_THAT(dot, ContainsSubstring("B = 1, -1, 0, 1, -1, 4"));

    const StepProfile steps[] = {{"", "", "", {}, 0, 0.003, 0, 0, net.outline.nodes[0].offset},
                                 {"", "", "", {}, 0, 0.001, 0, 0, net.outline.nodes[1].offset}};
    CHECK_THAT(to_dot(net.outline, {.profile = steps}), ContainsSubstring("3.0000 ms, 75.0%"));
    CHECK_THAT(to_html(net.outline, {.profile = steps}), ContainsSubstring("1.0000 ms, 25.0%"));
}

TEST_CASE("names stay text in a drawing, also of a graph with a cycle") {
    const std::string name = "</script><!--\xff\x1b";
    TestGraph graph;
    graph.node(name, {"b"}, {name}, {{name, name}});
    graph.node("Relu", {name}, {"b"});
    const Outlined net(graph.output(name).bytes());
    for (const std::string& drawing : {to_dot(net.outline), to_html(net.outline, {.title = name})}) {
        CHECK(occurrences(drawing, "</script>") == occurrences(drawing, "<script>"));
        CHECK(occurrences(drawing, "<!--") == 0);
        CHECK(drawing.find_first_of("\xff\x1b") == std::string::npos);
        CHECK_THAT(drawing, ContainsSubstring("\\\\xff"));
    }
}

TEST_CASE("a long chain needs no deep stack, and its far wires are cut") {
    constexpr size_t length = 20'000;
    TestGraph graph;
    std::string last = graph.declare("x", DataType::Float, Shape{1});
    for (size_t i = 0; i < length; ++i) {
        last = graph.add("Add", {last, "x"});
    }
    const Outlined net(graph.output(last).bytes());
    CHECK(occurrences(to_dot(net.outline), "dashed") > length - 200);
}

}  // namespace inspect_test
