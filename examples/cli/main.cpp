// The onnxlite program: picks the command, prints help, and turns errors into messages and exit statuses.
#include <onnxlite/toolkit.hpp>

#include <algorithm>
#include <cstdio>
#include <new>

#include "commands.hpp"
#include "opening.hpp"
#include "program.hpp"
#include "text.hpp"

namespace cli {
namespace {

std::vector<Command> all_commands() {
    return {
        info_command(),     print_command(),    search_command(),  weights_command(),  draw_command(),
        check_command(),    run_command(),      compare_command(), test_command(),     bench_command(),
        devices_command(),  generate_command(), stream_command(),  embed_command(),    infer_command(),
        optimize_command(), extract_command(),  convert_command(), quantize_command(),
    };
}

/// Every command opens a model.
Command with_open_options(Command command) {
    if (!command.operands.empty()) {
        command.options.insert(command.options.end(), std::begin(open_options), std::end(open_options));
    }
    return command;
}

void print_overview(std::FILE* stream) {
    print_line("Reads, inspects and runs ONNX models.\n", stream);
    print_line(paint(Style::Heading, "Usage:", stream) + " onnxlite COMMAND ...\n", stream);
    Table table;
    for (const Command& command : all_commands()) {
        table.add({join({command.name, command.operands}, " "), std::string(command.summary)});
    }
    table.with_names().print(stream);
    print_text(
        "\n'onnxlite COMMAND --help' lists a command's options.\n"
        "Exit status: 0 success; 1 a model, an input or a test is at fault; 2 wrong usage.\n",
        stream);
}

void print_help(const Command& command) {
    print_line(command.summary);
    print_line('\n' + paint(Style::Heading, "Usage:") +
               join({" onnxlite", command.name, command.operands, "[OPTION ...]\n"}, " "));
    Table table;
    for (const Option& option : command.options) {
        table.add({join({option.name, option.value}, " "), std::string(option.help)});
    }
    table.add({"--help", "Show this text."});
    table.with_names().print();
}

bool asks_for_help(const std::string& word) {
    return word == "--help" || word == "-h";
}

/// Says where to look, unless the message has already guessed what was meant.
UsageError with_advice(const std::string& message, const std::string& advice) {
    return UsageError(message.ends_with('?') ? message : message + "; " + advice);
}

UsageError unknown_command(const std::string& word) {
    std::vector<std::string_view> names = {"help", "--help", "--version"};
    for (const Command& command : all_commands()) {
        names.push_back(command.name);
    }
    return with_advice("unknown command '" + word + "'" + did_you_mean(word, names), "'onnxlite --help' lists them");
}

int run_program(std::vector<std::string> words) {
    if (words.empty()) {
        print_overview(stderr);
        return 2;
    }
    if (words[0] == "--version") {
        print_line("onnxlite " ONNXLITE_VERSION_STRING);
        return 0;
    }
    if (asks_for_help(words[0]) || words[0] == "help") {
        if (words.size() == 1) {
            print_overview(stdout);
            return 0;
        }
        words = {words[1], "--help"};
    }
    std::vector<Command> commands = all_commands();
    std::ranges::transform(commands, commands.begin(), with_open_options);
    const auto command = std::ranges::find(commands, words[0], &Command::name);
    if (command == commands.end()) {
        throw unknown_command(words[0]);
    }
    if (std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_help)) {
        print_help(*command);
        return 0;
    }
    try {
        const Arguments arguments(*command, std::span(words).subspan(1));
        for (const char* option : {"-o", "--trace"}) {
            keep_output_for(arguments.get(option).value_or(""));
        }
        return command->run(arguments);
    } catch (const UsageError& error) {
        throw with_advice(error.what(), join({"see 'onnxlite", command->name, "--help'"}, " "));
    }
}

int report(std::string_view message, int status) {
    std::fflush(stdout);
    print_line(paint(Style::Bad, "onnxlite:", stderr) + ' ' + ol::escape_for_terminal(message), stderr);
    return status;
}

}  // namespace

int run_command_line(const std::vector<std::string>& words) {
    try {
        const int status = run_program(words);
        const bool printed = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
        return printed ? status : report("cannot write to standard output", 1);
    } catch (const UsageError& error) {
        return report(error.what(), 2);
    } catch (const std::bad_alloc&) {
        return report("there is not enough memory", 1);
    } catch (const std::exception& error) {
        return report(error.what(), 1);
    }
}

}  // namespace cli

int main(int argc, char** argv) {
    return cli::run_command_line({argv + 1, argv + argc});
}
