// Choosing one token among 49,152, from logits that are nearly even or as spread as a trained model's.
#include <benchmark/benchmark.h>

#include "onnxlite/exec/generation/sampler.hpp"

namespace sampling_bench {

using namespace onnxlite;

void choose_token(benchmark::State& state, double spread, Sampling sampling) {
    detail::RandomStream random(0);
    std::vector<float> logits(49152);
    std::generate(logits.begin(), logits.end(), [&] { return static_cast<float>(spread * random.normal()); });
    detail::Sampler<> sampler(0);
    for ([[maybe_unused]] auto turn : state) {
        benchmark::DoNotOptimize(sampler.choose(logits, sampling).value());
    }
}

BENCHMARK_CAPTURE(choose_token, greedy, 1, Sampling{});
BENCHMARK_CAPTURE(choose_token, even, 1, Sampling{1, 0, 0.9F});
BENCHMARK_CAPTURE(choose_token, spread, 4, Sampling{0.7F, 0, 0.9F});
BENCHMARK_CAPTURE(choose_token, top_k, 4, Sampling{0.7F, 40, 0.9F});

}  // namespace sampling_bench
