// The edits of a graph.
#include "support/catch.hpp"
#include "support/documents.hpp"

namespace onnxlite::test {
namespace {

/// One branch captures `a`; the other has an `a` of its own.
edit::Document branching_document() {
    const edit::Attribute captures("then_branch", branch_of({{"Neg", {"a"}, {"t"}}}));
    const edit::Attribute shadows("else_branch", branch_of({{"Abs", {"x"}, {"a"}}, {"Exp", {"a"}, {"e"}}}));
    return document_of({float_input({"batch", 2}), {"c", DataType::Bool, {}}},
                       {{"Relu", {"x"}, {"a"}, {}, "relu"}, {"If", {"c"}, {"y"}, {captures, shadows}}});
}

TEST_CASE("a name is followed into the subgraphs that capture it, and not into those that hide it") {
    edit::Graph graph = branching_document().graph;
    SECTION("rename") {
        graph.rename("a", "b").value();
        graph.rename("x", "image").value();
        CHECK(text_of(graph) == "b=Relu(image) y=If(c){t=Neg(b)}{a=Abs(image) e=Exp(a)}");
        CHECK(graph.inputs[0].name == "image");
    }
    SECTION("remove") {
        graph.remove(graph.node("relu")).value();
        CHECK(text_of(graph) == "y=If(c){t=Neg(x)}{a=Abs(x) e=Exp(a)}");
    }
    SECTION("rewire, past the nodes that compute the new value") {
        graph.nodes.push_back({"Floor", {"a"}, {"p"}});
        graph.nodes.push_back({"Sign", {"p"}, {"q"}});
        graph.rewire("a", "q").value();
        graph.sort().value();
        CHECK(text_of(graph) == "a=Relu(x) p=Floor(a) q=Sign(p) y=If(c){t=Neg(q)}{a=Abs(x) e=Exp(a)}");
    }
    SECTION("index") {
        const edit::Index index(graph);
        CHECK(index.readers("x").size() == 2);
        CHECK(index.readers("a").size() == 1);
        CHECK(edit::Index(graph.nodes[1].attributes[0].graphs[0], &index).producer("a") == graph.node("relu"));
        CHECK(edit::UniqueNames(graph).make("e") == "e_1");
    }
}

TEST_CASE("an output keeps its name") {
    edit::Graph graph = document_of({float_input({2})}, {{"Relu", {"x"}, {"a"}}, {"Neg", {"a"}, {"y"}}}).graph;
    SECTION("when its node goes") {
        graph.remove(graph.producer("y")).value();
        CHECK(text_of(graph) == "a=Relu(x) y=Identity(a)");
    }
    SECTION("when a node is put behind it") {
        graph.nodes.push_back({"Exp", {"y"}, {"z"}});
        graph.rewire("y", "z").value();
        CHECK(text_of(graph) == "a=Relu(x) y_1=Neg(a) z=Exp(y_1) y=Identity(z)");
    }
    SECTION("when its node is replaced") {
        graph.replace(graph.producer("y"), {{"Abs", {"a"}, {"b"}}, {"Sqrt", {"b"}, {"y"}}}).value();
        CHECK(text_of(graph) == "a=Relu(x) b=Abs(a) y=Sqrt(b)");
    }
}

TEST_CASE("an edit that fails says why, and changes nothing") {
    edit::Document document = branching_document();
    edit::Graph& graph = document.graph;
    graph.rename("x", "pixels").value();
    const std::string before = document.to_bytes().value();
    CHECK_THAT(message_of(graph.rename("pixles", "z")), ContainsSubstring("did you mean 'pixels'?"));
    CHECK_THAT(message_of(graph.rename("pixels", "t")), ContainsSubstring("another value has that name"));
    CHECK_THAT(message_of(graph.rewire("a", "b")), ContainsSubstring("no value 'b'"));
    CHECK_THAT(message_of(graph.remove(graph.node("none"))), ContainsSubstring("no such node"));
    CHECK_THAT(message_of(graph.replace(graph.node("relu"), {})), ContainsSubstring("'a' is still read"));
    CHECK_THAT(message_of(graph.remove_output("a")), ContainsSubstring("no output 'a'"));
    CHECK_THAT(message_of(document.set_dimension("bacth", 1)), ContainsSubstring("did you mean 'batch'?"));
    CHECK(document.to_bytes().value() == before);
    graph.nodes[0].inputs = {"y"};
    CHECK_THAT(message_of(graph.sort()), ContainsSubstring("cycle"));
}

TEST_CASE("cleaning up leaves what the outputs need") {
    edit::Graph graph = document_of({float_input({2}), float_input({1}, "w")},
                                    {{"Add", {"x", "w"}, {"a"}}, {"Relu", {"a"}, {"b"}}, {"Neg", {"b"}, {"y"}}},
                                    {{"w", floats({1}, {1})}})
                            .graph;
    graph.add_input(float_input({2}, "a")).value();
    graph.add_output("b").value();
    graph.remove_output("y").value();
    graph.clean_up();
    CHECK(text_of(graph) == "b=Relu(a)");
    CHECK(graph.initializers.empty());
    CHECK(graph.value_info.empty());
    CHECK(graph.inputs.size() == 2);
}

TEST_CASE("changing a fixed size forgets the sizes that followed from it") {
    edit::Document document = document_of({float_input({"batch", 2})}, {{"Relu", {"x"}, {"y"}}});
    document.graph.outputs = {float_input({"batch", 2}, "y")};
    document.set_dimension("batch", 4).value();
    CHECK(type_text(document.graph, "y") == "float[4,2]");
    document.set_input_shape("x", {"n", 2}).value();
    CHECK(type_text(document.graph, "y") == "float[?,?]");
}

TEST_CASE("a long chain in reverse is sorted without recursion") {
    constexpr int count = 30'000;
    edit::Graph graph{.outputs = {{"0"}}};
    for (int i = 0; i < count; ++i) {
        graph.nodes.push_back({"Relu", {std::to_string(i + 1)}, {std::to_string(i)}});
    }
    graph.sort().value();
    CHECK(graph.nodes.back().output() == "0");
}

}  // namespace
}  // namespace onnxlite::test
