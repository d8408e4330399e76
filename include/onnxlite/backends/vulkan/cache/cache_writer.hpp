// CacheWriter: adds a step's new rows to a cache on the device, and leaves every other copy of that cache as it is.
#pragma once

#include "onnxlite/backends/vulkan/cache/cache_rows.hpp"

namespace onnxlite::detail::gpu {

/// A step calls `start`, then opens the cache as it would on the CPU, and then calls `write`.
class CacheWriter {
public:
    bool start(const StepRunner& step, PagedCache& cache) {
        before_.clear();
        for (int64_t sequence = 0; sequence < cache.batch(); ++sequence) {
            before_.push_back(cache.filled(sequence));
        }
        return bring_to_device(step, cache);
    }

    /// `move` says where the rows come from. They become the last of each sequence.
    bool write(const StepRunner& step, PagedCache& cache, RowMove move) {
        before_.resize(static_cast<size_t>(cache.batch()));  // Only an empty cache changes its batch.
        starts_.clear();
        for (int64_t sequence = 0; sequence < cache.batch(); ++sequence) {
            starts_.push_back(u32(cache.filled(sequence) - move.shape[2]));
        }
        if (!can_write_in_place(cache) && !change_buffer(step, cache)) {
            return false;
        }
        move.to = rows_of(cache).for_shaders();
        for (size_t sequence = 0; sequence < starts_.size(); ++sequence) {
            rows_of(cache).written[sequence] = starts_[sequence] + move.shape[2];
            if (!clear_gap(step, move, sequence)) {
                return false;
            }
        }
        move.starts = step.batch().add_table(starts_);
        return move.queue(step, dispatch_);
    }

private:
    int64_t kept(size_t sequence) const { return std::min<int64_t>(before_[sequence], starts_[sequence]); }

    /// Rows that a failed run has written, or that `rewind` has cut off, are free again if no outputs hold them: that
    /// is, if only the state shares the buffer with this run.
    bool can_write_in_place(const PagedCache& cache) const {
        const CacheRows& rows = rows_of(cache);
        const std::vector<int64_t>& taken = cache.device_rows().use_count() <= 2 ? before_ : rows.written;
        bool can = rows.has_sizes_of(cache) && rows.has_room_for(cache.most_filled());
        for (size_t sequence = 0; can && sequence < starts_.size(); ++sequence) {
            can = kept(sequence) >= taken[sequence];
        }
        return can;
    }

    bool change_buffer(const StepRunner& step, PagedCache& cache) const {
        auto rows = std::make_shared<CacheRows>(cache);
        if (!rows->allocate(step, cache, cache.most_filled())) {
            return false;
        }
        int64_t positions = 0;
        for (size_t sequence = 0; sequence < starts_.size(); ++sequence) {
            positions = std::max(positions, kept(sequence));
        }
        step.batch().copy(rows_of(cache).first_positions(positions), rows->first_positions(positions));
        step.batch().retire(rows_of(cache).buffer);
        cache.move_to(std::move(rows));
        return true;
    }

    /// Rows that a sequence skips are zeros.
    bool clear_gap(const StepRunner& step, const RowMove& move, size_t sequence) {
        RowMove zeros{.shape = {1, move.shape[1], starts_[sequence] - kept(sequence), move.shape[3]}, .to = move.to};
        zeros.to.offset = move.to.strides.offset(static_cast<int64_t>(sequence), 0, kept(sequence));
        return zeros.queue(step, dispatch_);
    }

    // For each sequence: how many rows it had, and where its new ones start.
    std::vector<int64_t> before_;
    std::vector<uint32_t> starts_;
    LateDispatch dispatch_;
};

}  // namespace onnxlite::detail::gpu
