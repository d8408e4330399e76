// Each rule of optimize, where it applies and where it must not: the operators that are left, and the same results.
#include "support/catch.hpp"
#include "support/documents.hpp"

namespace onnxlite::test {
namespace {

struct Simplification {
    std::string what;
    std::vector<edit::Dimension> shape;  ///< Of the input x.
    std::vector<edit::Node> nodes;
    std::string left;
    Names outputs = {"y"};
};

/// Every case may read these; those that it does not go away.
std::vector<edit::Initializer> stock_of_constants() {
    return {{"zero", scalar(0)},
            {"one", scalar(1)},
            {"ones", floats({2, 1}, {1, 1})},
            {"four", random_tensor({4}, 1, 1, 2)},
            {"other_four", random_tensor({4}, 2, 1, 2)},
            {"by_channel", random_tensor({4, 1, 1}, 3, 1, 2)},
            {"filter", random_tensor({4, 2, 3, 3}, 4)},
            {"matrix", random_tensor({4, 4}, 5)},
            {"same_matrix", random_tensor({4, 4}, 5)},
            {"codes", random_tensor({4}, 6, 0, 9, DataType::Int8)},
            {"i0", ints({0})},
            {"i1", ints({1})},
            {"minus1", ints({-1})},
            {"end", ints({INT64_MAX})},
            {"before_start", ints({INT64_MIN})},
            {"huge", ints({100'000, 4})},
            {"margin", ints({0, 0, 1, 2, 0, 0, 0, 1})},
            {"shift", ints({1, -1})}};
}

void check_simplifications(const std::vector<Simplification>& cases) {
    for (const Simplification& test : cases) {
        const edit::Document before =
            document_of({float_input(test.shape)}, test.nodes, stock_of_constants(), test.outputs);
        edit::Document after = before;
        edit::optimize(after).value();
        std::string left;
        for (const edit::Node& node : after.graph.nodes) {
            left += (left.empty() ? "" : " ") + node.op_type;
        }
        INFO(test.what << ": " << text_of(after.graph));
        CHECK(left == test.left);
        const Outputs expected = run_document(before);
        const Outputs actual = run_document(after);
        for (size_t i = 0; i < test.outputs.size(); ++i) {
            CHECK(after.graph.outputs[i].name == test.outputs[i]);
            CHECK(mismatch(actual[i], expected[i], 1e-4, 1e-4) == "");
        }
    }
}

edit::Node relu_to_y(const std::string& input) {
    return {"Relu", {input}, {"y"}};
}

edit::Node normalization_to_y(const std::string& input) {
    return {"BatchNormalization", {input, "four", "other_four", "other_four", "four"}, {"y"}};
}

// clang-format off
TEST_CASE("ONNX Runtime's operators become standard ones, in subgraphs too, or else stay") {
    const auto own = [](edit::Node node) {
        node.domain = "com.microsoft";
        return node;
    };
    check_simplifications({
        {"in the model's opset", {2, 4}, {own({"QuickGelu", {"x"}, {"y"}, {{"alpha", 1.0F}}})}, "Sigmoid Mul"},
        {"by way of a retired one",
         {2, 4},
         {own({"FusedGemm", {"x", "matrix"}, {"y"}, {{"activation", "ScaledTanh"}, {"activation_alpha", 2.0F}}})},
         "Gemm Tanh Mul"},
        {"newer than the opset", {2, 4}, {{"Swish", {"x"}, {"y"}}}, "Sigmoid Mul"},
        {"with no standard form", {4, 4}, {own({"Inverse", {"x"}, {"y"}})}, "Inverse"},
    });

    edit::Document old = document_of({float_input({2, 3, 2, 2})}, {{"MeanVarianceNormalization", {"x"}, {"y"}, {{"across_channels", 1}}}});
    old.set_opset("", 7);
    const Outputs expected = run_document(old);
    edit::optimize(old).value();
    CHECK(old.graph.nodes.at(0).is("ReduceMean"));
    CHECK(mismatch(run_document(old)[0], expected[0]) == "");

    edit::Graph branch = branch_of({own({"Gelu", {"x"}, {"inner"}})});
    edit::Document document = document_of({float_input({2}), {"c", DataType::Bool, {}}},
                                          {{"If", {"c"}, {"y"}, {{"then_branch", branch}, {"else_branch", branch}}}});
    document.set_opset("com.microsoft", 1);
    edit::optimize(document).value();
    CHECK(document.graph.nodes.at(0).attribute("else_branch")->graphs.at(0).nodes.at(0).is("Gelu"));
    CHECK(document.opset("com.microsoft") == 0);
}

TEST_CASE("folding") {
    check_simplifications({
        {"by a kernel", {4}, {{"Exp", {"matrix"}, {"a"}}, {"Mul", {"x", "a"}, {"y"}}}, "Mul"},
        {"the same result twice", {4},
         {{"Exp", {"four"}, {"a"}}, {"Sin", {"a"}, {"b"}}, {"Exp", {"four"}, {"c"}}, {"Sum", {"x", "b", "c"}, {"y"}}}, "Sum"},
        {"a Constant", {4}, {{"Constant", {}, {"a"}, {{"value_float", 2.0}}}, {"Mul", {"x", "a"}, {"y"}}}, "Mul"},
        {"an output", {2, 4}, {{"Shape", {"x"}, {"y"}}}, "Constant"},
        {"not a free size", {"n", 4}, {{"Shape", {"x"}, {"y"}}}, "Shape"},
        {"not into a large tensor", {4}, {{"Expand", {"four", "huge"}, {"a"}}, {"Mul", {"x", "a"}, {"y"}}}, "Expand Mul"},
        {"not quantised weights", {4}, {{"DequantizeLinear", {"codes", "one"}, {"a"}}, {"Mul", {"x", "a"}, {"y"}}},
         "DequantizeLinear Mul"},
        {"a computed target", {"n", 2, 2},
         {{"Shape", {"x"}, {"n"}, {{"end", 1}}}, {"Concat", {"n", "minus1"}, {"target"}, {{"axis", 0}}},
          {"Reshape", {"x", "target"}, {"y"}}}, "Reshape"},
        {"a decided If", {2, 4},
         {{"Size", {"x"}, {"size"}}, {"Greater", {"size", "i1"}, {"c"}},
          {"If", {"c"}, {"y"}, {{"then_branch", branch_of({{"Neg", {"x"}, {"r"}}})},
                                {"else_branch", branch_of({{"Abs", {"x"}, {"r"}}})}}}}, "Neg"},
    });
}

TEST_CASE("nodes without an effect") {
    check_simplifications({
        {"copies", {"n", 4},
         {{"Dropout", {"x"}, {"a"}}, {"Cast", {"a"}, {"b"}, {{"to", DataType::Float}}}, {"Relu", {"b"}, {"c"}},
          {"Slice", {"c", "i0", "end"}, {"d"}}, {"Identity", {"d"}, {"y"}}}, "Relu"},
        {"from an input to an output", {4}, {{"Mul", {"x", "one"}, {"a"}}, {"Add", {"zero", "a"}, {"y"}}}, "Identity"},
        {"two outputs", {4}, {relu_to_y("x"), {"Relu", {"x"}, {"z"}}}, "Relu Identity", {"y", "z"}},
        {"not a broadcast", {4}, {{"Mul", {"x", "ones"}, {"y"}}}, "Mul"},
        {"not a negation", {4}, {{"Sub", {"zero", "x"}, {"y"}}}, "Sub"},
        {"not a reversal", {4}, {{"Slice", {"x", "minus1", "before_start", "i0", "minus1"}, {"y"}}}, "Slice"},
        {"not a shift", {4}, {{"Pad", {"x", "shift"}, {"y"}}}, "Pad"},
        {"a cast there and back", {4},
         {{"Cast", {"x"}, {"a"}, {{"to", DataType::Double}}}, {"CastLike", {"a", "x"}, {"b"}}, relu_to_y("b")}, "Relu"},
        {"not one that rounds", {4},
         {{"Cast", {"x"}, {"a"}, {{"to", DataType::Int64}}}, {"CastLike", {"a", "x"}, {"y"}}}, "Cast Cast"},
        {"the same twice", {4},
         {{"Mul", {"x", "matrix"}, {"a"}}, {"Mul", {"x", "same_matrix"}, {"b"}}, {"Add", {"a", "b"}, {"y"}}}, "Mul Add"},
        {"not with other attributes", {4},
         {{"Elu", {"x"}, {"a"}, {{"alpha", 0.5}}}, {"Elu", {"x"}, {"b"}}, {"Add", {"a", "b"}, {"y"}}}, "Elu Elu Add"},
    });
}

TEST_CASE("moving data") {
    const edit::Node rotate{"Transpose", {"x"}, {"a"}, {{"perm", {1, 2, 0}}}};
    check_simplifications({
        {"transposes that cancel", {2, 3, 4},
         {rotate, {"Relu", {"a"}, {"b"}}, {"Transpose", {"b"}, {"y"}, {{"perm", {2, 0, 1}}}}}, "Relu"},
        {"transposes that do not", {2, 3, 4}, {rotate, {"Transpose", {"a"}, {"y"}, {{"perm", {0, 2, 1}}}}}, "Transpose"},
        {"reshapes", {"n", 1, 4},
         {{"Transpose", {"x"}, {"a"}, {{"perm", {1, 0, 2}}}}, {"Unsqueeze", {"a", "minus1"}, {"y"}}}, "Reshape"},
        {"slices of two axes", {3, 4},
         {{"Slice", {"x", "i1", "end"}, {"a"}}, {"Slice", {"a", "i0", "i1", "minus1"}, {"y"}}}, "Slice"},
        {"not of one axis", {3, 4}, {{"Slice", {"x", "i1", "end"}, {"a"}}, {"Slice", {"a", "i1", "end"}, {"y"}}}, "Slice Slice"},
        {"concatenations", {4},
         {{"Concat", {"x", "four"}, {"a"}, {{"axis", 0}}}, {"Concat", {"x", "a"}, {"y"}, {{"axis", -1}}}}, "Concat"},
    });
}

TEST_CASE("fusing") {
    const edit::Node conv{"Conv", {"x", "filter"}, {"a"}};
    const edit::Node product{"MatMul", {"x", "matrix"}, {"a"}};
    check_simplifications({
        {"Conv", {"n", 2, 6, 6},
         {conv, {"Add", {"by_channel", "a"}, {"b"}}, {"Div", {"b", "by_channel"}, {"c"}}, normalization_to_y("c")}, "Conv"},
        {"ConvTranspose in groups", {1, 4, 3, 3},
         {{"ConvTranspose", {"x", "filter", "four"}, {"a"}, {{"group", 2}}}, normalization_to_y("a")}, "ConvTranspose"},
        {"not along another axis", {1, 2, 6, 6}, {conv, {"Mul", {"a", "four"}, {"y"}}}, "Conv Mul"},
        {"not with a second reader", {1, 2, 6, 6}, {conv, normalization_to_y("a")}, "Conv BatchNormalization", {"y", "a"}},
        {"not with a second equal node", {1, 2, 6, 6},
         {conv, normalization_to_y("a"), {"Conv", {"x", "filter"}, {"z"}}}, "Conv Conv", {"y", "z"}},
        {"Pad", {1, 2, 6, 6}, {{"Pad", {"x", "margin"}, {"a"}}, {"Conv", {"a", "filter"}, {"y"}, {{"pads", {1, 0, 0, 1}}}}}, "Conv"},
        {"not with ones", {1, 2, 6, 6}, {{"Pad", {"x", "margin", "one"}, {"a"}}, {"Conv", {"a", "filter"}, {"y"}}}, "Pad Conv"},
        {"MatMul", {"n", 4}, {product, {"Add", {"four", "a"}, {"b"}}, normalization_to_y("b")}, "Gemm"},
        {"not in batches", {2, 3, 4}, {product, {"Add", {"a", "four"}, {"y"}}}, "MatMul Add"},
        {"not if the bias is larger", {1, 4}, {product, {"Add", {"a", "matrix"}, {"y"}}}, "MatMul Add"},
        {"Transpose", {4, 2}, {{"Transpose", {"x"}, {"a"}}, {"MatMul", {"a", "matrix"}, {"y"}}}, "Gemm"},
    });
}
// clang-format on

TEST_CASE("random and unknown operators stay, each of them") {
    const edit::Node unknown{.op_type = "Mystery", .inputs = {"w"}, .outputs = {"c"}, .domain = "test"};
    edit::Document document = document_of({},
                                          {{"RandomUniformLike", {"w"}, {"a"}},
                                           {"RandomUniformLike", {"w"}, {"b"}},
                                           unknown,
                                           {"Sum", {"a", "b", "c"}, {"y"}}},
                                          {{"w", scalar(1)}});
    const std::string before = text_of(document.graph);
    edit::optimize(document).value();
    CHECK(text_of(document.graph) == before);
}

TEST_CASE("sizes of one name are not taken to be equal, nor declared sizes to be true") {
    edit::Document document =
        document_of({float_input({"n"}), float_input({"n"}, "z")},
                    {{"Relu", {"z"}, {"r"}}, {"Shape", {"r"}, {"s"}}, {"Expand", {"x", "s"}, {"y"}}});
    document.graph.value_info = {float_input({1}, "r")};
    edit::optimize(document).value();
    CHECK(text_of(document.graph) == "r=Relu(z) s=Shape(r) y=Expand(x,s)");
}

TEST_CASE("initializers leave the inputs, and a model that cannot run is left as it was") {
    edit::Document document = document_of({float_input({"n"}), float_input({4}, "four")},
                                          {{"Add", {"x", "four"}, {"y"}}}, stock_of_constants());
    edit::Document misfit = document;
    edit::optimize(document).value();
    CHECK(document.graph.inputs.size() == 1);
    CHECK(document.graph.initializers.size() == 1);
    misfit.set_input_shape("x", {5}).value();
    CHECK(edit::optimize(misfit).error().code() == ErrorCode::ShapeMismatch);
    CHECK(misfit.graph.inputs.size() == 2);
}

}  // namespace
}  // namespace onnxlite::test
