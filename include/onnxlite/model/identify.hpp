// Says what a file is and what to do about it, once it has turned out not to be a model.
#pragma once

#include "onnxlite/model/graph_views.hpp"
#include "onnxlite/model/identify_text.hpp"
#include "onnxlite/model/validate.hpp"

namespace onnxlite::detail {

struct FileSignature {
    size_t offset;
    std::string_view magic;
    const char* description;
};

inline constexpr const char* not_the_model = "an image, a sound or a document; give the model's path in this place";

inline constexpr FileSignature file_signatures[] = {
    {0, "\x1f\x8b", "a gzip archive; unpack it first"},
    {0, "\x28\xb5\x2f\xfd", "a Zstandard archive; unpack it first"},
    {0, "\xfd\x37zXZ", "an xz archive; unpack it first"},
    {0, "BZh", "a bzip2 archive; unpack it first"},
    {0, "7z\xbc\xaf", "a 7-Zip archive; unpack it first"},
    {0, "Rar!", "a RAR archive; unpack it first"},
    {0, "\x04\x22\x4d\x18", "an LZ4 archive; unpack it first"},
    {257, "ustar", "a tar archive; unpack it first"},
    {0, "\x80\x02\x8a\x0a\x6c\xfc", "a PyTorch checkpoint of the old kind; load it and call torch.onnx.export"},
    {0, "\x89HDF", "an HDF5 file, such as a Keras model; convert it with tf2onnx"},
    {0, "GGUF", "a GGUF model; use an ONNX export of the same model"},
    {0, "lmgg", "a GGML model; use an ONNX export of the same model"},
    {0, "ftrt", "a TensorRT engine; use the ONNX file that it was built from"},
    {0, "\x93NUMPY", "a NumPy array, which can be an input; give the model's path in this place"},
    {4, "TFL3", "a TensorFlow Lite (TFLite) model; convert it with tf2onnx"},
    {4, "ORTM", "an ONNX Runtime .ort file; use the .onnx file that it was made from"},
    {4, "ET12", "an ExecuTorch program; export the model with torch.onnx.export"},
    {4, {"\0\0\0\0{", 5}, "a safetensors file, which holds weights and no graph; export the model to ONNX"},
    {0, "HTTP/", "a server's answer with its HTTP headers; download it again without them"},
    {0, "\x89PNG", not_the_model},
    {0, "\xff\xd8\xff", not_the_model},
    {0, "RIFF", not_the_model},
    {0, "%PDF", not_the_model},
};

/// By the names of its members.
inline constexpr FileMark zip_marks[] = {
    {"data.pkl", "a PyTorch checkpoint or TorchScript file (a zip archive); load it and call torch.onnx.export"},
    {"/archive_format", "a PyTorch exported program (a zip archive); load it and call torch.onnx.export"},
    {"weights.h5", "a Keras model (a zip archive); export it to ONNX"},
    {".mlmodel", "a Core ML package in a zip archive; export the original model to ONNX"},
    {".npy", "a NumPy .npz file (a zip archive), which holds arrays and no graph; export the model to ONNX"},
};

ONNXLITE_COLD constexpr const char* identify_by_signature(std::string_view bytes) {
    for (const FileSignature& signature : file_signatures) {
        if (bytes.size() > signature.offset && bytes.substr(signature.offset).starts_with(signature.magic)) {
            return signature.description;
        }
    }
    const std::string_view head = sample_of(bytes);
    if (bytes.starts_with("PK\x03\x04")) {
        // The list of members ends the archive.
        const char* known = first_mark_in(bytes.substr(bytes.size() - head.size()), zip_marks);
        known = known != nullptr ? known : first_mark_in(head, zip_marks);
        return known != nullptr ? known : "a zip archive; unpack it first";
    }
    const bool is_pickle = bytes.size() > 2 && bytes[0] == '\x80' && bytes[1] >= 2 && bytes[1] <= 5;
    return is_pickle ? "a Python pickle, such as a PyTorch or scikit-learn model; load it and export it to ONNX"
                     : nullptr;
}

/// For a whole protobuf message that is no model, by the fields that other kinds have.
ONNXLITE_COLD constexpr const char* identify_message(const Message& message) {
    constexpr WireType nested = WireType::Length;
    if (StoredTensorView(message).data_type() != DataType::Undefined) {
        return "a single tensor (TensorProto), such as a test's input; look for the .onnx file beside it";
    }
    const GraphView graph(message);
    const Message first = message_of(graph.nodes()[0]);
    if (!graph.outputs().empty() && first.has(proto::Node::op_type, nested)) {
        return "a bare graph (GraphProto); wrap it with onnx.helper.make_model";
    }
    if (first.has(1, nested) && first.has(2, nested) && first.has(5, nested)) {
        return "a TensorFlow graph (GraphDef); convert it with tf2onnx";
    }
    if (first.has(1, WireType::Varint) && first.has(2, WireType::Varint) && first.has(3, nested)) {
        return "a PaddlePaddle model; convert it with paddle2onnx";
    }
    if (message.integer(1) == 1 && message.child(2).child(2).child(1).has(2, nested)) {
        return "a TensorFlow SavedModel; convert its folder with tf2onnx";
    }
    Message::Fields fields(message);
    for (Field field; fields.next(field);) {
        if (field.is(100, nested)) {
            return "a Caffe model; convert it to ONNX";
        }
        if (field.type == nested && field.number >= 200 && message.integer(1) > 0 && message.has(2, nested)) {
            return "a Core ML model; export the original model to ONNX";
        }
    }
    return nullptr;
}

/// The first byte is the tag of one of a model's fields.
constexpr bool begins_like_model(std::string_view bytes) {
    return !bytes.empty() &&
           std::string_view("\x08\x12\x1a\x22\x28\x32\x3a\x42\x72\xca").find(bytes[0]) != std::string_view::npos;
}

ONNXLITE_COLD constexpr const char* identify_damage(std::string_view bytes) {
    if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
        return "it was saved as UTF-16 text, as PowerShell's > does";
    }
    if (bytes.starts_with("\xef\xbb\xbf\x08")) {
        return "it was saved as UTF-8 text with a byte order mark";
    }
    if (!begins_like_model(bytes)) {
        return nullptr;
    }
    if (const char* damage = identify_text_damage(sample_of(bytes))) {
        return damage;
    }
    const std::string_view line = bytes.substr(0, bytes.size() - (bytes.ends_with("\r\n") ? 2 : 1));
    Error ignored;
    const bool has_line_end = bytes.ends_with('\n') && WireValidator(line, ignored).check(MessageKind::Model);
    return has_line_end ? "a text tool added a line ending" : nullptr;
}

