// Where the weights of a program lie on the device.
#pragma once

#include "onnxlite/backends/vulkan/runtime/batch.hpp"

namespace onnxlite::detail::gpu {

/// A device may allow only 4,096 allocations of 1 GiB each. So weights share buffers, but not all the same one.
class WeightStore {
public:
    /// Only the prologue calls it. The span has no buffer after a failure.
    Span add(ValueId id, int64_t bytes, const Batch& batch) {
        // What the last buffer leaves unused stays a small part of the whole.
        const int64_t usual = std::clamp<int64_t>(total_ / 8, 1 << 18, 1 << 26);
        const bool fits = shared_ != nullptr && used_ + padded(bytes) <= shared_->bytes();
        const bool is_alone = !fits && bytes > usual / 4;
        if (!fits) {
            buffers_.push_back(batch.allocate(is_alone ? bytes : usual, "the weights"));
            if (buffers_.back() == nullptr) {
                return {};
            }
        }
        if (!fits && !is_alone) {
            shared_ = buffers_.back().get();
            used_ = 0;
        }
        total_ += bytes;
        spans_.resize(std::max(spans_.size(), static_cast<size_t>(id) + 1));
        return spans_[static_cast<size_t>(id)] =
                   is_alone ? Span{buffers_.back().get(), 0, bytes}
                            : Span{shared_, std::exchange(used_, used_ + padded(bytes)), bytes};
    }

    /// Only for a value with elements.
    const Span& find(ValueId id) const { return spans_[static_cast<size_t>(id)]; }

private:
    std::vector<BufferPointer> buffers_;
    const GpuBuffer* shared_ = nullptr;
    int64_t used_ = 0;
    int64_t total_ = 0;
    std::vector<Span> spans_;  // For each value.
};

}  // namespace onnxlite::detail::gpu
