// Colour and progress on a terminal, plain text elsewhere, and the nearest match to a mistyped word.
#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/models.hpp"

#if !defined(_WIN32)
#include <fcntl.h>
#include <unistd.h>
#endif

namespace terminal_test {

using namespace onnxlite;

struct SmallModel : TemporaryFolder {
    SmallModel() {
        test::TestGraph graph;
        graph.node("Neg", {graph.declare("pixels", DataType::Float, Shape{-1})}, {"hidden"});
        graph.node("Relu", {"hidden"}, {"\x1b[5mscores"});
        write("m.onnx", graph.output("\x1b[5mscores").bytes());
        const float elements[] = {1, -2};
        write("x.npy", to_npy({elements, {2}}).value());
    }
};

TEST_CASE_METHOD(SmallModel, "a mistyped word gets the nearest match") {
    const std::pair<test::Names, std::string> cases[] = {
        {{"rnu"}, "run"},
        {{"--verison"}, "--version"},
        {{"run", "m.onnx", "--thraeds", "2"}, "--threads"},
        {{"run", "m.onnx", "-threads=2"}, "--threads"},
        {{"run", "m.onnx", "--isa", "scaler"}, "scalar"},
        {{"run", "m.onnx", "--format=nyp"}, "npy"},
        {{"run", "m.onnx", "--input", "x.npy", "--output", "hiden"}, "hidden"},
        {{"bench", "m.onnx", "--shape", "pixel=3"}, "pixels"},
    };
    for (const auto& [arguments, meant] : cases) {
        CHECK_THAT(run_onnxlite(*this, arguments).err, ContainsSubstring("; did you mean '" + meant + "'?\n"));
    }
    CHECK_THAT(run_onnxlite(*this, {"run", "m.onnx", "--banana"}).err, ContainsSubstring("see 'onnxlite run --help'"));
}

TEST_CASE_METHOD(SmallModel, "a file gets neither colour nor progress") {
    const CommandOutcome outcome = run_onnxlite(*this, {"bench", "m.onnx", "--seconds", "0.5"});
    CHECK(outcome.out.find_first_of("\x1b\r") == std::string::npos);
    CHECK(outcome.err.empty());
}

#if !defined(_WIN32)
/// All that the program writes to a pseudo-terminal.
std::string on_terminal(const TemporaryFolder& folder, const std::string& variables, const std::string& arguments) {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    REQUIRE((terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0));
    const std::string device = ptsname(terminal);
    const int held_open = open(device.c_str(), O_RDWR | O_NOCTTY);
    const std::string command = "cd '" + folder.path() + "' && NO_COLOR= TERM=xterm " + variables +
                                " '" ONNXLITE_CLI "' " + arguments + " >" + device + " 2>&1; printf '~' >" + device;
    std::FILE* shell = popen(command.c_str(), "r");
    std::string shown;
    for (char character = 0; read(terminal, &character, 1) == 1 && character != '~';) {
        shown += character;
    }
    pclose(shell);
    close(held_open);
    close(terminal);
    return shown;
}

TEST_CASE_METHOD(SmallModel, "a terminal gets colour unless the user declines it") {
    const std::string run = "run m.onnx --input x.npy";
    CHECK_THAT(on_terminal(*this, "", run), ContainsSubstring("\x1b[36m\\x1b[5mscores\x1b[0m: float [2]"));
    CHECK_THAT(on_terminal(*this, "", "rnu"), ContainsSubstring("\x1b[1;31monnxlite:\x1b[0m unknown command"));
    CHECK_THAT(on_terminal(*this, "NO_COLOR=1", run), ContainsSubstring("\\x1b[5mscores: float [2]"));
    CHECK(on_terminal(*this, "TERM=dumb", run).find('\x1b') == std::string::npos);
    CHECK(on_terminal(*this, "TERM=dumb", "print m.onnx --weights").find('\x1b') == std::string::npos);
}

TEST_CASE_METHOD(SmallModel, "a long job shows its progress on a terminal, and erases it") {
    const std::string shown = on_terminal(*this, "NO_COLOR=1", "bench m.onnx --seconds 1");
    CHECK_THAT(shown, ContainsSubstring("\rtiming [#"));
    CHECK_THAT(shown, ContainsSubstring("\r\x1b[K  input"));
}
#endif

}  // namespace terminal_test
