// The command line, run as a user runs it.
#include <cmath>

#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/models.hpp"

namespace commands_test {

using namespace onnxlite;
using test::Names;
using test::TestGraph;

template <class T>
Tensor filled(const Shape& shape, const std::vector<T>& elements) {
    return Tensor::copy_of({elements, shape}).value();
}

std::string pb_of(const Tensor& tensor, std::string_view name = {}) {
    return to_pb(tensor, name).value();
}

/// y = Relu(x * w) for x of [?, 2]. `w` is also an input.
struct ProductCase : TemporaryFolder {
    Tensor x = filled<float>({1, 2}, {1, 2});

    ProductCase() {
        TestGraph graph;
        graph.declare("w", DataType::Float, Shape{2, 3});
        graph.constant(filled<float>({2, 3}, {1, -1, 0, 1, -1, 4}), "w");
        graph.node("MatMul", {graph.declare("x", DataType::Float, Shape{-1, 2}), "w"}, {"product"});
        graph.node("Relu", {"product"}, {"y"});
        write("case/model.onnx", graph.output("y").bytes());
        write("case/test_data_set_0/input_0.pb", pb_of(x));
        expect({3, 0, 8});
        write("x.npy", to_npy(x).value());
    }

    void expect(const std::vector<float>& y) const {
        write("case/test_data_set_0/output_0.pb", pb_of(filled({1, y.size()}, y)));
    }

