// Options::state: the tensors that one run hands to the next.
#pragma once

#include "onnxlite/exec/cache_tensors.hpp"
#include "onnxlite/exec/history_rings.hpp"
#include "onnxlite/exec/state_tensors.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class StreamState {
public:
    struct Tie {
        std::string_view input;
        int output = none;
        Tensor start;
        Tensor current;   ///< Unless a paged cache has taken its place.
        int axis = none;  ///< Along which it grows.
        bool is_carried = false;
        TensorView hollow = {};  ///< What a graph is fed for a paged cache.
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
            const CacheTie* known = cache_tie(session, ties_.size());
            const bool is_carried = known != nullptr && known->is_carried;
            const int axis = is_carried ? none : growing_axis(role_of(session, ties_.size()), *first);
            ties_.push_back({state.input, output, *first, *first, axis, is_carried});
            if (!rings_[rings_.add()].reserve(session, *input)) {
                error = session.workspace.error;
                return false;
            }
        }
        const bool is_ready =
            !session.has_transposed_rings || late_outputs_.reserve(session.workspace, late_bytes(session));
        error = session.workspace.error;
        return is_ready;
    }

    const Vector<Tie>& ties() const { return ties_; }

    /// Null if the input is not state.
    const Tie* find(std::string_view input) const {
        const auto* found =
            std::find_if(ties_.begin(), ties_.end(), [&](const Tie& tie) { return tie.input == input; });
        return found != ties_.end() ? found : nullptr;
    }

    /// Feeds the inputs that the caller has not. If the program has paged caches, `next` gets a copy of them for the
    /// run to work on.
    bool feed(Session& session, std::shared_ptr<CacheSet>& next) {
        for (size_t i = 0; i < ties_.size(); ++i) {
            SessionInput& input = *session.find_input(ties_[i].input);
            if (role_of(session, i) != CacheRole::None) {
                ring(i).skip();
                if (!feed_pages(session, i, input, next)) {
                    return false;
                }
            } else if ((input.fed == nullptr && pages_of(i) != nullptr && !unpage(i, session.workspace.error)) ||
                       !ring(i).feed(session, input, ties_[i].current)) {
                return false;
            }
        }
        return true;
    }

    /// After a run that has succeeded. Shares the outputs' buffers, so nothing is copied.
    bool advance(Session& session, std::shared_ptr<CacheSet> next, Outputs& outputs) {
        Tensor* results = items_of(outputs);
        for (size_t i = 0; i < ties_.size(); ++i) {
            if (!ring(i).append(session.workspace, results[ties_[i].output])) {
                return false;
            }
        }
        if (next != nullptr) {
            defer_caches(session, next, outputs);
        }
        if (session.has_transposed_rings) {
            const Buffer memory = late_outputs_.take(session.workspace, late_bytes(session));
            if (!memory) {
                return false;
            }
            const Program& program = *session.program;
            outputs = Outputs(program.output_names(),
                              RingOutputs<>::make(memory, program.graph().ties, std::move(outputs), results));
        }
        // Nothing can fail from here on.
        caches_ = std::move(next);
        for (size_t i = 0; i < ties_.size(); ++i) {
            ties_[i].current = pages_of(i) != nullptr ? Tensor() : results[ties_[i].output];
            ring(i).commit();
        }
        return true;
    }

    /// Returns whether any state had grown.
    bool reset() {
        bool had_grown = std::exchange(caches_, nullptr) != nullptr;
        for (Tie& tie : ties_) {
            had_grown = had_grown || (tie.axis != none && tie.current.size() > tie.start.size());
            tie.current = tie.start;
        }
        for (size_t i = 0; i < ties_.size(); ++i) {
            ring(i).reset();
        }
        return had_grown;
    }

    size_t length() const {
        int64_t least = -1;
        for (size_t i = 0; i < ties_.size(); ++i) {
            if (ties_[i].axis != none && (least < 0 || length_of(i) < least)) {
                least = length_of(i);
            }
        }
        return least < 0 ? 0 : static_cast<size_t>(least);
    }

    ONNXLITE_COLD Result<void> rewind(size_t wanted) {
        for (const Tie& tie : ties_) {
            if (tie.axis == none && !tie.is_carried) {
                return Error(ErrorCode::InvalidArgument, "the state ", Quoted{tie.input},
                             " does not grow from a length of 0, so it cannot be cut back");
            }
        }
        if (wanted > length()) {
            return Error(ErrorCode::InvalidArgument, "cannot cut the state back to ", wanted, " positions: it has ",
                         length());
        }
        Vector<Tie> cut = ties_;
        auto caches = caches_ != nullptr ? std::make_shared<CacheSet>(*caches_) : nullptr;
        for (size_t i = 0; i < cut.size(); ++i) {
            if (cut[i].axis != none && pages_of(i) != nullptr) {
                (*caches)[i].resize(static_cast<int64_t>(wanted));
            } else if (cut[i].axis != none && length_of(i) > static_cast<int64_t>(wanted)) {
                const Result<Tensor> part = first_part(cut[i].current, cut[i].axis, static_cast<int64_t>(wanted));
                if (!part) {
                    return part.error();
                }
                cut[i].current = *part;
            }
        }
        ties_ = std::move(cut);
        caches_ = std::move(caches);
        return {};
    }

