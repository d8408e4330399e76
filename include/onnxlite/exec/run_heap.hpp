// Memory for the large tensors whose sizes depend on data, and which die within a run. Unlike a pool's buffers, one
// stretch of memory serves every size, so runs of many lengths need no more than the longest.
#pragma once

#include "onnxlite/platform/pages.hpp"

namespace onnxlite::detail {

/// A block's offset depends only on the blocks that are alive, so a run that repeats another fits the same memory.
/// When the memory is too small, later blocks go to a larger one, and the old one lasts until its blocks have died.
class RunHeap {
public:
    /// Finding a place looks at every block, which for smaller ones would take longer than to fill them.
    static constexpr int64_t smallest_block = 65536;

    RunHeap() = default;
    RunHeap(const RunHeap&) = delete;
    RunHeap& operator=(const RunHeap&) = delete;
    ~RunHeap() { release(); }

    /// Converts to false if there is not enough memory. The buffer must not outlive the heap.
    Buffer take(int64_t bytes) {
        remove_dead_blocks();
        const auto size = static_cast<uint64_t>(spaced_size(bytes)) + sizeof(BufferHeader);
        const size_t index = best_gap(size);
        const uint64_t offset = gap_start(index);
        if (offset + size > memory_.capacity() && !replace_memory(std::bit_ceil(offset + size)) &&
            !replace_memory(offset + size)) {
            return {};
        }
        top_ = std::max(top_, offset + size);
        unpoison(memory_.data() + offset, sizeof(BufferHeader));
        auto* header = new (memory_.data() + offset) BufferHeader;
        header->capacity = static_cast<size_t>(bytes);
        Buffer buffer(header);
        blocks_.insert(index, {offset, size, header, memory_});
        buffer.expose(header->capacity);
        return buffer;
    }

    /// After a run that had to grow the memory, touches it, so that the next run waits for no page.
    void end_run() {
        if (has_grown_) {
            settle();
        }
    }

    /// Call when no block is in use.
    ONNXLITE_COLD void release() {
        remove_dead_blocks();
        discard_pages(memory_.data(), memory_.capacity());
        memory_ = {};
        top_ = 0;
        has_grown_ = false;
    }

private:
    struct Block {
        uint64_t offset = 0;
        uint64_t size = 0;
        BufferHeader* header = nullptr;  ///< It has no allocation of its own, so its last owner frees nothing.
        Buffer memory;
    };

    /// Of the gap in front of that block.
    uint64_t gap_start(size_t index) const {
        return index > 0 ? blocks_[index - 1].offset + blocks_[index - 1].size : 0;
    }

    size_t best_gap(uint64_t size) const {
        size_t best = blocks_.size();
        uint64_t least = std::numeric_limits<uint64_t>::max();
        for (size_t i = 0; i < blocks_.size(); ++i) {
            const uint64_t gap = blocks_[i].offset - gap_start(i);
            if (gap >= size && gap < least) {
                best = i;
                least = gap;
            }
        }
        return best;
    }

    void remove_dead_blocks() {
        size_t alive = 0;
        for (Block& block : blocks_) {
            if (block.header->owners.load(std::memory_order_relaxed) > 0) {
                std::swap(blocks_[alive++], block);
                continue;
            }
            poison(block.header, static_cast<size_t>(block.size));
            if (block.memory.data() != memory_.data()) {
                discard_pages(block.memory.data() + block.offset, static_cast<size_t>(block.size));
            }
            block.memory = {};
        }
        blocks_.resize(alive);
    }

    /// Pages that nothing has touched take no memory, so a generous size costs only addresses.
    ONNXLITE_COLD bool replace_memory(uint64_t bytes) {
        Buffer fresh = Buffer::allocate(bytes);
        if (!fresh) {
            return false;
        }
        for (size_t i = 0; i <= blocks_.size(); ++i) {
            const uint64_t end = i < blocks_.size() ? blocks_[i].offset : memory_.capacity();
            discard_pages(memory_.data() + gap_start(i), static_cast<size_t>(end - gap_start(i)));
        }
        fresh.expose(0);
        memory_ = std::move(fresh);
        has_grown_ = true;
        return true;
    }

    ONNXLITE_COLD void settle() {
        remove_dead_blocks();
        if (blocks_.empty()) {
            constexpr uint64_t smallest_page = 4096;
            memory_.expose(static_cast<size_t>(top_));
            for (uint64_t offset = 0; offset < top_; offset += smallest_page) {
                memory_.data()[offset] = {};
            }
            memory_.expose(0);
            has_grown_ = false;
        }
    }

    Buffer memory_;
    Vector<Block> blocks_;  // In order of their offsets.
    uint64_t top_ = 0;      // The highest end that a block has had.
    bool has_grown_ = false;
};

}  // namespace onnxlite::detail
