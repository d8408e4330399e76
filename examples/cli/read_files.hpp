// The files that a command reads, which it must not write over.
#pragma once

#include <onnxlite/toolkit.hpp>

#include <string>
#include <vector>

#include "arguments.hpp"
#include "running.hpp"

namespace cli {

class ReadFiles {
public:
    /// The inputs and labels that the options name.
    explicit ReadFiles(const Arguments& arguments) {
        for (const std::string& text : arguments.all("--input")) {
            // The path may follow a name, and both may hold '='.
            paths_.push_back(path_of(text));
            for (size_t equals = text.find('='); equals != std::string::npos; equals = text.find('=', equals + 1)) {
                paths_.push_back(path_of(text.substr(equals + 1)));
            }
        }
        for (const std::string& path : arguments.all("--labels")) {
            paths_.push_back(path_of(path));
        }
        std::error_code ignored;
        for (const std::string& folder : arguments.all("--data-set")) {
            add_inputs(fs::directory_iterator(path_of(folder), ignored), false);
        }
        for (const std::string& folder : arguments.all("--calibration")) {
            add_inputs(fs::recursive_directory_iterator(path_of(folder), ignored), true);
        }
    }

    /// Those, the model and its data.
    ReadFiles(const Arguments& arguments, const ol::Model& model) : ReadFiles(arguments) {
        paths_.push_back(path_of(model.path()));
        for (const std::string& path : model.data_paths()) {
            paths_.push_back(path_of(path));
        }
    }

    /// Throws if `path` is one of them, under whichever name.
    void refuse(const std::string& path) const {
        for (const fs::path& read : paths_) {
            if (std::error_code ignored; fs::equivalent(path_of(path), read, ignored)) {
                throw Failure("cannot write '" + path + "': this command reads that file");
            }
        }
    }

private:
    void add_inputs(auto&& entries, bool takes_arrays) {
        for (const fs::directory_entry& entry : entries) {
            const fs::path& path = entry.path();
            const bool is_numbered = path.extension() == ".pb" && path.filename().u8string().starts_with(u8"input_");
            if (is_numbered || (takes_arrays && path.extension() == ".npy")) {
                paths_.push_back(path);
            }
        }
    }

    std::vector<fs::path> paths_;
};

}  // namespace cli
