// The text of each token, from the vocab.json of GPT-2: one JSON object that gives each token its id.
#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <map>
#include <vector>

#include "../media/files.hpp"

namespace vocabulary {

/// The file spells every byte as a visible character: most as themselves, and the others, in order, from U+0100 on.
inline std::map<char32_t, char> bytes_by_character() {
    std::map<char32_t, char> bytes;
    char32_t next = 0x100;
    for (char32_t byte = 0; byte < 256; ++byte) {
        const bool is_visible = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte != 0xad);
        bytes[is_visible ? byte : next++] = static_cast<char>(byte);
    }
    return bytes;
}

inline std::map<int64_t, std::string> decode(const std::string& file) try {
    const std::map<char32_t, char> bytes = bytes_by_character();
    std::map<int64_t, std::string> tokens;
    for (const auto& [spelling, id] : nlohmann::json::parse(file).get<std::map<std::string, int64_t>>()) {
        std::string& text = tokens[id];
        // A path is the one thing in C++20 that converts between encodings.
        for (const char32_t character :
             std::filesystem::path(std::u8string(spelling.begin(), spelling.end())).u32string()) {
            if (!bytes.contains(character)) {
                throw std::runtime_error("token " + std::to_string(id) + " is not spelled as GPT-2 does");
            }
            text += bytes.at(character);
        }
    }
    return tokens;
} catch (const nlohmann::json::exception& error) {
    throw std::runtime_error(std::string("it is not a vocab.json: ") + error.what());
}

}  // namespace vocabulary
