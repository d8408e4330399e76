// The ways to open a model: mapped, read into memory, or from bytes with a callback for its external data.
#include <array>
#include <filesystem>

#include "support/catch.hpp"
#include "support/stored_tensors.hpp"
#include "support/temporary_folder.hpp"

namespace onnxlite::test::opening {

namespace fs = std::filesystem;

const std::string one_and_a_half("\x00\x00\xc0\x3f", 4);

template <class Bytes>
concept CanParse = requires { Model::parse(std::declval<Bytes>()); };

template <class Bytes>
concept CanBorrow = requires { ModelBytes::borrow(std::declval<Bytes>()); };

template <class Bytes>
concept CanOwn = requires { ModelBytes::own(std::declval<Bytes>()); };

static_assert(CanParse<std::string&> && CanParse<std::span<const std::byte>> && !CanParse<std::string>);
static_assert(CanBorrow<std::vector<uint8_t>&> && CanBorrow<std::string_view> && !CanBorrow<std::vector<uint8_t>>);
static_assert(CanOwn<std::string> && !CanOwn<std::string&> && !CanOwn<std::string_view> && !CanOwn<std::span<char>>);

template <class Source>
concept GivesGraph = requires { std::declval<Source>()->graph(); };

template <class Source>
concept GivesName = requires { std::declval<Source>()->producer_name(); } ||
                    requires { std::declval<Source>().value().producer_name(); };

template <class Source>
concept GivesNumber = requires { std::declval<Source>()->ir_version(); };

template <class Source>
concept GivesElements = requires { std::declval<Source>()->template as<float>(); };

// A view of a temporary would dangle.
static_assert(GivesGraph<Result<Model>&> && GivesGraph<const Result<Model>&> && GivesGraph<Result<ModelView>>);
static_assert(!GivesGraph<Result<Model>> && !GivesGraph<const Result<Model>>);
static_assert(GivesName<Result<Model>&> && !GivesName<Result<Model>> && GivesNumber<Result<Model>>);
static_assert(GivesElements<Result<Tensor>&> && !GivesElements<Result<Tensor>>);
static_assert(std::is_convertible_v<Model&, ModelView> && !std::is_convertible_v<Model, ModelView>);

/// Empty if the model opens and gives 1.5.
std::string fault_of(const Result<Model>& model) {
    const Result<Tensor> output = model ? first_output(*model) : model.error();
    return output ? mismatch(*output, floats({1}, {1.5})) : std::string(output.error().message());
}

// Windows makes links only for some users, and MinGW's library not at all.
#ifndef _WIN32
void link(const TemporaryFolder& folder, const std::string& name, const std::string& target) {
    fs::create_directories(fs::path(folder.path(name)).parent_path());
    fs::create_symlink(target, folder.path(name));
}
#endif

TEST_CASE("a model that was read into memory does not see its files change") {
    const TemporaryFolder folder;
    const std::string bytes = model_with(external("data", "0"));
    folder.write("data", one_and_a_half);
    const Result<Model> model = Model::open(fs::path(folder.write("model.onnx", bytes)), {.read_into_memory = true});
    folder.write("model.onnx", "");
    folder.write("data", "");
    CHECK(fault_of(model).empty());
    CHECK(model->bytes() == bytes);
    CHECK(model->path() == folder.path("model.onnx"));
    CHECK(mismatch(model->load_tensor(model->graph().initializers()[0]).value(), floats({1}, {1.5})).empty());
}

TEST_CASE("reading into memory names what it cannot read") {
    const TemporaryFolder folder;
    const std::pair<std::string, std::string> cases[] = {
        {folder.path("absent.onnx"), "cannot open"},
        {folder.path(), "it is a directory"},
        {folder.write("empty.onnx", ""), "empty"},
        {folder.write("lonely.onnx", model_with(external("data", "0"))), "'data' is missing"},
        {folder.write("nameless.onnx", model_with(external("", "0"))), "not a path"},
    };
    for (const auto& [path, message] : cases) {
        CHECK_THAT(fault_of(Model::open(path, {.read_into_memory = true})), ContainsSubstring(message));
    }
}

TEST_CASE("external data outside the folder needs permission") {
    const TemporaryFolder folder;
    const bool in_memory = GENERATE(false, true);
    folder.write("outer", one_and_a_half);
    Names locations = {"../outer", folder.path("outer")};
#ifndef _WIN32
    link(folder, "inner/link", "../outer");
    locations.emplace_back("link");
#endif
    for (const std::string& location : locations) {
        const std::string path = folder.write("inner/model.onnx", model_with(external(location, "0")));
        CHECK_THAT(fault_of(Model::open(path, {.read_into_memory = in_memory})), ContainsSubstring("is refused"));
        CHECK(
            fault_of(Model::open(path, {.read_into_memory = in_memory, .allow_external_data_anywhere = true})).empty());
    }
}

#ifndef _WIN32
TEST_CASE("the links of a Hugging Face cache work, and lead to nothing else") {
    struct Layout {
        std::string model;
        std::string data;
        bool is_shared;
        bool works;
    };
    const Layout layouts[] = {
        {"hub/repo/blobs/m", "hub/repo/blobs/d", false, true}, {"hub/blobs/aa/m", "hub/blobs/bb/d", true, true},
        {"hub/repo/blobs/m", "hub/blobs/bb/d", true, true},    {"hub/blobs/aa/m", "hub/repo/blobs/d", true, true},
        {"hub/blobs/aa/m", "hub/blobs/bb/d", false, false},    {"hub/repo/blobs/m", "hub/repo/refs/main", true, false},
        {"hub/blobs/aa/m", "hub/token", true, false},          {"hub/blobs/aa/m", "other/blobs/bb/d", true, false},
    };
    for (const Layout& layout : layouts) {
        const TemporaryFolder folder;
        folder.write(layout.model, model_with(external("model.onnx_data", "0")));
        folder.write(layout.data, one_and_a_half);
        folder.write(layout.is_shared ? "hub/blobs/.huggingface-shared-blobs" : "unrelated", "1");
        link(folder, "hub/repo/blobs/1", "../../../" + layout.model);
        link(folder, "hub/repo/blobs/2", "../../../" + layout.data);
        link(folder, "hub/repo/snapshots/main/onnx/model.onnx", "../../../blobs/1");
        link(folder, "hub/repo/snapshots/main/onnx/model.onnx_data", "../../../blobs/2");
        for (const bool in_memory : {false, true}) {
            const std::string path = folder.path("hub/repo/snapshots/main/onnx/model.onnx");
            const std::string fault = fault_of(Model::open(path, {.read_into_memory = in_memory}));
            CAPTURE(layout.model, layout.data, fault);
            CHECK((layout.works ? fault.empty() : contains(fault, "is refused")));
        }
    }
}
#endif

TEST_CASE("a callback is asked once for each file, wherever its tensors stand") {
    using detail::Writer;
    namespace proto = detail::proto;
    const Writer attribute = Writer().message(proto::Attribute::t, external("second", "0"));
    const Writer node = Writer().message(proto::Node::attribute, attribute);
    Writer graph = Writer().message(proto::Graph::initializer, external("first", "0"));
    graph.message(proto::Graph::initializer, external("first", "4")).message(proto::Graph::node, node);
    const Writer bytes = Writer().integer(1, 10).message(proto::Model::graph, graph);

    Names asked;
    const Result<Model> model = Model::parse(ModelBytes::borrow(bytes.bytes()), [&](std::string_view location) {
        asked.emplace_back(location);
        return ModelBytes::own("skip" + one_and_a_half);
    });
    CHECK(asked == Names{"first", "second"});
    CHECK(mismatch(model->load_tensor(model->graph().initializers()[1]).value(), floats({1}, {1.5})).empty());
}

TEST_CASE("a callback's error, and data that is too short, are reported") {
    const ModelBytes bytes = ModelBytes::own(model_with(external("data", "0")));
    const auto refuse = [](std::string_view) -> Result<ModelBytes> { return Error(ErrorCode::Io, "no such asset"); };
    CHECK(fault_of(Model::parse(bytes, refuse)) == "no such asset");
    CHECK(contains(fault_of(Model::parse(bytes, [](std::string_view) { return ModelBytes(); })), "too short"));
    CHECK(contains(fault_of(Model::parse(bytes)), "without a callback"));
    CHECK(contains(fault_of(Model::parse(ModelBytes(), refuse)), "empty"));
}

TEST_CASE("owned bytes live as long as an executor, and no longer") {
    auto data = std::make_shared<std::string>(one_and_a_half);
    const std::weak_ptr<std::string> watcher = data;
    const auto fetch = [&](std::string_view) { return ModelBytes(*data, data); };
    std::optional<Executor<>> executor;
    executor.emplace(Model::parse(ModelBytes::own(model_with(external("data", "0"))), fetch).value());
    data.reset();
    CHECK_FALSE(watcher.expired());
    CHECK(mismatch(executor->run().value()[0], floats({1}, {1.5})).empty());
    executor.reset();
    CHECK(watcher.expired());
}

TEST_CASE("an input comes from a vector, an array, a span or a pointer") {
    TestGraph graph;
    graph.node("Neg", {graph.declare("x", DataType::Float, Shape{2})}, {"y"});
    Executor<> executor(Model::parse(ModelBytes::own(graph.output("y").bytes())).value());
    std::vector<float> vector{1, 2};
    const std::array<float, 2> array{1, 2};
    const float plain[] = {1, 2};
    const TensorView views[] = {
        {vector, {2}},
        {array, {2}},
        {plain, {2}},
        {std::span(vector), {vector.size()}},
        {std::span(array), {2}},
        {vector.data(), {2}},
        {array.data(), std::vector<size_t>{2}},
    };
    for (const TensorView& view : views) {
        CHECK(mismatch(executor.run({{"x", view}}).value()[0], floats({2}, {-1, -2})).empty());
    }
    CHECK(executor.run({{"x", {std::span(vector).first(1), {2}}}}).error().code() == ErrorCode::InvalidInput);
    static_assert(!std::is_constructible_v<TensorView, std::vector<float>, Shape>);
    static_assert(!std::is_constructible_v<TensorView, std::array<float, 2>, Shape>);
}

}  // namespace onnxlite::test::opening
