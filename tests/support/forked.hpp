// Runs a part of a test in a child process, where the system has `fork`.
#pragma once

#if (defined(__unix__) || defined(__APPLE__)) && !defined(__EMSCRIPTEN__)
#define ONNXLITE_TEST_FORKS

#include <sys/wait.h>
#include <unistd.h>

/// 0 if `body` returns true, 1 if it returns false, and -1 if it crashes or hangs.
int exit_status_of_child(const auto& body) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(120);
        _exit([&]() noexcept { return body() ? 0 : 1; }());
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

#endif
