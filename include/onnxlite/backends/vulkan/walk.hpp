// For shaders that give each thread one element of the result, or one vector: how it finds its place in the operands.
#pragma once

#include "onnxlite/backends/vulkan/storage.hpp"

namespace onnxlite::detail::gpu {

/// As shaders/divisor.glsl has it. n / size is (n + n multiplier / 2^32) / 2^shift (Granlund and Montgomery, 1994).
struct alignas(16) Divisor {
    uint32_t size = 1;
    uint32_t multiplier = 1;
    uint32_t shift = 0;

    Divisor() = default;

    /// A tensor with a larger size is planned too, but it is refused before it runs.
    Divisor(int64_t number) : size(u32(std::clamp<int64_t>(number, 1, INT32_MAX))) {
        shift = static_cast<uint32_t>(std::bit_width(size - 1));
        multiplier = static_cast<uint32_t>((((uint64_t{1} << shift) - size) << 32) / size + 1);
    }
};

/// As shaders/walk.glsl has it. Strides wrap around, so a negative one needs no care.
struct WalkAxis {
    Divisor divisor;
    alignas(16) std::array<uint32_t, 2> strides = {};
    alignas(16) std::array<uint32_t, 4> more_strides = {};
};

using WalkAxes = std::array<WalkAxis, 12>;

/// The axes of a dense result, from the innermost on, each with its strides in up to six operands.
class Walk {
public:
    using Strides = std::array<int64_t, 6>;

    /// Of a tensor: its elements may be two words, and a walk over tiles takes one axis more.
    static constexpr int most_axes = 10;

    /// It drops an axis of size 1, and merges one into the last where every operand runs on evenly.
    void add(int64_t size, const Strides& strides) {
        const auto runs_on = [&](int64_t outer, int64_t inner) { return outer == inner * axes_.back().size; };
        if (!axes_.empty() && std::equal(strides.begin(), strides.end(), axes_.back().strides.begin(), runs_on)) {
            axes_.back().size *= size;
        } else if (size != 1) {
            add_apart(size, strides);
        }
    }

    void add_apart(int64_t size, const Strides& strides) { axes_.push_back({size, strides}); }

    uint32_t rank() const { return u32(std::max(axes_.size(), 1)); }
    int64_t inner_size() const { return axes_.empty() ? 1 : axes_[0].size; }
    int64_t inner_stride(size_t operand) const { return axes_.empty() ? 0 : axes_[0].strides[operand]; }

    int64_t count() const {
        int64_t product = 1;
        for (const Axis& axis : axes_) {
            product *= axis.size;
        }
        return product;
    }

    /// Four neighbours in the result are an aligned vector in the first operand.
    bool has_vectors() const {
        return inner_size() % 4 == 0 && inner_stride(0) == 1 &&
               std::all_of(axes_.begin() + 1, axes_.end(), [](const Axis& axis) { return axis.strides[0] % 4 == 0; });
    }

    WalkAxes axes() const {
        WalkAxes laid_out;
        std::transform(axes_.begin(), axes_.end(), laid_out.begin(), [](const Axis& axis) {
            const Strides& s = axis.strides;
            return WalkAxis{axis.size, {u32(s[0]), u32(s[1])}, {u32(s[2]), u32(s[3]), u32(s[4]), u32(s[5])}};
        });
        return laid_out;
    }

private:
    struct Axis {
        int64_t size = 1;
        Strides strides = {};
    };

    InlineVector<Axis, std::tuple_size_v<WalkAxes>> axes_;
};

inline constexpr const char* too_many_axes = "the device takes at most ten axes";

inline const char* needs_few_axes(const Rewriter& node) {
    return std::max(node.input().rank(), node.info(node.out()).rank()) <= Walk::most_axes ? nullptr : too_many_axes;
}

/// For the loops of one thread. lavapipe ends them without a word after 65,535 rounds in all.
inline constexpr int64_t most_iterations = 16000;

/// The words that a thread takes at a time, as shaders/words.glsl has them.
constexpr uint32_t width_for(bool has_vectors) {
    return has_vectors ? 4 : 1;
}

/// Dispatches at least `threads` threads, for a shader that numbers them with `thread_number()`.
template <class Parameters>
bool dispatch_threads(const StepPlanner& step, const Shader& shader, std::vector<uint32_t> constants, int64_t threads,
                      const Parameters& parameters, std::vector<Binding> bindings) {
    constexpr uint32_t group = Facts().max_threads;
    return step.dispatch({&shader, {group, 1, 1}, std::move(constants)},
                         step.groups(divide_up<int64_t>(threads, group)), parameters, std::move(bindings));
}

}  // namespace onnxlite::detail::gpu
