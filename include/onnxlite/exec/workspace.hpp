// What the runners of one executor share: the planner, the memory pool and the memory that lasts for one run.
#pragma once

#include "onnxlite/exec/program.hpp"
#include "onnxlite/exec/watch.hpp"
#include "onnxlite/plan/planner.hpp"
#include "onnxlite/platform/huge_pages.hpp"

namespace onnxlite::detail {

class Workspace {
public:
    ONNXLITE_COLD Workspace(const Program& shared, const Workers& pool_workers)
        : program(shared),
          workers(pool_workers),
          seed(shared.setup()->options.seed),
          planner(shared.graph(), pool_workers.count, shared.setup()->options.limits, error) {}

    /// Converts to false after a failure, which `error` describes.
    Buffer allocate(int64_t bytes, bool is_recycled = true) {
        if (bytes > planner.limit()) {
            fail(error, ErrorCode::LimitExceeded, bytes, " bytes of memory are needed, and the limit is ",
                 planner.limit());
            return {};
        }
        const auto size = static_cast<uint64_t>(bytes);
        Buffer buffer = is_recycled ? pool_.take(size) : allocate_in_huge_pages(size);
        if (!buffer) {
            fail(error, ErrorCode::OutOfMemory, "cannot allocate ", bytes, " bytes of memory");
        }
        return buffer;
    }

    /// Valid until `end_run`.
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

    void lend_larger_buffers() { pool_.lend_larger(); }

    void end_run() {
        for (Buffer& block : kept_) {
            block = {};
        }
        kept_.clear();
    }

    const Program& program;
    Workers workers;
    uint64_t seed;
    Error error;
    Planner planner;
    Watch watch;

private:
    BufferPool pool_;
    Vector<Buffer> kept_;
    size_t kept_used_ = 0;
};

}  // namespace onnxlite::detail
