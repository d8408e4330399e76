// What an Executor is told, and what it tells about itself.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "onnxlite/core/device.hpp"
#include "onnxlite/core/limits.hpp"
#include "onnxlite/core/precision.hpp"
#include "onnxlite/core/tensor_view.hpp"
#include "onnxlite/exec/custom_operator.hpp"
#include "onnxlite/platform/isa.hpp"

namespace onnxlite {

/// What one run returns in `output` is fed to `input` in the next.
struct State {
    std::string output = {};
    std::string input = {};

    /// Of the zeros that it starts from. Needed if the input has free dimensions, no range and no initializer.
    std::optional<Shape> shape = std::nullopt;
};

/// The shapes that an input may have. The model must be able to run with all inputs at `min`, at `usual` and at `max`.
struct ShapeRange {
    std::string input = {};
    Shape min = {};
    Shape usual = {};
    Shape max = {};
};

/// One result of a node of the file. The elements are valid during the call only.
struct NodeResult {
    std::string_view node;
    std::string_view op_type;
    std::string_view name;
    TensorView value;
};

enum class MessageLevel : uint8_t { Info, Warning, Error };

struct Options {
    int threads = 1;  ///< 0 for every processor that the process may use, within its container's quota.

    /// Your own thread pool, in place of the executor's. It calls `task(i)` once for each `i` below `count`, on any
    /// threads and in any order, and returns when all have returned. `count` is at most `threads`.
    std::function<void(int count, const std::function<void(int)>& task)> parallel_for = {};

    std::optional<Isa> isa = std::nullopt;       ///< The best that the processor has, unless given.
    bool optimize = true;                        ///< False runs each node as the file has it.
    uint64_t seed = 0;                           ///< For random operators that have no seed of their own.
    std::vector<std::string> outputs = {};       ///< Values to return in place of the graph's outputs.
    std::vector<State> state = {};               ///< Carried from run to run, until `Executor::reset`.
    std::vector<ShapeRange> ranges = {};         ///< With any, memory for all these shapes is reserved at load.
    std::vector<CustomOperator> operators = {};  ///< In addition to the operator set.
    bool profile = false;                        ///< Times every step, for `Executor::profile`.
    Limits limits = {};

    /// Receives each result of each node as a run computes it. Nodes are then not fused with one another.
    std::function<void(const NodeResult& result)> observer = {};

    /// Receives what there is to say about the model while it loads. The library prints nothing by itself.
    std::function<void(MessageLevel level, std::string_view message)> on_message = {};

    /// Every step treats denormal numbers as zero, and not only products. Audio that fades out then keeps its speed.
    bool flush_denormals = false;

    /// Weights that need no packing are used where they lie in the model's files, not copied, so processes share them
    /// and only those that runs read take memory. The files must then not be written to while the executor lives.
    bool map_weights = false;

    /// Attention caches that grow in place hold float16, which halves their memory and the time to read them.
    bool half_cache = false;

    /// `Half` lets matrix products, convolutions and attention round their operands to 16 bits, where that is faster.
    Precision precision = Precision::Float;

    /// A GPU, which then runs every node that it can. `Executor::placement` tells which stay on the CPU.
    Device device = {};
};

/// Ways to end one run early, with `ErrorCode::Cancelled`. They take effect between steps, between turns of a loop,
/// and inside the steps that ask `RunContext::is_cancelled`.
struct RunOptions {
    const std::atomic<bool>* cancel = nullptr;             ///< Any thread may set it.
    std::optional<double> timeout_seconds = std::nullopt;  ///< From the start of the run.

    /// Is asked at each of those points, on any of the run's threads, so it should be quick. True ends the run.
    std::function<bool()> should_stop = {};
};

struct NamedTensor {
    std::string_view name;
    TensorView value;
};

/// An input or an output of an executor.
struct Port {
    std::string_view name;
    DataType type = DataType::Undefined;
    std::optional<Shape> shape = std::nullopt;  ///< None for any rank; a free dimension is -1.
};

enum class Place : uint8_t {
    Cpu,
    Device,
    Transfer,  ///< A copy to the device, or back.
};

/// Where one node runs, after fusion. Nodes in subgraphs count too.
struct NodePlacement {
    std::string_view node;
    std::string_view op_type;
    Place place = Place::Cpu;
    std::string_view reason = {};      ///< Why it is not on the device.
    int node_index = -1;               ///< As in `StepProfile`.
    bool is_shape_arithmetic = false;  ///< It follows from the inputs' shapes alone, and usually takes no step.
};

/// The steps that a run has taken, those of subgraphs too.
struct StepCounts {
    int64_t cpu = 0;
    int64_t device = 0;
    int64_t transfers = 0;
};

/// One step of the most recent run. The time of a step with subgraphs includes theirs.
struct StepProfile {
    std::string_view node;     ///< The name of the node in the file that the step stems from.
    std::string_view op_type;  ///< After fusion.
    std::string_view kernel;
    Shape output_shape;
    double start_seconds = 0;  ///< Since the run began.
    double seconds = 0;
    double multiply_adds = 0;
    int node_index = -1;  ///< Where `node` stands in its graph or function, for files whose nodes have no names.
    /// The `Outline::Node::offset` of the node to which the time is due, or -1. For a fused step that is its layer.
    int64_t node_offset = -1;
    double planning_seconds = 0;   ///< Spent on planning for new shapes since the step before. It is not in `seconds`.
    int thread = 0;                ///< That ran it, where branches run at the same time. The caller's is 0.
    Place place = Place::Cpu;      ///< Away from the CPU, `seconds` is by the device's own clock.
    std::string_view reason = {};  ///< As in `NodePlacement`.
};

}  // namespace onnxlite
