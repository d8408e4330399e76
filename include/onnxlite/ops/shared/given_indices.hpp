// Reads an input that may have either type of index.
#pragma once

#include "onnxlite/ops/api/run_context.hpp"

namespace onnxlite::detail {

/// An input of int32 or int64.
class GivenIndices {
public:
    GivenIndices(const RunContext& context, int input)
        : data_(context.input(input)), is_wide_(context.input_layout(input).type == DataType::Int64) {}

    int64_t operator[](int64_t position) const {
        return is_wide_ ? static_cast<const int64_t*>(data_)[position] : static_cast<const int32_t*>(data_)[position];
    }

    /// Counted from the front of an axis of `size`.
    int64_t resolved(int64_t position, int64_t size) const {
        const int64_t index = (*this)[position];
        return index < 0 ? index + size : index;
    }

private:
    const void* data_;
    bool is_wide_;
};

}  // namespace onnxlite::detail
