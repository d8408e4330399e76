// Runs the onnxlite program, whose path the build gives as ONNXLITE_CLI.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "support/temporary_folder.hpp"

#if !defined(_WIN32)
#include <sys/wait.h>
#endif

struct CommandOutcome {
    int status = 0;  ///< -1 after a crash.
    std::string out;
    std::string err;
};

/// Runs inside `folder`, so that arguments are relative to it. They hold no quotes.
inline CommandOutcome run_onnxlite(const TemporaryFolder& folder, const std::vector<std::string>& arguments) {
    const TemporaryFolder captured;
    const auto quoted = [](const std::string& word) { return " \"" + word + '"'; };
#if defined(_WIN32)
    const std::string enter = "cd /d";  // Also changes the drive.
#else
    const std::string enter = "cd";
#endif
    std::string command = enter + quoted(folder.path()) + " &&" + quoted(ONNXLITE_CLI);
    for (const std::string& argument : arguments) {
        command += quoted(argument);
    }
    command += " >" + quoted(captured.path("out")) + " 2>" + quoted(captured.path("err"));
    int status = std::system(command.c_str());
#if !defined(_WIN32)
    status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
#endif
    return {status, captured.read("out"), captured.read("err")};
}
