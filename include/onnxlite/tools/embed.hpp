// Writes a model as a C++ header, for StaticExecutor.
#pragma once

#include <algorithm>
#include <string>

#include "onnxlite/model/model.hpp"
#include "onnxlite/wire/writer.hpp"

namespace onnxlite {
namespace detail {

/// Copies a message, with the data of every external tensor in it moved into `raw_data`.
class ExternalInliner {
public:
    ExternalInliner(const ExternalReader& external, Error& error) : external_(external), error_(error) {}

    bool has_inlined() const { return has_inlined_; }

    bool copy(std::string_view bytes, MessageKind kind, Writer& out) {
        const StoredTensorView tensor{Message(kind == MessageKind::Tensor ? bytes : std::string_view())};
        const bool is_external = tensor.is_external() && tensor.data_type() != DataType::String;
        Reader reader(bytes);
        const char* start = reader.position();
        for (Field field; reader.next(field); start = reader.position()) {
            const NestedField* nested = nested_field_index.find(kind, field);
            if (nested != nullptr && nested->kind <= MessageKind::Function) {
                Writer inner;
                if (!copy(field.bytes(), nested->kind, inner)) {
                    return false;
                }
                out.message(field.number, inner);
            } else if (!is_external || !is_storage(field.number)) {
                out.raw({start, static_cast<size_t>(reader.position() - start)});
            }
        }
        return !is_external || append_data(tensor, out);
    }

private:
    static bool is_storage(uint32_t number) {
        return number == proto::Tensor::external_data || number == proto::Tensor::data_location ||
               number == proto::Tensor::raw_data;
    }

    bool append_data(const StoredTensorView& tensor, Writer& out) {
        StoredElements elements;
        if (!elements.open(tensor, external_, error_)) {
            return false;
        }
        out.text(proto::Tensor::raw_data, elements.raw());
        has_inlined_ = true;
        return true;
    }

    const ExternalReader& external_;
    Error& error_;
    bool has_inlined_ = false;
};

inline bool is_identifier(std::string_view name) {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    const auto is_allowed = [&](char c) { return c == '_' || is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z'); };
    return !name.empty() && !is_digit(name[0]) && std::all_of(name.begin(), name.end(), is_allowed);
}

/// Every byte is escaped, so no text of the model can act as code. A literal compiles many times faster than a list.
inline void append_string_literal(std::string& out, std::string_view bytes) {
    constexpr size_t bytes_per_line = 28;
    for (size_t start = 0; start < bytes.size(); start += bytes_per_line) {
        out += "\n    \"";
        for (const char character : bytes.substr(start, bytes_per_line)) {
            const auto byte = static_cast<unsigned char>(character);
            out += {'\\', 'x', "0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
        }
        out += '"';
    }
}

}  // namespace detail

/// The text of a header that defines `name`, a `constexpr std::string_view` of the model's bytes. External data
/// is moved into them.
inline Result<std::string> to_header(const Model& model, std::string_view name) {
    if (!detail::is_identifier(name)) {
        return Error(ErrorCode::InvalidArgument, detail::Quoted{name}, " is not a C++ identifier");
    }
    detail::ExternalFiles files = external_files_of(model);
    const detail::ExternalReader external = files.reader();
    Error error;
    detail::Writer inlined;
    detail::ExternalInliner inliner(external, error);
    if (!inliner.copy(model.bytes(), detail::MessageKind::Model, inlined)) {
        return error;
    }
    std::string text =
        "// An ONNX model, written by onnxlite embed.\n"
        "#pragma once\n\n"
        "#include <string_view>\n\n"
        "#ifdef __GNUC__\n"
        "#pragma GCC diagnostic push\n"
        "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
        "#endif\n\n"
        "inline constexpr char ";
    text.append(name).append("_onnx_bytes[] =");
    detail::append_string_literal(text, inliner.has_inlined() ? inlined.bytes() : model.bytes());
    text.append(";\n\n#ifdef __GNUC__\n#pragma GCC diagnostic pop\n#endif\n\ninline constexpr std::string_view ");
    text.append(name)
        .append("{")
        .append(name)
        .append("_onnx_bytes, sizeof ")
        .append(name)
        .append("_onnx_bytes - 1};\n");
    return text;
}

}  // namespace onnxlite
