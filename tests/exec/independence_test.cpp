// An executor needs neither the files that it was made from, nor the process.
#include <filesystem>

#include "support/catch.hpp"
#include "support/documents.hpp"
#include "support/forked.hpp"
#include "support/temporary_folder.hpp"
#include "support/values.hpp"

namespace onnxlite::test::independence {

namespace fs = std::filesystem;
using edit::WeightPlace;

constexpr int64_t width = 64;

/// It has weights that are packed, weights that are read in place, strings, a subgraph, and state.
edit::Document varied_model(unsigned seed, bool lists_bias = false) {
    const auto weights = [&](unsigned number) { return random_tensor({width, width}, 10 * seed + number); };
    edit::Graph inner = branch_of({{"Mul", {"sum", "inner"}, {"scaled"}}});
    inner.initializers = {{"inner", weights(3)}};
    const std::string word(5000, static_cast<char>('a' + seed));
    edit::Document document = document_of(
        {float_input({width, width}), float_input({width, width}, "past"), {"flag", DataType::Bool, {}}},
        {{"MatMul", {"x", "packed"}, {"product"}},
         {"Sum", {"product", "bias", "past"}, {"sum"}},
         {"If", {"flag"}, {"y"}, {{"then_branch", inner}, {"else_branch", inner}}},
         {"Identity", {"words"}, {"text"}}},
        {{"packed", weights(0)}, {"bias", weights(1)}, {"past", weights(2)}, {"words", string_list({word})}},
        {"y", "text", "sum"});
    if (lists_bias) {
        document.graph.inputs.push_back(float_input({width, width}, "bias"));
    }
    return document;
}

Options stream_options() {
    return {.state = {{"sum", "past"}}};
}

std::string run_mismatch(Executor<>& actual, Executor<>& expected, std::vector<NamedTensor> feeds = {}) {
    const Tensor x = random_tensor({width, width}, 99);
    const Tensor flag = Tensor::zeros(DataType::Bool, {}).value();
    feeds.insert(feeds.end(), {{"x", x}, {"flag", flag}});
    const Outputs wanted = expected.run(feeds).value();
    const Result<Outputs> got = actual.run(feeds);
    return got ? mismatch((*got)["y"], wanted["y"], 0, 0) + mismatch((*got)["text"], wanted["text"]) : message_of(got);
}

// Windows lets nobody shorten a mapped file, and in WebAssembly a mapping is a copy.
#ifdef ONNXLITE_TEST_FORKS

/// Writes over each file where it lies, as `cp` or an exporter does.
void overwrite(const TemporaryFolder& folder, WeightPlace place, bool leaves_empty) {
    const TemporaryFolder other;
    varied_model(2).save(other.path("m"), {place}).value();
    for (const char* name : {"m", "m.data"}) {
        folder.write(name, leaves_empty ? "" : other.read(name));
    }
}

/// The system's clock for files may tick only every few milliseconds.
void backdate(const TemporaryFolder& folder) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.path())) {
        fs::last_write_time(entry, entry.last_write_time() - std::chrono::hours(1));
    }
}

TEST_CASE("Nothing that is done to the files reaches an executor, its clones or its overrides") {
    const WeightPlace place = GENERATE(WeightPlace::Inside, WeightPlace::External);
    const bool lists_bias = GENERATE(false, true);
    const TemporaryFolder folder;
    varied_model(1, lists_bias).save(folder.path("m"), {place}).value();
    Executor<> expected(varied_model(1, lists_bias).to_model().value(), stream_options());
    Executor<> live(Model::open(folder.path("m")).value(), stream_options());

    overwrite(folder, place, GENERATE(false, true));
    CHECK(live.inputs()[0].name == "x");
    CHECK(run_mismatch(live, expected) == "");
    CHECK_THAT(message_of(live.run({{"wrong", TensorView()}})), ContainsSubstring("no input 'wrong'"));
    Executor<> clone = live.clone().value();
    expected.reset();
    CHECK(run_mismatch(clone, expected) == "");
    if (lists_bias) {
        const Tensor bias = random_tensor({width, width}, 98);
        CHECK(run_mismatch(clone, expected, {{"bias", bias}}) == "");
    }
}

