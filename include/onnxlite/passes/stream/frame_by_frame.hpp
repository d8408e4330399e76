// The operators that treat each frame by itself as long as time is not among the axes that they work on, and the
// axis at which time then comes out.
#pragma once

#include <bit>
#include <numeric>

#include "onnxlite/ops/shared/given_numbers.hpp"
#include "onnxlite/passes/stream/flow.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class FrameByFrame {
public:
    constexpr explicit FrameByFrame(const TracedNode<>& traced)
        : traced_(traced), node_(traced.node), time_(traced.time()), rank_(traced.input().rank()) {}

    ONNXLITE_COLD constexpr Move move() const {
        if (node_.op->schema->elementwise && !node_.attributes.has("axis")) {
            return element_wise();
        }
        if (node_.is("MatMul") || node_.is("onnxlite.IntegerMatMul") || node_.is("Gemm")) {
            return node_.is("Gemm") ? gemm() : matmul();
        }
        if (node_.is("Gather") && traced_.is_steady(node_.input(0))) {
            return Move::per_frame(axis_or(0) + traced_.time(1), 1);
        }
        if (node_.kind == 0 || !traced_.flows(0)) {
            return Move::refused(node_.kind == 0 ? unknown_operator : moving_operand);
        }
        if (node_.op->schema->reshapes || node_.is("Expand")) {
            return node_.is("Expand") ? expand() : reshape();
        }
        const Move found = of_first_input();
        return found.kind == Move::Kind::Refused || traced_.are_steady_from(1) ? found : Move::refused(moving_operand);
    }

    /// For a node whose inputs from `first` on broadcast against its output, with time at `axis` there.
    ONNXLITE_COLD constexpr Move broadcasting(int axis, int input, int first = 0) const {
        const TensorInfo& result = traced_.output();
        for (int index = first; index < node_.input_count(); ++index) {
            const int own = axis - (result.rank() - traced_.input(index).rank());
            if (traced_.flows(index) &&
                (traced_.time(index) != own || traced_.input(index).dims[own] != result.dims[axis])) {
                return Move::refused("it combines each frame with frames from other times");
            }
            if (traced_.has_input(index) && !traced_.flows(index) &&
                traced_.repeated_value(node_.input(index), own) == none) {
                return Move::refused("one of its operands depends on the position in the signal, or on its length");
            }
        }
        return {.kind = Move::Kind::PerFrame, .axis = axis, .input = input, .first_broadcast = first};
    }

    static constexpr const char* across_time = "it works across the time axis, so it needs the whole signal";
    static constexpr const char* moving_operand = "an operand that has to stay the same depends on the signal";
    static constexpr const char* unknown_operator = "this operator is not known to work frame by frame";

