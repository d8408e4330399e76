// Says what a file is, once it has turned out not to be a model.
#pragma once

#include "onnxlite/model/tensor_views.hpp"

namespace onnxlite::detail {

struct FileSignature {
    size_t offset;
    std::string_view magic;
    const char* description;
};

inline constexpr FileSignature file_signatures[] = {
    {0, "version https://git-lfs", "a Git LFS pointer; fetch the real file with `git lfs pull`"},
    {0, "\x1f\x8b", "a gzip archive; unpack it first"},
    {0, "\x28\xb5\x2f\xfd", "a Zstandard archive; unpack it first"},
    {0, "\xfd\x37zXZ", "an xz archive; unpack it first"},
    {0, "BZh", "a bzip2 archive; unpack it first"},
    {257, "ustar", "a tar archive; unpack it first"},
    {0, "PK\x03\x04", "a zip archive, such as a PyTorch or Keras checkpoint; unpack it, or export it to ONNX"},
    {0, "\x80\x02", "a Python pickle, such as a PyTorch checkpoint; export it to ONNX"},
    {0, "\x89HDF", "an HDF5 file, such as a Keras model; export it to ONNX"},
    {0, "GGUF", "a GGUF model; use an ONNX export of it"},
    {0, "\x93NUMPY", "a NumPy array"},
    {4, "TFL3", "a TensorFlow Lite (TFLite) model; convert it to ONNX"},
    {4, "ORTM", "an ONNX Runtime .ort file; use the .onnx file that it was made from"},
    {8, "{\"", "a safetensors file, which holds weights and no graph; export the model to ONNX"},
};

constexpr const char* identify_text(std::string_view bytes) {
    const size_t start = bytes.find_first_not_of(" \t\r\n\xef\xbb\xbf");
    if (start != std::string_view::npos && bytes[start] == '<') {
        return "an HTML or XML web page; download the file itself, not the page that links to it";
    }
    if (bytes.starts_with("{")) {
        return "JSON text";
    }
    // Binary data that was decoded as text has U+FFFD wherever a byte was not valid UTF-8.
    if (bytes.substr(0, 4096).find("\xef\xbf\xbd") != std::string_view::npos) {
        return "damaged: it was handled as UTF-8 text; copy it again in binary mode";
    }
    return nullptr;
}

/// Completes "the file is ...", or returns null.
ONNXLITE_COLD constexpr const char* identify_file(std::string_view bytes) {
    if (bytes.empty()) {
        return "empty (0 bytes)";
    }
    for (const FileSignature& signature : file_signatures) {
        if (bytes.size() > signature.offset && bytes.substr(signature.offset).starts_with(signature.magic)) {
            return signature.description;
        }
    }
    if (const char* text = identify_text(bytes)) {
        return text;
    }
    const bool is_tensor = StoredTensorView(Message(bytes)).data_type() != DataType::Undefined;
    return is_tensor ? "a single tensor (TensorProto)" : nullptr;
}

}  // namespace onnxlite::detail
