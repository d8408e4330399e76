// How kernels split work over threads, without knowing whether there are any.
#pragma once

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

/// A handle on a thread pool. The default one runs everything on the caller, and links no thread library.
struct Workers {
    /// `worker` is below `count`, and no two tasks that run at once share it, so it can index scratch memory.
    using Task = void (*)(const void* closure, int64_t index, int worker);

    int count = 1;
    void* pool = nullptr;
    void (*launch)(void* pool, int64_t tasks, Task task, const void* closure) = nullptr;

    /// Calls `body(index, worker)` for each index below `tasks`, and returns when all have finished.
    template <class Body>
    void for_each(int64_t tasks, const Body& body) const {
        const Task task = [](const void* closure, int64_t index, int worker) {
            (*static_cast<const Body*>(closure))(index, worker);
        };
        run(tasks, task, &body);
    }

    /// Calls `body(begin, end, worker)` on ranges that cover `[0, items)`. `item_cost` is about the number of
    /// multiply-adds in one item: work too small to repay waking a thread stays on the caller.
    template <class Body>
    void for_ranges(int64_t items, int64_t item_cost, const Body& body) const {
        const int64_t tasks = tasks_for(items, item_cost);
        for_each(tasks, [&](int64_t index, int worker) {
            body(start_of(index, tasks, items), start_of(index + 1, tasks, items), worker);
        });
    }

private:
    static constexpr double cost_per_task = 65536;
    static constexpr int64_t tasks_per_worker = 4;  // Evens out workers that the system interrupts.

    ONNXLITE_NOINLINE void run(int64_t tasks, Task task, const void* closure) const {
        if (count > 1 && tasks > 1) {
            launch(pool, tasks, task, closure);
            return;
        }
        for (int64_t index = 0; index < tasks; ++index) {
            task(closure, index, 0);
        }
    }

    int64_t tasks_for(int64_t items, int64_t item_cost) const {
        if (!ONNXLITE_HAS_OS || count == 1 || items <= 1) {
            return items > 0 ? 1 : 0;
        }
        const double worth = static_cast<double>(items) * static_cast<double>(item_cost) / cost_per_task;
        const int64_t most = items < count * tasks_per_worker ? items : count * tasks_per_worker;
        return worth >= static_cast<double>(most) ? most : worth < 1 ? 1 : static_cast<int64_t>(worth);
    }

    static int64_t start_of(int64_t index, int64_t tasks, int64_t items) {
        return !ONNXLITE_HAS_OS || tasks == 1 ? index * items : index * items / tasks;
    }
};

}  // namespace onnxlite::detail
