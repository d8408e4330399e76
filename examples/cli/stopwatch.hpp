// What the commands that time a model measure with.
#pragma once

#include <chrono>
#include <fstream>
#include <string>

namespace cli {

class Stopwatch {
public:
    double milliseconds() const { return std::chrono::duration<double, std::milli>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point start_ = Clock::now();
};

/// 0 where the system does not tell. getrusage() would count the memory of the process that started this one.
inline double peak_memory_mb() {
    std::ifstream status("/proc/self/status");
    double kilobytes = 0;
    for (std::string word; status >> word;) {
        if (word == "VmHWM:") {
            status >> kilobytes;
        }
    }
    return kilobytes / 1024;
}

}  // namespace cli
