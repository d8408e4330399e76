// The device's side of a program and of its sessions, as an executor sees them.
#pragma once

#include "onnxlite/backends/vulkan/step_runner.hpp"

namespace onnxlite::detail::gpu {

class Queue final : public DeviceQueue {
public:
    Queue(const std::shared_ptr<Gpu>& gpu, Pipelines& pipelines, WeightStore& weights, bool is_timed, Error& error)
        : parts_{pipelines, weights, error, {gpu, is_timed, error}}, gpu_(*gpu) {}

    void start_run() override {
        parts_.batch.clear();
        parts_.batch.forget_seconds();
        parts_.memory.take_all_back();
    }

    /// A transfer has no node in the file, and the one that fetches values meets the faults of all steps before it.
    bool run_step(const DeviceStep& step) override {
        if (!gpu_.check_process(parts_.error)) {
            return false;
        }
        return StepRunner(step, parts_).run() || (!step.node().op->is_transfer && blame(parts_.error, step.node()));
    }

    bool finish_run() override {
        const bool has_run = parts_.batch.flush();
        parts_.pipelines.settle();
        return has_run;
    }

    bool reserve(BlockId block, int64_t bytes) override {
        return gpu_.check_process(parts_.error) && parts_.memory.arena(block, bytes) != nullptr;
    }

    void release_memory() override {
        parts_.batch.release_memory();
        parts_.memory.release();
    }

    double seconds_of(int step) const override {
        const std::vector<double>& seconds = parts_.batch.seconds();
        return step < std::ssize(seconds) ? seconds[static_cast<size_t>(step)] : 0;
    }

private:
    QueueParts parts_;
    const Gpu& gpu_;
};

class Weights final : public DeviceWeights {
public:
    Weights(std::shared_ptr<Gpu> gpu, Pipelines& pipelines) : gpu_(std::move(gpu)), pipelines_(pipelines) {}

    std::shared_ptr<DeviceQueue> open_queue(bool is_timed, Error& error) override {
        return std::make_shared<Queue>(gpu_, pipelines_, store_, is_timed, error);
    }

private:
    std::shared_ptr<Gpu> gpu_;
    Pipelines& pipelines_;
    WeightStore store_;
};

}  // namespace onnxlite::detail::gpu
