// JSON as the commands read and write it.
#pragma once

#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

namespace cli {

/// Keeps an object's keys in the order in which they were added.
using Json = nlohmann::ordered_json;

/// A count that is held as a double, written without ".0".
inline Json json_count(double count) {
    return std::abs(count) < 0x1p63 && count == std::floor(count) ? Json(static_cast<int64_t>(count)) : Json(count);
}

inline Json text_or_null(std::string_view text) {
    return text.empty() ? Json() : Json(text);
}

/// One line of printable ASCII, which is safe in a terminal and in a script element whatever a model's text holds.
/// A byte that is not UTF-8 becomes U+FFFD.
inline std::string json_line(const Json& json) {
    std::string line;
    for (const char character : json.dump(0, ' ', true, Json::error_handler_t::replace)) {
        if (character == '<') {
            line += "\\u003c";
        } else if (character != '\n') {
            line += character;
        } else if (line.ends_with(',')) {
            line += ' ';
        }
    }
    return line;
}

}  // namespace cli
