// Carried values that a turn changes only in part. A rule has taken the last operator of such a value out of the body,
// which now gives that operator's operands, and Loop applies them in place. Otherwise every turn copies the whole
// value.
#pragma once

#include "onnxlite/ops/control/subgraph_values.hpp"
#include "onnxlite/ops/indexing/indices.hpp"
#include "onnxlite/ops/sequence/items.hpp"

namespace onnxlite::detail {

struct CarriedUpdate {
    enum class Kind : uint8_t { Replace, Insert, Concat, Scatter };

    int carried = 0;
    Kind kind = Kind::Replace;
    int argument = 0;  ///< Concat's axis, from the front, or the output of the body that has ScatterND's indices.
};

class CarriedUpdates {
public:
    /// Holds the three members of each update in turn.
    static constexpr std::string_view attribute = "onnxlite.updates";
    static constexpr int capacity = 16;

    constexpr CarriedUpdates() = default;

    constexpr explicit CarriedUpdates(const Attributes& attributes) {
        const std::span<const int64_t> numbers = attributes.ints(attribute);
        for (size_t i = 0; i + 2 < numbers.size(); i += 3) {
            list_.push_back({static_cast<int>(numbers[i]), static_cast<CarriedUpdate::Kind>(numbers[i + 1]),
                             static_cast<int>(numbers[i + 2])});
        }
    }

    constexpr int size() const { return list_.size(); }

    constexpr CarriedUpdate of(int carried) const {
        for (const CarriedUpdate& update : list_) {
            if (update.carried == carried) {
                return update;
            }
        }
        return {carried};
    }

private:
    InlineVector<CarriedUpdate, capacity> list_;
};

/// Changes the node's output by what the body has given.
template <class = void>
class CarriedUpdater {
public:
    CarriedUpdater(const RunContext& context, int output)
        : context_(context), output_(output), shape_(context.output_layout(output).shape) {}

    bool apply(const CarriedUpdate& update, const TensorView& given, const SubgraphRunner& body) {
        if (update.kind == CarriedUpdate::Kind::Insert) {
            return context_.resize_output(output_, {shape_[0] + 1}) &&
                   keep_item(context_, given, context_.output<TensorView>(output_)[shape_[0]]);
        }
        return update.kind == CarriedUpdate::Kind::Concat ? concatenate(given, update.argument)
                                                          : scatter(body.output(update.argument), given);
    }

private:
    /// As in Concat, an operand that is empty along the axis need not fit the other.
    bool concatenate(const TensorView& part, int axis) {
        Shape joined = part.shape();
        if (joined.rank() == shape_.rank() && (joined[axis] == 0 || shape_[axis] == 0)) {
            return joined[axis] == 0 || store_output(context_, output_, part);
        }
        joined[axis] = shape_[axis];
        if (!(joined == shape_)) {
            return context_.fail("its body cannot concatenate ", shape_, " and ", part.shape(), " along axis ", axis);
        }
        joined[axis] += part.shape()[axis];
        if (!context_.resize_output(output_, joined)) {
            return false;
        }
        const int64_t old_bytes = shape_.count(axis) * bytes_per_element(part.type());
        const int64_t new_bytes = part.shape().count(axis) * bytes_per_element(part.type());
        std::byte* data = context_.output(output_);
        for (int64_t row = new_bytes > 0 ? shape_.count(0, axis) : 0; row-- > 0;) {
            std::byte* to = data + row * (old_bytes + new_bytes);
            if (row > 0) {
                std::memmove(to, data + row * old_bytes, static_cast<size_t>(old_bytes));
            }
            copy_run(to + old_bytes, static_cast<const std::byte*>(part.data()) + row * new_bytes, new_bytes);
        }
        return true;
    }

    /// The indices are int64, and have a rank.
    bool scatter(const TensorView& indices, const TensorView& updates) {
        Shape expected = indices.shape();
        const int64_t depth = expected.back();
        expected.pop_back();
        const int64_t tuples = expected.count();
        for (int64_t axis = depth; axis < shape_.rank(); ++axis) {
            expected.push_back(shape_[axis]);
        }
        if (depth > shape_.rank() || expected.overflowed() || !(expected == updates.shape())) {
            return context_.fail("its body cannot scatter updates of shape ", updates.shape(), " at indices of shape ",
                                 indices.shape(), " into ", shape_);
        }
        const int64_t bytes = shape_.count(static_cast<int>(depth)) * bytes_per_element(updates.type());
        const Unaligned<int64_t> given{static_cast<const std::byte*>(indices.data())};
        for (int64_t tuple = 0; tuple < tuples; ++tuple) {
            int64_t slice = 0;
            for (int64_t axis = 0; axis < depth; ++axis) {
                const int64_t index = given[tuple * depth + axis];
                if (!check_index(context_, index, shape_[axis])) {
                    return false;
                }
                slice = slice * shape_[axis] + (index < 0 ? index + shape_[axis] : index);
            }
            copy_run(context_.output(output_) + slice * bytes,
                     static_cast<const std::byte*>(updates.data()) + tuple * bytes, bytes);
        }
        return true;
    }

    const RunContext& context_;
    int output_;
    Shape shape_;
};

}  // namespace onnxlite::detail
