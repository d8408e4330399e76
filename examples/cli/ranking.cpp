// Lists the classes with the highest scores, for --top and --labels.
#include "ranking.hpp"

#include "../media/best_classes.hpp"
#include "../media/files.hpp"
#include "text.hpp"

namespace cli {
namespace {

bool can_be_scores(ol::DataType type) {
    using enum ol::DataType;
    const std::array integers{UInt8, Int8, UInt16, Int16, UInt32, Int32, UInt64, Int64};
    return ol::is_floating_point(type) || std::ranges::find(integers, type) != integers.end();
}

}  // namespace

Ranking::Ranking(const Arguments& arguments) : labels_path_(arguments.get("--labels")) {
    count_ = arguments.number<size_t>("--top", labels_path_ ? 5 : 0, 1);
    if (labels_path_) {
        labels_ = media::read_lines(*labels_path_);
    }
}

bool Ranking::has_labels_for(int64_t classes) const {
    return labels_path_ && std::ssize(labels_) == classes;
}

/// The last axis that has a place for each label, or else the last that is longer than 1.
std::optional<int> Ranking::class_axis(const ol::TensorView& output) const {
    if (!can_be_scores(output.type()) || output.size() == 0) {
        return std::nullopt;
    }
    std::optional<int> longer;
    for (int axis = output.shape().rank() - 1; axis >= 0; --axis) {
        if (has_labels_for(output.shape()[axis])) {
            return axis;
        }
        if (!longer && output.shape()[axis] > 1) {
            longer = axis;
        }
    }
    return longer;
}

void Ranking::check(const ol::Outputs& outputs) const {
    std::vector<std::string> shapes;
    for (const ol::Tensor& output : outputs) {
        const std::optional<int> axis = class_axis(output);
        if (!labels_path_ || (axis && has_labels_for(output.shape()[*axis]))) {
            return;
        }
        shapes.push_back(list_text(output.shape()));
    }
    if (labels_path_) {
        throw Failure("'" + *labels_path_ + "' has " + std::to_string(labels_.size()) +
                      " line(s), but no output has that many classes: " + join(shapes, ", ") +
                      "; it needs one label on each line, and no heading");
    }
}

void Ranking::print(const ol::TensorView& output) const {
    constexpr size_t most_lists = 32;
    const std::optional<int> axis = count_ > 0 ? class_axis(output) : std::nullopt;
    if (!axis) {
        return;
    }
    const auto classes = static_cast<size_t>(output.shape()[*axis]);
    const auto stride = static_cast<size_t>(output.shape().count(*axis + 1));
    const size_t lists = output.size() / classes;
    std::vector<double> scores(classes);
    for (size_t list = 0; list < std::min(lists, most_lists); ++list) {
        for (size_t index = 0; index < classes; ++index) {
            scores[index] = ol::number_at(output, (list / stride * classes + index) * stride + list % stride);
        }
        Table table("rrl");
        for (const size_t index : media::best_classes<double>(scores, count_)) {
            const bool has_label = has_labels_for(output.shape()[*axis]);
            table.add({std::to_string(index), with_digits(scores[index], 6), has_label ? labels_[index] : ""});
        }
        const std::string place = lists > 1 ? " in item " + std::to_string(list) : "";
        print_line("  top " + std::to_string(std::min(count_, classes)) + " of " + std::to_string(classes) + place +
                   ":");
        table.print();
    }
    if (lists > most_lists) {
        print_line("  and " + std::to_string(lists - most_lists) + " more items; --output-dir saves them all");
    }
}

}  // namespace cli
