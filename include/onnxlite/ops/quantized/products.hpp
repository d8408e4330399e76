// The matrix products of 8-bit integers, which are all forms of IntegerMatMul.
#pragma once

#include "onnxlite/ops/quantized/expansion.hpp"
#include "onnxlite/ops/quantized/granularity.hpp"
#include "onnxlite/ops/quantized/integer_matmul.hpp"

namespace onnxlite::detail {

/// Sums of int32 as floats, times two scales that broadcast.
constexpr ValueId scale_integer_sums(Rewriter& r, ValueId sums, ValueId a_scale, ValueId b_scale) {
    return r.add("Mul", {r.cast(sums, DataType::Float), r.add("Mul", {a_scale, b_scale})});
}

/// The inputs are those of MatMulInteger.
ONNXLITE_COLD constexpr ValueId add_integer_sums(Rewriter& r, Vector<ValueId> inputs) {
    return r.add(r.options().is_for_file ? OpName("MatMulInteger") : OpName("onnxlite.IntegerMatMul"),
                 std::move(inputs));
}

ONNXLITE_COLD constexpr ValueId add_if_present(Rewriter& r, ValueId value, ValueId addend) {
    return addend == none ? value : r.add("Add", {value, addend});
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct MatMulInteger {
    static constexpr Schema schema{
        .name = "MatMulInteger",
        .since = 10,
        .inputs = "A:T B:U a_zero_point:T? b_zero_point:U?",
        .outputs = "Y:int32",
        .types = {types::bytes, types::bytes},
        .family = OpFamily::Layer,
    };

    using Companions = QuantizedCompanions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        return r.replace(r.out(), r.add("onnxlite.IntegerMatMul", r.node().inputs));
    }
};

struct QLinearMatMul {
    static constexpr TypeSet elements = types::bytes | DataType::Float8E4M3FN | DataType::Float8E4M3FNUZ |
                                        DataType::Float8E5M2 | DataType::Float8E5M2FNUZ;

    static constexpr Schema schema{
        .name = "QLinearMatMul",
        .since = 10,
        .inputs = "a:T a_scale:W a_zero_point:T b:U b_scale:W b_zero_point:U y_scale:W y_zero_point:V",
        .outputs = "y:V",
        .types = {elements, elements, elements, DataType::Float | DataType::Float16 | DataType::BFloat16},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<QuantizedCompanions, MatMul>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const QuantizedExpansion expansion(r);
        const DataType type = r.input(7).type;
        if (!is_integer(r.input(0).type) || !is_integer(r.input(3).type)) {
            const auto a = r.add("DequantizeLinear", {r.in(0), expansion.float_input(1), r.in(2)}, {{"axis", -2}});
            const auto b = r.add("DequantizeLinear", {r.in(3), expansion.float_input(4), r.in(5)}, {{"axis", -1}});
            return expansion.finish_quantized(r.add("MatMul", {a, b}), 6, type);
        }
        if (!expansion.are_single({6, 7})) {
            return false;
        }
        const auto a_scale = expansion.float_input(1);
        const auto b_scale = expansion.float_input(4);
        if (r.input(1).count() == 1 && r.input(4).ranked && r.input(4).rank() <= 1 && is_integer(type)) {
            const auto scale = r.add("Div", {r.add("Mul", {a_scale, b_scale}), expansion.float_input(6)});
            return expansion.finish(
                r.add("onnxlite.IntegerMatMul", {r.in(0), r.in(3), r.in(2), r.in(5), none, scale, none, r.in(7)}));
        }
        const auto sums = r.add("onnxlite.IntegerMatMul", {r.in(0), r.in(3), r.in(2), r.in(5)});
        const bool is_by_row = r.input(1).rank() == 1 && r.input(1).count() != 1 && r.info(sums).rank() > 1;
        ValueId row_scale = a_scale;
        if (is_by_row) {
            row_scale = r.add("Reshape", {a_scale, r.ints({-1, 1})});
        }
        return expansion.finish_quantized(scale_integer_sums(r, sums, row_scale, b_scale), 6, type);
    }
};

struct QGemm {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "QGemm",
        .inputs =
            "A:T a_scale:float a_zero_point:T B:U b_scale:float b_zero_point:U C:int32? y_scale:float? y_zero_point:V?",
        .outputs = "Y:tensor",
        .attributes = "alpha:float transA:int transB:int",
        .types = {types::bytes, types::bytes, types::bytes},
        .family = OpFamily::Layer,
    };

