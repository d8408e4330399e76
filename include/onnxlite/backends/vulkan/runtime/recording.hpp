// Recording: a command buffer with its descriptors, which is submitted again whenever the same commands come up.
#pragma once

#include <numeric>

#include "onnxlite/backends/vulkan/runtime/commands.hpp"
#include "onnxlite/backends/vulkan/runtime/pipelines.hpp"

namespace onnxlite::detail::gpu {

class Recording {
public:
    /// A timed one runs its commands in turn, and reads the device's clock after each.
    Recording(const Gpu& gpu, bool is_timed) : gpu_(gpu), api_(gpu.api), is_timed_(is_timed) {}

    bool holds(const Commands& commands) const { return commands_ == commands; }
    VkCommandBuffer handle() const { return buffer_; }

    /// `pool` frees the command buffer in the end.
    bool record(const Commands& commands, VkCommandPool pool, Error& error) {
        commands_ = {};
        VkResult result = buffer_ != nullptr ? VK_SUCCESS : allocate(pool);
        result = result == VK_SUCCESS ? describe(commands) : result;
        result = result == VK_SUCCESS && is_timed_ ? make_clocks(commands) : result;
        const auto begin = blank<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
        result = result == VK_SUCCESS ? api_.vkBeginCommandBuffer(buffer_, &begin) : result;
        if (result == VK_SUCCESS) {
            is_timed_ ? write_in_turn(commands) : write_by_levels(commands);
            add_barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
            result = api_.vkEndCommandBuffer(buffer_);
        }
        if (result == VK_SUCCESS) {
            commands_ = commands;
        }
        return succeeded(result, "record the device's commands", error);
    }

    /// After it has run: adds each command's time to that of its step.
    bool add_times(std::vector<double>& seconds, Error& error) const {
        std::vector<uint64_t> ticks(commands_.list.size() + 1);
        const VkResult result = api_.vkGetQueryPoolResults(
            gpu_.device(), clocks_.get(), 0, static_cast<uint32_t>(ticks.size()), ticks.size() * sizeof(uint64_t),
            ticks.data(), sizeof(uint64_t), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        const uint64_t mask = ~uint64_t{0} >> (64 - gpu_.physical.timestamp_bits);
        const double tick = static_cast<double>(gpu_.physical.properties.limits.timestampPeriod) * 1e-9;
        for (size_t i = 0; i < commands_.list.size(); ++i) {
            if (commands_.list[i].step >= 0) {
                const auto step = static_cast<size_t>(commands_.list[i].step);
                seconds.resize(std::max(seconds.size(), step + 1));
                seconds[step] += static_cast<double>((ticks[i + 1] - ticks[i]) & mask) * tick;
            }
        }
        return succeeded(result, "read the device's clock", error);
    }

private:
    static constexpr VkPipelineStageFlags stages =
        VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    static constexpr VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    static constexpr VkAccessFlags reads =
        VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

    VkResult allocate(VkCommandPool pool) {
        auto info = blank<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
        info.commandPool = pool;
        info.commandBufferCount = 1;
        return api_.vkAllocateCommandBuffers(gpu_.device(), &info, &buffer_);
    }

    VkResult make_clocks(const Commands& commands) {
        auto info = blank<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
        info.queryType = VK_QUERY_TYPE_TIMESTAMP;
        info.queryCount = static_cast<uint32_t>(commands.list.size() + 1);
        return clocks_.create(gpu_.device(), api_.vkCreateQueryPool, api_.vkDestroyQueryPool, info);
    }

    /// Makes a descriptor set for each dispatch.
    VkResult describe(const Commands& commands) {
        const auto count = static_cast<uint32_t>(commands.list.size());
        const VkDescriptorPoolSize sizes[] = {
            {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, count},
            {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, static_cast<uint32_t>(commands.accesses.size())}};
        auto info = blank<VkDescriptorPoolCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO);
        info.maxSets = count;
        info.poolSizeCount = 2;
        info.pPoolSizes = sizes;
        VkResult result =
            descriptors_.create(gpu_.device(), api_.vkCreateDescriptorPool, api_.vkDestroyDescriptorPool, info);
        sets_.assign(count, VkDescriptorSet());
        for (size_t i = 0; i < count && result == VK_SUCCESS; ++i) {
            const Command& command = commands.list[i];
            if (command.pipeline != nullptr) {
                result = describe(command, commands.accesses.data() + command.first_access, sets_[i]);
            }
        }
        return result;
    }

