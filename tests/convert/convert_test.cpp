// Converting between opsets. conversions_test.py sweeps ONNX's own cases; these are the forms that those lack.
#include "support/catch.hpp"
#include "support/models.hpp"

namespace convert_test {

using namespace onnxlite;
using test::Names;
using test::OpCase;
using test::TestGraph;

Tensor noise(const Shape& shape) {
    std::vector<float> elements(static_cast<size_t>(shape.count()));
    for (size_t index = 0; index < elements.size(); ++index) {
        elements[index] = static_cast<float>(index * 37 % 23) / 8 - 1;
    }
    return Tensor::copy_of({elements, shape}).value();
}

template <class T = int64_t>
Tensor list(const std::vector<T>& elements) {
    return Tensor::copy_of({elements, {elements.size()}}).value();
}

template <class T>
Tensor scalar(T element) {
    return Tensor::copy_of({&element, {}}).value();
}

Names operators_of(const edit::Graph& graph) {
    Names names;
    for (const edit::Node& node : graph.nodes) {
        names.push_back(node.op_type);
    }
    return names;
}

/// The first input has a fixed shape, and the others are initializers.
TestGraph graph_with_constants(const OpCase& node) {
    TestGraph graph(node.opset);
    Names inputs{graph.input(node.inputs[0])};
    for (size_t index = 1; index < node.inputs.size(); ++index) {
        inputs.push_back(node.inputs[index].type() == DataType::Undefined ? "" : graph.constant(node.inputs[index]));
    }
    graph.node(node.op, inputs, node.op == "TopK" ? Names{"y", "places"} : Names{"y"}, node.attributes);
    return graph.output("y");
}

void check_same_outputs(const Model& source, const edit::Document& converted, const TestGraph& graph) {
    const CompareOptions options{.tolerance = {1e-5, 1e-6}, .executor = {.optimize = false}};
    const Comparison comparison = compare_models(converted.to_model().value(), source, graph.feeds(), options).value();
    CHECK(comparison.first_difference.value_or(ComparedValue()).name.empty());
}

TEST_CASE("a converted node computes the same") {
    struct Case {
        OpCase node;
        int target;
        Names operators;
    };
    const Tensor x = noise({2, 3, 4});
    const Tensor image = noise({1, 4, 5, 6});
    const Case cases[] = {
        {{"Softmax", {x}, {}, {}, 11}, 13, {"Flatten", "Softmax", "Shape", "Reshape"}},
        {{"Softmax", {x}, {{"axis", 2}}, {}, 11}, 13, {"Softmax"}},
        {{"Softmax", {x}, {{"axis", 1}}, {}, 13}, 9, {"Transpose", "Softmax", "Transpose"}},
        {{"Add", {x, noise({3})}, {{"broadcast", 1}, {"axis", 1}}, {}, 6}, 27, {"Unsqueeze", "Add"}},
        {{"Mul", {x, noise({3, 1})}, {}, {}, 14}, 6, {"Reshape", "Mul"}},
        {{"BatchNormalization",
          {x, noise({3, 4}), noise({3, 4}), noise({3, 4}), noise({3, 4})},
          {{"spatial", 0}, {"epsilon", 2.0}},
          {},
          7},
         9,
         {"Sub", "Add", "Sqrt", "Div", "Mul", "Add"}},
        {{"Upsample", {image}, {{"scales", std::vector{1.F, 1.F, 1.5F, 2.F}}}, {}, 7}, 18, {"Resize"}},
        {{"Resize", {image, list<float>({1, 1, 0.6F, 1.5F})}, {}, {}, 10}, 13, {"Min", "Resize", "Max", "Resize"}},
        {{"Resize", {image, {}, {}, list({1, 4, 15, 12})}, {}, {}, 19}, 7, {"Upsample"}},
        {{"Resize",
          {image, list<float>({}), list<float>({1, 1, 0.6F, 1.5F})},
          {{"coordinate_transformation_mode", "tf_half_pixel_for_nn"}},
          {},
          11},
         13,
         {"Resize"}},
        {{"Resize",
          {image, {}, list<float>({1, 1, 0.7F, 1.3F})},
          {{"mode", "linear"}, {"coordinate_transformation_mode", "align_corners"}},
          {},
          13},
         19,
         {"Resize"}},
        {{"MeanVarianceNormalization", {image}, {{"across_channels", 1}}, {}, 7}, 9, {"MeanVarianceNormalization"}},
        {{"MeanVarianceNormalization", {x}, {{"normalize_variance", 0}}, {}, 8}, 13, {"ReduceMean", "Sub"}},
        {{"OneHot", {list({-1, 1, -3}), scalar<int64_t>(3), list<float>({0, 1})}, {}, {}, 9}, 11, {}},
        {{"OneHot", {list<int8_t>({-1, 1}), scalar<int64_t>(200), list<float>({0, 1})}, {}, {}, 11}, 9, {}},
        {{"Pad", {x, list({1, 2}), scalar(7.F), list({-2})}, {}, {}, 18}, 1, {"Pad"}},
        {{"Clip", {x}, {{"max", 0.5}}, {}, 6}, 13, {"Clip"}},
        {{"Clip", {list({-4, 1, 9}), scalar<int64_t>(0), scalar<int64_t>(5)}, {}, {}, 13},
         11,
         {"Greater", "Where", "Less", "Where"}},
        {{"Slice", {x, list({-1}), list({INT64_MIN}), list({-1}), list({-2})}, {}, {}, 13}, 9, {"Gather"}},
        {{"Slice", {x, list({1}), list({INT64_MAX}), list({-2})}, {}, {}, 13}, 9, {"Slice"}},
        {{"Gather", {x, list({-1, 0})}, {{"axis", -1}}, {}, 13}, 10, {"Gather"}},
        {{"ReduceMean", {x, list({-1})}, {}, {}, 18}, 7, {"ReduceMean"}},
        {{"Unsqueeze", {x, list({-1, 0})}, {}, {}, 21}, 9, {"Unsqueeze"}},
        {{"Reshape", {x, list({4, -1})}, {{"allowzero", 1}}, {}, 18}, 4, {"Reshape"}},
        {{"TopK", {x, list({2})}, {{"largest", 0}}, {}, 11}, 9, {"Neg", "TopK", "Neg"}},
        {{"GroupNormalization", {image, noise({2}), noise({2})}, {{"num_groups", 2}}, {}, 18}, 21, {}},
        {{"Range", {scalar<int64_t>(9), scalar<int64_t>(1), scalar<int64_t>(-3)}, {}, {}, 11}, 9, {}},
        {{"Range", {scalar<int64_t>(1), scalar<int64_t>(9), scalar<int64_t>(-3)}, {}, {}, 11}, 9, {}},
        {{"Range", {scalar<float>(0), scalar<float>(0.3F), scalar<float>(0.1F)}, {}, {}, 11}, 9, {}},
        {{"Range", {scalar<float>(0), scalar<float>(1), scalar<float>(0.01F)}, {}, {}, 11}, 10, {}},
    };
    for (const Case& test : cases) {
        CAPTURE(&test - cases, test.node.op);
        const TestGraph graph = graph_with_constants(test.node);
        const std::string bytes = graph.bytes();
        const Model model = Model::parse(bytes).value();
        edit::Document document(model);
        edit::convert_opset(document, test.target).value();
        CHECK(document.opset() == test.target);
        CHECK((test.operators.empty() || std::ranges::is_permutation(operators_of(document.graph), test.operators)));
        check_same_outputs(model, document, graph);
        edit::convert_opset(document, 29).value();
        check_same_outputs(model, document, graph);
    }
}

TEST_CASE("what only a run can show is converted exactly") {
    const Tensor empty = noise({0, 3, 2});
    const Tensor heads = noise({1, 2, 3, 4});
    const Tensor flags = test::tensor_of(DataType::Bool, {3, 2}, {1, 0, 1, 1, 0, 1});
    const std::pair<OpCase, int> cases[] = {
        {{"Reshape", {empty, list({0, 0, 5})}, {{"allowzero", 1}}, {}, 14}, 13},
        {{"Reshape", {noise({4, 3, 2}), list({-1, 2, 4})}, {{"allowzero", 1}}, {}, 14}, 9},
        {{"Attention", {heads, heads, heads, noise({3, 1})}, {}, {}, 24}, 23},
        {{"Attention", {heads, heads, heads, flags, heads, heads}, {}, {}, 24}, 18},
        {{"Gather", {heads, list<int32_t>({-1, 0, -3})}, {{"axis", 2}}, {}, 13}, 7},
        {{"ScatterElements", {noise({4}), list({-1, 0}), list<float>({8, 9})}, {}, {}, 13}, 10},
    };
    for (const auto& [node, target] : cases) {
        CAPTURE(node.op, target);
        TestGraph graph(node.opset);
        Names inputs;
        for (const Tensor& value : node.inputs) {
            inputs.push_back(value.type() == DataType::Int64 || node.op == "Attention" ? graph.input(value)
                                                                                       : graph.free_input(value));
        }
        const std::string bytes = graph.output(graph.add(node.op, inputs, node.attributes)).bytes();
        const Model model = Model::parse(bytes).value();
        edit::Document document(model);
        edit::convert_opset(document, target).value();
        check_same_outputs(model, document, graph);
        // The executor takes negative indices and short masks in every opset, so look at what reaches the node.
        for (const edit::Node& converted : document.graph.nodes) {
            if ((converted.is("Gather") || converted.is("Scatter")) && converted.input() == inputs[0]) {
                const Outputs seen = Executor<>(document.to_model().value(), {.outputs = {converted.input(1)}})
                                         .run(graph.feeds())
                                         .value();
                CHECK(number_at(seen[0], 0) == (converted.is("Gather") ? 2 : 3));
            } else if (converted.is("Attention")) {
                const Outputs seen = Executor<>(document.to_model().value(), {.outputs = {converted.input(3)}})
                                         .run(graph.feeds())
                                         .value();
                CHECK(seen[0].shape() == Shape{3, 3});
            }
        }
    }
}

TEST_CASE("every node in the way is named, in subgraphs too, and nothing changes") {
    TestGraph graph(20);
    const std::string x = graph.input(noise({2, 2}));
    TestGraph branch;
    branch.node("Det", {x}, {"inner"});
    graph.node("If", {graph.input(scalar(true))}, {"chosen"},
               {{"then_branch", branch.output("inner")}, {"else_branch", branch}});
    graph.node("Pad", {x, graph.constant(list({1, 1, 1, 1}))}, {"wrapped"}, {{"mode", "wrap"}});
    graph.node("Unsqueeze", {graph.add("Gelu", {x}), graph.input(list({0}))}, {"lifted"});
    const std::string bytes = graph.output("chosen").output("wrapped").output("lifted").bytes();
    edit::Document document(Model::parse(bytes).value());

    const std::string before = document.to_bytes().value();
    std::vector<edit::Obstacle> obstacles;
    CHECK(edit::convert_opset(document, 10, &obstacles).error().code() == ErrorCode::Unsupported);
    Names found;
    for (const edit::Obstacle& obstacle : obstacles) {
        found.push_back(obstacle.node + ": " + obstacle.reason);
    }
    CHECK(found == Names{"inner: the operator needs opset 11", "inner: the operator needs opset 11",
                         "wrapped: mode = wrap needs opset 19",
                         "lifted: its input axes must be a constant before opset 13"});
    CHECK(document.to_bytes().value() == before);
    CHECK(edit::convert_opset(document, 30).error().code() == ErrorCode::InvalidArgument);
}

TEST_CASE("a local function stays unless its nodes change") {
    TestGraph graph(13);
    const std::string x = graph.input(noise({2, 3, 4}));
    const std::string once = graph.add("test.Mean", {x}, {{"along", {1}}});
    const std::string bytes = graph.output(graph.add("test.Mean", {once})).bytes();
    edit::Document document(Model::parse(bytes).value());
    edit::Attribute axes("axes", AttributeType::Ints);
    axes.ref_attr_name = "along";
    const edit::Graph body{.nodes = {{"Neg", {"in"}, {"inner"}}, {"ReduceMean", {"inner"}, {"out"}, {axes}}},
                           .inputs = {{"in"}},
                           .outputs = {{"out"}}};
    document.functions.push_back({"Mean", "test", body, {{"", 13}}, {{"along", {2}}}});
    const Model source = document.to_model().value();

    edit::convert_opset(document, 17).value();
    CHECK(document.functions.at(0).opsets[0].version == 17);
    edit::convert_opset(document, 18).value();
    CHECK(document.functions.empty());
    CHECK(operators_of(document.graph) == Names{"Neg", "ReduceMean", "Neg", "ReduceMean"});
    check_same_outputs(source, document, graph);
}

}  // namespace convert_test
