// CacheRows: the rows of a PagedCache in the memory of a device.
#pragma once

#include "onnxlite/backends/vulkan/attention/move_rows.hpp"
#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/ops/api/paged_cache.hpp"

namespace onnxlite::detail::gpu {

/// One buffer of [position, sequence, head, column], with room to grow, since a shader can be given only a few buffers.
/// In that order the first positions are one stretch of bytes, and no stride depends on the room.
class CacheRows final : public DeviceRows {
public:
    /// With the sizes of the cache, and with no room yet.
    explicit CacheRows(const PagedCache& cache)
        : written(static_cast<size_t>(cache.batch())),
          batch_(cache.batch()),
          heads_(cache.heads()),
          width_(round_up<int64_t>(cache.depth(), 4)),
          element_bytes_(cache.element_bytes()) {}

    bool has_sizes_of(const PagedCache& cache) const {
        return batch_ == cache.batch() && heads_ == cache.heads() && width_ == round_up<int64_t>(cache.depth(), 4);
    }

    bool has_room_for(int64_t positions) const { return positions * position_bytes() <= bytes(); }

    /// For at least so many positions. The room to spare stays within the device's limit and the cache's own.
    bool allocate(const StepRunner& step, const PagedCache& cache, int64_t positions) {
        // Each new buffer costs a copy and a recording.
        constexpr int64_t least_room = 256;
        const int64_t needed = positions * position_bytes();
        const int64_t limit = step.facts().max_binding_bytes;
        if (padded(needed) > limit) {
            return fail(step.error(), ErrorCode::LimitExceeded, "a cache of ", positions, " positions needs ", needed,
                        " bytes, and the device's limit is ", limit);
        }
        const int64_t most = std::min({limit, step.facts().max_allocation_bytes, cache.format().most_bytes});
        const int64_t roomy = round_up(positions + positions / 2, least_room) * position_bytes();
        const int64_t size = std::max(needed, std::min(roomy, most / device_alignment * device_alignment));
        buffer = needed > 0 ? step.batch().allocate(size, "a cache") : nullptr;
        return needed == 0 || buffer != nullptr;
    }

    Span first_positions(int64_t count) const { return {buffer.get(), 0, count * position_bytes()}; }

    /// All of the buffer is bound, so that a recording does not depend on the length.
    HeadRows for_shaders() const {
        return {.span = {buffer.get(), 0, bytes()},
                .strides = {heads_ * width_, width_, batch_ * heads_ * width_},
                .is_half = element_bytes_ == 2,
                .is_padded = true};
    }

    /// Allocates, and queues a copy of a cache that is in pages.
    bool take_pages(const StepRunner& step, const PagedCache& paged) {
        // So much of a long past waits in staging memory at a time.
        constexpr int64_t most_staged = 1 << 26;
        Batch& batch = step.batch();
        const int64_t positions = paged.most_filled();
        if (!allocate(step, paged, positions)) {
            return false;
        }
        if (buffer == nullptr) {
            return true;
        }
        const Span target = first_positions(positions);
        const Span staged = batch.staged_bytes() < most_staged || batch.flush() ? batch.stage(target.bytes) : Span();
        if (staged.buffer == nullptr) {
            return false;
        }
        std::memset(staged.data(), 0, static_cast<size_t>(target.bytes));
        for_each_element(paged, staged,
                         [](std::byte* host, std::byte* device, size_t size) { std::memcpy(device, host, size); });
        batch.copy(staged, target);
        for (int64_t sequence = 0; sequence < batch_; ++sequence) {
            written[static_cast<size_t>(sequence)] = paged.filled(sequence);
        }
        return true;
    }

    /// It has a batch of its own, since the executor may be gone, or running on another thread.
    Result<void> copy_into(const PagedCache& paged) const override {
        const Span source = first_positions(paged.most_filled());
        return source.bytes == 0 ? Result<void>() : guard_allocations<void>([&]() -> Result<void> {
            Error error;
            Batch batch(buffer->gpu(), false, error);
            const Span staged = batch.stage(source.bytes);
            if (staged.buffer == nullptr) {
                return error;
            }
            batch.copy(source, staged);
            if (!batch.run()) {
                return error;
            }
            for_each_element(paged, staged,
                             [](std::byte* host, std::byte* device, size_t size) { std::memcpy(host, device, size); });
            return {};
        });
    }

    BufferPointer buffer;          ///< Null while there are no elements.
    std::vector<int64_t> written;  ///< For each sequence, the rows that any copy of the cache may have.

private:
    int64_t bytes() const { return buffer != nullptr ? buffer->bytes() : 0; }
    int64_t position_bytes() const { return batch_ * heads_ * width_ * element_bytes_; }

    /// Calls `copy(in the pages, in the staged buffer, size)`.
    void for_each_element(const PagedCache& paged, const Span& staged, const auto& copy) const {
        for (int64_t line = 0; line < batch_ * heads_; ++line) {
            for (int64_t position = 0; position < paged.filled(line / heads_); ++position) {
                std::byte* host = paged.row(line / heads_, line % heads_, position);
                std::byte* device = staged.data() + position * position_bytes() + line * width_ * element_bytes_;
                for (int64_t column = 0; column < paged.depth(); ++column) {
                    // A size that is a constant makes each copy one instruction.
                    element_bytes_ == 2 ? copy(host + column * paged.column_step() * 2, device + column * 2, 2)
                                        : copy(host + column * paged.column_step() * 4, device + column * 4, 4);
                }
            }
        }
    }

    int64_t batch_;
    int64_t heads_;
    int64_t width_;  // The depth, in whole vectors.
    int64_t element_bytes_;
};

/// Of a cache that is on the device.
inline CacheRows& rows_of(const PagedCache& cache) {
    return static_cast<CacheRows&>(*cache.device_rows());
}

/// A cache starts in pages, as does one that the caller feeds. The first step that touches it moves it.
inline bool bring_to_device(const StepRunner& step, PagedCache& cache) {
    if (cache.device_rows() != nullptr) {
        return true;
    }
    auto rows = std::make_shared<CacheRows>(cache);
    if (!rows->take_pages(step, cache)) {
        return false;
    }
    cache.move_to(std::move(rows));
    return true;
}

}  // namespace onnxlite::detail::gpu
