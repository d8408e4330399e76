// Has Graphviz lay a picture out. Its input and output are temporary files, so that neither side can block the other.
#include "graphviz.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "arguments.hpp"

#if defined(_WIN32)
#include <io.h>
#include <process.h>
#elif !defined(__wasm__)
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char** environ;
#endif

namespace cli {
namespace {

class TemporaryStream {
public:
    TemporaryStream() : file_(std::tmpfile()) {
        if (file_ == nullptr) {
            throw Failure(std::string("cannot make a temporary file: ") + std::strerror(errno));
        }
    }

    TemporaryStream(const TemporaryStream&) = delete;
    TemporaryStream& operator=(const TemporaryStream&) = delete;
    ~TemporaryStream() { std::fclose(file_); }

    std::FILE* file() const { return file_; }

    void write_all(std::string_view bytes) const {
        if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size() || std::fflush(file_) != 0) {
            throw Failure(std::string("cannot write a temporary file: ") + std::strerror(errno));
        }
        std::fseek(file_, 0, SEEK_SET);
    }

    std::string read_all() const {
        std::string bytes;
        char block[4096];
        std::fseek(file_, 0, SEEK_SET);
        while (const size_t count = std::fread(block, 1, sizeof block, file_)) {
            bytes.append(block, count);
        }
        return bytes;
    }

private:
    std::FILE* file_;
};

struct DotOutcome {
    int start_error = 0;  ///< An errno.
    bool succeeded = false;
};

#if defined(_WIN32)

/// A child inherits the standard streams, so they are swapped while it runs.
DotOutcome start_dot(std::string flag, const TemporaryStream (&streams)[3]) {
    int saved[3];
    for (int number = 0; number < 3; ++number) {
        saved[number] = _dup(number);
        _dup2(_fileno(streams[number].file()), number);
    }
    const char* const words[] = {"dot", flag.c_str(), nullptr};
    const intptr_t status = _spawnvp(_P_WAIT, words[0], words);
    const DotOutcome outcome{status == -1 ? errno : 0, status == 0};
    for (int number = 0; number < 3; ++number) {
        _dup2(saved[number], number);
        _close(saved[number]);
    }
    return outcome;
}

#elif defined(__wasm__)

DotOutcome start_dot(const std::string&, const TemporaryStream (&)[3]) {
    return {ENOSYS};
}

#else

DotOutcome start_dot(std::string flag, const TemporaryStream (&streams)[3]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int number = 0; number < 3; ++number) {
        posix_spawn_file_actions_adddup2(&actions, fileno(streams[number].file()), number);
    }
    std::string program = "dot";
    char* const words[] = {program.data(), flag.data(), nullptr};
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0], &actions, nullptr, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = -1;
    while (error == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return {error, status == 0};
}

#endif

}  // namespace

std::string run_graphviz(std::string_view dot_text, std::string_view format) {
    const TemporaryStream streams[3];  // Standard input, output and error.
    streams[0].write_all(dot_text);
    const DotOutcome outcome = start_dot("-T" + std::string(format), streams);
    if (outcome.start_error != 0) {
        throw Failure("a ." + std::string(format) + " file needs Graphviz, and its program 'dot' cannot be started: " +
                      std::strerror(outcome.start_error) + ". Install Graphviz, or draw to .html, which needs nothing");
    }
    std::string picture = streams[1].read_all();
    if (!outcome.succeeded || picture.empty()) {
        const std::string complaint = streams[2].read_all();
        throw Failure("Graphviz could not lay the graph out; .html does not need it. 'dot' said: " +
                      complaint.substr(0, std::min<size_t>(complaint.find('\n'), 300)));
    }
    return picture;
}

}  // namespace cli
