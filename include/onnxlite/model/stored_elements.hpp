// The elements of a stored tensor, in whichever form the file keeps them.
#pragma once

#include "onnxlite/core/tensor_view.hpp"
#include "onnxlite/model/tensor_views.hpp"

namespace onnxlite::detail {

/// Finds the bytes of tensors that live in other files.
struct ExternalReader {
    void* state = nullptr;

    /// Gives the whole file.
    bool (*read)(void* state, std::string_view location, std::string_view& bytes, Error& error) = nullptr;
};

constexpr void store_little_endian(unsigned char* bytes, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; ++i) {
        bytes[i] = static_cast<unsigned char>(value >> (8 * i));
    }
}

/// The type and shape, once they are known to be usable.
ONNXLITE_COLD constexpr bool check_header(const StoredTensorView& tensor, DataType type, const Shape& shape,
                                          Error& error) {
    if (type == DataType::Undefined) {
        return fail(error, ErrorCode::Malformed, "tensor ", Quoted{tensor.name()}, " has the unknown data type ",
                    message_of(tensor).integer(proto::Tensor::data_type));
    }
    if (shape.overflowed()) {
        return fail(error, ErrorCode::LimitExceeded, "tensor ", Quoted{tensor.name()}, " has more than ", max_rank,
                    " dimensions");
    }
    return shape.is_valid() || fail(error, ErrorCode::Malformed, "tensor ", Quoted{tensor.name()}, " has the shape ",
                                    shape, ", which is negative or too large");
}

class StoredElements {
public:
    /// Finds the elements and checks their number.
    ONNXLITE_COLD constexpr bool open(const StoredTensorView& tensor, const ExternalReader& external, Error& error) {
        tensor_ = tensor;
        type_ = tensor.data_type();
        const Shape shape = tensor.shape();
        if (!check_header(tensor, type_, shape, error)) {
            return false;
        }
        count_ = static_cast<uint64_t>(shape.count());
        if (tensor.is_external() && type_ != DataType::String) {
            return open_external(external, error);
        }
        raw_ = type_ == DataType::String ? std::string_view() : tensor.raw_data();
        raw_ = raw_.empty() ? single_packed_run() : raw_;
        if (raw_.empty()) {
            return check_typed_count(error);
        }
        return raw_.size() == raw_size() || report_size(raw_.size(), raw_size(), " bytes", error);
    }

    constexpr DataType type() const { return type_; }
    constexpr uint64_t count() const { return count_; }

    /// As `raw_data` would hold them; empty if they are in a typed field that has to be decoded.
    constexpr std::string_view raw() const { return raw_; }

    /// The elements as they lie in memory, though at any alignment; empty if they have to be decoded.
    /// A bool is always decoded, since a file may hold any byte.
    constexpr std::string_view in_place() const {
        return facts_of(type_).stored_bits >= 8 && type_ != DataType::Bool ? raw_ : std::string_view();
    }

    /// The bytes of `raw()` as elements of their own.
    constexpr StoredElements as_bytes() const {
        StoredElements bytes = *this;
        bytes.type_ = DataType::UInt8;
        bytes.count_ = raw_.size();
        return bytes;
    }

    /// Writes `count() * element_size(type())` bytes.
    constexpr void decode(unsigned char* out) const {
        const size_t size = unit_size();
        uint64_t written = 0;
        if (!raw_.empty() && has_six_bits()) {
            return decode_six_bit_stream(out);
        }
        if (!raw_.empty()) {
            for (size_t at = 0; at < raw_.size(); at += size) {
                write_unit(load_little_endian(raw_.data() + at, size), out, written);
            }
            return;
        }
        ItemReader items = typed_items();
        for (Field item; items.next(item);) {
            write_unit(item.value, out, written);
        }
    }

    constexpr Repeated<std::string_view> strings() const { return {message_of(tensor_), proto::Tensor::string_data}; }

private:
    constexpr bool is_complex() const { return type_ == DataType::Complex64 || type_ == DataType::Complex128; }
    constexpr bool has_six_bits() const { return facts_of(type_).stored_bits == 6; }
    constexpr uint64_t raw_size() const { return divide_up(count_ * facts_of(type_).stored_bits, 8); }

    /// One item of the typed field: an element, half a complex number, or a byte of 2- or 4-bit elements.
    constexpr size_t unit_size() const { return element_size(type_) / (is_complex() ? 2 : 1); }

    constexpr Field typed_field() const {
        switch (type_) {
            case DataType::Float:
            case DataType::Complex64:
                return {proto::Tensor::float_data, WireType::Fixed32};
            case DataType::Double:
            case DataType::Complex128:
                return {proto::Tensor::double_data, WireType::Fixed64};
            case DataType::Int64:
                return {proto::Tensor::int64_data, WireType::Varint};
            case DataType::UInt32:
            case DataType::UInt64:
                return {proto::Tensor::uint64_data, WireType::Varint};
            case DataType::String:
                return {proto::Tensor::string_data, WireType::Length};
            default:
                return {proto::Tensor::int32_data, WireType::Varint};
        }
    }

