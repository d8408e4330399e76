// The tools tell nodes apart whatever they are called, and wherever they stand.
#include "support/catch.hpp"
#include "support/functions.hpp"
#include "support/temporary_folder.hpp"

namespace onnxlite::test::identity {
namespace {

/// Every node, in subgraphs and functions too, gets the one name.
Model with_node_names(const std::string& bytes, const std::string& name) {
    edit::Document document(Model::parse(bytes).value());
    std::vector<edit::Graph*> graphs{&document.graph};
    for (edit::Function& function : document.functions) {
        graphs.push_back(&function.body);
    }
    for (size_t next = 0; next < graphs.size(); ++next) {
        for (edit::Node& node : graphs[next]->nodes) {
            node.name = name;
            for (edit::Attribute& attribute : node.attributes) {
                for (edit::Graph& subgraph : attribute.graphs) {
                    graphs.push_back(&subgraph);
                }
            }
        }
    }
    return document.to_model().value();
}

TestGraph one_node(const std::string& op, const Names& inputs, const std::string& output) {
    TestGraph graph;
    graph.node(op, inputs, {output});
    return graph.output(output);
}

/// Each node of a finding with that code, as its path and its position.
Names places_of(const Model& model, std::string_view code) {
    const CheckReport report = check_model(model).value();
    Names places;
    for (const Finding& finding : report.findings) {
        for (const NodePlace& node : finding.code == code ? finding.nodes : std::vector<NodePlace>()) {
            places.push_back(node.path.substr(node.path.rfind('.') + 1) + "#" + std::to_string(node.index));
        }
    }
    return places;
}

/// The first output of the node to which each step with multiply-adds is due.
Names layers_in_profile(const Model& model, const std::vector<NamedTensor>& inputs) {
    Executor<> executor(model, {.profile = true});
    executor.run(inputs).value();
    const Outline outline = outline_of(model).value();
    Names layers;
    for (const StepProfile& step : executor.profile()) {
        const auto node = std::ranges::find(outline.nodes, step.node_offset, &Outline::Node::offset);
        REQUIRE(node != outline.nodes.end());
        if (step.multiply_adds > 0) {
            layers.emplace_back(outline.values[static_cast<size_t>(node->outputs[0])].name);
        }
    }
    return layers;
}

constexpr const char* useless_names[] = {"", "same"};

}  // namespace

TEST_CASE("the checker blames the right one of nodes that messages describe alike") {
    TestGraph graph;
    graph.declare("x", DataType::Float, Shape{2, 3});
    graph.declare("square", DataType::Float, Shape{3, 3});
    const TestGraph good = one_node("MatMul", {"x", "square"}, "good");
    const TestGraph bad = one_node("MatMul", {"x", "x"}, "bad");
    TestGraph branches = graph;
    branches.node("MatMul", {"x", "square"}, {"first"});
    branches.node("If", {branches.declare("c", DataType::Bool, Shape{})}, {"y"},
                  {{"then_branch", good}, {"else_branch", bad}});
    branches.output("first").output("y");

    TestGraph calls = graph;
    calls.node("MatMul", {"x", "square"}, {"first"});
    calls.node("test.Square", {"first"}, {"y"});
    const std::string square = local_function("Square", one_node("MatMul", {"a", "a"}, "b"), "b");

    // Only computing the constants shows this one.
    TestGraph lookups;
    const std::string table = lookups.constant(random_tensor({300, 3}, 1));
    lookups.node("Add", {"fine", "wrong"}, {"y"});
    lookups.node("Gather", {table, lookups.constant(tensor_of(DataType::Int32, {30}, std::vector(30, 7.0)))}, {"fine"});
    lookups.node("Gather", {table, lookups.constant(tensor_of(DataType::Int32, {30}, std::vector(30, 777.0)))},
                 {"wrong"});

    for (const char* name : useless_names) {
        INFO(name);
        CHECK(places_of(with_node_names(branches.bytes(), name), "fails-when-run") == Names{"else_branch#0"});
        CHECK(places_of(with_node_names(calls.output("y").bytes() + square, name), "shape-mismatch") ==
              Names{"Square#0"});
        CHECK(places_of(with_node_names(lookups.output("y").bytes(), name), "load-failed") == Names{"#2"});
    }
}

TEST_CASE("the profile names the nodes of a file, though the executor keeps a copy of it without the weights") {
    TestGraph graph;
    const std::string x = graph.input(random_tensor({8, 64}, 1));
    graph.node("Constant", {}, {"w"}, {{"value", random_tensor({64, 64}, 2)}});
    graph.node("MatMul", {x, "w"}, {"first"});
    graph.node("MatMul", {"first", graph.constant(random_tensor({64, 64}, 3))}, {"y"});
    const TemporaryFolder folder;
    folder.write("m", graph.output("y").bytes());
    CHECK(layers_in_profile(Model::open(folder.path("m")).value(), graph.feeds()) == Names{"first", "y"});
}

TEST_CASE("the profile and the workload charge the layers of an unsorted graph, through fusion and functions") {
    TestGraph graph;
    const std::string x = graph.input(random_tensor({1, 8, 8, 8}, 1));
    graph.node("test.Square", {"pooled"}, {"y"});
    graph.node("Relu", {"sum"}, {"active"});
    graph.node("Add", {"wide", "narrow"}, {"sum"});
    graph.node("Conv", {x, graph.constant(random_tensor({8, 8, 3, 3}, 2))}, {"wide"}, {{"pads", {1, 1, 1, 1}}});
    graph.node("Conv", {x, graph.constant(random_tensor({8, 8, 1, 1}, 3))}, {"narrow"});
    graph.node("ReduceMax", {"active", graph.constant(ints({0, 1}))}, {"pooled"}, {{"keepdims", 0}});
    const std::string bytes =
        graph.output("y").bytes() + local_function("Square", one_node("MatMul", {"a", "a"}, "product"), "product");

    for (const char* name : useless_names) {
        INFO(name);
        const Model model = with_node_names(bytes, name);
        Names layers = layers_in_profile(model, graph.feeds());
        std::ranges::sort(layers);
        CHECK(layers == Names{"narrow", "product", "wide"});
        CHECK(count_workload(outline_of(model).value())->node_multiply_adds ==
              std::vector<double>{512, 0, 0, 9 * 4096, 4096, 0, 0});
    }
}

TEST_CASE("a comparison finds the node that differs, though the two files order their nodes differently") {
    const auto model_with = [](const char* op, bool is_sorted) {
        TestGraph graph;
        graph.declare("x", DataType::Float, Shape{2});
        for (const bool is_first : {is_sorted, !is_sorted}) {
            graph.node(is_first ? "test.Twice" : op, {is_first ? "x" : "doubled"}, {is_first ? "doubled" : "y"});
        }
        return graph.output("y").bytes() + local_function("Twice", one_node("Add", {"a", "a"}, "b"), "b");
    };
    const Tensor x = floats({2}, {1, -2});
    const std::vector<NamedTensor> inputs{{"x", x}};
    for (const char* name : useless_names) {
        const Comparison comparison = compare_models(with_node_names(model_with("Abs", false), name),
                                                     with_node_names(model_with("Neg", true), name), inputs)
                                          .value();
        REQUIRE(comparison.first_difference);
        CHECK(comparison.first_difference->op_type == "Neg");
    }
}

}  // namespace onnxlite::test::identity
