// Attributes that an operator lacks in the imported opset, as a load, the checker and convert see them.
#include "support/catch.hpp"
#include "support/documents.hpp"

namespace onnxlite::test {
namespace {

TEST_CASE("an attribute that the opset lacks is refused, with the nearest") {
    const Tensor x = floats({1, 1, 2}, {1, 2});
    const std::pair<OpCase, std::string> cases[] = {
        {{"Conv", {x, x}, {{"dilation", {2}}}}, "no attribute 'dilation'; did you mean 'dilations'?"},
        {{"MaxPool", {x}, {{"kernel_shap", {1}}}}, "did you mean 'kernel_shape'?"},
        {{"Softmax", {x}, {{"dim", 1}}}, "no attribute 'dim'; it has axis"},
        {{"ReduceMean", {x}, {{"axes", {2}}}, {}, 18}, "'axes' in opset 18; it ended with opset 17"},
        {{"ReduceSum", {x}, {{"axes", {2}}}, {}, 13}, "'axes' in opset 13; it ended with opset 12"},
        {{"MaxPool", {x}, {{"kernel_shape", {1}}, {"ceil_mode", 1}}, {}, 9}, "it came with opset 10"},
        {{"Relu", {x}, {{"consumed_inputs", {0}}}, {}, 6}, "'consumed_inputs'"},
        {{"MeanVarianceNormalization", {x}, {{"axes", {2}}}, {}, 8}, "it came with opset 9"},
        {{"MeanVarianceNormalization", {x}, {{"across_channels", 1}}, {}, 9}, "it ended with opset 8"},
        {{"LayerNormalization", {x, floats({2}, {1, 1})}, {{"epsilom", 1.0}}}, "did you mean 'epsilon'?"},
        {{"ai.onnx.ml.Binarizer", {x}, {{"treshold", 1.0}}}, "did you mean 'threshold'?"},
        {{"com.microsoft.QuantizeLinear", {x, scalar(1)}, {{"axes", 1}}}, "did you mean 'axis'?"},
    };
    for (const auto& [test, words] : cases) {
        CAPTURE(test.op, refusal_of(test));
        CHECK(contains(refusal_of(test), words));
        const std::string bytes = graph_of(test).bytes();
        const Model model = Model::parse(bytes).value();
        const CheckReport report = check_model(model).value();
        CHECK(report.findings.at(0).severity == MessageLevel::Error);
        CHECK(report.findings.at(0).code == "unknown-attribute");
        if (!contains(test.op, ".")) {
            edit::Document document(model);
            CHECK(contains(message_of(edit::convert_opset(document, 20)), words));
        }
    }
    CHECK(contains(refusal_of({"Elu", {x}, {{"alpha", 1.0}, {"alpha", 2.0}}}), "alpha twice"));
}

TEST_CASE("attributes that mean nothing, or that have one meaning, pass") {
    const Tensor x = floats({2}, {-1, 2});
    const OpCase cases[] = {
        {"Relu", {x}, {{"__origin", "layer 1"}}, {floats({2}, {0, 2})}},
        {"Relu", {x}, {{"consumed_inputs", {0}}}, {floats({2}, {0, 2})}, 5},
        {"Constant", {}, {{"value_int", 3}, {"note", "three"}}, {tensor<int64_t>({}, {3})}, 9},
        {"ThresholdedRelu", {x}, {{"alpha", 3.0}}, {floats({2}, {0, 0})}, 8},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("an unknown attribute is refused in a subgraph, in a function and in its call") {
    const auto load = [](const edit::Document& document) {
        return message_of(Executor<>::create(document.to_model().value()));
    };
    const edit::Graph branch = branch_of({{"Elu", {"x"}, {"inner"}, {{"alfa", 2.0F}}}});
    CHECK(contains(load(document_of({float_input({2}), {"c", DataType::Bool, {}}},
                                    {{"If", {"c"}, {"y"}, {{"then_branch", branch}, {"else_branch", branch}}}})),
                   "no attribute 'alfa'"));

    const auto call = [&](const char* given, const char* inner) {
        edit::Document document = document_of({float_input({2})}, {{"Unit", {"x"}, {"y"}, {{given, 2.0F}}}});
        document.graph.nodes[0].domain = "test";
        edit::Attribute reference(inner, AttributeType::Float);
        reference.ref_attr_name = "slope";
        const edit::Graph body{
            .nodes = {{"Elu", {"in"}, {"out"}, {reference}}}, .inputs = {{"in"}}, .outputs = {{"out"}}};
        document.functions.push_back({"Unit", "test", body, {{"", 21}}, {{"slope", 1.0F}}});
        return load(document);
    };
    CHECK(call("slope", "alpha") == "no error");
    CHECK(call("comment", "alpha") == "no error");
    CHECK(contains(call("slope", "alphas"), "did you mean 'alpha'?"));
    CHECK(contains(call("slop", "alpha"), "did you mean 'slope'?"));
}

}  // namespace
}  // namespace onnxlite::test
