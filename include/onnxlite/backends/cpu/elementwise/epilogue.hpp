// A short list of element-wise steps on floats. Products and convolutions apply it to their results while those are
// in the cache, and apply_epilogue applies it to any array.
#pragma once

#include <array>

#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/backends/cpu/isa/vector_math.hpp"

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

/// The leading steps that a producer applies while its results are still in registers.
struct EpilogueHead {
    bool adds_residual = false;
    bool clamps = false;
    float low = -float_infinity;
    float high = float_infinity;
    int count = 0;  ///< The index of the first step that is left.
};

constexpr EpilogueHead head_of(const Epilogue& epilogue, bool can_add_residual) {
    EpilogueHead head;
    if (can_add_residual && epilogue.has_at(0, EpilogueOp::AddResidual)) {
        head.adds_residual = true;
        ++head.count;
    }
    if (epilogue.has_at(head.count, EpilogueOp::Clamp)) {
        head.clamps = true;
        head.low = epilogue.at(head.count).a;
        head.high = epilogue.at(head.count).b;
        ++head.count;
    }
    return head;
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/elementwise/epilogue.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
