// The memory of an attention's cache follows its length.
#include "support/allocations.hpp"
#include "support/cached_layers.hpp"
#include "support/catch.hpp"

namespace onnxlite::test {

TEST_CASE("a cache takes little more than its elements, and gives them back") {
    constexpr int64_t length = 640;
    const CachedLayer layer{.heads = 1, .cache_heads = 1, .depth = 64};
    // Only a cache in place can be float16, and any other is there twice.
    const std::pair<Options, double> cases[] = {{{}, 1}, {{.half_cache = true}, 0.5}, {{.optimize = false}, 0}};
    for (const auto& [options, share] : cases) {
        TestGraph graph = layer.graph();
        Executor<> executor = executor_of(graph, layer.options(options));
        layer.feed(graph, 0, 16, 1);
        executor.run(graph.feeds()).value();
        executor.rewind(0).value();
        const int64_t at_start = allocated_bytes;
        const auto held = [&] { return static_cast<double>(allocated_bytes - at_start) / (2 * length * 64 * 4); };
        for (int64_t past = 0; past < length; past += 16) {
            layer.feed(graph, past, 16, 1);
            executor.run(graph.feeds()).value();
        }
        if (share > 0) {
            CHECK(held() >= share);
            CHECK(held() < share + 0.1);
            executor.rewind(length / 2).value();
            CHECK(held() < share / 2 + 0.1);
        }
        executor.reset();
        CHECK(held() < 0.05);
    }
}

}  // namespace onnxlite::test
