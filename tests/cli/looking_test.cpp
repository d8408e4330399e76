// The commands that look at a model: info's layers, print, search, weights and draw.
#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/models.hpp"

namespace looking_test {

using namespace onnxlite;
using test::Names;

/// y = Softmax(x * w), and a node with a very long name.
struct LookedAt : TemporaryFolder {
    LookedAt() {
        test::TestGraph graph;
        graph.constant(test::floats({2, 3}, {1, -1, 0, 1, -1, 6}), "dense.weight");
        graph.node("MatMul", {graph.declare("x", DataType::Float, Shape{-1, 2}), "dense.weight"}, {"dense1"});
        graph.node("Softmax", {"dense1"}, {"y"}, {{"axis", 1}});
        graph.node("Neg", {"x"}, {std::string(100'000, 'a') + "\x1b\xff"});
        write("m.onnx", graph.output("y").bytes());
    }

    std::string ask(const Names& arguments, int status = 0) const {
        const CommandOutcome outcome = run_onnxlite(*this, arguments);
        CAPTURE(arguments, outcome.err);
        CHECK(outcome.status == status);
        return status == 0 ? outcome.out : outcome.err;
    }
};

TEST_CASE_METHOD(LookedAt, "the looking commands say what they find") {
    const struct {
        Names arguments;
        const char* part;
        int status = 0;
    } cases[] = {
        {{"info", "m.onnx"}, "KiB of weights"},
        {{"info", "m.onnx", "--layers", "--shape", "x=5x2"}, "6             30  MatMul    float [5, 3]  dense1"},
        {{"info", "m.onnx", "--json"}, R"("shape": [1, 3]}], "parameters": 6, "multiply_adds": 6})"},
        {{"info", "m.onnx", "--operator-set"}, "onnxlite::ops::Neg, onnxlite::ops::Softmax>"},
        {{"print", "m.onnx"}, "[y] y = Softmax(dense1) <axis = 1>"},
        {{"search", "m.onnx", "--type", "Softmax"}, "from MatMul dense1"},
        {{"search", "m.onnx", "--type", "MatMul", "--type", "Neg"}, "2 of 3 nodes"},
        {{"search", "m.onnx", "--type", "Neg"}, "a\\x1b\\xff"},
        {{"search", "m.onnx", "--type", "matmul"}, "did you mean 'MatMul'?"},
        {{"weights", "m.onnx"}, "float [2, 3]   -1    6     1  2.38048      1"},
        {{"weights", "m.onnx", "dense.wieght"}, "did you mean 'dense.weight'?", 1},
        {{"weights", "m.onnx", "-o", "w.npy"}, "NAME", 2},
        {{"draw", "m.onnx", "-o", "m.jpg"}, "'jpg'", 2},
    };
    for (const auto& one : cases) {
        CAPTURE(one.arguments);
        CHECK_THAT(ask(one.arguments, one.status), ContainsSubstring(one.part));
    }
}

TEST_CASE_METHOD(LookedAt, "the looking commands write their files") {
    ask({"weights", "m.onnx", "dense.weight", "-o", "w.npy"});
    CHECK(test::mismatch(load_npy(path("w.npy")).value(), test::floats({2, 3}, {1, -1, 0, 1, -1, 6})).empty());
    ask({"print", "m.onnx", "--weights", "-o", "m.txt"});
    CHECK_THAT(read("m.txt"), ContainsSubstring("a\x1b\xff"));
    ask({"draw", "m.onnx", "-o", "m.dot"});
    CHECK(read("m.dot").starts_with("digraph"));
    ask({"draw", "m.onnx", "-o", "m.HTML", "--profile"});
    CHECK_THAT(read("m.HTML"), ContainsSubstring(" ms, "));
}

#if defined(__linux__)
TEST_CASE_METHOD(LookedAt, "without a working Graphviz, draw says so and leaves the file alone") {
    const std::string usual = std::getenv("PATH");
    write("m.svg", "old");
    setenv("PATH", path().c_str(), 1);
    const std::string missing = ask({"draw", "m.onnx", "-o", "m.svg"}, 1);
    std::filesystem::permissions(write("dot", "#!/bin/sh\necho half\necho trouble >&2\nexit 1\n"),
                                 std::filesystem::perms::owner_all);
    const std::string failing = ask({"draw", "m.onnx", "-o", "m.svg"}, 1);
    setenv("PATH", usual.c_str(), 1);

    CHECK_THAT(missing, ContainsSubstring("Install Graphviz"));
    CHECK_THAT(failing, ContainsSubstring("trouble"));
    CHECK(read("m.svg") == "old");
}
#endif

}  // namespace looking_test
