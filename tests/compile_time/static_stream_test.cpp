// StaticStream: blocks of any size give the whole signal's result.
#include "compile_time/against_reference.hpp"
#include "support/streams.hpp"

namespace onnxlite::test {
namespace static_stream_test {

/// Without padding, and exported for one length.
constexpr GraphBuilder wavenet() {
    SeededGraph graph;
    const auto x = graph.input("x", DataType::Float, {1, 1, 400});
    auto h = graph.add("Conv", {x, graph.seeded({4, 1, 1}), graph.seeded({4})});
    int64_t length = 400;
    for (const int64_t dilation : {1, 24}) {
        length -= 2 * dilation;
        const auto z = graph.add("Conv", {h, graph.seeded({4, 4, 3}), graph.seeded({4})}, {{"dilations", {dilation}}});
        h = graph.add("Add", {graph.last_rows(h, length, 2), graph.add("Tanh", {z})});
    }
    graph.output("y", graph.add("Mul", {h, graph.input("gain", DataType::Float, {1})}));
    return graph;
}

/// It looks ahead, halves the rate, and has a recurrent layer for which there is only the general kernel.
constexpr GraphBuilder strided() {
    SeededGraph graph;
    const auto x = graph.input("x", DataType::Float, {-1, 2, -1});
    const auto ahead = graph.add("Conv", {x, graph.seeded({3, 2, 5})}, {{"pads", {2, 2}}});
    const auto half = graph.add("Conv", {ahead, graph.seeded({3, 3, 4})}, {{"pads", {2, 0}}, {"strides", {2}}});
    const auto rows = graph.add("Transpose", {half}, {{"perm", {2, 0, 1}}});
    graph.output("y", graph.add("RNN", {rows, graph.seeded({1, 3, 3}), graph.seeded({1, 3, 3}), graph.seeded({1, 6})},
                                {{"clip", 2.0F}}));
    return graph;
}

/// More weights than the kernels of constant size take, with an upsampling between them.
inline std::array<float, 80 * 80 * 3> many_weights;

constexpr GraphBuilder wide() {
    SeededGraph graph;
    const auto x = graph.add("ConvTranspose", {graph.input("x", DataType::Float, {1, 1, -1}), graph.seeded({1, 80, 4})},
                             {{"strides", {2}}});
    const auto dense = graph.add("Conv", {x, graph.weights(many_weights, {80, 80, 3})}, {{"pads", {2, 0}}});
    const auto depthwise = graph.add("Conv", {dense, graph.seeded({80, 1, 3})}, {{"pads", {2, 0}}, {"group", 80}});
    const auto rows = graph.add("Transpose", {graph.add("Add", {x, depthwise})}, {{"perm", {0, 2, 1}}});
    graph.output("y", graph.add("MatMul", {rows, graph.weights(many_weights, {80, 240})}));
    return graph;
}

/// A sample is an index into a table, and a divisor.
constexpr GraphBuilder lookup() {
    SeededGraph graph;
    const auto x = graph.input("x", DataType::Float, {-1});
    const auto index = graph.add("Cast", {x}, {{"to", DataType::Int64}});
    const auto behind = graph.add("Sub", {index, graph.constant<int64_t>({10})});
    graph.output("entry", graph.add("Gather", {graph.constant({0.5F, 1.5F, 2.5F}), behind}));
    graph.output("share", graph.add("Div", {graph.constant<int64_t>({120}), index}));
    return graph;
}

using WaveNet = StaticStream<wavenet, StreamAlong<"x", 2>, MaxFrames<16>>;
using Strided = StaticStream<strided, StreamAlong<"x", -1>, MaxFrames<10>, WeightsInPlace>;

static_assert(WaveNet::delay() == 50 && WaveNet::inputs().size() == 1 && WaveNet::outputs()[0].name == "y");
static_assert(Strided::delay() == 1 && Strided::inputs()[0].frames_per_step == 2);

TEST_CASE("a StaticStream equals the whole signal, in blocks of any size") {
    const float gain = 3;
    const Tensor mono = random_tensor({1, 1, 400}, 1);
    const Tensor stereo = random_tensor({1, 2, 400}, 2);
    const Tensor wave =
        Executor<>(wavenet(), {.optimize = false}).run({{"x", mono}, {"gain", {&gain, {1}}}}).value()[0];
    const Tensor rows = Executor<>(strided(), {.optimize = false}).run({{"x", stereo}}).value()[0];
    for (const Isa isa : all_isas) {
        const auto first = std::make_unique<WaveNet>(isa);
        const auto second = std::make_unique<Strided>(isa);
        first->input<"gain">()[0] = gain;
        for (const size_t longest : {1U, 7U, 50U}) {
            INFO(name_of(isa) << ", blocks up to " << longest);
            CHECK(stream_mismatch(*first, mono, wave, longest) == "");
            CHECK(stream_mismatch(*second, stereo, rows, longest) == "");
            first->reset();
            second->reset();
        }
    }
}

TEST_CASE("the general kernels of a StaticStream stop at a run's last frame") {
    const Tensor numbers = random_tensor({many_weights.size()}, 3, -0.2, 0.2);
    std::ranges::copy(numbers.as<float>(), many_weights.begin());
    const Tensor signal = random_tensor({1, 1, 100}, 1);
    const Tensor whole = Executor<>(wide()).run({{"x", signal}}).value()[0];
    const auto stream = std::make_unique<StaticStream<wide, StreamAlong<"x", 2>, MaxFrames<12>>>();
    CHECK(stream_mismatch(*stream, signal, whole, 15) == "");
}

TEST_CASE("a short block fails only on its own frames") {
    StaticStream<lookup, StreamAlong<"x", 0>, MaxFrames<8>> stream;
    std::array<float, 2> entries{};
    std::array<int64_t, 2> shares{};
    REQUIRE(stream.process({std::array{12.0F, 10.0F}}, {entries, shares}));
    CHECK(entries == std::array{2.5F, 0.5F});
    CHECK(shares == std::array<int64_t, 2>{10, 12});
    CHECK(!stream.process({std::array{12.0F, 13.0F}}, {entries, shares}));
}

}  // namespace static_stream_test
}  // namespace onnxlite::test
