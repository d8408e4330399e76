// Turns the graph of a causal network over a whole signal into one that takes a few frames at a time, and carries its
// past as state. The steps of a run are the symbol `Dim::frames()`, so one graph serves every block size.
#pragma once

#include "onnxlite/graph/find_port.hpp"
#include "onnxlite/passes/pipeline.hpp"
#include "onnxlite/passes/stream/writer.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class StreamEdit {
public:
    /// With `has_one_plan`, the executor plans for the most steps alone, and a run fills that plan partly.
    constexpr StreamEdit(StreamRequest request, bool has_one_plan)
        : request_(std::move(request)), has_one_plan_(has_one_plan) {}

    /// In place of the function of that name. The state that it adds is in `Graph::ties`.
    ONNXLITE_COLD constexpr bool run_passes(Graph& graph, const OpRegistry& registry, const PassOptions& options,
                                            const ExternalReader& external, Error& error) {
        graph.fills_partly = has_one_plan_;
        Sweeper sweeper(graph, registry, options, error);
        return settle_inputs(graph, error) && check_and_lower(sweeper, external, error) &&
               rewrite(sweeper.lowering(), error) && finish_passes(sweeper);
    }

    StreamFacts facts;

private:
    /// Enough that a run's overhead hardly counts, and few enough that every size can be planned ahead.
    static constexpr int64_t usual_steps = 64;

    /// Settles every size but that of time, so that lowering can fold what depends on them.
    ONNXLITE_COLD constexpr bool settle_inputs(Graph& graph, Error& error) {
        graph.ties.clear();
        if (!check_request(error)) {
            return false;
        }
        Dim length = Dim::unknown();
        for (TimeAxisRequest& wanted : request_.axes) {
            if (!find_time_axis(graph, wanted, length, error)) {
                return false;
            }
        }
        for (const ValueId id : graph.blocks[Graph::main].inputs) {
            for (Dim& dim : graph.values[id].info.dims) {
                dim = dim.is_known() ? dim : Dim(request_.batch);
            }
        }
        length = length.is_known() ? length : Dim::symbol(graph.symbol_count++);
        for (size_t i = 0; i < inputs_.size(); ++i) {
            graph.values[inputs_[i]].info.dims[request_.axes[i].axis] = length;
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool rewrite(Lowering& lowering, Error& error) {
        Graph& graph = lowering.graph();
        TimeTrace<> trace(graph, error);
        for (size_t i = 0; i < inputs_.size(); ++i) {
            trace.start_at(inputs_[i], request_.axes[i].axis);
        }
        if (!trace.follow() || !check_named_state(graph, trace, error)) {
            return false;
        }
        StreamWriter<> writer(lowering, trace, facts);
        Vector<ValueId> inputs;
        for (size_t i = 0; i < inputs_.size(); ++i) {
            inputs.push_back(writer.add_input(inputs_[i], request_.axes[i].axis));
        }
        if (!writer.write_nodes() || !replace_outputs(graph, trace, writer, error) || lowering.has_failed()) {
            return false;
        }
        const Vector<ValueId> states = replace_inputs(graph, trace, writer.editor, std::move(inputs));
        writer.finish();
        for (const ValueId id : states) {
            if (graph.values[id].uses > 0) {
                return fail(error, ErrorCode::Unsupported, "cannot stream the state ", Quoted{graph.values[id].name},
                            ": it is also read as something else than history or the state of a recurrent layer");
            }
        }
        note_timing(writer.editor, trace.step);
        return true;
    }

    constexpr bool check_request(Error& error) const {
        if (request_.axes.empty() || request_.axes.size() > most_stream_ports) {
            return fail(error, ErrorCode::InvalidArgument, "a stream names the time axis of 1 to ", most_stream_ports,
                        " inputs, and this one names ", request_.axes.size());
        }
        if (request_.max_frames < 0 || request_.max_frames > most_stream_frames) {
            return fail(error, ErrorCode::InvalidArgument, "max_frames is ", request_.max_frames, "; expected 0 to ",
                        most_stream_frames);
        }
        return (request_.batch > 0 && request_.batch <= most_stream_frames) ||
               fail(error, ErrorCode::InvalidArgument, "batch is ", request_.batch, "; expected 1 to ",
                    most_stream_frames);
    }

    ONNXLITE_COLD constexpr bool find_time_axis(const Graph& graph, TimeAxisRequest& wanted, Dim& length,
                                                Error& error) {
        const ValueId id = find_input(graph, wanted.input, " to stream along", error);
        if (id == none) {
            return false;
        }
        const TensorInfo& info = graph.values[id].info;
        const Quoted name{wanted.input};
        if (wanted.axis < -info.rank() || wanted.axis >= info.rank() || has_indirect_elements(info.type)) {
            return fail(error, ErrorCode::InvalidArgument, "cannot stream along axis ", wanted.axis, " of the input ",
                        name, ", which is ", &info, info.ranked ? "" : " of unknown rank");
        }
        wanted.axis += wanted.axis < 0 ? info.rank() : 0;
        if (std::find(inputs_.begin(), inputs_.end(), id) != inputs_.end()) {
            return fail(error, ErrorCode::InvalidArgument, "the input ", name, " is given two time axes");
        }
        if (differ(length, info.dims[wanted.axis]) || info.count() == 0) {
            return fail(error, ErrorCode::InvalidArgument, "cannot stream the input ", name, ", which is ", &info,
                        ": the inputs of a stream are equally long, and not empty");
        }
        length = better_known(length, info.dims[wanted.axis]);
        inputs_.push_back(id);
        return true;
    }

    ONNXLITE_COLD constexpr bool check_named_state(const Graph& graph, const TimeTrace<>& trace, Error& error) const {
        for (const std::string_view name : request_.state_inputs) {
            const ValueId id = find_input(graph, name, " to tie as state", error);
            if (id == none) {
                return false;
            }
            if (!trace.state.is_state(id)) {
                return fail(error, ErrorCode::Unsupported, "cannot stream the state ", Quoted{name},
                            ": it is neither the history of a signal nor the state of a recurrent layer");
            }
        }
        return true;
    }

    /// What the model returns for its next call is left out, since the stream keeps that.
    ONNXLITE_COLD constexpr bool replace_outputs(Graph& graph, const TimeTrace<>& trace, StreamWriter<>& writer,
                                                 Error& error) {
        const Vector<ValueId> old = std::move(graph.blocks[Graph::main].outputs);
        const Vector<std::string_view> names = std::move(graph.output_names);
        for (size_t i = 0; i < old.size(); ++i) {
            const Flow::Role role = trace.flows[old[i]].role;
            if (role == Flow::Role::Frames && !has_indirect_elements(graph.values[old[i]].info.type)) {
                graph.blocks[Graph::main].outputs.push_back(writer.add_output(names[i], old[i]));
                graph.output_names.push_back(names[i]);
            } else if (role != Flow::Role::Final) {
                return fail(error, ErrorCode::Unsupported, "cannot stream the output ", Quoted{names[i]},
                            ": it is not a tensor of numbers that runs along time; select the other outputs");
            }
        }
        return (!facts.outputs.empty() && !facts.outputs.overflowed()) ||
               fail(error, ErrorCode::Unsupported, "a stream has 1 to ", most_stream_ports,
                    " outputs that run along time, and this model has ", graph.output_names.size());
    }

    /// Also adds the outputs of the state. Returns the model's own state inputs, which are gone.
    ONNXLITE_COLD constexpr Vector<ValueId> replace_inputs(Graph& graph, const TimeTrace<>& trace,
                                                           const SignalEditor<>& editor, Vector<ValueId> inputs) {
        Block& block = graph.blocks[Graph::main];
        Vector<ValueId> states;
        if (editor.position != none) {
            inputs.push_back(editor.position);
        }
        for (const ValueId id : block.inputs) {
            if (trace.flows[id].role == Flow::Role::Steady) {
                (trace.state.is_state(id) ? states : inputs).push_back(id);
            }
        }
        for (const StreamTie& tie : editor.ties) {
            const Error name(ErrorCode::InvalidModel, "onnxlite.state", graph.ties.size());
            graph.values[tie.input].name = graph.keep_text(name.message());
            graph.output_names.push_back(graph.values[tie.input].name);
            graph.ties.push_back({static_cast<int>(block.outputs.size()), static_cast<int>(inputs.size())});
            inputs.push_back(tie.input);
            block.outputs.push_back(tie.output);
        }
        block.inputs = std::move(inputs);
        return states;
    }

    ONNXLITE_COLD constexpr void note_timing(const SignalEditor<>& editor, int64_t step) {
        facts.reads_position = editor.position != none;
        // Some steps of a single plan always do all of its work, so that stays short in frames.
        const int64_t usual = has_one_plan_ ? usual_steps : usual_steps * step;
        facts.max_steps = divide_up(request_.max_frames > 0 ? request_.max_frames : usual, step);
        for (const StreamPort& port : facts.outputs) {
            const int64_t steps = editor.is_padded ? 0 : divide_up(port.delay, port.frames_per_step);
            facts.silent_steps = std::max(facts.silent_steps, steps);
        }
        if (!editor.restarts.empty()) {
            facts.first_restart = *std::min_element(editor.restarts.begin(), editor.restarts.end());
            facts.last_restart = *std::max_element(editor.restarts.begin(), editor.restarts.end());
        }
    }

    StreamRequest request_;
    bool has_one_plan_;
    Vector<ValueId> inputs_;  // For each of the request's axes.
};

}  // namespace onnxlite::detail
