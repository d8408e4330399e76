// A folder for one test's files, removed with all it holds.
#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <string_view>

class TemporaryFolder {
public:
    TemporaryFolder() {
        do {
            path_ = std::filesystem::temp_directory_path() / ("onnxlite-" + std::to_string(std::random_device()()));
        } while (!std::filesystem::create_directory(path_));
    }

    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    std::string path(std::string_view name = {}) const { return (path_ / name).string(); }

    /// Makes the folders that `name` needs, and returns the file's path.
    std::string write(std::string_view name, std::string_view bytes) const {
        std::filesystem::create_directories((path_ / name).parent_path());
        std::ofstream(path_ / name, std::ios::binary) << bytes;
        return path(name);
    }

    std::string read(std::string_view name) const {
        std::ifstream file(path_ / name, std::ios::binary);
        return {std::istreambuf_iterator<char>(file), {}};
    }

    /// How many entries the folder `name` holds.
    std::ptrdiff_t count(std::string_view name = {}) const {
        return std::distance(std::filesystem::directory_iterator(path_ / name), {});
    }

private:
    std::filesystem::path path_;
};
