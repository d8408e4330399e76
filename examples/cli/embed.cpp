// The embed command: writes a model as a C++ header.
#include "commands.hpp"
#include "opening.hpp"
#include "read_files.hpp"
#include "text.hpp"

namespace cli {
namespace {

int embed_model(const Arguments& arguments) {
    const auto name = arguments.get("--name");
    const auto path = arguments.get("-o");
    if (!name || !path) {
        throw UsageError("embed needs --name and -o");
    }
    const ol::Model model = open_model(arguments.operands()[0], arguments);
    ReadFiles(arguments, model).refuse(*path);
    const ol::Result<std::string> header = ol::to_header(model, *name);
    if (!header && header.error().code() == ol::ErrorCode::InvalidArgument) {
        throw UsageError(header.error().what());
    }
    ol::write_file(*path, header.value()).value();
    return 0;
}

}  // namespace

Command embed_command() {
    return {"embed",
            "MODEL",
            "Writes a model, with its external data, as a header for StaticExecutor.",
            {
                {"--name", "NAME", "The C++ name of the constant that holds the bytes."},
                {"-o", "FILE", "The header to write."},
            },
            embed_model};
}

}  // namespace cli
