// One attention layer with a cache, in each of the ways that exporters write it.
#pragma once

#include "support/models.hpp"

namespace onnxlite::test {

enum class Spelling : uint8_t {
    GroupQuery,
    PackedGroupQuery,
    Standard,
    MergedStandard,
    MultiHead,
    ConcatStandard,
    ConcatMultiHead,
    Torch
};

struct CachedLayer {
    Spelling spelling = Spelling::GroupQuery;
    int64_t heads = 6;
    int64_t cache_heads = 2;
    int64_t depth = 16;
    int64_t batch = 1;
    DataType type = DataType::Float;
    TestAttributes attributes = {};
    int64_t rotated_pairs = 0;  ///< The next three are for GroupQueryAttention alone.
    bool has_positions = false;
    bool has_sink = false;
    DataType mask = DataType::Undefined;
    int64_t window = 1000;  ///< Of the mask, which is causal.

    bool has_factor_input = false;  ///< The initializer that scales the keys may be given.

    bool is_group_query() const { return spelling <= Spelling::PackedGroupQuery; }

    Options options(Options given = {}) const {
        const Shape empty{batch, cache_heads, 0, depth};
        given.state = {{"present_key", "past_key", empty}, {"present_value", "past_value", empty}};
        return given;
    }

    /// The outputs are y, present_key and present_value.
    TestGraph graph() const {
        TestGraph graph;
        graph.declare("q", type, Shape{-1, -1, heads * depth});
        for (const std::string kind : {"key", "value"}) {
            graph.declare(kind, type, Shape{-1, -1, cache_heads * depth});
            graph.declare("past_" + kind, type, Shape{-1, cache_heads, -1, depth});
        }
        const std::string given_mask =
            mask != DataType::Undefined ? graph.declare("mask", mask, Shape{-1, 1, -1, -1}) : "";
        const Names outputs{"y", "present_key", "present_value"};
        TestAttributes all = attributes;
        if (is_group_query()) {
            add_group_query(graph, given_mask, outputs);
        } else if (spelling == Spelling::MultiHead) {
            all.emplace_back("num_heads", heads);
            graph.node("com.microsoft.MultiHeadAttention",
                       {"q", "key", "value", "", "", given_mask, "past_key", "past_value"}, outputs, all);
        } else if (spelling == Spelling::MergedStandard) {
            all.insert(all.end(), {{"q_num_heads", heads}, {"kv_num_heads", cache_heads}});
            graph.node("Attention", {"q", "key", "value", given_mask, "past_key", "past_value"}, outputs, all);
        } else if (spelling == Spelling::Standard) {
            graph.node(
                "Attention",
                {split(graph, "q"), split(graph, "key"), split(graph, "value"), given_mask, "past_key", "past_value"},
                outputs, all);
        } else {
            add_concats(graph, given_mask);
        }
        return graph.output("y").output("present_key").output("present_value");
    }

    /// Feeds `count` new positions after `past`.
    void feed(TestGraph& graph, int64_t past, int64_t count, unsigned seed) const {
        graph.feed("q", random_tensor({batch, count, heads * depth}, seed, -2, 2, type));
        graph.feed("key", random_tensor({batch, count, cache_heads * depth}, seed + 1, -1, 1, type));
        graph.feed("value", random_tensor({batch, count, cache_heads * depth}, seed + 2, -1, 1, type));
        if (is_group_query()) {
            const auto total = static_cast<double>(past + count);
            graph.feed("last", tensor_of(DataType::Int32, {batch}, std::vector(static_cast<size_t>(batch), total - 1)));
            graph.feed("total", tensor_of(DataType::Int32, {}, {total}));
        }
        if (has_positions) {
            graph.feed("positions", random_tensor({batch, count}, seed, 0, 50, DataType::Int64));
        }
        if (mask != DataType::Undefined) {
            graph.feed("mask", causal_mask(past, count));
        }
    }

    /// From [batch, length, heads * depth] to [batch, heads, length, depth].
    std::string split(TestGraph& graph, const std::string& x) const {
        const std::string rows = graph.add("Reshape", {x, graph.constant(ints({0, 0, -1, depth}))});
        return graph.add("Transpose", {rows}, {{"perm", {0, 2, 1, 3}}});
    }

