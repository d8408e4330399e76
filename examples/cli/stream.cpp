// The stream command: says whether a model can run as a stream, and with what delay.
#include "commands.hpp"
#include "opening.hpp"
#include "running.hpp"
#include "text.hpp"

namespace cli {
namespace {

/// NAME=AXIS, where a model with one required input needs no name.
ol::TimeAxis read_time_axis(const ol::Model& model, const std::string& text) {
    const size_t equals = text.rfind('=');
    const std::optional<int> axis = parse_number<int>(text.substr(equals + 1));
    const std::vector<ol::ValueInfoView> inputs = required_inputs(model);
    if (!axis || (equals == std::string::npos && inputs.size() != 1)) {
        throw UsageError("--along takes an input's name, '=' and the number of its time axis, not '" + text + "'");
    }
    return {equals != std::string::npos ? text.substr(0, equals) : std::string(inputs[0].name()), *axis};
}

int describe_stream(const Arguments& arguments) {
    arguments.required("--along");
    const ol::Model model = open_model(arguments.operands()[0], arguments);
    ol::StreamOptions options{.max_frames = 1, .executor = {.outputs = arguments.all("--output")}};
    for (const std::string& text : arguments.all("--along")) {
        options.time_axes.push_back(read_time_axis(model, text));
    }
    const ol::Stream<> stream{model, options};

    Table table("lllrrr");
    table.add({"Port", "Name", "Frame", "Time axis", "Frames a step", "Delay"}, Style::Heading);
    for (const bool is_input : {true, false}) {
        for (const ol::StreamPort& port : is_input ? stream.inputs() : stream.outputs()) {
            table.add({is_input ? "input" : "output", std::string(port.name),
                       join({ol::name_of(port.type), list_text(port.frame)}, " "), std::to_string(port.axis),
                       std::to_string(port.frames_per_step), is_input ? "" : std::to_string(port.delay)});
        }
    }
    table.print();
    return 0;
}

}  // namespace

Command stream_command() {
    return {"stream",
            "MODEL",
            "Says whether a model can run block by block, and with what delay.",
            {
                {"--along", "NAME=AXIS", "The time axis of an input. May be repeated."},
                {"--output", "NAME", "Stream this value in place of the graph's outputs. May be repeated."},
            },
            describe_stream};
}

}  // namespace cli
