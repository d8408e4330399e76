// Colour and a progress line on a terminal; plain text everywhere else.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace cli {

enum class Style { Plain, Heading, Name, Good, Warning, Bad, Faint };

/// Whether a person may be reading `stream`, however little their terminal understands.
bool is_terminal(std::FILE* stream);

/// `text`, escaped so that it may come from a model, and coloured if `stream` is a terminal and NO_COLOR is not set.
std::string paint(Style style, std::string_view text, std::FILE* stream = stdout);

/// Writes `text` as it is. Anything printed while a `Progress` lives goes through here, which first erases its line.
void print_text(std::string_view text, std::FILE* stream = stdout);

/// If `path` is standard output, that is kept for the file's bytes, and `print_text` writes to standard error instead.
void keep_output_for(const std::string& path);

inline void print_line(std::string_view text, std::FILE* stream = stdout) {
    print_text(std::string(text) + '\n', stream);
}

/// While it lives, a line on standard error shows the job and its time so far. The line appears only on a terminal,
/// and only once the job has proved long.
class Progress {
public:
    explicit Progress(std::string job);
    ~Progress();

    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    /// Adds a bar, for a job that knows how far it is. `detail` may come from a model.
    void update(double done, double total, std::string_view detail = {});

private:
    class Drawer;

    std::unique_ptr<Drawer> drawer_;  ///< Null without a terminal.
};

}  // namespace cli
