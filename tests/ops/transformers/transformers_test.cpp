// The numbers are compared with ONNX Runtime's in tests/differential. Here are lengths, refusals and fusions.
#include <algorithm>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

Tensor noise(const Shape& shape) {
    return random_tensor(shape, 1);
}

/// One step of two sequences with heads of size 1. Its query is 0, so it gives the mean of the values that it sees.
OpCase group_step(const std::vector<double>& last_positions, double total) {
    const Tensor past = floats({2, 1, 3, 1}, {1, 2, 3, 4, 5, 6});
    const Tensor fresh = floats({2, 1, 1}, {9, 12});
    return {"com.microsoft.GroupQueryAttention",
            {floats({2, 1, 1}, {0, 0}), fresh, fresh, past, past, s32({2}, last_positions), s32({}, {total})},
            {{"num_heads", 1}, {"kv_num_heads", 1}}};
}

OpCase with_input(OpCase test, size_t index, const Tensor& value) {
    test.inputs.resize(std::max(test.inputs.size(), index + 1));
    test.inputs[index] = value;
    return test;
}

OpCase with_attribute(OpCase test, const TestAttribute& attribute) {
    test.attributes.push_back(attribute);
    return test;
}

OpCase multi_head() {
    return {
        "com.microsoft.MultiHeadAttention", {noise({2, 3, 4}), noise({2, 3, 4}), noise({2, 3, 4})}, {{"num_heads", 2}}};
}

OpCase multi_head_with_buffers(double past_length) {
    const OpCase test = with_input(with_input(multi_head(), 6, noise({2, 2, 5, 2})), 7, noise({2, 2, 5, 2}));
    return with_input(test, 8, s32({1}, {past_length}));
}

OpCase self_attention() {
    return {"com.microsoft.Attention", {noise({2, 3, 4}), noise({4, 12}), noise({12})}, {{"num_heads", 2}}};
}

OpCase embedding(const Tensor& ids) {
    return {"com.microsoft.EmbedLayerNormalization",
            {ids, {}, noise({5, 4}), noise({2, 4}), {}, noise({4}), noise({4})}};
}

OpCase experts() {
    return {"com.microsoft.MoE", {noise({2, 4}), noise({2, 3}), noise({3, 6, 4}), {}, noise({3, 4, 6})}};
}

TEST_CASE("GroupQueryAttention continues each sequence where it ends") {
    OpCase grows = group_step({3, 1}, 4);
    const Tensor grown = floats({2, 1, 4, 1}, {1, 2, 3, 9, 4, 12, 0, 0});
    grows.expected = {floats({2, 1, 1}, {3.75, 8}), grown, grown};
    CHECK(failure_of(grows) == "");

    OpCase has_room = group_step({0, 1}, 2);
    const Tensor filled = floats({2, 1, 3, 1}, {9, 0, 0, 4, 12, 0});
    has_room.expected = {floats({2, 1, 1}, {9, 8}), filled, filled};
    CHECK(failure_of(has_room) == "");

    OpCase windowed = with_attribute(group_step({3, 1}, 4), {"local_window_size", 2});
    windowed.expected = {floats({2, 1, 1}, {6, 8})};
    CHECK(failure_of(windowed) == "");

    OpCase with_sink = with_input(group_step({3, 2}, 4), 11, floats({1}, {0}));
    with_sink.expected = {floats({2, 1, 1}, {3, 5.25})};
    CHECK(failure_of(with_sink) == "");
}

TEST_CASE("GroupQueryAttention without new keys reads the cache of another layer") {
    OpCase test = with_input(with_input(group_step({2, 2}, 3), 1, floats({2, 0, 1}, {})), 2, floats({2, 0, 1}, {}));
    test.expected = {floats({2, 1, 1}, {2, 5}), test.inputs[3], test.inputs[4]};
    CHECK(failure_of(test) == "");
}

TEST_CASE("MultiHeadAttention takes queries, keys and values that are packed") {
    const Tensor means = floats({1, 2, 2}, {4, 6, 4, 6});
    const Tensor all = floats({1, 2, 2, 3, 1}, {0, 1, 2, 0, 1, 4, 0, 1, 6, 0, 1, 8});
    const Tensor pairs = floats({1, 2, 2, 2, 1}, {1, 2, 1, 4, 1, 6, 1, 8});
    const std::string op = "com.microsoft.MultiHeadAttention";
    CHECK(failure_of({op, {all}, {{"num_heads", 2}}, {means}}) == "");
    CHECK(failure_of({op, {noise({1, 2, 2}), pairs}, {{"num_heads", 2}}, {means}}) == "");
}

TEST_CASE("MatMulNBits takes an empty g_idx for none") {
    const Tensor weights = tensor_of(DataType::UInt8, {1, 1, 8}, {0xA9, 0, 0, 0, 0, 0, 0, 0});
    CHECK(failure_of({"com.microsoft.MatMulNBits",
                      {floats({1, 2}, {1, 10}), weights, floats({1}, {2}), {}, s32({0}, {})},
                      {{"K", 2}, {"N", 1}, {"block_size", 16}},
                      {floats({1, 1}, {42})}}) == "");
}