    /// As PyTorch writes it, where the end of the mask follows from the shape of the repeated keys.
    std::string spelled_out(TestGraph& graph, std::string keys, std::string values,
                            const std::string& given_mask) const {
        keys = repeated(graph, keys);
        values = repeated(graph, values);
        const std::string columns = graph.add("Transpose", {keys}, {{"perm", {0, 1, 3, 2}}});
        const std::string factor = graph.constant(tensor_of(type, {}, {0.25}), has_factor_input ? "factor" : "");
        if (has_factor_input) {
            graph.declare(factor, type, Shape{});
        }
        std::string scores = graph.add("MatMul", {split(graph, "q"), graph.add("Mul", {columns, factor})});
        if (!given_mask.empty()) {
            const Names part{given_mask, graph.constant(ints({0})), size(graph, keys, 2), graph.constant(ints({3}))};
            std::string terms = graph.add("Slice", part);
            if (mask == DataType::Bool) {
                const double hidden = -std::numeric_limits<double>::infinity();
                terms = graph.add("Where",
                                  {terms, graph.constant(floats({1}, {0})), graph.constant(floats({1}, {hidden}))});
            }
            scores = graph.add("Add", {scores, terms});
        }
        return graph.add("MatMul", {graph.add("Softmax", {scores}), values});
    }

private:
    static std::string size(TestGraph& graph, const std::string& x, int64_t axis) {
        return graph.add("Gather", {graph.add("Shape", {x}), graph.constant(ints({axis}))});
    }

    std::string repeated(TestGraph& graph, const std::string& x) const {
        if (heads == cache_heads) {
            return x;
        }
        const auto shape = [&](const Tensor& middle) {
            return graph.add("Concat",
                             {size(graph, x, 0), graph.constant(middle), size(graph, x, 2), size(graph, x, 3)},
                             {{"axis", 0}});
        };
        const std::string single = graph.add("Unsqueeze", {x, graph.constant(ints({2}))});
        const std::string wide = graph.add("Expand", {single, shape(ints({cache_heads, heads / cache_heads}))});
        return graph.add("Reshape", {wide, shape(ints({heads}))});
    }

    void add_concats(TestGraph& graph, const std::string& given_mask) const {
        for (const std::string kind : {"key", "value"}) {
            graph.node("Concat", {"past_" + kind, split(graph, kind)}, {"present_" + kind}, {{"axis", -2}});
        }
        if (spelling == Spelling::Torch) {
            graph.node("Identity", {spelled_out(graph, "present_key", "present_value", given_mask)}, {"y"});
            return;
        }
        if (spelling == Spelling::ConcatMultiHead) {
            const auto merged = [&](const std::string& x) {
                const std::string rows = graph.add("Transpose", {repeated(graph, x)}, {{"perm", {0, 2, 1, 3}}});
                return graph.add("Reshape", {rows, graph.constant(ints({0, 0, heads * depth}))});
            };
            graph.node("com.microsoft.MultiHeadAttention",
                       {"q", merged("present_key"), merged("present_value"), "", "", given_mask}, {"y"},
                       {{"num_heads", heads}});
            return;
        }
        graph.node("Attention",
                   {split(graph, "q"), repeated(graph, "present_key"), repeated(graph, "present_value"), given_mask},
                   {"y"}, attributes);
    }

    void add_group_query(TestGraph& graph, const std::string& bias, const Names& outputs) const {
        Names inputs{"q",
                     "key",
                     "value",
                     "past_key",
                     "past_value",
                     graph.declare("last", DataType::Int32, Shape{-1}),
                     graph.declare("total", DataType::Int32, Shape{})};
        if (spelling == Spelling::PackedGroupQuery) {
            inputs[0] = graph.add("Concat", {"q", "key", "value"}, {{"axis", 2}});
            inputs[1] = inputs[2] = "";
        }
        for (const unsigned seed : {1U, 2U}) {
            inputs.push_back(rotated_pairs > 0 ? graph.constant(random_tensor({400, rotated_pairs}, seed, -1, 1, type))
                                               : "");
        }
        inputs.push_back(has_positions ? graph.declare("positions", DataType::Int64, Shape{-1, -1}) : "");
        inputs.push_back(bias);
        inputs.push_back(has_sink ? graph.constant(random_tensor({heads}, 3, 0, 5, type)) : "");
        TestAttributes all = attributes;
        all.insert(all.end(),
                   {{"num_heads", heads}, {"kv_num_heads", cache_heads}, {"do_rotary", rotated_pairs > 0 ? 1 : 0}});
        graph.node("com.microsoft.GroupQueryAttention", inputs, outputs, all);
    }

