// A small model can ask one step for hours of work. These tests would not end if that step ignored the timeout.
#include <atomic>

#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/values.hpp"

namespace onnxlite::test {
namespace {

constexpr int64_t long_size = 1 << 21;

/// The model computes it from a scalar input, so that neither the file nor the load is large.
std::string spread(TestGraph& graph, const Tensor& value, const Shape& shape) {
    const Tensor sizes = tensor_of(DataType::Int64, {shape.rank()}, std::vector<double>(shape.begin(), shape.end()));
    return graph.add("Expand", {graph.input(value), graph.constant(sizes)});
}

std::string long_pool(TestGraph& graph) {
    const std::string x = spread(graph, tensor<double>({}, {1}), {1, 1, long_size});
    return graph.add("MaxPool", {x}, {{"kernel_shape", {long_size / 2}}});
}

std::string long_normalization(TestGraph& graph) {
    return graph.add("LRN", {spread(graph, scalar(1), {1, long_size, 1, 1})}, {{"size", long_size}});
}

/// Boxes without an area suppress nothing, so each is compared with all that came before.
std::string long_suppression(TestGraph& graph) {
    const std::string boxes = spread(graph, scalar(0), {1, long_size / 2, 4});
    const std::string scores = spread(graph, scalar(1), {1, 1, long_size / 2});
    return graph.add("NonMaxSuppression", {boxes, scores, graph.constant(ints({long_size}))});
}

std::string long_alignment(TestGraph& graph) {
    const std::string image = spread(graph, scalar(1), {1, 1, 8, 8});
    const Names inputs = {image, graph.constant(floats({1, 4}, {0, 0, 7, 7})), graph.constant(ints({0}))};
    return graph.add("RoiAlign", inputs, {{"output_height", 64}, {"output_width", 64}, {"sampling_ratio", 16384}});
}

std::string long_count(TestGraph& graph) {
    return graph.add("TfIdfVectorizer", {spread(graph, ints({1}), {long_size})},
                     {{"mode", "TF"},
                      {"min_gram_length", 2},
                      {"max_gram_length", 2},
                      {"max_skip_count", long_size},
                      {"pool_int64s", {1, 1}},
                      {"ngram_counts", {0, 0}},
                      {"ngram_indexes", {0}}});
}

std::string long_search(TestGraph& graph) {
    const std::string text(long_size, 'a');
    return graph.add("com.microsoft.Tokenizer", {graph.input(string_tensor({1}, {text}))},
                     {{"tokenexp", "a+b"}, {"mark", 0}, {"mincharnum", 1}, {"pad_value", "#"}});
}

}  // namespace

TEST_CASE("a timeout ends a step whose work grows with the square of its input") {
    for (const auto add_step :
         {long_pool, long_normalization, long_suppression, long_alignment, long_count, long_search}) {
        TestGraph graph;
        graph.output(add_step(graph));
        const std::string bytes = graph.bytes();
        Executor executor{Model::parse(bytes).value(), {.threads = 2}};
        CHECK(executor.run(graph.feeds(), {.timeout_seconds = 0.1}).error().code() == ErrorCode::Cancelled);
    }
}

TEST_CASE("a step that has seen a cancellation gives no result, even if the flag is cleared") {
    std::atomic<bool> cancel = false;
    const auto run = [&](const RunContext& context, const Attributes& /*attributes*/) {
        CHECK_FALSE(context.is_cancelled());
        cancel = true;
        CHECK(context.is_cancelled());
        cancel = false;
        return true;
    };
    const CustomOperator wavering{{.domain = "test", .name = "Waver", .inputs = "X:float"}, like_first_input, run};
    TestGraph graph;
    graph.output(graph.add("test.Waver", {graph.input(scalar(1))}));
    const std::string bytes = graph.bytes();
    Executor executor{Model::parse(bytes).value(), {.operators = {wavering}}};
    for (int turn = 0; turn < 2; ++turn) {
        CHECK(executor.run(graph.feeds(), {.cancel = &cancel}).error().message() == "the run was cancelled");
    }
}

}  // namespace onnxlite::test
