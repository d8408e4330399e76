// A sparse tensor of a file, with its zeros written out.
#pragma once

#include "onnxlite/core/tensor.hpp"
#include "onnxlite/graph/constant.hpp"

namespace onnxlite::detail {

inline Result<Tensor> load_sparse(const Message& message, const ExternalReader& external) {
    Constant constant;
    constant.origin = Constant::Origin::Sparse;
    constant.message = message;
    TensorInfo info;
    Error error;
    if (!open_constant(constant, info, external, error)) {
        return error;
    }
    Result<Tensor> tensor = Tensor::zeros(info.type, info.shape());
    if (tensor && info.type == DataType::String) {
        write_strings(constant, static_cast<std::string_view*>(tensor->mutable_data()));
        return Tensor::copy_of(tensor->view());
    }
    if (tensor) {
        write_constant(constant, info, static_cast<unsigned char*>(tensor->mutable_data()));
    }
    return tensor;
}

}  // namespace onnxlite::detail
