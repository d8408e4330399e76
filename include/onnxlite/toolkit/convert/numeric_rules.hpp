// Rules for the operators that compute: arithmetic, Softmax, normalisation, recurrent layers and quantisation.
#pragma once

#include "onnxlite/toolkit/convert/shape_rules.hpp"

namespace onnxlite::detail::opset_rules {

/// The mask had the type of the data, and became bool.
ONNXLITE_LAZY void dropout_mask_10(NodeRewriter& r) {
    const bool goes_up = r.target >= 10;
    if (!r.is_read(1)) {
        r.node.outputs.resize(1);
    } else if (r.type() == DataType::Undefined) {
        r.refuse("the type of its input is not known");
    } else {
        r.add_after(1, "Cast", {}, {{"to", goes_up ? r.type() : DataType::Bool}}, goes_up ? DataType::Bool : r.type());
    }
}

/// Outside training, neither the ratio nor the seed has any effect.
ONNXLITE_LAZY void dropout_down_12(NodeRewriter& r) {
    if (r.has_input(2) && r.elements(2) != Int64s{0}) {
        return refuse_before(r, "training", 12);
    }
    r.node.inputs.resize(r.constant(1) ? 2 : 1);
    r.node.unset("seed");
    if (r.is_read(1)) {  // Older versions do not say what the mask is outside training.
        r.add_as(r.node.output(1), "Expand", {r.number(1, DataType::Bool), r.add("Shape", {r.in()})});
        r.node.outputs.resize(1);
    }
}

ONNXLITE_LAZY void gemm_down_11(NodeRewriter& r) {
    if (!r.has_input(2)) {
        r.set_input(2, r.number_like(0, r.in()));
    }
}

/// Neither is less than the other, and neither is NaN.
ONNXLITE_LAZY void equal_down_11(NodeRewriter& r) {
    if (is_real(r.type())) {
        const std::string ordered =
            r.add("Or", {r.add("Less", {r.in(0), r.in(1)}), r.add("Greater", {r.in(0), r.in(1)})});
        const std::string undefined = r.add("Or", {r.add("IsNaN", {r.in(0)}), r.add("IsNaN", {r.in(1)})});
        r.replace("Not", {r.add("Or", {ordered, undefined})});
    }
}

ONNXLITE_LAZY void write_out_clip(NodeRewriter& r) {
    const std::string raised = r.has_input(1) ? r.add("Max", {r.in(), r.in(1)}) : r.in();
    r.replace_by(r.has_input(2) ? r.add("Min", {raised, r.in(2)}) : raised);
}

/// Attributes hold only constant floats.
ONNXLITE_LAZY void clip_down_11(NodeRewriter& r) {
    for (const size_t index : {1U, 2U}) {
        const std::vector<double> bound = r.elements<double>(index).value_or(std::vector<double>());
        if (r.has_input(index) &&
            (bound.size() != 1 || static_cast<double>(static_cast<float>(bound[0])) != bound[0])) {
            return write_out_clip(r);
        }
    }
}

ONNXLITE_LAZY bool is_wide_integer(DataType type) {
    return is_integer(type) && element_size(type) >= 4;
}

ONNXLITE_LAZY void integer_extremes_down_12(NodeRewriter& r) {
    if (!is_wide_integer(r.type())) {
        return;
    }
    if (r.node.is("Clip")) {
        return write_out_clip(r);
    }
    std::string best = r.in();
    for (size_t index = 1; index < r.node.inputs.size(); ++index) {
        best = r.add("Where", {r.add(r.node.is("Max") ? "Greater" : "Less", {best, r.in(index)}), best, r.in(index)});
    }
    r.replace_by(best);
}

ONNXLITE_LAZY void integer_relu_down_14(NodeRewriter& r) {
    if (is_wide_integer(r.type())) {
        r.replace("Max", {r.in(), r.number(0, r.type())});
    }
}

ONNXLITE_LAZY void pow_down_12(NodeRewriter& r) {
    if (is_real(r.type()) && r.type(1) != DataType::Undefined) {
        r.set_input(1, r.cast(r.in(1), r.type()));
    }
}

ONNXLITE_LAZY void erf_up_13(NodeRewriter& r) {
    if (is_integer(r.type())) {
        r.compute_in(DataType::Float, r.type());
    }
}

/// Whether all axes after `axis` have the size 1, so that the old and the new meaning of Softmax agree.
ONNXLITE_LAZY bool is_last_long_axis(const NodeRewriter& r, int64_t axis) {
    const Int64s later = counting(r.from_front(axis) + 1, r.rank());
    return axis == -1 || (r.rank() >= 0 && std::ranges::all_of(later, [&](int64_t i) { return r.size(0, i) == 1; }));
}

/// It used to work on all axes from `axis` on, as one.
ONNXLITE_LAZY void softmax_up_13(NodeRewriter& r) {
    const int64_t axis = r.node.integer("axis", 1);
    if (is_last_long_axis(r, axis)) {
        return set_default(r, {"axis", axis});
    }
    r.add_after(0, "Reshape", {r.add("Shape", {r.in()})});
    r.set_input(0, r.add("Flatten", {r.in()}, {{"axis", axis}}));
    r.node.set({"axis", 1});
}

ONNXLITE_LAZY void softmax_down_13(NodeRewriter& r) {
    const int64_t axis = r.from_front(r.node.integer("axis", -1));
    if (is_last_long_axis(r, axis)) {
        return r.node.set({"axis", axis});
    }
    if (axis < 0 || axis >= r.rank()) {
        return refuse_before(r, "an inner axis of a value whose rank is not known", 13);
    }
    Int64s order = counting(0, r.rank());
    std::swap(order[static_cast<size_t>(axis)], order.back());
    r.node.set({"axis", r.rank() - 1});
    r.set_input(0, r.add("Transpose", {r.in()}, {{"perm", order}}));
    r.add_after(0, "Transpose", {}, {{"perm", order}});
}

/// The outputs used to say whether it trains.
ONNXLITE_LAZY void batch_normalization_up_14(NodeRewriter& r) {
    if (r.is_read(3) || r.is_read(4)) {
        return r.refuse("its outputs saved_mean and saved_var ended with opset 13");
    }
    const bool trains = std::ranges::count(r.node.outputs, std::string()) + 1 < std::ssize(r.node.outputs);
    r.node.outputs.resize(trains ? 3 : 1);
    if (trains) {
        r.node.set({"training_mode", 1});
    }
}

/// All operands had one type until opset 14, and three groups had one each in 15.
ONNXLITE_LAZY void batch_normalization_down_15(NodeRewriter& r) {
    const bool has_doubles =
        r.type(0) == DataType::Double || r.type(1) == DataType::Double || r.type(3) == DataType::Double;
    const DataType common = has_doubles ? DataType::Double : DataType::Float;
    if (r.type(0) == r.type(1) && r.type(0) == r.type(3)) {
        return;
    }
    for (const size_t index : {0U, 1U, 3U}) {
        if (r.type(index) != common && r.type(index) != DataType::Undefined) {
            r.compute_in(common, r.type(index));
        }
    }
}

ONNXLITE_LAZY void recurrent_layout_down_14(NodeRewriter& r) {
    if (r.node.integer("layout") == 0) {
        return;
    }
    for (const size_t index : {0U, 5U, 6U}) {
        if (r.has_input(index)) {
            r.set_input(index, r.add("Transpose", {r.in(index)}, {{"perm", {1, 0, 2}}}));
        }
    }
    r.add_after(0, "Transpose", {}, {{"perm", {2, 0, 1, 3}}});
    r.add_after(1, "Transpose", {}, {{"perm", {1, 0, 2}}});
    r.add_after(2, "Transpose", {}, {{"perm", {1, 0, 2}}});
    r.node.unset("layout");
}

/// These matter only for types that came with them, and those are refused.
ONNXLITE_LAZY void drop_attributes_of_new_types(NodeRewriter& r) {
    r.node.unset("round_mode");
    r.node.unset("stash_type");
    if (r.target < 19) {
        r.node.unset("saturate");
    }
}

/// One scale for each position along an axis is written out in floats.
ONNXLITE_LAZY void quantization_down_13(NodeRewriter& r) {
    if (r.rank(1) == 0 || known_count(r.info(r.in(1))) == 1) {
        return r.node.unset("axis");
    }
    const int64_t axis = r.node.integer("axis", 1);
    const std::string scale = aligned_with_axis(r, 1, axis);
    const std::string zero =
        r.has_input(2) ? r.cast(aligned_with_axis(r, 2, axis), DataType::Float) : r.number(0, DataType::Float);
    const std::string x = r.cast(r.in(), DataType::Float);
    if (r.node.is("DequantizeLinear")) {
        return r.replace("Mul", {r.add("Sub", {x, zero}), scale});
    }
    const DataType code = r.has_input(2) ? r.type(2) : DataType::UInt8;
    const std::string steps = r.add("Add", {r.add("Round", {r.add("Div", {x, scale})}), zero});
    r.replace("QuantizeLinear", {steps, r.number(1, DataType::Float), r.number(0, code)});
}

/// From opset 19 to 22, the data has the type of the scale.
ONNXLITE_LAZY void quantize_in_type_of_scale(NodeRewriter& r) {
    const auto precision = static_cast<DataType>(r.node.integer("precision"));
    const DataType type = precision != DataType::Undefined ? precision : r.type(1);
    if (type != DataType::Undefined && r.type() != DataType::Undefined) {
        r.set_input(0, r.cast(r.in(0), type));
        r.set_input(1, r.cast(r.in(1), type));
        r.node.unset("precision");
    }
}

/// The zero point used to give the output's type.
ONNXLITE_LAZY void quantize_down_21(NodeRewriter& r) {
    const DataType type = r.info(r.node.output()).type;
    const TensorInfo& scale = r.info(r.in(1));
    if (!r.has_input(2) && type == DataType::Int8 && known_rank(scale) <= 1 && known_count(scale) >= 0) {
        r.set_input(2, r.store(filled_tensor(type, scale.dims.empty() ? Shape() : Shape{known_count(scale)}, 0)));
    }
    if (r.has_input(2) || type == DataType::UInt8) {
        r.node.unset("output_dtype");
    }
}

/// The scale used to give the output's type.
ONNXLITE_LAZY void dequantize_down_23(NodeRewriter& r) {
    if (const auto type = static_cast<DataType>(r.node.integer("output_dtype")); type != DataType::Undefined) {
        r.set_input(1, r.cast(r.in(1), type));
        r.node.unset("output_dtype");
    }
}

}  // namespace onnxlite::detail::opset_rules
