// The memory that the runs of one session take on the device.
#pragma once

#include "onnxlite/backends/vulkan/runtime/batch.hpp"

namespace onnxlite::detail::gpu {

/// Each block has an arena. A value whose shape depends on data has no place there, and borrows a buffer of its own.
class WorkingMemory {
public:
    explicit WorkingMemory(Batch& batch) : batch_(batch) {}

    /// Null after a failure. All steps of one run of a block ask for the same size.
    const GpuBuffer* arena(BlockId block, int64_t bytes) {
        arenas_.resize(std::max(arenas_.size(), static_cast<size_t>(block) + 1));
        BufferPointer& buffer = arenas_[static_cast<size_t>(block)];
        if (buffer == nullptr || buffer->bytes() < bytes) {
            // Shapes that have grown once tend to grow again.
            const bool has_grown = buffer != nullptr;
            batch_.retire(std::exchange(buffer, nullptr));
            buffer = has_grown ? batch_.allocate(bytes + bytes / 8, "a run") : nullptr;
            buffer = buffer != nullptr ? buffer : batch_.allocate(bytes, "a run");
        }
        return buffer.get();
    }

    /// Gives a dynamic slot a buffer, in place of any that it had. Null after a failure.
    const GpuBuffer* lend(BlockId block, int slot, int64_t bytes) {
        take_back(block, slot);
        Loan* best = nullptr;
        for (Loan& loan : loans_) {
            const bool fits = loan.block == none && loan.buffer->bytes() >= bytes;
            best = fits && (best == nullptr || loan.buffer->bytes() < best->buffer->bytes()) ? &loan : best;
        }
        if (best == nullptr) {
            BufferPointer buffer = batch_.allocate(bytes + bytes / 8, "a run");
            if (buffer == nullptr) {
                return nullptr;
            }
            best = &loans_.emplace_back(Loan{std::move(buffer)});
        }
        *best = {best->buffer, block, slot, true};
        return best->buffer.get();
    }

    /// Only for a slot that has one.
    const GpuBuffer* lent(BlockId block, int slot) { return find(block, slot)->buffer.get(); }

    /// Waiting commands may still use the buffer: the barriers keep its next user behind them.
    void take_back(BlockId block, int slot) {
        if (const auto loan = find(block, slot); loan != loans_.end()) {
            loan->block = none;
        }
    }

    /// Between runs. What the last one has not used is freed, so that sizes which keep growing do not pile up.
    void take_all_back() {
        std::erase_if(loans_, [](const Loan& loan) { return !loan.was_used; });
        for (Loan& loan : loans_) {
            loan.block = none;
            loan.was_used = false;
        }
    }

    void release() {
        arenas_.clear();
        loans_.clear();
    }

private:
    struct Loan {
        BufferPointer buffer;
        BlockId block = none;  // While it is free.
        int slot = 0;
        bool was_used = false;
    };

    std::vector<Loan>::iterator find(BlockId block, int slot) {
        return std::find_if(loans_.begin(), loans_.end(),
                            [&](const Loan& loan) { return loan.block == block && loan.slot == slot; });
    }

    Batch& batch_;
    std::vector<BufferPointer> arenas_;  // For each block.
    std::vector<Loan> loans_;
};

}  // namespace onnxlite::detail::gpu
