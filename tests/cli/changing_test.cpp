// The commands infer, extract and optimize.
#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/documents.hpp"

namespace onnxlite::test {
namespace {

TEST_CASE("infer, extract and optimize") {
    const TemporaryFolder folder;
    document_of({float_input({"n", 300})},
                {{"Add", {"x", "w"}, {"sum,1"}}, {"Identity", {"sum,1"}, {"copied"}}, {"Shape", {"copied"}, {"y"}}},
                {{"w", random_tensor({300}, 1)}})
        .save(folder.path("m"))
        .value();
    const auto written = [&] { return edit::Document::open(folder.path("out")).value().graph; };
    SECTION("infer") {
        CHECK_THAT(run_onnxlite(folder, {"infer", "m", "-o", "out", "--external-data"}).out,
                   ContainsSubstring("3 a shape"));
        edit::Graph graph = written();
        CHECK(type_text(graph, "copied") == "float[n,300]");
        CHECK(folder.read("out.data").size() == 1200);
    }
    SECTION("extract") {
        CHECK_THAT(
            run_onnxlite(folder, {"extract", "m", "--inputs", "sum,1", "--outputs", "copied,y", "-o", "out"}).out,
            ContainsSubstring("Kept 2 of 3 nodes"));
        CHECK(written().outputs.size() == 2);
        CHECK_THAT(run_onnxlite(folder, {"extract", "m", "--outputs", "coppied", "-o", "out"}).err,
                   ContainsSubstring("did you mean 'copied'?"));
    }
    SECTION("optimize") {
        CHECK_THAT(run_onnxlite(folder, {"optimize", "m", "--shape", "x=2x300", "-o", "out"}).out,
                   ContainsSubstring("All nodes"));
        CHECK(text_of(written()) == "y=Constant()");
    }
    SECTION("a refusal writes nothing") {
        CHECK(run_onnxlite(folder, {"optimize", "m", "--shape", "x=2x7", "-o", "out"}).status == 1);
        CHECK(run_onnxlite(folder, {"infer", "m", "--shape", "x=2x7", "-o", "out"}).status == 1);
        CHECK(run_onnxlite(folder, {"infer", "m", "-o", "out", "--inline-data", "--external-data"}).status == 2);
        CHECK(run_onnxlite(folder, {"extract", "m", "-o", "out"}).status == 2);
        CHECK(run_onnxlite(folder, {"embed", "m", "--name", "class", "-o", "out"}).status != 0);
        CHECK(folder.count() == 1);
    }
    SECTION("weights never replace the model that was read") {
        const std::string before = folder.read("m");
        CHECK_THAT(run_onnxlite(folder, {"infer", "m", "-o", "out", "--data-file", "m"}).err,
                   ContainsSubstring("it is the model that was read"));
        CHECK(folder.read("m") == before);
    }
    SECTION("weights that stay behind draw a warning") {
        CHECK(run_onnxlite(folder, {"infer", "m", "-o", "split", "--external-data"}).err.empty());
        std::filesystem::remove(folder.path("split.data"));
        CHECK_THAT(run_onnxlite(folder, {"infer", "split", "-o", "out"}).err,
                   ContainsSubstring("the weights in 'split.data' could not be read"));
    }
}

}  // namespace
}  // namespace onnxlite::test