    constexpr ItemReader typed_items() const { return {message_of(tensor_), typed_field().number, typed_field().type}; }

    /// One packed run of floats or doubles is as good as raw data.
    ONNXLITE_COLD constexpr std::string_view single_packed_run() const {
        const Field wanted = typed_field();
        if (wanted.type != WireType::Fixed32 && wanted.type != WireType::Fixed64) {
            return {};
        }
        Message::Fields fields(message_of(tensor_));
        std::string_view run;
        for (Field field; fields.next(field);) {
            if (field.number != wanted.number) {
                continue;
            }
            if (field.type != WireType::Length || !run.empty()) {
                return {};
            }
            run = field.bytes();
        }
        return run;
    }

    ONNXLITE_COLD constexpr bool check_typed_count(Error& error) const {
        ItemReader items = typed_items();
        uint64_t found = 0;
        for (Field item; items.next(item);) {
            ++found;
        }
        if (items.is_damaged()) {
            return fail(error, ErrorCode::Malformed, "the data of tensor ", Quoted{tensor_.name()},
                        " ends inside a value");
        }
        const uint64_t expected = type_ == DataType::String || has_six_bits() ? count_ : raw_size() / unit_size();
        return found == expected || report_size(found, expected, " values", error);
    }

    ONNXLITE_COLD constexpr bool report_size(uint64_t found, uint64_t expected, const char* unit, Error& error) const {
        return fail(error, ErrorCode::Malformed, "tensor ", Quoted{tensor_.name()}, " (", type_, " ", tensor_.shape(),
                    ") holds ", found, unit, " but needs ", expected);
    }

    static constexpr bool parse_size(std::string_view text, uint64_t& size) {
        size = 0;
        for (const char digit : text) {
            if (digit < '0' || digit > '9') {
                return false;
            }
            size = size * 10 + static_cast<uint64_t>(digit - '0');
        }
        return !text.empty() && text.size() <= 18;
    }

    ONNXLITE_COLD constexpr bool open_external(const ExternalReader& external, Error& error) {
        std::string_view location;
        uint64_t offset = 0;
        uint64_t length = raw_size();
        for (const EntryView entry : tensor_.external_data()) {
            location = entry.key() == "location" ? entry.value() : location;
            const bool is_size = entry.key() == "offset" || entry.key() == "length";
            if (is_size && !parse_size(entry.value(), entry.key() == "offset" ? offset : length)) {
                return fail(error, ErrorCode::ExternalData, "tensor ", Quoted{tensor_.name()}, " has the external ",
                            entry.key(), " ", Quoted{entry.value()}, ", which is not a size");
            }
        }
        if (external.read == nullptr) {
            return fail(error, ErrorCode::ExternalData, "tensor ", Quoted{tensor_.name()}, " is stored in the file ",
                        Quoted{location}, ", which a model held in memory cannot reach");
        }
        std::string_view file;
        if (!external.read(external.state, location, file, error)) {
            return false;
        }
        if (offset + raw_size() > file.size()) {
            return fail(error, ErrorCode::ExternalData, "the file ", Quoted{location}, " is too short: it has ",
                        file.size(), " bytes, and tensor ", Quoted{tensor_.name()}, " ends at ", offset + raw_size());
        }
        raw_ = file.substr(static_cast<size_t>(offset), static_cast<size_t>(raw_size()));
        return length == raw_size() || length == 0 || report_size(length, raw_size(), " bytes", error);
    }

    /// In raw data, unlike in the typed field, these elements straddle bytes.
    constexpr void decode_six_bit_stream(unsigned char* out) const {
        for (uint64_t index = 0; index < count_; ++index) {
            const uint64_t shift = index * 6 % 8;
            const uint64_t bytes = load_little_endian(raw_.data() + index * 6 / 8, shift > 2 ? 2 : 1);
            out[index] = static_cast<unsigned char>((bytes >> shift) & 63);
        }
    }

    constexpr void write_unit(uint64_t unit, unsigned char* out, uint64_t& written) const {
        const int bits = facts_of(type_).stored_bits;
        if (bits >= 8) {
            store_little_endian(out + written, type_ == DataType::Bool && unit != 0 ? 1 : unit, unit_size());
            written += unit_size();
            return;
        }
        const uint64_t sign = is_signed_integer(type_) ? uint64_t{1} << (bits - 1) : 0;
        for (int shift = 0; shift + bits <= 8 && written < count_; shift += bits) {
            const uint64_t element = (unit >> shift) & ((uint64_t{1} << bits) - 1);
            out[written++] = static_cast<unsigned char>((element ^ sign) - sign);
        }
    }

    StoredTensorView tensor_;
    std::string_view raw_;
    uint64_t count_ = 0;
    DataType type_ = DataType::Undefined;
};

}  // namespace onnxlite::detail
