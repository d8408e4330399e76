// The state of an Executor that holds the last rows of a stream.
//
// A run's outputs must stay as they are, and the state is among them. So no row is ever overwritten: new ones go after
// the old in a buffer of twice their size, and the state is a view of the last. When that buffer is full, those go to
// the start of a second one, and the two take turns.
#pragma once

#include "onnxlite/exec/history_order.hpp"
#include "onnxlite/exec/session.hpp"

namespace onnxlite::detail {

/// Two buffers, of which a caller may hold one while the other is written.
ONNXLITE_LAZY
class BufferPair {
public:
    /// Touches the memory too, so that no run waits for it.
    ONNXLITE_COLD bool reserve(Workspace& workspace, size_t bytes) {
        for (Buffer& buffer : buffers_) {
            if (!renew(workspace, buffer, bytes)) {
                return false;
            }
            std::memset(buffer.data(), 0, bytes);
        }
        return true;
    }

    /// One that nothing else holds. It converts to false after a failure.
    Buffer take(Workspace& workspace, size_t bytes) {
        std::swap(buffers_[0], buffers_[1]);
        if (!buffers_[0].is_only_owner()) {
            std::swap(buffers_[0], buffers_[1]);
        }
        const bool is_fit = buffers_[0].is_only_owner() && buffers_[0].capacity() >= bytes;
        return is_fit || renew(workspace, buffers_[0], bytes) ? buffers_[0] : Buffer();
    }

    /// The one that `take` gave last.
    const Buffer& latest() const { return buffers_[0]; }

private:
    ONNXLITE_COLD static bool renew(Workspace& workspace, Buffer& buffer, size_t bytes) {
        buffer = Buffer::allocate(bytes);
        return buffer || fail(workspace.error, ErrorCode::OutOfMemory, "cannot allocate ", bytes,
                              " bytes of memory for the state");
    }

    Buffer buffers_[2];
};

/// The outputs of a run, of which the transposed rings get ONNX's order when they are first asked for. It lives in a
/// buffer with room for those, so that neither making nor reading it allocates.
ONNXLITE_LAZY
class RingOutputs final : public LateOutputs {
public:
    static size_t bytes_for(const Vector<Tie>& ties) {
        size_t bytes = start_of_rows(ties);
        for (const Tie& tie : ties) {
            bytes += room_for(tie);
        }
        return bytes;
    }

    /// `results` are the tensors that `outputs` holds.
    static std::shared_ptr<const LateOutputs> make(const Buffer& memory, const Vector<Tie>& ties, Outputs outputs,
                                                   Tensor* results) {
        return std::allocate_shared<RingOutputs>(InBuffer<RingOutputs>(memory), memory, ties, std::move(outputs),
                                                 results);
    }

    RingOutputs(Buffer memory, const Vector<Tie>& ties, Outputs outputs, Tensor* results)
        : memory_(std::move(memory)),
          outputs_(std::move(outputs)),
          results_(results),
          ties_(reinterpret_cast<Tie*>(memory_.data() + own_bytes), ties.size()) {
        std::uninitialized_copy(ties.begin(), ties.end(), ties_.data());
    }

    const Tensor* settle(size_t first, size_t last) const override {
        std::byte* rows = memory_.data() + start_of_rows(ties_);
        for (const Tie& tie : ties_) {
            const auto index = static_cast<size_t>(tie.output);
            if (tie.history.is_transposed && index >= first && index < last) {
                convert(tie.history, results_[index], rows);
            }
            rows += room_for(tie);
        }
        for (size_t index = first; index < last; ++index) {
            static_cast<void>(outputs_[index]);  // These may be late too.
        }
        return results_;
    }

private:
    static constexpr size_t own_bytes = 256;

    template <class T>
    struct InBuffer {
        using value_type = T;

        Buffer memory;

        explicit InBuffer(Buffer given) : memory(std::move(given)) {}

        template <class Other>
        InBuffer(const InBuffer<Other>& other) : memory(other.memory) {}

        T* allocate(size_t /*count*/) const {
            static_assert(sizeof(T) <= own_bytes);
            return reinterpret_cast<T*>(memory.data());
        }

        void deallocate(T* /*object*/, size_t /*count*/) const {}
        bool operator==(const InBuffer& other) const { return memory.data() == other.memory.data(); }
    };

