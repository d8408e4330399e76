// ONNX Runtime's other products, convolutions and windows.
#pragma once

#include "onnxlite/ops/contrib/expansion.hpp"
#include "onnxlite/ops/shared/choice.hpp"

namespace onnxlite::detail::builtin {

/// The distance of each row of A from each row of B.
struct CDist {
    static constexpr Schema schema = contrib_schema("CDist", "A:T B:T", "metric:string", OpFamily::Layer);

    using Companions = OpSet<Abs, Add, Gemm, ReduceSumSquare, Sqrt>;

    /// |a|^2 - 2ab + |b|^2, as ONNX Runtime computes it. Rounding can take that just below 0.
    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        bool takes_root = false;
        if (!read_choice(r, "metric", {"sqeuclidean", "euclidean"}, takes_root)) {
            return false;
        }
        const ValueId a_squares = r.add("ReduceSumSquare", {r.in(0), r.ints({1})});
        const ValueId b_squares = r.add("ReduceSumSquare", {r.in(1), r.ints({1})}, {{"keepdims", 0}});
        const ValueId products = r.add("Gemm", {r.in(0), r.in(1), a_squares}, {{"alpha", -2.0F}, {"transB", 1}});
        const ValueId squares = r.add("Abs", {r.add("Add", {products, b_squares})});
        return r.replace(r.out(), takes_root ? r.add("Sqrt", {squares}) : squares);
    }
};

struct MatMulInteger16 {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "MatMulInteger16",
        .inputs = "A:int16 B:int16",
        .outputs = "Y:int32",
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<Cast, MatMul>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        return r.replace(r.out(),
                         r.add("MatMul", {r.cast(r.in(0), DataType::Int32), r.cast(r.in(1), DataType::Int32)}));
    }
};

struct ConvTransposeWithDynamicPads {
    static constexpr Schema schema = contrib_schema(
        "ConvTransposeWithDynamicPads", "X:T W:T Pads:int64? B:T?",
        "auto_pad:string dilations:ints group:int kernel_shape:ints output_padding:ints strides:ints", OpFamily::Layer);

    using Companions = OpSet<ConvTranspose, Neg, Pad>;

    /// The pads of a transposed convolution cut the edges off its result.
    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const ValueId whole = r.add("ConvTranspose", {r.in(0), r.in(1), r.in(3)}, r.attributes());
        if (!r.has_input(2) || r.attributes().text("auto_pad").starts_with("SAME")) {
            return r.replace(r.out(), whole);
        }
        if (!r.input(1).ranked) {
            return r.fail("the rank of its weights is not known");
        }
        Vector<int64_t> axes;
        for (int axis = 2; axis < r.input(1).rank(); ++axis) {
            axes.push_back(axis);
        }
        return r.replace(r.out(), r.add("Pad", {whole, r.add("Neg", {r.in(2)}), none, r.ints(axes)}));
    }
};

struct NhwcMaxPool {
    static constexpr Schema schema = contrib_schema(
        "NhwcMaxPool", "x:T", "auto_pad:string ceil_mode:int dilations:ints kernel_shape:ints! pads:ints strides:ints",
        OpFamily::Pooling, types::bytes);

    using Companions = OpSet<MaxPool, Transpose>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const size_t axes = r.attributes().ints("kernel_shape").size();
        if (axes + 2 > max_rank) {
            return r.invalid("its kernel_shape has ", axes, " sizes");
        }
        const int rank = static_cast<int>(axes) + 2;
        const ValueId pooled = r.add("MaxPool", {with_axis_moved(r, r.in(), rank, rank - 1, 1)}, r.attributes());
        return r.replace(r.out(), with_axis_moved(r, pooled, rank, 1, rank - 1));
    }
};

/// PyTorch's `unfold`: the windows along one axis, each as a new last axis.
struct UnfoldTensor {
    static constexpr Schema schema =
        contrib_schema("UnfoldTensor", "input:T", "dim:int size:int! step:int", OpFamily::Movement, types::tensors);

    using Companions = OpSet<Add, Gather, Range, ShapeOf, Sub, Transpose, Unsqueeze>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const int64_t size = r.attributes().integer("size");
        const int64_t step = r.attributes().integer("step", 1);
        const int rank = r.input().rank();
        int axis = 0;
        if (size < 1 || step < 1 || !r.input().ranked) {
            return r.invalid("it needs a positive size and step, and an input whose rank is known");
        }
        if (!r.resolve_axis(r.attributes().integer("dim", -1), rank, axis)) {
            return false;
        }
        if (const Dim length = r.input().dims[axis]; length.is_known() && length.value() < size) {
            return r.fail("a window of ", size, " does not fit axis ", axis, " of ", r.input().dims);
        }
        const auto integer = [&](int64_t value) {
            return r.literal(DataType::Int64, {}, {static_cast<uint64_t>(value)});
        };
        const ValueId length = r.add("Gather", {r.add("Shape", {r.in()}), integer(axis)});
        const ValueId starts = r.add("Range", {integer(0), r.add("Sub", {length, integer(size - 1)}), integer(step)});
        const ValueId offsets = r.add("Range", {integer(0), integer(size), integer(1)});
        const ValueId places = r.add("Add", {r.add("Unsqueeze", {starts, r.ints({1})}), offsets});
        const ValueId windows = r.add("Gather", {r.in(), places}, {{"axis", axis}});
        return r.replace(r.out(), with_axis_moved(r, windows, rank + 1, axis + 1, rank));
    }
};

}  // namespace onnxlite::detail::builtin
