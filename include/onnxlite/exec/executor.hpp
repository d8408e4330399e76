// Executor: runs a model that is loaded at run time.
#pragma once

#include "onnxlite/exec/operators.hpp"
#include "onnxlite/exec/options.hpp"
#include "onnxlite/exec/outputs.hpp"
#include "onnxlite/model/model.hpp"

namespace onnxlite {

class GraphBuilder;

namespace detail {

/// One of the two is set. A builder's graph is taken from it.
struct EngineSource {
    const Model* model = nullptr;
    GraphBuilder* builder = nullptr;
};

/// Everything behind an Executor, so that a file that only uses one need not compile it.
class EngineInterface {
public:
    virtual ~EngineInterface() = default;
    virtual Result<Outputs> run(std::span<const NamedTensor> inputs) = 0;

    std::vector<Port> inputs;
    std::vector<Port> outputs;
    std::vector<StepProfile> profile;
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
        return create_from({.model = &model}, options);
    }

    static Result<Executor> create(GraphBuilder&& builder, const Options& options = {}) {
        return create_from({.builder = &builder}, options);
    }

    /// Shapes may change from call to call. The executor stays usable after an error.
    Result<Outputs> run(std::span<const NamedTensor> inputs = {}) { return engine_->run(inputs); }
    Result<Outputs> run(std::initializer_list<NamedTensor> inputs) {
        return engine_->run({inputs.begin(), inputs.size()});
    }

    /// The inputs that a run needs. One that has an initializer is not listed, yet may be given.
    std::span<const Port> inputs() const { return engine_->inputs; }
    std::span<const Port> outputs() const { return engine_->outputs; }

    Isa isa() const { return engine_->isa; }
    int threads() const { return engine_->threads; }

    /// The steps of the most recent run, if `Options::profile` is set.
    std::span<const StepProfile> profile() const { return engine_->profile; }

private:
    using Engine = std::unique_ptr<detail::EngineInterface>;

    explicit Executor(Engine engine) : engine_(std::move(engine)) {}

    static Result<Executor> create_from(detail::EngineSource source, const Options& options) {
        Result<Engine> engine = detail::make_engine(source, options, detail::Operators<Ops>::add_runnable);
        return engine ? Result<Executor>(Executor(std::move(engine).value())) : engine.error();
    }

    Engine engine_;
};

}  // namespace onnxlite
