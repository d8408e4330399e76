// The command line, and what stands in for the system's libraries, which a wheel cannot count on.
#include "../../cli/arguments.hpp"
#include "../../cli/modules.hpp"
#include "../../cli/name_pattern.hpp"
#include "../../cli/program.hpp"
#include "bindings.hpp"

namespace cli {
namespace {

[[noreturn]] void refuse_media(const std::string& subject) {
    throw Failure("the command that comes with the Python package does not read " + subject +
                  "; give the input as .npy, which numpy.save writes, or build the command with CMake");
}

}  // namespace

const PictureModule& picture_module() {
    refuse_media("pictures");
}

const SoundModule& sound_module() {
    refuse_media("sounds");
}

/// With Python's `re`. A command runs with the interpreter's lock held.
NamePattern compile_pattern(const std::string& option, const std::string& pattern) {
    try {
        const nanobind::object compiled = nanobind::module_::import_("re").attr("compile")(python::to_str(pattern));
        return [compiled](const std::string& text) { return !compiled.attr("search")(python::to_str(text)).is_none(); };
    } catch (const nanobind::python_error& error) {
        throw UsageError(option + " takes a regular expression: " + python::from_str(nanobind::str(error.value())));
    }
}

}  // namespace cli

void python::bind_command(nb::module_& module) {
    module.def("run_command", [](const std::vector<nb::bytes>& arguments) {
        std::vector<std::string> words;
        for (const nb::bytes& argument : arguments) {
            words.emplace_back(view_of(argument));
        }
        return cli::run_command_line(words);
    });
}
