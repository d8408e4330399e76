// The onnxlite program: picks the command, prints help, and turns errors into messages and exit statuses.
#include <onnxlite.hpp>

#include <algorithm>
#include <cstdio>
#include <new>

#include "commands.hpp"
#include "text.hpp"

#ifndef ONNXLITE_CLI_VERSION
#define ONNXLITE_CLI_VERSION "(unknown version)"
#endif

namespace cli {
namespace {

std::vector<Command> all_commands() {
    return {
        info_command(), run_command(), test_command(), bench_command(), embed_command(),
    };
}

void print_overview(std::FILE* stream) {
    std::fputs("Reads, inspects and runs ONNX models.\n\nUsage: onnxlite COMMAND ...\n\n", stream);
    Table table;
    for (const Command& command : all_commands()) {
        table.add({join({command.name, command.operands}, " "), std::string(command.summary)});
    }
    std::fputs(table.text().c_str(), stream);
    std::fputs(
        "\n'onnxlite COMMAND --help' lists a command's options.\n"
        "Exit status: 0 success; 1 a model, an input or a test is at fault; 2 wrong usage.\n",
        stream);
}

void print_help(const Command& command) {
    print_line(command.summary);
    print_line(join({"\nUsage: onnxlite", command.name, command.operands, "[OPTION ...]\n"}, " "));
    Table table;
    for (const Option& option : command.options) {
        table.add({join({option.name, option.value}, " "), std::string(option.help)});
    }
    table.add({"--help", "Show this text."});
    table.print();
}

bool asks_for_help(const std::string& word) {
    return word == "--help" || word == "-h";
}

int run_program(std::vector<std::string> words) {
    if (words.empty()) {
        print_overview(stderr);
        return 2;
    }
    if (words[0] == "--version") {
        print_line("onnxlite " ONNXLITE_CLI_VERSION);
        return 0;
    }
    if (asks_for_help(words[0]) || words[0] == "help") {
        if (words.size() == 1) {
            print_overview(stdout);
            return 0;
        }
        words = {words[1], "--help"};
    }
    const std::vector<Command> commands = all_commands();
    const auto command = std::ranges::find(commands, words[0], &Command::name);
    if (command == commands.end()) {
        throw UsageError("unknown command '" + words[0] + "'; 'onnxlite --help' lists them");
    }
    if (std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_help)) {
        print_help(*command);
        return 0;
    }
    try {
        return command->run(Arguments(*command, std::span(words).subspan(1)));
    } catch (const UsageError& error) {
        throw UsageError(join({error.what(), "; see 'onnxlite ", command->name, " --help'"}, ""));
    }
}

int report(std::string_view message, int status) {
    std::fflush(stdout);
    std::fprintf(stderr, "onnxlite: %s\n", ol::escape_for_terminal(message).c_str());
    return status;
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
    try {
        const int status = cli::run_program({argv + 1, argv + argc});
        const bool printed = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
        return printed ? status : cli::report("cannot write to standard output", 1);
    } catch (const cli::UsageError& error) {
        return cli::report(error.what(), 2);
    } catch (const std::bad_alloc&) {
        return cli::report("there is not enough memory", 1);
    } catch (const std::exception& error) {
        return cli::report(error.what(), 1);
    }
}
