// Tells `Options::on_message` what is costly or sloppy about a model that has loaded.
#pragma once

#include "onnxlite/exec/options.hpp"
#include "onnxlite/graph/import.hpp"
#include "onnxlite/graph/sort.hpp"
#include "onnxlite/passes/sloppiness.hpp"

namespace onnxlite::detail {

constexpr MessageLevel level_of(FaultKind kind) {
    if (kind < FaultKind::FailsWhenRun) {
        return MessageLevel::Error;
    }
    return kind < FaultKind::InitializersAsInputsOfOldIr ? MessageLevel::Warning : MessageLevel::Info;
}

class MessageSender final : public FaultListener {
public:
    explicit MessageSender(const Options& options) : options_(options) {}

    void on_fault(const Fault& fault, const Error& error) override {
        options_.on_message(level_of(fault.kind), error.message());
    }

private:
    const Options& options_;
};

/// It is a warning if the device has no work at all.
ONNXLITE_LAZY ONNXLITE_COLD void send_placement_message(const Vector<NodePlacement>& placement,
                                                        const Options& options) {
    const auto is_on_cpu = [](const NodePlacement& node) {
        return node.place == Place::Cpu && !node.is_shape_arithmetic;
    };
    const auto is_on_device = [](const NodePlacement& node) { return node.place == Place::Device; };
    const auto* first = std::find_if(placement.begin(), placement.end(), is_on_cpu);
    if (first == placement.end()) {
        return;
    }
    const auto on_device = std::count_if(placement.begin(), placement.end(), is_on_device);
    const Error text(ErrorCode::Device, "the device runs ", on_device, " node(s) and the CPU ",
                     std::count_if(first, placement.end(), is_on_cpu), "; the first of those is the ", first->op_type,
                     " ", Quoted{first->node}, ", because ", first->reason);
    options.on_message(on_device == 0 ? MessageLevel::Warning : MessageLevel::Info, text.message());
}

/// It imports the model again, so that a load that nobody listens to does no work for it.
ONNXLITE_LAZY ONNXLITE_COLD void send_load_messages(const ModelView& model, const OpRegistry& registry,
                                                    const Options& options) {
    Graph graph;
    Error error;
    if (!import_model(model, {.limits = options.limits}, graph, error)) {
        return;
    }
    MessageSender sender(options);
    const Sloppiness sloppiness(model, graph, {error, &sender});
    if (sort(graph, error)) {
        prune(graph);
        sloppiness.report_file();
        sloppiness.report_order();
        sloppiness.report_unused();
        sloppiness.report_operators(registry);
    }
}

}  // namespace onnxlite::detail
