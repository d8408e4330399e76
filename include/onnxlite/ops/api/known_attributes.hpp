// Which attributes a node of a file may have. Ignoring any other would run another model than its author meant.
#pragma once

#include "onnxlite/core/nearest.hpp"
#include "onnxlite/ops/api/signature.hpp"

namespace onnxlite::detail {

/// The opsets that have an attribute. `last` is 0 if the newest still does.
struct OpsetRange {
    int first = 0;
    int last = 0;

    constexpr explicit OpsetRange(std::string_view text) {
        int* number = &first;
        for (const char letter : text) {
            if (letter == '-') {
                number = &last;
            } else {
                *number = *number * 10 + (letter - '0');
            }
        }
    }

    constexpr bool contains(int version) const { return version >= first && (last == 0 || version <= last); }
};

/// Each attribute of Constant spells its value in one way only, and ONNX Runtime takes all of them in any opset.
constexpr bool is_constant_schema(const Schema& schema) {
    return schema.name == "Constant" && schema.domain.empty();
}

/// An operator that is used before its first opset has the attributes of that one.
constexpr bool has_attribute_at(const Schema& schema, const SchemaItem& item, int version) {
    return item.opsets.empty() || OpsetRange(item.opsets).contains(version < schema.since ? schema.since : version) ||
           is_constant_schema(schema);
}

/// ONNX leaves names with two leading underscores to tools, and `consumed_inputs` was a hint about memory.
constexpr bool means_nothing(const Schema& schema, std::string_view attribute, int version) {
    return attribute.starts_with("__") || (attribute == "consumed_inputs" && schema.domain.empty() && version < 6);
}

/// One attribute of a node, held against the schema. As a part of an `Error`, it says why it is not known.
class AttributeLookup {
public:
    ONNXLITE_COLD constexpr AttributeLookup(const Schema& schema, std::string_view name, int version)
        : schema_(schema), name_(name), version_(version) {
        std::string_view text = schema.attributes;
        for (SchemaItem item; take_item(text, item);) {
            if (item.name == name) {
                is_known_ = has_attribute_at(schema, item, version);
                opsets_ = item.opsets;
            }
        }
    }

    constexpr bool is_known() const { return is_known_; }

    /// Constant is wholly its value, so ONNX Runtime lets anything stand beside that.
    constexpr bool is_refused() const {
        return !is_known_ && !means_nothing(schema_, name_, version_) && !is_constant_schema(schema_);
    }

    friend constexpr void describe(Error& error, const AttributeLookup& lookup) { lookup.explain(error); }

private:
    constexpr void for_each_name(const auto& visit) const {
        std::string_view text = schema_.attributes;
        for (SchemaItem item; take_item(text, item);) {
            if (has_attribute_at(schema_, item, version_)) {
                visit(item.name);
            }
        }
    }

    ONNXLITE_COLD constexpr void explain(Error& error) const {
        error.append("the operator has no attribute ");
        error.append(Quoted{name_});
        if (!opsets_.empty()) {
            const OpsetRange range(opsets_);
            error.append(" in opset ");
            error.append(version_);
            error.append(version_ < range.first ? "; it came with opset " : "; it ended with opset ");
            error.append(version_ < range.first ? range.first : range.last);
        }
        Suggestion suggestion(name_);
        for_each_name([&](std::string_view name) { suggestion.offer(name); });
        error.append(suggestion);
        if (opsets_.empty() && suggestion.nearest().empty()) {
            const char* separator = "; it has ";
            for_each_name([&](std::string_view name) {
                error.append(separator);
                error.append(name);
                separator = ", ";
            });
        }
    }

    const Schema& schema_;
    std::string_view name_;
    int version_;
    std::string_view opsets_;
    bool is_known_ = false;
};

}  // namespace onnxlite::detail
