// One time step of a cell with any attributes: other activations, a clip, peepholes or coupled gates. It takes finished
// sums, and calls each activation through a switch, which costs little beside the products.
#pragma once

#include "onnxlite/backends/cpu/recurrent/recurrent.hpp"
#include "onnxlite/ops/recurrent/activation.hpp"

namespace onnxlite::detail {

/// For one direction.
struct CellOptions {
    const GateActivation* functions = nullptr;  ///< The specification's f, g and h.
    float clip = float_infinity;
    bool couples_gates = false;
    const float* peepholes = nullptr;
    int64_t gate_columns = 0;  ///< From one gate's sums to the next. They need no padding.
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/recurrent/any_cell.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
