// Newer element-wise operators, and a few others, written out with older ones.
#pragma once

#include "onnxlite/toolkit/convert/shape_rules.hpp"

namespace onnxlite::detail::opset_rules {

/// An attribute as a scalar of the first input's type.
ONNXLITE_LAZY std::string attribute_as_value(NodeRewriter& r, std::string_view name, float fallback) {
    return r.number_like(static_cast<double>(r.node.real(name, fallback)), r.in());
}

ONNXLITE_LAZY void write_out_expand(NodeRewriter& r) {
    constexpr int64_t most_ones = 1 << 20;
    Shape shape;
    shape.append(r.elements(1).value_or(Int64s{-1}));
    if (shape.is_valid() && shape.count() <= most_ones && types::numbers.contains(r.type())) {
        r.replace("Mul", {r.store(filled_tensor(r.type(), shape, 1)), r.in()});
    }
}

ONNXLITE_LAZY void write_out_constant_of_shape(NodeRewriter& r) {
    const edit::Attribute* value = r.node.attribute("value");
    if (value == nullptr || value->tensors.empty()) {
        return r.replace("Expand", {r.number(0, DataType::Float), r.in()});
    }
    if (const Result<Tensor> element = value->tensors[0].load(); element && element->size() == 1) {
        r.replace("Expand", {r.store(Tensor::copy_of({element->type(), element->data(), {}}).value()), r.in()});
    }
}

ONNXLITE_LAZY void write_out_thresholded_relu(NodeRewriter& r) {
    const std::string passes = r.add("Greater", {r.in(), attribute_as_value(r, "alpha", 1)});
    r.replace("Where", {passes, r.in(), r.number_like(0, r.in())});
}

/// Rounds a double up to an int64 of at least 0. Not every runtime has Ceil and Relu for doubles.
ONNXLITE_LAZY std::string whole_steps(NodeRewriter& r, const std::string& steps) {
    const std::string whole = r.cast(steps, DataType::Int64);
    const std::string has_rest = r.cast(r.add("Less", {r.cast(whole, DataType::Double), steps}), DataType::Int64);
    const std::string is_any = r.cast(r.add("Greater", {steps, r.number(0, DataType::Double)}), DataType::Int64);
    return r.add("Mul", {r.add("Add", {whole, has_rest}), is_any});
}

/// NonZero of as many ones counts up from 0. Doubles hold the length exactly.
ONNXLITE_LAZY void write_out_range(NodeRewriter& r) {
    if (r.type() == DataType::Undefined) {
        return;
    }
    const std::string span = r.cast(r.add("Sub", {r.in(1), r.in(0)}), DataType::Double);
    const std::string length = whole_steps(r, r.add("Div", {span, r.cast(r.in(2), DataType::Double)}));
    const std::string ones = r.add("Expand", {r.number(1, DataType::Float), r.add("Unsqueeze", {length, r.ints({0})})});
    const std::string counts = r.cast(r.add("Squeeze", {r.add("NonZero", {ones}), r.ints({0})}), r.type());
    r.replace("Add", {r.add("Mul", {counts, r.in(2)}), r.in(0)});
}

ONNXLITE_LAZY void write_out_celu(NodeRewriter& r) {
    const std::string alpha = attribute_as_value(r, "alpha", 1);
    r.replace("Mul", {r.add("Elu", {r.add("Div", {r.in(), alpha})}), alpha});
}

ONNXLITE_LAZY void write_out_or_equal(NodeRewriter& r) {
    const bool is_greater = r.node.is("GreaterOrEqual");
    if (is_integer(r.type())) {
        return r.replace("Not", {r.add(is_greater ? "Less" : "Greater", {r.in(0), r.in(1)})});
    }
    r.replace("Or", {r.add(is_greater ? "Greater" : "Less", {r.in(0), r.in(1)}), r.add("Equal", {r.in(0), r.in(1)})});
}

ONNXLITE_LAZY void write_out_hard_swish(NodeRewriter& r) {
    r.replace("Mul", {r.in(), r.add("HardSigmoid", {r.in()}, {{"alpha", 1.0F / 6}, {"beta", 0.5F}})});
}

/// For each element of a matrix, how far right of the diagonal it lies.
ONNXLITE_LAZY std::string diagonal_offsets(NodeRewriter& r, const std::string& rows, const std::string& columns) {
    const std::string zero = r.number(0, DataType::Int64);
    const std::string one = r.number(1, DataType::Int64);
    const std::string row = r.add("Unsqueeze", {r.add("Range", {zero, rows, one}), r.ints({1})});
    return r.add("Sub", {r.add("Range", {zero, columns, one}), row});
}

ONNXLITE_LAZY void write_out_trilu(NodeRewriter& r) {
    const std::string rows = size_at_run_time(r, r.in(), r.from_front(-2));
    const std::string offsets = diagonal_offsets(r, rows, size_at_run_time(r, r.in(), r.from_front(-1)));
    const std::string k = r.has_input(1) ? r.in(1) : r.number(0, DataType::Int64);
    const std::string is_outside = r.add(r.node.integer("upper", 1) != 0 ? "Less" : "Greater", {offsets, k});
    if (r.type() == DataType::Bool) {
        return r.replace("And", {r.add("Not", {is_outside}), r.in()});
    }
    r.replace("Where", {is_outside, r.number_like(0, r.in()), r.in()});
}

ONNXLITE_LAZY void write_out_cast_like(NodeRewriter& r) {
    if (r.type(1) == DataType::Undefined) {
        return refuse_before(r, "a value whose type is not known", 15);
    }
    r.replace("Cast", {r.in()}, {{"to", r.type(1)}});
}

ONNXLITE_LAZY void write_out_mish(NodeRewriter& r) {
    r.replace("Mul", {r.in(), r.add("Tanh", {r.add("Softplus", {r.in()})})});
}

ONNXLITE_LAZY void write_out_gelu(NodeRewriter& r) {
    const std::string x = r.in();
    const auto with = [&](const char* op_type, const std::string& value, double number) {
        return r.add(op_type, {value, r.number_like(number, x)});
    };
    std::string curve;
    if (r.node.text("approximate") == "tanh") {
        const std::string cubic = r.add("Add", {x, with("Mul", with("Pow", x, 3), 0.044715)});
        curve = r.add("Tanh", {with("Mul", cubic, 0.7978845608028654)});  // The root of 2 / pi.
    } else {
        curve = r.add("Erf", {with("Div", x, 1.4142135623730951)});
    }
    r.replace_by(with("Mul", r.add("Mul", {x, with("Add", curve, 1)}), 0.5));
}

ONNXLITE_LAZY void write_out_swish(NodeRewriter& r) {
    const bool is_scaled = r.node.real("alpha", 1) != 1;
    const std::string scaled = is_scaled ? r.add("Mul", {r.in(), attribute_as_value(r, "alpha", 1)}) : r.in();
    r.replace("Mul", {r.in(), r.add("Sigmoid", {scaled})});
}

}  // namespace onnxlite::detail::opset_rules
