// Chains of element-wise links on floats. Activations, arithmetic and BatchNormalization are short ones.
#pragma once

#include "onnxlite/backends/cpu/elementwise/chain.hpp"
#include "onnxlite/backends/vulkan/spirv/chain.hpp"
#include "onnxlite/backends/vulkan/walk.hpp"
#include "onnxlite/ops/unary/activation_steps.hpp"

namespace onnxlite::detail::gpu {

/// The walk over a result whose inputs broadcast.
inline Walk broadcast_walk(const Shape& result, std::span<const Shape> inputs) {
    std::array<Shape, most_chain_inputs> strides;
    std::transform(inputs.begin(), inputs.end(), strides.begin(), [&](const Shape& shape) {
        return broadcast_strides(shape.count() == 1 ? Shape() : shape, result.rank());
    });
    Walk walk;
    for (int axis = result.rank() - 1; axis >= 0; --axis) {
        Walk::Strides along = {};
        for (size_t i = 0; i < inputs.size(); ++i) {
            along[i] = strides[i][axis];
        }
        walk.add(result[axis], along);
    }
    return walk;
}

/// The running value starts as the first input.
class Chain {
public:
    /// Returns its number.
    int add_input(const Binding& binding, const Shape& shape) {
        bindings_.push_back(binding);
        shapes_.push_back(shape);
        return static_cast<int>(shapes_.size()) - 1;
    }

    void apply(const EpilogueStep& step) { add_link(code_of(step.op), code_of(step.op), step.a, step.b); }

    /// For the operators up to PRelu.
    void combine(BinaryOp op, int operand, bool is_swapped = false) { add_pair(code_of(op), operand, is_swapped, 0); }

    void divide_by_deviation(int variance, float epsilon) { add_pair(7, variance, false, epsilon); }

    /// It fills the step's first output.
    bool dispatch(const StepPlanner& step) const {
        struct Parameters {
            WalkAxes axes;
            uint32_t count;
            alignas(16) Numbers numbers;
        };
        const Walk walk = broadcast_walk(step.output_shape(), shapes_);
        // A single axis ends in the padding.
        const uint32_t width = width_for(walk.rank() == 1 || walk.inner_size() % 4 == 0);
        uint32_t repeated = 0;
        for (size_t i = 0; i < shapes_.size() && width > 1; ++i) {
            repeated |= code_of(walk.inner_stride(i) == 0) << i;
        }
        std::vector<uint32_t> constants{width, walk.rank(), u32(std::ssize(shapes_)), repeated, used_, links_};
        constants.insert(constants.end(), codes_.begin(), codes_.end());
        std::vector<Binding> bindings = bindings_;
        bindings.resize(1 + most_chain_inputs, input(step.input_count()));
        return dispatch_threads(step, spirv::chain, std::move(constants), divide_up<int64_t>(walk.count(), width),
                                Parameters{walk.axes(), u32(walk.count()), numbers_}, std::move(bindings));
    }

private:
    using Numbers = std::array<float, size_t{2} * most_chain_links>;

    // The shader has room for so many.
    static_assert(most_chain_links == 16 && most_chain_inputs == 6 && code_of(EpilogueOp::Mish) < 24);

    void add_pair(uint32_t op, int operand, bool is_swapped, float number) {
        add_link(128 | code_of(is_swapped) << 6 | u32(operand) << 3 | op, 24 + op, number, 0);
    }

    void add_link(uint32_t code, uint32_t bit, float a, float b) {
        const size_t link = links_++;
        codes_[link / 4] |= code << 8 * (link % 4);
        used_ |= 1U << bit;
        numbers_[2 * link] = a;
        numbers_[2 * link + 1] = b;
    }

    std::vector<Binding> bindings_{output()};
    std::vector<Shape> shapes_;
    std::array<uint32_t, most_chain_links / 4> codes_ = {};
    Numbers numbers_ = {};
    uint32_t used_ = 0;
    uint32_t links_ = 0;
};

/// One that has all the inputs of the step, and may overwrite any.
inline Chain chain_of_inputs(const StepPlanner& step) {
    Chain chain;
    for (int i = 0; i < step.input_count(); ++i) {
        chain.add_input(input(i), step.input_shape(i));
        step.allow_in_place(i);
    }
    return chain;
}

inline bool plan_element_chain(const StepPlanner& step) {
    Chain chain = chain_of_inputs(step);
    for (const ChainLink& link : step.spec<ChainLinks>()) {
        if (link.operand == none) {
            chain.apply(link.step);
        } else {
            chain.combine(link.op, link.operand, link.is_swapped);
        }
    }
    return chain.dispatch(step);
}

inline bool plan_activation(const StepPlanner& step) {
    const Node& node = node_of(step);
    const Epilogue steps = activation_steps(host_kind(node), node);
    Chain chain = chain_of_inputs(step);
    for (int i = 0; i < steps.count; ++i) {
        chain.apply(steps.at(i));
    }
    return chain.dispatch(step);
}

}  // namespace onnxlite::detail::gpu
