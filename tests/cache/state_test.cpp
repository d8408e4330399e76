// What a caller sees of a cache: ordinary tensors that never change, and a length that can be cut back.
#include <thread>

#include "support/cached_layers.hpp"
#include "support/catch.hpp"

namespace onnxlite::test {

TEST_CASE("a cache that is cut back continues as if the rest had not been") {
    for (const Spelling spelling : {Spelling::GroupQuery, Spelling::Torch}) {
        for (const bool optimize : {true, false}) {
            for (const int64_t kept : {0, 7, 64}) {
                Talk talk({.spelling = spelling}, {.optimize = optimize});
                Talk direct({.spelling = spelling}, {.optimize = optimize});
                if (kept > 0) {
                    talk.say(kept, 1);
                    direct.say(kept, 1);
                }
                talk.say(60, 5);
                CHECK(talk.executor.cache_length() == static_cast<size_t>(kept) + 60);
                talk.executor.rewind(static_cast<size_t>(kept)).value();
                CHECK(first_mismatch(talk.say(2, 9), direct.say(2, 9), 0) == "");
            }
        }
    }
}

TEST_CASE("state is not cut back beyond its length, or beside state that does not grow") {
    Talk talk;
    talk.say(3, 1);
    CHECK_THAT(talk.executor.rewind(4).error().what(), ContainsSubstring("back to 4 positions: it has 3"));
    CHECK(talk.executor.cache_length() == 3);

    TestGraph graph = talk.layer.graph();
    graph.node("Neg", {graph.declare("sign", DataType::Float, Shape{1})}, {"other_sign"});
    Options options = talk.layer.options();
    options.state.push_back({"other_sign", "sign"});
    Executor<> mixed = executor_of(graph.output("other_sign"), options);
    CHECK_THAT(mixed.rewind(0).error().what(), ContainsSubstring("the state 'sign' does not grow"));
}

TEST_CASE("a cache that only some runs extend is cut back too") {
    TestGraph extends;
    extends.output(extends.add("Concat", {"past", "rows"}, {{"axis", 2}}));
    TestGraph keeps;
    keeps.output(keeps.add("Identity", {"past"}));
    TestGraph graph;
    graph.declare("past", DataType::Float, Shape{1, 1, -1, 1});
    graph.feed(graph.declare("rows", DataType::Float, Shape{1, 1, -1, 1}), floats({1, 1, 2, 1}, {1, 2}));
    graph.feed(graph.declare("commits", DataType::Bool, Shape{1}), tensor<bool>({1}, {true}));
    graph.node("If", {"commits"}, {"present"}, {{"then_branch", extends}, {"else_branch", keeps}});
    Executor<> executor = executor_of(graph.output("present"), {.state = {{"present", "past", Shape{1, 1, 0, 1}}}});
    executor.run(graph.feeds()).value();
    CHECK(executor.cache_length() == 2);
    CHECK(executor.rewind(1));
    CHECK(mismatch(executor.run(graph.feeds()).value()[0], floats({1, 1, 3, 1}, {1, 1, 2}), 0, 0) == "");
}

TEST_CASE("the outputs of a run keep its cache, whatever happens to the executor") {
    Talk plain({}, {.optimize = false});
    const Outputs expected = plain.say(70, 1);
    std::vector<Outputs> kept;
    {
        Talk talk;
        kept.assign(2, talk.say(70, 1));
        talk.say(1, 5);
        talk.executor.rewind(66).value();
        talk.say(9, 9);
        talk.executor.reset();
        CHECK(talk.executor.cache_length() == 0);
        talk.say(70, 13);
        CHECK(talk.executor.outputs()[1].type == DataType::Float);
        CHECK(talk.executor.outputs()[1].shape == Shape{-1, 2, -1, 16});
    }
    std::string other_fault;
    std::thread other([&] { other_fault = first_mismatch(kept[1], expected); });
    CHECK(mismatch(kept[0].begin()[2], expected["present_value"]) == "");
    CHECK(mismatch(*kept[0].find("present_key"), expected["present_key"]) == "");
    other.join();
    CHECK(other_fault == "");
}

TEST_CASE("a cache that the caller feeds takes the place of the executor's") {
    for (const DataType type : {DataType::Float, DataType::Float16}) {
        Talk first({.type = type});
        const Outputs saved = first.say(66, 1);
        Talk second({.type = type});
        second.say(3, 5);
        TestGraph restoring = second.graph;
        restoring.feed("past_key", saved["present_key"]);
        restoring.feed("past_value", saved["present_value"]);
        second.layer.feed(restoring, 66, 1, 9);
        CHECK(first_mismatch(second.executor.run(restoring.feeds()).value(), first.say(1, 9), 0) == "");
        CHECK(first_mismatch(second.say(1, 13), first.say(1, 13), 0) == "");
    }
}

TEST_CASE("a cache survives a run whose given initializer keeps it from growing in place") {
    const CachedLayer layer{.spelling = Spelling::Torch, .has_factor_input = true};
    Talk talk(layer);
    Talk plain(layer, {.optimize = false});
    talk.say(3, 1);
    plain.say(3, 1);
    TestGraph given = talk.graph;
    layer.feed(given, 3, 1, 5);
    given.feed("factor", scalar(2));
    CHECK(first_mismatch(talk.executor.run(given.feeds()).value(), plain.executor.run(given.feeds()).value()) == "");
    CHECK(!has_paged(talk.executor));
    CHECK(first_mismatch(talk.say(1, 9), plain.say(1, 9)) == "");
    CHECK(has_paged(talk.executor));
}

TEST_CASE("a cache grows though only it is asked for, and no further than the limit on memory") {
    Talk talk({}, {.outputs = {"present_value"}, .limits = {.max_buffer_bytes = 1 << 20}});
    CHECK(talk.say(2, 1)[0].shape() == Shape{1, 2, 2, 16});
    Talk small({.heads = 1, .cache_heads = 1, .depth = 512}, {.limits = {.max_buffer_bytes = 64 * 512 * 4 + 20000}});
    while (small.executor.cache_length() < 64) {
        small.say(1, 1);
    }
    small.layer.feed(small.graph, 64, 1, 1);
    CHECK(small.executor.run(small.graph.feeds()).error().code() == ErrorCode::LimitExceeded);
    CHECK(small.executor.cache_length() == 64);
}

TEST_CASE("merged decoders extend one cache under an If, and keep the encoder's") {
    const CachedLayer layer{.spelling = Spelling::Torch, .heads = 2};
    TestGraph graph = merged_decoders(layer);
    Options options = layer.options();
    options.state.push_back({"kept_key", "heard_key", options.state[0].shape});
    options.state.push_back({"kept_value", "heard_value", options.state[0].shape});
    Executor<> paged = executor_of(graph, options);
    Options watching = options;
    watching.observer = [](const NodeResult&) {};
    Executor<> watched = executor_of(graph, watching);
    options.optimize = false;
    Executor<> plain = executor_of(graph, options);
    // The second text starts again, with no reset.
    const int64_t steps[][3] = {{0, 4, 4}, {4, 1, 4}, {5, 2, 4}, {3, 1, 4}, {0, 2, 2}, {2, 1, 2}};
    for (const auto& [past, count, heard] : steps) {
        if (past > 0) {
            paged.rewind(static_cast<size_t>(past)).value();
            plain.rewind(static_cast<size_t>(past)).value();
            watched.rewind(static_cast<size_t>(past)).value();
        }
        layer.feed(graph, past, count, static_cast<unsigned>(past + count));
        graph.feed("has_past", tensor<bool>({1}, {past > 0}));
        const Outputs actual = paged.run(graph.feeds()).value();
        CHECK(first_mismatch(actual, plain.run(graph.feeds()).value()) == "");
        CHECK(first_mismatch(actual, watched.run(graph.feeds()).value()) == "");
        CHECK(actual["present_key"].shape() == Shape{1, 2, past + count, 16});
        CHECK(actual["kept_value"].shape() == Shape{1, 2, heard, 16});
    }
    // Only a paged cache takes this option, which shows in the last bits.
    options.optimize = options.half_cache = true;
    graph.feed("has_past", tensor<bool>({1}, {false}));
    const Outputs rounded = graph.run(options).value();
    const Outputs exact = paged.run(graph.feeds()).value();
    for (size_t i = 1; i < exact.size(); ++i) {
        CHECK(mismatch(rounded[i], exact[i], 0, 0) != "");
        CHECK(mismatch(rounded[i], exact[i], 1e-3, 1e-6) == "");
    }
}

}  // namespace onnxlite::test
