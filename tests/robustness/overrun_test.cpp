// AddressSanitizer sees a kernel that steps outside its operands, although they lie inside larger blocks.
#include "onnxlite/core/poison.hpp"

#if defined(ONNXLITE_POISONS_MEMORY) && defined(__unix__)

#include <sys/wait.h>
#include <unistd.h>

#include "onnxlite/core/buffer_pool.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/temporary_folder.hpp"

namespace onnxlite::test {
namespace {

using Probe = std::function<const std::byte*(const RunContext& context)>;

/// Where the probing node stands, and so where its operands lie.
enum class Place : uint8_t { Arena, Result, Weights, Pool };

/// Reads the byte that `probe` points to. Returns what the child process printed.
std::string report_of(Place place, const Probe& probe) {
    const auto infer = [](InferContext& context) {
        context.output() = context.input();
        return true;
    };
    const auto run = [&](const RunContext& context, const Attributes& /*attributes*/) {
        const std::byte seen = *static_cast<const volatile std::byte*>(probe(context));
        std::fill_n(context.output(), context.output_view().size_bytes(), seen);
        return true;
    };
    const Schema schema{.domain = "test", .name = "Probe", .inputs = "X:T", .outputs = "Y:T", .types = {types::any}};
    const Tensor ones = floats({32}, std::vector<double>(32, 1));  // Whole cache lines, so alignment leaves no gap.
    TestGraph graph;
    std::string x = graph.add("Exp", {place == Place::Weights ? graph.constant(ones) : graph.input(ones)});
    x = place == Place::Pool ? graph.add("NonZero", {graph.input(floats({3}, {1, 1, 1}))}) : x;
    const std::string y = graph.add("test.Probe", {x});
    graph.output(place == Place::Arena ? graph.add("Concat", {y, x}, {{"axis", 0}}) : y);
    graph.output(graph.add("Sin", {graph.constant(ones)}));

    const TemporaryFolder folder;
    const pid_t child = fork();
    if (child == 0) {
        const bool is_redirected = std::freopen(folder.path("report").c_str(), "w", stderr) != nullptr;
        _exit(is_redirected && graph.run({.operators = {{schema, infer, run}}}) ? 0 : 2);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status == 0 ? "clean" : folder.read("report");
}

const std::byte* end_of(const TensorView& value) {
    return static_cast<const std::byte*>(value.data()) + value.size_bytes();
}

TEST_CASE("The byte after an operand is poisoned, and its last byte is not") {
    const Place place = GENERATE(Place::Arena, Place::Result, Place::Weights, Place::Pool);
    CAPTURE(place);
    CHECK(report_of(place, [](const RunContext& context) { return end_of(context.output_view()) - 1; }) == "clean");
    CHECK_THAT(report_of(place, [](const RunContext& context) { return end_of(context.output_view()); }),
               ContainsSubstring("AddressSanitizer"));
    CHECK_THAT(report_of(place, [](const RunContext& context) { return end_of(context.input_view()); }),
               ContainsSubstring("AddressSanitizer"));
}

TEST_CASE("The byte after memory that is kept for the run is poisoned") {
    CHECK(report_of(Place::Arena, [](const RunContext& context) { return context.keep(16) + 15; }) == "clean");
    CHECK_THAT(report_of(Place::Arena, [](const RunContext& context) { return context.keep(16) + 16; }),
               ContainsSubstring("use-after-poison"));
}

TEST_CASE("A buffer that has gone back to its pool is poisoned") {
    const auto returned = [](const RunContext& /*context*/) {
        static detail::BufferPool pool;
        return pool.take(8).data();
    };
    CHECK_THAT(report_of(Place::Arena, returned), ContainsSubstring("use-after-poison"));
}

}  // namespace
}  // namespace onnxlite::test

#endif
