// The labels of `onnxlite run`, and the options for opening a model. tests/examples has pictures and sounds.
#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/stored_tensors.hpp"

namespace labels_test {

using namespace onnxlite;
using namespace std::string_literals;
using test::Names;

/// Runs a model that returns its input.
struct Echo : TemporaryFolder {
    CommandOutcome run(const Shape& shape, const std::string& file, const Names& options) const {
        test::TestGraph graph;
        graph.node("Identity", {graph.declare("x", DataType::Float, shape)}, {"y"});
        write("model.onnx", graph.output("y").bytes());
        write("input", file);
        Names words{"run", "model.onnx", "--input", "input", "--output-dir", "."};
        words.insert(words.end(), options.begin(), options.end());
        return run_onnxlite(*this, words);
    }
};

TEST_CASE_METHOD(Echo, "the best classes are listed with their labels") {
    const float values[] = {0.25, NAN, 0.5, 0.25};
    const std::string scores = to_npy({values, {1, 4, 1}}).value();
    for (const char* labels : {"a\nb\nsea lion\nd",
                               "\xef\xbb\xbf"
                               "a\r\nb\r\nsea lion \r\nd\r\n\r\n",
                               "a\r\rsea lion\rd\r"}) {
        write("labels.txt", labels);
        CHECK_THAT(run({1, 4, 1}, scores, {"--top", "2", "--labels", "labels.txt"}).out,
                   ContainsSubstring("  top 2 of 4:\n  2   0.5  sea lion\n  0  0.25  a\nwrote"));
    }
    write("labels.txt", "background\na\nb\nc\nd\n");
    CHECK_THAT(run({1, 4, 1}, scores, {"--labels", "labels.txt"}).err,
               ContainsSubstring("has 5 line(s), but no output"));
    CHECK_THAT(run({1, 4, 1}, scores, {"--top", "9"}).out, ContainsSubstring("  3  0.25\n  1   nan\n"));
    CHECK(run({1, 4, 1}, scores, {"--top", "0"}).status == 2);
}

TEST_CASE("every command has the options for opening a model") {
    const TemporaryFolder folder;
    folder.write("inner/model.onnx", test::model_with(test::external("../outer", "0")));
    folder.write("outer", "\x00\x00\xc0\x3f"s);
    CHECK_THAT(run_onnxlite(folder, {"run", "inner/model.onnx"}).err, ContainsSubstring("is refused"));
    CHECK_THAT(run_onnxlite(folder, {"run", "inner/model.onnx", "--allow-external-data-anywhere"}).out,
               ContainsSubstring("1.5"));
    CHECK(run_onnxlite(folder, {"info", "inner/model.onnx"}).status == 0);
    CHECK(run_onnxlite(folder, {"info", "inner/model.onnx", "--read-into-memory"}).status == 1);
}

}  // namespace labels_test
