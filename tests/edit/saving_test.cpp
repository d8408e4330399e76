// What saving keeps, and where it puts the weights.
#include "support/catch.hpp"
#include "support/documents.hpp"
#include "support/temporary_folder.hpp"
#include "support/values.hpp"

namespace onnxlite::test {
namespace {

using detail::Writer;
using edit::WeightPlace;

edit::Document weighted_document(unsigned seed = 1) {
    return document_of({float_input({600})}, {{"Add", {"x", "w"}, {"a"}}, {"Mul", {"a", "s"}, {"y"}}},
                       {{"w", random_tensor({600}, seed)}, {"s", scalar(2)}});
}

std::string file_mismatch(const std::string& path, const edit::Document& expected) {
    return mismatch(run_document(edit::Document::open(path).value())[0], run_document(expected)[0], 0, 0);
}

/// Every message has a field that ONNX does not know.
std::string file_with_unknown_fields(std::string_view input, int64_t size, int64_t axis) {
    const auto marked = [](Writer message) { return message.text(99, "unknown"); };
    const Writer dimension = marked(Writer().integer(1, size).text(3, "DATA_BATCH"));
    const Writer tensor = marked(Writer().integer(1, 1).message(2, marked(Writer().message(1, dimension))));
    const Writer value = marked(Writer().text(1, input).message(2, marked(Writer().message(1, tensor))));
    const Writer attribute = marked(Writer().text(1, "axis").integer(3, axis).integer(20, 2));
    const Writer node =
        marked(Writer().text(1, input).text(2, "y").text(3, "").text(4, "Softmax").message(5, attribute));
    const Writer graph = marked(Writer().message(1, node).message(11, value).message(12, Writer().text(1, "y")));
    return std::string(
        marked(Writer().integer(1, 10).message(7, graph).message(8, marked(Writer().integer(2, 21)))).bytes());
}

TEST_CASE("saving changes the bytes of what was edited, and no others") {
    const std::string file = file_with_unknown_fields("x", 3, -1);
    edit::Document document(Model::parse(file).value());
    CHECK(document.to_bytes().value() == file);
    document.graph.rename("x", "renamed").value();
    document.graph.inputs[0].shape[0] = 300;
    document.graph.nodes[0].attribute("axis")->i = 0;
    CHECK(document.to_bytes().value() == file_with_unknown_fields("renamed", 300, 0));
}

TEST_CASE("attributes of every kind are read back") {
    const std::vector<edit::Attribute> attributes{{"i", 0},
                                                  {"f", 0.5},
                                                  {"s", "text"},
                                                  {"ints", {1, -2}},
                                                  {"floats", std::vector{1.5F}},
                                                  {"none", std::vector<int64_t>()},
                                                  {"strings", Names{"a", ""}},
                                                  {"t", edit::Initializer("", string_list({"b"}))}};
    const Model model = document_of({}, {{"Custom", {}, {"y"}, attributes}}).to_model().value();
    const edit::Node node = edit::Document(model).graph.nodes[0];
    CHECK(node.integer("i", 7) == 0);
    CHECK(node.real("f") == 0.5F);
    CHECK(node.text("s") == "text");
    CHECK(node.attribute("ints")->ints == std::vector<int64_t>{1, -2});
    CHECK(node.attribute("floats")->floats == std::vector{1.5F});
    CHECK(node.attribute("none")->type == AttributeType::Ints);
    CHECK(node.attribute("strings")->strings == Names{"a", ""});
    CHECK(mismatch(node.attribute("t")->tensors[0].load().value(), string_list({"b"})) == "");
}

TEST_CASE("tensors of every width go to a data file and back") {
    const DataType type = GENERATE(DataType::Float, DataType::Int4, DataType::UInt2, DataType::Float6E2M3,
                                   DataType::Bool, DataType::Int64);
    const Tensor elements = random_tensor({3, 7}, 1, 0, 2, type);
    const TemporaryFolder folder;
    document_of({}, {}, {{"y", elements}}).save(folder.path("m"), {WeightPlace::External, "weights", 1}).value();
    CHECK(folder.read("weights").size() == (21U * detail::facts_of(type).stored_bits + 7) / 8);
    edit::Document::open(folder.path("m"))->save(folder.path("m"), {WeightPlace::Inside}).value();
    folder.write("weights", "");
    CHECK(mismatch(edit::Document::open(folder.path("m"))->graph.initializers[0].load().value(), elements) == "");
}

TEST_CASE("external data") {
    const TemporaryFolder folder;
    const TemporaryFolder other;
    weighted_document().save(folder.path("m"), {WeightPlace::External}).value();
    edit::Document document = edit::Document::open(folder.path("m")).value();
    REQUIRE(folder.read("m.data").size() == 2400);
    SECTION("is copied for each saved model") {
        document.save(folder.path("n")).value();
        document.save(other.path("n")).value();
        CHECK(folder.count() == 4);
        CHECK(other.read("n.data") == folder.read("m.data"));
        CHECK(file_mismatch(other.path("n"), weighted_document()) == "");
    }
    SECTION("leaves the data of another model alone") {
        weighted_document(2).save(other.path("m"), {WeightPlace::External}).value();
        document.save(other.path("n")).value();
        CHECK(file_mismatch(other.path("m"), weighted_document(2)) == "");
        CHECK(file_mismatch(other.path("n"), weighted_document()) == "");
    }
    SECTION("is rewritten in place, more than once") {
        document.graph.initializers.insert(document.graph.initializers.begin(), {"new", random_tensor({500}, 3)});
        document.save(folder.path("m")).value();
        document.graph.clean_up();
        document.save(folder.path("m")).value();
        CHECK(file_mismatch(folder.path("m"), weighted_document()) == "");
        CHECK(folder.count() == 2);
    }
    SECTION("is not overwritten while its model needs it") {
        CHECK_THAT(message_of(document.save(folder.path("n"), {WeightPlace::External, "m.data"})),
                   ContainsSubstring("holds the weights of"));
        CHECK_THAT(message_of(document.save(folder.path("m.data"))), ContainsSubstring("holds the weights of"));
        CHECK_THAT(message_of(document.save(folder.path("n"), {WeightPlace::External, "../n"})),
                   ContainsSubstring("without a folder"));
    }
    SECTION("is not left behind by a save that fails") {
        other.write("n/file", "");
        CHECK_THAT(message_of(document.save(other.path("n"))), ContainsSubstring("cannot write"));
        CHECK(other.count() == 1);
    }
    SECTION("may be missing, unless it has to move") {
        document = edit::Document::open(other.write("m", folder.read("m"))).value();
        CHECK(edit::infer_shapes(document)->fixed_count == 2);
        CHECK(document.save(other.path("n")));
        CHECK(document.to_bytes().error().code() == ErrorCode::ExternalData);
    }
}

TEST_CASE("one file holds no more than 2 GB") {
    edit::Document document = weighted_document();
    const Tensor shared = Tensor::zeros(DataType::UInt8, {1 << 20}).value();
    for (int i = 0; i < 2048; ++i) {
        document.graph.initializers.emplace_back(std::to_string(i), shared);
    }
    const TemporaryFolder folder;
    CHECK(document.to_bytes().error().code() == ErrorCode::LimitExceeded);
    CHECK(document.save(folder.path("m"), {WeightPlace::Inside}).error().code() == ErrorCode::LimitExceeded);
    // Where no file can be made, the error shows that the weights were on their way to a data file.
    CHECK_THAT(message_of(document.save(folder.path("none/m"))), ContainsSubstring("m.data"));
}

}  // namespace
}  // namespace onnxlite::test
