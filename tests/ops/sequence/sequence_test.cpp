// Sequences and optionals, and the layers of sequence models.
#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/values.hpp"

namespace onnxlite::test {
namespace {

Tensor list_of(const std::vector<Tensor>& items) {
    return container_of(DataType::Sequence, items);
}

Tensor position_of(int64_t index) {
    return tensor<int64_t>({}, {index});
}

}  // namespace

TEST_CASE("Sequences and optionals") {
    const Tensor a = floats({2, 1}, {1, 4});
    const Tensor b = floats({2, 2}, {2, 3, 5, 6});
    const Tensor whole = floats({2, 3}, {1, 2, 3, 4, 5, 6});
    const Tensor empty = floats({2, 0}, {});
    const OpCase cases[] = {
        {"SequenceEmpty", {}, {}, {list_of({})}},
        {"SequenceConstruct",
         {string_list({"a"}), string_list({})},
         {},
         {list_of({string_list({"a"}), string_list({})})}},
        {"SequenceInsert", {list_of({}), a}, {}, {list_of({a})}},
        {"SequenceInsert", {list_of({a, a}), b, tensor<int32_t>({}, {-1})}, {}, {list_of({a, b, a})}},
        {"SequenceErase", {list_of({a, b})}, {}, {list_of({a})}},
        {"SequenceErase", {list_of({a, b}), position_of(-2)}, {}, {list_of({b})}},
        {"SequenceAt", {list_of({a, b}), position_of(-1)}, {}, {b}},
        {"SequenceLength", {list_of({})}, {}, {position_of(0)}},
        {"SplitToSequence", {whole, ints({1, 0, 2})}, {{"axis", -1}}, {list_of({a, empty, b})}},
        {"SplitToSequence", {b}, {{"axis", 1}, {"keepdims", 0}}, {list_of({floats({2}, {2, 5}), floats({2}, {3, 6})})}},
        {"SplitToSequence", {ints({1, 2, 3}), position_of(2)}, {}, {list_of({ints({1, 2}), ints({3})})}},
        {"ConcatFromSequence", {list_of({a, empty, b})}, {{"axis", 1}}, {whole}},
        {"ConcatFromSequence", {list_of({a, a})}, {{"axis", -1}, {"new_axis", 1}}, {floats({2, 1, 2}, {1, 1, 4, 4})}},
        {"Optional", {list_of({a})}, {}, {container_of(DataType::Optional, {list_of({a})})}},
        {"OptionalGetElement", {container_of(DataType::Optional, {a})}, {}, {a}},
        {"OptionalHasElement", {container_of(DataType::Optional, {})}, {}, {tensor<bool>({}, {false})}},
        {"OptionalHasElement", {empty}, {}, {tensor<bool>({}, {true})}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
    CHECK(contains(refusal_of({"SequenceAt", {list_of({a}), position_of(1)}}), "position 1 is out of range"));
    CHECK(contains(refusal_of({"SequenceErase", {list_of({})}}), "out of range"));
    CHECK(contains(refusal_of({"SequenceInsert", {list_of({a}), ints({1})}}), "int64 into a sequence of float"));
    CHECK(contains(refusal_of({"SplitToSequence", {whole, ints({1})}}), "add up to 1"));
    CHECK(contains(refusal_of({"ConcatFromSequence", {list_of({a, b})}, {{"axis", 0}}}), "cannot be joined"));
    CHECK(contains(refusal_of({"OptionalGetElement", {container_of(DataType::Optional, {})}}), "empty"));
}

TEST_CASE("SequenceMap takes sequences, tensors and outer values") {
    TestGraph graph;
    const std::string outer = graph.input(scalar(100));
    TestGraph body;
    const std::string item = body.declare("item", DataType::Float);
    body.output(body.add("Add", {body.add("Mul", {item, body.declare("factor", DataType::Float)}), outer}));
    graph.output(graph.add("SequenceMap",
                           {graph.input(list_of({scalar(1), floats({2}, {2, 3})})), graph.input(scalar(2))},
                           {{"body", body}}));
    CHECK(mismatch(graph.run().value()[0], list_of({scalar(102), floats({2}, {104, 106})})) == "");
}

TEST_CASE("A sequence that is read at once is never made") {
    for (const Tensor& split : {Tensor(), position_of(2), ints({1, 3, 1})}) {
        for (const int keepdims : {0, 1}) {
            TestGraph graph;
            const std::string x = graph.input(random_tensor({2, 5}, 1));
            const std::string sizes = split.type() == DataType::Undefined ? "" : graph.constant(split);
            const std::string parts = graph.add("SplitToSequence", {x, sizes}, {{"axis", -1}, {"keepdims", keepdims}});
            const std::string last = graph.add("SequenceAt", {parts, graph.constant(position_of(-1))});
            const std::string pair = graph.add("SequenceConstruct", {last, last});
            graph.output(graph.add("SequenceAt", {parts, graph.constant(position_of(1))}));
            graph.output(graph.add("SequenceAt", {pair, graph.constant(position_of(-2))}));
            graph.output(graph.add("ConcatFromSequence", {pair}, {{"axis", -1}, {"new_axis", keepdims}}));
            CHECK(graph.optimization_mismatch() == "");
            CHECK(std::ranges::none_of(graph.steps(), [](const std::string& op) { return contains(op, "Sequence"); }));
        }
    }
}

TEST_CASE("Layers that carry state") {
    const auto heads = [](const char* rule) {
        return TestAttributes{{"q_num_heads", 2}, {"kv_num_heads", 1}, {"update_rule", rule}};
    };
    const Tensor query = floats({1, 2, 2}, {1, 2, 1, -1});
    const Tensor key = floats({1, 2, 1}, {1, 2});
    const Tensor value = floats({1, 2, 1}, {3, 4});
    const Tensor halves = floats({1, 2, 1}, {0.5, 0.5});
    const Tensor halving = floats({1, 2, 1}, {std::log(0.5), std::log(0.5)});
    const auto state = [](double cell) { return tensor_of(DataType::Float16, {1, 1, 1, 1}, {cell}); };
    const OpCase cases[] = {
        {"CausalConvWithState",
         {floats({1, 1, 1}, {3}), floats({1, 1, 3}, {100, 10, 1}), floats({1}, {0.5}), floats({1, 1, 2}, {1, 2})},
         {},
         {floats({1, 1, 1}, {123.5}), floats({1, 1, 2}, {2, 3})}},
        {"CausalConvWithState",
         {floats({1, 1, 1}, {1}), floats({1, 1, 3}, {5, 5, 1})},
         {{"activation", "silu"}},
         {floats({1, 1, 1}, {0.7310586}), floats({1, 1, 2}, {0, 1})}},
        {"LinearAttention",
         {query, key, value},
         heads("linear"),
         {floats({1, 2, 2}, {3, 6, 11, -11}), floats({1, 1, 1, 1}, {11})}},
        {"LinearAttention",
         {query, key, value, state(2), halving, halves},
         heads("gated_delta"),
         {floats({1, 2, 2}, {2, 4, 3, -3}), state(3)}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
    CHECK(contains(refusal_of({"LinearAttention", {query, key, value}, heads("gated"), {query, query}}), "take decay"));
    CHECK(contains(refusal_of({"LinearAttention", {query, query, value}, heads("linear"), {query, query}}),
                   "its key is [1, 2, 2]"));
}

TEST_CASE("LinearAttention treats blocks of columns as it does single ones") {
    TestGraph graph;
    const auto input = [&](int64_t width, unsigned seed) { return graph.input(random_tensor({2, 3, width}, seed)); };
    Names inputs{input(4, 1), input(4, 2), input(17, 3), "", input(4, 4), input(1, 5)};
    const TestAttributes heads{{"q_num_heads", 1}, {"kv_num_heads", 1}};
    const auto column = [&](const std::string& name) {
        return graph.add("Gather", {name, graph.constant(ints({5}))}, {{"axis", 2}});
    };
    graph.node("LinearAttention", inputs, {"wide", "wide_state"}, heads);
    inputs[2] = column(inputs[2]);
    graph.node("LinearAttention", inputs, {"narrow", "narrow_state"}, heads);
    const Outputs outputs = graph.output(column("wide")).output("narrow").run().value();
    CHECK(mismatch(outputs[0], outputs[1]) == "");
}

TEST_CASE("FlexAttention shares heads and applies its subgraphs") {
    TestGraph negate;
    negate.output(negate.add("Neg", {negate.declare("scores", DataType::Float)}));
    const std::vector inputs{floats({1, 2, 1, 1}, {0, std::log(3)}), floats({1, 1, 2, 1}, {0, 1}),
                             floats({1, 1, 2, 1}, {0, 8})};
    const std::string op = "ai.onnx.preview.FlexAttention";
    CHECK(failure_of({op, inputs, {}, {floats({1, 2, 1, 1}, {4, 6})}}) == "");
    CHECK(failure_of({op, inputs, {{"score_mod", negate}, {"prob_mod", negate}}, {floats({1, 2, 1, 1}, {-4, -2})}}) ==
          "");
}

}  // namespace onnxlite::test