private:
    HistoryRing<>& ring(size_t index) { return rings_[static_cast<int>(index)]; }

    static size_t late_bytes(const Session& session) { return RingOutputs<>::bytes_for(session.program->graph().ties); }

    /// The passes may have added state, which is no cache.
    static const CacheTie* cache_tie(const Session& session, size_t index) {
        const Vector<CacheTie>& caches = session.program->graph().caches;
        return index < caches.size() ? &caches[index] : nullptr;
    }

    static CacheRole role_of(const Session& session, size_t index) {
        return cache_tie(session, index) != nullptr ? cache_tie(session, index)->role : CacheRole::None;
    }

    const PagedCache* pages_of(size_t index) const {
        return caches_ != nullptr && (*caches_)[index] ? &(*caches_)[index] : nullptr;
    }

    int64_t length_of(size_t index) const {
        const Shape& shape = ties_[index].current.shape();
        const int64_t held = ties_[index].axis < shape.rank() ? shape[ties_[index].axis] : 0;
        return pages_of(index) != nullptr ? pages_of(index)->length() : held;
    }

    /// For a program that was loaded for other initializers, and treats this state in another way.
    ONNXLITE_COLD bool unpage(size_t index, Error& error) {
        const Result<Tensor> tensor = tensor_of<>(*pages_of(index), ties_[index].start.type());
        if (!tensor) {
            error = tensor.error();
            return false;
        }
        ties_[index].current = *tensor;
        return true;
    }

    ONNXLITE_NOINLINE bool feed_pages(Session& session, size_t index, SessionInput& input,
                                      std::shared_ptr<CacheSet>& next) {
        if (next == nullptr) {
            next = std::make_shared<CacheSet>(ties_.size());
            session.workspace.caches = next->data();
        }
        Tie& tie = ties_[index];
        PagedCache& cache = (*next)[index];
        const Options& options = session.program->setup()->options;
        const bool is_keys = role_of(session, index) == CacheRole::Keys;
        const PagedCache* held = input.fed == nullptr ? pages_of(index) : nullptr;
        if (held != nullptr && held->format().is_transposed == is_keys &&
            (held->device_rows() == nullptr || cache_tie(session, index)->is_on_device)) {
            cache = *held;
        } else {
            Error& error = session.workspace.error;
            const TensorView& value = input.fed != nullptr ? *input.fed : tie.current.view();
            cache = PagedCache({is_keys, options.half_cache || tie.start.type() == DataType::Float16,
                                std::max<int64_t>(options.limits.max_buffer_bytes, 1)});
            if ((held != nullptr && !unpage(index, error)) || !session.check(input, value) ||
                !fill_cache<>(cache, value, error)) {
                return false;
            }
        }
        // Planning may look at the elements of a very small input, though nothing depends on them.
        static constexpr float unread[max_carried(DataType::Float)] = {};
        // A shape that nothing reads had better stay the same, so that the plan does.
        tie.hollow = {tie.start.type(), unread, input.value->uses > 0 ? cache.shape() : tie.start.shape()};
        input.fed = &tie.hollow;
        return true;
    }

    ONNXLITE_NOINLINE void defer_caches(const Session& session, const std::shared_ptr<CacheSet>& caches,
                                        Outputs& outputs) const {
        const auto late = std::make_shared<CacheOutputs<>>(std::move(outputs), caches);
        for (size_t i = 0; i < ties_.size(); ++i) {
            if ((*caches)[i]) {
                late->defer(ties_[i].output, static_cast<int>(i), ties_[i].start.type());
            }
        }
        outputs = Outputs(session.program->output_names(), late);
    }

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
        const TensorInfo& given = session.program->output_info(output);
        const TensorInfo& wanted = input->value->info;
        bool fits = given.type == wanted.type && (!given.ranked || !wanted.ranked || given.rank() == wanted.rank());
        for (int axis = 0; fits && axis < given.rank() && axis < wanted.rank(); ++axis) {
            fits = !differ(given.dims[axis], wanted.dims[axis]);
        }
        return fits || fail(error, ErrorCode::InvalidArgument, "the output ", Quoted{state.output}, " is ", &given,
                            ", so it cannot be fed to the input ", Quoted{state.input}, ", which is ", &wanted);
    }

    Vector<Tie> ties_;
    StableVector<HistoryRing<>> rings_;  // For each tie.
    BufferPair<> late_outputs_;
    std::shared_ptr<const CacheSet> caches_;  // Null until a run has made any.
};

}  // namespace onnxlite::detail