    Tensor causal_mask(int64_t past, int64_t count) const {
        const double lowest = type == DataType::Float ? -3e38 : -65504;
        const int64_t columns = past + count + (spelling == Spelling::Torch ? 3 : 0);  // It is cut to the keys.
        std::vector<double> numbers;
        for (int64_t row = 0; row < batch * count; ++row) {
            for (int64_t key = 0; key < columns; ++key) {
                const int64_t distance = past + row % count - key;
                const bool is_seen = distance >= 0 && distance < window && (distance == 0 || (key + row) % 7 != 0);
                const double term = is_seen ? static_cast<double>(key % 3) : lowest;
                numbers.push_back(mask == DataType::Bool ? static_cast<double>(is_seen) : term);
            }
        }
        return tensor_of(mask, {batch, 1, count, columns}, numbers);
    }
};

/// With a profile, and with no claim on the bytes of the model.
inline Executor<> executor_of(const TestGraph& graph, Options options) {
    options.profile = true;
    return Executor<>(Model::parse(ModelBytes::own(graph.bytes())).value(), options);
}

/// A layer with its executor.
struct Talk {
    explicit Talk(const CachedLayer& given = {}, const Options& options = {})
        : layer(given), graph(given.graph()), executor(executor_of(graph, given.options(options))) {}

    Outputs say(int64_t count, unsigned seed) {
        layer.feed(graph, static_cast<int64_t>(executor.cache_length()), count, seed);
        return executor.run(graph.feeds()).value();
    }

    CachedLayer layer;
    TestGraph graph;
    Executor<> executor;
};

/// As Optimum merges Whisper's decoders. The first run computes the encoder's cache, and later ones read it.
inline TestGraph merged_decoders(const CachedLayer& layer) {
    const auto branch = [&](bool has_past) {
        TestGraph inner;
        Names results;
        for (const std::string kind : {"key", "value"}) {
            const std::string rows = layer.split(inner, kind);
            results.push_back(has_past ? inner.add("Concat", {"past_" + kind, rows}, {{"axis", 2}}) : rows);
        }
        for (const std::string kind : {"key", "value"}) {
            results.push_back(has_past ? "heard_" + kind : layer.split(inner, inner.add("Sin", {kind})));
        }
        inner.output(inner.add("Add", {layer.spelled_out(inner, results[0], results[1], ""),
                                       layer.spelled_out(inner, results[2], results[3], "")}));
        for (size_t i = 0; i < results.size(); ++i) {
            const Tensor nothing = floats({0, layer.heads, 1, layer.depth}, {});
            inner.output(has_past && i >= 2 ? inner.add("Constant", {}, {{"value", nothing}}) : results[i]);
        }
        return inner;
    };
    TestGraph graph;
    for (const char* name : {"q", "key", "value"}) {
        graph.declare(name, DataType::Float, Shape{-1, -1, layer.heads * layer.depth});
    }
    for (const char* name : {"past_key", "past_value", "heard_key", "heard_value"}) {
        graph.declare(name, DataType::Float, Shape{-1, layer.heads, -1, layer.depth});
    }
    const Names outputs{"y", "present_key", "present_value", "kept_key", "kept_value"};
    graph.node("If", {graph.declare("has_past", DataType::Bool, Shape{1})}, outputs,
               {{"then_branch", branch(true)}, {"else_branch", branch(false)}});
    for (const std::string& name : outputs) {
        graph.output(name);
    }
    return graph;
}

/// The last run had a step on paged caches.
inline bool has_paged(const Executor<>& executor) {
    return std::ranges::any_of(executor.profile(), [](const StepProfile& step) { return step.kernel == "paged"; });
}

inline std::string first_mismatch(const Outputs& actual, const Outputs& expected, double tolerance = 1e-5) {
    for (size_t i = 0; i < expected.size(); ++i) {
        if (const std::string fault = mismatch(actual[i], expected[i], tolerance, tolerance); !fault.empty()) {
            return std::string(expected.name(i)) + ": " + fault;
        }
    }
    return "";
}

}  // namespace onnxlite::test
