// Attributes that became inputs.
#pragma once

#include "onnxlite/toolkit/edit/node_rewriter.hpp"

namespace onnxlite::detail {

struct MovedAttribute {
    enum class Form : uint8_t {
        Ints,
        OptionalInts,  ///< An empty list means the same as none.
        Int,
        IntInList,
        Floats,
        Float,
        Element,  ///< A float as an attribute; as an input, a scalar of the first input's type.
    };

    int version;
    std::string_view operators;
    std::string_view name;
    size_t input;
    Form form;
};

inline constexpr std::string_view reductions_with_late_axes =
    "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSumSquare";

inline constexpr MovedAttribute moved_attributes[] = {
    {5, "Reshape", "shape", 1, MovedAttribute::Form::Ints},
    {9, "Upsample", "scales", 1, MovedAttribute::Form::Floats},
    {10, "Slice", "starts", 1, MovedAttribute::Form::Ints},
    {10, "Slice", "ends", 2, MovedAttribute::Form::Ints},
    {10, "Slice", "axes", 3, MovedAttribute::Form::OptionalInts},
    {10, "TopK", "k", 1, MovedAttribute::Form::IntInList},
    {11, "Clip", "min", 1, MovedAttribute::Form::Element},
    {11, "Clip", "max", 2, MovedAttribute::Form::Element},
    {11, "Pad", "pads", 1, MovedAttribute::Form::Ints},
    {11, "Pad", "value", 2, MovedAttribute::Form::Element},
    {12, "Dropout", "ratio", 1, MovedAttribute::Form::Float},
    {13, "ReduceSum Squeeze", "axes", 1, MovedAttribute::Form::OptionalInts},
    {13, "Split", "split", 1, MovedAttribute::Form::OptionalInts},
    {13, "Unsqueeze", "axes", 1, MovedAttribute::Form::Ints},
    {18, reductions_with_late_axes, "axes", 1, MovedAttribute::Form::OptionalInts},
    {20, "DFT", "axis", 2, MovedAttribute::Form::Int},
};

ONNXLITE_LAZY std::string input_for_attribute(NodeRewriter& r, const edit::Attribute& attribute,
                                              MovedAttribute::Form form) {
    using enum MovedAttribute::Form;
    switch (form) {
        case OptionalInts:
            return attribute.ints.empty() ? "" : r.ints(attribute.ints);
        case Int:
            return r.number(static_cast<double>(attribute.i), DataType::Int64);
        case IntInList:
            return r.ints({attribute.i});
        case Floats:
            return r.reals(attribute.floats);
        case Float:
            return r.number(static_cast<double>(attribute.f), DataType::Float);
        case Element:
            return r.number_like(static_cast<double>(attribute.f), r.in());
        default:
            return r.ints(attribute.ints);
    }
}

ONNXLITE_LAZY void move_attribute_to_input(NodeRewriter& r, const MovedAttribute& moved) {
    if (const edit::Attribute* attribute = r.node.attribute(moved.name)) {
        r.set_input(moved.input, input_for_attribute(r, *attribute, moved.form));
        r.node.unset(moved.name);
    }
}

ONNXLITE_LAZY void move_input_to_attribute(NodeRewriter& r, const MovedAttribute& moved) {
    using enum MovedAttribute::Form;
    if (!r.has_input(moved.input)) {
        return;
    }
    const std::string name(moved.name);
    const bool is_real_valued = moved.form == Floats || moved.form == Float || moved.form == Element;
    const bool is_list = moved.form == Ints || moved.form == OptionalInts || moved.form == Floats;
    const std::optional<std::vector<float>> reals = r.elements<float>(moved.input);
    if (!reals || (!is_list && reals->size() != 1)) {
        return r.refuse("its input " + name + " must be a constant before opset " + std::to_string(moved.version));
    }
    if (is_real_valued) {
        r.node.set(is_list ? edit::Attribute(name, *reals) : edit::Attribute(name, reals->front()));
    } else if (!reals->empty() || moved.form != OptionalInts) {
        const Int64s ints = *r.elements(moved.input);
        r.node.set(is_list ? edit::Attribute(name, ints) : edit::Attribute(name, ints.front()));
    }
    r.set_input(moved.input, "");
}

}  // namespace onnxlite::detail
