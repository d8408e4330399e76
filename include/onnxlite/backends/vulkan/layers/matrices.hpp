// Linear, MatMul and Gemm.
#pragma once

#include "onnxlite/backends/cpu/product/linear.hpp"
#include "onnxlite/backends/vulkan/layers/product.hpp"

namespace onnxlite::detail::gpu {

/// `b` is the shape once it is transposed, if it is to be.
inline WeightLayout matrix_layout(const Shape& b, bool is_transposed) {
    const int64_t depth = b[std::max(b.rank() - 2, 0)];
    return {b.count(0, b.rank() - 2), b.rank() > 1 ? b.back() : 1, depth, 1, depth, !is_transposed};
}

/// A step that multiplies its first two inputs by NumPy's rules.
struct MatrixProduct {
    static constexpr int no_input = 4;

    Shape b;  ///< Once it is transposed, if it is to be.
    WeightLayout layout;
    Binding weights = input(1);
    bool transposes_a = false;

    Epilogue epilogue = {};
    int bias_input = no_input;
    int residual_input = no_input;
    float residual_factor = 1;

    /// For a B that has not been arranged at load.
    static MatrixProduct of_input(const StepPlanner& step, bool is_transposed) {
        const Shape b = swap_last_two(step.input_shape(1), is_transposed);
        const WeightLayout layout = matrix_layout(b, is_transposed);
        return {b, layout, arrange_on_device(step, layout, input(1))};
    }

    bool plan(const StepPlanner& step) const {
        Layer layer;
        set_weights(layer, layout, weights);
        layer.set_finish(step, epilogue, bias_input, residual_input);
        layer.residual_factor = residual_factor;
        layer.columns = layer.y_row = u32(layout.columns);
        set_axes(step, layer);
        layer.y_batch = layer.rows * layer.columns;
        layer.reads_vectors = layer.x_step == 1 && layout.run % 4 == 0;
        step.describe_work(dispatch_product(step, layer), step.output().count() * layout.run);
        return true;
    }

private:
    /// The innermost axis along which the weights stay the same is the rows, and the others are the batches.
    void set_axes(const StepPlanner& step, Layer& layer) const {
        const Shape a = swap_last_two(step.input_shape(), transposes_a);
        Shape outer = step.output_shape();
        outer.resize(outer.rank() - (b.rank() > 1 ? 1 : 0));
        if (a.rank() == 1) {
            outer.push_back(1);
        }
        Shape matrices = b;
        std::fill(matrices.end() - std::min(b.rank(), 2), matrices.end(), 1);
        const int rank = outer.rank() + 1;
        Shape x = broadcast_strides(a, rank);
        const Shape matrix = broadcast_strides(matrices, rank);
        const Shape residual = broadcast_strides(step.input_shape(residual_input), rank);
        if (transposes_a) {
            x[rank - 2] = 1;
            layer.x_step = u32(outer.back());
        }
        layer.residual_column = step.has_input(residual_input) ? u32(residual.back()) : 1;

        std::vector<Layer::Axis> axes;
        for (int i = rank - 2; i >= 0; --i) {
            join(axes, {u32(outer[i]), u32(x[i]), u32(matrix[i]) * layer.quads, u32(residual[i])});
        }
        const bool has_rows = !axes.empty() && axes[0].quads == 0;
        if (has_rows) {
            layer.rows = axes[0].size;
            layer.x_row = axes[0].x;
            layer.residual_row = axes[0].residual;
        }
        std::for_each(axes.begin() + (has_rows ? 1 : 0), axes.end(), [&](auto axis) { layer.add_axis(axis); });
    }

