// The weights command: the statistics of a model's weights, and one weight as a .npy file.
#include "commands.hpp"
#include "looking.hpp"
#include "read_files.hpp"

namespace cli {
namespace {

/// A weight that cannot be read, or holds no numbers, gets the reason in place of its statistics.
std::vector<std::string> weight_row(const ol::Outline& outline, const ol::Outline::Value& weight) {
    const ol::Shape shape = weight.weight.is_present() ? weight.weight.shape() : weight.sparse_weight.shape();
    std::vector<std::string> row = {std::string(weight.name), weight.type_name + ' ' + list_text(shape)};
    const ol::Result<ol::Tensor> tensor = ol::load_weight(outline, weight);
    const ol::Result<ol::Statistics> statistics = tensor ? ol::statistics_of(*tensor) : tensor.error();
    if (!statistics) {
        row.resize(9);
        row.emplace_back(statistics.error().message());
        return row;
    }
    for (const double number : {statistics->minimum, statistics->maximum, statistics->mean, statistics->deviation}) {
        row.push_back(with_digits(number, 6));
    }
    for (const int64_t count : {statistics->zeros, statistics->nans, statistics->infinities}) {
        row.push_back(with_commas(count));
    }
    return row;
}

const ol::Outline::Value& weight_named(const ol::Outline& outline, const std::string& name) {
    std::vector<std::string_view> names;
    for (const ol::Outline::Value& value : outline.values) {
        if (value.is_weight() && value.name == name) {
            return value;
        }
        names.push_back(value.is_weight() ? value.name : "");
    }
    throw Failure("the model has no weight '" + name + "'" + did_you_mean(name, names));
}

Table statistics_table() {
    Table table("llrrrrrrr");
    table.add({"name", "type", "min", "max", "mean", "std", "zeros", "NaN", "inf"}, Style::Faint);
    return table.with_names();
}

void print_all_weights(const ol::Outline& outline) {
    Table table = statistics_table();
    Progress progress("Reading weights");
    for (size_t id = 0; id < outline.values.size(); ++id) {
        if (const ol::Outline::Value& value = outline.values[id]; value.is_weight()) {
            progress.update(static_cast<double>(id), static_cast<double>(outline.values.size()), value.name);
            table.add(weight_row(outline, value));
        }
    }
    table.print();
}

int run_weights(const Arguments& arguments) {
    const std::optional<std::string> path = arguments.get("-o");
    if (path && arguments.operands().size() < 2) {
        throw UsageError("-o needs the NAME of one weight");
    }
    const ol::Outline outline = ol::outline_of(open_model(arguments.operands()[0], arguments)).value();
    if (arguments.operands().size() < 2) {
        print_all_weights(outline);
        return 0;
    }
    const ol::Outline::Value& weight = weight_named(outline, arguments.operands()[1]);
    const ol::Tensor tensor = ol::load_weight(outline, weight).value();
    if (path) {
        ReadFiles(arguments, outline.model).refuse(*path);
        ol::save_npy(*path, tensor).value();
    }
    Table table = statistics_table();
    table.add(weight_row(outline, weight));
    table.print();
    return 0;
}

}  // namespace

Command weights_command() {
    return {"weights",
            "MODEL [NAME]",
            "Shows the statistics of the weights, or of one, which it can also save.",
            {{"-o", "FILE", "Save the values of the weight NAME as .npy."}},
            run_weights};
}

}  // namespace cli
