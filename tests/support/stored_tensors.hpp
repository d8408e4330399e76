// Models that hold one tensor, encoded field by field.
#pragma once

#include "support/models.hpp"

namespace onnxlite::test {

inline detail::Writer stored(DataType type, int64_t size) {
    return detail::Writer()
        .text(detail::proto::Tensor::name, "w")
        .integer(detail::proto::Tensor::data_type, static_cast<int>(type))
        .integer(detail::proto::Tensor::dims, size);
}

/// A model that returns its one initializer.
inline std::string model_with(const detail::Writer& tensor) {
    using Graph = detail::proto::Graph;
    const detail::Writer graph =
        detail::Writer().message(Graph::initializer, tensor).message(Graph::output, detail::Writer().text(1, "w"));
    return std::string(detail::Writer().integer(1, 10).message(detail::proto::Model::graph, graph).bytes());
}

inline Result<Tensor> first_output(const Model& model) {
    Result<Executor<>> executor = Executor<>::create(model);
    return executor ? Result<Tensor>(executor->run().value()[0]) : executor.error();
}

inline detail::Writer external(std::string_view location, std::string_view offset) {
    return stored(DataType::Float, 1)
        .integer(detail::proto::Tensor::data_location, 1)
        .message(detail::proto::Tensor::external_data, detail::Writer().text(1, "location").text(2, location))
        .message(detail::proto::Tensor::external_data, detail::Writer().text(1, "offset").text(2, offset));
}

}  // namespace onnxlite::test
