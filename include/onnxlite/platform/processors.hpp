// How many processors this process can keep busy.
#pragma once

#include "onnxlite/core/vector.hpp"

#if ONNXLITE_HAS_OS

#include <algorithm>
#include <cstdio>
#include <memory>
#include <string>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace onnxlite::detail {

/// Reads the processor time that Linux's control groups allow, which is how a container is limited.
ONNXLITE_LAZY
class ProcessorQuota {
public:
    static constexpr int unlimited = INT32_MAX;

    /// In processors, rounded up. `root` is put before every path.
    ONNXLITE_COLD static int read(const std::string& root = {}) {
        const std::string groups = text_of(root + "/proc/self/cgroup");
        const std::string mounts = text_of(root + "/proc/self/mountinfo");
        int quota = unlimited;
        for (const std::string_view line : split(mounts, '\n')) {
            // As proc(5) has it: "36 35 0:30 ROOT MOUNT-POINT OPTIONS [TAG ...] - TYPE SOURCE OPTIONS".
            const Vector<std::string_view> fields = split(line, ' ');
            if (fields.size() < 10) {
                continue;
            }
            const std::string_view type = fields[fields.size() - 3];
            if (type == "cgroup2" || (type == "cgroup" && lists_cpu(fields.back()))) {
                const std::string group = below(unescaped(fields[3]), group_in(groups, type == "cgroup2"));
                quota = std::min(quota, lowest_along(root + unescaped(fields[4]), group));
            }
        }
        return quota;
    }

private:
    /// Such files have no size until they are read.
    static std::string text_of(const std::string& path) {
        const auto close = [](std::FILE* open) { return std::fclose(open); };
        const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "r"), close);
        std::string text;
        for (int character = 0; file && (character = std::fgetc(file.get())) != EOF;) {
            text += static_cast<char>(character);
        }
        return text;
    }

    static Vector<std::string_view> split(std::string_view text, char separator) {
        Vector<std::string_view> parts;
        for (size_t start = 0; start < text.size(); start += parts.back().size() + 1) {
            parts.push_back(text.substr(start, text.find(separator, start) - start));
        }
        return parts;
    }

    static bool lists_cpu(std::string_view list) {
        const Vector<std::string_view> names = split(list, ',');
        return std::find(names.begin(), names.end(), "cpu") != names.end();
    }

    /// The list of mounts writes a space or a backslash as three octal digits.
    static std::string unescaped(std::string_view field) {
        std::string path(field);
        for (size_t at = path.find('\\'); at != std::string::npos; at = path.find('\\', at + 1)) {
            path.replace(at, 4, 1, static_cast<char>(std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8)));
        }
        return path;
    }

    /// Each line is "NUMBER:CONTROLLERS:PATH". That of version 2 names no controllers.
    static std::string_view group_in(std::string_view groups, bool is_version_2) {
        for (const std::string_view line : split(groups, '\n')) {
            const std::string_view rest = line.substr(line.find(':') + 1);
            const std::string_view controllers = rest.substr(0, rest.find(':'));
            if (is_version_2 ? controllers.empty() : lists_cpu(controllers)) {
                return rest.substr(rest.find(':') + 1);
            }
        }
        return {};
    }

    /// A container may mount only its own group, and still see the whole path.
    static std::string below(const std::string& mounted, std::string_view group) {
        const size_t length = mounted == "/" ? 0 : mounted.size();
        const bool is_inside = group.starts_with(mounted) && group.substr(length).starts_with('/');
        return std::string(is_inside ? group.substr(length) : "");
    }

    /// Every group above also limits it.
    static int lowest_along(const std::string& mount_point, std::string group) {
        int quota = quota_of(mount_point);
        for (; group.size() > 1; group.resize(group.rfind('/'))) {
            quota = std::min(quota, quota_of(mount_point + group));
        }
        return quota;
    }

    /// Version 2 has "TIME PERIOD" in one file, and version 1 each in its own. No limit is "max" or -1.
    static int quota_of(const std::string& folder) {
        const std::string text = text_of(folder + "/cpu.max") + text_of(folder + "/cpu.cfs_quota_us") + ' ' +
                                 text_of(folder + "/cpu.cfs_period_us");
        char* rest = nullptr;
        const long long time = std::strtoll(text.c_str(), &rest, 10);
        const long long period = std::strtoll(rest, nullptr, 10);
        return time > 0 && period > 0 ? static_cast<int>(std::min<long long>((time - 1) / period + 1, unlimited))
                                      : unlimited;
    }
};

/// Those that the process may run on, or as many as its quota pays for.
ONNXLITE_LAZY int available_processors() {
    int count = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
    if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        count = CPU_COUNT(&allowed);
    }
    count = std::min(count, ProcessorQuota<>::read());
#endif
    return std::max(count, 1);
}

}  // namespace onnxlite::detail

#endif
