// Fails each allocation in turn, from opening a model to running it. It is a program of its own, since it replaces
// operator new.
#include <atomic>
#include <cstdlib>
#include <new>

#include "support/catch.hpp"
#include "support/decoders.hpp"
#include "support/models.hpp"
#include "support/temporary_folder.hpp"
#include "support/values.hpp"

namespace {

std::atomic<long> live_blocks = 0;
std::atomic<long> allocations_to_failure = 0;  // The one that brings it to 0 fails.

void* allocate(std::size_t size, std::align_val_t alignment = std::align_val_t{alignof(std::max_align_t)}) noexcept {
    if (--allocations_to_failure == 0) {
        return nullptr;
    }
    // Not every system has aligned_alloc, so the block's address is kept in front of the aligned part.
    const auto multiple = static_cast<std::size_t>(alignment);
    auto* block = static_cast<std::byte*>(std::malloc(size + multiple));
    std::byte* aligned = block + (multiple - reinterpret_cast<std::uintptr_t>(block) % multiple);
    std::memcpy(aligned - sizeof block, static_cast<const void*>(&block), sizeof block);
    ++live_blocks;
    return aligned;
}

void* or_throw(void* block) {
    return block != nullptr ? block : throw std::bad_alloc();
}

void release(void* aligned) noexcept {
    if (aligned != nullptr) {
        --live_blocks;
        std::free(static_cast<void**>(aligned)[-1]);
    }
}

}  // namespace

// clang-format off
void* operator new(std::size_t size) { return or_throw(allocate(size)); }
void* operator new[](std::size_t size) { return or_throw(allocate(size)); }
void* operator new(std::size_t size, std::align_val_t to) { return or_throw(allocate(size, to)); }
void* operator new[](std::size_t size, std::align_val_t to) { return or_throw(allocate(size, to)); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return allocate(size); }
void* operator new[](std::size_t size, const std::nothrow_t&) noexcept { return allocate(size); }
void* operator new(std::size_t size, std::align_val_t to, const std::nothrow_t&) noexcept { return allocate(size, to); }
void* operator new[](std::size_t size, std::align_val_t to, const std::nothrow_t&) noexcept { return allocate(size, to); }
void operator delete(void* block) noexcept { release(block); }
void operator delete[](void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t) noexcept { release(block); }
void operator delete[](void* block, std::size_t) noexcept { release(block); }
void operator delete(void* block, std::align_val_t) noexcept { release(block); }
void operator delete[](void* block, std::align_val_t) noexcept { release(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { release(block); }
void operator delete[](void* block, std::size_t, std::align_val_t) noexcept { release(block); }
// clang-format on

namespace onnxlite::test {
namespace {

/// Prepared weights, a subgraph, shapes that depend on data, and strings: each has memory of its own kind.
TestGraph varied_graph() {
    TestGraph graph;
    const std::string x = graph.free_input(random_tensor({1, 4, 5, 5}, 1));
    const std::string y = graph.add("Relu", {graph.add("Conv", {x, graph.constant(random_tensor({8, 4, 3, 3}, 2))})});
    TestGraph body;
    body.declare("turn", DataType::Int64, Shape());
    body.output(body.declare("goes_on", DataType::Bool, Shape())).output(body.add("NonZero", {y}));
    graph.output(graph.add("Loop", {graph.constant(tensor<int64_t>({}, {2})), ""}, {{"body", body}}));
    const std::string words = graph.input(string_list({"a", "b"}));
    return graph.output(graph.add("StringConcat", {words, words})).output(y);
}

/// Says what went wrong without allocating.
class Attempt {
public:
    Attempt(std::span<const NamedTensor> feeds, const Outputs& expected) : feeds_(feeds), expected_(expected) {}

    const char* fault(const std::string& path, const Options& options) const {
        const Result<Model> model = Model::open(path);
        if (!model) {
            return fault_of(model.error());
        }
        Result<Executor<>> executor = Executor<>::create(*model, options);
        if (!executor) {
            return fault_of(executor.error());
        }
        const Result<Outputs> first = executor->run(feeds_);
        if (!first && first.error().code() != ErrorCode::OutOfMemory) {
            return fault_of(first.error());
        }
        const Result<Outputs> second = executor->run(feeds_);
        if (!second) {
            return first ? fault_of(second.error()) : "the executor is unusable after a failed run";
        }
        return (!first || is_right(*first)) && is_right(*second) ? "" : "a result is wrong";
    }

private:
    static const char* fault_of(const Error& error) {
        return error.code() == ErrorCode::OutOfMemory ? "" : "the error is not OutOfMemory";
    }

    bool is_right(const Outputs& outputs) const {
        return std::ranges::equal(outputs[0].as<int64_t>(), expected_[0].as<int64_t>()) &&
               std::ranges::equal(outputs[1].as<std::string_view>(), expected_[1].as<std::string_view>()) &&
               std::ranges::equal(outputs[2].as<float>(), expected_[2].as<float>());
    }

    std::span<const NamedTensor> feeds_;
    const Outputs& expected_;
};

TEST_CASE("Each allocation may fail: the result is right or OutOfMemory, and nothing leaks") {
    const Options options{.threads = GENERATE(1, 3)};
    const TestGraph graph = varied_graph();
    const TemporaryFolder folder;
    const std::string path = folder.write("model.onnx", graph.bytes());
    const std::vector<NamedTensor> feeds = graph.feeds();
    const Outputs expected = graph.run(options).value();

    long failing = 0;
    for (bool has_failed = true; has_failed;) {
        const long blocks_before = live_blocks;
        allocations_to_failure = ++failing;
        const std::string_view fault = Attempt(feeds, expected).fault(path, options);
        has_failed = allocations_to_failure.exchange(0) <= 0;
        const long leaked = live_blocks - blocks_before;
        CAPTURE(failing, options.threads);
        REQUIRE(std::string(fault) == "");
        REQUIRE(leaked == 0);
    }
    CHECK(failing > 100);
}

TEST_CASE("A generator keeps its text when an allocation fails") {
    const TinyDecoder decoder;
    const std::vector<int64_t> text = {1, 2, 3, 4, 5, 6};
    const Tensor expected = decoder.expected_logits(text);
    Generator<> generator{decoder.model(), {.piece_length = 3}};
    generator.append(std::span(text).first(2)).value();
    long failing = 0;
    for (bool has_failed = true; has_failed;) {
        generator.rewind(2).value();
        generator.release_memory();
        allocations_to_failure = ++failing;
        const Result<void> outcome = generator.append(std::span(text).subspan(2));
        has_failed = allocations_to_failure.exchange(0) <= 0;
        CAPTURE(failing);
        if (!outcome) {
            REQUIRE((outcome.error().code() == ErrorCode::OutOfMemory && generator.length() == 2));
            generator.append(std::span(text).subspan(2)).value();
        }
        const std::span<const float> logits = generator.logits().value();
        REQUIRE(difference({logits, {logits.size()}}, expected, 1e-4, 1e-4) == "");
    }
    CHECK(failing > 10);
}

}  // namespace
}  // namespace onnxlite::test