private:
    constexpr int axis_or(int64_t fallback) const { return accepted_axis(node_.attributes, rank_, fallback); }

    static constexpr Move unless_across(bool is_across, int axis) {
        return is_across ? Move::refused(across_time) : Move::per_frame(axis);
    }

    /// A bit for each of the axes that the node lists.
    constexpr uint32_t listed_axes(int rank) const {
        const IntList listed = traced_.int_list(1, "axes");
        uint32_t axes = 0;
        for (int64_t i = 0; listed.is_known() && i < listed.size(); ++i) {
            axes |= uint32_t{1} << (listed[i].value() + (listed[i].value() < 0 ? rank : 0));
        }
        return axes;
    }

    /// Time's place once those axes are folded or squeezed.
    constexpr Move without(uint32_t axes, bool keeps) const {
        const int earlier = std::popcount(axes & ((uint32_t{1} << time_) - 1));
        return unless_across(((axes >> time_) & 1) != 0, keeps ? time_ : time_ - earlier);
    }

    constexpr Move element_wise() const {
        int input = 0;
        while (!traced_.flows(input)) {
            ++input;
        }
        return broadcasting(traced_.time(input) + traced_.output().rank() - traced_.input(input).rank(), input);
    }

    ONNXLITE_COLD constexpr Move of_first_input() const {
        const bool keeps = node_.attributes.flag("keepdims", true);
        if (node_.op->schema->reduces) {
            const bool folds_all = listed_axes(rank_) == 0 && !node_.attributes.flag("noop_with_empty_axes");
            return without(folds_all ? ~uint32_t{0} : listed_axes(rank_), keeps);
        }
        if (node_.is("ArgMax") || node_.is("ArgMin")) {
            return without(uint32_t{1} << axis_or(0), keeps);
        }
        if (node_.is("Transpose")) {
            const std::span<const int64_t> perm = node_.attributes.ints("perm");
            const auto place = static_cast<int>(std::find(perm.begin(), perm.end(), time_) - perm.begin());
            return Move::per_frame(perm.empty() ? rank_ - 1 - time_ : place);
        }
        if (node_.is("Gather")) {
            return unless_across(axis_or(0) == time_,
                                 time_ + (time_ < axis_or(0) ? 0 : traced_.output().rank() - rank_));
        }
        if (node_.is("OneHot")) {
            return Move::per_frame(time_ + (time_ < accepted_axis(node_.attributes, rank_ + 1, -1) ? 0 : 1));
        }
        if (node_.is("Tile")) {
            return unless_across(traced_.output().dims[time_] != traced_.input().dims[time_], time_);
        }
        return keeping_its_axes();
    }

    ONNXLITE_COLD constexpr Move keeping_its_axes() const {
        const bool is_softmax = node_.is("Softmax") || node_.is("LogSoftmax") || node_.is("Hardmax");
        if (is_softmax && node_.version < 13) {
            return unless_across(time_ >= axis_or(1), time_);
        }
        if (is_softmax || node_.is("LpNormalization") || node_.is("TopK") || node_.is("Split")) {
            return unless_across(time_ == axis_or(node_.is("Split") ? 0 : -1), time_);
        }
        if (node_.is("LayerNormalization") || node_.is("RMSNormalization") || node_.is("onnxlite.FusedNormalization")) {
            return time_ >= axis_or(-1) ? Move::refused(across_time) : broadcasting(time_, 0);
        }
        if (node_.is("QuantizeLinear") || node_.is("DequantizeLinear")) {
            const TensorInfo& scale = traced_.input(1);
            return unless_across(scale.count() != 1 && (scale.rank() != 1 || time_ == axis_or(1)), time_);
        }
        if (node_.is("BatchNormalization") || node_.is("LRN")) {
            const bool trains = node_.output_count() > 1 || node_.attributes.flag("training_mode");
            const bool is_per_channel =
                !traced_.has_input(1) || traced_.input(1).count() == traced_.input().count(1, 2);
            return unless_across(trains || time_ == 1 || (time_ > 1 && !is_per_channel), time_);
        }
        if (node_.is("CumSum") || node_.is("DFT")) {
            const int index = node_.is("DFT") ? 2 : 1;
            const Dim axis = traced_.has_input(index) ? whole_value(traced_.input(index))
                                                      : Dim(axis_or(node_.version < 20 ? 1 : -2));
            return unless_across(!axis.is_known() || axis == time_ || axis + rank_ == time_, time_);
        }
        return treats_samples_apart() ? unless_across(time_ != 0, 0) : Move::refused(unknown_operator);
    }

    constexpr bool treats_samples_apart() const {
        return node_.is("InstanceNormalization") || node_.is("GroupNormalization") || node_.is("GlobalAveragePool") ||
               node_.is("GlobalMaxPool") || node_.is("GlobalLpPool") || node_.is("DepthToSpace") ||
               node_.is("SpaceToDepth");
    }

    /// Time is the rows of A or the columns of B, or else an axis along which the matrices are stacked.
    ONNXLITE_COLD constexpr Move matmul() const {
        const int input = traced_.flows(0) ? 0 : 1;
        if (!traced_.flows(input) || !traced_.are_steady_from(2) || (input == 1 && !node_.is("MatMul"))) {
            return Move::refused(moving_operand);
        }
        const int other = 1 - input;
        const int rank = traced_.input(input).rank();
        const int other_rank = traced_.input(other).rank();
        const int from_back = rank - traced_.time(input);
        if (rank < 2 || from_back == input + 1 || (from_back <= 2 && traced_.flows(other))) {
            return Move::refused(across_time);
        }
        const int own = other_rank - from_back;
        const bool fits = traced_.flows(other)
                              ? traced_.time(other) == own &&
                                    traced_.input(other).dims[own] == traced_.input(input).dims[rank - from_back]
                              : traced_.is_steady(node_.input(other)) &&
                                    (from_back <= 2 || own < 0 || traced_.input(other).dims[own] == 1);
        const int lost = other_rank == 1 && from_back > 1 ? 1 : 0;
        return fits ? Move::per_frame(traced_.output().rank() - from_back + lost, input)
                    : Move::refused(moving_operand);
    }

    ONNXLITE_COLD constexpr Move gemm() const {
        const int input = traced_.flows(0) ? 0 : 1;
        if (!traced_.flows(input) || !traced_.is_steady(node_.input(1 - input))) {
            return Move::refused(traced_.flows(0) && traced_.flows(1) ? across_time : moving_operand);
        }
        const bool is_transposed = node_.attributes.flag(input == 0 ? "transA" : "transB");
        return traced_.time(input) == (is_transposed ? 1 - input : input) ? broadcasting(input, input, 2)
                                                                          : Move::refused(across_time);
    }

    constexpr Move expand() const {
        const int axis = time_ + traced_.output().rank() - rank_;
        const bool repeats = traced_.output().dims[axis] != traced_.input().dims[time_];
        return repeats ? Move::refused(across_time) : Move{Move::Kind::Reshape, axis};
    }

    /// Time may be cut into frames of several, or take in the axes after it, but not mix with those before it.
    ONNXLITE_COLD constexpr Move reshape() const {
        const TensorInfo& from = traced_.input();
        const TensorInfo& to = traced_.output();
        const int axis = reshaped_axis();
        if (axis == none || to.count(0, axis) != from.count(0, time_)) {
            return Move::refused(from.dims[time_] == 1 ? "a time axis of size 1 cannot be followed through it; export "
                                                         "the model with a free or a longer one"
                                                       : "it merges the time axis with an axis before it");
        }
        const int64_t inner = from.count(time_ + 1).value();
        const int64_t new_inner = to.count(axis + 1).value();
        const int64_t common = std::gcd(inner, new_inner);
        return {.kind = Move::Kind::Reshape, .axis = axis, .down = new_inner / common, .up = inner / common};
    }

    ONNXLITE_COLD constexpr int reshaped_axis() const {
        const TensorInfo& from = traced_.input();
        const TensorInfo& to = traced_.output();
        if (traced_.growing_axis() != none) {
            return traced_.growing_axis();
        }
        if (node_.is("Squeeze") && listed_axes(rank_) != 0) {
            return without(listed_axes(rank_), false).axis;
        }
        if (node_.is("Unsqueeze")) {
            int axis = time_;
            for (int at = 0; at <= axis; ++at) {
                axis += static_cast<int>((listed_axes(to.rank()) >> at) & 1);
            }
            return axis;
        }
        int found = none;
        for (int axis = 0; axis < to.rank(); ++axis) {
            if (to.count(0, axis) == from.count(0, time_) && (to.dims[axis] == 1) == (from.dims[time_] == 1)) {
                if (found != none) {
                    return none;
                }
                found = axis;
            }
        }
        return found;
    }

    const TracedNode<>& traced_;
    const Node& node_;
    int time_;
    int rank_;
};

}  // namespace onnxlite::detail
