// Aligned, shared blocks of memory.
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
    uint64_t last_run = 0;  ///< In which its pool last handed it out.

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

    bool is_only_owner() const { return header_ != nullptr && header_->owners.load(std::memory_order_acquire) == 1; }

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

}  // namespace onnxlite::detail
