// The code behind Executor, shared by every operator set: gathers a run's inputs and hands out its outputs.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/exec/output_targets.hpp"
#include "onnxlite/exec/overrides.hpp"
#include "onnxlite/exec/reservation.hpp"
#include "onnxlite/exec/stream_state.hpp"
#include "onnxlite/platform/callers_pool.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class Engine final : public EngineInterface {
public:
    using Pointer = std::unique_ptr<EngineInterface>;

    ONNXLITE_COLD static Result<Pointer> load(EngineSource source, const std::shared_ptr<const Setup>& setup) {
        const DenormalMode mode(Denormals::Kept);
        const Result<ProgramSource> files =
            source.model != nullptr ? ProgramSource::of(*source.model, setup->options) : ProgramSource();
        if (!files) {
            return files.error();
        }
        auto engine = std::make_unique<Engine>(*setup);
        Error error;
        const Vector<std::string_view> overridden = overridden_names(files->model(), setup->options, {});
        Graph built = source.builder != nullptr ? std::move(graph_of(*source.builder)) : Graph();
        std::shared_ptr<const Program> program =
            load_program(*files, std::move(built), setup, overridden, engine->workers_, error);
        return program != nullptr && engine->start(std::move(program), error) ? Result<Pointer>(std::move(engine))
                                                                              : error;
    }

    ONNXLITE_COLD explicit Engine(const Setup& setup, int most_threads = 0) {
        isa = setup.isa;
        threads = most_threads > 0 ? std::min(setup.threads, most_threads) : setup.threads;
#if ONNXLITE_HAS_OS
        if (threads > 1 && setup.options.parallel_for) {
            callers_pool_ = std::make_unique<CallersPool<>>(threads, setup.options.parallel_for);
            workers_ = callers_pool_->workers();
        } else if (threads > 1) {
            own_pool_ = std::make_unique<ThreadPool<>>(threads);
            workers_ = own_pool_->workers();
        }
#endif
    }

    ONNXLITE_COLD Result<Pointer> clone(int most_threads) const override {
        return guard_allocations<Pointer>([&]() -> Result<Pointer> {
            auto engine = std::make_unique<Engine>(*session_->program->setup(), most_threads);
            Error error;
            return engine->start(session_->program, error) ? Result<Pointer>(std::move(engine)) : error;
        });
    }

    Result<Outputs> run(std::span<const NamedTensor> feeds, const RunOptions& options) override {
        // Linking with -ffast-math turns flushing on for a whole program, and then 0 / (0 + 1e-40) would be NaN.
        const DenormalMode mode(this->options().flush_denormals ? Denormals::Flushed : Denormals::Kept);
        return guard_allocations<Outputs>([&]() -> Result<Outputs> {
            Session* session = fed_session(feeds);
            if (session == nullptr) {
                return session_->workspace.error;
            }
            Outputs results;
            return run_fed(*session, options, results) ? Result<Outputs>(std::move(results)) : session->workspace.error;
        });
    }

    /// What runs needed for a long state is of no use to the short one that follows.
    void reset() override {
        if (state_.reset() && options().ranges.empty()) {
            session_->release_memory();
            overrides_.release_memory();
            return_freed_memory();
        }
    }

    size_t cache_length() const override { return state_.length(); }

    Result<void> rewind(size_t length) override {
        return guard_allocations<void>([&] { return state_.rewind(length); });
    }

    ONNXLITE_COLD void release_memory() override {
        session_->release_memory();
        overrides_.release_memory();
        profile = std::vector<StepProfile>();
        return_freed_memory();
    }

    ONNXLITE_COLD Result<void> bind_input(std::string_view name, const TensorView& value) override {
        Error& error = session_->workspace.error;
        const SessionInput* input = session_->find_input(name);
        if (input == nullptr) {
            Overrides<>::report_unknown_input(name, *session_, error);
            return error;
        }
        if (state_.find(name) != nullptr) {
            return Error(ErrorCode::InvalidArgument, "the input ", Quoted{name}, " is state, so it cannot be bound");
        }
        if (value.type() != DataType::Undefined && !session_->check(*input, value)) {
            return error;
        }
        return guard_allocations<void>([&] {
            bound_inputs_.resize(session_->inputs.size());
            bound_inputs_[input - session_->inputs.data()] = {input->value->name, value};
            return Result<void>();
        });
    }

    ONNXLITE_COLD Result<void> bind_output(std::string_view name, const OutputTarget& target) override {
        const int index = session_->program->output_index(name);
        if (index == none) {
            return Error(ErrorCode::InvalidArgument, "the model has no output ", Quoted{name});
        }
        for (const StreamState<>::Tie& tie : state_.ties()) {
            if (tie.output == index) {
                return Error(ErrorCode::InvalidArgument, "the output ", Quoted{name},
                             " is state, so it cannot be bound");
            }
        }
        Error error;
        return guard_allocations<void>(
            [&] { return targets_.bind(outputs, index, target, error) ? Result<void>() : error; });
    }

    ONNXLITE_COLD Result<size_t> arena_bytes() override {
        return guard_allocations<size_t>([&]() -> Result<size_t> {
            Reservation reservation(session_->workspace, session_->main);
            if (arena_bytes_ < 0 && !measure(reservation)) {
                return session_->workspace.error;
            }
            return static_cast<size_t>(Arena::with_padding(arena_bytes_));
        });
    }

    ONNXLITE_COLD Result<void> set_arena(std::span<std::byte> memory) override {
        Arena arena;
        arena.borrow(memory);
        if (arena_bytes_ >= 0 && arena.fit(session_->workspace, arena_bytes_) == nullptr) {
            return session_->workspace.error;
        }
        session_->main.arena().borrow(memory);
        return {};
    }

