// The caller's buffers that outputs are bound to.
#pragma once

#include "onnxlite/exec/session.hpp"

namespace onnxlite::detail {

inline bool overlaps(std::span<const std::byte> a, std::span<const std::byte> b) {
    const auto start_a = reinterpret_cast<uintptr_t>(a.data());
    const auto start_b = reinterpret_cast<uintptr_t>(b.data());
    return !a.empty() && !b.empty() && start_a < start_b + b.size() && start_b < start_a + a.size();
}

/// The last step writes straight into a buffer where it can. Otherwise the output is copied there after the run.
ONNXLITE_LAZY
class OutputTargets {
public:
    bool empty() const { return targets_.empty(); }

    ONNXLITE_COLD bool bind(std::span<const Port> ports, int index, const OutputTarget& target, Error& error) {
        const Port& port = ports[static_cast<size_t>(index)];
        if (has_indirect_elements(port.type) || !target.can_hold(port.type)) {
            return fail(error, ErrorCode::InvalidArgument, "the output ", Quoted{port.name}, " of type ", port.type,
                        " cannot be bound to a buffer of ", target.type);
        }
        targets_.resize(ports.size());
        for (size_t other = 0; other < ports.size(); ++other) {
            if (&ports[other] != &port && overlaps(targets_[other], target.bytes)) {
                return fail(error, ErrorCode::InvalidArgument, "the buffers of the outputs ", Quoted{port.name},
                            " and ", Quoted{ports[other].name}, " overlap");
            }
        }
        targets_[index] = target.bytes;
        return true;
    }

    /// Call once the session's inputs are fed.
    ONNXLITE_NOINLINE void offer(Session& session) const {
        for (size_t i = 0; i < targets_.size(); ++i) {
            session.main.results()[i].target = is_read(session, targets_[i]) ? std::span<std::byte>() : targets_[i];
        }
    }

    ONNXLITE_NOINLINE bool deliver(Outputs& outputs, Error& error) const {
        for (size_t i = 0; i < targets_.size(); ++i) {
            const Tensor& output = outputs.begin()[i];
            if (!targets_[i].empty() && targets_[i].size() < output.size_bytes()) {
                return fail(error, ErrorCode::InvalidArgument, "the output ", Quoted{outputs.name(i)},
                            " has the shape ", output.shape(), ", and its buffer holds only ",
                            targets_[i].size() / element_size(output.type()), " elements");
            }
        }
        for (size_t i = 0; i < targets_.size(); ++i) {
            Tensor& output = items_of(outputs)[i];
            if (!targets_[i].empty() && output.data() != targets_[i].data()) {
                copy_bytes(targets_[i].data(), output.data(), output.size_bytes());
                output = Tensor({output.type(), targets_[i].data(), output.shape()}, Buffer());
            }
        }
        return true;
    }

private:
    /// The items of a container may lie anywhere.
    static bool is_read(const Session& session, std::span<const std::byte> bytes) {
        return std::any_of(session.inputs.begin(), session.inputs.end(), [&](const SessionInput& input) {
            const TensorView* fed = input.fed;
            return fed != nullptr && (has_indirect_elements(fed->type()) ||
                                      overlaps({static_cast<const std::byte*>(fed->data()), fed->size_bytes()}, bytes));
        });
    }

    Vector<std::span<std::byte>> targets_;  // For each output, once any is bound.
};

}  // namespace onnxlite::detail