    static size_t start_of_rows(const auto& ties) {
        return round_up(own_bytes + ties.size() * sizeof(Tie), buffer_alignment);
    }

    static size_t room_for(const Tie& tie) {
        return tie.history.is_transposed ? round_up(tie.history.bytes(), buffer_alignment) : 0;
    }

    /// Several threads may read one `Outputs`.
    void convert(const History& history, Tensor& tensor, std::byte* rows) const {
        while (is_busy_.exchange(true, std::memory_order_acquire)) {
        }
        if (tensor.data() != rows) {
            copy_history(history, HistoryOrder::Onnx, rows, tensor.data());
            tensor = Tensor({tensor.type(), rows, tensor.shape()}, memory_);
        }
        is_busy_.store(false, std::memory_order_release);
    }

    Buffer memory_;
    Outputs outputs_;
    Tensor* results_;
    std::span<Tie> ties_;
    mutable std::atomic<bool> is_busy_ = false;
};

/// For one state. It does nothing while no program keeps that as a ring.
ONNXLITE_LAZY
class HistoryRing {
public:
    ONNXLITE_COLD bool reserve(Session& session, const SessionInput& input) {
        return input.ring == nullptr || buffers_.reserve(session.workspace, 2 * input.ring->bytes());
    }

    /// Feeds `current` unless the caller has fed the input, in the order that this session's program reads.
    bool feed(Session& session, SessionInput& input, const Tensor& current) {
        reordered_ = {};
        input_ = &input;
        may_append_ = input.fed == nullptr;
        input.fed = may_append_ ? &current.view() : input.fed;
        const bool is_transposed = may_append_ && order_.is_transposed;
        return is_transposed == (input.ring != nullptr && input.ring->is_transposed) ||
               reorder(session, input, is_transposed);
    }

    /// After a run, replaces its new rows by the whole state. The state before stays valid.
    bool append(Workspace& workspace, Tensor& result) {
        if (input_ == nullptr || input_->ring == nullptr) {
            return true;
        }
        const TensorView& past = *input_->fed;
        const size_t size = past.size_bytes();
        const size_t taken = std::min(result.size_bytes(), size);
        Buffer buffer = buffers_.latest();
        size_t start = reinterpret_cast<uintptr_t>(past.data()) - reinterpret_cast<uintptr_t>(buffer.data());
        if (may_append_ && buffer && start <= size - taken) {
            start += taken;
        } else {
            buffer = {};
            buffer = buffers_.take(workspace, 2 * size);
            if (!buffer) {
                return false;
            }
            start = 0;
            copy_bytes(buffer.data(), static_cast<const std::byte*>(past.data()) + taken, size - taken);
        }
        std::byte* rows = buffer.data() + start;
        copy_bytes(rows + size - taken, static_cast<const std::byte*>(result.data()) + result.size_bytes() - taken,
                   taken);
        result = Tensor({past.type(), rows, past.shape()}, std::move(buffer));
        return true;
    }

    /// This run keeps the state in some other way.
    void skip() { input_ = nullptr; }

    /// The run's result has become the state.
    void commit() {
        order_ = input_ != nullptr && input_->ring != nullptr ? *input_->ring : History();
        input_ = nullptr;
        reordered_ = {};
    }

    /// The state is in ONNX's order again.
    void reset() {
        skip();
        commit();
    }

private:
    ONNXLITE_NOINLINE bool reorder(Session& session, SessionInput& input, bool is_transposed) {
        const History& history = is_transposed ? order_ : *input.ring;
        const Buffer buffer =
            session.check(input, *input.fed) ? buffers_.take(session.workspace, 2 * history.bytes()) : Buffer();
        if (!buffer) {
            return false;
        }
        copy_history(history, is_transposed ? HistoryOrder::Onnx : HistoryOrder::Ring, buffer.data(),
                     input.fed->data());
        reordered_ = Tensor({input.fed->type(), buffer.data(), input.fed->shape()}, buffer);
        input.fed = &reordered_.view();
        may_append_ = true;
        return true;
    }

    BufferPair<> buffers_;
    History order_;  // Of the current state.
    Tensor reordered_;
    const SessionInput* input_ = nullptr;  // During a run.
    bool may_append_ = false;              // No tensor of the caller's reaches beyond what was fed.
};

}  // namespace onnxlite::detail
