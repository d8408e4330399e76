// A pool that recycles buffers from run to run, and keeps no more of them than the largest run has used.
#pragma once

#include <algorithm>

#include "onnxlite/core/buffer.hpp"

namespace onnxlite::detail {

/// One thread takes buffers. They may outlive the pool.
class BufferPool {
public:
    /// `discard` is told of memory that is about to be freed.
    using Discard = void (*)(std::byte* bytes, size_t size);

    explicit BufferPool(Discard discard = nullptr) : discard_(discard) {}
    BufferPool(const BufferPool&) = delete;
    BufferPool& operator=(const BufferPool&) = delete;

    ~BufferPool() {
        release();
        state_->release();
    }

    /// From here on, the buffers that earlier runs used are spare until they are taken.
    void start_run() {
        most_used_ = std::max(most_used_, std::exchange(used_, 0));
        ++run_;
        spare_ = idle_bytes_;
        collect();
        // The caller and the state may each hold the results of one run. More than that was collected and dropped.
        if (spare_ > 3 * most_used_ + always_kept_) {
            drop_spare(most_used_ + always_kept_);
        }
    }

    /// Uninitialised; converts to false if there is not enough memory.
    Buffer take(uint64_t bytes) {
        // Four sizes per power of two: a buffer that grows a little on every run is mostly reused.
        const int shift = static_cast<int>(std::bit_width((bytes < 256 ? 256 : bytes) - 1)) - 3;
        const uint64_t steps = divide_up(bytes < 256 ? 256 : bytes, uint64_t{1} << shift);
        const int size_class = shift * 4 + static_cast<int>(steps) - 5;
        if (size_class >= size_classes) {
            return {};
        }
        BufferHeader* header = reuse(size_class);
        for (int larger = size_class + 1; lends_larger_ && header == nullptr && larger < size_classes; ++larger) {
            header = idle_[larger] != nullptr ? reuse(larger) : nullptr;
        }
        header = header != nullptr ? header : create(size_class, steps << shift);
        if (header == nullptr) {
            return {};
        }
        used_ += std::exchange(header->last_run, run_) != run_ ? header->capacity : 0;
        state_->owners.fetch_add(1, std::memory_order_relaxed);
        Buffer buffer(header);
        buffer.expose(static_cast<size_t>(bytes));
        return buffer;
    }

    /// The buffers of this run stay for good, and `take` prefers one that is too large to allocating one.
    void reserve_used() {
        always_kept_ += used_;
        lends_larger_ = true;
    }

    /// Frees every buffer that is not in use, and forgets what runs have needed.
    ONNXLITE_COLD void release() {
        start_run();
        drop_spare(0);
        most_used_ = 0;
        always_kept_ = little;
    }

private:
    static constexpr uint64_t little = uint64_t{1} << 20;  // A small model stops allocating whatever its shapes.
    static constexpr int size_classes = sizeof(size_t) == 8 ? 200 : 120;

    bool is_spare(const BufferHeader& header) const { return header.last_run != run_; }

    BufferHeader* reuse(int size_class) {
        if (idle_[size_class] == nullptr) {
            collect();
        }
        BufferHeader* header = idle_[size_class] != nullptr ? unlink(idle_[size_class]) : nullptr;
        if (header != nullptr) {
            header->owners.store(1, std::memory_order_relaxed);
        }
        return header;
    }

    BufferHeader* unlink(BufferHeader*& link) {
        BufferHeader* header = link;
        link = std::exchange(header->next, nullptr);
        idle_bytes_ -= header->capacity;
        spare_ -= is_spare(*header) ? header->capacity : 0;
        return header;
    }

    /// Only spare buffers make room for a new one, so runs that repeat their sizes still stop allocating.
    ONNXLITE_COLD BufferHeader* create(int size_class, uint64_t capacity) {
        drop_spare(std::max(most_used_, used_ + capacity) - (used_ + capacity) + always_kept_);
        BufferHeader* header = BufferHeader::create(capacity);
        if (header != nullptr) {
            header->size_class = size_class;
            header->last_run = run_ - 1;
            header->pool = state_;
        }
        return header;
    }

    ONNXLITE_COLD void drop_spare(uint64_t kept) {
        for (int size_class = size_classes - 1; size_class >= 0 && spare_ > kept; --size_class) {
            for (BufferHeader** link = &idle_[size_class]; *link != nullptr && spare_ > kept;) {
                if (is_spare(**link)) {
                    destroy(unlink(*link));
                } else {
                    link = &(*link)->next;
                }
            }
        }
    }

    void destroy(BufferHeader* header) const {
        if (discard_ != nullptr) {
            discard_(header->bytes(), header->capacity);
        }
        BufferHeader::destroy_list(header);
    }

    void collect() {
        const bool has_any = state_->returned.load(std::memory_order_relaxed) != nullptr;
        BufferHeader* header = has_any ? state_->returned.exchange(nullptr, std::memory_order_acquire) : nullptr;
        while (header != nullptr) {
            BufferHeader* next = std::exchange(header->next, idle_[header->size_class]);
            idle_[header->size_class] = header;
            idle_bytes_ += header->capacity;
            spare_ += is_spare(*header) ? header->capacity : 0;
            header = next;
        }
    }

    Discard discard_;
    PoolState* state_ = new PoolState;
    BufferHeader* idle_[size_classes] = {};
    uint64_t run_ = 0;
    uint64_t idle_bytes_ = 0;
    uint64_t spare_ = 0;  // Of the idle bytes, those that this run has not used.
    uint64_t used_ = 0;   // By this run, each buffer counted once.
    uint64_t most_used_ = 0;
    uint64_t always_kept_ = little;
    bool lends_larger_ = false;
};

}  // namespace onnxlite::detail
