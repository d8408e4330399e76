// Inference over a document, and extraction.
#include "support/catch.hpp"
#include "support/documents.hpp"

namespace onnxlite::test {
namespace {

edit::Node unknown_node(const std::string& input, const std::string& output) {
    return {.op_type = "Mystery", .inputs = {input}, .outputs = {output}, .domain = "test"};
}

TEST_CASE("dimensions keep their names through shape arithmetic") {
    edit::Document document = document_of({float_input({"batch", "length", 6})},
                                          {{"Expand", {"one", "swapped"}, {"y"}},
                                           {"Shape", {"x"}, {"sizes"}},
                                           {"Gather", {"sizes", "order"}, {"swapped"}},
                                           {"NonZero", {"x"}, {"found"}},
                                           {"Neg", {"found"}, {"unused"}}},
                                          {{"order", ints({1, 0})}, {"one", scalar(1)}});
    const edit::InferenceReport report = edit::infer_shapes(document).value();
    CHECK(type_text(document.graph, "y") == "float[length,batch]");
    CHECK(type_text(document.graph, "found") == "int64[3,unk__0]");
    CHECK(type_text(document.graph, "unused") == "int64[3,unk__0]");
    CHECK(report.ranked_count == 5);
    CHECK(report.fixed_count == 2);
}

TEST_CASE("a Reshape keeps the names of sizes, and a recurrent layer knows its rank") {
    edit::Document document =
        document_of({float_input({"batch", "length", 6}), {"any", DataType::Float}},
                    {{"Reshape", {"x", "target"}, {"y"}},
                     {"Shape", {"x"}, {"sizes"}},
                     {"Gather", {"sizes", "order"}, {"swapped"}},
                     {"Reshape", {"x", "swapped"}, {"z"}},
                     {"RNN", {"any", "w", "w"}, {"", "state"}}},
                    {{"target", ints({0, 2, -1, 3})}, {"order", ints({1, 0, 2})}, {"w", random_tensor({1, 2, 2}, 1)}});
    edit::infer_shapes(document).value();
    CHECK(type_text(document.graph, "y") == "float[batch,2,length,3]");
    CHECK(type_text(document.graph, "z") == "float[length,batch,6]");
    CHECK(type_text(document.graph, "state") == "float[1,unk__0,2]");
}

TEST_CASE("a branch that cannot run on these shapes is left as it is") {
    const edit::Graph misfit = branch_of({{"Identity", {"x"}, {"copy"}}, {"Add", {"copy", "w"}, {"sum"}}});
    edit::Document document = document_of(
        {float_input({2}), {"c", DataType::Bool, {}}},
        {{"If", {"c"}, {"y"}, {{"then_branch", misfit}, {"else_branch", branch_of({{"Neg", {"x"}, {"negated"}}})}}}},
        {{"w", random_tensor({3}, 1)}});
    edit::optimize(document).value();
    CHECK(edit::infer_shapes(document)->faults.empty());
    CHECK(type_text(document.graph, "y") == "float[2]");
    CHECK(text_of(document.graph.nodes[0].attributes[0].graphs[0]) == text_of(misfit));
    CHECK(document.graph.nodes[0].attributes[0].graphs[0].value_info.empty());
}

TEST_CASE("inference goes on past an unknown operator") {
    edit::Document document = document_of(
        {float_input({2})},
        {unknown_node("x", "a"), {"Transpose", {"a"}, {"y"}}, unknown_node("x", "b"), {"Neg", {"x"}, {"c"}}});
    document.graph.value_info = {float_input({"n", 5}, "a")};
    const edit::InferenceReport report = edit::infer_shapes(document).value();
    CHECK(type_text(document.graph, "y") == "float[5,n]");
    CHECK(type_text(document.graph, "b") == "undefined");
    CHECK(type_text(document.graph, "c") == "float[2]");
    REQUIRE(report.faults.size() == 1);
    CHECK(report.faults[0].code() == ErrorCode::UnsupportedOperator);
    CHECK_THAT(message_of(edit::extract(document, {}, {"b"})), ContainsSubstring("cannot cut at 'b'"));
}

TEST_CASE("stale declarations are corrected, and a node that does not fit is reported") {
    edit::Document document = document_of({float_input({"n", 4})}, {{"Relu", {"x"}, {"a"}}, {"Add", {"a", "w"}, {"y"}}},
                                          {{"w", random_tensor({4}, 1)}});
    document.graph.value_info = {float_input({1, 3}, "a")};
    CHECK(edit::infer_shapes(document)->faults.empty());
    CHECK(type_text(document.graph, "a") == "float[n,4]");
    document.set_input_shape("x", {2, 5}).value();
    CHECK(edit::infer_shapes(document)->faults.at(0).code() == ErrorCode::ShapeMismatch);
}

TEST_CASE("inference enters loops and calls") {
    const edit::Graph body{
        .nodes = {{"Concat", {"grown", "x"}, {"next"}, {{"axis", 0}}}, {"Flip", {"x"}, {"flipped"}, {}, "", "test"}},
        .inputs = {{"turn"}, {"go"}, {"grown"}},
        .outputs = {{"go"}, {"next"}, {"flipped"}}};
    edit::Document document =
        document_of({float_input({2, 5})}, {{"Loop", {"turns", "", "x"}, {"y", "all"}, {{"body", body}}}},
                    {{"turns", tensor<int64_t>({}, {4})}});
    document.functions = {
        {"Flip", "test", {.nodes = {{"Transpose", {"p"}, {"q"}}}, .inputs = {{"p"}}, .outputs = {{"q"}}}, {{"", 21}}}};
    edit::infer_shapes(document).value();
    edit::Graph& inner = document.graph.nodes[0].attributes[0].graphs[0];
    CHECK(type_text(inner, "flipped") == "float[5,2]");
    CHECK_THAT(type_text(inner, "grown"), Catch::Matchers::Matches(R"(float\[unk__\d+,5\])"));
    CHECK(type_text(document.graph, "all") == "float[4,5,2]");
}

TEST_CASE("extraction keeps what lies between the values") {
    edit::Document document = document_of({float_input({"n", 4}), float_input({1}, "gain"), float_input({1}, "unread")},
                                          {{"Mul", {"right", "gain"}, {"scaled"}},
                                           {"Split", {"x"}, {"left", "right"}, {{"axis", 1}, {"num_outputs", 2}}},
                                           {"Add", {"left", "scaled"}, {"sum"}},
                                           {"Add", {"sum", "w"}, {"y"}}},
                                          {{"w", scalar(1)}});
    CHECK_THAT(message_of(edit::extract(document, {"rihgt"}, {})), ContainsSubstring("did you mean 'right'?"));
    SECTION("with the inputs that it still needs") {
        edit::extract(document, {"right"}, {"scaled"}).value();
        CHECK(text_of(document.graph) == "scaled=Mul(right,gain)");
        CHECK(document.graph.inputs.size() == 2);
        CHECK(type_text(document.graph, "right") == "float[n,2]");
        CHECK(document.graph.initializers.empty());
    }
    SECTION("when it cuts one output of a node") {
        edit::extract(document, {"right"}, {"sum"}).value();
        CHECK(text_of(document.graph) == "scaled=Mul(right,gain) left,right_1=Split(x) sum=Add(left,scaled)");
        CHECK(run_document(document)[0].shape() == Shape{3, 2});
    }
}

}  // namespace
}  // namespace onnxlite::test
