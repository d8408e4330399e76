#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// Two batches of four heads, as exporters write them.
struct SpelledAttention {
    int64_t queries = 7;
    int64_t keys = 11;
    int64_t groups = 4;  ///< The heads of K and V.
    bool scales_operands = false;
    bool flattens_keys = false;
    std::optional<Shape> added = {};
    std::optional<Shape> kept = {};
    double fill = -std::numeric_limits<double>::infinity();
    bool fills_true = false;
    bool guards_nan = false;
    bool shows_weights = false;
    int axis = -1;
    double softcap = 0;

    static constexpr int64_t depth = 10;

    std::string split_heads(TestGraph& graph, int64_t length, int64_t heads, unsigned seed) const {
        const std::string x = graph.input(random_tensor({2, length, heads * depth}, seed, -2, 2));
        std::string split = graph.add("Reshape", {x, graph.constant(ints({2, length, -1, depth}))});
        split = graph.add("Transpose", {split}, {{"perm", {0, 2, 1, 3}}});
        if (heads == 4) {
            return split;
        }
        split = graph.add("Unsqueeze", {split, graph.constant(ints({2}))});
        split = graph.add("Expand", {split, graph.constant(ints({1, 1, 4 / heads, 1, 1}))});
        return graph.add("Reshape", {split, graph.constant(ints({2, 4, length, depth}))});
    }

    std::string scores(TestGraph& graph) const {
        const std::string q = split_heads(graph, queries, 4, 1);
        std::string k = split_heads(graph, keys, groups, 2);
        if (flattens_keys) {
            k = graph.add("Reshape", {k, graph.constant(ints({-1, keys, depth}))});
            k = graph.add("Transpose", {k}, {{"perm", {0, 2, 1}}});
            k = graph.add("Reshape", {k, graph.constant(ints({2, 4, depth, keys}))});
        } else {
            k = graph.add("Transpose", {k}, {{"perm", {0, 1, 3, 2}}});
        }
        const std::string factor = graph.constant(scalar(0.7));
        const std::string root = graph.add("Pow", {graph.constant(scalar(depth)), graph.constant(scalar(0.5))});
        return scales_operands ? graph.add("MatMul", {graph.add("Mul", {q, factor}), graph.add("Mul", {factor, k})})
                               : graph.add("Div", {graph.add("MatMul", {q, k}), root});
    }

    TestGraph graph() const {
        TestGraph graph;
        std::string x = scores(graph);
        if (softcap != 0) {
            const std::string cap = graph.constant(scalar(softcap));
            x = graph.add("Mul", {graph.add("Tanh", {graph.add("Div", {x, cap})}), cap});
        }
        if (kept) {
            const std::string flags = graph.input(random_tensor(*kept, 4, 0, 2, DataType::Bool));
            const std::string filler = graph.constant(scalar(fill));
            x = graph.add("Where", fills_true ? Names{flags, filler, x} : Names{flags, x, filler});
        }
        if (added) {
            x = graph.add("Add", {graph.input(random_tensor(*added, 5)), x});
        }
        x = graph.add("Softmax", {x}, {{"axis", axis}});
        if (shows_weights) {
            graph.output(x);
        }
        if (guards_nan) {
            x = graph.add("Where", {graph.add("IsNaN", {x}), graph.constant(scalar(0)), x});
        }
        x = graph.add("MatMul", {x, split_heads(graph, keys, groups, 3)});
        return graph.output(graph.add("Transpose", {x}, {{"perm", {0, 2, 1, 3}}}));
    }
};

}  // namespace

