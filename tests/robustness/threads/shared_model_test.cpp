// Eight threads run executors of one model. tests/robustness/sanitize runs this under ThreadSanitizer.
#include <thread>

#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/temporary_folder.hpp"
#include "support/towers.hpp"

namespace onnxlite::test {
namespace {

constexpr size_t thread_count = 8;

/// Prepared weights, a convolution large enough to be split among workers, and a subgraph.
TestGraph graph_to_share() {
    TestGraph graph;
    const std::string image = graph.declare("image", DataType::Float, Shape{1, 16, -1, 32});
    const std::string y = graph.add("Conv", {image, graph.constant(random_tensor({16, 16, 3, 3}, 1))});
    TestGraph body;
    body.declare("turn", DataType::Int64, Shape());
    body.output(body.declare("goes_on", DataType::Bool, Shape())).output(body.add("Relu", {y}));
    return graph.output(graph.add("Loop", {graph.constant(tensor<int64_t>({}, {2})), ""}, {{"body", body}}));
}

/// Each thread has shapes of its own, so all of them plan.
Tensor image_for(size_t thread, size_t turn) {
    return random_tensor({1, 16, 24 + thread + turn, 32}, static_cast<unsigned>(thread));
}

TEST_CASE("Executors that share a model or its weights run side by side") {
    constexpr size_t turns = 3;
    const bool shares_weights = GENERATE(false, true);
    const Options options{.threads = GENERATE(1, 2)};
    const TemporaryFolder folder;
    const Model model = Model::open(folder.write("model.onnx", graph_to_share().bytes())).value();
    Executor<> first(model, options);

    // The outputs outlive their threads and executors, and this thread gives their memory back.
    std::vector<Outputs> results(thread_count * turns);
    std::vector<Outputs> expected(results.size());
    const auto run_turns = [](Executor<>& executor, size_t thread, std::vector<Outputs>& outputs) {
        for (size_t turn = 0; turn < turns; ++turn) {
            const Tensor image = image_for(thread, turn);
            outputs[thread * turns + turn] = executor.run({{"image", image}}).value();
        }
    };
    std::vector<std::thread> threads;
    threads.reserve(thread_count);
    for (size_t thread = 0; thread < thread_count; ++thread) {
        threads.emplace_back([&, thread] {
            Executor<> executor = shares_weights ? first.clone().value() : Executor<>(model, options);
            run_turns(executor, thread, results);
        });
    }
    for (size_t thread = 0; thread < thread_count; ++thread) {
        run_turns(first, thread, expected);
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    for (size_t i = 0; i < results.size(); ++i) {
        CHECK(std::ranges::equal(results[i][0].as<float>(), expected[i][0].as<float>()));
    }
}

TEST_CASE("Another thread may drop outputs while their executor runs") {
    const std::string file = graph_to_share().bytes();
    Executor<> executor(Model::parse(file).value());
    const Tensor image = image_for(0, 0);
    const Outputs expected = executor.run({{"image", image}}).value();
    for (int turn = 0; turn < 8; ++turn) {
        std::thread dropper([outputs = executor.run({{"image", image}}).value()]() mutable { outputs = {}; });
        const Outputs outputs = executor.run({{"image", image}}).value();
        dropper.join();
        CHECK(std::ranges::equal(outputs[0].as<float>(), expected[0].as<float>()));
    }
}

TEST_CASE("Branches that run at the same time touch no memory of one another") {
    for (unsigned seed = 0; seed < 16; ++seed) {
        const std::string file = RandomTowers(seed).graph.bytes();
        const Model model = Model::parse(file).value();
        Executor<> alone(model);
        Executor<> own_pool(model, {.threads = 2, .profile = true});
        Executor<> callers_pool(model, {.threads = 4, .parallel_for = on_new_threads});
        for (const int64_t rows : {16, 20, 48}) {
            const Tensor x = random_tensor({rows, RandomTowers::width}, seed);
            const Outputs expected = alone.run({{"x", x}}).value();
            CHECK(have_same_bits(own_pool.run({{"x", x}}, taking_turns()).value(), expected));
            CHECK(have_same_bits(callers_pool.run({{"x", x}}, taking_turns()).value(), expected));
        }
    }
}

}  // namespace
}  // namespace onnxlite::test
