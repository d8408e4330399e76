// Loading and running once, and checking, graphs of 10,000 and 100,000 nodes on a small stack. The larger must take
// at most 15 times as long.
#include <benchmark/benchmark.h>
#include <onnxlite/toolkit.hpp>

#include "support/large_graphs.hpp"

namespace onnxlite::test {
namespace {

using LargeGraphJob = bool (*)(const std::string& bytes, const std::vector<NamedTensor>& feeds);

bool load_and_run_once(const std::string& bytes, const std::vector<NamedTensor>& feeds) {
    Result<Executor<>> executor = Executor<>::create(Model::parse(bytes).value());
    return executor && executor->run(feeds);
}

bool check_once(const std::string& bytes, const std::vector<NamedTensor>&) {
    return check_model(Model::parse(bytes)).value().can_load;
}

void time_large_graph(benchmark::State& state, LargeGraphJob job, std::string_view form) {
    const LargeGraph graph(form, static_cast<int>(state.range(0)));
    const std::string bytes = graph.bytes();
    const std::vector<NamedTensor> feeds = graph.feeds();
    for ([[maybe_unused]] auto turn : state) {
        bool succeeded = false;
        on_small_stack([&] { succeeded = job(bytes, feeds); });
        if (!succeeded) {
            state.SkipWithError("the model was refused");
            break;
        }
    }
}

void register_large_graphs(const std::string& name, LargeGraphJob job) {
    for (const std::string_view form : LargeGraph::forms) {
        auto* timed = benchmark::RegisterBenchmark((name + std::string(form)).c_str(), time_large_graph, job, form);
        timed->Arg(10'000)->Arg(100'000)->Iterations(1)->MeasureProcessCPUTime()->Unit(benchmark::kMillisecond);
    }
}

[[maybe_unused]] const bool large_graphs_are_registered = [] {
    register_large_graphs("load_and_run/", load_and_run_once);
    register_large_graphs("check/", check_once);
    return true;
}();

}  // namespace
}  // namespace onnxlite::test
