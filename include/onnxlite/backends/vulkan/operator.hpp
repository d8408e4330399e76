// DeviceOperator: how the device runs an operator. The schema and the inference stay those of the operator itself.
#pragma once

#include "onnxlite/backends/vulkan/step_planner.hpp"
#include "onnxlite/ops/api/registry.hpp"

namespace onnxlite::detail::gpu {

class StepRunner;

struct DeviceOperator {
    OpName name;

    /// Null if one of the device's rules replaces every such node, or if `run` needs no plan.
    bool (*plan)(const StepPlanner& step) = nullptr;

    /// Why the device cannot run a node, or null if it can. It is asked at load, where sizes may be unknown, and only
    /// about nodes whose operands have known ranks and types that the device holds. `plan` must take all that it
    /// admits.
    const char* (*objection)(const Rewriter& node) = nullptr;

    /// A bit for each input that stays on the host, because only `infer` and `plan` read it, or `run`. If `plan` does
    /// not know its elements yet, it returns `defer()`. Of the other inputs it never knows any.
    uint32_t host_inputs = 0;

    /// For a step that does more than queue the dispatches of its plan.
    bool (*run)(StepRunner& step) = nullptr;

    /// For an operator that only the device has. It has a schema and an `infer`, and no `Params`.
    const OpDefinition* own = nullptr;

    /// A bit for each output that `run` writes on the host, as it queues the step.
    uint32_t host_outputs = 0;

    constexpr bool writes_on_host(int index) const { return index < 32 && ((host_outputs >> index) & 1) != 0; }
    constexpr bool reads_on_host(int index) const { return index < 32 && ((host_inputs >> index) & 1) != 0; }
};

template <class Op>
constexpr DeviceOperator own_operator(bool (*plan)(const StepPlanner&), uint32_t host_inputs = 0,
                                      bool (*run)(StepRunner&) = nullptr) {
    return {{Op::schema.domain, Op::schema.name}, plan, nullptr, host_inputs, run, &definition_of<Op>};
}

/// For an operator that prepares weights on the host, before they are uploaded.
template <class Op>
constexpr RegisteredOp host_operator() {
    return {&definition_of<Op>, kernels_of<Op>()};
}

/// All that one folder of kernels adds to the back end.
struct Subject {
    std::span<const DeviceOperator> operators = {};

    /// They are offered every node once it is settled which run on the device, and must change only those. A node that
    /// they add runs there too if it can.
    std::span<const Rule> rules = {};
    std::span<const RegisteredOp> host_operators = {};
};

/// The `Node::kind` of an operator's version on the device, which the rules of the CPU therefore never match.
constexpr uint64_t device_kind(uint64_t host_kind) {
    return ~host_kind;
}

/// For a rule. An operator that only the device has keeps its kind, and is matched as usual.
constexpr bool is_on_device(const Node* node, OpName name) {
    return node != nullptr && node->kind == device_kind(name.kind);
}

/// What the nodes on the device are bound to.
struct DeviceDefinition : OpDefinition {
    const OpDefinition* host = nullptr;
    const DeviceOperator* version = nullptr;
    const Facts* facts = nullptr;
    Precision precision = Precision::Float;
};

/// Only for a node on the device.
inline const DeviceDefinition& definition_on_device(const Node& node) {
    return static_cast<const DeviceDefinition&>(*node.op);
}

/// The kind that the node had before it went to the device.
inline uint64_t host_kind(const Node& node) {
    return node.op->is_on_device ? definition_on_device(node).host->kind : node.kind;
}

}  // namespace onnxlite::detail::gpu
