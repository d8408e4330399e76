// Attention and rotary embeddings on the device, without state.
#include "support/catch.hpp"
#include "support/devices.hpp"

namespace onnxlite::test {
namespace {

struct AttentionSizes {
    int64_t batch, heads, key_heads, queries, keys, depth, value_depth;
};

Names attention_inputs(TestGraph& graph, const AttentionSizes& n) {
    return {graph.input(random_tensor({n.batch, n.heads, n.queries, n.depth}, 1, -2, 2)),
            graph.input(random_tensor({n.batch, n.key_heads, n.keys, n.depth}, 2, -2, 2)),
            graph.input(random_tensor({n.batch, n.key_heads, n.keys, n.value_depth}, 3))};
}

void add_attention(TestGraph& graph, const AttentionSizes& sizes, const TestAttributes& attributes = {},
                   const Names& more = {}) {
    Names inputs = attention_inputs(graph, sizes);
    inputs.insert(inputs.end(), more.begin(), more.end());
    graph.output(graph.add("Attention", inputs, attributes));
}

}  // namespace

TEST_CASE("attention on the device takes any sizes, groups and windows") {
    TestGraph graph;
    add_attention(graph, {2, 6, 2, 7, 70, 64, 64});
    add_attention(graph, {1, 3, 1, 1, 2100, 64, 64});                             // Its keys are split.
    add_attention(graph, {1, 1, 1, 2, 2100, 64, 64}, {{"left_window_size", 0}});  // Most splits have no keys.
    add_attention(graph, {1, 2, 2, 3, 0, 64, 64});
    add_attention(graph, {1, 2, 1, 150, 150, 64, 64}, {{"is_causal", 1}, {"left_window_size", 70}});
    add_attention(graph, {33, 4, 4, 35, 35, 4, 4}, {{"is_causal", 1}});  // A thread has several rows.
    add_attention(graph, {16, 8, 8, 17, 9, 64, 64});                     // And is one of sixteen lanes.
    add_attention(graph, {1, 1, 1, 1, 70000, 4, 4});  // They are more than a loop of lavapipe can count.
    add_attention(graph, {1, 2, 2, 9, 67, 15, 5}, {{"right_window_size", 40}, {"softcap", 1.5}, {"scale", 0.7}});
    add_attention(graph, {1, 1, 1, 2, 5, 132, 260});  // Its values are sliced.
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("attention on the device takes masks, lengths and a past") {
    constexpr double hidden = -std::numeric_limits<double>::infinity();
    TestGraph graph;
    const AttentionSizes sizes{2, 4, 2, 3, 100, 4, 4};
    add_attention(graph, sizes, {}, {graph.input(random_tensor({2, 1, 3, 90}, 4, -3, 3))});
    add_attention(graph, sizes, {}, {graph.input(random_tensor({4, 1, 100}, 5, 0, 2, DataType::Bool))});
    add_attention(graph, {1, 1, 1, 2, 2, 4, 4}, {}, {graph.input(floats({2, 2}, {hidden, hidden, hidden, 1}))});
    add_attention(graph, sizes, {{"is_causal", 1}}, {"", "", "", graph.input(ints({97, 2}))});

    const auto merged = [&](int64_t heads, unsigned seed) {
        return graph.input(random_tensor({2, 3, heads * 4}, seed));
    };
    const Names inputs{merged(4, 1),
                       merged(2, 2),
                       merged(2, 3),
                       "",
                       graph.input(random_tensor({2, 2, 5, 4}, 4)),
                       graph.input(random_tensor({2, 2, 5, 4}, 5))};
    graph.node("Attention", inputs, {"y", "present_key"}, {{"q_num_heads", 4}, {"kv_num_heads", 2}, {"is_causal", 1}});
    CHECK(device_mismatch(graph.output("y").output("present_key")) == "");
}

TEST_CASE("attention that is spelled out is one step on the device") {
    for (const bool is_guarded : {false, true}) {
        TestGraph graph;
        const auto heads = [&](unsigned seed) {
            return graph.add("Transpose", {graph.input(random_tensor({2, 37, 3, 8}, seed))}, {{"perm", {0, 2, 1, 3}}});
        };
        // The keys are stored transposed, and one query sees none of them.
        std::string scores = graph.add("MatMul", {heads(1), graph.input(random_tensor({2, 1, 8, 37}, 2))});
        scores = graph.add("Add", {scores, graph.input(random_tensor({3, 1, 37}, 3))});
        std::vector<double> is_hidden(37);
        is_hidden[5] = 1;
        scores = graph.add("Where", {graph.input(tensor_of(DataType::Bool, {37, 1}, is_hidden)),
                                     graph.constant(scalar(-std::numeric_limits<double>::infinity())), scores});
        std::string weights = graph.add("Softmax", {scores});
        if (is_guarded) {
            weights = graph.add("Where", {graph.add("IsNaN", {weights}), graph.constant(scalar(0)), weights});
        }
        graph.output(graph.add("Transpose", {graph.add("MatMul", {weights, heads(4)})}, {{"perm", {0, 2, 1, 3}}}));
        CHECK(graph.steps() == Names{"FusedAttention"});
        CHECK(device_mismatch(graph) == "");
    }
}

TEST_CASE("rotary embeddings on the device agree with the CPU") {
    TestGraph graph;
    const auto random = [&](const Shape& shape, unsigned seed) { return graph.input(random_tensor(shape, seed)); };
    const std::string positions = graph.input(random_tensor({2, 5}, 1, -9, 9, DataType::Int64));
    graph.output(graph.add("RotaryEmbedding",
                           {random({2, 3, 5, 7}, 1), random({9, 3}, 2), random({9, 3}, 3), positions},
                           {{"rotary_embedding_dim", 6}}));
    graph.output(graph.add("RotaryEmbedding", {random({2, 5, 30}, 1), random({1, 5, 5}, 2), random({1, 5, 5}, 3)},
                           {{"num_heads", 3}, {"interleaved", 1}}));

    const std::string x = graph.add("Transpose", {random({2, 5, 3, 6}, 4)}, {{"perm", {0, 2, 1, 3}}});
    const auto half = [&](int64_t start) {
        return graph.add(
            "Slice", {x, graph.constant(ints({start})), graph.constant(ints({start + 3})), graph.constant(ints({3}))});
    };
    const std::string swapped = graph.add("Concat", {graph.add("Neg", {half(3)}), half(0)}, {{"axis", 3}});
    graph.output(graph.add(
        "Add", {graph.add("Mul", {x, random({5, 6}, 5)}), graph.add("Mul", {swapped, random({2, 1, 5, 6}, 6)})}));
    CHECK(graph.steps().back() == "RotateHalves");
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("the device refuses the lengths and the positions that the CPU refuses") {
    TestGraph attends;
    add_attention(attends, {1, 1, 1, 1, 3, 4, 4}, {}, {"", "", "", attends.input(ints({4}))});
    CHECK_THAT(refusal_on_device(attends), ContainsSubstring("has the length 4, but there are 3 keys"));

    const Tensor table = random_tensor({9, 2}, 1);
    const OpCase rotates{"RotaryEmbedding",
                         {random_tensor({1, 1, 1, 4}, 2), table, table, tensor<int64_t>({1, 1}, {9})}};
    CHECK_THAT(refusal_on_device(graph_of(rotates)), ContainsSubstring("the position 9 is out of range"));
}

}  // namespace onnxlite::test
