// No command writes over a file that it read, unless it saves a model as that same model.
#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/documents.hpp"

namespace onnxlite::test {
namespace {

void write_model_and_inputs(const TemporaryFolder& folder) {
    document_of({float_input({1, 32})}, {{"MatMul", {"x", "w"}, {"y"}}}, {{"w", random_tensor({32, 32}, 1)}})
        .save(folder.path("m.dot"), {edit::WeightPlace::External, "w.html"})
        .value();
    const Tensor input = random_tensor({1, 32}, 2);
    folder.write("in/y.npy", to_npy(input).value());
    folder.write("set/input_0.pb", to_pb(input, "x").value());
}

TEST_CASE("Commands refuse to write over what they read") {
    const TemporaryFolder folder;
    write_model_and_inputs(folder);
    std::vector<Names> commands = {
        {"run", "m.dot", "--input", "x=in/y.npy", "--output-dir", "in"},
        {"bench", "m.dot", "--data-set", "set", "--seconds", "0", "--trace", "set/input_0.pb"},
        {"quantize", "m.dot", "--calibration", "in", "-o", "in/y.npy"},
        {"quantize", "m.dot", "--calibration", "in", "-o", "in/q", "--data-file", "y.npy"},
        {"quantize", "m.dot", "-o", "q", "--data-file", "w.html"},
        {"quantize", "m.dot", "-o", "w.html"},
    };
    Names targets = {"m.dot", "./w.html"};
#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)
    std::filesystem::create_symlink("m.dot", folder.path("soft.dot"));
    std::filesystem::create_hard_link(folder.path("w.html"), folder.path("hard.dot"));
    targets.insert(targets.end(), {"soft.dot", "hard.dot"});
#endif
    for (const std::string& target : targets) {
        commands.push_back({"print", "m.dot", "-o", target});
        commands.push_back({"weights", "m.dot", "w", "-o", target});
        commands.push_back({"embed", "m.dot", "--name", "m", "-o", target});
        commands.push_back({"draw", "m.dot", "-o", target});
        commands.push_back({"bench", "m.dot", "--seconds", "0", "--trace", target});
    }
    const auto contents = [&] {
        return folder.read("m.dot") + folder.read("w.html") + folder.read("in/y.npy") + folder.read("set/input_0.pb");
    };
    const std::string before = contents();
    for (const Names& command : commands) {
        CAPTURE(command);
        const CommandOutcome outcome = run_onnxlite(folder, command);
        CHECK(outcome.status == 1);
        CHECK_THAT(outcome.err, ContainsSubstring("cannot write"));
        REQUIRE((contents() == before));
    }
}

TEST_CASE("A command says where the weights went if their name was taken") {
    const TemporaryFolder folder;
    write_model_and_inputs(folder);
    folder.write("out.data", "taken");
    CHECK_THAT(run_onnxlite(folder, {"infer", "m.dot", "-o", "out"}).err, ContainsSubstring("'out.2.data'"));
    CHECK(folder.read("out.data") == "taken");
}

#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)
TEST_CASE("Standard output gets the whole model and nothing else") {
    const TemporaryFolder folder;
    write_model_and_inputs(folder);
    REQUIRE(run_onnxlite(folder, {"optimize", "m.dot", "--inline-data", "-o", "out"}).status == 0);
    const CommandOutcome outcome = run_onnxlite(folder, {"optimize", "m.dot", "-o", "/dev/fd/1"});
    CHECK((outcome.out == folder.read("out")));
    CHECK_THAT(outcome.err, ContainsSubstring("All nodes"));
}
#endif

}  // namespace
}  // namespace onnxlite::test
