#include <functional>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

using namespace std::string_literals;

std::string whole_model() {
    TestGraph graph;
    const std::string weights = graph.constant(random_tensor({8, 8}, 1), "w");
    graph.node("MatMul", {graph.declare("x", DataType::Float, Shape{1, 8}), weights}, {"y"});
    return graph.output("y").bytes();
}

std::string verdict_on(const std::string& bytes) {
    const Result<Model> model = Model::parse(bytes);
    return model ? "a model" : model.error().what();
}

std::string with_bytes_replaced(const std::string& bytes, const std::function<std::string(unsigned char)>& replace) {
    std::string replaced;
    for (const char byte : bytes) {
        replaced += replace(static_cast<unsigned char>(byte));
    }
    return replaced;
}

std::string plain_byte(int byte) {
    return {static_cast<char>(byte)};
}

std::string bytes_of(const detail::Writer& message) {
    return std::string(message.bytes());
}

}  // namespace

TEST_CASE("a file that is no model is called what it is") {
    using detail::Writer;
    const Writer tensorflow = Writer().message(1, Writer().text(1, "x").text(2, "Placeholder").text(5, "\n\5dtype"));
    TestGraph bare;
    bare.output(bare.add("Relu", {"x"}));
    const std::pair<std::string, const char*> cases[] = {
        {"", "empty"},
        {" \r\n", "empty"},
        {"\xef\xbb\xbf\n<!DOCTYPE html>", "web page"},
        {"<?xml version=\"1.0\"?>\n<net name=\"n\">", "OpenVINO"},
        {"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"},
        {"404: Not Found\nmore", "text that begins '404: Not Found'"},
        {"{\"error\": \"no such entry\"}", "server's error"},
        {"{\"hidden_size\": 4}", "JSON"},
        {"{\"irVersion\": \"8\"}", "ONNX model written as text"},
        {"<\n  ir_version: 8\n>\nnet (float x)", "ONNX model written as text"},
        {"ir_version: 8\ngraph {", "ONNX model written as text"},
        {"CAgSB3B5dG9yY2gaBTIuMS4wOg==", "Base64"},
        {"\x1f\x8b\x08", "gzip"},
        {"PK\x03\x04model.onnx", "zip archive; unpack"},
        {"PK\x03\x04model/data.pkl", "PyTorch"},
        {"PK\x03\x04model.weights.h5", "Keras"},
        {"\x80\x04\x95", "pickle"},
        {"\x89HDF\r\n", "HDF5"},
        {"GGUF\3", "GGUF"},
        {"\x1c\0\0\0TFL3"s, "TFLite"},
        {"\x14\0\0\0ORTM"s, ".ort"},
        {"\x08\1\0\0\0\0\0\0{\"w\""s, "safetensors"},
        {bytes_of(tensorflow), "TensorFlow graph"},
        {bytes_of(Writer().integer(1, 1).message(2, Writer().message(2, tensorflow))), "SavedModel"},
        {bytes_of(Writer().integer(1, 4).text(2, "").text(500, "")), "Core ML"},
        {bytes_of(Writer().text(1, "net").text(100, "")), "Caffe"},
        {bytes_of(bare.encoded_graph()), "bare graph"},
        {"\x08\x01\x10\x07\x3a\x01\x05", "single tensor"},
        {"\x08\x08", "no graph"},
        {"\xcd\xcc\x4c\x3e\x01\x02", "external data"},
        {std::string(100, '\0'), "from byte 0 on are zeros"},
    };
    for (const auto& [bytes, message] : cases) {
        CHECK_THAT(verdict_on(bytes), ContainsSubstring(message));
    }
}

TEST_CASE("each kind of text-mode damage is named") {
    const std::string model = whole_model();
    const auto high_bytes_as = [&](const std::function<std::string(int)>& replace) {
        return with_bytes_replaced(model, [&](int byte) { return byte < 128 ? plain_byte(byte) : replace(byte); });
    };
    const auto line_feeds_as = [&](const std::string& ending) {
        return with_bytes_replaced(model, [&](int byte) { return byte == '\n' ? ending : plain_byte(byte); });
    };
    const std::pair<std::string, const char*> cases[] = {
        {line_feeds_as("\r\n"), "LF into CRLF"},
        {line_feeds_as("\r"), "LF into CR;"},
        {high_bytes_as([](int) { return "\xef\xbf\xbd"; }), "U+FFFD"},
        {high_bytes_as([](int byte) { return plain_byte(0xc0 | byte >> 6) + plain_byte(byte & 0xbf); }),
         "saved as UTF-8"},
        {high_bytes_as([](int) { return "?"; }), "ASCII"},
        {high_bytes_as([](int byte) { return plain_byte(byte & 127); }), "ASCII"},
        {"\xff\xfe" + with_bytes_replaced(model, [](int byte) { return plain_byte(byte) + '\0'; }), "UTF-16"},
        {"\xef\xbb\xbf" + model, "byte order mark"},
        {model + "\n", "line ending"},
        {model + "\r\n", "line ending"},
    };
    for (const auto& [bytes, message] : cases) {
        CHECK_THAT(verdict_on(bytes), ContainsSubstring(message) && ContainsSubstring("binary mode"));
    }
}

TEST_CASE("a model that is cut anywhere in its graph is called truncated") {
    const std::string model = whole_model();
    const size_t graph_end = model.find("\x42\x02\x10");
    for (size_t size = 5; size < graph_end; ++size) {
        CHECK_THAT(verdict_on(model.substr(0, size)),
                   ContainsSubstring("truncated: it ends at byte " + std::to_string(size) + ", in graph") &&
                       ContainsSubstring("lacks at least " + std::to_string(graph_end - size) + " byte"));
    }
    CHECK_THAT(verdict_on(model.substr(0, 100)), ContainsSubstring("in graph.initializer.raw_data"));
    CHECK_THAT(verdict_on(model.substr(0, 100) + std::string(model.size() - 100, '\0')),
               ContainsSubstring("from byte 100 on are zeros"));
}

}  // namespace onnxlite::test
