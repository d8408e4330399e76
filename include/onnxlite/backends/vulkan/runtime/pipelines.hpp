// The pipelines of a device, each compiled when it is first needed. Any thread may ask for one.
#pragma once

#include <map>
#include <tuple>

#include "onnxlite/backends/vulkan/kernel.hpp"
#include "onnxlite/backends/vulkan/runtime/gpu.hpp"
#include "onnxlite/backends/vulkan/runtime/pipeline_file.hpp"

namespace onnxlite::detail::gpu {

/// Binding 0 is a uniform buffer with the parameters, and the others are storage buffers.
struct Pipeline {
    Owned<VkDescriptorSetLayout> set_layout;
    Owned<VkPipelineLayout> layout;
    Owned<VkPipeline> handle;
};

class Pipelines {
public:
    explicit Pipelines(std::shared_ptr<Gpu> gpu)
        : gpu_(std::move(gpu)), api_(gpu_->api), file_(gpu_->settings.cache_folder, gpu_->physical.properties) {}

    bool start(Error& error) {
        const std::string saved = file_.read();
        auto info = blank<VkPipelineCacheCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO);
        info.initialDataSize = saved.size();
        info.pInitialData = saved.data();
        saved_bytes_ = saved.size();
        return succeeded(cache_.create(gpu_->device(), api_.vkCreatePipelineCache, api_.vkDestroyPipelineCache, info),
                         "make a pipeline cache", error);
    }

    /// `bindings` counts the storage buffers. Null after a failure.
    const Pipeline* find(const Kernel& kernel, uint32_t bindings, Error& error) {
        const Constants constants = constants_of(kernel);
        const std::lock_guard lock(mutex_);
        Pipeline& pipeline = pipelines_[{kernel.shader->name, bindings, constants}];
        const bool is_ready =
            pipeline.handle || (check_limits(kernel, bindings, error) && make_layouts(bindings, pipeline, error) &&
                                compile(*kernel.shader, constants, pipeline, error));
        return is_ready ? &pipeline : nullptr;
    }

    /// After a run, since some drivers finish compiling a pipeline only when it is first used.
    void settle() {
        if (has_news_.exchange(false)) {
            DriverLife::watch_for_exit();
            save();
        }
    }

private:
    using Constants = std::vector<std::array<uint32_t, 2>>;  // An id and a value.

    /// Writes the file, if there are pipelines that it lacks.
    void save() {
        if (!file_.is_wanted()) {
            return;
        }
        const std::lock_guard lock(mutex_);
        size_t size = 0;
        if (api_.vkGetPipelineCacheData(gpu_->device(), cache_.get(), &size, nullptr) != VK_SUCCESS ||
            size == saved_bytes_) {
            return;
        }
        std::string bytes(size, '\0');
        if (api_.vkGetPipelineCacheData(gpu_->device(), cache_.get(), &size, bytes.data()) == VK_SUCCESS) {
            bytes.resize(size);
            file_.write(bytes);
            saved_bytes_ = size;
        }
    }

    static Constants constants_of(const Kernel& kernel) {
        Constants constants;
        for (uint32_t i = 0; i < kernel.threads.size(); ++i) {
            constants.push_back({i, kernel.threads[i]});
        }
        for (uint32_t i = 0; i < kernel.constants.size(); ++i) {
            constants.push_back({Kernel::first_constant_id + i, kernel.constants[i]});
        }
        for (uint32_t i = 0; i < static_cast<uint32_t>(kernel.epilogue.count); ++i) {
            constants.push_back({Kernel::first_epilogue_id + i, static_cast<uint32_t>(kernel.epilogue.steps[i].op)});
        }
        return constants;
    }

    bool check_limits(const Kernel& kernel, uint32_t bindings, Error& error) const {
        const Facts& facts = gpu_->facts();
        if (bindings > max_bindings) {
            return fail(error, ErrorCode::LimitExceeded, "its shader needs ", bindings,
                        " storage buffers, and the limit is ", max_bindings);
        }
        const Triple& threads = kernel.threads;
        const bool fits =
            threads[0] * threads[1] * threads[2] <= facts.max_threads &&
            std::equal(threads.begin(), threads.end(), facts.max_thread_counts.begin(), std::less_equal());
        return fits || fail(error, ErrorCode::LimitExceeded, "its workgroup of ", threads[0], " by ", threads[1],
                            " by ", threads[2], " threads is too large for the device");
    }

    bool make_layouts(uint32_t bindings, Pipeline& pipeline, Error& error) const {
        std::vector<VkDescriptorSetLayoutBinding> list;
        for (uint32_t i = 0; i <= bindings; ++i) {
            const VkDescriptorType type =
                i == 0 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
            list.push_back({i, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr});
        }
        auto set = blank<VkDescriptorSetLayoutCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
        set.bindingCount = bindings + 1;
        set.pBindings = list.data();
        VkResult result = pipeline.set_layout.create(gpu_->device(), api_.vkCreateDescriptorSetLayout,
                                                     api_.vkDestroyDescriptorSetLayout, set);
        VkDescriptorSetLayout set_layout = pipeline.set_layout.get();
        auto info = blank<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
        info.setLayoutCount = 1;
        info.pSetLayouts = &set_layout;
        if (result == VK_SUCCESS) {
            result =
                pipeline.layout.create(gpu_->device(), api_.vkCreatePipelineLayout, api_.vkDestroyPipelineLayout, info);
        }
        return succeeded(result, "lay out a pipeline", error);
    }

    bool compile(const Shader& shader, const Constants& constants, Pipeline& pipeline, Error& error) {
        auto code = blank<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
        const std::vector<uint32_t> words = gpu_->physical.can_keep_special_values
                                                ? keeping_special_values(shader.words)
                                                : std::vector(shader.words.begin(), shader.words.end());
        code.codeSize = words.size() * sizeof(uint32_t);
        code.pCode = words.data();
        Owned<VkShaderModule> loaded;
        if (!succeeded(loaded.create(gpu_->device(), api_.vkCreateShaderModule, api_.vkDestroyShaderModule, code),
                       "load a shader", error)) {
            return false;
        }
        std::vector<VkSpecializationMapEntry> entries;
        std::vector<uint32_t> values;
        for (const auto& [id, value] : constants) {
            entries.push_back({id, static_cast<uint32_t>(values.size() * sizeof(value)), sizeof(value)});
            values.push_back(value);
        }
        const VkSpecializationInfo specialization{static_cast<uint32_t>(entries.size()), entries.data(),
                                                  values.size() * sizeof(uint32_t), values.data()};
        auto info = blank<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
        info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
        info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
        info.stage.module = loaded.get();
        info.stage.pName = "main";
        info.stage.pSpecializationInfo = &specialization;
        info.layout = pipeline.layout.get();
        const auto make = [&](VkDevice device, const VkComputePipelineCreateInfo* one, std::nullptr_t,
                              VkPipeline* made) {
            return api_.vkCreateComputePipelines(device, cache_.get(), 1, one, nullptr, made);
        };
        has_news_ = true;
        return succeeded(pipeline.handle.create(gpu_->device(), make, api_.vkDestroyPipeline, info), "compile a shader",
                         error);
    }

    std::shared_ptr<Gpu> gpu_;
    const Api& api_;
    PipelineFile file_;
    std::mutex mutex_;
    Owned<VkPipelineCache> cache_;
    std::map<std::tuple<std::string_view, uint32_t, Constants>, Pipeline> pipelines_;
    size_t saved_bytes_ = 0;
    std::atomic<bool> has_news_ = false;
};

}  // namespace onnxlite::detail::gpu
