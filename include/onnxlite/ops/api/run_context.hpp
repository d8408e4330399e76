// What an operator's `run` works with. Both executors provide the same one.
#pragma once

#include "onnxlite/core/deep_copy.hpp"
#include "onnxlite/ops/api/frames.hpp"
#include "onnxlite/platform/isa.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite {

class RunContext;

/// Elements at any alignment, as they lie in a model's bytes.
template <class T>
struct Unaligned {
    const std::byte* bytes = nullptr;

    explicit operator bool() const { return bytes != nullptr; }
    Unaligned operator+(int64_t offset) const { return {bytes + offset * static_cast<int64_t>(sizeof(T))}; }

    T operator[](int64_t index) const {
        T value;
        std::memcpy(&value, (*this + index).bytes, sizeof(T));
        return value;
    }
};

/// A subgraph that is ready to run.
class SubgraphRunner {
public:
    /// The memory has to stay as it is until `run` returns.
    virtual void set_input(int index, const TensorView& value) = 0;
    virtual bool run() = 0;

    /// Valid until the next run. It never shares memory with one of the subgraph's inputs.
    virtual TensorView output(int index) const = 0;

protected:
    ~SubgraphRunner() = default;
};

/// Of an operand during a run.
struct Layout {
    Shape shape;
    int64_t count = 0;
    DataType type = DataType::Undefined;
};

namespace detail {

class PagedCache;

/// What an operator gets that asks for a subgraph which its node lacks. It holds nothing, so all executors share one.
class AbsentSubgraph final : public SubgraphRunner {
public:
    static SubgraphRunner& shared() {
        static constinit AbsentSubgraph absent;
        return absent;
    }

    /// `error` is null where no step can fail.
    ONNXLITE_COLD static SubgraphRunner& report(Error* error) {
        if (error != nullptr) {
            fail(*error, ErrorCode::RunFailed, "its operator asks for a subgraph that the node does not have");
        }
        return shared();
    }

    void set_input(int, const TensorView&) override {}
    bool run() override { return false; }
    TensorView output(int) const override { return {}; }
};

/// One executor's side of a run.
class RunServices {
public:
    Isa isa = Isa::Scalar;
    Workers workers;
    Error* error = nullptr;
    uint64_t* seed = nullptr;
    Frames frames;

    virtual bool resize_output(const RunContext& context, int index, const Shape& shape) = 0;
    virtual std::byte* keep(size_t bytes) = 0;
    virtual SubgraphRunner& subgraph(const RunContext& context, int index) = 0;
    virtual bool is_cancelled() const { return false; }

    /// For profiles: multiply-adds of this step that its plan could not know of.
    virtual void add_work(double /*multiply_adds*/) {}

    /// Of a `CacheTie` that has a role.
    virtual PagedCache* cache(int /*tie*/) { return nullptr; }

    /// For a step that prepares weights in its one output: nothing will read more than these bytes of it.
    virtual void keep_first(int64_t /*bytes*/) {}

protected:
    ~RunServices() = default;
};

/// The operands of a step are slots of its plan: the inputs, then the outputs. Slot 0 is an absent operand.
struct StepFrame {
    void* const* data = nullptr;
    const Layout* layouts = nullptr;
    const int* slots = nullptr;
    int inputs = 0;
    int outputs = 0;
    int scratch = 0;
    int step = 0;
    RunServices* services = nullptr;
};

}  // namespace detail

class RunContext {
public:
    constexpr explicit RunContext(const detail::StepFrame& frame) : frame_(frame) {}

    int input_count() const { return frame_.inputs; }
    int output_count() const { return frame_.outputs; }
    bool has_input(int index) const { return input_slot(index) != 0; }
    bool has_output(int index) const { return output_slot(index) != 0; }

    /// Null for an operand that is left out.
    template <class T = std::byte>
    const T* input(int index = 0) const {
        return static_cast<const T*>(frame_.data[input_slot(index)]);
    }

    template <class T>
    Unaligned<T> unaligned_input(int index) const {
        return {input(index)};
    }

    template <class T = std::byte>
    T* output(int index = 0) const {
        return static_cast<T*>(frame_.data[output_slot(index)]);
    }

    const Layout& input_layout(int index = 0) const { return frame_.layouts[input_slot(index)]; }
    const Layout& output_layout(int index = 0) const { return frame_.layouts[output_slot(index)]; }

    TensorView input_view(int index = 0) const { return view_of(input_slot(index)); }
    TensorView output_view(int index = 0) const { return view_of(output_slot(index)); }

    /// `offset` comes from `PlanContext::add_scratch`.
    template <class T = std::byte>
    T* scratch(int64_t offset = 0) const {
        return reinterpret_cast<T*>(static_cast<std::byte*>(frame_.data[frame_.scratch]) + offset);
    }

    /// The part that this run fills of a size that grows with time. Only a StaticStream fills less than was planned.
    int64_t filled(int64_t planned) const { return frame_.services->frames.part_of(planned); }

    Isa isa() const { return frame_.services->isa; }
    const detail::Workers& workers() const { return frame_.services->workers; }

    /// A new seed on every call, in a sequence that the executor's seed decides.
    uint64_t next_seed() const { return *frame_.services->seed += 0x9e3779b97f4a7c15; }

    /// For a `dynamic` operator: gives an output its shape and memory, after which `output(index)` is valid. It may
    /// be called again; the bytes already there are kept, and growth is amortised. False means that it failed.
    bool resize_output(int index, const Shape& shape) const {
        return !has_output(index) || frame_.services->resize_output(*this, index, shape);
    }

    /// Memory that lasts until the whole run ends, for the characters of strings and the items of containers.
    /// Null means that it failed.
    std::byte* keep(size_t bytes) const { return frame_.services->keep(bytes); }

    /// `index` comes from `PlanContext::subgraph_index`. If the node has no such subgraph, running it fails.
    SubgraphRunner& subgraph(int index) const { return frame_.services->subgraph(*this, index); }

    /// The run has been cancelled or has passed its timeout, and nothing will read this step's outputs. For a step that
    /// can take far longer than its operands suggest: ask now and then, from any thread, and return early.
    bool is_cancelled() const { return frame_.services->is_cancelled(); }

    /// Ends the run with an error that names the node, and returns false.
    template <class... Parts>
    ONNXLITE_COLD bool fail(Parts... parts) const {
        return detail::fail(*frame_.services->error, ErrorCode::RunFailed, parts...);
    }

    friend const detail::StepFrame& frame_of(const RunContext& context) { return context.frame_; }

private:
    int input_slot(int index) const { return index < frame_.inputs ? frame_.slots[index] : 0; }
    int output_slot(int index) const { return index < frame_.outputs ? frame_.slots[frame_.inputs + index] : 0; }

    TensorView view_of(int slot) const {
        return {frame_.layouts[slot].type, frame_.data[slot], frame_.layouts[slot].shape};
    }

    detail::StepFrame frame_;
};

}  // namespace onnxlite
