// The operand and attribute lists of a schema, parsed by the compiler.
#pragma once

#include "onnxlite/ops/api/schema.hpp"

namespace onnxlite::detail {

/// One `name:type` of a schema's text.
struct SchemaItem {
    std::string_view name;
    std::string_view type;
    char mark = ' ';
    std::string_view opsets = {};  ///< Of an attribute, as in `2-10`; empty for all.
};

/// Removes the first item from `text`; false if there is none.
constexpr bool take_item(std::string_view& text, SchemaItem& item) {
    const char* at = text.data();
    const char* const end = at + text.size();
    while (at != end && *at == ' ') {
        ++at;
    }
    const char* const start = at;
    const char* colon = at;
    for (; at != end && *at != ' ' && *at != '@'; ++at) {
        colon = *at == ':' ? at : colon;
    }
    if (at == start) {
        return false;
    }
    item.mark = at[-1] == '?' || at[-1] == '*' || at[-1] == '!' ? at[-1] : ' ';
    item.name = {start, static_cast<size_t>(colon - start)};
    item.type = {colon + 1, static_cast<size_t>(at - colon - (item.mark == ' ' ? 1 : 2))};
    const char* const opsets = at != end && *at == '@' ? ++at : at;
    while (at != end && *at != ' ') {
        ++at;
    }
    item.opsets = {opsets, static_cast<size_t>(at - opsets)};
    text = {at, static_cast<size_t>(end - at)};
    return true;
}

struct Formal {
    enum class Kind : uint8_t { Variable, Fixed, Index, Tensor, Any };

    Kind kind = Kind::Any;
    uint8_t variable = 0;
    DataType fixed = DataType::Undefined;
    bool is_optional = false;

    /// It has the type `T`, which picks the kernel.
    constexpr bool is_main() const { return kind == Kind::Variable && variable == 0; }

    constexpr TypeSet allowed(const Schema& schema) const {
        switch (kind) {
            case Kind::Variable:
                return schema.types[variable];
            case Kind::Fixed:
                return fixed;
            case Kind::Index:
                return types::indices;
            case Kind::Tensor:
                return types::tensors;
            default:
                return types::any;
        }
    }
};

/// Not constexpr, so that a schema with a misspelt type does not compile.
inline void schema_names_an_unknown_type() {}

ONNXLITE_COLD constexpr Formal parse_formal(const SchemaItem& item) {
    Formal formal{.is_optional = item.mark == '?' || item.mark == '*'};
    if (item.type.size() == 1 && item.type[0] >= 'T' && item.type[0] <= 'W') {
        formal.kind = Formal::Kind::Variable;
        formal.variable = static_cast<uint8_t>(item.type[0] - 'T');
    } else if (item.type == "index" || item.type == "tensor") {
        formal.kind = item.type == "index" ? Formal::Kind::Index : Formal::Kind::Tensor;
    } else if (item.type != "any") {
        formal.kind = Formal::Kind::Fixed;
        for (int number = 1; name_of(formal.fixed) != item.type; ++number) {
            if (number > static_cast<int>(DataType::Map)) {
                schema_names_an_unknown_type();
            }
            formal.fixed = static_cast<DataType>(number);
        }
    }
    return formal;
}

class Formals {
public:
    ONNXLITE_COLD constexpr explicit Formals(std::string_view text) {
        for (SchemaItem item; take_item(text, item);) {
            items_[size_++] = parse_formal(item);
            repeats_ = item.mark == '*';
        }
    }

    constexpr int size() const { return size_; }

    /// The last one may stand any number of times.
    constexpr bool repeats() const { return repeats_; }

    constexpr const Formal& operator[](int index) const { return items_[index < size_ ? index : size_ - 1]; }

private:
    Formal items_[21] = {};  ///< QMoE has the most.
    uint8_t size_ = 0;
    bool repeats_ = false;
};

ONNXLITE_COLD constexpr std::string_view formal_name(std::string_view text, int index) {
    SchemaItem item;
    while (index-- >= 0 && take_item(text, item)) {
    }
    return item.name;
}

}  // namespace onnxlite::detail
