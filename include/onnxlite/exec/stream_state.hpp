// Options::state: the tensors that one run hands to the next.
#pragma once

#include "onnxlite/exec/session.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class StreamState {
public:
    struct Tie {
        std::string_view input;
        int output = none;
        Tensor start;
        Tensor current;
    };

    ONNXLITE_COLD bool start(Session& session, Error& error) {
        for (const State& state : session.program->setup()->options.state) {
            const SessionInput* input = session.find_input(state.input);
            const int output = session.program->output_index(state.output);
            if (!check(session, state, input, output, error)) {
                return false;
            }
            Result<Tensor> first = first_value(state, session.program->state_defaults()[ties_.size()], *input);
            if (!first || !session.check(*input, first->view())) {
                const Error& cause = first ? session.workspace.error : first.error();
                return fail(error, cause.code(), "the state cannot start: ", cause.message());
            }
            ties_.push_back({state.input, output, *first, *first});
        }
        return true;
    }

    const Vector<Tie>& ties() const { return ties_; }

    /// Null if the input is not state.
    const Tie* find(std::string_view input) const {
        const auto* found =
            std::find_if(ties_.begin(), ties_.end(), [&](const Tie& tie) { return tie.input == input; });
        return found != ties_.end() ? found : nullptr;
    }

    /// Shares the outputs' buffers, so nothing is copied.
    void advance(const Outputs& outputs) {
        for (Tie& tie : ties_) {
            tie.current = outputs.begin()[tie.output];
        }
    }

    void reset() {
        for (Tie& tie : ties_) {
            tie.current = tie.start;
        }
    }

private:
    ONNXLITE_COLD bool check(const Session& session, const State& state, const SessionInput* input, int output,
                             Error& error) const {
        if (input == nullptr || output == none) {
            return fail(error, ErrorCode::InvalidArgument, "the state names ",
                        Quoted{input == nullptr ? state.input : state.output}, ", which is not an ",
                        input == nullptr ? "input" : "output", " of the model");
        }
        if (find(state.input) != nullptr) {
            return fail(error, ErrorCode::InvalidArgument, "two outputs are tied to the input ", Quoted{state.input});
        }
        const Graph& graph = session.program->graph();
        const TensorInfo& given = graph.values[graph.blocks[Graph::main].outputs[output]].info;
        const TensorInfo& wanted = input->value->info;
        bool fits = given.type == wanted.type && (!given.ranked || !wanted.ranked || given.rank() == wanted.rank());
        for (int axis = 0; fits && axis < given.rank() && axis < wanted.rank(); ++axis) {
            fits = !differ(given.dims[axis], wanted.dims[axis]);
        }
        return fits || fail(error, ErrorCode::InvalidArgument, "the output ", Quoted{state.output}, " is ", &given,
                            ", so it cannot be fed to the input ", Quoted{state.input}, ", which is ", &wanted);
    }

    ONNXLITE_COLD static Result<Tensor> first_value(const State& state, const Tensor& initializer,
                                                    const SessionInput& input) {
        const TensorInfo& info = input.value->info;
        if (state.shape) {
            return Tensor::zeros(info.type, *state.shape);
        }
        if (initializer.type() != DataType::Undefined) {
            return Tensor::copy_of(initializer.view());
        }
        if (is_container(info.type)) {
            return Tensor::zeros(info.type, {0});
        }
        if (input.range != nullptr || info.is_concrete()) {
            return Tensor::zeros(info.type, input.range != nullptr ? input.range->min : info.shape());
        }
        // A batch starts at 1 and a cache at 0, and the model does not say which is which.
        return Error(ErrorCode::InvalidArgument, "the input ", Quoted{state.input}, " is ", &info,
                     ", so its State needs a shape");
    }

    Vector<Tie> ties_;
};

}  // namespace onnxlite::detail
