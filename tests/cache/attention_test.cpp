// Attention on caches that grow in place gives what the file's own nodes give.
#include "support/cached_layers.hpp"
#include "support/catch.hpp"

namespace onnxlite::test {
namespace {

/// Empty if a prompt in pieces and single tokens agree with the plain graph, and threads change no bit.
std::string paged_mismatch(const CachedLayer& layer, std::initializer_list<int64_t> steps, Isa isa,
                           bool is_half = false) {
    TestGraph graph = layer.graph();
    Executor<> plain = executor_of(graph, layer.options({.optimize = false}));
    Executor<> paged = executor_of(graph, layer.options({.isa = isa, .half_cache = is_half}));
    Executor<> shared = executor_of(graph, layer.options({.threads = 3, .isa = isa, .half_cache = is_half}));
    const double tolerance = is_half || layer.type != DataType::Float ? 4e-3 : 2e-5;
    int64_t past = 0;
    for (const int64_t count : steps) {
        layer.feed(graph, past, count, static_cast<unsigned>(3 * past));
        const Outputs actual = paged.run(graph.feeds()).value();
        const std::string fault = first_mismatch(actual, plain.run(graph.feeds()).value(), tolerance) +
                                  first_mismatch(shared.run(graph.feeds()).value(), actual, 0);
        if (!fault.empty() || !has_paged(paged)) {
            return "after " + std::to_string(past) + " positions: " + (fault.empty() ? "not paged" : fault);
        }
        past += count;
    }
    return "";
}

}  // namespace

TEST_CASE("each spelling of an attention reads its cache in place") {
    constexpr DataType half = DataType::Float16;
    constexpr DataType real = DataType::Float;
    const CachedLayer cases[] = {
        {},
        {.spelling = Spelling::PackedGroupQuery, .batch = 2, .rotated_pairs = 8},
        {.attributes = {{"rotary_interleaved", 1}, {"softcap", 1.5}, {"scale", 0.4}}, .rotated_pairs = 5},
        {.batch = 2, .attributes = {{"local_window_size", 9}}, .rotated_pairs = 3, .has_positions = true},
        {.attributes = {{"causal", 0}, {"smooth_softmax", 1}}},
        {.has_sink = true, .mask = real, .window = 20},
        {.spelling = Spelling::PackedGroupQuery, .type = half, .rotated_pairs = 7, .has_sink = true, .mask = half},
        {.spelling = Spelling::Standard, .attributes = {{"is_causal", 1}, {"left_window_size", 30}}},
        {.spelling = Spelling::Standard, .batch = 2, .mask = DataType::Bool, .window = 5},
        {.spelling = Spelling::MergedStandard, .attributes = {{"softcap", 2.0}}, .mask = real},
        {.spelling = Spelling::MergedStandard, .type = half, .attributes = {{"is_causal", 1}}},
        {.spelling = Spelling::MultiHead, .heads = 2, .attributes = {{"unidirectional", 1}}, .mask = real},
        {.spelling = Spelling::ConcatStandard, .mask = DataType::Bool},
        {.spelling = Spelling::ConcatMultiHead, .mask = real},
        {.spelling = Spelling::ConcatMultiHead, .batch = 2, .type = half, .mask = half},
        {.spelling = Spelling::Torch, .batch = 2, .mask = real, .window = 40},
        {.spelling = Spelling::Torch, .heads = 2},
        {.spelling = Spelling::Torch, .mask = DataType::Bool, .window = 7},
        {.spelling = Spelling::Torch, .type = half, .mask = half},
    };
    for (const CachedLayer& layer : cases) {
        CAPTURE(&layer - cases);
        CHECK(paged_mismatch(layer, {5, 1, 57, 1, 1, 3}, best_isa()) == "");
    }
}

TEST_CASE("groups and heads of any size are right on each instruction set, also in float16") {
    const int64_t sizes[][3] = {{1, 1, 1}, {2, 1, 80}, {3, 1, 7}, {8, 2, 33}, {5, 1, 64}, {7, 1, 18}, {13, 13, 4}};
    for (const Isa isa : all_isas) {
        for (const auto& [heads, cache_heads, depth] : sizes) {
            const CachedLayer layer{
                .heads = heads, .cache_heads = cache_heads, .depth = depth, .rotated_pairs = depth / 2};
            CAPTURE(name_of(isa), heads, depth);
            for (const bool is_half : {false, true}) {
                CHECK((is_supported(isa) ? paged_mismatch(layer, {2, 1, 11, 1}, isa, is_half) : "") == "");
            }
        }
    }
}

TEST_CASE("a long cache is read in tiles and segments") {
    const CachedLayer cases[] = {
        {.heads = 3, .cache_heads = 1, .depth = 64, .has_sink = true},
        {.heads = 2, .cache_heads = 1, .attributes = {{"local_window_size", 270}}},
        {.spelling = Spelling::Torch, .heads = 2, .cache_heads = 1, .mask = DataType::Float, .window = 70},
    };
    for (const CachedLayer& layer : cases) {
        CAPTURE(&layer - cases);
        CHECK(paged_mismatch(layer, {383, 1, 1, 4}, best_isa()) == "");
    }
    CHECK(paged_mismatch(cases[0], {383, 1}, best_isa(), true) == "");
}

TEST_CASE("GroupQueryAttention is one step, and PyTorch's spelling repeats no head") {
    const auto steps = [](const CachedLayer& layer) {
        TestGraph graph = layer.graph();
        layer.feed(graph, 0, 4, 0);
        return graph.steps(layer.options());
    };
    CHECK(steps({.rotated_pairs = 8}) == Names{"CachedGroupAttention"});
    CHECK(steps({.spelling = Spelling::Torch, .mask = DataType::Bool}) ==
          Names{"ExtendCache", "ExtendCache", "CachedAttention"});
}

TEST_CASE("layers share the step that hides the length from their plans, and a profile still counts it") {
    TestGraph graph;
    const std::string x = graph.declare("x", DataType::Float, Shape{1, -1, 3});
    const std::string length = graph.add("Size", {graph.declare("mask", DataType::Float, Shape{-1})});
    const std::string total = graph.add("Cast", {length}, {{"to", DataType::Int32}});
    const std::string last = graph.declare("last", DataType::Int32, Shape{1});
    Options options;
    for (const std::string layer : {"0", "1"}) {
        Names outputs{"y" + layer};
        for (const std::string& past : {"key" + layer, "value" + layer}) {
            graph.declare(past, DataType::Float, Shape{1, 1, -1, 1});
            graph.output(outputs.emplace_back("new_" + past));
            options.state.push_back({outputs.back(), past, Shape{1, 1, 0, 1}});
        }
        graph.node("com.microsoft.GroupQueryAttention", {x, "", "", "key" + layer, "value" + layer, last, total},
                   outputs, {{"num_heads", 1}, {"kv_num_heads", 1}});
    }
    Executor<> executor = executor_of(graph.output("y1"), options);
    for (const int keys : {1, 2, 3}) {
        graph.feed("x", floats({1, 1, 3}, {0, 0, 2.0 * keys}));
        graph.feed("mask", random_tensor({keys}, 0));
        graph.feed("last", tensor<int32_t>({1}, {keys - 1}));
        CHECK(mismatch(executor.run(graph.feeds()).value()["y1"], floats({1, 1, 1}, {keys + 1.0})) == "");
        REQUIRE(executor.profile().size() == 3);
        CHECK(executor.profile()[0].op_type == "HideLength");
        CHECK(executor.profile()[2].multiply_adds == 2 * keys);
    }
}

TEST_CASE("sequences of a batch have their own lengths, in a cache that grows or in a buffer") {
    const CachedLayer layer{.batch = 2, .rotated_pairs = 8};
    TestGraph graph = layer.graph();
    for (const int64_t buffer : {0, 100}) {
        Options options = layer.options();
        for (State& state : options.state) {
            (*state.shape)[2] = buffer;
        }
        Executor<> paged = executor_of(graph, options);
        options.optimize = false;
        Executor<> plain = executor_of(graph, options);
        // The second prompt is padded. The last two steps go back, and then leave a gap.
        const double steps[][3] = {{70, 69, 2}, {1, 70, 3}, {1, 71, 4}, {2, 10, 6}, {1, 68, 7}};
        for (const auto& [count, first, second] : steps) {
            layer.feed(graph, static_cast<int64_t>(first + 1 - count), static_cast<int64_t>(count), 5);
            graph.feed("last", tensor_of(DataType::Int32, {2}, {first, second}));
            CAPTURE(buffer, first);
            CHECK(first_mismatch(paged.run(graph.feeds()).value(), plain.run(graph.feeds()).value()) == "");
        }
        CHECK(has_paged(paged));
    }
}

TEST_CASE("a cache that something else reads stays a tensor") {
    for (const Spelling spelling : {Spelling::GroupQuery, Spelling::Standard, Spelling::Torch}) {
        for (const std::string read : {"past_key", "present_value"}) {
            const CachedLayer layer{.spelling = spelling};
            TestGraph graph = layer.graph();
            graph.output(graph.add("Neg", {read}));
            Executor<> fast = executor_of(graph, layer.options());
            Executor<> plain = executor_of(graph, layer.options({.optimize = false}));
            for (const int64_t past : {0, 3}) {
                layer.feed(graph, past, 3, 1);
                CHECK(first_mismatch(fast.run(graph.feeds()).value(), plain.run(graph.feeds()).value()) == "");
            }
            CHECK(!has_paged(fast));
        }
    }
}

TEST_CASE("operands that do not fit a cache are refused, and leave it as it was") {
    const CachedLayer group{.rotated_pairs = 8, .has_positions = true, .mask = DataType::Float};
    const CachedLayer standard{.spelling = Spelling::Standard, .mask = DataType::Float};
    const std::tuple<CachedLayer, std::string, Tensor, std::string> cases[] = {
        {group, "last", tensor_of(DataType::Int32, {1}, {4}), "seqlens_k is 4, but a past of 3 positions"},
        {group, "last", tensor_of(DataType::Int32, {1}, {-2}), "seqlens_k is -2"},
        {group, "positions", tensor_of(DataType::Int64, {1, 1}, {400}), "the position 400 is out of range"},
        {group, "mask", floats({1, 1, 1, 2}, {0, 0}), "attention_bias has 2 columns for 4 keys"},
        {group, "past_key", random_tensor({1, 2, 2, 16}, 1), "does not fit a past_value of shape [1, 2, 3, 16]"},
        {group, "past_key", random_tensor({2, 3}, 1), "has the shape [2, 3]; expected"},
        {standard, "mask", random_tensor({1, 1, 1, 5}, 1), "a mask has 5 columns, but there are 4 keys"},
        {{.spelling = Spelling::Torch, .mask = DataType::Float}, "mask", random_tensor({1, 1, 1, 3}, 1), "3 columns"},
        {standard, "past_key", random_tensor({2, 2, 3, 16}, 1), "cannot be continued by the shape [1, 2, 1, 16]"},
        {standard, "past_key", random_tensor({1, 2, 1, 16}, 1), "do not fit together"},
    };
    for (const auto& [layer, name, value, message] : cases) {
        TestGraph graph = layer.graph();
        Executor<> paged = executor_of(graph, layer.options());
        Executor<> plain = executor_of(graph, layer.options({.optimize = false}));
        layer.feed(graph, 0, 3, 0);
        CHECK(first_mismatch(paged.run(graph.feeds()).value(), plain.run(graph.feeds()).value()) == "");
        TestGraph bad = graph;
        layer.feed(bad, 3, 1, 10);
        bad.feed(name, value);
        CHECK_THAT(paged.run(bad.feeds()).error().what(), ContainsSubstring(message));
        layer.feed(graph, 3, 1, 20);
        CHECK(first_mismatch(paged.run(graph.feeds()).value(), plain.run(graph.feeds()).value()) == "");
    }
}

}  // namespace onnxlite::test
