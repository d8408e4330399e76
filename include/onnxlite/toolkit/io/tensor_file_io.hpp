// Defines what tensor_files.hpp declares.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/platform/mapped_file.hpp"
#include "onnxlite/toolkit/io/npy.hpp"
#include "onnxlite/toolkit/io/pb_reader.hpp"
#include "onnxlite/toolkit/io/pb_writer.hpp"
#include "onnxlite/toolkit/io/tensor_files.hpp"

namespace onnxlite {

ONNXLITE_ONCE Result<Tensor> parse_npy(std::string_view bytes) {
    const Result<detail::NpyHeader> header = detail::parse_npy_header(bytes);
    if (!header) {
        return header.error();
    }
    if (header->type == DataType::String) {
        return detail::guard_allocations<Tensor>([&] { return detail::parse_npy_strings(*header); });
    }
    Result<Tensor> tensor = Tensor::zeros(header->type, header->shape);
    if (tensor) {
        detail::reorder_npy_items(*header, static_cast<char*>(tensor->mutable_data()));
    }
    return tensor;
}

ONNXLITE_ONCE Result<std::string> to_npy(const TensorView& tensor) {
    return detail::guard_allocations<std::string>([&] { return detail::encode_npy(tensor); });
}

ONNXLITE_ONCE Result<StoredValue> parse_pb(std::string_view bytes, DataType declared) {
    return detail::guard_allocations<StoredValue>([&]() -> Result<StoredValue> {
        Result<Tensor> value = detail::read_pb_value(bytes, declared, 0);
        if (!value) {
            return value.error();
        }
        const uint32_t name =
            detail::is_container(declared) ? uint32_t{detail::proto::Container::name} : detail::proto::Tensor::name;
        return StoredValue{std::string(detail::Message(bytes).text(name)), std::move(value).value()};
    });
}

ONNXLITE_ONCE Result<std::string> to_pb(const TensorView& value, std::string_view name) {
    if (const Result<void> filled = detail::check_filled(value); !filled) {
        return filled.error();
    }
    return detail::guard_allocations<std::string>(
        [&] { return std::string(detail::write_pb_value(value, name).bytes()); });
}

#if ONNXLITE_HAS_OS

namespace detail {

template <class Parse>
auto parse_file(std::string_view path, const Parse& parse) -> decltype(parse(path)) {
    const auto file =
        guard_allocations<std::unique_ptr<MappedFile>>([&] { return MappedFile::open(std::string(path)); });
    if (!file) {
        return file.error();
    }
    auto parsed = parse((*file)->bytes());
    if (!(*file)->check_unchanged()) {
        return read_error(std::string(path), -1);
    }
    if (!parsed) {
        return Error(parsed.error().code(), "cannot read ", Quoted{path}, ": ", parsed.error().message());
    }
    return parsed;
}

ONNXLITE_LAZY Result<void> write_encoded(std::string_view path, const Result<std::string>& bytes) {
    if (!bytes) {
        return Error(bytes.error().code(), "cannot write ", Quoted{path}, ": ", bytes.error().message());
    }
    return write_file(path, *bytes);
}

}  // namespace detail

ONNXLITE_ONCE Result<Tensor> load_npy(std::string_view path) {
    return detail::parse_file(path, [](std::string_view bytes) { return parse_npy(bytes); });
}

ONNXLITE_ONCE Result<StoredValue> load_pb(std::string_view path, DataType declared) {
    return detail::parse_file(path, [&](std::string_view bytes) { return parse_pb(bytes, declared); });
}

ONNXLITE_ONCE Result<void> save_npy(std::string_view path, const TensorView& tensor) {
    return detail::write_encoded(path, to_npy(tensor));
}

ONNXLITE_ONCE Result<void> save_pb(std::string_view path, const TensorView& value, std::string_view name) {
    return detail::write_encoded(path, to_pb(value, name));
}

#endif

}  // namespace onnxlite
