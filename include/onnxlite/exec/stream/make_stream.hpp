// Defines what stream.hpp declares: an engine on the streaming form of a graph, and the driver that feeds it.
#pragma once

#include "onnxlite/exec/make_engine.hpp"
#include "onnxlite/exec/stream.hpp"
#include "onnxlite/exec/stream/driver.hpp"
#include "onnxlite/passes/stream/stream_edit.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY ONNXLITE_COLD StreamRequest request_of(const StreamOptions& options) {
    StreamRequest request{.batch = options.batch, .max_frames = options.max_frames};
    for (const TimeAxis& time : options.time_axes) {
        request.axes.push_back({time.input, time.axis});
    }
    for (const State& state : options.executor.state) {
        request.state_inputs.push_back(state.input);
    }
    return request;
}

/// Tells the engine of the state that the edit has added, and of the block sizes to prepare for.
ONNXLITE_LAZY ONNXLITE_COLD void add_state_and_ranges(const Graph& graph, StreamFacts& facts, Options& options) {
    facts.max_steps = std::min(facts.max_steps, most_kept_plans(graph));
    for (const Tie& tie : graph.ties) {
        const std::string name(graph.output_names[tie.output]);
        options.state.push_back({name, name});
    }
    for (int i = 0; i < facts.inputs.size(); ++i) {
        const Value& input = graph.values[graph.blocks[Graph::main].inputs[i]];
        ShapeRange range{std::string(input.name)};
        for (const Dim dim : input.info.dims) {
            range.min.push_back(dim.is_known() ? dim.value() : 1);
            range.max.push_back(dim.is_known() ? dim.value() : facts.max_steps);
        }
        range.usual = range.max;
        options.ranges.push_back(range);
    }
}

ONNXLITE_LAZY
class EngineStream final : public StreamInterface {
public:
    EngineStream(std::unique_ptr<EngineInterface> engine, const StreamFacts& facts)
        : engine_(std::move(engine)), facts_(facts) {}

    ONNXLITE_COLD Result<void> start() {
        for (const Port& port : engine_->inputs) {
            Shape shape = port.shape.value_or(Shape{0});
            const auto axis = static_cast<int>(std::find(shape.begin(), shape.end(), -1) - shape.begin());
            if (axis < shape.rank()) {
                shape[axis] = facts_.max_steps;
            }
            Result<Tensor> zeros = Tensor::zeros(port.type, shape);
            if (!zeros) {
                return zeros.error();
            }
            feeds_.push_back({port.name, zeros->view()});
            memory_.push_back({std::move(zeros).value(), axis});
        }
        // Once it has run, an engine holds all the buffers that it takes turns with.
        for (int turn = 0; turn < 3; ++turn) {
            static_cast<void>(run(facts_.max_steps, 0));
        }
        reset();
        return {};
    }

    Result<size_t> process(std::span<const InputFrames> inputs, std::span<const OutputFrames> outputs) override {
        return driver_.process(*this, inputs, outputs);
    }

    ONNXLITE_COLD Result<void> bind_input(std::string_view name, const TensorView& value) override {
        Vector<std::string_view> names;
        for (size_t i = static_cast<size_t>(facts_.inputs.size()) + (facts_.reads_position ? 1 : 0); i < feeds_.size();
             ++i) {
            if (feeds_[i].name == name) {
                // The engine checks it.
                Result<void> bound = engine_->bind_input(name, value);
                if (bound) {
                    feeds_[i].value = value.type() != DataType::Undefined ? value : memory_[i].tensor.view();
                }
                return bound;
            }
            names.push_back(feeds_[i].name);
        }
        Error error;
        report_unknown_port(error, "input", name, " without a time axis", {names.data(), names.size()});
        return error;
    }

    void reset() override { driver_.reset(*this); }
    const StreamFacts& facts() const override { return facts_; }

    // For the driver.
    std::byte* input(int index) { return static_cast<std::byte*>(memory_[index].tensor.mutable_data()); }
    const void* output(int index) const { return results_[index].data(); }
    void clear_state() { engine_->reset(); }

    Result<void> run(int64_t steps, int64_t position) {
        for (int i = 0; i < facts_.inputs.size(); ++i) {
            Shape shape = memory_[i].tensor.shape();
            shape[memory_[i].steps_axis] = steps;
            feeds_[i].value = {facts_.inputs[i].type, input(i), shape};
        }
        if (facts_.reads_position) {
            std::memcpy(input(facts_.inputs.size()), &position, sizeof(position));
        }
        results_ = {};
        Result<Outputs> results = engine_->run({feeds_.data(), feeds_.size()}, {});
        if (!results) {
            return results.error();
        }
        results_ = std::move(results).value();
        return {};
    }

private:
    struct InputMemory {
        Tensor tensor;
        int steps_axis = 0;
    };

    std::unique_ptr<EngineInterface> engine_;
    StreamFacts facts_;
    StreamDriver<EngineStream> driver_;
    Vector<InputMemory> memory_;  // For each input of the engine.
    Vector<NamedTensor> feeds_;
    Outputs results_;
};

ONNXLITE_ONCE Result<std::unique_ptr<StreamInterface>> make_stream(EngineSource source, const StreamOptions& options,
                                                                   AddOperators add_operators) {
    using Pointer = std::unique_ptr<StreamInterface>;
    if (!options.executor.ranges.empty() || options.executor.observer) {
        return Error(ErrorCode::InvalidArgument, "a stream takes neither ranges nor an observer");
    }
    return guard_allocations<Pointer>([&]() -> Result<Pointer> {
        auto setup = std::make_shared<Setup>(options.executor);
        // The model's own state is the edit's to find. It needs its outputs for that, even if others are selected.
        const Vector<std::string_view> chosen = setup->chosen_outputs();
        setup->options.outputs = std::vector<std::string>(chosen.begin(), chosen.end());
        setup->options.state.clear();
        StreamEdit<> edit(request_of(options), false);
        setup->passes = [&](Graph& graph, const OpRegistry& registry, const PassOptions& pass_options,
                            const ExternalReader& external, Error& error) {
            const bool is_stream = edit.run_passes(graph, registry, pass_options, external, error);
            if (is_stream) {
                add_state_and_ranges(graph, edit.facts, setup->options);
            }
            return is_stream;
        };
        Result<std::unique_ptr<EngineInterface>> engine = load_engine(source, setup, add_operators);
        setup->passes = nullptr;  // A stream overrides no initializer, so it never loads again.
        if (!engine) {
            return engine.error();
        }
        auto stream = std::make_unique<EngineStream<>>(std::move(engine).value(), edit.facts);
        const Result<void> started = stream->start();
        return started ? Result<Pointer>(std::move(stream)) : started.error();
    });
}

}  // namespace onnxlite::detail
