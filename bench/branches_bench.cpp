// What a second thread gains on networks whose steps are small, and which have independent branches or none.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <onnxlite/toolkit.hpp>
#include <random>
#include <vector>

#include "onnxlite/graph/builder.hpp"

namespace {

namespace ol = onnxlite;
using Value = ol::GraphBuilder::Value;

/// A graph with one input, and seeded weights that keep values near 1.
class SeededNetwork {
public:
    Value input(const ol::Shape& shape) {
        input_ = {numbers(shape.count(), 1), shape};
        return graph.input("x", ol::DataType::Float, shape);
    }

    Value weights(const ol::Shape& shape, int64_t depth) {
        return graph.weights(numbers(shape.count(), std::sqrt(2 / static_cast<float>(depth))), shape);
    }

    Value dense(Value x, int64_t in, int64_t out) {
        return graph.add("Relu", {graph.add("MatMul", {x, weights({in, out}, in)})});
    }

    Value conv(Value x, int64_t in, int64_t out, int64_t size, int64_t groups = 1) {
        const Value filter = weights({out, in / groups, size, size}, in / groups * size * size);
        return graph.add("Relu", {graph.add("Conv", {x, filter}, {{"auto_pad", "SAME_UPPER"}, {"group", groups}})});
    }

    /// The median of the runs in 2 ms.
    double seconds_to_run(ol::Executor<>& executor) const {
        using Clock = std::chrono::steady_clock;
        std::vector<double> times;
        for (const auto end = Clock::now() + std::chrono::milliseconds(2); times.size() < 3 || Clock::now() < end;) {
            const auto start = Clock::now();
            executor.run({{"x", input_}}).value();
            times.push_back(std::chrono::duration<double>(Clock::now() - start).count());
        }
        return median(times);
    }

    static double median(std::vector<double> values) {
        std::ranges::sort(values);
        return values[values.size() / 2];
    }

    ol::GraphBuilder graph;

private:
    const std::vector<float>& numbers(int64_t count, float spread) {
        std::normal_distribution<float> normal(0, spread);
        std::vector<float>& made = arrays_.emplace_back(static_cast<size_t>(count));
        std::ranges::generate(made, [&] { return normal(random_); });
        return made;
    }

    std::mt19937 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::deque<std::vector<float>> arrays_;
    ol::TensorView input_;
};

void join_four(SeededNetwork& net, const auto& tower) {
    net.graph.output("y", net.graph.add("Concat", {tower(), tower(), tower(), tower()}, {{"axis", 1}}));
}

Value dense_layers(SeededNetwork& net, Value x, int layers) {
    for (int layer = 0; layer < layers; ++layer) {
        x = net.dense(x, 96, 96);
    }
    return x;
}

void dense_towers(SeededNetwork& net) {
    const Value x = net.input({8, 96});
    join_four(net, [&] { return dense_layers(net, x, 8); });
}

void dense_chain(SeededNetwork& net) {
    net.graph.output("y", dense_layers(net, net.input({8, 96}), 32));
}

void convolution_towers(SeededNetwork& net) {
    const Value x = net.input({1, 32, 8, 8});
    join_four(net, [&] {
        Value y = x;
        for (int block = 0; block < 6; ++block) {
            y = net.graph.add("Add", {y, net.conv(net.conv(y, 32, 32, 3, 32), 32, 32, 1)});
        }
        return y;
    });
}

void recurrent_towers(SeededNetwork& net) {
    const Value x = net.input({100, 1, 16});
    join_four(net, [&] {
        return net.graph.add("LSTM", {x, net.weights({1, 256, 16}, 64), net.weights({1, 256, 64}, 64)},
                             {{"hidden_size", 64}});
    });
}

/// Four modules with branches of unequal length.
void inception(SeededNetwork& net) {
    Value x = net.input({1, 128, 14, 14});
    for (int module = 0; module < 4; ++module) {
        const Value plain = net.conv(x, 128, 32, 1);
        const Value narrow = net.conv(net.conv(x, 128, 32, 1), 32, 48, 3);
        const Value wide = net.conv(net.conv(net.conv(x, 128, 16, 1), 16, 32, 3), 32, 32, 3);
        const Value pooled = net.graph.add("MaxPool", {x}, {{"kernel_shape", {3, 3}}, {"pads", {1, 1, 1, 1}}});
        x = net.graph.add("Concat", {plain, narrow, wide, net.conv(pooled, 128, 16, 1)}, {{"axis", 1}});
    }
    net.graph.output("y", x);
}

/// A head for classes and one for boxes, on each of three scales.
void detector_heads(SeededNetwork& net) {
    Value scale = net.input({1, 48, 20, 20});
    for (int level = 0; level < 3; ++level) {
        for (const int64_t channels : {20, 4}) {
            Value y = scale;
            for (int block = 0; block < 2; ++block) {
                y = net.conv(net.conv(y, 48, 48, 3, 48), 48, 48, 1);
            }
            net.graph.output("y" + std::to_string(10 * channels + level), net.conv(y, 48, channels, 1));
        }
        scale = net.graph.add("MaxPool", {scale}, {{"kernel_shape", {2, 2}}, {"strides", {2, 2}}});
    }
}

/// The time is that on two threads. The two executors take turns.
void second_thread(benchmark::State& state, void (*build)(SeededNetwork&)) {
    SeededNetwork net;
    build(net);
    ol::Executor<> two(std::move(net.graph), {.threads = 2});
    ol::Executor<> one = two.clone(1).value();
    std::vector<double> alone;
    std::vector<double> gains;
    for ([[maybe_unused]] auto turn : state) {
        alone.push_back(net.seconds_to_run(one));
        const double together = net.seconds_to_run(two);
        gains.push_back(alone.back() / together);
        state.SetIterationTime(together);
    }
    state.counters["one_thread_us"] = SeededNetwork::median(alone) * 1e6;
    state.counters["gain"] = SeededNetwork::median(gains);
}

void in_turns(benchmark::internal::Benchmark* benchmark) {
    benchmark->UseManualTime()->Iterations(41)->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(second_thread, dense_towers, dense_towers)->Apply(in_turns);
BENCHMARK_CAPTURE(second_thread, convolution_towers, convolution_towers)->Apply(in_turns);
BENCHMARK_CAPTURE(second_thread, recurrent_towers, recurrent_towers)->Apply(in_turns);
BENCHMARK_CAPTURE(second_thread, inception, inception)->Apply(in_turns);
BENCHMARK_CAPTURE(second_thread, detector_heads, detector_heads)->Apply(in_turns);
BENCHMARK_CAPTURE(second_thread, dense_chain, dense_chain)->Apply(in_turns);

}  // namespace
