// A small recurrent layer with constant sizes, for one sequence.
#pragma once

#include "onnxlite/backends/cpu/recurrent/recurrent.hpp"
#include "onnxlite/backends/fixed/product.hpp"

namespace onnxlite::detail {

/// The packed weights are panels of units. A panel has a row for the bias, one for the bias that a GRU's reset gate
/// scales, one for each input and one for each hidden unit. A row has the panel's units of each gate in turn.
struct CellForm {
    RecurrentCell cell = RecurrentCell::Tanh;  ///< GruReset stands for both halves.
    int64_t inputs = 0;
    int64_t hidden = 0;

    static constexpr int64_t first_input_row = 2;

    constexpr int gates() const { return cell == RecurrentCell::GruReset ? 3 : gates_of(cell); }
    constexpr int64_t panel_units() const { return std::min(padded_width(hidden), max_lanes); }
    constexpr int64_t row_stride() const { return gates() * panel_units(); }
    constexpr int64_t panel_stride() const { return (first_input_row + inputs + hidden) * row_stride(); }

    /// With room for a whole vector to be read from the last row.
    constexpr int64_t packed_count() const { return divide_up(hidden, panel_units()) * panel_stride() + max_lanes; }

    constexpr bool operator==(const CellForm&) const = default;
};

/// Any of the initial states and of the outputs may be null. No output overlaps an input.
struct CellSequence {
    const float* x = nullptr;
    const float* weights = nullptr;
    const float* initial_h = nullptr;
    const float* initial_c = nullptr;
    float* y = nullptr;
    float* final_h = nullptr;
    float* final_c = nullptr;
    int64_t steps = 0;
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/fixed/cell.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
