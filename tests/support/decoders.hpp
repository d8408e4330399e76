// Tiny language models with random weights, in the forms that exporters give them.
#pragma once

#include <numeric>

#include "support/models.hpp"

namespace onnxlite::test {

struct TinyDecoder {
    static constexpr int64_t vocabulary = 50;
    static constexpr int64_t positions = 40;
    static constexpr int64_t head_size = 16;
    static constexpr int64_t hidden = 2 * head_size;

    enum Form : uint8_t {
        GroupQuery,  ///< onnxruntime-genai's: lengths come from the mask, and the cache's head size is free.
        Positions,   ///< Optimum's, with a table of positions.
        SquareMask,  ///< The same with a mask that does not fit several tokens after a past.
        Merged,      ///< `Positions` behind an If on `use_cache_branch`.
        Recurrent,   ///< `Positions`, with a running sum as state that does not grow.
    };

    Form form = GroupQuery;
    DataType ids = DataType::Int64;
    DataType reals = DataType::Float;  ///< Of the cache and the logits.
    int64_t window = -1;
    bool forgets = false;      ///< The file asks for a cache of only the window's length.
    int64_t short_length = 0;  ///< If positive, a longer text has other rotary tables.

    TestGraph graph() const {
        TestGraph g(24);
        g.declare("input_ids", ids, Shape{-1, -1});
        g.declare(form == GroupQuery ? "attention_mask" : "position_ids", ids, Shape{-1, -1});
        for (const char* name : {"past_key_values.0.key", "past_key_values.0.value"}) {
            g.declare(name, reals, Shape{-1, 1, -1, form == GroupQuery ? -1 : head_size});
        }
        Names outputs = {"logits", "present.0.key", "present.0.value"};
        if (form == Recurrent) {
            g.declare("past_sum", DataType::Float, Shape{-1, 1, hidden});
            outputs.emplace_back("present_sum");
        }
        if (form == Merged) {
            g.node("If", {g.declare("use_cache_branch", DataType::Bool, Shape{1})}, outputs,
                   {{"then_branch", branch(true)}, {"else_branch", branch(false)}});
        } else {
            const Names results = layers(g, true);
            for (size_t i = 0; i < outputs.size(); ++i) {
                g.node("Identity", {results[i]}, {outputs[i]});
            }
        }
        for (const std::string& name : outputs) {
            g.output(name);
        }
        return g;
    }

    Model model() const { return Model::parse(ModelBytes::own(graph().bytes())).value(); }

    /// After the whole text, from one plain run with no past.
    Tensor expected_logits(std::span<const int64_t> text) const {
        TinyDecoder plain = *this;
        plain.forgets = false;
        TestGraph g = plain.graph();
        std::vector<double> counted(text.size(), 1);
        if (form != GroupQuery) {
            std::iota(counted.begin(), counted.end(), 0);
        }
        g.feed("input_ids", tensor_of(ids, {1, text.size()}, {text.begin(), text.end()}));
        g.feed(form == GroupQuery ? "attention_mask" : "position_ids", tensor_of(ids, {1, text.size()}, counted));
        for (const char* name : {"past_key_values.0.key", "past_key_values.0.value"}) {
            g.feed(name, Tensor::zeros(reals, {1, 1, 0, head_size}).value());
        }
        if (form == Merged) {
            g.feed("use_cache_branch", tensor<bool>({1}, {false}));
        } else if (form == Recurrent) {
            g.feed("past_sum", Tensor::zeros(DataType::Float, {1, 1, hidden}).value());
        }
        const Tensor all = g.run({.optimize = false}).value()["logits"];
        std::vector<double> last;
        for (size_t i = all.size() - vocabulary; i < all.size(); ++i) {
            last.push_back(number_at(all.view(), i));
        }
        return floats({vocabulary}, last);
    }

private:
    TestGraph branch(bool has_past) const {
        TestGraph g(24);
        for (const std::string& name : layers(g, has_past)) {
            g.output(name);
        }
        return g;
    }

    static std::string project(TestGraph& g, const std::string& x, int64_t width, unsigned seed) {
        return g.add("MatMul", {x, g.constant(random_tensor({hidden, width}, seed, -0.4, 0.4))});
    }

