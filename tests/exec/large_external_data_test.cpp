#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/temporary_folder.hpp"

namespace onnxlite::test {
namespace {

detail::Writer external_floats(std::string_view name, const Shape& shape, int64_t offset) {
    using Proto = detail::proto::Tensor;
    detail::Writer encoded;
    encoded.text(Proto::name, name).integer(Proto::data_type, static_cast<int>(DataType::Float));
    for (const int64_t size : shape) {
        encoded.integer(Proto::dims, size);
    }
    const auto entry = [&](std::string_view key, std::string_view value) {
        encoded.message(Proto::external_data, detail::Writer().text(1, key).text(2, value));
    };
    entry("location", "weights.bin");
    entry("offset", std::to_string(offset));
    entry("length", std::to_string(shape.count() * 4));
    return encoded.integer(Proto::data_location, 1);
}

}  // namespace

// The file is sparse, and only the pages that the run reads are ever loaded.
TEST_CASE("a model with more than 4 GB of external data opens and runs") {
    if constexpr (sizeof(size_t) < 8) {
        return;
    }
    constexpr int64_t rows = (int64_t{5} << 30) / 8;
    const int64_t start = GENERATE(0, 3);
    const int64_t bias_start = start + rows * 8;

    const TemporaryFolder folder;
    std::ofstream weights(folder.path("weights.bin"), std::ios::binary);
    const auto write_pair = [&](int64_t offset, float first, float second) {
        const float pair[] = {first, second};
        weights.seekp(offset).write(reinterpret_cast<const char*>(pair), sizeof(pair));
    };
    write_pair(start, 1, 2);
    write_pair(start + (int64_t{1} << 32), 3, 4);
    write_pair(bias_start - 8, 5, 6);
    write_pair(bias_start, 10, 20);
    weights.close();
    REQUIRE(weights.good());

    TestGraph graph;
    const std::string indices = graph.input(ints({0, int64_t{1} << 29, rows - 1, 7}));
    graph.output(graph.add("Add", {graph.add("Gather", {"table", indices}), "bias"}));
    // A second graph field merges with the first.
    detail::Writer initializers;
    initializers.message(detail::proto::Graph::initializer, external_floats("table", {rows, 2}, start));
    initializers.message(detail::proto::Graph::initializer, external_floats("bias", {2}, bias_start));
    detail::Writer file;
    file.raw(graph.bytes()).message(detail::proto::Model::graph, initializers);

    Executor<> executor(Model::open(folder.write("model.onnx", file.bytes())).value(), {.map_weights = true});
    const Outputs outputs = executor.run(graph.feeds()).value();
    CHECK(mismatch(outputs[0], floats({4, 2}, {11, 22, 13, 24, 15, 26, 10, 20})) == "");
}

}  // namespace onnxlite::test