TEST_CASE("A large model reads its files again for an override, unless they were written to") {
    edit::Document document = varied_model(1, true);
    document.ir_version = 3;
    document.doc_string.assign(size_t{1} << 20, ' ');
    const TemporaryFolder folder;
    document.save(folder.path("m")).value();
    edit::Document old = edit::Document::open(folder.path("m")).value();
    old.ir_version = 3;
    old.save(folder.path("m")).value();
    Executor<> expected(document.to_model().value());
    Executor<> live(Model::open(folder.path("m")).value());
    const Tensor bias = random_tensor({width, width}, 98);
    SECTION("deleted") {
        fs::remove(folder.path("m"));
        CHECK(run_mismatch(live, expected, {{"bias", bias}}) == "");
    }
    SECTION("shortened") {
        folder.write("m", "");
        CHECK_THAT(run_mismatch(live, expected, {{"bias", bias}}), ContainsSubstring("has changed since"));
    }
    CHECK(run_mismatch(live, expected) == "");
}

TEST_CASE("A model whose file was written to is refused") {
    const TemporaryFolder folder;
    varied_model(1).save(folder.path("m"), {WeightPlace::External}).value();
    backdate(folder);
    const Model model = Model::open(folder.path("m")).value();
    const edit::Document document(model);
    const StoredTensorView stored = model.graph().initializer("packed");
    const std::string name = GENERATE("m", "m.data");
    folder.write(name, GENERATE(false, true) ? folder.read(name) : "");

    const auto says_so = ContainsSubstring(name + "' has changed since the model was opened");
    CHECK_THAT(message_of(Executor<>::create(model)), says_so);
    CHECK_THAT(message_of(Executor<>::create(model, {.map_weights = true})), says_so);
    CHECK_THAT(message_of(model.load_tensor(stored)), says_so);
    CHECK_THAT(check_model(model)->findings.at(0).message, says_so);
    CHECK_THAT(message_of(document.graph.initializers[0].load()), says_so);
    CHECK_THAT(message_of(document.to_model()), says_so);
    CHECK_THAT(message_of(document.save(folder.path("n"))), says_so);
    CHECK(folder.count() == 2);
}

TEST_CASE("Renaming, linking, replacing or deleting its files leaves a model as it was opened") {
    const TemporaryFolder folder;
    varied_model(1).save(folder.path("m"), {WeightPlace::External}).value();
    const Model model = Model::open(folder.path("m")).value();
    const std::function<void()> changes[] = {
        [&] { fs::permissions(folder.path("m"), fs::perms::owner_all); },
        [&] { fs::create_hard_link(folder.path("m"), folder.path("linked")); },
        [&] { fs::rename(folder.path("m.data"), folder.path("renamed")); },
        [&] { varied_model(2).save(folder.path("m"), {WeightPlace::External}).value(); },
        [&] { fs::remove_all(folder.path()); },
    };
    for (const auto& change : changes) {
        change();
        Executor<> expected(varied_model(1).to_model().value());
        Executor<> actual(model);
        CHECK(run_mismatch(actual, expected) == "");
    }
}

TEST_CASE("Only map_weights reads weights where they lie") {
    const bool maps = GENERATE(false, true);
    const TemporaryFolder folder;
    const Tensor table = random_tensor({2000}, 1);
    document_of({{"at", DataType::Int64, {1}}}, {{"Gather", {"table", "at"}, {"y"}}}, {{"table", table}})
        .save(folder.path("m"), {WeightPlace::External})
        .value();
    Executor<> executor(Model::open(folder.path("m")).value(), {.map_weights = maps});
    folder.write("m.data", std::string(8000, '\0'));
    const Tensor at = ints({7});
    CHECK(mismatch(executor.run({{"at", at}}).value()[0], floats({1}, {maps ? 0 : table.as<float>()[7]})) == "");
}

TEST_CASE("A built graph copies the weights that it takes from a mapped model") {
    const TemporaryFolder folder;
    const Tensor weights = random_tensor({2000}, 1);
    document_of({}, {}, {{"y", weights}}).save(folder.path("m")).value();
    const Model model = Model::open(folder.path("m")).value();
    GraphBuilder builder;
    builder.output("y", builder.weights(model, "y"));
    Executor<> executor(std::move(builder));
    folder.write("m", "");
    CHECK(mismatch(executor.run().value()[0], weights, 0, 0) == "");
}

