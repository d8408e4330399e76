// What LSTM, GRU and RNN share: their operands, their sizes and the order in which time steps are taken.
#pragma once

#include <algorithm>

#include "onnxlite/ops/shared/choice.hpp"
#include "onnxlite/ops/shared/expect_shape.hpp"

namespace onnxlite::detail {

/// The positions of the operands.
namespace recurrent_operand {
enum : int { x, w, r, bias, lengths, initial_h, initial_c, peepholes };
enum : int { y, final_h, final_c };
}  // namespace recurrent_operand

enum class RecurrentDirection : uint8_t { Forward, Reverse, Both };

struct RecurrentLayer {
    int64_t steps = 0;
    int64_t batch = 0;
    int64_t inputs = 0;
    int64_t hidden = 0;
    int gates = 0;  ///< 1 for RNN, 3 for GRU and 4 for LSTM.
    RecurrentDirection direction = RecurrentDirection::Forward;
    bool is_batch_first = false;
    bool is_timed = false;  ///< A run of a stream may fill only some of the steps.

    constexpr int directions() const { return direction == RecurrentDirection::Both ? 2 : 1; }

    /// The time of a sequence's turn in one direction.
    constexpr int64_t time_of(int way, int64_t turn, int64_t length) const {
        return way == 1 || direction == RecurrentDirection::Reverse ? length - 1 - turn : turn;
    }

    /// The row of X.
    constexpr int64_t x_row(int64_t time, int64_t item) const {
        return is_batch_first ? item * steps + time : time * batch + item;
    }

    // Offsets of elements in Y, and in the initial and final states.
    constexpr int64_t y_offset(int way, int64_t time, int64_t item) const {
        return is_batch_first ? (x_row(time, item) * directions() + way) * hidden
                              : ((time * directions() + way) * batch + item) * hidden;
    }

    constexpr int64_t state_offset(int way, int64_t item) const {
        return (is_batch_first ? item * directions() + way : way * batch + item) * hidden;
    }

    /// For a node that `infer` has accepted.
    static constexpr RecurrentLayer of(const NodeContext& context, int gates, int64_t hidden) {
        RecurrentLayer layer{.hidden = hidden, .gates = gates};
        layer.read_attributes(context);
        const Dims& x = context.input().dims;
        layer.steps = x[layer.is_batch_first ? 1 : 0].value();
        layer.batch = x[layer.is_batch_first ? 0 : 1].value();
        layer.inputs = x[2].value();
        const TensorInfo& timed = context.with_time(node_of(context).input(0));
        layer.is_timed = timed.ranked && !timed.dims[layer.is_batch_first ? 1 : 0].is_known();
        return layer;
    }

    ONNXLITE_COLD constexpr bool read_attributes(const NodeContext& context) {
        is_batch_first = context.attributes().flag("layout");
        return read_choice(context, "direction", {"forward", "reverse", "bidirectional"}, direction);
    }
};

constexpr Dim size_or_unknown(const TensorInfo& info, int axis) {
    return info.ranked ? info.dims[axis] : Dim::unknown();
}

/// Checks everything but the weights, and gives the outputs their shapes.
ONNXLITE_COLD constexpr bool infer_recurrent_states(InferContext& context, Dim inputs, Dim hidden) {
    namespace operand = recurrent_operand;
    RecurrentLayer layer;
    if (!layer.read_attributes(context) ||
        !expect_input_shape(context, operand::x, "X", {Dim::unknown(), Dim::unknown(), inputs})) {
        return false;
    }
    const Dim steps = size_or_unknown(context.input(), layer.is_batch_first ? 1 : 0);
    const Dim batch = size_or_unknown(context.input(), layer.is_batch_first ? 0 : 1);
    const Dim ways = layer.directions();
    const Dims state = layer.is_batch_first ? Dims{batch, ways, hidden} : Dims{ways, batch, hidden};
    context.output(operand::y)
        .set_shape(layer.is_batch_first ? Dims{batch, steps, ways, hidden} : Dims{steps, ways, batch, hidden});
    context.output(operand::final_h).set_shape(state);
    context.output(operand::final_c).set_shape(state);
    return expect_input_shape(context, operand::lengths, "sequence_lens", {batch}) &&
           expect_input_shape(context, operand::initial_h, "initial_h", state) &&
           expect_input_shape(context, operand::initial_c, "initial_c", state);
}

/// The length of each sequence of a batch.
class SequenceLengths {
public:
    SequenceLengths(const RecurrentLayer& layer, const RunContext& context)
        : steps_(layer.is_timed ? context.filled(layer.steps) : layer.steps),
          given_(context.unaligned_input<int32_t>(recurrent_operand::lengths)) {}

    int64_t operator[](int64_t item) const { return given_ ? given_[item] : steps_; }

    /// Checks the lengths. Outputs are zero past the end of a sequence, and so is the state after an empty one.
    bool start(int64_t batch, const RunContext& context) const {
        bool has_gaps = steps_ == 0;
        for (int64_t item = 0; given_ && item < batch; ++item) {
            if (given_[item] < 0 || given_[item] > steps_) {
                return context.fail("sequence_lens has the length ", given_[item], ", but X has ", steps_, " steps");
            }
            has_gaps = has_gaps || given_[item] < steps_;
        }
        for (int i = 0; has_gaps && i < context.output_count(); ++i) {
            if (context.has_output(i) && context.output_layout(i).count > 0) {
                std::memset(context.output(i), 0, context.output_view(i).size_bytes());
            }
        }
        return true;
    }

private:
    int64_t steps_;
    Unaligned<int32_t> given_;
};

}  // namespace onnxlite::detail
