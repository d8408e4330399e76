#include "compile_time/against_reference.hpp"

namespace onnxlite::test {
namespace {

/// Four kinds of history: one for a dilated convolution, one that is shorter than a block, one with time first, and
/// one with channels first that no convolution reads.
constexpr GraphBuilder histories() {
    SeededGraph graph;
    const auto x = graph.input("x", DataType::Float, {1, 3, 4});
    const auto far = graph.add("Concat", {graph.input("far", DataType::Float, {1, 3, 14}), x}, {{"axis", 2}});
    const auto h = graph.add("Conv", {far, graph.seeded({5, 3, 3}), graph.seeded({5})}, {{"dilations", {7}}});
    const auto near = graph.add("Concat", {graph.input("near", DataType::Float, {1, 5, 2}), h}, {{"axis", -1}});
    graph.output("y", graph.add("Conv", {near, graph.seeded({2, 5, 3})}));
    const auto rows = graph.add("Reshape", {x, graph.constant<int64_t>({6, 2})});
    const auto lines = graph.add("Concat", {graph.input("lines", DataType::Float, {18, 2}), rows}, {{"axis", 0}});
    const auto delay = graph.add("Concat", {graph.input("delay", DataType::Float, {1, 3, 6}), x}, {{"axis", 2}});
    graph.output("all_lines", lines);
    graph.output("all_delay", delay);
    graph.output("far_next", graph.last_rows(far, 14, 2));
    graph.output("near_next", graph.last_rows(near, 2, -1));
    graph.output("lines_next", graph.last_rows(lines, 18, 0));
    graph.output("delay_next", graph.last_rows(delay, 6, 2));
    return graph;
}

template <class Weights>
using Histories = StaticExecutor<histories, Weights, TieState<"far_next", "far">, TieState<"near_next", "near">,
                                 TieState<"lines_next", "lines">, TieState<"delay_next", "delay">>;
using Rings = Histories<WeightsPrepared>;

static_assert(steps_of<Rings>("ReadHistory") == 3 && steps_of<Rings>("Slice") == 0);
static_assert(steps_of<Histories<WeightsInPlace>>("Concat") == 4, "firmware has no memory for rings");
static_assert(Rings::input_shapes[1] == Shape{1, 3, 14} && Rings::output_shapes[3] == Shape{1, 3, 14});

/// What a history of [1, 3, 14] holds after a block of four `value`s.
std::array<float, 42> moved_on(std::span<const float, 42> state, float value) {
    std::array<float, 42> next{};
    for (size_t i = 0; i < next.size(); ++i) {
        next[i] = i % 14 < 10 ? state[i + 4] : value;
    }
    return next;
}

}  // namespace

TEST_CASE("a history gives what Concat and Slice give, as its ring goes round") {
    check_runs<Rings, 1>(histories(), 9);
    check_runs<Histories<WeightsInPlace>, 1>(histories(), 5);
}

TEST_CASE("a history is read and written in ONNX's order") {
    Rings net;
    std::ranges::fill(net.input<"x">(), 7.0F);
    REQUIRE(net.run());
    std::array<float, 42> state{};
    std::copy_n(seeded_weights.begin(), state.size(), state.begin());
    SECTION("by copies") {
        net.set_state<"far">(state);
        REQUIRE(net.run());
        CHECK(std::ranges::equal(net.output<"far_next">(), moved_on(state, 7)));
    }
    SECTION("through a span that is kept over several runs") {
        const std::span<float, 42> kept = net.input<"far">();
        CHECK(std::ranges::equal(kept, moved_on(std::array<float, 42>{}, 7)));
        REQUIRE(net.run());
        std::ranges::copy(state, kept.begin());
        REQUIRE(net.run());
        CHECK(std::ranges::equal(kept, moved_on(state, 7)));
    }
    SECTION("into a bound output, also after a reset") {
        net.bind_output<"far_next">(state);
        net.reset();
        REQUIRE(net.run());
        CHECK(state == moved_on(std::array<float, 42>{}, 7));
    }
}

}  // namespace onnxlite::test
