// Initializers are folded into a program, so a run that is given one needs a program of its own.
#pragma once

#include "onnxlite/core/nearest.hpp"
#include "onnxlite/exec/load_program.hpp"
#include "onnxlite/exec/session.hpp"

namespace onnxlite::detail {

/// The initializers that may be given and that are state, or among `feeds`.
ONNXLITE_LAZY ONNXLITE_COLD Vector<std::string_view> overridden_names(const Model* model, const Options& options,
                                                                      std::span<const NamedTensor> feeds) {
    NameMap given;
    for (const State& state : options.state) {
        given.insert(state.input, 0);
    }
    for (const NamedTensor& feed : feeds) {
        given.insert(feed.name, 0);
    }
    Vector<std::string_view> names;
    const bool has_any = model != nullptr && !(options.state.empty() && feeds.empty());
    for (const ValueInfoView declared : (has_any ? model->graph() : GraphView()).inputs()) {
        if (given.find(declared.name()) != NameMap::absent) {
            names.push_back(declared.name());
        }
    }
    return names;
}

/// The sessions for the most recent sets of overridden initializers.
ONNXLITE_LAZY
class Overrides {
public:
    /// Null after a failure.
    ONNXLITE_COLD Session* session_for(Session& base, std::span<const NamedTensor> feeds, Error& error) {
        for (const std::unique_ptr<Session>& session : sessions_) {
            if (takes_exactly(*session, base, feeds)) {
                return session.get();
            }
        }
        const Program& program = *base.program;
        const Vector<std::string_view> names = overridden_names(program.model(), program.setup()->options, feeds);
        NameMap declared;
        for (const std::string_view name : names) {
            declared.insert(name, 0);
        }
        for (const NamedTensor& feed : feeds) {
            if (base.find_input(feed.name) == nullptr && declared.find(feed.name) == NameMap::absent) {
                report_unknown_input(feed.name, base, error);
                return nullptr;
            }
        }
        const Workers& workers = base.workspace.workers;
        std::shared_ptr<const Program> loaded =
            load_program(program.source(), {}, program.setup(), names, workers, error);
        if (loaded == nullptr) {
            return nullptr;
        }
        if (sessions_.size() == max_sessions) {
            sessions_.erase(0);
        }
        sessions_.push_back(std::make_unique<Session>(std::move(loaded), workers));
        return sessions_.back().get();
    }

    void release_memory() {
        for (const std::unique_ptr<Session>& session : sessions_) {
            session->release_memory();
        }
    }

    ONNXLITE_COLD static void report_unknown_input(std::string_view name, const Session& session, Error& error) {
        Suggestion suggestion(name);
        for (size_t i = 0; session.inputs.size() > 1 && i < session.inputs.size(); ++i) {
            suggestion.offer(session.inputs[i].value->name);
        }
        fail(error, ErrorCode::InvalidInput, "the model has no input ", Quoted{name}, suggestion,
             suggestion.nearest().empty() ? "; expected " : " Expected ");
        error.append(session.inputs.empty() ? "none" : "");
        for (const SessionInput& input : session.inputs) {
            error.append(&input == session.inputs.data() ? "" : ", ");
            error.append(Quoted{input.value->name});
        }
    }

private:
    static constexpr size_t max_sessions = 4;

    static bool takes_exactly(Session& session, Session& base, std::span<const NamedTensor> feeds) {
        size_t taken = base.inputs.size();
        for (const NamedTensor& feed : feeds) {
            if (session.find_input(feed.name) == nullptr) {
                return false;
            }
            taken += base.find_input(feed.name) == nullptr ? size_t{1} : 0;
        }
        return taken == session.inputs.size();
    }

    Vector<std::unique_ptr<Session>> sessions_;
};

}  // namespace onnxlite::detail
