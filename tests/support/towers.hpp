// Seeded graphs of small towers, whose branches run at the same time on several threads.
#pragma once

#include <random>
#include <thread>

#include "support/models.hpp"

namespace onnxlite::test {

/// The input `x` is [rows, 64]. Towers share inputs, work in place, take views and scratch memory, now and then read
/// one another, and are written in turn or interleaved.
class RandomTowers {
public:
    static constexpr int64_t width = 64;

    explicit RandomTowers(unsigned seed) : random_(seed) {
        std::string x = graph.declare("x", DataType::Float, Shape{-1, width});
        for (size_t stage = below(3); stage < 3; ++stage) {
            x = add_stage(dense(x));
        }
        graph.output(x);
    }

    TestGraph graph;

private:
    size_t below(size_t count) { return random_() % count; }

    std::string weights(const Shape& shape) {
        return graph.constant(random_tensor(shape, static_cast<unsigned>(random_()), -0.2, 0.2));
    }

    std::string dense(const std::string& x) { return graph.add("MatMul", {x, weights({width, width})}); }
    std::string reshaped(const std::string& x, const Tensor& shape) {
        return graph.add("Reshape", {x, graph.constant(shape)});
    }

    std::string add_stage(const std::string& stem) {
        Names tips(2 + below(5), stem);
        const size_t layers = 3 + below(6);
        const bool is_interleaved = below(2) == 0;
        for (size_t i = 0; i < layers * tips.size(); ++i) {
            std::string& tip = tips[is_interleaved ? i % tips.size() : i / layers];
            tip = add_layer(tip, below(12) == 0 ? tips[below(tips.size())] : stem);
            if (below(16) == 0 && i % 2 == 0) {
                graph.output(tip);
            }
        }
        return graph.add("Tanh", {graph.add("Sum", tips)});
    }

    std::string add_layer(const std::string& x, const std::string& other) {
        switch (below(6)) {
            case 0:
                return graph.add("Sin", {x});
            case 1:
                return graph.add("Softmax", {graph.add("Add", {other, x})});
            case 2:
                return graph.add("Mul", {x, graph.add("Cos", {dense(x)})});
            case 3: {
                const std::string image = reshaped(x, ints({-1, 4, 4, 4}));
                return reshaped(graph.add("Conv", {image, weights({4, 4, 3, 3})}, {{"pads", {1, 1, 1, 1}}}),
                                ints({-1, width}));
            }
            default:
                return dense(x);
        }
    }

    std::mt19937 random_;
};

/// A `parallel_for` with a new thread for each task.
inline void on_new_threads(int count, const std::function<void(int)>& task) {
    std::vector<std::thread> threads;
    threads.reserve(static_cast<size_t>(count));
    for (int i = 0; i < count; ++i) {
        threads.emplace_back(task, i);
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
}

/// Branches then take turns between their steps, even on one processor.
inline RunOptions taking_turns() {
    return {.should_stop = [] {
        std::this_thread::yield();
        return false;
    }};
}

inline bool have_same_bits(const Outputs& a, const Outputs& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const Tensor& x, const Tensor& y) {
        return x.shape() == y.shape() && std::memcmp(x.data(), y.data(), x.size_bytes()) == 0;
    });
}

}  // namespace onnxlite::test
