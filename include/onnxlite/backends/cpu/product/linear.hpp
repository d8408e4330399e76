// onnxlite.Linear, a float product with all that follows it element by element, and the packing of its weights.
#pragma once

#include "onnxlite/backends/cpu/half/half_gemm.hpp"
#include "onnxlite/backends/cpu/product/loops.hpp"

namespace onnxlite::detail {

/// From a matrix to [panels, depth, panel_columns].
struct PackWeights {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "PackWeights",
        .inputs = "B:float",
        .outputs = "packed:float",

        .unaligned = 0b1,
    };

    struct Spec {
        bool is_transposed = false;

        constexpr bool operator==(const Spec&) const = default;
    };

    struct Params {
        int64_t depth = 0;
        int64_t columns = 0;
        bool is_transposed = false;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dims b = swap_last_two(context.input().dims, context.spec<Spec>().is_transposed);
        context.output().set_shape(Dims{(b[1] + (panel_columns - 1)) / panel_columns, b[0], panel_columns});
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const bool is_transposed = context.spec<Spec>().is_transposed;
        const Shape b = swap_last_two(context.input_shape(), is_transposed);
        params = {b[0], b[1], is_transposed};
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const int64_t stride = params.is_transposed ? params.depth : params.columns;
        const UnpackedMatrix b{context.input(), params.depth, params.columns, stride, params.is_transposed};
        const int64_t panels = divide_up(b.columns, panel_columns);
        context.workers().for_ranges(panels, b.depth * panel_columns, [&](int64_t first, int64_t last, int /*worker*/) {
            const int64_t column = first * panel_columns;
            const UnpackedMatrix part = b.part(0, b.depth, column, std::min(last * panel_columns, b.columns) - column);
            dispatch(context.isa(),
                     [&](auto tag) { pack_matrix(tag, part, context.output<float>() + column * b.depth); });
        });
    }
};

/// The kernel for weights from PackWeights.
struct PackedProduct {};

/// The kernel for weights from PackHalf.
struct HalfProduct {};

/// Y = epilogue(MatMul(A, B) + bias).
///
/// The bias has a number for each column. With a residual, B is one matrix, and the residual has all its columns; the
/// other axes broadcast, since free sizes often hide that they are equal.
struct Linear {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "Linear",
        .inputs = "A:T B:T bias:T? residual:T?",
        .outputs = "Y:T",
        .types = {DataType::Float},
        .unaligned = 0b10,
        .family = OpFamily::Layer,
    };

    struct Spec {
        Epilogue epilogue = {};
        int64_t packed_columns = 0;  ///< If B comes from PackWeights or PackHalf, the columns that it had.
        bool is_transposed = false;
        int64_t half_depth = 0;  ///< If it comes from PackHalf, the rows too.
    };

    using Unpacked = VectorLoops<ProductLoops>;

    /// Starts as the list of `Unpacked` does, which picks among the first two.
    using Kernels = TypeList<float, TiledProduct, PackedProduct, Clamping<float>, Clamping<TiledProduct>,
                             Clamping<PackedProduct>, HalfProduct>;

    struct Params {
        ProductPlan product;
        Epilogue epilogue;
        int64_t broadcast_a = -1;  ///< In the scratch memory, if the operand has fewer rows than Y.
        int64_t broadcast_residual = -1;
        int64_t half_rooms = 0;
        bool is_timed = false;  ///< A run of a stream needs only the first rows.
    };

    ONNXLITE_COLD static constexpr Dims dims_of_b(const NodeContext& context) {
        const Spec& spec = context.spec<Spec>();
        if (spec.packed_columns > 0) {
            return {spec.half_depth > 0 ? Dim(spec.half_depth) : context.input(1).dims[1], spec.packed_columns};
        }
        return swap_last_two(context.input(1).dims, spec.is_transposed);
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        return infer_matmul(context, context.input(0).dims, dims_of_b(context)) &&
               (!context.has_input(3) || broadcast_into(context, context.output().dims, context.input(3).dims));
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Spec& spec = context.spec<Spec>();
        params.epilogue = spec.epilogue;
        const Shape y = context.output_shape();
        Shape a = context.input_shape(0);
        if (context.has_input(3)) {
            const int64_t depth = a.back();
            a = y;
            a.back() = depth;
        }
        if (spec.packed_columns > 0) {
            params.product.m = y.count() / y.back();
            params.is_timed = starts_with_time(context.with_time(node_of(context).output()));
            params.product.n = y.back();
            params.product.k = a.back();
            context.use_kernel<Linear, PackedProduct>();
            context.describe_work(spec.half_depth > 0 ? "half" : "packed", context.output().count() * a.back());
        } else {
            const Shape b = swap_last_two(context.input_shape(1), spec.is_transposed);
            params.product = plan_product<Unpacked>(context, a, b, y, spec.is_transposed);
        }
        if (context.has_input(3)) {
            const Dim a_count = Dim(params.product.m) * a.back();
            params.broadcast_a = context.input(0).count() == a_count ? -1 : context.add_scratch<float>(a_count);
            params.broadcast_residual =
                context.input(3).count() == y.count() ? -1 : context.add_scratch<float>(y.count());
        }
        if (spec.half_depth > 0) {
            params.half_rooms = context.add_scratch<float>(half_room(params.product.m) * context.threads());
            context.use_kernel<Linear, HalfProduct>();
        } else if (only_clamps(spec.epilogue)) {
            use_clamping_kernel(context, params);
        }
        return true;
    }

    template <class Entry>
    static void run(const Params& params, const RunContext& context) {
        multiply<typename KernelParts<Entry>::Kernel>(params, context, epilogue_kernel_for<Entry>(context.isa()));
    }

