// Submits commands, from a recording that already holds them if there is one.
#pragma once

#include <list>

#include "onnxlite/backends/vulkan/runtime/recording.hpp"

namespace onnxlite::detail::gpu {

/// A recording is found by its commands and not by its plan. So none goes stale when a plan is revised, an arena moves
/// or a cache grows, and those of subgraphs and of steps that depend on data are kept like any other.
class Submitter {
public:
    Submitter(Gpu& gpu, bool is_timed) : gpu_(gpu), is_timed_(is_timed && gpu.physical.timestamp_bits > 0) {}

    /// Returns when the commands have run. If it is timed, it adds to `seconds`, which has an entry for each step.
    bool run(const Commands& commands, std::vector<double>& seconds, Error& error) {
        if (!fence_ && !start(error)) {
            return false;
        }
        auto found = std::find_if(recordings_.begin(), recordings_.end(),
                                  [&](const Recording& recording) { return recording.holds(commands); });
        if (found == recordings_.end()) {
            if (recordings_.size() < most_recordings) {
                recordings_.emplace_back(gpu_, is_timed_);
            }
            found = std::prev(recordings_.end());
            if (!found->record(commands, pool_.get(), error)) {
                return false;
            }
        }
        recordings_.splice(recordings_.begin(), recordings_, found);
        return gpu_.execute(found->handle(), fence_.get(), error) && (!is_timed_ || found->add_times(seconds, error));
    }

    void release_memory() {
        recordings_.clear();
        pool_.reset();
        fence_.reset();
    }

private:
    /// Enough for the eight plans that a block keeps, with a few stretches on the CPU in each.
    static constexpr size_t most_recordings = 32;

    bool start(Error& error) {
        const Api& api = gpu_.api;
        auto pool = blank<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
        pool.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
        pool.queueFamilyIndex = gpu_.physical.family;
        const auto fence = blank<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO);
        VkResult result = pool_.create(gpu_.device(), api.vkCreateCommandPool, api.vkDestroyCommandPool, pool);
        result =
            result == VK_SUCCESS ? fence_.create(gpu_.device(), api.vkCreateFence, api.vkDestroyFence, fence) : result;
        return succeeded(result, "prepare the device's commands", error);
    }

    Gpu& gpu_;
    bool is_timed_;
    Owned<VkCommandPool> pool_;
    Owned<VkFence> fence_;
    std::list<Recording> recordings_;  // The most recently used comes first.
};

}  // namespace onnxlite::detail::gpu
