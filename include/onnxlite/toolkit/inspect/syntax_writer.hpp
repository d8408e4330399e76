// The words of ONNX's text syntax: names, strings, types and tensors. The grammar is that of onnx/defs/parser.cc.
#pragma once

#include "onnxlite/toolkit/inspect/inspect.hpp"
#include "onnxlite/toolkit/inspect/previews.hpp"

namespace onnxlite::detail {

constexpr bool is_syntax_letter(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

constexpr bool is_identifier_part(char character) {
    return is_syntax_letter(character) || character == '_' || (character >= '0' && character <= '9');
}

/// The parser takes these for the start of a type.
ONNXLITE_LAZY bool is_type_keyword(std::string_view word) {
    for (const TypeFacts& facts : type_facts) {
        if (word == facts.name) {
            return true;
        }
    }
    return word == "seq" || word == "map" || word == "optional" || word == "sparse_tensor" || word == "opaque" ||
           word.starts_with("float6e");
}

ONNXLITE_LAZY bool is_plain_identifier(std::string_view word) {
    return !word.empty() && (is_syntax_letter(word[0]) || word[0] == '_') &&
           std::all_of(word.begin(), word.end(), is_identifier_part) && !is_type_keyword(word);
}

/// In an attribute, a graph's name cannot be quoted, nor begin like the numbers inf and nan.
ONNXLITE_LAZY std::string subgraph_identifier(std::string_view name) {
    std::string word;
    std::string letters;
    for (const char character : name) {
        if (letters.size() == word.size() && is_syntax_letter(character)) {
            letters += static_cast<char>(character | 0x20);
        }
        word += is_identifier_part(character) ? character : '_';
    }
    const bool is_number = letters == "inf" || letters == "infinity" || letters == "nan";
    return is_plain_identifier(word) && !is_number ? word : "_" + word;
}

ONNXLITE_LAZY
class SyntaxWriter {
public:
    SyntaxWriter(const Model& model, const PrintOptions& options) : options_(options), weights_(model) {}

    Result<std::string> finish() { return error_ ? Result<std::string>(*error_) : std::move(out_); }

protected:
    void put(std::string_view text) { out_ += text; }

    /// The syntax has no escapes but these two, so only raw bytes read back exactly.
    void put_string(std::string_view text) {
        std::string quoted = "\"";
        for (const char character : text) {
            quoted += character == '"' || character == '\\' ? "\\" : "";
            quoted += character;
        }
        quoted += '"';
        put(options_.raw_text ? quoted : escape_for_terminal(quoted));
    }

    void put_name(std::string_view name) {
        if (is_plain_identifier(name)) {
            put(name);
        } else {
            put_string(name);
        }
    }

    void put_entries(const Repeated<EntryView>& entries) {
        ListSeparator comma;
        put("[");
        for (const EntryView entry : entries) {
            put(comma.next());
            put_string(entry.key());
            put(": ");
            put_string(entry.value());
        }
        put("]");
    }

    void put_type(const TypeView& type) {
        const DataType kind = type.data_type();
        if (const Message opaque = message_of(type).child(opaque_type_field); opaque.is_present()) {
            put("opaque(");
            put_string(opaque.text(1));
            put(", ");
            put_string(opaque.text(2));
            put(")");
        } else if (is_container(kind)) {
            put(kind == DataType::Sequence ? "seq" : name_of(kind));
            put("(");
            put(kind == DataType::Map ? std::string(name_of(type.key_type())) + ", " : "");
            if (type.item_type().is_present()) {
                put_type(type.item_type());
            }
            put(")");
        } else {
            put(type.is_sparse() ? "sparse_tensor(" : "");
            put(name_of(kind));
            put_dimensions(type);
            put(type.is_sparse() ? ")" : "");
        }
    }

    /// `name` is left out if it is null.
    void put_tensor(const StoredTensorView& tensor, const std::string_view* name) {
        put_tensor_head(tensor.data_type(), message_of(tensor), proto::Tensor::dims, name);
        if (!options_.weights && tensor.is_external()) {
            put_entries(tensor.external_data());
        } else if (!is_wanted(tensor.shape())) {
            put(left_out);
        } else if (const Result<Tensor> loaded = weights_.load(tensor); !loaded && tensor.is_external()) {
            put_entries(tensor.external_data());
        } else {
            put_elements(loaded);
        }
    }

    /// The syntax has no sparse tensors, so it is written dense.
    void put_tensor(const SparseTensorView& tensor, const std::string_view* name) {
        put_tensor_head(tensor.values().data_type(), message_of(tensor), proto::SparseTensor::dims, name);
        if (is_wanted(tensor.shape())) {
            put_elements(weights_.load(tensor));
        } else {
            put(left_out);
        }
    }

private:
    static constexpr uint32_t opaque_type_field = 7;
    static constexpr int64_t most_elements_shown = 16;

    /// The parser refuses this, rather than read a model with no weights.
    static constexpr std::string_view left_out = "{...}";

    /// "float" is a scalar, and "float[]" has any rank.
    void put_dimensions(const TypeView& type) {
        if (type.has_shape() && type.shape().empty()) {
            return;
        }
        ListSeparator comma(",");
        put("[");
        for (const DimensionView dimension : type.shape()) {
            put(comma.next());
            if (!dimension.symbol().empty()) {
                put_name(dimension.symbol());
            } else if (message_of(dimension).has(proto::Dimension::dim_value, WireType::Varint)) {
                put(shortest_digits(message_of(dimension).integer(proto::Dimension::dim_value)));
            } else {
                put("?");
            }
        }
        put("]");
    }

    void put_tensor_head(DataType type, const Message& tensor, uint32_t dims_field, const std::string_view* name) {
        const Repeated<int64_t> sizes(tensor, dims_field);
        ListSeparator comma(",");
        put(name_of(type));
        put(sizes.empty() ? "" : "[");
        for (const int64_t size : sizes) {
            put(comma.next());
            put(shortest_digits(size));
        }
        put(sizes.empty() ? " " : "] ");
        if (name != nullptr) {
            put_name(*name);
            put(" ");
        }
        put("= ");
    }

    bool is_wanted(const Shape& shape) const {
        return options_.weights || (shape.is_valid() && shape.count() <= most_elements_shown);
    }

    void put_elements(const Result<Tensor>& tensor) {
        if (!tensor) {
            if (options_.weights && !error_) {
                error_ = tensor.error();
            }
            put(left_out);
            return;
        }
        put("{");
        put_units(tensor->view());
        put("}");
    }

    /// Writes what a TensorProto's typed field holds: small floats as their bits, and of narrow types as many as fit
    /// a byte.
    void put_units(const TensorView& tensor) {
        const DataType type = tensor.type();
        if (type == DataType::String) {
            ListSeparator comma;
            for (const std::string_view text : tensor.as<std::string_view>()) {
                put(comma.next());
                put_string(text);
            }
        } else if (facts_of(type).stored_bits < 8) {
            put_packed(bytes_of(tensor), facts_of(type).stored_bits);
        } else {
            const bool is_complex = type == DataType::Complex64 || type == DataType::Complex128;
            put_words(bytes_of(tensor), element_size(type) / (is_complex ? 2 : 1), type);
        }
    }

    void put_words(std::string_view bytes, size_t size, DataType type) {
        const size_t unused = 64 - 8 * size;
        ListSeparator comma;
        for (size_t at = 0; at < bytes.size(); at += size) {
            const uint64_t bits = load_little_endian(bytes.data() + at, size);
            put(comma.next());
            if (type == DataType::Float || type == DataType::Complex64) {
                put(shortest_digits(std::bit_cast<float>(static_cast<uint32_t>(bits))));
            } else if (type == DataType::Double || type == DataType::Complex128) {
                put(shortest_digits(std::bit_cast<double>(bits)));
            } else if (is_signed_integer(type)) {
                put(shortest_digits(static_cast<int64_t>(bits << unused) >> unused));
            } else {
                put(shortest_digits(bits));
            }
        }
    }

    void put_packed(std::string_view elements, unsigned bits) {
        ListSeparator comma;
        for (size_t at = 0; at < elements.size();) {
            uint64_t byte = 0;
            for (unsigned shift = 0; shift + bits <= 8 && at < elements.size(); shift += bits) {
                byte |= (static_cast<unsigned char>(elements[at++]) & ((1U << bits) - 1)) << shift;
            }
            put(comma.next());
            put(shortest_digits(byte));
        }
    }

    PrintOptions options_;
    StoredWeights<> weights_;
    std::string out_;
    std::optional<Error> error_;
};

}  // namespace onnxlite::detail
