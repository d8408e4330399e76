// StaticStream: a causal network that the compiler has turned into a stream.
#pragma once

#include "onnxlite/exec/static_executor.hpp"
#include "onnxlite/exec/stream/driver.hpp"
#include "onnxlite/passes/stream/stream_edit.hpp"

namespace onnxlite {
namespace detail {

/// The option that tells the compiler to make a stream, and takes the place of its `PlainPorts`.
ONNXLITE_LAZY
struct AsStream {
    using Builtins = stream_ops;

    struct Ports : StreamEdit<> {
        using Notes = StreamFacts;

        constexpr explicit Ports(const StaticPortRequest& ports) : StreamEdit<>(ports.stream, true) {}

        constexpr size_t max_frames() const { return static_cast<size_t>(facts.max_steps); }

        /// The names may lie in the graph, which does not outlive the evaluation.
        constexpr StreamFacts notes() const {
            StreamFacts kept = facts;
            for (auto* ports : {&kept.inputs, &kept.outputs}) {
                for (StreamPort& port : *ports) {
                    port.name = {};
                }
            }
            return kept;
        }
    };
};

}  // namespace detail

/// `Source` is as for a `StaticExecutor`. `Options` are a `StreamAlong` for each input that runs along time, and any
/// of `MaxFrames` and those of a `StaticExecutor`. All memory is inside the object.
template <const auto& Source, class... Options>
class StaticStream {
    using Network = StaticExecutor<Source, Options..., detail::AsStream<>>;

    static constexpr detail::StreamFacts stream_facts = [] {
        detail::StreamFacts facts = detail::static_sizes<typename Network::Compiler>.notes;
        for (int i = 0; i < facts.inputs.size(); ++i) {
            facts.inputs[i].name = Network::input_names[static_cast<size_t>(i)];
        }
        for (int i = 0; i < facts.outputs.size(); ++i) {
            facts.outputs[i].name = Network::output_names[static_cast<size_t>(i)];
        }
        return facts;
    }();

public:
    /// The operator of each step of a run.
    [[maybe_unused]] static constexpr auto operators = Network::operators;

    StaticStream() { reset(); }
    explicit StaticStream(Isa isa) : runner_{Network(isa)} { reset(); }

    /// As for a `Stream`.
    Result<size_t> process(std::span<const InputFrames> inputs, std::span<const OutputFrames> outputs) {
        return driver_.process(runner_, inputs, outputs);
    }

    Result<size_t> process(std::initializer_list<InputFrames> inputs, std::initializer_list<OutputFrames> outputs) {
        return driver_.process(runner_, {inputs.begin(), inputs.size()}, {outputs.begin(), outputs.size()});
    }

    Result<size_t> process(InputFrames input, OutputFrames output) {
        return driver_.process(runner_, {&input, 1}, {&output, 1});
    }

    /// The elements of an input without time, such as a knob. They start as zeros.
    template <detail::Text Name>
    auto input() & {
        if constexpr (Network::template input_index<Name>() == Network::input_names.size() || is_knob(Name.view())) {
            return runner_.network.template input<Name>();
        } else {
            static_assert(is_knob(Name.view()), "this input runs along time, so its frames go to process()");
            return detail::AnyElements();
        }
    }

    /// As for a `StaticExecutor`. If it succeeds, it also starts another signal.
    template <std::derived_from<ModelView> Other>
    Result<void> load_weights(const Other& model) {
        const Result<void> loaded = runner_.network.load_weights(model);
        if (loaded) {
            reset();
        }
        return loaded;
    }

    /// Starts another signal.
    void reset() { driver_.reset(runner_); }

    /// Of the first output, in its frames.
    static constexpr int64_t delay() { return stream_facts.outputs[0].delay; }

    static constexpr std::span<const StreamPort> inputs() { return ports(stream_facts.inputs); }
    static constexpr std::span<const StreamPort> outputs() { return ports(stream_facts.outputs); }

    Isa isa() const { return runner_.network.isa(); }

private:
    static constexpr std::span<const StreamPort> ports(const auto& list) { return {list.begin(), list.end()}; }

    static constexpr bool is_knob(std::string_view name) {
        return std::none_of(inputs().begin(), inputs().end(),
                            [&](const StreamPort& port) { return port.name == name; });
    }

    /// What the driver sees of the network.
    struct Runner {
        Network network;

        static constexpr const detail::StreamFacts& facts() { return stream_facts; }
        std::byte* input(int index) { return network.machine_.memory.port(static_cast<size_t>(index)); }
        const std::byte* output(int index) {
            return network.machine_.memory.port(Network::input_names.size() + static_cast<size_t>(index));
        }
        void clear_state() { network.reset(); }

        Result<void> run(int64_t steps, int64_t position) {
            if constexpr (stream_facts.reads_position) {
                network.template input<stream_facts.inputs.size()>()[0] = position;
            }
            return network.machine_.run(static_cast<size_t>(steps));
        }
    };

    Runner runner_;
    detail::StreamDriver<Runner> driver_;
};

template <const auto& Source, class... Options>
    requires detail::is_refused<Source, Options..., detail::AsStream<>>
class StaticStream<Source, Options...> : public StaticExecutor<Source, Options..., detail::AsStream<>> {
public:
    StaticStream() = default;
    explicit StaticStream(Isa /*isa*/) {}

    static Result<size_t> process(std::span<const InputFrames>, std::span<const OutputFrames>) { return 0; }
    static Result<size_t> process(std::initializer_list<InputFrames>, std::initializer_list<OutputFrames>) { return 0; }
    static Result<size_t> process(InputFrames, OutputFrames) { return 0; }
    static constexpr detail::AnyFact delay() { return {}; }
    static std::span<const StreamPort> inputs() { return {}; }
    static std::span<const StreamPort> outputs() { return {}; }
};

}  // namespace onnxlite