    /// Two axes become one where the outer goes on as the inner would, in every operand.
    static void join(std::vector<Layer::Axis>& axes, const Layer::Axis& outer) {
        const auto goes_on = [&](uint32_t Layer::Axis::* stride) {
            return outer.*stride == axes.back().*stride * axes.back().size;
        };
        if (!axes.empty() && goes_on(&Layer::Axis::x) && goes_on(&Layer::Axis::quads) &&
            goes_on(&Layer::Axis::residual)) {
            axes.back().size *= outer.size;
        } else if (outer.size > 1) {
            axes.push_back(outer);
        }
    }
};

inline const char* objection_to_product(const Rewriter& node) {
    if (node.input().type != DataType::Float) {
        return "the device multiplies only floats";
    }
    return node.info(node.out()).rank() > Layer::most_axes + 1 ? "it has too many axes" : nullptr;
}

inline bool plan_matmul(const StepPlanner& step) {
    return MatrixProduct::of_input(step, false).plan(step);
}

/// The CPU's rules have made a Linear of every Gemm that is a plain layer.
inline bool plan_gemm(const StepPlanner& step) {
    const Attributes& attributes = step.attributes();
    MatrixProduct product = MatrixProduct::of_input(step, attributes.flag("transB"));
    product.transposes_a = attributes.flag("transA");
    product.epilogue.push({EpilogueOp::Affine, attributes.real("alpha", 1), 0});
    product.residual_factor = attributes.real("beta", 1);
    if (step.has_input(2) && product.residual_factor != 0) {
        product.epilogue.push({EpilogueOp::AddResidual});
        product.residual_input = 2;
    }
    return product.plan(step);
}

inline bool plan_as_linear(const StepPlanner& step, MatrixProduct product, const Epilogue& epilogue) {
    product.epilogue = epilogue;
    product.bias_input = 2;
    product.residual_input = 3;
    return product.plan(step);
}

/// Only for a B that a run computes: `arrange_linear` has replaced the others.
inline bool plan_linear(const StepPlanner& step) {
    const auto& spec = step.spec<Linear::Spec>();
    return plan_as_linear(step, MatrixProduct::of_input(step, spec.is_transposed), spec.epilogue);
}

/// A Linear whose B comes from ArrangeWeights.
struct ArrangedLinear {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ArrangedLinear",
        .inputs = "A:T B:uint32 bias:T? residual:T?",
        .outputs = "Y:T",
        .types = {DataType::Float},
        .family = OpFamily::Layer,
    };

    struct Spec {
        Shape b;
        WeightLayout layout;
        Epilogue epilogue;
    };

    static bool infer(InferContext& context) {
        Dims b;
        b.append(context.spec<Spec>().b);
        return infer_matmul(context, context.input().dims, b) &&
               (!context.has_input(3) || broadcast_into(context, context.output().dims, context.input(3).dims));
    }

    static bool plan_step(const StepPlanner& step) {
        const Spec& spec = step.spec<Spec>();
        return plan_as_linear(step, {spec.b, spec.layout}, spec.epilogue);
    }
};

inline bool arrange_linear(Rewriter& rewriter) {
    if (!is_on_device(&rewriter.node(), "onnxlite.Linear") || !rewriter.is_constant(rewriter.in(1))) {
        return false;
    }
    const auto& given = rewriter.spec<Linear::Spec>();
    const bool is_packed = given.packed_columns > 0;
    const ValueId weights = is_packed ? before_packing(rewriter, rewriter.in(1)) : rewriter.in(1);
    if (!is_packed && (!rewriter.info(weights).is_concrete() || rewriter.info(weights).count() == 0)) {
        return false;
    }
    const bool is_transposed =
        is_packed ? rewriter.producer(rewriter.in(1))->spec_as<PackWeights::Spec>().is_transposed : given.is_transposed;
    const Shape b = swap_last_two(rewriter.info(weights).shape(), is_transposed);
    const ArrangedLinear::Spec spec{b, matrix_layout(b, is_transposed).for_constants(rewriter.options().precision),
                                    given.epilogue};
    Vector<ValueId> inputs = rewriter.node().inputs;
    inputs[1] = rewriter.add<ArrangeWeights>({weights}, spec.layout);
    return rewriter.replace(rewriter.out(), rewriter.add<ArrangedLinear>(std::move(inputs), spec));
}

}  // namespace onnxlite::detail::gpu
