// The infer command: declares the type and shape of every value.
#include "commands.hpp"
#include "saving.hpp"
#include "text.hpp"

namespace cli {
namespace {

int infer_model(const Arguments& arguments) {
    const Destination destination(arguments);
    ol::edit::Document document = open_with_shapes(arguments);
    const ol::edit::InferenceReport report = ol::edit::infer_shapes(document).value();
    for (const ol::Error& fault : report.faults) {
        if (fault.code() == ol::ErrorCode::ShapeMismatch) {
            throw Failure(fault.what());
        }
        print_line(paint(Style::Warning, "warning: ", stderr) + ol::escape_for_terminal(fault.message()), stderr);
    }
    document.sort().value();
    destination.save(document);
    print_line("Of " + with_commas(report.value_count) + " values, " + with_commas(report.typed_count) +
               " have a type, " + with_commas(report.ranked_count) + " a shape, and " +
               with_commas(report.fixed_count) + " only fixed sizes.");
    return 0;
}

}  // namespace

Command infer_command() {
    return {"infer", "MODEL", "Adds the type and shape of every value to a model.", with_save_options({pin_option}),
            infer_model};
}

}  // namespace cli
