// A short list of element-wise steps on floats: an activation, or what follows a product or a convolution.
#pragma once

#include <array>

#include "onnxlite/core/small_float.hpp"

namespace onnxlite::detail {

/// x is the running value, r the matching element of the residual; a and b are the step's parameters.
enum class EpilogueOp : uint8_t {
    Affine,       ///< a x + b
    Clamp,        ///< min(max(x, a), b), keeping NaN
    AddResidual,  ///< x + r
    MulResidual,  ///< x r
    LeakyRelu,    ///< x < 0 ? a x : x
    HardSigmoid,  ///< clamp(a x + b, 0, 1)
    HardSwish,    ///< x clamp(a x + b, 0, 1)
    Sigmoid,
    Silu,  ///< x sigmoid(a x)
    Tanh,
    Gelu,
    GeluTanh,
    Exp,
    Log,
    Erf,
    Sqrt,
    Square,
    Abs,
    Reciprocal,
    Divide,  ///< x / a
    Elu,     ///< x < 0 ? a (e^(b x) - 1) : x
    Softplus,
    Mish,
};

struct EpilogueStep {
    EpilogueOp op = EpilogueOp::Affine;
    float a = 1;
    float b = 0;

    constexpr bool operator==(const EpilogueStep&) const = default;
};

inline constexpr EpilogueStep relu_step{EpilogueOp::Clamp, 0, float_infinity};

struct Epilogue {
    static constexpr int capacity = 6;

    std::array<EpilogueStep, capacity> steps = {};
    int count = 0;

    /// Returns false, and changes nothing, when the list is full.
    constexpr bool push(EpilogueStep step) {
        if (count == capacity) {
            return false;
        }
        steps[static_cast<size_t>(count++)] = step;
        return true;
    }

    constexpr const EpilogueStep& at(int index) const { return steps[static_cast<size_t>(index)]; }

    constexpr bool has_at(int index, EpilogueOp op) const { return index < count && at(index).op == op; }

    constexpr bool uses_residual() const {
        for (int index = 0; index < count; ++index) {
            if (has_at(index, EpilogueOp::AddResidual) || has_at(index, EpilogueOp::MulResidual)) {
                return true;
            }
        }
        return false;
    }

    constexpr bool operator==(const Epilogue&) const = default;
};

/// Rows of floats; strides count floats. `out` may be `in`. It may be `residual` only if no step but the first reads
/// the residual.
struct EpilogueBlock {
    const float* in = nullptr;
    float* out = nullptr;
    const float* residual = nullptr;
    int64_t columns = 0;
    int64_t rows = 1;
    int64_t in_stride = 0;
    int64_t out_stride = 0;
    int64_t residual_stride = 0;
};

/// Applies the steps from `first_step` on to a small block. With no step to apply, nothing is written.
using EpilogueKernel = void (*)(const Epilogue& epilogue, EpilogueBlock block, int first_step);

}  // namespace onnxlite::detail
