// Caches stay on the device, and keep all that they promise on the CPU.
#include <thread>

#include "support/cached_layers.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

namespace onnxlite::test {
namespace {

bool has_cached_on_device(const Executor<>& executor) {
    return std::ranges::any_of(executor.profile(), [](const StepProfile& step) {
        return step.kernel == "cached" && step.place == Place::Device;
    });
}

/// Empty if a prompt in pieces and single tokens agree with the plain graph.
std::string cached_mismatch(const CachedLayer& layer, std::initializer_list<int64_t> steps, const Options& options) {
    Talk device(layer, options);
    Talk plain(layer, {.optimize = false});
    const double tolerance = options.half_cache || layer.type != DataType::Float ? 4e-3 : 2e-5;
    for (const int64_t count : steps) {
        const auto past = static_cast<unsigned>(plain.executor.cache_length());
        const std::string fault = first_mismatch(device.say(count, 3 * past), plain.say(count, 3 * past), tolerance) +
                                  take_validation_messages();
        if (!fault.empty() || !has_cached_on_device(device.executor)) {
            return "after " + std::to_string(past) + " positions: " + (fault.empty() ? "not on the device" : fault);
        }
    }
    return "";
}

}  // namespace

TEST_CASE("each spelling of an attention keeps its cache on the device") {
    constexpr DataType half = DataType::Float16;
    constexpr DataType real = DataType::Float;
    const CachedLayer cases[] = {
        {.spelling = Spelling::PackedGroupQuery, .batch = 2, .rotated_pairs = 8},
        {.attributes = {{"rotary_interleaved", 1}, {"causal", 0}, {"scale", 0.4}}, .rotated_pairs = 5},
        {.batch = 2, .attributes = {{"local_window_size", 9}}, .rotated_pairs = 3, .has_positions = true},
        {.has_sink = true, .mask = real, .window = 20},
        {.type = half, .rotated_pairs = 7},
        {.spelling = Spelling::Standard, .attributes = {{"is_causal", 1}, {"left_window_size", 30}}},
        {.spelling = Spelling::MergedStandard, .batch = 2, .mask = real},
        {.spelling = Spelling::Torch, .mask = DataType::Bool, .window = 7},
    };
    for (const Disguise disguise : {Disguise::None, Disguise::Large}) {
        for (const CachedLayer& layer : cases) {
            CAPTURE(disguise, &layer - cases);
            CHECK(cached_mismatch(layer, {5, 1, 65, 1}, {.device = test_device(disguise)}) == "");
        }
    }
}

TEST_CASE("a cache on the device outgrows its buffer, at an odd depth and in float16 too") {
    const CachedLayer layer{.heads = 2, .cache_heads = 1, .depth = 7, .batch = 2, .rotated_pairs = 3, .has_sink = true};
    for (const bool is_half : {false, true}) {
        for (const Disguise disguise : all_disguises) {
            CAPTURE(is_half, disguise);
            CHECK(cached_mismatch(layer, {3, 253, 1, 2}, {.half_cache = is_half, .device = test_device(disguise)}) ==
                  "");
        }
    }
}

TEST_CASE("a token is one submission, which allocates nothing and seldom needs a recording") {
    Talk talk({.rotated_pairs = 8}, {.device = test_device(Disguise::Large)});
    talk.say(130, 1);
    talk.say(1, 1);
    const LoaderControls& calls = loader_controls();
    const auto counts = [&] { return std::array<int, 3>{calls.submissions, calls.recordings, calls.allocations}; };
    std::array expected = counts();
    for (unsigned token = 0; token < 60; ++token) {
        talk.say(1, token);
        if (token == 30) {
            talk.executor.rewind(140).value();
        }
    }
    expected[0] += 60;
    CHECK(counts() == expected);
}

TEST_CASE("the sum of a mask that gives the lengths stays on the host") {
    TestGraph graph;
    const std::string mask = graph.input(tensor<int64_t>({1, 3}, {1, 1, 0}));
    const std::string length = graph.add("ReduceSum", {mask, graph.constant(ints({1}))}, {{"keepdims", 0}});
    const std::string x = graph.input(random_tensor({1, 1, 3, 16}, 1));
    graph.output(graph.add("Attention", {x, x, x, "", "", "", length}));
    const int before = loader_controls().submissions;
    CHECK(first_mismatch(graph.run({.device = test_device()}).value(), graph.run().value()) == "");
    CHECK(loader_controls().submissions == before + 1);
}

TEST_CASE("sequences on the device have their own lengths, in a cache that grows or in a buffer") {
    const CachedLayer layer{.batch = 2, .rotated_pairs = 8};
    TestGraph graph = layer.graph();
    for (const int64_t buffer : {0, 100}) {
        Options options = layer.options({.optimize = false});
        for (State& state : options.state) {
            (*state.shape)[2] = buffer;
        }
        Executor<> plain = executor_of(graph, options);
        Executor<> device = executor_of(graph, {.state = options.state, .device = test_device()});
        // The second prompt is padded. The last two steps go back, and then leave a gap.
        const double steps[][3] = {{70, 69, 2}, {1, 70, 3}, {1, 71, 4}, {2, 10, 6}, {1, 68, 7}};
        std::vector<std::array<Outputs, 2>> results;
        for (const auto& [count, first, second] : steps) {
            layer.feed(graph, static_cast<int64_t>(first + 1 - count), static_cast<int64_t>(count), 5);
            graph.feed("last", tensor_of(DataType::Int32, {2}, {first, second}));
            results.push_back({device.run(graph.feeds()).value(), plain.run(graph.feeds()).value()});
        }
        for (const auto& [actual, expected] : results) {
            CHECK(first_mismatch(actual, expected) == "");
        }
        CHECK(has_cached_on_device(device));
    }
    CHECK(take_validation_messages() == "");
}

TEST_CASE("outputs keep their cache on the device, whatever happens to the executor") {
    Talk plain({}, {.optimize = false});
    const Outputs expected = plain.say(70, 1);
    plain.executor.rewind(66).value();
    std::vector<Outputs> kept;
    {
        Talk talk({}, {.device = test_device()});
        kept.assign(2, talk.say(70, 1));
        talk.say(1, 5);
        talk.executor.rewind(66).value();
        CHECK(first_mismatch(talk.say(9, 9), plain.say(9, 9)) == "");
        CHECK(talk.executor.clone().value().cache_length() == 0);
        talk.executor.reset();
        CHECK(first_mismatch(talk.say(70, 1), expected) == "");
    }
    std::string other_fault;
    std::thread other([&] { other_fault = first_mismatch(kept[1], expected); });
    CHECK(first_mismatch(kept[0], expected) == "");
    other.join();
    CHECK(other_fault + take_validation_messages() == "");
}

TEST_CASE("a cache that the caller feeds goes to the device") {
    for (const bool is_half : {false, true}) {
        const Options options{.half_cache = is_half, .device = test_device()};
        Talk first({}, options);
        const Outputs saved = first.say(66, 1);
        Talk second({}, options);
        second.say(3, 5);
        TestGraph restoring = second.graph;
        restoring.feed("past_key", saved["present_key"]);
        restoring.feed("past_value", saved["present_value"]);
        second.layer.feed(restoring, 66, 1, 9);
        CHECK(first_mismatch(second.executor.run(restoring.feeds()).value(), first.say(1, 9), 0) == "");
        CHECK(first_mismatch(second.say(1, 13), first.say(1, 13), 0) == "");
    }
}

TEST_CASE("a run that fails leaves the cache on the device as it was") {
    Talk talk({}, {.device = test_device()});
    Talk plain({}, {.optimize = false});
    talk.say(200, 1);
    plain.say(200, 1);
    TestGraph bad = talk.graph;
    talk.layer.feed(bad, 300, 1, 5);
    CHECK_THAT(talk.executor.run(bad.feeds()).error().what(), ContainsSubstring("seqlens_k is 300"));
    // The first goes back over rows that the state has, and the second adds some.
    for (const int64_t past : {10, 200}) {
        const Meanwhile refused(loader_controls().submission, VK_ERROR_OUT_OF_DEVICE_MEMORY);
        talk.layer.feed(bad, past, 2, 5);
        CHECK(talk.executor.run(bad.feeds()).error().code() == ErrorCode::OutOfMemory);
    }
    CHECK(first_mismatch(talk.say(1, 9), plain.say(1, 9)) == "");
}

TEST_CASE("a cache past the device's limit is an error") {
    const Meanwhile small(loader_controls().largest_binding, uint32_t{1} << 15);
    Talk talk({.heads = 2}, {.device = open_test_device().value()});
    talk.say(256, 1);
    talk.layer.feed(talk.graph, 256, 1, 1);
    CHECK_THAT(talk.executor.run(talk.graph.feeds()).error().what(),
               ContainsSubstring("a cache of 257 positions needs 32896 bytes, and the device's limit is 32768"));
}

TEST_CASE("a cache comes back from the device for a run whose given initializer keeps it a tensor") {
    const CachedLayer layer{.spelling = Spelling::Torch, .has_factor_input = true};
    Talk talk(layer, {.device = test_device()});
    Talk plain(layer, {.optimize = false});
    talk.say(3, 1);
    plain.say(3, 1);
    TestGraph given = talk.graph;
    layer.feed(given, 3, 1, 5);
    given.feed("factor", scalar(2));
    CHECK(first_mismatch(talk.executor.run(given.feeds()).value(), plain.executor.run(given.feeds()).value()) == "");
    CHECK(first_mismatch(talk.say(1, 9), plain.say(1, 9)) == "");
    CHECK(has_cached_on_device(talk.executor));
}

TEST_CASE("the branches of merged decoders find their caches on one side") {
    const CachedLayer layer{.spelling = Spelling::Torch, .heads = 2};
    TestGraph graph = merged_decoders(layer);
    Options options = layer.options({.optimize = false});
    options.state.push_back({"kept_key", "heard_key", options.state[0].shape});
    options.state.push_back({"kept_value", "heard_value", options.state[0].shape});
    // With the sum on the CPU, the attention to the encoder is too small for the device. The other branch writes its
    // cache, and must follow it.
    const auto add = [](const RunContext& context, const Attributes&) {
        std::transform(context.input<float>(0), context.input<float>(0) + context.input_layout().count,
                       context.input<float>(1), context.output<float>(), std::plus());
        return true;
    };
    options.operators = {{{.name = "Add"}, like_first_input, add}};
    Executor<> plain = executor_of(graph, options);
    options.optimize = true;
    options.device = test_device();
    Executor<> device = executor_of(graph, options);
    for (const auto& [past, count] : {std::pair(0, 4), {4, 1}, {5, 2}, {0, 2}, {2, 1}}) {
        layer.feed(graph, past, count, static_cast<unsigned>(past + count));
        graph.feed("has_past", tensor<bool>({1}, {past > 0}));
        CHECK(first_mismatch(device.run(graph.feeds()).value(), plain.run(graph.feeds()).value()) == "");
    }
    CHECK(std::ranges::count(device.placement(), "a node on the CPU shares its cache", &NodePlacement::reason) == 2);
    CHECK(take_validation_messages() == "");
}

}  // namespace onnxlite::test
