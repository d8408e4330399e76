// What it costs to plan again: a run on a length that is new, against a second run on the same length.
//
// It times a chain of small layers over a growing cache, or the model that ONNXLITE_BENCH_MODEL names. A free first
// dimension is 1, and every other free dimension is the length.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <onnxlite/toolkit.hpp>

#include <vector>
#include "onnxlite/graph/builder.hpp"

namespace {

namespace ol = onnxlite;

size_t allocations = 0;

/// More lengths than an executor keeps plans for.
constexpr int64_t shortest = 112;
constexpr int64_t lengths = 32;

/// Each layer appends one position to the cache, and attends to all of it.
ol::GraphBuilder attention_chain() {
    constexpr int layers = 32;
    constexpr int64_t width = 256;
    static const std::vector<float> weights(width * width, 1.0F / width);
    ol::GraphBuilder graph;
    auto token = graph.input("token", ol::DataType::Float, {1, 1, width});
    const auto past = graph.input("past", ol::DataType::Float, {1, -1, width});
    for (int layer = 0; layer < layers; ++layer) {
        const auto query = graph.add("MatMul", {token, graph.weights(weights, {width, width})});
        const auto cache = graph.add("Concat", {past, query}, {{"axis", 1}});
        const auto keys = graph.add("Transpose", {cache}, {{"perm", {0, 2, 1}}});
        const auto scores = graph.add("Softmax", {graph.add("MatMul", {query, keys})});
        token = graph.add("Add", {token, graph.add("MatMul", {scores, cache})});
    }
    graph.output("next", token);
    return graph;
}

ol::Executor<> make_executor() {
    const char* path = std::getenv("ONNXLITE_BENCH_MODEL");  // NOLINT(concurrency-mt-unsafe)
    return path != nullptr ? ol::Executor<>(ol::Model::open(path).value()) : ol::Executor<>(attention_chain());
}

/// Inputs for one length: ones where they are int64, as masks and tokens are, and otherwise zeros.
class Feeds {
public:
    Feeds(const ol::Executor<>& executor, int64_t length) {
        for (const ol::Port& port : executor.inputs()) {
            ol::Shape shape = port.shape.value_or(ol::Shape());
            for (int axis = 0; axis < shape.rank(); ++axis) {
                shape[axis] = shape[axis] >= 0 ? shape[axis] : (axis == 0 ? 1 : length);
            }
            ol::Tensor& tensor = tensors_.emplace_back(ol::Tensor::zeros(port.type, shape).value());
            if (port.type == ol::DataType::Int64) {
                std::fill_n(static_cast<int64_t*>(tensor.mutable_data()), tensor.size(), 1);
            }
            named_.push_back({port.name, tensor.view()});
        }
    }

    double seconds_to_run(ol::Executor<>& executor) const {
        const auto start = std::chrono::steady_clock::now();
        executor.run(named_).value();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }

    /// Brings the inputs into the cache, so that the second run has no head start.
    void touch() const {
        for (const ol::Tensor& tensor : tensors_) {
            const auto* bytes = static_cast<const char*>(tensor.data());
            benchmark::DoNotOptimize(std::count(bytes, bytes + tensor.view().size_bytes(), 0));
        }
    }

private:
    std::vector<ol::Tensor> tensors_;
    std::vector<ol::NamedTensor> named_;
};

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

void new_length_on_every_call(benchmark::State& state) {
    ol::Executor<> executor = make_executor();
    std::vector<Feeds> feeds;
    for (int64_t i = 0; i < lengths; ++i) {
        feeds.emplace_back(executor, shortest + i).seconds_to_run(executor);
    }
    std::vector<double> ratios;
    std::vector<double> extras;
    size_t allocated = 0;
    for ([[maybe_unused]] auto turn : state) {
        const Feeds& feed = feeds[ratios.size() % feeds.size()];
        feed.touch();
        const size_t before = allocations;
        const double planned = feed.seconds_to_run(executor);
        const double repeated = feed.seconds_to_run(executor);
        allocated += allocations - before;
        state.SetIterationTime(planned);
        ratios.push_back(planned / repeated);
        extras.push_back(planned - repeated);
    }
    state.counters["new_over_repeated"] = median(ratios);
    state.counters["extra_us"] = median(extras) * 1e6;
    state.counters["allocations"] = static_cast<double>(allocated);
}

BENCHMARK(new_length_on_every_call)->UseManualTime()->Iterations(2 * lengths)->Unit(benchmark::kMillisecond);

}  // namespace

void* operator new(std::size_t size) {
    ++allocations;
    void* memory = std::malloc(std::max<size_t>(size, 1));
    if (memory == nullptr) {
        throw std::bad_alloc();
    }
    return memory;
}

// Not inlined, or g++ sees `free` meet memory from `new` and warns.
[[gnu::noinline]] void operator delete(void* memory) noexcept {
    std::free(memory);
}

[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
    std::free(memory);
}