    /// The logits, and then the state.
    Names layers(TestGraph& g, bool has_past) const {
        std::string x = g.add("Gather", {g.constant(random_tensor({vocabulary, hidden}, 1)), "input_ids"});
        if (form != GroupQuery) {
            x = g.add("Add", {x, g.add("Gather", {g.constant(random_tensor({positions, hidden}, 2)), "position_ids"})});
        }
        Names results = form == GroupQuery ? attend_in_groups(g, x) : attend(g, x, has_past);
        if (form == Recurrent) {
            results.push_back(g.add("Add", {"past_sum", g.add("ReduceSum", {x, g.constant(ints({1}))})}));
            x = g.add("Add", {"past_sum", g.add("CumSum", {x, g.constant(tensor<int64_t>({}, {1}))})});
        }
        x = g.add("Add", {x, project(g, g.add("Cast", {results[0]}, {{"to", DataType::Float}}), hidden, 6)});
        x = g.add("Add", {x, g.add("Tanh", {project(g, x, hidden, 7)})});
        x = g.add("RMSNormalization", {x, g.constant(random_tensor({hidden}, 8))});
        results[0] = g.add("Cast", {project(g, x, vocabulary, 9)}, {{"to", reals}});
        return results;
    }

    Names queries_keys_and_values(TestGraph& g, const std::string& x) const {
        Names names;
        for (const unsigned seed : {3U, 4U, 5U}) {
            names.push_back(g.add("Cast", {project(g, x, seed == 3 ? hidden : head_size, seed)}, {{"to", reals}}));
        }
        return names;
    }

    Names attend(TestGraph& g, const std::string& x, bool has_past) const {
        Names inputs = queries_keys_and_values(g, x);
        const std::string empty = g.constant(Tensor::zeros(reals, {1, 1, 0, head_size}).value());
        inputs.insert(inputs.end(),
                      {"", has_past ? "past_key_values.0.key" : empty, has_past ? "past_key_values.0.value" : empty});
        if (form == SquareMask) {
            const std::string past = g.add("Shape", {inputs[4]}, {{"start", 2}, {"end", 3}});
            const std::string fresh = g.add("Shape", {"input_ids"}, {{"start", 1}});
            const std::string square = g.add("ConstantOfShape", {g.add("Concat", {fresh, fresh}, {{"axis", 0}})});
            inputs[3] = g.add("Expand", {square, g.add("Add", {past, fresh})});
        }
        Names results = {x + ".y", x + ".key", x + ".value"};
        // As in a real merged file, the branch with a past is right only for one token.
        const bool is_causal = form != Merged || !has_past;
        g.node("Attention", inputs, results, {{"q_num_heads", 2}, {"kv_num_heads", 1}, {"is_causal", is_causal}});
        return results;
    }

    std::string rotary_table(TestGraph& g, const std::string& length, unsigned seed) const {
        const Tensor table = random_tensor({positions, head_size / 2}, seed, -1, 1, reals);
        if (short_length == 0) {
            return g.constant(table);
        }
        const auto giving = [](const Tensor& value) {
            TestGraph inner(24);
            inner.output(inner.add("Constant", {}, {{"value", value}}));
            return inner;
        };
        const Tensor other = random_tensor({short_length, head_size / 2}, seed + 10, -1, 1, reals);
        return g.add("If", {g.add("Greater", {length, g.constant(tensor<int64_t>({}, {short_length}))})},
                     {{"then_branch", giving(table)}, {"else_branch", giving(other)}});
    }

    Names attend_in_groups(TestGraph& g, const std::string& x) const {
        const auto narrow = [&](const std::string& name) { return g.add("Cast", {name}, {{"to", DataType::Int32}}); };
        const std::string count = g.add("ReduceSum", {"attention_mask", g.constant(ints({1}))}, {{"keepdims", 0}});
        const std::string last = narrow(g.add("Sub", {count, g.constant(tensor_of(ids, {1}, {1}))}));
        const std::string length =
            g.add("Gather", {g.add("Shape", {"attention_mask"}), g.constant(tensor<int64_t>({}, {1}))});
        const std::string total = narrow(length);
        const auto table = [&](unsigned seed) { return rotary_table(g, length, seed); };
        Names inputs = queries_keys_and_values(g, x);
        inputs.insert(inputs.end(),
                      {"past_key_values.0.key", "past_key_values.0.value", last, total, table(10), table(11)});
        Names results = {x + ".y", x + ".key", x + ".value"};
        g.node("com.microsoft.GroupQueryAttention", inputs, results,
               {{"num_heads", 2},
                {"kv_num_heads", 1},
                {"do_rotary", 1},
                {"local_window_size", window},
                {"sliding_window_cache", forgets}});
        return results;
    }
};

}  // namespace onnxlite::test
