// What the runners of one executor share: the planner, the memory pool and the memory that lasts for one run.
#pragma once

#include "onnxlite/core/buffer_pool.hpp"
#include "onnxlite/exec/program.hpp"
#include "onnxlite/exec/run_heap.hpp"
#include "onnxlite/exec/watch.hpp"
#include "onnxlite/ops/api/paged_cache.hpp"
#include "onnxlite/plan/reviser.hpp"
#include "onnxlite/platform/clock.hpp"
#include "onnxlite/platform/huge_pages.hpp"

namespace onnxlite::detail {

enum class Use : uint8_t {
    Lasting,    ///< For weights and arenas.
    Recycled,   ///< It may outlive the executor, and otherwise serves a later run.
    WithinRun,  ///< It is dropped before the run ends.
};

/// How far a branch of the latest fork got. Each is written by the thread that ran it.
struct alignas(64) BranchProgress {
    int next_step = 0;
    bool has_failed = false;  ///< In that step.
    Error error;
};

/// When a step ran in its branch, for a profile.
struct BranchTime {
    double start = 0;
    double end = 0;
    int thread = 0;
};

class Workspace {
public:
    ONNXLITE_COLD Workspace(const Program& shared, const Workers& pool_workers)
        : program(shared),
          workers(pool_workers),
          seed(shared.setup()->options.seed),
          planner(shared.graph(), pool_workers.count, shared.setup()->options.limits, error),
          device(shared.open_queue(error)),
          branches(pool_workers.count > 1 ? most_branches : 0) {}

    /// Converts to false after a failure, which `error` describes.
    Buffer allocate(int64_t bytes, Use use = Use::Recycled) {
        if (bytes > planner.limit()) {
            fail(error, ErrorCode::LimitExceeded, bytes, " bytes of memory are needed, and the limit is ",
                 planner.limit());
            return {};
        }
        Buffer buffer;
        if (use == Use::WithinRun && bytes >= RunHeap::smallest_block) {
            buffer = heap_.take(bytes);
        } else {
            const auto size = static_cast<uint64_t>(bytes);
            buffer = use == Use::Lasting ? allocate_in_huge_pages(size) : pool_.take(size);
        }
        if (!buffer) {
            fail(error, ErrorCode::OutOfMemory, "cannot allocate ", bytes, " bytes of memory");
        }
        return buffer;
    }

    /// Valid until `start_run`.
    std::byte* keep(size_t bytes) {
        constexpr size_t smallest_block = 4096;
        const size_t room = round_up(bytes, deep_copy_alignment) + (poisons_memory ? deep_copy_alignment : 0);
        if (kept_.empty() || kept_.back().capacity() - kept_used_ < room) {
            Buffer block = allocate(static_cast<int64_t>(room < smallest_block ? smallest_block : room));
            if (!block) {
                return nullptr;
            }
            block.expose(0);
            kept_.push_back(std::move(block));
            kept_used_ = 0;
        }
        std::byte* memory = kept_.back().data() + std::exchange(kept_used_, kept_used_ + room);
        unpoison(memory, bytes);
        return memory;
    }

    /// The recycled buffers that have been allocated since `start_run` stay for good, and serve smaller sizes too.
    void reserve_buffers() { pool_.reserve_used(); }

    /// Null once a few blocks have one, since each takes memory for every value of the graph.
    ONNXLITE_COLD std::unique_ptr<Reviser<>> make_reviser(BlockId id) {
        constexpr int most_revisers = 4;
        if (revisers_ == most_revisers) {
            return nullptr;
        }
        ++revisers_;
        return std::make_unique<Reviser<>>(program.graph(), id, workers.count, program.setup()->options.limits, error);
    }

    void start_run() {
        for (Buffer& block : kept_) {
            block = {};
        }
        kept_.clear();
        pool_.start_run();
        step_counts = {};
        if (device != nullptr) {
            device->start_run();
        }
    }

    bool run_on_device(const DeviceStep& step) {
        --step_counts.cpu;  // Its block has counted all its steps as the CPU's.
        ++(step.node().op->is_transfer ? step_counts.transfers : step_counts.device);
        return device->run_step(step);
    }

    bool end_run() {
        heap_.end_run();
        return device == nullptr || device->finish_run();
    }

    /// Call once the runners hold no buffers.
    ONNXLITE_COLD void release_memory() {
        start_run();
        pool_.release();
        heap_.release();
        planner.infos().release();
        revisers_ = 0;
        if (device != nullptr) {
            device->release_memory();
        }
    }

    const Program& program;
    Workers workers;
    uint64_t seed;
    Error error;
    Planner planner;
    std::shared_ptr<DeviceQueue> device;  ///< Null for the CPU.
    StepCounts step_counts;               ///< Of this run.
    Watch watch;
    PagedCache* caches = nullptr;  ///< During a run, one for each tie of the graph.
    double unplanned_work = 0;     ///< Multiply-adds, for a profile.
    double planning_seconds = 0;   ///< Only counted for a profile.
    int64_t kept_bytes = -1;       ///< What a step of the prologue has told `keep_first`.
    Vector<BranchProgress> branches;
    Vector<BranchTime> branch_times;          ///< For each step of the latest fork.
    const BranchTime* branch_time = nullptr;  ///< Set when the runner passes a step that a branch has run.

private:
    BufferPool pool_{discard_pages};
    RunHeap heap_;
    Vector<Buffer> kept_;
    size_t kept_used_ = 0;
    int revisers_ = 0;
};

/// Counts its own life as time spent on planning.
class PlanningTimer {
public:
    explicit PlanningTimer(Workspace& workspace)
        : total_(workspace.program.setup()->options.profile ? &workspace.planning_seconds : nullptr),
          start_(total_ != nullptr ? steady_seconds() : 0) {}

    PlanningTimer(const PlanningTimer&) = delete;
    PlanningTimer& operator=(const PlanningTimer&) = delete;

    ~PlanningTimer() {
        if (total_ != nullptr) {
            *total_ += steady_seconds() - start_;
        }
    }

private:
    double* total_;
    double start_;
};

}  // namespace onnxlite::detail
