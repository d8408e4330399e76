// Constant: becomes a constant of the graph, like an initializer.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail::builtin {

struct Constant {
    static constexpr Schema schema{
        .name = "Constant",
        .outputs = "output:T",
        .attributes =
            "value:tensor sparse_value:sparse_tensor@11- value_float:float@12- value_floats:floats@12- "
            "value_int:int@12- value_ints:ints@12- value_string:string@12- value_strings:strings@12-",
        .types = {types::tensors},
        .family = OpFamily::Movement,
    };

    /// So that a subgraph can be inferred before it is lowered.
    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output() = context.tensor_attribute("value");
        return true;
    }

    static constexpr bool expand(Rewriter& rewriter) {
        const ValueId value = value_of(rewriter);
        return value != none ? rewriter.replace(rewriter.out(), value) : rewriter.invalid("it has no value attribute");
    }

private:
    ONNXLITE_COLD static constexpr ValueId value_of(Rewriter& rewriter) {
        for (const Attribute& attribute : rewriter.attributes()) {
            const std::string_view name = attribute.name;
            if (name == "value" || name == "sparse_value") {
                return attribute.tensor;
            }
            if (name == "value_float") {
                return rewriter.literal(DataType::Float, {}, {std::bit_cast<uint32_t>(attribute.f)});
            }
            if (name == "value_int") {
                return rewriter.literal(DataType::Int64, {}, {static_cast<uint64_t>(attribute.i)});
            }
            if (name == "value_floats") {
                return rewriter.reals(rewriter.attributes().reals(name));
            }
            if (name == "value_ints") {
                return rewriter.ints(attribute.ints);
            }
            if (name == "value_string") {
                return rewriter.texts({&attribute.s, 1}, {});
            }
            if (name == "value_strings") {
                return rewriter.texts(rewriter.attributes().texts(name), {attribute.strings.size()});
            }
        }
        return none;
    }
};

}  // namespace onnxlite::detail::builtin