/// Null for a file of no known kind.
ONNXLITE_COLD constexpr const char* identify_file(std::string_view bytes) {
    if (bytes.empty()) {
        return "empty (0 bytes); download or export it again";
    }
    if (const char* known = identify_by_signature(bytes)) {
        return known;
    }
    Error ignored;
    const bool is_message = WireValidator(bytes, ignored).check(MessageKind::Flat);
    return is_message ? identify_message(Message(bytes)) : nullptr;
}

constexpr Error not_a_model(const auto&... description) {
    return Error(ErrorCode::NotAModel, "not an ONNX model: the file is ", description...);
}

ONNXLITE_COLD constexpr Error explain_text(std::string_view sample) {
    const size_t start = sample.find_first_not_of(" \t\r\n\xef\xbb\xbf");
    if (start == std::string_view::npos) {
        return not_a_model("empty but for white space; download or export it again");
    }
    const std::string_view text = sample.substr(start);
    if (const char* known = identify_text(text)) {
        return not_a_model(known);
    }
    return not_a_model("text that begins ", Quoted{text.substr(0, text.find_first_of("\r\n"))},
                       "; if that is a server's message or a link's target, fetch the real file");
}

/// `fault` is what is wrong with the encoding, or null if the bytes only lack a graph.
ONNXLITE_COLD constexpr Error explain_bad_file(std::string_view bytes, const Error* fault) {
    if (const char* known = identify_file(bytes)) {
        return not_a_model(known);
    }
    if (is_text(sample_of(bytes))) {
        return explain_text(sample_of(bytes));
    }
    if (const char* damage = identify_damage(bytes)) {
        return Error(ErrorCode::Malformed, "the file is damaged: ", damage, "; copy it again in binary mode");
    }
    // No model ends in a run of zeros.
    const size_t written = bytes.find_last_not_of('\0') + 1;
    const bool is_malformed = fault != nullptr && fault->code() == ErrorCode::Malformed;
    if (is_malformed && bytes.size() - written >= 16 && (written == 0 || begins_like_model(bytes))) {
        return Error(ErrorCode::Truncated, "the file is incomplete: its ", bytes.size() - written, " bytes from byte ",
                     written, " on are zeros; let the download finish, or start it again");
    }
    if (!begins_like_model(bytes)) {
        return not_a_model("of an unknown kind; if it is a model's external data, open the .onnx file beside it");
    }
    return fault != nullptr
               ? *fault
               : Error(ErrorCode::NotAModel,
                       "the file has no graph: it is truncated, or not an ONNX model; download or export it again");
}

}  // namespace onnxlite::detail
