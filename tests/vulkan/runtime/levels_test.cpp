#include <random>

#include "onnxlite/backends/vulkan/runtime/commands.hpp"
#include "support/catch.hpp"

namespace onnxlite::test {
namespace {

using detail::gpu::Access;

bool conflict(const Access& a, const Access& b) {
    return a.buffer_id == b.buffer_id && (a.is_written || b.is_written) && a.offset < b.offset + b.bytes &&
           b.offset < a.offset + a.bytes;
}

}  // namespace

TEST_CASE("a command's level is the first after every earlier command that it conflicts with") {
    constexpr size_t per_command = 3;
    std::mt19937 random(GENERATE(range(0U, 20U)));
    const auto below = [&](unsigned end) { return static_cast<int64_t>(random() % end); };
    detail::gpu::Commands commands;
    for (size_t i = 0; i < 60; ++i) {
        commands.list.push_back({.first_access = commands.accesses.size(), .accesses = per_command});
        for (size_t k = 0; k < per_command; ++k) {
            commands.accesses.push_back({random() % 3, {}, below(40), 1 + below(6), k == 0});
        }
    }
    std::vector<int> expected(commands.list.size());
    for (size_t later = 0; later < commands.accesses.size(); ++later) {
        for (size_t earlier = 0; earlier < later / per_command * per_command; ++earlier) {
            if (conflict(commands.accesses[earlier], commands.accesses[later])) {
                int& level = expected[later / per_command];
                level = std::max(level, expected[earlier / per_command] + 1);
            }
        }
    }
    CHECK(detail::gpu::Levels::of(commands) == expected);
}

}  // namespace onnxlite::test