TEST_CASE("Attention follows the specification") {
    // All scores are equal, so a result is the mean of the values that its query sees.
    const Tensor q = floats({1, 1, 2, 1}, {0, 0});
    const Tensor k = floats({1, 1, 4, 1}, {1, 2, 3, 4});
    const Tensor v = floats({1, 1, 4, 1}, {2, 4, 12, 22});
    const Tensor past = floats({1, 1, 1, 1}, {10});
    const auto y = [](double first, double second) { return floats({1, 1, 2, 1}, {first, second}); };
    const TestAttribute causal{"is_causal", 1};
    const Tensor no;
    const OpCase cases[] = {
        {"Attention", {q, k, v}, {}, {y(10, 10)}},
        {"Attention", {q, k, v}, {causal}, {y(2, 3)}},
        {"Attention", {q, k, v}, {{"left_window_size", 0}, {"right_window_size", 1}}, {y(3, 8)}},
        {"Attention", {q, k, v, tensor<bool>({2, 3}, {true, false, true, false, false, false})}, {}, {y(7, 0)}},
        {"Attention", {q, k, v, floats({2}, {0, std::log(3.0)})}, {}, {y(3.5, 3.5)}},
        {"Attention", {q, k, v, no, no, no, ints({3})}, {causal}, {y(3, 6)}},
        {"Attention", {q, k, v, no, no, no, ints({1})}, {causal}, {y(0, 2)}},
        {"Attention", {q, k, v, no, past, past}, {causal}, {y(6, 16.0 / 3)}},
        {"Attention",
         {q, k, v},
         {causal, {"qk_matmul_output_mode", 3}},
         {y(2, 3), k, v, floats({1, 1, 2, 4}, {1, 0, 0, 0, 0.5, 0.5, 0, 0})}},
        {"Attention", {q, floats({1, 1, 0, 1}, {}), floats({1, 1, 0, 1}, {})}, {}, {y(0, 0)}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
    CHECK(contains(refusal_of({"Attention", {q, k, q}}), "do not fit"));
    CHECK(contains(refusal_of({"Attention", {q, k, v, floats({3, 1}, {0, 0, 0})}}), "attn_mask"));
    CHECK(contains(refusal_of({"Attention", {q, k, v, no, past}}), "together"));
    CHECK(contains(refusal_of({"Attention", {q, k, v, no, no, no, ints({5})}}), "length 5"));
}

TEST_CASE("Tiled attention agrees with the plain one, and with itself on any number of threads") {
    const TestAttributes variants[] = {
        {{"softcap", 1.5}}, {{"is_causal", 1}}, {{"left_window_size", 530}, {"right_window_size", 9}, {"scale", 2.0}}};
    for (const int64_t queries : {1, 3, 53}) {
        for (TestAttributes attributes : variants) {
            CAPTURE(queries);
            attributes.insert(attributes.end(), {{"q_num_heads", 4}, {"kv_num_heads", 2}});
            TestGraph graph;
            const Names inputs{graph.input(random_tensor({1, queries, 4 * 9}, 1, -3, 3)),
                               graph.input(random_tensor({1, 60, 2 * 9}, 2)),
                               graph.input(random_tensor({1, 60, 2 * 21}, 3)),
                               graph.input(random_tensor({queries, 1070}, 4, 0, 2, DataType::Bool)),
                               graph.input(random_tensor({1, 2, 1021, 9}, 5)),
                               graph.input(random_tensor({1, 2, 1021, 21}, 6))};
            graph.output(graph.add("Attention", inputs, attributes)).output("plain").output("scores");
            graph.node("Attention", inputs, {"plain", "", "", "scores"}, attributes);
            const Outputs outputs = graph.run({.threads = 1}).value();
            CHECK(mismatch(outputs[0], outputs[1], 1e-4, 1e-5) == "");
            CHECK(mismatch(graph.run({.threads = 3}).value()[0], outputs[0], 0, 0) == "");
            CHECK(graph.optimization_mismatch() == "");
        }
    }
}

TEST_CASE("Attention is recognised in every spelling") {
    const SpelledAttention spellings[] = {
        {},
        {.queries = 1, .keys = 600, .groups = 2},
        {.queries = 50, .groups = 1, .added = Shape{2, 1, 1, 11}},
        {.scales_operands = true, .flattens_keys = true, .added = Shape{7, 1}},
        {.queries = 1, .added = Shape{5, 11}},
        {.keys = 70, .added = Shape{4, 7, 70}, .kept = Shape{7, 70}, .fill = -3},
        {.kept = Shape{2, 1, 7, 1}, .fills_true = true},
        {.kept = Shape{2, 1, 7, 1}, .guards_nan = true},
        {.scales_operands = true, .added = Shape{7, 11}, .softcap = 2.5},
    };
    for (const SpelledAttention& spelling : spellings) {
        CAPTURE(&spelling - spellings);
        CHECK(spelling.graph().steps() == Names{"FusedAttention"});
        CHECK(spelling.graph().optimization_mismatch() == "");
    }
}

TEST_CASE("What only resembles attention keeps its meaning") {
    for (const SpelledAttention& spelling : {SpelledAttention{.shows_weights = true}, SpelledAttention{.axis = 2}}) {
        CHECK(std::ranges::count(spelling.graph().steps(), "FusedAttention") == 0);
        CHECK(spelling.graph().optimization_mismatch() == "");
    }
}

TEST_CASE("Attention is fused where its batch has two axes, for the mask or throughout") {
    const auto spelled = [](const Shape& mask, bool splits_for_mask, int64_t key_batches = 2) {
        TestGraph graph;
        const auto operand = [&](int64_t batches, int64_t rows, int64_t columns, unsigned seed) {
            const Shape shape = splits_for_mask ? Shape{6, 4, rows, columns} : Shape{batches, 3, 4, rows, columns};
            return graph.input(random_tensor(shape, seed));
        };
        const auto reshaped = [&](const std::string& x, const Tensor& shape) {
            return splits_for_mask ? graph.add("Reshape", {x, graph.constant(shape)}) : x;
        };
        const std::string scores = graph.add("MatMul", {operand(2, 7, 5, 1), operand(key_batches, 5, 19, 2)});
        const std::string masked =
            graph.add("Add", {reshaped(scores, ints({-1, 3, 4, 7, 19})), graph.input(random_tensor(mask, 3))});
        const std::string weights = graph.add("Softmax", {reshaped(masked, ints({-1, 4, 7, 19}))});
        return graph.output(graph.add("MatMul", {weights, operand(2, 19, 6, 4)}));
    };
    const Shape masks[] = {{1, 3, 1, 7, 19}, {2, 1, 1, 1, 19}, {2, 3, 4, 7, 19},
                           {1, 1, 4, 7, 19}, {3, 1, 7, 19},    {7, 19}};
    for (const Shape& mask : masks) {
        for (const bool splits_for_mask : {false, true}) {
            CAPTURE(&mask - masks, splits_for_mask);
            CHECK(std::ranges::count(spelled(mask, splits_for_mask).steps(), "FusedAttention") == 1);
            CHECK(spelled(mask, splits_for_mask).optimization_mismatch() == "");
        }
    }
    CHECK(spelled({7, 19}, false, 1).optimization_mismatch() == "");
}

TEST_CASE("PyTorch's rotary embedding is one step, and what resembles it keeps its meaning") {
    const auto spelled = [](const Shape& table, int64_t second_start, bool is_reversed) {
        TestGraph graph;
        const std::string x =
            graph.add("Transpose", {graph.input(random_tensor({2, 5, 3, 38}, 1))}, {{"perm", {0, 2, 1, 3}}});
        const auto half = [&](int64_t start) {
            return graph.add("Slice", {x, graph.constant(ints({start})), graph.constant(ints({start + 19})),
                                       graph.constant(ints({-1}))});
        };
        const auto apply = [&](const char* op, const std::string& a, const std::string& b) {
            return graph.add(op, is_reversed ? Names{b, a} : Names{a, b});
        };
        const std::string swapped =
            graph.add("Concat", {graph.add("Neg", {half(second_start)}), half(0)}, {{"axis", 3}});
        return graph.output(apply("Add", apply("Mul", x, graph.input(random_tensor(table, 2))),
                                  apply("Mul", swapped, graph.input(random_tensor(table, 3)))));
    };
    const std::pair<TestGraph, bool> cases[] = {
        {spelled({2, 1, 5, 38}, 19, false), true},
        {spelled({5, 38}, 19, true), true},
        {spelled({5, 1}, 19, false), false},
        {spelled({5, 38}, 18, false), false},
    };
    for (const auto& [graph, is_rotation] : cases) {
        CHECK((graph.steps() == Names{"RotateHalves"}) == is_rotation);
        CHECK(graph.optimization_mismatch() == "");
    }
}

TEST_CASE("RotaryEmbedding turns pairs by their positions") {
    // Position 1 is a quarter turn.
    const Tensor x = floats({1, 1, 1, 4}, {1, 2, 3, 4});
    const Tensor cos = floats({2, 2}, {1, 1, 0, 0});
    const Tensor sin = floats({2, 2}, {0, 0, 1, 1});
    const Tensor second = tensor<int64_t>({1, 1}, {1});
    const OpCase cases[] = {
        {"RotaryEmbedding", {x, cos, sin, second}, {}, {floats({1, 1, 1, 4}, {-3, -4, 1, 2})}},
        {"RotaryEmbedding", {x, cos, sin, second}, {{"interleaved", 1}}, {floats({1, 1, 1, 4}, {-2, 1, -4, 3})}},
        {"RotaryEmbedding",
         {floats({1, 1, 6}, {1, 2, 3, 4, 5, 6}), floats({1, 1, 1}, {0}), floats({1, 1, 1}, {1})},
         {{"num_heads", 2}, {"rotary_embedding_dim", 2}},
         {floats({1, 1, 6}, {-2, 1, 3, -5, 4, 6})}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
    CHECK(contains(refusal_of({"RotaryEmbedding", {x, cos, sin, tensor<int64_t>({1, 1}, {2})}}), "position 2"));
    CHECK(contains(refusal_of({"RotaryEmbedding", {x, cos, sin, second}, {{"rotary_embedding_dim", 2}}}), "caches"));
}

}  // namespace onnxlite::test