    using Companions = QuantizedCompanions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const QuantizedExpansion expansion(r);
        if (!expansion.are_single({1, 2, 7, 8})) {
            return false;
        }
        const auto a = r.attributes().flag("transA") ? r.add("Transpose", {r.in(0)}, {{"perm", {1, 0}}}) : r.in(0);
        const auto alpha = r.number(DataType::Float, r.attributes().real("alpha", 1));
        auto scale = r.add("Mul", {r.add("Mul", {alpha, r.in(1)}), r.in(4)});
        scale = r.has_input(7) ? r.add("Div", {scale, r.in(7)}) : scale;
        const IntegerProduct::Spec layout{.is_transposed = r.attributes().flag("transB")};
        const TensorInfo& c = r.input(6);
        const bool is_for_file = r.options().is_for_file;
        if (!is_for_file && (!r.has_input(6) || (c.ranked && c.count(0, c.rank() - 1) == 1))) {
            return expansion.finish(
                r.add<IntegerMatMul>({a, r.in(3), r.in(2), r.in(5), r.in(6), scale, none, r.in(8)}, layout));
        }
        ValueId sums = none;
        if (is_for_file) {
            const auto b = layout.is_transposed ? r.add("Transpose", {r.in(3)}) : r.in(3);
            sums = add_integer_sums(r, {a, b, r.in(2), r.in(5)});
        } else {
            sums = r.add<IntegerMatMul>({a, r.in(3), r.in(2), r.in(5)}, layout);
        }
        const auto y = r.add("Mul", {r.cast(add_if_present(r, sums, r.in(6)), DataType::Float), scale});
        return expansion.finish(r.has_input(8) ? r.add("QuantizeLinear", {y, r.number(DataType::Float, 1), r.in(8)})
                                               : y);
    }
};

struct MatMulIntegerToFloat {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "MatMulIntegerToFloat",
        .inputs = "A:T B:U a_scale:V b_scale:V a_zero_point:T? b_zero_point:U? bias:V?",
        .outputs = "Y:V",
        .types = {types::bytes, types::bytes, DataType::Float | DataType::Float16},
        .family = OpFamily::Layer,
    };

    using Companions = QuantizedCompanions;

    /// It is fused from a Mul by the product of the scales, so they come in either order, and a 1-D one is for the
    /// columns. No axis is defined for a 1-D zero point of A.
    static constexpr bool expand(Rewriter& r) {
        const QuantizedExpansion expansion(r);
        if (r.input(4).rank() == 1 && !expansion.are_single({4})) {
            return false;
        }
        const auto sums = add_integer_sums(r, {r.in(0), r.in(1), r.in(4), r.in(5)});
        const auto y = scale_integer_sums(r, sums, expansion.float_input(2), expansion.float_input(3));
        return expansion.finish(r.narrow(add_if_present(r, y, expansion.float_input(6)), r.input(2).type));
    }
};

struct DynamicQuantizeMatMul {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "DynamicQuantizeMatMul",
        .inputs = "A:float B:T b_scale:float b_zero_point:T? bias:float?",
        .outputs = "Y:float",
        .types = {types::bytes},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<QuantizedCompanions, DynamicQuantizeLinear>;

    static constexpr bool expand(Rewriter& r) {
        const auto a = r.add_with_outputs("DynamicQuantizeLinear", {r.in(0)}, {}, 3);
        const auto sums = add_integer_sums(r, {a[0], r.in(1), a[2], r.in(3)});
        return r.replace(r.out(), add_if_present(r, scale_integer_sums(r, sums, a[1], r.in(2)), r.in(4)));
    }
};

}  // namespace onnxlite::detail::builtin
