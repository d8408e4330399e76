// Buffers that live at the same time never share memory, and little of an arena stays unused.
#include <random>

#include "onnxlite/plan/arena.hpp"
#include "support/catch.hpp"

namespace onnxlite::detail {
namespace {

bool collide(const Region& a, const Region& b) {
    return a.first_step <= b.last_step && b.first_step <= a.last_step && a.offset < b.offset + b.bytes &&
           b.offset < a.offset + a.bytes;
}

TEST_CASE("Random buffers are placed apart, in no more room than one sweep needs") {
    constexpr int steps = 60;
    int closer = 0;
    for (unsigned seed = 0; seed < 50; ++seed) {
        std::mt19937 random(seed);
        Vector<Region> regions;
        for (int step = 0; step < steps; ++step) {
            const auto bytes = static_cast<int64_t>(1 + random() % (1U << (12 + random() % 10)));
            regions.push_back({bytes, step, std::min(step + static_cast<int>(random() % 6), steps)});
        }
        ArenaPacker packer;
        const int64_t swept = packer.pack(regions, steps, INT64_MAX);
        const int64_t size = packer.pack_closely(regions, steps, INT64_MAX);
        const auto is_misplaced = [&](const Region& a) {
            const auto meets = [&](const Region& b) { return collide(a, b); };
            return a.offset + a.bytes > size || std::count_if(regions.begin(), regions.end(), meets) != 1;
        };
        CAPTURE(seed);
        CHECK(size <= swept);
        CHECK(std::none_of(regions.begin(), regions.end(), is_misplaced));
        closer += size < swept ? 1 : 0;
    }
    CHECK(closer > 25);
}

}  // namespace
}  // namespace onnxlite::detail