    VkResult describe(const Command& command, const Access* accesses, VkDescriptorSet& set) const {
        VkDescriptorSetLayout layout = command.pipeline->set_layout.get();
        auto info = blank<VkDescriptorSetAllocateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO);
        info.descriptorPool = descriptors_.get();
        info.descriptorSetCount = 1;
        info.pSetLayouts = &layout;
        const VkResult result = api_.vkAllocateDescriptorSets(gpu_.device(), &info, &set);
        for (uint32_t i = 0; i < command.accesses && result == VK_SUCCESS; ++i) {
            const VkDescriptorBufferInfo part{accesses[i].buffer, static_cast<VkDeviceSize>(accesses[i].offset),
                                              static_cast<VkDeviceSize>(accesses[i].bytes)};
            auto write = blank<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET);
            write.dstSet = set;
            write.dstBinding = i;
            write.descriptorCount = 1;
            write.descriptorType = i == 0 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
            write.pBufferInfo = &part;
            api_.vkUpdateDescriptorSets(gpu_.device(), 1, &write, 0, nullptr);
        }
        return result;
    }

    void write_by_levels(const Commands& commands) const {
        const std::vector<int> levels = Levels::of(commands);
        std::vector<size_t> order(levels.size());
        std::iota(order.begin(), order.end(), size_t{0});
        std::sort(order.begin(), order.end(),
                  [&](size_t a, size_t b) { return std::pair(levels[a], a) < std::pair(levels[b], b); });
        int level = 0;
        for (const size_t index : order) {
            if (std::exchange(level, levels[index]) != levels[index]) {
                add_barrier(stages, reads | writes);
            }
            write(commands, index);
        }
    }

    void write_in_turn(const Commands& commands) const {
        const auto count = static_cast<uint32_t>(commands.list.size());
        api_.vkCmdResetQueryPool(buffer_, clocks_.get(), 0, count + 1);
        api_.vkCmdWriteTimestamp(buffer_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, clocks_.get(), 0);
        for (uint32_t i = 0; i < count; ++i) {
            write(commands, i);
            api_.vkCmdWriteTimestamp(buffer_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, clocks_.get(), i + 1);
            add_barrier(stages, reads | writes);
        }
    }

    void write(const Commands& commands, size_t index) const {
        const Command& command = commands.list[index];
        if (command.pipeline == nullptr) {
            const Access& from = commands.accesses[command.first_access];
            const Access& to = commands.accesses[command.first_access + 1];
            const VkBufferCopy part{static_cast<VkDeviceSize>(from.offset), static_cast<VkDeviceSize>(to.offset),
                                    static_cast<VkDeviceSize>(from.bytes)};
            api_.vkCmdCopyBuffer(buffer_, from.buffer, to.buffer, 1, &part);
            return;
        }
        api_.vkCmdBindPipeline(buffer_, VK_PIPELINE_BIND_POINT_COMPUTE, command.pipeline->handle.get());
        api_.vkCmdBindDescriptorSets(buffer_, VK_PIPELINE_BIND_POINT_COMPUTE, command.pipeline->layout.get(), 0, 1,
                                     &sets_[index], 0, nullptr);
        api_.vkCmdDispatch(buffer_, command.groups[0], command.groups[1], command.groups[2]);
    }

    /// Drivers treat a barrier on a range of a buffer like this one on all memory.
    void add_barrier(VkPipelineStageFlags next_stages, VkAccessFlags next_accesses) const {
        auto barrier = blank<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
        barrier.srcAccessMask = writes;
        barrier.dstAccessMask = next_accesses;
        api_.vkCmdPipelineBarrier(buffer_, stages, next_stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
    }

    const Gpu& gpu_;
    const Api& api_;
    bool is_timed_;
    Commands commands_;
    VkCommandBuffer buffer_ = nullptr;
    Owned<VkDescriptorPool> descriptors_;
    std::vector<VkDescriptorSet> sets_;  // For each command.
    Owned<VkQueryPool> clocks_;
};

}  // namespace onnxlite::detail::gpu
