// Scan at opset 8: every operand has a leading batch axis, scanning runs along the second, and the first input may
// give each sequence a length of its own. Outputs are zero beyond that length.
#pragma once

#include <algorithm>

#include "onnxlite/ops/control/carried_state.hpp"
#include "onnxlite/ops/control/scan_orders.hpp"
#include "onnxlite/ops/shared/given_numbers.hpp"

namespace onnxlite::detail {

class BatchedScan {
public:
    BatchedScan(const RunContext& context, int carried, const ScanOrders& orders)
        : context_(context),
          body_(context.subgraph(0)),
          orders_(orders),
          carried_(carried),
          batch_(context.input_layout(carried + 1).shape[0]),
          turns_(context.input_layout(carried + 1).shape[1]) {}

    /// The states have to keep their shapes, which `run` checks.
    ONNXLITE_COLD static constexpr bool infer(InferContext& context, const InferContext::Subgraph& body, int carried) {
        if (!check_sizes(context, carried)) {
            return false;
        }
        for (int i = 0; i < body.input_count(); ++i) {
            const TensorInfo& input = context.input(i + 1);
            TensorInfo item;
            item.type = input.type;
            item.ranked = input.ranked;
            for (int axis = i < carried ? 1 : 2; axis < input.rank(); ++axis) {
                item.dims.push_back(input.dims[axis]);
            }
            body.set_input(i, item);
        }
        return body.infer() && infer_outputs(context, body, carried);
    }

    ONNXLITE_COLD static constexpr bool check_sizes(const NodeContext& context, int carried) {
        Dims sizes{Dim::unknown(), Dim::unknown()};
        if (context.has_input(0) && context.input(0).type != DataType::Int64) {
            return context.invalid("sequence_lens cannot be of type ", context.input(0).type);
        }
        for (int i = 0; i < context.input_count(); ++i) {
            const TensorInfo& input = context.input(i);
            for (int axis = 0; input.ranked && axis < (i <= carried ? 1 : 2); ++axis) {
                if (is_container(input.type) || axis >= input.rank() || differ(sizes[axis], input.dims[axis]) ||
                    (i == 0 && input.rank() != 1)) {
                    return context.fail("its input ", i, " is ", &input, "; expected the batch and length ", sizes);
                }
                sizes[axis] = better_known(sizes[axis], input.dims[axis]);
            }
        }
        return true;
    }

    bool run() {
        bool ok = true;
        for (int i = 0; ok && i < carried_; ++i) {
            ok = store_output(context_, i, context_.input_view(i + 1));
        }
        for (int64_t item = 0; ok && item < batch_; ++item) {
            const int64_t length = context_.has_input(0) ? context_.input<int64_t>(0)[item] : turns_;
            if (length < 0 || length > turns_) {
                return context_.fail("the sequence length ", length, " is out of range for ", turns_);
            }
            for (int64_t turn = 0; ok && turn < length; ++turn) {
                ok = run_turn(item, turn, length);
            }
        }
        for (int i = carried_; ok && !has_started_ && i < context_.output_count(); ++i) {
            clear_output(i);
        }
        return ok;
    }

private:
    ONNXLITE_COLD static constexpr bool infer_outputs(InferContext& context, const InferContext::Subgraph& body,
                                                      int carried) {
        const TensorInfo& scanned = context.input(carried + 1);
        for (int i = 0; i < carried; ++i) {
            const TensorInfo& state = context.input(i + 1);
            if (body.output(i).type != state.type && body.output(i).type != DataType::Undefined) {
                return context.invalid("its body turns the state ", i, " into ", &body.output(i));
            }
            context.output(i).type = state.type;
            context.output(i).set_shape_like(state);
        }
        for (int i = carried; i < context.output_count(); ++i) {
            if (!infer_stacked(context, i, body.output(i), 0, scanned.ranked ? scanned.dims[1] : Dim::unknown())) {
                return false;
            }
            TensorInfo& output = context.output(i);
            if (output.ranked && !output.dims.overflowed()) {
                output.dims = with_axis_inserted(output.dims, 0, scanned.ranked ? scanned.dims[0] : Dim::unknown());
            }
        }
        return true;
    }

    /// The item at `position` when the first `axes` axes are taken as one.
    static TensorView item_of(const TensorView& whole, int axes, int64_t position) {
        const Shape shape = with_axis_removed(axes == 2 ? with_axis_removed(whole.shape(), 0) : whole.shape(), 0);
        const int64_t bytes = shape.count() * static_cast<int64_t>(element_size(whole.type()));
        return {whole.type(), static_cast<const std::byte*>(whole.data()) + position * bytes, shape};
    }

    void clear_output(int index) const {
        std::fill_n(context_.output(index), context_.output_view(index).size_bytes(), std::byte{0});
    }

    bool run_turn(int64_t item, int64_t turn, int64_t length) {
        for (int i = 0; i + 1 < context_.input_count(); ++i) {
            if (i < carried_) {
                body_.set_input(i, item_of(context_.output_view(i), 1, item));
            } else {
                const int64_t position = item * turns_ + orders_[i - carried_].position(turn, length);
                body_.set_input(i, item_of(context_.input_view(i + 1), 2, position));
            }
        }
        bool ok = body_.run() && (std::exchange(has_started_, true) || start_outputs());
        for (int i = 0; ok && i < context_.output_count(); ++i) {
            const TensorView result = body_.output(i);
            const int64_t position = i < carried_ ? item : item * turns_ + turn;
            const TensorView place = item_of(context_.output_view(i), i < carried_ ? 1 : 2, position);
            ok = check_same_on_each_turn(context_, i, place.shape(), result.shape());
            const auto bytes = ok ? static_cast<int64_t>(result.size_bytes()) : 0;
            copy_bytes(context_.output(i) + position * bytes, result.data(), bytes);
        }
        return ok;
    }

    bool start_outputs() const {
        for (int i = carried_; i < context_.output_count(); ++i) {
            Shape shape{batch_, turns_};
            shape.append(body_.output(i).shape());
            if (!context_.resize_output(i, shape)) {
                return false;
            }
            clear_output(i);
        }
        return true;
    }

    const RunContext& context_;
    SubgraphRunner& body_;
    const ScanOrders& orders_;
    int carried_;
    int64_t batch_;
    int64_t turns_;
    bool has_started_ = false;
};

}  // namespace onnxlite::detail
