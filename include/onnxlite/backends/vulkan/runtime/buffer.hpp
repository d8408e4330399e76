// GpuBuffer: one allocation that the device can reach, and Span: a part of one.
#pragma once

#include "onnxlite/backends/target.hpp"
#include "onnxlite/backends/vulkan/runtime/gpu.hpp"

namespace onnxlite::detail::gpu {

/// Every buffer, and every part of one that is handed out, has such a size.
constexpr int64_t padded(int64_t bytes) {
    return round_up(bytes, device_alignment);
}

enum class Memory : uint8_t {
    Device,
    Staging,  ///< The host reads and writes it in place.
};

class GpuBuffer {
public:
    /// Null after a failure. `purpose` continues "for", as in "the weights".
    static std::shared_ptr<GpuBuffer> make(std::shared_ptr<Gpu> gpu, int64_t bytes, Memory memory, const char* purpose,
                                           Error& error) {
        auto buffer = std::make_shared<GpuBuffer>(std::move(gpu), padded(std::max<int64_t>(bytes, 1)), memory);
        Error cause;
        if (buffer->check_size(cause) && buffer->allocate(cause)) {
            return buffer;
        }
        fail(error, cause.code(), "the device needs ", buffer->bytes(), " bytes for ", purpose, ": ", cause.message());
        return nullptr;
    }

    GpuBuffer(std::shared_ptr<Gpu> gpu, int64_t bytes, Memory memory)
        : gpu_(std::move(gpu)), id_(++gpu_->buffers_made), bytes_(bytes), is_staging_(memory == Memory::Staging) {
        gpu_->used_bytes += counted_bytes();
    }

    GpuBuffer(const GpuBuffer&) = delete;
    GpuBuffer& operator=(const GpuBuffer&) = delete;
    ~GpuBuffer() { gpu_->used_bytes -= counted_bytes(); }

    const std::shared_ptr<Gpu>& gpu() const { return gpu_; }
    VkBuffer handle() const { return buffer_.get(); }
    int64_t bytes() const { return bytes_; }

    /// Unlike a handle, it is never used again for another buffer.
    uint64_t id() const { return id_; }

    /// Only for staging memory.
    std::byte* data() const { return static_cast<std::byte*>(mapped_); }

private:
    uint64_t counted_bytes() const { return is_staging_ ? 0 : static_cast<uint64_t>(bytes_); }

    bool check_size(Error& error) const {
        if (bytes_ > gpu_->facts().max_allocation_bytes) {
            return fail(error, ErrorCode::LimitExceeded, "it allocates at most ", gpu_->facts().max_allocation_bytes,
                        " at once");
        }
        const uint64_t most = gpu_->settings.max_memory_bytes;
        const uint64_t used = gpu_->used_bytes;
        return most == 0 || is_staging_ || used <= most ||
               fail(error, ErrorCode::OutOfMemory, used - counted_bytes(), " are in use, and max_memory_bytes is ",
                    most);
    }

    bool allocate(Error& error) {
        const Api& api = gpu_->api;
        VkDevice device = gpu_->device();
        auto info = blank<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
        info.size = static_cast<VkDeviceSize>(bytes_);
        info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                     VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
        VkResult result = buffer_.create(device, api.vkCreateBuffer, api.vkDestroyBuffer, info);
        result = result == VK_SUCCESS ? find_memory() : result;
        result = result == VK_SUCCESS ? api.vkBindBufferMemory(device, buffer_.get(), memory_.get(), 0) : result;
        if (result == VK_SUCCESS && is_staging_) {
            result = api.vkMapMemory(device, memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped_);
        }
        return succeeded(result, "allocate them", error);
    }

    /// The flags to ask for first, and those that will do.
    std::array<VkMemoryPropertyFlags, 2> wanted_flags() const {
        constexpr VkMemoryPropertyFlags shared =
            VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
        if (is_staging_) {
            return {shared | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, shared};
        }
        // A card that computed across its bus would only look as if it worked. Other devices have the host's memory.
        return {local, gpu_->facts().is_discrete ? local : 0};
    }

    /// A device lists the types of memory from the best to the worst.
    VkResult find_memory() {
        const Api& api = gpu_->api;
        const VkPhysicalDeviceMemoryProperties& types = gpu_->physical.memory;
        VkMemoryRequirements needs{};
        api.vkGetBufferMemoryRequirements(gpu_->device(), buffer_.get(), &needs);
        auto info = blank<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
        info.allocationSize = needs.size;
        // Types with later flags need features that are not enabled.
        constexpr VkMemoryPropertyFlags ordinary = VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT - 1;
        VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
        for (const VkMemoryPropertyFlags flags : wanted_flags()) {
            for (uint32_t i = 0; i < types.memoryTypeCount && !memory_; ++i) {
                const VkMemoryType& type = types.memoryTypes[i];
                if (((needs.memoryTypeBits >> i) & 1) != 0 && (type.propertyFlags & flags) == flags &&
                    type.propertyFlags <= ordinary && types.memoryHeaps[type.heapIndex].size >= needs.size) {
                    info.memoryTypeIndex = i;
                    result = memory_.create(gpu_->device(), api.vkAllocateMemory, api.vkFreeMemory, info);
                }
            }
        }
        return result;
    }

    std::shared_ptr<Gpu> gpu_;
    uint64_t id_;
    int64_t bytes_;
    bool is_staging_;
    Owned<VkDeviceMemory> memory_;
    Owned<VkBuffer> buffer_;
    void* mapped_ = nullptr;
};

using BufferPointer = std::shared_ptr<GpuBuffer>;

/// Its offset is a multiple of `device_alignment`. One without a buffer has no bytes, or is a table of a Batch.
struct Span {
    const GpuBuffer* buffer = nullptr;
    int64_t offset = 0;
    int64_t bytes = 0;

    /// Only for staging memory.
    std::byte* data() const { return buffer->data() + offset; }
};

}  // namespace onnxlite::detail::gpu
