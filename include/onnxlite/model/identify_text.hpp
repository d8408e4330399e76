// Recognises text that was given as a model, and a model that was handled as text.
#pragma once

#include <string_view>
#include <type_traits>

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

/// As much as is looked at. The compiler counts its steps.
constexpr std::string_view sample_of(std::string_view bytes) {
    return bytes.substr(0, std::is_constant_evaluated() ? 2048 : 65536);
}

/// A mark that tells one kind of file from others, and what completes "the file is ...".
struct FileMark {
    std::string_view mark;
    const char* description;
};

template <size_t Count>
constexpr const char* first_mark_in(std::string_view bytes, const FileMark (&marks)[Count]) {
    for (const FileMark& known : marks) {
        if (bytes.find(known.mark) != std::string_view::npos) {
            return known.description;
        }
    }
    return nullptr;
}

inline constexpr const char* onnx_text =
    "an ONNX model written as text; turn it into a binary one with onnx.load and onnx.save";

inline constexpr FileMark markup_marks[] = {
    {"ir_version:", onnx_text},
    {"<net ", "an OpenVINO model; use the ONNX file that it was made from"},
    {"<PMML", "a PMML model; export it to ONNX"},
    {"<Error>", "a server's XML error page; check the address and your access, and download again"},
    {"", "an HTML or XML web page; download the file itself, not the page that links to it"},
};

inline constexpr FileMark json_marks[] = {
    {"\"ir_version\"", onnx_text},
    {"\"irVersion\"", onnx_text},
    {"\"modelTopology\"", "a TensorFlow.js model in JSON; convert it to ONNX"},
    {"\"learner\"", "an XGBoost model in JSON; convert it to ONNX"},
    {"\"error\"", "a server's error in JSON; check the address and your access, and download again"},
    {"", "JSON text, such as a model's configuration; look for the .onnx file beside it"},
};

inline constexpr FileMark plain_marks[] = {
    {"version https://git-lfs", "a Git LFS pointer; fetch the real file with `git lfs pull`"},
    {"/annex/objects/", "a git-annex pointer; fetch the real file with `git annex get`"},
    {"- md5: ", "a DVC pointer; fetch the real file with `dvc pull`"},
    {"ir_version:", onnx_text},
    {"7767517", "an ncnn model; use the ONNX file that it was made from"},
    {"layer {", "a Caffe model; convert it to ONNX"},
    {" op: \"", "a TensorFlow graph written as text; convert it with tf2onnx"},
};

/// Every model holds control characters, as the tags of its fields.
constexpr bool is_text(std::string_view sample) {
    for (const char byte : sample) {
        if (static_cast<unsigned char>(byte) < ' ' && byte != '\t' && byte != '\n' && byte != '\r') {
            return false;
        }
    }
    return true;
}

/// Null for text of no known kind.
ONNXLITE_COLD constexpr const char* identify_text(std::string_view text) {
    if (text.starts_with('<')) {
        return first_mark_in(text, markup_marks);
    }
    if (text.starts_with('{') || text.starts_with('[')) {
        return first_mark_in(text, json_marks);
    }
    // A model's first byte is 8, which Base64 spells like this.
    if (text.starts_with('C') && text.size() >= 24 && text.find_first_of(" .:,") == std::string_view::npos) {
        return "Base64 text; decode it first";
    }
    return first_mark_in(text, plain_marks);
}

/// What a pass through text conversion leaves behind.
struct TextTraces {
    bool is_utf8 = true;
    int wide_characters = 0;
    int line_feeds = 0;
    int returns = 0;
    int line_feeds_after_returns = 0;

    constexpr explicit TextTraces(std::string_view sample) {
        int to_come = 0;
        char before = 0;
        for (const char character : sample) {
            const auto byte = static_cast<unsigned char>(character);
            const int leading_ones = std::countl_one(byte);
            is_utf8 = is_utf8 && (leading_ones == 1) == (to_come > 0) && leading_ones <= 4;
            to_come = leading_ones == 1 ? to_come - 1 : leading_ones - 1;
            wide_characters += leading_ones > 1 ? 1 : 0;
            line_feeds += character == '\n' ? 1 : 0;
            returns += character == '\r' ? 1 : 0;
            line_feeds_after_returns += character == '\n' && before == '\r' ? 1 : 0;
            before = character;
        }
    }
};

/// For bytes that begin as a model does. An intact one has a line feed in front of each node, and its lengths and
/// weights are all but never valid UTF-8. Completes "the file is damaged: ...", or returns null.
ONNXLITE_COLD constexpr const char* identify_text_damage(std::string_view sample) {
    const TextTraces traces(sample);
    if (traces.is_utf8 && sample.find("\xef\xbf\xbd") != std::string_view::npos) {
        return "it was decoded as UTF-8 text, which replaced bytes by U+FFFD";
    }
    if (traces.line_feeds >= 3 && traces.line_feeds_after_returns == traces.line_feeds) {
        return "a text-mode transfer turned each LF into CRLF";
    }
    if (traces.line_feeds == 0 && traces.returns >= 3) {
        return "a text-mode transfer turned each LF into CR";
    }
    if (traces.is_utf8 && traces.wide_characters >= 2) {
        return "it was read as text and saved as UTF-8";
    }
    if (traces.is_utf8 && traces.wide_characters == 0 && sample.size() >= 256) {
        return "it was handled as ASCII text, which lost every byte above 127";
    }
    return nullptr;
}

}  // namespace onnxlite::detail
