// Executor: runs a model that is loaded at run time.
#pragma once

#include "onnxlite/exec/operators.hpp"
#include "onnxlite/exec/options.hpp"
#include "onnxlite/exec/outputs.hpp"
#include "onnxlite/model/model.hpp"

namespace onnxlite {

class GraphBuilder;

namespace detail {

template <class T, class>
struct Later {
    using type = T;
};

/// `T`, which a template with the parameter `On` then instantiates only when it is used itself.
template <class T, class On>
using Lazily = typename Later<T, On>::type;

/// One of the two is set. A builder's graph is taken from it.
struct EngineSource {
    const Model* model = nullptr;
    GraphBuilder* builder = nullptr;
};

/// The caller's memory for an output.
struct OutputTarget {
    std::span<std::byte> bytes;
    DataType type = DataType::Undefined;
    bool (*can_hold)(DataType type) = nullptr;
};

/// Everything behind an Executor, so that a file that only uses one need not compile it.
class EngineInterface {
public:
    virtual ~EngineInterface() = default;
    virtual Result<Outputs> run(std::span<const NamedTensor> feeds, const RunOptions& options) = 0;
    virtual Result<void> bind_input(std::string_view name, const TensorView& value) = 0;
    virtual Result<void> bind_output(std::string_view name, const OutputTarget& target) = 0;
    virtual Result<size_t> arena_bytes() = 0;
    virtual Result<void> set_arena(std::span<std::byte> memory) = 0;
    virtual void reset() = 0;
    virtual Result<void> rewind(size_t length) = 0;
    virtual size_t cache_length() const = 0;
    virtual void release_memory() = 0;
    virtual Result<std::unique_ptr<EngineInterface>> clone(int most_threads = 0) const = 0;

    std::vector<Port> inputs;
    std::vector<Port> outputs;
    std::vector<StepProfile> profile;
    Vector<NodePlacement> placement;
    StepCounts step_counts;
    Isa isa = Isa::Scalar;
    int threads = 1;
};

ONNXLITE_ONCE Result<std::unique_ptr<EngineInterface>> make_engine(EngineSource source, const Options& options,
                                                                   AddOperators add_operators);

}  // namespace detail

/// `Ops` is an `OpSet` of the operators to compile; without it, all are. One thread at a time may use an executor.
template <class Ops = detail::DefaultOps>
class Executor {
public:
    /// Checks and optimises the graph, and prepares the weights. Throws `Error`.
    explicit Executor(const Model& model, const Options& options = {}) : Executor(create(model, options).value()) {}

    explicit Executor(GraphBuilder&& builder, const Options& options = {})
        : Executor(create(std::move(builder), options).value()) {}

    static Result<Executor> create(const Model& model, const Options& options = {}) {
        return wrap(detail::make_engine({.model = &model}, options, detail::Operators<Ops>::add_runnable));
    }

    static Result<Executor> create(GraphBuilder&& builder, const Options& options = {}) {
        return wrap(detail::make_engine({.builder = &builder}, options, detail::Operators<Ops>::add_runnable));
    }

    /// Another executor with the same options and the same copy of the weights, for another thread or stream. Its
    /// state starts afresh and nothing is bound. It may be called during a run. A positive `most_threads` lowers its
    /// number of threads to that.
    Result<Executor> clone(int most_threads = 0) const { return wrap(engine_->clone(most_threads)); }

    /// Shapes may change from call to call. After an error the executor stays usable, and its state is unchanged.
    Result<Outputs> run(std::span<const NamedTensor> inputs = {}, const RunOptions& options = {}) {
        return engine_->run(inputs, options);
    }

    Result<Outputs> run(std::initializer_list<NamedTensor> inputs, const RunOptions& options = {}) {
        return engine_->run({inputs.begin(), inputs.size()}, options);
    }

    /// Takes `Options::state` back to where it started.
    void reset() { engine_->reset(); }

    /// Cuts the state that grows, such as an attention's cache, back to its first `length` positions. It is an error,
    /// which changes nothing, if there are fewer, or if other state would still remember the later ones.
    Result<void> rewind(size_t length) { return engine_->rewind(length); }

    /// The positions in the shortest state that grows, or 0 if none does.
    size_t cache_length() const { return engine_->cache_length(); }

    /// Gives back the plans and the working memory, also what `Options::ranges` has reserved. The weights, the state
    /// and what is bound stay, and later runs allocate what they need.
    void release_memory() { engine_->release_memory(); }

    /// Every run that is not given this input reads it from there. `TensorView()` ends that.
    Result<void> bind_input(std::string_view name, const TensorView& value) { return engine_->bind_input(name, value); }

    /// Every run writes this output to the start of a vector, an array or a span, and returns a tensor that points
    /// there. The buffer may also be an input. An empty one ends that.
    template <detail::TensorElements Range>
        requires detail::Borrowed<Range>
    Result<void> bind_output(std::string_view name, Range&& buffer) {
        using Element = detail::ElementOf<Range>;
        const std::span<Element> elements(std::data(buffer), std::size(buffer));
        return engine_->bind_output(
            name, {std::as_writable_bytes(elements), data_type_of<Element>, detail::can_read_as<Element>});
    }

    /// The working memory that a run needs. Each input must have a fixed shape or a range.
    Result<size_t> arena_bytes() { return engine_->arena_bytes(); }

    /// Runs work in this memory, and leave nothing in it that a later run needs. An empty span ends that.
    Result<void> set_arena(std::span<std::byte> memory) { return engine_->set_arena(memory); }

    /// The inputs that a run needs. One that is state or has an initializer is not listed, yet may be given.
    std::span<const Port> inputs() const { return engine_->inputs; }
    std::span<const Port> outputs() const { return engine_->outputs; }

    Isa isa() const { return engine_->isa; }
    int threads() const { return engine_->threads; }

    /// The steps of the most recent run, if `Options::profile` is set.
    std::span<const StepProfile> profile() const { return engine_->profile; }

    /// What runs on `Options::device`, and why the rest does not. It is empty without a device.
    std::span<const NodePlacement> placement() const { return engine_->placement; }

    /// Of the most recent run that succeeded.
    StepCounts step_counts() const { return engine_->step_counts; }

private:
    // Lazily, so that a program compiles only the members that it calls.
    using Engine = detail::Lazily<std::unique_ptr<detail::EngineInterface>, Ops>;

    explicit Executor(Engine engine) : engine_(std::move(engine)) {}

    static Result<Executor> wrap(Result<Engine> engine) {
        return engine ? Result<Executor>(Executor(std::move(engine).value())) : engine.error();
    }

    Engine engine_;
};

}  // namespace onnxlite