private:
    static constexpr void use_clamping_kernel(const PlanContext& context, const Params& params) {
        if (context.spec<Spec>().packed_columns > 0) {
            context.use_kernel<Linear, Clamping<PackedProduct>>();
        } else if (Unpacked::is_streamed(params.product)) {
            context.use_kernel<Linear, Clamping<float>>();
        } else {
            context.use_kernel<Linear, Clamping<TiledProduct>>();
        }
    }

    template <class Kernel>
    static void multiply(const Params& params, const RunContext& context, EpilogueKernel apply_steps) {
        const ProductPlan& plan = params.product;
        const ProductOperands<float> operands{all_rows(context, 0, params.broadcast_a),
                                              context.unaligned_input<float>(1),
                                              context.output<float>(),
                                              context.input<float>(2),
                                              &params.epilogue,
                                              apply_steps,
                                              all_rows(context, 3, params.broadcast_residual)};
        if constexpr (std::is_same_v<Kernel, PackedProduct> || std::is_same_v<Kernel, HalfProduct>) {
            const ProductOutput out{operands.y,        plan.n, operands.bias, operands.epilogue,
                                    operands.residual, plan.n, apply_steps};
            const int64_t rows = params.is_timed ? context.filled(plan.m) : plan.m;
            const GemmArgs args{rows, plan.n,           plan.k, operands.a, plan.k, context.input<float>(1),
                                out,  context.workers()};
            if constexpr (std::is_same_v<Kernel, HalfProduct>) {
                run_half_gemm(half_kernels(context.isa()), args, context.scratch<float>(params.half_rooms));
            } else {
                dispatch(context.isa(), [&](auto tag) { gemm(tag, args); });
            }
        } else {
            run_product<Kernel, Unpacked>(plan, operands, context);
        }
        constexpr int64_t chunk = 1024;  // Stays in the cache from one step to the next.
        const int64_t count =
            std::is_same_v<Kernel, float> && params.epilogue.count > 0 ? plan.count * plan.m * plan.n : 0;
        for (int64_t at = 0; at < count; at += chunk) {
            const float* residual = operands.residual != nullptr ? operands.residual + at : nullptr;
            apply_steps(params.epilogue, {operands.y + at, operands.y + at, residual, std::min(chunk, count - at)}, 0);
        }
    }

    ONNXLITE_ALWAYS_INLINE static const float* all_rows(const RunContext& context, int index, int64_t scratch) {
        return scratch < 0 ? context.input<float>(index)
                           : broadcast_rows(context, index, context.scratch<float>(scratch));
    }

    /// Copies an input's rows to every position that Y has.
    ONNXLITE_NOINLINE static const float* broadcast_rows(const RunContext& context, int index, float* rows) {
        const Shape& shape = context.input_layout(index).shape;
        Shape outer = context.output_layout().shape;
        const Shape strides = broadcast_strides(shape, outer.rank());
        outer.pop_back();
        Shape position = origin_of(outer);
        float* to = rows;
        do {
            to = std::copy_n(context.input<float>(index) + offset_of(position, strides), shape.back(), to);
        } while (advance(position, outer));
        return rows;
    }
};

}  // namespace onnxlite::detail
