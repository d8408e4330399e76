// What If, Loop and Scan share: merging what is known of two values, and taking values out of a subgraph.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

constexpr void forget_values(TensorInfo& info) {
    info.has_values = false;
    info.values.clear();
}

/// What a container holds may be unknown.
constexpr bool are_same_types(const TensorInfo& a, const TensorInfo& b) {
    const auto agree = [](DataType x, DataType y) {
        return x == y || x == DataType::Undefined || y == DataType::Undefined;
    };
    return a.type == b.type && agree(a.item, b.item) && agree(a.leaf, b.leaf);
}

/// Leaves in `info` what also holds for `other`.
constexpr void keep_common_facts(TensorInfo& info, const TensorInfo& other) {
    if (!other.has_values || !(info.dims == other.dims)) {
        forget_values(info);
    }
    for (size_t i = 0; i < info.values.size(); ++i) {
        info.values[i] = info.values[i] == other.values[i] ? info.values[i] : Dim::unknown();
    }
    if (!other.ranked || other.rank() != info.rank()) {
        info.set_shape_like({});
    }
    for (int axis = 0; axis < info.rank(); ++axis) {
        info.dims[axis] = info.dims[axis] == other.dims[axis] ? info.dims[axis] : Dim::unknown();
    }
}

inline bool read_condition(const RunContext& context, const TensorView& value, bool& condition) {
    if (value.size() != 1) {
        return context.fail("a condition has the shape ", value.shape(), "; expected one element");
    }
    condition = *static_cast<const uint8_t*>(value.data()) != 0;
    return true;
}

/// The characters of strings and the items of containers stay where they are, since they last for the whole run.
template <class = void>
ONNXLITE_NOINLINE bool store_output(const RunContext& context, int index, const TensorView& value) {
    if (!context.resize_output(index, value.shape())) {
        return false;
    }
    copy_bytes(context.output(index), value.data(), value.size_bytes());
    return true;
}

}  // namespace onnxlite::detail
