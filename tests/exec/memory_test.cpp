// What an executor holds after runs of many sizes, and what it gives back.
#include <cstdlib>
#include <cstring>
#include <random>

#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace {

constexpr size_t size_prefix = alignof(std::max_align_t);

}  // namespace

// Under a sanitizer, this form does not call the other.
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
    auto* memory = static_cast<char*>(std::malloc(size + size_prefix));
    if (memory == nullptr) {
        return nullptr;
    }
    ++onnxlite::test::allocations;
    onnxlite::test::allocated_bytes += static_cast<int64_t>(size);
    std::memcpy(memory, &size, sizeof(size));
    return memory + size_prefix;
}

void* operator new(std::size_t size) {
    if (void* memory = operator new(size, std::nothrow)) {
        return memory;
    }
    throw std::bad_alloc();
}

void operator delete(void* memory) noexcept {
    if (memory != nullptr) {
        char* start = static_cast<char*>(memory) - size_prefix;
        size_t size = 0;
        std::memcpy(&size, start, sizeof(size));
        onnxlite::test::allocated_bytes -= static_cast<int64_t>(size);
        std::free(start);
    }
}

void operator delete(void* memory, std::size_t) noexcept {
    operator delete(memory);
}

namespace onnxlite::test {
namespace {

enum class Sized { ByInput, ByData, InBranch };

/// Stretches a signal in three stages, as a vocoder does. Its length is that of `x`, or the number in `length`.
std::string stretching_model(Sized sized) {
    TestGraph graph;
    graph.declare("x", DataType::Float, Shape{-1});
    graph.declare("length", DataType::Int64, Shape{1});
    const auto stretch = [&](TestGraph& into) {
        std::string signal = sized == Sized::ByInput ? "x" : into.add("ConstantOfShape", {"length"});
        for (int stage = 0; stage < 3; ++stage) {
            signal = into.add("Concat", {signal, signal, signal}, {{"axis", 0}});
        }
        return signal;
    };
    if (sized != Sized::InBranch) {
        return graph.output(stretch(graph)).bytes();
    }
    TestGraph branch;
    branch.output(stretch(branch));
    TestGraph other;
    other.output(other.add("Neg", {"x"}));
    graph.node("If", {graph.add("Cast", {"length"}, {{"to", 9}})}, {"y"},
               {{"then_branch", branch}, {"else_branch", other}});
    return graph.output("y").bytes();
}

constexpr int64_t longest = 100000;

bool run_length(Executor<>& executor, int64_t length) {
    static const std::vector<float> zeros(longest);
    const Result<Outputs> outputs = executor.run({{"x", {zeros.data(), {length}}}, {"length", {&length, {1}}}});
    return outputs && static_cast<int64_t>((*outputs)[0].size()) == 27 * length;
}

TEST_CASE("Whatever the order of shapes, an executor holds little more than its largest run needs") {
    const std::string file = stretching_model(GENERATE(Sized::ByInput, Sized::ByData, Sized::InBranch));
    const Model model = Model::parse(file).value();
    Executor<> fresh(model);
    Executor<> executor(model);
    REQUIRE(run_length(executor, 1));

    int64_t before = allocated_bytes;
    REQUIRE(run_length(fresh, longest));
    const int64_t needed = allocated_bytes - before;
    REQUIRE(needed > 27 * longest * 4);

    before = allocated_bytes;
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    int64_t most = 0;
    for (int turn = 0; turn < 60; ++turn) {
        const int64_t rising = longest * (turn + 1) / 20;
        REQUIRE(run_length(executor, turn < 20 ? rising : 1 + static_cast<int64_t>(random() % longest)));
        most = std::max<int64_t>(most, allocated_bytes - before);
    }
    CHECK(most <= needed + needed / 4);

    SECTION("and stops allocating when a shape repeats") {
        const auto run_again = [&] { return run_length(executor, longest / 3); };
        REQUIRE((run_again() && run_again() && run_again()));
        CHECK(allocations_in(run_again) == 0);
    }
    SECTION("and release_memory gives it all back") {
        executor.release_memory();
        CHECK(allocated_bytes - before < 10000);
        CHECK(run_length(executor, 7));
    }
}

TEST_CASE("Outputs that were collected and then dropped do not stay with the executor") {
    const std::string file = stretching_model(Sized::ByInput);
    Executor<> executor(Model::parse(file).value());
    const std::vector<float> x(longest / 10);
    const int64_t length = 0;
    std::vector<Outputs> collected;
    const int64_t before = allocated_bytes;
    for (int turn = 0; turn < 40; ++turn) {
        collected.push_back(executor.run({{"x", {x, {x.size()}}}, {"length", {&length, {1}}}}).value());
    }
    const int64_t at_most = allocated_bytes - before;
    collected.clear();
    REQUIRE(run_length(executor, longest / 10));
    CHECK(allocated_bytes - before < at_most / 8);
}

TEST_CASE("release_memory keeps the state, the bindings and the outputs that the caller holds") {
    TestGraph graph;
    graph.node("Add", {graph.declare("x", DataType::Float, Shape{1}), graph.declare("sum", DataType::Float, Shape{1})},
               {"next"});
    graph.node("Neg", {"next"}, {"y"});
    const std::string file = graph.output("next").output("y").bytes();
    Executor<> executor(Model::parse(file).value(), {.state = {{"next", "sum"}}});
    const std::vector<float> x{2};
    std::vector<float> y{0};
    executor.bind_input("x", {x, {1}}).value();
    executor.bind_output("y", y).value();
    const Outputs first = executor.run().value();
    executor.release_memory();
    executor.run().value();
    CHECK(y[0] == -4);
    CHECK(first["next"].as<float>()[0] == 2);
}

}  // namespace
}  // namespace onnxlite::test
