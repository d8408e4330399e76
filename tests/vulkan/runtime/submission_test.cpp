// What a run asks of the driver.
#include <thread>

#include "onnxlite/exec/stream.hpp"
#include "vulkan/runtime/graphs.hpp"

namespace onnxlite::test {
namespace {

struct Calls {
    int submissions = loader_controls().submissions;
    int recordings = loader_controls().recordings;
    int allocations = loader_controls().allocations;
    int barriers = loader_controls().barriers;
};

Calls calls_during(const auto& work) {
    const Calls before;
    work();
    const Calls after;
    return {after.submissions - before.submissions, after.recordings - before.recordings,
            after.allocations - before.allocations, after.barriers - before.barriers};
}

std::string mismatch_with_rows(Executor<>& executor, int64_t rows) {
    TestGraph graph = two_layers();
    graph.feed("x", random_tensor({rows, 256}, 5));
    return mismatch(executor.run(graph.feeds()).value()[0], graph.run().value()[0], 1e-4, 1e-5);
}

}  // namespace

TEST_CASE("a warm run is one submission of what was recorded, for each of several shapes") {
    Executor<> executor = load(two_layers(), {.device = test_device()}).value();
    const auto run_all = [&] {
        for (const int64_t rows : {70, 1, 33}) {
            CHECK(mismatch_with_rows(executor, rows) == "");
        }
    };
    run_all();
    run_all();
    const Calls warm = calls_during(run_all);
    CHECK(warm.submissions == 3);
    CHECK(warm.recordings == 0);
    CHECK(warm.allocations == 0);
    CHECK(executor.step_counts().cpu == 0);
    CHECK(executor.step_counts().device == 2);
    CHECK(executor.step_counts().transfers == 2);
    CHECK(take_validation_messages() == "");
}

TEST_CASE("independent steps share their barriers") {
    const auto barriers_for = [](int towers) {
        TestGraph graph;
        const std::string x = graph.input(random_tensor({20, 25}, 1));
        for (int i = 0; i < towers; ++i) {
            const std::string first = graph.add("LeakyRelu", {x}, {{"alpha", 0.1 * (i + 1)}});
            graph.output(graph.add("Softmax", {graph.add("Transpose", {first})}));
        }
        Executor<> executor = load(graph, {.device = test_device()}).value();
        return calls_during([&] { executor.run(graph.feeds()).value(); }).barriers;
    };
    // After the upload, after each of the three steps, and for the host.
    CHECK(barriers_for(1) == 5);
    CHECK(barriers_for(6) == 5);
}

TEST_CASE("shapes that grow, shrink and empty keep giving the right results, also after release_memory") {
    Executor<> executor = load(two_layers(), {.device = test_device()}).value();
    for (const int64_t rows : {1, 2, 3, 4, 5, 0, 6, 200, 7, 300, 2}) {
        CHECK(mismatch_with_rows(executor, rows) == "");
        if (rows == 200) {
            executor.release_memory();
        }
    }
    CHECK(take_validation_messages() == "");
}

TEST_CASE("clones upload nothing, and run at the same time") {
    const Executor<> first = load(two_layers(), {.device = test_device()}).value();
    std::vector<Executor<>> clones;
    const Calls cloning = calls_during([&] {
        clones.push_back(first.clone().value());
        clones.push_back(first.clone().value());
    });
    CHECK(cloning.allocations == 0);
    std::string faults[2];
    const auto run = [&](size_t index) {
        for (int64_t rows = 1; rows < 6; ++rows) {
            faults[index] += mismatch_with_rows(clones[index], rows);
        }
    };
    std::thread other(run, 1);
    run(0);
    other.join();
    CHECK(faults[0] + faults[1] + take_validation_messages() == "");
}

TEST_CASE("every type that the device holds comes back as it went") {
    TestGraph graph;
    for (const DataType type : {DataType::Bool, DataType::Int8, DataType::UInt8, DataType::Int16, DataType::UInt16,
                                DataType::Int32, DataType::UInt32, DataType::Int64, DataType::UInt64, DataType::Float16,
                                DataType::BFloat16, DataType::Float, DataType::Double}) {
        const double low = detail::is_real(type) || detail::is_signed_integer(type) ? -127 : 0;
        const Tensor value = random_tensor({9, 31}, 3, low, type == DataType::Bool ? 2 : 127, type);
        graph.output(graph.add("Reshape", {graph.input(value), graph.constant(ints({31, 9}))}));
    }
    CHECK(device_mismatch(graph, {.rtol = 0, .atol = 0}) == "");
}

TEST_CASE("state, bound buffers and ranges work on a device") {
    const TestGraph graph = two_layers();
    const Tensor start = random_tensor({3, 256}, 1);
    Executor<> cpu = load(graph, {.state = {{"y", "x", Shape{3, 256}}}}).value();
    Executor<> gpu = load(graph, {.state = {{"y", "x", Shape{3, 256}}}, .device = test_device()}).value();
    cpu.run({{"x", start}}).value();
    gpu.run({{"x", start}}).value();
    CHECK(mismatch(gpu.run().value()[0], cpu.run().value()[0], 1e-4, 1e-5) == "");

    Executor<> ranged =
        load(graph, {.ranges = {{"x", {1, 256}, {3, 256}, {40, 256}}}, .device = test_device()}).value();
    std::vector<float> buffer(size_t{40} * 256);
    ranged.bind_output("y", buffer).value();
    CHECK(mismatch_with_rows(ranged, 40) == "");
    CHECK(ranged.run(graph.feeds()).value()[0].data() == buffer.data());
}

TEST_CASE("shaders ask for infinity and NaN to be kept, where the device can promise that") {
    TestGraph graph;
    graph.output(graph.add("Relu", {graph.input(floats({3}, {-INFINITY, NAN, INFINITY}))}));
    for (const Disguise disguise : {Disguise::Large, Disguise::Least}) {
        const Meanwhile disguised(loader_controls().disguise, disguise);
        const int before = loader_controls().loose_shaders;
        graph.run({.device = open_test_device().value()}).value();
        CHECK(loader_controls().loose_shaders - before == (disguise == Disguise::Least ? 1 : 0));
    }
    CHECK(take_validation_messages() == "");
}

TEST_CASE("a stream gives on a device what it gives on the CPU") {
    TestGraph graph;
    const std::string x = graph.declare("x", DataType::Float, Shape{1, 1, -1});
    const std::string wide = graph.add("Conv", {x, graph.constant(random_tensor({8, 1, 3}, 1))}, {{"pads", {2, 0}}});
    graph.output(graph.add("Conv", {graph.add("Tanh", {wide}), graph.constant(random_tensor({1, 8, 3}, 2))},
                           {{"pads", {8, 0}}, {"dilations", {4}}}));
    const Model model = Model::parse(ModelBytes::own(graph.bytes())).value();
    Stream cpu{model, {.time_axes = {{"x", 2}}}};
    Stream gpu{model, {.time_axes = {{"x", 2}}, .executor = {.device = test_device()}}};
    for (const int64_t frames : {5, 1, 150, 5}) {
        const Tensor signal = random_tensor({frames}, static_cast<unsigned>(frames));
        const auto through = [&](auto& stream) {
            Tensor result = Tensor::zeros(DataType::Float, {frames}).value();
            const auto size = static_cast<size_t>(frames);
            stream
                .process(std::span(static_cast<const float*>(signal.data()), size),
                         std::span(static_cast<float*>(result.mutable_data()), size))
                .value();
            return result;
        };
        const int before = loader_controls().submissions;
        CHECK(mismatch(through(gpu), through(cpu), 1e-4, 1e-5) == "");
        CHECK(loader_controls().submissions > before);
    }
    CHECK(take_validation_messages() == "");
}

TEST_CASE("a stream on a device gives what it gives on the CPU") {
    TestGraph graph;
    const std::string filter = graph.constant(random_tensor({8, 8, 3}, 2));
    const std::string signal = graph.declare("x", DataType::Float, Shape{1, 8, -1});
    graph.node("Tanh", {graph.add("Conv", {signal, filter}, {{"pads", {2, 0}}})}, {"y"});
    const Model model = Model::parse(ModelBytes::own(graph.output("y").bytes())).value();
    const Tensor frames = random_tensor({20, 8}, 1);
    const auto played_on = [&](const Device& device) {
        Stream<> stream(model, {.time_axes = {{"x", 2}}, .max_frames = 16, .executor = {.device = device}});
        std::vector<float> played(frames.size());
        for (const auto& [first, count] : {std::pair<size_t, size_t>(0, 5), {5, 1}, {6, 14}}) {
            stream
                .process(frames.as<float>().subspan(8 * first, 8 * count),
                         std::span(played).subspan(8 * first, 8 * count))
                .value();
        }
        return Tensor::copy_of({played, frames.shape()}).value();
    };
    const int before = loader_controls().submissions;
    CHECK(mismatch(played_on(test_device()), played_on({}), 1e-4, 1e-5) == "");
    CHECK(loader_controls().submissions >= before + 3);
}

TEST_CASE("a profile has the place and the device's time of each step") {
    const TestGraph graph = two_layers();
    Executor<> executor = load(graph, {.profile = true, .device = test_device()}).value();
    executor.run(graph.feeds()).value();
    std::vector<Place> places;
    double end = 0;
    for (const StepProfile& step : executor.profile()) {
        places.push_back(step.place);
        CHECK(step.start_seconds >= end);
        CHECK((step.seconds > 0 || step.place == Place::Transfer));
        end = step.start_seconds + step.seconds;
    }
    CHECK(places == std::vector{Place::Transfer, Place::Device, Place::Device, Place::Transfer});
    CHECK(take_validation_messages() == "");
}

}  // namespace onnxlite::test
