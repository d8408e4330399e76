// Adds the device's versions of operators to a registry.
#pragma once

#include <deque>

#include "onnxlite/backends/vulkan/transfers.hpp"

namespace onnxlite::detail::gpu {

class Definitions {
public:
    Definitions(OpRegistry& registry, std::span<const Subject> subjects, const Facts& facts, Precision precision)
        : registry_(registry), facts_(facts), precision_(precision) {
        add(to_device).is_transfer = true;
        add(to_host).is_transfer = true;
        for (const Subject& subject : subjects) {
            for (const RegisteredOp& op : subject.host_operators) {
                registry.add(op);
            }
            for (const DeviceOperator& version : subject.operators) {
                if (host_of(version) != nullptr) {
                    add(version);
                }
            }
        }
        // What only changes a shape is a view, unless the shape depends on data.
        for (size_t i = 0, count = registry.ops().size(); i < count; ++i) {
            const RegisteredOp op = registry.ops()[i];
            const Schema& schema = *op.definition->schema;
            if (schema.reshapes && op.is_builtin && !op.definition->is_on_device) {
                reshaping_.push_back({.name = {schema.domain, schema.name}, .plan = plan_copy, .host_inputs = ~1U});
                add(reshaping_.back());
            }
        }
    }

    /// Null if the device has no version of the node's operator.
    const RegisteredOp* find(const Node& node) const { return registry_.find(node.op_type, device_kind(node.kind)); }

    const RegisteredOp& own(const DeviceOperator& version) const {
        return *registry_.find(version.name.op_type, version.name.kind);
    }

private:
    static constexpr RunFunction no_kernels[] = {nullptr};

    static bool plan_copy(const StepPlanner& step) { return step.copy(input(), output()); }

    /// The planner would fold a value whose elements it knows, and that would leave it on the host.
    static bool infer_without_elements(InferContext& context) {
        const auto infer = definition_on_device(node_of(context)).host->infer;
        if (infer != nullptr && !infer(context)) {
            return false;
        }
        for (int i = 0; i < context.output_count(); ++i) {
            context.output(i).has_values = false;
            context.output(i).values.clear();
        }
        return true;
    }

    static bool plan(PlanContext& context, OwnedParams& params) {
        const DeviceDefinition& definition = definition_on_device(node_of(context));
        StepWork& work = BoxOf<StepWork>::fresh(params);
        const auto own_plan = definition.version->plan;
        return own_plan == nullptr || own_plan({context, *definition.facts, definition.precision, work});
    }

    /// Null if the operator set lacks the operator, or if the user has replaced it.
    const OpDefinition* host_of(const DeviceOperator& version) const {
        const RegisteredOp* op = registry_.find(version.name.op_type, version.name.kind);
        return op != nullptr && op->is_builtin ? op->definition : version.own;
    }

    DeviceDefinition& add(const DeviceOperator& version) {
        const OpDefinition* host = host_of(version);
        const bool can_run = version.plan != nullptr || version.run != nullptr;
        const OpDefinition base{.schema = host->schema,
                                .kind = version.own != nullptr ? host->kind : device_kind(host->kind),
                                .inputs = host->inputs,
                                .outputs = host->outputs,
                                .infer = infer_without_elements,
                                .plan = can_run ? plan : nullptr,
                                .is_on_device = true};
        definitions_.push_back({base, host, &version, &facts_, precision_});
        registry_.add({&definitions_.back(), no_kernels});
        return definitions_.back();
    }

    OpRegistry& registry_;
    const Facts& facts_;
    Precision precision_;
    std::deque<DeviceOperator> reshaping_;
    std::deque<DeviceDefinition> definitions_;
};

}  // namespace onnxlite::detail::gpu
