// Reads a string attribute that names one of a few modes.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// `names` is in the order of the enumeration. An absent attribute leaves `mode` as it is.
template <class Mode>
ONNXLITE_COLD constexpr bool read_choice(const NodeContext& context, const char* attribute,
                                         std::initializer_list<std::string_view> names, Mode& mode) {
    const Attribute* given = context.attributes().find(attribute);
    if (given == nullptr) {
        return true;
    }
    for (const std::string_view& name : names) {
        if (same_text(name, given->s)) {
            mode = static_cast<Mode>(&name - names.begin());
            return true;
        }
    }
    return context.invalid(attribute, " cannot be ", Quoted{given->s});
}

}  // namespace onnxlite::detail
