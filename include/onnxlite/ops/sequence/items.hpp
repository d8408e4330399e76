// The items of sequences, optionals and maps. An item's elements stay where they are until the run ends, so
// containers share them, and editing a container copies views alone.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

inline std::span<const TensorView> input_items(const RunContext& context, int index = 0) {
    return {context.input<TensorView>(index), static_cast<size_t>(context.input_layout(index).count)};
}

/// Makes an item from a value whose memory may be reused. What its elements point to lasts already.
ONNXLITE_NOINLINE inline bool keep_item(const RunContext& context, const TensorView& value, TensorView& item) {
    std::byte* memory = context.keep(value.size_bytes());
    if (memory == nullptr) {
        return false;
    }
    copy_bytes(memory, value.data(), value.size_bytes());
    item = {value.type(), memory, value.shape()};
    return true;
}

/// Makes a copy of an item the first output.
ONNXLITE_NOINLINE inline bool output_item(const RunContext& context, const TensorView& item) {
    if (!context.resize_output(0, item.shape())) {
        return false;
    }
    copy_bytes(context.output(), item.data(), item.size_bytes());
    return true;
}

/// Says that a container holds values like `item`.
constexpr void set_item_type(TensorInfo& container, const TensorInfo& item) {
    container.item = item.type;
    container.leaf = item.item;
}

/// What is known of any one item of a container.
constexpr void describe_item(TensorInfo& item, const TensorInfo& container) {
    item.reset();
    item.type = container.item;
    item.item = container.leaf;
    if (is_container(item.type)) {
        item.set_rank(1);
    }
}

}  // namespace onnxlite::detail
