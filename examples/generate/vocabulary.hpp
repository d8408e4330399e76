// The text of each token, from the vocab.json of GPT-2: one JSON object that gives each token its id.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "../media/files.hpp"

namespace vocabulary {

/// The file spells every byte as a visible character: most as themselves, and the others, in order, from U+0100 on.
inline std::map<uint32_t, char> bytes_by_character() {
    std::map<uint32_t, char> bytes;
    uint32_t next = 0x100;
    for (uint32_t byte = 0; byte < 256; ++byte) {
        const bool is_visible = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte != 0xad);
        bytes[is_visible ? byte : next++] = static_cast<char>(byte);
    }
    return bytes;
}

/// Takes one character of a JSON string. None here needs more than two bytes of UTF-8.
inline uint32_t take_character(std::istream& json) {
    const auto first = static_cast<uint32_t>(json.get());
    if (first == '\\' && json.peek() == 'u') {
        char digits[5] = {};
        json.ignore().read(digits, 4);
        return static_cast<uint32_t>(std::strtoul(digits, nullptr, 16));
    }
    if (first == '\\') {
        return static_cast<uint32_t>(json.get());
    }
    return first < 0x80 ? first : (first & 0x1f) << 6 | (static_cast<uint32_t>(json.get()) & 0x3f);
}

inline std::map<int64_t, std::string> decode(const std::string& file) {
    const std::map<uint32_t, char> bytes = bytes_by_character();
    std::map<int64_t, std::string> tokens;
    std::istringstream json(file);
    char mark = 0;
    while (json >> mark && (mark == '{' || mark == ',') && json >> mark && mark == '"') {
        std::string text;
        while (json && json.peek() != '"') {
            const auto byte = bytes.find(take_character(json));
            if (byte == bytes.end()) {
                throw std::runtime_error("token " + std::to_string(tokens.size()) + " is not spelled as GPT-2 does");
            }
            text += byte->second;
        }
        int64_t id = 0;
        json.ignore() >> mark >> id;
        tokens[id] = text;
    }
    if (!json || mark != '}') {
        throw std::runtime_error("it is not a vocab.json");
    }
    return tokens;
}

}  // namespace vocabulary
