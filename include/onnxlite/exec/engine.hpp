// The code behind Executor, shared by every operator set: loads a program, checks inputs, and runs.
#pragma once

#include <algorithm>

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/exec/block_runner.hpp"
#include "onnxlite/exec/executor.hpp"
#include "onnxlite/exec/input_check.hpp"
#include "onnxlite/platform/clock.hpp"
#include "onnxlite/platform/cpu.hpp"
#include "onnxlite/platform/thread_pool.hpp"

namespace onnxlite::detail {

class Engine final : public EngineInterface {
public:
    Engine(EngineSource source, Options options, OpRegistry registry)
        : options_(std::move(options)), program_(source, std::move(registry)) {}

    bool start(Error& error) {
        isa = options_.isa.value_or(best_isa());
        if (!is_supported(isa)) {
            return fail(error, ErrorCode::Unsupported, "this processor or build lacks the instruction set ",
                        name_of(isa));
        }
        if (options_.threads < 0 || options_.threads > max_threads) {
            return fail(error, ErrorCode::InvalidArgument, "threads is ", options_.threads, "; expected 0 to ",
                        max_threads);
        }
        return load(start_threads(), error);
    }

    Result<Outputs> run(std::span<const NamedTensor> feeds) override {
        return guard_allocations<Outputs>([&] { return run_unguarded(feeds); });
    }

private:
    static constexpr int max_threads = 1024;
    static constexpr size_t max_variants = 4;

    Workers start_threads() {
#if ONNXLITE_HAS_OS
        const int count = options_.threads == 0 ? available_processors() : options_.threads;
        if (count > 1) {
            pool_ = std::make_unique<ThreadPool>(count);
            return pool_->workers();
        }
#endif
        return {};
    }

    bool load(const Workers& workers, Error& error) {
        threads = workers.count;
        const std::vector<std::string_view> chosen(options_.outputs.begin(), options_.outputs.end());
        if (!program_.load({chosen, overridden_, options_.limits}, {options_.optimize, true, options_.limits}, error)) {
            return false;
        }
        workspace_ = std::make_unique<Workspace>(program_, options_, isa, workers);
        main_ = std::make_unique<BlockRunner>(*workspace_, Graph::main);
        describe_ports();
        const bool is_ready = run_prologue();
        error = workspace_->error;
        return is_ready;
    }

    void describe_ports() {
        const Graph& graph = program_.graph();
        const Block& block = graph.blocks[Graph::main];
        for (const ValueId id : block.inputs) {
            input_names_.insert(graph.values[id].name, static_cast<int>(inputs.size()));
            inputs.push_back(port_of(graph.values[id].name, graph.values[id].info));
        }
        for (size_t i = 0; i < block.outputs.size(); ++i) {
            outputs.push_back(port_of(graph.output_names[i], graph.values[block.outputs[i]].info));
        }
        output_names_ =
            std::make_shared<std::vector<std::string>>(graph.output_names.begin(), graph.output_names.end());
        fed_.resize(inputs.size());
    }

    bool run_prologue() {
        const Graph& graph = program_.graph();
        BlockRunner runner(*workspace_, Graph::prologue);
        if (!runner.run([&](int step) { program_.release_inputs(graph.nodes[runner.plan().steps[step].node]); })) {
            return false;
        }
        int index = 0;
        for (const ValueId id : graph.blocks[Graph::prologue].outputs) {
            Tensor result;
            if (!runner.take_output(index++, result)) {
                return false;
            }
            program_.set_precomputed(id, result);
        }
        program_.finish_prologue();
        return true;
    }

    Result<Outputs> run_unguarded(std::span<const NamedTensor> feeds) {
        std::fill(fed_.begin(), fed_.end(), nullptr);
        for (const NamedTensor& feed : feeds) {
            const int index = input_names_.find(feed.name);
            if (index == NameMap::absent) {
                return run_overriding(feeds);
            }
            if (std::exchange(fed_[index], &feed.value) != nullptr) {
                return Error(ErrorCode::InvalidInput, "the input ", Quoted{feed.name}, " is given twice");
            }
        }
        workspace_->end_run();
        Buffer storage = workspace_->allocate(static_cast<int64_t>(outputs.size() * sizeof(Tensor)));
        if (!storage || !bind_inputs() || !(options_.profile ? run_profiled() : main_->run())) {
            return workspace_->error;
        }
        Outputs results(output_names_, std::move(storage));
        for (size_t i = 0; i < outputs.size(); ++i) {
            if (!main_->take_output(static_cast<int>(i), items_of(results)[i])) {
                return workspace_->error;
            }
        }
        return results;
    }

