// How an executor reaches a device that has memory of its own. Each object has one owner, but is held by a
// shared_ptr, which costs a program without a device far less to compile than a unique_ptr.
#pragma once

#include "onnxlite/core/device.hpp"
#include "onnxlite/plan/plan.hpp"

namespace onnxlite::detail {

/// A step whose operator is on the device. `context` has the shapes of all its operands, and the elements of those
/// that are not on the device.
struct DeviceStep {
    const Graph& graph;
    BlockId block;
    const Plan& plan;
    int index;
    const RunContext& context;

    const Step& step() const { return plan.steps[index]; }
    const Node& node() const { return graph.nodes[step().node]; }
};

/// The device's side of one session. Steps only join a queue, which is submitted when a step fetches values to the
/// host, and at the end of the run. After a failure, the error that it was opened with names the node, if one is at
/// fault.
class DeviceQueue {
public:
    virtual ~DeviceQueue() = default;

    /// Drops what a run that failed has left in the queue.
    virtual void start_run() = 0;
    virtual bool run_step(const DeviceStep& step) = 0;
    virtual bool finish_run() = 0;

    /// Makes the arena of a block at least this large.
    virtual bool reserve(BlockId block, int64_t bytes) = 0;
    virtual void release_memory() = 0;

    /// The device's own time for a step of the main block in the latest run, if the queue is timed.
    virtual double seconds_of(int step) const = 0;
};

/// The weights of one program. Its prologue puts them on the device, and the queues of all its sessions read them.
class DeviceWeights {
public:
    virtual ~DeviceWeights() = default;
    virtual std::shared_ptr<DeviceQueue> open_queue(bool is_timed, Error& error) = 0;
};

/// A device with the operators of one registry.
class DeviceTarget : public Placer {
public:
    virtual ~DeviceTarget() = default;
    virtual std::shared_ptr<DeviceWeights> make_weights() const = 0;
};

}  // namespace onnxlite::detail
