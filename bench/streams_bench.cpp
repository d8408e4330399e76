// What a stream costs for each sample: against a network with hand-written state, against computing the receptive field
// for every block, and with a block size that changes on every call.
#include <benchmark/benchmark.h>

#include <onnxlite.hpp>

#include <random>
#include <vector>

namespace {

namespace ol = onnxlite;
using Value = ol::GraphBuilder::Value;

constexpr int64_t block = 64;
constexpr int64_t channels = 16;
constexpr int64_t hidden = 24;
constexpr int layers = 10;
constexpr int64_t reach = 2 * ((1 << layers) - 1);

constexpr std::array<float, 4096> numbers = [] {
    std::array<float, 4096> values{};
    uint32_t seed = 1;
    for (float& value : values) {
        seed = seed * 1664525 + 1013904223;
        value = (static_cast<float>(seed >> 8) / (1 << 24) - 0.5F) / 3;
    }
    return values;
}();

struct Network : ol::GraphBuilder {
    size_t next = 0;

    constexpr Value seeded(const ol::Shape& shape) {
        return weights(std::span(numbers).subspan(next += 16, static_cast<size_t>(shape.count())), shape);
    }

    constexpr Value conv(Value x, int64_t from, int64_t to, int64_t taps = 1, int64_t dilation = 1) {
        return add("Conv", {x, seeded({to, from, taps}), seeded({to})}, {{"dilations", {dilation}}});
    }

    constexpr Value last(Value x, int64_t count) {
        return add("Slice", {x, constant({-count}), constant({INT64_MAX}), constant<int64_t>({2})});
    }
};

/// One array of Neural Amp Modeler's WaveNet. Without state, its input is the whole receptive field of a block.
template <bool HasState>
constexpr ol::GraphBuilder wavenet() {
    Network net;
    int64_t length = HasState ? block : block + reach;
    const Value x = net.input("x", ol::DataType::Float, {1, 1, length});
    Value h = net.conv(x, 1, channels);
    Value skip;
    for (int layer = 0; layer < layers; ++layer) {
        const int64_t history = int64_t{2} << layer;
        Value window = h;
        if (HasState) {
            const char name[] = {'s', static_cast<char>('0' + layer), '\0'};
            window =
                net.add("Concat", {net.input(name, ol::DataType::Float, {1, channels, history}), h}, {{"axis", 2}});
            net.output(name, net.last(window, history));
        }
        length -= HasState ? 0 : history;
        const Value mix = net.conv(net.last(x, length), 1, channels);
        const Value z = net.add("Tanh", {net.add("Add", {net.conv(window, channels, channels, 3, history / 2), mix})});
        skip = layer == 0 ? net.last(z, block) : net.add("Add", {skip, net.last(z, block)});
        h = net.add("Add", {net.last(h, length), net.conv(z, channels, channels)});
    }
    net.output("y", net.conv(skip, channels, 1));
    return net;
}

constexpr ol::GraphBuilder windowed() {
    return wavenet<false>();
}

constexpr ol::GraphBuilder with_state() {
    return wavenet<true>();
}

constexpr ol::GraphBuilder recurrent() {
    Network net;
    const Value x = net.input("x", ol::DataType::Float, {-1, 1, 1});
    const Value y = net.add(
        "LSTM", {x, net.seeded({1, 4 * hidden, 1}), net.seeded({1, 4 * hidden, hidden}), net.seeded({1, 8 * hidden})});
    net.output("y", net.add("MatMul", {y, net.seeded({hidden, 1})}));
    return net;
}

void report(benchmark::State& state, size_t samples) {
    state.counters["sample"] = {static_cast<double>(samples),
                                benchmark::Counter::kIsRate | benchmark::Counter::kInvert};
}

/// The arguments are the smallest and the largest block.
void play(benchmark::State& state, auto& stream) {
    std::minstd_rand dice;
    std::vector<size_t> sizes(1024);
    for (size_t& size : sizes) {
        size = static_cast<size_t>(std::uniform_int_distribution<int64_t>(state.range(0), state.range(1))(dice));
    }
    std::vector<float> out(numbers.size());
    size_t samples = 0;
    size_t call = 0;
    for ([[maybe_unused]] auto turn : state) {
        samples += stream.process(std::span(numbers).first(sizes[call++ % sizes.size()]), out).value();
    }
    report(state, samples);
}

void run_blocks(benchmark::State& state, ol::Executor<> executor, int64_t length) {
    const ol::TensorView x(numbers.data(), {1, 1, length});
    for ([[maybe_unused]] auto turn : state) {
        executor.run({{"x", x}}).value();
    }
    report(state, static_cast<size_t>(state.iterations() * block));
}

void wavenet_window_executor(benchmark::State& state) {
    run_blocks(state, ol::Executor<>(windowed()), block + reach);
}

void wavenet_by_hand_executor(benchmark::State& state) {
    ol::Options options;
    for (int layer = 0; layer < layers; ++layer) {
        options.state.push_back({"s" + std::to_string(layer), "s" + std::to_string(layer)});
    }
    run_blocks(state, ol::Executor<>(with_state(), options), block);
}

void wavenet_by_hand_static(benchmark::State& state) {
    static ol::StaticExecutor<with_state, ol::TieState<"s0", "s0">, ol::TieState<"s1", "s1">, ol::TieState<"s2", "s2">,
                              ol::TieState<"s3", "s3">, ol::TieState<"s4", "s4">, ol::TieState<"s5", "s5">,
                              ol::TieState<"s6", "s6">, ol::TieState<"s7", "s7">, ol::TieState<"s8", "s8">,
                              ol::TieState<"s9", "s9">>
        net;
    std::copy_n(numbers.begin(), block, net.input<"x">().begin());
    for ([[maybe_unused]] auto turn : state) {
        net.run();
        benchmark::DoNotOptimize(net.output<"y">().data());
    }
    report(state, static_cast<size_t>(state.iterations() * block));
}

void wavenet_stream(benchmark::State& state) {
    ol::Stream<> stream(windowed(), {.time_axes = {{"x", 2}}});
    play(state, stream);
}

void wavenet_static_stream(benchmark::State& state) {
    static ol::StaticStream<windowed, ol::StreamAlong<"x", 2>> stream;
    play(state, stream);
}

void lstm_stream(benchmark::State& state) {
    ol::Stream<> stream(recurrent(), {.time_axes = {{"x", 0}}});
    play(state, stream);
}

void lstm_static_stream(benchmark::State& state) {
    static ol::StaticStream<recurrent, ol::StreamAlong<"x", 0>> stream;
    play(state, stream);
}

/// Each range of sizes, and a steady size of the same mean.
void block_sizes(benchmark::internal::Benchmark* benchmark) {
    benchmark->Args({32, 32})->Args({1, 63})->Args({64, 64})->Args({1, 127})->Args({256, 256})->Args({1, 511});
}

BENCHMARK(wavenet_window_executor);
BENCHMARK(wavenet_by_hand_executor);
BENCHMARK(wavenet_stream)->Apply(block_sizes);
BENCHMARK(wavenet_by_hand_static);
BENCHMARK(wavenet_static_stream)->Apply(block_sizes);
BENCHMARK(lstm_stream)->Apply(block_sizes);
BENCHMARK(lstm_static_stream)->Apply(block_sizes);

}  // namespace
