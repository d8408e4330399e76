// Every task runs once, whether the workers are spinning or asleep.
#include "onnxlite/platform/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "onnxlite/platform/float_control.hpp"
#include "support/catch.hpp"

namespace onnxlite::detail {
namespace {

TEST_CASE("A pool runs each task once, and never two at a time as the same worker") {
    for (const int threads : {1, 2, 5}) {
        ThreadPool pool(threads);
        std::vector<std::atomic<int>> busy(static_cast<size_t>(threads));
        std::atomic<int> overlaps = 0;
        for (int64_t tasks = 0; tasks < 200; ++tasks) {
            std::vector<int> runs(static_cast<size_t>(tasks));
            pool.workers().for_each(tasks, [&](int64_t index, int worker) {
                overlaps += busy.at(static_cast<size_t>(worker))++;
                ++runs.at(static_cast<size_t>(index));
                --busy.at(static_cast<size_t>(worker));
            });
            REQUIRE(std::ranges::count(runs, 1) == tasks);
        }
        CHECK(overlaps == 0);
    }
}

TEST_CASE("A sleeping worker wakes, and takes on the caller's floating-point state") {
    ThreadPool pool(2);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const uint32_t before = read_float_control();
    std::atomic<int> arrived = 0;
    std::atomic<int> flushing = 0;
    {
        const DenormalMode mode(Denormals::Flushed);
        pool.workers().for_each(2, [&](int64_t /*index*/, int /*worker*/) {
            flushing += (read_float_control() & flush_denormals_bits) == flush_denormals_bits ? 1 : 0;
            ++arrived;
            while (arrived < 2) {
                std::this_thread::yield();
            }
        });
    }
    CHECK(flushing == 2);
    CHECK(read_float_control() == before);
}

#ifdef __linux__
TEST_CASE("A thread that leaves a processor may still run on all that it could before") {
    cpu_set_t before;
    cpu_set_t after;
    REQUIRE(sched_getaffinity(0, sizeof before, &before) == 0);
    ProcessorChange().leave(current_processor());
    REQUIRE(sched_getaffinity(0, sizeof after, &after) == 0);
    CHECK(CPU_EQUAL(&before, &after) != 0);
}
#endif

}  // namespace
}  // namespace onnxlite::detail
