// Going down: deals with what an opset added and no rule has taken away, by the tables of history.hpp.
#pragma once

#include "onnxlite/toolkit/convert/history.hpp"
#include "onnxlite/toolkit/edit/node_rewriter.hpp"

namespace onnxlite::detail {

/// Values of text attributes that came later than the attribute.
inline constexpr history::NewAttribute new_choices[] = {
    {18, "reduction", "max", "ScatterElements ScatterND"},
    {18, "reduction", "min", "ScatterElements ScatterND"},
    {19, "coordinate_transformation_mode", "half_pixel_symmetric", "Resize"},
    {19, "mode", "wrap", "Pad"},
    {29, "reduction", "mean", "ScatterElements ScatterND"},
};

/// 0 for an operator that ONNX lacks.
ONNXLITE_LAZY int first_opset_of(std::string_view op_type) {
    for (const history::NewOperators& added : history::new_operators) {
        if (is_listed(added.operators, op_type)) {
            return added.version;
        }
    }
    return 0;
}

ONNXLITE_LAZY void refuse_before(NodeRewriter& r, std::string_view what, int version) {
    r.refuse(std::string(what) + " needs opset " + std::to_string(version));
}

/// An attribute can go if it has its default value.
ONNXLITE_LAZY void drop_new_attributes(NodeRewriter& r, int version) {
    for (const history::NewAttribute& added : history::new_attributes) {
        const edit::Attribute* attribute = added.version == version ? r.node.attribute(added.name) : nullptr;
        if (attribute == nullptr || !is_listed(added.operators, r.node.op_type)) {
            continue;
        }
        const std::string value = attribute->type == AttributeType::Int ? std::to_string(attribute->i) : attribute->s;
        if (value.empty() || value != added.fallback) {
            refuse_before(r, "the attribute " + attribute->name + (value.empty() ? "" : " = ") + value, version);
        }
        r.node.unset(added.name);
    }
    for (const history::NewAttribute& choice : new_choices) {
        if (choice.version == version && r.node.text(choice.name) == choice.fallback &&
            is_listed(choice.operators, r.node.op_type)) {
            refuse_before(r, std::string(choice.name) + " = " + std::string(choice.fallback), version);
        }
    }
}

ONNXLITE_LAZY void drop_new_operands(NodeRewriter& r, int version) {
    for (const history::NewOperands& added : history::new_operands) {
        if (added.version != version || !is_listed(added.operators, r.node.op_type)) {
            continue;
        }
        for (; r.node.inputs.size() > added.inputs_before; r.node.inputs.pop_back()) {
            if (!r.node.inputs.back().empty()) {
                refuse_before(r, "input " + std::to_string(r.node.inputs.size() - 1), version);
            }
        }
        for (; r.node.outputs.size() > added.outputs_before; r.node.outputs.pop_back()) {
            if (r.is_read(r.node.outputs.size() - 1)) {
                refuse_before(r, "output " + std::to_string(r.node.outputs.size() - 1), version);
            }
        }
    }
}

/// The type of an operand that the opset before `version` does not admit, or `Undefined`.
ONNXLITE_LAZY DataType find_new_type(const NodeRewriter& r, int version) {
    const std::string& op_type = r.node.op_type;
    for (const history::NewTypes& added : history::new_types) {
        if (added.version != version || added.operators.find(op_type) == std::string_view::npos) {
            continue;
        }
        for (const std::vector<std::string>* names : {&r.node.inputs, &r.node.outputs}) {
            for (size_t index = 0; index < names->size(); ++index) {
                const DataType type = r.info((*names)[index]).type;
                const char mark = names == &r.node.inputs ? ':' : '>';
                if (added.types.contains(type) &&
                    (is_listed(added.operators, op_type) ||
                     is_listed(added.operators, op_type + mark + std::to_string(index)))) {
                    return type;
                }
            }
        }
    }
    return DataType::Undefined;
}

/// A type in which the operator gives the same results, or `Undefined`.
ONNXLITE_LAZY DataType exact_wider_type(std::string_view op_type, DataType type) {
    if (type == DataType::Float16 || type == DataType::BFloat16) {
        // In these, an attribute or a subgraph names the type.
        constexpr std::string_view bound =
            "Bernoulli Cast CastLike Constant ConstantOfShape EyeLike If Loop Optional OptionalGetElement "
            "OptionalHasElement RandomNormal RandomNormalLike RandomUniform RandomUniformLike Scan SplitToSequence";
        return is_listed(bound, op_type) ? DataType::Undefined : DataType::Float;
    }
    const bool is_narrow =
        type == DataType::Bool || (is_integer(type) && facts_of(type).stored_bits >= 8 && element_size(type) <= 2);
    if (is_narrow && is_listed("Add Div Equal Mul Sub", op_type)) {
        return DataType::Int32;
    }
    constexpr std::string_view selecting =
        "Clip Flatten Greater Less Max MaxPool Min Pad ReduceMax ReduceMin Relu TopK";
    return is_narrow && is_listed(selecting, op_type) ? DataType::Float : DataType::Undefined;
}

ONNXLITE_LAZY void avoid_new_types(NodeRewriter& r, int version) {
    for (DataType type = find_new_type(r, version); type != DataType::Undefined; type = find_new_type(r, version)) {
        const DataType wide = exact_wider_type(r.node.op_type, type);
        if (wide == DataType::Undefined) {
            return refuse_before(r, "the type " + std::string(name_of(type)), version);
        }
        r.compute_in(wide, type);
    }
}

}  // namespace onnxlite::detail
