// What the `plan` of an operator on the device works with: concrete shapes in, dispatches out.
#pragma once

#include <cstring>
#include <memory>

#include "onnxlite/backends/vulkan/kernel.hpp"
#include "onnxlite/core/precision.hpp"
#include "onnxlite/ops/api/plan_context.hpp"

namespace onnxlite::detail::gpu {

struct Pipeline;

constexpr int64_t device_size_of(DataType type) {
    return static_cast<int64_t>(element_size(type)) * device_widening(type);
}

/// A storage buffer of a dispatch. The shader declares it `readonly` unless it is written. It may be read up to the
/// next multiple of `device_alignment`, where it holds anything, and a whole output may be written that far.
struct Binding {
    enum class Source : uint8_t { Input, Output, Scratch, Fault };

    Source source = Source::Input;
    int index = 0;
    bool is_written = false;
    int64_t offset = 0;  ///< A multiple of `device_alignment`.
    int64_t bytes = -1;  ///< -1 for all the rest.
    const char* message = nullptr;

    constexpr Binding part(int64_t start, int64_t size) const {
        return {source, index, is_written, offset + start, size};
    }
    constexpr Binding for_reading() const { return {source, index, false, offset, bytes}; }
};

/// An operand that is left out or empty may be bound, and then holds anything.
constexpr Binding input(int index = 0) {
    return {Binding::Source::Input, index};
}

constexpr Binding output(int index = 0) {
    return {Binding::Source::Output, index, true};
}

/// One word, which starts as 0. If the shader sets it, the run fails with the message.
constexpr Binding fault(const char* message) {
    return {.source = Binding::Source::Fault, .is_written = true, .message = message};
}

struct Dispatch {
    Kernel kernel;  ///< Without a shader, it copies its first binding to its second.
    Triple groups = {};
    std::vector<std::byte> parameters = {};
    std::vector<Binding> bindings = {};
    mutable const Pipeline* pipeline = nullptr;  ///< Once it has run.
};

/// The `Params` of every step on the device.
struct StepWork {
    std::vector<Dispatch> dispatches;
    std::shared_ptr<void> notes;
};

/// For a size or a stride in a shader's parameters. A tensor that can be bound has fewer than 2^30 elements.
constexpr uint32_t u32(int64_t number) {
    return static_cast<uint32_t>(number);
}

class StepPlanner : public PlanContext {
public:
    StepPlanner(const PlanContext& context, const Facts& facts, Precision precision, StepWork& work)
        : PlanContext(context), facts_(facts), precision_(precision), work_(work) {}

    const Facts& facts() const { return facts_; }
    Precision precision() const { return precision_; }

    /// `parameters` is laid out as the shader's block at binding 0, by the rules of std140: each item of an array takes
    /// 16 bytes there, so lists are `uvec4`. The bindings count from 1. It returns true, so that a plan can end with
    /// it.
    template <class Parameters>
        requires std::is_trivially_copyable_v<Parameters>
    bool dispatch(Kernel kernel, const Triple& groups, const Parameters& parameters,
                  std::vector<Binding> bindings) const {
        std::vector<std::byte> bytes(sizeof(Parameters));
        std::memcpy(bytes.data(), &parameters, sizeof(Parameters));
        work_.dispatches.push_back({std::move(kernel), groups, std::move(bytes), std::move(bindings)});
        return true;
    }

    /// It copies the padding too, so `to` must be a whole output, or end at a multiple of `device_alignment`.
    bool copy(const Binding& from, const Binding& to) const {
        work_.dispatches.push_back({.kernel = {}, .bindings = {from, to}});
        return true;
    }

    Triple groups(int64_t count) const { return facts_.groups(count); }

    /// Fills `params` with the host's plan of this node, and ignores the memory that it asks for.
    template <class Params>
    bool ask_host(bool (*plan)(PlanContext&, Params&), Params& params) const {
        StepRequest request;
        Vector<ViewRequest> views;
        PlanContext context(cursor_, 1, request, views);
        return plan(context, params);
    }

    /// An object that the step keeps for its runs, which find it with `StepRunner::notes`.
    template <class Notes>
    Notes& make_notes() const {
        work_.notes = std::make_shared<Notes>();
        return *static_cast<Notes*>(work_.notes.get());
    }

    /// Memory between the dispatches of this step.
    Binding scratch(int64_t bytes) const {
        return {Binding::Source::Scratch, 0, true, add_scratch(round_up(bytes, device_alignment)), bytes};
    }

    /// As `set_view`, with an offset in elements. It does nothing if a shader could not be bound there.
    void offer_view(int output_index, int input_index, int64_t first_element) const {
        const int64_t offset = first_element * device_size_of(input(input_index).type);
        if (offset % device_alignment == 0) {
            set_view(output_index, input_index, offset);
        }
    }

private:
    const Facts& facts_;
    Precision precision_;
    StepWork& work_;
};

}  // namespace onnxlite::detail::gpu
