// Resize. The CPU's own code says which elements each output reads, so that both round coordinates alike.
#pragma once

#include "onnxlite/backends/vulkan/host_plan.hpp"
#include "onnxlite/backends/vulkan/spirv/resample.hpp"
#include "onnxlite/backends/vulkan/step_runner.hpp"
#include "onnxlite/backends/vulkan/walk.hpp"
#include "onnxlite/ops/image/resize.hpp"

namespace onnxlite::detail::gpu {

/// One for each dispatch.
using ResizeTables = std::vector<std::vector<uint32_t>>;

/// One dispatch resizes up to two axes.
class ResizePlanner {
public:
    ResizePlanner(const StepPlanner& step, const ResizeModes& modes, ResizeTables& tables)
        : step_(step),
          tables_(tables),
          modes_(modes),
          interpolates_(modes.interpolation != Interpolation::Nearest),
          shape_(step.input_shape()) {}

    bool plan(std::span<const ResizeAxis> axes) {
        // Beyond this, two passes read so much less that they are worth their dispatch.
        constexpr int64_t most_joint_taps = 64;
        while (!axes.empty()) {
            if (step_.facts().is_software && taps_of(axes[0]) > most_iterations) {
                return step_.report(Error(ErrorCode::LimitExceeded, "its filter is too wide for a device in software"));
            }
            const bool takes_two = axes.size() > 1 && taps_of(axes[0]) * taps_of(axes[1]) <= most_joint_taps;
            const std::span<const ResizeAxis> taken = axes.first(takes_two ? 2 : 1);
            axes = axes.subspan(taken.size());
            add_pass(taken, axes.empty());
        }
        return true;
    }

private:
    /// As shaders/resample.comp has them.
    struct ResizedAxis {
        Divisor outputs;
        uint32_t inputs = 1;
        uint32_t taps = 1;
        uint32_t table = 0;
    };

    struct Parameters {
        ResizedAxis rows;
        ResizedAxis columns;
        Divisor middle;
        Divisor inner;
        uint32_t count;
        float filler;
    };

    int64_t taps_of(const ResizeAxis& axis) const { return interpolates_ ? axis.taps(modes_) : 0; }

    ResizedAxis tabulate(const ResizeAxis& axis, std::vector<uint32_t>& table) const {
        const bool crops = modes_.coordinates == ResizeModes::Coordinates::Crop;
        const ResizeSampler sampler(modes_, axis, crops ? step_.input(1).number(axis.roi_start) : 0,
                                    crops ? step_.input(1).number(axis.roi_end) : 1);
        const ResizedAxis resized{axis.to, u32(axis.from), u32(taps_of(axis)), u32(std::ssize(table))};
        std::vector<float> weights(resized.taps);
        for (int64_t i = 0; i < axis.to; ++i) {
            table.push_back(u32(interpolates_ ? sampler.weigh(i, weights.data()) : sampler.nearest(i)));
            for (const float weight : weights) {
                table.push_back(std::bit_cast<uint32_t>(weight));
            }
        }
        return resized;
    }

    void add_pass(std::span<const ResizeAxis> axes, bool is_last) {
        const auto [outer, inner] = std::minmax_element(
            axes.begin(), axes.end(), [](const ResizeAxis& a, const ResizeAxis& b) { return a.axis < b.axis; });
        shape_[outer->axis] = outer->to;
        shape_[inner->axis] = inner->to;
        const int64_t words = words_of(step_.input().type);
        const int64_t unit = shape_.count(inner->axis + 1) * words;
        const int64_t count = shape_.count() * words;
        // The first entry serves the rows of a pass that has one axis.
        std::vector<uint32_t> table{0, std::bit_cast<uint32_t>(1.0F)};
        const ResizedAxis rows = axes.size() > 1 ? tabulate(*outer, table) : ResizedAxis();
        const Parameters parameters{
            rows,       tabulate(*inner, table), shape_.count(outer->axis + 1, inner->axis), unit,
            u32(count), modes_.extrapolation};
        const Binding target = is_last ? output() : step_.scratch(4 * count);
        const uint32_t width = width_for(unit % 4 == 0);
        dispatch_threads(step_, spirv::resample, {width, code_of(interpolates_)}, count / width, parameters,
                         {std::exchange(source_, target.for_reading()), target});
        tables_.push_back(std::move(table));
    }

    const StepPlanner& step_;
    ResizeTables& tables_;
    const ResizeModes& modes_;
    bool interpolates_;
    Shape shape_;  // After the passes so far.
    Binding source_ = input();
};

inline bool plan_resize(const StepPlanner& step, const ResizeParams& params) {
    if (params.modes.coordinates == ResizeModes::Coordinates::Crop && !step.input(1).is_known()) {
        return step.defer();
    }
    auto& tables = step.make_notes<ResizeTables>();
    if (params.axes.empty()) {
        step.offer_view(0, 0, 0);
        return step.copy(input(), output());
    }
    // The run would refuse it too, but only after its tables had filled the host's memory.
    const int64_t bytes = step.output_shape().count() * device_size_of(step.output().type);
    if (bytes > step.facts().max_binding_bytes) {
        return step.report(Error(ErrorCode::LimitExceeded, "it needs a tensor of ", bytes,
                                 " bytes, and the device's limit is ", step.facts().max_binding_bytes));
    }
    return ResizePlanner(step, params.modes, tables).plan({params.axes.begin(), params.axes.end()});
}

inline bool run_resize(StepRunner& step) {
    const ResizeTables& tables = step.notes<ResizeTables>();
    for (size_t i = 0; i < tables.size(); ++i) {
        const BoundSpan table{step.batch().add_table(tables[i])};
        if (!step.queue(step.work().dispatches[i], {&table, 1})) {
            return false;
        }
    }
    return !tables.empty() || step.queue_all();
}

inline const char* objection_to_resize(const Rewriter& node) {
    const Attributes& attributes = node.attributes();
    const bool only_copies = attributes.text("mode", "nearest") == "nearest" &&
                             attributes.text("coordinate_transformation_mode") != "tf_crop_and_resize";
    return only_copies ? nullptr : needs_floats(node);
}

}  // namespace onnxlite::detail::gpu
