// Reads a whole file, for the programs in examples/.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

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
    const std::string bytes = read_file(path);
    try {
        return decode(bytes);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error("cannot read '" + path + "': " + error.what());
    }
}

}  // namespace media