private:
    const Options& options() const { return session_->program->setup()->options; }

    ONNXLITE_COLD bool start(std::shared_ptr<const Program> program, Error& error) {
        session_ = std::make_unique<Session>(std::move(program), workers_);
        if (!check_ranges(error) || !state_.start(*session_, error)) {
            return false;
        }
        describe_ports();
        if (!options().device.is_cpu()) {
            placement = placement_of<>(session_->program->graph());
        }
        Reservation reservation(session_->workspace, session_->main);
        const bool is_ready =
            options().ranges.empty() || (measure(reservation) && reservation.reserve(!options().state.empty()));
        error = session_->workspace.error;
        return is_ready;
    }

    ONNXLITE_COLD void describe_ports() {
        for (const SessionInput& input : session_->inputs) {
            if (state_.find(input.value->name) == nullptr) {
                inputs.push_back(port_of(input.value->name, input.value->info));
            }
        }
        const Graph& graph = session_->program->graph();
        for (size_t i = 0; i < graph.output_names.size(); ++i) {
            outputs.push_back(port_of(graph.output_names[i], session_->program->output_info(static_cast<int>(i))));
        }
    }

    bool check_ranges(Error& error) const {
        for (const ShapeRange& range : options().ranges) {
            const SessionInput* input = session_->find_input(range.input);
            if (input == nullptr) {
                Overrides<>::report_unknown_input(range.input, *session_, error);
                return false;
            }
            if (input->range != &range) {
                return fail(error, ErrorCode::InvalidArgument, "the input ", Quoted{range.input}, " has two ranges");
            }
            if (!check_range(range, input->value->info, error)) {
                return false;
            }
        }
        return true;
    }

    /// The one shape of an input without a range, if it has one.
    std::optional<Shape> only_shape(const SessionInput& input) const {
        const TensorInfo& info = input.value->info;
        if (const StreamState<>::Tie* tie = state_.find(input.value->name)) {
            return tie->start.shape();
        }
        if (info.is_concrete()) {
            return info.shape();
        }
        return is_container(info.type) || !session_->is_needed(input) ? std::optional(Shape{0}) : std::nullopt;
    }

    ONNXLITE_COLD bool measure(Reservation<>& reservation) {
        Vector<ShapeRange> ranges;
        for (const SessionInput& input : session_->inputs) {
            const std::optional<Shape> shape = only_shape(input);
            if (input.range != nullptr) {
                ranges.push_back(*input.range);
            } else if (shape) {
                ranges.push_back({{}, *shape, *shape, *shape});
            } else {
                return fail(session_->workspace.error, ErrorCode::InvalidArgument, "the input ",
                            Quoted{input.value->name}, " is ", &input.value->info, ", so it needs a range");
            }
        }
        if (!reservation.measure(ranges)) {
            return false;
        }
        arena_bytes_ = reservation.arena_bytes();
        return true;
    }

    /// False if the session lacks one of the inputs, or if one is given twice, which sets the error.
    static bool feed(Session& session, std::span<const NamedTensor> feeds, Error& error) {
        for (SessionInput& input : session.inputs) {
            input.fed = nullptr;
        }
        for (const NamedTensor& feed : feeds) {
            SessionInput* input = session.find_input(feed.name);
            if (input == nullptr) {
                return false;
            }
            if (std::exchange(input->fed, &feed.value) != nullptr) {
                return fail(error, ErrorCode::InvalidInput, "the input ", Quoted{feed.name}, " is given twice");
            }
        }
        return true;
    }

    /// The session that takes these inputs, fed with them. Null after a failure.
    Session* fed_session(std::span<const NamedTensor> feeds) {
        Error& error = session_->workspace.error;
        if (feed(*session_, feeds, error)) {
            return session_.get();
        }
        const auto is_known = [&](const NamedTensor& given) { return session_->find_input(given.name) != nullptr; };
        if (std::all_of(feeds.begin(), feeds.end(), is_known)) {
            return nullptr;
        }
        Session* session = overrides_.session_for(*session_, feeds, error);
        return session != nullptr && feed(*session, feeds, error) ? session : nullptr;
    }

    static void feed_unless_given(Session& session, std::string_view name, const TensorView& value) {
        SessionInput& input = *session.find_input(name);
        input.fed = input.fed != nullptr ? input.fed : &value;
    }

    bool run_fed(Session& session, const RunOptions& run_options, Outputs& results) {
        std::shared_ptr<CacheSet> caches;
        if (!state_.feed(session, caches)) {
            return false;
        }
        for (const NamedTensor& bound : bound_inputs_) {
            if (bound.value.type() != DataType::Undefined) {
                feed_unless_given(session, bound.name, bound.value);
            }
        }
        if (!targets_.empty()) {
            targets_.offer(session);
        }
        Error& error = session.workspace.error;
        if (!session.workspace.watch.start(run_options, error) ||
            !session.run(results, options().profile ? &profile : nullptr) ||
            !(targets_.empty() || targets_.deliver(results, error))) {
            return false;
        }
        step_counts = session.workspace.step_counts;
        return state_.advance(session, std::move(caches), results);
    }

#if ONNXLITE_HAS_OS
    std::unique_ptr<ThreadPool<>> own_pool_;
    std::unique_ptr<CallersPool<>> callers_pool_;
#endif
    Workers workers_;
    std::unique_ptr<Session> session_;
    Overrides<> overrides_;
    StreamState<> state_;
    Vector<NamedTensor> bound_inputs_;  // For each input, once any is bound.
    OutputTargets<> targets_;
    int64_t arena_bytes_ = -1;  // Once it has been measured.
};

}  // namespace onnxlite::detail
