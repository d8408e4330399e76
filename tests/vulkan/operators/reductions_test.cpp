#include "support/catch.hpp"
#include "support/devices.hpp"

namespace onnxlite::test {

TEST_CASE("the device reduces floats along any axes, and cuts long lines") {
    TestGraph graph;
    const auto reduce = [&](const char* op, const std::string& x, std::initializer_list<int64_t> axes) {
        graph.output(graph.add(op, {x, graph.constant(ints(axes))}));
    };
    for (const Shape& shape : {Shape{3, 70, 12}, Shape{2, 9001, 3}, Shape{1, 5000, 4}, Shape{4, 0, 3}}) {
        const std::string x = graph.input(random_tensor(shape, 1, -0.5, 2));
        for (const char* op : {"ReduceMean", "ReduceMax"}) {
            reduce(op, x, {1});
            reduce(op, x, {0, 2});
            reduce(op, x, {1, 2});
        }
        reduce("ReduceLogSumExp", x, {1});
        reduce("ReduceL2", x, {1, 2});
    }
    const std::string special = graph.input(floats({3, 3}, {1, NAN, 3, -INFINITY, -INFINITY, -INFINITY, 2, 5, -4}));
    for (const char* op : {"ReduceMin", "ReduceMax", "ReduceProd", "ReduceLogSumExp"}) {
        reduce(op, special, {1});
    }
    graph.output(graph.add("ReduceSum", {special, graph.input(ints({0}))}));
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("the device reduces integers exactly, and locates the first or the last extreme") {
    TestGraph graph;
    const std::string axis = graph.constant(ints({1}));
    for (const Shape& shape : {Shape{5, 3}, Shape{2, 9001, 3}}) {
        const std::string wide = graph.input(random_tensor(shape, 1, -1e12, 1e12, DataType::Int64));
        for (const char* op : {"ReduceSum", "ReduceMean", "ReduceMin"}) {
            graph.output(graph.add(op, {wide, axis}));
        }
        const std::string tied = graph.add("Floor", {graph.input(random_tensor(shape, 2, -9, 9))});
        for (const int takes_last : {0, 1}) {
            graph.output(graph.add("ArgMax", {tied}, {{"axis", 1}, {"select_last_index", takes_last}}));
        }
    }
    for (const DataType type : {DataType::Int8, DataType::Bool}) {
        graph.output(graph.add("ReduceMax", {graph.input(random_tensor({4, 0}, 1, 0, 1, type)), axis}));
        graph.output(graph.add("ReduceMin", {graph.input(random_tensor({9, 2}, 1, 0, 2, type)), axis}));
    }
    const std::string small = graph.input(random_tensor({4, 3}, 3, -1e6, 1e6, DataType::Int32));
    for (const char* op : {"ReduceProd", "ReduceSumSquare", "ArgMin"}) {
        graph.output(graph.add(op, {small}));
    }
    graph.output(graph.add("ArgMin", {graph.input(floats({2, 3}, {-INFINITY, NAN, NAN, 1, 0, -0.0}))}, {{"axis", 1}}));
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("running sums and products on the device go either way") {
    TestGraph graph;
    const std::string axis = graph.input(ints({-2}));
    for (const Shape& shape : {Shape{3, 5, 1}, Shape{2, 4999, 3}}) {
        const std::string wide = graph.input(random_tensor(shape, 1, -1e12, 1e12, DataType::Int64));
        graph.output(graph.add("CumSum", {wide, axis}, {{"exclusive", 1}, {"reverse", 1}}));
        graph.output(graph.add("CumProd", {graph.input(random_tensor(shape, 2, 0.99, 1.01)), axis}));
    }
    graph.output(graph.add("CumSum", {graph.input(random_tensor({70, 2}, 3)), axis}));
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("softmaxes on the device take lines of any length and direction") {
    TestGraph graph;
    for (const Shape& shape : {Shape{7, 49}, Shape{2, 16, 132}, Shape{1, 20000}, Shape{3, 5, 3}}) {
        const std::string x = graph.input(random_tensor(shape, 1, 90, 110));
        graph.output(graph.add("Softmax", {x}, {{"axis", 1}}));
    }
    const std::string masked = graph.input(floats({3, 3}, {1, -INFINITY, 19, 0, 0, 0, 2e30, -1e30, 4}));
    graph.output(graph.add("LogSoftmax", {masked}));
    graph.output(graph.add("Softmax", {masked}));
    const std::string x = graph.input(floats({3, 3}, {1, -2, 3, 0, 0, 0, 2e30, -1e30, 4}));
    graph.output(graph.add("LpNormalization", {x}));
    graph.output(graph.add("LpNormalization", {x}, {{"p", 1}}));
    CHECK(device_mismatch(graph, {.atol = 1e-12}) == "");
}

TEST_CASE("normalisations on the device keep their digits beside a large mean") {
    TestGraph graph;
    const auto some = [&](const Shape& shape, double mean = 0) {
        return graph.input(random_tensor(shape, static_cast<unsigned>(shape.count()), mean - 1, mean + 1));
    };
    for (const Shape& shape : {Shape{5, 67}, Shape{130, 64}, Shape{1, 20000}}) {
        const std::string x = some(shape, 1000);
        const std::string y = x + " normalized";
        graph.node("LayerNormalization", {x, some({shape[1]}), some({shape[1]}, 1)}, {y, y + " mean", y + " factor"});
        graph.output(y).output(y + " mean").output(y + " factor");
        graph.output(graph.add("RMSNormalization", {x, some({shape[1]})}));
    }
    graph.output(graph.add("LayerNormalization", {some({3, 4, 8}), some({3, 1, 8}), some({4, 1})}, {{"axis", 1}}));
    graph.output(graph.add("com.microsoft.SkipLayerNormalization", {some({1, 3, 8}), some({1, 3, 8}, 2), some({8})}));
    for (const Shape& shape : {Shape{2, 6, 5, 7}, Shape{2, 6, 16}}) {
        const std::string x = some(shape, 3);
        graph.output(graph.add("GroupNormalization", {x, some({6}), some({6}, 1)}, {{"num_groups", 3}}));
        graph.output(graph.add("InstanceNormalization", {x, some({6}), some({6}, 1)}));
        graph.output(graph.add("BatchNormalization", {x, some({6}), some({6}, 1), some({6}, 3), some({6}, 2)}));
    }
    CHECK(device_mismatch(graph) == "");
}

}  // namespace onnxlite::test
