// The two operators that copy values to the device and back.
#pragma once

#include "onnxlite/backends/vulkan/elements.hpp"
#include "onnxlite/backends/vulkan/step_runner.hpp"

namespace onnxlite::detail::gpu {

constexpr bool infer_copies(InferContext& context) {
    for (int i = 0; i < context.input_count(); ++i) {
        context.output(i).set_type_like(context.input(i));
        context.output(i).set_shape_like(context.input(i));
    }
    return true;
}

/// That of a constant moves to the prologue like any node that reads only constants. So weights are uploaded once, and
/// the host keeps no copy.
struct ToDevice {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ToDevice",
        .inputs = "value:tensor",
        .outputs = "copy:tensor",
        .any_rank = true,
        .unaligned = 1,
        .family = OpFamily::Movement,
    };

    static constexpr bool infer(InferContext& context) { return infer_copies(context); }

    static bool send(StepRunner& step) {
        // Weights pass through this much staging memory at a time.
        constexpr int64_t weights_at_once = 1 << 23;
        const Layout& layout = step.context().input_layout();
        const int64_t size = device_size_of(layout.type);
        const bool is_weight = step.is_in_prologue();
        Batch& batch = step.batch();
        const Span whole =
            is_weight ? step.weights().add(step.node().output(), layout.count * size, batch) : step.span_of(output());
        if (whole.buffer == nullptr) {
            return false;
        }
        const int64_t piece = is_weight ? weights_at_once / size : layout.count;
        for (int64_t first = 0; first < layout.count; first += piece) {
            const int64_t count = std::min(piece, layout.count - first);
            const bool is_full = is_weight && batch.staged_bytes() + count * size > weights_at_once;
            const Span staged = !is_full || batch.flush() ? batch.stage(count * size) : Span();
            if (staged.buffer == nullptr) {
                return false;
            }
            const std::byte* elements =
                step.context().input() + first * static_cast<int64_t>(element_size(layout.type));
            widen_elements(layout.type, elements, staged.data(), count);
            batch.copy(staged, {whole.buffer, whole.offset + first * size});
        }
        return true;
    }
};

/// It submits the queue and waits. So one node fetches all that the host needs at that point.
struct ToHost {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ToHost",
        .inputs = "values:tensor*",
        .outputs = "copies:tensor*",
        .any_rank = true,
        .family = OpFamily::Movement,
    };

    static constexpr bool infer(InferContext& context) { return infer_copies(context); }

    static bool fetch(StepRunner& step) {
        const RunContext& context = step.context();
        Batch& batch = step.batch();
        std::vector<Span> staged(static_cast<size_t>(context.input_count()));
        for (int i = 0; i < context.input_count(); ++i) {
            const Span value = step.span_of(input(i));
            Span& place = staged[static_cast<size_t>(i)];
            place = batch.stage(value.bytes);
            if (place.buffer == nullptr) {
                return false;
            }
            batch.copy(value, place);
        }
        if (!batch.run()) {
            return false;
        }
        for (int i = 0; i < context.input_count(); ++i) {
            if (const Layout& layout = context.input_layout(i); layout.count > 0) {
                narrow_elements(layout.type, staged[static_cast<size_t>(i)].data(), context.output(i), layout.count);
            }
        }
        batch.clear();
        return true;
    }
};

inline constexpr DeviceOperator to_device = own_operator<ToDevice>(nullptr, 1, ToDevice::send);
inline constexpr DeviceOperator to_host = own_operator<ToHost>(nullptr, 0, ToHost::fetch);

}  // namespace onnxlite::detail::gpu
