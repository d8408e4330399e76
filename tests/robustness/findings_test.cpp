// What the fuzzers have found, and the same faults elsewhere.
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

/// The message with which loading or running fails.
std::string fault_in(const TestGraph& graph) {
    const Result<Outputs> outputs = graph.run();
    return outputs ? "none" : std::string(outputs.error().message());
}

std::string add_convolved_image(TestGraph& graph, const Shape& shape = {1, 4, 4, 4}) {
    return graph.add("Conv", {graph.input(random_tensor(shape, 1)), graph.constant(random_tensor({4, 4, 1, 1}, 2))});
}

TEST_CASE("A .pb sequence with items of two kinds is refused") {
    using Proto = detail::proto::Container;
    detail::Writer sequence;
    sequence.text(Proto::tensors, to_pb(TensorView(DataType::Float, nullptr, {0})).value()).text(Proto::sequences, "");
    CHECK_THAT(parse_pb(sequence.bytes(), DataType::Sequence).error().what(), ContainsSubstring("one kind"));
}

TEST_CASE("A Dropout that is computed in a wider type keeps its mask") {
    TestGraph graph;
    const std::string x = graph.add("Relu", {graph.input(tensor_of(DataType::Float16, {2}, {-1, 2}))});
    graph.node("Dropout", {x}, {"y", "mask"});
    const Outputs outputs = graph.output("y").output("mask").run().value();
    CHECK(mismatch(outputs[0], tensor_of(DataType::Float16, {2}, {0, 2})) == "");
    CHECK(mismatch(outputs[1], tensor<bool>({2}, {true, true})) == "");
}

TEST_CASE("A list that claims to be huge is refused without being walked") {
    TestGraph graph;
    const std::string block = graph.declare("block", DataType::Int64, Shape{int64_t{1} << 47});
    graph.output(graph.add("Col2Im", {graph.input(random_tensor({1, 4, 4}, 1)), graph.constant(ints({3, 3})), block}));
    CHECK_THAT(fault_in(graph), ContainsSubstring("block_shape has 140737488355328 values; expected 2"));
}

TEST_CASE("An attribute beside the input that replaced it is refused before any rule reads it") {
    TestGraph squeezed;
    const std::string image = add_convolved_image(squeezed, {1, 4, 2, 1});
    const std::string signal = squeezed.add("Squeeze", {image, squeezed.constant(ints({3}))},
                                            {{"axes", {GENERATE(as<int64_t>(), 2, -(1LL << 61))}}});
    CHECK_THAT(fault_in(squeezed.output(squeezed.add("Tanh", {signal}))), ContainsSubstring("no attribute 'axes'"));

    TestGraph padded;
    const Names operands{padded.input(random_tensor({1, 1, 3}, 1)), padded.constant(ints({0, 0, 2, 0, 0, 0}))};
    const std::string x = padded.add("Pad", operands, {{"pads", {0, 0, 0, 0, 0, 2}}});
    padded.output(padded.add("Conv", {x, padded.constant(random_tensor({1, 1, 2}, 2))}));
    CHECK_THAT(fault_in(padded), ContainsSubstring("no attribute 'pads'"));
}

TEST_CASE("Rules stay out of the body of a faulty node, which nothing has checked") {
    TestGraph graph;
    TestGraph body;
    body.declare("turn", DataType::Int64, Shape());
    body.output(body.declare("goes_on", DataType::Bool, Shape()));
    const std::string image = add_convolved_image(graph);
    const std::string pooled = body.add("MaxPool", {image}, {{"kernel_shape", {2, 2}}, {"strides", {2, 2, 2}}});
    body.output(body.add("ReduceMean", {pooled, graph.constant(ints({-4}))}));
    TestGraph faulty;
    faulty.output(faulty.add("Loop", {graph.constant(tensor<int64_t>({}, {2})), ""}, {{"body", body}}));
    TestGraph sound;
    sound.output(sound.add("Relu", {image}));
    const std::string choice = graph.input(tensor<bool>({}, {true}));
    graph.output(graph.add("If", {choice}, {{"then_branch", sound}, {"else_branch", faulty}}));
    CHECK(fault_in(graph) == "none");
    graph.feed(choice, tensor<bool>({}, {false}));
    CHECK_THAT(fault_in(graph), ContainsSubstring("strides has 3 values"));
}