#ifndef __SANITIZE_THREAD__  // It does not let the child of a process with threads start any.
TEST_CASE("A clone may have fewer threads, and gives the same bits") {
    const Tensor x = random_tensor({256, 256}, 1);
    const Model model = document_of({float_input({256, 256})}, {{"MatMul", {"x", "x"}, {"y"}}}).to_model().value();
    Executor<> executor(model, {.threads = 3});
    const Tensor expected = executor.run({{"x", x}}).value()[0];
    for (const int most : {0, 1, 2, 8}) {
        Executor<> clone = executor.clone(most).value();
        CHECK(clone.threads() == (most == 1 || most == 2 ? most : 3));
        CHECK(mismatch(clone.run({{"x", x}}).value()[0], expected, 0, 0) == "");
    }
}

TEST_CASE("A forked child runs, clones and destroys an executor that has threads") {
    const Tensor x = random_tensor({256, 256}, 1);
    const Model model = document_of({float_input({256, 256})}, {{"MatMul", {"x", "x"}, {"y"}}}).to_model().value();
    std::optional<Executor<>> executor(std::in_place, model, Options{.threads = 3});
    const Tensor expected = executor->run({{"x", x}}).value()[0];
    const auto is_right = [&](Executor<>& used) {
        return mismatch(used.run({{"x", x}}).value()[0], expected, 0, 0).empty();
    };
    const auto only_destroy = [&] { return executor.reset(), true; };
    CHECK(exit_status_of_child(only_destroy) == 0);
    CHECK(exit_status_of_child([&] {
              Executor<> clone = executor->clone().value();
              return is_right(*executor) && is_right(clone) && exit_status_of_child(only_destroy) == 0 &&
                     only_destroy();
          }) == 0);
    CHECK(is_right(*executor));
}
#endif

#endif

TEST_CASE("A custom operator that asks for an absent subgraph gets an error") {
    const Model model =
        document_of({float_input({1})}, {{"Ask", {"x"}, {"y"}, {{"number", 1}}, "asker", "test"}}).to_model().value();
    CustomOperator ask{.schema = {.domain = "test", .name = "Ask", .attributes = "body:graph number:int"}};
    ask.run = [index = GENERATE(-1, 0, 5)](const RunContext& context, const Attributes&) {
        SubgraphRunner& body = context.subgraph(index);
        body.set_input(0, context.input_view());
        return body.run() || body.output(0).size() > 0;
    };
    ask.infer = [name = GENERATE("body", "number")](InferContext& context) {
        const InferContext::Subgraph body = context.subgraph(name);
        body.set_input(0, context.input());
        context.output() = body.output(0);
        return body.infer();
    };
    CHECK_THAT(message_of(Executor<>::create(model, {.operators = {ask}})), ContainsSubstring("has no subgraph"));
    ask.infer = like_first_input;
    const Tensor x = floats({1}, {1});
    CHECK_THAT(message_of(Executor<>(model, {.operators = {ask}}).run({{"x", x}})),
               ContainsSubstring("'asker'") && ContainsSubstring("does not have"));
}

TEST_CASE("Of a domain that is imported twice, the highest version counts") {
    edit::Document document = document_of({float_input({1})}, {{"Binarizer", {"x"}, {"y"}, {}, "", "ai.onnx.ml"}});
    const bool is_first = GENERATE(false, true);
    document.opsets.push_back({"ai.onnx.ml", is_first ? 99 : 1});
    document.opsets.push_back({"ai.onnx.ml", is_first ? 1 : 99});
    CHECK_THAT(message_of(Executor<>::create(document.to_model().value())), ContainsSubstring("opset 99"));
}

TEST_CASE("State starts from a sparse initializer too") {
    using detail::Writer;
    namespace proto = detail::proto;
    TestGraph graph;
    graph.node("Neg", {graph.declare("past", DataType::Float, Shape{3})}, {"next"});
    const Tensor value = floats({1}, {5});
    const Tensor index = ints({1});
    Writer sparse = Writer().message(proto::SparseTensor::values, detail::write_tensor_proto(value, "past"));
    sparse.message(proto::SparseTensor::indices, detail::write_tensor_proto(index, ""))
        .integer(proto::SparseTensor::dims, 3);
    Writer file = Writer().raw(graph.output("next").bytes());
    file.message(proto::Model::graph, Writer().message(proto::Graph::sparse_initializer, sparse));
    Executor<> executor(Model::parse(file.bytes()).value(), {.state = {{"next", "past"}}});
    CHECK(mismatch(executor.run().value()[0], floats({3}, {0, -5, 0})) == "");
}

}  // namespace onnxlite::test::independence
