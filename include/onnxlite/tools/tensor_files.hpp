// Loads and saves values as .npy and .pb files.
#pragma once

#include "onnxlite/platform/mapped_file.hpp"
#include "onnxlite/platform/write_file.hpp"
#include "onnxlite/tools/npy.hpp"
#include "onnxlite/tools/pb_reader.hpp"
#include "onnxlite/tools/pb_writer.hpp"

#if ONNXLITE_HAS_OS

namespace onnxlite {
namespace detail {

template <class Parse>
auto parse_file(std::string_view path, const Parse& parse) -> decltype(parse(path)) {
    const auto file =
        guard_allocations<std::unique_ptr<MappedFile>>([&] { return MappedFile::open(std::string(path)); });
    if (!file) {
        return file.error();
    }
    auto parsed = parse((*file)->bytes());
    if (!parsed) {
        return Error(parsed.error().code(), "cannot read ", Quoted{path}, ": ", parsed.error().message());
    }
    return parsed;
}

inline Result<void> write_encoded(std::string_view path, const Result<std::string>& bytes) {
    if (!bytes) {
        return Error(bytes.error().code(), "cannot write ", Quoted{path}, ": ", bytes.error().message());
    }
    return write_file(path, *bytes);
}

}  // namespace detail

inline Result<Tensor> load_npy(std::string_view path) {
    return detail::parse_file(path, parse_npy);
}

/// `declared` is as for `parse_pb`.
inline Result<StoredValue> load_pb(std::string_view path, DataType declared = DataType::Undefined) {
    return detail::parse_file(path, [&](std::string_view bytes) { return parse_pb(bytes, declared); });
}

inline Result<void> save_npy(std::string_view path, const TensorView& tensor) {
    return detail::write_encoded(path, to_npy(tensor));
}

inline Result<void> save_pb(std::string_view path, const TensorView& value, std::string_view name = {}) {
    return detail::write_encoded(path, to_pb(value, name));
}

}  // namespace onnxlite

#endif
