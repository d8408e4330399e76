// Each way that a device can fail is an error, and none falls back to the CPU.
#include "support/forked.hpp"
#include "support/temporary_folder.hpp"
#include "vulkan/runtime/graphs.hpp"

namespace onnxlite::test {
namespace {

void check_error(const auto& result, ErrorCode code, const std::string& words) {
    REQUIRE(!result);
    CHECK_THAT(result.error().what(), ContainsSubstring(words));
    CHECK(result.error().code() == code);
}

}  // namespace

TEST_CASE("a device that is missing is an error") {
    const std::vector<vulkan::DeviceInfo> devices = list_test_devices().value();
    CHECK(open_test_device({}, 0).value().name() == devices[0].name);
    check_error(open_test_device({}, static_cast<int>(devices.size())), ErrorCode::Device, "there is no Vulkan device");
    check_error(open_test_device({}, -1), ErrorCode::Device, "there is no Vulkan device -1");
    const Meanwhile none(loader_controls().has_devices, false);
    check_error(open_test_device(), ErrorCode::Device, "finds no device");
    check_error(list_test_devices(), ErrorCode::Device, "finds no device");
}

TEST_CASE("best_device prefers hardware to a software device that comes first") {
    const Meanwhile twice(loader_controls().adds_hardware, true);
    const std::vector<vulkan::DeviceInfo> devices = list_test_devices().value();
    CHECK(devices.back().kind == vulkan::DeviceKind::Discrete);
    CHECK(open_test_device().value().name() == devices.back().name);
    CHECK(devices.back().name != devices.front().name);
}

TEST_CASE("a graph that is not optimised is refused, since the device would get none of its layers") {
    check_error(load(two_layers(), {.optimize = false, .device = test_device()}), ErrorCode::InvalidArgument,
                "optimize");
}

TEST_CASE("each allocation that fails is an error, after which the executor still works") {
    const TestGraph graph = two_layers();
    const Device device = test_device();
    int failures = 0;
    for (bool has_run = false; !has_run; failures += has_run ? 0 : 1) {
        std::optional<Meanwhile<std::atomic<int>, int>> few(std::in_place, loader_controls().allocations_left,
                                                            failures);
        Result<Executor<>> executor = load(graph, {.device = device});
        const Result<Outputs> outputs = executor ? executor->run(graph.feeds()) : executor.error();
        few.reset();
        has_run = outputs.has_value();
        if (!has_run) {
            check_error(outputs, ErrorCode::OutOfMemory, "the device is out of memory");
        }
        if (executor) {
            CHECK(mismatch(executor->run(graph.feeds()).value()[0], graph.run().value()[0], 1e-4, 1e-5) == "");
        }
    }
    CHECK(failures >= 5);
    CHECK(take_validation_messages() == "");
}

TEST_CASE("max_memory_bytes bounds the weights and the runs, and ranges take their memory at load") {
    const TestGraph graph = two_layers();
    check_error(load(graph, {.device = open_test_device({.max_memory_bytes = 1 << 18}).value()}),
                ErrorCode::OutOfMemory, "for the weights");
    const Device device = open_test_device({.max_memory_bytes = 1 << 21}).value();
    check_error(load(graph, {.ranges = {{"x", {1, 256}, {1, 256}, {4096, 256}}}, .device = device}),
                ErrorCode::OutOfMemory, "max_memory_bytes is 2097152");
    Executor<> executor = load(graph, {.device = device}).value();
    const Tensor large = random_tensor({4096, 256}, 1);
    check_error(executor.run({{"x", large}}), ErrorCode::OutOfMemory, "for a run");
    CHECK(executor.run(graph.feeds()).has_value());
}

TEST_CASE("an arena that grows does not need room beside the one that it replaces") {
    Executor<> executor =
        load(two_layers(), {.device = open_test_device({.max_memory_bytes = 3 << 20}).value()}).value();
    for (const int64_t rows : {800, 1000}) {
        const Tensor x = random_tensor({rows, 256}, 1);
        CHECK(executor.run({{"x", x}}).has_value());
    }
    CHECK(take_validation_messages() == "");
}

TEST_CASE("a tensor past the device's limit is an error that names the node") {
    const Meanwhile small(loader_controls().largest_binding, uint32_t{1} << 20);
    TestGraph graph;
    graph.node("Relu", {graph.input(random_tensor({(1 << 18) + 1}, 1))}, {"wide"});
    check_error(graph.output("wide").run({.device = open_test_device().value()}), ErrorCode::LimitExceeded,
                "node 'wide' of type 'Relu': it needs a tensor of 1048580 bytes, and the device's limit is 1048576");
}

TEST_CASE("a lost device stays lost, and one that is opened again works") {
    const TestGraph graph = two_layers();
    const Device device = open_test_device().value();
    Executor<> executor = load(graph, {.device = device}).value();
    {
        const Meanwhile lost(loader_controls().submission, VK_ERROR_DEVICE_LOST);
        check_error(executor.run(graph.feeds()), ErrorCode::Device, "the device was lost");
    }
    check_error(executor.run(graph.feeds()), ErrorCode::Device, "the device was lost");
    CHECK(device.is_lost());
    check_error(load(graph, {.device = device}), ErrorCode::Device, "the device was lost");
    CHECK(graph.run({.device = open_test_device().value()}).has_value());
    CHECK(take_validation_messages() == "");
}

TEST_CASE("a forked child gets an error from its parent's device, and can end") {
    const TestGraph graph = two_layers();
    std::optional<Executor<>> executor = load(graph, {.device = open_test_device().value()}).value();
    executor->run(graph.feeds()).value();
    const int status = exit_status_of_child([&] {
        const Result<Outputs> outputs = executor->run(graph.feeds());
        executor.reset();
        return !outputs && outputs.error().code() == ErrorCode::Device;
    });
    CHECK(status == 0);
    CHECK(mismatch(executor->run(graph.feeds()).value()[0], graph.run().value()[0], 1e-4, 1e-5) == "");
}

TEST_CASE("a global executor leaves the driver alone when the program ends") {
    const TestGraph graph = two_layers();
    const int status = exit_status_of_child([&]() -> bool {
        static std::optional<Executor<>> global;
        // This has the turn of a global's destructor, and spares the child those of its parent.
        static_cast<void>(std::atexit([] {
            const int before = loader_controls().instances_destroyed;
            global.reset();
            _exit(loader_controls().instances_destroyed - before);
        }));
        global = load(graph, {.device = open_test_device().value()}).value();
        global->run(graph.feeds()).value();
        std::exit(1);
    });
    CHECK(status == 0);
    const int before = loader_controls().instances_destroyed;
    graph.run({.device = open_test_device().value()}).value();
    CHECK(loader_controls().instances_destroyed == before + 1);
}

TEST_CASE("a run that is cancelled leaves nothing in the queue") {
    const TestGraph graph = two_layers();
    Executor<> executor = load(graph, {.device = test_device()}).value();
    int asked = 0;
    check_error(executor.run(graph.feeds(), {.should_stop = [&] { return ++asked == 3; }}), ErrorCode::Cancelled, "");
    CHECK(mismatch(executor.run(graph.feeds()).value()[0], graph.run().value()[0], 1e-4, 1e-5) == "");
    CHECK(take_validation_messages() == "");
}

TEST_CASE("pipelines are cached on disk, and a stale or damaged cache never reaches the driver") {
    const TemporaryFolder folder;
    TestGraph graph;
    graph.output(graph.add("Relu", {graph.input(random_tensor({5}, 1))}));
    const auto bytes_given = [&](const std::string& where) {
        graph.run({.device = open_test_device({.cache_folder = where}).value()}).value();
        return loader_controls().cache_bytes_given.load();
    };
    CHECK(bytes_given(folder.path()) == 0);
    CHECK(bytes_given(folder.path()) > 0);
    REQUIRE(folder.count() == 1);
    const std::string name = std::filesystem::directory_iterator(folder.path())->path().filename().string();
    const std::string whole = folder.read(name);
    const auto flipped = [&](size_t at) {
        return std::string(whole).replace(at, 1, 1, static_cast<char>(whole[at] ^ 1));
    };
    const size_t drivers_version = whole.find(' ', whole.find('-')) + 1;
    for (const std::string& broken : {std::string(), whole.substr(0, whole.size() - 1), whole + "x",
                                      flipped(whole.size() - 1), flipped(drivers_version)}) {
        folder.write(name, broken);
        CHECK(bytes_given(folder.path()) == 0);
        CHECK(folder.read(name).starts_with(whole.substr(0, drivers_version + 1)));
    }
    CHECK(bytes_given(folder.path("missing")) == 0);
    CHECK(take_validation_messages() == "");
}

}  // namespace onnxlite::test
