#include "support/catch.hpp"
#include "support/devices.hpp"

namespace onnxlite::test {
namespace {

constexpr DeviceCheck exactly{.rtol = 0, .atol = 0};

std::string some(TestGraph& graph, const Shape& shape, DataType type) {
    const double size = type == DataType::Int64 ? 1e12 : 100;
    return graph.input(random_tensor(shape, static_cast<unsigned>(shape.count()), -size, size, type));
}

}  // namespace

TEST_CASE("strided copies and padding on the device move elements of any size") {
    const DataType type = GENERATE(DataType::Float, DataType::Int64, DataType::Int8);
    TestGraph graph;
    const auto list = [&](std::initializer_list<int64_t> items) { return graph.constant(ints(items)); };
    const std::string x = some(graph, {2, 37, 9, 12}, type);
    graph.output(graph.add("Transpose", {x}, {{"perm", {0, 2, 3, 1}}}));
    graph.output(graph.add("Transpose", {x}, {{"perm", {2, 1, 0, 3}}}));
    graph.output(graph.add("Transpose", {x}));
    graph.output(graph.add("Transpose", {some(graph, {70, 33}, type)}));
    graph.output(graph.add("Slice", {x, list({30, 1}), list({2, 12}), list({1, 3}), list({-3, 2})}));
    graph.output(graph.add("Slice", {x, list({4}), list({12}), list({3})}));
    graph.output(graph.add("Slice", {x, list({1}), list({2}), list({0})}));
    graph.output(graph.add("Slice", {some(graph, {3, 64}, type), list({1}), list({2})}));
    graph.output(graph.add("Slice", {x, graph.input(ints({1})), graph.input(ints({6})), list({2})}));
    graph.output(graph.add("Expand", {some(graph, {3, 1, 4}, type), list({2, 3, 5, 4})}));
    graph.output(graph.add("Expand", {some(graph, {}, type), graph.input(ints({7}))}));
    graph.output(graph.add("Tile", {some(graph, {2, 3}, type), list({3, 2})}));
    const std::string image = some(graph, {1, 8, 4, 6}, type);
    graph.output(graph.add("DepthToSpace", {image}, {{"blocksize", 2}, {"mode", "CRD"}}));
    graph.output(graph.add("SpaceToDepth", {image}, {{"blocksize", 2}}));
    const std::string small = some(graph, {3, 5, 4}, type);
    for (const char* mode : {"constant", "reflect", "edge", "wrap"}) {
        graph.output(graph.add("Pad", {small, list({7, -1, 0, 1, 9, 0}), some(graph, {}, type)}, {{"mode", mode}}));
    }
    graph.output(graph.add("Pad", {small, list({2, 1}), "", list({-1})}));
    graph.output(graph.add("Pad", {some(graph, {0, 3}, type), list({1, 0, 1, 2}), some(graph, {}, type)}));
    graph.output(graph.add("CenterCropPad", {small, list({6, 2, 4})}));
    CHECK(device_mismatch(graph, exactly) == "");
}

TEST_CASE("the device joins and splits any number of parts") {
    const DataType type = GENERATE(DataType::Float, DataType::Int64);
    TestGraph graph;
    for (const Shape& widths : {Shape{8, 4}, Shape{3, 0, 1, 5, 2, 7, 1, 1, 4, 6}, Shape{64, 128}}) {
        Names parts;
        Names pieces;
        for (const int64_t width : widths) {
            parts.push_back(some(graph, {widths[0] == 64 ? 1 : 13, width}, type));
            pieces.push_back(parts.back() + " again");
        }
        const std::string whole = graph.add("Concat", parts, {{"axis", 1}});
        const std::span sizes(widths.begin(), widths.end());
        const Tensor lengths = tensor_of(DataType::Int64, {widths.rank()}, {std::rbegin(sizes), std::rend(sizes)});
        graph.node("Split", {whole, graph.constant(lengths)}, pieces, {{"axis", -1}});
        graph.output(whole);
        for (const std::string& piece : pieces) {
            graph.output(piece);
        }
    }
    CHECK(device_mismatch(graph, exactly) == "");
}

TEST_CASE("joins, slices and gathers along one axis become one step on the device") {
    const auto [type, inner] = GENERATE(table<DataType, int>({{DataType::Float, 1}, {DataType::Int64, 3}}));
    TestGraph graph;
    const auto list = [&](std::initializer_list<int64_t> items) { return graph.constant(ints(items)); };
    const auto join = [&](const Names& parts) { return graph.add("Concat", parts, {{"axis", -2}}); };
    const auto slice = [&](const std::string& x, int64_t start, int64_t end, int64_t step) {
        return graph.add("Slice", {x, list({start}), list({end}), list({1}), list({step})});
    };
    const std::string a = some(graph, {5, 8, inner}, type);
    const std::string b = some(graph, {5, 12, inner}, type);
    const std::string both = join({a, b});
    graph.output(slice(both, 4, 16, 1)).output(slice(both, -1, 0, -3));
    graph.output(join({slice(b, 5, 12, 1), slice(b, 0, 5, 1)}));
    const std::string shuffled = graph.add("Gather", {join({b, a}), list({19, 0, -2, 7, 7, 12})}, {{"axis", 1}});
    graph.node("Split", {shuffled, list({2, 4})}, {"first", "second"}, {{"axis", 1}});
    graph.output("second").output(join({a, "first"}));
    const Names steps = graph.steps({.device = test_device()});
    CHECK(std::count(steps.begin(), steps.end(), "Pick") == 5);
    CHECK(steps.size() == 5 + 3);  // With the copies there and back.

    std::string many = a;
    for (int width = 1; width < 10; ++width) {
        many = join({many, some(graph, {5, width, inner}, type)});
    }
    graph.output(many);
    graph.output(slice(join({graph.constant(random_tensor({5, 4, inner}, 1, 0, 9, type)), a}), 0, 3, 1));
    CHECK(device_mismatch(graph, exactly) == "");
}

TEST_CASE("merged joins on the device still refuse parts that do not fit") {
    TestGraph graph;
    const std::string a = graph.input(random_tensor({4, 3}, 1));
    const std::string b = graph.feed(graph.declare("b", DataType::Float, Shape{-1, 2}), random_tensor({3, 2}, 2));
    graph.output(graph.add("Concat", {graph.add("Concat", {a, b}, {{"axis", 1}}), a}, {{"axis", 1}}));
    CHECK(refusal_on_device(graph).find("cannot join") != std::string::npos);
}

TEST_CASE("the device gathers by indices of either type, from either end") {
    const auto [type, index] =
        GENERATE(std::pair(DataType::Float, DataType::Int64), std::pair(DataType::Int64, DataType::Int32));
    TestGraph graph;
    const auto indices = [&graph, index = index](const Shape& shape) {
        return graph.input(random_tensor(shape, 3, -5, 5, index));
    };
    const std::string x = some(graph, {5, 7, 8}, type);
    for (const int axis : {0, 1, 2}) {
        graph.output(graph.add("Gather", {x, indices({3, 4})}, {{"axis", axis}}));
        graph.output(graph.add("GatherElements", {x, indices({4, 7, 4})}, {{"axis", axis}}));
    }
    graph.output(graph.add("Gather", {x, graph.constant(tensor<int64_t>({}, {-2}))}, {{"axis", 1}}));
    graph.output(graph.add("GatherND", {x, indices({6, 2})}));
    graph.output(graph.add("GatherND", {x, indices({5, 3, 2})}, {{"batch_dims", 1}}));
    CHECK(device_mismatch(graph, exactly) == "");
}

TEST_CASE("the device refuses an index or a position that is out of range") {
    for (const int64_t index : {int64_t{3}, int64_t{-4}, int64_t{1} << 32}) {
        TestGraph gather;
        gather.output(gather.add("Gather", {some(gather, {3, 4}, DataType::Float), gather.input(ints({0, index}))}));
        CHECK(refusal_on_device(gather).find("out of range") != std::string::npos);
        TestGraph scatter;
        scatter.output(
            scatter.add("TensorScatter", {some(scatter, {1, 4, 2}, DataType::Float),
                                          some(scatter, {1, 2, 2}, DataType::Float), scatter.input(ints({index}))}));
        CHECK(refusal_on_device(scatter).find("cannot write") != std::string::npos);
    }
}

TEST_CASE("the device refuses a result whose sizes overflow its words") {
    for (const std::string_view op : {"Expand", "Resize"}) {
        TestGraph graph;
        const std::string x = some(graph, {2, 1}, DataType::Float);
        const std::string sizes = graph.constant(ints({2, int64_t{1} << 32}));
        const std::string huge = graph.add(op, op == "Expand" ? Names{x, sizes} : Names{x, "", "", sizes});
        graph.output(graph.add("ReduceMax", {huge}));
        const Result<Outputs> outputs = graph.run({.device = test_device()});
        REQUIRE(!outputs);
        CHECK(outputs.error().code() == ErrorCode::LimitExceeded);
    }
}

TEST_CASE("the device fills ranges, triangles, caches and one-hot products") {
    TestGraph graph;
    for (const DataType type : {DataType::Float, DataType::Int64}) {
        const auto number = [&](double value) { return graph.input(tensor_of(type, {}, {value})); };
        graph.output(graph.add("Range", {number(100.5), number(-900), number(-3.25)}));
        const std::string x = some(graph, {2, 5, 6}, type);
        for (const int64_t k : {int64_t{-1}, int64_t{1} << 40}) {
            graph.output(graph.add("Trilu", {x, graph.input(tensor<int64_t>({}, {k}))}, {{"upper", 0}}));
        }
        graph.output(graph.add("Trilu", {x}));
        const std::string update = some(graph, {2, 3, 6}, type);
        graph.output(graph.add("TensorScatter", {x, update, graph.input(ints({2, 0}))}));
        graph.output(
            graph.add("TensorScatter", {x, update, graph.input(ints({-1, 1LL << 40}))}, {{"mode", "circular"}}));
    }
    graph.output(graph.add("ConstantOfShape", {graph.input(ints({3, 100}))}, {{"value", ints({-7})}}));
    const std::string wanted = graph.input(random_tensor({40, 1}, 1, 0, 7, DataType::Int32));
    const std::string matches = graph.add("Equal", {wanted, graph.constant(s32({5}, {4, 1, 0, 4, 2}))});
    graph.output(graph.add("MatMul", {graph.add("Cast", {matches}, {{"to", DataType::Float}}),
                                      graph.constant(random_tensor({5, 12}, 2))}));
    CHECK(device_mismatch(graph, exactly) == "");
}

}  // namespace onnxlite::test
