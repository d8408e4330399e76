// Commands: all that one submission does, as plain numbers, and the order that needs the fewest barriers.
#pragma once

#include <map>

#include "onnxlite/backends/vulkan/facts.hpp"
#include "onnxlite/backends/vulkan/runtime/api.hpp"

namespace onnxlite::detail::gpu {

struct Pipeline;

/// The bytes of a buffer that a command reads or writes.
struct Access {
    uint64_t buffer_id = 0;
    VkBuffer buffer = {};
    int64_t offset = 0;
    int64_t bytes = 0;
    bool is_written = false;

    bool operator==(const Access&) const = default;
};

struct Command {
    /// Null for a copy from its first access to its second. Otherwise the accesses are its bindings, in order.
    const Pipeline* pipeline = nullptr;
    Triple groups = {};
    size_t first_access = 0;
    size_t accesses = 0;
    int step = -1;  ///< To which its time is due.

    bool operator==(const Command&) const = default;
};

struct Commands {
    std::vector<Command> list;
    std::vector<Access> accesses;

    bool operator==(const Commands&) const = default;
};

/// Gives each command the earliest level after those that it must wait for. The commands of one level may run at the
/// same time, and a barrier separates two levels.
class Levels {
public:
    static std::vector<int> of(const Commands& commands) {
        Levels levels;
        std::vector<int> found;
        for (const Command& command : commands.list) {
            found.push_back(levels.add(commands.accesses.data() + command.first_access, command.accesses));
        }
        return found;
    }

private:
    /// The last levels to touch the bytes from one key up to the next.
    struct Touched {
        int written = -1;
        int read = -1;
    };

    int add(const Access* accesses, size_t count) {
        int level = 0;
        for (size_t i = 0; i < count; ++i) {
            for_each_stretch(accesses[i], [&](const Touched& touched) {
                level = std::max(level, 1 + std::max(touched.written, accesses[i].is_written ? touched.read : -1));
            });
        }
        for (size_t i = 0; i < count; ++i) {
            for_each_stretch(accesses[i], [&](Touched& touched) {
                int& last = accesses[i].is_written ? touched.written : touched.read;
                last = std::max(last, level);
            });
        }
        return level;
    }

    template <class Visit>
    void for_each_stretch(const Access& access, const Visit& visit) {
        std::map<int64_t, Touched>& stretches = buffers_[access.buffer_id];
        stretches.try_emplace(0);
        const auto cut_at = [&](int64_t offset) {
            return stretches.try_emplace(offset, std::prev(stretches.upper_bound(offset))->second).first;
        };
        const auto end = cut_at(access.offset + access.bytes);
        for (auto stretch = cut_at(access.offset); stretch != end; ++stretch) {
            visit(stretch->second);
        }
    }

    std::map<uint64_t, std::map<int64_t, Touched>> buffers_;
};

}  // namespace onnxlite::detail::gpu
