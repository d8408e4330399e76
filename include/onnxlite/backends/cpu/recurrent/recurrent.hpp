// One time step of a recurrent cell, for a few rows of a batch.
#pragma once

#include "onnxlite/backends/cpu/isa/vector_math.hpp"
#include "onnxlite/backends/cpu/product/product_block.hpp"

namespace onnxlite::detail {

enum class RecurrentCell : uint8_t {
    Tanh,
    Lstm,       ///< Gates: input, output, forget, candidate.
    Gru,        ///< Gates: update, reset, candidate. The reset gate scales the candidate's product.
    GruReset,   ///< The first half of a GRU that resets before the product: the update gate and the state after reset.
    GruUpdate,  ///< Its second half, from the candidate gate alone.
};

constexpr int gates_of(RecurrentCell cell) {
    constexpr int counts[] = {1, 4, 3, 2, 1};
    return counts[static_cast<int>(cell)];
}

/// What the input or the state adds to the gates. Each gate takes `hidden` columns, padded to whole panels.
/// With `weights` the step multiplies by itself, which spares a small layer the set-up of a matrix product, and hides
/// the work behind the latency of the activations. Without, `rows` are the finished sums.
struct GateSource {
    const float* rows = nullptr;
    int64_t stride = 0;
    const float* weights = nullptr;
    const float* bias = nullptr;
    int64_t depth = 0;
};

struct CellOptions;

struct RecurrentStep {
    int64_t rows = 0;
    int64_t hidden = 0;
    GateSource input = {};
    GateSource state = {};
    const float* previous = nullptr;  ///< The last step's result.
    int64_t previous_stride = 0;
    float* result = nullptr;  ///< Does not overlap `previous` or `state.rows`.
    int64_t result_stride = 0;
    float* memory = nullptr;  ///< Rows of `hidden`: the cell of an LSTM, or the update gate between a GRU's halves.
    const CellOptions* options = nullptr;  ///< For the kernels of any_cell.hpp.
};

using RecurrentKernel = void (*)(const RecurrentStep&);

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/recurrent/recurrent.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
