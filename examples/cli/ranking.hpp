// Lists the classes with the highest scores, for --top and --labels.
#pragma once

#include <onnxlite/toolkit.hpp>

#include <optional>
#include <string>
#include <vector>

#include "arguments.hpp"

namespace cli {

class Ranking {
public:
    /// Reads the labels, so that a fault in them shows before a long run.
    explicit Ranking(const Arguments& arguments);

    /// Throws if there are labels and no output has as many classes: a list that is off by one looks plausible.
    void check(const onnxlite::Outputs& outputs) const;

    /// Prints nothing unless it was asked for and `output` can be scores.
    void print(const onnxlite::TensorView& output) const;

private:
    std::optional<int> class_axis(const onnxlite::TensorView& output) const;
    bool has_labels_for(int64_t classes) const;

    size_t count_ = 0;
    std::optional<std::string> labels_path_;
    std::vector<std::string> labels_;
};

}  // namespace cli