TEST_CASE("Transformer operators refuse bad lengths and shapes, and name what they do not support") {
    const OpCase step = group_step({3, 1}, 4);
    const OpCase rotating = with_attribute(step, {"do_rotary", 1});
    const std::pair<OpCase, const char*> cases[] = {
        {group_step({4, 1}, 4), "at 4 in a cache of 4"},
        {group_step({3, -2}, 4), "at -2 in a cache of 4"},
        {group_step({1999999999, 1}, 2e9), "at 1999999999 in a cache of 4"},
        {group_step({3, 1}, -5), "at 3 in a cache of 3"},
        {with_input(step, 5, s32({1}, {3})), "a seqlens_k for each of 2"},
        {with_input(step, 3, noise({2, 2, 3, 1})), "past_key has the shape [2, 2, 3, 1]"},
        {with_input(step, 4, {}), "past_key and past_value must be given together"},
        {with_input(step, 11, noise({2})), "head_sink has the shape [2]"},
        {with_input(step, 12, noise({1})), "k_scale is not supported"},
        {with_input(step, 16, s32({2}, {1, 1})), "query_seqlens is not supported"},
        {with_attribute(step, {"sliding_window_cache", 1}), "sliding_window_cache is not supported"},
        {with_attribute(step, {"local_window_size", 0}), "local_window_size is 0"},
        {rotating, "needs cos_cache"},
        {with_input(multi_head(), 4, s32({3}, {1, 1, 1})), "3 positions for a batch of 2"},
        {with_input(multi_head(), 4, s32({2, 2}, {1, 1, 1, 1})), "broadcast"},
        {with_input(multi_head(), 3, noise({11})), "add up to 12"},
        {with_input(multi_head(), 1, {}), "no key"},
        {multi_head_with_buffers(3), "3 positions at 3 in a cache of 5"},
        {multi_head_with_buffers(-1), "at -1 in a cache of 5"},
        {with_input(multi_head_with_buffers(1), 9, s32({1, 2, 1}, {0, 7})), "out of range"},
        {with_input(self_attention(), 2, noise({9})), "bias has the shape [9]"},
        {with_input(self_attention(), 1, noise({4, 13})), "three equal parts"},
        {with_input(self_attention(), 3, s32({1, 1, 1, 1}, {1})), "mask_index needs a known rank from 1 to 3"},
        {with_attribute(self_attention(), {"do_rotary", 1}), "do_rotary is not supported"},
        {embedding(s32({1, 2}, {0, 5})), "out of range"},
        {embedding(s32({1, 3}, {0, 1, 2})), "out of range"},
        {{"com.microsoft.RotaryEmbedding", {noise({1, 2, 4}), ints({2}), noise({3, 1}), noise({3, 1})}}, "position 3"},
        {{"com.microsoft.SkipLayerNormalization", {noise({2, 4}), noise({2, 4}), noise({1})}}, "gamma has the shape"},
        {with_attribute(experts(), {"k", 4}), "k is 4"},
        {with_attribute(experts(), {"use_sparse_mixer", 1}), "use_sparse_mixer is not supported"},
        {with_input(experts(), 1, noise({2, 5})), "router_probs has the shape [2, 5]"},
        {with_input(experts(), 6, noise({3, 6, 4})), "fc3_experts_weights is not supported"},
    };
    for (const auto& [test, part] : cases) {
        const std::string message = refusal_of(test);
        INFO(test.op << ": " << message << "; expected " << part);
        CHECK(contains(message, part));
    }
}

TEST_CASE("RotaryEmbedding gives the same result where the model does not state its input's rank") {
    const Tensor x = noise(GENERATE(Shape{1, 3, 16}, Shape{1, 3, 3, 8}, Shape{2, 2, 3, 8}));
    const auto rotated = [&](bool has_rank) {
        TestGraph graph;
        const std::string input = has_rank ? graph.input(x) : graph.feed(graph.declare("x", DataType::Float), x);
        const Names operands{input, graph.constant(ints({1})), graph.constant(noise({6, 4})),
                             graph.constant(random_tensor({6, 4}, 2))};
        return graph.output(graph.add("com.microsoft.RotaryEmbedding", operands)).run().value();
    };
    const Outputs expected = rotated(true);
    const Outputs actual = rotated(false);
    CHECK(mismatch(actual[0], expected[0]) == "");
}

TEST_CASE("A layer of ONNX Runtime's operators takes only products, an attention and a normalisation") {
    TestGraph graph;
    const std::string x = graph.input(noise({1, 8, 16}));
    const auto weights = [&](const Shape& shape) { return graph.constant(noise(shape)); };
    std::string y = graph.add("com.microsoft.Attention", {x, weights({16, 48}), weights({48})}, {{"num_heads", 2}});
    y = graph.add("MatMul", {y, weights({16, 16})});
    graph.output(
        graph.add("com.microsoft.SkipLayerNormalization", {y, x, weights({16}), weights({16}), weights({16})}));
    CHECK(graph.steps() == Names{"Linear", "Linear", "Linear", "Attention", "Linear", "LayerNormalization"});
    CHECK(graph.optimization_mismatch() == "");
}

}  // namespace
}  // namespace onnxlite::test
