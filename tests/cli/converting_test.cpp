// The commands compare, convert and quantize.
#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/models.hpp"

namespace converting_test {

using namespace onnxlite;

struct TwoModels : TemporaryFolder {
    TwoModels() {
        const std::vector<float> x{1, 2, 3, 4};
        write("sets/a/input_0.pb", to_pb({x, {1, 4}}, "x").value());
        write("arrays/a.npy", to_npy({x, {1, 4}}).value());
        write_model("a.onnx", 1);
        write_model("b.onnx", 1.5F);
    }

    void write_model(const std::string& name, float weight) const {
        const std::vector<float> weights(4 * 64, weight);
        test::TestGraph graph(20);
        graph.node("Neg", {graph.declare("x", DataType::Float, Shape{-1, 4})}, {"negated"});
        graph.node("MatMul", {"negated", graph.constant(Tensor::copy_of({weights, {4, 64}}).value())}, {"product"});
        graph.node("Round", {"product"}, {"first"});
        graph.node("Round", {graph.add("Abs", {"first"})}, {"second"});
        write(name, graph.output("second").bytes());
    }

    std::string ask(int status, const test::Names& arguments) const {
        const CommandOutcome outcome = run_onnxlite(*this, arguments);
        CAPTURE(arguments, outcome.out, outcome.err);
        CHECK(outcome.status == status);
        return outcome.out + outcome.err;
    }
};

TEST_CASE_METHOD(TwoModels, "compare names the first value that differs") {
    CHECK_THAT(ask(0, {"compare", "a.onnx"}), ContainsSubstring("all values agree (5 compared)"));
    CHECK_THAT(ask(1, {"compare", "a.onnx", "b.onnx", "--data-set", "sets/a"}),
               ContainsSubstring("first difference: 'product', from MatMul node 'product'\n"
                                 "  absolute error 5, relative error 0.5\n"));
    ask(0, {"compare", "a.onnx", "b.onnx", "--input", "arrays/a.npy", "--atol", "5"});
}

TEST_CASE_METHOD(TwoModels, "convert writes a model, or lists the nodes in the way") {
    CHECK_THAT(ask(0, {"convert", "a.onnx", "--opset", "11", "-o", "c.onnx"}), ContainsSubstring("opset 20 to 11"));
    ask(0, {"compare", "a.onnx", "c.onnx"});
    CHECK_THAT(ask(1, {"convert", "a.onnx", "--opset", "10", "-o", "d.onnx"}),
               ContainsSubstring("first") && ContainsSubstring("second") && ContainsSubstring("2 node(s)"));
    CHECK(read("d.onnx").empty());
    ask(2, {"convert", "a.onnx", "--opset", "99", "-o", "d.onnx"});
}

TEST_CASE_METHOD(TwoModels, "quantize reports size and error") {
    CHECK_THAT(ask(0, {"quantize", "a.onnx", "-o", "q.onnx"}),
               ContainsSubstring("dynamic, 1 node(s)") && ContainsSubstring("1,024") && ContainsSubstring("made-up"));
    for (const char* folder : {"sets", "sets/a", "arrays"}) {
        CHECK_THAT(ask(0, {"quantize", "a.onnx", "--calibration", folder, "-o", "q.onnx"}),
                   ContainsSubstring("static") && ContainsSubstring("1 calibration run(s)"));
        ask(0, {"compare", "a.onnx", "q.onnx", "--data-set", "sets/a", "--outputs-only"});
    }
    CHECK_THAT(ask(1, {"quantize", "a.onnx", "--calibration", "none", "-o", "q.onnx"}), ContainsSubstring("no folder"));
}

}  // namespace converting_test
