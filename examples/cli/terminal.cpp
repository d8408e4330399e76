// Colour and a progress line on a terminal; plain text everywhere else.
#include "terminal.hpp"

#include <onnxlite/toolkit.hpp>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

#if defined(_WIN32)
#include <io.h>
#else
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace cli {
namespace {

std::string_view environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

bool takes_escapes(std::FILE* stream) {
#ifdef _WIN32
    return is_terminal(stream) && !environment_variable("WT_SESSION").empty();
#else
    return is_terminal(stream) && environment_variable("TERM") != "dumb";
#endif
}

bool has_colour(std::FILE* stream) {
    static const bool is_wanted = environment_variable("NO_COLOR").empty();
    static const bool on_output = is_wanted && takes_escapes(stdout);
    static const bool on_errors = is_wanted && takes_escapes(stderr);
    return stream == stdout ? on_output : stream == stderr && on_errors;
}

size_t terminal_columns() {
#if !defined(_WIN32)
    if (winsize size{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
        return size.ws_col;
    }
#endif
    return 80;
}

/// The last line of the terminal, which the thread that draws progress shares with the one that prints.
struct LastLine {
    std::mutex mutex;
    bool shows_progress = false;

    void erase() {
        if (std::exchange(shows_progress, false)) {
            std::fputs("\r\x1b[K", stderr);
        }
    }

    /// A line that wrapped could not be erased. No character is wider than its bytes are many.
    void draw(std::string text) {
        size_t end = std::min(text.size(), terminal_columns() - 1);
        while (end > 0 && (text[end] & 0xc0) == 0x80) {
            --end;
        }
        text.resize(end);
        std::fprintf(stderr, "\r%s\x1b[K", text.c_str());
        shows_progress = true;
    }
};

LastLine last_line;
bool is_output_kept = false;

}  // namespace

bool is_terminal([[maybe_unused]] std::FILE* stream) {
#if defined(__EMSCRIPTEN__)
    return false;  // It takes every standard stream for a terminal, and may have no thread to draw progress.
#elif defined(_WIN32)
    return _isatty(_fileno(stream)) != 0;
#else
    return isatty(fileno(stream)) != 0;
#endif
}

std::string paint(Style style, std::string_view text, std::FILE* stream) {
    constexpr const char* codes[] = {"", "1", "36", "32", "33", "1;31", "2"};
    std::string escaped = onnxlite::escape_for_terminal(text);
    if (style == Style::Plain || text.empty() || !has_colour(stream)) {
        return escaped;
    }
    return std::string("\x1b[") + codes[static_cast<int>(style)] + 'm' + escaped + "\x1b[0m";
}

void keep_output_for([[maybe_unused]] const std::string& path) {
#ifndef _WIN32
    struct stat named{};
    struct stat output{};
    if (stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 && !S_ISCHR(output.st_mode)) {
        is_output_kept = is_output_kept || (named.st_dev == output.st_dev && named.st_ino == output.st_ino);
    }
#endif
}

void print_text(std::string_view text, std::FILE* stream) {
    stream = is_output_kept ? stderr : stream;
    const std::scoped_lock lock(last_line.mutex);
    last_line.erase();
    std::fwrite(text.data(), 1, text.size(), stream);
}

/// Has a thread of its own, so that the time moves on while the job sits in one long call.
class Progress::Drawer {
public:
    explicit Drawer(std::string job) : job_(std::move(job)), thread_([this] { draw_until_done(); }) {}

    ~Drawer() {
        {
            const std::scoped_lock lock(last_line.mutex);
            is_done_ = true;
        }
        wake_.notify_one();
        thread_.join();
    }

    void update(double share, std::string_view detail) {
        const std::scoped_lock lock(last_line.mutex);
        share_ = share;
        detail_ = detail;
    }

private:
    using Clock = std::chrono::steady_clock;

    std::string bar() const {
        constexpr size_t width = 20;
        const auto filled = static_cast<size_t>(share_ * width);
        const std::string percent = std::to_string(static_cast<int>(100 * share_));
        return " [" + std::string(filled, '#') + std::string(width - filled, '.') + "] " + percent + '%';
    }

    void draw_until_done() {
        constexpr std::chrono::milliseconds pause(200);
        const Clock::time_point start = Clock::now();
        std::unique_lock lock(last_line.mutex);
        while (!wake_.wait_for(lock, pause, [this] { return is_done_; })) {
            const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - start).count();
            const std::string state = (share_ >= 0 ? bar() : "...") + ' ' + std::to_string(seconds) + " s  ";
            last_line.draw(onnxlite::escape_for_terminal(job_ + state + detail_));
        }
        last_line.erase();
    }

    std::string job_;
    std::string detail_;
    double share_ = -1;  // Negative while unknown.
    bool is_done_ = false;
    std::condition_variable wake_;
    std::thread thread_;  // Last, since it reads the others.
};

Progress::Progress(std::string job) : drawer_(takes_escapes(stderr) ? new Drawer(std::move(job)) : nullptr) {}

Progress::~Progress() = default;

void Progress::update(double done, double total, std::string_view detail) {
    if (drawer_) {
        drawer_->update(total > 0 ? std::clamp(done / total, 0.0, 1.0) : -1, detail);
    }
}

}  // namespace cli
