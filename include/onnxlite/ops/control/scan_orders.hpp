// The axis and the direction in which Scan reads each input, or writes each output.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

struct ScanOrder {
    int16_t axis = 0;  ///< May count from the back.
    bool is_reversed = false;

    constexpr int64_t position(int64_t turn, int64_t turns) const { return is_reversed ? turns - 1 - turn : turn; }
};

/// Any number of operands may go forwards along their first axis; only the first `capacity` may do otherwise.
class ScanOrders {
public:
    static constexpr int capacity = 64;

    /// For an attribute that, if present, has one value for each of `count` operands.
    ONNXLITE_COLD static constexpr bool check(const NodeContext& context, std::string_view name, int64_t count, int low,
                                              int high) {
        const std::span<const int64_t> items = context.attributes().ints(name);
        if (!items.empty() && static_cast<int64_t>(items.size()) != count) {
            return context.invalid(name, " has ", items.size(), " values; expected ", count);
        }
        for (size_t i = 0; i < items.size(); ++i) {
            if (items[i] < low || items[i] > high) {
                return context.invalid(name, " has the value ", items[i]);
            }
            if (items[i] != 0 && i >= capacity) {
                return context.report(
                    Error(ErrorCode::LimitExceeded, name, " must be 0 beyond its first ", capacity, " values"));
            }
        }
        return true;
    }

    constexpr void read(std::span<const int64_t> axes, std::span<const int64_t> directions) {
        for (size_t i = 0; i < capacity && (i < axes.size() || i < directions.size()); ++i) {
            orders_[i] = {static_cast<int16_t>(axes.empty() ? 0 : axes[i]), !directions.empty() && directions[i] != 0};
        }
    }

    constexpr ScanOrder operator[](int index) const { return index < capacity ? orders_[index] : ScanOrder(); }

private:
    ScanOrder orders_[capacity] = {};
};

}  // namespace onnxlite::detail