    /// What the command prints, once its exit status is as expected.
    std::string ask(int status, const Names& arguments) const {
        const CommandOutcome outcome = run_onnxlite(*this, arguments);
        CAPTURE(arguments, outcome.out, outcome.err);
        CHECK(outcome.status == status);
        if (status != 0) {
            return outcome.out + outcome.err;
        }
        const char* const warning =
            "onnxlite: warning: 1 initializer ('w') is also listed as input; feeding one prepares the model a second "
            "time\n";
        const bool is_run = arguments[0] == "run" && arguments[1] == "case/model.onnx";
        CHECK(outcome.err == (is_run ? warning : ""));
        return outcome.out;
    }
};

const char* const model_path = "case/model.onnx";

TEST_CASE_METHOD(ProductCase, "every command has help") {
    for (const std::string command : {"info", "run", "test", "bench"}) {
        CHECK_THAT(ask(0, {"--help"}), ContainsSubstring("  " + command + " "));
        CHECK_THAT(ask(0, {command, "--help"}), ContainsSubstring("Usage: onnxlite " + command));
    }
}

TEST_CASE_METHOD(ProductCase, "wrong usage gives 2, a bad file 1, and the cause goes to standard error") {
    write("cut.onnx", read(model_path).substr(0, 40));
    write("ints.npy", to_npy(TensorView(DataType::Int32, x.data(), {1, 2})).value());
    write("tall.npy", to_npy(TensorView(DataType::Float, x.data(), {2, 1})).value());
    const struct {
        int status;
        Names arguments;
        const char* cause;
    } cases[] = {
        {2, {}, "Usage"},
        {2, {"walk"}, "'walk'"},
        {2, {"run"}, "MODEL is missing"},
        {2, {"info", model_path, "extra"}, "'extra'"},
        {2, {"run", model_path, "--fast"}, "'--fast'"},
        {2, {"run", model_path, "--threads"}, "needs a value"},
        {2, {"run", model_path, "--threads=-1"}, "'-1'"},
        {2, {"run", model_path, "--isa", "mmx"}, "'mmx'"},
        {2, {"run", model_path, "--output-dir", "o", "--format", "csv"}, "'csv'"},
        {2, {"bench", model_path, "--shape", "x=1xtwo"}, "'1xtwo'"},
        {2, {"bench", model_path, "--seconds", "nan"}, "'nan'"},
        {1, {"info", "absent.onnx"}, "absent.onnx"},
        {1, {"info", "cut.onnx"}, "truncated"},
        {1, {"info", model_path, "--shape", "x=1x5"}, "[1, 5]"},
        {1, {"run", model_path}, "'x' is missing"},
        {1, {"run", model_path, "--input", "z=x.npy"}, "'z'"},
        {1, {"run", model_path, "--input", "x=ints.npy"}, "int32"},
        {1, {"run", model_path, "--input", "x=tall.npy"}, "[2, 1]"},
        {1, {"run", model_path, "--data-set", "nowhere"}, "'nowhere'"},
        {1, {"bench", model_path, "--shape", "z=1"}, "'z'"},
        {1, {"test", "case/test_data_set_0"}, "no model.onnx"},
    };
    for (const auto& one : cases) {
        CAPTURE(one.arguments);
        const CommandOutcome outcome = run_onnxlite(*this, one.arguments);
        CHECK(outcome.status == one.status);
        CHECK(outcome.out.empty());
        CHECK_THAT(outcome.err, ContainsSubstring(one.cause));
    }
}

TEST_CASE_METHOD(ProductCase, "info counts operators, parameters and multiply-adds") {
    CHECK_THAT(ask(0, {"info", model_path}), ContainsSubstring("x  float  [?, 2]"));
    const std::string json = ask(0, {"info", model_path, "--json", "--shape", "x=5x2"});
    CHECK_THAT(json, ContainsSubstring(R"("inputs": [{"name": "x", "type": "float", "shape": [null, 2]}])"));
    CHECK_THAT(json, ContainsSubstring(R"("operators": {"MatMul": 1, "Relu": 1}, "parameters": 6,)"));
    CHECK_THAT(json, ContainsSubstring(R"("multiply_adds": 30,)"));

    TestGraph unknown;
    write("unknown.onnx", unknown.output(unknown.add("test.Mystery", {})).bytes());
    CHECK_THAT(ask(0, {"info", "unknown.onnx"}), ContainsSubstring("1  test.Mystery"));
}

TEST_CASE_METHOD(ProductCase, "run describes and saves outputs and inner values") {
    CHECK(ask(0, {"run", model_path, "--input", "x=x.npy"}) == "y: float [1, 3]\n  3, 0, 8\n");
    ask(0, {"run", model_path, "--input", "x.npy", "--output", "product", "--output-dir", "a/b"});
    const Tensor product = load_npy(path("a/b/product.npy")).value();
    CHECK(product.as<float>()[1] == -3);
    ask(0, {"run", model_path, "--data-set", "case/test_data_set_0", "--output-dir", "c", "--format", "pb"});
    CHECK(read("c/output_0.pb") == pb_of(filled<float>({1, 3}, {3, 0, 8}), "y"));
}

TEST_CASE_METHOD(ProductCase, "a model's names reach neither the terminal nor another folder") {
    TestGraph graph;
    graph.declare("a=b", DataType::Float, Shape{1, 2});
    for (const char* name : {"../up", "..:UP", "\x1b[2J\"", "nul"}) {
        graph.node("Relu", {"a=b"}, {name});
        graph.output(name);
    }
    write("odd.onnx", graph.bytes());
    std::string printed = ask(0, {"run", "odd.onnx", "--input", "a=b=x.npy", "--output-dir", "deep/out"});
    printed += ask(0, {"info", "odd.onnx"}) + ask(0, {"info", "odd.onnx", "--json"});
    printed += ask(0, {"bench", "odd.onnx", "--seconds", "0", "--profile"});
    CHECK(printed.find('\x1b') == std::string::npos);
    CHECK_THAT(printed, ContainsSubstring("\"\\u001b[2J\\\"\""));
    CHECK(count("deep") == 1);
    for (const std::string name : {"_._up", "_._UP_2", "__2J_", "_nul"}) {
        CHECK(load_npy(path("deep/out/" + name + ".npy")));
    }
}

TEST_CASE_METHOD(ProductCase, "test compares within the tolerance, and says why a case fails") {
    CHECK(ask(0, {"test", "."}) == "1 passed, 0 failed\n");
    expect({3, 0, 8.005F});
    ask(0, {"test", "case"});
    expect({3, 0, 8.5F});
    CHECK_THAT(ask(1, {"test", "case"}), ContainsSubstring("[0, 2] is 8, expected 8.5\n0 passed, 1 failed\n"));
    write("skip.txt", "\xef\xbb\xbf ca*e # a comment\r\n\r\n");
    CHECK(ask(0, {"test", "case/", "--skip", "skip.txt"}) == "1 skipped\n0 passed, 0 failed\n");
    ask(1, {"test", "case", "--skip", "cas"});
    write("case/data.json", "{\n  \"atol\": 6e-1\n}");
    ask(0, {"test", "case"});
    for (const float special : {NAN, INFINITY}) {
        expect({3, 0, special});
        ask(1, {"test", "case"});
    }
    expect({3, 0});
    CHECK_THAT(ask(1, {"test", "case"}), ContainsSubstring("float [1, 3], expected float [1, 2]"));
    std::filesystem::remove(path("case/test_data_set_0/output_0.pb"));
    CHECK_THAT(ask(1, {"test", "case"}), ContainsSubstring("0 output(s)"));
}

TEST_CASE_METHOD(ProductCase, "test lets a named input override an initializer for one run") {
    write("case/test_data_set_1/input_0.pb", pb_of(x));
    write("case/test_data_set_1/output_0.pb", read("case/test_data_set_0/output_0.pb"));
    write("case/test_data_set_0/input_1.pb", pb_of(filled<float>({2, 3}, {1, 1, 1, 0, 0, 0}), "w"));
    expect({1, 1, 1});
    ask(0, {"test", "case", "--threads", "2", "--isa", "scalar", "--no-optimize"});
}

TEST_CASE_METHOD(ProductCase, "test compares integers exactly, also inside a sequence") {
    const auto sequence_of = [](int64_t number) {
        const TensorView item(&number, {1});
        return Tensor::copy_of({DataType::Sequence, &item, {1}}).value();
    };
    const int64_t large = int64_t{1} << 60;
    TestGraph graph;
    write("list/model.onnx", graph.output(graph.add("Identity", {graph.input(sequence_of(large))})).bytes());
    write("list/test_data_set_0/input_0.pb", pb_of(sequence_of(large)));
    write("list/test_data_set_0/output_0.pb", pb_of(sequence_of(large)));
    ask(0, {"test", "list"});
    write("list/test_data_set_0/output_0.pb", pb_of(sequence_of(large + 1)));
    CHECK_THAT(ask(1, {"test", "list"}), ContainsSubstring("item 0: 1 of 1 elements differ"));
}

TEST_CASE_METHOD(ProductCase, "bench reports its figures and the steps") {
    const std::string json = ask(0, {"bench", model_path, "--shape", "x=4x2", "--seconds", "0", "--json", "--profile",
                                     "--trace", "trace.json", "--isa", "scalar", "--threads", "2"});
    for (const char* part : {"\"load_ms\": ", "\"first_run_ms\": ", "\"median_ms\": ", "\"p99_ms\": ", "\"runs\": 1,",
                             "\"threads\": 2,", R"("isa": "scalar")", "\"shape\": [4, 3]", "\"multiply_adds\": 24"}) {
        CHECK_THAT(json, ContainsSubstring(part));
    }
    CHECK_THAT(read("trace.json"), ContainsSubstring(R"({"traceEvents": [{"name": )"));
}

TEST_CASE("--timeout ends a loop that would take for ever") {
    TestGraph body;
    body.declare("turn", DataType::Int64, Shape{});
    body.output(body.declare("goes_on", DataType::Bool, Shape{})).output(body.declare("item", DataType::Float));
    TestGraph graph;
    const std::string turns = graph.constant(filled<int64_t>({}, {int64_t{1} << 62}));
    graph.node("Loop", {turns, "", graph.constant(test::scalar(1))}, {"y"}, {{"body", body}});
    const TemporaryFolder folder;
    folder.write("loop.onnx", graph.output("y").bytes());
    const CommandOutcome outcome = run_onnxlite(folder, {"run", "loop.onnx", "--timeout", "0.05"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, ContainsSubstring("passed its timeout of 0.05 s"));
}

}  // namespace commands_test
