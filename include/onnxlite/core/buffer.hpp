// Aligned, shared blocks of memory, and a pool that recycles them.
#pragma once

#include <atomic>
#include <new>
#include <utility>

#include "onnxlite/core/poison.hpp"
#include "onnxlite/core/shape.hpp"

namespace onnxlite::detail {

/// A cache line, and the widest vector.
inline constexpr size_t buffer_alignment = ONNXLITE_HAS_OS ? 64 : 8;

/// The room that one of several values takes in a buffer. AddressSanitizer needs a gap after it to see an overrun.
constexpr int64_t spaced_size(int64_t bytes) {
    const auto aligned = round_up<int64_t>(bytes, buffer_alignment);
    return poisons_memory && !std::is_constant_evaluated() ? aligned + int64_t{buffer_alignment} : aligned;
}

struct PoolState;

/// Stands in front of a buffer's bytes.
struct alignas(buffer_alignment) BufferHeader {
    std::atomic<int> owners = 1;
    int size_class = 0;
    size_t capacity = 0;
    void* allocation = nullptr;
    PoolState* pool = nullptr;
    BufferHeader* next = nullptr;

    std::byte* bytes() { return reinterpret_cast<std::byte*>(this + 1); }

    /// Null if there is not enough memory.
    static BufferHeader* create(uint64_t capacity, size_t alignment = buffer_alignment) {
        if (capacity > std::numeric_limits<size_t>::max() / 2) {
            return nullptr;
        }
        void* allocation =
            ::operator new(static_cast<size_t>(capacity) + sizeof(BufferHeader) + alignment, std::nothrow);
        if (allocation == nullptr) {
            return nullptr;
        }
        const size_t padding = alignment - (reinterpret_cast<uintptr_t>(allocation) + sizeof(BufferHeader)) % alignment;
        auto* header = new (static_cast<std::byte*>(allocation) + padding) BufferHeader;
        header->capacity = static_cast<size_t>(capacity);
        header->allocation = allocation;
        poison(header->bytes() + header->capacity, alignment - padding);
        return header;
    }

    static void destroy_list(BufferHeader* header) {
        while (header != nullptr) {
            ::operator delete(std::exchange(header, header->next)->allocation);
        }
    }
};

/// The part of a pool that lives as long as any of its buffers. Any thread may give a buffer back, without a lock.
struct PoolState {
    std::atomic<int> owners = 1;
    std::atomic<BufferHeader*> returned = nullptr;

    void give_back(BufferHeader* header) {
        poison(header->bytes(), header->capacity);
        header->next = returned.load(std::memory_order_relaxed);
        while (!returned.compare_exchange_weak(header->next, header, std::memory_order_release)) {
        }
        release();
    }

    ONNXLITE_NOINLINE void release() {
        if (owners.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            BufferHeader::destroy_list(returned.load(std::memory_order_acquire));
            delete this;
        }
    }
};

/// Copies share the bytes.
class Buffer {
public:
    Buffer() = default;
    explicit Buffer(BufferHeader* header) : header_(header) {}
    Buffer(Buffer&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}

    Buffer(const Buffer& other) : header_(other.header_) {
        if (header_ != nullptr) {
            header_->owners.fetch_add(1, std::memory_order_relaxed);
        }
    }

    Buffer& operator=(Buffer other) noexcept {
        std::swap(header_, other.header_);
        return *this;
    }

    ~Buffer() {
        if (header_ != nullptr) {
            release();
        }
    }

    /// Uninitialised; converts to false if there is not enough memory.
    static Buffer allocate(uint64_t bytes) { return Buffer(BufferHeader::create(bytes)); }

    explicit operator bool() const { return header_ != nullptr; }
    std::byte* data() const { return header_ != nullptr ? header_->bytes() : nullptr; }
    size_t capacity() const { return header_ != nullptr ? header_->capacity : 0; }

    /// Under AddressSanitizer, only the first `bytes` may then be touched.
    void expose(size_t bytes) const {
        poison(data(), capacity());
        unpoison(data(), header_ != nullptr ? bytes : 0);
    }

private:
    ONNXLITE_NOINLINE void release() {
        if (header_->owners.fetch_sub(1, std::memory_order_acq_rel) != 1) {
            return;
        }
        if (header_->pool != nullptr) {
            header_->pool->give_back(header_);
        } else {
            BufferHeader::destroy_list(header_);
        }
    }

    BufferHeader* header_ = nullptr;
};

/// One thread takes buffers. They may outlive the pool.
class BufferPool {
public:
    BufferPool() = default;
    BufferPool(const BufferPool&) = delete;
    BufferPool& operator=(const BufferPool&) = delete;

    ~BufferPool() {
        collect();
        for (BufferHeader* list : idle_) {
            BufferHeader::destroy_list(list);
        }
        state_->release();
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
        if (header == nullptr) {
            drop_outgrown(size_class);
            header = BufferHeader::create(steps << shift);
            if (header == nullptr) {
                return {};
            }
            header->size_class = size_class;
            header->pool = state_;
        }
        state_->owners.fetch_add(1, std::memory_order_relaxed);
        Buffer buffer(header);
        buffer.expose(static_cast<size_t>(bytes));
        return buffer;
    }

    /// From now on, `take` prefers a buffer that is too large to allocating one.
    void lend_larger() { lends_larger_ = true; }

private:
    static constexpr int size_classes = sizeof(size_t) == 8 ? 200 : 120;

    BufferHeader* reuse(int size_class) {
        if (idle_[size_class] == nullptr) {
            collect();
        }
        BufferHeader* header = idle_[size_class];
        if (header != nullptr) {
            idle_[size_class] = std::exchange(header->next, nullptr);
            header->owners.store(1, std::memory_order_relaxed);
            idle_bytes_ -= header->capacity;
        }
        return header;
    }

    /// A cache that keeps growing would otherwise leave buffers of every size that it has passed, six times its own.
    /// Only smaller ones go, so a loop over a fixed set of sizes still stops allocating.
    void drop_outgrown(int size_class) {
        constexpr size_t most_idle_bytes = size_t{32} << 20;
        for (int smaller = 0; smaller < size_class && idle_bytes_ > most_idle_bytes; ++smaller) {
            for (const BufferHeader* header = idle_[smaller]; header != nullptr; header = header->next) {
                idle_bytes_ -= header->capacity;
            }
            BufferHeader::destroy_list(std::exchange(idle_[smaller], nullptr));
        }
    }

    void collect() {
        BufferHeader* header = state_->returned.exchange(nullptr, std::memory_order_acquire);
        while (header != nullptr) {
            BufferHeader* next = std::exchange(header->next, idle_[header->size_class]);
            idle_[header->size_class] = header;
            idle_bytes_ += header->capacity;
            header = next;
        }
    }

    PoolState* state_ = new PoolState;
    BufferHeader* idle_[size_classes] = {};
    size_t idle_bytes_ = 0;
    bool lends_larger_ = false;
};

}  // namespace onnxlite::detail
