// Reads a whole file, as bytes or as lines of text, for the programs in examples/.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace media {

inline std::string read_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file || std::filesystem::is_directory(path)) {
        throw std::runtime_error("cannot open '" + path + "'");
    }
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return std::move(bytes).str();
}

/// Gives the file's bytes to `decode`, and adds the path to what that throws.
template <class Decode>
auto decode_file(const std::string& path, Decode decode) {
    std::string bytes = read_file(path);
    try {
        return decode(std::move(bytes));
    } catch (const std::runtime_error& error) {
        throw std::runtime_error("cannot read '" + path + "': " + error.what());
    }
}

/// UTF-8 as it is, or made of UTF-16 with a byte order mark, which PowerShell's `>` writes.
inline std::string decode_text(std::string bytes) {
    if (const bool big_endian = bytes.starts_with("\xfe\xff"); big_endian || bytes.starts_with("\xff\xfe")) {
        std::u16string units;
        for (size_t at = 2; at + 1 < bytes.size(); at += 2) {
            const auto byte = [&](bool second) { return static_cast<unsigned char>(bytes[at + (second ? 1 : 0)]); };
            units += static_cast<char16_t>(byte(!big_endian) << 8 | byte(big_endian));
        }
        const std::u8string text = std::filesystem::path(units).u8string();  // C++20 has no other conversion.
        bytes = std::string(text.begin(), text.end());
    }
    if (bytes.find('\0') != std::string::npos) {
        throw std::runtime_error("it is not text in a known encoding; save it as UTF-8");
    }
    // DOS marks the end of a file with Ctrl-Z.
    return bytes.erase(bytes.find_last_not_of('\x1a') + 1).substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

inline std::string_view trimmed(std::string_view text) {
    text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
    return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// Without the spaces around each line, and without the blank lines at the end.
inline std::vector<std::string> read_lines(const std::string& path) {
    const std::string whole = decode_file(path, decode_text);
    std::vector<std::string> lines;
    for (std::string_view text = trimmed(whole); !text.empty();) {
        const size_t end = std::min(text.find_first_of("\r\n"), text.size());
        lines.emplace_back(trimmed(text.substr(0, end)));
        text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    }
    return lines;
}

}  // namespace media
