// Any bytes as a .npy or .pb file. What is read must also survive being written and read again.
#include "onnxlite/toolkit/io/tensor_file_io.hpp"
#include "require.hpp"

namespace onnxlite::fuzz {
namespace {

void read_npy(std::string_view bytes) {
    const Result<Tensor> tensor = parse_npy(bytes);
    if (!tensor) {
        return;
    }
    const Result<std::string> written = to_npy(*tensor);
    require(written.has_value(), "a tensor from a .npy file can be written");
    const Result<Tensor> again = parse_npy(*written);
    require(again.has_value(), "a written .npy file can be read");
    require(to_npy(*again).value() == *written, "a .npy file keeps its tensor");
}

void read_pb(std::string_view bytes, DataType declared) {
    const Result<StoredValue> stored = parse_pb(bytes, declared);
    if (!stored) {
        return;
    }
    touch(stored->value.view());
    if (const Result<std::string> written = to_pb(stored->value)) {
        const Result<StoredValue> again = parse_pb(*written, declared);
        require(again.has_value(), "a written .pb file can be read");
        require(to_pb(again->value).value() == *written, "a .pb file keeps its value");
    }
}

}  // namespace
}  // namespace onnxlite::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using namespace onnxlite;
    const std::string_view bytes = fuzz::as_text(data, size);
    fuzz::read_npy(bytes);
    for (const DataType declared : {DataType::Undefined, DataType::Sequence, DataType::Optional, DataType::Map}) {
        fuzz::read_pb(bytes, declared);
    }
    return 0;
}
