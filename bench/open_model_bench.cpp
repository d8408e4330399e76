// Opening a 100 MB model and listing its nodes, which must not depend on the size of the weights.
#include <benchmark/benchmark.h>

#include <filesystem>
#include <string>

#include "onnxlite/model/opening.hpp"
#include "onnxlite/platform/write_file.hpp"
#include "onnxlite/wire/writer.hpp"

namespace onnxlite::detail {
namespace {

/// A chain of layers, each with a weight of its own.
Writer layered_model(int64_t layers, int64_t bytes) {
    const std::string weights(static_cast<size_t>(bytes / layers / 4 * 4), '\1');
    Writer graph;
    for (int64_t layer = 0; layer < layers; ++layer) {
        const std::string name = "layer_" + std::to_string(layer);
        Writer node;
        node.text(proto::Node::op_type, "Add").text(proto::Node::name, name);
        node.text(proto::Node::input, "value_" + std::to_string(layer)).text(proto::Node::input, name);
        graph.message(proto::Graph::node, node.text(proto::Node::output, "value_" + std::to_string(layer + 1)));
    }
    for (int64_t layer = 0; layer < layers; ++layer) {
        Writer tensor;
        tensor.integer(proto::Tensor::dims, static_cast<int64_t>(weights.size() / 4));
        tensor.integer(proto::Tensor::data_type, static_cast<int>(DataType::Float));
        tensor.text(proto::Tensor::name, "layer_" + std::to_string(layer));
        graph.message(proto::Graph::initializer, tensor.text(proto::Tensor::raw_data, weights));
    }
    Writer model;
    model.integer(proto::Model::ir_version, 10).message(proto::Model::graph, graph);
    return model;
}

void open_and_list_nodes(benchmark::State& state) {
    const std::string path = (std::filesystem::temp_directory_path() / "onnxlite-open-bench.onnx").string();
    write_file(path, layered_model(state.range(0), 100 << 20).bytes()).value();
    for ([[maybe_unused]] auto turn : state) {
        const Model model = Model::open(path).value();
        for (const NodeView node : model.graph().nodes()) {
            benchmark::DoNotOptimize(node.op_type().size() + node.name().size());
        }
    }
    std::filesystem::remove(path);
}

BENCHMARK(open_and_list_nodes)->Arg(100)->Arg(400)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace onnxlite::detail