TEST_CASE("A file cannot give a node an attribute that only rules and fused operators read") {
    TestGraph graph;
    const TestAttributes marked{{"perm", {0, 2, 1, 3}}, {"onnxlite.restores_layout", 1}};
    const std::string moved = graph.add("Transpose", {graph.input(random_tensor({1, 3, 3, 3}, 1))}, marked);
    CHECK_THAT(fault_in(graph.output(graph.add("Relu", {moved}))),
               ContainsSubstring("no attribute 'onnxlite.restores_layout'"));

    TestGraph rounded;
    const Names operands{rounded.input(floats({1, 1, 3}, {1, 2, 3})), rounded.constant(floats({1, 1, 2}, {1, 1}))};
    rounded.output(rounded.add("Conv", operands, {{"strides", {2}}, {"ceil_mode", 1}}));
    CHECK_THAT(fault_in(rounded), ContainsSubstring("no attribute 'ceil_mode'"));
}

TEST_CASE("A product over no depth is zero, on every instruction set") {
    TestGraph graph;
    graph.output(graph.add("MatMul", {graph.input(floats({6, 0}, {})), graph.input(floats({0, 31}, {}))}));
    CHECK(mismatch(graph.run().value()[0], Tensor::zeros(DataType::Float, {6, 31}).value()) == "");
    CHECK(graph.optimization_mismatch() == "");
}

TEST_CASE("Optimising may fold inside the branches of an If, and then the If itself") {
    TestGraph graph;
    const std::string empty = graph.add("Neg", {graph.constant(floats({2, 0}, {}))});
    TestGraph branch;
    branch.output(branch.add("Abs", {branch.add("Add", {empty, graph.constant(scalar(1))})}));
    const std::string choice = graph.input(tensor<bool>({}, {true}));
    graph.output(graph.add("If", {choice}, {{"then_branch", branch}, {"else_branch", branch}}));
    const std::string file = graph.bytes();
    edit::Document document(Model::parse(file).value());
    REQUIRE(optimize(document));
    const Outputs outputs = Executor<>(document.to_model().value()).run(graph.feeds()).value();
    CHECK(mismatch(outputs[0], floats({2, 0}, {})) == "");
}

}  // namespace
TEST_CASE("no elements are worked out for a result with too many dimensions") {
    Shape ones;
    ones.resize(max_rank - 1, 1);
    TestGraph graph;
    const std::string indices = graph.constant(tensor_of(DataType::Int64, ones, {1}));
    graph.output(graph.add("Gather", {graph.constant(random_tensor({3, 3, 2}, 1)), indices}));
    CHECK_THAT(fault_in(graph), ContainsSubstring("its output has more than"));
}

TEST_CASE("every convolution refuses a kernel_shape that contradicts its weights") {
    const Tensor bytes = tensor_of(DataType::UInt8, {1, 1, 2, 2}, {1, 2, 3, 4});
    const Tensor reals = random_tensor({1, 1, 2, 2}, 1);
    const TestAttributes wrong{{"kernel_shape", {1, 1}}};
    const OpCase cases[] = {{"Conv", {reals, reals}, wrong},
                            {"ConvTranspose", {reals, reals}, wrong},
                            {"ConvInteger", {bytes, bytes}, wrong},
                            {"DeformConv", {reals, reals, random_tensor({1, 8, 1, 1}, 2)}, wrong}};
    for (const OpCase& test : cases) {
        CHECK_THAT(refusal_of(test), ContainsSubstring("does not match the weights"));
    }
}

}  // namespace onnxlite::test
