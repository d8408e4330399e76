// What an operator's `run_fixed` works with. Only a StaticExecutor calls that, with the step's `Params` as a template
// argument, so the operands are no more than pointers.
#pragma once

#include "onnxlite/ops/api/frames.hpp"

namespace onnxlite::detail {

template <class Op>
concept RunsFixed = Op::has_fixed_run;

/// The tag that `run_fixed` gets from a back end with one version of each kernel.
struct NoIsa {};

struct FixedOperands {
    void* const* data = nullptr;  ///< The inputs, the outputs, and then the scratch memory.
    int inputs = 0;
    int outputs = 0;
    Frames frames = {};

    /// Null for an operand that is left out.
    template <class T = std::byte>
    ONNXLITE_ALWAYS_INLINE const T* input(int index = 0) const {
        return index < inputs ? static_cast<const T*>(data[index]) : nullptr;
    }

    template <class T = std::byte>
    ONNXLITE_ALWAYS_INLINE T* output(int index = 0) const {
        return index < outputs ? static_cast<T*>(data[inputs + index]) : nullptr;
    }

    /// `offset` comes from `PlanContext::add_scratch`.
    template <class T = std::byte>
    ONNXLITE_ALWAYS_INLINE T* scratch(int64_t offset = 0) const {
        return reinterpret_cast<T*>(static_cast<std::byte*>(data[inputs + outputs]) + offset);
    }
};

}  // namespace onnxlite::detail
