#include <filesystem>

#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/stored_tensors.hpp"
#include "support/temporary_folder.hpp"

namespace onnxlite::test {
namespace {

using detail::Writer;
using Stored = detail::proto::Tensor;
using namespace std::string_view_literals;

constexpr std::string_view tiny_model =
    "\x08\x08\x42\x02\x10\x11\x3a\x12\x0a\x0b\x12\x01y\x22\x06Wobble\x62\x03\x0a\x01y";

static_assert(ModelView::parse(tiny_model)->opset("ai.onnx") == 17);
static_assert(ModelView::parse(tiny_model)->graph().nodes().size() == 1);
static_assert(ModelView::parse(tiny_model)->graph().nodes()[0].op_type() == "Wobble");
static_assert(ModelView::parse(tiny_model.substr(0, 20)).error().code() == ErrorCode::Truncated);

}  // namespace

TEST_CASE("views show a model's nodes, attributes and types") {
    TestGraph graph(17);
    graph.declare("x", DataType::Float, Shape{-1, 3});
    graph.node("Softmax", {"x"}, {"y"}, {{"axis", -1}, {"list", {4, 5}}});
    const std::string bytes = graph.output("y").bytes();
    const Model model = Model::parse(bytes).value();
    const NodeView node = model.graph().nodes()[0];
    CHECK(model.opset() == 17);
    CHECK(node.outputs()[0] == "y");
    CHECK(node.attribute("axis").i() == -1);
    CHECK(node.attribute("list").ints()[1] == 5);
    CHECK_FALSE(node.attribute("other").is_present());
    const TypeView type = model.graph().inputs()[0].type();
    CHECK(type.data_type() == DataType::Float);
    CHECK_FALSE(type.shape()[0].value());
    CHECK(type.shape()[1].value() == 3);
}

TEST_CASE("every way of storing a tensor gives its elements") {
    const std::pair<Writer, Tensor> cases[] = {
        {stored(DataType::Float, 1).text(Stored::raw_data, "\x00\x00\xc0\x3f"sv), floats({1}, {1.5})},
        {stored(DataType::Float, 2).real(Stored::float_data, 1).text(Stored::float_data, "\x00\x00\xc0\x3f"sv),
         floats({2}, {1, 1.5})},
        {stored(DataType::Int8, 1).integer(Stored::int32_data, -3), tensor<int8_t>({1}, {-3})},
        {stored(DataType::Float16, 1).integer(Stored::int32_data, 0x3e00), tensor_of(DataType::Float16, {1}, {1.5})},
        {stored(DataType::UInt32, 1).integer(Stored::uint64_data, 4000000000), tensor<uint32_t>({1}, {4000000000})},
        {stored(DataType::Bool, 2).text(Stored::raw_data, "\x00\x07"sv), tensor<bool>({2}, {false, true})},
        {stored(DataType::Int4, 3).text(Stored::raw_data, "\xf7\x08"), tensor_of(DataType::Int4, {3}, {7, -1, -8})},
        {stored(DataType::UInt2, 3).integer(Stored::int32_data, 0b100111), tensor_of(DataType::UInt2, {3}, {3, 1, 2})},
        {stored(DataType::Float6E2M3, 5).text(Stored::raw_data, "\xc8\x1f\xa0\x1f"),
         tensor_of(DataType::Float6E2M3, {5}, {1, -7.5, 0.125, -1, 7.5})},
        {stored(DataType::Float6E3M2, 2).integer(Stored::int32_data, 63).integer(Stored::int32_data, 12),
         tensor_of(DataType::Float6E3M2, {2}, {-28, 1})},
        {stored(DataType::String, 1).text(Stored::string_data, "hi"), tensor<std::string_view>({1}, {"hi"})},
    };
    for (const auto& [encoded, expected] : cases) {
        const std::string bytes = model_with(encoded);
        const Model model = Model::parse(bytes).value();
        CHECK(mismatch(model.load_tensor(model.graph().initializer("w")).value(), expected) == "");
        CHECK(mismatch(first_output(model).value(), expected) == "");
    }
}

TEST_CASE("a broken tensor is named") {
    const std::pair<Writer, std::string_view> cases[] = {
        {stored(DataType::Float, 2).text(Stored::raw_data, "abcd"), "'w' (float [2]) holds 4 bytes but needs 8"},
        {stored(DataType::Int64, 2).integer(Stored::int64_data, 1), "holds 1 values but needs 2"},
        {stored(DataType::Float, -1), "negative or too large"},
        {stored(DataType::Float, 1).integer(Stored::data_type, 93), "unknown data type 93"},
        {external("weights.bin", "0"), "a model held in memory cannot reach"},
    };
    for (const auto& [encoded, message] : cases) {
        const std::string bytes = model_with(encoded);
        CHECK(contains(first_output(Model::parse(bytes).value()).error().message(), message));
    }
}

TEST_CASE("external data is read from inside the model's folder only") {
    const TemporaryFolder folder;
    std::filesystem::create_directory(folder.path("inner"));
    write_file(folder.path("inner/data"), "x\x00\x00\xc0\x3f"sv).value();
    write_file(folder.path("secret"), "abcd").value();
    std::vector<std::string> outside = {"../secret", folder.path("secret")};
#if !defined(_WIN32)  // There a link takes a privilege.
    std::filesystem::create_symlink(folder.path("secret"), folder.path("inner/link"));
    outside.emplace_back("link");
#endif
    const auto load = [&](std::string_view location, std::string_view offset) {
        write_file(folder.path("inner/model.onnx"), model_with(external(location, offset))).value();
        return first_output(Model::open(folder.path("inner/model.onnx")).value());
    };
    CHECK(mismatch(load("data", "1").value(), floats({1}, {1.5})) == "");
    CHECK(contains(load("data", "2").error().message(), "'data' is too short"));
    CHECK(contains(load("data", "-1").error().message(), "not a size"));
    CHECK(contains(load("absent", "0").error().message(), "'absent' is missing"));
    for (const std::string& location : outside) {
        CHECK(contains(load(location, "0").error().message(), "is refused"));
    }
}

TEST_CASE("a file that cannot be opened is named") {
    CHECK(Model::open("no/such/file.onnx").error().code() == ErrorCode::Io);
    CHECK(contains(Model::open("no/such/file.onnx").error().message(), "'no/such/file.onnx'"));
}

TEST_CASE("a header holds the model with its external data moved in") {
    const TemporaryFolder folder;
    write_file(folder.path("data"), "\x01\x02\x03\x04").value();
    write_file(folder.path("model.onnx"), model_with(external("data", "0"))).value();
    const Model model = Model::open(folder.path("model.onnx")).value();
    const std::string header = to_header(model, "net").value();
    std::string bytes;
    for (size_t at = header.find("\\x"); at != std::string::npos; at = header.find("\\x", at + 1)) {
        bytes.push_back(static_cast<char>(std::stoi(header.substr(at + 2, 2), nullptr, 16)));
    }
    CHECK(bytes == model_with(stored(DataType::Float, 1).text(Stored::raw_data, "\x01\x02\x03\x04")));
    CHECK(contains(header, "inline constexpr std::string_view net{"));
    CHECK_FALSE(to_header(model, "a; int b"));
}

}  // namespace onnxlite::test