    bool bind_inputs() {
        const Graph& graph = program_.graph();
        for (size_t i = 0; i < fed_.size(); ++i) {
            const Value& input = graph.values[graph.blocks[Graph::main].inputs[i]];
            const TensorView* fed = fed_[i];
            const bool is_optional = input.info.type == DataType::Optional;
            if (fed == nullptr && !is_optional) {
                return fail(workspace_->error, ErrorCode::InvalidInput, "the input ", Quoted{input.name},
                            " is missing; expected ", &input.info);
            }
            // An optional input may be given bare, or not at all.
            const bool is_bare = is_optional && (fed == nullptr || fed->type() != DataType::Optional);
            const TensorView value = is_bare ? TensorView(DataType::Optional, fed, {fed != nullptr ? 1 : 0}) : *fed;
            if (!check_input(input, value, workspace_->error)) {
                return false;
            }
            main_->set_input(static_cast<int>(i), value);
        }
        return true;
    }

    bool run_profiled() {
        profile.clear();
        const double start = steady_seconds();
        double before = start;
        return main_->run([&](int index) {
            const double after = steady_seconds();
            const Plan& plan = main_->plan();
            const Step& step = plan.steps[index];
            const Node& node = program_.graph().nodes[step.node];
            const Shape& shape = plan.layouts[plan.operands[step.first_operand + node.input_count()]].shape;
            profile.push_back({node.name, node.op_type, step.request.label, shape, before - start, after - before,
                               step.request.multiply_adds});
            before = steady_seconds();
        });
    }

    /// Initializers are folded into the program, so feeding one takes a program of its own, made on first use.
    ONNXLITE_NOINLINE Result<Outputs> run_overriding(std::span<const NamedTensor> feeds) {
        std::vector<std::string_view> overridden;
        const GraphView graph = program_.model() != nullptr ? program_.model()->graph() : GraphView();
        for (const ValueInfoView declared : graph.inputs()) {
            const std::string_view name = declared.name();
            const auto is_named = [&](const NamedTensor& feed) { return feed.name == name; };
            if (input_names_.find(name) == NameMap::absent && std::any_of(feeds.begin(), feeds.end(), is_named)) {
                overridden.push_back(name);
            }
        }
        for (const NamedTensor& feed : feeds) {
            const bool is_override = std::find(overridden.begin(), overridden.end(), feed.name) != overridden.end();
            if (!is_override && input_names_.find(feed.name) == NameMap::absent) {
                return unknown_input(feed.name);
            }
        }
        Error error;
        Engine* variant = variant_for(std::move(overridden), error);
        return variant != nullptr ? variant->run_unguarded(feeds) : error;
    }

    Engine* variant_for(std::vector<std::string_view> overridden, Error& error) {
        for (const std::unique_ptr<Engine>& variant : variants_) {
            if (variant->overridden_ == overridden) {
                return variant.get();
            }
        }
        auto variant = std::make_unique<Engine>(EngineSource{program_.model()}, options_, program_.registry());
        variant->isa = isa;
        variant->overridden_ = std::move(overridden);
        if (!variant->load(workspace_->workers, error)) {
            return nullptr;
        }
        if (variants_.size() == max_variants) {
            variants_.erase(0);
        }
        variants_.push_back(std::move(variant));
        return variants_.back().get();
    }

    Error unknown_input(std::string_view name) const {
        Error error(ErrorCode::InvalidInput, "the model has no input ", Quoted{name}, "; expected ");
        error.append(inputs.empty() ? "none" : "");
        for (const Port& input : inputs) {
            error.append(&input == inputs.data() ? "" : ", ");
            error.append(Quoted{input.name});
        }
        return error;
    }

    Options options_;
    std::vector<std::string_view> overridden_;
    Program program_;
#if ONNXLITE_HAS_OS
    std::unique_ptr<ThreadPool> pool_;
#endif
    std::unique_ptr<Workspace> workspace_;
    std::unique_ptr<BlockRunner> main_;
    NameMap input_names_;
    Outputs::Names output_names_;
    Vector<const TensorView*> fed_;
    Vector<std::unique_ptr<Engine>> variants_;
};

}  // namespace onnxlite::detail
