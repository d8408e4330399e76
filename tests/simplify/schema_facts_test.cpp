// Rewrites trust what a schema says of its operator, so each claim is held against what the operator computes.
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test::schema_facts {
namespace {

/// The operators that a file can name, and that have two inputs.
std::vector<const Schema*> binary_operators() {
    detail::OpRegistry registry;
    detail::Operators<detail::DefaultOps>::add_definitions(registry);
    std::vector<const Schema*> schemas;
    for (const detail::RegisteredOp& op : registry.ops()) {
        if (op.definition->schema->domain.empty() && op.definition->inputs.size() == 2) {
            schemas.push_back(op.definition->schema);
        }
    }
    return schemas;
}

Tensor operand(const Schema& schema, const std::vector<double>& numbers) {
    const bool is_logic = !schema.types[0].contains(DataType::Int32);
    std::vector<double> elements = numbers;
    for (double& element : elements) {
        element = is_logic ? std::fmod(element, 2) : element;
    }
    return tensor_of(is_logic ? DataType::Bool : DataType::Int32, {4}, elements);
}

Tensor result_of(const Schema& schema, const Tensor& a, const Tensor& b) {
    TestGraph graph;
    graph.output(graph.add(schema.name, {graph.input(a), graph.input(b)}));
    return graph.run({.optimize = false}).value()[0];
}

}  // namespace

TEST_CASE("operators commute, and have the neutral operands, that their schemas say") {
    int claims = 0;
    for (const Schema* schema : binary_operators()) {
        INFO(schema->name);
        const Tensor a = operand(*schema, {2, 3, 4, 7});
        if (schema->commutative) {
            const Tensor b = operand(*schema, {6, 2, 5, 7});
            CHECK(mismatch(result_of(*schema, a, b), result_of(*schema, b, a)) == "");
            ++claims;
        }
        if (schema->neutral >= 0) {
            CHECK(mismatch(result_of(*schema, a, operand(*schema, std::vector<double>(4, schema->neutral))), a) == "");
            ++claims;
        }
    }
    CHECK(claims >= 17);
}

TEST_CASE("two transposes cancel around any function of each element, and around nothing else") {
    for (const auto& [op, nodes_left] : {std::pair{"Selu", 1U}, {"Sin", 1U}, {"Softmax", 3U}}) {
        INFO(op);
        TestGraph graph;
        const std::string x = graph.input(random_tensor({2, 3}, 1));
        const std::string bytes =
            graph.output(graph.add("Transpose", {graph.add(op, {graph.add("Transpose", {x})})})).bytes();
        edit::Document document(Model::parse(bytes).value());
        REQUIRE(edit::optimize(document));
        CHECK(document.graph.nodes.size() == nodes_left);
        CHECK(mismatch(Executor<>(document.to_model().value()).run(graph.feeds()).value()[0], graph.run().value()[0]) ==
              "");
    }
}

}  // namespace onnxlite::test::schema_facts
