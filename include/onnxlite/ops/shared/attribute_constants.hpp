// For `expand`: turns attributes into constant inputs, since `run` reads no attribute.
#pragma once

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/shared/choice.hpp"

namespace onnxlite::detail {

/// A list or a tensor as it is, and a single number or string as a scalar.
ONNXLITE_COLD constexpr ValueId constant_from_attribute(Rewriter& rewriter, const Attribute& attribute) {
    switch (attribute.type) {
        case AttributeType::Int:
            return rewriter.literal(DataType::Int64, {}, {static_cast<uint64_t>(attribute.i)});
        case AttributeType::Float:
            return rewriter.literal(DataType::Float, {}, {std::bit_cast<uint32_t>(attribute.f)});
        case AttributeType::String:
            return rewriter.texts({&attribute.s, 1}, {});
        case AttributeType::Ints:
            return rewriter.ints(attribute.ints);
        case AttributeType::Floats:
            return rewriter.reals({attribute.floats.data(), attribute.floats.size()});
        case AttributeType::Strings:
            return rewriter.texts({attribute.strings.data(), attribute.strings.size()}, {attribute.strings.size()});
        default:
            return attribute.tensor;
    }
}

/// The first of these attributes that has elements, or `none`. Exporters also write the unused ones, empty.
ONNXLITE_COLD constexpr ValueId first_attribute_constant(Rewriter& rewriter,
                                                         std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
        const Attribute* attribute = rewriter.attributes().find(name);
        const ValueId id = attribute != nullptr ? constant_from_attribute(rewriter, *attribute) : none;
        if (id != none && rewriter.info(id).count() != 0) {
            return id;
        }
    }
    return none;
}

/// The number of elements of a constant; 0 for `none`.
constexpr int64_t constant_length(const Rewriter& rewriter, ValueId id) {
    return id == none ? 0 : rewriter.info(id).count().value();
}

/// The position of a string attribute among its choices, the first being the default, or -1 after refusing the node.
ONNXLITE_COLD constexpr int attribute_choice(const NodeContext& context, const char* name,
                                             std::initializer_list<std::string_view> choices) {
    int choice = 0;
    return read_choice(context, name, choices, choice) ? choice : -1;
}

}  // namespace onnxlite::detail
