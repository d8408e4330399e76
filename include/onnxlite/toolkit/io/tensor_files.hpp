// Values to and from .npy and .pb files.
#pragma once

#include <string>

#include "onnxlite/core/tensor.hpp"
#include "onnxlite/platform/write_file.hpp"
#include "onnxlite/toolkit/io/elements.hpp"

namespace onnxlite {

struct StoredValue {
    std::string name;  ///< Often empty.
    Tensor value;
};

/// Reads numbers, booleans and strings, in either byte order and either axis order.
ONNXLITE_ONCE Result<Tensor> parse_npy(std::string_view bytes);

/// Types that numpy lacks are widened without loss: small floats to float32, small integers to 8 bits.
ONNXLITE_ONCE Result<std::string> to_npy(const TensorView& tensor);

/// The bytes do not say which message they are, so `declared` does: Sequence, Optional, Map, or else a tensor.
ONNXLITE_ONCE Result<StoredValue> parse_pb(std::string_view bytes, DataType declared = DataType::Undefined);

/// The bytes of a .pb file, as the backend tests of ONNX store inputs and outputs.
ONNXLITE_ONCE Result<std::string> to_pb(const TensorView& value, std::string_view name = {});

#if ONNXLITE_HAS_OS
ONNXLITE_ONCE Result<Tensor> load_npy(std::string_view path);

/// `declared` is as for `parse_pb`.
ONNXLITE_ONCE Result<StoredValue> load_pb(std::string_view path, DataType declared = DataType::Undefined);

ONNXLITE_ONCE Result<void> save_npy(std::string_view path, const TensorView& tensor);

ONNXLITE_ONCE Result<void> save_pb(std::string_view path, const TensorView& value, std::string_view name = {});
#endif

}  // namespace onnxlite
